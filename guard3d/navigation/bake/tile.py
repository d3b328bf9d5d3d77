"""One tile, through all the stages."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guard3d.checks import Ints, Records
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.binning import Place, estimate_tile_voxels
from guard3d.navigation.bake.contours import SEGMENT, trace_contours
from guard3d.navigation.bake.convex import SIDE, cut_regions, list_polygons
from guard3d.navigation.bake.erosion import BARRIER, erode, find_barriers
from guard3d.navigation.bake.grid import TILE, Grid
from guard3d.navigation.bake.heights import FOOTING, Ground, find_footings, write_facets
from guard3d.navigation.bake.regions import REGION, describe_zones, grow_regions
from guard3d.navigation.bake.simplify import simplify_contours
from guard3d.navigation.bake.voxels import VOXEL, cut_voxels
from guard3d.navigation.bake.walkable import SPOT, find_spots, link_spots
from guard3d.navigation.polygons import FACET, NONE, POLYGON

_GIVE = 0.75  # cells by which a straightened outline may come nearer to a barrier than the agent's radius
_LARGEST_KEPT = 32 << 20  # bytes
_BOOL, _INT, _FOUR_INTS = np.dtype("?"), np.dtype("i4"), np.dtype(("i4", 4))


class Tile(NamedTuple):
    """Polygons whose indices count within the tile."""

    polygons: Records
    sides: Records
    facets: Records

    def moved(self, start: Place, end: Place) -> "Tile":
        """The same polygons, which must all be level, in another tile."""
        x, z = (end[1] - start[1]) * TILE, (end[0] - start[0]) * TILE
        numbers = self.sides.view(np.int32).reshape(-1, len(SIDE)) + np.array((x, z, x, z, 0, 0), np.int32)
        return Tile(self.polygons, numbers.ravel().view(SIDE), self.facets)


EMPTY_TILE = Tile(np.empty(0, POLYGON), np.empty(0, SIDE), np.empty(0, FACET))


class _Scratch(threading.local):
    """Working arrays, kept from tile to tile: touching fresh memory would take as long as the baking."""

    def __call__(self, name: str, dtype: np.dtype, size: int) -> Records:
        array = self.__dict__.get(name)
        if array is None or len(array) < size:
            array = np.empty(size + size // 2, dtype)
            if array.nbytes <= _LARGEST_KEPT:
                self.__dict__[name] = array
        return array


_scratch = _Scratch()


def bake_tile(place: Place, faces: Records, zones: Sequence[tuple[int, Box]], grid: Grid) -> Tile:
    """The polygons of a tile, from the faces and numbered zones that reach it or its margin."""
    near, left = place[0] * TILE - grid.margin, place[1] * TILE - grid.margin
    width, climb, headroom = grid.width, grid.climb, grid.headroom

    lowest = _scratch("lowest", _INT, width * width)
    voxels = _scratch("voxels", VOXEL, 8 * width * width)
    while (voxel_count := cut_voxels(faces, left, near, width, lowest, voxels)) == NONE:
        voxels = _scratch("voxels", VOXEL, max(estimate_tile_voxels(faces, grid), 2 * len(voxels)))

    first_spot, spots = _scratch("first_spot", _INT, width * width + 1), _scratch("spots", SPOT, voxel_count)
    depths = _scratch("depths", _INT, voxel_count)
    spots = spots[
        : find_spots(faces, voxels, lowest, left, near, width, climb, headroom, depths, first_spot, spots)
    ]
    links = _scratch("links", _FOUR_INTS, len(spots))
    link_spots(spots, first_spot, width, climb, headroom, links)

    barriers, members = _scratch("barriers", BARRIER, len(spots)), _scratch("members", _INT, len(spots) + 1)
    find_barriers(spots, links, voxels, lowest, width, climb, headroom, barriers)
    erode(spots, links, barriers, grid.radius, members, _scratch("is_queued", _BOOL, len(spots)))

    claims, regions = _scratch("claims", _INT, width * width), _scratch("regions", REGION, len(spots))
    described = describe_zones(zones, left, near, grid)
    member_count = grow_regions(spots, links, described, grid.margin, claims, members, regions)
    if not member_count:
        return EMPTY_TILE

    polygons, polygon_regions, sides = _outline(
        spots, links, members[:member_count], regions, barriers, left, near, grid
    )

    footings = _scratch("footings", FOOTING, width * width)
    ground = Ground(spots, first_spot, voxels, faces, left, near, width, climb)
    while (
        found := find_footings(polygons, polygon_regions, sides, regions, ground, grid.tolerance, footings)
    )[0] == NONE:
        footings = _scratch("footings", FOOTING, 2 * len(footings))
    facets = np.zeros(sum(found), FACET)
    facet_count = write_facets(polygons, footings[: found[0]], faces, grid.cell_size, facets)
    return Tile(polygons, sides, facets[:facet_count])


def _outline(
    spots: Records,
    links: Ints,
    members: Ints,
    regions: Records,
    barriers: Records,
    left: int,
    near: int,
    grid: Grid,
) -> tuple[Records, Ints, Records]:
    """Convex polygons, the region of each, and their sides."""
    # A spot has four sides, and each corner makes at most two cuts of two segments.
    segments = _scratch("segments", SEGMENT, 20 * len(members))
    corners, spare = _scratch("corners", _INT, len(segments)), _scratch("spare", _INT, len(segments))
    spot_sides = _scratch("spot_sides", _FOUR_INTS, len(spots))
    clearance = max(grid.radius - _GIVE, _GIVE)
    traced = trace_contours(spots, links, members, regions, barriers, clearance, spot_sides, segments)
    count = simplify_contours(segments[:traced], grid.headroom, corners)
    count = cut_regions(segments, corners, count, traced, spare)
    polygons, polygon_regions = np.zeros(count // 3, POLYGON), np.empty(count // 3, np.int32)
    sides = np.empty(count, SIDE)
    count = list_polygons(segments, corners[:count], left, near, spare, polygons, polygon_regions, sides)
    return polygons[:count], polygon_regions, sides
