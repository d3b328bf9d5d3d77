"""Raycasts through triangles and movable boxes, from Python or from inside a kernel.

A line is blocked if it meets a surface between its ends. A surface that only touches an end does not
block it, so a point on the floor can be seen and a lamp on a wall shines.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Array, Bools, Floats, Int32, IntRows, Ints, Points, Record, Vector
from guard3d.errors import Guard3DError
from guard3d.geometry.box_bvh import TOUCHING, BoxBVH, Leaf, Node, face_at, first_box, is_empty
from guard3d.geometry.embree import RayScene, cast_ray
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.ray_meshes import Engine, RayMeshes
from guard3d.geometry.vectors import add, corners_of, cross, dot, load_row, scale, subtract, unit
from guard3d.kernels import helper, inlined_helper, kernel

# A ray's mask says which materials stop it.
SOLID, GLASS, FOLIAGE = 1, 2, 4
LAYERS = {"solid": SOLID, "glass": GLASS, "foliage": FOLIAGE}
OPAQUE = SOLID | FOLIAGE  # to sight and light
HARD = SOLID | GLASS  # to bodies and sound

Face = tuple[Vector, Vector, Vector, Vector]  # counter-clockwise from outside; a triangle repeats its first

_TOUCHING_PER_METRE = 2e-6  # float32 is coarser away from the centre, so the gap must grow with it
_INSIDE = 1e-4  # of a triangle


class RecentHits(Record):
    """Rows of triangles. They change how fast an answer comes, and never the answer."""

    last: Int32
    before_last: Int32


class Occluders(NamedTuple):
    """What a kernel casts rays at. It points into a `Raycaster`, so ask that for it anew after any change."""

    fixed: RayScene  # these seven are those of `Triangles`
    added: RayScene
    centre: Vector
    vertices: Points
    triangles: IntRows
    first_triangles: Ints
    fixed_count: int
    has_glass: bool  # or may have
    nodes: Array[Node]
    leaves: Array[Leaf]


@helper
def is_clear(occluders: Occluders, start: Vector, end: Vector, mask: int) -> bool:
    """Whether nothing stands between two points."""
    return seems_clear(occluders, start, end, mask) and _is_no_pinhole(occluders, start, end, mask)


@inlined_helper
def is_clear_of_opaque(occluders: Occluders, start: Vector, end: Vector, recent: RecentHits) -> bool:
    """`is_clear` with a shadow cache: the triangles that stopped the last such rays are tried first."""
    if _stops(occluders, recent.last, start, end):
        return False
    if _stops(occluders, recent.before_last, start, end):
        recent.last, recent.before_last = recent.before_last, recent.last
        return False
    fixed, added, nodes, leaves = occluders.fixed, occluders.added, occluders.nodes, occluders.leaves
    hit, mesh, triangle = _first_triangle(fixed, added, True, occluders.centre, start, end, OPAQUE)
    if hit < math.inf:
        recent.last, recent.before_last = occluders.first_triangles[mesh] + triangle, recent.last
        return False
    is_unboxed = is_empty(nodes) or first_box(nodes, leaves, start, end, OPAQUE)[0] == math.inf
    return is_unboxed and _is_no_pinhole(occluders, start, end, OPAQUE)


@inlined_helper
def _stops(occluders: Occluders, row: int, start: Vector, end: Vector) -> bool:
    """Whether a line passes well inside a fixed, opaque triangle, by Moller and Trumbore."""
    vertices, triangles, firsts = occluders.vertices, occluders.triangles, occluders.first_triangles
    if row >= occluders.fixed_count or firsts[1] <= row < firsts[2]:
        return False
    a, b, c = corners_of(vertices, triangles, row)
    ab, ac = subtract(b, a), subtract(c, a)
    span, offset = subtract(end, start), subtract(start, a)
    p, q = cross(span, ac), cross(offset, ab)
    determinant = dot(ab, p)
    whole = determinant * determinant  # all is scaled by this, which spares a division
    u, v, share = dot(offset, p) * determinant, dot(span, q) * determinant, dot(ac, q) * determinant
    return min(min(u, v, whole - u - v) - _INSIDE * whole, min(share, whole - share) - 0.01 * whole) > 0


@helper
def _is_no_pinhole(occluders: Occluders, start: Vector, end: Vector, mask: int) -> bool:
    """In float32, a ray can slip through a corner that triangles share. Then those beside it are stopped."""
    aside = unit((end[2] - start[2], 0.0, start[0] - end[0] + 1e-100))
    aside = scale(aside, _gap(occluders.centre, start, end) / 2)
    fixed, added, centre = occluders.fixed, occluders.added, occluders.centre
    return (
        _first_triangle(fixed, added, False, add(centre, aside), start, end, mask)[0] == math.inf
        or _first_triangle(fixed, added, False, subtract(centre, aside), start, end, mask)[0] == math.inf
    )


@inlined_helper
def seems_clear(occluders: Occluders, start: Vector, end: Vector, mask: int) -> bool:
    """`is_clear` in half the time, for where a pinhole of a micrometre does no harm."""
    if (
        _first_triangle(occluders.fixed, occluders.added, False, occluders.centre, start, end, mask)[0]
        < math.inf
    ):
        return False
    nodes, leaves = occluders.nodes, occluders.leaves
    return is_empty(nodes) or first_box(nodes, leaves, start, end, mask)[0] == math.inf


@helper
def first_hit(occluders: Occluders, start: Vector, end: Vector, mask: int) -> tuple[float, Face]:
    """The distance from `start` to the first surface on the line, or inf, and that surface."""
    distance, mesh, triangle = _first_triangle(
        occluders.fixed, occluders.added, True, occluders.centre, start, end, mask
    )
    to_box, leaf = first_box(occluders.nodes, occluders.leaves, start, end, mask)
    if to_box < distance:
        return to_box, face_at(occluders.leaves[leaf], add(start, scale(unit(subtract(end, start)), to_box)))
    if distance == math.inf:
        return distance, (end, end, end, end)
    a, b, c = corners_of(occluders.vertices, occluders.triangles, occluders.first_triangles[mesh] + triangle)
    return distance, (a, b, c, a)


@helper
def normal_of(face: Face) -> Vector:
    return unit(cross(subtract(face[1], face[0]), subtract(face[2], face[0])))


@helper
def _first_triangle(
    fixed: RayScene,
    added: RayScene,
    is_first_wanted: bool,
    centre: Vector,
    start: Vector,
    end: Vector,
    mask: int,
) -> tuple[float, int, int]:
    """The distance, the mesh and the triangle. The ray stops just short of both ends."""
    gap, span = _gap(centre, start, end), subtract(end, start)
    length = math.sqrt(dot(span, span))
    if fixed.handle == added.handle == 0 or not 2 * gap < length < 1e12:
        return math.inf, 0, 0
    direction, far = scale(span, 1 / length), np.float32(length - 2 * gap)
    origin = add(subtract(start, centre), scale(direction, gap))
    reach, mesh, triangle = float(far), 0, 0
    for scene in (fixed, added):
        if scene.handle != 0 and reach > 0:
            query = scene.first_hit if is_first_wanted else scene.any_hit
            hit = cast_ray(query, scene.handle, mask, (*origin, 0.0, *direction, 0.0, reach))
            if hit[0] < reach:
                reach, mesh, triangle = hit
    return gap + reach if reach < far else math.inf, mesh, triangle


@helper
def _gap(centre: Vector, start: Vector, end: Vector) -> float:
    farthest = max(_largest(subtract(start, centre)), _largest(subtract(end, centre)))
    return TOUCHING + _TOUCHING_PER_METRE * farthest


@helper
def _largest(vector: Vector) -> float:
    return max(abs(vector[0]), abs(vector[1]), abs(vector[2]))


class Raycaster:
    """Lines are given as two finite, C-contiguous float64 arrays of shape (n, 3)."""

    def __init__(self, *meshes: TriangleMesh, engine: type[Engine] | None = None) -> None:
        self.boxes, self._engine_type, self._meshes = BoxBVH(), engine, RayMeshes((), engine)
        self.set_meshes(*meshes)

    def set_meshes(self, *meshes: TriangleMesh) -> None:
        """The solid triangles, then any of glass, then any of foliage."""
        added, self._meshes = self._meshes.added, RayMeshes(meshes, self._engine_type)
        self._meshes.added = added
        self._occluders: Occluders | None = None

    def add_mesh(self, key: int, mesh: TriangleMesh, layer: int) -> None:
        """More triangles, which cost no rebuild of the others."""
        self._meshes.added[key], self._occluders = (mesh, layer), None

    def remove_mesh(self, key: int) -> None:
        del self._meshes.added[key]
        self._occluders = None

    def occluders(self, rays: int = 64) -> Occluders:
        """`rays` is about how many will be cast, which decides when the boxes are worth sorting."""
        nodes, leaves = self.boxes.tree(rays)
        if self._occluders is None:
            has_glass = any(len(mesh.triangles) for mesh in self._meshes.fixed[1:2]) or any(
                layer == GLASS for _, layer in self._meshes.added.values()
            )
            self._occluders = Occluders(*self._meshes.built(), has_glass, nodes, leaves)
        if self._occluders.leaves is not leaves or (
            self.boxes.layers & GLASS and not self._occluders.has_glass
        ):
            has_glass = self._occluders.has_glass or bool(self.boxes.layers & GLASS)
            self._occluders = self._occluders._replace(has_glass=has_glass, nodes=nodes, leaves=leaves)
        return self._occluders

    def clear(self, starts: Points, ends: Points, mask: int = OPAQUE) -> Bools:
        """Whether each line is clear."""
        clear = np.empty(_count_lines(starts, ends), bool)
        _find_clear(self.occluders(len(starts)), starts, ends, mask, clear)
        return clear

    def first_hits(self, starts: Points, ends: Points) -> Floats:
        """The distance from each start to the first surface on its line; inf if the line is clear."""
        distances = np.empty(_count_lines(starts, ends))
        _find_first_hits(self.occluders(len(starts)), starts, ends, distances)
        return distances

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_occluders": None}


def _count_lines(starts: Points, ends: Points) -> int:
    if not starts.shape == ends.shape == (len(starts), 3):  # or a kernel would read past their ends
        raise Guard3DError(f"starts and ends must both be (n, 3), not {starts.shape} and {ends.shape}")
    return len(starts)


@kernel
def _find_clear(occluders: Occluders, starts: Points, ends: Points, mask: int, clear: Bools) -> None:
    for line in range(len(starts)):
        clear[line] = is_clear(occluders, load_row(starts, line), load_row(ends, line), mask)


@kernel
def _find_first_hits(occluders: Occluders, starts: Points, ends: Points, distances: Floats) -> None:
    for line in range(len(starts)):
        distances[line] = first_hit(occluders, load_row(starts, line), load_row(ends, line), OPAQUE)[0]
