"""The solid that most tests of readers look for."""

import numpy as np
import pytest

from guard3d.formats import Model
from guard3d.geometry.mesh import join
from tests.geometry.reference import volume
from tests.support import box

PILLAR = box((3, 4), (0, 3), (1, 2.5)).mesh()
ELL = np.array([(2.0, 0, 0), (0, 0, 0), (0, 0, 2), (1, 0, 2), (1, 0, 1), (2, 0, 1)])  # concave, and facing up


def mesh_of(model):
    return join(surface.mesh for surface in model.surfaces) if isinstance(model, Model) else model


def assert_is_box(model, low=(3, 0, 1), high=(4, 3, 2.5), within=1e-5):
    """And that it faces outward."""
    mesh = mesh_of(model)
    np.testing.assert_allclose([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)], [low, high], 0, within)
    assert len(mesh.triangles) == 12
    assert volume(mesh) == pytest.approx(np.subtract(high, low).prod(), rel=10 * within)


def plan_areas(model):
    """The area that faces up, and the area that faces down."""
    mesh = mesh_of(model)
    a, b, c = mesh.vertices[mesh.triangles.T]
    areas = np.cross(b - a, c - a)[:, 1] / 2
    return round(areas[areas > 0].sum(), 4), round(-areas[areas < 0].sum(), 4)
