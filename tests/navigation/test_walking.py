import numpy as np
import pytest

from guard3d.navigation.layout import Area, Link
from tests.navigation.floors import (
    DECK,
    EAST,
    RAMP,
    WEST,
    is_clear,
    navmesh_of,
    random_level,
    two_rooms,
    without_costs,
)
from tests.support import FLOOR, box


def test_a_step_into_a_wall_slides_along_it():
    assert two_rooms().move((-2, 0, 4), (5, 0, 2)) == pytest.approx((-0.3, 0, 6), abs=0.15)


@pytest.mark.parametrize("stride", [1, 100, 1e6])
def test_a_step_into_a_corner_stops_there(stride):
    assert two_rooms().move((-1, 0, -19), (stride, 0, -stride)) == pytest.approx((-0.3, 0, -19.7), abs=0.2)


def test_steps_climb_ramps_and_do_not_fall_off_decks():
    navmesh = navmesh_of(FLOOR, DECK, RAMP)
    assert navmesh.move((19.5, 0, 0), (-5, 0, 0)) == pytest.approx((14.5, 1.5, 0), abs=1e-4)
    assert navmesh.move((19.5, 0, 0), (-50, 0, 0)) == pytest.approx((0.3, 3, 0), abs=0.15)


def test_a_closed_door_stops_a_step_and_an_open_one_does_not():
    navmesh = two_rooms()
    assert navmesh.move(WEST, (10, 0, 0))[0] < 0
    navmesh.set_door(0, is_open=True, locked=False)
    assert navmesh.move(WEST, (10, 0, 0)).tolist() == list(EAST)


@pytest.mark.parametrize("open_leaf", [0, 1])
def test_the_closed_leaf_of_a_double_door_stops_a_step_right_up_to_its_edge(open_leaf):
    navmesh = navmesh_of(FLOOR, doors=[box((0, 0.1), (0, 2), span) for span in ((-1.5, 0), (0, 1.5))])
    navmesh.set_door(open_leaf, is_open=True, locked=False)
    side = 1 if open_leaf else -1
    assert navmesh.move((-1, 0, side * 0.7), (2, 0, 0))[0] == 1
    assert navmesh.move((-1, 0, side * -0.17), (2, 0, 0))[0] < 0


def test_a_door_that_closes_on_someone_leaves_them_on_their_own_side():
    navmesh = two_rooms()
    assert navmesh.move((0.08, 0, 0), (1, 0, 0))[0] < 0
    assert navmesh.move((0.22, 0, 0), (-1, 0, 0))[0] > 0.3


@pytest.mark.parametrize("seed", range(8))
def test_random_steps_stay_on_the_floor_and_pass_through_nothing(seed):
    level, rng = random_level(seed), np.random.default_rng(seed)
    for position in level.navmesh.random_points(10, rng):
        walk = [position]
        for step in rng.normal(0, 0.1, (10, 3)).repeat(30, axis=0):
            walk.append(level.navmesh.move(walk[-1], step))
            assert np.hypot(*(walk[-1] - walk[-2])[::2]) <= np.hypot(*step[::2]) + 2e-3
        assert level.navmesh.snap(walk) == pytest.approx(np.array(walk), abs=1e-6)
        assert is_clear(level, walk[:-1], walk[1:], lift=0.9).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_path_can_be_walked_from_corner_to_corner(seed):
    navmesh = random_level(seed).navmesh
    for path in navmesh.find_paths(navmesh.random_points(60, 1), navmesh.random_points(60, 2)):
        position = path.points[0]
        for point in path.points[1:]:
            for share in (0.3, 1):
                position = navmesh.move(position, (point - position) * share)
            assert position[::2] == pytest.approx(point[::2], abs=1e-5)


def test_walking_distance_in_the_open_is_the_straight_line():
    navmesh = navmesh_of(FLOOR)
    points = navmesh.random_points(300, 0)
    straight = np.linalg.norm(points - (1, 0, 2), axis=1)
    assert navmesh.walking_distances((1, 0, 2), points, 15) == pytest.approx(
        np.where(straight <= 15, straight, np.inf)
    )


@pytest.mark.parametrize("seed", range(8))
def test_walking_distance_is_about_the_length_of_the_path(seed):
    navmesh = without_costs(random_level(seed).navmesh)
    points = navmesh.random_points(300, 0)
    paths = navmesh.find_paths(np.tile(points[0], (300, 1)), points)
    distances = navmesh.walking_distances(points[0], points, np.inf)
    assert (np.isfinite(distances) == paths.complete).all()
    expected = np.maximum(paths.lengths, np.linalg.norm(points - points[0], axis=1))
    assert distances[paths.complete] == pytest.approx(expected[paths.complete], rel=0.1, abs=0.3)
    limited = navmesh.walking_distances(points[0], points, 8)
    assert np.isinf(limited[distances > 8.3]).all()
    assert limited[distances < 7.7] == pytest.approx(distances[distances < 7.7], abs=0.3)


def test_each_closed_door_adds_its_loss_unless_the_way_round_is_shorter():
    navmesh = two_rooms()
    assert navmesh.walking_distances(WEST, [EAST], 50, 4) == pytest.approx([14])
    navmesh.set_door(0, is_open=False, locked=True)
    assert navmesh.walking_distances(WEST, [EAST], 50, 4) == pytest.approx([14])
    assert navmesh.walking_distances((0.05, 0, 0), [WEST, EAST], 50, 4) == pytest.approx([5, 9], abs=0.4)
    navmesh.set_door(1, is_open=True, locked=False)
    assert navmesh.walking_distances(WEST, [EAST], 50, 30) == pytest.approx([30.5], abs=1)
    navmesh.set_door(0, is_open=True, locked=False)
    assert navmesh.walking_distances(WEST, [EAST], 50, 4) == pytest.approx([10])


def test_walking_distance_passes_through_no_floor_and_heeds_no_link_or_cost():
    mud = Area(box((-9, -1), (0, 1), (-9, 9)), 10)
    navmesh = navmesh_of(FLOOR, DECK, links=[Link((-1, 0, 0), (1, 3, 0))], areas=[mud])
    assert navmesh.walking_distances((5, 0, 0), [(5, 3, 0), (-15, 0, 0)], 99) == pytest.approx([np.inf, 20])


@pytest.mark.parametrize("seed", [3, 16, 41])
def test_walking_distance_does_not_cut_a_corner_that_lies_behind_another(seed):
    navmesh = without_costs(random_level(seed).navmesh)
    points = navmesh.random_points(300, 0)
    source = np.tile(points[0], (300, 1))
    there, back = navmesh.find_paths(source, points), navmesh.find_paths(points, source)
    shortest = np.minimum(there.lengths, back.lengths)[there.complete]
    assert (
        navmesh.walking_distances(points[0], points, np.inf)[there.complete] > 0.92 * shortest - 0.1
    ).all()
