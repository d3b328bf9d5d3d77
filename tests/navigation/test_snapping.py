import numpy as np
import pytest

from guard3d import Box
from tests.navigation.floors import DECK, RAMP, is_clear, navmesh_of, random_level, two_rooms
from tests.support import FLOOR, box


@pytest.fixture(scope="module")
def decked():
    return navmesh_of(FLOOR, DECK, RAMP)


@pytest.mark.parametrize(
    ("height", "floor"),
    [(-0.6, 0), (0, 0), (0.9, 0), (1.6, 0), (2.5, 0), (2.9, 3), (3, 3), (4.6, 3), (50, 3)],
)
def test_a_point_belongs_to_the_floor_under_it(decked, height, floor):
    assert decked.snap((5, height, 0)).tolist() == [5, floor, 0]


def test_a_point_on_the_rim_of_a_deck_stays_on_the_deck(decked):
    snapped = decked.snap((0.02, 3, 4.98))
    assert snapped[1] == 3
    assert np.linalg.norm(snapped - (0.02, 3, 4.98)) < 0.7


def test_a_point_on_a_ramp_gets_its_true_height(decked):
    assert decked.snap((14.5, 2, 0)) == pytest.approx((14.5, 1.5, 0), abs=1e-4)


def test_a_point_inside_a_crate_upstairs_stays_upstairs():
    navmesh = navmesh_of(FLOOR, DECK, box((4, 6), (3, 6), (-1, 1)))
    assert navmesh.snap((5, 3, 0))[1] == 3


@pytest.mark.parametrize("far", [30, 1e3, 1e7])
def test_a_far_point_gets_the_nearest_floor(decked, far):
    assert decked.snap((-far, 0, 3)) == pytest.approx((-19.7, 0, 3), abs=0.2)


@pytest.mark.parametrize("is_obstacle", [False, True])
@pytest.mark.parametrize("yaw", [0, 30])
def test_snapping_never_jumps_through_a_thin_wall(is_obstacle, yaw):
    """Wherever the wall falls between cells."""
    across = np.array([np.cos(np.radians(yaw)), 0, -np.sin(np.radians(yaw))])
    along = np.cross(across, (0, 1, 0))
    for x in np.arange(4, 4.15, 0.03):
        wall = Box((x, 0, -5), (x + 0.02, 3, 5), yaw)
        navmesh = navmesh_of(FLOOR, obstacles=[wall]) if is_obstacle else navmesh_of(FLOOR, wall)
        for side in (-1, 1):
            points = (x + 0.01, 0, 0) + side * 0.012 * across + np.linspace(-3, 3, 31)[:, None] * along
            assert (side * (navmesh.snap(points) - points) @ across > 0).all()


def test_a_point_in_a_passage_too_narrow_to_walk_leaves_by_its_open_end():
    navmesh = navmesh_of(FLOOR, *(box((x, x + 0.1), (0, 3), (0, 10)) for x in (4, 4.5)))
    assert navmesh.snap((4.3, 0, 1.5))[2] < 0


def test_nothing_snaps_into_or_through_a_locked_door():
    navmesh = two_rooms()
    assert navmesh.snap((0.09, 0, 0))[0] == 0.09
    navmesh.set_door(0, is_open=False, locked=True)
    assert navmesh.snap((0.09, 0, 0))[0] < 0
    assert navmesh.snap((0.21, 0, 0))[0] > 0.3


def test_every_vertex_and_edge_midpoint_stays_put_and_has_a_path():
    navmesh = navmesh_of(FLOOR, box((4, 4.1), (0, 3), (-5, 5)))
    corners = navmesh.triangles()
    points = np.concatenate([corners, (corners + np.roll(corners, 1, axis=1)) / 2]).reshape(-1, 3)
    assert (navmesh.snap(points) == points).all()
    starts = np.vstack([points, (3.95, 0, 0), (0, 1.5, 0)])
    assert navmesh.find_paths(starts, np.tile((10, 0, 0), (len(starts), 1))).complete.all()
    assert navmesh.find_path((3.95, 0, 0), (10, 0, 0)).points[0, 0] < 4


@pytest.mark.parametrize("seed", range(8))
def test_snapping_twice_changes_nothing(seed):
    navmesh = random_level(seed).navmesh
    snapped = navmesh.snap(np.random.default_rng(seed).uniform((-15, -1, -15), (15, 5, 15), (3000, 3)))
    assert navmesh.snap(snapped) == pytest.approx(snapped, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_a_point_that_counts_as_reached_is_in_view_of_its_floor(seed):
    level = random_level(seed)
    points = np.random.default_rng(seed).uniform((-12, 0, -12), (12, 0, 12), (3000, 3))
    snapped = level.navmesh.snap(points)
    is_reached = level.navmesh.find_paths(snapped, points).complete & (snapped[:, 1] == 0)
    assert is_reached.mean() > 0.4
    assert is_clear(level, points, snapped, 0.55)[is_reached].mean() > 0.998  # but for gentle slopes


def test_one_point_and_many_give_the_same(decked):
    points = np.random.default_rng(0).uniform(-25, 25, (20, 3))
    assert (decked.snap(points) == [decked.snap(point) for point in points]).all()
    assert decked.snap([]).shape == (0, 3)
