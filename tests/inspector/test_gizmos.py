"""Placing, picking and dragging in the view, through a camera with no window."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from panda3d.core import Camera, CS_zup_right, NodePath, PerspectiveLens

from guard3d import Box, Level
from guard3d.draw.axes import PANDA3D, core_root
from guard3d.inspector.editor import Editor
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.handles import box_of
from guard3d.inspector.markers import editable_kinds
from guard3d.inspector.picking import Viewpoint
from guard3d.inspector.placing import door_at
from guard3d.inspector.reachability import stranded_waypoints
from guard3d.scene.items import KINDS
from tests.inspector.support import Designer, own_world

# A thick wall with a doorway at x = 0, and a deck over the north-east corner.
HALL = """\
level.box = [
    { low = [-12, -1, -12], high = [12, 0, 12] },
    { low = [-12, 0, -1], high = [-1, 2.5, 1] },
    { low = [1, 0, -1], high = [12, 2.5, 1] },
    { low = [4, 3, -12], high = [12, 3.2, -5] },
]
[[guard]]
route = [[-6, 0, 6], [-2, 0, 6]]
[player]
position = [8, 0, 8]
"""


class View:
    def __init__(self, editor):
        render, lens = NodePath("render"), PerspectiveLens(50, 50)
        lens.set_coordinate_system(CS_zup_right)
        camera = render.attach_new_node(Camera("camera", lens))
        camera.set_pos(0, -20, 36)
        camera.look_at(0, 0, 0)
        window = SimpleNamespace(get_x_size=lambda: 1000, get_y_size=lambda: 1000)
        self.viewpoint = Viewpoint(SimpleNamespace(cam=camera, win=window), core_root(render, PANDA3D))
        self.editor, self.gizmos = editor, Gizmos(editor, self.viewpoint)
        editor.edits_scene = True

    @property
    def values(self):
        return self.editor.values(self.editor.item)

    def pixel(self, point):
        return tuple(self.viewpoint.project([point])[0])

    def drag(self, start, end, is_shifted=False):
        is_taken = self.gizmos.press(self.pixel(start), is_shifted)
        self.gizmos.follow(self.pixel(np.add(start, end) / 2))
        self.gizmos.release(self.pixel(end))
        return is_taken

    def click(self, point):
        return self.drag(point, point)

    def place(self, kind, *points):
        self.gizmos.toggle_placing(kind)
        for point in points:
            self.click(point)
        self.gizmos.let_go()

    def handle(self, role, number=0):
        return next(
            each.point for each in self.gizmos.handles() if (each.role, each.number) == (role, number)
        )


@pytest.fixture
def view(tmp_path):
    (tmp_path / "hall.toml").write_text(HALL)
    return View(Designer(tmp_path / "hall.toml").editor)


@pytest.mark.parametrize("kind", [noun for noun, kind in KINDS.items() if kind.has_place])
def test_every_kind_is_placed_picked_dragged_and_deleted_with_a_step_of_undo_each(view, kind):
    editor = view.editor
    view.place(kind, (3, 0, 7), *[(-8, 0, 9)] * (kind == "link"))
    item, placed = editor.item, view.values
    assert item.kind == kind and view.gizmos.selected_position == pytest.approx((3, 0, 7), abs=0.06)
    handle = view.gizmos.handles()[0].point
    editor.select("guard-1")
    assert view.click((3, 1, 7) if kind in ("box", "ramp") else handle) and editor.item is item
    view.drag(handle, np.add(handle, (2, 0, 2)))
    assert view.gizmos.selected_position == pytest.approx((5, 0, 9), abs=0.06)
    editor.delete_selected()
    assert item not in editor.items(kind) and not editor.message.is_error
    editor.undo()
    editor.undo()
    assert editor.values(item) == placed
    editor.undo()
    assert not (editor.changes or editor.can_undo)


def test_a_turned_box_is_sized_from_one_side_and_lifted(view):
    view.place("zone", (-4, 0, -6))
    view.drag(view.handle("turn"), (-4 + 3, 0, -6 - 3))
    far_side = view.handle("side", 1)
    view.drag(view.handle("side"), view.handle("side") + np.array((1, 0, -1)) * math.sqrt(2))
    view.drag(view.handle("side", 4), (*view.handle("side", 4)[:1], 5, view.handle("side", 4)[2]))
    box = box_of(view.values)
    assert (box.yaw, box.size) == (45, pytest.approx((6, 5, 4)))
    assert view.handle("side", 1) == pytest.approx(far_side, abs=1e-3)
    view.drag(view.handle("box"), view.handle("box") + np.array((0, 1.5, 0)), is_shifted=True)
    assert (view.values["low"][1], view.values["high"][1]) == (1.5, 6.5)


def test_a_camera_is_mounted_on_the_wall_that_is_clicked_and_aimed_at_the_floor(view):
    view.place("camera", (6, 2, 1))
    assert view.values["position"] == pytest.approx((6, 2.6, 1.25), abs=0.02)
    assert view.values["facing"] == (0, -0.5, 1)
    view.drag(view.handle("facing"), (2, 0, 5))
    camera = view.editor.world.cameras[0]
    assert camera.look((2, 0, 5)).angle == pytest.approx(0, abs=1)


def test_a_guard_at_a_post_is_aimed(view):
    view.place("guard", (3, 0, 7))
    view.drag(view.handle("facing"), (3, 0, 4))
    assert view.editor.guard.facing == pytest.approx((0, 0, -1), abs=0.01)


def test_a_new_item_has_the_settings_of_the_selected_one(view):
    view.place("lamp", (3, 0, 7))
    view.editor.tune({"radius": 3.0, "name": "first"})
    view.place("lamp", (-3, 0, 9))
    assert [(lamp.radius, lamp.name) for lamp in view.editor.world.level.lamps] == [(3, "first"), (3, None)]


@pytest.mark.parametrize("yaw", [0, 20, 45, 90, 135])
@pytest.mark.parametrize("depth", [0.2, 3])
def test_a_door_fills_the_doorway_that_it_is_put_in_or_beside(yaw, depth):
    def turned(x, y, z):
        cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
        return x * cos + z * sin, y, z * cos - x * sin

    def block(size, centre):
        return Box((0, 0, 0), size, yaw).moved_to(turned(*centre))

    walls = [block((5.3, 3, depth), (x, 1.5, 0)) for x in (-3.35, 3.35)]
    level = Level.from_boxes([block((12, 1, 12), (0, -0.5, 0)), block((2, 0.8, depth), (0, 2.6, 0)), *walls])
    values = door_at(level, np.array(turned(0.2, 0, 0.4)))
    door = level.add_door(**values, locked=True)
    assert sorted(door.box.size) == pytest.approx([0.2, 1.5, 2.2], abs=0.06)
    assert level.navmesh.find_path(turned(0, 0, -4), turned(0, 0, 4)).status != "complete"
    assert not any(level.line_of_sight(turned(x, 2.1, -4), turned(x, 2.1, 4)) for x in (-0.69, 0, 0.69))


@pytest.mark.parametrize("place", [(-6, 2.5, 0), (8, 3.2, -8)])
def test_a_waypoint_on_a_wall_top_or_a_deck_with_no_stairs_is_flagged_at_once(view, place):
    editor = view.editor
    view.place("waypoint", place)
    assert editor.message.is_error and editor.message.words.startswith("Waypoint 3 cannot be reached")
    assert stranded_waypoints(editor, editor.guard) == (2,)
    view.place("link", place, (place[0], 0, -3))
    assert stranded_waypoints(editor, editor.guard) == ()


def test_a_shard_that_the_player_has_no_way_to_is_flagged_at_once(view):
    view.place("shard", (-6, 2.5, 0))
    assert view.editor.message.words.startswith("This shard cannot be reached")


def test_clicks_land_on_the_storey_in_view_and_pick_nothing_on_another(view):
    editor, below, above = view.editor, (8, 0, -9), (8, 3.2, -9)
    for cut, place in ((2.5, below), (None, above)):
        view.viewpoint.cut_height = cut
        view.place("guard", place)
        assert editor.guard.route[0].position == pytest.approx(place, abs=0.02)
    editor.edits_scene = False
    for cut, is_picked in ((2.5, [True, False]), (5.7, [False, True]), (None, [False, True])):
        view.viewpoint.cut_height, picked = cut, []
        for place in (below, above):
            editor.select("guard-1")
            picked.append(view.click(place) and math.dist(editor.guard.position, place) < 0.1)
        assert picked == is_picked


def test_with_why_open_only_guards_and_cameras_take_clicks(view):
    view.place("lamp", (3, 0, 7))
    lamp = view.handle("position")
    view.gizmos.toggle_mode()
    assert view.editor.item.kind == "guard"
    assert not view.click(lamp) and not view.click((8, 0, 8)) and view.click((-6, 1, 6))


def test_a_game_of_one_s_own_is_offered_only_what_needs_no_model_and_keeps_its_names():
    view = View(editor := Editor(own_world()))
    assert sorted(editable_kinds(editor)) == ["area", "camera", "guard", "lamp", "link", "zone"]
    assert not editor.item.can_be_renamed
    view.place("guard", (0, 0, 8))
    assert editor.item.can_be_renamed
