"""guard3d new"""

import os
from pathlib import Path
from typing import Annotated

import typer

from guard3d.cli.terminal import say
from guard3d.errors import Guard3DError


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The scene file to write.")],
    level: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="A model file or Tiled map to patrol.")
    ] = None,
    scale: Annotated[float, typer.Option(metavar="N", help="Metres per unit of the model.")] = 1.0,
    up: Annotated[str, typer.Option(metavar="y|z", help="The model's up axis.")] = "y",
    wall_layer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A Tiled layer of walls. Repeat it for more.")
    ] = None,
    check_floor: Annotated[
        bool, typer.Option(help="Refuse a model that seems to need another --scale or --up.")
    ] = True,
) -> None:
    """Write a starter scene that runs at once."""
    from guard3d.formats.model_files import MODEL_SUFFIXES
    from guard3d.formats.tiled import TILED_SUFFIXES
    from guard3d.scene.spec import LevelSpec
    from guard3d.scene.starter import grid_starter, level_starter

    if os.path.lexists(file):
        raise Guard3DError(f"{file} already exists: choose another name")
    if file.suffix.lower() in MODEL_SUFFIXES + TILED_SUFFIXES:
        raise Guard3DError(f"{file} is a level's name: end the scene's in .toml, and give a level as --level")
    given = {"scale": scale, "up": up.lower(), "wall_layers": wall_layer or None, "check_floor": check_floor}
    keys = {key: value for key, value in given.items() if value != LevelSpec.model_fields[key].default}
    if level is None and keys:
        raise Guard3DError("the options that describe a model or map need --level")
    text = grid_starter() if level is None else level_starter(file, level, **keys)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise Guard3DError(f"{file} cannot be written: {error.strerror}") from None
    name = f'"{file}"' if " " in str(file) else file
    say(f"Wrote {file}. Next: guard3d play {name}")
