"""Stage 4: erosion. Take away the samples that are within the agent's radius of a barrier.

Recast counts whole cells from a wall. Here a disc is stamped round each marked sample, 64 samples at a time,
onto the cells that links lead to, so it stays on its own storey. High steps get the same disc, which makes
the floor round them dear.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Array2D, Int32, Ints, Record
from guard3d.geometry.bits import ALL, BIT, lowest_bit
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.barriers import find_barriers, is_in_flight
from guard3d.navigation.bake.grid import FINE, SAMPLES, Grid
from guard3d.navigation.bake.heightfield import Heightfield
from guard3d.navigation.bake.open_spans import BARRIER, HIGH_STEP, OpenSpan
from guard3d.navigation.bake.steps import WITHIN, with_neighbours
from guard3d.navigation.bake.subsampling import UNITS, Samples
from guard3d.navigation.polygons import EAST, NONE, NORTH, SOUTH, WEST

_LEAST_RADIUS = 2  # samples; so that no simplified outline reaches a wall


class DiscCell(Record):
    """A cell that a disc reaches. Each comes after the two that lead to it from the middle."""

    by_x: Int32
    side_x: Int32
    by_z: Int32
    side_z: Int32


class Disc(NamedTuple):
    cells: Array[DiscCell]
    stamps: Array2D[int]  # (sample, cell): what a disc round that sample covers in that cell


@lru_cache(maxsize=8)
def disc_of(radius: float) -> Disc:
    """For a radius in cells."""
    reach, limit = math.ceil(radius) or 1, max(radius * FINE, _LEAST_RADIUS) ** 2
    offsets = [(x, z) for z in range(-reach, reach + 1) for x in range(-reach, reach + 1)]
    offsets = [
        (x, z) for x, z in offsets if sum(max(abs(d) * FINE - FINE + 1, 0) ** 2 for d in (x, z)) < limit
    ]
    offsets.sort(key=lambda offset: abs(offset[0]) + abs(offset[1]))
    places = {offset: place for place, offset in enumerate(offsets)}
    cells = []
    for x, z in offsets:
        by_x = (places[x - (x > 0) + (x < 0), z], EAST if x > 0 else WEST)
        by_z = (places[x, z - (z > 0) + (z < 0)], SOUTH if z > 0 else NORTH)
        cells.append((*(by_x if x else by_z), *(by_z if z else by_x)))
    rows, columns = np.divmod(np.arange(SAMPLES), FINE)
    left, near = np.array(offsets).T[:, :, None] * FINE
    stamps = [
        (((left + columns - x) ** 2 + (near + rows - z) ** 2 < limit) * BIT).sum(axis=1)
        for x, z in zip(columns, rows, strict=True)
    ]
    return Disc(np.array(cells, DiscCell.dtype), np.array(stamps))


@kernel
def erode(
    field: Heightfield,
    grid: Grid,
    spans: Array[OpenSpan],
    samples: Samples,
    count: int,
    queue: Ints,
    disc: Disc,
    covered: Array[int],
    reached: Ints,
) -> int:
    """Find the barriers and clear the samples near them. Returns where the probes end, or NO_ROOM."""
    total, queued = find_barriers(field, grid, spans, count, samples, queue, reached)
    for index in range(count, total):
        probe = spans[index]
        if probe.marks[BARRIER] == 0 and samples.extremes[probe.samples].highest >= -grid.climb * UNITS:
            probe.marks[BARRIER] = ALL if grid.radius > 0 else 0  # as on a steep slope
    for kind in range(2):
        for place in range(queued):
            index = queue[place]
            span = spans[index]
            if (
                kind == HIGH_STEP
            ):  # one that is too near a wall to be climbed, such as a skirting, costs nothing
                span.marks[kind] &= span.clear[BARRIER]
            if span.marks[kind] and not (kind == HIGH_STEP and is_in_flight(spans, index, grid)):
                span.clear[kind] &= ~span.marks[kind]
                _stamp(spans, index, kind, _exposed(spans, span, kind), disc, covered, reached)
    return total


@helper
def _exposed(spans: Array[OpenSpan], span: OpenSpan, kind: int) -> int:
    """The marks that have an unmarked sample beside them. Those behind may be under somebody else's floor."""
    beside = with_neighbours(~span.marks[kind])
    for side in range(4):
        if span.links[side] != NONE and spans[span.links[side]].marks[kind] != ALL:
            beside |= WITHIN[side, 1]
    return span.marks[kind] & beside


@inlined_helper
def _stamp(
    spans: Array[OpenSpan], index: int, kind: int, marks: int, disc: Disc, covered: Array[int], reached: Ints
) -> None:
    for place in range(len(covered)):
        covered[place] = 0
    while marks:
        sample = lowest_bit(marks)
        marks &= marks - 1
        for place in range(len(covered)):
            covered[place] |= disc.stamps[sample, place]
    reached[0] = index
    spans[index].clear[kind] &= ~covered[0]
    for place in range(1, len(covered)):
        cell = disc.cells[place]
        by_x, by_z = (
            spans[reached[cell.by_x]].links[cell.side_x],
            spans[reached[cell.by_z]].links[cell.side_z],
        )
        reached[place] = beside = by_z if by_x == NONE else by_x
        spans[beside].clear[kind] &= ~covered[place]
