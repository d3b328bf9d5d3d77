"""What the demo and the replay share: a window with a game on view, its HUD and its keys."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guard3d import Frame, Scene
from guard3d.engine.frame_loop import FrameLoop
from guard3d.game.state import GameState
from guard3d.viewer.game_view import GameView
from guard3d.viewer.hud import Hud
from guard3d.viewer.keyboard import Keyboard
from guard3d.viewer.window import load_font, save_picture

if TYPE_CHECKING:
    from guard3d.inspector.inspector import Inspector

USUAL_PANEL_WIDTH = 360  # pixels kept for the inspector until it is there
LAYOUT_FRAMES = 3  # the inspector sizes its panels from the frame before
SETTLED = 1.0  # seconds in which joints, doors and flashes come to rest


class Viewer:
    """A subclass's `draw` calls `draw_game`."""

    def __init__(
        self, app: Any, loop: FrameLoop, scene: Scene, frame: Frame, keys: Sequence[tuple[str, str]]
    ) -> None:
        self.app, self.loop, self.font = app, loop, load_font()
        self.view, self.hud = (
            GameView(app, loop, scene, frame, self.font),
            Hud(app.win, scene, self.font, keys),
        )
        self.keyboard = Keyboard(app, self.view)
        self.is_running, self._real_dt = True, 0.0
        loop.on_frame(self.draw)
        app.exitFunc, app.finalizeExit = self.quit, lambda: None  # so that `run` returns

    def show_scene(self, scene: Scene, frame: Frame, keys: Sequence[tuple[str, str]]) -> None:
        """Put another scene on view, from the same side."""
        self.view.destroy()
        self.hud.destroy()
        old_camera, self.view = self.view.camera, GameView(self.app, self.loop, scene, frame, self.font)
        self.view.camera.turn_like(old_camera)
        self.hud, self.keyboard.view = Hud(self.app.win, scene, self.font, keys), self.view

    def open_inspector(self, document: Any = None) -> "Inspector":
        inspector = self.loop.show_inspector("f1", document)
        assert inspector is not None
        inspector.viewpoint.is_cut_away = lambda point: self.view.cutaway.removes(point)
        return inspector

    def run(self, seconds: float | None = None) -> None:
        """Draw frames until the window is closed, or for this long."""
        start = before = time.perf_counter()
        while self.is_running and (seconds is None or before - start < seconds):
            now = time.perf_counter()
            self.frame(now - before)
            self.app.step()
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
        covered = self.loop.inspector.panel_width if self.loop.inspector else USUAL_PANEL_WIDTH
        self.view.update(frame, game, seconds, covered, self._real_dt)
        self.hud.update(frame.level, game, seconds, covered)

    def take_screenshot(self, path: Path) -> None:
        """Of things as they stand, with the guard nearest the player in the inspector."""
        self._real_dt = SETTLED
        for _ in range(1 + LAYOUT_FRAMES):
            self.loop.update(0)
            if self.loop.inspector is not None:
                self.loop.inspector.editor.select_nearest()
        self.app.step()
        save_picture(self.app, path)
