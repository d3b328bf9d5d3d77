"""One tile, through all the stages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guard3d.checks import Ints, Records
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.binning import Place, check_tile_voxels
from guard3d.navigation.bake.contours import SEGMENT, trace_contours
from guard3d.navigation.bake.convex import SIDE, cut_regions, list_polygons
from guard3d.navigation.bake.erosion import BARRIER, erode, find_barriers
from guard3d.navigation.bake.faces import FACE, Source, describe_faces
from guard3d.navigation.bake.grid import TILE, Grid
from guard3d.navigation.bake.heights import FOOTING, Ground, find_footings, write_facets
from guard3d.navigation.bake.regions import REGION, describe_zones, grow_regions
from guard3d.navigation.bake.scratch import Scratch, borrow_scratch
from guard3d.navigation.bake.simplify import simplify_contours
from guard3d.navigation.bake.voxels import ORDER, VOXEL, Columns, cut_voxels
from guard3d.navigation.bake.walkable import SPOT, find_spots, link_spots
from guard3d.navigation.polygons import FACET, NONE, POLYGON

_GIVE = 0.75  # cells by which a straightened outline may come nearer to a barrier than the agent's radius
_SEGMENTS_PER_SPOT = 20  # at most four sides, and for each of four corners two cuts of two segments
_VOXELS_IN_CACHE = 16_000
_BOOL, _INT, _FOUR_INTS = np.dtype("?"), np.dtype("i4"), np.dtype(("i4", 4))


class Part(NamedTuple):
    """Those triangles of the level, or of an obstacle, that reach a tile or its margin."""

    source: Source
    indices: Ints
    voxels: int  # about how many they make


class Tile(NamedTuple):
    """Polygons whose indices count within the tile."""

    polygons: Records
    sides: Records
    facets: Records

    def moved(self, start: Place, end: Place) -> "Tile":
        """The same polygons, which must all be level, in another tile."""
        x, z = (end[1] - start[1]) * TILE, (end[0] - start[0]) * TILE
        shifts = np.array((x, z, x, z, 0, 0), np.int32)  # for the fields of a side
        sides = np.frombuffer(np.frombuffer(self.sides, np.int32).reshape(-1, len(shifts)) + shifts, SIDE)
        return Tile(self.polygons, sides, self.facets)


EMPTY_TILE = Tile(np.empty(0, POLYGON), np.empty(0, SIDE), np.empty(0, FACET))


def bake_tile(place: Place, parts: Sequence[Part], zones: Sequence[tuple[int, Box]], grid: Grid) -> Tile:
    """The polygons of a tile, from the triangles and numbered zones that reach it or its margin."""
    near, left = place[0] * TILE - grid.margin, place[1] * TILE - grid.margin
    with borrow_scratch() as scratch:
        faces = _gather_faces(parts, grid, scratch)
        columns = _find_voxels(faces, sum(part.voxels for part in parts), left, near, grid, scratch)
        ground, links, barriers = _find_floor(faces, columns, left, near, grid, scratch)
        members, regions = _find_regions(
            ground, links, describe_zones(zones, left, near, grid), grid, scratch
        )
        if not len(members):
            return EMPTY_TILE
        polygons, polygon_regions, sides = _find_polygons(
            ground, links, barriers, members, regions, grid, scratch
        )
        return Tile(
            polygons, sides, _find_heights(ground, polygons, polygon_regions, sides, regions, grid, scratch)
        )


def _gather_faces(parts: Sequence[Part], grid: Grid, scratch: Scratch) -> Records:
    faces, count = scratch("faces", FACE, sum(len(part.indices) for part in parts)), 0
    for source, indices, _ in parts:
        describe_faces(source, indices, grid.cell_size, faces[count:])
        count += len(indices)
    return faces[:count]


def _find_voxels(
    faces: Records, estimate: int, left: int, near: int, grid: Grid, scratch: Scratch
) -> Columns:
    check_tile_voxels(estimate, grid)
    width = grid.width
    rows = min(max(width * _VOXELS_IN_CACHE // (estimate + 1), 1), width)
    first_voxel, latest = scratch("first_voxel", _INT, width**2 + 1), scratch("latest", _INT, width**2)
    size = estimate + 2 * width
    while True:
        columns = Columns(scratch("voxels", VOXEL, size), first_voxel)
        loose, order = scratch("loose", VOXEL, size), scratch("order", ORDER, len(faces))
        if cut_voxels(faces, left, near, width, rows, loose, latest, order, columns):
            return columns
        size *= 2


def _find_floor(
    faces: Records, columns: Columns, left: int, near: int, grid: Grid, scratch: Scratch
) -> tuple[Ground, Ints, Records]:
    """Eroded spots, the links between them, and the barriers around them."""
    width, climb, headroom = grid.width, grid.climb, grid.headroom
    most = int(columns.first_voxel[width**2])
    first_spot, spots = scratch("first_spot", _INT, width**2 + 1), scratch("spots", SPOT, most)
    depths = scratch("depths", _INT, len(faces))
    count = find_spots(faces, columns, left, near, width, climb, headroom, depths, first_spot, spots)
    spots, links = spots[:count], scratch("links", _FOUR_INTS, count)
    link_spots(spots, first_spot, width, climb, headroom, links)

    barriers = scratch("barriers", BARRIER, count)
    find_barriers(spots, links, columns, width, climb, headroom, barriers)
    erode(
        spots,
        links,
        barriers,
        grid.radius,
        scratch("queue", _INT, count + 1),
        scratch("is_queued", _BOOL, count),
    )
    return Ground(spots, first_spot, columns, faces, left, near, width, climb), links, barriers


def _find_regions(
    ground: Ground, links: Ints, zones: Records, grid: Grid, scratch: Scratch
) -> tuple[Ints, Records]:
    """The spots that are in regions, and the regions."""
    spots, claims = ground.spots, scratch("claims", _INT, grid.width**2)
    members, regions = scratch("members", _INT, len(spots)), scratch("regions", REGION, len(spots))
    return members[: grow_regions(spots, links, zones, grid.margin, claims, members, regions)], regions


def _find_polygons(
    ground: Ground,
    links: Ints,
    barriers: Records,
    members: Ints,
    regions: Records,
    grid: Grid,
    scratch: Scratch,
) -> tuple[Records, Ints, Records]:
    """Convex polygons, the region of each, and their sides."""
    segments = scratch("segments", SEGMENT, _SEGMENTS_PER_SPOT * len(members))
    corners, spare = scratch("corners", _INT, len(segments)), scratch("spare", _INT, len(segments))
    spot_sides = scratch("spot_sides", _FOUR_INTS, len(ground.spots))
    clearance = max(grid.radius - _GIVE, _GIVE)
    traced = trace_contours(ground.spots, links, members, regions, barriers, clearance, spot_sides, segments)
    count = simplify_contours(segments[:traced], regions, grid.headroom, corners, spare)
    corners = corners[: cut_regions(segments, corners, count, traced, spare)]

    sides = np.empty(len(corners), SIDE)
    polygons, polygon_regions = np.zeros(len(sides) // 3, POLYGON), np.empty(len(sides) // 3, np.int32)
    count = list_polygons(
        segments, corners, ground.left, ground.near, spare, polygons, polygon_regions, sides
    )
    return polygons[:count], polygon_regions, sides


def _find_heights(
    ground: Ground,
    polygons: Records,
    polygon_regions: Ints,
    sides: Records,
    regions: Records,
    grid: Grid,
    scratch: Scratch,
) -> Records:
    """The facets under the polygons, whose heights it fills in."""
    size, count = grid.width**2, NONE
    while count == NONE:
        footings = scratch("footings", FOOTING, size)
        count, patches = find_footings(
            polygons, polygon_regions, sides, regions, ground, grid.tolerance, footings
        )
        size = 2 * len(footings)
    facets = np.zeros(count + patches, FACET)
    return facets[: write_facets(polygons, footings[:count], ground.faces, grid.cell_size, facets)]
