"""Other people's levels, held to real Recast and to their own triangles."""

from functools import cache

import numpy as np
import pytest

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building, solid_mesh
from benchmarks.peer import Recast
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.settings import BakeSettings
from tests.navigation.bake.meshes import assert_well_formed, clearance, foot_errors, mesh_of, moved
from tests.support import needs_peer, needs_shared

LEVELS = ["building", "turned building", *(pytest.param(name, marks=needs_shared) for name in OUTSIDE_LEVELS)]


@cache
def source(name):
    if name in OUTSIDE_LEVELS:
        return solid_mesh(SHARED / "data" / "levels" / name, OUTSIDE_LEVELS[name])
    return moved(building(40), 25 if "turned" in name else 0)


@pytest.mark.parametrize("name", LEVELS)
def test_the_floor_lies_on_the_source_and_clear_of_its_walls(name):
    settings = BakeSettings()
    mesh = mesh_of(source(name), settings)
    assert_well_formed(mesh)
    assert clearance(mesh, source(name), settings) >= settings.agent_radius - settings.cell_size
    assert np.mean(np.abs(foot_errors(mesh, source(name), settings)) < 0.002) > 0.99


@needs_peer
@pytest.mark.parametrize("name", LEVELS)
def test_what_recast_connects_is_connected_by_paths_no_longer_than_detours(name):
    recast = Recast(*source(name))
    points = recast.random_points(1000, np.random.default_rng(0))
    regions = (recast.path_lengths(np.broadcast_to(point, points.shape), points) >= 0 for point in points[:8])
    starts = points[max(regions, key=np.count_nonzero)]
    goals = np.roll(starts, 1, axis=0)
    paths, detours = NavMesh(source(name)).find_paths(starts, goals), recast.path_lengths(starts, goals)
    assert paths.complete[detours >= 0].all()
    both = paths.complete & (detours >= 0)
    assert paths.lengths[both].mean() <= 1.001 * detours[both].mean()  # a bare room is a tie
