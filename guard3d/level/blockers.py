"""Fixed triangles and movable boxes that block lines together."""

from functools import cached_property
from typing import Any

from guard3d.checks import Bools, Floats
from guard3d.errors import Guard3DError
from guard3d.geometry.box_tree import BoxTree
from guard3d.geometry.mesh import TriangleMesh, merged
from guard3d.geometry.rays import TriangleRays


class Blockers:
    """Lines are given as two finite, C-contiguous float64 arrays of shape (n, 3)."""

    def __init__(self, *meshes: TriangleMesh) -> None:
        self.meshes = meshes
        self.boxes = BoxTree()

    def set_meshes(self, *meshes: TriangleMesh) -> None:
        self.meshes = meshes
        vars(self).pop("_rays", None)

    def clear(self, starts: Floats, ends: Floats) -> Bools:
        if not starts.shape == ends.shape == (len(starts), 3):  # or a kernel would read past their ends
            raise Guard3DError(f"starts and ends must both be (n, 3), not {starts.shape} and {ends.shape}")
        clear = self._rays.clear(starts, ends)
        self.boxes.block(starts, ends, clear)
        return clear

    def first_hits(self, starts: Floats, ends: Floats) -> Floats:
        distances = self._rays.first_hits(starts, ends)
        self.boxes.shorten(starts, ends, distances)
        return distances

    @cached_property
    def _rays(self) -> TriangleRays:
        return TriangleRays(merged(self.meshes))

    def __getstate__(self) -> dict[str, Any]:
        return {"meshes": self.meshes, "boxes": self.boxes}  # the ray engine cannot be pickled
