"""Measuring a route along its pulled string while it is still being found.

Adding up the distances between the middles of edges misjudges routes by a tenth or more. A view instead
keeps the last corner that the route bent at, its apex, and the cone that is in straight sight from there.
"""

import math

from guard3d._jit import helper, inlined_helper
from guard3d.checks import Record
from guard3d.navigation.corridor import TOUCH, Point, turn

View = tuple[float, Point, Point, Point]  # the cost as far as the apex, the apex, and the cone's two sides


@inlined_helper
def length(a: Point, b: Point) -> float:
    x, z = b[0] - a[0], b[1] - a[1]
    return math.sqrt(x * x + z * z)


@inlined_helper
def ends_of(portal: Record) -> tuple[Point, Point]:
    return (portal.left_x, portal.left_z), (portal.right_x, portal.right_z)


@inlined_helper
def middle_of(portal: Record) -> Point:
    return (portal.left_x + portal.right_x) / 2, (portal.left_z + portal.right_z) / 2


@inlined_helper
def look_through(view: View, entry: Record, left: Point, right: Point) -> View:
    """What becomes of a view that came in by the portal `entry` once it has left between two points."""
    spent, apex, old_left, old_right = view
    # Choices between values and not branches where it can be, since a processor cannot foresee these.
    for _ in range(2):  # round the side of the cone, and then perhaps round the end of the entry
        is_past_left = turn(apex, old_left, right) > TOUCH
        if not is_past_left | (turn(apex, old_right, left) < -TOUCH):
            break
        corner = _either(is_past_left, old_left, old_right)
        spent, apex, (old_left, old_right) = spent + length(apex, corner), corner, ends_of(entry)
    else:
        return spent, apex, left, right
    left = _either(turn(apex, old_left, left) > 0, old_left, left)
    right = _either(turn(apex, old_right, right) < 0, old_right, right)
    return spent, apex, left, right


@helper
def cost_beyond(view: View, entry: Record, point: Point) -> float:
    """The cost of the whole way to a point in the polygon beyond the portal `entry`."""
    spent, apex, _, _ = look_through(view, entry, point, point)
    return spent + length(apex, point)


@inlined_helper
def cost_to(view: View, point: Point) -> float:
    """The cost of the whole way to a point on the portal that the view has just passed through."""
    spent, apex, left, right = view
    corner = _either(
        turn(apex, left, point) > TOUCH, left, _either(turn(apex, right, point) < -TOUCH, right, apex)
    )
    return spent + length(apex, corner) + length(corner, point)


@inlined_helper
def _either(condition: bool, a: Point, b: Point) -> Point:
    return a if condition else b
