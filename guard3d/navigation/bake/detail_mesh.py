"""Stage 8: the detail mesh, which `floor_height` reads.

Recast samples heights and triangulates them. Here an uneven polygon lists the source triangles under it.
"""

import math

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.convex_partition import Side
from guard3d.navigation.bake.faces import UP, UPRIGHT, Face, height_at
from guard3d.navigation.bake.heightfield import Span
from guard3d.navigation.bake.open_spans import is_within_a_step
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.bake.tile_floor import TileFloor
from guard3d.navigation.polygons import NONE, Facet, Polygon, side_of

PATCH = 4  # cells along a patch's side

Cells = tuple[int, int, int, int]  # west, east, north, south
HeightRange = tuple[float, float, float]  # the lowest, the lowest that nothing hides, and the highest
_Tally = tuple[
    int, float, float, float
]  # footings, and the lowest, covering and highest heights of an open span

_APART, _PARTLY, _WHOLLY = range(3)


class Footing(Record):
    """A face that is the floor in one patch of one polygon. They come sorted by polygon and patch."""

    polygon: Int32
    patch: Int32
    face: Int32


@kernel
def find_footings(
    polygons: Array[Polygon],
    polygon_regions: Ints,
    sides: Array[Side],
    regions: Array[Region],
    tile_floor: TileFloor,
    tolerance: float,
    footings: Array[Footing],
) -> tuple[int, int]:
    """Set each polygon's area, heights and patches. Returns the footings (NONE if too many) and patches."""
    count, patches = 0, 0
    for index in range(len(polygons)):
        polygon, region = polygons[index], regions[polygon_regions[index]]
        polygon.area, polygon.low, polygon.high = region.area, region.low, region.high
        if region.high - region.low <= tolerance:
            continue
        west, east, north, south = _bounds(polygon, sides)
        columns, rows = (east - west + PATCH - 1) // PATCH, (south - north + PATCH - 1) // PATCH
        first, heights = count, (np.inf, np.inf, -np.inf)
        for row in range(rows):
            for column in range(columns):
                x, z, patch_first = west + column * PATCH, north + row * PATCH, count
                cells = x, min(x + PATCH, east), z, min(z + PATCH, south)
                count, heights = _search_patch(
                    tile_floor, polygon, sides, polygon_regions[index], cells, footings, count, heights
                )
                if count == len(footings):
                    return NONE, 0
                for footing in range(patch_first, count):
                    footings[footing].polygon, footings[footing].patch = index, row * columns + column
        low, lowest_seen, high = heights
        if count > first:
            polygon.low = polygon.high = high
        if high - lowest_seen <= tolerance:
            count = first
        else:
            polygon.low = low
            polygon.corner_x, polygon.corner_z = west, north
            polygon.patch_columns, polygon.patch_rows = columns, rows
            patches += columns * rows
    return count, patches


@inlined_helper
def _search_patch(
    tile_floor: TileFloor,
    polygon: Polygon,
    sides: Array[Side],
    region: int,
    cells: Cells,
    footings: Array[Footing],
    count: int,
    heights: HeightRange,
) -> tuple[int, HeightRange]:
    """List the faces under those of a patch's cells that touch the polygon."""
    west, east, north, south = cells
    first, overlap = count, _overlap(polygon, sides, west, north, PATCH)
    if overlap != _APART:
        for z in range(north, south):
            for x in range(west, east):
                if overlap == _WHOLLY or _overlap(polygon, sides, x, z, 1) != _APART:
                    open_span = _open_span_in(tile_floor, x, z, region)
                    if open_span != NONE:
                        count, heights = _add_footings(tile_floor, open_span, footings, first, count, heights)
    return count, heights


@inlined_helper
def _bounds(polygon: Polygon, sides: Array[Side]) -> Cells:
    west, east, north, south = 2**40, -(2**40), 2**40, -(2**40)
    for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        x, z = sides[index].start_x, sides[index].start_z
        west, east, north, south = min(west, x), max(east, x), min(north, z), max(south, z)
    return west, east, north, south


@inlined_helper
def _overlap(polygon: Polygon, sides: Array[Side], x: int, z: int, size: int) -> int:
    """How a square of cells lies to a polygon. Touching counts as partly."""
    overlap = _WHOLLY
    for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        side = sides[index]
        inside = side_of(side, x + size / 2, z + size / 2)
        reach = (abs(side.end_x - side.start_x) + abs(side.end_z - side.start_z)) * size / 2
        if inside < -reach:
            return _APART
        if inside < reach:
            overlap = _PARTLY
    return overlap


@inlined_helper
def _open_span_in(tile_floor: TileFloor, x: int, z: int, region: int) -> int:
    """A region's open span in a cell or, where a simplified outline takes in more, the one on its storey."""
    open_spans, first_open_span = tile_floor.open_spans, tile_floor.first_open_span
    column = (z - tile_floor.near) * tile_floor.width + x - tile_floor.left
    for index in range(first_open_span[column], first_open_span[column + 1]):
        if open_spans[index].region == region:
            return index
    for around in range(9):
        beside = column + (around // 3 - 1) * tile_floor.width + around % 3 - 1
        for member in range(first_open_span[beside], first_open_span[beside + 1]):
            if open_spans[member].region != region:
                continue
            for index in range(first_open_span[column], first_open_span[column + 1]):
                if is_within_a_step(open_spans[member], open_spans[index], tile_floor.climb):
                    return index
    return NONE


@inlined_helper
def _add_footings(
    tile_floor: TileFloor,
    open_span: int,
    footings: Array[Footing],
    first: int,
    count: int,
    heights: HeightRange,
) -> tuple[int, HeightRange]:
    """List the faces that an open span stands on, and widen the heights to take them in."""
    (spans, span_counts, _), standing = tile_floor.heightfield, tile_floor.open_spans[open_span]
    floor, depth, column = (
        standing.floor,
        tile_floor.climb + standing.rise,
        standing.z * tile_floor.width + standing.x,
    )
    lowest, cover, high = np.inf, -np.inf, heights[2]  # a voxel that fills the cell hides what is under it
    for place in range(standing.footing, span_counts[column]):
        if spans[column, place].bottom > floor:
            break
        count, lowest, cover, high = _add_span(
            tile_floor, spans[column, place], floor, depth, footings, first, (count, lowest, cover, high)
        )
    return count, (min(heights[0], lowest), min(heights[1], max(lowest, cover)), high)


@inlined_helper
def _add_span(
    tile_floor: TileFloor,
    span: Span,
    floor: float,
    depth: float,
    footings: Array[Footing],
    first: int,
    tally: _Tally,
) -> _Tally:
    (count, lowest, cover, high), index = tally, span.voxel
    while index != NONE:
        voxel = tile_floor.heightfield.voxels[index]
        index = voxel.next
        if voxel.top < floor - depth:
            continue
        face = tile_floor.faces[voxel.face]
        # A face that is wound the wrong way still carries feet where it is uppermost.
        if (face.facing == UPRIGHT) | ((face.facing != UP) & (voxel.top < floor)):
            continue
        if (voxel.east - voxel.west == 1) & (voxel.south - voxel.north == 1):
            cover = max(cover, voxel.bottom)
        lowest, high = min(lowest, voxel.bottom), max(high, voxel.top)
        if count < len(footings) and not _is_listed(footings, first, count, face.footing, voxel.face):
            footings[count].face, face.footing = voxel.face, count
            count += 1
    return count, lowest, cover, high


@inlined_helper
def _is_listed(footings: Array[Footing], first: int, end: int, last_listed: int, face: int) -> bool:
    return first <= last_listed < end and footings[last_listed].face == face


@kernel
def write_facets(
    polygons: Array[Polygon],
    footings: Array[Footing],
    faces: Array[Face],
    cell_size: float,
    facets: Array[Facet],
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
def _describe_facet(facet: Facet, face: Face, corner_x: float, corner_z: float, cell_size: float) -> None:
    facet.height = height_at(face, corner_x, corner_z)
    facet.slope_x, facet.slope_z = face.slope_x / cell_size, face.slope_z / cell_size
    a, b, c = (face.ax, face.az), (face.bx, face.bz), (face.cx, face.cz)
    for side in range(3):
        x, z = b[1] - a[1], a[0] - b[0]
        scale = math.copysign(1 / math.sqrt(x * x + z * z), x * (a[0] - c[0]) + z * (a[1] - c[1]))
        facet.normal_x[side], facet.normal_z[side] = x * scale, z * scale
        facet.offset[side] = (x * (corner_x - a[0]) + z * (corner_z - a[1])) * scale * cell_size
        a, b, c = b, c, a
