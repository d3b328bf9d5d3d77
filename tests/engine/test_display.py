"""Cones, overlays and the inspector in someone's game."""

import numpy as np
from panda3d.core import Point2, Point3

from guard3d import Waypoint
from guard3d.inspector.python_text import as_python
from guard3d.world.edits import AddGuard, RemoveGuard, SetConfig
from tests.engine.games import near


def from_above(game):
    game.need_window()
    floor = game.floor()
    floor.set_color(0.1, 0.1, 0.1, 1)
    game.camera.set_pos_hpr(game.at(0, 45, 0), (0, -90, 0))
    return floor


def is_painted(game, before, after, x, z):
    spot = Point2()
    assert (
        game.base.cam.node()
        .get_lens()
        .project(game.base.cam.get_relative_point(game.root, Point3(*game.at(x, 0, z))), spot)
    )
    row, column = int((1 - spot.y) / 2 * len(after)), int((1 + spot.x) / 2 * after.shape[1])
    return np.abs(after - before)[row, column].max() > 10


def test_the_cone_is_drawn_where_the_guard_sees_and_follows_a_rebake(game):
    wall = game.box((1, 4), (0, 3), (2, 2.2))
    guards = game.guards([from_above(game), wall])
    guard = guards.add(game.person(0, 0), game.route((0, 0, -1)), facing=game.at(1, 0, 2))
    spots = [(0, 5), (3, 5), (1, 1), (0, -5), (-5, 1), (5, -3)]
    for expected in [True, False, True, False, False, False], [True, True, True, False, False, False]:
        guards.show_cones(False)
        before = game.picture()
        guards.show_cones()
        after = game.picture()
        assert [is_painted(game, before, after, *spot) for spot in spots] == expected
        assert [guard.look(game.at(x, 0, z)).seen for x, z in spots] == expected
        game.enable(wall, False)


def test_overlays_and_the_inspector_are_drawn_and_destroy_takes_all_away(game):
    guards = game.guards(from_above(game))
    guards.add(game.person(0, 0))
    bare = game.picture()
    guards.show_overlays("navmesh")
    assert is_painted(game, bare, game.picture(), -3, -3)
    guards.show_overlays()
    inspector = guards.show_inspector()
    game.run(0.05)
    assert (game.picture() != bare)[:, -100:].any(axis=2).mean() > 0.9
    guards.hide_inspector()
    assert (game.picture() == bare).all()
    assert guards.show_inspector() is inspector and inspector.visible
    guards.destroy()
    assert (game.picture() == bare).all()


def test_tuned_values_are_copied_as_arguments_that_make_the_same_guard(game):
    guards = game.guards(from_above(game))
    route = [game.at(1, 0, 5), Waypoint(game.at(2, 0, -3), facing=game.at(0, 0, 1))]
    guard = guards.add(game.person(0, 0), route, name="north")
    editor, copied = guards.show_inspector().editor, {}
    editor.do(SetConfig("field_of_view", 133))
    exec(as_python(editor), copied)
    twin = guards.add(game.person(0, 0), **copied["tuned"]["north"])
    assert (twin.route, twin.field_of_view) == (guard.route, 133)


def test_cameras_and_parts_are_copied_as_calls_that_make_the_same(game):
    guards = game.guards(from_above(game))
    guards.add_lamp(game.at(1, 3, 2), name="old")
    editor = guards.show_inspector().editor
    editor.change(editor.items("lamp")[0], {"radius": 3.0})
    editor.add("camera", {"position": (1, 3, 2), "facing": (0, -1, 1), "pan": 40.0})
    editor.add("zone", {"low": (1, 0, 2), "high": (3, 3, 7), "yaw": 20.0, "allowed": ("staff",)})
    editor.add("link", {"start": (1, 0, 2), "end": (5, 0, -3), "kind": "jump"})
    kinds, source = ("lamp", "camera", "zone", "link"), as_python(editor)
    made = [editor.values(*editor.items(kind)) for kind in kinds]
    for _ in range(4):
        editor.undo()
    guards.lamps[0].remove()
    exec(source, {"guards": guards})
    assert [editor.values(*editor.items(kind)) for kind in kinds] == made
    assert source.startswith("# In place of guards.add_lamp(")


def test_a_guard_deleted_in_the_inspector_comes_back_with_its_node_on_undo(game):
    guards = game.guards(from_above(game))
    guard = guards.add(game.person(0, 0), game.route((1, 0, 5), (9, 0, 5)))
    editor = guards.show_inspector().editor
    editor.do(RemoveGuard(guard.name))
    editor.do(AddGuard("new", (Waypoint((0, 0, 0)),)))
    game.run(0.05)
    assert guard.removed and guard.node.is_stashed() and guards.guard("new").node is None
    editor.undo()
    editor.undo()
    game.run(0.3)
    assert guards.guards == (guard,) and not guard.node.is_stashed()
    assert near(game.place(guard.node) - (0, 0.9, 0), game.plain(guard.position), 0.05)
