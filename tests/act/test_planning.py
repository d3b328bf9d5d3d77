"""The budget for finding paths, seen from the crowd itself."""

import numpy as np
import pytest

from benchmarks.soak import connected_points, plain_building
from guard3d.body import NO_PATH
from guard3d.navigation.crowd.crowd import BASE_BUDGET, BUDGET_PER_BODY, Crowd
from guard3d.navigation.crowd.state import DoorUse
from tests.act.walks import level_with, wall_with_gaps


@pytest.fixture(scope="module")
def building():
    return plain_building(60)


def crowd_on(level, starts, goals):
    crowd = Crowd(1 / 60)
    crowd.add(level.navmesh, np.array(starts, float), np.tile((1.0, 0, 0), (len(starts), 1)))
    bodies = crowd.bodies
    bodies["goal"], bodies["has_goal"], bodies["speed"], bodies["acceleration"] = goals, True, 2, 10
    return crowd


def work_of_step(crowd):
    before = crowd.planning_work
    crowd.step(np.zeros(0, DoorUse.dtype))
    return crowd.planning_work - before


def test_a_rush_of_orders_is_spread_over_ticks(building):
    crowd = crowd_on(building, *connected_points(building, 1000, np.random.default_rng(0)).reshape(2, -1, 3))
    work, budget, has_had_path = [], BASE_BUDGET + 500 * BUDGET_PER_BODY, np.zeros(500, bool)
    for _ in range(60):
        work.append(work_of_step(crowd))
        has_had_path |= crowd.agents["has_path"]
    assert sum(work) > 5 * budget
    assert max(work) < 1.5 * budget
    assert has_had_path.all()


def test_bodies_that_ask_every_tick_do_not_starve_the_last(building):
    rng = np.random.default_rng(1)
    points = connected_points(building, 1000, rng)
    crowd = crowd_on(building, points[:500], points[500:])
    for _ in range(60):
        crowd.bodies["goal"][:-1] = rng.permutation(points)[:499]
        assert work_of_step(crowd) > BASE_BUDGET
    assert np.linalg.norm(crowd.bodies["position"][-1] - points[499]) > 0.5


def test_a_goal_that_cannot_be_reached_is_searched_for_once():
    crowd = crowd_on(level_with(*wall_with_gaps()), [(-3, 0, 0)], (3, 0, 0))
    work = [work_of_step(crowd) for _ in range(300)]
    assert np.count_nonzero(work) == 1
    assert crowd.bodies["progress"][0] == NO_PATH


def test_a_far_goal_that_creeps_is_seldom_planned_for():
    crowd, plans = crowd_on(level_with(), [(-19, 0, 0)], (19, 0, 0)), 0
    for _ in range(300):
        crowd.bodies["goal"][0, 2] += 0.02
        plans += work_of_step(crowd) > 0
    assert 2 <= plans <= 5


def test_a_target_that_paces_out_of_reach_is_not_searched_for_every_tick():
    crowd, plans = crowd_on(level_with(*wall_with_gaps()), [(-1, 0, 0)], (6, 0, 0)), 0
    crowd.bodies["stop_distance"] = 1.2
    for tick in range(300):
        crowd.bodies["goal"][0, 2] = np.sin(tick / 30)
        plans += work_of_step(crowd) > 0
    assert plans < 15


def test_a_long_search_is_cut_short_and_still_gets_there_and_an_impossible_one_is_never_made():
    level = plain_building(500)
    level.add_door((0, 0, 249.7), (490, 3, 250.3), locked=True)  # the heuristic knows nothing of locks
    crowd = crowd_on(level, [(1, 0, 249)], [(1, 0, 251)])
    crowd.bodies["speed"], crowd.bodies["acceleration"] = 15, 500
    work = [work_of_step(crowd) for _ in range(6000)]
    assert 8000 < work[0] < 8100 and np.count_nonzero(work) < 20
    assert crowd.bodies["position"][0] == pytest.approx((1, 0, 251), abs=0.1)

    level.add_door((480, 0, 249.7), (500, 3, 250.3), locked=True)
    crowd.bodies["goal"] = 400, 0, 20
    assert max(work_of_step(crowd) for _ in range(60)) < 8100 and crowd.bodies["is_cut_off"][0]
