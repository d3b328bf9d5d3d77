"""Finding the flat, convex quads that a model's triangles were cut from. One costs less to bake than two."""

import numpy as np

from guard3d.arrays import IntRows, Points, Vector
from guard3d.geometry.bits import uint32
from guard3d.geometry.vectors import cross, dot, load_row, subtract
from guard3d.kernels import inlined_helper, seldom
from guard3d.navigation.bake.source import normal_of

Quad = tuple[Vector, Vector, Vector, Vector]  # a triangle repeats its third corner

_BEFORE, _AFTER = np.array([2, 0, 1], np.uint8), np.array([1, 2, 0], np.uint8)
_FLAT = 1e-5  # metres


@inlined_helper
def quad_of(vertices: Points, triangles: IntRows, index: int) -> tuple[bool, Quad]:
    """Whether a triangle and the next make one, and its corners. They share the first and the third."""
    own = triangles[index, 0], triangles[index, 1], triangles[index, 2]
    following = triangles[index + 1, 0], triangles[index + 1, 1], triangles[index + 1, 2]
    lone, shared = _lone_corner(own, following)
    other, _ = _lone_corner(following, own)
    before, after = uint32(triangles[index, _BEFORE[lone]]), uint32(triangles[index, _AFTER[lone]])
    a, b = load_row(vertices, before), load_row(vertices, uint32(triangles[index, lone]))
    c, d = load_row(vertices, after), load_row(vertices, uint32(triangles[index + 1, other]))
    if shared != 2 or triangles[index + 1, _AFTER[other]] != before:
        return False, (a, b, c, d)
    normal = normal_of(a, b, c)
    if seldom(dot(normal, subtract(d, a)) ** 2 >= _FLAT**2 * dot(normal, normal)):
        return False, (a, b, c, d)
    return min(_turn(c, d, a, normal), _turn(d, a, b, normal), _turn(b, c, d, normal)) > 0, (a, b, c, d)


@inlined_helper
def _lone_corner(own: tuple[int, int, int], other: tuple[int, int, int]) -> tuple[int, int]:
    """The place of a corner that another triangle lacks, and how many they share."""
    first, second, third = _is_in(own[0], other), _is_in(own[1], other), _is_in(own[2], other)
    return first * (1 + second), first + second + third


@inlined_helper
def _is_in(vertex: int, corners: tuple[int, int, int]) -> int:
    return int((vertex == corners[0]) | (vertex == corners[1]) | (vertex == corners[2]))


@inlined_helper
def _turn(a: Vector, b: Vector, c: Vector, normal: Vector) -> float:
    return dot(cross(subtract(b, a), subtract(c, b)), normal)
