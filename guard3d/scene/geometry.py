"""The static shapes of a scene: those that its files hold, and those that its text describes."""

from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Vector
from guard3d.errors import Guard3DError
from guard3d.formats import Model, read_model
from guard3d.formats.model import Surface
from guard3d.formats.references import noting_files
from guard3d.formats.tiled import TILED_SUFFIXES, read_tiled
from guard3d.geometry.grid import read_grid
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box
from guard3d.level.loading import LevelMeshes, level_meshes
from guard3d.level.parts import MATERIALS
from guard3d.scene.parsing import blaming, entry
from guard3d.scene.spec import LevelSpec, ModelSpec
from guard3d.scene.things import Thing, is_tagged, take_things, with_unique_names

_LINEAR = (".gltf", ".glb")  # the formats whose colours are amounts of light


class Geometry(NamedTuple):
    """All that a scene reads from other files. With this and its text, a scene needs no files."""

    # What is solid in level.mesh if there is one, then in each [[level.model]]. If any has glass or foliage,
    # the glass of each follows, and then the foliage of each.
    meshes: tuple[TriangleMesh, ...]
    routes: dict[str, list[Vector]]  # the named lines of a Tiled map
    things: tuple[Thing, ...] = ()  # what is tagged in the models
    named_files: tuple[Path, ...] = ()  # the buffers, materials and tilesets that those files name


class Piece(NamedTuple):
    """A part of the level that never moves."""

    mesh: TriangleMesh
    colour: Vector | None  # red, green and blue from 0 to 1
    material: str


class DrawnPiece(NamedTuple):
    mesh: TriangleMesh
    colour: Vector | None
    material: str
    surface: Surface | None = None  # how its model says that it looks, with colours as a screen shows them


def read_geometry(level: LevelSpec, folder: Path) -> Geometry:
    meshes, routes, things = [], {}, []
    with blaming("level"):
        refuse_unused_keys(level)
    with noting_files() as named_files:
        for index, table in enumerate(model_tables(level), -(level.mesh is not None)):
            with blaming("level.mesh" if table is level else entry("level.model", index)):
                if table is level and _is_tiled(level):
                    path = folder / str(level.mesh)
                    mesh, lines = read_tiled(path, level.wall_layers, level.tile_size, level.wall_height)
                    routes = {name: [(x, y, z) for x, y, z in lines[name].tolist()] for name in lines}
                    meshes.append(LevelMeshes(mesh))
                else:
                    scenery, found = read_scenery(table, folder, for_drawing=False)
                    meshes.append(level_meshes(scenery))
                    things += found
    kinds = len(MATERIALS) if any(len(mesh.triangles) for each in meshes for mesh in each[1:]) else 1
    by_kind = tuple(each[kind] for kind in range(kinds) for each in meshes)
    return Geometry(by_kind, routes, with_unique_names(things), tuple(named_files))


def read_scenery(table: LevelSpec | ModelSpec, folder: Path, for_drawing: bool) -> tuple[Model, list[Thing]]:
    """The model that a table names, less the doors, crates and markers that it gives the scene as things."""
    model = read_model(folder / str(table.mesh), table.scale, table.up, for_drawing=for_drawing)
    return take_things(model) if (is_tagged(model) if table.tags is None else table.tags) else (model, [])


def model_tables(level: LevelSpec) -> list[LevelSpec | ModelSpec]:
    """The tables that name a file, in the order of `Geometry.meshes`."""
    return [*([level] if level.mesh is not None else []), *level.model]


def static_pieces(level: LevelSpec, geometry: Geometry) -> list[Piece]:
    pieces = []
    for (own, table), mesh in zip(product(MATERIALS, model_tables(level)), geometry.meshes, strict=False):
        material = getattr(table, "material", "solid")
        if len(mesh.triangles):
            pieces.append(Piece(mesh, table.colour, own if material == "solid" else material))
    if level.grid is not None:
        with blaming("level.grid"):
            pieces.append(
                Piece(read_grid(level.grid, level.tile_size, level.wall_height), level.colour, "solid")
            )
    pieces += [
        Piece(Box(box.low, box.high, box.yaw).mesh(), box.colour, box.material)
        for box in level.box
        if not box.movable
    ]
    pieces += [
        Piece(Box(ramp.low, ramp.high, ramp.yaw).ramp(ramp.rises), ramp.colour, "solid")
        for ramp in level.ramp
    ]
    return pieces


def drawn_pieces(level: LevelSpec, geometry: Geometry, folder: Path) -> list[DrawnPiece]:
    """The static pieces, but a model as its designer made it look, if its file is there and unchanged."""
    tables, meshes, pieces = model_tables(level), list(geometry.meshes), []
    for index, table in enumerate(tables):
        own: Any = meshes[index :: len(tables)]
        if (table is level and _is_tiled(level)) or not (shown := _shown_surfaces(table, folder, own)):
            continue
        material, is_linear = getattr(table, "material", "solid"), str(table.mesh).lower().endswith(_LINEAR)
        for each in shown:
            looks = None if table.colour else _as_srgb(each) if is_linear else each
            kind = each.kind if material == "solid" else material
            pieces.append(DrawnPiece(each.mesh, table.colour, kind, looks))
        meshes[index :: len(tables)] = [each._replace(triangles=each.triangles[:0]) for each in own]
    rest = static_pieces(level, geometry._replace(meshes=tuple(meshes)))
    return pieces + [DrawnPiece(*piece) for piece in rest]


def _shown_surfaces(table: LevelSpec | ModelSpec, folder: Path, expected: Any) -> list[Surface]:
    """Those for collisions alone are left out, unless there are no others."""
    try:
        model = read_scenery(table, folder, for_drawing=True)[0]
    except Guard3DError:
        return []
    found: Any = level_meshes(model)
    if not all(map(np.array_equal, chain(*found), chain(*expected))):
        return []
    surfaces = [(node.role, each) for node in model.nodes for each in node.surfaces if each.kind != "marker"]
    return [each for role, each in surfaces if role != "colonly"] or [each for _, each in surfaces]


def _as_srgb(surface: Surface) -> Surface:
    red, green, blue = np.power(np.clip(surface.material.colour, 0, 1), 1 / 2.2).tolist()
    colours = None if surface.colours is None else surface.colours.clip(0, 1) ** (1 / 2.2)
    return surface._replace(material=replace(surface.material, colour=(red, green, blue)), colours=colours)


def has_model(level: LevelSpec) -> bool:
    return level.mesh is not None and not _is_tiled(level)


def _is_tiled(level: LevelSpec) -> bool:
    return level.mesh is not None and level.mesh.lower().endswith(TILED_SUFFIXES)


def refuse_unused_keys(level: LevelSpec) -> None:
    """A `scale` beside a grid would do nothing, and its author would not know."""
    is_model, has_tiles = has_model(level), _is_tiled(level) or level.grid
    for key, applies, subject in (
        ("scale", is_model, "a model file; a grid or Tiled map takes tile_size"),
        ("up", is_model, "a model file"),
        ("tags", is_model, "a model file"),
        ("tile_size", has_tiles, "a grid or Tiled map; a model file takes scale"),
        ("wall_height", has_tiles, "a grid or Tiled map"),
        ("wall_layers", _is_tiled(level), "a Tiled map"),
    ):
        if not applies and getattr(level, key) != LevelSpec.model_fields[key].default:
            raise Guard3DError(f"{key} applies only to {subject}")
