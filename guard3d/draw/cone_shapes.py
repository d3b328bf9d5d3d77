"""The floor on which a guard would see a player, as triangles.

This is a visibility polygon in 3D, found by subtracting shadow volumes.
Each floor triangle is cut down by the three gates of sight: the sphere of the range, the cone of the
angle, and the shadow of every blocker, lit from the eye, at the height of the head. Nothing is sampled,
so no wall is too thin and no gap too narrow. All points are relative to the guard's feet.
"""

import math
from typing import Annotated

from guard3d.arrays import Array, Float32, Record, Vector
from guard3d.draw.clipping import (
    MAX_CORNERS,
    ON_PLANE,
    ConvexPiece,
    Plane,
    copy_piece,
    cross,
    cut,
    is_outside,
    unit,
)
from guard3d.draw.triangle_index import Nearby, Triangle, View, bearings_of, load_corners
from guard3d.geometry.vectors import add, dot, lifted, load, load_row, scale, store_row, subtract
from guard3d.kernels import helper, kernel

TOLERANCE = 0.0015  # of the range: how far inside the true arc its straight cuts may run
HOVER = 0.015  # metres of air under the paint, so that it does not fight the floor for depth
PLAIN, STRIPED = 0.25, 0.75  # the centres of the texture's two discs


class Vertex(Record):
    vertex: Annotated[Array[Float32], 3]
    color: Annotated[Array[Float32], 4]
    texcoord: Annotated[Array[Float32], 2]


# The first rows of `pieces` are scratch. Above them is a stack of pieces of floor that may yet be seen.
SPARE, SHADED, STACK = 0, 1, 2


@kernel
def paint_view(
    view: View,
    triangles: Array[Triangle],
    nearby: Array[Nearby],
    pieces: Array[ConvexPiece],
    vertices: Array[Vertex],
) -> int:
    """Write the seen floor. `nearby` is nearest first. Returns the vertices needed, even if too few fit."""
    written = 0
    for row in range(len(nearby)):
        triangle = triangles[nearby[row].row]
        if not triangle.is_floor:
            continue
        floor = pieces[STACK]
        floor.count, floor.progress = 3, 0
        for corner in range(3):
            store_row(floor.corners, corner, subtract(load_row(triangle.corners, corner), load(view.feet)))
        _keep_in_range(view, floor, pieces[SHADED], pieces[SPARE])
        top = _keep_in_angle(view, pieces)
        while top >= STACK:
            top, written = _shade_top_piece(view, triangles, nearby, pieces, top, vertices, written)
    return written


@helper
def _keep_in_range(view: View, piece: ConvexPiece, waste: ConvexPiece, spare: ConvexPiece) -> None:
    corner = 0
    while corner < piece.count:
        point = load_row(piece.corners, corner)
        corner += 1
        if dot(point, point) > (view.range + 2 * ON_PLANE) ** 2:
            cut(piece, (unit(point), view.range * (1 - TOLERANCE)), waste, spare)
            corner = 0


@helper
def _keep_in_angle(view: View, pieces: Array[ConvexPiece]) -> int:
    """Replace the piece at the bottom of the stack by its parts within the angle. Returns the top row."""
    if view.half_angle >= math.pi:
        return STACK
    # Up to 180 degrees the view is convex, and is trimmed; past that the blind cone behind is, and
    # what is trimmed off that is the view.
    is_narrow = view.half_angle <= math.pi / 2
    margin = view.range * TOLERANCE / 2 + 2 * ON_PLANE
    piece, top, corner = pieces[STACK], STACK, 0
    while corner < piece.count and top < MAX_CORNERS:
        point = load_row(piece.corners, corner)
        outward = _side_of_cone(view, point)
        corner += 1
        if is_narrow and dot(outward, point) > 0:
            cut(piece, (outward, -margin), pieces[SHADED], pieces[SPARE])
            corner = 0
        elif not is_narrow and dot(outward, point) < -margin:
            top += 1
            cut(piece, (scale(outward, -1.0), 0.0), pieces[top], pieces[SPARE])
            corner = 0
    if not is_narrow:
        piece.count = 0
    return top


@helper
def _side_of_cone(view: View, point: Vector) -> Vector:
    """The outward normal of the cone of the angle gate, on the side where the point is."""
    facing = load(view.facing)
    radial = subtract(point, scale(facing, dot(point, facing)))
    if dot(radial, radial) < ON_PLANE**2:
        radial = cross(facing, (0.0, 1.0, 0.0))
    return add(scale(unit(radial), math.cos(view.half_angle)), scale(facing, -math.sin(view.half_angle)))


@helper
def _shade_top_piece(
    view: View,
    triangles: Array[Triangle],
    nearby: Array[Nearby],
    pieces: Array[ConvexPiece],
    top: int,
    vertices: Array[Vertex],
    written: int,
) -> tuple[int, int]:
    """Split the top piece by the next shadow on it or, with none left, paint it. Returns (top, written).

    Its progress runs through `nearby` twice: for a standing head, then for a crouched one.
    """
    piece = pieces[top]
    if piece.count == 0 or top + 4 >= len(pieces):
        return top - 1, written
    is_crouched = piece.progress > len(nearby)
    first = len(nearby) + 1 if is_crouched else 0
    head = view.crouched_head if is_crouched else view.standing_head
    bearings = bearings_of(piece.corners, piece.count, (0.0, 0.0, 0.0))
    reach, low, high = _extent_of_rays(view, piece, head)
    for row in range(piece.progress - first, len(nearby)):
        other = nearby[row]
        if other.distance > reach:
            break
        if other.bearings & bearings and other.low <= high and other.high >= low:
            piece.progress = first + row + 1
            new_top = _split_by_shadow(view, triangles[other.row], head, pieces, top)
            if piece.count == 0:
                if is_crouched:
                    written = _paint(view, pieces[SHADED], STRIPED, vertices, written)
                return new_top, written
    if is_crouched:
        return top - 1, _paint(view, piece, PLAIN, vertices, written)
    piece.progress = len(nearby) + 1
    return top, written


@helper
def _extent_of_rays(view: View, piece: ConvexPiece, head: float) -> tuple[float, float, float]:
    """How far over the ground, how low and how high the rays to heads above a piece go."""
    reach_squared, low, high = 0.0, view.eye_height, view.eye_height
    for corner in range(piece.count):
        x, y, z = load_row(piece.corners, corner)
        reach_squared, low, high = max(reach_squared, x * x + z * z), min(low, y + head), max(high, y + head)
    return math.sqrt(reach_squared), low - ON_PLANE, high + ON_PLANE


@helper
def _split_by_shadow(view: View, blocker: Triangle, head: float, pieces: Array[ConvexPiece], top: int) -> int:
    """If the blocker hides some of the top piece, move that to SHADED and stack the rest in its place."""
    eye = lifted(load(view.feet), view.eye_height)
    a, b, c = load_corners(blocker)
    a, b, c = subtract(a, eye), subtract(b, eye), subtract(c, eye)
    volume = dot(a, cross(b, c))
    if abs(volume) < 1e-12:  # seen edge on
        return top
    if volume > 0:
        b, c = c, b
    rise = head - view.eye_height
    piece, shaded = pieces[top], pieces[SHADED]
    for side in range(4):
        if is_outside(piece, _side_of_shadow(a, b, c, side, rise)):
            return top
    copy_piece(piece, shaded)
    new_top = top
    for side in range(4):
        plane = _side_of_shadow(a, b, c, side, rise)
        if is_outside(shaded, plane):
            return top
        cut(shaded, plane, pieces[new_top + 1], pieces[SPARE])
        if pieces[new_top + 1].count:
            new_top += 1
    piece.count = 0
    return new_top


@helper
def _side_of_shadow(a: Vector, b: Vector, c: Vector, side: int, rise: float) -> Plane:
    """One of the four planes round the feet whose heads a triangle, given from the eye, hides."""
    if side == 0:
        normal = unit(cross(subtract(b, a), subtract(c, a)))
        return normal, dot(normal, a) - normal[1] * rise
    normal = unit(cross(a, b) if side == 1 else cross(b, c) if side == 2 else cross(c, a))
    return normal, -normal[1] * rise


@helper
def _paint(view: View, piece: ConvexPiece, centre: float, vertices: Array[Vertex], written: int) -> int:
    """Add a piece as a fan. Its texture is a disc, the whole range seen from above, about `centre`."""
    for index in range(3 * (piece.count - 2)):
        if written < len(vertices):
            x, y, z = load_row(piece.corners, index // 3 + index % 3 if index % 3 else 0)
            vertex = vertices[written]
            position, texcoord = vertex.vertex, vertex.texcoord
            position[0], position[1], position[2] = add((x, y + HOVER, z), load(view.drawn_feet))
            texcoord[0], texcoord[1] = centre + 0.245 * x / view.range, 0.5 + 0.49 * z / view.range
        written += 1
    return written
