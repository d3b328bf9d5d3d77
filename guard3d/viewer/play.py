"""The demo's loop: input, ticks, drawing."""

import gc
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from guard3d.draw.axes import URSINA, core_root
from guard3d.game.controls import Controls
from guard3d.game.game import Game
from guard3d.inspector.clock import LONGEST_FRAME, Clock
from guard3d.scene.scene import Scene
from guard3d.viewer.findings import FINDINGS_KEYS, Findings
from guard3d.viewer.hud import Hud, within_reach
from guard3d.viewer.keyboard import CAMERA_KEYS, PLAYER_KEYS, Keyboard
from guard3d.viewer.stage import Stage
from guard3d.viewer.window import (
    PICTURE_SIZE,
    WINDOW_SIZE,
    NoDisplay,
    check_picture_path,
    load_font,
    open_app,
    save_picture,
)

if TYPE_CHECKING:
    from guard3d.inspector.inspector import Inspector
    from guard3d.recording.recorder import Recorder

__all__ = ["Demo", "NoDisplay", "play"]

USUAL_PANEL_WIDTH = 360  # pixels kept for the inspector in the first frame
POSED_TICKS = 20  # before a screenshot, enough for joints and doors to settle
LAYOUT_FRAMES = 3  # the inspector sizes its panels from the frame before


def play(
    scene: Scene,
    screenshot: Path | None = None,
    seconds: float | None = None,
    recorder: "Recorder | None" = None,
) -> None:
    """Play a scene in a window until it is closed, or for `seconds`.

    With `screenshot`, there is no window: the scripted player walks for `seconds`, and a picture is saved.
    """
    if screenshot is not None:
        check_picture_path(Path(screenshot))
    demo = Demo(scene, PICTURE_SIZE if screenshot else WINDOW_SIZE, offscreen=screenshot is not None)
    try:
        if recorder is not None:
            demo.record_with(recorder)
            recorder.check_room(seconds or 0)
        if screenshot is None:
            demo.run(seconds)
        else:
            demo.fast_forward(seconds or 0)
            save_picture(demo.app, Path(screenshot))
    finally:
        demo.inspector.destroy()


class Demo:
    """A game with its stage, HUD, inspector and keys."""

    def __init__(self, scene: Scene, size: tuple[int, int] = WINDOW_SIZE, offscreen: bool = False) -> None:
        gc.disable()  # loading makes a million objects that all stay, and collecting would go over them often
        try:
            self.game = scene.build_game()  # first, so that a bad scene opens no window
            self.app = open_app(f"guard3d: {scene.title}", size, offscreen)
            self.root, self.font = core_root(self.app.render, URSINA), load_font()
            self.stage, self.hud = self._show(self.game)
            self.findings = Findings(self.game, self.root)
        finally:
            gc.freeze()
            gc.enable()
        self.clock = Clock()
        self.is_running = True
        self._recorder: Recorder | None = None
        self.on_frame: list[Callable[[float], object]] = []  # called with each frame's simulated seconds
        self.keyboard = Keyboard(self.app, self.stage)
        self.keyboard.actions["r"] = lambda: self.game.restart()
        self.keyboard.actions["h"] = lambda: self.findings.toggle_heat()
        self.keyboard.actions["g"] = lambda: self.findings.toggle_ghost()
        self.keyboard.actions["escape"] = lambda: self.inspector.ask_to_quit(self.quit)
        self.app.exitFunc, self.app.finalizeExit = self.quit, lambda: None  # so that `run` returns

    @cached_property
    def inspector(self) -> "Inspector":
        """Made on first use: the scene is on screen while ImGui loads."""
        from guard3d.inspector.inspector import Inspector
        from guard3d.scene.document import SceneDocument

        document = SceneDocument(self.game.scene)
        document.on_reload = self._reload
        inspector = Inspector(self.app, self.game.world, self.root, self.clock, self.game.apply, document)
        inspector.viewpoint.is_cut_away = lambda point: self.stage.cutaway.removes(point)
        return inspector

    def run(self, seconds: float | None = None) -> None:
        """Draw frames until the window is closed, or for this long."""
        self.stage.update(0, covered=USUAL_PANEL_WIDTH)
        self.hud.update(0, USUAL_PANEL_WIDTH)
        self.app.step()
        start = before = time.perf_counter()
        while self.is_running and (seconds is None or before - start < seconds):
            now = time.perf_counter()
            self.frame(now - before)
            self.app.step()
            before = now

    def record_with(self, recorder: "Recorder") -> None:
        """Call it before the first tick."""
        self._recorder = recorder
        recorder.on_stop = lambda problem: self.inspector.editor.tell(problem, is_error=True)
        recorder.follow(self.game)

    def quit(self) -> None:
        self.is_running = False

    def frame(self, dt: float) -> None:
        """All the work of a frame that took `dt` seconds, short of rendering it."""
        dt, clock, tick_dt = min(dt, LONGEST_FRAME), self.clock, self.game.world.dt
        self.keyboard.move_camera(dt)
        self.findings.update()
        ticks = clock.ticks_for(dt, tick_dt)
        for tick in range(ticks):
            if tick == ticks - 1:
                self.stage.before_tick()
            self._tick(self.keyboard.controls())
        self._draw(ticks * tick_dt if clock.paused else dt * clock.time_scale, clock.blend, dt)
        self.inspector.update()

    def fast_forward(self, seconds: float) -> None:
        """Let the scripted player walk for this long, and render only the end."""
        world = self.game.world
        for ticks_left in reversed(range(round(seconds / world.dt))):
            self._tick(None)
            if ticks_left == POSED_TICKS:
                self._draw(1.0, 1.0, 1.0)  # so that an old blow does not flash as if it were new
            elif ticks_left < POSED_TICKS:
                self._draw(world.dt, 1.0, world.dt)
        self.inspector.editor.select_nearest()
        for _ in range(LAYOUT_FRAMES):
            self._draw(0.0, 1.0, LONGEST_FRAME)
            self.inspector.update()
        self.app.step()

    def _tick(self, controls: Controls | None) -> None:
        self.inspector.log(self.game.step(self.findings.steer(controls)))

    def _draw(self, dt: float, blend: float, real_dt: float) -> None:
        covered = self.inspector.panel_width
        self.stage.update(dt, blend, covered, real_dt)
        for callback in self.on_frame:
            callback(dt)
        self.hud.hint = "Paused" if self.clock.paused else self.findings.hint or within_reach(self.game)
        self.hud.update(dt, covered)

    def _show(self, game: Game) -> tuple[Stage, Hud]:
        keys = [*(PLAYER_KEYS if game.player else [("WASD", "pan")]), *CAMERA_KEYS]
        keys += [("R", "restart"), *FINDINGS_KEYS, ("F1", "inspector")]
        return Stage(self.app, self.root, game, self.font), Hud(self.app.win, game, self.font, keys)

    def _reload(self, scene: Scene) -> None:
        """The scene's file has changed. If it cannot be built, this raises and the old game runs on."""
        self.game, old_camera = scene.build_game(), self.stage.camera
        if self._recorder is not None:
            self._recorder.follow(self.game)
        self.stage.destroy()
        self.hud.destroy()
        self.findings.destroy()
        self.stage, self.hud = self._show(self.game)
        self.findings = Findings(self.game, self.root)
        self.keyboard.stage = self.stage
        self.stage.camera.turn_like(old_camera)
        self.inspector.set_world(self.game.world, self.game.apply)
        self._draw(0.0, 1.0, 0.0)
