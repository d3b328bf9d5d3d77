"""Triangle meshes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from guard3d.checks import Floats, Ints


class TriangleMesh(NamedTuple):
    """Checked triangles, counter-clockwise seen from outside."""

    vertices: Floats  # (v, 3)
    triangles: Ints  # (t, 3) rows of `vertices`


def join(meshes: Iterable[TriangleMesh]) -> TriangleMesh:
    """One mesh with the triangles of all."""
    vertices, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int32)], 0
    for mesh in meshes:
        vertices.append(mesh.vertices)
        triangles.append(mesh.triangles + count)
        count += len(mesh.vertices)
    return TriangleMesh(np.concatenate(vertices), np.concatenate(triangles, dtype=np.int32))
