"""Meshes that join a level and leave it while it is in use."""

import pickle
from importlib.util import find_spec

import numpy as np
import pytest

from guard3d import Guard3DError, Level, World
from guard3d.geometry.bullet import Bullet
from guard3d.geometry.embree import Embree
from guard3d.geometry.mesh import join
from guard3d.geometry.raycast import OPAQUE, SOLID, Occluders, Raycaster, first_hit
from guard3d.geometry.shapes import Box
from guard3d.kernels import kernel
from guard3d.navigation.surface import unchanged
from tests.support import box, level_with

HOME, AWAY = (-15, 0, 0), (35, 0, 0)
WING = join([box((20, 40), (-1, 0), (-5, 5)).mesh(), box((30, 30.3), (0, 3), (-5, 3)).mesh()])
SCREEN = box((0, 0.2), (0, 3), (-20, 20)).mesh()
ACROSS = (-2, 1, 0), (2, 1, 0)


def test_a_wing_can_be_walked_and_blocks_sight_until_it_is_removed():
    level = level_with()
    assert level.navmesh.find_path(HOME, AWAY).status != "complete"
    wing = level.add_mesh(*WING)
    path = level.navmesh.find_path(HOME, AWAY)
    assert path.status == "complete" and path.points[:, 2].max() == pytest.approx(3.3, abs=0.11)
    assert level.first_hit((25, 1, 0), (35, 1, 0)) == pytest.approx(5) and level.bounds[1][0] == 40
    assert level.meshes == (wing,)
    wing.remove()
    assert level.navmesh.find_path(HOME, AWAY).status != "complete"
    assert level.line_of_sight((25, 1, 0), (35, 1, 0)) and level.bounds[1][0] == 20


def test_only_the_floor_under_it_is_rebaked():
    level = level_with(box((-8, -7), (0, 2), (-1, 1)))
    navmesh = level.navmesh
    before, (_, polygons) = navmesh.tables_id, navmesh.locate([HOME, (0, 0, 0), (19, 0, 15)])
    level.add_mesh(*WING)
    stamp, bounds = navmesh.changes_since(before)
    assert (unchanged(navmesh.surface, polygons[:2], stamp) == polygons[:2]).all()
    assert len(bounds) and bounds.view(float).reshape(-1, 4)[:, 0].min() > 9


@pytest.mark.parametrize("seed", range(4))
def test_the_floor_is_the_same_as_that_of_one_whole_bake(seed):
    rng = np.random.default_rng(seed)
    lows = rng.uniform((-18, 0, -18), (15, 0, 15), (12, 3))
    boxes = [Box(low, low + rng.uniform(0.2, 5, 3), rng.uniform(0, 90)) for low in lows]
    level = level_with()
    level.navmesh.snap(HOME)
    parts = [level.add_mesh(*each.mesh()) for each in boxes]
    for part in parts[::3]:
        part.remove()
    whole = level_with(*(each for number, each in enumerate(boxes) if number % 3))
    points = rng.uniform((-20, 0, -20), (20, 3, 20), (2, 300, 3))
    assert np.allclose(level.navmesh.snap(points[0]), whole.navmesh.snap(points[0]), atol=1e-6)
    assert np.allclose(level.first_hit(*points), whole.first_hit(*points), atol=1e-4)


@pytest.mark.parametrize(
    ("material", "is_seen_through", "is_walked_through"),
    [("solid", False, False), ("glass", True, False), ("foliage", False, True)],
)
def test_its_material_says_what_it_blocks(material, is_seen_through, is_walked_through):
    level = level_with()
    screen = level.add_mesh(*SCREEN, material="glass" if material == "solid" else "solid")
    level.line_of_sight(*ACROSS), level.navmesh.snap(HOME)
    version, screen.material = level.sight_version, material
    assert level.line_of_sight(*ACROSS) == is_seen_through and level.sight_version > version
    assert (level.navmesh.find_path(HOME, (5, 0, 0)).status == "complete") == is_walked_through
    assert len(level.sight_mesh().triangles) == len(level.triangles) + 12 * (not is_seen_through)
    assert level.occluders().has_glass == is_seen_through


def test_snapshots_and_pickles_hold_it():
    world = World(level_with())
    without = world.snapshot()
    wing = world.level.add_mesh(*WING)
    guard = world.add_guard([HOME, AWAY])
    world.run(2)
    within = world.snapshot()
    world.run(22)
    end = guard.position
    assert end[0] > 21
    world.restore(without)
    assert not world.level.meshes and world.level.line_of_sight((25, 1, 0), (35, 1, 0))
    world.restore(within)
    world.run(22)
    assert (guard.position == end).all() and wing.material == "solid"
    assert not pickle.loads(pickle.dumps(world.level)).line_of_sight((25, 1, 0), (35, 1, 0))


def test_a_level_may_be_made_of_added_meshes_alone_far_from_the_origin():
    level, far = Level.from_boxes([]), np.array([50_000.0, 0, 50_000])
    level.add_mesh(WING.vertices + far, WING.triangles)
    assert level.first_hit(np.add(far, (25, 1, 0)), np.add(far, (35, 1, 0))) == pytest.approx(5, abs=1e-4)
    assert level.navmesh.find_path(np.add(far, (25, 0, 0)), far + AWAY).status == "complete"


def test_a_bad_mesh_changes_nothing():
    level = level_with()
    version = level.navmesh.version, level.version
    for vertices, triangles in (WING.vertices, WING.triangles + 99), (WING.vertices * 1e5, WING.triangles):
        with pytest.raises(Guard3DError):
            level.add_mesh(vertices, triangles)
    assert (level.navmesh.version, level.version) == version and not level.meshes


@kernel
def _corner_hit(occluders: Occluders, x: float) -> tuple[float, float, float]:
    return first_hit(occluders, (x, 1.0, 0.0), (x + 1.9, 1.0, 0.0), OPAQUE)[1][0]


@pytest.mark.parametrize("engine", [Embree, Bullet] if find_spec("embreex") else [Bullet])
def test_a_ray_names_the_triangle_that_it_hits_however_meshes_come_and_go(engine):
    def wall(place):
        return box((2 * place + 1, 2 * place + 1.5), (0, 2), (-1, 1)).mesh()

    rays, rng, present = Raycaster(wall(-1), engine=engine), np.random.default_rng(0), {-1}
    for place in rng.integers(0, 8, 60).tolist():
        rays.remove_mesh(place) if place in present else rays.add_mesh(place, wall(place), SOLID)
        present ^= {place}
        for each in range(-1, 8):
            corner = _corner_hit(rays.occluders(), 2.0 * each)
            assert corner[0] == pytest.approx(2 * each + (1 if each in present else 1.9))
