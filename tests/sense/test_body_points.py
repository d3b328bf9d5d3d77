"""A target is a few points, and its shape decides what hides it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard3d import STEALTH, Box, Level, TriangleMesh, VisionSensor, World
from tests.geometry.reference import first_hits
from tests.support import (
    EAST,
    FLOOR,
    ORIGIN,
    STILL,
    box,
    each_brain,
    kinds,
    level_with,
    run_until,
    turned,
    turned_box,
)  # fmt: skip

THIN_COVER = {
    "pole": box((2, 2.04), (0, 3), (-0.02, 0.02)),
    "pole by the target": box((3.6, 3.64), (0, 3), (-0.02, 0.02)),
    "rail": box((2, 2.1), (1.55, 1.65), (-3, 3)),
    "shutter": box((2, 2.1), (1.4, 3), (-3, 3)),
}


@pytest.mark.parametrize("yaw", [0, 31, 90, 217])
@pytest.mark.parametrize("cover", THIN_COVER)
def test_cover_that_leaves_most_of_a_body_in_view_hides_nobody(cover, yaw):
    sensor = VisionSensor(level_with(turned_box(THIN_COVER[cover], yaw)))
    sighting = sensor.look(ORIGIN, turned(EAST, yaw), turned((4, 0, 0), yaw))
    assert sighting.seen
    assert not sighting.body_points[0].in_view
    assert 0.4 <= sighting.exposure < 1


def test_a_shoulder_past_a_corner_gives_nobody_away_but_a_lean_does():
    world = World(level_with(box((3, 3.5), (0, 3), (-5, 0))))
    guard, player = world.add_guard([ORIGIN], EAST, **STILL), world.add_target((4, 0, -0.1))
    assert (guard.look(player).reason, guard.look(player).exposure) == ("blocked", 0.2)
    player.lean = (0, 0, 0.4)
    assert [point.name for point in guard.look(player).body_points if not point.in_view] == ["chest", "legs"]
    assert kinds(world.step(), "spotted")


def test_cover_too_low_to_crouch_behind_hides_a_prone_target():
    world = World(level_with(box((5, 5.5), (0, 0.6), (-3, 3))))
    guard, player = world.add_guard([ORIGIN], EAST, **STILL), world.add_target((6, 0, 0), crouching=True)
    assert guard.look(player)
    player.head_height = 0.35
    assert not guard.look(player)
    player.crouching = False
    assert player.head_height == 1.6


@each_brain
@pytest.mark.parametrize("crouching", [True, False])
def test_a_target_in_a_sealed_duct_is_never_seen(brain, crouching):
    sides = [box((3, 3.02), (0, 0.75), (-5, 5)), box((3.8, 3.82), (0, 0.75), (-5, 5))]
    ends = [box((3, 3.82), (0, 0.75), (z, z + 0.02)) for z in (-5, 5)]
    world = World(level_with(*sides, *ends, box((3, 3.82), (0.75, 0.77), (-5, 5.02))))
    world.add_guard([ORIGIN, (2.6, 0, 0)], brain=brain)
    world.add_target((3.4, 0, 0), crouching=crouching)
    assert {event.kind for event in world.run(10)} == {"waypoint"}


def test_a_half_hidden_target_fills_the_meter_more_slowly():
    def time_to_chase(*cover):
        world = World(level_with(*cover))
        guard = world.add_guard([ORIGIN], EAST, brain=STEALTH, **STILL)
        world.add_target((6, 0, 0))
        run_until(world, lambda: guard.state == "chase")
        return world.time

    assert time_to_chase(box((5, 5.5), (0, 1.2), (-3, 3))) == pytest.approx(time_to_chase() * 5 / 3, rel=0.03)


@pytest.mark.parametrize("depth", [0.001, 0.08, 0.25])
def test_feet_that_have_sunk_into_a_step_hide_nobody(depth):
    sensor = VisionSensor(level_with(box((4, 6), (0, 0.4), (-1, 1))))
    assert sensor.look(ORIGIN, EAST, (5, 0.4 - depth, 0)).exposure == 1


def sealed_cell(rng):
    """A closed box of any thinness, as the level's triangles or as boxes, with a place inside it."""
    size = rng.uniform((0.1, 0.11, 0.1), (2, 2.2, 2))
    inside, thickness, yaw = Box((0, 0, 0), size), rng.choice([0, 1e-4, 0.002, 0.05]), rng.uniform(0, 360)
    walls = []
    for axis in range(3):
        for side in (-thickness, size[axis]):
            low, high = np.full(3, -thickness), size + thickness
            low[axis], high[axis] = side, side + thickness
            walls.append(turned_box(Box(low, high), yaw))
    shell = turned_box(inside, yaw).mesh()
    if thickness == 0:
        triangles = shell.triangles[:, :: rng.choice([-1, 1])]
        ground = FLOOR.moved_to((0, -0.101, 0)).mesh()
        vertices = np.vstack([shell.vertices, ground.vertices])
        level = Level(TriangleMesh(vertices, np.vstack([triangles, ground.triangles + len(shell.vertices)])))
    elif rng.random() < 0.5:
        level = Level.from_boxes([FLOOR, *walls])
    else:
        level = Level.from_boxes([FLOOR])
        for wall in walls:
            level.add_box(
                wall.centre - np.divide(wall.size, 2), wall.centre + np.divide(wall.size, 2), yaw=yaw
            )

    def place():
        gaps = rng.choice([0.001, 0.02, 0.05], 2)
        x, z = np.where(rng.random(2) < 0.5, gaps, size[::2] - gaps)
        return turned((x, rng.choice([0, 0, max(size[1] - 0.31, 0)]), z), yaw)

    return level, shell, place


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_a_target_that_is_sealed_off_is_never_seen_or_felt(seed):
    rng = np.random.default_rng(seed)
    level, shell, place = sealed_cell(rng)
    world = World(level)
    posts = level.navmesh.snap(rng.uniform((-3, 0, -3), (3, 0.1, 3), (40, 3)) * rng.random((40, 1)))
    for post in posts:
        eye_height = rng.uniform(0.3, 1.7)
        # The reference decides who is outside: beside the cell, or on its roof.
        eye = np.add(post, (0, eye_height, 0))[None]
        above, below = (first_hits(shell, eye, np.add(eye, (0, way, 0)))[0][0] < np.inf for way in (9, -9))
        if not (above or below) or (below and not above and post[1] >= shell.vertices[:, 1].max() - 0.01):
            world.add_guard([post], field_of_view=360, touch_range=2, eye_height=eye_height, **STILL)
    player = world.add_target(place())
    for _ in range(40):
        player.position, player.head_height = place(), rng.choice([0.35, 0.9, 1.6, 3])
        player.lean = rng.normal(0, 0.5, 3) * (rng.random() < 0.6)
        assert not {event.kind for event in world.step()} & {"spotted", "felt"}
    assert len(world.guards) > 5


@pytest.mark.parametrize(("night_vision", "is_seen"), [(0.25, True), (0, False)])
def test_utter_darkness_hides_from_a_guard_with_no_night_vision(night_vision, is_seen):
    level = level_with()
    level.ambient_light = 0
    world = World(level)
    guard = world.add_guard([ORIGIN], EAST, brain=STEALTH, night_vision=night_vision, head_sweep=0)
    player = world.add_target((2, 0, 0))
    assert guard.look(player).reason == ("seen" if is_seen else "dark")
    assert bool(kinds(world.run(5), "attack")) == is_seen
    level.add_lamp((2, 2.5, 0))
    assert kinds(world.run(5), "attack")
