"""The triangles of a level, by material."""

from functools import cached_property
from reprlib import repr as brief
from typing import Any
from zlib import crc32

import numpy as np

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh, check_triangle_count, join, merged


class FixedGeometry:
    """Checked copies of a caller's meshes. Kernels take only arrays that may be written, so these may."""

    def __init__(self, solid: TriangleMesh, glass: TriangleMesh | None, foliage: TriangleMesh | None) -> None:
        self.solid = _own(solid, "solid")
        self.glass = _own(join([]) if glass is None else glass, "glass")
        self.foliage = _own(join([]) if foliage is None else foliage, "foliage")
        check_triangle_count(sum(len(mesh.triangles) for mesh in (self.solid, self.glass, self.foliage)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "views"}

    @cached_property
    def views(self) -> dict[str, TriangleMesh]:
        """Read-only, for users."""
        views = {
            name: TriangleMesh(*(each.view() for each in getattr(self, name)))
            for name in ("solid", "glass", "foliage")
        }
        for vertices, triangles in views.values():
            vertices.flags.writeable = triangles.flags.writeable = False
        return views

    def to_walk_on(self) -> TriangleMesh:
        return merged([self.solid, self.glass])

    @cached_property
    def corners(self) -> Floats:
        """The low and high corners of the triangles, or no points if there are none."""
        vertices, triangles = merged([self.solid, self.glass, self.foliage])
        used = vertices[np.bincount(triangles.ravel(), minlength=len(vertices)) > 0]
        return np.array([used.min(axis=0), used.max(axis=0)]) if len(used) else used

    @cached_property
    def checksum(self) -> int:
        checksum = 0
        for array in (*self.solid, *self.glass, *self.foliage):
            checksum = crc32(b"%d:%s" % (len(array), array.tobytes()), checksum)
        return checksum


def _own(mesh: Any, name: str) -> TriangleMesh:
    if not isinstance(mesh, tuple | list) or len(mesh) != 2:
        raise Guard3DError(f"{name} must be a pair (vertices, triangles), not {brief(mesh)}")
    return as_mesh(*mesh)
