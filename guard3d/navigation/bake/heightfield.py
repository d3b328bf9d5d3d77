"""Stage 1: rasterise faces into a heightfield, as Recast's `rcRasterizeTriangles` does.

A voxel is the bounding box of the part of one face in one column of the grid. Unlike Recast's it is not
rounded, so steps are measured exactly and the thinnest wall keeps its place. Voxels that start at much the
same height share a span, and most later stages need only the span's bounds.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Array2D, Float32, Int32, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.faces import UPRIGHT, Face, height_at
from guard3d.navigation.bake.grid import Strip
from guard3d.navigation.bake.slicing import (
    Sweep,
    along_long_side,
    along_short_sides,
    covered_range,
    slice_face,
    sweep_along_x,
    sweep_along_z,
    x_range,
)
from guard3d.navigation.polygons import NONE


class Voxel(Record):
    bottom: float
    top: float
    west: Float32  # from the corner of the tile's margin
    east: Float32
    north: Float32
    south: Float32
    face: Int32
    next: Int32  # in its span


class Span(Record):
    """The voxels of one column whose bottoms lie in one band of heights, too thin to hold any headroom."""

    bottom: float
    top: float  # `find_open_spans` raises it to that of any lower span, so that tops are in order too
    tread: float  # the top of its highest walkable voxel
    solid_base: float  # the lowest of the solids that a vertical line may enter in it
    rise: Float32  # of the tread's slope, across the cell
    band: Int32
    voxel: Int32  # the first


NO_ROOM_FOR_SPANS, NO_ROOM_FOR_VOXELS = -1, -2

Bounds = tuple[float, float, float, float]  # bottom, top, north, south
_NOTHING = np.inf, -np.inf, np.inf, -np.inf


class Heightfield(NamedTuple):
    """What stands in each cell of a tile."""

    spans: Array2D[Span]  # (columns, room), lowest first
    span_counts: Ints
    voxels: Array[Voxel]


@kernel
def rasterise(faces: Array[Face], strip: Strip, headroom: float, heightfield: Heightfield, count: int) -> int:
    """Fill a strip's columns, from `voxels[count]` on. Returns the new count, or what ran out of room."""
    for column in range(strip.start * strip.width, strip.end * strip.width):
        heightfield.span_counts[column] = 0
    start, end = strip.near + strip.start, strip.near + strip.end
    band_scale = 1.01 / headroom  # bands a metre
    for index in range(len(faces)):
        face = faces[index]
        if face.cz < start or face.az >= end:
            continue
        sweeps = sweep_along_z(face), sweep_along_x(face)
        for z in range(max(math.floor(face.az), start), min(math.floor(face.cz) + 1, end)):
            if count + strip.width > len(heightfield.voxels):
                return NO_ROOM_FOR_VOXELS
            count = _rasterise_row(face, index, sweeps, z, strip, band_scale, heightfield, count)
            if count == NO_ROOM_FOR_SPANS:
                return count
    return count


@inlined_helper
def _rasterise_row(
    face: Face,
    index: int,
    sweeps: tuple[Sweep, Sweep],
    z: int,
    strip: Strip,
    band_scale: float,
    heightfield: Heightfield,
    count: int,
) -> int:
    along_z, along_x = sweeps
    corners = slice_face(along_z, float(z), z + 1.0)
    (west, east), north, south = x_range(corners), corners[0][2], corners[-1][2]
    first, last = math.floor(west), math.floor(east)
    covered_from, covered_to = covered_range(corners, 1.0)
    rise, is_walkable = abs(face.slope_x) + abs(face.slope_z), face.is_walkable
    solid_base = np.inf if face.facing == UPRIGHT else face.solid_base
    section, section_x = _NOTHING, first  # a section bounds the cells on both sides of it
    for x in range(max(first, strip.left), min(last + 1, strip.left + strip.width)):
        if covered_from <= x and x + 1 <= covered_to:
            y = height_at(face, x + 0.5, z + 0.5)
            bounds = y - rise / 2, y + rise / 2, north, south
        else:
            bounds = section if section_x == x else _section(along_x, face.slope_z, float(x), north, south)
            if x < last:
                section, section_x = _section(along_x, face.slope_z, x + 1.0, north, south), x + 1
                bounds = _joined(bounds, section)
            for corner_x, corner_y, corner_z in corners:
                if math.floor(corner_x) == x:
                    bounds = _joined(bounds, (corner_y, corner_y, corner_z, corner_z))

        bottom, top = bounds[:2]
        column = (z - strip.near) * strip.width + x - strip.left
        place = _place_span(heightfield, column, math.floor(bottom * band_scale + 0.5))
        if place == NO_ROOM_FOR_SPANS:
            return place
        span, voxel = heightfield.spans[column, place], heightfield.voxels[count]
        voxel.west, voxel.east = max(west, float(x)) - strip.left, min(east, x + 1.0) - strip.left
        voxel.north, voxel.south = bounds[2] - strip.near, bounds[3] - strip.near
        voxel.bottom, voxel.top, voxel.face, voxel.next, span.voxel = bottom, top, index, span.voxel, count
        span.bottom, span.top = min(span.bottom, bottom), max(span.top, top)
        span.solid_base = min(span.solid_base, solid_base)
        if is_walkable:  # the higher tread's rise, or the steeper of two as high
            span.rise = max(rise * (top >= span.tread), span.rise * (span.tread >= top))
            span.tread = max(span.tread, top)
        count += 1
    return count


@inlined_helper
def _section(along_x: Sweep, slope_z: float, x: float, north: float, south: float) -> Bounds:
    """The bounds of where a face crosses a line of the grid, within one row."""
    x = min(max(x, along_x.a[2]), along_x.c[2])  # rounding may have put a slice just past its face
    (a_z, a_y, _), (b_z, b_y, _) = along_long_side(along_x, x), along_short_sides(along_x, x)
    near_a, near_b = min(max(a_z, north), south), min(max(b_z, north), south)
    a_y, b_y = a_y + slope_z * (near_a - a_z), b_y + slope_z * (near_b - b_z)
    return min(a_y, b_y), max(a_y, b_y), min(near_a, near_b), max(near_a, near_b)


@helper
def _joined(a: Bounds, b: Bounds) -> Bounds:
    return min(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), max(a[3], b[3])


@inlined_helper
def _place_span(heightfield: Heightfield, column: int, band: int) -> int:
    """Find or make a column's span in a band. Faces come lowest first, so this seldom has to search."""
    spans, count = heightfield.spans, heightfield.span_counts[column]
    if count > 0 and spans[column, count - 1].band == band:
        return count - 1
    place = count
    while place > 0 and spans[column, place - 1].band >= band:
        place -= 1
        if spans[column, place].band == band:
            return place
    if count == spans.shape[1]:
        return NO_ROOM_FOR_SPANS
    for above in range(count, place, -1):
        spans[column, above] = spans[column, above - 1]
    span, heightfield.span_counts[column] = spans[column, place], count + 1
    span.bottom, span.top, span.tread, span.solid_base = np.inf, -np.inf, -np.inf, np.inf
    span.rise, span.band, span.voxel = 0, band, NONE
    return place
