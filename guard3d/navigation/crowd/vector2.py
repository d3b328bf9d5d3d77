"""Vectors on the ground plan, as complex numbers x + zj: they add, scale and turn with plain operators."""

import math

from guard3d.kernels import helper, seldom

QUARTER_TURN = 1j  # multiplying by it turns +x into +z; a `side` of 1 is that way, and -1 the other
_ROUNDING = 1 + 1e-14  # a vector that has been limited once is not limited again


@helper
def dot(a: complex, b: complex) -> float:
    """The dot product."""
    return a.real * b.real + a.imag * b.imag


@helper
def cross(a: complex, b: complex) -> float:
    """The cross product: positive when `b` lies on side 1 of `a`."""
    return a.real * b.imag - a.imag * b.real


@helper
def length(vector: complex) -> float:
    """Several times faster than `abs`, which guards against overflow."""
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@helper
def scaled(vector: complex, factor: float) -> complex:
    """For inner loops: `*` would multiply by the factor's imaginary zero as well."""
    return complex(vector.real * factor, vector.imag * factor)


@helper
def limited(vector: complex, limit: float) -> complex:
    """The vector, shortened to `limit` if it is longer."""
    squared = vector.real * vector.real + vector.imag * vector.imag
    if seldom(squared > limit * limit * _ROUNDING):
        return scaled(vector, limit / math.sqrt(squared))
    return vector


@helper
def tangent(centre: complex, radius: float, side: float) -> complex:
    """The unit direction that grazes one side of a circle. From inside it, the direction round it."""
    inverse = 1 / max(length(centre), 1e-12)
    sine = min(radius * inverse, 1.0)
    return centre * complex(inverse * math.sqrt(1 - sine * sine), inverse * sine * side)
