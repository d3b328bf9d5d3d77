"""Cutting a face along the lines of the grid."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Vector
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.faces import Face, in_order

Gradient = tuple[float, float]
Slice = tuple[Vector, Vector, Vector, Vector, Vector]


class Sweep(NamedTuple):
    """Corners in order of their last coordinate, and how the other two change with it along each side."""

    a: Vector
    b: Vector
    c: Vector
    ac: Gradient  # the long side
    ab: Gradient
    bc: Gradient


@inlined_helper
def sweep_along_z(face: Face) -> Sweep:
    return sweep_of((face.ax, face.ay, face.az), (face.bx, face.by, face.bz), (face.cx, face.cy, face.cz))


@inlined_helper
def sweep_along_x(face: Face) -> Sweep:
    """Its points are (z, y, x)."""
    a, b, c = in_order((face.az, face.ay, face.ax), (face.bz, face.by, face.bx), (face.cz, face.cy, face.cx))
    return sweep_of(a, b, c)


@inlined_helper
def slice_face(sweep: Sweep, near: float, far: float) -> Slice:
    """The part of a face from z = near to far, which it must reach, as five corners that may repeat.

    The first two lie on the near side and the last two on the far side.
    """
    near, far = max(near, sweep.a[2]), min(far, sweep.c[2])
    return (
        along_long_side(sweep, near),
        along_short_sides(sweep, near),
        along_short_sides(sweep, min(max(sweep.b[2], near), far)),
        along_short_sides(sweep, far),
        _along(sweep.c, sweep.ac, far),  # from c, or a face with no depth would lose that corner
    )


@inlined_helper
def along_long_side(sweep: Sweep, at: float) -> Vector:
    return _along(sweep.a, sweep.ac, at)


@inlined_helper
def along_short_sides(sweep: Sweep, at: float) -> Vector:
    """Has no branch: among small triangles a wrong guess costs more than the arithmetic."""
    b, before, after = sweep.b, min(at - sweep.b[2], 0.0), max(at - sweep.b[2], 0.0)
    return (
        b[0] + sweep.ab[0] * before + sweep.bc[0] * after,
        b[1] + sweep.ab[1] * before + sweep.bc[1] * after,
        at,
    )


@helper
def x_range(corners: Slice) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for x, _, _ in corners:
        low, high = min(low, x), max(high, x)
    return low, high


@helper
def covered_range(corners: Slice, depth: float) -> tuple[float, float]:
    """The range of x where a slice fills the `depth` that it was cut to; inside out if there is none."""
    near_a, near_b, _, far_a, far_b = corners
    if far_a[2] - near_a[2] < depth:
        return np.inf, -np.inf
    west = max(min(near_a[0], near_b[0]), min(far_a[0], far_b[0]))
    return west, min(max(near_a[0], near_b[0]), max(far_a[0], far_b[0]))


@inlined_helper
def sweep_of(a: Vector, b: Vector, c: Vector) -> Sweep:
    """From corners that are in order."""
    return Sweep(a, b, c, _gradient(a, c), _gradient(a, b), _gradient(b, c))


@helper
def _along(start: Vector, gradient: Gradient, at: float) -> Vector:
    return start[0] + gradient[0] * (at - start[2]), start[1] + gradient[1] * (at - start[2]), at


@helper
def _gradient(start: Vector, end: Vector) -> Gradient:
    scale = 1 / max(end[2] - start[2], 1e-100)  # a side with no depth is never followed any distance
    return (end[0] - start[0]) * scale, (end[1] - start[1]) * scale
