"""The list of commands. Each imports what is heavy only when it runs, so that --help is quick."""

from typing import Annotated

import typer

from guard3d.cli.analyze import analyze
from guard3d.cli.check import check
from guard3d.cli.new import new
from guard3d.cli.play import play
from guard3d.cli.precompile import precompile
from guard3d.cli.replay import replay
from guard3d.cli.simulate import simulate

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # rich would read "[red]" in a file name as markup
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in play, simulate, check, analyze, replay, new, precompile:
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
