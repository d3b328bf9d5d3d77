"""Vectors as plain tuples, for kernels: they stay in registers, and compile far faster than arrays."""

import math

from guard3d.arrays import Array, Array2D, IntRows, Points, Vector
from guard3d.geometry.bits import uint32
from guard3d.kernels import helper, inlined_helper

ZERO = (0.0, 0.0, 0.0)


@helper
def load(vector: Array[float]) -> Vector:
    """The tuple in a three-float array, such as a record's field."""
    return vector[0], vector[1], vector[2]


@helper
def store(into: Array[float], vector: Vector) -> None:
    into[0], into[1], into[2] = vector


@helper
def load_row(points: Array2D[float], row: int) -> Vector:
    return points[row, 0], points[row, 1], points[row, 2]


@inlined_helper
def corners_of(vertices: Points, triangles: IntRows, index: int) -> tuple[Vector, Vector, Vector]:
    a, b, c = uint32(triangles[index, 0]), uint32(triangles[index, 1]), uint32(triangles[index, 2])
    return load_row(vertices, a), load_row(vertices, b), load_row(vertices, c)


@helper
def store_row(points: Array2D[float], row: int, vector: Vector) -> None:
    points[row, 0], points[row, 1], points[row, 2] = vector


@helper
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@helper
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def scale(vector: Vector, factor: float) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@helper
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def unit(vector: Vector) -> Vector:
    """The vector at length 1, or zero if it is zero."""
    return scale(vector, 1 / max(math.sqrt(dot(vector, vector)), 1e-300))


@helper
def lifted(point: Vector, height: float) -> Vector:
    return point[0], point[1] + height, point[2]


@helper
def distance_squared(a: Vector, b: Vector) -> float:
    x, y, z = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    return x * x + y * y + z * z


@helper
def distance(a: Vector, b: Vector) -> float:
    return math.sqrt(distance_squared(a, b))


@helper
def flat_distance(a: Vector, b: Vector) -> float:
    """The distance on the ground plan."""
    x, z = b[0] - a[0], b[2] - a[2]
    return math.sqrt(x * x + z * z)
