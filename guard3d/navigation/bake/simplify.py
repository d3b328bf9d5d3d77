"""Stage 8: simplify contours by Douglas-Peucker, as Recast does, then drop vertices that can be spared.

Unlike Recast, a shortcut is taken only if it sweeps over no other vertex (Saalfeld's condition). So outlines
never cross, and the narrowest passage stays open.
"""

import math

from guard3d.arrays import Array
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.contours import TILE_BORDER, WALL, Point, Segment, is_same, start_of, turn
from guard3d.navigation.bake.grid import FINE, Grid
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.bake.vertex_index import VertexIndex, find_vertices, index_vertices
from guard3d.navigation.polygons import NONE

# How far an outline may stray, in samples.
_LEAST_ERROR, _MOST_ERROR = 1.2, 4.5
_ERROR_PER_RADIUS = 0.375


@inlined_helper
def simplify_contours(
    segments: Array[Segment], regions: Array[Region], vertices: VertexIndex, grid: Grid
) -> None:
    """Remove the vertices that are not needed, on both sides of a shared outline."""
    index_vertices(segments, vertices)
    _pair_twins(segments, regions, vertices)
    error = min(max(_ERROR_PER_RADIUS * grid.radius * FINE, _LEAST_ERROR), _MOST_ERROR)
    for index in range(len(segments)):
        segments[index].note, segments[index].is_on_curve = NONE, False
        if segments[index].is_kept or not _can_join(segments, index):
            _keep(segments, index)
    for start in range(len(segments)):
        end = segments[start].next
        while end != NONE and not segments[segments[start].next].is_kept:
            while not segments[end].is_kept:
                end = segments[end].next
            worst = _worst_vertex(segments, regions, vertices, start, end, error)
            if worst != NONE:
                _keep(segments, worst)
                segments[worst].is_on_curve = (segments[worst].twin == WALL) & (
                    turn(start_of(segments[start]), start_of(segments[worst]), start_of(segments[end])) < 0
                )
                end = worst
                continue
            # Going as far round a wall's corner as it can leaves one vertex there, and not two.
            while segments[end].is_on_curve and not segments[segments[end].next].is_kept:
                if _worst_vertex(segments, regions, vertices, start, segments[end].next, error) != NONE:
                    break
                end = segments[end].next
                segments[end].is_kept = segments[end].is_on_curve = True
            while segments[start].next != end:
                _join(segments, segments[start].next)
    for index in range(len(segments)):
        segment = segments[index]
        if (
            _can_join(segments, index)
            and _worst_vertex(segments, regions, vertices, segment.previous, segment.next, error) == NONE
        ):
            _join(segments, index)


@inlined_helper
def _pair_twins(segments: Array[Segment], regions: Array[Region], vertices: VertexIndex) -> None:
    """Find the segment that runs the other way, for each that has floor beyond it."""
    for index in range(len(segments)):
        segment = segments[index]
        if segment.beyond < 0 or segment.twin >= 0:
            continue
        start, end = start_of(segment), start_of(segments[segment.next])
        for place in range(
            find_vertices(
                vertices, regions[segment.beyond >> 32], end, (end[0] + 1, end[1]), 0, (0, 0, 0, 0), (0, 0)
            )
        ):
            twin = segments[vertices.found[place]]
            is_facing = (twin.group == segment.beyond) & (twin.beyond == segment.group)
            if is_facing and is_same(start_of(segments[twin.next]), start):
                segment.twin, twin.twin = vertices.found[place], index


@helper
def _can_join(segments: Array[Segment], index: int) -> bool:
    """Whether a segment and the one before it have the same thing beyond them."""
    segment = segments[index]
    if segment.next == NONE or segment.twin == TILE_BORDER:
        return False
    twin_before = segments[segment.previous].twin
    return twin_before == WALL if segment.twin == WALL else segments[segment.twin].next == twin_before


@helper
def _keep(segments: Array[Segment], index: int) -> None:
    segments[index].is_kept = True
    if segments[index].twin >= 0:
        segments[segments[segments[index].twin].next].is_kept = True


@helper
def _join(segments: Array[Segment], index: int) -> None:
    """Remove the vertex where a segment starts, on both sides of the outline."""
    before, twin = segments[index].previous, segments[index].twin
    opposite = segments[before].twin
    for _ in range(1 + (twin >= 0)):
        segment, index = segments[index], opposite
        segments[segment.previous].next, segments[segment.next].previous = segment.next, segment.previous
        segment.next = NONE
    if twin >= 0:
        segments[before].twin, segments[twin].twin = twin, before


@helper
def _worst_vertex(
    segments: Array[Segment],
    regions: Array[Region],
    vertices: VertexIndex,
    start: int,
    end: int,
    error: float,
) -> int:
    """The traced vertex that a straight line from start to end misses most, or NONE if the line will do."""
    first = segments[start]
    a, c = start_of(first), start_of(segments[end])
    dx, dz = c[0] - a[0], c[1] - a[1]
    squared, worst, most = dx * dx + dz * dz, NONE, -1
    left = right = before = 0
    after, index, own = squared, first.traced_next, start * len(segments) + end & 0x7FFFFFFF
    while index != end:
        segment = segments[index]
        x, z = segment.x - a[0], segment.z - a[1]
        across, along = dx * z - dz * x, dx * x + dz * z
        left, right, before, after = (
            max(left, across),
            min(right, across),
            min(before, along),
            max(after, along),
        )
        miss = max(abs(across), -along, along - squared) if squared else x * x + z * z
        worst, most = index if miss > most else worst, max(most, miss)
        segment.note, index = own, segment.traced_next
    is_between_storeys = first.twin >= 0 and first.beyond >> 32 != first.group >> 32
    if squared == 0 or most > (FINE * 0.75 if is_between_storeys else error) * math.sqrt(squared):
        return worst

    reach = int(1.42 * most / math.sqrt(squared)) + 1
    for is_beyond in range(1 + is_between_storeys):
        region = regions[(first.beyond if is_beyond else first.group) >> 32]
        for place in range(
            find_vertices(vertices, region, a, c, reach, (right, left, before, after), (start, end))
        ):
            other = segments[vertices.found[place]]
            if (other.note != own) & (other.next != NONE) and _is_in_the_way(segments, other, first, c, own):
                return worst
    return NONE


@helper
def _is_in_the_way(segments: Array[Segment], other: Segment, first: Segment, end: Point, own: int) -> bool:
    """For a vertex that a shortcut from the start of `first` would sweep over."""
    if other.group >> 32 != first.group >> 32 and other.group != first.beyond:
        return False
    if other.twin >= 0 and segments[segments[other.twin].next].note == own:
        return False
    start, point, following = start_of(first), start_of(other), start_of(segments[other.next])
    return not (is_same(point, start) | is_same(point, end)) or is_same(following, start) | is_same(
        following, end
    )
