"""The demo: a game on `Guards`, as anyone's may be."""

import gc
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from guard3d import Event, Frame, Scene
from guard3d.viewer.analysis_view import ANALYSIS_KEYS, AnalysisView
from guard3d.viewer.hud import Keys
from guard3d.viewer.keyboard import PLAYER_KEYS
from guard3d.viewer.viewer import SETTLED, Viewer
from guard3d.viewer.window import check_picture_path, open_app

if TYPE_CHECKING:
    from guard3d.inspector.inspector import Inspector
    from guard3d.recording.recorder import Recorder

POSED_TICKS = 20  # before a screenshot, enough for joints and doors to settle
_PROMPT_KEYS = {"use": "E", "grab": "F"}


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
        check_picture_path(screenshot)
    gc.disable()  # loading makes a million objects that all stay, and collecting would go over them often
    try:
        demo = Demo(scene, offscreen=screenshot is not None, recorder=recorder)
    finally:
        gc.freeze()
        gc.enable()
    try:
        if recorder is not None:
            recorder.check_room(seconds or 0)
        if screenshot is None:
            demo.run(seconds)
        else:
            demo.fast_forward(seconds or 0)
            demo.take_screenshot(screenshot)
    finally:
        demo.guards.destroy()


class Demo(Viewer):
    def __init__(
        self,
        scene: Scene,
        size: tuple[int, int] | None = None,
        offscreen: bool = False,
        recorder: "Recorder | None" = None,
    ) -> None:
        self.game = scene.build_game()  # first, so that a bad scene opens no window
        app = open_app(f"guard3d: {scene.title}", size, offscreen)
        from guard3d.ursina import Guards  # only once `open_app` has silenced the audio

        self.guards = Guards(
            self.game.world, step=self._tick, apply=lambda edit: self.game.apply(edit), auto_update=False
        )
        super().__init__(app, self.guards, scene, Frame(self.game.world))
        self.analysis = AnalysisView(self.game, self.guards.root)
        self.keyboard.actions |= {
            "r": lambda: self.game.restart(),
            "h": lambda: self.analysis.toggle_heat(),
            "g": lambda: self.analysis.toggle_ghost(),
            "escape": lambda: self.inspector.ask_to_quit(self.quit),
        }
        self._recorder = recorder
        if recorder is not None:
            recorder.on_stop = lambda problem: self.inspector.editor.tell(problem, is_error=True)
            recorder.follow(self.game)

    @cached_property
    def inspector(self) -> "Inspector":
        from guard3d.scene.document import SceneDocument

        return self.open_inspector(SceneDocument(self.game.scene, on_reload=self._reload))

    def keys(self, scene: Scene) -> tuple[Keys, Keys]:
        moves = PLAYER_KEYS if scene.spec.player else [("WASD", "pan")]
        grab = [("F", "takedown")] if scene.spec.player and scene.spec.player.takedowns else []
        return [*moves, *grab, ("R", "restart"), *ANALYSIS_KEYS, ("F1", "inspector")], [("Esc", "quit")]

    def run(self, seconds: float | None = None) -> None:
        self.frame(0)
        self.render()
        self.inspector.update()  # only now, so that the scene is on screen while ImGui loads
        super().run(seconds)

    def draw(self, frame: Frame, seconds: float) -> None:
        self.analysis.update()
        prompts = "      ".join(f"{_PROMPT_KEYS[name]}: {words}" for name, words in self.game.prompts.items())
        self.hud.hint = "Paused" if self.guards.paused else self.analysis.hint or prompts
        self.draw_game(frame, self.game.state(), seconds)

    def fast_forward(self, seconds: float) -> None:
        """Let the scripted player walk for this long, and pose the figures only at the end."""
        world, inspector = self.game.world, self.inspector
        for ticks_left in reversed(range(round(seconds / world.dt))):
            inspector.log(self.game.step())
            if ticks_left <= POSED_TICKS:  # the first is long, so that an old blow does not flash as if new
                self._real_dt = SETTLED if ticks_left == POSED_TICKS else world.dt
                self.draw(Frame(world), self._real_dt)
        self.guards.jump()

    def _tick(self) -> list[Event]:
        return self.game.step(self.analysis.steer(self.keyboard.controls()))

    def _reload(self, scene: Scene) -> None:
        """The scene's file has changed. If it cannot be built, this raises and the old game runs on."""
        self.game = scene.build_game()
        if self._recorder is not None:
            self._recorder.follow(self.game)
        self.guards.set_world(self.game.world)
        self.show_scene(scene, frame := Frame(self.game.world))
        self.analysis.destroy()
        self.analysis = AnalysisView(self.game, self.guards.root)
        self.draw(frame, 0.0)
