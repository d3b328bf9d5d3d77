"""What a scene's tables become."""

import numpy as np
import pytest

from guard3d.errors import Guard3DError
from guard3d.scene.loading import load_scene
from guard3d.scene.scene import Scene
from tests.scene.support import FLOOR, FORMAT_1, WALL, game_of, run, write_tiled_map


@pytest.fixture(scope="module")
def game():
    return load_scene(FORMAT_1).build_game()


def test_format_1_builds_the_level_that_it_describes(game):
    level = game.world.level
    assert np.allclose(level.bounds, [(0, 0, 0), (20, 3, 10)])
    assert (level.settings.agent_radius, level.ambient_light) == (0.35, 0.3)
    assert level.line_of_sight((14, 1, 9), (16, 1, 9))  # glass
    assert level.navmesh.find_path((14, 0, 9), (16, 0, 9)).length > 4
    assert not level.line_of_sight((10, 1, 5), (13, 1, 5))  # foliage
    assert level.navmesh.find_path((10, 0, 5), (13, 0, 5)).length == pytest.approx(3)
    assert level.navmesh.find_path((1, 0, 5), (6, 2, 1)).status == "complete"  # by the ramp
    assert [(box.name, box.box.yaw) for box in level.obstacles] == [("bush", 30)]
    assert [(door.name, door.is_open, door.locked) for door in level.doors] == [("exit", False, True)]
    assert [(link.kind, link.one_way, link.cost) for link in level.links] == [("jump", True, 2)]
    assert [(area.cost, area.box.yaw) for area in level.areas] == [(4, 10)]
    assert [(lamp.radius, lamp.brightness, lamp.on) for lamp in level.lamps] == [(6, 0.5, False)]


def test_a_guards_own_keys_win_over_the_defaults(game):
    north, post, *crowd = game.world.guards
    assert (north.name, north.brain.name, north.route_mode) == ("north", "classic", "loop")
    assert (north.field_of_view, north.sight_range) == (110, 10)
    assert (north.route[1].wait, north.route[1].facing) == (2, (0, 0, 2))
    assert (post.brain.name, post.route_mode, post.field_of_view) == ("stealth", "back_and_forth", 100)
    assert [(guard.sight_range, guard.field_of_view, len(guard.route)) for guard in crowd] == [
        (2, 100, 2)
    ] * 5


def test_format_1_plays():
    game = load_scene(FORMAT_1).build_game()
    assert (game.world.seed, game.world.dt, game.health, game.has_alert) == (7, 1 / 30, 50, True)
    run(game, 2)
    assert game.player.crouching and np.allclose(game.player.position, (3, 0, 5), atol=0.02)


def test_pieces_carry_their_colour_and_material_and_leave_out_what_moves(game):
    assert [(colour, material) for _, colour, material in game.scene.pieces()] == [
        ((128 / 255,) * 3, "solid"),
        ((0, 0, 1), "glass"),
        (None, "solid"),
        ((1, 0, 0), "solid"),
    ]


def test_a_model_on_its_side_is_refused_with_the_key_to_change():
    text = '[level]\nmesh = "floor.obj"\nscale = 0.01\n'
    with pytest.raises(Guard3DError, match='up="z"'):
        Scene(text, FORMAT_1).build_level()
    assert len(Scene(text + "check_floor = false", FORMAT_1).build_level().triangles) == 2


def test_each_build_is_independent():
    scene = load_scene(FORMAT_1)
    scene.build_level().doors[0].open()
    assert not scene.build_level().doors[0].is_open


def test_a_crowd_stays_on_the_main_floor_near_its_starts_and_clear_of_the_player():
    island = "[[level.box]]\nlow = [13, 0, 2]\nhigh = [18, 1.5, 7]\n"
    text = (
        FLOOR
        + WALL
        + island
        + "[player]\nposition = [1, 0, 1]\n[[crowd]]\ncount = 60\nroam = 4\nkeep_clear = 6"
    )

    def routes(seed):
        guards = Scene(f"seed = {seed}\n{text}").build_world().guards
        return np.array([[point.position for point in guard.route] for guard in guards])

    made = routes(1)
    reach = np.linalg.norm(made[:, 1:] - made[:, :1], axis=2)
    assert made.shape == (60, 3, 3) and np.allclose(made[..., 1], 0)
    assert reach.min() > 0 and reach.max() < 5
    assert np.linalg.norm(made[:, 0] - (1, 0, 1), axis=1).min() >= 6
    assert np.array_equal(made, routes(1)) and not np.array_equal(made, routes(2))


def test_a_tiled_map_gives_walls_and_routes_by_name(tmp_path):
    write_tiled_map(tmp_path / "map.tmj", layer="stone")
    text = '[level]\nmesh = "map.tmj"\nwall_layers = ["stone"]\ntile_size = 2\n[[guard]]\nroute = "beat"'
    world = Scene(text, tmp_path / "a.toml").build_world()
    assert np.allclose([point.position for point in world.guards[0].route], [(4, 0, 4), (12, 0, 8)])
    assert not world.level.line_of_sight((4, 1, 4), (-1, 1, 4))
    with pytest.raises(Guard3DError, match=r"guard #1: unknown route 'bat'; did you mean 'beat'\?"):
        Scene(text.replace("beat", "bat"), tmp_path / "a.toml")


def test_a_crowd_s_other_members_keep_their_patrols_when_some_are_left_out():
    whole, less = (
        [guard.route for guard in game_of(f"[[crowd]]\ncount = 4\n{more}").world.guards]
        for more in ("", "leave_out = [3, 1]")
    )
    assert less == [whole[1], whole[3]]
