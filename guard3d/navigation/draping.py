"""Laying a path over the floor, so that it climbs where the floor does."""

import math

from guard3d._jit import helper, inlined_helper
from guard3d.checks import Floats, Records, Vector
from guard3d.geometry.vectors import flat_distance, load_row, store_row
from guard3d.navigation.polygons import side_of
from guard3d.navigation.surface import Surface, height_at

_STRIDE = 0.25  # metres between looks at an uneven floor
_MOST_BELOW, _MOST_ABOVE = 0.05, 0.2  # how far a segment may stray from the floor seen, in metres


@helper
def drape(
    surface: Surface, corridor: Records, first: int, last: int, end: Vector, points: Floats, count: int
) -> int:
    """Lead on from the latest point, in step `first`, straight to `end` in step `last`.

    Gives the new count of points. Once `points` is full, that is its length and the rest is lost.
    """
    start = load_row(points, count - 1)
    is_level = start[1] == end[1]
    for row in range(first, last + 1):
        polygon = surface.polygons[corridor[row].polygon]
        is_level &= polygon.low == polygon.high == end[1]
    if is_level:
        return append(points, count, end)

    begun, entered = count, 0.0
    dx, dz, length = end[0] - start[0], end[2] - start[2], flat_distance(start, end)
    for row in range(first, last + 1):
        here, left = corridor[row].polygon, 1.0
        if row < last:
            edge = surface.edges[corridor[row].exit]
            before, after = side_of(edge, start[0], start[2]), side_of(edge, end[0], end[2])
            left = min(max(before / (before - after), entered), 1.0) if before - after > 1e-9 else entered
        is_flat = surface.polygons[here].low == surface.polygons[here].high
        looks = 1 if is_flat else 1 + int((left - entered) * length / _STRIDE)
        for look in range(1, looks + 1):
            share = entered + (left - entered) * look / looks
            x, z = start[0] + share * dx, start[2] + share * dz
            y = height_at(surface, here, x, z)
            if look == looks and row < last:
                y = max(y, height_at(surface, corridor[row + 1].polygon, x, z))
            count = append(points, count, end if look == looks and row == last else (x, y, z))
        entered = left
    return count if count == len(points) else _thin(points, begun, count)


@inlined_helper
def append(points: Floats, count: int, point: Vector) -> int:
    if count == len(points):
        return count
    store_row(points, count, point)
    return count + 1


@inlined_helper
def _thin(points: Floats, first: int, end: int) -> int:
    """Drop the points from `first` on that a straight segment can pass close by. The last one stays."""
    count, anchor = first, load_row(points, first - 1)
    least_slope, most_slope = -math.inf, math.inf
    for row in range(first, end):
        point = load_row(points, row)
        run = flat_distance(anchor, point) + 1e-9
        if not least_slope * run <= point[1] - anchor[1] <= most_slope * run:
            anchor = load_row(points, row - 1)
            count = append(points, count, anchor)
            least_slope, most_slope, run = -math.inf, math.inf, flat_distance(anchor, point) + 1e-9
        least_slope = max(least_slope, (point[1] - _MOST_BELOW - anchor[1]) / run)
        most_slope = min(most_slope, (point[1] + _MOST_ABOVE - anchor[1]) / run)
    return append(points, count, load_row(points, end - 1))
