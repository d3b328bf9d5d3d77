"""What the demo and the replay share: a window with a game on view, its HUD and its keys."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guard3d import Frame, Scene
from guard3d.engine.frame_loop import FrameLoop
from guard3d.game.state import GameState
from guard3d.viewer.game_view import GameView
from guard3d.viewer.hud import Hud, Keys
from guard3d.viewer.keyboard import CAMERA_KEYS, Keyboard
from guard3d.viewer.shaders import check_shaders
from guard3d.viewer.window import display_zoom, load_font, save_picture

if TYPE_CHECKING:
    from guard3d.inspector.inspector import Inspector

USUAL_PANEL_WIDTH = 360  # pixels kept for the inspector until it is there
LAYOUT_FRAMES = 3  # the inspector sizes its panels from the frame before
SETTLED = 1.0  # seconds in which joints, doors and flashes come to rest


class Viewer:
    """A subclass's `draw` calls `draw_game`."""

    def __init__(
        self, app: Any, loop: FrameLoop, scene: Scene, frame: Frame, folder: Path | None = None
    ) -> None:
        self.app, self.loop, self.font, self._folder = app, loop, load_font(), folder
        self._open(scene, frame)
        self.keyboard = Keyboard(app, self.view)
        self.keyboard.actions["tab"] = lambda: setattr(self.hud, "shows_help", not self.hud.shows_help)
        self.is_running, self._real_dt = True, 0.0
        loop.on_frame(self.draw)
        app.exitFunc, app.finalizeExit = self.quit, lambda: None  # so that `run` returns

    def keys(self, scene: Scene) -> tuple[Keys, Keys]:
        """The (key, action) pairs for the foot of the window, and those that only the help lists."""
        raise NotImplementedError

    def show_scene(self, scene: Scene, frame: Frame) -> None:
        """Put another scene on view, from the same side."""
        old = self.view
        old.destroy()
        self.hud.destroy()
        self._open(scene, frame)
        inspector = self.loop.inspector  # its edits must not move the level from under the pointer
        self.view.take_over_from(old, inspector is not None and inspector.editor.changes.is_rebuilding)
        self.keyboard.view = self.view

    def _open(self, scene: Scene, frame: Frame) -> None:
        shown, more = self.keys(scene)
        self.view = GameView(self.app, self.loop, scene, frame, self.font, self._folder)
        self.hud = Hud(self.app.win, scene, self.font, [*shown, ("Tab", "all keys")], [*CAMERA_KEYS, *more])

    def open_inspector(self, document: Any = None) -> "Inspector":
        inspector = self.loop.show_inspector("f1", document)
        assert inspector is not None
        return inspector

    def select_nearest(self) -> None:
        """Put the guard nearest the player in the inspector, and leave the view on the player."""
        if (inspector := self.loop.inspector) is not None:
            inspector.editor.select_nearest()
            self._follow_selection(inspector, is_by_user=False)

    def _follow_selection(self, inspector: "Inspector", is_by_user: bool) -> None:
        selected = inspector.editor.item, inspector.editor.waypoint
        self.view.attention.follow_selection(selected, inspector.selected_position, is_by_user)

    def render(self) -> None:
        self.app.step()
        check_shaders(self.app.win)

    def run(self, seconds: float | None = None) -> None:
        """Draw frames until the window is closed, or for this long."""
        start = before = time.perf_counter()
        while self.is_running and (seconds is None or before - start < seconds):
            now = time.perf_counter()
            self.frame(now - before)
            self.render()
            before = now

    def quit(self) -> None:
        self.is_running = False

    def frame(self, dt: float) -> None:
        """All the work of a frame that took `dt` seconds, short of rendering it."""
        self._real_dt = min(dt, SETTLED)
        self.keyboard.move_camera(self._real_dt)
        self.loop.update(dt)

    def draw(self, frame: Frame, seconds: float) -> None:
        raise NotImplementedError

    def draw_game(self, frame: Frame, game: GameState, seconds: float) -> None:
        inspector, view = self.loop.inspector, self.view
        covered = inspector.panel_width if inspector else round(USUAL_PANEL_WIDTH * display_zoom(self.app))
        if inspector is not None:
            self._follow_selection(
                inspector, inspector.editor.edits_scene or not inspector.editor.follows_alert
            )
        view.update(frame, game, seconds, covered, self._real_dt)
        if inspector is not None:
            inspector.cut_height = view.cut_height
        pointer, heights = self.keyboard.pointer(), view.storeys.heights
        point = (
            None if pointer is None or (inspector and inspector.wants_mouse) else view.point_under(pointer)
        )
        self.hud.place = (
            "" if point is None else "x {:.1f}   y {:.1f}   z {:.1f}".format(*point.round(1) + 0.0)
        )
        number = view.storeys.number_of(view.attention.height) + 1
        self.hud.storey = f"Storey {number} of {len(heights)}  (PgUp, PgDn)" if len(heights) > 1 else ""
        self.hud.update(frame.level, game, seconds, covered)

    def take_screenshot(self, path: Path) -> None:
        """Of things as they stand, with the guard nearest the player in the inspector."""
        self._real_dt = SETTLED
        for _ in range(1 + LAYOUT_FRAMES):
            self.loop.update(0)
            self.select_nearest()
        self.render()
        save_picture(self.app, path)
