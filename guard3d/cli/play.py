"""guard3d play"""

from typing import Annotated

import typer

from guard3d.cli.options import RecordFile, SceneName, ScreenshotFile, check_seconds
from guard3d.cli.running import play_scene


def play(
    scene: SceneName = "courtyard",
    screenshot: ScreenshotFile = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="N", help="Quit, or take the picture, after this long.", callback=check_seconds),
    ] = None,
    record: RecordFile = None,
) -> None:
    """Play a scene in a window, with the inspector."""
    play_scene(scene, screenshot, seconds, record)
