"""Bullet's convex shapes as triangles. It gives no way to read back a triangle mesh or a heightfield."""

from functools import cache
from typing import Any

import numpy as np
from panda3d.core import NodePath, PandaNode, TransformState, Vec3

from guard3d.arrays import Floats
from guard3d.engine.colliders import RINGS, SIDES, lathed
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box


def is_character_controller(node: PandaNode) -> bool:
    return hasattr(node, "is_on_ground")


def is_bullet_body(node: PandaNode) -> bool:
    return hasattr(node, "get_shape_transform") or is_character_controller(node)


def is_bullet_scenery(node: PandaNode) -> bool:
    """Whether it is a rigid body that stops things, and that physics does not move."""
    return hasattr(node, "get_mass") and not node.get_mass() and node.get_collision_response()


def bullet_meshes(path: NodePath) -> list[TriangleMesh]:
    """A mesh for each convex shape, in the body's own space and facing out by the right hand."""
    body, meshes = path.node(), []
    if is_character_controller(body):
        shapes = [(body.get_shape(), TransformState.make_identity())]
    else:
        shapes = [(shape, body.get_shape_transform(number)) for number, shape in enumerate(body.get_shapes())]
    scale = np.array(path.get_net_transform().get_scale())  # which Bullet has put into its shapes
    for shape, place in shapes:
        if shape.is_convex() and scale.all():
            vertices, triangles = _mesh(shape)
            matrix = np.array(place.set_scale(1).get_mat())
            meshes.append(TriangleMesh((vertices @ matrix[:3, :3] + matrix[3, :3]) / scale, triangles))
    return meshes


def _mesh(shape: Any) -> TriangleMesh:
    if type(shape).__name__ == "BulletBoxShape":
        half = np.abs(shape.get_half_extents_with_margin())
        return Box(tuple(-half), tuple(half)).mesh()
    # A capsule, a cone or a hull does not tell its axis or its points, so each is measured.
    turns, tilts = np.meshgrid(np.arange(SIDES) * 2 * np.pi / SIDES, _TILTS)
    ways = np.stack([np.sin(tilts) * np.cos(turns), np.sin(tilts) * np.sin(turns), -np.cos(tilts)], axis=2)
    return lathed(np.array([[_support_point(shape, way) for way in ring] for ring in ways]))


# Rings just either side of the equator find both ends of what stands along z.
_TILTS = np.concatenate(
    [np.linspace(0, np.pi / 2 - 0.01, RINGS), np.linspace(np.pi / 2 + 0.01, np.pi, RINGS)]
)


def _support_point(shape: Any, way: Floats) -> Floats:
    """The shape's farthest point in a direction: where it first touches a plane that it is swept into."""
    world, plane = _test_rig()
    bounds, direction = shape.get_shape_bounds(), Vec3(*way)
    reach = bounds.get_radius() + bounds.get_center().length() + 0.1
    turned = NodePath("")
    turned.look_at(direction)
    plane.set_quat(turned.get_quat())
    hit = world.sweep_test_closest(
        shape, TransformState.make_pos(-direction * reach), TransformState.make_pos(direction * reach)
    )
    return np.array(hit.get_hit_pos() - direction * reach * (2 * hit.get_hit_fraction() - 1))


@cache
def _test_rig() -> tuple[Any, NodePath]:
    from panda3d import bullet  # a game with no Bullet bodies never loads it

    world, body = bullet.BulletWorld(), bullet.BulletRigidBodyNode("plane")
    body.add_shape(bullet.BulletPlaneShape(-Vec3.forward(), 0))
    world.attach(body)
    return world, NodePath(body)
