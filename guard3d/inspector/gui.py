"""A Dear ImGui context in a Panda3D window: its fonts, its look and its frames."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from imgui_bundle import imgui

from guard3d.inspector.renderer import Renderer
from guard3d.inspector.widgets import ACCENT, DIM

FONT_SIZE = 14.0
LEAST_SIZE = (900, 500)  # the pixels that the panel and a view beside it need, before they are scaled
SETTLING_FRAMES = 2  # from ImGui taking an event to its saying whether a box is being typed in
PARKING_TIME = 0.8  # seconds that a pointer lies still, by when any tooltip has appeared

_COLOURS = {
    "window_bg": (0.105, 0.115, 0.14, 1),
    "popup_bg": (0.15, 0.165, 0.2, 1),
    "border": (0.27, 0.29, 0.35, 1),
    "separator": (0.24, 0.26, 0.31, 1),
    "text": (0.9, 0.91, 0.93, 1),
    "text_disabled": DIM,
    "scrollbar_bg": (0, 0, 0, 0),
    "title_bg_active": (0.2, 0.3, 0.46, 1),
    "modal_window_dim_bg": (0, 0, 0, 0.55),
    **dict.fromkeys(("frame_bg", "tab"), (0.175, 0.19, 0.235, 1)),
    **dict.fromkeys(("button", "frame_bg_hovered", "frame_bg_active"), (0.23, 0.255, 0.315, 1)),
    **dict.fromkeys(("header", "tab_selected"), (0.2, 0.3, 0.46, 1)),
    **dict.fromkeys(("button_hovered", "header_hovered", "tab_hovered"), (0.27, 0.39, 0.58, 1)),
    **dict.fromkeys(("button_active", "header_active", "slider_grab", "check_mark"), ACCENT),
    "slider_grab_active": (0.65, 0.82, 1, 1),
}


class Gui:
    """Our own context, so that a game which uses ImGui itself keeps its own."""

    def __init__(self, window: Any) -> None:
        self._window = window
        theirs = imgui.get_current_context()
        self._context = imgui.create_context()
        if theirs is not None:
            imgui.set_current_context(theirs)
        self._last_frame = time.perf_counter()
        self._covered: list[tuple[float, float, float, float]] = []
        self._unsettled = 0
        self.frames_missed = 0  # counted by whoever sees the window's frames go by
        self.scale = 0.0
        self.typing = False
        self.has_popup = self._is_on_tab = False
        with self.current():
            self.io = imgui.get_io()
            self.io.set_ini_filename("")
            self.io.set_log_filename("")
            self._renderer = Renderer(window)
            _load_fonts(self.io.fonts)
            self._fit_window()

    @property
    def size(self) -> tuple[int, int]:
        return max(self._window.get_x_size(), 1), max(self._window.get_y_size(), 1)

    @property
    def is_settled(self) -> bool:
        """Whether `typing` and `has_popup` take every click and key so far into account."""
        return not self._unsettled

    @property
    def is_in_use(self) -> bool:
        """Whether the pointer or the keyboard is at work on a widget. Ask it during a frame."""
        io = self.io
        is_pointing = io.want_capture_mouse and not self._is_parked()
        return is_pointing or io.want_capture_keyboard or self.typing or not self.is_settled

    def _is_parked(self) -> bool:
        """Whether the pointer has been left on the panel, as it is while one plays after tuning."""
        is_still = self._context.mouse_stationary_timer > PARKING_TIME and not self.io.mouse_wheel
        # A tab takes a click only if it was hovered in the frame before.
        return is_still and not self.has_popup and not self._is_on_tab

    def unsettle(self) -> None:
        self._unsettled = SETTLING_FRAMES

    def finish_typing(self) -> None:
        """Leave the box that is being typed in, keeping what was typed. Call it until `typing` is false."""
        if not self._context.input_events_queue.size():  # the last letters may still be on their way in
            imgui.internal.clear_active_id()
        self.unsettle()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Make ImGui's functions speak to this context."""
        theirs = imgui.get_current_context()
        imgui.set_current_context(self._context)
        try:
            yield
        finally:
            if theirs is not None:
                imgui.set_current_context(theirs)

    def covers(self, x: float, y: float) -> bool:
        """Whether a click at this pixel is ImGui's. While a popup is open, every click is."""
        return self.has_popup or any(x0 <= x < x1 and y0 <= y < y1 for x0, y0, x1, y1 in self._covered)

    def claim_window(self) -> None:
        """Have the window that is being drawn take the clicks on it."""
        (x, y), (width, height) = imgui.get_window_pos(), imgui.get_window_size()
        self._covered.append((x, y, x + width, y + height))

    def frame(self, draw: Callable[[], None]) -> None:
        """Run `draw`, which calls ImGui, and show the result."""
        now = time.perf_counter()
        self.io.delta_time = max(now - self._last_frame, 1e-4)
        self._last_frame, self.frames_missed = now, 0
        self._covered = []
        with self.current():
            self._fit_window()
            imgui.new_frame()
            draw()
            self.has_popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
            self._is_on_tab = self._context.hovered_id_allow_overlap
            imgui.render()
            self._renderer.draw(imgui.get_draw_data())
        self.typing = self.io.want_text_input
        if self._unsettled and not self._context.input_events_queue.size():
            self._unsettled -= 1

    def blank(self) -> None:
        """Show nothing and take no input until the next frame."""
        self._renderer.clear()
        self._covered = []
        self._unsettled = 0
        self.typing = self.has_popup = False
        self.io.clear_events_queue()
        self.io.clear_input_keys()
        self.io.clear_input_mouse()

    def destroy(self) -> None:
        self._renderer.destroy()
        imgui.destroy_context(self._context)

    def _fit_window(self) -> None:
        """Grow with the window in quarter steps, and with the system's scaling as far as there is room."""
        width, height = self.size
        self.io.display_size = imgui.ImVec2(width, height)
        zoom = min(self._window.get_pipe().get_display_zoom(), width / LEAST_SIZE[0], height / LEAST_SIZE[1])
        scale = max(1.0, int(4 * max(zoom, min(width / 1600, height / 900))) / 4)
        if scale != self.scale:
            self.scale = scale
            _set_style(imgui.get_style(), scale)


def _load_fonts(atlas: imgui.ImFontAtlas) -> None:
    fonts = files("imgui_bundle") / "assets" / "fonts"
    atlas.add_font_from_file_ttf(str(fonts / "Roboto" / "Roboto-Regular.ttf"), FONT_SIZE)
    icons = imgui.ImFontConfig()
    icons.merge_mode = True
    atlas.add_font_from_file_ttf(str(fonts / "Font_Awesome_6_Free-Solid-900.otf"), FONT_SIZE * 0.8, icons)


def _set_style(style: imgui.Style, scale: float) -> None:
    style.font_size_base = FONT_SIZE
    style.font_scale_main = scale
    style.window_padding = imgui.ImVec2(10 * scale, 8 * scale)
    style.frame_padding = imgui.ImVec2(6 * scale, 3 * scale)
    style.item_spacing = imgui.ImVec2(5 * scale, 3 * scale)
    style.item_inner_spacing = imgui.ImVec2(4 * scale, 4 * scale)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = style.popup_rounding = 3 * scale
    style.grab_min_size = style.scrollbar_size = 10 * scale
    style.window_border_size = 0
    for name, colour in _COLOURS.items():
        style.set_color_(imgui.Col_[name], imgui.ImVec4(*colour))
