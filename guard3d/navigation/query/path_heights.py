"""Path heights: points added between a path's corners so that it follows ramps and stairs."""

import math

import numpy as np

from guard3d.arrays import Array, Points, Vector
from guard3d.geometry.vectors import flat_distance, load, load_row, store_row
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.polygons import NONE, Edge, side_of
from guard3d.navigation.query.corridor import Step, link_of, walk_end
from guard3d.navigation.query.funnel import next_corner
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.surface import Surface, height_at

_STRIDE = 0.25  # metres between looks at an uneven floor
_MOST_BELOW, _MOST_ABOVE = 0.05, 0.2  # how far a segment may stray from the floor seen, in metres


def path_points(
    surface: Surface, links: Array[LinkRecord], corridor: Array[Step], start: Vector, end: Vector
) -> Points:
    """The corners of the shortest way through a corridor, and points between them to follow the floor."""
    room = 256 + 2 * len(corridor)
    while (
        count := _fill_points(surface, links, corridor, start, end, points := np.empty((room, 3)))
    ) == room:
        room *= 4
    return points[:count].copy()


@kernel
def _fill_points(
    surface: Surface,
    links: Array[LinkRecord],
    corridor: Array[Step],
    start: Vector,
    end: Vector,
    points: Points,
) -> int:
    """Gives the count of points. If that is all there is room for, some may be lost."""
    count, row, here = _append(points, 0, start), 0, start
    last = walk_end(corridor, row, len(corridor))
    while count < len(points):
        target = end if last == len(corridor) - 1 else load(links[link_of(corridor[last].exit)].start)
        x, z, next_row = next_corner(surface.edges, corridor, row, last, here, target)
        there, there_row = target, last
        if next_row != NONE:
            there, there_row = (
                (x, height_at(surface, corridor[next_row].polygon, x, z), z),
                next_row,
            )
        if flat_distance(here, there) > 0:
            count = _follow_floor(surface, corridor, row, there_row, there, points, count)
        row, here = there_row, there
        if next_row == NONE:
            if last == len(corridor) - 1:
                return count if count > 1 else _append(points, count, end)
            row, here = last + 1, load(links[link_of(corridor[last].exit)].end)
            count, last = _append(points, count, here), walk_end(corridor, row, len(corridor))
    return count


@inlined_helper
def _follow_floor(
    surface: Surface, corridor: Array[Step], first: int, last: int, end: Vector, points: Points, count: int
) -> int:
    """Lead on from the latest point, in step `first`, straight to `end` in step `last`."""
    start = load_row(points, count - 1)
    dx, dz, length = end[0] - start[0], end[2] - start[2], flat_distance(start, end)
    # Looks at the floor are (share of the way, height). One becomes a point only when no single segment
    # from the last point, the anchor, passes close to all the looks since.
    anchor = previous = 0.0, start[1]
    least_slope, most_slope = -math.inf, math.inf
    for row in range(first, last + 1):
        polygon, entered = corridor[row].polygon, previous[0]
        left = _crossing(surface.edges[corridor[row].exit], start, end, entered) if row < last else 1.0
        is_even = surface.polygons[polygon].high - surface.polygons[polygon].low < _MOST_BELOW
        looks = 1 if is_even else 1 + int((left - entered) * length / _STRIDE)
        stride = (left - entered) / looks
        for to_go in range(looks - 1, -1, -1):
            share = left - stride * to_go
            x, z = start[0] + share * dx, start[2] + share * dz
            y = height_at(surface, polygon, x, z)
            if to_go == 0:  # where two polygons meet in a step, pass over the higher
                y = max(y, height_at(surface, corridor[row + 1].polygon, x, z)) if row < last else end[1]
            run = share - anchor[0] + 1e-9
            if not least_slope * run <= y - anchor[1] <= most_slope * run:
                anchor = previous
                count = _append(
                    points, count, (start[0] + anchor[0] * dx, anchor[1], start[2] + anchor[0] * dz)
                )
                least_slope, most_slope, run = -math.inf, math.inf, share - anchor[0] + 1e-9
            least_slope = max(least_slope, (y - _MOST_BELOW - anchor[1]) / run)
            most_slope = min(most_slope, (y + _MOST_ABOVE - anchor[1]) / run)
            previous = share, y
    return _append(points, count, end)


@helper
def _crossing(edge: Edge, start: Vector, end: Vector, earliest: float) -> float:
    """The share of the way from start to end at which an edge is crossed."""
    before, after = side_of(edge, start[0], start[2]), side_of(edge, end[0], end[2])
    share = before / (before - after)
    if not before - after > 1e-9:  # the way runs along the edge's line, and meets it at its nearer end
        dx, dz = end[0] - start[0], end[2] - start[2]
        ahead = min(edge.start_x * dx + edge.start_z * dz, edge.end_x * dx + edge.end_z * dz)
        share = (ahead - start[0] * dx - start[2] * dz) / (dx * dx + dz * dz)
    return min(max(share, earliest), 1.0)


@inlined_helper
def _append(points: Points, count: int, point: Vector) -> int:
    if count == len(points):
        return count
    store_row(points, count, point)
    return count + 1
