"""A snapshot puts back the world and the game's nodes."""

import pickle

import pytest

from guard3d import Guard3DError
from tests.engine.games import EAST, WALL, near


def heist(game):
    player = game.person(4, 3)
    guards = game.guards(game.floor(), player)
    guard = guards.add(game.person(0, 0), game.route((-6, 0, 3), (6, 0, 3)))
    door = guards.add_door(game.box((9, 9.1), (0, 3), (-9, -7)))
    crate = guards.add_crate(game.box((-9, -8), (0, 1), (-9, -8)))
    return guards, [player, guard.node, door.node, crate.node], door


def play_on(game, guards, nodes, door):
    door.open()
    game.run(1.5, 47, lambda: (game.move(nodes[0], 0.05, 0, 0.08), game.move(nodes[3], 0.05, 0, 0)))
    return guards.world.digest(), [game.place(node).tolist() for node in nodes]


@pytest.mark.parametrize("in_a_new_game", [False, True])
def test_a_chase_goes_on_from_a_snapshot_as_it_did(game, in_a_new_game):
    guards, nodes, door = heist(game)
    game.run(0.5, 47, lambda: game.move(nodes[0], 0.05, 0, 0))
    assert guards.guards[0].state == "chase"
    saved, places = pickle.dumps(guards.snapshot()), [game.place(node) for node in nodes]
    first = play_on(game, guards, nodes, door)
    if in_a_new_game:
        game.clear()
        guards, nodes, door = heist(game)
    guards.restore(pickle.loads(saved))
    assert near([game.place(node) for node in nodes], places, 0.07) and not door.is_open
    assert play_on(game, guards, nodes, door) == first


def test_a_listener_can_go_back_to_a_checkpoint(game):
    player, blows = game.person(3, 0), []
    guards = game.guards(game.floor(), player)
    guard = guards.add(game.person(0, 0), facing=EAST)
    checkpoint = guards.snapshot()
    guards.on("attack", lambda event: (guards.restore(checkpoint), blows.append(event.time)))
    game.run(2.5)
    assert len(blows) >= 2 and len(set(blows)) == 1 and guard.node.get_x() < 2


def test_a_restore_brings_back_and_takes_away_guards_but_cannot_undo_destruction(game):
    guards = game.guards(game.floor())
    removed, disabled, destroyed = (guards.add(game.person(x, 0)) for x in (0, 2, 4))
    snapshot = guards.snapshot()
    newer, target = guards.add(game.person(6, 0)), guards.add_target(game.person(-9, -9))
    crate = guards.add_crate(game.box((8, 9), (0, 1), (8, 9)))
    removed.remove()
    game.enable(disabled.node, False)
    game.destroy(destroyed.node)
    game.run(0.05)
    guards.restore(snapshot)
    game.run(0.05)
    assert guards.guards == (removed, disabled)
    assert newer.node.is_stashed() and not disabled.node.is_stashed()
    assert not target.removed and not crate.removed and len(guards.triangles()) == 24


def test_a_snapshot_from_before_a_wall_was_destroyed_still_restores(game):
    wall = game.box(*WALL)
    guards = game.guards([game.floor(), wall])
    guard = guards.add(game.person(0, 0), game.route((0, 0, 0), (9, 0, 0)))
    snapshot = guards.snapshot()
    game.destroy(wall)
    game.run(1)
    guards.restore(snapshot)
    game.run(1)
    assert len(guards.triangles()) == 12 and near(game.plain(guard.position), (1.8, 0, 0), 0.1)


def test_restart_sends_the_nodes_back_too(game):
    guards, nodes, _ = heist(game)
    game.run(1)
    guards.restart()
    assert near(game.place(nodes[1]), (-6, 0.9, 3)) and guards.guards[0].state == "patrol"


def test_a_snapshot_of_another_game_is_refused(game):
    snapshot = heist(game)[0].snapshot()
    with pytest.raises(Guard3DError, match="other doors, crates"):
        game.guards(game.floor()).restore(snapshot)
    with pytest.raises(Guard3DError, match="other triangles"):
        game.guards(game.box((0, 9), (0, 1), (0, 9))).restore(game.guards(game.floor()).snapshot())


@pytest.mark.parametrize("in_a_new_game", [False, True])
def test_a_chase_goes_on_from_a_save_as_it_did(game, in_a_new_game):
    guards, nodes, door = heist(game)
    game.run(0.5, 47, lambda: (game.move(nodes[0], 0.05, 0, 0), game.move(nodes[3], 0, 0, 0.05)))
    saved, places = guards.save_state(), [game.place(node) for node in nodes]
    first = play_on(game, guards, nodes, door)
    if in_a_new_game:
        game.clear()
        guards, nodes, door = heist(game)
    assert guards.load_state(saved) == []
    assert near([game.place(node) for node in nodes], places, 0.07) and not door.is_open
    assert play_on(game, guards, nodes, door) == first


def test_a_save_loads_after_a_patch_has_moved_a_door_and_a_crate(game):
    guards, nodes, door = heist(game)
    guards.add(game.person(3, 7), name="reserve")
    guards.add_clue(game.box((5, 5.2), (0, 0.2), (5, 5.2)), "blood")
    play_on(game, guards, nodes, door)
    saved, player_was = guards.save_state(), game.place(nodes[0])

    game.clear()
    guards = game.guards(game.floor(), player := game.person(4, 3))
    guard = guards.add(game.person(0, 0), game.route((-6, 0, 3), (6, 0, 3)), sight_range=3)
    crate = guards.add_crate(game.box((-5, -4), (0, 1), (-9, -8)))
    door = guards.add_door(game.box((8, 8.1), (0, 3), (-9, -7)))
    clue = guards.add_clue(game.box((6, 6.2), (0, 0.2), (5, 5.2)), "blood")
    crate_was = game.place(crate.node)
    assert guards.load_state(saved) == ["guard 'reserve' is no longer in the game"]
    game.run(0.6)
    assert guard.sight_range == 3 and door.is_open and not clue.removed
    assert near([game.place(player), game.place(crate.node)], [player_was, crate_was])
    level = guards.world.level
    assert len(level.doors) == 1 and [each.name for each in guards.world.clues].count("blood") == 1
    assert [part.box.centre[1:] for part in level.obstacles] == [level.obstacles[0].box.centre[1:]] * 2


def test_what_play_added_is_left_out_of_a_load_unless_it_has_an_entity(game):
    guards = game.guards(game.floor())
    game.run(0.1)
    guards.add(game.person(3, 7), name="late").knock_out()
    guards.add(game.person(5, 7), name="later")
    guards.add_crate(game.box((8, 9), (0, 1), (8, 9)))
    game.run(0.1)
    saved = guards.save_state()
    game.clear()
    guards = game.guards(game.floor())
    late = guards.add(game.person(0, 0), name="late")
    (note,) = guards.load_state(saved)
    assert "'later' is left out" in note and guards.guards == (late,) and late.is_down
    assert not guards.world.level.obstacles


def test_a_listener_can_load_a_save_and_a_damaged_one_changes_nothing(game):
    guards, blows = game.guards(game.floor(), game.person(3, 0)), []
    guards.add(game.person(0, 0), facing=EAST)
    saved = guards.save_state()
    guards.on("attack", lambda event: (guards.load_state(saved), blows.append(event.time)))
    game.run(2.5)
    assert len(blows) >= 2 and len(set(blows)) == 1
    digest = guards.world.digest()
    with pytest.raises(Guard3DError, match="damaged"):
        guards.load_state(saved[:-9])
    assert guards.world.digest() == digest
