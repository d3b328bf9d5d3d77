"""Stage 1: rasterise faces into a heightfield, as Recast's `rcRasterizeTriangles` does.

Unlike Recast's, heights are not rounded, and each span keeps the list of its faces, so that later stages can
go back to the real triangles. Faces that start at much the same height in a cell share a span.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Array2D, Float32, Int32, Ints, Record
from guard3d.geometry.bits import lowest_bit
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.faces import LOW_FACE, UP, UPRIGHT, Face, plan_bounds
from guard3d.navigation.bake.grid import NO_ROOM, ROUNDING, Grid
from guard3d.navigation.bake.limits import Limits, find_limits, height_range, range_at, widened
from guard3d.navigation.polygons import NONE


class Voxel(Record):
    """One face in one cell."""

    face: Int32
    next: Int32  # in its span


class Span(Record):
    """The voxels of one column whose bottoms lie in one band of heights, too thin to hold any headroom."""

    bottom: float
    top: float
    tread: float  # the top of its highest walkable voxel
    cover: float  # and of the highest that covers the whole cell
    steep_top: float  # and of the highest that faces up, is too steep, and rises less than a step
    solid_base: float  # the lowest of the solids that a vertical line may enter in it
    rise: Float32  # the most by which a walkable face rises across the cell
    band: Int32
    voxel: Int32  # the first


class Heightfield(NamedTuple):
    """What stands in each cell of a tile."""

    faces: Array[Face]
    limits: Array[Limits]  # of each face
    spans: Array2D[Span]  # (room, columns), lowest first
    span_counts: Ints
    voxels: Array[Voxel]


@inlined_helper
def rasterise(field: Heightfield, grid: Grid) -> int:
    """Returns the number of voxels, or NO_ROOM."""
    for column in range(grid.width * grid.width):
        field.span_counts[column] = 0
    lowest_floor, count, last = np.inf, 0, grid.width - 1
    for face in field.faces:
        lowest_floor = min(lowest_floor, face.low if face.facing == UP else np.inf)
    for index in range(len(field.faces)):
        face, limits = field.faces[index], field.limits[index]
        if face.high < lowest_floor:  # such as the underside of the ground
            continue
        west, east, north, south = plan_bounds(face)
        grow = -ROUNDING if face.is_gentle else ROUNDING  # a floor that ends on a line of the grid ends there
        left, right = math.floor(west - grow), math.floor(east + grow)
        near, far = math.floor(north - grow), math.floor(south + grow)
        near_row, far_row = max(near, 0), min(far, last)
        if count + (far_row - near_row + 1) * min(right - left + 1, grid.width) > len(field.voxels):
            return NO_ROOM
        if (right - left < 2) & (far - near < 2) & (face.high - face.low <= LOW_FACE):
            cells = (1 + 2 * (right > left)) * (1 + 4 * (far > near))
            cells &= ~(_missed_cells(face, right, far) if cells == 15 else 0)
            while cells:
                x, z = left + (lowest_bit(cells) & 1), near + (lowest_bit(cells) >> 1)
                cells &= cells - 1
                if (min(x, z) >= 0) & (max(x, z) <= last):
                    if not _add_voxel(
                        field, grid, count, index, z * grid.width + x, face.low, face.high, False
                    ):
                        return NO_ROOM
                    count += 1
            continue
        plan = find_limits(face, limits, grid.climb)
        touched, filled = widened(plan, 0.5, 0.0), widened(plan, -0.5, 0.0)
        for z in range(near_row, far_row + 1):
            low, high = range_at(touched, z + 0.5, west, east)
            start, end = math.floor(low - grow), math.floor(high + grow)
            low, high = range_at(filled, z + 0.5, west, east)
            is_spanned = (north <= z + ROUNDING) & (z + 1 - ROUNDING <= south)
            for x in range(max(start, 0), min(end, last) + 1):
                bottom, top = face.low, face.high
                if bottom < top:
                    bottom, top = height_range(face, limits, x, z)
                is_covering = is_spanned & (low - ROUNDING <= x) & (x <= high - 1 + ROUNDING)
                if not _add_voxel(field, grid, count, index, z * grid.width + x, bottom, top, is_covering):
                    return NO_ROOM
                count += 1
    return count


@inlined_helper
def first_span_above(field: Heightfield, column: int, height: float) -> int:
    """The place of a column's lowest span that reaches a height, once their tops have been put in order."""
    first, end = 0, field.span_counts[column]
    while first < end:
        middle = first + end >> 1
        first, end = (middle + 1, end) if field.spans[middle, column].top < height else (first, middle)
    return first


@helper
def _missed_cells(face: Face, x: int, z: int) -> int:
    """A bit for each of the four cells round a grid point that one of a face's sides keeps it out of."""
    a, b, c = (face.ax - x, face.az - z), (face.bx - x, face.bz - z), (face.cx - x, face.cz - z)
    missed, sign = 0, -1.0 if face.facing == UP else 1.0
    for _ in range(3):
        out_x, out_z = sign * (b[1] - a[1]), sign * (a[0] - b[0])
        missed |= (out_x * a[0] + out_z * a[1] < -ROUNDING) << (out_x > 0) + 2 * (out_z > 0)
        a, b, c = b, c, a
    return missed


@inlined_helper
def _add_voxel(
    field: Heightfield,
    grid: Grid,
    count: int,
    index: int,
    column: int,
    bottom: float,
    top: float,
    is_covering: bool,
) -> bool:
    place = _place_span(field, column, math.floor(bottom * (1.01 / grid.least_headroom) + 0.3))
    if place == NO_ROOM:
        return False
    face, span, voxel, climb = field.faces[index], field.spans[place, column], field.voxels[count], grid.climb
    voxel.face, voxel.next, span.voxel = index, span.voxel, count
    span.bottom, span.top = min(span.bottom, bottom), max(span.top, top)
    span.solid_base = min(span.solid_base, np.inf if face.facing == UPRIGHT else face.solid_base)
    is_walkable = (face.facing == UP) & face.is_gentle
    span.tread = max(span.tread, top if is_walkable else -np.inf)
    span.cover = max(span.cover, top if is_walkable & is_covering else -np.inf)
    span.rise = max(span.rise, np.float32(abs(face.slope_x) + abs(face.slope_z) if is_walkable else 0.0))
    span.steep_top = max(span.steep_top, top if (face.facing == UP) & (top - bottom <= climb) else -np.inf)
    return True


@inlined_helper
def _place_span(field: Heightfield, column: int, band: int) -> int:
    """Find or make a column's span in a band. Faces come lowest first, so this seldom has to search."""
    spans = field.spans
    place = count = field.span_counts[column]
    while place > 0 and spans[place - 1, column].band >= band:
        place -= 1
        if spans[place, column].band == band:
            return place
    if count == len(spans):
        return NO_ROOM
    for above in range(count, place, -1):
        spans[above, column] = spans[above - 1, column]
    span, field.span_counts[column] = spans[place, column], count + 1
    span.bottom = span.solid_base = np.inf
    span.top = span.tread = span.cover = span.steep_top = -np.inf
    span.rise, span.band, span.voxel = 0, band, NONE
    return place
