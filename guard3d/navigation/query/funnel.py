"""The funnel algorithm, or string pulling: the corners of the shortest path through a corridor.

This is Mononen's "simple stupid funnel", asked for one corner at a time.
"""

from guard3d.arrays import Array, Vector
from guard3d.kernels import inlined_helper
from guard3d.navigation.polygons import NONE, Edge
from guard3d.navigation.query.corridor import Step

Point = tuple[float, float]

TOUCH = 1e-7  # metres squared; a string that brushes a corner by less than this does not bend at it


@inlined_helper
def turn(apex: Point, a: Point, b: Point) -> float:
    """Positive when, seen from the apex, `b` is to the left of `a`: the side where an exit edge ends."""
    return (a[0] - apex[0]) * (b[1] - apex[1]) - (a[1] - apex[1]) * (b[0] - apex[0])


@inlined_helper
def next_corner(
    edges: Array[Edge], corridor: Array[Step], first: int, last: int, position: Vector, end: Vector
) -> tuple[float, float, int]:
    """The first corner on the way from step `first` to `end` in step `last`, and the step to go on from.

    The step is NONE when `end` itself is in straight funnel.
    """
    apex = left = right = position[0], position[2]
    left_row = right_row = first
    for row in range(first, last + 1):
        new_left = new_right = end[0], end[2]
        if row < last:
            edge = edges[corridor[row].exit]
            new_left, new_right = (edge.end_x, edge.end_z), (edge.start_x, edge.start_z)
        if turn(apex, left, new_right) > TOUCH:
            return left[0], left[1], left_row
        if turn(apex, right, new_left) < -TOUCH:
            return right[0], right[1], right_row
        if turn(apex, new_right, new_left) <= TOUCH and _is_between(apex, new_left, new_right):
            left = right = apex  # standing on the edge, where it narrows nothing
            continue
        if turn(apex, left, new_left) <= 0:
            left, left_row = new_left, row + 1
        if turn(apex, right, new_right) >= 0:
            right, right_row = new_right, row + 1
    return end[0], end[2], NONE


@inlined_helper
def _is_between(point: Point, a: Point, b: Point) -> bool:
    return (a[0] - point[0]) * (b[0] - point[0]) + (a[1] - point[1]) * (b[1] - point[1]) <= TOUCH
