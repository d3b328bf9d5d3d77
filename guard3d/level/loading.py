"""Reads a level's file, whichever kind it is, and judges its floor."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Floats
from guard3d.checks import as_flag
from guard3d.errors import Guard3DError
from guard3d.formats.model_files import read_model
from guard3d.formats.tiled import TILED_SUFFIXES, read_tiled
from guard3d.geometry.mesh import TriangleMesh
from guard3d.level.floor_check import NO_FLOOR, floor_problem
from guard3d.navigation.settings import BakeSettings


class FloorVerdict(NamedTuple):
    """What to say when a level is baked. None is no complaint."""

    before_baking: str | None = None
    if_no_floor: str | None = None


def read_level_file(
    path: Path,
    settings: BakeSettings,
    scale: float,
    up: str,
    check_floor: bool,
    wall_layers: Sequence[str] | str | None,
    tile_size: float,
    wall_height: float,
) -> tuple[TriangleMesh, dict[str, Floats], FloorVerdict]:
    """The file's triangles, its routes, and the verdict on its floor."""
    if path.suffix.lower() in TILED_SUFFIXES:
        _refuse_options(path, "model files", scale=(scale, 1), up=(up, "y"))
        return *read_tiled(path, wall_layers, tile_size, wall_height), FloorVerdict()
    _refuse_options(
        path,
        "Tiled maps",
        wall_layers=(wall_layers, None),
        tile_size=(tile_size, 1),
        wall_height=(wall_height, 3),
    )
    mesh = read_model(path, scale, up)
    if not as_flag(check_floor, "check_floor"):
        return mesh, {}, FloorVerdict()
    problem = floor_problem(mesh, settings, scale, up)
    # A lone wall or prop may be wanted for sight alone, so it is refused only when it is baked.
    if problem and np.ptp(mesh.vertices, axis=0).min() >= settings.agent_height:
        raise Guard3DError(f"{path}: {problem}")
    return mesh, {}, FloorVerdict(problem and f"{path}: {problem}", f"{path}: {NO_FLOOR}")


def _refuse_options(path: Path, kind: str, **given_and_default: tuple[Any, Any]) -> None:
    for name, (given, default) in given_and_default.items():
        if not np.array_equal(given, default):
            raise Guard3DError(f"{path}: {name} is only for {kind}")
