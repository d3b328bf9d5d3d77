"""The replay window: the demo's view and frame loop, fed by a recording, with a timeline."""

from pathlib import Path
from typing import Any

from guard3d import Guard3DError, Recording, Scene
from guard3d.draw.axes import URSINA, core_root
from guard3d.engine.frame_loop import FrameLoop
from guard3d.inspector.timeline import Timeline
from guard3d.viewer.hud import Keys
from guard3d.viewer.viewer import SETTLED, Viewer
from guard3d.viewer.window import check_picture_path, open_app

_KEYS = [("Space", "play"), ("F1", "timeline and inspector")]
_MORE_KEYS = [
    ("Left, Right", "a tick back or on; with Shift, a second"),
    ("Up, Down", "the mark before, or the next"),
    ("Home, End, R", "the start, the end, or play again"),
    ("Esc", "quit"),
]


def replay(recording: Recording, screenshot: Path | None = None, seconds: float | None = None) -> None:
    """Show a recording until the window is closed: playing from its start, or paused at `seconds`.

    With `screenshot`, there is no window, and a picture of that moment is saved.
    """
    if screenshot is not None:
        check_picture_path(screenshot)
    viewer = Replay(recording, offscreen=screenshot is not None)
    try:
        if seconds is not None or screenshot is not None:
            viewer.timeline.go_to(recording.tick_at(seconds or 0))
            viewer.frame(0)
            viewer.select_nearest()
        viewer.run() if screenshot is None else viewer.take_screenshot(screenshot)
    finally:
        viewer.loop.destroy()


class Replay(Viewer):
    def __init__(
        self, recording: Recording, size: tuple[int, int] | None = None, offscreen: bool = False
    ) -> None:
        self.recording, self._take, self._drawn_tick = recording, recording.takes[0], 0
        self._scene, first = recording.scene(), recording.moment(0)
        self.timeline = timeline = Timeline(recording)
        first.level  # noqa: B018 - built first, so that a bad file opens no window
        app = open_app(f"guard3d: {recording.path.name}", size, offscreen)
        loop = FrameLoop(app, core_root(app.render, URSINA), timeline.step, timeline.moment)
        super().__init__(app, loop, self._scene, first, recording.path.absolute().parent)
        self.inspector = self.open_inspector()
        timeline.show_in(self.inspector, on_seek=loop.jump)
        self.keyboard.actions |= {
            "space": timeline.play_or_pause,
            **dict.fromkeys(("left arrow", "left arrow hold"), lambda: self._nudge(-1)),
            **dict.fromkeys(("right arrow", "right arrow hold"), lambda: self._nudge(1)),
            "up arrow": lambda: timeline.skip(-1),
            "down arrow": lambda: timeline.skip(1),
            "home": lambda: timeline.go_to(0),
            "end": lambda: timeline.go_to(recording.last_tick),
            "r": timeline.play_again,
            "escape": self.quit,
        }

    def keys(self, scene: Scene) -> tuple[Keys, Keys]:
        return _KEYS, _MORE_KEYS

    def draw(self, frame: Any, seconds: float) -> None:
        recording, game = self.recording, frame.game
        if (take := recording.take_of(frame.tick)) is not self._take:
            self._take, self._scene = take, recording.scene(take.number)
            self.show_scene(self._scene, recording.moment(take.first_tick))
        shards, has_player = self._scene.objectives.shards, self._scene.spec.player is not None
        if (len(game.held), game.player is not None, len(frame.targets) > 0) != (
            len(shards),
            *[has_player] * 2,
        ):
            raise Guard3DError(
                f"{recording.path}: the recording is damaged: tick {frame.tick} is not its scene's"
            )
        ticks, self._drawn_tick = frame.tick - self._drawn_tick, frame.tick
        if self.loop.paused:
            seconds = ticks / frame.tick_rate if 0 <= ticks <= 1 else SETTLED
        self.hud.is_discreet = True
        self.draw_game(frame, game, seconds)

    def _nudge(self, way: int) -> None:
        ticks = round(self._take.entry.tick_rate) if self.keyboard.is_down("shift") else 1
        self.timeline.go_to(self.timeline.tick + way * ticks)
