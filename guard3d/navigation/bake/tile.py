"""One tile, from its ground to its polygons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.binning import TileKey
from guard3d.navigation.bake.contours import Segment, trace_contours
from guard3d.navigation.bake.convex_partition import Side, cut_regions, list_polygons
from guard3d.navigation.bake.detail_mesh import Footing, find_footings, write_facets
from guard3d.navigation.bake.grid import TILE, Grid
from guard3d.navigation.bake.regions import AreaBox, Region, describe_areas, grow_regions
from guard3d.navigation.bake.scratch import FOUR_INTS, INT, Scratch, borrow_scratch
from guard3d.navigation.bake.simplify import simplify_contours
from guard3d.navigation.bake.tile_floor import Part, TileFloor, find_tile_floor
from guard3d.navigation.polygons import NONE, Facet, Polygon

_GIVE = 0.75  # cells by which a straightened outline may come nearer to a barrier than the agent's radius
_SEGMENTS_PER_SPAN = 20  # at most four sides, and for each of four corners two cuts of two segments


class Tile(NamedTuple):
    """Polygons whose indices count within the tile."""

    polygons: Array[Polygon]
    sides: Array[Side]
    facets: Array[Facet]

    def moved(self, start: TileKey, end: TileKey) -> "Tile":
        """The same polygons, which must all be level, in another tile."""
        x, z = (end[1] - start[1]) * TILE, (end[0] - start[0]) * TILE
        shifts = np.array((x, z, x, z, 0, 0), np.int32)  # for the fields of a side
        sides = np.frombuffer(self.sides.view(np.int32).reshape(-1, len(shifts)) + shifts, Side.dtype)
        return Tile(self.polygons, sides, self.facets)


EMPTY_TILE = Tile(np.empty(0, Polygon.dtype), np.empty(0, Side.dtype), np.empty(0, Facet.dtype))


def bake_tile(place: TileKey, parts: Sequence[Part], areas: Sequence[tuple[int, Box]], grid: Grid) -> Tile:
    """The polygons of a tile, from the triangles and numbered areas that reach it or its margin."""
    with borrow_scratch() as scratch:
        tile_floor = find_tile_floor(place, parts, grid, scratch)
        members, regions = _find_regions(
            tile_floor, describe_areas(areas, tile_floor.left, tile_floor.near, grid), grid, scratch
        )
        if not len(members):
            return EMPTY_TILE
        polygons, polygon_regions, sides = _find_polygons(tile_floor, members, regions, grid, scratch)
        return Tile(
            polygons,
            sides,
            _find_heights(tile_floor, polygons, polygon_regions, sides, regions, grid, scratch),
        )


def _find_regions(
    tile_floor: TileFloor, areas: Array[AreaBox], grid: Grid, scratch: Scratch
) -> tuple[Ints, Array[Region]]:
    """The open spans that are in regions, and the regions."""
    open_spans, claims = tile_floor.open_spans, scratch("claims", INT, grid.width**2)
    members, regions = (
        scratch("members", INT, len(open_spans)),
        scratch("regions", Region.dtype, len(open_spans)),
    )
    return members[
        : grow_regions(open_spans, tile_floor.links, areas, grid.margin, claims, members, regions)
    ], regions


def _find_polygons(
    tile_floor: TileFloor, members: Ints, regions: Array[Region], grid: Grid, scratch: Scratch
) -> tuple[Array[Polygon], Ints, Array[Side]]:
    """Convex polygons, the region of each, and their sides."""
    segments = scratch("segments", Segment.dtype, _SEGMENTS_PER_SPAN * len(members))
    corners, spare = scratch("corners", INT, len(segments)), scratch("spare", INT, len(segments))
    span_sides = scratch("span_sides", FOUR_INTS, len(tile_floor.open_spans))
    clearance = max(grid.radius - _GIVE, _GIVE)
    traced = trace_contours(
        tile_floor.open_spans,
        tile_floor.links,
        members,
        regions,
        tile_floor.barriers,
        clearance,
        span_sides,
        segments,
    )
    count = simplify_contours(segments[:traced], regions, grid.headroom, corners, spare)
    corners = corners[: cut_regions(segments, corners, count, traced, spare)]

    sides = np.empty(len(corners), Side.dtype)
    polygons, polygon_regions = np.zeros(len(sides) // 3, Polygon.dtype), np.empty(len(sides) // 3, np.int32)
    count = list_polygons(
        segments, corners, tile_floor.left, tile_floor.near, spare, polygons, polygon_regions, sides
    )
    return polygons[:count], polygon_regions, sides


def _find_heights(
    tile_floor: TileFloor,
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
            polygons, polygon_regions, sides, regions, tile_floor, grid.tolerance, footings
        )
        size = 2 * len(footings)
    facets = np.zeros(count + patches, Facet.dtype)
    return facets[: write_facets(polygons, footings[:count], tile_floor.faces, grid.cell_size, facets)]
