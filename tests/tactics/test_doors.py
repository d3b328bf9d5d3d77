"""Guards at doors, and turning before they walk."""

import numpy as np
import pytest

from guard3d import CLASSIC, STEALTH, World
from tests.support import EAST, box, each_brain, kinds, level_with, play, run_until, states_entered


def doorway(**door):
    level = level_with(box((-0.1, 0.1), (0, 6), (-20, -0.6)), box((-0.1, 0.1), (0, 6), (0.6, 20)))
    return World(level), level.add_door((-0.05, 0, -0.6), (0.05, 6, 0.6), **door)


@each_brain
@pytest.mark.parametrize("delay", [0, 0.1, 0.4])
def test_a_guard_cannot_be_shut_out_by_slamming(brain, delay):
    world, door = doorway(is_open=True)
    guard, player = world.add_guard([(-6, 0, 0)], EAST, brain=brain), world.add_target((1.5, 0, 0))
    run_until(world, lambda: guard.state == "chase")
    shut_at = [world.time - delay]

    def slam(_):
        if not door.is_open or world.time - shut_at[0] >= delay:
            shut_at[0] = world.time
            door.close()

    events = play(world, 10, slam)
    assert len(kinds(events, "attack")) >= 4
    assert len(states_entered(events)) < 8
    assert player.position[0] > guard.position[0] > -0.5


@pytest.mark.parametrize("x", np.arange(-0.6, 0, 0.04))
def test_a_guard_never_walks_through_a_door_that_is_shut(x):
    world, door = doorway()
    guard = world.add_guard([(-4, 0, 0), (4, 0, 0)])
    run_until(world, lambda: guard.position[0] >= x)
    door.close()
    while guard.position[0] < 1:
        before = guard.position[0]
        world.step()
        assert door.is_open or not before <= 0 < guard.position[0]
        assert world.time < 9


@pytest.mark.parametrize("swing_time", [0.3, 0.6, 2])
@pytest.mark.parametrize("speed", [2, 6])
def test_a_guard_waits_for_a_door_to_swing(swing_time, speed):
    world, door = doorway(swing_time=swing_time)
    guard = world.add_guard([(-4, 0, 0), (4, 0, 0)], walk_speed=speed)
    run_until(world, lambda: door.is_open)
    opened_at = world.time
    run_until(world, lambda: guard.position[0] > -0.3)
    assert swing_time - 0.02 <= world.time - opened_at < swing_time + 0.5


@pytest.mark.parametrize(("brain", "is_left_open"), [(CLASSIC, True), (STEALTH, False)])
def test_a_calm_stealth_guard_closes_the_door_behind_it(brain, is_left_open):
    world, door = doorway()
    guard = world.add_guard([(-4, 0, 0), (9, 0, 0)], brain=brain)
    run_until(world, lambda: guard.position[0] > 6)
    assert door.is_open == is_left_open


def test_an_alarmed_guard_leaves_it_open():
    world, door = doorway()
    guard = world.add_guard([(-4, 0, 0)], brain=STEALTH)
    guard.alert((9, 0, 0))
    run_until(world, lambda: guard.position[0] > 6)
    assert door.is_open


def test_a_guard_does_not_close_a_door_on_the_one_behind():
    world, door = doorway()
    world.add_guards([[(-4 - gap, 0, 0), (12 - gap, 0, 0)] for gap in (0, 1.2)], brain=STEALTH)
    changes = [door.is_open]
    play(world, 7, lambda _: changes.append(door.is_open) if door.is_open != changes[-1] else None)
    assert changes == [False, True, False]


@pytest.mark.parametrize("turn_speed", [45, 120, 360])
def test_a_guard_turns_before_it_walks(turn_speed):
    world = World(level_with())
    guard = world.add_guard([(0, 0, 0), (8, 0, 0)], turn_speed=turn_speed, waypoint_wait=0)
    events = []
    for _ in range(1800):
        events += world.step()
        assert guard.speed < 0.35 or guard.velocity @ guard.facing > 0
    assert len(kinds(events, "waypoint")) >= 3
    assert not kinds(events, "stuck")
