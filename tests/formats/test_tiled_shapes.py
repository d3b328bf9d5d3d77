"""Maps of 4 x 4 cells, each 20 pixels and 1 m square."""

import json

import numpy as np
import pytest

from guard3d import Guard3DError, Level
from guard3d.formats.tiled import read_tiled
from guard3d.geometry.mesh import TriangleMesh
from tests.formats.expected import plan_areas
from tests.geometry.reference import volume

FLIPS_X, FLIPS_Y, SWAPS = 1 << 31, 1 << 30, 1 << 29
CORNER_POST = '<tile id="1"><objectgroup><object x="0" y="0" width="10" height="5"/></objectgroup></tile>'
OPEN = '<properties><property name="collides" type="bool" value="false"/></properties>'
SHUT = OPEN.replace("false", "true")


def tileset(body="", size=(20, 20), first='firstgid="1"', **attributes):
    more = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f'<tileset {first} tilewidth="{size[0]}" tileheight="{size[1]}" {more}>{body}</tileset>'


def objects(body):
    return f'<objectgroup name="walls">{body}</objectgroup>'


def cells(*gids):
    """In the third row, from the second column."""
    data = ",".join(map(str, [0] * 9 + [*gids] + [0] * (7 - len(gids))))
    return f'<layer name="walls" width="4" height="4"><data encoding="csv">{data}</data></layer>'


def saved(folder, body):
    (folder / "a.tmx").write_text(
        f'<map orientation="orthogonal" width="4" height="4" tilewidth="20" tileheight="20">{body}</map>'
    )
    return folder / "a.tmx"


def walls_of(path):
    """The left, top, right and bottom of the walls in pixels, and their area in cells; or None."""
    mesh = read_tiled(path, wall_height=1)[0]
    walls = TriangleMesh(mesh.vertices, mesh.triangles[12:])  # after the floor
    if not len(walls.triangles):
        return None
    plan = walls.vertices[walls.triangles.ravel()][:, [0, 2]] * 20
    assert plan_areas(walls) == pytest.approx([volume(walls)] * 2, abs=1e-3)  # closed, and facing outward
    return pytest.approx((*plan.min(axis=0), *plan.max(axis=0), volume(walls)), abs=0.01)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (
            '<object x="20" y="20"><polygon points="40,0 0,0 0,40 20,40 20,20 40,20"/></object>',
            (20, 20, 60, 60, 3),
        ),
        (
            '<object x="20" y="20"><polygon points="40,20 20,20 20,40 0,40 0,0 40,0"/></object>',
            (20, 20, 60, 60, 3),
        ),
        ('<object x="10" y="20" width="60" height="20"><capsule/></object>', (10, 20, 70, 40, 2 + np.pi / 4)),
        ('<object x="10" y="20" width="20" height="60"><capsule/></object>', (10, 20, 30, 80, 2 + np.pi / 4)),
        (
            '<object x="40" width="20" height="20" rotation="90"><capsule/></object>',
            (20, 0, 40, 20, np.pi / 4),
        ),
        ('<object gid="1" x="20" y="60"/>', (20, 40, 40, 60, 1)),
        ('<object x="20" y="20" width="20" height="20" visible="0"/>', None),
        (f'<object x="20" y="20" width="20" height="20">{OPEN}</object>', None),
        ('<object x="20" y="20" width="20" height="20"><text>Vault</text></object>', None),
        ('<object x="20" y="20"><point/></object><object x="20" y="20"/>', None),
    ],
)
def test_an_object_is_a_solid_of_the_shape_that_tiled_draws(tmp_path, shape, expected):
    assert walls_of(saved(tmp_path, objects(shape))) == expected


def test_there_is_no_floor_inside_a_polygon(tmp_path):
    level = Level.load(
        saved(tmp_path, objects('<object x="10" y="10"><polygon points="0,0 60,0 60,60 0,60"/></object>'))
    )
    points = level.navmesh.floor_grid(0.5).points
    assert (np.abs(points[points[:, 1] < 1][:, [0, 2]] - 2).max(axis=1) > 1.5).all()


@pytest.mark.parametrize(
    ("tiles", "attributes", "expected"),
    [
        (tileset(size=(40, 10)), 'gid="2"', (40, 30, 80, 40, 1)),
        (tileset('<tile id="1"><image width="10" height="40"/></tile>'), 'gid="2"', (40, 0, 50, 40, 1)),
        (
            tileset('<tile id="1" width="10" height="10"><image width="99" height="99"/></tile>'),
            'gid="2"',
            (40, 30, 50, 40, 0.25),
        ),
        (tileset(objectalignment="topleft"), 'gid="2"', (40, 40, 60, 60, 1)),
        (
            tileset(objectalignment="center"),
            'gid="2" width="40" height="20" rotation="90"',
            (30, 20, 50, 60, 2),
        ),
        (tileset(objectalignment="bottomright"), 'gid="2"', (20, 20, 40, 40, 1)),
        (tileset('<tileoffset x="5" y="-10"/>'), 'gid="2" width="40" height="20"', (50, 10, 90, 30, 2)),
        (tileset(fillmode="preserve-aspect-fit"), 'gid="2" width="40" height="20"', (50, 20, 70, 40, 1)),
        (tileset(CORNER_POST), 'gid="2" width="40" height="40"', (40, 0, 60, 10, 0.5)),
        (tileset(CORNER_POST), f'gid="{2 | FLIPS_X | FLIPS_Y}"', (50, 35, 60, 40, 0.125)),
        (tileset(f'<tile id="1">{OPEN}</tile>'), 'gid="2"', None),
    ],
)
def test_a_tile_object_is_where_its_tileset_puts_it(tmp_path, tiles, attributes, expected):
    assert walls_of(saved(tmp_path, tiles + objects(f'<object x="40" y="40" {attributes}/>'))) == expected


@pytest.mark.parametrize(
    ("tiles", "gids", "expected"),
    [
        (tileset(CORNER_POST), [1], (20, 40, 40, 60, 1)),
        (tileset(CORNER_POST), [2, 2], (20, 40, 50, 45, 0.25)),
        (tileset(CORNER_POST), [2 | FLIPS_X], (30, 40, 40, 45, 0.125)),
        (tileset(CORNER_POST), [2 | FLIPS_Y], (20, 55, 30, 60, 0.125)),
        (tileset(CORNER_POST), [2 | SWAPS], (20, 40, 25, 50, 0.125)),
        (tileset(CORNER_POST), [2 | SWAPS | FLIPS_X], (35, 40, 40, 50, 0.125)),
        (tileset() + tileset(CORNER_POST, first='firstgid="9"'), [10], (20, 40, 30, 45, 0.125)),
        (tileset(f'<tile id="1">{OPEN}</tile>'), [2, 1], (40, 40, 60, 60, 1)),
        (tileset(f'{OPEN}<tile id="1">{SHUT}</tile>'), [2, 1], (20, 40, 40, 60, 1)),
        (tileset('<tileoffset x="5" y="-10"/>'), [1, 2], (25, 30, 65, 50, 2)),
        (tileset(size=(20, 40)), [1], (20, 20, 40, 60, 2)),
        (tileset(size=(20, 40)), [1 | SWAPS], (20, 40, 60, 60, 2)),
        (tileset(CORNER_POST, size=(40, 40), tilerendersize="grid"), [2], (20, 40, 25, 42.5, 0.03125)),
    ],
)
def test_a_tile_in_a_layer_blocks_its_collision_shape_or_else_all_of_itself(tmp_path, tiles, gids, expected):
    assert walls_of(saved(tmp_path, tiles + cells(*gids))) == expected


def test_tiles_whose_shape_fills_the_cell_still_merge(tmp_path):
    full = CORNER_POST.replace('width="10" height="5"', 'width="20" height="20"')
    assert len(read_tiled(saved(tmp_path, tileset(full) + cells(1, 2, 2 | SWAPS)))[0].triangles) == 12 + 12


def test_a_tileset_may_be_a_file_of_either_kind_in_a_sibling_folder(tmp_path):
    (maps := tmp_path / "maps").mkdir()
    (sets := tmp_path / "tile sets").mkdir()
    (sets / "a.tsx").write_text(tileset(f'{CORNER_POST}<tile id="2">{OPEN}</tile>', first=""))
    tiles = [
        {"id": 1, "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 10, "height": 5}]}},
        {"id": 2, "properties": [{"name": "collides", "type": "bool", "value": False}]},
    ]
    (sets / "a.tsj").write_text(json.dumps({"tilewidth": 20, "tileheight": 20, "tiles": tiles}))
    for name in ("a.tsx", "a.tsj"):
        path = saved(maps, f'<tileset firstgid="5" source="../tile sets/{name}"/>{cells(6, 7)}')
        assert walls_of(path) == (20, 40, 30, 45, 0.125)
    (sets / "a.tsj").write_text('{"password": "swordfish"}')
    with pytest.raises(Guard3DError, match=r"a\.tsj: not a tileset"):
        read_tiled(path)


def test_a_template_numbers_its_tile_by_its_own_tileset(tmp_path):
    (parts := tmp_path / "parts").mkdir()
    (parts / "a.tsx").write_text(tileset(CORNER_POST, first=""))
    (parts / "post.tx").write_text(
        '<template><tileset firstgid="1" source="a.tsx"/><object gid="2"/></template>'
    )
    for own, expected in (("", (40, 20, 50, 25, 0.125)), ('gid="2"', (40, 20, 60, 40, 1))):
        body = tileset() + objects(f'<object template="parts/post.tx" x="40" y="40" {own}/>')
        assert walls_of(saved(tmp_path, body)) == expected
