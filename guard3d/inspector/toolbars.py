"""The rows at the top of the panel: time, undo, the palette, and the choice of item."""

from collections import deque
from statistics import median

from imgui_bundle import imgui

from guard3d.draw.palette import state_colour
from guard3d.frame.frame import Frame
from guard3d.inspector import widgets
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.markers import editable_kinds, pickable_kinds
from guard3d.inspector.widgets import DIM, em, icon, plain
from guard3d.scene.items import KINDS
from guard3d.world.changes import Item

TIME_SCALES = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_LONG_LIST = 12  # items; a longer list can be searched
_COLUMNS = 4  # of the palette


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


def draw_mode_switch(editor: Editor, gizmos: Gizmos) -> None:
    help = "Add, move and change everything in the scene, in place of Why (F4)."
    if widgets.button(f"{icon('PEN_RULER')}  Edit scene###mode", help, lit=editor.edits_scene):
        gizmos.toggle_mode()
    imgui.same_line()


def draw_palette(editor: Editor, gizmos: Gizmos) -> None:
    """A button for each kind of item that can be put in the level."""
    kinds = [noun for noun in editable_kinds(editor) if KINDS[noun].has_place]
    width = (
        imgui.get_content_region_avail().x - (_COLUMNS - 1) * imgui.get_style().item_spacing.x
    ) / _COLUMNS
    for place, kind in enumerate(kinds):
        if place % _COLUMNS:
            imgui.same_line()
        help = f"Then click in the view. A new {kind} has the settings of the selected one."
        help = help if KINDS[kind].is_repeated else f"Then click in the view, to put the {kind} there."
        title = f"{widgets.icon_of(kind)} {kind.capitalize()}###add {kind}"
        if widgets.button(title, help, lit=gizmos.placing == kind, width=width):
            gizmos.toggle_placing(kind)


class ItemList:
    """A drop-down list that copes with thousands of items, and the buttons that go with the selected one."""

    def __init__(self) -> None:
        self._search = ""
        self._items: list[Item] = []  # while it is open
        self._titles: list[str] = []

    def draw(self, editor: Editor, gizmos: Gizmos) -> None:
        item = editor.item
        imgui.set_next_item_width(em(11.6))
        if widgets.begin_choice("##guard", editor.title_of(item) if item else "nothing selected"):
            self._draw_choices(editor)
            imgui.end_combo()
        if not editor.edits_scene:
            imgui.same_line()
            help = "Follow whichever guard or camera is the most alert."
            if widgets.button(f"{icon('CROSSHAIRS')}##follow", help, lit=editor.follows_alert):
                editor.follows_alert = not editor.follows_alert
        if editor.read_only:
            return
        if not editor.edits_scene:
            imgui.same_line()
            help = "Add a guard like this one: click the floor."
            if widgets.button(f"{icon('USER_PLUS')}##add guard", help, lit=gizmos.placing == "guard"):
                gizmos.toggle_placing("guard")
        imgui.same_line()
        if widgets.button(
            f"{icon('TRASH')}##delete", "Delete this.", bool(item and KINDS[item.kind].has_place)
        ):
            editor.delete()
        if item is not None and item.kind == "guard":
            imgui.same_line()
            _, editor.tunes_all = imgui.checkbox(f"All {len(editor.frame.guards):,}###all", editor.tunes_all)
            widgets.tooltip("Make the settings below change every guard at once.")

    def _draw_choices(self, editor: Editor) -> None:
        if imgui.is_window_appearing():
            titles = {item: title for kind in pickable_kinds(editor) for item, title in editor.titles(kind)}
            self._search, self._items, self._titles = "", list(titles), list(titles.values())
        frame, places = editor.frame, list(range(len(self._items)))
        states = dict(zip(frame.guards.names, frame.states, strict=True))
        notes = [states.get(str(item.key), "") if item.kind == "guard" else item.kind for item in self._items]
        if len(places) > _LONG_LIST:
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(-1)
            flags = imgui.InputTextFlags_.enter_returns_true
            is_entered, self._search = imgui.input_text_with_hint(
                "##search", "name, kind or state", self._search, flags
            )
            wanted = self._search.strip().casefold()
            places = [
                place for place in places if wanted in f"{self._titles[place]} {notes[place]}".casefold()
            ]
            if is_entered and places:
                _choose(editor, self._items[places[0]])
        height = min(len(self._items), _LONG_LIST + 4) * imgui.get_text_line_height_with_spacing()
        imgui.begin_child("items", (em(16), max(height, 1)))
        rows = imgui.ListClipper()
        rows.begin(len(places))
        while rows.step():
            for place in places[rows.display_start : rows.display_end]:
                item, title, note = self._items[place], self._titles[place], notes[place]
                if widgets.option(f"{item.kind} {place}", title, item is editor.item):
                    _choose(editor, item)
                imgui.same_line()
                colour = (*state_colour(note), 1.0) if item.kind == "guard" else DIM
                widgets.text("" if title.startswith(note) else plain(note), colour)
        imgui.end_child()


def _choose(editor: Editor, item: Item) -> None:
    if editor.values(item) is not None:
        editor.select_item(item)
        editor.follows_alert = False
    imgui.close_current_popup()
