"""A guard's model stands, faces, moves and is animated as the guard does."""

from itertools import groupby

import numpy as np
import pytest
from direct.actor.Actor import Actor
from panda3d.core import NodePath

from guard3d import Guard3DError
from tests.engine.games import EAST, near

BEAT = (-6, 0, 4), (6, 0, -1)


def figure(game, origin, parent=None):
    """A node with a body beside its origin, and a nose that points ahead."""
    node, (x, y, z) = game.group(), np.negative(origin)
    body = game.box((x - 0.3, x + 0.3), (y, y + 1.8), (z - 0.3, z + 0.3), parent=node)
    nose = game.box((x - 0.05, x + 0.05), (y + 1.5, y + 1.6), (z + 0.3, z + 1.5), parent=node)
    if parent is not None:
        node.reparent_to(parent)
    return node, body, nose


def assert_stands_as(game, guard, body, nose):
    feet, middle = game.plain(guard.position), game.place(body)
    assert near((middle[0], game.bounds(body)[0, 1], middle[2]), feet, 0.002)
    ahead = (game.place(nose) - middle) * (1, 0, 1)
    assert near(ahead / np.linalg.norm(ahead), game.plain(guard.facing), 0.002)


@pytest.mark.parametrize("origin", [(0, 0, 0), (0, 0.9, 0), (0.3, 1.8, -0.3), (5, -2, 1)])
@pytest.mark.parametrize("parent_scale", [None, (2, 0.5, 3), (-1, 1, 1), (1, 1, -2)])
def test_a_model_stands_on_the_floor_and_faces_as_its_cone_does(game, origin, parent_scale):
    """V11"""
    parent = None
    if parent_scale:
        parent = game.group()
        parent.set_pos_hpr_scale(game.at(3, 1, -2), (70, 0, 0), game.at(*parent_scale))
    node, body, nose = figure(game, origin, parent)
    guards = game.guards(game.box((-8, 8), (1, 2), (-8, 8)))
    guard = guards.add(node, game.route((-6, 2, 4), (6, 2, -1)))
    assert_stands_as(game, guard, body, nose)
    guard.facing = game.at(-1, 0, -2)
    game.run(0.2)
    guards.paused = True
    game.run(1 / 60)
    assert near(game.plain(guard.position)[1], 2)
    assert_stands_as(game, guard, body, nose)
    assert guard.look(game.at(*(game.place(nose) * (1, 0, 1) + (0, 2, 0)))).angle < 0.2


def test_the_game_may_rescale_a_guard_and_it_stays_on_the_floor(game):
    node, body, nose = figure(game, (0, 0.9, 0))
    guard = game.guards(game.floor()).add(node, game.route((1, 0, 2)), facing=EAST)
    node.set_scale(2)
    game.run(0.05)
    assert_stands_as(game, guard, body, nose)
    assert tuple(node.get_scale()) == (2, 2, 2)


def test_a_model_that_looks_another_way_is_turned_by_forward(game):
    node, body, nose = figure(game, (0, 0, 0))
    nose.set_pos(game.at(-1, 1.5, 0))
    guard = game.guards(game.floor()).add(node, game.route(*BEAT), forward=game.at(-1, 0, 0))
    assert_stands_as(game, guard, body, nose)


def test_with_no_route_a_guard_keeps_the_place_and_heading_of_its_node(game):
    node, body, nose = figure(game, (0, 0.9, 0))
    node.set_pos_hpr(game.at(3, 0.9, -4), (-90, 0, 0))
    guard = game.guards(game.floor()).add(node)
    game.run(0.5)
    assert near(game.plain([guard.position, guard.facing]), [(3, 0, -4), EAST])
    assert_stands_as(game, guard, body, nose)


@pytest.mark.parametrize("rate", [24, 60, 144])
def test_movement_is_even_at_any_frame_rate(game, rate):
    node, places = game.person(0, 0), []
    game.guards(game.floor()).add(node, game.route(*BEAT))
    game.run(1, rate)
    game.run(1, rate, lambda: places.append(game.place(node)))
    assert near(np.linalg.norm(np.diff(places, axis=0), axis=1) * rate, 2, 0.005)


def test_pause_and_time_scale_are_honoured(game):
    node = game.person(0, 0)
    guards = game.guards(game.floor())
    guards.add(node, game.route(*BEAT))
    game.run(0.5)
    for clock in [guards, game.ursina.application] if game.name == "ursina" else [guards]:
        for paused, scale, speed in (True, 1, 0), (False, 0.25, 0.5), (False, 0, 0), (False, 2, 4):
            clock.paused, clock.time_scale = paused, scale
            game.run(1 / 60)
            before = game.place(node)
            game.run(0.25)
            assert near(np.linalg.norm(game.place(node) - before) * 4, speed, 0.005)
        clock.time_scale = 1


def test_a_game_can_drive_the_guards_itself(game):
    guards = game.guards(game.floor(), game.person(5, 0), auto_update=False)
    guards.add(game.person(0, 0), facing=EAST)
    game.run(0.1)
    assert guards.world.tick == 0
    assert [event.kind for event in guards.update(0.1)] == ["spotted", "transition"]
    assert guards.world.tick == 6


def test_destroying_a_node_removes_its_guard_even_from_a_listener(game):
    guards = game.guards(game.floor(), game.person(5, 0))
    first, second, last = (
        guards.add(game.person(0, z), facing=game.at(x, 0, 0)) for x, z in ((-1, -3), (1, 0), (-1, 3))
    )
    guards.on("spotted", lambda event: game.destroy(event.guard.node))
    game.destroy(first.node)
    game.run(0.1)
    assert first.removed and second.removed and guards.guards == (last,)
    assert near(game.place(last.node), (0, 0.9, 3))
    with pytest.raises(Guard3DError, match="removed"):
        first.position  # noqa: B018


def test_a_disabled_guard_is_off_duty_until_it_is_enabled(game):
    guards = game.guards(game.floor())
    guard = guards.add(game.person(0, 0), game.route(*BEAT), name="north", sight_range=7)
    game.run(1)
    game.enable(guard.node, False)
    stopped_at = guard.position
    game.run(1)
    assert guards.guards == ()
    game.enable(guard.node, True)
    game.run(1 / 60)
    assert guards.guard("north") is guards.guard(guard.node) is guard and guard.sight_range == 7
    assert near(guard.position, stopped_at, 0.01)


def test_a_removed_guard_leaves_its_node_to_the_game(game):
    guards = game.guards(game.floor())
    guard = guards.add(game.person(0, 0), game.route(*BEAT))
    guard.remove()
    game.move(guard.node, 0, 1, 0)
    game.run(0.1)
    assert near(game.place(guard.node), (-6, 1.9, 4))
    assert not guards.add(guard.node, game.route(*BEAT)).removed


def panda(game):
    """Panda3D's own sample, which like most characters faces the camera."""
    clips = dict.fromkeys(("Stand", "Walk", "Run", "Punch"), "models/panda-walk")
    actor = Actor("models/panda", clips)
    actor.set_scale(0.15)
    actor.reparent_to(game.root)
    return actor


def test_state_and_speed_choose_the_clip(game):
    player = game.person(-15, 15)
    guards = game.guards(game.floor(), player)
    animations = {"idle": "Stand", "walk": "Walk", "run": "Run", "attack": "Punch"}
    guard = guards.add(panda(game), game.route((-8, 0, 0), (8, 0, 0)), animations=animations)
    clips = []
    game.run(0.1)
    game.run(1, each=lambda: clips.append(guard.clip))
    game.move(player, 17, 0, -15)
    game.run(3, each=lambda: clips.append(guard.clip))
    guard.walk_speed = guard.run_speed = 0
    game.destroy(player)
    game.run(1, each=lambda: clips.append(guard.clip))
    assert [clip for clip, _ in groupby(clips)] == ["Walk", "Run", "Punch", "Stand"]


def test_a_clip_keeps_pace_with_its_guard_and_pauses_with_it(game):
    actor = panda(game)
    guards = game.guards(game.floor())
    guards.add(actor, game.route(*BEAT), animations={"walk": ("Walk", 4)})
    game.run(0.5)
    control = actor.get_anim_control("Walk")
    for paused, share in (False, 0.5), (True, 0):
        guards.paused = paused
        game.run(2 / 60)
        before = control.get_full_fframe()
        game.run(0.25)
        assert near(control.get_full_fframe() - before, 0.25 * share * control.get_frame_rate(), 0.01)


def test_a_clip_that_the_game_plays_is_left_to_finish_and_a_removed_guard_stops(game):
    actor = panda(game)
    guard = game.guards(game.floor()).add(actor, game.route(*BEAT), animations={"walk": "Walk"})
    game.run(0.1)
    actor.play("Punch", fromFrame=0, toFrame=6)
    game.run(0.1)
    assert actor.get_current_anim() == "Punch"
    game.run(0.5)
    assert actor.get_current_anim() == "Walk"
    guard.remove()
    game.run(0.1)
    assert actor.get_current_anim() is None


@pytest.mark.parametrize("turned", [None, 0, 180])
def test_an_actor_walks_face_first_however_it_is_wrapped(game, turned):
    node = actor = panda(game)
    if turned is not None:
        node = game.group()
        actor.reparent_to(node)
        actor.set_h(turned)
    game.guards(game.floor()).add(node, game.route((2, 0, 3)), facing=EAST)
    face = game.root.get_relative_vector(actor, game.at(0, 0, -1))
    assert near(game.plain(face.normalized()), EAST)
    assert near(game.bounds(actor)[0, 1], 0, 0.01)


def test_an_actor_is_never_part_of_the_level(game):
    game.floor(), panda(game)
    assert len(game.guards(game.root).triangles()) == 12


def test_a_guard_that_cannot_be_made_is_refused_and_changes_nothing(game):
    player, node, loose = game.person(9, 9), game.person(1, 1), NodePath("loose")
    guards = game.guards(game.floor(), player)
    for given, options, words in [
        (None, {}, "a guard must be"),
        (player, {}, "already"),
        (node, {"route": []}, "route is empty"),
        (loose, {"route": [(1, 2)]}, r"route\[0\] must be three numbers"),
        (node, {"field_of_view": 400}, "field_of_view"),
        (node, {"forward": game.at(0, 1, 0)}, "forward points straight up"),
        (node, {"animations": {"walk": "Walk"}}, "need an Actor"),
        (panda(game), {"animations": {"wlak": "Walk"}}, "did you mean 'walk'"),
        (panda(game), {"animations": {"walk": "walk"}}, "did you mean 'Walk'"),
    ]:
        with pytest.raises(Guard3DError, match=words):
            guards.add(given, **options)
    assert guards.guards == () and not loose.has_parent()
    assert near(game.place(node), (1, 0.9, 1))
