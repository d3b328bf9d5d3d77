"""Panda3D's collision solids as triangles, in their node's own space and facing out by the right hand."""

import numpy as np
from panda3d.core import (
    CollisionBox,
    CollisionCapsule,
    CollisionFloorMesh,
    CollisionInvSphere,
    CollisionNode,
    CollisionPolygon,
    CollisionSolid,
    CollisionSphere,
)

from guard3d.arrays import Floats
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box

SIDES, RINGS = 16, 5  # of a capsule: round it, and from a pole to the rim of its cap


def collider_meshes(node: CollisionNode) -> list[TriangleMesh]:
    """A mesh for each solid that stops things. Triggers, rays and endless planes give none."""
    if node.get_into_collide_mask().is_zero():
        return []
    meshes = (_mesh(solid) for solid in node.get_solids() if solid.is_tangible())
    return [mesh for mesh in meshes if mesh is not None]


def _mesh(solid: CollisionSolid) -> TriangleMesh | None:
    if isinstance(solid, CollisionBox):
        return Box(solid.get_min(), solid.get_max()).mesh()
    if isinstance(solid, CollisionPolygon):
        corners = np.array(solid.get_points(), float).reshape(-1, 3)
        fan = [(0, corner, corner + 1) for corner in range(1, len(corners) - 1)]
        return TriangleMesh(corners, np.array(fan, np.int32)) if fan else None
    if isinstance(solid, CollisionFloorMesh) and solid.get_num_triangles():
        return TriangleMesh(np.array(solid.get_vertices(), float), np.array(solid.get_triangles(), np.int32))
    if isinstance(solid, CollisionCapsule):
        return _capsule(np.array(solid.get_point_a()), np.array(solid.get_point_b()), solid.get_radius())
    if isinstance(solid, CollisionSphere) and not isinstance(solid, CollisionInvSphere):
        return _capsule(np.array(solid.get_center()), np.array(solid.get_center()), solid.get_radius())
    return None


def _capsule(start: Floats, end: Floats, radius: float) -> TriangleMesh:
    length = np.linalg.norm(end - start)
    along = (end - start) / length if length else np.array((0.0, 0.0, 1.0))
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across /= np.linalg.norm(across)
    turns = np.arange(SIDES)[:, None] * 2 * np.pi / SIDES
    ring = np.cos(turns) * across + np.sin(turns) * np.cross(along, across)
    tilts = np.linspace(0, np.pi / 2, RINGS)[:, None, None]
    rims, rises = radius * np.sin(tilts) * ring, radius * np.cos(tilts) * along
    return lathed(np.concatenate([start + rims - rises, (end + rims + rises)[::-1]]))


def lathed(vertices: Floats) -> TriangleMesh:
    """The surface through 2 x RINGS rings of SIDES points, from pole to pole."""
    here = np.arange((2 * RINGS - 1) * SIDES, dtype=np.int32).reshape(-1, SIDES)
    beside = np.roll(here, -1, axis=1)
    triangles = np.stack([here, beside, beside + SIDES, here, beside + SIDES, here + SIDES], axis=2)
    return TriangleMesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))
