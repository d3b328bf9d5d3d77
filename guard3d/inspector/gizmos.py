"""Gizmos: picking, dragging and placing guards and waypoints in the view, and the marks that show it."""

import math
from dataclasses import dataclass, replace

import numpy as np
from imgui_bundle import imgui

from guard3d.arrays import Floats
from guard3d.frame.rows import GuardState
from guard3d.inspector.editor import Editor, tidy
from guard3d.inspector.input_router import NOWHERE, Pixel
from guard3d.inspector.picking import (
    Viewpoint,
    floor_at_height,
    floor_in_sight,
    floor_to_drag_to,
    nearest_figure,
)
from guard3d.inspector.widgets import BAD, DIM, WARNING, WHITE, em, packed, plain
from guard3d.sense.sighting import Sighting
from guard3d.world.route import Waypoint

GUARD_HEIGHT = np.array((0, 1.8, 0))
HANDLE_RADIUS = 9.0  # pixels, before the interface is scaled
DRAG_START = 5.0  # pixels that the pointer must move before a click becomes a drag

_INK = (0.07, 0.08, 0.1)


@dataclass(eq=False)
class Drag:
    guard: str
    waypoint: int | None  # None when it is the guard itself that is held
    pressed_at: Pixel
    grip: Floats  # from the pointer to the foot of what it holds, in pixels
    origin: Floats
    here: Floats
    route: tuple[Waypoint, ...] | None  # as it was, if it moves with the guard
    has_begun: bool = False


class Gizmos:
    def __init__(self, editor: Editor, viewpoint: Viewpoint) -> None:
        self._editor = editor
        self._viewpoint = viewpoint
        self._drag: Drag | None = None
        self._snapped_for: object = None
        self._snapped = np.empty((0, 3))
        self.placing: str | None = None  # "waypoint" or "guard": what a click on the floor adds
        self.scale = 1.0
        self.view_size = (0, 0)  # of what the panel leaves free

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    def press(self, pixel: Pixel, with_route: bool = True) -> bool:
        """Take a click in the view, if it is on something of ours."""
        editor = self._editor
        if self.placing is not None:
            with editor.telling_errors():
                self._place(pixel)
            return True
        guard, waypoint = self._under(pixel)
        if guard is None:
            return False
        editor.select(guard.name, waypoint)
        if not editor.read_only:
            foot = guard.position if waypoint is None else self._waypoints(guard)[waypoint]
            grip = self._viewpoint.project([foot])[0] - pixel
            self._drag = Drag(
                guard.name, waypoint, pixel, grip, foot, foot, guard.route if with_route else None
            )
        return True

    def follow(self, pixel: Pixel) -> None:
        """Move what is held to the pointer."""
        drag, level = self._drag, self._editor.frame.level
        if drag is None or pixel == NOWHERE or (guard := self._editor.frame.guards.find(drag.guard)) is None:
            return
        drag.has_begun |= math.dist(pixel, drag.pressed_at) > DRAG_START * self.scale
        if not drag.has_begun or not np.isfinite(drag.grip).all():
            return
        floor = floor_to_drag_to(level, *self._viewpoint.ray(tuple(drag.grip + pixel), level), drag.here)
        if floor is None:
            return
        drag.here, point = floor, tidy(floor)
        if drag.waypoint is None:
            if tidy(guard.position) != point:  # it also holds still a guard that would walk on
                self._editor.move_guard(guard.name, point, self._carried_route(drag), drag)
        elif drag.waypoint < len(guard.route) and guard.route[drag.waypoint].position != point:
            self._editor.change_waypoint(guard, drag.waypoint, drag, position=point)

    def release(self, pixel: Pixel) -> None:
        self.follow(pixel)
        self._drag = None
        self._editor.end_gesture()

    def let_go(self) -> None:
        """Stop dragging and placing."""
        self.release(NOWHERE)
        self.placing = None

    def draw(self, guard: GuardState, sighting: Sighting | None, pointer: Pixel) -> None:
        """Mark the selected guard's name, its waypoints and its line of sight, behind the panels."""
        canvas, reach = imgui.get_background_draw_list(), HANDLE_RADIUS * self.scale
        stops = [] if sighting is None else [sighting.eye, sighting.head, sighting.blocked_at]
        ray = [point for point in stops if point is not None]
        waypoints = self._waypoints(guard).tolist()
        feet, *pixels = self._viewpoint.project([guard.position, *waypoints, *ray]).tolist()
        if sighting is not None and all(map(_is_in_view, pixels[len(waypoints) :])):
            self._draw_ray(canvas, sighting, pixels[len(waypoints) :])
        if _is_in_view(feet):
            self._draw_tag(canvas, plain(guard.name), feet[0], feet[1] + em(1.2))
        for index, pixel in enumerate(pixels[: len(waypoints)]):
            if _is_in_view(pixel):
                self._draw_handle(canvas, index, pixel, math.dist(pixel, pointer) <= reach)
        if self.placing is not None and pointer != NOWHERE:
            hint = f"Click the floor to add a {self.placing}. Esc stops."
            self._draw_tag(canvas, hint, pointer[0], pointer[1] + em(1.6))

    def _waypoints(self, guard: GuardState) -> Floats:
        navmesh, route = self._editor.frame.level.navmesh, guard.route
        if self._snapped_for != (navmesh, navmesh.version, route):
            self._snapped_for = navmesh, navmesh.version, route
            self._snapped = navmesh.snap(np.array([each.position for each in route]))
        return self._snapped

    def _under(self, pixel: Pixel) -> tuple[GuardState | None, int | None]:
        """The selected guard's waypoints are drawn on top, so they come first."""
        frame, selected, project = self._editor.frame, self._editor.guard, self._viewpoint.project
        if selected is None:
            return None, None
        slack = HANDLE_RADIUS * self.scale
        waypoints = self._waypoints(selected)
        handles = project(waypoints)
        if (waypoint := nearest_figure(handles, handles, pixel, slack)) is not None:
            is_at_post = len(waypoints) == 1 and math.dist(waypoints[0], selected.position) < 1
            return selected, None if is_at_post else waypoint  # then the two move as one
        feet = frame.positions
        index = nearest_figure(project(feet), project(feet + GUARD_HEIGHT), pixel, slack)
        return (None if index is None else frame.guards[index]), None

    def _place(self, pixel: Pixel) -> None:
        editor, ray = self._editor, self._viewpoint.ray(pixel, self._editor.frame.level)
        floor = floor_in_sight(editor.frame.level, *ray)
        if floor is None and editor.guard is not None:
            behind_wall = floor_at_height(editor.frame.level, *ray, editor.guard.position[1])
            floor = behind_wall[0] if behind_wall is not None and behind_wall[1] else None
        if floor is None:
            editor.tell("There is no floor to stand on there.", is_error=True)
        elif self.placing == "guard":
            editor.add_guard(tidy(floor))
            self.placing = None
        else:
            editor.add_waypoint(tidy(floor))

    def _carried_route(self, drag: Drag) -> tuple[Waypoint, ...] | None:
        if drag.route is None:
            return None
        shifted = np.array([each.position for each in drag.route]) + (drag.here - drag.origin)
        floors = self._editor.frame.level.navmesh.snap(shifted) if len(shifted) > 1 else [drag.here]
        return tuple(
            replace(each, position=tidy(floor)) for each, floor in zip(drag.route, floors, strict=True)
        )

    def _draw_ray(self, canvas: imgui.ImDrawList, sighting: Sighting, points: list[list[float]]) -> None:
        eye, head, *blocked = points
        scale = self.scale
        if sighting.seen:
            canvas.add_line(eye, head, packed(WARNING), 2.5 * scale)
        elif blocked:
            (x, y), arm = blocked[0], 6 * scale
            canvas.add_line(eye, (x, y), packed(BAD), 2.5 * scale)
            canvas.add_line((x, y), head, packed(BAD, 0.4), scale)
            for colour, thickness in ((packed(_INK), 5), (packed(BAD), 2.5)):
                canvas.add_line((x - arm, y - arm), (x + arm, y + arm), colour, thickness * scale)
                canvas.add_line((x - arm, y + arm), (x + arm, y - arm), colour, thickness * scale)
        else:
            canvas.add_line(eye, head, packed(DIM, 0.35), scale)

    def _draw_handle(
        self, canvas: imgui.ImDrawList, index: int, point: list[float], is_hovered: bool
    ) -> None:
        radius, number = HANDLE_RADIUS * self.scale + is_hovered, str(index + 1)
        canvas.add_circle_filled(point, radius + 1.5, packed(_INK, 0.8))
        canvas.add_circle_filled(point, radius, packed(WARNING if index == self._editor.waypoint else WHITE))
        width, height = imgui.calc_text_size(number)
        canvas.add_text((point[0] - width / 2, point[1] - height / 2), packed(_INK), number)

    def _draw_tag(self, canvas: imgui.ImDrawList, words: str, x: float, y: float) -> None:
        """A tag that would be out of view stays at the edge, and so shows which way its guard is."""
        (width, height), margin = imgui.calc_text_size(words), em(0.3)
        left = max(min(x - width / 2, self.view_size[0] - width - 2 * margin), 2 * margin)
        top = max(min(y, self.view_size[1] - height - 2 * margin), margin)
        corners = (left - margin, top), (left + width + margin, top + height + margin)
        canvas.add_rect_filled(*corners, packed(_INK, 0.8), margin)
        canvas.add_text((left, top + margin / 2), packed(WHITE), words)


def _is_in_view(pixel: list[float]) -> bool:
    return abs(pixel[0]) + abs(pixel[1]) < 1e5  # false for NaN, which is behind the camera
