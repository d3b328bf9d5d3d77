"""One guard on its way somewhere."""

import numpy as np
import pytest

from guard3d import Level, World
from guard3d.geometry.mesh import join
from tests.act.walks import RADIUS, SETTINGS, Walk, distance, gap_to, level_with, send
from tests.support import FLOOR, box

WALL = box((4, 6), (0, 3), (-20, 0))
DECK = join([FLOOR.mesh(), box((0, 10), (2.8, 3), (-5, 5)).mesh(), box((10, 19), (0, 3), (-1, 1)).ramp("-x")])


@pytest.fixture(scope="module")
def corner():
    return level_with(WALL)


@pytest.fixture(scope="module")
def deck():
    return Level(DECK, SETTINGS)


def test_rounds_a_corner_without_cutting_it_or_sticking(corner):
    world = World(corner)
    guard = send(world, (2, 0, -3), (8, 0, -3))
    walk = Walk(world, 5)
    assert distance(guard.position, (8, 0, -3)) < 1e-3
    assert gap_to(WALL, walk.of(guard)).min() >= RADIUS - corner.settings.cell_size


@pytest.mark.parametrize("speed", [3, 50])
@pytest.mark.parametrize("tick_rate", [240, 60, 10, 2, 1])
def test_never_overshoots_at_any_tick_rate(corner, tick_rate, speed):
    world = World(corner, tick_rate=tick_rate)
    guard = send(world, (2, 0, -3), (8, 0, -3), walk_speed=speed)
    walk = Walk(world, 8)
    assert distance(guard.position, (8, 0, -3)) < 1e-3
    assert walk.rests_for(2)
    assert walk.top_speed <= speed + 1e-9
    assert gap_to(WALL, walk.of(guard)).min() >= RADIUS - corner.settings.cell_size


@pytest.mark.parametrize("frame", [1 / 240, 1 / 10, 0.5, 5])
def test_long_frames_do_not_carry_it_through_the_wall(corner, frame):
    world = World(corner)
    guard = send(world, (2, 0, -3), (8, 0, -3), walk_speed=50, acceleration=10_000)
    while world.time < 3:
        before = guard.position
        world.advance(frame)
        assert distance(before, guard.position) <= 50 * max(frame, world.dt) + 1e-9
        assert gap_to(WALL, guard.position) >= RADIUS - corner.settings.cell_size
    assert distance(guard.position, (8, 0, -3)) < 1e-3


def test_speeds_up_and_slows_down_at_its_acceleration(corner):
    world = World(corner)
    guard = send(world, (-15, 0, 5), (5, 0, 5), acceleration=2)
    speeds = np.diff(Walk(world, 10).of(guard)[:, 0]) / world.dt
    assert speeds[59] == pytest.approx(2, abs=0.05)
    assert speeds.max() == pytest.approx(3)
    assert np.abs(np.diff(speeds[speeds > 0.3])).max() <= 2 * world.dt + 1e-9


@pytest.mark.parametrize("turn_speed", [0, 90, 720])
def test_turns_no_faster_than_its_turn_speed(corner, turn_speed):
    world = World(corner)
    guard = send(world, (0, 0, 5), (-15, 0, 5), turn_speed=turn_speed)
    Walk(world, 1)
    assert np.degrees(np.arccos(guard.facing[0])) == pytest.approx(min(turn_speed, 180), abs=2)
    assert np.linalg.norm(guard.facing) == pytest.approx(1)
    Walk(world, 2)
    assert guard.position[0] < -2


def test_follows_the_true_floor_up_a_ramp(deck):
    world = World(deck)
    guard = send(world, (5, 0, 0), (5, 3, 0))
    x, y, _ = Walk(world, 14).of(guard).T
    on_ramp = (y > 0.5) & (y < 2.9)
    assert on_ramp.sum() > 60
    assert y[on_ramp] == pytest.approx((19 - x[on_ramp]) / 3, abs=0.05)
    assert distance(guard.position, (5, 3, 0)) < 1e-3


def test_guards_on_different_floors_do_not_push_one_another(deck):
    world = World(deck)
    above = world.add_guard([(5, 3, 0)])
    below = send(world, (1, 0, 0), (9, 0, 0))
    walk = Walk(world, 4)
    assert (walk.of(above) == walk.of(above)[0]).all()
    assert np.abs(walk.of(below)[:, 2]).max() < 1e-9
    assert distance(below.position, (9, 0, 0)) < 1e-3


def test_keeps_still_at_the_edge_when_the_target_cannot_be_reached():
    world = World(Level.from_boxes([box(x, (-0.2, 0), (-5, 5)) for x in ((-10, 4), (7, 15))], SETTINGS))
    guard = world.add_guard([(0, 0, 0)], facing=(1, 0, 0))
    world.add_target((10, 0, 0))
    walk = Walk(world, 10)
    assert guard.state == "chase"
    assert 3 < guard.position[0] == walk.of(guard)[:, 0].max() < 4
    assert walk.rests_for(7)
    assert walk.count("attack") == walk.count("stuck") == 0


@pytest.mark.parametrize("wait", [0, 1])
def test_reaches_waypoints_off_the_floor_by_a_wall_and_repeated(wait):
    world = World(level_with(box((8, 9), (0, 3), (-5, 5))))
    route = [(0, 1, 0), (5, -0.2, 0), (7.9, 0, 0), (7.9, 0, 0), (0, 0, 5)]
    world.add_guard(route, walk_speed=3, waypoint_wait=wait)
    walk = Walk(world, 60)
    assert walk.count("waypoint") > 3 * len(route)
    assert walk.count("stuck") == 0


def test_arrives_again_when_sent_to_where_it_stands(corner):
    world = World(corner)
    guard = send(world, (0, 0, 5), (2, 0, 5))
    Walk(world, 2)
    guard.move_to((2, 0, 5))
    assert Walk(world, 0.1).count("waypoint") == 1


def test_walks_a_path_too_long_to_hold_at_once():
    baffles = [box((x, x + 0.2), (0, 2), (0, 2) if x % 4 else (1.5, 3.5)) for x in range(2, 500, 2)]
    world = World(Level.from_boxes([*baffles, box((0, 502), (-0.2, 0), (0, 3.5))], SETTINGS), tick_rate=30)
    guard = send(world, (1, 0, 1), (501, 0, 1), walk_speed=8, acceleration=100)
    walk = Walk(world, 150)
    assert distance(guard.position, (501, 0, 1)) < 1e-3
    assert (walk.count("waypoint"), walk.count("stuck")) == (1, 0)
