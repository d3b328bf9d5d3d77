"""Sutherland-Hodgman clipping of convex polygons by planes, but keeping both halves. For kernels."""

import math
from typing import Annotated, Any

from guard3d.arrays import Array, Array2D, Float3, Record, Vector
from guard3d.geometry.vectors import add, dot, load_row, scale, store_row, subtract
from guard3d.kernels import helper, inlined_helper

MAX_CORNERS = 160  # a whole circle of sight, cut as finely as cone_shapes cuts it, has up to 120
ON_PLANE = 1e-7  # metres; so that triangles with an edge in common leave no sliver between their shadows


class Progress(Record):
    """How far the sight checks have got with a piece of floor. Both halves of a cut inherit it."""

    stage: int
    step: int  # within the stage
    point: int  # the body point that is being tried
    in_view: int  # a bit for each body point
    possible: int  # the same for those that are, or have yet to be tried
    blocker: int  # the triangle that hid the last point, and so is likely to hide the next; or -1
    is_crouched: bool
    is_head_only: bool
    has_tried_roofs: bool
    is_roofed: bool  # so low that the head is under the roof, and not at its usual height
    slope: Float3  # the head is `slope . feet + stature` above the feet
    stature: float
    aside: Float3  # to the left shoulder; zero until the piece is narrow enough for one to serve it all


class ConvexPiece(Record):
    count: int  # 0 when nothing is left of it
    progress: Progress
    corners: Annotated[Array2D[float], (160, 3)]


# A normal and an offset along it. The side that the normal points to is outside.
Plane = tuple[Vector, float]

# The first rows of an array of pieces are scratch. Above them is a stack.
SPARE, INSIDE, BODY_POINTS, STACK = range(4)


@inlined_helper
def height_over(plane: Plane, point: Vector) -> float:
    return dot(plane[0], point) - plane[1]


@inlined_helper
def flipped(plane: Plane) -> Plane:
    return scale(plane[0], -1.0), -plane[1]


@inlined_helper
def side_of(piece: ConvexPiece, plane: Plane) -> int:
    """1 if no area of the piece is inside, -1 if all of it is or lies in the plane, and otherwise 0."""
    lowest, highest = math.inf, -math.inf
    for corner in range(piece.count):
        height = height_over(plane, load_row(piece.corners, corner))
        lowest, highest = min(lowest, height), max(highest, height)
    return -1 if highest <= ON_PLANE else 1 if lowest >= -ON_PLANE else 0


@helper
def centre_of(piece: ConvexPiece) -> Vector:
    total = 0.0, 0.0, 0.0
    for corner in range(piece.count):
        total = add(total, load_row(piece.corners, corner))
    return scale(total, 1 / piece.count)


@helper
def split_by_region(pieces: Array[ConvexPiece], top: int, planes: Any) -> int:
    """Leave in the top piece its part that is inside all of a tuple of planes, and stack the rest on it.

    Returns the new top row; or -1, with nothing changed, if no part is inside.
    """
    piece, inside, crossing = pieces[top], pieces[INSIDE], 0
    for number in range(len(planes)):
        side = side_of(piece, planes[number])
        if side > 0:
            return -1
        crossing |= (side == 0) << number
    if not crossing:
        return top
    _copy_corners(piece, inside)
    new_top = top
    for number in range(len(planes)):
        if crossing >> number & 1:
            if side_of(inside, planes[number]) > 0:
                return -1
            cut(inside, planes[number], pieces[new_top + 1], pieces[SPARE])
            pieces[new_top + 1].progress = piece.progress
            new_top += pieces[new_top + 1].count > 0
    _copy_corners(inside, piece)
    return new_top


@helper
def split(pieces: Array[ConvexPiece], top: int, plane: Plane) -> None:
    """Leave the inside part in the top piece, and put the rest, if any, in the row above."""
    cut(pieces[top], plane, pieces[top + 1], pieces[SPARE])
    pieces[top + 1].progress = pieces[top].progress


@helper
def cut(piece: ConvexPiece, plane: Plane, outside: ConvexPiece, spare: ConvexPiece) -> None:
    """Leave the inside corners in `piece`, and put the rest in `outside`."""
    spare.count = outside.count = 0
    reaches_outside = False
    start = load_row(piece.corners, max(piece.count - 1, 0))
    start_height = height_over(plane, start)
    for corner in range(piece.count):
        end = load_row(piece.corners, corner)
        end_height = height_over(plane, end)
        if min(start_height, end_height) < -ON_PLANE and max(start_height, end_height) > ON_PLANE:
            crossing = add(start, scale(subtract(end, start), start_height / (start_height - end_height)))
            _append(spare, crossing)
            _append(outside, crossing)
        if end_height <= ON_PLANE:
            _append(spare, end)
        else:
            reaches_outside = True
        if end_height >= -ON_PLANE:
            _append(outside, end)
        start, start_height = end, end_height
    if reaches_outside:
        _copy_corners(spare, piece)
    if piece.count < 3:
        piece.count = 0
    if outside.count < 3 or not reaches_outside:
        outside.count = 0


@inlined_helper
def _copy_corners(piece: ConvexPiece, into: ConvexPiece) -> None:
    into.count = piece.count
    for corner in range(piece.count):
        store_row(into.corners, corner, load_row(piece.corners, corner))


@inlined_helper
def _append(piece: ConvexPiece, point: Vector) -> None:
    """A convex polygon short of a corner is only smaller, so running out of room never paints too much."""
    if piece.count < MAX_CORNERS:
        store_row(piece.corners, piece.count, point)
        piece.count += 1
