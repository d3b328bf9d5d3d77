"""One tile, from its ground to its polygons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.binning import Place
from guard3d.navigation.bake.contours import Segment, trace_contours
from guard3d.navigation.bake.convex import Side, cut_regions, list_polygons
from guard3d.navigation.bake.grid import TILE, Grid
from guard3d.navigation.bake.ground import Ground, Part, find_ground
from guard3d.navigation.bake.heights import Footing, find_footings, write_facets
from guard3d.navigation.bake.regions import Region, ZoneBox, describe_zones, grow_regions
from guard3d.navigation.bake.scratch import FOUR_INTS, INT, Scratch, borrow_scratch
from guard3d.navigation.bake.simplify import simplify_contours
from guard3d.navigation.polygons import NONE, Facet, Polygon

_GIVE = 0.75  # cells by which a straightened outline may come nearer to a barrier than the agent's radius
_SEGMENTS_PER_SPOT = 20  # at most four sides, and for each of four corners two cuts of two segments


class Tile(NamedTuple):
    """Polygons whose indices count within the tile."""

    polygons: Array[Polygon]
    sides: Array[Side]
    facets: Array[Facet]

    def moved(self, start: Place, end: Place) -> "Tile":
        """The same polygons, which must all be level, in another tile."""
        x, z = (end[1] - start[1]) * TILE, (end[0] - start[0]) * TILE
        shifts = np.array((x, z, x, z, 0, 0), np.int32)  # for the fields of a side
        sides = np.frombuffer(self.sides.view(np.int32).reshape(-1, len(shifts)) + shifts, Side.dtype)
        return Tile(self.polygons, sides, self.facets)


EMPTY_TILE = Tile(np.empty(0, Polygon.dtype), np.empty(0, Side.dtype), np.empty(0, Facet.dtype))


def bake_tile(place: Place, parts: Sequence[Part], zones: Sequence[tuple[int, Box]], grid: Grid) -> Tile:
    """The polygons of a tile, from the triangles and numbered zones that reach it or its margin."""
    with borrow_scratch() as scratch:
        ground = find_ground(place, parts, grid, scratch)
        members, regions = _find_regions(
            ground, describe_zones(zones, ground.left, ground.near, grid), grid, scratch
        )
        if not len(members):
            return EMPTY_TILE
        polygons, polygon_regions, sides = _find_polygons(ground, members, regions, grid, scratch)
        return Tile(
            polygons, sides, _find_heights(ground, polygons, polygon_regions, sides, regions, grid, scratch)
        )


def _find_regions(
    ground: Ground, zones: Array[ZoneBox], grid: Grid, scratch: Scratch
) -> tuple[Ints, Array[Region]]:
    """The spots that are in regions, and the regions."""
    spots, claims = ground.spots, scratch("claims", INT, grid.width**2)
    members, regions = scratch("members", INT, len(spots)), scratch("regions", Region.dtype, len(spots))
    return members[: grow_regions(spots, ground.links, zones, grid.margin, claims, members, regions)], regions


def _find_polygons(
    ground: Ground, members: Ints, regions: Array[Region], grid: Grid, scratch: Scratch
) -> tuple[Array[Polygon], Ints, Array[Side]]:
    """Convex polygons, the region of each, and their sides."""
    segments = scratch("segments", Segment.dtype, _SEGMENTS_PER_SPOT * len(members))
    corners, spare = scratch("corners", INT, len(segments)), scratch("spare", INT, len(segments))
    spot_sides = scratch("spot_sides", FOUR_INTS, len(ground.spots))
    clearance = max(grid.radius - _GIVE, _GIVE)
    traced = trace_contours(
        ground.spots, ground.links, members, regions, ground.barriers, clearance, spot_sides, segments
    )
    count = simplify_contours(segments[:traced], regions, grid.headroom, corners, spare)
    corners = corners[: cut_regions(segments, corners, count, traced, spare)]

    sides = np.empty(len(corners), Side.dtype)
    polygons, polygon_regions = np.zeros(len(sides) // 3, Polygon.dtype), np.empty(len(sides) // 3, np.int32)
    count = list_polygons(
        segments, corners, ground.left, ground.near, spare, polygons, polygon_regions, sides
    )
    return polygons[:count], polygon_regions, sides


def _find_heights(
    ground: Ground,
    polygons: Array[Polygon],
    polygon_regions: Ints,
    sides: Array[Side],
    regions: Array[Region],
    grid: Grid,
    scratch: Scratch,
) -> Array[Facet]:
    """The facets under the polygons, whose heights it fills in."""
    size, count = grid.width**2, NONE
    while count == NONE:
        footings = scratch("footings", Footing.dtype, size)
        count, patches = find_footings(
            polygons, polygon_regions, sides, regions, ground, grid.tolerance, footings
        )
        size = 2 * len(footings)
    facets = np.zeros(count + patches, Facet.dtype)
    return facets[: write_facets(polygons, footings[:count], ground.faces, grid.cell_size, facets)]
