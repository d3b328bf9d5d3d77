"""Stage 3: mark the samples where an agent of no width is stopped: walls, low ceilings, ledges and steps.

Recast decides this cell by cell, so its answer depends on how a doorway falls on the grid. Here each cell
that is in doubt is sampled on the real triangles, and the doubt spreads along whatever barrier is found. A
cell beside the floor that has no open span of its own is sampled too, as a probe: a span that is never floor.
"""

import math

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import ALL, int64
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.grid import NO_ROOM, Grid
from guard3d.navigation.bake.heightfield import Heightfield, first_span_above
from guard3d.navigation.bake.open_spans import BARRIER, ERODED, OpenSpan, heights_around, reset_span
from guard3d.navigation.bake.steps import WITHIN, mark_steps, with_neighbours
from guard3d.navigation.bake.subsampling import (
    BLOCKED,
    FIRST_ROW,
    LEVEL_ROW,
    UNITS,
    VOID,
    Samples,
    sample_cell,
    samples_below,
)
from guard3d.navigation.polygons import EAST, NONE, NORTH, SOUTH, STEP_X, STEP_Z, WEST

_FLIGHT_CELLS, _FLIGHT_STEPS = 12, 2.5  # high steps that rise by so many climbs in so many cells are stairs
_FAR = 255


@inlined_helper
def find_barriers(
    field: Heightfield,
    grid: Grid,
    spans: Array[OpenSpan],
    count: int,
    samples: Samples,
    queue: Ints,
    probed: Ints,
) -> tuple[int, int]:
    """Mark barriers and high steps, adding probes from `spans[count]` on.

    Returns where they end, or NO_ROOM, and how many spans it has listed in `queue`, which have all the marks.
    `probed` is working space, for the latest probe in each column.
    """
    high_step = int(grid.high_step * UNITS)
    _measure_distances(field, grid, spans, count)
    total, tail, far = count, 0, math.ceil(1.42 * grid.radius) + 1
    for index in range(count):
        span = spans[index]
        span.is_in_doubt |= not (grid.bridges_cracks | span.is_covered)
        if span.distance > far or span.region == ERODED:
            span.is_in_doubt = True  # so that it is never queued
            continue
        if total + 5 >= len(spans):
            return NO_ROOM, 0
        if span.is_in_doubt:
            queue[tail], tail = index, tail + 1
        for side in range(
            4 * (min(span.links[EAST], span.links[SOUTH], span.links[WEST], span.links[NORTH]) == NONE)
        ):
            x, z = span.x + STEP_X[side], span.z + STEP_Z[side]
            if span.links[side] == NONE and min(x, z) > 0 and max(x, z) < grid.width - 1:
                probe = spans[total]
                reset_span(probe, x, z, span.floor, ERODED)
                probe.rise, probe.drop, probe.is_in_doubt = span.rise, 0, True
                span.links[side], probe.links[(side + 2) & 3] = total, index
                queue[tail], tail, total = total, tail + 1, total + 1

    head, used = 0, FIRST_ROW
    for column in range(grid.width * grid.width):
        probed[column] = NONE
    while head < tail:
        index, head = queue[head], head + 1
        if used + 6 > len(samples.extremes):
            return NO_ROOM, 0
        span, rise, lowest, low = spans[index], spans[index].rise, 0, int64(0)
        for side in range(NONE, 4):  # itself, and then the neighbours that its steps may depend on
            beside = index if side == NONE else span.links[side]
            other, is_probe = spans[beside], beside >= count
            if beside == NONE:
                continue
            is_level = other.is_covered & (other.rise == 0)
            if other.samples == NONE and (
                side == NONE
                or is_probe
                or (not is_level and (other.is_in_doubt or low & WITHIN[side, 1] != 0))
            ):
                column = other.z * grid.width + other.x
                twin = spans[probed[column]]
                if is_probe & (twin.samples != NONE) & (twin.floor == other.floor):
                    other.samples = twin.samples  # at a corner, the floor on two sides looks into one cell
                    other.marks[BARRIER] |= ~samples_below(samples.heights, other.samples, BLOCKED)
                else:
                    sample_cell(field, grid, other, is_probe, samples, used)
                    used, probed[column] = used + 1, beside if is_probe else probed[column]
            extremes = samples.extremes[LEVEL_ROW if other.samples == NONE else other.samples]
            lowest = min(lowest, extremes.lowest + int((other.floor - span.floor) * UNITS))
            if side == NONE and extremes.lowest < extremes.highest - high_step:
                low = samples_below(samples.heights, span.samples, extremes.highest - high_step)
            rise = max(rise, other.rise)
        own = samples.extremes[span.samples]
        # The doubt spreads along a step, and from a probe that finds the floor lower to the span beside it.
        spreads = ALL if index >= count and own.lowest < -high_step else 0
        if own.highest - lowest > high_step or (own.lowest == VOID and not grid.bridges_cracks):
            spreads |= with_neighbours(mark_steps(spans, span, samples, grid, rise, lowest))
        for side in range(4 * (spreads != 0)):
            other = spans[span.links[side]]
            if spreads & WITHIN[side, 1] and span.links[side] != NONE and not other.is_in_doubt:
                queue[tail], tail, other.is_in_doubt = span.links[side], tail + 1, True
    return total, tail


@inlined_helper
def _measure_distances(field: Heightfield, grid: Grid, spans: Array[OpenSpan], count: int) -> None:
    """Erode the rows of spans that are too short for an agent, such as across the top of a wall.

    Those far from any that is left need no sampling.
    """
    has_short_rows = False
    for index in range(count):
        for back in range(WEST, NORTH + 1):
            if spans[index].links[back] != NONE or spans[index].region == ERODED:
                continue
            last, length = index, 1
            while length <= 2 * grid.radius and spans[last].links[back - 2] != NONE:
                last, length = spans[last].links[back - 2], length + 1
            if length <= 2 * grid.radius and (
                length
                + _may_go_on(field, grid, spans[index], back)
                + _may_go_on(field, grid, spans[last], back - 2)
                <= 2 * grid.radius
            ):
                last, has_short_rows = index, True
                while last != NONE:
                    spans[last].distance, spans[last].clear[BARRIER] = _FAR, 0
                    last = spans[last].links[back - 2]
    spans[NONE].distance = _FAR
    for turn in range(2 * count * has_short_rows):  # there and back
        span = spans[turn if turn < count else 2 * count - 1 - turn]
        for side in range(4 * (span.distance > 0)):
            span.distance = min(span.distance, spans[span.links[side]].distance + 1)


@inlined_helper
def _may_go_on(field: Heightfield, grid: Grid, span: OpenSpan, side: int) -> int:
    """How many cells of room there may be past the end of a row: none at a sheer drop."""
    x, z = span.x + STEP_X[side], span.z + STEP_Z[side]
    if min(x, z) < 0 or max(x, z) >= grid.width:
        return grid.width
    column = z * grid.width + x
    place = first_span_above(field, column, span.floor - grid.reach)
    return (
        place < field.span_counts[column] and field.spans[place, column].bottom < span.floor + grid.headroom
    )


@helper
def is_in_flight(spans: Array[OpenSpan], index: int, grid: Grid) -> bool:
    """Whether a high step is one of a flight of stairs."""
    low, high = heights_around(spans, index, _FLIGHT_CELLS, -1.0)
    return high - low > _FLIGHT_STEPS * grid.climb
