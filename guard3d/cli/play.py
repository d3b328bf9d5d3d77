"""guard3d play"""

from pathlib import Path
from typing import Annotated

import typer

from guard3d.cli.options import RecordFile, SceneName, check_seconds
from guard3d.cli.running import play_scene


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
    play_scene(scene, screenshot, seconds, record)
