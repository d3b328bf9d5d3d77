"""The scenes that `guard3d new` writes are games: on the main floor, safe at the start, and winnable."""

import numpy as np
import pytest

from benchmarks.levels import SHARED, building
from guard3d import Guard3DError, Scene, check, find_exploits, find_ghost
from guard3d.game.controls import STAND
from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.scene.starter import grid_starter, level_starter
from tests.formats.models import obj_text
from tests.scene.support import kinds_of, run
from tests.support import box, needs_shared


def slab(low, high, y):
    return box((low, high), (y - 0.2, y), (low, high)).mesh()


def room(side, y=0.0):
    spans = [((-0.2, 0), (0, side)), ((side, side + 0.2), (0, side))]
    walls = [box(x, (y, y + 3), z).mesh() for a, b in spans for x, z in ((a, b), (b, a))]
    return join([slab(0, side, y), *walls])


def raised(mesh, height):
    return TriangleMesh(np.add(mesh.vertices, (0, height, 0)), mesh.triangles)


def starter_on(folder, model, **keys):
    if isinstance(model, TriangleMesh):
        (folder / "level.obj").write_text(obj_text(model))
        model = folder / "level.obj"
    return Scene(level_starter(folder / "a.toml", model, **keys), folder / "a.toml")


def assert_is_a_game(scene):
    """Returns the heights of its start, goal and waypoints."""
    assert check(scene) == []
    assert set(kinds_of(run(scene.build_game(), 30, STAND))) <= {"waypoint"}
    game = scene.build_game()
    while game.outcome is None and game.world.time < 60:
        assert set(kinds_of(game.step())) <= {"waypoint"}
    assert game.outcome == "won"
    spec = scene.spec
    return [each.position[1] for each in (spec.player, spec.goal, *spec.guard[0].route)]


def test_the_plain_starter_is_won_by_stealth_alone():
    scene = Scene(grid_starter())
    assert_is_a_game(scene)
    assert find_ghost(scene) and find_exploits(scene) == []


@pytest.mark.parametrize(
    ("mesh", "height"),
    [
        pytest.param(join([building(20), slab(-10, 30, 3.2)]), 0, id="under a larger roof"),
        pytest.param(join([room(12), room(12, 3.2)]), 0, id="under a roof with high parapets"),
        pytest.param(join([raised(building(20), 5), slab(-40, 60, 0)]), 5, id="over a ground plane"),
        pytest.param(join([room(9, 0.5), slab(0, 9, 3.7), slab(-60, 60, 0)]), 0.5, id="shut in, on a plain"),
    ],
)
def test_the_game_is_on_the_floor_that_people_would_play_on(tmp_path, mesh, height):
    assert set(assert_is_a_game(starter_on(tmp_path, mesh))) == {height}


@pytest.mark.parametrize(
    "mesh",
    [room(3), room(5), room(9), slab(0, 4, 0), slab(0, 60, 0), box((0, 14), (-1, 0), (0, 1.4)).mesh()],
    ids=["closet", "small room", "hall", "platform", "plain", "catwalk"],
)
def test_the_start_is_safe_where_there_is_nowhere_to_hide(tmp_path, mesh):
    assert_is_a_game(starter_on(tmp_path, mesh, check_floor=False))


def test_a_floor_with_no_room_for_a_game_is_refused(tmp_path):
    with pytest.raises(Guard3DError, match="too little connected floor for a game; check the scale"):
        starter_on(tmp_path, room(1.4), check_floor=False)


@needs_shared
@pytest.mark.parametrize(
    ("name", "scale", "highest"),
    [
        ("levels/tower-big.glb", 1, 2),
        ("levels/tower-big.glb", 2, 5),
        ("levels/house.obj", 1, 1),
        ("levels/nav_test.obj", 1, 2),
        ("levels/dive_level.glb", 1, 0),
        ("more/dungeon.gltf", 1, 21),
        ("more/cafe.dae", 1, 0.5),
        ("more/test_ctf.obj", 0.125, 19),
    ],
)
def test_other_peoples_levels_get_a_game_below_their_roofs(tmp_path, name, scale, highest):
    assert max(assert_is_a_game(starter_on(tmp_path, SHARED / "data" / name, scale=scale))) < highest
