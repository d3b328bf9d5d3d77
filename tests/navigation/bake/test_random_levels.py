"""Seeded levels of boxes and ramps, under seeded settings."""

import numpy as np
import pytest

from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.raycast import Raycaster
from guard3d.geometry.shapes import RISES, Box
from guard3d.navigation.polygons import NONE
from guard3d.navigation.settings import BakeSettings
from tests.navigation.bake.meshes import (
    assert_well_formed,
    clearance,
    cross,
    ends,
    foot_errors,
    mesh_of,
    on_floor,
    owners,
    sample,
    source_of,
)
from tests.support import box


def random_box(rng, on_grid):
    low = rng.uniform((-9, 0, -9), (6, rng.choice([0, 0, 0.5, 6]), 6))
    size = rng.choice([0.02, 0.5, 2, 6], 3) * rng.uniform(0.5, 1.5, 3)
    if on_grid:  # faces that coincide with one another and with the sides of cells
        low, size = np.round(low / 0.3) * 0.3, np.ceil(size / 0.3) * 0.3
    return Box(low, low + size, rng.choice([0, 0, 45, rng.uniform(0, 360)]))


def random_level(seed):
    rng = np.random.default_rng(seed)
    boxes = [random_box(rng, seed % 3 == 0) for _ in range(rng.integers(5, 70))]
    parts = [each.ramp(str(rng.choice(RISES))) if rng.random() < 0.4 else each for each in boxes]
    source = source_of(box((-10, 10), (-0.2, 0), (-10, 10)), *parts)
    areas = [random_box(rng, False) for _ in range(rng.integers(8))]
    settings = BakeSettings()
    if seed % 2:
        settings = BakeSettings(
            cell_size=rng.choice([0.1, 0.15, 0.3]),
            agent_radius=rng.choice([0, 0.1, 0.3, 0.4, 0.6]),
            max_climb=rng.choice([0, 0.2, 0.5]),
            max_slope=rng.choice([20, 45, 60]),
        )
    return source, settings, areas


def overlaps(mesh, rng):
    """How many sampled points lie well inside a second polygon on the same floor."""
    polygons, plan = sample(mesh, 600, rng)
    start, end = ends(mesh)
    depth = np.minimum.reduceat(
        cross(end - start, plan[:, None] - start), mesh.polygons["first_edge"], axis=1
    )
    depth[np.arange(len(plan)), polygons] = 0
    point, other = np.nonzero(depth > 1e-9)
    rise = on_floor(mesh, other, plan[point]) - on_floor(mesh, polygons[point], plan[point])
    return np.count_nonzero(np.abs(rise[:, 1]) < 1)


def blocked_walks(mesh, source, rng):
    """How many short straight walks within a polygon hit the source at chest height."""
    polygons, plan = sample(mesh, 20_000, rng)
    order = np.argsort(polygons, kind="stable")
    polygons, plan = polygons[order], plan[order]
    way = np.where((polygons == np.roll(polygons, 1))[:, None], np.roll(plan, 1, axis=0) - plan, 0)
    way /= np.maximum(np.linalg.norm(way, axis=1, keepdims=True) / 0.3, 1)
    chest = np.array([0, 1.2, 0])
    starts, stops = on_floor(mesh, polygons, plan) + chest, on_floor(mesh, polygons, plan + way) + chest
    return np.count_nonzero(~Raycaster(source).clear(starts, stops))


def largest_step(mesh):
    """The greatest difference in height between two polygons at an edge that they share."""
    joined, middle = mesh.edges["neighbour"] != NONE, sum(ends(mesh)) / 2
    sides = [on_floor(mesh, each[joined], middle[joined]) for each in (owners(mesh), mesh.edges["neighbour"])]
    return np.abs(sides[0] - sides[1]).max()


@pytest.mark.parametrize("seed", range(80))
def test_random_levels_bake_into_sound_meshes(seed):
    source, settings, areas = random_level(seed)
    mesh, rng = mesh_of(source, settings, (), areas), np.random.default_rng(seed)
    assert_well_formed(mesh)
    assert overlaps(mesh, rng) == 0
    assert blocked_walks(mesh, source, rng) == 0
    slope_step = 1.5 * settings.cell_size * np.tan(np.radians(settings.max_slope))
    assert largest_step(mesh) <= settings.max_climb + slope_step
    assert clearance(mesh, source, settings) >= settings.agent_radius - settings.cell_size
    errors = foot_errors(mesh, source, settings)
    assert errors.min() > -0.01 - settings.max_climb or settings.agent_radius == 0
    # The rest are over cracks that are bridged, or on the very edge of a ledge, which a radius of 0 does not
    # clear.
    assert np.mean(np.abs(errors) < 0.002) > (0.99 if settings.agent_radius > settings.cell_size else 0.9)


@pytest.mark.parametrize("seed", range(25))
def test_triangle_soup_under_extreme_settings_gives_well_formed_polygons(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform((-9, -3, -9), (9, 3, 9), (60, 1, 3)) + rng.normal(size=(60, 3, 3)) * (
        3,
        seed % 3,
        3,
    )
    soup = TriangleMesh(corners.reshape(-1, 3), np.arange(180, dtype=np.int32).reshape(-1, 3))
    settings = BakeSettings(
        cell_size=rng.choice([0.1, 0.5, 3]),
        agent_radius=rng.choice([0, 0.3, 2]),
        agent_height=rng.choice([0.1, 1.8, 100]),
        max_climb=rng.choice([0, 1.7, 10]),
        max_slope=rng.choice([0, 45, 85]),
    )
    assert_well_formed(mesh_of(soup, settings))
