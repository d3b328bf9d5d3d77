"""Bakes a level's floor into convex polygons, and rebakes the tiles that a change touches."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from guard3d.arrays import Ints
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.binning import (
    EMPTY_BIN,
    Block,
    TileKey,
    bin_faces,
    block_under,
    check_tile_count,
)
from guard3d.navigation.bake.faces import summarise
from guard3d.navigation.bake.grid import Grid
from guard3d.navigation.bake.scratch import trim_scratch
from guard3d.navigation.bake.solids import mark_solids
from guard3d.navigation.bake.stitching import stitch
from guard3d.navigation.bake.tile import EMPTY_TILE, Tile, bake_tile
from guard3d.navigation.bake.tile_floor import Part
from guard3d.navigation.bake.tile_set import NO_TILES
from guard3d.navigation.polygons import NONE
from guard3d.navigation.settings import BakeSettings

_FACES_WORTH_A_THREAD = 400  # in a simpler tile the stages are so short that threads queue for the GIL
_MAX_THREADS = 8


class _Obstacle(NamedTuple):
    block: Block
    rank: tuple  # orders obstacles by shape, so that their order in the list changes nothing
    part: Part


class _Area(NamedTuple):
    block: Block
    number: int
    box: Box


Thing = TypeVar("Thing", _Obstacle, _Area)


class Baker:
    """The floor of a level with box obstacles on it.

    An area is a box whose floor gets polygons of its own; where areas overlap, the later wins. The mesh
    depends only on the current triangles, settings, obstacles and areas. Nothing that a baker holds is
    changed in place, so `copy.copy` gives an independent one.
    """

    def __init__(
        self,
        mesh: TriangleMesh,
        settings: BakeSettings,
        obstacles: Sequence[Box] = (),
        areas: Sequence[Box] = (),
    ) -> None:
        self._grid = grid = Grid.of(settings)
        self._source = summarise(mesh, grid)
        self._bins = bin_faces(self._source, grid)
        mark_solids(self._source, grid.headroom, grid.tolerance)
        self._obstacles: dict[Box, _Obstacle] = {}
        self._areas: dict[Box, _Area] = {}
        self._tiles = NO_TILES
        self._rebake(obstacles, areas, set(self._bins))

    def update(self, obstacles: Sequence[Box], areas: Sequence[Box]) -> Ints:
        """Take the full new lists. Returns old polygon -> new polygon, NONE where it was rebaked."""
        return self._rebake(obstacles, areas, set())

    def _rebake(self, obstacle_boxes: Sequence[Box], area_boxes: Sequence[Box], stale: set[TileKey]) -> Ints:
        obstacles = {box: self._obstacles.get(box) or self._new_obstacle(box) for box in obstacle_boxes}
        for box in obstacles.keys() ^ self._obstacles.keys():
            stale.update(product(*(obstacles.get(box) or self._obstacles[box]).block))
        check_tile_count(len(stale), self._grid)

        areas = {box: self._numbered_area(box, number) for number, box in enumerate(area_boxes)}
        tiles, changed = self._tiles, areas.keys() ^ self._areas.keys()
        numbers = {
            old.number: areas[box].number if box in areas else NONE
            for box, old in self._areas.items()
            if areas.get(box) is not old
        }
        if numbers:
            tiles, changed = tiles.renumbered(numbers), changed | _reordered(self._areas, areas)
        if changed:
            occupied = {*self._bins, *tiles.places}
            for box in changed:
                stale.update(_places_in((areas.get(box) or self._areas[box]).block, occupied))

        tiles, remap = tiles.replaced(self._bake(stale, list(obstacles.values()), list(areas.values())))
        self.mesh = stitch(tiles, self._grid)
        self._tiles, self._obstacles, self._areas = tiles, obstacles, areas
        return remap

    def _bake(
        self, places: set[TileKey], obstacles: list[_Obstacle], areas: list[_Area]
    ) -> dict[TileKey, Tile]:
        obstacles_at, areas_at = _by_place(obstacles, places), _by_place(areas, places)
        heights = self._source.summaries["height"]

        def bake(place: TileKey) -> Tile:
            indices, voxels, _, has_floor = self._bins.get(place, EMPTY_BIN)
            if not has_floor and place not in obstacles_at:
                return EMPTY_TILE
            lowest_first = indices.take(heights[indices].argsort(kind="stable"))
            ranked = sorted(obstacles_at.get(place, ()), key=lambda obstacle: obstacle.rank)
            parts = [Part(self._source, lowest_first, voxels), *(obstacle.part for obstacle in ranked)]
            numbered = [(area.number, area.box) for area in areas_at.get(place, ())]
            return bake_tile(place, parts, numbered, self._grid)

        baked: dict[TileKey, Tile] = {}
        detailed = [
            place for place in places if len(self._bins.get(place, EMPTY_BIN).faces) >= _FACES_WORTH_A_THREAD
        ]
        if (threads := min(len(detailed), os.cpu_count() or 1, _MAX_THREADS)) > 1:
            with ThreadPoolExecutor(threads) as pool:
                baked.update(zip(detailed, pool.map(bake, detailed), strict=True))

        models: dict[bytes, TileKey] = {}  # open ground bakes the same wherever the same faces cover it
        for place in places - baked.keys():
            model, seen = place, self._bins.get(place, EMPTY_BIN)
            if seen.is_plain and place not in obstacles_at and place not in areas_at:
                model = models.setdefault(seen.faces.tobytes(), place)
            baked[place] = bake(place) if model == place else baked[model].moved(model, place)
        trim_scratch()
        return baked

    def _new_obstacle(self, box: Box) -> _Obstacle:
        block = rows, columns = block_under(box, self._grid)
        check_tile_count(len(rows) * len(columns), self._grid)
        source = summarise(box.mesh(), self._grid)
        source.summaries["solid_base"] = box.low[1]
        voxels = np.minimum(source.summaries["voxels"], self._grid.width**2)
        part = Part(source, np.flatnonzero(voxels).astype(np.int32), int(voxels.sum()))
        return _Obstacle(block, (box.low, box.high, box.yaw), part)

    def _numbered_area(self, box: Box, number: int) -> _Area:
        known = self._areas.get(box) or _Area(block_under(box, self._grid), number, box)
        return known if known.number == number else known._replace(number=number)


def _reordered(old: dict[Box, _Area], new: dict[Box, _Area]) -> set[Box]:
    """The areas that may now win where they lost, or lose where they won."""
    kept = old.keys() & new.keys()
    before = sorted(kept, key=lambda box: old[box].number)
    after = sorted(kept, key=lambda box: new[box].number)
    return {box for box, other in zip(before, after, strict=True) if box is not other}


def _by_place(things: Iterable[Thing], places: set[TileKey]) -> dict[TileKey, list[Thing]]:
    found: dict[TileKey, list[Thing]] = {}
    for thing in things:
        for place in _places_in(thing.block, places):
            found.setdefault(place, []).append(thing)
    return found


def _places_in(block: Block, places: set[TileKey]) -> list[TileKey]:
    """Goes through whichever is smaller: a block may be far larger than the level."""
    rows, columns = block
    if len(rows) * len(columns) < len(places):
        return [place for place in product(rows, columns) if place in places]
    return [place for place in places if place[0] in rows and place[1] in columns]
