"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from guard3d.errors import Guard3DError

MAX_SECONDS = 1e7

SceneName = Annotated[
    str,
    typer.Argument(
        metavar="SCENE",
        help="A scene file, a tagged model, or courtyard, keep, sightline, warehouse, embassy or crowd.",
    ),
]
ScreenshotFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save a picture and quit. It needs no display.")
]
RecordFile = Annotated[
    Path | None, typer.Option("--record", metavar="FILE", help="Write a recording, for `guard3d replay`.")
]


def check_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not 0 <= seconds <= MAX_SECONDS:
        raise Guard3DError(f"--seconds must be from 0 to {MAX_SECONDS:,.0f}, not {seconds:g}")
    return seconds
