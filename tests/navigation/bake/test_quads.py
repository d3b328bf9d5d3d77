"""Two triangles that make a flat quad are baked as one face, and that changes nothing."""

import numpy as np
import pytest

from guard3d.geometry.mesh import TriangleMesh
from tests.navigation.bake.meshes import (
    are_connected,
    bake,
    floors_at,
    mesh_of,
    moved,
    plan_areas,
    quad,
    sheet,
)
from tests.navigation.bake.test_random_levels import random_level

GROUND = sheet((-4, 4), 0, (-4, 4))


def unpaired(mesh):
    """The same triangles, with no corner shared."""
    corners = mesh.vertices[mesh.triangles].reshape(-1, 3)
    return TriangleMesh(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_quads_and_loose_triangles_give_the_same_floor(seed):
    source, settings, _ = random_level(seed)
    quads, loose = mesh_of(source, settings), mesh_of(unpaired(source), settings)
    assert plan_areas(quads).sum() == pytest.approx(plan_areas(loose).sum(), rel=0.002)
    points = np.random.default_rng(seed).uniform(-10, 10, (200, 2))
    assert sum(floors_at(quads, x, z) != floors_at(loose, x, z) for x, z in points) <= 1


def test_a_bent_quad_keeps_both_its_slopes():
    mesh = bake(quad((0, 0, 0), (0, 0, 6), (6, 0, 6), (6, 0.6, 0)))
    assert floors_at(mesh, 1, 5) == [0] and floors_at(mesh, 5, 1) == pytest.approx([0.4])


def test_a_dart_keeps_its_notch():
    mesh = bake(quad((0, 0, 0), (-6, 0, 9), (0, 0, 4), (6, 0, 9)))
    assert floors_at(mesh, 0, 2) == [0] and floors_at(mesh, 0, 6) == []


@pytest.mark.parametrize("noise", [1e-16, 1e-7, 4e-6])
@pytest.mark.parametrize("seed", range(5))
def test_a_wall_whose_corners_were_rounded_has_no_gap(seed, noise):
    rng = np.random.default_rng(seed)
    wall = moved(quad((-7, 0, 0), (-7, 3, 0), (7, 3, 0), (7, 0, 0)), yaw=rng.uniform(-30, 30))
    wall = TriangleMesh(wall.vertices + rng.normal(0, noise, (4, 3)), wall.triangles)
    for faces in wall, unpaired(wall):
        assert not are_connected(bake(GROUND, faces), (0, 0, -3), (0, 0, 3))
