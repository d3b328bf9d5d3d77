"""Panda3D's Bullet, behind Embree's interface, for the platforms where Embree has no wheel."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from guard3d.arrays import IntRows
from guard3d.geometry.embree import FAR, MASK, MESH, TRIANGLE, RayQuery, RayScene, Singles, address_of


class Bullet:
    def __init__(self, vertices: Singles, meshes: Sequence[IntRows]) -> None:
        worlds = {
            n: bullet_world(vertices, triangles) for n, triangles in enumerate(meshes) if len(triangles)
        }

        def shorten(_scene: int, ray: Any, _arguments: int) -> None:
            whole = ctypes.cast(ray, ctypes.POINTER(ctypes.c_int32))
            origin, direction = np.array(ray[0:3]), np.array(ray[4:7])
            for number, world in worlds.items():
                if whole[MASK] >> number & 1:
                    hit = world.ray_test_closest(tuple(origin), tuple(origin + direction * ray[FAR]))
                    if hit.has_hit():
                        ray[FAR] *= hit.hit_fraction
                        whole[MESH], whole[TRIANGLE] = number, hit.triangle_index

        self._query = RayQuery(shorten)
        self.scene = RayScene(1, address_of(self._query), address_of(self._query))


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
