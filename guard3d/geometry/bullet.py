"""Panda3D's Bullet, behind Embree's interface, for the platforms where Embree has no wheel."""

import ctypes
from typing import Any

import numpy as np

from guard3d.arrays import IntRows
from guard3d.geometry.embree import FAR, MASK, MESH, TRIANGLE, RayQuery, RayScene, Singles, address_of


class Bullet:
    def __init__(self, is_dynamic: bool = False) -> None:
        worlds: dict[int, tuple[Any, int]] = {}  # each with its mask
        self._worlds = worlds

        def shorten(_scene: int, ray: Any, _arguments: int) -> None:
            whole = ctypes.cast(ray, ctypes.POINTER(ctypes.c_int32))
            origin, direction = np.array(ray[0:3]), np.array(ray[4:7])
            for number, (world, mask) in worlds.items():
                if whole[MASK] & mask:
                    hit = world.ray_test_closest(tuple(origin), tuple(origin + direction * ray[FAR]))
                    if hit.has_hit():
                        ray[FAR] *= hit.hit_fraction
                        whole[MESH], whole[TRIANGLE] = number, hit.triangle_index

        self._query = RayQuery(shorten)
        self.scene = RayScene(1, address_of(self._query), address_of(self._query))

    def add(self, number: int, vertices: Singles, triangles: IntRows, mask: int) -> None:
        self._worlds[number] = bullet_world(vertices, triangles), mask

    def remove(self, number: int) -> None:
        del self._worlds[number]

    def commit(self) -> None:
        """Each mesh is ready as soon as it is added."""


def bullet_world(vertices: Singles, triangles: IntRows) -> Any:
    from panda3d import bullet, core

    world = bullet.BulletWorld()
    if len(triangles):
        points, indices = core.PTA_LVecBase3f(), core.PTA_int()
        points.set_data(vertices.tobytes())
        indices.set_data(triangles.tobytes())
        mesh = bullet.BulletTriangleMesh()
        mesh.add_array(points, indices)
        body = bullet.BulletRigidBodyNode()
        # A compressed tree has 16-bit bounds, which one stray triangle would make useless.
        body.add_shape(bullet.BulletTriangleMeshShape(mesh, dynamic=False, compress=False))
        world.attach(body)
    return world
