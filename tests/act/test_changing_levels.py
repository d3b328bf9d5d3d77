"""Doors, links, costly floor, and crates that come and go."""

import pickle

import numpy as np
import pytest

from guard3d import World
from tests.act.walks import RADIUS, Walk, distance, gap_to, level_with, send, wall_with_gaps
from tests.support import box

WEST, EAST = (-5, 0, 0), (5, 0, 0)
TOWER = box((2, 8), (0, 4), (-3, 3))
FOOT, TOP = (1.4, 0, 0), (2.6, 4, 0)


def two_gaps(**door_state):
    level = level_with(*wall_with_gaps((-1, 1), (7, 9)))
    return World(level), level.add_door((0, 0, -1), (0.3, 3, 1), **door_state)


def test_opens_a_closed_door_when_it_gets_there():
    world, door = two_gaps()
    guard = send(world, WEST, EAST)
    while not door.is_open and world.time < 5:
        world.step()
    assert -1 < guard.position[0] < 0
    Walk(world, 3)
    assert distance(guard.position, EAST) < 1e-3


def test_leaves_a_door_that_it_only_passes_closed():
    world, door = two_gaps()
    send(world, (-0.2, 0, -5), (-0.2, 0, 5))
    assert Walk(world, 5).count("waypoint") == 1
    assert not door.is_open


def test_goes_round_a_door_that_is_locked_on_the_way():
    world, door = two_gaps()
    guard = send(world, WEST, EAST)
    Walk(world, 1)
    door.locked = True
    assert Walk(world, 8).of(guard)[:, 2].max() > 7
    assert distance(guard.position, EAST) < 1e-3
    assert not door.is_open


def test_waits_at_the_only_door_until_it_is_unlocked():
    level = level_with(*wall_with_gaps((-1, 1)))
    world, door = World(level), level.add_door((0, 0, -1), (0.3, 3, 1), locked=True)
    guard = send(world, WEST, EAST)
    assert Walk(world, 5).rests_for(2)
    assert -1 < guard.position[0] < 0
    door.locked = False
    Walk(world, 3)
    assert distance(guard.position, EAST) < 1e-3


def test_steps_out_of_a_door_that_is_locked_on_it():
    world, door = two_gaps(is_open=True)
    guard = world.add_guard([(0.05, 0, 0)])
    Walk(world, 0.5)
    door.close()
    door.locked = True
    assert Walk(world, 2).top_speed <= 2 + 1e-9
    assert guard.position[0] < -RADIUS / 2


def test_climbs_a_ladder_outside_the_wall_both_ways():
    level = level_with(TOWER)
    level.add_link(FOOT, TOP)
    world = World(level)
    guard = world.add_guard([WEST, (6, 4, 0)], walk_speed=3)
    walk = Walk(world, 14)
    trail = walk.of(guard)
    assert walk.count("waypoint") == 2
    assert gap_to(TOWER, trail[trail[:, 1] < 3.99]).min() > RADIUS
    assert distance(trail[1:], trail[:-1]).max() <= 3 * world.dt + 1e-9


def test_guards_take_turns_on_a_ladder():
    level = level_with(TOWER)
    level.add_link(FOOT, TOP)
    world = World(level)
    ends = [((-2, 0, z), (6, 4, z)) for z in (-1, 1)] + [((6, 4, z), (-2, 0, z)) for z in (-2, 2)]
    for start, goal in ends:
        send(world, start, goal)
    walk = Walk(world, 15)
    assert distance(world.positions, [goal for _, goal in ends]).max() < 1e-3
    assert walk.nearest > RADIUS


def test_a_drop_goes_down_only():
    level = level_with(TOWER)
    level.add_link(TOP, FOOT, kind="drop")
    world = World(level)
    guard = send(world, (6, 4, 0), WEST)
    Walk(world, 7)
    assert distance(guard.position, WEST) < 1e-3
    guard.move_to((6, 4, 0))
    assert Walk(world, 7).of(guard)[:, 1].max() == 0


def test_finishes_a_climb_when_the_ladder_is_taken_away():
    level = level_with(TOWER)
    ladder, world = level.add_link(FOOT, TOP), World(level)
    guard = send(world, (0, 0, 0), (6, 4, 0))
    Walk(world, 1.3)
    assert 0 < guard.position[1] < 4
    ladder.remove()
    Walk(world, 4)
    assert distance(guard.position, (6, 4, 0)) < 1e-3


def test_walks_round_costly_floor():
    level, mud = level_with(), box((-2, 2), (0, 1), (-2, 2))
    level.add_area(mud.low, mud.high, cost=20)
    world = World(level)
    guard = send(world, WEST, EAST)
    trail = Walk(world, 6).of(guard)
    assert np.abs(trail[:, ::2]).max(axis=1).min() > 2 - 2 * level.settings.cell_size
    assert distance(guard.position, EAST) < 1e-3


def test_replans_when_crates_block_its_way_and_again_when_they_go():
    world = World(level_with(*wall_with_gaps((-1, 1), (12, 14))))
    guard = send(world, (-9, 0, 0), EAST)
    Walk(world, 0.5)
    crates = [world.level.add_box((-0.5, 0, z), (1, 2, z + 1)) for z in (-1, 0)]
    Walk(world, 1)
    assert guard.position[2] > 1.5
    crates[0].remove()
    crates[1].remove()
    assert Walk(world, 5).of(guard)[:, 2].max() < 4
    assert distance(guard.position, EAST) < 1e-3


def test_keeps_walking_while_a_crate_moves_every_tick():
    world = World(level_with())
    crate, guard = world.level.add_box((0, 0, 3), (1, 1, 4)), send(world, WEST, EAST)
    for tick in range(80):
        crate.move_to((tick * 0.05, 0.5, 3.5))
        world.step()
    assert guard.position[0] > -1.6


@pytest.mark.parametrize(("half_width", "height"), [(0.5, 1), (3, 0.6), (3, 2)])
def test_steps_out_when_a_crate_lands_on_it(half_width, height):
    world, crate = World(level_with()), box((-half_width, half_width), (0, height), (-half_width, half_width))
    guard = send(world, (-0.1, 0, 0), (10, 0, 0))
    world.level.add_box(crate.low, crate.high)
    walk = Walk(world, 10)
    assert walk.top_speed <= 3 + 1e-9
    assert distance(guard.position, (10, 0, 0)) < 1e-3


def test_does_not_step_out_from_a_crate_through_a_wall():
    world = World(level_with(box((1, 1.05), (0, 3), (-20, 20))))
    guard, crate = world.add_guard([(0.4, 0, 0)]), box((-3, 1), (0, 3), (-5, 5))
    world.level.add_box(crate.low, crate.high)
    assert Walk(world, 4).of(guard)[:, 0].max() < 1
    assert gap_to(crate, guard.position) > RADIUS / 2


def test_a_guard_with_no_speed_stays_under_a_crate():
    world = World(level_with())
    guard = world.add_guard([(0, 0, 0)], walk_speed=0)
    world.level.add_box((-1, 0, -1), (1, 2, 1))
    assert (Walk(world, 1).of(guard) == 0).all()


def test_a_copy_made_in_a_jam_continues_identically():
    world, door = two_gaps()
    for z in range(-3, 4):
        send(world, (-3, 0, z), (3, 0, -z))
        send(world, (3, 0, z), (-3, 0, -z))
    Walk(world, 1.2)
    world.guards[3].remove()
    world.level.add_box((1, 0, 1), (2, 1, 2))
    copy = pickle.loads(pickle.dumps(world))
    assert (Walk(world, 4).trail == Walk(copy, 4).trail).all()
    assert door.is_open


def test_arrives_only_when_it_gets_there_after_a_blockage_is_cleared():
    world = World(level_with(*wall_with_gaps((-1, 1))))
    crate, guard = world.level.add_box((-0.5, 0, -1), (1, 2, 1)), send(world, WEST, EAST)
    assert Walk(world, 6).rests_for(1)
    crate.remove()
    while world.time < 20 and distance(guard.position, EAST) > 0.05:
        assert not guard.facts["arrived"]
        world.step()
    assert world.time < 12


def test_waits_at_the_foot_of_a_tall_ladder_for_one_coming_down():
    level = level_with(box((2, 8), (0, 15), (-3, 3)))
    level.add_link(FOOT, (2.6, 15, 0))
    world = World(level)
    send(world, (3, 15, 0), (-3, 0, 4))
    climber = send(world, (-1, 0, 0), (6, 15, 0))
    walk = Walk(world, 16)
    assert distance(climber.position, (6, 15, 0)) < 1e-3
    assert walk.nearest > 1.5 * RADIUS
    assert walk.count("stuck") == 0
