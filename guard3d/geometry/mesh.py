"""Triangle meshes."""

from collections.abc import Iterable
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Floats, Ints, Points
from guard3d.checks import as_points
from guard3d.errors import Guard3DError

MAX_TRIANGLES = 5_000_000


class TriangleMesh(NamedTuple):
    """Checked triangles, counter-clockwise seen from outside."""

    vertices: Points  # (v, 3)
    triangles: Ints  # (t, 3) rows of `vertices`


class FrozenMesh(TriangleMesh):
    """A checked copy that compares by value, as a spec's fields must."""

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            np.array_equal(self.vertices, other[0]) and np.array_equal(self.triangles, other[1])
        )

    def __hash__(self) -> int:
        return len(self.triangles)


def join(meshes: Iterable[TriangleMesh]) -> TriangleMesh:
    """One mesh with the triangles of all."""
    vertices, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int32)], 0
    for mesh in meshes:
        vertices.append(mesh.vertices)
        triangles.append(mesh.triangles + count)
        count += len(mesh.vertices)
    return TriangleMesh(np.concatenate(vertices), np.concatenate(triangles, dtype=np.int32))


def merged(meshes: Iterable[TriangleMesh]) -> TriangleMesh:
    """Like `join`, for reading only: where one mesh has all the triangles, it is not copied."""
    filled = [mesh for mesh in meshes if len(mesh.triangles)]
    return filled[0] if len(filled) == 1 else join(filled)


def as_mesh(vertices: Any, triangles: Any) -> TriangleMesh:
    """Check a caller's arrays, and copy them so that later writes to them change nothing."""
    try:
        indices = np.asarray(triangles)
    except (TypeError, ValueError):
        indices = np.asarray(None)
    if indices.shape in ((0,), (0, 3)):
        indices = np.empty((0, 3), np.int32)
    if indices.dtype.kind not in "iu" or indices.ndim != 2 or indices.shape[1] != 3:
        is_array = isinstance(triangles, np.ndarray)
        got = f"{indices.dtype} of shape {indices.shape}" if is_array else brief(triangles)
        raise Guard3DError(f"triangles must be rows of three whole vertex numbers, not {got}")
    check_triangle_count(len(indices))
    if isinstance(vertices, np.ndarray) and vertices.size > 9 * MAX_TRIANGLES:
        raise Guard3DError(
            f"{len(vertices):,} vertices is over the limit of {3 * MAX_TRIANGLES:,}; use simpler geometry"
        )
    points = as_points(vertices, "vertices").copy()
    if indices.size and not (indices.min() >= 0 and indices.max() < len(points)):
        row = int(np.argmax(((indices < 0) | (indices >= len(points))).any(axis=1)))
        raise Guard3DError(
            f"triangles[{row}] is {indices[row].tolist()}, but there are {len(points)} vertices"
        )
    return TriangleMesh(points, np.array(indices, np.int32, order="C"))


def frozen(mesh: TriangleMesh) -> FrozenMesh:
    """Check and copy a mesh, unless that has been done."""
    return mesh if type(mesh) is FrozenMesh else FrozenMesh(*as_mesh(*mesh))


def check_triangle_count(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise Guard3DError(
            f"{count:,} triangles is over the limit of {MAX_TRIANGLES:,}; use simpler geometry"
        )


def middle_of(points: Points) -> Floats:
    """A round point amid the given ones, for float32 to measure them from. Strays do not move it."""
    if not len(points):
        return np.zeros(3)
    half = round((len(points) - 1) / 2)
    return np.round(np.partition(points.T.copy(), half)[:, half] / 16) * 16
