"""The floor of one cell, sampled 8 by 8 on the real faces."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.geometry.bits import float32, int32
from guard3d.kernels import helper, inlined_helper
from guard3d.kernels.lanes import Lanes, bits_of, load_lanes, store_lanes
from guard3d.navigation.bake.faces import Face
from guard3d.navigation.bake.grid import FINE, SAMPLES, Grid
from guard3d.navigation.bake.heightfield import Heightfield, first_span_above
from guard3d.navigation.bake.limits import (
    SLACK,
    Limits,
    centres_from,
    find_heights,
    find_plan,
    heights_over,
    squares_reached,
)
from guard3d.navigation.bake.open_spans import BARRIER, OpenSpan
from guard3d.navigation.bake.source import DOWN
from guard3d.navigation.polygons import NONE

KEPT_LIMITS = 1024  # faces; so few stay in the processor's cache
UNITS = 10_000.0  # in a metre. A sample's height is counted in these from its span's floor
VOID, BLOCKED = -(1 << 28), 1 << 28  # in place of a height: no floor, and no room to stand
LEVEL_ROW, FIRST_ROW = 1, 2  # all zeros, and the first of the cells' own

_FAR = np.float32(BLOCKED / UNITS)  # metres


class Extremes(Record):
    lowest: Int32
    highest: Int32  # of the samples that are not blocked


class Samples(NamedTuple):
    heights: Ints  # a row of 64 for each cell, end to end, with a spare row at each end
    extremes: Array[Extremes]  # of each row
    limits: Array[Limits]  # of the faces lately sampled


@inlined_helper
def sample_cell(
    field: Heightfield, grid: Grid, span: OpenSpan, is_probe: bool, samples: Samples, row: int
) -> None:
    """Find the highest surface at each sample, on the span's storey, and mark where it lacks headroom."""
    column = span.z * grid.width + span.x
    first, end = first_span_above(field, column, span.floor - 2 * grid.reach), field.span_counts[column]
    cap = _highest_floor(field, grid, column, first, span.floor) if is_probe else grid.tolerance
    floor, base, top, roof = (
        -_FAR,
        span.floor - 2 * grid.reach,
        span.floor + cap,
        span.floor + cap + grid.headroom,
    )
    for place in range(first, end):
        solid = field.spans[place, column]
        if solid.bottom > roof:
            end = place
            break
        if (solid.rise == 0) & (base <= solid.cover) & (solid.cover <= top):  # it hides all that is under it
            base, floor = solid.cover, float32(solid.cover - span.floor)
        first += solid.top < base
    floors, ceilings = np.full(SAMPLES, floor), np.full(SAMPLES, _FAR)
    for place in range(first, end):
        index, waiting = field.spans[place, column].voxel, field.spans[place, column].upright  # two lists
        while max(index, waiting) > NONE:
            voxel, waiting = field.voxels[max(index, waiting)], min(index, waiting)
            face, limits, index = (
                field.faces[voxel.face],
                samples.limits[voxel.face % KEPT_LIMITS],
                voxel.next,
            )
            is_underside = (
                (face.facing == DOWN) & (face.solid_base < face.high + grid.tolerance) & (face.high < top)
            )
            if (voxel.top > base) & (voxel.bottom < roof) & (not is_underside):
                if (not face.has_limits) | (limits.face != voxel.face):
                    face.has_limits, limits.face = True, voxel.face
                    _find_limits(face, grid, limits)
                face.is_wall |= (
                    (not face.is_gentle) & (face.low < top) & (face.high > span.floor + grid.climb)
                )
                floors, ceilings = _sample_face(face, limits, span, cap, floors, ceilings)
    span.samples = row
    span.marks[BARRIER] |= _store_row(floors, ceilings, grid.headroom, samples, row)


@inlined_helper
def _store_row(floors: Lanes, ceilings: Lanes, headroom: float, samples: Samples, row: int) -> int:
    """Returns the samples that are blocked."""
    heights = np.astype(floors * float32(UNITS), np.int32)
    rooms = np.astype(ceilings * float32(UNITS), np.int32) - np.where(heights == VOID, 0, heights)
    is_blocked = rooms < int32(headroom * UNITS)
    kept, extremes = np.where(is_blocked, BLOCKED, heights), samples.extremes[row]
    store_lanes(samples.heights, row * SAMPLES, kept)
    extremes.lowest, extremes.highest = np.min(kept), np.max(np.where(is_blocked, VOID, heights))
    return bits_of(is_blocked)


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


@helper
def _find_limits(face: Face, grid: Grid, limits: Limits) -> None:
    """A floor or a ceiling counts at the centre of a sample, and a steep face wherever it touches one."""
    half = 0.5 / FINE * (not face.is_gentle)
    find_plan(face, half + SLACK, limits)
    find_heights(face, half, grid.climb, limits)


@inlined_helper
def _sample_face(
    face: Face, limits: Limits, span: OpenSpan, cap: float, floors: Lanes, ceilings: Lanes
) -> tuple[Lanes, Lanes]:
    """Raise the floors to a face where it is no higher than `cap`, and elsewhere lower the ceilings."""
    x, z = centres_from(span.x, 1 / FINE), centres_from(span.z, 1 / FINE)
    low, high = float32(face.low - span.floor), min(float32(face.high - span.floor), _FAR)
    is_inside, (bottom, top) = squares_reached(limits, x, z), heights_over(limits, x, z)
    top = np.minimum(np.maximum(top + (low + limits.lift), max(low, -_FAR)), high)
    if high <= float32(cap):
        return np.where(is_inside, np.maximum(floors, top), floors), ceilings
    bottom = np.minimum(np.maximum(bottom + low, max(low, -_FAR)), high)
    is_floor = top <= float32(cap)
    floors = np.where(is_inside & is_floor, np.maximum(floors, top), floors)
    return floors, np.where(is_inside & ~is_floor, np.minimum(ceilings, bottom), ceilings)


@inlined_helper
def samples_below(heights: Ints, row: int, height: int) -> int:
    return bits_of(load_lanes(heights, row * SAMPLES, SAMPLES) < int32(height))
