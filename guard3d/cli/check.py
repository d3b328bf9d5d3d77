"""guard3d check"""

import json
from typing import Annotated

import typer

from guard3d.cli.options import SceneName
from guard3d.cli.terminal import say


def check(
    scene: SceneName,
    as_json: Annotated[bool, typer.Option("--json", help="Print the problems as a JSON list.")] = False,
) -> None:
    """Find what cannot be reached, narrow doorways, and a start in view."""
    from guard3d.analysis import problems

    found = problems.check(scene)
    if as_json:
        print(json.dumps([problem.as_dict() for problem in found]))
    else:
        for problem in found:
            say(f"{scene}: {problem}")
        say(f"{scene}: {len(found) or 'no'} problem{'' if len(found) == 1 else 's'} found")
    raise typer.Exit(1 if found else 0)
