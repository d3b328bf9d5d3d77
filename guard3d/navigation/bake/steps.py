"""Finding the ledges and the high steps among a cell's samples. The sample at the top of each is marked."""

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import ALL, BIT, int32, int64, lowest_bit
from guard3d.kernels import helper, inlined_helper
from guard3d.kernels.lanes import Lanes, bits_of, load_lanes
from guard3d.navigation.bake.grid import FINE, SAMPLES, STRIDES, TO_SIDE, Grid
from guard3d.navigation.bake.open_spans import BARRIER, HIGH_STEP, OpenSpan
from guard3d.navigation.bake.subsampling import BLOCKED, LEVEL_ROW, UNITS, VOID, Samples, samples_below
from guard3d.navigation.polygons import NONE

_LEAST_TREAD = 4  # samples; two steps that are closer together count as one
_LEAST_STEP = 0.02  # metres

_TO_SIDE = TO_SIDE.ravel()
# (side, n): the n lines of samples that are nearest to it
WITHIN = ((TO_SIDE[:, None] < np.arange(FINE + 1)[:, None]) * BIT).sum(axis=2)

Beside = tuple[int, int]  # a neighbour's row of samples, and what to add to them


@inlined_helper
def mark_steps(
    spans: Array[OpenSpan], span: OpenSpan, samples: Samples, grid: Grid, rise: float, lowest: int
) -> int:
    """Mark a sampled span, given the lowest floor in or beside it.

    Returns the samples at the top of any step that it has found.
    """
    heights, row, slack = samples.heights, span.samples, rise * _LEAST_TREAD / FINE
    least = int((min(_LEAST_STEP, grid.climb) + rise / (FINE - 1)) * UNITS)
    high, climb = int((grid.high_step + slack) * UNITS), int((grid.climb + slack) * UNITS)
    steps = ledges = cracks = int64(0)
    for side in range(4):
        ahead, behind = _beside(spans, span, side), _beside(spans, span, (side + 2) & 3)
        high_steps, too_high = _drops(heights, row, side, ahead, behind, least, high, climb)
        steps, ledges = steps | high_steps, ledges | too_high
        if high_steps and grid.bridges_cracks:
            top = heights[row * SAMPLES + lowest_bit(too_high or high_steps)]
            cracks |= high_steps & _faces_crack(heights, row, side, ahead, max(top - climb, lowest + high))
    span.marks[HIGH_STEP] = steps & ~ledges & ~cracks if grid.bridges_cracks else 0
    if grid.radius < 1 and (
        ledges & ~cracks or not grid.bridges_cracks
    ):  # erosion might not reach all below a ledge
        span.clear[BARRIER] &= ~samples_below(
            heights, row, max(samples.extremes[row].highest - climb, VOID + 1)
        )
    span.marks[BARRIER] |= ledges & ~cracks if grid.radius > 0 else 0
    return steps & ~cracks


@inlined_helper
def _beside(spans: Array[OpenSpan], span: OpenSpan, side: int) -> Beside:
    other = spans[span.links[side]]
    shift = BLOCKED if span.links[side] == NONE else int((other.floor - span.floor) * UNITS)
    return LEVEL_ROW if other.samples == NONE else other.samples, shift


@inlined_helper
def _drops(
    heights: Ints, row: int, side: int, ahead: Beside, behind: Beside, least: int, high: int, climb: int
) -> tuple[int, int]:
    """The samples where the floor drops to one side by more than `high`, and by more than `climb`."""
    here, solid = load_lanes(heights, row * SAMPLES, SAMPLES), int32(BLOCKED // 2)
    following = _heights_toward(heights, row, side, 1, ahead)
    last = _heights_toward(heights, row, (side + 2) & 3, _LEAST_TREAD - 1, behind)
    edges = bits_of((here - following > int32(least)) & (here < solid) & (here > int32(-solid)))
    drop = np.maximum(here, np.where(last < solid, last, here)) - following
    return edges & bits_of(drop > int32(high)), edges & bits_of(drop > int32(climb))


@inlined_helper
def _heights_toward(heights: Ints, row: int, side: int, lines: int, beside: Beside) -> Lanes:
    """For each sample, the height so many samples to one side of it."""
    inside = load_lanes(heights, row * SAMPLES + lines * STRIDES[side], SAMPLES)
    outside = load_lanes(heights, beside[0] * SAMPLES + (lines - FINE) * STRIDES[side], SAMPLES)
    return np.where(
        load_lanes(_TO_SIDE, side * SAMPLES, SAMPLES) >= int32(lines), inside, outside + int32(beside[1])
    )


@inlined_helper
def _faces_crack(heights: Ints, row: int, side: int, ahead: Beside, rim: int) -> int:
    """The samples for which a drop to one side is only a crack, with floor as high as `rim` close by."""
    back = (side + 2) & 3
    own = ~samples_below(heights, row, rim)
    other = (
        ~samples_below(heights, ahead[0], rim - ahead[1]) if ahead[1] < BLOCKED else WITHIN[side, FINE // 2]
    )
    inside, outside = _moved(own, back, 2), other
    for lines in (1, 2, 4):  # floor past the next sample, within a cell's width
        inside, outside = inside | _moved(inside, back, lines), outside | _moved(outside, side, lines)
    across = inside | _moved(outside, back, 1) | outside & WITHIN[side, 1]
    following, along = _moved(own, back, 1) | _moved(other, side, FINE - 1), ALL
    for turn in (1, 3):  # or on both sides of the next sample, where the crack runs that way
        aside = (side + turn) & 3
        along &= _moved(following, aside, 1) | _moved(following, aside, 2) | WITHIN[aside ^ 2, 1]
    return across | along


@helper
def _moved(samples: int, side: int, lines: int) -> int:
    """Toward one side. Those that leave the cell are lost."""
    shift = STRIDES[side] * lines
    return (samples << shift if shift > 0 else samples >> -shift) & ~WITHIN[(side + 2) & 3, lines]


@helper
def with_neighbours(samples: int) -> int:
    """The samples, and those beside them."""
    grown = samples
    for side in range(4):
        grown |= _moved(samples, side, 1)
    return grown
