"""guard3d simulate"""

from typing import Annotated

import typer

from guard3d.cli.options import RecordFile, SceneName, check_seconds
from guard3d.cli.running import DEFAULT_SECONDS, simulate_scene


def simulate(
    scene: SceneName,
    seconds: Annotated[
        float, typer.Option(metavar="N", help="How long to simulate.", callback=check_seconds)
    ] = DEFAULT_SECONDS,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    record: RecordFile = None,
) -> None:
    """Run a scene with no window, and print what happens."""
    simulate_scene(scene, seconds, as_json, record)
