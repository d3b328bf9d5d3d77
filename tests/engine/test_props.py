"""Doors and crates follow their nodes."""

import pytest

from guard3d import STEALTH, Guard3DError
from tests.engine.games import EAST, near

ACROSS = (2, 0, 0), (8, 0, 0)


def doorway(game, **options):
    """A wall right across the floor, with a door in it. The door is under the node that is the level."""
    level = game.group()
    game.box((0, 10), (-0.2, 0), (-5, 5), parent=level)
    for side in (-5, -0.8), (0.8, 5):
        game.box((5, 5.2), (0, 3), side, parent=level)
    node = game.box((5.05, 5.15), (0, 3), (-0.8, 0.8), collider=True, parent=level)
    guards = game.guards(level)
    return guards, guards.add_door(node, **options)


def sees_across(game, guards, z=0):
    return guards.line_of_sight(game.at(2, 1, z), game.at(8, 1, z))


def test_a_door_is_open_while_its_node_is_away_with_no_rebake(game):
    guards, door = doorway(game)
    assert not sees_across(game, guards)
    baked = guards.world.level.navmesh.mesh_version
    game.run(0.5, each=lambda: game.move(door.node, 0, 0.1, 0))
    assert door.is_open and sees_across(game, guards)
    game.run(0.5, each=lambda: game.move(door.node, 0, -0.1, 0))
    assert not door.is_open and not sees_across(game, guards)
    door.node.set_h(90)
    game.run(0.05)
    assert door.is_open
    door.node.set_h(0)
    for enabled in True, False, True:
        game.enable(door.node, enabled)
        game.run(0.05)
        assert door.is_open != enabled
    assert guards.world.level.navmesh.mesh_version == baked
    game.destroy(door.node)
    game.run(0.05)
    assert door.removed and sees_across(game, guards)


def test_a_door_slides_aside_for_a_guard_and_back_when_it_is_closed(game):
    guards, door = doorway(game)
    guard = guards.add(game.person(0, 0), game.route(*ACROSS), waypoint_wait=9)
    game.run(4.5)
    assert game.plain(guard.position)[0] > 7.5
    assert door.is_open and near(abs(game.place(door.node)), (5.1, 1.5, 1.6))
    door.close()
    game.run(0.5)
    assert not door.is_open and near(game.place(door.node), (5.1, 1.5, 0))


def test_a_door_that_is_disabled_cannot_be_closed(game):
    guards, door = doorway(game)
    game.enable(door.node, False)
    game.run(0.05)
    door.close()
    game.run(0.5)
    assert door.is_open and sees_across(game, guards)


def test_the_games_own_function_opens_a_door(game):
    calls = []
    guards, door = doorway(game, on_open=lambda: calls.append(game.move(door.node, 0, 3, 0)))
    guards.add(game.person(0, 0), game.route(*ACROSS))
    game.run(3)
    assert len(calls) == 1 and door.is_open and near(game.place(door.node), (5.1, 4.5, 0))


def test_a_locked_door_stops_guards(game):
    guards, door = doorway(game, locked=True)
    assert guards.find_path(*game.route(*ACROSS)).status == "partial"
    door.locked = False
    assert guards.find_path(*game.route(*ACROSS)).status == "complete"


def test_sight_follows_a_sliding_crate_at_once_and_the_floor_is_rebaked_seldom(game):
    node, seen = game.box((4, 6), (0, 2), (-7, -5)), []
    guards = game.guards(game.floor())
    guards.add_crate(node)
    navmesh = guards.world.level.navmesh
    before = navmesh.mesh_version

    def slide():
        seen.append(sees_across(game, guards, game.place(node)[2] + 0.95))
        game.move(node, 0, 0, 0.1)

    game.run(1, each=slide)
    game.run(0.2)
    assert not any(seen) and sees_across(game, guards, -6)
    assert guards.find_path(*game.route(*ACROSS)).length > 6.5
    game.run(1, each=lambda: node.set_x(node.get_x() + 1e-5))
    assert 1 <= navmesh.mesh_version - before <= 3


def test_a_crates_box_is_the_one_that_is_drawn(game):
    parent = game.group()
    node = game.box((1, 4), (0, 1), (2, 3), parent=parent)
    guards = game.guards(game.floor())
    crate = guards.add_crate(node)
    parent.set_h(25)
    game.run(0.05)
    corners = game.plain(guards.triangles()[12:]).reshape(-1, 3)
    assert near([corners.min(axis=0), corners.max(axis=0)], game.bounds(node))
    assert guards.line_of_sight(*(game.root.get_relative_point(node, game.at(x, 0, 0.55)) for x in (-2, 2)))
    for enabled in False, True:
        game.enable(node, enabled)
        game.run(0.05)
        assert len(guards.triangles()) == 12 + 12 * enabled
    game.destroy(node)
    game.run(0.05)
    assert crate.removed and guards.world.level.obstacles == ()


def test_a_prop_needs_a_size_and_one_role(game):
    guards, door = doorway(game)
    with pytest.raises(Guard3DError, match="no model or collider"):
        guards.add_crate(game.group())
    with pytest.raises(Guard3DError, match="already"):
        guards.add_crate(door.node)


@pytest.mark.parametrize("way", [1, -1])
def test_a_door_swings_on_its_hinge_away_from_whoever_opens_it(game, way):
    guards, door = doorway(game, swing=90)
    shut = game.bounds(door.node)
    guards.add(game.person(0, 0), game.route(*ACROSS[::way]), waypoint_wait=9)
    game.run(4.5)
    low, high = game.bounds(door.node)
    assert near(((low + high) / 2)[0], 5.1 + 0.8 * way) and near(high - low, (1.6, 3, 0.1))
    assert near(abs(low + high)[2] / 2, 0.8) and guards.doors == (door,)
    door.close()
    game.run(0.7)
    assert near(game.bounds(door.node), shut)


def test_guards_wait_for_as_long_as_the_game_takes_to_swing_a_door(game):
    guards, door = doorway(game, on_open=lambda: None)
    guard, angles = guards.add(game.person(0, 0), game.route(*ACROSS), waypoint_wait=9), []

    def swing():
        door.node.set_h(min(door.node.get_h() + 0.75 * door.is_open, 90))
        angles.extend([door.node.get_h()] * bool(game.plain(guard.position)[0] > 5.1))

    game.run(5, each=swing)
    assert near(angles[0], 90)


def test_a_door_that_was_left_open_is_a_clue_that_names_it(game):
    guards, door = doorway(game)
    guards.add(game.person(0, 0), game.route(ACROSS[0]), facing=EAST, brain=STEALTH)
    found = []
    guards.on("found", lambda event: found.append(event.clue.subject))
    door.open()
    game.run(6)
    assert found[0] is door and not door.is_open and near(game.place(door.node), (5.1, 1.5, 0))
