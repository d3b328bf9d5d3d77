"""The panel at the right of the window, put together from its parts."""

import time
from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from guard3d.draw.overlays import OVERLAYS
from guard3d.inspector import widgets
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.event_log import EventLog
from guard3d.inspector.explanations import Subject
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.gui import Gui
from guard3d.inspector.properties import draw_properties
from guard3d.inspector.routes import draw_route
from guard3d.inspector.save_controller import SaveController
from guard3d.inspector.toolbars import ItemList, TimeControls, draw_mode_switch, draw_palette, draw_undo
from guard3d.inspector.why import draw_why
from guard3d.inspector.widgets import DIM, em, plain
from guard3d.level.part import PARTS
from guard3d.world.edits import SetPart

WIDTH = 360  # pixels, before the interface is scaled
READING_TIME = 0.12  # seconds between refreshes of a panel that nobody is using
LAYOUT_FRAMES = 2  # ImGui sizes some things from the frame before

_FIXED = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)
_OPEN = imgui.TreeNodeFlags_.default_open
_SWITCHES = {
    kind: switches
    for kind in PARTS.values()
    if (switches := [s for s in kind.Spec.settings() if s.is_switch])
}
_WHY_SHARE = 0.7  # of the height that is left; fixed, so that no slider moves as the words change
_LEAST_TAB_HEIGHT = 8  # font heights; in a lower window the whole panel scrolls


class Panel:
    def __init__(self, gui: Gui, editor: Editor, gizmos: Gizmos, saver: SaveController, clock: Clock) -> None:
        self._gui = gui
        self._editor = editor
        self._gizmos = gizmos
        self._saver = saver
        self._clock = clock
        self._headlines: object = None
        self._last_item: object = None
        self._frames_owed = 0
        self._next_refresh = 0.0
        self._time_controls = TimeControls(clock)
        self._item_list = ItemList()
        self.log = EventLog()
        self.sections: list[tuple[str, Callable[[], object]]] = []
        self.strip: tuple[float, Callable[[], object]] | None = None

    @property
    def width(self) -> int:
        return min(round(WIDTH * self._gui.scale), self._gui.size[0])

    def draw(self, subject: Subject | None, overlays: set[str]) -> None:
        editor, (width, height) = self._editor, self._gui.size
        imgui.set_next_window_pos((width - self.width, 0))
        imgui.set_next_window_size((self.width, height))
        if self._gui.is_in_use or not self._gui.io.want_capture_mouse:
            widgets.forget_tooltip()
        if self._can_reuse(subject):
            imgui.internal.set_next_window_refresh_policy(
                imgui.internal.WindowRefreshFlags_.try_to_avoid_refresh
            )
        if imgui.begin("Inspector", None, _FIXED)[0]:
            self._fill(subject, overlays)
        self._gui.claim_window()
        imgui.end()
        if self.strip is not None:
            self._draw_strip(*self.strip)
        self._saver.draw_message(width - self.width, height)
        self._saver.draw_question()
        widgets.draw_tooltip()
        if not imgui.is_any_item_active() and not self._gizmos.is_dragging:
            editor.end_gesture()

    def _draw_strip(self, strip_height: float, draw: Callable[[], object]) -> None:
        width, height = self._gui.size
        imgui.set_next_window_pos((0, height - em(strip_height)))
        imgui.set_next_window_size((width - self.width, em(strip_height)))
        if imgui.begin("Strip", None, _FIXED | imgui.WindowFlags_.no_scrollbar)[0]:
            draw()
        self._gui.claim_window()
        imgui.end()

    def _can_reuse(self, subject: Subject | None) -> bool:
        """Whether the last frame's panel will do. Left alone, its numbers change no faster than one reads."""
        editor, gui, now = self._editor, self._gui, time.monotonic()
        headlines = (
            None if subject is None else subject.headline,
            editor.frame.tick if self._clock.paused else None,
            editor.message,
            (editor.item, editor.waypoint, editor.changes.version, editor.edits_scene, self._gizmos.placing),
            (gui.size, gui.scale),
        )
        if headlines != self._headlines or gui.is_in_use:
            self._headlines, self._frames_owed = headlines, LAYOUT_FRAMES
        if self._frames_owed <= 0 and now < self._next_refresh:
            return True
        self._frames_owed -= 1
        self._next_refresh = now + READING_TIME
        return False

    def _fill(self, subject: Subject | None, overlays: set[str]) -> None:
        editor = self._editor
        self._time_controls.draw(editor.frame)
        if not editor.read_only:
            draw_undo(editor)
            draw_mode_switch(editor, self._gizmos)
            self._saver.draw_button()
            self._saver.draw_problems()
        for place, (title, draw) in enumerate(self.sections):
            if imgui.collapsing_header(f"{title}###section {place}", _OPEN):
                draw()
        if editor.edits_scene:
            draw_palette(editor, self._gizmos)
            imgui.separator()
        self._item_list.draw(editor, self._gizmos)
        if subject is not None and imgui.collapsing_header("Why", _OPEN):
            imgui.begin_child("why", (0, min(_WHY_SHARE * imgui.get_content_region_avail().y, em(32))))
            draw_why(editor, subject)
            imgui.end_child()
        tabs: dict[str, Callable[[], None]] = {}
        if (item := editor.item) is not None:
            tabs["Tune"] = partial(draw_properties, editor, item)
            if item.kind == "guard" and editor.guard is not None:
                tabs["Route"] = partial(draw_route, editor, editor.guard, self._gizmos)
            tabs["Log"] = partial(self.log.draw, editor.title_of(item))
        tabs["Overlays"] = partial(_draw_overlay_switches, overlays)
        if not editor.edits_scene and any(map(editor.frame.level.parts_of, _SWITCHES)):
            tabs["Level"] = partial(_draw_level_switches, editor)
        imgui.spacing()
        # What is picked in the view must show, whichever tab was open for the last thing.
        is_new = item is not self._last_item and item is not None and item.kind != "guard"
        _draw_tabs(tabs, "Tune" if is_new and editor.edits_scene else None)
        self._last_item = item
        imgui.separator()
        self._time_controls.draw_phase_times(editor.frame)


def _draw_tabs(tabs: dict[str, Callable[[], None]], opened: str | None) -> None:
    imgui.begin_tab_bar("tabs")
    for title, draw in tabs.items():
        if imgui.begin_tab_item(title, None, imgui.TabItemFlags_.set_selected * (title == opened))[0]:
            height = imgui.get_content_region_avail().y - em(1.7)
            imgui.begin_child(title, (0, max(height, em(_LEAST_TAB_HEIGHT))))
            draw()
            imgui.end_child()
            imgui.end_tab_item()
    imgui.end_tab_bar()


def _draw_overlay_switches(shown: set[str]) -> None:
    for name, help in OVERLAYS.items():
        if imgui.checkbox(widgets.title_of(name), name in shown)[0]:
            shown ^= {name}
        widgets.tooltip(help)


def _draw_level_switches(editor: Editor) -> None:
    widgets.text("These switches are part of play, and are not saved.", DIM, wrap=True)
    imgui.begin_disabled(editor.read_only)
    for kind, switches in _SWITCHES.items():
        for index, part in enumerate(editor.frame.level.parts_of(kind)):
            widgets.label(plain(getattr(part, "name", None) or f"{kind.noun} {index + 1}"), 12)
            for switch in switches:
                label = f"{switch.key or switch.name}##{kind.noun} {index}"
                if imgui.checkbox(label, is_on := getattr(part, switch.name))[0]:
                    editor.do(SetPart(kind.noun, index, {switch.name: not is_on}))
                widgets.tooltip(switch.help)
                imgui.same_line()
            imgui.new_line()
    imgui.end_disabled()
