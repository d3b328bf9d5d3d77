"""Stage 6: simplify contours by removing vertices, where Recast uses Douglas-Peucker.

A vertex goes only if the outline stays near the traced one, keeps clear of barriers, and sweeps over no other
vertex. So outlines never cross, and nothing that was connected comes apart.
"""

import math

from guard3d.arrays import Array, Ints
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.contours import TILE_BORDER, WALL, Point, Segment, is_same, start_of, turn
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.polygons import NONE

_TOLERANCES = (0.5, 0.75, 0.9, 1.05, 1.3)  # cells; one pass for each


@kernel
def simplify_contours(
    segments: Array[Segment], regions: Array[Region], headroom: float, corners: Ints, nearby: Ints
) -> int:
    """List the segments that remain in `corners`, in order, and return their number."""
    for index in range(len(segments)):
        if _can_join(segments, index):
            a, b, c = _corner(segments, index)
            if turn(a, b, c) == 0:
                _join(segments, index)
        corners[index] = index
    count = _drop_removed(segments, corners, len(segments))
    for number in range(segments[len(segments) - 1].region + 1):
        region, size = regions[number], 0
        for place in range(count):
            other = regions[segments[corners[place]].region]
            if other.low < region.high + headroom and region.low < other.high + headroom:
                nearby[size] = corners[place]
                size += 1
        for tolerance in _TOLERANCES:
            size = _drop_removed(segments, nearby, size)
            for place in range(size):
                index = nearby[place]
                if (
                    segments[index].region == number
                    and segments[index].twin != TILE_BORDER
                    and _can_join(segments, index)
                    and _stays_close(segments, index, tolerance)
                    and _sweeps_nothing(segments, index, nearby, size, headroom)
                ):
                    _join(segments, index)
    return _drop_removed(segments, corners, count)


@inlined_helper
def _corner(segments: Array[Segment], index: int) -> tuple[Point, Point, Point]:
    segment = segments[index]
    return start_of(segments[segment.previous]), start_of(segment), start_of(segments[segment.next])


@inlined_helper
def _can_join(segments: Array[Segment], index: int) -> bool:
    """Whether a segment and the one before it have the same thing beyond them."""
    segment = segments[index]
    if segment.next == NONE:
        return False
    twin_before = segments[segment.previous].twin
    return segment.twin == twin_before if segment.twin < 0 else segments[segment.twin].next == twin_before


@inlined_helper
def _join(segments: Array[Segment], index: int) -> None:
    """Remove the corner where a segment starts, on both sides of the outline."""
    before, twin = segments[index].previous, segments[index].twin
    _unlink(segments, index)
    if twin >= 0:
        _unlink(segments, segments[before].twin)
        segments[before].twin, segments[twin].twin = twin, before


@inlined_helper
def _unlink(segments: Array[Segment], index: int) -> None:
    segment = segments[index]
    segments[segment.previous].next, segments[segment.next].previous = segment.next, segment.previous
    segment.next = NONE


@helper
def _drop_removed(segments: Array[Segment], corners: Ints, count: int) -> int:
    kept = 0
    for place in range(count):
        if segments[corners[place]].next != NONE:
            corners[kept] = corners[place]
            kept += 1
    return kept


@inlined_helper
def _stays_close(segments: Array[Segment], index: int, tolerance: float) -> bool:
    a, _, c = _corner(segments, index)
    dx, dz = c[0] - a[0], c[1] - a[1]
    length = math.sqrt(dx * dx + dz * dz)
    traced = segments[segments[index].previous].traced_next
    while traced != segments[index].next:
        segment = segments[traced]
        inward = turn(a, c, start_of(segment)) / length
        along = ((segment.x - a[0]) * dx + (segment.z - a[1]) * dz) / length
        if not (abs(inward) <= tolerance and -tolerance <= along <= length + tolerance):
            return False
        if segment.twin == WALL and inward > segment.slack:
            return False
        traced = segment.traced_next
    return True


@inlined_helper
def _sweeps_nothing(segments: Array[Segment], index: int, corners: Ints, count: int, headroom: float) -> bool:
    """Whether the triangle that removing a corner cuts off or adds is empty, on this storey."""
    segment = segments[index]
    a, b, c = _corner(segments, index)
    sign = turn(a, b, c)
    if sign == 0:
        return True
    opposite = segments[segment.previous].twin
    region_beyond = segments[opposite].region if opposite >= 0 else segment.region
    for place in range(count):
        other = segments[corners[place]]
        point = start_of(other)
        if turn(c, a, point) * sign < 0 or turn(a, b, point) * sign < 0 or turn(b, c, point) * sign < 0:
            continue
        if other.next == NONE or corners[place] == index or corners[place] == opposite:
            continue
        is_involved = other.region == segment.region or other.region == region_beyond
        if not is_involved and abs(other.floor - segment.floor) >= headroom:
            continue
        if not (is_same(point, a) or is_same(point, c)):
            return False
        end = start_of(segments[other.next])
        if is_same(end, a) or is_same(end, c):  # the new segment would lie on this one
            return False
    return True
