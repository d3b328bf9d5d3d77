"""Baked tiles, kept end to end so that replacing a few is a few block copies."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import IntRows, Ints
from guard3d.navigation.bake.binning import TileKey
from guard3d.navigation.bake.grid import STEP_X, STEP_Z
from guard3d.navigation.bake.tile import EMPTY_TILE, Tile
from guard3d.navigation.polygons import NONE


class TileSet(NamedTuple):
    """Never changed once made. Only tiles with polygons are in it."""

    places: list[TileKey]  # in order
    beside: IntRows  # (tiles, 4): the tile on each side, or NONE
    starts: IntRows  # (3, tiles + 1): where each tile's polygons, sides and facets start
    contents: Tile

    def replaced(self, tiles: dict[TileKey, Tile]) -> tuple["TileSet", Ints]:
        """The set with these tiles in it, and old polygon -> new polygon, NONE in replaced tiles."""
        places: list[TileKey] = []
        parts: list[Sequence[Any]] = []
        sizes, old_sizes = [], np.diff(self.starts)
        remap = np.full(len(self.contents.polygons), NONE, np.int32)
        first, polygon_count = 0, 0
        for place in [*sorted(tiles), None]:
            end = len(self.places) if place is None else bisect_left(self.places, place)
            if first < end:
                kept = [slice(*bounds) for bounds in self.starts[:, (first, end)].tolist()]
                parts.append([array[part] for array, part in zip(self.contents, kept, strict=True)])
                remap[kept[0]] = np.arange(polygon_count, polygon_count + len(parts[-1][0]))
                polygon_count += len(parts[-1][0])
                places += self.places[first:end]
                sizes.append(old_sizes[:, first:end])
            first = end + (self.places[end : end + 1] == [place])
            if place is not None and len(tiles[place].polygons):
                parts.append(tiles[place])
                polygon_count += len(tiles[place].polygons)
                places.append(place)
                sizes.append(np.array([[len(array)] for array in tiles[place]]))
        starts = np.concatenate([NO_TILES.starts, *sizes], axis=1).cumsum(axis=1, dtype=np.int32)
        contents = Tile(*map(join_records, zip(EMPTY_TILE, *parts, strict=True)))
        beside = self.beside if places == self.places else _find_beside(places)
        return TileSet(places, beside, np.ascontiguousarray(starts), contents), remap

    def renumbered(self, areas: dict[int, int]) -> "TileSet":
        """The set with new numbers for some of its areas."""
        numbers = np.arange(max(max(areas), self.contents.polygons["area"].max(initial=0)) + 2)
        numbers[[*areas, NONE]] = [*areas.values(), NONE]  # as an index, NONE is the spare last entry
        polygons = join_records([self.contents.polygons])
        polygons["area"] = numbers[polygons["area"]]
        return self._replace(contents=self.contents._replace(polygons=polygons))


NO_TILES = TileSet([], np.empty((0, 4), np.int32), np.zeros((3, 1), np.int32), EMPTY_TILE)


def join_records(parts: Sequence[Any]) -> np.ndarray:
    """Concatenate as bytes: numpy copies records field by field, many times slower."""
    return np.frombuffer(np.concatenate([np.frombuffer(part, np.uint8) for part in parts]), parts[0].dtype)


def _find_beside(places: list[TileKey]) -> IntRows:
    index = {place: number for number, place in enumerate(places)}
    steps = list(zip(STEP_Z, STEP_X, strict=True))
    beside = [index.get((row + z, column + x), NONE) for row, column in places for z, x in steps]
    return np.array(beside, np.int32).reshape(-1, 4)
