"""The two libraries that cast rays at triangles: Embree, and Bullet where Embree has no wheel."""

from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np

from guard3d.checks import Bools, Ints
from guard3d.geometry.embree import Embree, Singles


class RayEngine(Protocol):
    """Both sides of a triangle stop a ray. Directions are unit vectors."""

    def __init__(self, vertices: Singles, triangles: Ints) -> None: ...

    def misses(self, origins: Singles, directions: Singles, lengths: Singles) -> Bools:
        """Whether each ray runs its whole length."""

    def reach(self, origins: Singles, directions: Singles, lengths: Singles) -> Singles:
        """How far each ray gets, up to its length."""


class Bullet:
    def __init__(self, vertices: Singles, triangles: Ints) -> None:
        self._world = bullet_world(vertices, triangles)

    def misses(self, origins: Singles, directions: Singles, lengths: Singles) -> Bools:
        return self.reach(origins, directions, lengths) == lengths

    def reach(self, origins: Singles, directions: Singles, lengths: Singles) -> Singles:
        ends = origins + directions * lengths[:, None]
        hits = map(self._world.ray_test_closest, map(tuple, origins.tolist()), map(tuple, ends.tolist()))
        return lengths * np.fromiter((hit.hit_fraction for hit in hits), np.float32, len(lengths))


def bullet_world(vertices: Singles, triangles: Ints) -> Any:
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


def best_engine() -> type[RayEngine]:
    return Embree if find_spec("embreex") else Bullet
