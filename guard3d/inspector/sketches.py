"""What the inspector draws over the view, behind its panels: badges, outlines, handles and sight rays."""

import math
from typing import Any

import numpy as np
from imgui_bundle import imgui

from guard3d.inspector.editor import Editor
from guard3d.inspector.explanations import Subject
from guard3d.inspector.gizmos import HANDLE_RADIUS, Gizmos
from guard3d.inspector.handles import Handle, box_of, main_handle
from guard3d.inspector.input_router import NOWHERE, Pixel
from guard3d.inspector.reachability import stranded_waypoints
from guard3d.inspector.widgets import ACCENT, BAD, DIM, WARNING, WHITE, em, icon_of, packed, plain
from guard3d.sense.sighting import Sighting
from guard3d.world.items import Values

MOST_BADGES = 150  # those nearest the middle of the view

_INK = (0.07, 0.08, 0.1)
_EDGES = [(corner, corner | bit) for bit in (1, 2, 4) for corner in range(8) if not corner & bit]
_UNSEEN = ("zone", "area", "link")  # a view may show nothing of these, so all are outlined
_HINTS = {"door": "Click the floor in a doorway", "camera": "Click a wall or the floor to add a camera"}


class Sketches:
    def __init__(self, editor: Editor, gizmos: Gizmos) -> None:
        self._editor, self._gizmos, self._project = editor, gizmos, gizmos.viewpoint.project
        self.view_size = (0, 0)  # of what the panel leaves free

    def draw(self, subject: Subject | None, pointer: Pixel) -> None:
        editor, gizmos = self._editor, self._gizmos
        self._canvas, self._scale, self._pointer = imgui.get_background_draw_list(), gizmos.scale, pointer
        if editor.edits_scene:
            self._draw_badges()
        elif subject is not None and subject.sighting is not None and subject.excuse is None:
            self._draw_rays(subject.sighting)
        if (item := editor.item) is not None and (handles := gizmos.handles()):
            self._draw_selection(item.kind, handles)
            is_guard = item.kind == "guard" and editor.guard is not None
            x, y = self._project([editor.guard.position if is_guard else handles[0].point])[0]  # type: ignore[union-attr]
            if _is_in_view((x, y)):
                self._draw_tag(plain(editor.title_of(item)), x, y + em(1.2))
        if gizmos.placing is not None and pointer != NOWHERE:
            hint = _HINTS.get(gizmos.placing, f"Click the floor to put the {gizmos.placing} there")
            if gizmos.placing == "link":
                hint = f"Click the link's {'start' if gizmos.link_start is None else 'end'}"
            if gizmos.link_start is not None:
                self._line(self._project([gizmos.link_start])[0].tolist(), pointer, packed(WARNING), 2)
            self._draw_tag(f"{hint}. Esc stops.", pointer[0], pointer[1] + em(1.6))

    def _draw_badges(self) -> None:
        editor, badges = self._editor, self._gizmos.markers.badges
        pixels, middle = self._project(badges.points), np.divide(self.view_size, 2)
        gaps = np.nan_to_num(np.abs((pixels - middle) / (middle + 1)).max(axis=1, initial=0), nan=np.inf)
        rows = np.flatnonzero((gaps < 1.1) & badges.shown(self._gizmos.viewpoint, editor.frame.level))
        rows = rows[gaps[rows].argsort()[:MOST_BADGES]]
        feet, selected = self._project(badges.feet[rows]).tolist(), editor.item
        for row, pixel, foot in zip(rows.tolist(), pixels[rows].tolist(), feet, strict=True):
            if (item := badges.items[row]) is not selected:
                if item.kind in _UNSEEN:
                    self._draw_outline(item.kind, editor.values(item) or {}, packed(ACCENT, 0.6), 1)
                self._line(pixel, foot, packed(WHITE, 0.35), 1)
                self._draw_disc(pixel, icon_of(item.kind), (0.2, 0.3, 0.46), WHITE)

    def _draw_selection(self, kind: str, handles: list[Handle]) -> None:
        editor, points = self._editor, np.array([handle.point for handle in handles])
        pixels, guard = self._project(points).tolist(), editor.guard
        stranded, is_shown = (), np.ones(len(handles), bool)
        if kind == "guard" and guard is not None:
            stranded = stranded_waypoints(editor, guard)  # type: ignore[assignment]
            is_shown = self._gizmos.viewpoint.shows(points, editor.frame.level)
        else:
            self._draw_outline(kind, editor.values(editor.item) or {}, packed(WARNING), 2)  # type: ignore[arg-type]
            self._line(
                pixels[0],
                self._project([self._gizmos.selected_position or points[0]])[0].tolist(),
                packed(WARNING),
                1,
            )
        for handle, pixel, shown in reversed(list(zip(handles, pixels, is_shown, strict=True))):
            if handle.role in ("facing", "turn"):
                self._line(pixels[0], pixel, packed(WARNING), 1.5)
            if handle.role == "waypoint":
                colour = BAD if handle.number in stranded else WHITE
                colour = WARNING if handle.number == editor.waypoint and colour is WHITE else colour
                self._draw_disc(pixel, str(handle.number + 1), colour, _INK, opacity=1.0 if shown else 0.3)
            elif handle is handles[0] or handle.role == "end":
                self._draw_disc(pixel, icon_of(kind), WARNING, _INK)
            else:
                self._draw_disc(pixel, "", WHITE if handle.role == "side" else WARNING, _INK, size=0.5)

    def _draw_outline(self, kind: str, values: Values, colour: int, thickness: float) -> None:
        if "low" in values:
            box = box_of(values)
            corners = box.corners()
            if kind == "ramp":  # the corners that its mesh leaves out come down
                unused = np.setdiff1d(range(8), box.ramp(values["rises"]).triangles)
                corners[unused, 1] = box.low[1]
            pixels = self._project(corners).tolist()
            for start, end in _EDGES:
                self._line(pixels[start], pixels[end], colour, thickness)
        elif "end" in values:
            start, end = self._project([main_handle(values).point, values["end"]]).tolist()
            self._line(start, end, colour, thickness)

    def _draw_rays(self, sighting: Sighting) -> None:
        """One to each body point: yellow if that is in view, and red up to a cross where it is blocked."""
        points = sighting.body_points
        stops = [point.position if point.blocked_at is None else point.blocked_at for point in points]
        eye, *pixels = self._project([sighting.eye, *(point.position for point in points), *stops]).tolist()
        if sighting.reason in ("range", "angle"):
            self._line(eye, pixels[0], packed(DIM, 0.35), 1)
            return
        for number, (point, end, stop) in enumerate(zip(points, pixels, pixels[len(points) :], strict=False)):
            thickness = 1.2 if number else 2.5
            if point.blocked_at is None:
                self._line(eye, end, packed(WARNING) if point.in_view else packed(DIM, 0.35), thickness)
                continue
            self._line(eye, stop, packed(BAD), thickness)
            self._line(stop, end, packed(BAD, 0.3), 1)
            (x, y), arm = stop, 2.4 * thickness * self._scale
            for colour, width in ((packed(_INK), 2 * thickness), (packed(BAD), thickness)):
                self._line((x - arm, y - arm), (x + arm, y + arm), colour, width)
                self._line((x - arm, y + arm), (x + arm, y - arm), colour, width)

    def _line(self, start: Any, end: Any, colour: int, thickness: float) -> None:
        if _is_in_view(start) and _is_in_view(end):
            self._canvas.add_line(start, end, colour, thickness * self._scale)

    def _draw_disc(
        self, pixel: list[float], words: str, colour: Any, ink: Any, size: float = 1, opacity: float = 1
    ) -> None:
        if not _is_in_view(pixel):
            return
        reach = HANDLE_RADIUS * self._scale
        radius = reach * size + (math.dist(pixel, self._pointer) <= reach) * self._scale
        self._canvas.add_circle_filled(pixel, radius + 1.5 * self._scale, packed(_INK, 0.8 * opacity))
        self._canvas.add_circle_filled(pixel, radius, packed(colour, opacity))
        width, height = imgui.calc_text_size(words)
        self._canvas.add_text((pixel[0] - width / 2, pixel[1] - height / 2), packed(ink), words)

    def _draw_tag(self, words: str, x: float, y: float) -> None:
        """A tag that would be out of view stays at the edge, and so shows which way its guard is."""
        (width, height), margin = imgui.calc_text_size(words), em(0.3)
        left = max(min(x - width / 2, self.view_size[0] - width - 2 * margin), 2 * margin)
        top = max(min(y, self.view_size[1] - height - 2 * margin), margin)
        corners = (left - margin, top), (left + width + margin, top + height + margin)
        self._canvas.add_rect_filled(*corners, packed(_INK, 0.8), margin)
        self._canvas.add_text((left, top + margin / 2), packed(WHITE), words)


def _is_in_view(pixel: Any) -> bool:
    return abs(pixel[0]) + abs(pixel[1]) < 1e5  # false for NaN, which is behind the camera
