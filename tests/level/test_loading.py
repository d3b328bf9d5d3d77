import json
import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building, building_boxes, solid_mesh
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh, join
from guard3d.level.floor_check import check_floor
from guard3d.level.level import Level
from guard3d.navigation.settings import BakeSettings
from tests.formats.models import glb_bytes, gltf_parts, obj_text
from tests.formats.scenes import Part, write_scene
from tests.support import FLOOR, box, needs_shared

SETTINGS = BakeSettings()
QUAD = [(0, 1, 2), (0, 2, 3)]
TOWER_WALLS = [box((0, 8), (0, 40), (at, at + 0.2)) for at in (0, 8)]
TOWER_WALLS += [box((at, at + 0.2), (0, 40), (0, 8)) for at in (0, 8)]
SOUND_LEVELS = {
    "a bare floor": [FLOOR],
    "one room": building_boxes(10),
    "a great building": building_boxes(300),
    "a tall corridor": [
        box((0, 30), (-0.2, 0), (0, 1.5)),
        *(box((0, 30), (0, 6), (at, at + 0.2)) for at in (-0.2, 1.5)),
    ],
    "a rampart": [box((0, 40), (0, 8), (0, 4))],
    "a hollow tower": [box((0, 8), (-0.2, 0), (0, 8)), *TOWER_WALLS],
    "a plain": [box((0, 2000), (-1, 0), (0, 2000)), box((5, 9), (0, 3), (5, 9))],
    "a stray far below": [*building_boxes(20), box((0, 1), (-100_000, -99_999), (0, 1))],
    "a plinth": [*building_boxes(20), box((0, 20), (-30, -0.2), (0, 20))],
    "a yard open at one end": [
        box((0, 6), (-0.2, 0), (0, 6)),
        box((0, 6), (0, 4), (0, 0.2)),
        *(box((at, at + 0.2), (0, 4), (0, 3)) for at in (0, 5.8)),
    ],
}


def exported(mesh, units=1, up="y"):
    vertices = mesh.vertices[:, [0, 2, 1]] * (1, -1, 1) if up == "z" else mesh.vertices
    return TriangleMesh(vertices * units, mesh.triangles)


def saved(folder, mesh):
    (folder / "level.obj").write_text(obj_text(mesh))
    return folder / "level.obj"


def turned(mesh, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return TriangleMesh(mesh.vertices @ [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)], mesh.triangles)


def sheet(height, faces_up):
    corners = [(0, height, 0), (20, height, 0), (20, height, 20), (0, height, 20)]
    return as_mesh(corners[::-1] if faces_up else corners, QUAD)


def assert_only_wrong_exports_are_refused(mesh):
    for degrees in (0, 30, 90, 180, 270):
        level = turned(mesh, degrees)
        check_floor(level, SETTINGS)
        for units, up, advice in ((1, "z", 'up="z"'), (100, "y", "scale=0.01"), (0.01, "y", "raise scale")):
            with pytest.raises(Guard3DError, match=advice):
                check_floor(exported(level, units, up), SETTINGS)


@pytest.mark.parametrize("name", SOUND_LEVELS)
def test_sound_levels_of_odd_shapes_pass_the_floor_check_whichever_way_they_face(name):
    mesh = join(each.mesh() for each in SOUND_LEVELS[name])
    for degrees in (0, 5, 30, 90, 180):
        check_floor(turned(mesh, degrees), SETTINGS)


def test_a_keep_with_no_ground_is_known_by_how_its_walls_stand():
    path = Path(__file__).parents[2] / "models/keep.obj"
    assert_only_wrong_exports_are_refused(solid_mesh(path))
    with pytest.raises(Guard3DError, match='up="y"'):
        Level.load(path, up="z")


def test_a_shrunken_building_is_refused_though_a_guard_could_stand_on_it():
    with pytest.raises(Guard3DError, match="raise scale"):
        check_floor(exported(building(300), units=0.01), SETTINGS)


def test_the_up_axis_is_not_blamed_for_a_wrong_unit():
    with pytest.raises(Guard3DError, match=r"scale=0.01\); if it is right"):
        check_floor(exported(join(each.mesh() for each in SOUND_LEVELS["a tall corridor"]), 100), SETTINGS)


def test_a_floor_that_faces_down_is_named_but_a_ceiling_is_not():
    walls = [each.mesh() for each in building_boxes(20)[1:]]
    with pytest.raises(Guard3DError, match="floor whose faces point down"):
        check_floor(join([sheet(0, faces_up=False), *walls]), SETTINGS)
    check_floor(join([sheet(3, faces_up=False), *walls]), SETTINGS)


@pytest.mark.parametrize(
    ("units", "up", "advice"),
    [(1, "z", 'up="z"'), (100, "y", "scale=0.01"), (100, "z", 'scale=0.01.*up="z"')],
)
def test_a_z_up_or_centimetre_export_is_refused_with_the_setting_that_mends_it(tmp_path, units, up, advice):
    path = saved(tmp_path, exported(building(20), units, up))
    with pytest.raises(Guard3DError, match=f"level.obj: no sensible floor.*{advice}"):
        Level.load(path)
    level = Level.load(path, scale=1 / units, up=up)
    assert level.navmesh.find_path((1, 0, 1), (19, 0, 19)).status == "complete"
    assert len(Level.load(path, check_floor=False).triangles) == len(level.triangles)


@pytest.mark.parametrize(
    ("mesh", "options", "advice"),
    [
        (building(20), {"up": "z"}, 'up="y"'),
        (building(20), {"scale": 0.01}, "raise scale"),
        (exported(FLOOR.mesh(), up="z"), {}, 'up="z"'),
        (as_mesh([(0, 0, 0), (9, 0, 0), (9, 0, 9), (0, 0, 9)], QUAD), {}, "flip its normals"),
        (box((0, 0.4), (0, 3), (0, 0.4)).mesh(), {}, "up.*scale"),
        (as_mesh([(0, 0, 0), (0, 0, 9e4), (9e4, 0, 9e4), (9e4, 0, 0)], QUAD), {}, "scale"),
    ],
    ids=["turned needlessly", "shrunk", "z-up slab", "upside down", "no room", "a vast plane"],
)
def test_a_model_with_no_floor_is_refused_by_the_time_it_is_walked_on(tmp_path, mesh, options, advice):
    with pytest.raises(Guard3DError, match=advice):
        Level.load(saved(tmp_path, mesh), **options).navmesh.snap((0, 0, 0))


@pytest.mark.parametrize("scale", [[1, 1, 1], [1, 1, -1]])
def test_a_lone_quad_loads_for_sight_and_blocks_even_when_mirrored(tmp_path, scale):
    quad = as_mesh([(5, 0, -5), (5, 3, -5), (5, 3, 5), (5, 0, 5)], QUAD)
    (tmp_path / "quad.glb").write_bytes(glb_bytes(*gltf_parts(quad, [{"mesh": 0, "scale": scale}])))
    ends = np.array([(0, 1.6, 0), (10, 1.6, 0)])
    assert not Level.load(tmp_path / "quad.glb").line_of_sight(ends, ends[::-1]).any()


def test_a_tiled_map_gives_walls_to_walk_round_and_routes(tmp_path):
    walls = {"type": "tilelayer", "name": "stone", "width": 3, "height": 2, "data": [0, 1, 0, 0, 0, 0]}
    line = {"name": "beat", "x": 8, "y": 8, "polyline": [{"x": 0, "y": 0}, {"x": 32, "y": 0}]}
    size = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    layers = [walls, {"type": "objectgroup", "objects": [line]}]
    path = tmp_path / "map.JSON"
    path.write_text(json.dumps({"orientation": "orthogonal", **size, "layers": layers}))
    level = Level.load(path, wall_layers=["stone"], tile_size=2)
    start, end = level.routes["beat"]
    assert [start.tolist(), end.tolist()] == [[1, 0, 1], [5, 0, 1]]
    assert not level.line_of_sight((1, 1.6, 1), (5, 1.6, 1))
    assert 5 < level.navmesh.find_path(start, end).length < 7


def test_options_for_the_other_kind_of_file_are_refused_and_not_ignored():
    with pytest.raises(Guard3DError, match="scale is only for model files"):
        Level.load("map.tmx", scale=2)
    with pytest.raises(Guard3DError, match="wall_layers is only for Tiled maps"):
        Level.load("keep.glb", wall_layers=["walls"])


@needs_shared
@pytest.mark.parametrize(("name", "scale"), OUTSIDE_LEVELS.items())
def test_outside_levels_pass_as_they_are_and_not_with_another_axis_or_unit(name, scale):
    assert_only_wrong_exports_are_refused(solid_mesh(SHARED / "data/levels" / name, scale))


def rooms(ceiling, door):
    """A row of roofed rooms, with a lintel over each doorway."""
    parts = [box((0, 20), y, (0, 10)) for y in ((-0.2, 0), (ceiling, ceiling + 0.2))]
    parts += [box((0, 20), (0, ceiling), z) for z in ((-0.2, 0), (10, 10.2))]
    for x in (0, 5, 10, 15, 19.8):
        spans = ((0, ceiling), (0, 4)), ((0, ceiling), (5, 10)), ((door, ceiling), (4, 5))
        parts += [box((x, x + 0.2), y, z) for y, z in spans]
    return join(part.mesh() for part in parts)


def advised_scale(mesh):
    with pytest.raises(Guard3DError, match="no sensible floor") as refusal:
        check_floor(mesh, SETTINGS)
    return float(re.search(r"(?:scale=|try )([\d.]+)", str(refusal.value))[1])


@pytest.mark.parametrize(("ceiling", "door"), [(2.5, 2.05), (3, 2.1), (3.8, 2.3)])
@pytest.mark.parametrize("units", [0.001, 0.01, 8, 10, 16, 32, 1 / 0.0254, 52.5, 64, 100, 1000])
def test_the_advised_scale_gives_doors_that_fit_a_guard(units, ceiling, door):
    for degrees in (0, 30):
        assert (
            1.9 < door * units * advised_scale(exported(turned(rooms(ceiling, door), degrees), units)) < 3.3
        )


def test_a_dolls_house_is_refused_but_not_low_tiles_or_finely_divided_walls():
    assert 2 < 3 * 0.08 * advised_scale(exported(building(100), 0.08)) < 5
    tiles = [box((x, x + 1), (-0.3, 0), (z, z + 1)) for x, z in np.ndindex(10, 10)]
    bricks = [box((x, x + 1), (y / 4, y / 4 + 0.25), (0, 0.3)) for x, y in np.ndindex(10, 12)]
    for parts in (tiles, tiles + bricks):
        check_floor(join(part.mesh() for part in parts), SETTINGS)


@needs_shared
def test_the_outside_game_map_is_led_to_its_own_scale():
    path = SHARED / "data/more/test_ctf.obj"
    for scale in (1, 0.01):
        with pytest.raises(Guard3DError, match=r"(scale=|try )0\.125\)"):
            Level.load(path, scale)
    assert len(Level.load(path, 0.125).triangles) == 11413


def test_a_model_of_only_markers_loads_with_no_floor(tmp_path):
    level = Level.load(write_scene(tmp_path, "binary.glb", [Part("lobby-zone", FLOOR.mesh())]))
    with pytest.raises(Guard3DError, match="floor"):
        level.navmesh.snap((0, 0, 0))
