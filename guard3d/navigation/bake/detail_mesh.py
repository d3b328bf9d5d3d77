"""Stage 10: the detail mesh, which `floor_height` reads.

Recast samples heights and triangulates them. Here an uneven polygon lists the source faces under it.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.convex_partition import Side
from guard3d.navigation.bake.faces import Face, height_at
from guard3d.navigation.bake.grid import FINE, NO_ROOM, Grid
from guard3d.navigation.bake.heightfield import Heightfield
from guard3d.navigation.bake.open_spans import BARRIER, OpenSpan
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.bake.source import UP
from guard3d.navigation.polygons import NONE, Facet, Polygon

PATCH = 3  # cells along a patch's side
_SUNKEN = 0.02  # metres


class Tally(Record):
    """What has been found under the polygon in hand."""

    count: int  # of the tile's facets
    head: int  # the facet that heads the chain of the patch in hand
    patch: int  # counts the tile's patches, to tell which of them a face was last listed in
    left: float  # the polygon's corner
    near: float
    low: float
    lowest_seen: float  # a face that covers a cell hides what is under it
    high: float


class Columns(NamedTuple):
    spans: Array[OpenSpan]
    firsts: Ints  # of each column
    end: int  # the rest are probes


@kernel
def build_detail_mesh(
    field: Heightfield,
    grid: Grid,
    spans: Array[OpenSpan],
    firsts: Ints,
    regions: Array[Region],
    polygons: Array[Polygon],
    sides: Array[Side],
    tally: Tally,
    facets: Array[Facet],
) -> int:
    """Set each polygon's heights and patches, and write their facets. Returns how many, or NO_ROOM."""
    tally.count = tally.patch = 0
    columns = Columns(spans, firsts, firsts[grid.width * grid.width])
    for polygon in polygons:
        region, first = regions[polygon.stamp], tally.count
        polygon.low, polygon.high, polygon.patch_columns, polygon.first_facet = (
            region.low,
            region.high,
            0,
            first,
        )
        if region.high - region.low <= grid.tolerance:
            continue
        west, east, north, south = _cells_under(polygon, sides)
        across, down = (east - west + PATCH - 1) // PATCH, (south - north + PATCH - 1) // PATCH
        tally.count += across * down
        tally.left, tally.near = west + grid.margin, north + grid.margin
        tally.low, tally.lowest_seen, tally.high = np.inf, np.inf, -np.inf
        if tally.count >= len(facets):
            return NO_ROOM
        for patch in range(across * down):
            tally.head, tally.patch = first + patch, tally.patch + 1
            _clear_facet(facets[tally.head])
            left, near = west + patch % across * PATCH, north + patch // across * PATCH
            least, most = _depths(polygon, sides, left, near, PATCH)
            for z in range(near, min(near + PATCH, south) if most >= 0 else near):
                for x in range(left, min(left + PATCH, east)):
                    if least >= 0 or _depths(polygon, sides, x, z, 1)[1] >= 0:
                        index = _span_in(columns, grid, x + grid.margin, z + grid.margin, polygon.stamp)
                        _add_cell(field, grid, columns, index, tally, first, facets)
            if tally.count == len(facets):
                return NO_ROOM
        polygon.low = polygon.high = tally.high if tally.high > -np.inf else region.high
        if tally.high - tally.lowest_seen <= grid.tolerance:
            tally.count = first
        else:
            polygon.low, polygon.patch_columns, polygon.patch_rows = tally.low, across, down
            polygon.corner_x, polygon.corner_z = west * grid.cell_size, north * grid.cell_size
            polygon.patches_per_metre = 1 / (PATCH * grid.cell_size)
    return tally.count


@inlined_helper
def _cells_under(polygon: Polygon, sides: Array[Side]) -> tuple[int, int, int, int]:
    west, east, north, south = 2**40, 0, 2**40, 0
    for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        x, z = sides[index].start_x, sides[index].start_z
        west, east, north, south = min(west, x), max(east, x), min(north, z), max(south, z)
    return west // FINE, (east + FINE - 1) // FINE, north // FINE, (south + FINE - 1) // FINE


@helper
def _depths(polygon: Polygon, sides: Array[Side], x: int, z: int, size: int) -> tuple[int, int]:
    """For a square of cells: the first is negative unless it is all in a polygon, the second if none is."""
    least = most = 2**40
    for index in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        side, half = sides[index], size * FINE // 2
        dx, dz = side.end_x - side.start_x, side.end_z - side.start_z
        depth = dx * (z * FINE + half - side.start_z) - dz * (x * FINE + half - side.start_x)
        reach = (abs(dx) + abs(dz)) * half
        least, most = min(least, depth - reach), min(most, depth + reach)
    return least, most


@inlined_helper
def _span_in(columns: Columns, grid: Grid, x: int, z: int, region: int) -> int:
    """A region's open span in a cell or, where a simplified outline takes in more, the one on its storey."""
    spans, firsts, column = columns.spans, columns.firsts, z * grid.width + x
    for index in range(firsts[column], firsts[column + 1]):
        if spans[index].region == region:
            return index
    found, least = NONE, grid.reach
    for around in range(9):
        beside = column + (around // 3 - 1) * grid.width + around % 3 - 1
        for member in range(firsts[beside], firsts[beside + 1]):
            for index in range(firsts[column], firsts[column + 1] if spans[member].region == region else 0):
                if abs(spans[index].floor - spans[member].floor) <= least:
                    found, least = index, abs(spans[index].floor - spans[member].floor)
    return found


@inlined_helper
def _add_cell(
    field: Heightfield,
    grid: Grid,
    columns: Columns,
    index: int,
    tally: Tally,
    first: int,
    facets: Array[Facet],
) -> None:
    """List the faces that an open span stands on and, if one may show through a crack, those round it."""
    for side in range(NONE, 4):
        beside = index if side == NONE else columns.spans[index].links[side]
        span = columns.spans[beside]
        if NONE < beside < columns.end and span.listed_in != tally.patch:
            span.listed_in, span.has_sunken = tally.patch, _add_faces(field, grid, span, tally, first, facets)
        if side == NONE and (index == NONE or not span.has_sunken):
            break


@inlined_helper
def _add_faces(
    field: Heightfield, grid: Grid, span: OpenSpan, tally: Tally, first: int, facets: Array[Facet]
) -> bool:
    """Returns whether any is sunken."""
    column, has_sunken, lowest = span.z * grid.width + span.x, False, np.inf
    # A cell may hold several treads of a stair, but not the ground below a ledge.
    depth = span.rise + (grid.reach if span.is_in_doubt and not span.marks[BARRIER] else grid.climb)
    base = span.floor - (span.rise + grid.tolerance if span.is_covered else depth)
    first_place = span.place
    while first_place > 0 and field.spans[first_place - 1, column].top >= base:
        first_place -= 1
    for place in range(first_place, span.place + 1):
        index = field.spans[place, column].voxel
        while index > NONE and tally.count < len(facets):
            voxel = field.voxels[index]
            bottom, top, index = voxel.bottom, voxel.top, voxel.next
            if top < base:
                continue
            face = field.faces[voxel.face]
            # A face that is wound the wrong way still carries feet where it is uppermost.
            if (face.facing != UP) & (top < span.floor):
                continue
            lowest, tally.high = min(lowest, max(bottom, span.floor - depth)), max(tally.high, top)
            is_sunken = face.is_gentle & (top < span.floor - span.rise - _SUNKEN)
            has_sunken |= is_sunken
            if face.footing >> 32 != tally.patch:
                face.footing = tally.patch << 32 | _add_facet(face, grid.cell_size, tally, first, facets)
            facets[face.footing & 0xFFFFFFFF].is_sunken |= is_sunken
    tally.low = min(tally.low, lowest)
    tally.lowest_seen = min(tally.lowest_seen, span.floor - span.rise if span.is_covered else lowest)
    return has_sunken


@helper
def _clear_facet(facet: Facet) -> None:
    facet.height, facet.next, facet.is_sunken = -np.inf, NONE, False
    facet.slope_x = facet.slope_z = 0
    for corner in range(4):
        facet.x[corner] = facet.z[corner] = 0


@inlined_helper
def _add_facet(face: Face, cell: float, tally: Tally, first: int, facets: Array[Facet]) -> int:
    index, head = tally.head, facets[tally.head]
    if head.height > -np.inf:
        index, tally.count = tally.count, tally.count + 1
        facets[index].next, head.next = head.next, index - first
    facet = facets[index]
    facet.height, facet.is_sunken = height_at(face, tally.left, tally.near), False
    facet.slope_x, facet.slope_z = face.slope_x / cell, face.slope_z / cell
    b, d = (3, 1) if face.facing == UP else (1, 3)
    facet.x[0], facet.z[0] = (face.ax - tally.left) * cell, (face.az - tally.near) * cell
    facet.x[b], facet.z[b] = (face.bx - tally.left) * cell, (face.bz - tally.near) * cell
    facet.x[2], facet.z[2] = (face.cx - tally.left) * cell, (face.cz - tally.near) * cell
    facet.x[d], facet.z[d] = (face.dx - tally.left) * cell, (face.dz - tally.near) * cell
    return index
