"""guard3d play"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from guard3d.cli.options import RecordFile, SceneName, check_seconds
from guard3d.cli.simulate import DEFAULT_SECONDS, simulate
from guard3d.cli.terminal import note


def play(
    scene: SceneName = "courtyard",
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a picture and quit. It needs no display.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="N", help="Quit, or take the picture, after this long.", callback=check_seconds),
    ] = None,
    record: RecordFile = None,
) -> None:
    """Play a scene in a window, with the inspector."""
    from guard3d.progress import compile_progress
    from guard3d.scene.loading import load_scene

    loaded = load_scene(scene)
    if screenshot is None and not _has_display():
        note(f"No display found: running {loaded.name} headless, with the scripted player.")
        simulate(scene, DEFAULT_SECONDS if seconds is None else seconds, record=record)
        return
    with compile_progress():
        from guard3d.viewer.play import play as open_window

        open_window(loaded, screenshot=screenshot, seconds=seconds, record=record)


def _has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))
