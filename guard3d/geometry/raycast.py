"""Raycasts through fixed triangles and movable boxes, from Python or from inside a kernel.

A line is blocked if it meets a surface between its ends. A surface that only touches an end does not
block it, so a point on the floor can be seen and a lamp on a wall shines.
"""

import math
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Array, Bools, Floats, Points, Vector
from guard3d.errors import Guard3DError
from guard3d.geometry.box_bvh import TOUCHING, BoxBVH, Leaf, Node, first_box, is_empty
from guard3d.geometry.bullet import Bullet
from guard3d.geometry.embree import Embree, RayScene, cast_ray
from guard3d.geometry.mesh import TriangleMesh, merged, middle_of
from guard3d.geometry.vectors import add, dot, load_row, scale, subtract
from guard3d.kernels import helper, inlined_helper, kernel

_TOUCHING_PER_METRE = 2e-6  # float32 is coarser away from the centre, so the gap must grow with it
_SAMPLE = 2000  # triangles that are enough to find the middle of a level
_NO_TRIANGLES = RayScene(0, 0, 0)


class Occluders(NamedTuple):
    """What a kernel casts rays at. It points into a `Raycaster`, so ask that for it anew after any change."""

    triangles: RayScene
    centre: Vector  # what the triangles are measured from
    nodes: Array[Node]
    leaves: Array[Leaf]


@inlined_helper
def is_clear(occluders: Occluders, start: Vector, end: Vector) -> bool:
    """Whether nothing stands between two points."""
    scene = occluders.triangles
    if _first_triangle(scene.any_hit, scene.handle, occluders.centre, start, end) < math.inf:
        return False
    return is_empty(occluders.nodes) or first_box(occluders.nodes, occluders.leaves, start, end) == math.inf


@inlined_helper
def first_hit(occluders: Occluders, start: Vector, end: Vector) -> float:
    """The distance from `start` to the first surface on the line, or inf."""
    scene = occluders.triangles
    distance = _first_triangle(scene.first_hit, scene.handle, occluders.centre, start, end)
    return min(distance, first_box(occluders.nodes, occluders.leaves, start, end))


@helper
def _first_triangle(query: int, scene: int, centre: Vector, start: Vector, end: Vector) -> float:
    """The ray stops just short of both ends."""
    start, end = subtract(start, centre), subtract(end, centre)
    gap = TOUCHING + _TOUCHING_PER_METRE * max(_largest(start), _largest(end))
    span = subtract(end, start)
    length = math.sqrt(dot(span, span))
    if scene == 0 or not 2 * gap < length < 1e12:
        return math.inf
    direction, far = scale(span, 1 / length), np.float32(length - 2 * gap)
    reach = cast_ray(query, scene, (*add(start, scale(direction, gap)), 0.0, *direction, 0.0, float(far)))
    return gap + reach if reach < far else math.inf


@helper
def _largest(vector: Vector) -> float:
    return max(abs(vector[0]), abs(vector[1]), abs(vector[2]))


class Raycaster:
    """Lines are given as two finite, C-contiguous float64 arrays of shape (n, 3)."""

    def __init__(self, *meshes: TriangleMesh, engine: type[Embree | Bullet] | None = None) -> None:
        self.boxes, self._engine_type = BoxBVH(), engine
        self.set_meshes(*meshes)

    def set_meshes(self, *meshes: TriangleMesh) -> None:
        self.meshes = meshes
        self._engine: Embree | Bullet | None = None  # built when it is first needed
        self._occluders: Occluders | None = None

    def occluders(self, rays: int = 64) -> Occluders:
        """`rays` is about how many will be cast, which decides when the boxes are worth sorting."""
        nodes, leaves = self.boxes.tree(rays)
        if self._occluders is None:
            self._occluders = Occluders(*self._build(), nodes, leaves)
        elif self._occluders.leaves is not leaves:
            self._occluders = self._occluders._replace(nodes=nodes, leaves=leaves)
        return self._occluders

    def clear(self, starts: Points, ends: Points) -> Bools:
        """Whether each line is clear."""
        clear = np.empty(_count_lines(starts, ends), bool)
        _find_clear(self.occluders(len(starts)), starts, ends, clear)
        return clear

    def first_hits(self, starts: Points, ends: Points) -> Floats:
        """The distance from each start to the first surface on its line; inf if the line is clear."""
        distances = np.empty(_count_lines(starts, ends))
        _find_first_hits(self.occluders(len(starts)), starts, ends, distances)
        return distances

    def _build(self) -> tuple[RayScene, Vector]:
        vertices, triangles = merged(self.meshes)
        x, y, z = middle_of(vertices[triangles[:: len(triangles) // _SAMPLE + 1, 0]]).tolist()
        if not len(triangles):
            return _NO_TRIANGLES, (x, y, z)
        engine_type = self._engine_type or (Embree if find_spec("embreex") else Bullet)
        engine = engine_type((vertices - (x, y, z)).astype(np.float32), triangles)
        self._engine = self._engine or engine  # another thread may be casting rays in one that it built
        return self._engine.scene, (x, y, z)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None, "_occluders": None}


def _count_lines(starts: Points, ends: Points) -> int:
    if not starts.shape == ends.shape == (len(starts), 3):  # or a kernel would read past their ends
        raise Guard3DError(f"starts and ends must both be (n, 3), not {starts.shape} and {ends.shape}")
    return len(starts)


@kernel
def _find_clear(occluders: Occluders, starts: Points, ends: Points, clear: Bools) -> None:
    for line in range(len(starts)):
        clear[line] = is_clear(occluders, load_row(starts, line), load_row(ends, line))


@kernel
def _find_first_hits(occluders: Occluders, starts: Points, ends: Points, distances: Floats) -> None:
    for line in range(len(starts)):
        distances[line] = first_hit(occluders, load_row(starts, line), load_row(ends, line))
