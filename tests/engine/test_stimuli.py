"""Cameras, clues, zones, teams, alerts and events, in each engine's own axes."""

import pytest

from guard3d import STEALTH, Guard3DError
from guard3d.world.edits import AddGuard
from tests.engine.games import EAST, near
from tests.engine.test_bodies import looks


def test_a_cameras_node_pans_and_it_calls_a_guard(game):
    node = game.box((-0.2, 0.2), (2.8, 3.2), (-0.3, 0.3))
    node.set_p(-20)
    game.floor()
    guards, spotted = game.guards(game.root, player := game.person(-15, -15)), []
    camera, guard = guards.add_camera(node, pan=90, pan_time=4), guards.add(game.person(9, -5), facing=EAST)
    guards.on("spotted", spotted.append)
    assert near(game.plain(camera.facing), looks(game, node)) and guards.cameras == (camera,)
    headings = []
    game.run(4, each=lambda: headings.append(node.get_h()))
    assert near((min(headings), max(headings)), (-45, 45), 1) and near(
        looks(game, node), game.plain(camera.gaze), 0.03
    )
    game.move(player, 15, 0, 20)
    game.run(2.5)
    assert spotted[0].guard is camera and camera.look(player).seen and guard.state == "chase"


def test_a_camera_follows_its_node_and_is_off_while_that_is_disabled(game):
    mount = game.group()
    head = game.box((-0.2, 0.2), (2.8, 3.2), (-0.3, 0.3), parent=mount)
    guards = game.guards(game.floor())
    checkpoint = guards.snapshot()
    camera = guards.add_camera(mount, facing=game.at(1, -1, 0), head=head)
    game.move(mount, 0, 0, 2)
    guards.restore(checkpoint)
    game.run(0.05)
    assert near(game.plain(camera.position), (0, 3, 2)) and near(looks(game, head), (0.707, -0.707, 0))
    camera.position = game.at(1, 3, 2)
    for enabled in True, False, True:
        game.enable(mount, enabled)
        game.run(0.05)
        assert camera.on == enabled and near(game.place(mount), (1, 0, 2)) and mount.get_h() == 0
    game.destroy(mount)
    game.run(0.05)
    assert guards.cameras == ()
    bare = guards.add_camera(game.at(1, 3, 5), game.at(0, -1, 1), name="bare")
    assert (
        guards.camera("bare") == bare
        and bare.entity is None
        and near(game.plain(bare.gaze), (0, -0.707, 0.707))
    )


def test_a_clue_is_found_where_its_node_is_and_not_while_that_is_disabled(game):
    bag = game.box((-5, -4), (0, 1), (2, 3))
    game.floor()
    guards, found = game.guards(game.root), []
    clue, guard = guards.add_clue(bag, "bag"), guards.add(game.person(0, 0), facing=EAST, brain=STEALTH)
    guards.on("found", found.append)
    checkpoint = guards.snapshot()
    game.enable(bag, False)
    game.move(bag, 10, 0, 0)
    game.run(1.5)
    assert clue.hidden and not found
    game.enable(bag, True)
    game.run(2)
    assert found[0].clue is clue and clue.finder is guard and near(game.plain(clue.position), (5.5, 0, 2.5))
    clue.remove()
    guards.restore(checkpoint)
    game.run(0.05)
    assert guards.clues == (clue,) and not clue.found and near(game.plain(clue.position), (-4.5, 0, 2.5))
    blood = guards.add_clue(game.at(1, 0, 7), "blood")
    assert guards.clues[1] == blood and near(game.plain(blood.position), (1, 0, 7))


def test_staff_are_ignored_until_they_enter_a_zone(game):
    guards = game.guards(game.floor())
    guard, clerk = (
        guards.add(game.person(0, 0), facing=EAST),
        guards.add_target(game.person(6, -2), team="staff"),
    )
    guards.set_hostile("guards", "staff", False)
    zone = guards.add_zone(game.at(4, 0, 1), game.at(9, 3, 4), allowed=["guards"])
    game.run(0.5)
    assert guard.state == "patrol" and not guards.is_hostile("staff", "guards") and guards.zones == (zone,)
    game.move(clerk.node, 0, 0, 4)
    game.run(0.1)
    assert guard.target is clerk


def test_hostile_guards_are_each_others_targets(game):
    guards = game.guards(game.floor())
    red, blue = guards.add(game.person(0, 0), facing=EAST), guards.add(game.person(5, 0), team="blue")
    game.run(0.1)
    assert red.target is blue and red.look(blue.node).seen


def test_an_alert_and_an_event_of_the_games_own_keep_their_places(game):
    guards, barks = game.guards(game.floor()), []
    guard = guards.add(game.person(0, 0))
    guards.declare_event("bark")
    guards.on("bark", barks.append)
    guard.alert(game.at(3, 0, 8))
    guards.emit("bark", guard, game.at(1, 2, 3), colour=(1, 2, 3))
    game.run(0.05)
    assert guard.lead == "alert" and near(game.plain(guard.last_known_position), (3, 0, 8))
    assert barks[0].guard is guard and barks[0].data == {"colour": (1, 2, 3)}
    assert near(game.plain(barks[0].position), (1, 2, 3))
    with pytest.raises(Guard3DError, match="did you mean 'bark'"):
        guards.emit("brak")


def test_a_game_learns_of_a_guard_that_an_edit_adds(game):
    guards, node = game.guards(game.floor()), game.person(9, 9)
    guards.on("added", lambda event: event.guard.entity or guards.attach(event.guard.name, node))
    guards.add(game.person(5, 5))
    guards._apply(AddGuard("new", ((2, 0, 0),)))
    game.run(0.05)
    assert guards.guard("new").entity is node and near(game.place(node), (2, 0.9, 0))
