"""Exact lines through fixed triangles.

A line is blocked if it meets a surface between its ends. A surface that only touches an end does not
block it, so a point on the floor can be seen and a lamp on a wall shines.
"""

import math

import numpy as np

from guard3d._jit import helper, kernel
from guard3d.checks import Bools, Floats, Vector
from guard3d.geometry.embree import Singles
from guard3d.geometry.mesh import TriangleMesh, middle_of
from guard3d.geometry.ray_engines import RayEngine, best_engine
from guard3d.geometry.vectors import add, dot, load, load_row, scale, store_row, subtract

TOUCHING = 2e-5  # metres: a surface this near an end of a line only touches it
_TOUCHING_PER_METRE = 2e-6  # float32 is coarser away from the centre, so the gap must grow with it
_SKY = 1e12  # above every level
_SAMPLE = 2000  # triangles that are enough to find the middle of a level


class TriangleRays:
    """Lines are given as two C-contiguous float64 (n, 3) arrays, and are not checked."""

    def __init__(self, mesh: TriangleMesh, engine: type[RayEngine] | None = None) -> None:
        self._centre = middle_of(mesh.vertices[mesh.triangles[:: len(mesh.triangles) // _SAMPLE + 1, 0]])
        vertices = (mesh.vertices - self._centre).astype(np.float32)
        self._engine = (engine or best_engine())(vertices, mesh.triangles)

    def clear(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each line is clear."""
        return self._engine.misses(*self._rays(starts, ends))

    def first_hits(self, starts: Floats, ends: Floats) -> Floats:
        """The distance from each start to the first surface on its line; inf if the line is clear."""
        origins, directions, lengths = self._rays(starts, ends)
        reach = self._engine.reach(origins, directions, lengths)
        skipped = np.einsum("ij,ij->i", origins + self._centre - starts, directions)
        return np.where(reach < lengths, skipped + reach, np.inf)

    def _rays(self, starts: Floats, ends: Floats) -> tuple[Singles, Singles, Singles]:
        shape = starts.shape
        origins, directions = np.empty(shape, np.float32), np.empty(shape, np.float32)
        lengths = np.empty(shape[0], np.float32)
        _aim(starts, ends, self._centre, origins, directions, lengths)
        return origins, directions, lengths


@kernel
def _aim(
    starts: Floats, ends: Floats, centre: Floats, origins: Singles, directions: Singles, lengths: Singles
) -> None:
    """Turn lines into rays measured from the centre, which stop just short of both ends."""
    for line in range(len(starts)):
        start = subtract(load_row(starts, line), load(centre))
        end = subtract(load_row(ends, line), load(centre))
        gap = TOUCHING + _TOUCHING_PER_METRE * max(_largest(start), _largest(end))
        span = subtract(end, start)
        length = math.sqrt(dot(span, span))
        direction = scale(span, 1 / length)
        if not 2 * gap < length < _SKY:  # engines need a real ray, so give them one that hits nothing
            start, direction, length, gap = (0.0, _SKY, 0.0), (0.0, 1.0, 0.0), _SKY, 0.0
        store_row(origins, line, add(start, scale(direction, gap)))  # type: ignore[arg-type]
        store_row(directions, line, direction)  # type: ignore[arg-type]
        lengths[line] = length - 2 * gap


@helper
def _largest(vector: Vector) -> float:
    return max(abs(vector[0]), abs(vector[1]), abs(vector[2]))
