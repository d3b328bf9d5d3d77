"""The inspector as a game or viewer holds it: one object, updated once a frame."""

import atexit
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

import numpy as np
from direct.showbase.DirectObject import DirectObject
from panda3d.core import NodePath

from guard3d.arrays import Vector
from guard3d.draw.overlays import USUAL_OVERLAYS, Overlays
from guard3d.frame.frame import Frame
from guard3d.frame.rows import GuardState
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.explanations import Subject
from guard3d.inspector.gizmos import Gizmos
from guard3d.inspector.gui import Gui
from guard3d.inspector.input_router import NOWHERE, InputRouter, Pixel
from guard3d.inspector.panel import Panel
from guard3d.inspector.picking import Viewpoint
from guard3d.inspector.save_controller import SaveController
from guard3d.inspector.sketches import Sketches
from guard3d.scene.document import SceneDocument
from guard3d.signals import exit_on_signals
from guard3d.world.changes import Apply
from guard3d.world.events import Event
from guard3d.world.guard import Guard
from guard3d.world.world import World

_CLOSE_REQUEST = "guard3d-close-request"


class Inspector:
    """A panel to question a world's guards and edit its scene, with gizmos and overlays in the view.

    `root` is a node from `core_root`. Every change goes through `apply`, which makes an edit and returns
    its inverse. With a `document`, changes are saved to the scene file; with none, copied as Python.
    In place of a world it may be given a frame, such as a recording's, and more of them in `update`.
    """

    def __init__(
        self,
        base: Any,
        world: World | Frame,
        root: NodePath,
        clock: Clock,
        apply: Apply | None = None,
        document: SceneDocument | None = None,
        *,
        read_only: bool = False,
        toggle_key: str | None = "f1",
    ) -> None:
        self._base, self._document = base, document
        self.clock, self.toggle_key = clock, toggle_key
        read_only = read_only or isinstance(world, Frame)
        # People read a scene file in guard3d's axes, and write a game in their engine's.
        is_game = document is None and not read_only
        axes = np.array(root.get_mat())[:3, :3] if is_game else None
        self.editor = Editor(world, apply, read_only, axes, document)
        self.viewpoint = Viewpoint(base, root)
        self.overlays = Overlays(None, root, USUAL_OVERLAYS)
        self._gui = Gui(base.win)
        self._gizmos = Gizmos(self.editor, self.viewpoint)
        self._sketches = Sketches(self.editor, self._gizmos)
        self._saver = SaveController(self.editor, document)
        self.panel = Panel(self._gui, self.editor, self._gizmos, self._saver, clock)
        self._router = InputRouter(base, self._gui, self)
        self._events = DirectObject()
        self._visible = True
        if document is not None and hasattr(base.win, "set_close_request_event"):
            base.win.set_close_request_event(_CLOSE_REQUEST)
            self._events.accept(_CLOSE_REQUEST, self.ask_to_quit, [base.userExit])
        self._ending = ExitStack()  # what must happen however the program ends
        if not read_only:
            self._ending.enter_context(exit_on_signals())
            self._ending.callback(self._saver.rescue)
        atexit.register(self._ending.close)

    @property
    def visible(self) -> bool:
        """Hidden, it draws nothing and takes only its toggle key, but goes on watching the scene file."""
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._visible = self._router.feeds_gui = bool(visible)
        if visible:
            self.overlays.node.show()
        else:
            self.overlays.node.hide()
            self._gizmos.let_go()
            self._gui.blank()

    @property
    def selected(self) -> Guard | GuardState | None:
        """The world's own guard; with no world, the frame's."""
        editor = self.editor
        editor.refresh()
        return editor.world.guard(editor.guard.name) if editor.world and editor.guard else editor.guard

    @selected.setter
    def selected(self, guard: Guard | GuardState | None) -> None:
        self.editor.refresh()
        self.editor.select(guard.name if guard else None)

    @property
    def selected_position(self) -> Vector | None:
        """The foot of what is selected, in guard3d's axes: for a view to look at, or to cut away above."""
        return self._gizmos.selected_position

    @property
    def cut_height(self) -> float | None:
        """The y in guard3d's axes above which the view shows nothing, so nothing is picked there."""
        return self.viewpoint.cut_height

    @cut_height.setter
    def cut_height(self, height: float | None) -> None:
        self.viewpoint.cut_height = height

    @property
    def panel_width(self) -> int:
        """How many pixels at the right of the window the panel covers."""
        return self.panel.width if self._visible else 0

    @property
    def wants_mouse(self) -> bool:
        """For code that follows the pointer. Clicks that are the inspector's never reach the game at all."""
        return self._router.holds_mouse or self._gui.covers(*self._router.pointer)

    @property
    def wants_keyboard(self) -> bool:
        return self._gui.typing or self._gui.has_popup

    def update(self, frame: Frame | None = None) -> None:
        """Call once a frame, after the world has stepped and the camera has moved."""
        editor = self.editor
        if frame or self._visible:
            editor.refresh(frame)
        has_new_problem = self._saver.poll()
        if not self._visible and (has_new_problem or self._saver.needs_an_answer):
            self.visible = True
        if not self._visible:
            return
        width, height = self._gui.size
        self._gizmos.scale, self._sketches.view_size = self._gui.scale, (width - self.panel_width, height)
        self._gizmos.follow(self._router.pointer)
        if editor.follows_alert and not (editor.edits_scene or self._is_busy):
            editor.select_most_alert()
        self.panel.log.forget_after(editor.frame.time)
        self._gui.frame(self._draw)
        editor.catch_up()
        self.overlays.update(editor.frame, editor.guard)

    def log(self, events: Iterable[Event]) -> None:
        """Add what `world.step` returned to the event log."""
        self.panel.log.add(events, self.editor.name)

    def set_world(self, world: World, apply: Apply | None = None) -> None:
        """Inspect another world. The selection follows the guard's name; undo starts afresh."""
        if not self.editor.changes.is_rebuilding:
            self._gizmos.let_go()
        self.panel.log.lines.clear()
        if self._document is None:  # a document makes its unsaved edits again in the new world
            self._saver.print_what_is_left()
        self.editor.set_world(world, apply)

    def add_panel(self, title: str, draw: Callable[[], object]) -> None:
        """Add a section near the top of the panel. `draw` fills it by calling `imgui_bundle.imgui`."""
        self.panel.sections.append((title, draw))

    def ask_to_quit(self, quit: Callable[[], object]) -> None:
        """Call `quit` now or, if there are unsaved edits, once the user has said what to do with them."""
        self._saver.ask_to_quit(quit)

    def destroy(self) -> None:
        atexit.unregister(self._ending.close)
        self._ending.close()
        if self._events.is_accepting(_CLOSE_REQUEST):
            self._base.win.set_close_request_event("")
        self._events.ignore_all()
        self.visible = False
        self._router.destroy()
        self.overlays.destroy()
        self._gui.destroy()

    @property
    def _is_busy(self) -> bool:
        """Whether the user is in the middle of something that is meant for what is selected now."""
        gizmos = self._gizmos
        return self.wants_keyboard or self._router.holds_mouse or gizmos.is_dragging or bool(gizmos.placing)

    def _draw(self) -> None:
        watcher, pointer = self.editor.watcher, self._router.pointer
        subject = None if watcher is None or self.editor.edits_scene else Subject.of(watcher)
        self.panel.draw(subject, self.overlays.shown)
        self._sketches.draw(subject, NOWHERE if self._gui.covers(*pointer) else pointer)

    # What the input router offers before the game gets it.

    def press(self, pixel: Pixel) -> bool:
        # With its cursor hidden a game is being played, and a click on a guard is a shot.
        is_pointing = self._visible and not self._base.win.get_properties().get_cursor_hidden()
        return is_pointing and self._gizmos.press(pixel, "shift" in self._router.modifiers)

    def release(self, pixel: Pixel) -> None:
        self._gizmos.release(pixel)

    def shortcut(self, keys: str) -> Callable[[], object] | None:
        editor, clock = self.editor, self.clock
        if keys == self.toggle_key:
            return lambda: setattr(self, "visible", not self._visible)
        if self._visible and keys == "escape" and self._gizmos.placing:
            return self._gizmos.let_go
        # In someone's game these keys may be bound already, so they are ours only after a click on us.
        is_our_program = self._document is not None or editor.read_only
        if not self._visible or not (is_our_program or self._router.has_focus):
            return None
        actions: dict[str, Callable[[], object]] = {
            "f2": lambda: setattr(clock, "paused", not clock.paused),
            "f3": clock.step_once,
        }
        if not editor.read_only and not self._gizmos.is_dragging:
            actions |= {"control-z": editor.undo, "control-y": editor.redo, "control-shift-z": editor.redo}
            actions["f4"] = self._gizmos.toggle_mode
            actions["control-s"] = lambda: editor.postpone(self._saver.keep)
            actions["delete"] = actions["control-backspace"] = editor.delete_selected
        return actions.get(keys)
