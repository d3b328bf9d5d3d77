"""What `play` and `simulate` do, apart from their options."""

import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from guard3d.cli.terminal import note, say
from guard3d.event_text import describe

if TYPE_CHECKING:
    from guard3d.game.game import Game
    from guard3d.recording.recorder import Recorder

DEFAULT_SECONDS = 60.0


def simulate_scene(name: str, seconds: float, as_json: bool = False, record: Path | None = None) -> None:
    with _importing():
        from guard3d.scene.loading import load_scene

    with _recording(record) as recorder:
        game = load_scene(name).build_game()
        if recorder is not None:
            recorder.follow(game)
            recorder.check_room(seconds)
        _run_headless(game, seconds, as_json)


def play_scene(
    name: str, screenshot: Path | None = None, seconds: float | None = None, record: Path | None = None
) -> None:
    with _importing():
        from guard3d.scene.loading import load_scene

        scene = load_scene(name)

    cause = "No display found"
    if screenshot is not None or may_have_display():
        with _importing():
            from guard3d.viewer.play import play
            from guard3d.viewer.window import NoDisplay

        try:
            with _recording(record) as recorder:
                play(scene, screenshot=screenshot, seconds=seconds, recorder=recorder)
            return
        except NoDisplay as error:
            cause = f"No display to use ({error})"
    note(f"{cause}: running {scene.name} headless, with the scripted player.")
    simulate_scene(name, DEFAULT_SECONDS if seconds is None else seconds, record=record)


def may_have_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


@contextmanager
def _recording(path: Path | None) -> Iterator["Recorder | None"]:
    """A recorder, if one is wanted."""
    if path is None:
        yield None
        return
    from guard3d.recording.recorder import Recorder

    recorder = Recorder(path)
    try:
        with recorder:
            yield recorder
    finally:
        if recorder.path != path:
            note(f"{path} is left as it was: this run is recorded in {recorder.path}.")


@contextmanager
def _importing() -> Iterator[None]:
    """Imports make many objects that all stay, and the collector would go over them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _run_headless(game: "Game", seconds: float, as_json: bool) -> None:
    count = 0
    for _ in range(round(seconds / game.world.dt)):
        for event in game.as_dicts(game.step()):
            count += 1
            print(json.dumps(event)) if as_json else say(describe(event))
    if not as_json:
        say(_summary(game, count))


def _summary(game: "Game", events: int) -> str:
    parts = [
        f"{game.scene.name}: {game.world.time:g} s",
        f"guards {len(game.world.guards):,}",
        f"events {events:,}",
    ]
    if game.player is not None:
        parts.append(f"health {game.health:g}/{game.max_health:g}")
    if len(game.shards):
        parts.append(f"shards {game.held.sum()}/{len(game.shards)}")
    if game.attempts > 1:
        parts.append(f"attempt {game.attempts}")
    return ", ".join([*parts, game.outcome] if game.outcome else parts)
