"""The demo's loop: input, ticks, drawing."""

import time
from collections.abc import Callable
from pathlib import Path

from guard3d.inspector.clock import LONGEST_FRAME, Clock
from guard3d.scene.game import Game
from guard3d.scene.reach import ARM, crossings_from, door_within, lamp_within
from guard3d.scene.scene import Scene
from guard3d.viewer.hud import Hud
from guard3d.viewer.keyboard import CAMERA_KEYS, PLAYER_KEYS, Keyboard
from guard3d.viewer.stage import Stage
from guard3d.viewer.window import check_picture_path, load_font, open_app, save_picture

POSED_TICKS = 20  # before a screenshot, enough for joints and doors to settle
LAYOUT_FRAMES = 3  # the inspector sizes its panels from the frame before


def play(
    scene: Scene, screenshot: Path | None = None, seconds: float | None = None, record: Path | None = None
) -> None:
    """Play a scene in a window until it is closed, or for `seconds`.

    With `screenshot`, there is no window: the scripted player walks for `seconds`, and a picture is saved.
    """
    if screenshot is not None:
        check_picture_path(Path(screenshot))
    demo = Demo(scene, offscreen=screenshot is not None)
    if screenshot is None:
        demo.run(seconds)
    else:
        demo.fast_forward(seconds or 0)
        save_picture(demo.app, Path(screenshot))


class Demo:
    """A game, its stage, its HUD and its keys. `frame` does all the work of one frame but the drawing."""

    def __init__(self, scene: Scene, offscreen: bool = False) -> None:
        self.game = scene.build_game()  # first, so that a bad scene opens no window
        self.app = open_app(f"guard3d: {scene.title}", offscreen)
        self.clock = Clock()
        self.is_running = True
        self.on_frame: list[Callable[[float], object]] = []  # called with each frame's simulated seconds
        self._font = load_font()
        self.stage, self.hud = self._show(self.game)
        self.keyboard = Keyboard(self.app, self.stage)
        self.keyboard.actions |= {"r": lambda: self.game.restart(), "escape": self.quit}

    def run(self, seconds: float | None = None) -> None:
        """Draw frames until the window is closed, or for this long."""
        self.frame(0)
        self.app.step()
        start = before = time.perf_counter()
        while self.is_running and (seconds is None or before - start < seconds):
            now = time.perf_counter()
            self.frame(now - before)
            self.app.step()
            before = now

    def quit(self) -> None:
        self.is_running = False

    def frame(self, dt: float) -> None:
        dt = min(dt, LONGEST_FRAME)
        self.keyboard.move_camera(dt)
        for ticks_left in reversed(range(self.clock.ticks_for(dt, self.game.world.dt))):
            if not ticks_left:
                self.stage.before_tick()
            self.game.step(self.keyboard.controls())
        self._draw(0.0 if self.clock.paused else dt * self.clock.time_scale, self.clock.blend, dt)

    def fast_forward(self, seconds: float) -> None:
        """Let the scripted player walk for this long, and draw only the end."""
        dt = self.game.world.dt
        for ticks_left in reversed(range(round(seconds / dt))):
            self.game.step()
            if ticks_left < POSED_TICKS:
                self._draw(dt, 1.0, dt)
        for _ in range(LAYOUT_FRAMES):
            self._draw(0.0, 1.0, LONGEST_FRAME)
            self.app.step()

    def _draw(self, dt: float, blend: float, real_dt: float) -> None:
        covered = 0
        self.stage.update(dt, blend, covered, real_dt)
        for callback in self.on_frame:
            callback(dt)
        self.hud.hint = "Paused" if self.clock.paused else _within_reach(self.game)
        self.hud.update(dt, covered)

    def _show(self, game: Game) -> tuple[Stage, Hud]:
        keys = [
            *(PLAYER_KEYS if game.player else [("WASD", "pan")]),
            *CAMERA_KEYS,
            ("R", "restart"),
            ("F1", "inspector"),
        ]
        return Stage(self.app, game, self._font), Hud(self.app.win, game, self._font, keys)


def _within_reach(game: Game) -> str:
    """What the use key would do now."""
    if game.player is None or game.player_link or game.outcome:
        return ""
    level, feet = game.world.level, tuple(game.player.position)
    if crossings := crossings_from(level, feet):
        return f"E: take the {crossings[0].kind}"
    if door := door_within(level, feet, ARM):
        return f"E: {'close' if door.is_open else 'open'} the door"
    if lamp := lamp_within(level, feet):
        return f"E: switch the lamp {'off' if lamp.on else 'on'}"
    return ""
