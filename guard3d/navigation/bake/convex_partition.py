"""Stage 9: convex partition, by cutting at reflex vertices. Recast triangulates and then merges.

Each reflex vertex is joined to a near vertex that it can see. A cut either splits a polygon or joins a hole
to its rim, by the same change of pointers, so holes need no work of their own.
"""

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.geometry.bits import int64
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.contours import TILE_BORDER, Segment, start_of, turn
from guard3d.navigation.bake.cuts import Corners, best_cut, set_corner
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


@inlined_helper
def cut_regions(segments: Array[Segment], used: int, corners: Ints, group: Corners) -> int:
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
            set_corner(group, size, segments, corners[first + size])
            size += 1
        first += size
        outline_size, place = size, 0
        while place < size:
            index = group.segments[place]
            before, after = segments[segments[index].previous], segments[segments[index].next]
            is_reflex = turn(start_of(before), start_of(segments[index]), start_of(after)) < 0
            other = best_cut(group, size, place) if is_reflex else NONE
            if other == NONE:
                place += 1
                continue
            target = group.segments[other]
            _add_half(segments, used, used + 1, index, target)
            _add_half(segments, used + 1, used, target, index)
            for half in (used, used + 1):
                segments[segments[half].previous].next = segments[segments[half].next].previous = half
            for changed, start in (
                (place, int64(index)),
                (other, int64(target)),
                (size, used),
                (size + 1, used + 1),
            ):
                set_corner(group, changed, segments, start)
            size, used = size + 2, used + 2
        for place in range(outline_size, size, 2):
            index = group.segments[place]
            if not _remove_if_needless(segments, index):
                corners[total], corners[total + 1] = index, index + 1
                total += 2
    return total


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
