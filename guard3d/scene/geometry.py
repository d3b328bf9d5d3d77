"""The static shapes of a scene: those that its files hold, and those that its text describes."""

from pathlib import Path
from typing import NamedTuple

from guard3d.arrays import Vector
from guard3d.errors import Guard3DError
from guard3d.formats.model_files import read_model
from guard3d.formats.tiled import TILED_SUFFIXES, read_tiled
from guard3d.geometry.grid import read_grid
from guard3d.geometry.mesh import TriangleMesh
from guard3d.scene.parsing import blaming, entry
from guard3d.scene.spec import LevelSpec, ModelSpec


class Geometry(NamedTuple):
    """All that a scene reads from other files. With this and its text, a scene needs no files."""

    meshes: tuple[TriangleMesh, ...]  # level.mesh if there is one, then each [[level.model]]
    routes: dict[str, list[Vector]]  # the named lines of a Tiled map


class Piece(NamedTuple):
    """A part of the level that never moves."""

    mesh: TriangleMesh
    colour: Vector | None  # red, green and blue from 0 to 1
    material: str


def read_geometry(level: LevelSpec, folder: Path) -> Geometry:
    meshes, routes = [], {}
    with blaming("level"):
        _refuse_idle_keys(level)
    with blaming("level.mesh"):
        if _is_tiled(level):
            path = folder / str(level.mesh)
            mesh, lines = read_tiled(path, level.wall_layers, level.tile_size, level.wall_height)
            routes = {name: [(float(x), float(y), float(z)) for x, y, z in lines[name]] for name in lines}
            meshes.append(mesh)
        elif level.mesh is not None:
            meshes.append(read_model(folder / level.mesh, level.scale, level.up))
    for index, model in enumerate(level.model):
        with blaming(entry("level.model", index)):
            meshes.append(read_model(folder / model.mesh, model.scale, model.up))
    return Geometry(tuple(meshes), routes)


def model_tables(level: LevelSpec) -> list[LevelSpec | ModelSpec]:
    """The tables that name a file, in the order of `Geometry.meshes`."""
    return [*([level] if level.mesh is not None else []), *level.model]


def static_pieces(level: LevelSpec, geometry: Geometry) -> list[Piece]:
    pieces = [
        Piece(mesh, table.colour, getattr(table, "material", "solid"))
        for table, mesh in zip(model_tables(level), geometry.meshes, strict=True)
    ]
    if level.grid is not None:
        with blaming("level.grid"):
            pieces.append(
                Piece(read_grid(level.grid, level.tile_size, level.wall_height), level.colour, "solid")
            )
    pieces += [Piece(box.box.mesh(), box.colour, box.material) for box in level.box if not box.movable]
    pieces += [Piece(ramp.box.ramp(ramp.rises), ramp.colour, "solid") for ramp in level.ramp]
    return pieces


def has_model(level: LevelSpec) -> bool:
    return level.mesh is not None and not _is_tiled(level)


def _is_tiled(level: LevelSpec) -> bool:
    return level.mesh is not None and level.mesh.lower().endswith(TILED_SUFFIXES)


def _refuse_idle_keys(level: LevelSpec) -> None:
    """A `scale` beside a grid would do nothing, and its author would not know."""
    is_model, has_tiles = has_model(level), _is_tiled(level) or level.grid
    for key, applies, subject in (
        ("scale", is_model, "a model file; a grid or Tiled map takes tile_size"),
        ("up", is_model, "a model file"),
        ("tile_size", has_tiles, "a grid or Tiled map; a model file takes scale"),
        ("wall_height", has_tiles, "a grid or Tiled map"),
        ("wall_layers", _is_tiled(level), "a Tiled map"),
    ):
        if not applies and getattr(level, key) != LevelSpec.model_fields[key].default:
            raise Guard3DError(f"{key} applies only to {subject}")
