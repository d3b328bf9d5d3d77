"""Reads a level's file, whichever kind it is, and judges its floor."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Floats
from guard3d.checks import as_flag
from guard3d.errors import Guard3DError
from guard3d.formats import Model, read_model
from guard3d.formats.tiled import TILED_SUFFIXES, read_tiled
from guard3d.geometry.mesh import TriangleMesh, join, merged
from guard3d.level.double_sided import missing_floors
from guard3d.level.floor_check import NO_FLOOR, floor_problem
from guard3d.level.parts import MATERIALS
from guard3d.navigation.settings import BakeSettings


class FloorVerdict(NamedTuple):
    """What to say when a level is baked. None is no complaint."""

    before_baking: str | None = None
    if_no_floor: str | None = None


class LevelMeshes(NamedTuple):
    solid: TriangleMesh
    glass: TriangleMesh = join([])
    foliage: TriangleMesh = join([])


def level_meshes(model: Model) -> LevelMeshes:
    """A model's triangles by what they block. Markers block nothing, and are left out."""
    meshes = []
    for kind in MATERIALS:
        found = [
            (each, owner)
            for owner, node in enumerate(model.nodes)
            for each in node.surfaces
            if each.kind == kind
        ]
        mesh = merged(surface.mesh for surface, _ in found)
        owners = [owner if surface.material.is_double_sided else -1 for surface, owner in found]
        if kind != "foliage" and max(owners, default=-1) >= 0:
            twins = missing_floors(
                mesh, np.repeat(owners, [len(surface.mesh.triangles) for surface, _ in found])
            )
            mesh = mesh._replace(triangles=np.concatenate([mesh.triangles, twins])) if len(twins) else mesh
        meshes.append(mesh)
    return LevelMeshes(*meshes)


def read_level_file(
    path: Path,
    settings: BakeSettings,
    scale: float,
    up: str,
    check_floor: bool,
    wall_layers: Sequence[str] | str | None,
    tile_size: float,
    wall_height: float,
) -> tuple[LevelMeshes, dict[str, Floats], FloorVerdict]:
    """The file's triangles, its routes, and the verdict on its floor."""
    if path.suffix.lower() in TILED_SUFFIXES:
        _refuse_options(path, "model files", scale=(scale, 1), up=(up, "y"))
        mesh, routes = read_tiled(path, wall_layers, tile_size, wall_height)
        return LevelMeshes(mesh), routes, FloorVerdict()
    _refuse_options(
        path,
        "Tiled maps",
        wall_layers=(wall_layers, None),
        tile_size=(tile_size, 1),
        wall_height=(wall_height, 3),
    )
    meshes = level_meshes(read_model(path, scale, up, for_drawing=False))
    if not as_flag(check_floor, "check_floor"):
        return meshes, {}, FloorVerdict()
    mesh = merged([meshes.solid, meshes.glass])
    problem = floor_problem(mesh, settings, scale, up)
    # A lone wall or prop may be wanted for sight alone, so it is refused only when it is baked.
    if problem and len(mesh.vertices) and np.ptp(mesh.vertices, axis=0).min() >= settings.agent_height:
        raise Guard3DError(f"{path}: {problem}")
    return meshes, {}, FloorVerdict(problem and f"{path}: {problem}", f"{path}: {NO_FLOOR}")


def _refuse_options(path: Path, kind: str, **given_and_default: tuple[Any, Any]) -> None:
    for name, (given, default) in given_and_default.items():
        if not np.array_equal(given, default):
            raise Guard3DError(f"{path}: {name} is only for {kind}")
