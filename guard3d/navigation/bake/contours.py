"""Stage 7: contour tracing. Follow the outline of each group: the floor with one region and one label.

As in Recast, but along the sides of samples and not of cells.
"""

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record, UInt32
from guard3d.geometry.bits import ALL, BIT, int64, lowest_bit
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.grid import FINE, NO_ROOM, SAMPLES, STRIDES, TO_SIDE, Grid
from guard3d.navigation.bake.open_spans import BARRIER, HIGH_STEP, IN_MARGIN, OpenSpan
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.polygons import NONE, NORTH, STEP_X, STEP_Z

WALL, TILE_BORDER = NONE, -2  # in place of a twin or a group

Point = tuple[int, int]

_START_X = np.array([1, 1, 0, 0])  # of a sample's sides
_START_Z = np.array([0, 1, 1, 0])
_STEPS = np.minimum(np.arange(FINE), TO_SIDE[..., None])
_LINES = np.arange(SAMPLES)[:, None] + STRIDES[:, None, None] * _STEPS
_LAST = _LINES[..., -1].copy()  # (side, sample): the sample at that side of the cell, in line with it
_AHEAD = np.bitwise_or.reduce(BIT[_LINES], axis=2) & ~BIT  # and all those on the way there
_SMALLEST_ISLAND = 256  # samples; a smaller one only traps points that are snapped to the floor
_UNTRACED = HIGH_STEP  # those marks have served their turn, so they now hold the north sides left to trace


class Segment(Record):
    """An edge of an outline, with its group on the left. Each group's segments lie together."""

    x: Int32  # where it starts, in samples from the corner of the tile's margin
    z: Int32
    next: Int32  # NONE once it has been removed
    previous: Int32
    twin: Int32  # the segment that runs the other way, or WALL or TILE_BORDER
    traced_next: UInt32  # `next` as it was before simplifying
    group: int
    beyond: int  # the group on its right, or WALL or TILE_BORDER
    note: Int32  # working space
    is_kept: bool
    is_on_curve: bool  # round a wall's corner


@helper
def group_of(span: OpenSpan) -> int:
    return int64(span.region) << 32 | span.label


@inlined_helper
def trace_contours(
    spans: Array[OpenSpan], members: Ints, regions: Array[Region], grid: Grid, segments: Array[Segment]
) -> int:
    """Make a segment of each straight run of outline, and join them up. Returns their number, or NO_ROOM."""
    count, first = 0, 0
    speck = min(max(3.0 * (grid.radius * FINE) ** 2, 8.0), _SMALLEST_ISLAND)  # too small to have a hole
    for region in regions:
        label, region.first_segment = 0, count
        while label != NONE:
            listed, following = region.end, NONE
            for is_tracing in range(2):
                for member in range(first, listed):
                    index = members[member]
                    while index != NONE:
                        piece = spans[index]
                        if piece.label > label:
                            following = piece.label if following == NONE else min(following, piece.label)
                        elif piece.label == label and not is_tracing:
                            piece.marks[_UNTRACED] = _north_sides(spans, piece)
                        while is_tracing and piece.label == label and piece.marks[_UNTRACED]:
                            count = _trace(
                                spans,
                                members[member],
                                lowest_bit(piece.marks[_UNTRACED]),
                                speck,
                                segments,
                                count,
                            )
                            if count == NO_ROOM:
                                return NO_ROOM
                        index = piece.next_piece
            label = following
        first, region.end_segment = region.end, count
    return count


@inlined_helper
def _north_sides(spans: Array[OpenSpan], piece: OpenSpan) -> int:
    """The samples of a piece that have none of its group to their north."""
    index, beside = piece.links[NORTH], piece.clear[BARRIER] << FINE
    while index != NONE:
        if group_of(spans[index]) == group_of(piece):
            beside |= spans[index].clear[BARRIER] >> 56 & 0xFF
        index = spans[index].next_piece
    return piece.clear[BARRIER] & ~beside


@inlined_helper
def _trace(
    spans: Array[OpenSpan], index: int, sample: int, speck: float, segments: Array[Segment], first: int
) -> int:
    """Follow one outline round from the north side of a sample. Returns the new count of segments."""
    piece = _piece_at(spans, index, sample)
    group, side, count = group_of(spans[piece]), NORTH, first
    beyond = _step(spans, index, sample, side)[3]
    start, area, is_island = (NONE, 0, 0), 0, True
    while True:
        if side == NORTH:
            spans[piece].marks[_UNTRACED] &= ~BIT[sample]
        # Turn left round this sample, or go straight on, or turn right.
        was_side, was_beyond, onward = side, beyond, (side + 1) & 3
        ahead, ahead_sample, ahead_piece, beyond = _step(spans, index, sample, onward)
        if beyond != group:
            side = onward
        else:
            index, sample, piece = ahead, ahead_sample, ahead_piece
            ahead, ahead_sample, ahead_piece, beyond = _step(spans, index, sample, side)
            if beyond == group:
                index, sample, piece, side = ahead, ahead_sample, ahead_piece, (side + 3) & 3
                beyond = _step(spans, index, sample, side)[3]
        if (side == was_side) & (beyond == was_beyond):
            line, outside = _AHEAD[onward, sample], _AHEAD[onward, ahead_sample]
            if line & ~spans[piece].clear[BARRIER] | outside & ~_samples_of(spans, ahead, ahead_piece) == 0:
                spans[piece].marks[_UNTRACED] &= ~(line | BIT[sample]) if side == NORTH else ALL
                sample = _LAST[onward, sample]  # it runs straight to the end of the cell
            continue
        if count == first:
            start = index, sample, side
        elif (index == start[0]) & (sample == start[1]) & (side == start[2]):
            break
        if count == len(segments):
            return NO_ROOM
        segment = segments[count]
        segment.x = spans[index].x * FINE + sample % FINE + _START_X[side]
        segment.z = spans[index].z * FINE + sample // FINE + _START_Z[side]
        segment.previous, segment.next, segment.traced_next = count - 1, count + 1, count + 1
        segment.group, segment.beyond, segment.twin = group, beyond, min(beyond, WALL)
        segment.is_kept, segment.note = count == first, NONE
        is_island &= beyond == WALL
        if count > first:
            area += turn(start_of(segments[first]), start_of(segments[count - 1]), start_of(segment))
        count += 1
    segments[first].previous = count - 1
    segments[count - 1].next = segments[count - 1].traced_next = first
    return first if is_island and 0 < area < 2 * speck else count


@inlined_helper
def _step(spans: Array[OpenSpan], index: int, sample: int, side: int) -> tuple[int, int, int, int]:
    """The span, sample, piece and group that lie on one side of a sample."""
    x, z = (sample & FINE - 1) + STEP_X[side], (sample >> 3) + STEP_Z[side]
    if (x | z) & FINE:
        index = spans[index].links[side]
    sample = (z & FINE - 1) * FINE + (x & FINE - 1)
    piece = _piece_at(spans, index, sample)
    span = spans[piece]
    return (
        index,
        sample,
        piece,
        WALL if piece == NONE else TILE_BORDER if span.region == IN_MARGIN else group_of(span),
    )


@inlined_helper
def _samples_of(spans: Array[OpenSpan], index: int, piece: int) -> int:
    """Those of one piece of a span or, for NONE, those that are in no piece."""
    if piece > NONE:
        return spans[piece].clear[BARRIER]
    samples = ALL
    while index > NONE:
        samples, index = samples & ~spans[index].clear[BARRIER], spans[index].next_piece
    return samples


@inlined_helper
def _piece_at(spans: Array[OpenSpan], index: int, sample: int) -> int:
    while index > NONE and not spans[index].clear[BARRIER] >> sample & 1:
        index = spans[index].next_piece
    return index


@helper
def start_of(segment: Segment) -> Point:
    return int64(segment.x), int64(segment.z)


@inlined_helper
def turn(a: Point, b: Point, c: Point) -> int:
    """Positive where c is to the left of the line from a to b: twice the area of the triangle."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@helper
def is_same(a: Point, b: Point) -> bool:
    return (a[0] == b[0]) & (a[1] == b[1])
