"""The tables that kernels read, and how baked tiles are put into them in place."""

import math
from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np

from guard3d.arrays import Ints, Vector
from guard3d.geometry.shapes import Box
from guard3d.navigation.area_table import AreaTable
from guard3d.navigation.bake.baker import Bake, Baker
from guard3d.navigation.bake.binning import TileKey
from guard3d.navigation.bake.convex_partition import Side
from guard3d.navigation.bake.grid import TILE, mixed
from guard3d.navigation.bake.stitching import Tiling, place_tiles, stitch
from guard3d.navigation.bake.tile import BakedTile
from guard3d.navigation.layout import Area, Changes, Door, Link
from guard3d.navigation.link_table import LinkTable
from guard3d.navigation.polygons import NONE, Bounds, Edge, Facet, Polygon, PolygonNode, Tile, Wall
from guard3d.navigation.pool import Pool
from guard3d.navigation.query.astar import Scratch, fits, new_scratch
from guard3d.navigation.query.funnel_cost import Portal
from guard3d.navigation.query.graph import LANDMARK_COUNT, Graph, Landmarks, list_portals
from guard3d.navigation.query.landmarks import place_landmarks, repair_landmarks
from guard3d.navigation.query.links import place_links
from guard3d.navigation.query.locate import Locator
from guard3d.navigation.query.regions import Counters, Visit, find_pieces, update_regions
from guard3d.navigation.settings import BakeSettings
from guard3d.navigation.surface import Surface

_REPAIR_WORK = 4000  # portals, for each call and beyond those of the change itself
_REPAIR_WORK_PER_PORTAL = 12
_SMALL_GRAPH = 2500  # portals; up to this, the landmarks are worth measuring anew now and then

_AROUND = ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0))
_NO_ROWS = np.empty(0, np.int32)


class Tables:
    def __init__(self, settings: BakeSettings, is_secondary: bool) -> None:
        self.baker, self.areas = Baker(settings), AreaTable()
        cell = float(self.baker.grid["cell_size"])
        reach = math.sqrt(2) * (settings.agent_radius + 2 * settings.cell_size)
        self._sizes = 1 / (TILE * cell), float(settings.max_climb), float(settings.agent_height), reach, False
        self.links = LinkTable(
            self._sizes[0],
            (reach, settings.max_climb + 0.1) if is_secondary else (2 * reach, settings.agent_height),
        )
        self.parts: dict[int, Any] = {}
        self._tiles, self._sides = Pool((Tile, {})), Pool((Side, {}))
        self._facets, self._walls = Pool((Facet, {})), Pool((Wall, {}))
        self._polygons = Pool((Polygon, {}), (Bounds, {}), (PolygonNode, {"region": NONE}), (Visit, {}))
        self._edges = Pool((Edge, {"neighbour": NONE, "twin": NONE, "polygon": NONE}))
        self._portals = Pool((Portal, {"polygon": NONE}), (Landmarks, {}))
        self._buckets = np.full(1, NONE, np.int32)
        self._index: dict[TileKey, int] = {}  # each tile's row
        self._area_rows: dict[TileKey, list[int]] = {}  # those that it uses
        self._cheap: dict[int, float] = {}  # the cost of each area or link that costs less than plain floor
        self._counters = np.zeros(1, Counters.dtype)
        self._unrepaired: Ints = _NO_ROWS  # portals whose landmark distances are yet to be passed on
        self._landmarked = self._churn = (
            0  # the portals there were when landmarks were placed, and written since
        )
        self._scratch: Scratch | None = None
        self.refresh()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update({name: copy(value) for name, value in self.__getstate__().items()})
        twin.refresh()
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("surface", "locator", "graph", "_scratch"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.refresh()

    def refresh(self) -> None:
        """Gather the kernels' arguments again, since a table may have grown."""
        polygons, bounds, nodes, _ = self._polygons.tables
        self.surface = Surface(polygons, self._edges.table, self._facets.table, self.areas.rows)
        self.locator = Locator(
            bounds, nodes, self._tiles.table, self._buckets, self._walls.table, *self._sizes
        )
        (portals, landmarks), count = self._portals.tables, 0 if len(self._unrepaired) else LANDMARK_COUNT
        self.graph = Graph(
            nodes, portals, self.links.pool.table, landmarks, count, min(self._cheap.values(), default=1.0)
        )

    @property
    def scratch(self) -> Scratch:
        if self._scratch is None or not fits(self._scratch, self.graph):
            self._scratch = new_scratch(self.graph)
        return self._scratch

    @property
    def needs_repair(self) -> bool:
        return bool(len(self._unrepaired))

    def apply(self, changes: Changes, bake: Bake, stamp: int) -> None:
        """Take on some changes, whose tiles have been baked."""
        around = self._tiles_around(bake.tiles)
        rim = self._polygons_in(tile for tile in around if tile not in bake.tiles)
        before = self._pieces(np.append(rim, self._polygons_in(bake.tiles)))[: len(rim)]
        carried = self._landmarks_in(around)
        stale_links = self.links.change(changes, bake.tiles)
        for key, part in changes.items():
            self.parts.pop(key, None)
            self._cheap.pop(key, None)
            if part is not None:
                self.parts[key] = part
            if isinstance(part, Area | Link) and part.cost < 1:
                self._cheap[key] = part.cost
        self.baker.commit(bake)
        self._replace_tiles(changes, bake, stamp)
        self._stitch(around)
        linked = self.links.place(stale_links, self.surface, self.locator, self._is_in_obstacle)
        written = self._list_portals(around | linked)

        changed = np.append(rim, self._polygons_in(bake.tiles))
        if linked:
            self._update_regions(changed := self._polygons_in(around | linked), changed, None)
        else:
            self._update_regions(changed, rim, before)
        self._update_landmarks(written, *carried)

    def set_lock(self, index: int, is_open: bool, locked: bool) -> None:
        """Change a door in a way that locks or unlocks it."""
        changed = self._polygons_in(self._tiles_around(self.baker.tiles_under(self.areas.door_keys[index])))
        before = self._pieces(changed)
        self.areas.set_door(index, is_open, locked)
        self._update_regions(changed, changed, None if self.links.links else before)

    def edge_rows(self) -> Ints:
        """Those in use, in an order that does not depend on the changes that led to them."""
        return _ranges(self.locator.tiles, self._rows_of(self._index), "first_edge", "edge_count")

    def find_adrift(self, links: list[Link]) -> dict[int, int]:
        """Of some links that are not in the tables, each that is near no floor, and at which end."""
        return place_links(self.surface, self.locator, links, self.links.reach, self._is_in_obstacle).adrift

    def repair(self, portals: Ints = _NO_ROWS) -> None:
        """Do a share of the repair of the landmarks, starting also from these portals."""
        graph = self.graph._replace(landmark_count=LANDMARK_COUNT)
        waiting = np.append(portals, self._unrepaired[self._unrepaired < len(graph.portals)])
        ring = np.empty(len(graph.portals) + len(waiting) + 1, np.int32)
        ring[: len(waiting)] = waiting
        head, count = repair_landmarks(
            graph, self.areas.rows, ring, len(waiting), _REPAIR_WORK + _REPAIR_WORK_PER_PORTAL * len(portals)
        )
        self._unrepaired = ring.take(np.arange(head, head + count), mode="wrap")
        self.graph = self.graph._replace(landmark_count=0 if count else LANDMARK_COUNT)

    def _tiles_around(self, tiles: Iterable[TileKey]) -> set[TileKey]:
        return {(row + down, column + across) for row, column in tiles for down, across in _AROUND}

    def _rows_of(self, tiles: Iterable[TileKey]) -> Ints:
        return np.array([self._index[tile] for tile in sorted(tiles) if tile in self._index], np.int32)

    def _polygons_in(self, tiles: Iterable[TileKey]) -> Ints:
        return _ranges(self.locator.tiles, self._rows_of(tiles), "first_polygon", "polygon_count")

    def _replace_tiles(self, changes: Changes, bake: Bake, stamp: int) -> None:
        pools = {"polygon": self._polygons, "side": self._sides, "facet": self._facets, "wall": self._walls}
        old = self._rows_of(bake.tiles)
        if len(old):
            for name, pool in (pools | {"edge": self._edges, "portal": self._portals}).items():
                self._free(pool, old, name, self._tiles.table[f"{name}_count"][old])
        for key in sorted(bake.tiles.keys() & self._index.keys()):
            for row in self._area_rows.pop(key):
                self.areas.release_row(row)
            if not bake.tiles[key].polygons + bake.tiles[key].walls:
                self._tiles.free(self._index.pop(key), 1)
                old = _NO_ROWS
        self.areas.change(changes)

        tiles = {
            key: self._with_areas(key, tile, bake.areas[key])
            for key, tile in bake.tiles.items()
            if tile.polygons or tile.walls
        }
        for key in tiles:
            if key not in self._index:
                self._index[key], old = self._tiles.allocate(1), _NO_ROWS
        new, table = self._rows_of(tiles), self._tiles.table
        for name, pool in pools.items():
            contents, size = [getattr(tile, f"{name}s") for tile in tiles.values()], pool.table.itemsize
            pool.reserve(sum(map(len, contents)) // size)
            table[f"first_{name}"][new] = [pool.put(content) for content in contents]
            table[f"{name}_count"][new] = [len(content) // size for content in contents]
        if tiles:
            table["row"][new], table["column"][new] = zip(*tiles, strict=True)
            table["first_border"][new] = [tile.first_border for tile in tiles.values()]
            for name in ("first_edge", "edge_count", "first_portal", "portal_count"):
                table[name][new] = 0
        if rehash := not len(old):
            self._buckets = np.full(2 << len(table).bit_length(), NONE, np.int32)
        _, bounds, nodes, visits = self._polygons.tables
        place_tiles(self._tiling(), bounds, nodes, self.baker.grid, new, stamp, rehash)
        visits["mark"][_ranges(table, new, "first_polygon", "polygon_count")] = 0

    def _with_areas(self, key: TileKey, tile: BakedTile, over: list[int]) -> BakedTile:
        """The tile with its labels turned into rows of the areas, and with the doors over it as walls."""
        rows = self._area_rows[key] = [self.areas.take_row(label) for label in tile.labels[1:]]
        if rows:
            polygons = np.frombuffer(bytearray(tile.polygons), Polygon.dtype)
            polygons["area"] = np.array([0, *rows])[polygons["area"]]
            tile = tile._replace(polygons=polygons.tobytes())
        for door in over:
            if isinstance(self.parts[door], Door):
                rows.append(self.areas.take_row((door,)))
                tile = tile._replace(walls=tile.walls + _walls_of(self.parts[door].box, rows[-1]))
        return tile

    def _tiling(self) -> Tiling:
        return Tiling(
            self._tiles.table,
            self._buckets,
            self._polygons.table,
            self._sides.table,
            self._facets.table,
        )

    def _stitch(self, tiles: set[TileKey]) -> None:
        chosen, tiling = self._rows_of(tiles), self._tiling()
        before = tiling.tiles["edge_count"][chosen]
        stitch(tiling, self._edges.table, self.baker.grid, chosen, True)
        self._resize(self._edges, chosen, "edge", before, tiling.tiles["edge_count"][chosen])
        stitch(tiling, self._edges.table, self.baker.grid, chosen, False)
        self.refresh()

    def _list_portals(self, tiles: set[TileKey]) -> Ints:
        """Returns the rows that it wrote."""
        chosen, table = self._rows_of(tiles), self.locator.tiles
        links = (
            [self.links.rows_from(tile) for tile in sorted(tiles) if tile in self._index]
            if self.links.links
            else []
        )
        counts = table["shared_count"][chosen] + (np.array(list(map(len, links)), np.int32) if links else 0)
        self._resize(self._portals, chosen, "portal", table["portal_count"][chosen], counts)
        self.refresh()
        chosen = chosen[table["first_polygon"][chosen].argsort(kind="stable")]
        by_start = self.links.by_start([row for rows in links for row in rows])
        list_portals(table, chosen, self.surface.polygons, self.surface.edges, by_start, self.graph)
        return _ranges(table, chosen, "first_portal", "portal_count")

    def _free(self, pool: Pool, tiles: Ints, name: str, counts: Ints) -> None:
        for first, count in zip(
            self._tiles.table[f"first_{name}"][tiles].tolist(), counts.tolist(), strict=True
        ):
            pool.free(first, count)

    def _resize(self, pool: Pool, tiles: Ints, name: str, before: Ints, after: Ints) -> None:
        """Give each tile a new run of rows, unless it needs as many as before."""
        table, differs = self._tiles.table, before != after
        tiles, counts = tiles[differs], after[differs].tolist()
        self._free(pool, tiles, name, before[differs])
        pool.reserve(sum(counts))
        table[f"first_{name}"][tiles] = [pool.allocate(count) for count in counts]
        table[f"{name}_count"][tiles] = counts

    def _pieces(self, polygons: Ints, heed_barriers: bool = True) -> Ints:
        pieces = np.empty(len(polygons), np.int32)
        find_pieces(
            self.graph,
            self.areas.rows,
            self._polygons.tables[3],
            self._counters[0],
            polygons,
            heed_barriers,
            pieces,
        )
        return pieces

    def _update_regions(self, changed: Ints, kept: Ints, before: Ints | None) -> None:
        """`kept` is the start of `changed`, and `before` the pieces that they were in, if that is known.

        What is still joined close by needs no check further off.
        """
        after = self._pieces(changed)[: len(kept)]
        if before is not None:
            is_broken = np.zeros(len(kept), bool)
            is_broken[before[after[before] != after]] = True
            after = after[is_broken[before]]
        suspects = changed[np.unique(after)] if len(after) else _NO_ROWS
        suspects = suspects[self.graph.polygons["region"][suspects] != NONE]
        update_regions(
            self.graph, self.areas.rows, self._polygons.tables[3], self._counters[0], changed, suspects
        )

    def _landmarks_in(self, tiles: set[TileKey]) -> tuple[np.ndarray, np.ndarray]:
        """A hash of each portal of some tiles, in order, and its distances."""
        ways = _ranges(self.locator.tiles, self._rows_of(tiles), "first_portal", "portal_count")
        if not len(ways):
            return ways, ways
        hashes = self._hashes_of(ways)
        order = hashes.argsort(kind="stable")
        return hashes[order], self.graph.landmarks["distance"].take(ways[order], axis=0)

    def _hashes_of(self, ways: Ints) -> np.ndarray:
        portals = np.take(self.graph.portals, ways)
        hashes = self.surface.polygons["high"][portals["polygon"]].view(np.int64)
        for name in ("left_x", "left_z", "right_x", "right_z"):
            hashes = mixed(hashes + portals[name].view(np.int64))
        return hashes

    def _update_landmarks(self, written: Ints, old_hashes: np.ndarray, old_distances: np.ndarray) -> None:
        """They are placed anew when that costs little beside the changes since they last were."""
        graph, self._churn = self.graph, self._churn + len(written)
        count = len(graph.portals)
        if (
            count < 1.5 * self._landmarked
            and (count > _SMALL_GRAPH or self._churn < 4 * count)
            and len(written) < count / 2
        ):
            written = written[graph.portals["polygon"][written] != NONE]
            if len(old_hashes):  # a portal that is where it was keeps its distances
                old = np.minimum(
                    old_hashes.searchsorted(hashes := self._hashes_of(written)), len(old_hashes) - 1
                )
                is_same = old_hashes[old] == hashes
                graph.landmarks["distance"][written[is_same]] = old_distances[old[is_same]]
            self.repair(graph.portals["back"][written])
        else:
            self.place_landmarks()

    def place_landmarks(self) -> None:
        graph, count = self.graph, len(self.graph.portals)
        polygons = np.arange(len(graph.polygons), dtype=np.int32)
        place_landmarks(
            graph,
            self.areas.rows,
            self.scratch,
            self._pieces(polygons, False),
            polygons,
            np.empty(count, np.int64),
        )
        self._landmarked, self._churn, self._unrepaired = count, 0, _NO_ROWS
        self.refresh()

    def _is_in_obstacle(self, point: Vector) -> bool:
        parts = map(self.parts.get, self.baker.keys_over(self.links.tile_at(point[0], point[2])))
        return any(isinstance(part, Box) and part.distance_to(point) == 0 for part in parts)


def _ranges(table: Any, rows: Ints, first: str, count: str) -> Ints:
    """The runs that two fields of some rows name, end to end."""
    if not len(rows):
        return _NO_ROWS
    counts = table[count][rows]
    ends = counts.cumsum(dtype=np.int32)
    return (table[first][rows] - ends + counts).repeat(counts) + np.arange(ends[-1], dtype=np.int32)


def _walls_of(box: Box, area: int) -> bytes:
    vertices, triangles = box.mesh()
    walls = np.empty(len(triangles) + 1, Wall.dtype)
    walls[0] = vertices.min(axis=0), vertices.max(axis=0), 0, len(triangles)
    walls["a"][1:], walls["b"][1:], walls["c"][1:], walls["area"][1:] = *vertices[triangles.T], area
    return walls.tobytes()
