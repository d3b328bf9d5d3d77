"""Stage 9: convex partition, by cutting at reflex vertices. Recast triangulates and then merges.

Each reflex vertex is joined to a near vertex that it can see. A cut either splits a polygon or joins a hole
to its rim, by the same change of pointers, so holes need no work of their own.
"""

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.contours import TILE_BORDER, Point, Segment, start_of, turn
from guard3d.navigation.bake.grid import NO_ROOM
from guard3d.navigation.polygons import EAST, NONE, NORTH, SOUTH, WEST, Polygon


class Side(Record):
    """A polygon's edge before stitching, in samples from its tile's corner. Indices count within its tile."""

    start_x: Int32
    start_z: Int32
    end_x: Int32
    end_z: Int32
    polygon: Int32
    beyond: Int32  # a polygon, WALL or TILE_BORDER
    next: Int32  # the next side on the same border of the tile


# Factors on a cut's squared length: worth a longer cut if it saves one, and the other way round.
_FIXES_BOTH_ENDS = 0.15
_LEAVES_A_NOTCH = 30.0


@inlined_helper
def cut_regions(segments: Array[Segment], used: int, corners: Ints, region_segments: Ints) -> int:
    """Add cuts from `segments[used]` on, and list all segments in `corners`. Returns how many, or NO_ROOM."""
    count = 0
    for index in range(used):
        corners[count] = index
        count += segments[index].next != NONE
    if used + 4 * count > len(segments):  # two cuts at each vertex, of two segments each
        return NO_ROOM
    first, total = 0, count
    while first < count:
        size, region = 0, segments[corners[first]].group
        while first + size < count and segments[corners[first + size]].group == region:
            region_segments[size] = corners[first + size]
            size += 1
        first += size
        outline_size, place = size, 0
        while place < size:
            index = region_segments[place]
            target = _best_cut(segments, place, region_segments, size)
            if target == NONE:
                place += 1
                continue
            _add_half(segments, used, used + 1, index, target)
            _add_half(segments, used + 1, used, target, index)
            for half in (used, used + 1):
                segments[segments[half].previous].next = segments[segments[half].next].previous = half
                region_segments[size] = half
                size += 1
            used += 2
        for place in range(outline_size, size, 2):
            index = region_segments[place]
            if not _remove_if_needless(segments, index):
                corners[total], corners[total + 1] = index, index + 1
                total += 2
    return total


@inlined_helper
def _best_cut(segments: Array[Segment], own: int, region_segments: Ints, size: int) -> int:
    """The segment whose start to cut to; NONE if the start of this one is convex."""
    segment = segments[region_segments[own]]
    before, here, after = (
        start_of(segments[segment.previous]),
        start_of(segment),
        start_of(segments[segment.next]),
    )
    if turn(before, here, after) >= 0:
        return NONE
    refused = -1.0
    while True:  # the cheapest cut that has not been found to cross an outline
        best, least_cost = NONE, np.inf
        for step in range(size):  # outward from its own place, so that a near vertex soon rules out the rest
            place = own + (step + 1 >> 1 if step & 1 else -(step >> 1))
            place += size * ((place < 0) - (place >= size))
            other = segments[region_segments[place]]
            there = start_of(other)
            squared = (there[0] - here[0]) ** 2 + (there[1] - here[1]) ** 2
            if squared * _FIXES_BOTH_ENDS >= least_cost or not _opens_toward(before, here, after, there):
                continue
            cost = squared + place / size  # no two are the same
            its_before, its_after = start_of(segments[other.previous]), start_of(segments[other.next])
            if not _makes_convex(before, here, after, there):
                cost *= _LEAVES_A_NOTCH
            if turn(its_before, there, its_after) < 0 and _makes_convex(its_before, there, its_after, here):
                cost *= _FIXES_BOTH_ENDS
            if refused < cost < least_cost and _opens_toward(its_before, there, its_after, here):
                best, least_cost = region_segments[place], cost
        if best == NONE or _is_clear(segments, region_segments, size, here, start_of(segments[best])):
            return best
        refused = least_cost


@helper
def _opens_toward(before: Point, corner: Point, after: Point, point: Point) -> bool:
    past_one, past_other = turn(before, corner, point) > 0, turn(corner, after, point) > 0
    return (past_one & past_other) if turn(before, corner, after) >= 0 else (past_one | past_other)


@helper
def _makes_convex(before: Point, corner: Point, after: Point, point: Point) -> bool:
    """Whether a cut toward the point leaves both parts of a corner convex."""
    return turn(before, corner, point) >= 0 and turn(corner, after, point) >= 0


@inlined_helper
def _is_clear(segments: Array[Segment], region_segments: Ints, size: int, a: Point, b: Point) -> bool:
    for place in range(size):
        segment = segments[region_segments[place]]
        c, d = start_of(segment), start_of(segments[segment.next])
        side = turn(a, b, c)
        if side * turn(a, b, d) > 0:
            continue
        if side == 0:
            if (c[0] - a[0]) * (c[0] - b[0]) + (c[1] - a[1]) * (c[1] - b[1]) < 0:
                return False
        elif (side * turn(a, b, d) < 0) & (turn(c, d, a) * turn(c, d, b) < 0):
            return False
    return True


@inlined_helper
def _add_half(segments: Array[Segment], half: int, twin: int, start: int, end: int) -> None:
    segment, origin = segments[half], segments[start]
    segment.x, segment.z, segment.group = origin.x, origin.z, origin.group
    segment.previous, segment.next, segment.twin = origin.previous, end, twin


@inlined_helper
def _remove_if_needless(segments: Array[Segment], index: int) -> bool:
    """Remove a cut if later ones have left both its ends convex without it."""
    halves = (segments[index], segments[index + 1]), (segments[index + 1], segments[index])
    for half, twin in halves:
        after = segments[segments[twin.next].next]
        if turn(start_of(segments[half.previous]), start_of(half), start_of(after)) < 0:
            return False
    for half, twin in halves:
        segments[half.previous].next, segments[twin.next].previous = twin.next, half.previous
    return True


@inlined_helper
def list_polygons(
    segments: Array[Segment],
    corners: Ints,
    margin: int,
    polygons: Array[Polygon],
    sides: Array[Side],
    first_border: Ints,
) -> int:
    """Write each ring of segments as a polygon and its sides. Returns the number of polygons.

    A polygon's `area` is its label, and its `stamp` its region.
    """
    for index in corners:
        segments[index].note = NONE
    for border in range(4):
        first_border[border] = NONE
    count, written = 0, 0
    for index in corners:
        if segments[index].note != NONE:
            continue
        polygon, group = polygons[count], segments[index].group
        polygon.first_edge, polygon.area, polygon.stamp = written, group & 0xFFFFFFFF, group >> 32
        while segments[index].note == NONE:
            segment, side = segments[index], sides[written]
            end = segments[segment.next]
            side.start_x, side.start_z = segment.x - margin, segment.z - margin
            side.end_x, side.end_z = end.x - margin, end.z - margin
            side.polygon, side.beyond = count, segment.twin
            if segment.twin == TILE_BORDER:
                border = border_of(side)
                side.next, first_border[border] = first_border[border], written
            segment.note, index = count, segment.next
            written += 1
        polygon.edge_count = written - polygon.first_edge
        count += 1
    for place in range(written):
        if sides[place].beyond >= 0:
            sides[place].beyond = segments[sides[place].beyond].note
    return count


@helper
def border_of(side: Side) -> int:
    """The border of its tile that a side lies on."""
    if side.start_x == side.end_x:
        return EAST if side.end_z > side.start_z else WEST
    return NORTH if side.end_x > side.start_x else SOUTH
