"""Tiled maps as levels: columns run along x, rows along z, and the first cell's corner is at 0."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np

from guard3d.checks import as_choice, as_points
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, Indices, Reals, as_path, reading
from guard3d.formats.polygons import Polygons, repeated, triangulate
from guard3d.formats.tiled_documents import Document, cell_tiles, pair, read_document
from guard3d.formats.tiled_shapes import SQUARE, Outline, Shapes, drawn_outline
from guard3d.geometry.grid import MAX_CELLS, as_cell_size, check_cell_count, floor_mesh, wall_mesh
from guard3d.geometry.mesh import TriangleMesh, as_mesh, check_triangle_count, join
from guard3d.geometry.shapes import fence

TILED_SUFFIXES = (".tmx", ".tmj", ".json")
MAX_CELLS_IN_ALL_LAYERS = 12 * MAX_CELLS


class _Layer(NamedTuple):
    document: Document
    path: tuple[str, ...]  # the names of its groups, and then its own
    offset: Reals  # in cells, its groups' included

    def is_called(self, name: str) -> bool:
        """By its own name, by a group's, or by a path such as "ground/walls"."""
        return f"/{name}/" in f"/{'/'.join(self.path)}/"


def read_tiled(
    path: FilePath,
    wall_layers: Sequence[str] | str | None = None,
    tile_size: float = 1.0,
    wall_height: float = 3.0,
) -> tuple[TriangleMesh, dict[str, Reals]]:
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
        self._pixels = pair(document, "tilewidth", "tileheight")
        if not self._pixels.min() >= 1:
            raise Guard3DError("the map's tilewidth and tileheight must be at least 1")
        self._is_infinite = bool(int(document.get("infinite", 0)))
        self._tile_size, self._wall_height = tile_size, wall_height
        self._cells_read = 0
        self._shapes = Shapes(path, document, self._pixels)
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
            low, high = np.zeros(2), pair(self._document, "width", "height")
        check_cell_count(*map(math.ceil, high - low))
        return floor_mesh(low, high, self._tile_size)

    def walls(self, layer: _Layer) -> Iterator[TriangleMesh]:
        yield from self._tile_walls(*self._cells(layer))
        for shape in self._objects(layer):
            if "template" in shape:
                raise Guard3DError(f"a wall needs the template {shape['template']!r}, which is missing")
            for points, is_closed in self._shapes.of_object(shape):
                yield _wall(
                    Outline(self._in_cells(points, layer) * self._tile_size, is_closed), self._wall_height
                )

    def _tile_walls(self, tiles: Indices, corner: Reals) -> Iterator[TriangleMesh]:
        """Tiles that fill a cell merge into blocks. Any other shape is made once, and copied to its cells."""
        places = np.flatnonzero(tiles)
        places = places[np.argsort(tiles.take(places), kind="stable")]
        gids, starts = np.unique(tiles.take(places), return_index=True)
        squares = defaultdict[tuple[float, ...], list[Indices]](list)
        for gid, cells in zip(gids.tolist(), np.split(places, starts[1:]), strict=False):
            outlines = [
                Outline(points / self._pixels, is_closed) for points, is_closed in self._shapes.of_cell(gid)
            ]
            if (shift := _whole_cell(outlines)) is not None:
                squares[shift].append(cells)
                continue
            mesh = join(
                _wall(each._replace(points=each.points * self._tile_size), self._wall_height)
                for each in outlines
            )
            check_triangle_count(len(mesh.triangles) * len(cells))
            rows, columns = np.divmod(cells, tiles.shape[1])
            shifts = np.column_stack([columns + corner[0], 0 * rows, rows + corner[1]]) * self._tile_size
            yield repeated(mesh.vertices + shifts[:, None], mesh.triangles)
        for shift, parts in squares.items():
            is_wall = np.zeros(tiles.shape, bool)
            is_wall.put(np.concatenate(parts), True)
            yield wall_mesh(is_wall, corner + shift, self._tile_size, self._wall_height)

    def routes(self, layers: list[_Layer]) -> dict[str, Reals]:
        """A line with no name takes its layer's, and later lines of one name get " 2", " 3" and so on."""
        routes, uses = {}, Counter[str]()
        for layer in layers:
            for shape in self._objects(layer):
                if "polyline" in shape or "polygon" in shape:
                    name = given = str(shape.get("name") or layer.path[-1])
                    while name in routes:
                        uses[given] += 1
                        name = f"{given} {uses[given] + 1}"
                    points = np.insert(
                        self._in_cells(drawn_outline(shape).points, layer) * self._tile_size, 1, 0, axis=1
                    )
                    routes[name] = as_points(points, f"route {name!r}")
        return routes

    def _layers_in(self, group: Document, path: tuple[str, ...], offset: Reals) -> Iterator[_Layer]:
        for child in group["layers"]:
            shift = pair(child, "offsetx", "offsety") / self._pixels
            layer = _Layer(child, (*path, str(child.get("name", ""))), offset + shift)
            kind = as_choice(child["type"], "layer type", ("tilelayer", "objectgroup", "group", "imagelayer"))
            if kind == "group":
                yield from self._layers_in(*layer)
            elif kind != "imagelayer":
                yield layer

    def _cells(self, layer: _Layer) -> tuple[Indices, Reals]:
        """The tile in each cell of a layer, and the (column, row) at which they start."""
        chunks = layer.document.get("chunks")
        if layer.document["type"] != "tilelayer" or (self._is_infinite and not chunks):
            return np.zeros((0, 0), np.int32), layer.offset
        self._count_cells(chunks or [layer.document])
        if not chunks:
            return cell_tiles(layer.document, layer.document), layer.offset
        firsts = np.array([(int(chunk["x"]), int(chunk["y"])) for chunk in chunks])
        stops = firsts + np.array([(int(chunk["width"]), int(chunk["height"])) for chunk in chunks])
        corner = firsts.min(axis=0)
        columns, rows = (stops.max(axis=0) - corner).tolist()
        check_cell_count(columns, rows)
        self._count_cells([{"width": columns, "height": rows}])
        cells = np.zeros((rows, columns), np.uint32)
        for chunk, (left, top), (right, bottom) in zip(chunks, firsts - corner, stops - corner, strict=True):
            cells[top:bottom, left:right] |= cell_tiles(chunk, layer.document)
        return cells, corner + layer.offset

    def _count_cells(self, blocks: list[Document]) -> None:
        """Compressed layers are tiny, so the size of the file does not bound the work."""
        self._cells_read += sum(abs(int(block["width"]) * int(block["height"])) for block in blocks)
        if self._cells_read > MAX_CELLS_IN_ALL_LAYERS:
            raise Guard3DError(
                f"its layers are over the limit of {MAX_CELLS_IN_ALL_LAYERS:,} cells in all; merge some"
            )

    def _drawn_corners(self, layer: _Layer) -> Iterator[Reals]:
        cells, corner = self._cells(layer)
        if cells.any():
            columns, rows = np.flatnonzero(cells.any(axis=0)), np.flatnonzero(cells.any(axis=1))
            yield from corner + np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)])
        for shape in self._objects(layer):
            for outline in self._shapes.of_object(shape) if "gid" in shape else [drawn_outline(shape)]:
                yield from self._in_cells(outline.points, layer)

    def _objects(self, layer: _Layer) -> Iterator[Document]:
        return map(self._shapes.filled_in, layer.document.get("objects", ()))

    def _in_cells(self, points: Reals, layer: _Layer) -> Reals:
        return points / self._pixels + layer.offset


def _wall(outline: Outline, height: float) -> TriangleMesh:
    """A solid over a closed outline of x and z, or a wall of no thickness along an open one."""
    points = outline.points
    if not outline.is_closed or len(points) < 3:
        return fence(points, height)
    (xs, zs), size = (points - points[0]).T, len(points)
    points = points if zs[:-1] @ xs[1:] >= xs[:-1] @ zs[1:] else points[::-1]  # counter-clockwise from above
    vertices, sides = fence(np.vstack([points, points[:1]]), height)
    base = triangulate(Polygons(vertices, np.arange(size), np.array([size])))
    return TriangleMesh(vertices, np.concatenate([sides, base[:, ::-1], base + size + 1], dtype=np.int32))


def _whole_cell(outlines: list[Outline]) -> tuple[float, ...] | None:
    """If they are one square the size of a cell, its corner."""
    if len(outlines) != 1 or not outlines[0].is_closed or outlines[0].points.shape != SQUARE.shape:
        return None
    corner = outlines[0].points.min(axis=0)
    is_square = sorted((outlines[0].points - corner).round(9).tolist()) == sorted(SQUARE.tolist())
    return tuple(corner.round(9).tolist()) if is_square else None
