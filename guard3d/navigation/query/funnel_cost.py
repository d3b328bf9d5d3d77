"""The cost of a path while A* is still finding it: the funnel algorithm, run one portal at a time.

Adding up the distances between the middles of edges, as Detour does, misjudges routes by a tenth or more.
A funnel keeps the last corner that the route bent at, its apex, and the cone in straight sight from there.
"""

import math

from guard3d.arrays import Float32, Int32, Record
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.query.funnel import TOUCH, Point, turn

Funnel = tuple[float, Point, Point, Point]  # the cost as far as the apex, the apex, and the cone's two sides


class Portal(Record):
    """A way out of a polygon, with left and right as seen when leaving. A link's are both its start."""

    left_x: float
    left_z: float
    right_x: float
    right_z: float
    node: Int32  # the two sides of an edge share one
    exit: Int32  # as in a corridor
    polygon: Int32  # NONE in a row that is not in use
    beyond: Int32  # the polygon that it leads to
    back: Int32  # the portal that leads back from there
    width: Float32
    is_plain: bool  # an edge with plain floor on both sides
    is_dead_end: bool  # the only way on is back
    is_queued: bool  # for the repair of its landmark distances


@inlined_helper
def length(a: Point, b: Point) -> float:
    x, z = b[0] - a[0], b[1] - a[1]
    return math.sqrt(x * x + z * z)


@inlined_helper
def ends_of(portal: Portal) -> tuple[Point, Point]:
    return (portal.left_x, portal.left_z), (portal.right_x, portal.right_z)


@inlined_helper
def middle_of(portal: Portal) -> Point:
    return (portal.left_x + portal.right_x) / 2, (portal.left_z + portal.right_z) / 2


@inlined_helper
def advance_funnel(funnel: Funnel, entry: Portal, left: Point, right: Point) -> Funnel:
    """The funnel that came in by the portal `entry`, narrowed to leave between two points."""
    apex_cost, apex, old_left, old_right = funnel
    # Choices between values and not branches where it can be, since a processor cannot foresee these.
    for _ in range(2):  # round the side of the cone, and then perhaps round the end of the entry
        is_past_left = turn(apex, old_left, right) > TOUCH
        if not is_past_left | (turn(apex, old_right, left) < -TOUCH):
            break
        corner = _either(is_past_left, old_left, old_right)
        apex_cost, apex, (old_left, old_right) = apex_cost + length(apex, corner), corner, ends_of(entry)
    else:
        return apex_cost, apex, left, right
    left = _either(turn(apex, old_left, left) > 0, old_left, left)
    right = _either(turn(apex, old_right, right) < 0, old_right, right)
    return apex_cost, apex, left, right


@inlined_helper
def cost_to(funnel: Funnel, point: Point) -> float:
    """The cost of the whole way to a point on the portal that the funnel has just passed through."""
    apex_cost, apex, left, right = funnel
    corner = _either(
        turn(apex, left, point) > TOUCH, left, _either(turn(apex, right, point) < -TOUCH, right, apex)
    )
    return apex_cost + length(apex, corner) + length(corner, point)


@helper
def advance_funnel_over_area(
    cost: float, funnel: Funnel, entry: Portal, is_walked_into: bool, left: Point, right: Point
) -> Funnel:
    """`advance_funnel` for a polygon whose metres each count as `cost`.

    Where the string will cross it is not known yet, so the cost errs high: a path may miss a
    small saving, but never takes a dearer way by mistake.
    """
    if cost == 1:
        return advance_funnel(funnel, entry, left, right)
    way_in = middle_of(entry) if is_walked_into else funnel[1]
    way_out = (left[0] + right[0]) / 2, (left[1] + right[1]) / 2
    metres, so_far = length(way_in, way_out), cost_to(funnel, way_in)
    if cost < 1:
        return so_far + cost * metres, way_out, way_out, way_out
    if is_walked_into:
        entry_left, entry_right = ends_of(entry)
        before, after = (
            abs(turn(entry_left, entry_right, funnel[1])),
            abs(turn(entry_left, entry_right, way_out)),
        )
        metres = max(metres, length(funnel[1], way_out) * after / (before + after + 1e-12))
    apex_cost, apex, left, right = advance_funnel(funnel, entry, left, right)
    return apex_cost + (cost - 1) * metres, apex, left, right


@inlined_helper
def _either(condition: bool, a: Point, b: Point) -> Point:
    return a if condition else b
