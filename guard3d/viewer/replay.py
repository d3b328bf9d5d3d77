"""The replay window: a recording on the stage, with a timeline and a read-only inspector."""

import time
from bisect import bisect_right
from pathlib import Path

from guard3d.draw.axes import URSINA, core_root
from guard3d.inspector.clock import LONGEST_FRAME, Clock
from guard3d.inspector.event_log import MOST_LINES
from guard3d.inspector.inspector import Inspector
from guard3d.recording.recording import Recording
from guard3d.viewer.hud import Hud
from guard3d.viewer.keyboard import Keyboard
from guard3d.viewer.play import LAYOUT_FRAMES
from guard3d.viewer.stage import Stage
from guard3d.viewer.timeline import HEIGHT, Timeline
from guard3d.viewer.understudies import ShownGame
from guard3d.viewer.window import (
    PICTURE_SIZE,
    WINDOW_SIZE,
    check_picture_path,
    load_font,
    open_app,
    save_picture,
)

SETTLED = 1.0  # seconds in which joints, doors and flashes come to rest


def replay(recording: Recording, screenshot: Path | None = None, seconds: float | None = None) -> None:
    """Show a recording until the window is closed: playing from its start, or paused at `seconds`.

    With `screenshot`, there is no window, and a picture of that moment is saved.
    """
    if screenshot is not None:
        check_picture_path(Path(screenshot))
    viewer = Replay(recording, PICTURE_SIZE if screenshot else WINDOW_SIZE, offscreen=screenshot is not None)
    try:
        if seconds is not None or screenshot is not None:
            viewer.timeline.go_to(recording.tick_at(seconds or 0))
            viewer.frame(0)
            viewer.inspector.editor.select_nearest()
        if screenshot is None:
            viewer.run()
        else:
            for _ in range(LAYOUT_FRAMES):
                viewer.frame(LONGEST_FRAME)
            viewer.app.step()
            save_picture(viewer.app, Path(screenshot))
    finally:
        viewer.inspector.destroy()


class Replay:
    def __init__(
        self, recording: Recording, size: tuple[int, int] = WINDOW_SIZE, offscreen: bool = False
    ) -> None:
        self.recording, self.clock = recording, Clock()
        self.game = ShownGame(recording, recording.takes[0])  # first, so that a bad file opens no window
        self.timeline = Timeline(recording, self.clock, self._ask_for)
        self.app = open_app(f"guard3d: {recording.path.name}", size, offscreen)
        self.root, self.font = core_root(self.app.render, URSINA), load_font()
        self._set_stage()
        world = self.game.as_game().world
        self.inspector = Inspector(self.app, world, self.root, self.clock, read_only=True)
        self.inspector.viewpoint.is_cut_away = lambda point: self.stage.cutaway.removes(point)
        self.inspector.add_strip(HEIGHT, self.timeline.draw)
        self.keyboard = Keyboard(self.app, self.stage)
        self._bind_keys()
        self.is_running = True
        self._asked: tuple[int, str | None] | None = (0, None)
        self._logged = -1
        self.app.exitFunc, self.app.finalizeExit = self.quit, lambda: None  # so that `run` returns

    def run(self) -> None:
        before = time.perf_counter()
        while self.is_running:
            now = time.perf_counter()
            self.frame(now - before)
            self.app.step()
            before = now

    def quit(self) -> None:
        self.is_running = False

    def frame(self, dt: float) -> None:
        """All the work of a frame that took `dt` seconds, short of rendering it."""
        dt, clock, last = min(dt, LONGEST_FRAME), self.clock, self.recording.last_tick
        self.keyboard.move_camera(dt)
        shown, tick_dt = self.game.world.tick, self.game.world.dt
        (tick, guard), self._asked = self._asked or (shown, None), None
        tick = self.timeline.tick = min(tick + clock.ticks_for(dt, tick_dt), last)
        clock.paused |= tick == last
        if tick != shown:
            self._show(max(tick - 1, self.recording.take_of(tick).first_tick))
            self.stage.before_tick()
            self._show(tick)
        if guard in self.game.world.moment.cast.rows:
            self.inspector.editor.select_named(guard)
        self._update_log(tick)
        passed = dt * clock.time_scale
        if clock.paused:
            passed = (tick - shown) * tick_dt if 0 <= tick - shown <= 1 else SETTLED
        self.stage.update(passed, clock.blend, self.inspector.panel_width, dt)
        self.hud.update(passed, self.inspector.panel_width)
        self.inspector.update()

    def _ask_for(self, tick: int, guard: str | None) -> None:
        """It is shown in the next frame: the inspector may be in the middle of drawing this one."""
        self._asked, self.timeline.tick = (tick, guard), tick

    def _show(self, tick: int) -> None:
        if (take := self.recording.take_of(tick)) is not self.game.take:
            self.game, old_camera = ShownGame(self.recording, take), self.stage.camera
            self.stage.destroy()
            self.hud.destroy()
            self._set_stage()
            self.keyboard.stage = self.stage
            self.stage.camera.turn_like(old_camera)
            self.inspector.set_world(self.game.as_game().world)
            self._logged = -1
        self.game.show(tick)

    def _set_stage(self) -> None:
        game = self.game.as_game()
        self.stage = Stage(self.app, self.root, game, self.font)
        self.hud = Hud(self.app.win, game, self.font, [("Space", "play"), ("F1", "timeline and inspector")])
        self.hud.is_discreet = True

    def _update_log(self, tick: int) -> None:
        if (count := bisect_right(self.timeline.ticks, tick)) != self._logged:
            self._logged = count
            self.inspector.show_log(self.timeline.lines[max(count - MOST_LINES, 0) : count])

    def _bind_keys(self) -> None:
        from ursina import held_keys

        timeline = self.timeline

        def step(way: int) -> None:
            ticks = round(1 / self.game.world.dt) if held_keys["shift"] else 1
            timeline.go_to(timeline.tick + way * ticks)

        self.keyboard.actions |= {
            "space": timeline.play_or_pause,
            **dict.fromkeys(("left arrow", "left arrow hold"), lambda: step(-1)),
            **dict.fromkeys(("right arrow", "right arrow hold"), lambda: step(1)),
            "up arrow": lambda: timeline.skip(-1),
            "down arrow": lambda: timeline.skip(1),
            "home": lambda: timeline.go_to(0),
            "end": lambda: timeline.go_to(self.recording.last_tick),
            "r": timeline.play_again,
            "escape": self.quit,
        }
