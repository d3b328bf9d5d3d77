"""The floor that a guard sees, as triangles. It needs no window."""

import math

import numpy as np

from guard3d.arrays import Array, Floats
from guard3d.draw.clipping import ConvexPiece
from guard3d.draw.cone_shapes import Vertex, paint_view
from guard3d.draw.triangle_index import TriangleIndex, TriangleTest, View
from guard3d.level.level import Level
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD

STACK_DEPTH = 1024
TIE_BREAK = 1e-5  # metres on the eye: rounding decides a ray that grazes a wall's top, so paint it as seen


class SeenFloor:
    """Its points are given from `origin`."""

    def __init__(self, level: Level, unpainted: TriangleTest | None = None) -> None:
        self.level, self.triangle_index = level, TriangleIndex(level, unpainted)
        self.origin = drawing_origin(level)
        self._view = np.zeros(1, View.dtype)
        self._pieces = np.empty(STACK_DEPTH, ConvexPiece.dtype)
        self._vertices = np.empty(4096, Vertex.dtype)

    def triangles(
        self, feet: Floats, facing: Floats, sight_range: float, field_of_view: float, eye_height: float
    ) -> Array[Vertex]:
        """Three VERTEX records to a triangle, with no colour yet. The next call writes over them."""
        if not (sight_range and field_of_view):
            return np.empty(0, Vertex.dtype)
        gates = (
            sight_range,
            math.radians(field_of_view / 2),
            eye_height + TIE_BREAK,
            STANDING_HEAD,
            CROUCHED_HEAD,
        )
        self._view[0] = feet, feet - self.origin, facing, *gates
        view, triangles = self._view[0], self.triangle_index.triangles
        nearby = self.triangle_index.near(view)
        while (count := paint_view(view, triangles, nearby, self._pieces, self._vertices)) > len(
            self._vertices
        ):
            self._vertices = np.empty(2 * count, Vertex.dtype)
        return self._vertices[:count]


def drawing_origin(level: Level) -> Floats:
    """A round point near the level. Graphics cards have seven digits, too few for 100 km from zero."""
    return np.round(np.median(level.vertices, axis=0) / 256) * 256 if len(level.vertices) else np.zeros(3)
