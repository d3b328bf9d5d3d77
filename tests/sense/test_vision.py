import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard3d import Box, Guard3DError, Level, VisionSensor, World
from tests.sense import reference
from tests.support import EAST, FLOOR, ORIGIN, STILL, box, kinds, level_with


def at_bearing(degrees, distance=5):
    return distance * np.array((math.cos(math.radians(degrees)), 0, math.sin(math.radians(degrees))))


def test_a_miss_names_the_first_check_that_failed():
    sensor = VisionSensor(level_with(box((4, 5), (0, 3), (-2, 2))))
    reasons = [
        sensor.look(ORIGIN, EAST, point).reason for point in [(3, 0, 0), (-13, 0, 0), (-3, 0, 0), (8, 0, 0)]
    ]
    assert reasons == ["seen", "range", "angle", "blocked"]


def test_a_sighting_carries_its_numbers():
    sighting = VisionSensor(level_with(box((4, 5), (0, 3), (-9, 9)))).look(ORIGIN, (2, 0, 0), (8, 0, 6))
    assert (sighting.distance, sighting.sight_range, sighting.half_angle) == (10, 12, 45)
    assert sighting.angle == pytest.approx(36.87, abs=0.01)
    assert sighting.blocked_at == pytest.approx((4, 1.6, 3), abs=1e-3)
    assert not sighting


@pytest.mark.parametrize("yaw", [0, 37])
def test_no_look_slips_between_two_triangles(yaw):
    rng = np.random.default_rng(1)
    cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    turn = np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
    quad = np.array([(5, -4, -6), (5, 8, -6), (5, 8, 6), (5, -4, 6)]) @ turn
    sensor = VisionSensor(
        Level.from_triangles(quad, [(0, 1, 2), (0, 2, 3)]), sight_range=99, field_of_view=360
    )
    eyes, t = rng.uniform((-5, -2, -5), (4, 6, 5), (10_000, 3)), rng.uniform(-1.9, 1.9, 10_000)
    heads = 2 * np.column_stack([np.full_like(t, 5), 2 + t, t]) - eyes
    down = np.array((0, 1.6, 0))
    assert not sensor.can_see(eyes @ turn - down, EAST, heads @ turn - down).any()


def test_a_thin_wall_hides_wherever_it_stands():
    for x in np.arange(1, 9, 0.01):
        level = Level.from_boxes([box((x, x + 0.02), (0, 3), (-5, 5))])
        assert not VisionSensor(level).can_see(ORIGIN, EAST, (10, 0, 0))


@pytest.mark.parametrize("triangles", [[(0, 1, 2), (0, 2, 3)], [(2, 1, 0), (3, 2, 0)]])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_lone_quad_hides_from_both_sides(triangles, mirror):
    quad = np.array([(5, 0, -5), (5, 3, -5), (5, 3, 5), (5, 0, 5)]) * (1, 1, mirror)
    sensor = VisionSensor(Level.from_triangles(quad, triangles))
    assert sensor.look(ORIGIN, EAST, (10, 0, 0)).reason == "blocked"
    assert sensor.look((10, 0, 0), (-1, 0, 0), ORIGIN).reason == "blocked"


def test_range_and_angle_are_measured_in_three_dimensions():
    sensor = VisionSensor(level_with())
    assert sensor.look(ORIGIN, EAST, (1, 6, 0)).reason == "angle"
    assert sensor.look(ORIGIN, EAST, (10, 9, 0)).reason == "range"
    assert sensor.can_see(ORIGIN, EAST, (8, 3, 0))
    assert sensor.can_see(ORIGIN, EAST, (0.6, 0, 0), crouching=True)
    sensor.level = level_with(box((-10, 10), (2.8, 3), (-10, 10)))
    assert sensor.look(ORIGIN, EAST, (8, 3, 0)).reason == "blocked"


def test_low_cover_hides_only_a_crouching_target():
    world = World(level_with(box((4, 5), (0, 1.2), (-2, 2))))
    guard, player = world.add_guard([ORIGIN], EAST, **STILL), world.add_target((6, 0, 0), crouching=True)
    assert not world.step()
    assert guard.look(player).reason == "blocked"
    player.crouching = False
    assert kinds(world.step(), "spotted")
    assert guard.look(player).seen


@pytest.mark.parametrize("shift", [ORIGIN, (500, 0, -300)])
@pytest.mark.parametrize(("cone", "widest"), [(90, 0), (180, 80), (270, 130), (360, 180)])
def test_wide_cones_see_what_they_cover(shift, cone, widest):
    sensor = VisionSensor(Level.from_boxes([FLOOR.moved_to(np.add(FLOOR.centre, shift))]), field_of_view=cone)
    for bearing in (80, -80, 100, -100, 130, -130, 140, -140, 180):
        assert sensor.can_see(shift, EAST, at_bearing(bearing) + shift) == (abs(bearing) <= widest)
    on_the_spot = sensor.look(shift, EAST, shift)
    assert (on_the_spot.seen, on_the_spot.angle) == (True, 0)


@pytest.mark.parametrize("places", [((11.95, 0, 0), (12.05, 0, 0)), (at_bearing(44.5), at_bearing(45.5))])
def test_flicker_at_the_edge_of_sight_is_one_sighting(places):
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, **STILL)
    player, events = world.add_target(places[0]), []
    for tick in range(600):
        player.position = places[tick % 2]
        events += world.step()
    assert [event.kind for event in events if event.kind in ("spotted", "lost")] == ["spotted"]


@given(st.integers(0, 2**32), st.floats(1, 360), st.floats(1, 180), st.floats(1, 20), st.floats(0.5, 1.7))
def test_sight_agrees_with_brute_force(seed, cone, tall, sight_range, eye_height):
    rng = np.random.default_rng(seed)
    blocks = [
        Box(low, low + rng.uniform(0.02, 4, 3)) for low in rng.uniform((-9, -1, -9), (9, 3, 9), (12, 3))
    ]
    settings = {"field_of_view": cone, "vertical_field_of_view": tall, "eye_height": eye_height}
    sensor = VisionSensor(Level.from_boxes(blocks), sight_range=sight_range, **settings)
    feet, others = rng.uniform((-8, 0, -8), (8, 2, 8), (2, 25, 3))
    facings, crouching = rng.normal(size=(25, 3)), rng.random(25) < 0.5
    seen = sensor.can_see(feet, facings, others, crouching)
    for here, facing, there, low, answer in zip(feet, facings, others, crouching, seen, strict=True):
        if any(block.distance_to(np.add(there, (0, y, 0))) < 0.5 for block in blocks for y in (0, 0.8, 1.6)):
            continue  # the reference does not fit a body under a roof
        expected = reference.look(blocks, sensor.config, here, facing, there, 0.9 if low else 1.6)
        assert sensor.look(here, facing, there, low).reason == expected
        assert answer == (expected == "seen")


@pytest.mark.parametrize("cone", [5, 40, 90, 179, 180, 250, 360])
def test_on_open_level_ground_a_standing_target_is_seen_in_a_plain_sector(cone):
    rng = np.random.default_rng(cone)
    feet, others = rng.uniform(-9, 9, (2, 20_000, 3)) * (1, 0, 1)
    others[::2] = feet[::2] + (others[::2] - feet[::2]) / 50
    facings = rng.normal(size=(20_000, 3)) * (1, 0, 1)
    offsets = others - feet
    angles = np.arctan2(np.abs(np.cross(facings, offsets)[:, 1]), (facings * offsets).sum(axis=1))
    expected = (np.linalg.norm(offsets, axis=1) <= 12) & (np.degrees(angles) <= cone / 2)
    assert (VisionSensor(level_with(), field_of_view=cone).can_see(feet, facings, others) == expected).all()


@given(st.integers(0, 2**32))
def test_a_world_sees_what_the_sensor_sees(seed):
    rng = np.random.default_rng(seed)
    world = World(PILLARS)
    for post in PILLARS.navmesh.random_points(12, rng):
        world.add_guard([post], rng.normal(size=3), field_of_view=rng.uniform(30, 360), **STILL)
    for place in PILLARS.navmesh.random_points(6, rng):
        world.add_target(place, crouching=rng.random() < 0.5)
    bumped = {event.guard for event in world.step() if event.kind == "felt"}
    for target in world.targets:
        assert world.seen_by(target).tolist() == [guard.index for guard in world.guards if guard.look(target)]
    for guard in set(world.guards) - bumped:
        in_sight = [target for target in world.targets if guard.look(target)]
        assert guard.target == min(in_sight, key=lambda target: guard.look(target).distance, default=None)


PILLARS = level_with(
    *(box((x, x + 2), (0, 1.2 + x % 2), (z, z + 2)) for x in (-12, -5, 2, 9) for z in (-9, 0, 9))
)


def test_a_guard_keeps_to_its_target_until_another_is_much_nearer():
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, **STILL)
    first, second = world.add_target((8, 0, 0)), world.add_target((9, 0, 1))
    world.step()
    second.position = (7, 0, 1)
    assert not world.step()
    second.position = (3, 0, 1)
    assert [(event.kind, event.target) for event in world.step()] == [("lost", first), ("spotted", second)]
    assert guard.target is second


@pytest.mark.parametrize(
    "arguments",
    [
        ((0, 0), EAST, EAST),
        (ORIGIN, ORIGIN, EAST),
        (ORIGIN, EAST, (math.nan, 0, 0)),
        (np.zeros((2, 3)), EAST, np.zeros((3, 3))),
        (np.zeros((2, 3)), np.zeros((2, 3)), EAST),
        (ORIGIN, EAST, EAST, "no"),
        (ORIGIN, EAST, EAST, [[True], [True, False]]),
    ],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(Guard3DError):
        VisionSensor(PILLARS).can_see(*arguments)


def test_a_sensor_s_settings_are_live_and_checked():
    sensor = VisionSensor(level_with(), sight_range=5)
    sensor.sight_range = 7
    with pytest.raises(Guard3DError, match="field_of_view must be from 0 to 360"):
        sensor.field_of_view = 400
    assert sensor.can_see(ORIGIN, EAST, (6, 0, 0))
    assert sensor.field_of_view == 90


def test_a_hidden_target_is_not_seen():
    world = World(level_with())
    guard, player = world.add_guard([ORIGIN], EAST, **STILL), world.add_target((5, 0, 0))
    world.step()
    player.hidden = True
    assert len(kinds(world.run(1), "lost")) == 1
    assert guard.look(player).reason == "blocked"
