"""The rows of `Graph.links`, and which links to look at again when a tile changes."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from itertools import product
from typing import Self

import numpy as np

from guard3d.arrays import Ints, Vector
from guard3d.navigation.bake.binning import TileKey
from guard3d.navigation.layout import Changes, Link
from guard3d.navigation.pool import Pool
from guard3d.navigation.query.links import LinkRecord, place_links
from guard3d.navigation.query.locate import Locator
from guard3d.navigation.surface import Surface


class LinkTable:
    def __init__(self, tiles_per_metre: float, reach: tuple[float, float]) -> None:
        """`reach` is how far to the side, and how far up or down, an end may be from its floor."""
        self.pool = Pool((LinkRecord, {}))
        self.links: dict[int, Link] = {}
        self.adrift: dict[int, int] = {}  # of the links last placed: the end (0 or 1) that is near no floor
        self._tiles_per_metre, self.reach = tiles_per_metre, reach
        self._keys: list[int] = []  # of each pair of rows
        self._placed: dict[int, tuple[int, TileKey, TileKey]] = {}  # its pair, and the tiles of its ends
        self._near: dict[TileKey, frozenset[int]] = {}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update({name: copy(value) for name, value in vars(self).items()})
        return twin

    def change(self, changes: Changes, tiles: Iterable[TileKey]) -> list[int]:
        """Take note of the links among some changes.

        Returns those that they, or new tiles, may have moved.
        """
        stale = {key for tile in tiles for key in self._near.get(tile, ())}
        for key, part in changes.items():
            for tile in self._tiles_near(self.links.pop(key, None)):
                stale.add(key)
                self._near[tile] -= {key}
                if not self._near[tile]:
                    del self._near[tile]
            if isinstance(part, Link):
                stale.add(key)
                self.links[key] = part
                for tile in self._tiles_near(part):
                    self._near[tile] = self._near.get(tile, frozenset()) | {key}
        return sorted(stale)

    def place(
        self, keys: list[int], surface: Surface, locator: Locator, is_in_obstacle: Callable[[Vector], bool]
    ) -> set[TileKey]:
        """Fix some links to the floor again. Returns the tiles whose portals have changed."""
        touched: set[TileKey] = set()
        for key in keys:
            if key in self._placed:
                touched |= self._lift(key)
        keys, self.adrift = [key for key in keys if key in self.links], {}
        if not keys:
            return touched
        placed = place_links(surface, locator, [self.links[key] for key in keys], self.reach, is_in_obstacle)
        self.adrift = {keys[place]: end for place, end in placed.adrift.items()}
        for key, records, is_usable in zip(keys, placed.records, placed.is_usable, strict=True):
            if is_usable:
                records["index"] = len(self._keys)
                self.pool.put(records.tobytes())
                start, end = (
                    self.tile_at((x0 + x1) / 2, (z0 + z1) / 2)
                    for x0, z0, x1, z1 in locator.bounds[records["start_polygon"]].tolist()
                )
                self._placed[key] = len(self._keys), start, end
                self._keys.append(key)
                touched |= {start, end}
        return touched

    def ends_of(self, key: int) -> tuple[Vector, Vector] | None:
        if key not in self._placed:
            return None
        start, end = self.pool.table["start"][2 * self._placed[key][0] :][:2].tolist()
        return tuple(start), tuple(end)

    def rows_from(self, tile: TileKey) -> list[int]:
        """The rows that start in a tile."""
        placed = [self._placed[key] for key in self._near.get(tile, ()) if key in self._placed]
        return [2 * pair + end for pair, *tiles in placed for end in range(2) if tiles[end] == tile]

    def by_start(self, rows: list[int]) -> Ints:
        ordered = np.array(sorted(rows), np.int32)
        return ordered[self.pool.table["start_polygon"][ordered].argsort(kind="stable")] if rows else ordered

    def tile_at(self, x: float, z: float) -> TileKey:
        return math.floor(z * self._tiles_per_metre), math.floor(x * self._tiles_per_metre)

    def _lift(self, key: int) -> set[TileKey]:
        """Take a link out of the table. The last pair of rows takes its place."""
        (pair, *tiles), last = self._placed.pop(key), self._keys.pop()
        if last != key:
            rows, (_, start, end) = self.pool.table, self._placed[last]
            rows[2 * pair : 2 * pair + 2] = rows[-2:]
            rows["index"][2 * pair : 2 * pair + 2] = pair
            self._keys[pair], self._placed[last] = last, (pair, start, end)
            tiles += start, end
        self.pool.free(2 * len(self._keys), 2)
        return set(tiles)

    def _tiles_near(self, link: Link | None) -> set[TileKey]:
        tiles: set[TileKey] = set()
        for x, _, z in (link.start, link.end, *(link.else_at or ())) if link else ():
            reach = self.reach[0] + 0.01
            (north, west), (south, east) = (
                self.tile_at(x - reach, z - reach),
                self.tile_at(x + reach, z + reach),
            )
            tiles.update(product(range(north, south + 1), range(west, east + 1)))
        return tiles
