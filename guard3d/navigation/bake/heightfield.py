"""Stage 1: rasterise faces into a heightfield, as Recast's `rcRasterizeTriangles` does.

Unlike Recast's, heights are not rounded, and each span keeps the list of its faces, so that later stages can
go back to the real triangles. Faces that start at much the same height in a cell share a span.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Array2D, Float32, Int32, Ints, Record
from guard3d.kernels import inlined_helper
from guard3d.navigation.bake.faces import Face
from guard3d.navigation.bake.grid import NO_ROOM, Grid
from guard3d.navigation.bake.source import UP, UPRIGHT
from guard3d.navigation.bake.voxels import FaceScratch, Voxel, list_voxels
from guard3d.navigation.polygons import NONE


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
    voxel: Int32  # the first of those that face up or down
    upright: Int32  # and of the rest


class Heightfield(NamedTuple):
    """What stands in each cell of a tile."""

    faces: Array[Face]
    spans: Array2D[Span]  # (room, columns), lowest first
    span_counts: Ints
    voxels: Array[Voxel]


@inlined_helper
def rasterise(field: Heightfield, grid: Grid, scratch: FaceScratch) -> int:
    """Returns the number of voxels, or NO_ROOM."""
    for column in range(grid.width * grid.width):
        field.span_counts[column] = 0
    count = list_voxels(field.faces, grid, scratch, field.voxels)
    bands, climb = 1.01 / grid.least_headroom, grid.climb
    for index in range(count):
        voxel = field.voxels[index]
        face, column, bottom, top = field.faces[voxel.face], voxel.column, voxel.bottom, voxel.top
        place = _place_span(field, column, math.floor(bottom * bands + 0.3))
        if place == NO_ROOM:
            return NO_ROOM
        span = field.spans[place, column]
        span.bottom, span.top = min(span.bottom, bottom), max(span.top, top)
        if face.facing == UPRIGHT:
            voxel.next, span.upright = span.upright, index
        else:
            voxel.next, span.voxel = span.voxel, index
            _add_surface(span, face, bottom, top, voxel.is_covering, climb)
    return count


@inlined_helper
def first_span_above(field: Heightfield, column: int, height: float) -> int:
    """The place of a column's lowest span that reaches a height, once their tops have been put in order."""
    first, end = 0, field.span_counts[column]
    while first < end:
        middle = first + end >> 1
        first, end = (middle + 1, end) if field.spans[middle, column].top < height else (first, middle)
    return first


@inlined_helper
def _add_surface(span: Span, face: Face, bottom: float, top: float, is_covering: bool, climb: float) -> None:
    span.solid_base = min(span.solid_base, face.solid_base)
    is_walkable = (face.facing == UP) & face.is_gentle
    span.tread = max(span.tread, top if is_walkable else -np.inf)
    span.cover = max(span.cover, top if is_covering else -np.inf)
    span.rise = max(span.rise, np.float32(abs(face.slope_x) + abs(face.slope_z) if is_walkable else 0.0))
    span.steep_top = max(span.steep_top, top if (face.facing == UP) & (top - bottom <= climb) else -np.inf)


@inlined_helper
def _place_span(field: Heightfield, column: int, band: int) -> int:
    """Find or make a column's span in a band. A tall tile's faces come lowest first, so it is soon found."""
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
    span.rise, span.band, span.voxel, span.upright = 0, band, NONE, NONE
    return place
