"""Which parts of a level lie over which tiles, and the baking of those tiles that a change touches."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.areas import ROUND_HIGH_STEP, AreaBox, describe_area
from guard3d.navigation.bake.binning import (
    Bin,
    Block,
    TileKey,
    bin_faces,
    block_under,
    check_tile_count,
    digests,
)
from guard3d.navigation.bake.grid import grid_of
from guard3d.navigation.bake.solids import mark_solids
from guard3d.navigation.bake.source import Source, summarise
from guard3d.navigation.bake.tile import EMPTY_TILE, BakedTile, Part, bake_tile
from guard3d.navigation.bake.workspace import release_workspaces
from guard3d.navigation.layout import Area, Changes, Door, Link
from guard3d.navigation.settings import BakeSettings

_FACES_WORTH_A_THREAD = 400  # in a simpler tile the stages are so short that threads queue for the GIL
_MAX_THREADS = 8
_MOST_LISTED = 1024  # tiles; a larger area is looked for under every tile, as it may dwarf the level
_NO_BOXES = np.empty(0, AreaBox.dtype)


class _Solid(NamedTuple):
    """A mesh or an obstacle."""

    source: Source
    bins: dict[TileKey, Bin]
    is_obstacle: bool


class _Area(NamedTuple):
    """A door or a cost area."""

    record: tuple[float, ...]
    block: Block

    @property
    def is_vast(self) -> bool:
        return len(self.block[0]) * len(self.block[1]) > _MOST_LISTED


class Bake(NamedTuple):
    """What a change comes to. In each tile's labels, parts now go by their keys, and None is a high step."""

    tiles: dict[TileKey, BakedTile]
    areas: dict[TileKey, list[int]]  # the keys of the doors and cost areas over each of those tiles
    parts: dict[int, _Solid | _Area | None]
    over: dict[TileKey, tuple[int, ...]]


class Baker:
    """A tile's polygons depend only on the parts that lie over it now, and not on what lay there before."""

    def __init__(self, settings: BakeSettings) -> None:
        self.grid, self._radius = grid_of(settings), settings.agent_radius
        self._parts: dict[int, _Solid | _Area] = {}
        self._over: dict[TileKey, tuple[int, ...]] = {}  # the keys of the parts over each tile, in order
        self._vast: dict[int, _Area] = {}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(
            vars(self), _parts=dict(self._parts), _over=dict(self._over), _vast=dict(self._vast)
        )
        return twin

    def bake(self, changes: Changes) -> Bake:
        """Bake the tiles under the parts that change. The baker stays as it is until `commit`."""
        new = {key: self._prepare(part) for key, part in changes.items()}
        over: dict[TileKey, set[int]] = {}
        stale: set[TileKey] = set()
        for key, part in new.items():
            stale.update(self._tiles_changed(self._parts.get(key), part))
            for each, edit in ((self._parts.get(key), set.discard), (part, set.add)):
                for tile in self._tiles_under(each):
                    if tile not in over:
                        over[tile] = set(self._over.get(tile, ()))
                    if not (isinstance(each, _Area) and each.is_vast):
                        edit(over[tile], key)
        check_tile_count(len(self._over) + sum(tile not in self._over for tile in over), self.grid)

        vast = {
            key: part for key, part in (self._vast | new).items() if isinstance(part, _Area) and part.is_vast
        }
        listed = {tile: tuple(sorted(keys)) for tile, keys in over.items()}
        jobs: dict[TileKey, dict[int, Any]] = {}
        for tile in sorted(stale):
            jobs[tile] = {key: new[key] if key in new else self._parts[key] for key in listed[tile]}
            jobs[tile].update((key, part) for key, part in vast.items() if _is_in(tile, part.block))
        areas = {
            tile: [key for key, part in job.items() if type(part) is _Area] for tile, job in jobs.items()
        }
        return Bake(self._bake_tiles(jobs, areas), areas, new, listed)

    def commit(self, bake: Bake) -> None:
        vast = {
            key: part if isinstance(part, _Area) and part.is_vast else None
            for key, part in bake.parts.items()
        }
        tables: list[tuple[Any, Any]] = [
            (self._parts, bake.parts),
            (self._over, bake.over),
            (self._vast, vast),
        ]
        for table, changes in tables:
            for key, value in changes.items():
                if value:
                    table[key] = value
                else:
                    table.pop(key, None)

    def keys_over(self, tile: TileKey) -> tuple[int, ...]:
        return self._over.get(tile, ())

    def tiles_under(self, key: int) -> Iterable[TileKey]:
        return self._tiles_under(self._parts[key])

    def _prepare(self, part: TriangleMesh | Box | Area | Door | Link | None) -> _Solid | _Area | None:
        grid = self.grid
        if isinstance(part, TriangleMesh):
            source = summarise(part, grid)
            bins = bin_faces(source, grid)
            mark_solids(source, grid["headroom"], grid["tolerance"])
            return _Solid(source, bins, False)
        if isinstance(part, Box):
            rows, columns = block_under(part, 0, grid)
            check_tile_count(len(rows) * len(columns), grid)
            source = summarise(part.mesh(), grid)
            source.summaries["solid_base"] = part.low[1]
            seen = Bin(
                np.flatnonzero(source.summaries["voxels"]).astype(np.uint32), False, part.high[1], 0, True
            )
            return _Solid(source, dict.fromkeys(product(rows, columns), seen), True)
        if isinstance(part, Area | Door):
            is_door = isinstance(part, Door)
            # The margin matters only to erosion, so it is taken off again.
            reach = self._radius * is_door - (grid["margin"] - 1) * grid["cell_size"]
            return _Area(describe_area(part.box, is_door, grid), block_under(part.box, reach, grid))
        return None

    def _tiles_changed(self, old: _Solid | _Area | None, new: _Solid | _Area | None) -> Iterable[TileKey]:
        """Where one mesh takes the place of another, most of its triangles are often the same."""
        if isinstance(old, _Solid) and isinstance(new, _Solid) and not (old.is_obstacle or new.is_obstacle):
            return (
                tile
                for tile, _ in digests(old.source, old.bins).items() ^ digests(new.source, new.bins).items()
            )
        return *self._tiles_under(old), *self._tiles_under(new)

    def _tiles_under(self, part: _Solid | _Area | None) -> Iterable[TileKey]:
        if not isinstance(part, _Area):
            return part.bins if part else ()
        return (
            [tile for tile in self._over if _is_in(tile, part.block)]
            if part.is_vast
            else product(*part.block)
        )

    def _bake_tiles(
        self, jobs: Mapping[TileKey, dict[int, Any]], areas: Mapping[TileKey, list[int]]
    ) -> dict[TileKey, BakedTile]:
        solids = {tile: [part for part in job.values() if type(part) is _Solid] for tile, job in jobs.items()}

        def bake(tile: TileKey) -> BakedTile:
            if not any(solid.bins[tile].has_floor for solid in solids[tile]):
                return EMPTY_TILE
            keys, parts = (
                areas[tile],
                [Part(solid.source, solid.bins[tile], solid.is_obstacle) for solid in solids[tile]],
            )
            boxes = np.array([jobs[tile][key].record for key in keys], AreaBox.dtype) if keys else _NO_BOXES
            baked = bake_tile(tile, parts, boxes, self.grid)
            for row in range(1, len(labels := baked.labels)):
                labels[row] = tuple(None if box == ROUND_HIGH_STEP else keys[box] for box in labels[row])  # type: ignore[misc]
            return baked

        baked: dict[TileKey, BakedTile] = {}
        detailed = [
            tile
            for tile in jobs
            if sum(len(each.bins[tile].faces) for each in solids[tile]) >= _FACES_WORTH_A_THREAD
        ]
        if len(detailed) > 1 and (threads := min(len(detailed), os.cpu_count() or 1, _MAX_THREADS)) > 1:
            with ThreadPoolExecutor(threads) as pool:
                baked.update(zip(detailed, pool.map(bake, detailed), strict=True))

        models: dict[Any, BakedTile] = {}  # open ground bakes the same wherever the same faces cover it
        for tile, job in jobs.items():
            if len(job) == len(solids[tile]) == 1 and (seen := solids[tile][0].bins[tile]).is_plain:
                model = *job, seen.faces.tobytes()
                baked[tile] = models[model] = models.get(model) or bake(tile)
            elif tile not in baked:
                baked[tile] = bake(tile)
        release_workspaces()
        return {tile: baked[tile] for tile in jobs}


def _is_in(tile: TileKey, block: Block) -> bool:
    return tile[0] in block[0] and tile[1] in block[1]
