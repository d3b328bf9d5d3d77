"""The triangles that rays are cast at: the fixed ones in one tree, and each added mesh in its own."""

from importlib.util import find_spec
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import IntRows, Ints, Points, Vector
from guard3d.geometry.bullet import Bullet
from guard3d.geometry.embree import Embree, RayScene
from guard3d.geometry.mesh import TriangleMesh, merged, middle_of

Engine = Embree | Bullet

_SAMPLE = 2000  # triangles that are enough to find the middle of a level
_NO_TRIANGLES = RayScene(0, 0, 0)
_FIRST_ADDED = 3  # the numbers before it are those of the fixed meshes
_BUILDING = Lock()  # threads may cast their first rays together


class Triangles(NamedTuple):
    fixed: RayScene
    added: RayScene
    centre: Vector  # what the scenes' triangles are measured from
    vertices: Points
    triangles: IntRows
    first_triangles: Ints  # of each mesh, by its number
    fixed_count: int  # the triangles after these may be of meshes that have been removed


class RayMeshes:
    """Nothing is built until `built` is asked for, and then only what is new."""

    _built: Triangles | None

    def __init__(self, fixed: tuple[TriangleMesh, ...], engine: type[Engine] | None) -> None:
        """The mask of `fixed[n]` is bit n."""
        self.fixed, self._engine_type = fixed, engine
        self.added: dict[int, tuple[TriangleMesh, int]] = {}  # by key, each with its mask
        self._forget()

    def built(self) -> Triangles:
        with _BUILDING:
            if self._built is None:
                self._built = self._build_fixed()
            self._built = self._update_added(self._built)
            return self._built

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("fixed", "added", "_engine_type")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def _forget(self) -> None:
        self._built = None
        self._engines: dict[bool, Engine] = {}  # by whether it holds the added meshes
        self._numbers: dict[int, tuple[int, tuple[TriangleMesh, int]]] = {}  # of those that are built, by key
        self._used = 0, 0  # rows of vertices and triangles

    def _engine(self, is_added: bool) -> Engine:
        if is_added not in self._engines:
            engine_type = self._engine_type or (Embree if find_spec("embreex") else Bullet)
            self._engines[is_added] = engine_type(is_added)
        return self._engines[is_added]

    def _build_fixed(self) -> Triangles:
        arrays: list[Any] = [np.require(array, requirements=("C", "W")) for array in merged(self.fixed)]
        vertices, triangles = arrays  # to numba, a read-only array is of another type
        centre, scene = _centre_of(TriangleMesh(vertices, triangles)), _NO_TRIANGLES
        for number, mesh in enumerate(self.fixed):
            self._add(False, number, mesh, 1 << number, centre)
        if len(triangles):
            self._engine(False).commit()
            scene = self._engine(False).scene
        counts = [len(mesh.triangles) for mesh in self.fixed] + [0] * _FIRST_ADDED
        self._used = len(vertices), len(triangles)
        firsts = np.cumsum([0, *counts], dtype=np.int32)[:_FIRST_ADDED]
        return Triangles(scene, _NO_TRIANGLES, centre, vertices, triangles, firsts, len(triangles))

    def _add(self, is_added: bool, number: int, mesh: TriangleMesh, mask: int, centre: Vector) -> None:
        if len(mesh.triangles):
            vertices = np.empty(mesh.vertices.shape, np.float32)
            for axis in range(3):  # numpy is slow over rows of three
                np.subtract(mesh.vertices[:, axis], centre[axis], out=vertices[:, axis])
            self._engine(is_added).add(number, vertices, mesh.triangles, mask)

    def _update_added(self, built: Triangles) -> Triangles:
        gone = [key for key, (_, entry) in self._numbers.items() if self.added.get(key) is not entry]
        for key in gone:
            self._engine(True).remove(self._numbers.pop(key)[0])
        new = [
            key for key, (mesh, _) in self.added.items() if key not in self._numbers and len(mesh.triangles)
        ]
        if not gone and not new:
            return built
        if new and not self._numbers and built.fixed == _NO_TRIANGLES:
            built = built._replace(centre=_centre_of(self.added[new[0]][0]))
        taken = {number for number, _ in self._numbers.values()}
        free = sorted(set(range(_FIRST_ADDED, _FIRST_ADDED + len(taken) + len(new))) - taken)
        for key, number in zip(new, free, strict=False):
            self._numbers[key] = number, self.added[key]
            self._add(True, number, *self.added[key], built.centre)
        self._engine(True).commit()
        return self._with_corners(built, new)._replace(
            added=self._engine(True).scene if self._numbers else _NO_TRIANGLES
        )

    def _with_corners(self, built: Triangles, keys: list[int]) -> Triangles:
        """Append new meshes to the arrays in which a kernel looks up the triangle that a ray hit."""
        vertices, triangles, firsts = built.vertices, built.triangles, built.first_triangles
        vertex_count, triangle_count = np.add(self._used, self._rows(keys))
        if vertex_count > len(vertices) or triangle_count > len(triangles):  # start again, with room to spare
            keys, fixed = list(self._numbers), merged(self.fixed)
            self._used = len(fixed.vertices), len(fixed.triangles)
            vertex_count, triangle_count = np.add(self._used, self._rows(keys)) * 2
            vertices, triangles = np.empty((vertex_count, 3)), np.empty((triangle_count, 3), np.int32)
            vertices[: self._used[0]], triangles[: self._used[1]] = fixed
        firsts = np.append(
            firsts, np.zeros(max(_FIRST_ADDED + len(self._numbers) - len(firsts), 0), np.int32)
        )
        for key in keys:
            (number, (mesh, _)), (vertex, triangle) = self._numbers[key], self._used
            self._used = vertex + len(mesh.vertices), triangle + len(mesh.triangles)
            vertices[vertex : self._used[0]] = mesh.vertices
            triangles[triangle : self._used[1]], firsts[number] = mesh.triangles + vertex, triangle
        return built._replace(vertices=vertices, triangles=triangles, first_triangles=firsts)

    def _rows(self, keys: list[int]) -> tuple[int, int]:
        meshes = [self.added[key][0] for key in keys]
        return sum(len(mesh.vertices) for mesh in meshes), sum(len(mesh.triangles) for mesh in meshes)


def _centre_of(mesh: TriangleMesh) -> Vector:
    x, y, z = middle_of(
        mesh.vertices.take(mesh.triangles[:: len(mesh.triangles) // _SAMPLE + 1, 0], axis=0)
    ).tolist()
    return x, y, z
