"""The Route tab: a guard's waypoints, with a wait, a facing and an action for each."""

import math

import numpy as np
from imgui_bundle import imgui

from guard3d.checks import format_point
from guard3d.frame.rows import GuardState
from guard3d.inspector import widgets
from guard3d.inspector.editor import Editor
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.handles import tidy
from guard3d.inspector.properties import TITLE_WIDTH, draw_point
from guard3d.inspector.reachability import problem_with, stranded_waypoints
from guard3d.inspector.widgets import BAD, DIM, em, icon, plain
from guard3d.scene.values import MAX_NAME_LENGTH
from guard3d.world.route import Waypoint

_MODES = {"loop": "Loop", "back_and_forth": "Back and forth"}
_HINT = "Drag a numbered waypoint in the view, or drag the guard to move its whole route."


def draw_route(editor: Editor, guard: GuardState, gizmos: Gizmos) -> None:
    imgui.begin_disabled(editor.read_only)
    is_adding = gizmos.placing == "waypoint"
    help = "Each click on the floor then adds one, after the selected waypoint."
    if widgets.button(f"{icon('PLUS')}  Waypoints", help, lit=is_adding):
        gizmos.toggle_placing("waypoint")
    for mode, title in _MODES.items():
        imgui.same_line(0, em(0.9))
        if imgui.radio_button(title, guard.route_mode == mode):
            editor.tune({"route_mode": mode})
    route, stranded = guard.route, stranded_waypoints(editor, guard)
    if editor.waypoint is not None:
        _draw_details(editor, guard, editor.waypoint)
    rows = imgui.ListClipper()
    rows.begin(len(route))
    while rows.step():
        for index in range(rows.display_start, rows.display_end):
            imgui.push_id(index)
            _draw_waypoint(editor, guard, index, route[index], index in stranded)
            imgui.pop_id()
    imgui.end_disabled()
    if problem := problem_with(editor, editor.item):
        widgets.text(problem, BAD, wrap=True)
    elif not editor.read_only:
        widgets.text(_HINT, DIM, wrap=True)


def _draw_details(editor: Editor, guard: GuardState, index: int) -> None:
    waypoint = guard.route[index]
    widgets.label(f"Waypoint {index + 1}", TITLE_WIDTH)
    draw_point(
        editor, "waypoint", waypoint.position, lambda at: editor.change_waypoint(guard, index, position=at)
    )
    widgets.label(
        "Action", TITLE_WIDTH, help="What it does while it waits here: an event, and an animation key."
    )
    if (typed := widgets.typed_box("##action", plain(waypoint.action or ""), -1, hint="none")) is not None:
        editor.change_waypoint(guard, index, action=typed.strip()[:MAX_NAME_LENGTH] or None)
    imgui.separator()


def _draw_waypoint(
    editor: Editor, guard: GuardState, index: int, waypoint: Waypoint, is_stranded: bool
) -> None:
    imgui.align_text_to_frame_padding()
    title = f"{index + 1}   {format_point(editor.in_users_axes(waypoint.position))}"
    imgui.push_style_color(
        imgui.Col_.text, BAD if is_stranded else imgui.get_style_color_vec4(imgui.Col_.text)
    )
    if imgui.selectable(f"{title}###waypoint", index == editor.waypoint, size=(em(9.8), 0))[0]:
        editor.select(guard.name, index)
    imgui.pop_style_color()
    imgui.same_line()
    shown = "" if waypoint.wait is None else " to ".join(f"{s:g}" for s in np.ravel(waypoint.wait)) + " s"
    typed = widgets.typed_box("##wait", shown, em(4.9), hint="wait")
    widgets.tooltip("The pause here in seconds, or a range such as 2 to 5. Left empty, it is waypoint_wait.")
    if typed is not None:
        with editor.telling_errors():
            editor.change_waypoint(guard, index, wait=widgets.read_wait(typed))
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
    imgui.set_next_item_width(em(5))
    is_moved, place = imgui.slider_int(
        "##facing", place, none, 360 // step - 1, shown, imgui.SliderFlags_.no_input
    )
    widgets.tooltip("The way the guard turns while it waits here. Far left: it keeps the way it came.")
    if is_moved:
        angle = math.radians(place * step)
        facing = None if place < 0 else tidy((math.sin(angle), 0, math.cos(angle)))
        editor.change_waypoint(guard, index, "facing", facing=facing)
