"""Stage 4: erosion. Take away the samples that are within the agent's radius of a barrier.

Recast counts whole cells from a wall. Here a disc is stamped round each marked sample, 64 samples at a time,
onto the cells that links lead to, so it stays on its own storey. High steps get the same disc, which makes
the floor round them dear.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints, Record, UInt32
from guard3d.geometry.bits import ALL, BIT, int64, lowest_bit
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.kernels.lanes import bits_of, load_lanes, store_lanes
from guard3d.navigation.bake.barriers import find_barriers, is_in_flight
from guard3d.navigation.bake.grid import FINE, SAMPLES, Grid
from guard3d.navigation.bake.heightfield import Heightfield
from guard3d.navigation.bake.open_spans import BARRIER, HIGH_STEP, OpenSpan
from guard3d.navigation.bake.steps import WITHIN, with_neighbours
from guard3d.navigation.bake.subsampling import UNITS, Samples
from guard3d.navigation.polygons import EAST, NONE, NORTH, SOUTH, WEST

_LANES = 32
_LEAST_RADIUS = 2  # samples; so that no simplified outline reaches a wall


class DiscCell(Record):
    """A cell that a disc reaches. Each comes after the two that lead to it from the middle."""

    by_x: UInt32
    side_x: UInt32
    by_z: UInt32
    side_z: UInt32


class Disc(NamedTuple):
    cells: Array[DiscCell]
    stamps: Array[int]  # for each sample, what a disc round it covers in each cell, padded to whole lanes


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
    return Disc(np.array(cells, DiscCell.dtype), np.pad(stamps, ((0, 0), (0, -len(cells) % _LANES))).ravel())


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
    reached[0], row = index, len(disc.stamps) // SAMPLES
    for first in range(0, row, _LANES):
        stamp, left = np.full(_LANES, int64(0)), marks
        while left:
            stamp = stamp | load_lanes(disc.stamps, lowest_bit(left) * row + first, _LANES)
            left &= left - 1
        store_lanes(covered, 0, stamp)
        places = bits_of(stamp != 0)  # a disc that reaches a cell reaches those that lead to it
        if first == 0:
            spans[index].clear[kind] &= ~covered[0]
            places &= ~1
        while places:
            place, places = lowest_bit(places), places & places - 1
            cell = disc.cells[first + place]
            by_x = spans[reached[cell.by_x]].links[cell.side_x]
            by_z = spans[reached[cell.by_z]].links[cell.side_z]
            reached[first + place] = beside = by_z if by_x == NONE else by_x
            spans[beside].clear[kind] &= ~covered[place]
