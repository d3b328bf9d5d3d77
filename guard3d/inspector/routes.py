"""The Route tab: a guard's waypoints, with a wait and a facing for each."""

import math

import numpy as np
from imgui_bundle import imgui

from guard3d.checks import format_point
from guard3d.frame.rows import GuardState
from guard3d.inspector import widgets
from guard3d.inspector.editor import Editor, tidy
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.widgets import DIM, em, icon
from guard3d.world.edits import SetRouteMode
from guard3d.world.route import Waypoint

_MODES = {"loop": "Loop", "back_and_forth": "Back and forth"}
_HINT = "Drag a numbered waypoint in the view, or drag the guard to move its whole route."


def draw_route(editor: Editor, guard: GuardState, gizmos: Gizmos) -> None:
    imgui.begin_disabled(editor.read_only)
    is_adding = gizmos.placing == "waypoint"
    help = "Each click on the floor then adds one, after the selected waypoint."
    if widgets.button(f"{icon('PLUS')}  Waypoints", help, lit=is_adding):
        gizmos.placing = None if is_adding else "waypoint"
    for mode, title in _MODES.items():
        imgui.same_line(0, em(0.9))
        if imgui.radio_button(title, guard.route_mode == mode):
            editor.do(SetRouteMode(guard.name, mode))
    route = guard.route
    rows = imgui.ListClipper()
    rows.begin(len(route))
    while rows.step():
        for index in range(rows.display_start, rows.display_end):
            imgui.push_id(index)
            _draw_waypoint(editor, guard, index, route[index])
            imgui.pop_id()
    imgui.end_disabled()
    if not editor.read_only:
        widgets.text(_HINT, DIM, wrap=True)


def _draw_waypoint(editor: Editor, guard: GuardState, index: int, waypoint: Waypoint) -> None:
    imgui.align_text_to_frame_padding()
    title = f"{index + 1}   {format_point(editor.in_users_axes(waypoint.position))}"
    if imgui.selectable(f"{title}###waypoint", index == editor.waypoint, size=(em(10.3), 0))[0]:
        editor.select(guard.name, index)
    imgui.same_line()
    shown = (
        ""
        if waypoint.wait is None
        else " to ".join(widgets.with_unit(wait, "s") for wait in np.ravel(waypoint.wait))
    )
    typed = widgets.typed_box("##wait", shown, em(3.6), hint="wait")
    widgets.tooltip("The pause here, in seconds. Left empty, it is the guard's waypoint_wait.")
    if typed is not None:
        with editor.telling_errors():
            wait = widgets.read_number(typed, "wait", "s") if typed.strip() else None
            editor.change_waypoint(guard, index, wait=wait)
    imgui.same_line()
    _draw_facing(editor, guard, index, waypoint)
    imgui.same_line()
    if widgets.button(icon("TRASH"), "Delete this waypoint."):
        editor.delete_waypoint(index)


def _draw_facing(editor: Editor, guard: GuardState, index: int, waypoint: Waypoint) -> None:
    """The slider's left end stands for no facing; then it goes once round, in steps of five degrees."""
    step, none = 5, -2
    x, _, z = waypoint.facing or (0, 0, 1)
    place = none if waypoint.facing is None else round(math.degrees(math.atan2(x, z)) % 360 / step)
    shown = "facing" if waypoint.facing is None else f"{place * step}°"
    imgui.set_next_item_width(em(6))
    is_moved, place = imgui.slider_int(
        "##facing", place, none, 360 // step - 1, shown, imgui.SliderFlags_.no_input
    )
    widgets.tooltip("The way the guard turns while it waits here. Far left: it keeps the way it came.")
    if is_moved:
        angle = math.radians(place * step)
        facing = None if place < 0 else tidy((math.sin(angle), 0, math.cos(angle)))
        editor.change_waypoint(guard, index, "facing", facing=facing)
