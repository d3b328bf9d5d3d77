"""Where a guard's eyes point, and how its head turns."""

import math

import numpy as np
import pytest

from guard3d import STEALTH, Box, Level, VisionSensor, Waypoint, World
from tests.support import EAST, FLOOR, ORIGIN, STILL, box, each_brain, kinds, level_with, play, turned


def degrees_between(a, b):
    return math.degrees(math.acos(np.clip(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), -1, 1)))


@each_brain
@pytest.mark.parametrize("height", [0.6, 1, 1.4])
def test_a_target_on_a_crate_is_watched_and_hit(brain, height):
    world = World(level_with(box((6, 7), (0, height), (-0.5, 0.5))))
    world.add_guard([ORIGIN], EAST, brain=brain)
    world.add_target((6.5, height, 0))
    events = world.run(20)
    assert len(kinds(events, "attack")) >= 12
    assert not kinds(events, "lost")


@each_brain
def test_a_hopping_target_is_watched_and_hit(brain):
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, brain=brain)
    player = world.add_target((6, 0, 0))
    events = play(world, 20, lambda t: setattr(player, "position", (6, 1.3 * abs(math.sin(3 * t)), 0)))
    assert len(kinds(events, "attack")) >= 12
    assert not kinds(events, "lost")


@pytest.mark.parametrize("yaw", [0, 50, 200])
def test_a_guard_on_a_tower_looks_down(yaw):
    world = World(level_with(box((-0.6, 0.6), (0, 8), (-0.6, 0.6))))
    facing = turned((0, -1, 1), yaw)
    guard = world.add_guard([(0, 8, 0)], facing, field_of_view=40, sight_range=30)
    world.run(2)
    assert guard.gaze == pytest.approx(facing / math.sqrt(2))
    assert guard.facing == pytest.approx(turned((0, 0, 1), yaw))
    assert all(guard.look(turned((0, 0, z), yaw)) for z in (4, 8, 15, 22))
    assert guard.look(turned((8, 0, 8), yaw)).reason == "angle"


def test_a_pitched_gaze_is_taken_up_again_after_a_chase():
    world = World(level_with())
    guard, player = world.add_guard([ORIGIN], (1, -0.4, 0)), world.add_target((5, 0, 2))
    rest = guard.gaze
    world.run(2)
    player.enabled = False
    world.run(12)
    assert guard.gaze == pytest.approx(rest)


def test_the_cone_has_a_height_unless_it_is_all_round():
    sensor, overhead = VisionSensor(level_with()), (1, 6, 0)
    assert sensor.look(ORIGIN, EAST, overhead).reason == "angle"
    sensor.vertical_field_of_view = 170
    assert sensor.can_see(ORIGIN, EAST, overhead)
    sensor.vertical_field_of_view, sensor.field_of_view = 10, 360
    assert sensor.can_see(ORIGIN, EAST, (0, 6, 0))


@pytest.mark.parametrize("slope", [-45, -20, 20, 45])
@pytest.mark.parametrize("cone", [30, 90])
def test_the_cone_keeps_its_width_on_a_slope(slope, cone):
    rise = math.tan(math.radians(slope))
    ramp = [(x, x * rise, z) for x, z in ((-9, -9), (-9, 9), (9, 9), (9, -9))]
    sensor = VisionSensor(Level.from_triangles(ramp, [(0, 1, 2), (0, 2, 3)]), field_of_view=cone)
    for off in (-1, 1):
        x, _, z = turned((5, 0, 0), cone / 2 + off)
        assert sensor.can_see(ORIGIN, EAST, (x, x * rise, z)) == (off < 0)


def test_the_gaze_pitches_to_follow_a_target():
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, run_speed=0, vertical_field_of_view=30)
    player = world.add_target((3, 0, 0))
    events = play(world, 4, lambda t: setattr(player, "position", (3, 2 * t, 0)))
    assert not kinds(events, "lost")
    assert degrees_between(guard.gaze, player.position) < 3
    assert guard.facing == pytest.approx(EAST)


@pytest.mark.parametrize("head_turn", [0, 40, 80])
def test_looking_at_a_point_turns_the_head_first_and_then_the_body(head_turn):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, head_turn=head_turn)
    guard.look_at(np.add(turned((5, 0, 0), 70), (0, 1.6, 0)))
    world.run(2)
    assert guard.gaze == pytest.approx(turned(EAST, 70), abs=1e-6)
    assert degrees_between(guard.facing, EAST) == pytest.approx(max(70 - head_turn, 0), abs=0.01)
    guard.look_at(None)
    world.run(2)
    assert guard.gaze == pytest.approx(EAST, abs=1e-6)


def test_a_walking_guard_watches_with_its_head_and_keeps_to_its_way():
    world = World(level_with())
    guard = world.add_guard([(-8, 0, 0), (15, 0, 0)], head_turn=80)
    guard.look_at((2, 1.6, 4))
    world.run(4)
    assert guard.facing == pytest.approx(EAST, abs=1e-6)
    assert degrees_between(guard.gaze, (2, 0, 4) - guard.position) < 2


@pytest.mark.parametrize("head_turn", [0, 30])
def test_the_head_never_turns_farther_or_faster_than_it_may(head_turn):
    world = World(level_with())
    route = [Waypoint(ORIGIN, wait=3), (6, 0, 0), (6, 0, 6)]
    guard = world.add_guard(route, brain=STEALTH, head_turn=head_turn, turn_speed=240, head_sweep=80)
    player, widest = world.add_target((9, 0, 9)), 0
    for _ in range(1500):
        player.enabled = world.time > 10
        player.position, before = turned((7, 0, 0), 20 * world.time), guard.gaze * (1, 0, 1)
        world.step()
        widest = max(widest, degrees_between(guard.gaze * (1, 0, 1), guard.facing))
        assert degrees_between(guard.gaze * (1, 0, 1), before) < 4.01
    assert widest == pytest.approx(head_turn, abs=0.01)


def test_a_tall_guard_does_not_look_through_a_low_roof():
    world = World(Level.from_boxes([FLOOR, Box((-3, 2, -3), (3, 2.05, 3))]))
    guard = world.add_guard([ORIGIN], EAST, eye_height=2.5, **STILL)
    assert guard.look((2, 2.05, 0)).reason == "blocked"
