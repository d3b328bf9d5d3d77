"""Stage 2: find the open spans, where an agent might stand, and link those that it might step between.

This is Recast's compact heightfield, with three differences. It gives every cell the benefit of the doubt,
and leaves the verdict to `barriers.py`. It leaves out floor that is inside a solid. And a steep face that
rises less than a step is a step.
"""

from typing import Annotated

import numpy as np

from guard3d.arrays import Array, Float32, Int16, Int32, Ints, Record, UInt8
from guard3d.geometry.bits import ALL
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.faces import Face, half_of
from guard3d.navigation.bake.grid import NO_ROOM, Grid
from guard3d.navigation.bake.heightfield import Heightfield, Span, rasterise
from guard3d.navigation.bake.voxels import FaceScratch
from guard3d.navigation.polygons import EAST, NONE, NORTH, SOUTH, WEST

ERODED, IN_MARGIN = -2, -3  # in place of a region. NONE stands for one that is yet to be chosen
BARRIER, HIGH_STEP = 0, 1  # the two kinds of mark


class OpenSpan(Record):
    """One floor in one column. The array's last row is a stand-in for NONE, linked to nothing."""

    floor: float  # the highest in the cell
    ceiling: float
    links: Annotated[Array[Int32], 4]  # the open span on each side, or NONE
    marks: Annotated[Array[int], 2]  # of each kind: the samples that have one
    clear: Annotated[Array[int], 2]  # and those that are a radius or more from any
    x: Int16
    z: Int16
    rise: Float32  # of its slope, across the cell
    drop: Float32  # from `floor` to its highest walkable face; infinite on a steep slope
    region: Int32
    label: Int32  # the areas that it lies in
    next_piece: Int32  # the next open span that has a share of the same floor, where areas divide it
    place: Int32  # in its column, of the span of the heightfield that it stands on
    samples: Int32  # its row of the sampled heights, or NONE
    listed_in: Int32  # the patch of the detail mesh that last listed its faces
    has_sunken: bool  # one of them may show through a crack
    distance: UInt8  # in steps, to a span that has room for an agent
    is_covered: bool  # one face is the floor of the whole cell
    is_in_doubt: bool
    is_steep: bool  # its highest face is too steep to walk on


# Where in a cell to test for being inside a solid: off centre, so that no edge of a real model runs through.
_PROBE_X, _PROBE_Z = 0.5 + 2**0.5 / 1000, 0.5 + 7**0.5 / 1000


@kernel
def find_open_spans(
    field: Heightfield, grid: Grid, scratch: FaceScratch, depths: Ints, firsts: Ints, spans: Array[OpenSpan]
) -> int:
    """Rasterise, and list each column's open spans from `firsts[column]`. Returns how many, or NO_ROOM."""
    if rasterise(field, grid, scratch) == NO_ROOM:
        return NO_ROOM
    count, has_steep = 0, False
    reset_span(spans[NONE], 0, 0, 0.0, ERODED)
    for z in range(grid.width):
        for x in range(grid.width):
            column = z * grid.width + x
            if count + field.span_counts[column] >= len(spans):
                return NO_ROOM
            firsts[column] = first = count
            count = _open_column(field, grid, x, z, depths, spans, first)
            for index in range(first, count):
                has_steep |= spans[index].is_steep
                if x > 0:
                    _link(spans, index, WEST, firsts[column - 1], first, grid)
                if z > 0:
                    _link(
                        spans,
                        index,
                        NORTH,
                        firsts[column - grid.width],
                        firsts[column - grid.width + 1],
                        grid,
                    )
    firsts[grid.width * grid.width] = count
    if has_steep:
        _remove_steep_slopes(spans, count, grid)
    return count


@helper
def reset_span(span: OpenSpan, x: int, z: int, floor: float, region: int) -> None:
    span.x, span.z, span.floor, span.region = x, z, floor, region
    span.links[EAST] = span.links[SOUTH] = span.links[WEST] = span.links[NORTH] = NONE
    span.marks[BARRIER] = span.marks[HIGH_STEP] = span.label = span.distance = 0
    span.clear[BARRIER], span.clear[HIGH_STEP] = ALL if region == NONE else 0, ALL
    span.next_piece = span.samples = span.listed_in = NONE
    span.is_covered = span.is_in_doubt = span.is_steep = False


@inlined_helper
def _open_column(
    field: Heightfield, grid: Grid, x: int, z: int, depths: Ints, spans: Array[OpenSpan], first: int
) -> int:
    column, count = z * grid.width + x, first
    floor = tread = cover = steep_top = -np.inf
    rise, end, is_buried = np.float32(0), field.span_counts[column], False
    for place in range(end):
        solid = field.spans[place, column]
        if count > first and solid.solid_base < spans[count - 1].floor + grid.least_headroom:
            is_buried = True
            _count_crossings(field, solid, x + _PROBE_X, z + _PROBE_Z, grid, spans, first, count, depths)
        solid.top = floor = max(floor, solid.top)  # so that tops are in order too
        rise = solid.rise if solid.tread > tread else rise
        tread, cover, steep_top = (
            max(tread, solid.tread),
            max(cover, solid.cover),
            max(steep_top, solid.steep_top),
        )
        ceiling = field.spans[place + 1, column].bottom if place + 1 < end else np.inf
        if (ceiling - floor >= grid.least_headroom) & ((floor - tread <= grid.climb) | (steep_top == floor)):
            if count > first and tread == floor <= spans[count - 1].floor + grid.climb:
                count -= 1  # the next tread of an open stair is no other storey, even to a short agent
            span, depths[count - first] = spans[count], 0
            reset_span(span, x, z, floor, NONE)
            span.place = place
            span.ceiling, span.rise, span.drop = ceiling, min(rise, grid.headroom / 2), floor - tread
            span.is_covered, span.is_in_doubt = (
                floor - cover <= grid.tolerance,
                ceiling - floor < grid.headroom,
            )
            span.is_steep, count = (steep_top == floor) & (floor - tread > grid.tolerance), count + 1
    if not is_buried:
        return count
    kept = first
    for index in range(first, count):
        spans[kept] = spans[index]
        kept += depths[index - first] <= 0
    return kept


@inlined_helper
def _count_crossings(
    field: Heightfield,
    solid: Span,
    x: float,
    z: float,
    grid: Grid,
    spans: Array[OpenSpan],
    first: int,
    end: int,
    depths: Ints,
) -> None:
    """Add a span's faces to the depths of the open spans below it that their solids reach down to."""
    index = solid.voxel
    while index > NONE:
        face, index = field.faces[field.voxels[index].face], field.voxels[index].next
        if face.solid_base < np.inf and _is_crossed(face, x, z):
            below = end - 1
            while below >= first and face.solid_base < spans[below].floor + grid.least_headroom:
                depths[below - first] += face.facing
                below -= 1


@helper
def _is_crossed(face: Face, x: float, z: float) -> bool:
    """Whether a vertical line goes through a face."""
    is_crossed = False
    for half in range(1 + face.is_quad):
        (ax, _, az), (bx, _, bz), (cx, _, cz) = half_of(face, half)
        a, b, c = (ax - x, az - z), (bx - x, bz - z), (cx - x, cz - z)
        ab, bc, ca = a[0] * b[1] > a[1] * b[0], b[0] * c[1] > b[1] * c[0], c[0] * a[1] > c[1] * a[0]
        is_crossed |= (ab == bc) & (bc == ca)
    return is_crossed


@inlined_helper
def _link(spans: Array[OpenSpan], index: int, side: int, first: int, end: int, grid: Grid) -> None:
    span, back = spans[index], (side + 2) & 3
    if end - first > 2:  # passes over the storeys below
        first = max(first, spans[index - 1].links[side])
    for beside in range(first, end):
        other = spans[beside]
        if other.floor > span.floor + grid.reach + grid.tolerance:
            break
        step, rise = abs(span.floor - other.floor), max(span.rise, other.rise)
        gap = min(span.ceiling, other.ceiling) - max(span.floor, other.floor)
        # Under a sloping ceiling the gap between two cells says little, and both will be sampled.
        is_low = min(span.ceiling - span.floor, other.ceiling - other.floor) < grid.headroom
        if (
            (step <= grid.reach)
            & (gap >= (0.0 if is_low else grid.least_headroom))
            & (other.links[back] == NONE)
        ):
            span.links[side], other.links[back] = beside, index
            is_smooth = span.is_covered & other.is_covered & (abs(span.rise - other.rise) < grid.tolerance)
            if (step - rise > grid.climb / 2) | ((step + rise > grid.climb) & (not is_smooth)):
                span.is_in_doubt = other.is_in_doubt = True
            break


@inlined_helper
def _remove_steep_slopes(spans: Array[OpenSpan], count: int, grid: Grid) -> None:
    """A steep span stays only if the steep ground that it is part of is lower than a step."""
    for index in range(count):
        span = spans[index]
        if span.is_steep:
            low, high = heights_around(spans, index, grid.steep_cells, grid.climb)
            if high - (span.floor - span.drop if span.drop <= grid.climb else low) > grid.climb + span.rise:
                span.region, span.clear[BARRIER] = ERODED, 0
    for index in range(count):
        span = spans[index]
        for side in range(4 * (span.region == ERODED)):
            spans[span.links[side]].links[(side + 2) & 3] = span.links[side] = NONE


@helper
def heights_around(spans: Array[OpenSpan], index: int, cells: int, least_drop: float) -> tuple[float, float]:
    """The lowest and highest floor within some cells along x and z, up to one of `least_drop` or less."""
    low = high = spans[index].floor
    for side in range(4):
        beside = index
        for _ in range(cells):
            beside = spans[beside].links[side]
            if beside == NONE:
                break
            span = spans[beside]
            is_last = span.drop <= least_drop
            floor = span.floor - span.drop if is_last else span.floor
            low, high = min(low, floor), max(high, floor)
            if is_last:
                break
    return low, high
