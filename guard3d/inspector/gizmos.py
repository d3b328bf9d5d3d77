"""Gizmos: picking, dragging and placing things in the view. sketches.py draws them."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from guard3d.arrays import Bools, Floats, Vector
from guard3d.checks import as_point
from guard3d.frame.rows import GuardState
from guard3d.inspector.editor import Editor
from guard3d.inspector.handles import Handle, dragged, facing_handle, handles_of, main_handle, tidy
from guard3d.inspector.input_router import NOWHERE, Pixel
from guard3d.inspector.markers import Markers
from guard3d.inspector.picking import (
    Ray,
    Viewpoint,
    feet_under,
    floor_at_height,
    floor_in_sight,
    floor_to_drag_to,
    nearest_figure,
    surface_in_sight,
)
from guard3d.inspector.placing import first_values
from guard3d.inspector.reachability import problem_with
from guard3d.scene.items import KINDS
from guard3d.world.changes import WATCHERS, Item, Step
from guard3d.world.edits import PlaceGuard
from guard3d.world.items import Values

HANDLE_RADIUS = 9.0  # pixels, before the interface is scaled
DRAG_START = 5.0  # pixels that the pointer must move before a click becomes a drag
_PLACE_KEYS = ("name", "position", "start", "end", "low", "high", "yaw", "facing")  # a copy gets its own
_REPEATED = ("waypoint", "shard")  # placing goes on until it is stopped


@dataclass(eq=False)
class Drag:
    item: Item
    handle: Handle
    values: Values  # as they were
    pressed_at: Pixel
    grip: Floats  # from the pointer to the handle, in pixels
    here: Floats
    is_shifted: bool
    has_begun: bool = False


class Gizmos:
    def __init__(self, editor: Editor, viewpoint: Viewpoint) -> None:
        self._editor, self.viewpoint, self.markers = editor, viewpoint, Markers(editor)
        self._drag: Drag | None = None
        self._snapped_for: object = None
        self._snapped = np.empty((0, 3))
        self.placing: str | None = None  # "waypoint", or the kind of item that a click on the floor adds
        self.link_start: Vector | None = None  # between a link's two clicks
        self.scale = 1.0

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    @property
    def selected_position(self) -> Vector | None:
        """The floor under what is selected."""
        editor, item = self._editor, self._editor.item
        if item is None or not KINDS[item.kind].has_place:
            return None
        if item.kind == "guard" and (guard := editor.guard) is not None:
            place = guard.position if editor.waypoint is None else guard.route[editor.waypoint].position
        else:
            place = feet_under(editor.frame.level, main_handle(editor.values(item) or {}).point[None])[0]
        return as_point(place, "position")

    def handles(self) -> list[Handle]:
        """Those of what is selected."""
        editor, item = self._editor, self._editor.item
        if item is None or not KINDS[item.kind].has_place:
            return []
        if item.kind != "guard" or (guard := editor.guard) is None:
            handles = handles_of(editor.values(item) or {})[: 1 if editor.read_only else None]
            pixels = self.viewpoint.project([handle.point for handle in handles])
            is_clear = (
                np.hypot(*(pixels - pixels[0]).T) >= 1.5 * HANDLE_RADIUS * self.scale
            )  # of the main one
            return [each for n, each in enumerate(handles) if each.role != "side" or is_clear[n]]
        handles = [Handle("waypoint", point, n) for n, point in enumerate(self._waypoints(guard))]
        if len(handles) == 1 and editor.edits_scene:
            facing = (editor.values(item) or {})["facing"] or guard.route[0].facing or (1, 0, 0)
            handles.append(facing_handle(handles[0].point, facing))
        return handles

    def toggle_mode(self) -> None:
        """Between editing the scene and asking why."""
        editor = self._editor
        self.let_go()
        editor.edits_scene = not editor.edits_scene
        if editor.item is not None and editor.item.kind not in WATCHERS:
            editor.select(editor.name)

    def toggle_placing(self, kind: str) -> None:
        self.placing, self.link_start = None if kind == self.placing else kind, None

    def press(self, pixel: Pixel, is_shifted: bool = False) -> bool:
        """Take a click in the view, if it is on something of ours."""
        editor = self._editor
        if self.placing is not None:
            with editor.telling_errors():
                self._place(self.placing, self.viewpoint.ray(pixel))
            return True
        item, handle = self._under(pixel)
        if item is None:
            return False
        editor.select_item(item, handle.number if handle and handle.role == "waypoint" else None)
        editor.follows_alert = False
        if handle is not None and not editor.read_only:
            grip = self.viewpoint.project([handle.point])[0] - pixel
            self._drag = Drag(item, handle, editor.values(item) or {}, pixel, grip, handle.point, is_shifted)
        return True

    def follow(self, pixel: Pixel) -> None:
        """Move what is held to the pointer."""
        drag, editor = self._drag, self._editor
        if drag is None or pixel == NOWHERE or (now := editor.values(drag.item)) is None:
            return
        drag.has_begun |= math.dist(pixel, drag.pressed_at) > DRAG_START * self.scale
        if not drag.has_begun or not np.isfinite(drag.grip).all():
            return
        level, role = editor.frame.level, drag.handle.role
        ray = self.viewpoint.ray(tuple(drag.grip + pixel))
        if role in ("guard", "waypoint"):
            if (floor := floor_to_drag_to(level, ray, drag.here)) is not None:
                drag.here = floor
                self._move_in_route(drag, editor.frame.guard(now["name"]))
            return
        before = drag.values
        if drag.item.kind == "guard":  # it is aimed as anything else is, from its post
            before = {"position": before["route"][0].position, "facing": before["facing"] or (1, 0, 0)}
        values = dragged(before, drag.handle, ray, level, drag.here, drag.is_shifted)
        if any(value != now[key] for key, value in values.items()):
            editor.change(drag.item, values, drag)
            drag.here = np.array(values.get(role, drag.here))

    def release(self, pixel: Pixel) -> None:
        self.follow(pixel)
        drag, self._drag = self._drag, None
        self._editor.end_gesture()
        if drag is not None and drag.has_begun:
            self._flag_problem()

    def let_go(self) -> None:
        """Stop dragging and placing."""
        self.release(NOWHERE)
        self.placing = self.link_start = None

    def _move_in_route(self, drag: Drag, guard: GuardState) -> None:
        editor, point, index = self._editor, tidy(drag.here), drag.handle.number
        if drag.handle.role == "waypoint":
            if index < len(guard.route) and guard.route[index].position != point:
                editor.change_waypoint(guard, index, drag, position=point)
        elif tidy(guard.position) != point:  # it also holds still a guard that would walk on
            route = drag.values["route"]
            shifted = np.array([each.position for each in route]) + (drag.here - drag.handle.point)
            floors = editor.frame.level.navmesh.snap(shifted) if len(route) > 1 else [point]
            route = tuple(replace(each, position=tidy(at)) for each, at in zip(route, floors, strict=True))
            carried = {} if drag.is_shifted else {drag.item: {"route": route}}
            editor.make(Step(carried, PlaceGuard(guard.name, point)), drag)  # type: ignore[arg-type]

    def _waypoints(self, guard: GuardState) -> Floats:
        navmesh, route = self._editor.frame.level.navmesh, guard.route
        if self._snapped_for != (navmesh, navmesh.version, route):
            self._snapped_for = navmesh, navmesh.version, route
            self._snapped = navmesh.snap(np.array([each.position for each in route]))
        return self._snapped

    def _under(self, pixel: Pixel) -> tuple[Item | None, Handle | None]:
        """What is drawn on top comes first: the selection's handles, badges, guards, and then blocks."""
        editor, frame, badges = self._editor, self._editor.frame, self.markers.badges
        handles = self.handles()
        points = np.reshape([handle.point for handle in handles], (-1, 3))
        is_route = bool(handles) and handles[0].role == "waypoint"
        shows = partial(self.viewpoint.shows, level=frame.level)
        if (index := self._nearest(pixel, points, points, shows(points) | (not is_route))) is not None:
            guard, handle = editor.guard, handles[index]
            is_post = handle.role == "waypoint" and guard is not None and len(guard.route) == 1
            if is_post and guard is not None and math.dist(handle.point, guard.position) < 1:
                handle = Handle("guard", guard.position)  # the two move as one
            return editor.item, handle
        if (
            index := self._nearest(
                pixel, badges.points, badges.points, badges.shown(self.viewpoint, frame.level)
            )
        ) is not None:
            return badges.items[index], main_handle(editor.values(badges.items[index]) or {})
        feet = frame.positions
        heads = feet + frame.guards.column("height")[:, None] * (0, 1, 0)
        if (index := self._nearest(pixel, feet, heads, shows(feet))) is not None:
            return editor.changes.item("guard", frame.guards[index].name), Handle("guard", feet[index])
        ray = self.viewpoint.ray(pixel)
        surface = surface_in_sight(frame.level, ray) if editor.edits_scene else None
        return None if surface is None else self.markers.block_at(surface), None

    def _nearest(self, pixel: Pixel, lows: Floats, highs: Floats, is_shown: Bools) -> int | None:
        feet = np.where(is_shown[:, None], self.viewpoint.project(lows), np.nan)
        return nearest_figure(feet, self.viewpoint.project(highs), pixel, HANDLE_RADIUS * self.scale)

    def _place(self, kind: str, ray: Ray) -> None:
        editor, level = self._editor, self._editor.frame.level
        floor, surface = floor_in_sight(level, ray), surface_in_sight(level, ray)
        is_box = kind in KINDS and "low" in KINDS[kind].keys
        if floor is None and surface is not None and (is_box or kind in ("lamp", "camera")):
            floor = level.navmesh.snap(feet_under(level, surface[None] - ray.way * 0.3)[0])
        if floor is None and (near := self.selected_position) is not None:
            behind_wall = floor_at_height(level, ray, near[1])
            floor = behind_wall[0] if behind_wall is not None and behind_wall[1] else None
        if floor is None:
            editor.tell("There is no floor to stand on there.", is_error=True)
            return
        if kind == "waypoint":
            editor.add_waypoint(tidy(floor))
        elif kind == "guard":
            editor.add_guard(tidy(floor))
        elif kind != "link":
            editor.add(kind, self._like_selected(kind, first_values(kind, is_box, level, floor, surface)))
        elif self.link_start is None:
            self.link_start = tidy(floor)
            return
        else:
            editor.add(kind, self._like_selected(kind, {"start": self.link_start, "end": tidy(floor)}))
        self.placing, self.link_start = kind if kind in _REPEATED else None, None
        self._flag_problem()

    def _like_selected(self, kind: str, values: Values) -> Values:
        """A new item has the settings of the selected one, if that is of its kind."""
        item = self._editor.item
        like = self._editor.values(item) if item is not None and item.kind == kind else None
        return values | {key: value for key, value in (like or {}).items() if key not in _PLACE_KEYS}

    def _flag_problem(self) -> None:
        if problem := problem_with(self._editor, self._editor.item):
            self._editor.tell(problem, is_error=True)
