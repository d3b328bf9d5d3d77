"""Tiled maps as levels: columns run along x, rows along z, and the first cell's corner is at 0."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Bools, Floats
from guard3d.checks import as_choice, as_points
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, as_path, reading
from guard3d.formats.references import TEMPLATE, referenced_file
from guard3d.formats.tiled_documents import Document, filled_cells, read_document, read_template
from guard3d.geometry.grid import MAX_CELLS, as_cell_size, check_cell_count, floor_mesh, wall_mesh
from guard3d.geometry.mesh import TriangleMesh, as_mesh, check_triangle_count, join
from guard3d.geometry.shapes import fence, prism

TILED_SUFFIXES = (".tmx", ".tmj", ".json")
MAX_CELLS_IN_ALL_LAYERS = 12 * MAX_CELLS

_SQUARE = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
_TURNS = np.linspace(0, 2 * math.pi, 24, endpoint=False)
_CIRCLE = (np.column_stack([np.sin(_TURNS), np.cos(_TURNS)]) + 1) / 2


class _Layer(NamedTuple):
    document: Document
    path: tuple[str, ...]  # the names of its groups, and then its own
    offset: Floats  # in cells, its groups' included

    def is_called(self, name: str) -> bool:
        """By its own name, by a group's, or by a path such as "ground/walls"."""
        return f"/{name}/" in f"/{'/'.join(self.path)}/"


def read_tiled(
    path: FilePath,
    wall_layers: Sequence[str] | str | None = None,
    tile_size: float = 1.0,
    wall_height: float = 3.0,
) -> tuple[TriangleMesh, dict[str, Floats]]:
    """The floor and walls of a map, and the polylines and polygons of its other layers as routes by name."""
    path = as_path(path)
    with reading(path, "Tiled map"):
        tiled = _Map(path, *as_cell_size(tile_size, wall_height))
        walls = tiled.choose_walls(wall_layers)
        meshes, count = [tiled.floor()], 0
        for layer in walls:
            for mesh in tiled.walls(layer):
                meshes.append(mesh)
                check_triangle_count(count := count + len(mesh.triangles))
        others = [layer for layer in tiled.layers if not any(layer is wall for wall in walls)]
        return as_mesh(*join(meshes)), tiled.routes(others)


class _Map:
    def __init__(self, path: Path, tile_size: float, wall_height: float) -> None:
        self._document = document = read_document(path)
        if not isinstance(document, dict) or "orientation" not in document:
            raise Guard3DError("not a Tiled map")
        if document["orientation"] != "orthogonal":
            raise Guard3DError(f"the map is {brief(document['orientation'])}; only orthogonal maps are read")
        self._pixels = _pair(document, "tilewidth", "tileheight")
        if not self._pixels.min() >= 1:
            raise Guard3DError("the map's tilewidth and tileheight must be at least 1")
        self._is_infinite = bool(int(document.get("infinite", 0)))
        self._tile_size, self._wall_height = tile_size, wall_height
        self._cells_read = 0
        self._template = cache(lambda name: read_template(referenced_file(path, name, TEMPLATE)))
        self.layers = list(self._layers_in(document, (), np.zeros(2)))

    def choose_walls(self, names: Sequence[str] | str | None) -> list[_Layer]:
        listed = ", ".join(repr("/".join(layer.path)) for layer in self.layers) or "none"
        if names is None:
            usual = [layer for layer in self.layers if "walls" in (p.strip().lower() for p in layer.path)]
            if not usual:
                raise Guard3DError(f"no layer is called 'walls', so set wall_layers; the layers are {listed}")
            return usual
        names = [names] if isinstance(names, str) else names
        if not isinstance(names, list | tuple | set) or not all(isinstance(name, str) for name in names):
            raise Guard3DError(f"wall_layers must be a list of layer names, not {brief(names)}")
        for name in names:
            if not any(layer.is_called(name) for layer in self.layers):
                raise Guard3DError(f"wall_layers names {name!r}, but the layers are {listed}")
        return [layer for layer in self.layers if any(map(layer.is_called, names))]

    def floor(self) -> TriangleMesh:
        """Under the whole map or, if it is infinite, under all that is drawn on it."""
        if self._is_infinite:
            corners = [corner for layer in self.layers for corner in self._drawn_corners(layer)]
            if not corners:
                raise Guard3DError("the map is infinite and nothing is drawn on it")
            low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        else:
            low, high = np.zeros(2), _pair(self._document, "width", "height")
        check_cell_count(*map(math.ceil, high - low))
        return floor_mesh(low, high, self._tile_size)

    def walls(self, layer: _Layer) -> Iterator[TriangleMesh]:
        cells, corner = self._cells(layer)
        yield wall_mesh(cells, corner, self._tile_size, self._wall_height)
        for shape in self._shapes(layer):
            if "template" in shape:
                raise Guard3DError(f"a wall needs the template {shape['template']!r}, which is missing")
            outline = self._outline(shape, layer) * self._tile_size
            if "polyline" in shape:
                yield fence(outline, self._wall_height)
            elif "polygon" in shape:
                yield fence(np.vstack([outline, outline[:1]]), self._wall_height)
            elif "text" not in shape and np.ptp(outline, axis=0).any():
                yield prism(outline, self._wall_height)

    def routes(self, layers: list[_Layer]) -> dict[str, Floats]:
        """A line with no name takes its layer's, and later lines of one name get " 2", " 3" and so on."""
        routes, uses = {}, Counter[str]()
        for layer in layers:
            for shape in self._shapes(layer):
                if "polyline" in shape or "polygon" in shape:
                    name = given = str(shape.get("name") or layer.path[-1])
                    while name in routes:
                        uses[given] += 1
                        name = f"{given} {uses[given] + 1}"
                    points = np.insert(self._outline(shape, layer) * self._tile_size, 1, 0, axis=1)
                    routes[name] = as_points(points, f"route {name!r}")
        return routes

    def _layers_in(self, group: Document, path: tuple[str, ...], offset: Floats) -> Iterator[_Layer]:
        for child in group["layers"]:
            shift = _pair(child, "offsetx", "offsety") / self._pixels
            layer = _Layer(child, (*path, str(child.get("name", ""))), offset + shift)
            kind = as_choice(child["type"], "layer type", ("tilelayer", "objectgroup", "group", "imagelayer"))
            if kind == "group":
                yield from self._layers_in(*layer)
            elif kind != "imagelayer":
                yield layer

    def _cells(self, layer: _Layer) -> tuple[Bools, Floats]:
        """Which cells of a layer hold a tile, and the (column, row) at which they start."""
        chunks = layer.document.get("chunks")
        if layer.document["type"] != "tilelayer" or (self._is_infinite and not chunks):
            return np.zeros((0, 0), bool), layer.offset
        self._count_cells(chunks or [layer.document])
        if not chunks:
            return filled_cells(layer.document, layer.document), layer.offset
        firsts = np.array([(int(chunk["x"]), int(chunk["y"])) for chunk in chunks])
        stops = firsts + np.array([(int(chunk["width"]), int(chunk["height"])) for chunk in chunks])
        corner = firsts.min(axis=0)
        columns, rows = (stops.max(axis=0) - corner).tolist()
        check_cell_count(columns, rows)
        self._count_cells([{"width": columns, "height": rows}])
        cells = np.zeros((rows, columns), bool)
        for chunk, (left, top), (right, bottom) in zip(chunks, firsts - corner, stops - corner, strict=True):
            cells[top:bottom, left:right] |= filled_cells(chunk, layer.document)
        return cells, corner + layer.offset

    def _count_cells(self, blocks: list[Document]) -> None:
        """Compressed layers are tiny, so the size of the file does not bound the work."""
        self._cells_read += sum(abs(int(block["width"]) * int(block["height"])) for block in blocks)
        if self._cells_read > MAX_CELLS_IN_ALL_LAYERS:
            raise Guard3DError(
                f"its layers are over the limit of {MAX_CELLS_IN_ALL_LAYERS:,} cells in all; merge some"
            )

    def _drawn_corners(self, layer: _Layer) -> Iterator[Floats]:
        cells, corner = self._cells(layer)
        if cells.any():
            columns, rows = np.flatnonzero(cells.any(axis=0)), np.flatnonzero(cells.any(axis=1))
            yield from corner + np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)])
        for shape in self._shapes(layer):
            yield from self._outline(shape, layer)

    def _shapes(self, layer: _Layer) -> Iterator[Document]:
        """A layer's objects with their templates filled in. One whose template is missing still names it."""
        for shape in layer.document.get("objects", ()):
            try:
                own = {key: value for key, value in shape.items() if key != "template"}
                yield self._template(shape["template"]) | own if "template" in shape else shape
            except Guard3DError:
                yield shape

    def _outline(self, shape: Document, layer: _Layer) -> Floats:
        """An object's corners, in cells."""
        if "polyline" in shape or "polygon" in shape:
            corners = shape.get("polyline") or shape.get("polygon") or ()
            points = np.array([(float(corner["x"]), float(corner["y"])) for corner in corners]).reshape(-1, 2)
        else:
            unit = _CIRCLE if shape.get("ellipse") else _SQUARE
            anchor = (0, 1) if "gid" in shape else (0, 0)  # a tile object stands on its bottom-left corner
            points = (unit - anchor) * _pair(shape, "width", "height")
        angle = math.radians(float(shape.get("rotation", 0)))
        turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
        return (points @ turn + _pair(shape, "x", "y")) / self._pixels + layer.offset


def _pair(document: Document, first: str, second: str) -> Floats:
    pair = float(document.get(first, 0)), float(document.get(second, 0))
    if not all(abs(value) < 1e12 for value in pair):
        raise Guard3DError(f"{first} and {second} must be finite numbers, not {pair[0]:g} and {pair[1]:g}")
    return np.array(pair)
