import numpy as np
import pytest

from guard3d import CLASSIC, STEALTH, VisionSensor, World
from tests.support import ORIGIN, WEST, box, kinds, level_with, run_until, turned, turned_box

WALL = box((1, 1.3), (0, 3), (-10, 10))


def doorway():
    return level_with(box((1, 1.3), (0, 3), (-20, -0.6)), box((1, 1.3), (0, 3), (0.6, 20)))


@pytest.mark.parametrize(("loudness", "reach"), [(1, 6), (0.4, 2.4), (0.1, 0.6), (2, 12)])
def test_a_noise_carries_as_far_as_it_is_loud_whatever_the_walls(loudness, reach):
    sensor = VisionSensor(level_with(WALL))
    assert sensor.can_hear(ORIGIN, (reach - 0.01, 0, 0), loudness)
    assert not sensor.can_hear(ORIGIN, (reach + 0.01, 0, 0), loudness)


def test_silence_is_not_heard_even_on_the_spot():
    assert not VisionSensor(level_with()).can_hear(ORIGIN, ORIGIN, loudness=0)


def test_by_path_a_noise_goes_round_a_wall():
    sensor = VisionSensor(level_with(box((1, 1.3), (0, 3), (-3, 3))), hearing="path")
    assert not sensor.can_hear(ORIGIN, (2.3, 0, 0))  # about 7.3 m round
    assert sensor.can_hear(ORIGIN, (2.3, 0, 0), loudness=1.4)


def test_by_path_a_noise_does_not_pass_through_a_floor_but_carries_from_its_edge():
    sensor = VisionSensor(level_with(box((-10, 10), (2.8, 3), (-5, 5))), hearing="path")
    assert not sensor.can_hear(ORIGIN, (0, 3, 0))
    assert sensor.can_hear((0, 0, 8), (0, 3, 4.6))


def test_by_path_a_closed_door_muffles():
    level = doorway()
    door, sensor = level.add_door((1, 0, -0.6), (1.3, 3, 0.6)), VisionSensor(level, hearing="path")
    assert not sensor.can_hear(ORIGIN, (4, 0, 0))
    assert sensor.can_hear(ORIGIN, (4, 0, 0), loudness=1.5)
    door.open()
    assert sensor.can_hear(ORIGIN, (4, 0, 0))


@pytest.mark.parametrize(
    ("brain", "hearing", "hears"),
    [(CLASSIC, "auto", True), (CLASSIC, "path", False), (STEALTH, "auto", False), (STEALTH, "radius", True)],
)
def test_each_brain_has_its_usual_way_of_hearing(brain, hearing, hears):
    world = World(level_with(WALL))
    world.add_guard([ORIGIN], WEST, brain=brain, hearing=hearing)
    world.add_target((3, 0, 0)).make_noise(1)
    assert bool(kinds(world.step(), "heard")) == hears


def test_unbroken_footsteps_are_reported_once():
    world = World(level_with(WALL))
    guard, player, events = world.add_guard([ORIGIN], WEST, run_speed=0), world.add_target((3, 0, 0)), []
    for step in range(30):
        player.position = (3, 0, step / 30)
        player.make_noise(1)
        events += world.step()
    assert len(kinds(events, "heard")) == 1
    assert guard.last_known_position == pytest.approx(player.position)


def test_of_two_noises_a_guard_goes_to_the_clearer():
    world = World(level_with())
    guard = world.add_guard([ORIGIN], WEST)
    for x in (5, 2, 4):
        world.add_target((x, 0, 0)).make_noise(1)
    world.step()
    assert guard.target is world.targets[1]


@pytest.mark.parametrize("brain", [CLASSIC, STEALTH])
def test_a_distraction_draws_one_guard(brain):
    world = World(level_with())
    far, near, other = (world.add_guard([(x, 0, 0)], WEST, brain=brain) for x in (0, 1, -1))
    world.make_noise((4, 0, 3), 1)
    assert [event.guard for event in kinds(world.step(), "heard")] == [near]
    run_until(world, lambda: near.facts["arrived"])
    assert near.position == pytest.approx((4, 0, 3), abs=0.8)
    assert far.state == other.state == "patrol"
    run_until(world, lambda: near.state == "patrol")


def test_a_distraction_passes_over_a_guard_that_has_a_target_in_sight():
    world = World(level_with())
    busy, idle = (world.add_guard([(x, 0, 0)], (way, 0, 0), run_speed=0) for x, way in ((0, 1), (-2, -1)))
    world.add_target((9, 0, 0))
    world.make_noise((0, 0, 1), 1)
    world.step()
    assert busy.last_known_position == pytest.approx((9, 0, 0))
    assert idle.last_known_position == pytest.approx((0, 0, 1))


def window(sill=1.0):
    sides = [box((1.4, 1.6), (0, 9), z) for z in ((-20, -0.5), (0.5, 20))]
    return [*sides, *(box((1.4, 1.6), y, (-0.5, 0.5)) for y in ((0, sill), (2, 9)))]


BARS = [box((1.48, 1.52), (0, 9), (z - 0.02, z + 0.02)) for z in np.arange(-19.95, 20, 0.15)]
OPEN_AIR = {
    "over a low wall": ([box((1.4, 1.6), (0, 1.8), (-20, 20))], 0),
    "over a high one": ([box((1.4, 1.6), (0, 2.4), (-20, 20))], 0),
    "past a window's edge": (window(), 0.6),
    "under a sill": (window(sill=1.6), 0),
    "between bars": (BARS, 0),
}


@pytest.mark.parametrize("yaw", [0, 33, 90])
@pytest.mark.parametrize("way", OPEN_AIR)
def test_by_path_a_sprint_is_heard_through_open_air(way, yaw):
    walls, z = OPEN_AIR[way]
    world = World(level_with(*(turned_box(wall, yaw) for wall in walls)))
    world.add_guard([turned((0, 0, z), yaw)], turned(WEST, yaw), brain=STEALTH)
    player = world.add_target(turned((3, 0, z), yaw))
    player.make_noise(0.4)
    assert not kinds(world.step(), "heard")
    player.make_noise(1)
    assert kinds(world.step(), "heard")


@pytest.mark.parametrize(("material", "is_heard"), [("glass", False), ("foliage", True)])
def test_a_pane_stops_sound_and_leaves_do_not(material, is_heard):
    level = level_with(*window())
    level.add_box((1.45, 1, -0.5), (1.55, 2, 0.5), material=material)
    assert VisionSensor(level, hearing="path").can_hear(ORIGIN, (3, 0, 0)) == is_heard


@pytest.mark.parametrize("seed", range(10))
def test_by_path_no_sound_leaves_a_sealed_room(seed):
    rng = np.random.default_rng(seed)
    walls = [box((x, x + 0.01), (0, 2), (-1, 1)) for x in (-1, 0.99)]
    walls += [box((-1, 1), (0, 2), (z, z + 0.01)) for z in (-1, 0.99)] + [box((-1, 1), (2, 2.01), (-1, 1))]
    yaw = rng.uniform(0, 90)
    sensor = VisionSensor(level_with(*(turned_box(wall, yaw) for wall in walls)), hearing="path")
    listeners = turned([(rng.uniform(1.6, 4), 0, rng.uniform(-4, 4)) for _ in range(50)], yaw)
    for source in turned(rng.uniform(-0.98, 0.98, (5, 3)) * (1, 0, 1), yaw):
        assert not sensor.can_hear(listeners, source, loudness=5).any()
