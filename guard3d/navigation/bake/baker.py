"""Bakes a level's floor into convex polygons, and rebakes the tiles that a change touches."""

from collections.abc import Iterable, Sequence

import numpy as np

from guard3d.checks import Ints, Records
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.binning import Place, bin_faces
from guard3d.navigation.bake.faces import DOWN, describe_faces
from guard3d.navigation.bake.grid import Grid
from guard3d.navigation.bake.solids import solid_bases
from guard3d.navigation.bake.stitching import stitch
from guard3d.navigation.bake.tile import Tile, bake_tile
from guard3d.navigation.bake.tile_set import NO_TILES, TileSet, join_records
from guard3d.navigation.polygons import NONE
from guard3d.navigation.settings import BakeSettings

BoxesByTile = dict[Place, frozenset[Box]]


class Baker:
    """The floor of a level with box obstacles on it.

    A zone is a box whose floor gets polygons of its own; where zones overlap, the later wins. The mesh depends
    only on the current triangles, settings, obstacles and zones. Nothing that a baker holds is changed in
    place, so `copy.copy` gives an independent one.
    """

    def __init__(
        self,
        mesh: TriangleMesh,
        settings: BakeSettings,
        obstacles: Sequence[Box] = (),
        zones: Sequence[Box] = (),
    ) -> None:
        self.settings = settings
        self._grid = grid = Grid.of(settings)
        faces = describe_faces(mesh, grid)
        order = np.argsort(-np.minimum(np.minimum(faces["ay"], faces["by"]), faces["cy"]), kind="stable")
        self._faces = faces.take(order)
        self._bins = bin_faces(self._faces, grid)
        bases = solid_bases(mesh, faces["facing"] == DOWN, grid.headroom, grid.tolerance)
        self._faces["solid_base"] = bases[order]
        self._obstacles: dict[Box, Records] = {}
        self._zones: tuple[Box, ...] = ()
        self._obstacles_at: BoxesByTile = {}
        self._zones_at: BoxesByTile = {}
        self._tiles = NO_TILES
        self._rebake(obstacles, tuple(zones), set(self._bins.ranges))

    def update(self, obstacles: Sequence[Box], zones: Sequence[Box]) -> Ints:
        """Take the full new lists. Returns old polygon -> new polygon, NONE where it was rebaked."""
        return self._rebake(obstacles, tuple(zones), set())

    def _rebake(self, obstacles: Sequence[Box], zones: tuple[Box, ...], stale: set[Place]) -> Ints:
        faces = {box: self._obstacles.get(box) for box in obstacles}
        changed = faces.keys() ^ self._obstacles.keys()
        solids = {box: self._box_faces(box) if known is None else known for box, known in faces.items()}
        obstacles_at = self._toggled(self._obstacles_at, changed, stale)

        zones_at, tiles = self._zones_at, self._tiles
        numbers = {box: number for number, box in enumerate(zones)}
        if zones != self._zones:
            old_numbers = {box: number for number, box in enumerate(self._zones)}
            zones_at = self._toggled(zones_at, numbers.keys() ^ old_numbers.keys(), stale)
            for place, boxes in zones_at.items():
                if place not in stale and sorted(boxes, key=numbers.__getitem__) != sorted(
                    boxes, key=old_numbers.__getitem__
                ):
                    stale.add(place)
            tiles = _renumbered(tiles, [numbers.get(box, NONE) for box in self._zones])

        baked = {}
        for place in stale:
            boxes = sorted(obstacles_at.get(place, ()), key=lambda box: (box.low, box.high, box.yaw))
            numbered = sorted((numbers[box], box) for box in zones_at.get(place, ()))
            baked[place] = self._bake(place, [solids[box] for box in boxes], numbered)
        tiles, remap = tiles.replaced(baked)
        self.mesh = stitch(tiles, self._grid)
        self._tiles, self._obstacles, self._zones = tiles, solids, zones
        self._obstacles_at, self._zones_at = obstacles_at, zones_at
        return remap

    def _bake(self, place: Place, obstacles: list[Records], zones: list[tuple[int, Box]]) -> Tile:
        start, end = self._bins.ranges.get(place, (0, 0))
        faces = self._faces.take(self._bins.faces[start:end])
        return bake_tile(place, join_records([faces, *obstacles]) if obstacles else faces, zones, self._grid)

    def _box_faces(self, box: Box) -> Records:
        faces = describe_faces(box.mesh(), self._grid)
        faces["solid_base"] = box.low[1]
        return faces

    def _toggled(self, boxes_at: BoxesByTile, boxes: Iterable[Box], stale: set[Place]) -> BoxesByTile:
        """A copy with each box added if absent and removed if present. Its tiles become stale."""
        boxes_at = dict(boxes_at)
        for box in boxes:
            for place in bin_faces(self._box_faces(box), self._grid).ranges:
                stale.add(place)
                boxes_at[place] = boxes_at.get(place, frozenset()) ^ {box}
                if not boxes_at[place]:
                    del boxes_at[place]
        return boxes_at


def _renumbered(tiles: TileSet, numbers: list[int]) -> TileSet:
    polygons = join_records([tiles.contents.polygons])
    polygons["zone"] = np.array([*numbers, NONE])[polygons["zone"]]
    return tiles._replace(contents=tiles.contents._replace(polygons=polygons))
