"""The rows at the top of the panel: time, undo, and the choice of guard."""

from collections import deque
from statistics import median

from imgui_bundle import imgui

from guard3d.draw.palette import state_colour
from guard3d.frame.frame import Frame
from guard3d.frame.rows import GuardState
from guard3d.frame.table import Rows
from guard3d.inspector import widgets
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.widgets import DIM, WHITE, em, icon, packed, plain

TIME_SCALES = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_LONG_LIST = 12  # guards; a longer list scrolls, and can be searched


class TimeControls:
    """Pause, single step, time scale, and the time that each phase of a tick takes."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._recent: deque[dict[str, float]] = deque(maxlen=15)

    def draw(self, frame: Frame) -> None:
        clock, width = self._clock, em(2.1)
        title = icon("PLAY" if clock.paused else "PAUSE")
        if widgets.button(f"{title}###pause", "Pause or go on (F2).", lit=clock.paused, width=width):
            clock.paused = not clock.paused
        imgui.same_line()
        if widgets.button(f"{icon('FORWARD_STEP')}###step", "Run one tick (F3).", width=width):
            clock.step_once()
        imgui.same_line()
        imgui.set_next_item_width(em(6.5))
        place = sum(scale < clock.time_scale for scale in TIME_SCALES[:-1])
        shown, flags = "", imgui.SliderFlags_.no_input
        is_moved, place = imgui.slider_int("##speed", place, 0, len(TIME_SCALES) - 1, shown, flags)
        if is_moved:
            clock.time_scale = TIME_SCALES[place]
        widgets.tooltip("The time scale: slow motion to the left, fast forward to the right.")
        imgui.same_line()
        widgets.text(f"{clock.time_scale:g}x")
        imgui.same_line(em(15.5))
        widgets.text(f"{frame.time:.2f} s, tick {frame.tick:,}", DIM)

    def draw_phase_times(self, frame: Frame) -> None:
        if frame.phase_times not in self._recent:  # a pause repeats the last tick's
            self._recent.append(frame.phase_times)
        for place, phase in enumerate(frame.phase_times):
            if place:
                imgui.same_line(em(0.7 + 8.2 * place))
            widgets.text(f"{phase} {median(times[phase] for times in self._recent) * 1e6:,.0f} µs", DIM)
            widgets.tooltip("The time that this phase of one tick takes, for all guards together.")


def draw_undo(editor: Editor) -> None:
    if widgets.button(icon("ARROW_ROTATE_LEFT"), "Undo (Ctrl+Z).", editor.can_undo, width=em(2.1)):
        editor.undo()
    imgui.same_line()
    if widgets.button(icon("ARROW_ROTATE_RIGHT"), "Redo (Ctrl+Y).", editor.can_redo, width=em(2.1)):
        editor.redo()
    imgui.same_line()


class GuardList:
    """A drop-down list that copes with thousands of guards, and buttons to add and delete one."""

    def __init__(self) -> None:
        self._search = ""

    def draw(self, editor: Editor, gizmos: Gizmos) -> None:
        guard, count = editor.guard, len(editor.frame.guards)
        (x, y), width, canvas = imgui.get_cursor_screen_pos(), em(13.6), imgui.get_window_draw_list()
        imgui.set_next_item_width(width)
        if imgui.begin_combo("##guard", "", imgui.ComboFlags_.height_largest):
            self._draw_choices(editor)
            imgui.end_combo()
        canvas.push_clip_rect((x, y), (x + width - em(1.6), y + em(2)), True)
        canvas.add_text(
            (x + em(0.45), y + em(0.22)), packed(WHITE), plain(guard.name) if guard else "no guards"
        )
        canvas.pop_clip_rect()
        if editor.read_only:
            return
        imgui.same_line()
        is_adding = gizmos.placing == "guard"
        if widgets.button(
            f"{icon('USER_PLUS')}##add guard", "Add a guard like this one: click the floor.", lit=is_adding
        ):
            gizmos.placing = None if is_adding else "guard"
        imgui.same_line()
        if widgets.button(f"{icon('TRASH')}##delete", "Delete this guard.", guard is not None):
            editor.delete_guard()
        imgui.same_line()
        _, editor.tunes_all = imgui.checkbox(f"All {count:,}###all", editor.tunes_all)
        widgets.tooltip("Make the sliders set every guard at once.")

    def _draw_choices(self, editor: Editor) -> None:
        guards: Rows[GuardState] | list[GuardState] = editor.frame.guards
        if len(guards) <= _LONG_LIST:
            for guard in guards:
                _draw_choice(editor, guard)
            return
        if imgui.is_window_appearing():
            self._search = ""
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.enter_returns_true
        is_entered, self._search = imgui.input_text_with_hint(
            "##search", "name or state", self._search, flags
        )
        if wanted := self._search.strip().casefold():
            states = editor.frame.states
            guards = [
                each
                for each, state in zip(guards, states, strict=True)
                if wanted in f"{each.name} {state}".casefold()
            ]
        if is_entered and guards:
            editor.select(guards[0].name)
            imgui.close_current_popup()
        imgui.begin_child("guards", (em(16), _LONG_LIST * imgui.get_text_line_height_with_spacing()))
        rows = imgui.ListClipper()
        rows.begin(len(guards))
        while rows.step():
            for index in range(rows.display_start, rows.display_end):
                _draw_choice(editor, guards[index])
        imgui.end_child()


def _draw_choice(editor: Editor, guard: GuardState) -> None:
    left = imgui.get_cursor_pos_x()
    if imgui.selectable(f"##guard {guard.index}", guard.name == editor.name)[0]:
        editor.select(guard.name)
        imgui.close_current_popup()
    imgui.same_line(left + em(0.3))
    widgets.text(plain(guard.name))
    imgui.same_line()
    widgets.text(plain(guard.state), (*state_colour(guard.state), 1.0))
