"""Shares the mouse and keyboard between the inspector and the game.

Each frame, just before Panda3D reads the window's queue of button events, the router empties it and puts
back those that are the game's. So what the inspector takes reaches no handler, no polling code and no
other interface, and none of the game's bindings is touched.
"""

from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple, Protocol

from imgui_bundle import imgui
from panda3d.core import ButtonEvent, ButtonHandle, WindowProperties

from guard3d.inspector.gui import Gui

Pixel = tuple[float, float]

TASK_SORT = -51  # ShowBase's dataLoop is -50
MOST_FRAMES_MISSED = 10  # a panel that the game has stopped updating must not hold on to the keyboard
NOWHERE: Pixel = (-imgui.FLT_MAX, -imgui.FLT_MAX)  # ImGui's own value for no pointer

_CLICKS = {"mouse1": 0, "mouse3": 1, "mouse2": 2}
_WHEELS = {"wheel_up": (0, 1), "wheel_down": (0, -1), "wheel_left": (1, 0), "wheel_right": (-1, 0)}
_MODIFIERS = {
    "control": imgui.Key.mod_ctrl,
    "shift": imgui.Key.mod_shift,
    "alt": imgui.Key.mod_alt,
    "meta": imgui.Key.mod_super,
}
_SAME_NAME = ["tab", "home", "end", "delete", "backspace", "enter", "escape", *"acvxyz"]
_TYPING_KEYS = {
    **{name: imgui.Key[name] for name in _SAME_NAME},
    **{f"arrow_{way}": imgui.Key[f"{way}_arrow"] for way in ("left", "right", "up", "down")},
}
_ENDS_TYPING = ("enter", "escape", "tab")
_RAW = (ButtonEvent.T_raw_down, ButtonEvent.T_raw_up)
_RELEASES = (ButtonEvent.T_up, ButtonEvent.T_raw_up)
_PUT_BACK = {
    ButtonEvent.T_down: "button_down",
    ButtonEvent.T_repeat: "button_down",
    ButtonEvent.T_resume_down: "button_resume_down",
    ButtonEvent.T_up: "button_up",
    ButtonEvent.T_raw_down: "raw_button_down",
    ButtonEvent.T_raw_up: "raw_button_up",
}


class Input(NamedTuple):
    """A copy of a ButtonEvent, which lives only as long as Panda3D's list of them."""

    type: int
    name: str
    button: int
    keycode: int
    time: float

    @classmethod
    def of(cls, event: ButtonEvent) -> "Input":
        return cls(event.type, event.button.name, event.button.index, event.keycode, event.time)

    @property
    def is_mouse(self) -> bool:
        return self.name.startswith(("mouse", "wheel"))


class InputHandler(Protocol):
    """Whoever is offered the input that ImGui does not want, before the game is."""

    def press(self, pixel: Pixel) -> bool:
        """The left button went down in the view. Return True to keep the click."""

    def release(self, pixel: Pixel) -> None:
        """The left button came up."""

    def shortcut(self, keys: str) -> Callable[[], object] | None:
        """What keys such as "f1" or "control-shift-z" would do now, if anything."""


class InputRouter:
    def __init__(self, base: Any, gui: Gui, handler: InputHandler) -> None:
        self._window = base.win
        self._gui = gui
        self._handler = handler
        self._waiting: deque[Input] = deque()
        self._holder_is_us: dict[tuple[str, bool], bool] = {}  # by button name, and whether raw
        self._after_shortcut = False
        self.modifiers: set[str] = set()
        self.pointer = NOWHERE
        self.has_focus = False  # the last click was ours
        self.feeds_gui = True
        self._task = None
        if hasattr(base.win, "get_input_device"):  # an offscreen buffer has no input
            self._device = base.win.get_input_device(0)
            self._task = base.task_mgr.add(self._sort_events, "guard3d inspector input", sort=TASK_SORT)

    @property
    def holds_mouse(self) -> bool:
        """Whether a button that we took is still down."""
        return any(self._holder_is_us.get((name, False)) for name in _CLICKS)

    def destroy(self) -> None:
        if self._task is not None:
            self._task.remove()
        while self._waiting:
            self._put_back(self._waiting.popleft())

    def _sort_events(self, task: Any) -> int:
        self.pointer = self._read_pointer()
        if self._device.has_button_event():
            queue = self._device.get_button_events()
            self._waiting.extend(map(Input.of, queue.events))
        self._after_shortcut = False
        self._gui.frames_missed += 1
        if self._gui.frames_missed > MOST_FRAMES_MISSED:
            self._gui.blank()
        with self._gui.current():
            if self.feeds_gui:
                self._gui.io.add_mouse_pos_event(*self.pointer)
            # A key just after a click may be meant for the box that was clicked: wait until ImGui knows.
            while self._waiting and (self._gui.is_settled or self._waiting[0].is_mouse):
                event = self._waiting.popleft()
                if not self._take(event):
                    self._put_back(event)
        return task.cont

    def _read_pointer(self) -> Pixel:
        """A game that steers with the mouse hides or traps the pointer, and then it points at nothing."""
        pointer, properties = self._window.get_pointer(0), self._window.get_properties()
        is_trapped = properties.get_mouse_mode() != WindowProperties.M_absolute
        if not pointer.in_window or (is_trapped and properties.get_cursor_hidden()):
            return NOWHERE
        return pointer.x, pointer.y

    def _take(self, event: Input) -> bool:
        """Handle the event if it is ours. A release goes to whoever had the press, so no key sticks."""
        if event.type == ButtonEvent.T_keystroke:
            return self._take_character(event.keycode)
        if event.type not in _PUT_BACK:
            return False
        name, is_raw, is_down = event.name, event.type in _RAW, event.type not in _RELEASES
        if not is_raw:
            self._tell_gui(name, is_down)
        if not is_down:
            self._after_shortcut = False  # whatever comes after a release belongs to another key
            was_ours = self._holder_is_us.pop((name, is_raw), False)
            if was_ours and name == "mouse1":
                self._handler.release(self.pointer)
            return was_ours
        if event.is_mouse:
            self._holder_is_us[name, False] = self._take_click(name)
            return self._holder_is_us[name, False]
        if self._gui.typing and not is_raw and self._with_modifiers(name) == "control-s":
            self._gui.finish_typing()
            self._waiting.appendleft(event)  # to come round again once the value is in
            return True
        is_repeat = (name, is_raw) in self._holder_is_us
        is_ours = self._takes_keys or (self._is_near_shortcut() if is_raw else self._try(name, is_repeat))
        return self._holder_is_us.setdefault((name, is_raw), is_ours) or is_ours

    @property
    def _takes_keys(self) -> bool:
        return self._gui.typing or self._gui.has_popup

    def _take_click(self, name: str) -> bool:
        is_ours = self._gui.covers(*self.pointer) or self.holds_mouse
        if name == "mouse1":
            # A click that ends typing picks nothing, or the typed value would go to another guard.
            is_ours = (
                is_ours or self._gui.typing or (self.pointer != NOWHERE and self._handler.press(self.pointer))
            )
            self.has_focus = is_ours
        if name in _CLICKS and self.feeds_gui and (is_ours or self._gui.typing):
            self._gui.unsettle()
        return is_ours

    def _take_character(self, code: int) -> bool:
        if self._takes_keys:
            self._gui.io.add_input_character(code)
        return self._takes_keys or self._is_near_shortcut()

    def _tell_gui(self, name: str, is_down: bool) -> None:
        io = self._gui.io
        if name in _MODIFIERS:
            (self.modifiers.add if is_down else self.modifiers.discard)(name)
        if not self.feeds_gui:
            return
        if name in _MODIFIERS:
            io.add_key_event(_MODIFIERS[name], is_down)
        elif name in _CLICKS:
            io.add_mouse_button_event(_CLICKS[name], is_down)
            if self._holder_is_us.get((name, False)):
                self._gui.unsettle()
        elif name in _WHEELS and is_down:
            io.add_mouse_wheel_event(*_WHEELS[name])
        elif name in _TYPING_KEYS and (self._takes_keys or not is_down):
            io.add_key_event(_TYPING_KEYS[name], is_down)
            # In one frame ImGui takes letters before Ctrl+A and its like, whichever came first.
            if is_down and (name in _ENDS_TYPING or self.modifiers & {"control", "meta"}):
                self._gui.unsettle()

    def _try(self, name: str, is_repeat: bool) -> bool:
        """Run the key's shortcut, if it has one."""
        action = self._handler.shortcut(self._with_modifiers(name))
        self._after_shortcut = action is not None
        if action is not None and not is_repeat:
            action()
        return self._after_shortcut

    def _is_near_shortcut(self) -> bool:
        """One key press makes a plain event, a raw one and a character, in an order that varies by system."""
        coming = [event for event in islice(self._waiting, 2) if event.type == ButtonEvent.T_down][:1]
        keys = [self._with_modifiers(event.name) for event in coming]
        return self._after_shortcut or any(map(self._handler.shortcut, keys))

    def _with_modifiers(self, name: str) -> str:
        control = "control-" if self.modifiers & {"control", "meta"} else ""  # macOS uses Command
        return control + "".join(f"{held}-" for held in ("alt", "shift") if held in self.modifiers) + name

    def _put_back(self, event: Input) -> None:
        if event.type == ButtonEvent.T_keystroke:
            self._device.keystroke(event.keycode, event.time)
        elif event.type in _PUT_BACK:
            getattr(self._device, _PUT_BACK[event.type])(ButtonHandle(event.button), event.time)
