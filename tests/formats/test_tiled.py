import base64
import gzip
import json
import zlib

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.levels import SHARED
from guard3d.errors import Guard3DError
from guard3d.formats.tiled import read_tiled
from tests.geometry.reference import first_hits, plan, volume
from tests.support import needs_shared

PLAN = ["####", "#...", "#.#."]
FLIPPED = 0xE0000000
TILES = [1, 2, 3 | FLIPPED, 1, 1, 0, FLIPPED, 0, 7 | 0x80000000, 0, 300, 0]
CSV = "\n" + ",\n".join(",".join(map(str, TILES[at : at + 4])) for at in (0, 4, 8)) + "\n"
COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}


def packed(compression, tiles=TILES):
    return base64.b64encode(COMPRESSORS[compression](np.array(tiles, "<u4").tobytes())).decode()


def layer(name="walls", data=CSV, encoding='encoding="csv"', more=""):
    return f'<layer name="{name}" width="4" height="3" {more}><data {encoding}>{data}</data></layer>'


def tmx(folder, body, orientation="orthogonal", infinite=0, width=4, height=3):
    path = folder / "étage 1.tmx"
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<map orientation="{orientation}" infinite="{infinite}" '
        f'width="{width}" height="{height}" tilewidth="32" tileheight="16">'
        f'<tileset firstgid="1" source="missing.tsx"/>{body}</map>',
        encoding="utf-8",
    )
    return path


def json_map(*layers, **more):
    size = {"width": 4, "height": 3, "tilewidth": 32, "tileheight": 16}
    return {"orientation": "orthogonal", **size, "layers": list(layers), **more}


def json_layer(**more):
    return {"type": "tilelayer", "name": "walls", "width": 4, "height": 3, "data": TILES, **more}


def tmj(folder, document, encoding="utf-8"):
    (folder / "map.tmj").write_text(json.dumps(document), encoding=encoding)
    return folder / "map.tmj"


def drawn(path, *wall_layers):
    return plan(read_tiled(path, *wall_layers)[0], 4, 3)


def test_csv_and_xml_layers_give_walls_whether_or_not_tiles_are_flipped(tmp_path):
    assert drawn(tmx(tmp_path, layer())) == PLAN
    elements = "".join(f'<tile gid="{tile}"/>' if tile else "<tile/>" for tile in TILES)
    assert drawn(tmx(tmp_path, layer(data=elements, encoding=""))) == PLAN
    assert drawn(tmj(tmp_path, json_map(json_layer()), encoding="utf-8-sig")) == PLAN


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_every_compression_is_read(tmp_path, compression):
    encoding, data = f'encoding="base64" compression="{compression}"', packed(compression)
    assert drawn(tmx(tmp_path, layer(data=f"\n   {data}\n  ", encoding=encoding))) == PLAN
    assert (
        drawn(tmj(tmp_path, json_map(json_layer(encoding="base64", compression=compression, data=data))))
        == PLAN
    )


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_data_that_is_damaged_or_unpacks_to_too_much_is_refused(tmp_path, compression):
    for data in (packed(compression)[:16], packed(compression, np.zeros(500_000)), "AAAAAAAA"):
        with pytest.raises(Guard3DError, match=r"damaged|does not hold the 4 x 3 tiles"):
            read_tiled(
                tmx(tmp_path, layer(data=data, encoding=f'encoding="base64" compression="{compression}"'))
            )


def test_the_layer_called_walls_is_used_in_any_case_even_if_hidden(tmp_path):
    ground = layer("ground", ",".join("1" * 12))
    assert (
        drawn(tmx(tmp_path, ground + '<imagelayer name="sky"/>' + layer("WALLS", more='visible="0"'))) == PLAN
    )


def test_layers_are_chosen_by_name_group_or_path(tmp_path):
    pillar = layer("stone", "0,0,0,0,0,0,0,1,0,0,0,0")
    path = tmx(tmp_path, f'<group name="keep">{layer("stone")}</group><group name="yard">{pillar}</group>')
    assert drawn(path, ["keep"]) == drawn(path, "keep/stone") == PLAN
    assert drawn(path, ["stone"]) == drawn(path, ["keep", "yard"]) == ["####", "#..#", "#.#."]
    assert drawn(path, []) == ["...."] * 3
    for names in (None, ["keep", "brick"]):
        with pytest.raises(Guard3DError, match=r"étage 1.tmx: .*wall_layers.*'keep/stone', 'yard/stone'"):
            read_tiled(path, names)


def test_offsets_of_layers_and_groups_add_up(tmp_path):
    inner = layer(more='offsety="16"')
    path = tmx(tmp_path, f'<group name="g" offsetx="64" offsety="16">{inner}</group>', width=6, height=5)
    assert plan(read_tiled(path, tile_size=2)[0], 4, 3, tile_size=2, corner=(2, 2)) == PLAN


def test_an_infinite_map_keeps_its_coordinates_and_has_floor_under_all_that_is_drawn(tmp_path):
    chunks = "".join(f'<chunk x="{x}" y="-3" width="4" height="3">{CSV}</chunk>' for x in (-4, 4))
    as_json = json_layer(chunks=[{"x": x, "y": -3, "width": 4, "height": 3, "data": TILES} for x in (-4, 4)])
    for path in (
        tmx(tmp_path, layer(data=chunks) + layer("empty", ""), infinite=1),
        tmj(tmp_path, json_map(as_json, infinite=True)),
    ):
        assert plan(read_tiled(path)[0], 13, 3, corner=(-4, -3)) == [f"{row}....{row} " for row in PLAN]


def test_polylines_and_polygons_become_routes(tmp_path):
    (tmp_path / "beat.tx").write_text(
        '<template><object name="beat"><polyline points="0,0 32,0"/></object></template>'
    )
    objects = """<objectgroup name="patrols" offsetx="32">
        <object name="north" x="16" y="8"><polyline points="0,0 64,0 64,16"/></object>
        <object x="0" y="0"><polygon points="0,0 32,0 0,16"/></object>
        <object x="0" y="0" rotation="90"><polyline points="0,0 16,0"/></object>
        <object template="beat.tx" x="0" y="32"/>
        <object template="missing.tx" x="0" y="0"/>
        <object name="spawn" x="1" y="1"><point/></object>
    </objectgroup>"""
    _, routes = read_tiled(tmx(tmp_path, layer() + objects), tile_size=2)
    assert {name: points.round(9).tolist() for name, points in routes.items()} == {
        "north": [[3, 0, 1], [7, 0, 1], [7, 0, 3]],
        "patrols": [[2, 0, 0], [4, 0, 0], [2, 0, 2]],
        "patrols 2": [[2, 0, 0], [2, 0, 2]],
        "beat": [[2, 0, 4], [4, 0, 4]],
    }


def test_the_shapes_of_an_object_layer_can_be_the_walls(tmp_path):
    objects = """<objectgroup name="Walls">
        <object x="0" y="0" width="128" height="16"/>
        <object x="32" y="16" width="32" height="32" rotation="90"/>
        <object gid="5" x="64" y="48" width="32" height="16"/>
        <object x="96" y="16" width="32" height="16"><ellipse/></object>
        <object x="48" y="16"><polyline points="0,0 0,32"/></object>
    </objectgroup>"""
    mesh, routes = read_tiled(tmx(tmp_path, objects))
    assert plan(mesh, 4, 3) == ["####", "#..#", "#.#."]
    assert first_hits(mesh, np.array([(1.1, 1, 1.7)]), np.array([(2.9, 1, 1.7)]))[0] == pytest.approx(0.4)
    assert routes == {}


def test_a_rectangle_becomes_a_solid_that_faces_outward(tmp_path):
    path = tmx(
        tmp_path, '<objectgroup name="walls"><object x="0" y="0" width="64" height="16"/></objectgroup>'
    )
    assert volume(read_tiled(path)[0]) == pytest.approx(2 * 3 + 12 * 0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body": layer(), "orientation": "isometric"}, "'isometric'; only orthogonal"),
        ({"body": layer(), "width": 100_000, "height": 100_000}, "over the limit"),
        ({"body": layer(data="1,2,3")}, "does not hold the 4 x 3 tiles"),
        ({"body": layer(data=CSV.replace("300", "x"))}, "not a valid Tiled map|does not hold"),
        ({"body": layer()[:-3]}, "not a valid Tiled map.*line"),
        ({"body": layer(data=""), "infinite": 1}, "nothing is drawn"),
        ({"body": '<objectgroup name="walls"><object template="x.tx"/></objectgroup>'}, "'x.tx'"),
    ],
)
def test_a_map_that_cannot_be_read_is_refused_with_the_cause(tmp_path, options, message):
    with pytest.raises(Guard3DError, match=message):
        read_tiled(tmx(tmp_path, **options))


def test_many_vast_layers_in_a_small_file_are_refused(tmp_path):
    chunk = {"x": 0, "y": 0, "width": 2000, "height": 2000, "data": packed("zstd", np.zeros(2000 * 2000))}
    walls = json_layer(encoding="base64", compression="zstd", chunks=[chunk] * 500)
    with pytest.raises(Guard3DError, match="cells in all"):
        read_tiled(tmj(tmp_path, json_map(walls, infinite=True)))


def test_other_json_is_not_taken_for_a_map(tmp_path):
    with pytest.raises(Guard3DError, match="not a Tiled map"):
        read_tiled(tmj(tmp_path, {"name": "package"}))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list) and key != "data":
            yield from places(value[key])


@given(st.integers(0, 2**32))
def test_a_wrong_value_anywhere_gives_a_finite_level_or_a_refusal(tmp_path_factory, seed):
    line = {"x": 1, "y": 1, "rotation": 0, "polyline": [{"x": 0, "y": 0}, {"x": 9, "y": 0}]}
    objects = {"type": "objectgroup", "name": "lines", "objects": [line]}
    document = json_map({"type": "group", "layers": [json_layer(offsetx=0), objects]}, infinite=False)
    rng = np.random.default_rng(seed)
    wrong = [None, -1, 0, 1e300, 10**30, float("nan"), "", "x", [], {}, [[]], True]
    parent, key = (spots := list(places(document)))[rng.integers(len(spots))]
    parent[key] = wrong[rng.integers(len(wrong))]
    try:
        mesh, routes = read_tiled(tmj(tmp_path_factory.getbasetemp(), document))
    except Guard3DError as error:
        assert "map.tmj" in str(error)
    else:
        assert all(len(points) and np.isfinite(points).all() for points in (mesh.vertices, *routes.values()))


@needs_shared
def test_both_files_of_the_outside_map_give_its_120_wall_cells():
    first, second = (read_tiled(SHARED / f"data/tiled/navmesh_demo.{kind}")[0] for kind in ("tmx", "json"))
    assert np.array_equal(first.vertices, second.vertices)
    assert "".join(plan(first, 30, 30)).count("#") == 120


def test_a_layer_of_an_unknown_type_is_refused_and_not_taken_for_empty(tmp_path):
    size = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    layer = {"type": "TileLayer", "name": "walls", "width": 1, "height": 1, "data": [1]}
    (tmp_path / "map.tmj").write_text(json.dumps({"orientation": "orthogonal", **size, "layers": [layer]}))
    with pytest.raises(Guard3DError, match="unknown layer type 'TileLayer'"):
        read_tiled(tmp_path / "map.tmj")
