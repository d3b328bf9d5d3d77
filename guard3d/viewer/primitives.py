"""Flat-shaded triangles: normals, and the few solids that figures and props are made of."""

import numpy as np

from guard3d import Box, TriangleMesh
from guard3d.arrays import Floats


def corners_of(mesh: TriangleMesh) -> Floats:
    """(t, 3, 3): each triangle with corners of its own."""
    return mesh.vertices[mesh.triangles]


def normals_of(corners: Floats) -> Floats:
    """(t, 3) unit normals; straight down for a triangle with no area."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals[~normals.any(axis=1), 1] = -1
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def ring(inner: float, sides: int = 32) -> Floats:
    """A level band from radius `inner` to 1, facing up."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    rim = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1)
    a, b = rim[:-1], rim[1:]
    halves = [np.stack([a, b, inner * a], axis=1), np.stack([inner * a, b, inner * b], axis=1)]
    return np.concatenate(halves if inner else halves[:1])


def gem() -> Floats:
    """An octahedron of radius 1."""
    top = ring(0, 4)
    top[:, 2, 1] = 1
    return np.concatenate([top, (top * (1, -1, 1))[:, ::-1]])


CUBE = corners_of(Box((-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)).mesh())
