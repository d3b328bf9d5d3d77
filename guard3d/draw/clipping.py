"""Sutherland-Hodgman clipping of convex polygons by a plane, but keeping both halves. For kernels."""

import math
from typing import Annotated

from guard3d.arrays import Array2D, Record, Vector
from guard3d.geometry.vectors import add, dot, load_row, scale, store_row, subtract
from guard3d.kernels import helper

MAX_CORNERS = 160  # a whole circle of sight, cut as finely as cone_shapes cuts it, has up to 120
ON_PLANE = 1e-7  # metres; so that triangles with an edge in common leave no sliver between their shadows


class ConvexPiece(Record):
    count: int  # 0 when nothing is left of it
    progress: int  # the caller's own; both halves of a cut inherit it
    corners: Annotated[Array2D[float], (160, 3)]


# A unit normal and an offset along it. The side that the normal points to is outside.
Plane = tuple[Vector, float]


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def unit(vector: Vector) -> Vector:
    return scale(vector, 1 / math.sqrt(dot(vector, vector)))


@helper
def height_over(plane: Plane, point: Vector) -> float:
    return dot(plane[0], point) - plane[1]


@helper
def is_outside(piece: ConvexPiece, plane: Plane) -> bool:
    """Whether no area of the piece is inside. One that lies in the plane is inside."""
    highest = -math.inf
    for corner in range(piece.count):
        height = height_over(plane, load_row(piece.corners, corner))
        if height < -ON_PLANE:
            return False
        highest = max(highest, height)
    return highest > ON_PLANE


@helper
def copy_piece(piece: ConvexPiece, into: ConvexPiece) -> None:
    into.count, into.progress = piece.count, piece.progress
    for corner in range(piece.count):
        store_row(into.corners, corner, load_row(piece.corners, corner))


@helper
def cut(piece: ConvexPiece, plane: Plane, outside: ConvexPiece, spare: ConvexPiece) -> None:
    """Leave the inside part in `piece`, and put the rest in `outside`."""
    spare.count = outside.count = 0
    spare.progress = outside.progress = piece.progress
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
        copy_piece(spare, piece)
    if piece.count < 3:
        piece.count = 0
    if outside.count < 3 or not reaches_outside:
        outside.count = 0


@helper
def _append(piece: ConvexPiece, point: Vector) -> None:
    """A convex polygon short of a corner is only smaller, so running out of room never paints too much."""
    if piece.count < MAX_CORNERS:
        store_row(piece.corners, piece.count, point)
        piece.count += 1
