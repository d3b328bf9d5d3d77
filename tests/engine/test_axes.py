"""Every point that goes in or comes out is in the engine's own axes."""

import re

import numpy as np
import pytest

from guard3d import CLASSIC, Guard3DError, Rule, State, Waypoint
from tests.engine.games import near


def raised_level(game):
    """No two axes are alike, and the floor is not at 0."""
    return [game.box((-10, 10), (1, 2), (0, 20)), game.box((-3, 3), (2, 5), (10, 10.2))]


def test_a_guards_points_go_in_and_come_out(game):
    guards = game.guards(raised_level(game))
    route = [game.at(1, 2, 5), Waypoint(game.at(1, 2, 15), wait=2, facing=game.at(0, 0, 1))]
    guard = guards.add(game.person(0, 0), route, facing=game.at(0, 0, 1))
    assert guard.route == (Waypoint(route[0]), route[1])
    assert near(
        game.plain([guard.position, guard.facing, guard.post_facing]), [(1, 2, 5), (0, 0, 1), (0, 0, 1)]
    )
    game.run(1)
    assert game.plain(guard.velocity)[2] > 1.5
    assert near(game.plain(guard.path[-1]), (1, 2, 15))

    guard.position, guard.destination = game.route((-4, 2, 3), (5, 2, 6))
    assert near(game.plain([guard.position, guard.destination]), [(-4, 2, 3), (5, 2, 6)])
    guard.move_to(game.at(-4, 2, 5), facing=game.at(0, 0, -1))
    game.run(3)
    assert near(game.plain([guard.position, guard.facing]), [(-4, 2, 5), (0, 0, -1)], 0.2)
    guard.route = game.route((1, 2, 3), (4, 2, 6))
    assert guard.route[1].position == game.at(4, 2, 6)


def test_a_node_stands_for_its_place(game):
    guards = game.guards(raised_level(game))
    marker = game.box((0, 2), (2, 3), (4, 6))
    assert guards.add(game.person(0, 0), [marker]).route[0].position == game.at(1, 2.5, 5)


def test_what_is_sensed_comes_out(game):
    player, events = game.box((0.5, 1.5), (2, 3.8), (14.5, 15.5)), []
    guards = game.guards(raised_level(game), player)
    guard = guards.add(game.person(0, 0), game.route((1, 2, 5)), facing=game.at(0, 0, 1))
    sighting = guard.look(guards.target)
    assert near(game.plain([sighting.eye, sighting.head]), [(1, 3.6, 5), (1, 3.6, 15)])
    assert near(game.plain(sighting.blocked_at), (1, 3.6, 10))
    assert guard.look(game.at(1, 2, 9)).seen and guard.last_known_position is None

    guards.on("heard", events.append)
    guards.make_noise(game.at(2, 2, 3))
    game.run(0.05)
    guards.off("heard", events.append)
    assert near(
        game.plain([events[0].position, guard.last_known_position, guards.noises[0].position]),
        [(2, 2, 3)] * 3,
    )
    assert events[0].guard is guard and events[0].as_dict()["position"] == list(game.at(2, 2, 3))
    game.run(1)
    guards.target.make_noise(5)
    game.run(0.05)
    assert guard.target is guards.target and len(events) == 1


def test_no_attribute_of_a_handle_lets_a_core_point_through(game):
    guards = game.guards(raised_level(game), game.box((0.5, 1.5), (2, 3), (7.5, 8.5)))
    guard = guards.add(game.person(0, 0), game.route((1, 2, 5)), facing=game.at(0, 0, 1))
    lamp, link = guards.add_lamp(game.at(1, 4, 3)), guards.add_link(*game.route((0, 2, 9), (0, 2, 11)))
    game.run(0.1)
    for handle in (
        guard,
        guards.target,
        lamp,
        link,
        guards.add_area(*game.route((0, 1, 3), (2, 3, 1)), cost=3),
    ):
        for name in [name for name in dir(handle) if not name.startswith("_")]:
            value = getattr(handle, name, None)
            is_point = isinstance(value, np.ndarray) or (type(value) is tuple and name != "route")
            assert not is_point and not hasattr(value, "centre"), name


def test_a_states_hooks_get_the_games_handle(game):
    met = []
    stunned = State("stunned", on_enter=met.append, on_update=met.append)
    brain = CLASSIC.extend(states=[stunned], rules=[Rule("*", "hit", "stunned")], facts=["hit"])
    guard = game.guards(game.floor()).add(game.person(0, 0), brain=brain)
    guard.set_fact("hit")
    game.run(0.05)
    assert len(met) > 1 and all(handle is guard for handle in met)


def test_lamps_links_and_areas_are_placed(game):
    guards = game.guards(raised_level(game))
    lamp = guards.add_lamp(game.at(0, 4, 8), radius=6)
    assert guards.light_at(game.at(0, 3, 9)) > 0.9 > 0.2 > guards.light_at(game.at(0, 3, 11))
    lamp.position = game.at(0, 4, 12)
    assert guards.light_at(game.at(0, 3, 11)) > 0.9
    lamp.on = False
    assert guards.light_at(game.at(0, 3, 11)) < 0.2

    ends = game.route((0, 2, 9), (0, 2, 11))
    link = guards.add_link(*ends, kind="jump")
    assert near([link.start, link.end], ends) and near(guards.find_path(*ends).length, 2)
    link.remove()
    guards.add_area(*game.route((10, 3, 12), (0, 1, 8)), cost=50)
    assert game.plain(guards.find_path(*game.route((0.5, 2, 5), (0.5, 2, 15))).points)[:, 0].min() < -3


def test_errors_name_points_as_they_were_written(game):
    guards = game.guards(raised_level(game))
    guard = guards.add(game.person(0, 0), game.route((1, 2, 5)))
    good, bad, up = game.route((1, 2, 5), (1, 2, -30), (0, 1, 0))
    for call, point in [
        (lambda: guards.add(game.person(0, 0), [good, bad]), bad),
        (lambda: guards.add(game.person(0, 0), [good], facing=up), up),
        (lambda: guards.add(game.person(0, 0), [Waypoint(good, facing=up)]), up),
        (lambda: guard.move_to(bad), bad),
        (lambda: setattr(guard, "route", [bad]), bad),
        (lambda: setattr(guard, "position", bad), bad),
        (lambda: setattr(guard, "facing", up), up),
        (lambda: guards.add_link(good, bad), bad),
    ]:
        with pytest.raises(Guard3DError, match=re.escape(str(point))):
            call()


def test_a_handle_checks_settings_and_takes_no_misspelt_one(game):
    guard = game.guards(game.floor()).add(game.person(0, 0))
    guard.field_of_view = 120
    assert guard.config.field_of_view == 120
    with pytest.raises(Guard3DError, match="field_of_view"):
        guard.field_of_view = -1
    with pytest.raises(AttributeError):
        guard.feild_of_view = 100
