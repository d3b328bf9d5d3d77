"""The commands. Each imports what is heavy only when it runs, so that --help is quick."""

import json
from pathlib import Path
from typing import Annotated

import typer

from guard3d.cli.analyze import analyze
from guard3d.cli.new import new
from guard3d.cli.options import RecordFile, SceneName, ScreenshotFile, check_seconds
from guard3d.cli.replay import replay
from guard3d.cli.running import DEFAULT_SECONDS, play_scene, simulate_scene
from guard3d.cli.terminal import say

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # rich would read "[red]" in a file name as markup
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


def precompile(
    folder: Annotated[
        Path | None, typer.Argument(help="Fill this folder, for any CPU, and not your own cache.")
    ] = None,
) -> None:
    """Compile every kernel now, on all cores, so that no later run has to."""
    from guard3d.kernels import cache, precompile

    precompile.precompile(folder)
    say(f"The kernels are in {folder or cache.cache_folder()}.")


def bundle(
    folder: Annotated[Path, typer.Argument(help="A built game's folder of packages.")],
    platform: Annotated[
        str | None,
        typer.Option(metavar="TAG", help="The players' platform, such as win_amd64, if it is not this."),
    ] = None,
) -> None:
    """Copy guard3d into a built game, with its kernels compiled."""
    from guard3d.shipping.bundle import copy_package

    say(f"Wrote {copy_package(folder, platform)}.")


for command in play, simulate, check, analyze, replay, new, precompile, bundle:
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from guard3d.version import __version__

        print(f"guard3d {__version__}")
        raise typer.Exit


@app.callback()
def guard3d(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Guard AI for 3D stealth games. With no command, it plays the courtyard."""
