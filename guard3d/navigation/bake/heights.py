"""Stage 8: give each polygon that is not level the source triangles under it, for `floor_height`."""

import math

import numpy as np

from guard3d._jit import helper, inlined_helper, kernel
from guard3d.checks import Ints, Record, Records
from guard3d.navigation.bake.faces import UP, height_at
from guard3d.navigation.polygons import NONE, side_of

PATCH = 4  # cells along a patch's side

# A face that is the floor in one patch of one polygon. They come sorted by polygon and patch.
FOOTING = np.dtype([("polygon", "i4"), ("patch", "i4"), ("face", "i4")])


@kernel
def find_footings(
    polygons: Records,
    polygon_regions: Ints,
    sides: Records,
    regions: Records,
    spots: Records,
    first_spot: Ints,
    voxels: Records,
    lowest: Ints,
    faces: Records,
    frame: tuple[int, int, int],
    climb: float,
    tolerance: float,
    footings: Records,
) -> tuple[int, int]:
    """Set each polygon's zone, heights and patches. Returns the footings (NONE if too many) and patches."""
    left, near, width = frame
    count, patches = 0, 0
    for index in range(len(polygons)):
        polygon, region = polygons[index], regions[polygon_regions[index]]
        polygon.zone, polygon.low, polygon.high = region.zone, region.low, region.high
        if region.high - region.low <= tolerance:
            continue
        west, east, north, south = _bounds(polygon, sides)
        columns, rows = (east - west + PATCH - 1) // PATCH, (south - north + PATCH - 1) // PATCH
        first, low, high = count, np.inf, -np.inf
        for patch in range(columns * rows):
            patch_x, patch_z, patch_first = (
                west + patch % columns * PATCH,
                north + patch // columns * PATCH,
                count,
            )
            for z in range(patch_z, min(patch_z + PATCH, south)):
                for x in range(patch_x, min(patch_x + PATCH, east)):
                    if not _touches(polygon, sides, x, z):
                        continue
                    column = (z - near) * width + x - left
                    floor = _floor_in(spots, first_spot, column, width, polygon_regions[index])
                    bottom, top, above = np.inf, -np.inf, lowest[column]
                    while above != NONE and voxels[above].bottom <= floor:
                        voxel = voxels[above]
                        above = voxel.above
                        if voxel.top < floor - climb or faces[voxel.face].facing != UP:
                            continue
                        if voxel.top > top:
                            bottom, top = voxel.bottom, voxel.top
                        if not _is_listed(footings, patch_first, count, voxel.face):
                            if count == len(footings):
                                return NONE, 0
                            footing = footings[count]
                            footing.polygon, footing.patch, footing.face = index, patch, voxel.face
                            count += 1
                    low, high = min(low, bottom), max(high, top)
        if count > first:
            polygon.low, polygon.high = low, high
        if high - low <= tolerance:
            count = first
        else:
            polygon.corner_x, polygon.corner_z = west, north
            polygon.patch_columns, polygon.patch_rows = columns, rows
            patches += columns * rows
    return count, patches


@inlined_helper
def _bounds(polygon: Record, sides: Records) -> tuple[int, int, int, int]:
    west, east, north, south = 2**40, -(2**40), 2**40, -(2**40)
    for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        x, z = sides[index].start_x, sides[index].start_z
        west, east, north, south = min(west, x), max(east, x), min(north, z), max(south, z)
    return west, east, north, south


@inlined_helper
def _touches(polygon: Record, sides: Records, x: int, z: int) -> bool:
    for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        side = sides[index]
        if 2 * side_of(side, x + 0.5, z + 0.5) < -abs(side.end_x - side.start_x) - abs(
            side.end_z - side.start_z
        ):
            return False
    return True


@inlined_helper
def _floor_in(spots: Records, first_spot: Ints, column: int, width: int, region: int) -> float:
    """A region's floor in a column, even one just outside it that a simplified outline takes in."""
    nearby = np.nan
    for z in (0, -1, 1, -2, 2):
        for x in (0, -1, 1, -2, 2):
            for index in range(first_spot[column + z * width + x], first_spot[column + z * width + x + 1]):
                if spots[index].region == region:
                    nearby = spots[index].floor
            if not math.isnan(nearby):
                floor = -np.inf
                for index in range(first_spot[column], first_spot[column + 1]):
                    if abs(spots[index].floor - nearby) < abs(floor - nearby):
                        floor = spots[index].floor
                return floor
    return -np.inf


@inlined_helper
def _is_listed(footings: Records, first: int, end: int, face: int) -> bool:
    for index in range(end - 1, first - 1, -1):
        if footings[index].face == face:
            return True
    return False


@kernel
def write_facets(
    polygons: Records, footings: Records, faces: Records, cell_size: float, facets: Records
) -> int:
    """Turn footings into chains of facets, and the polygons' corners into metres. Returns the facets used."""
    count, read = 0, 0
    for index in range(len(polygons)):
        polygon = polygons[index]
        first, patches = count, polygon.patch_columns * polygon.patch_rows
        for patch in range(patches):
            facets[first + patch].height, facets[first + patch].next = polygon.high, NONE
        count += patches
        last_patch = NONE
        while read < len(footings) and footings[read].polygon == index:
            footing = footings[read]
            facet = head = facets[first + footing.patch]
            if footing.patch == last_patch:
                facet = facets[count]
                facet.next, head.next = head.next, count - first
                count += 1
            _describe_facet(facet, faces[footing.face], polygon.corner_x, polygon.corner_z, cell_size)
            last_patch = footing.patch
            read += 1
        polygon.first_facet, polygon.patches_per_metre = first, 1 / (PATCH * cell_size)
        polygon.corner_x, polygon.corner_z = polygon.corner_x * cell_size, polygon.corner_z * cell_size
    return count


@helper
def _describe_facet(facet: Record, face: Record, corner_x: float, corner_z: float, cell_size: float) -> None:
    facet.height = height_at(face, corner_x, corner_z)
    facet.slope_x, facet.slope_z = face.slope_x / cell_size, face.slope_z / cell_size
    a, b, c = (face.ax, face.az), (face.bx, face.bz), (face.cx, face.cz)
    for side in range(3):
        x, z = b[1] - a[1], a[0] - b[0]
        length = math.copysign(math.sqrt(x * x + z * z), x * (a[0] - c[0]) + z * (a[1] - c[1]))
        facet.normal_x[side], facet.normal_z[side] = x / length, z / length
        facet.offset[side] = (x * (corner_x - a[0]) + z * (corner_z - a[1])) / length * cell_size
        a, b, c = b, c, a
