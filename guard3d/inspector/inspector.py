"""The inspector as a game or viewer holds it: one object, updated once a frame."""

import atexit
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np
from direct.showbase.DirectObject import DirectObject
from panda3d.core import NodePath

from guard3d.draw.overlays import USUAL_OVERLAYS, Overlays
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.event_log import Line
from guard3d.inspector.gui import Gui
from guard3d.inspector.handles import Handles
from guard3d.inspector.input_gate import NOWHERE, InputGate, Pixel
from guard3d.inspector.keeping import Keeper
from guard3d.inspector.panel import Panel
from guard3d.inspector.picking import Viewpoint
from guard3d.inspector.why import Watch
from guard3d.signals import exit_on_signals
from guard3d.world.changes import Apply
from guard3d.world.events import Event
from guard3d.world.guard import Guard
from guard3d.world.world import World

if TYPE_CHECKING:
    from guard3d.scene.document import SceneDocument

_CLOSE_REQUEST = "guard3d-close-request"


class Inspector:
    """A panel to tune and question a world's guards, with handles and overlays in the view.

    `root` is a node from `core_root`. Every change goes through `apply`, which makes an edit and returns
    its inverse. With a `document`, changes are saved to the scene file; with none, copied as Python.
    """

    def __init__(
        self,
        base: Any,
        world: World,
        root: NodePath,
        clock: Clock,
        apply: Apply | None = None,
        document: "SceneDocument | None" = None,
        *,
        read_only: bool = False,
        toggle_key: str | None = "f1",
    ) -> None:
        self._base = base
        self._root = root
        self._clock = clock
        self._document = document
        self._toggle_key = toggle_key
        # People read a scene file in guard3d's axes, and write a game in their engine's.
        is_game = document is None and not read_only
        self.editor = Editor(world, apply, read_only, np.array(root.get_mat())[:3, :3] if is_game else None)
        self.viewpoint = Viewpoint(base, root)
        self.overlays = Overlays(world, root, USUAL_OVERLAYS)
        self._gui = Gui(base.win)
        self._handles = Handles(self.editor, self.viewpoint)
        self._keeper = Keeper(self.editor, document)
        self._panel = Panel(self._gui, self.editor, self._handles, self._keeper, clock)
        self._gate = InputGate(base, self._gui, self)
        self._events = DirectObject()
        self._visible = True
        if document is not None:
            document.attach(self.editor.changes)
            if hasattr(base.win, "set_close_request_event"):
                base.win.set_close_request_event(_CLOSE_REQUEST)
                self._events.accept(_CLOSE_REQUEST, self.ask_to_quit, [base.userExit])
        self._ending = ExitStack()  # what must happen however the program ends
        if not read_only:
            self._ending.enter_context(exit_on_signals())
            self._ending.callback(self._keeper.rescue)
        atexit.register(self._ending.close)

    @property
    def visible(self) -> bool:
        """Hidden, it draws nothing and takes only its toggle key, but goes on watching the scene file."""
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._visible = self._gate.feeds_gui = bool(visible)
        if visible:
            self.overlays.node.show()
        else:
            self.overlays.node.hide()
            self._handles.let_go()
            self._gui.blank()

    @property
    def selected(self) -> Guard | None:
        return self.editor.guard

    @selected.setter
    def selected(self, guard: Guard | None) -> None:
        self.editor.select(guard)

    @property
    def panel_width(self) -> int:
        """How many pixels at the right of the window the panel covers."""
        return self._panel.width if self._visible else 0

    @property
    def wants_mouse(self) -> bool:
        """For code that follows the pointer. Clicks that are the inspector's never reach the game at all."""
        return self._gate.holds_mouse or self._gui.covers(*self._gate.pointer)

    @property
    def wants_keyboard(self) -> bool:
        return self._gui.typing or self._gui.has_popup

    def update(self) -> None:
        """Call once a frame, after the world has stepped and the camera has moved."""
        editor = self.editor
        has_new_problem = self._keeper.poll()
        if not self._visible and (has_new_problem or self._keeper.needs_an_answer):
            self.visible = True
        if not self._visible:
            return
        width, height = self._gui.size
        self._handles.scale, self._handles.view_size = self._gui.scale, (width - self.panel_width, height)
        self._handles.follow(self._gate.pointer)
        self._panel.log.forget_after(editor.world.time)
        self._gui.frame(self._draw)
        editor.catch_up()
        self.overlays.focus = editor.guard
        self.overlays.update()

    def log(self, events: Iterable[Event]) -> None:
        """Add what `world.step` returned to the event log."""
        self._panel.log.add(events, self.editor.guard)

    def show_log(self, lines: Iterable[Line]) -> None:
        """Replace the event log with these lines, oldest first."""
        self._panel.log.lines.clear()
        self._panel.log.lines.extendleft(lines)

    def set_world(self, world: World, apply: Apply | None = None) -> None:
        """Inspect another world. The selection follows the guard's name; undo starts afresh."""
        self._handles.let_go()
        self._panel.log.lines.clear()
        self.editor.set_world(world, apply)
        self.overlays.destroy()
        self.overlays = Overlays(world, self._root, self.overlays.shown)
        if self._document is not None:
            self._document.attach(self.editor.changes)
        self.visible = self._visible

    def add_panel(self, title: str, draw: Callable[[], object]) -> None:
        """Add a section near the top of the panel. `draw` fills it by calling `imgui_bundle.imgui`."""
        self._panel.sections.append((title, draw))

    def add_strip(self, height: float, draw: Callable[[], object]) -> None:
        """Add a strip along the bottom of the view, `height` font heights high, for `draw` to fill."""
        self._panel.strip = height, draw

    def ask_to_quit(self, quit: Callable[[], object]) -> None:
        """Call `quit` now or, if there are unsaved edits, once the user has said what to do with them."""
        self._keeper.ask_to_quit(quit)

    def destroy(self) -> None:
        atexit.unregister(self._ending.close)
        self._ending.close()
        if self._events.is_accepting(_CLOSE_REQUEST):
            self._base.win.set_close_request_event("")
        self._events.ignore_all()
        self.visible = False
        self._gate.destroy()
        self.overlays.destroy()
        self._gui.destroy()

    def _draw(self) -> None:
        guard, pointer = self.editor.guard, self._gate.pointer
        watch = None if guard is None else Watch.of(self.editor.world, guard)
        self._panel.draw(watch, self.overlays.shown)
        if watch is not None:
            self._handles.draw(
                watch.guard, watch.sighting, NOWHERE if self._gui.covers(*pointer) else pointer
            )

    # What the input gate offers before the game gets it.

    def press(self, pixel: Pixel) -> bool:
        # With its cursor hidden a game is being played, and a click on a guard is a shot.
        is_pointing = self._visible and not self._base.win.get_properties().get_cursor_hidden()
        return is_pointing and self._handles.press(pixel, with_route="shift" not in self._gate.modifiers)

    def release(self, pixel: Pixel) -> None:
        self._handles.release(pixel)

    def shortcut(self, keys: str) -> Callable[[], object] | None:
        editor, clock = self.editor, self._clock
        if keys == self._toggle_key:
            return lambda: setattr(self, "visible", not self._visible)
        if self._visible and keys == "escape" and self._handles.placing:
            return self._handles.let_go
        # In someone's game these keys may be bound already, so they are ours only after a click on us.
        is_our_program = self._document is not None or editor.read_only
        if not self._visible or not (is_our_program or self._gate.has_focus):
            return None
        actions: dict[str, Callable[[], object]] = {
            "f2": lambda: setattr(clock, "paused", not clock.paused),
            "f3": clock.step_once,
        }
        if not editor.read_only and not self._handles.is_dragging:
            actions |= {"control-z": editor.undo, "control-y": editor.redo, "control-shift-z": editor.redo}
            actions["control-s"] = lambda: editor.postpone(self._keeper.keep)
            actions["delete"] = actions["control-backspace"] = editor.delete_selected
        return actions.get(keys)
