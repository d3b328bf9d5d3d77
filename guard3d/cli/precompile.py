"""guard3d precompile"""

from pathlib import Path
from typing import Annotated

import typer

from guard3d.cli.terminal import say


def precompile(
    folder: Annotated[
        Path | None, typer.Argument(help="Fill this folder, for any CPU, and not your own cache.")
    ] = None,
) -> None:
    """Compile every kernel now, on all cores, so that no later run has to."""
    from guard3d.kernels import cache, precompile

    precompile.precompile(folder)
    say(f"The kernels are in {folder or cache.cache_folder()}.")
