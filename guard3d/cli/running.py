"""What `play` and `simulate` do, apart from their options."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guard3d.cli.terminal import note

DEFAULT_SECONDS = 60.0


def simulate_scene(name: str, seconds: float, as_json: bool = False, record: Path | None = None) -> None:
    with _importing():
        from guard3d.cli.first_run import compiling
        from guard3d.cli.headless import run_headless
        from guard3d.scene.loading import load_scene

    with compiling():
        run_headless(load_scene(name).build_game(), seconds, as_json)


def play_scene(
    name: str, screenshot: Path | None = None, seconds: float | None = None, record: Path | None = None
) -> None:
    with _importing():
        from guard3d.cli.first_run import compiling
        from guard3d.scene.loading import load_scene

        scene = load_scene(name)

    cause = "No display found"
    if screenshot is not None or sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY"):
        with _importing():
            from guard3d.viewer.play import NoDisplay, play

        try:
            with compiling(draws=True):
                play(scene, screenshot=screenshot, seconds=seconds, record=record)
            return
        except NoDisplay as error:
            cause = f"No display to use ({error})"
    note(f"{cause}: running {scene.name} headless, with the scripted player.")
    simulate_scene(name, DEFAULT_SECONDS if seconds is None else seconds, record=record)


@contextmanager
def _importing() -> Iterator[None]:
    """Imports make many objects that all stay, and the collector would go over them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
