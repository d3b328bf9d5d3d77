"""The outlines of a Tiled map's objects and tiles, in pixels and where Tiled draws them. y runs down."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from guard3d.checks import as_choice
from guard3d.errors import Guard3DError
from guard3d.formats.files import Reals, reading
from guard3d.formats.references import TEMPLATE, TILESET, referenced_file
from guard3d.formats.tiled_documents import TILE_BITS, Document, is_off, pair, read_document

SQUARE = np.array([(0.0, 0), (0, 1), (1, 1), (1, 0)])

_FLIPS_X, _FLIPS_Y, _SWAPS_AXES = 1 << 31, 1 << 30, 1 << 29
_TURNS = np.linspace(0, 2 * math.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.sin(_TURNS), np.cos(_TURNS)])
_QUARTERS = np.radians([start + step for start in (0, 90, 180, 270) for step in range(0, 91, 15)])
_ARCS = np.column_stack([np.sin(_QUARTERS), np.cos(_QUARTERS)]).round(12)
_ARC_CORNERS = np.repeat([(1, 1), (1, 0), (0, 0), (0, 1)], 7, axis=0)
_ANCHORS = {
    "topleft": (0, 0), "top": (0.5, 0), "topright": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottomleft": (0, 1), "bottom": (0.5, 1), "bottomright": (1, 1), "unspecified": (0, 1),
}  # fmt: skip


class Outline(NamedTuple):
    points: Reals  # (n, 2)
    is_closed: bool = True


class Shapes:
    """The tilesets and templates of one map. Each file is read when it is first needed."""

    def __init__(self, path: Path, document: Document, cell: Reals) -> None:
        self._path, self._cell = path, cell
        self._tilesets = sorted(document.get("tilesets", ()), key=lambda tileset: int(tileset["firstgid"]))
        self._firsts = [int(tileset["firstgid"]) for tileset in self._tilesets]
        self._tileset: Callable[[Path, str], Document] = cache(_read_tileset)
        self._template: Callable[[str], Document | None] = cache(self._read_template)

    def filled_in(self, shape: Document) -> Document:
        """An object with all that its template says. If that is missing, the object still names it."""
        if "template" not in shape or not (template := self._template(shape["template"])):
            return shape
        whole = (
            template | shape | {"properties": [*template.get("properties", ()), *shape.get("properties", ())]}
        )
        for key in ("template", "tile") if "gid" in shape else ("template",):
            whole.pop(key, None)
        return whole

    def of_object(self, shape: Document) -> list[Outline]:
        """What an object blocks."""
        if is_off(shape.get("visible", 1)) or "text" in shape or shape.get("point"):
            return []
        if "gid" not in shape:
            outline = drawn_outline(shape)
            return [outline] if _collides(shape) and (outline.points != outline.points[:1]).any() else []
        gid = int(shape["gid"])
        tileset, tile = shape.get("tile") or self._tile(gid)
        size = pair(shape, "width", "height")
        size = np.where(size, size, self._size(tileset, tile))
        anchor = _ANCHORS[
            as_choice(tileset.get("objectalignment", "unspecified"), "objectalignment", _ANCHORS)
        ]
        outlines = self._drawn_tile(tileset, tile, gid, size) if _collides(shape, tile, tileset) else []
        return [Outline(_placed(points - size * anchor, shape), is_closed) for points, is_closed in outlines]

    def of_cell(self, gid: int) -> list[Outline]:
        """What a tile on a tile layer blocks, from its cell's top left. It stands on the bottom left."""
        tileset, tile = self._tile(gid)
        size = self._cell if tileset.get("tilerendersize") == "grid" else self._size(tileset, tile)
        shift = (0, self._cell[1] - size[0 if gid & _SWAPS_AXES else 1])
        outlines = self._drawn_tile(tileset, tile, gid, size) if _collides(tile, tileset) else []
        return [Outline(points + shift, is_closed) for points, is_closed in outlines]

    def _drawn_tile(self, tileset: Document, tile: Document, gid: int, size: Reals) -> list[Outline]:
        """A tile's collision shapes, or else all of it, when it is drawn at this size."""
        own_size = self._size(tileset, tile)
        scale = size / own_size
        if tileset.get("fillmode") == "preserve-aspect-fit":
            scale[:] = scale.min()
        shapes = tile.get("objectgroup", {}).get("objects", ())
        shapes = [shape for shape in shapes if "gid" not in shape and not shape.get("point")]
        outlines = [each for shape in shapes for each in self.of_object(shape)]
        outlines = outlines if shapes else [Outline(SQUARE * own_size)]
        axes = [1, 0] if gid & _SWAPS_AXES else [0, 1]  # which comes before the flips
        signs = (-1 if gid & _FLIPS_X else 1, -1 if gid & _FLIPS_Y else 1)
        middle = size[axes] / 2 + pair(tileset.get("tileoffset", {}), "x", "y") * scale
        return [
            Outline(((points - own_size / 2) * scale)[:, axes] * signs + middle, is_closed)
            for points, is_closed in outlines
        ]

    def _size(self, tileset: Document, tile: Document) -> Reals:
        """In a collection of images each tile has its own, and may be only a part of its image."""
        sizes = (
            pair(tile, "width", "height"),
            pair(tile, "imagewidth", "imageheight"),
            pair(tileset, "tilewidth", "tileheight"),
        )
        return next((size for size in sizes if size.min() >= 1), self._cell)

    def _tile(self, gid: int) -> tuple[Document, Document]:
        """A tile's tileset, and what that says of it. Both are empty if the tileset is missing."""
        index = bisect_right(self._firsts, gid & TILE_BITS) - 1
        return self._tile_in(self._tilesets[index], self._path, gid) if index >= 0 else ({}, {})

    def _tile_in(self, entry: Document, owner: Path, gid: int) -> tuple[Document, Document]:
        tileset = self._tileset(owner, entry["source"]) if "source" in entry else entry
        if "tiles by id" not in tileset:
            tiles = tileset.get("tiles", ())  # before Tiled 1.2, JSON had them by id
            by_id = tiles.items() if isinstance(tiles, dict) else ((tile["id"], tile) for tile in tiles)
            tileset["tiles by id"] = {int(number): tile for number, tile in by_id}
        return tileset, tileset["tiles by id"].get((gid & TILE_BITS) - int(entry["firstgid"]), {})

    def _read_template(self, name: str) -> Document | None:
        try:
            document = read_document(path := referenced_file(self._path, name, TEMPLATE))
        except Guard3DError:
            return None
        if not isinstance(document, dict) or document.get("type") != "template":
            return None
        shape = document["object"]
        if "gid" in shape and "tileset" in document:  # a template numbers its tile by a tileset of its own
            return shape | {"tile": self._tile_in(document["tileset"], path, int(shape["gid"]))}
        return shape


def _read_tileset(owner: Path, name: str) -> Document:
    try:
        path = referenced_file(owner, name, TILESET)
    except Guard3DError:
        return {}
    with reading(path, "tileset"):
        document = read_document(path)
        if "tilewidth" not in document or document.get("type", "tileset") != "tileset":
            raise Guard3DError("not a tileset")
        return document


def drawn_outline(shape: Document) -> Outline:
    """The outline of an object, as if it had no tile."""
    size = pair(shape, "width", "height")
    if "polyline" in shape or "polygon" in shape:
        corners = shape.get("polyline") or shape.get("polygon") or ()
        points = np.array([(float(corner["x"]), float(corner["y"])) for corner in corners]).reshape(-1, 2)
    elif shape.get("ellipse"):
        points = (_CIRCLE + 1) * size / 2
    elif shape.get("capsule"):
        points = (_ARCS + 1) * size.min() / 2 + _ARC_CORNERS * (size - size.min())
        points = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
    else:
        points = SQUARE * size
    return Outline(_placed(points, shape), "polyline" not in shape)


def _placed(points: Reals, shape: Document) -> Reals:
    angle = math.radians(float(shape.get("rotation", 0)))
    turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    return points @ turn + pair(shape, "x", "y")


def _collides(*owners: Document) -> bool:
    """By the first of them to have a property called "collides". Without one, all things do."""
    for owner in owners:
        properties = owner.get("properties", ())  # before Tiled 1.2, JSON had them by name
        named = (
            properties.items()
            if isinstance(properties, dict)
            else ((each["name"], each.get("value")) for each in properties)
        )
        if said := [value for name, value in named if name.strip().lower() == "collides"]:
            return not is_off(said[-1])
    return True
