"""The (4, 4) matrices that place nodes, and skinning."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from guard3d.formats.files import Indices, Reals
from guard3d.formats.model import Surface
from guard3d.formats.polygons import repeated
from guard3d.geometry.mesh import TriangleMesh

IDENTITY = np.eye(4)
Y_UP = IDENTITY
Z_UP = np.array([(1.0, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)])  # turns z up to y up


def rotation(axis: Any, degrees: float) -> Reals:
    """The (3, 3) matrix of a turn about an axis, by Rodrigues' formula."""
    length = math.hypot(*axis) or 1.0
    x, y, z = (part / length for part in axis)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b, c = x * (1 - cos), y * (1 - cos), z * (1 - cos)
    return np.array(
        [
            (a * x + cos, a * y - z * sin, a * z + y * sin),
            (b * x + z * sin, b * y + cos, b * z - x * sin),
            (c * x - y * sin, c * y + x * sin, c * z + cos),
        ]
    )


def affine(linear: Any = IDENTITY[:3, :3], translation: Any = 0.0) -> Reals:
    matrix = IDENTITY.copy()
    matrix[:3, :3], matrix[:3, 3] = linear, translation
    return matrix


def mirrors(matrix: Reals) -> bool:
    (a, b, c, _), (d, e, f, _), (g, h, i, _), _ = matrix.tolist()  # several times faster than numpy, for one
    return a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0


def mirrored(surface: Surface) -> Surface:
    """Wound the other way, so that it still faces outward once it is mirrored."""
    uvs, colours = (None if each is None else each[:, ::-1] for each in (surface.uvs, surface.colours))
    vertices, triangles = surface.mesh
    return Surface(TriangleMesh(vertices, triangles[:, ::-1].copy()), surface.material, uvs, colours)


def moved(surface: Surface, matrix: Reals) -> Surface:
    (points, triangles), material, uvs, colours, _ = mirrored(surface) if mirrors(matrix) else surface
    vertices = points.dot(matrix[:3, :3].T)
    vertices += matrix[:3, 3]
    return Surface(TriangleMesh(vertices, triangles), material, uvs, colours)


def instanced(surface: Surface, matrices: Reals) -> Iterator[Surface]:
    """A copy for each of (n, 4, 4) matrices, in one surface; or two, if only some of them mirror it."""
    is_mirrored = np.linalg.det(matrices) < 0
    for flips in np.unique(is_mirrored):
        (points, triangles), material, uvs, colours, _ = mirrored(surface) if flips else surface
        some = matrices[is_mirrored == flips]
        uvs, colours = (None if each is None else np.tile(each, (len(some), 1, 1)) for each in (uvs, colours))
        yield Surface(
            repeated(points @ some[:, :3, :3].mT + some[:, None, :3, 3], triangles), material, uvs, colours
        )


def skinned(
    points: Reals, rows: Indices, joints: Indices, weights: Reals, matrices: Reals
) -> tuple[Reals, bool]:
    """Linear blend skinning: `points[rows[i]]` follows `matrices[joints[i]]` by `weights[i]`.

    A point with no weight follows the last matrix. Also tells whether most of the points are mirrored.
    """
    pulls, rest = matrices[joints], matrices[-1]
    pulled = np.einsum("nij,nj->ni", pulls[:, :3, :3], points[rows]) + pulls[:, :3, 3]
    sums = np.zeros((len(points), 4))
    np.add.at(sums, rows, np.column_stack([pulled * weights[:, None], weights]))
    posed = np.where(sums[:, 3:] > 0, sums[:, :3] / sums[:, 3:], points @ rest[:3, :3].T + rest[:3, 3])
    return posed, bool(weights @ np.sign(np.linalg.det(matrices))[joints] < 0) if len(rows) else mirrors(rest)
