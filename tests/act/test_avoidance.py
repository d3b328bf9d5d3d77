"""Guards getting past one another."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from guard3d import World
from tests.act.walks import RADIUS, Walk, distance, gap_to, level_with, send, wall_with_gaps

DOORWAY = wall_with_gaps((-0.6, 0.6))
OVERLAP = 1.5 * RADIUS


@pytest.fixture(scope="module")
def field():
    return level_with()


@pytest.fixture(scope="module")
def doorway():
    return level_with(*DOORWAY)


@pytest.fixture(scope="module")
def passage():
    """Too narrow for two, and 12 m long."""
    return level_with(*wall_with_gaps((-0.6, 0.6), thickness=12))


@pytest.mark.parametrize("count", [2, 4, 12])
def test_guards_cross_a_circle_without_touching(field, count):
    world, angles = World(field), np.arange(count) * 2 * np.pi / count
    starts = 6 * np.column_stack([np.cos(angles), np.zeros(count), np.sin(angles)])
    for start in starts:
        send(world, start, -start)
    walk = Walk(world, 10)
    assert distance(world.positions, -starts).max() < 1e-3
    assert walk.nearest > (1.9 * RADIUS if count == 2 else OVERLAP)
    assert walk.top_speed <= 3 + 1e-9


def test_a_fast_guard_overtakes_a_slow_one(field):
    world = World(field)
    send(world, (-8, 0, 0), (15, 0, 0), walk_speed=1)
    fast = send(world, (-10, 0, 0), (10, 0, 0))
    assert Walk(world, 8).nearest > 1.9 * RADIUS
    assert distance(fast.position, (10, 0, 0)) < 1e-3


def test_walks_round_an_idle_guard_when_there_is_room(field):
    world = World(field)
    idle, walker = world.add_guard([(0, 0, 0)]), send(world, (-4, 0, 0), (4, 0, 0))
    walk = Walk(world, 4)
    assert distance(walk.of(idle), (0, 0, 0)).max() < 0.01
    assert distance(walker.position, (4, 0, 0)) < 1e-3


@pytest.mark.parametrize(("ranks", "longest_overlap"), [([3], 0), ([3, 4.5], 0.6)])
def test_three_or_six_a_side_cross_a_doorway(doorway, ranks, longest_overlap):
    world = World(doorway)
    starts = np.array([(0.15 + side * x, 0, z) for side in (-1, 1) for x in ranks for z in (-1.5, 0, 1.5)])
    goals = starts * (-1, 1, 1) + (0.3, 0, 0)
    for start, goal in zip(starts, goals, strict=True):
        send(world, start, goal)
    walk = Walk(world, 20)
    assert distance(world.positions, goals).max() < 1e-3
    assert min(gap_to(wall, walk.trail).min() for wall in DOORWAY) >= RADIUS - doorway.settings.cell_size
    assert walk.longest_within(OVERLAP) <= longest_overlap
    assert walk.top_speed <= 3 + 1e-9


@pytest.mark.parametrize("first_side", [-1, 1])
def test_in_a_dead_heat_for_a_doorway_the_earlier_guard_goes_first(doorway, first_side):
    world, west, east = World(doorway), (-2.85, 0, 0), (3.15, 0, 0)
    first, second = (send(world, *ends) for ends in [(east, west), (west, east)][::first_side])
    walk = Walk(world, 6)
    assert [event.guard for event in walk.events if event.kind == "waypoint"] == [first, second]
    assert walk.nearest > OVERLAP


def test_a_guard_idling_in_a_doorway_steps_aside_and_goes_back(doorway):
    world = World(doorway)
    idle = world.add_guard([(0.15, 0, 0)], facing=(0, 0, 1), walk_speed=3)
    walker = send(world, (-3, 0, 0), (5, 0, 0))
    walk = Walk(world, 8)
    assert distance(walker.position, (5, 0, 0)) < 1e-3
    assert distance(idle.position, (0.15, 0, 0)) < 1e-3
    assert idle.facing == pytest.approx((0, 0, 1))
    assert walk.nearest > OVERLAP
    assert walk.rests_for(2)


def test_two_files_get_past_in_a_long_passage(passage):
    world = World(passage)
    starts = np.array([(6 + side * x, 0, 0) for side in (-1, 1) for x in (7, 8, 9, 10)])
    goals = starts * (-1, 1, 1) + (12, 0, 3)
    for start, goal in zip(starts, goals, strict=True):
        send(world, start, goal)
    Walk(world, 25)
    assert distance(world.positions, goals).max() < 1e-3


def test_a_guard_with_no_speed_is_never_pushed(field):
    world = World(field)
    statue = send(world, (0, 0, 0), (5, 0, 0), walk_speed=0)
    for side in (-1, 1):
        send(world, (0, 0, 0), (0, 0, 3 * side))
        send(world, (3 * side, 0, 0), (0, 0, 0))
    walk = Walk(world, 6)
    assert (walk.of(statue) == 0).all()
    assert pdist(world.positions).min() > OVERLAP
    assert (walk.count("waypoint"), walk.count("stuck")) == (4, 0)


def test_a_blocked_guard_says_so_once_and_recovers(passage):
    world = World(passage)
    world.add_guard([(6, 0, 0)], walk_speed=0)
    guard = send(world, (3, 0, 0), (14, 0, 0))
    assert Walk(world, 2).count("stuck") == 0
    assert guard.position[0] < 6
    assert Walk(world, 8).count("stuck", guard) == 1
    assert distance(guard.position, (14, 0, 0)) < 1e-3
    assert not guard.stuck


@pytest.mark.parametrize("count", [2, 7, 20])
def test_guards_that_start_on_one_spot_part_and_come_to_rest(field, count):
    world = World(field)
    world.add_guards([[(1, 0, 1)]] * count)
    assert Walk(world, 1).top_speed <= 2 + 1e-9
    assert pdist(world.positions).min() > OVERLAP
    assert Walk(world, 6).rests_for(2)


def test_guards_sent_to_one_spot_all_arrive_and_rest(field):
    world = World(field)
    guards = [send(world, (-8, 0, z), (4, 0, 0)) for z in range(-7, 8)]
    walk = Walk(world, 14)
    assert [walk.count("waypoint", guard) for guard in guards] == [1] * len(guards)
    assert distance(world.positions, (4, 0, 0)).max() < 4
    assert walk.nearest > OVERLAP
    assert walk.rests_for(3)


@pytest.mark.parametrize("wait", [0, 1])
def test_guards_share_one_route(field, wait):
    world = World(field)
    guards = [world.add_guard([(-4, 0, 0), (4, 0, 0)], waypoint_wait=wait) for _ in range(6)]
    walk = Walk(world, 40)
    assert min(walk.count("waypoint", guard) for guard in guards) >= 6
    assert walk.count("stuck") == 0


def chase(level, starts, point, seconds):
    world = World(level)
    for start in starts:
        world.add_guard([start], hearing_range=100, field_of_view=360, sight_range=40)
    target = world.add_target(point)
    for _ in range(seconds):
        target.make_noise(1)
        walk = Walk(world, 1)
    return world, walk


def test_chasers_from_one_side_spread_round_the_target(field):
    world, walk = chase(field, [(-8 - row, 0, 0) for row in range(6)], (0, 0, 0), 8)
    assert set(world.states) == {"attack"}
    assert walk.nearest > 1.9 * RADIUS
    assert world.positions[:, 0].max() > 0
    assert walk.rests_for(1)


def test_chasers_do_not_plug_the_doorway_in_front_of_the_target(doorway):
    world, _ = chase(doorway, [(-4 - row, 0, 0) for row in range(4)], (1.6, 0, 0), 12)
    assert set(world.states) == {"attack"}


def test_chasers_with_no_room_wait_their_turn_calmly(field):
    world, walk = chase(field, [(-8 - x, 0, z) for x in range(6) for z in range(-3, 3)], (0, 0, 0), 20)
    assert list(world.states).count("attack") >= 6
    assert walk.nearest > OVERLAP
    assert distance(world.positions, (0, 0, 0)).min() > RADIUS
    assert walk.rests_for(1)


@pytest.mark.parametrize("statue_at", [-0.3, 0, 0.3, 0.7])
def test_stops_beside_a_goal_that_an_immovable_guard_covers(field, statue_at):
    world = World(field)
    world.add_guard([(statue_at, 0, 0.05)], walk_speed=0)
    guard = send(world, (-3, 0, 0), (0, 0, 0))
    walk = Walk(world, 5)
    assert (walk.count("waypoint", guard), walk.count("stuck")) == (1, 0)
    assert walk.nearest > OVERLAP


def test_a_pack_after_a_running_target_never_becomes_a_heap(doorway):
    world = World(doorway)
    world.add_guards([[(-3 - x, 0, z)] for x in range(10) for z in range(-6, 6)])
    world.set_config_values("hearing_range", 100)
    target = world.add_target((4, 0, 0))
    for _ in range(1200):
        target.position = (4 + 2 * np.cos(world.time), 0, 2 * np.sin(world.time))
        target.make_noise(1)
        world.step()
        assert pdist(world.positions).min() > RADIUS
    assert (world.positions[:, 0] > 0).sum() > 25
