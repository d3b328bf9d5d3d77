"""A target's feet, and the noise that they make."""

import pytest
from panda3d.core import NodePath

from guard3d import Guard3DError
from tests.engine.games import EAST, near


def deck(game):
    return game.box((-9, 9), (1, 2), (-9, 9))


@pytest.mark.parametrize(("bottom", "feet"), [(2, 2), (1.5, 2), (3, 3)])
def test_a_centred_cube_has_its_feet_under_it_but_not_under_the_floor(game, bottom, feet):
    guards = game.guards(deck(game), game.box((2.5, 3.5), (bottom, bottom + 1), (3.5, 4.5)))
    assert near(game.plain(guards.target.position), (3, feet, 4))


def test_a_ball_keeps_its_feet_under_it_as_it_rolls(game):
    ball = game.box((2.5, 3.5), (2, 3), (3.5, 4.5))
    guards = game.guards(deck(game), ball)
    ball.set_p(130)
    assert near(game.plain(guards.target.position), (3, 2, 4))


def test_a_bare_node_stands_on_its_origin(game):
    player = game.group()
    guards = game.guards(deck(game), player)
    game.move(player, 3, 2, 4)
    assert near(game.plain(guards.target.position), (3, 2, 4))


@pytest.mark.parametrize(("eye", "feet"), [(3.7, 2), (2.9, 2), (8, 6.4)])
def test_a_camera_has_its_feet_on_the_floor_below(game, eye, feet):
    game.need_window()
    game.box((0, 0.1), (-0.4, -0.3), (0.3, 1), parent=game.camera)  # a gun
    game.camera.set_pos_hpr(game.at(3, eye, 4), (40, -30, 0))
    assert near(game.plain(game.guards(deck(game), game.camera).target.position), (3, feet, 4))


def test_a_first_person_controller_stands_on_its_origin(game):
    if game.name != "ursina":
        pytest.skip("Ursina's own prefab")
    from unittest.mock import patch

    from ursina.prefabs.first_person_controller import FirstPersonController

    floor = game.box((-9, 9), (1, 2), (-9, 9), collider=True)
    with patch.object(type(game.ursina.mouse), "locked", False):  # only a real window can trap the mouse
        player = FirstPersonController(position=(3, 2.5, 4), model="cube", collider="box")
        guards = game.guards(floor, player)
        game.run(0.2)
        feet, origin = guards.target.position, player.position
        game.destroy(player)
    assert near(feet, origin) and near(feet, (3, 2, 4), 0.1)


def test_feet_can_be_given(game):
    guards = game.guards(game.floor())
    target = guards.add_target(game.person(3, 4), feet=game.at(0, -0.25, 0))
    assert near(game.plain(target.position), (3, 0.45, 4))


@pytest.mark.parametrize("rate", [20, 144])
def test_footsteps_are_as_loud_as_the_target_is_fast(game, rate):
    player = game.person(-15, 0)
    guards = game.guards(game.floor(), player)
    for speed, crouching, loudness in (5.5, False, 1), (2.5, False, 0.4), (2.5, True, 0.1), (9, False, 1):
        guards.target.crouching = crouching
        game.run(0.5, rate, lambda: game.move(player, speed / rate, 0, 0))  # noqa: B023
        assert near(guards.noises[-1].loudness, loudness)
        assert near(game.plain(guards.noises[-1].position), game.place(player) - (0, 0.9, 0), 0.1)
    game.run(1.3, rate)
    assert guards.noises == []


def test_a_game_that_moves_its_player_less_often_than_it_draws_still_has_footsteps(game):
    player, frames, heard = game.person(-6, -3), iter(range(1000)), []
    guards = game.guards(game.floor(), player)
    guards.add(game.person(0, 0), facing=game.at(0, 0, 1), run_speed=0, turn_speed=0)
    guards.on("heard", heard.append)
    game.run(1.5, 120, lambda: game.move(player, (next(frames) % 4 == 0) * 6 / 30, 0, 0))
    assert len(heard) == 1


@pytest.mark.parametrize("jump", [0.3, 12])
def test_a_teleport_or_a_fall_makes_no_noise(game, jump):
    player = game.person(0, 0)
    guards = game.guards(game.floor(), player)
    game.run(0.2)
    game.move(player, jump, 5, 0)
    game.run(0.7, each=lambda: game.move(player, 0, -0.1, 0))
    assert guards.noises == []


def test_footsteps_can_be_turned_off(game):
    player = game.person(0, 0)
    guards = game.guards(game.floor(), player)
    guards.target.footsteps = False
    game.run(0.5, each=lambda: game.move(player, 0.1, 0, 0))
    assert guards.noises == []


def test_a_disabled_target_is_not_there_and_a_destroyed_one_is_gone(game):
    player, events = game.person(9, 0), []
    guards = game.guards(game.floor(), player)
    guards.add(game.person(0, 0), facing=EAST, run_speed=0)
    target = guards.target
    for kind in "spotted", "lost":
        guards.on(kind, lambda event: events.append((event.kind, event.target)))
    for enabled in True, False, True:
        game.enable(player, enabled)
        game.run(1)
    game.destroy(player)
    game.run(0.1)
    assert events == [("spotted", target), ("lost", target)] * 2
    assert guards.targets == () and target.removed


def test_a_target_that_a_listener_moves_away_is_hit_once_even_in_a_long_frame(game):
    player, blows = game.person(1, 0), []
    guards = game.guards(game.floor(), player)
    guards.add(game.person(0, 0), facing=EAST, attack_windup=0, attack_cooldown=0)
    guards.on("attack", lambda event: blows.append(game.move(player, -15, 0, 15)))
    game.run(0.5, rate=4)
    assert len(blows) == 1


def test_a_hidden_target_is_not_seen(game):
    guards = game.guards(game.floor(), game.person(5, 0))
    guard = guards.add(game.person(0, 0), facing=EAST)
    for guards.target.hidden, state in (True, "patrol"), (False, "chase"):
        game.run(0.1)
        assert guard.state == state


def test_a_target_outside_the_scene_is_refused(game):
    with pytest.raises(Guard3DError, match="target is not in the scene"):
        game.guards(game.floor(), NodePath("player"))
