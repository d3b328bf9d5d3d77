"""The floor of one cell, sampled 8 by 8 on the real triangles.

Each loop over the samples has no branch, 32-bit numbers and unsigned indices, and reads the rest from local
variables. Any other way it does not become vector instructions, and baking takes three times as long.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.geometry.bits import BIT, float32, int32, int64, uint64
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.faces import DOWN, Face, height_at, plan_bounds
from guard3d.navigation.bake.grid import FINE, Grid
from guard3d.navigation.bake.heightfield import Heightfield, first_span_above
from guard3d.navigation.bake.limits import Limits, Line, Outline, find_limits, range_at, spread_of
from guard3d.navigation.bake.open_spans import BARRIER, OpenSpan
from guard3d.navigation.polygons import NONE

SAMPLES = FINE * FINE
UNITS = 10_000.0  # in a metre. A sample's height is counted in these from its span's floor
VOID, BLOCKED = -(1 << 28), 1 << 28  # in place of a height: no floor, and no room to stand
LEVEL_ROW, CEILING_ROW, FIRST_ROW = 1, 2, 3  # all zeros; working space; the first of the cells' own

_CENTRE_X = ((np.arange(SAMPLES) % FINE + 0.5) / FINE).astype(np.float32)
_CENTRE_Z = ((np.arange(SAMPLES) // FINE + 0.5) / FINE).astype(np.float32)
_CEILINGS = uint64(CEILING_ROW * SAMPLES)
_ROUNDING = 1e-4  # cells


class Extremes(Record):
    lowest: Int32
    highest: Int32  # of the samples that are not blocked


class Samples(NamedTuple):
    heights: Ints  # a row of 64 for each cell, end to end, with a spare row at each end
    extremes: Array[Extremes]  # of each row


@inlined_helper
def sample_cell(
    field: Heightfield, grid: Grid, span: OpenSpan, is_probe: bool, samples: Samples, row: int
) -> None:
    """Find the highest surface at each sample, on the span's storey, and mark where it lacks headroom."""
    column, heights = span.z * grid.width + span.x, samples.heights
    first, end, floor = (
        first_span_above(field, column, span.floor - 2 * grid.reach),
        field.span_counts[column],
        VOID,
    )
    cap = _highest_floor(field, grid, column, first, span.floor) if is_probe else grid.tolerance
    base, top, roof = span.floor - 2 * grid.reach, span.floor + cap, span.floor + cap + grid.headroom
    for place in range(first, end):
        solid = field.spans[place, column]
        if solid.bottom > roof:
            end = place
            break
        if (solid.rise == 0) & (base <= solid.cover) & (solid.cover <= top):  # it hides all that is under it
            base, floor = solid.cover, int((solid.cover - span.floor) * UNITS)
        first += solid.top < base
    span.samples, start, is_level = row, uint64(row * SAMPLES), True
    for sample in range(SAMPLES):
        heights[start + uint64(sample)], heights[CEILING_ROW * SAMPLES + sample] = floor, BLOCKED
    for place in range(first, end):
        index = field.spans[place, column].voxel
        while index != NONE:
            voxel = field.voxels[index]
            face, limits, index = field.faces[voxel.face], field.limits[voxel.face], voxel.next
            is_underside = (
                (face.facing == DOWN) & (face.solid_base < face.high + grid.tolerance) & (face.high < top)
            )
            if (face.high > base) & (face.low < roof) & (not is_underside):
                if not face.has_limits:
                    find_limits(face, limits, grid.climb)
                face.is_wall |= (
                    (not face.is_gentle) & (face.low < top) & (face.high > span.floor + grid.climb)
                )
                _sample_face(face, limits, span, cap, heights, start)
                is_level = False
    blocked, lowest, highest = int64(0), int32(floor), int32(floor)
    if not is_level:
        headroom, lowest, highest = int32(grid.headroom * UNITS), int32(BLOCKED), int32(VOID)
        for sample in range(SAMPLES):
            height, ceiling = heights[start + uint64(sample)], heights[CEILING_ROW * SAMPLES + sample]
            is_blocked = int32(ceiling - headroom) < int32(0 if height == VOID else height)
            heights[start + uint64(sample)] = kept = int32(BLOCKED if is_blocked else height)
            lowest, highest = min(lowest, kept), max(highest, int32(VOID if is_blocked else height))
            blocked |= BIT[sample] & -int64(is_blocked)
    samples.extremes[row].lowest, samples.extremes[row].highest = lowest, highest
    span.marks[BARRIER] |= blocked


@inlined_helper
def _highest_floor(field: Heightfield, grid: Grid, column: int, first: int, floor: float) -> float:
    """How far above a probe a surface may be floor. Over a short agent, a sloping ceiling is within reach."""
    nearest = grid.reach
    for place in range(first, field.span_counts[column]):
        if field.spans[place, column].bottom > floor + grid.reach:
            break
        step = field.spans[place, column].tread - floor
        nearest = step if abs(step) < abs(nearest) else nearest
    return min(nearest + 0.6 * grid.headroom, grid.reach)


@inlined_helper
def _sample_face(face: Face, limits: Limits, span: OpenSpan, cap: float, heights: Ints, start: int) -> None:
    """A floor or a ceiling counts at the centre of a sample, and a steep face wherever it touches one."""
    left, near, half = float(span.x), float(span.z), 0.0 if face.is_gentle else 0.5 / FINE
    grow = half + _ROUNDING
    west, east, north, south = plan_bounds(face)
    west, east = float32(west - left - grow), float32(east - left + grow)
    north, south = float32(north - near - grow), float32(south - near + grow)
    plan = _lines_near(limits.plan, near, grow, left, grow)
    profile = _lines_near(limits.profile, left if limits.along_x else near, half, span.floor, 0.0)
    y, spread = float32(height_at(face, left, near) - span.floor), float32(spread_of(face, half))
    slope_x, slope_z, along_x = float32(face.slope_x), float32(face.slope_z), limits.along_x > 0
    lift = float32(limits.lift)
    low, high, most, limit = (
        float32(face.low - span.floor),
        float32(face.high - span.floor),
        float32(cap),
        float32(1e4),
    )
    first_row, end_row = int(max(north * FINE + 0.499, 0.0)), int(min(south * FINE + 0.501, float(FINE)))
    for step in range(max(end_row - first_row, 0) * FINE):
        sample = uint64(first_row * FINE + step)
        x, z = _CENTRE_X[sample], _CENTRE_Z[sample]
        first, last = range_at(plan, z, west, east)
        is_inside = (first <= x) & (x <= last) & (north <= z) & (z <= south)
        middle = y + slope_x * x + slope_z * z
        bottom, top = range_at(
            profile, x if along_x else z, max(middle - spread, low), min(middle + spread, high)
        )
        top = min(top + lift, high)
        is_floor, top, bottom = top <= most, min(max(top, low, -limit), most), max(min(bottom, limit), -limit)
        floor = int32(int32(top * float32(UNITS)) if is_inside & is_floor else VOID)
        ceiling = int32(int32(bottom * float32(UNITS)) if is_inside & (not is_floor) else BLOCKED)
        heights[start + sample] = max(heights[start + sample], floor)
        heights[_CEILINGS + sample] = min(heights[_CEILINGS + sample], ceiling)


@inlined_helper
def _lines_near(outline: Outline, u: float, half: float, v: float, grow: float) -> tuple:
    """`lines_of`, measured from (u, v), and moved out by `grow`."""
    return (
        _line_near(outline.bottom, u, -half, v + grow),
        _line_near(outline.other_bottom, u, -half, v + grow),
        _line_near(outline.top, u, half, v - grow),
        _line_near(outline.other_top, u, half, v - grow),
    )


@helper
def _line_near(line: Line, u: float, half: float, v: float) -> tuple:
    return float32(line.offset + line.slope * u + abs(line.slope) * half - v), float32(line.slope)


@helper
def samples_below(heights: Ints, row: int, height: int) -> int:
    below, start, limit = int64(0), uint64(row * SAMPLES), int32(height)
    for sample in range(SAMPLES):
        below |= BIT[sample] & -int64(heights[start + uint64(sample)] < limit)
    return below
