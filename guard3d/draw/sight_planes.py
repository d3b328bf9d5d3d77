"""The planes on the floor at which a sight check changes its answer, for one body point of a player.

A body point is an affine function of the feet, so a plane that bounds body points bounds feet too.
Points are given from the watcher's eye.
"""

import math

from guard3d.arrays import Vector
from guard3d.draw.blockers import Blocker
from guard3d.draw.clipping import ConvexPiece, Plane, Progress, flipped
from guard3d.draw.triangle_index import View
from guard3d.geometry.vectors import ZERO, add, cross, dot, lifted, load, load_row, scale, subtract, unit
from guard3d.kernels import helper, inlined_helper
from guard3d.sense.targets import (
    CHEST,
    CHEST_HEIGHT,
    HEAD,
    LEFT_SHOULDER,
    LEGS,
    LEGS_HEIGHT,
    MARGIN,
    NECK_HEIGHT,
    RIGHT_SHOULDER,
    RUG,
    SHOULDER_WIDTH,
)

UP = (0.0, 1.0, 0.0)
Corners = tuple[Vector, Vector, Vector]


@inlined_helper
def share_of(point: int) -> float:
    """A body point's height, as a share of the head's."""
    return (
        1.0
        if point == HEAD
        else CHEST_HEIGHT
        if point == CHEST
        else LEGS_HEIGHT
        if point == LEGS
        else NECK_HEIGHT
    )


@inlined_helper
def is_shoulder(point: int) -> bool:
    return point in (LEFT_SHOULDER, RIGHT_SHOULDER)


@inlined_helper
def shift_of(at: Progress) -> Vector:
    """From the spine to the body point."""
    if not is_shoulder(at.point):
        return ZERO
    return scale(load(at.aside), SHOULDER_WIDTH if at.point == LEFT_SHOULDER else -SHOULDER_WIDTH)


@inlined_helper
def on_spine(at: Progress, feet: Vector) -> Vector:
    return lifted(feet, share_of(at.point) * (dot(load(at.slope), feet) + at.stature))


@inlined_helper
def for_feet(at: Progress, normal: Vector, through: Vector) -> Plane:
    """The feet whose spine, at the body point's height, is on a plane."""
    rise = normal[1] * share_of(at.point)
    return add(normal, scale(load(at.slope), rise)), dot(normal, through) - rise * at.stature


@helper
def side_of_view(view: View, at: Progress, side: float) -> Plane:
    """The plane of the view's right (1) or left (-1) edge."""
    outward = subtract(
        scale(load(view.right), side * view.side_cosine), scale(load(view.gaze), view.side_sine)
    )
    return for_feet(at, outward, ZERO)


@helper
def blind_cone_normal(view: View, offset: Vector, way: float) -> Vector:
    """The outward normal of the blind cone above (1) or below (-1) a view, on the side of an offset."""
    axis = scale(cross(load(view.right), load(view.gaze)), way)
    radial = subtract(offset, scale(axis, dot(offset, axis)))
    radial = unit(radial) if dot(radial, radial) > 1e-14 else load(view.gaze)
    return subtract(scale(radial, view.vertical_sine), scale(axis, view.vertical_cosine))


@inlined_helper
def shadow_of(blocker: Blocker, at: Progress) -> tuple[Plane, Plane, Plane, Plane]:
    """Round the feet whose body point a triangle hides."""
    normals, apex = blocker.normals, scale(shift_of(at), -1.0)
    return (
        for_feet(at, load_row(normals, 0), add(apex, load_row(blocker.corners, 0))),
        for_feet(at, load_row(normals, 1), apex),
        for_feet(at, load_row(normals, 2), apex),
        for_feet(at, load_row(normals, 3), apex),
    )


@inlined_helper
def is_in_shadow(blocker: Blocker, point: Vector) -> bool:
    normals = blocker.normals
    return dot(load_row(normals, 0), point) <= blocker.offset and (
        max(
            dot(load_row(normals, 1), point),
            dot(load_row(normals, 2), point),
            dot(load_row(normals, 3), point),
        )
        <= 0
    )


@inlined_helper
def hides_body(blocker: Blocker, piece: ConvexPiece) -> bool:
    """Whether one triangle hides the spine and a shoulder all over a piece. It saves trying each point."""
    at, is_left_hidden, is_right_hidden = piece.progress, True, True
    for corner in range(piece.count):
        feet = load_row(piece.corners, corner)
        stature = dot(load(at.slope), feet) + at.stature
        if not is_in_shadow(blocker, lifted(feet, stature)):
            return False
        if not is_in_shadow(blocker, lifted(feet, LEGS_HEIGHT * stature)):
            return False
        (x, _, z), neck = scale(level_direction(feet), SHOULDER_WIDTH), NECK_HEIGHT * stature
        is_left_hidden = is_left_hidden and is_in_shadow(blocker, add(feet, (z, neck, -x)))
        is_right_hidden = is_right_hidden and is_in_shadow(blocker, add(feet, (-z, neck, x)))
    return is_left_hidden or is_right_hidden


@helper
def wall_through_shoulder(corners: Corners, at: Progress) -> tuple[Plane, Plane, Plane, Plane, Plane]:
    """Round the feet whose neck a triangle parts from their shoulder."""
    reach = scale(shift_of(at), 1 + MARGIN / SHOULDER_WIDTH)
    a, b, c = _wound_about(corners, reach)
    normal = unit(cross(subtract(b, a), subtract(c, a)))
    return (
        for_feet(at, normal, a),
        for_feet(at, scale(normal, -1.0), subtract(a, reach)),
        for_feet(at, unit(cross(subtract(b, a), reach)), a),
        for_feet(at, unit(cross(subtract(c, b), reach)), b),
        for_feet(at, unit(cross(subtract(a, c), reach)), c),
    )


@helper
def stature_under(corners: Corners) -> tuple[Vector, float]:
    """`Progress.slope` and `stature` for a head that is just under a triangle's plane."""
    a, b, c = corners
    normal = cross(subtract(b, a), subtract(c, a))
    slope = scale(normal, -1 / normal[1])
    return slope, -dot(slope, a) - MARGIN


@helper
def floor_under(corners: Corners, at: Progress) -> tuple[Plane, Plane, Plane, Plane, Plane]:
    """Round the feet for which a triangle is a lower roof than any so far. A rug is no roof."""
    a, b, c = _wound_about(corners, UP)
    slope, stature = stature_under(corners)
    least = (RUG if b == corners[1] else MARGIN / 10) - MARGIN
    return (
        (subtract(slope, load(at.slope)), at.stature - stature),
        flipped((slope, least - stature)),
        _upright_through(a, b),
        _upright_through(b, c),
        _upright_through(c, a),
    )


@inlined_helper
def _wound_about(corners: Corners, axis: Vector) -> Corners:
    """In the order that makes its normal point along an axis."""
    a, b, c = corners
    return (a, b, c) if dot(cross(subtract(b, a), subtract(c, a)), axis) > 0 else (a, c, b)


@inlined_helper
def _upright_through(start: Vector, end: Vector) -> Plane:
    normal = unit(cross(subtract(end, start), UP))
    return normal, dot(normal, start)


@inlined_helper
def level_direction(point: Vector) -> Vector:
    length = math.sqrt(point[0] * point[0] + point[2] * point[2])
    return (point[0] / length, 0.0, point[2] / length) if length > 1e-4 else ZERO
