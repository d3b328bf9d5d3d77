"""The painted floor is held against the sensor itself, point by point."""

import math

import numpy as np
import pytest

from benchmarks.levels import SHARED
from guard3d.config import Config, GuardConfig, config_row
from guard3d.draw.cone_shapes import HOVER
from guard3d.draw.seen_floor import Gates, SeenFloor
from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.geometry.shapes import Box
from guard3d.level.level import Level
from guard3d.sense.sensor import VisionSensor
from tests.support import FLOOR, box, needs_shared

EAST = np.array([1.0, 0, 0])


def painted(level, feet=(0, 0, 0), facing=EAST, effort=2**62, **settings):
    """The corners of the painted triangles, on the floor, and which of them are striped."""
    floor, config = SeenFloor(level), np.array(config_row(GuardConfig(**settings)), Config.dtype)
    vertices = floor.triangles(np.array(feet, float), facing, Gates.of(config), effort)
    corners = (vertices["vertex"] + floor.origin - (0, HOVER, 0)).reshape(-1, 3, 3)
    return corners, vertices["texcoord"][::3, 0] > 0.5


def covers(corners, points):
    """(points, triangles): whether the point lies on the triangle."""
    a, b, c = (corners[:, corner] for corner in range(3))
    normals = np.cross(b - a, c - a)
    is_on = normals[:, 1] > 1e-9
    for start, end in ((a, b), (b, c), (c, a)):
        inward = np.cross((0, 1, 0), end - start)
        is_on = is_on & (points @ inward.T >= (start * inward).sum(axis=1))
    return is_on & (np.abs(points @ normals.T - (a * normals).sum(axis=1)) < 0.01 * normals[:, 1])


def shade_at(paint, *points):
    corners, is_striped = paint
    rows = covers(corners, np.add(points, (1e-4, 0, 2e-4)))
    return ["striped" if is_striped[row].any() else "plain" if row.any() else None for row in rows]


def areas(corners):
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2


def points_on(corners, count, rng):
    rows = rng.choice(len(corners), count, p=areas(corners) / areas(corners).sum())
    return np.einsum("ij,ijk->ik", rng.dirichlet((1, 1, 1), count), corners[rows])


def assert_agrees_with_the_sensor(level, feet, facing, rng, stripes_right=0.997, **gates):
    sensor, floor = VisionSensor(level, **gates), SeenFloor(level).triangle_index.floors()
    corners, is_striped = painted(level, feet, facing, **gates)
    points = points_on(floor, 6000, rng)
    points = points[np.linalg.norm(points - feet, axis=1) < gates["sight_range"] + 1][:600]
    is_seen = sensor.can_see(feet, facing, points)
    assert (is_seen != covers(corners, points).any(axis=1)).sum() <= 1 + 0.01 * len(points)
    for part, is_seen_crouching in ((corners[~is_striped], True), (corners[is_striped], False)):
        if areas(part).sum() > 0.05:
            points = points_on(part, 500, rng)
            assert sensor.can_see(feet, facing, points).mean() > 0.997
            is_felt = np.linalg.norm(points - feet, axis=1) < GuardConfig().touch_range
            is_right = sensor.can_see(feet, facing, points, crouching=True) == is_seen_crouching
            assert (is_right | is_felt).mean() > stripes_right
    return is_seen.sum()


def random_facing(rng):
    angle = rng.uniform(0, math.tau)
    return np.array([math.sin(angle), 0, math.cos(angle)])


def cluttered(rng):
    meshes = [box((-12, 12), (-0.2, 0), (-12, 12)).mesh()]
    for _ in range(25):
        low = rng.uniform((-11, 0, -11), (9, 5, 9)) * (1, rng.random() < 0.3, 1)
        block = Box(low, low + rng.uniform(0.02, (5, 3, 5)), rng.uniform(0, 90))
        meshes.append(block.ramp("+x") if rng.random() < 0.3 else block.mesh())
    return join(meshes)


@pytest.mark.parametrize("seed", range(30))
def test_paint_agrees_with_the_sensor_among_boxes_ramps_and_decks(seed):
    rng = np.random.default_rng(seed)
    level = Level(cluttered(rng))
    feet = rng.uniform((-6, 0, -6), (6, 4, 6)) * (1, seed % 2, 1)
    assert_agrees_with_the_sensor(
        level,
        feet,
        random_facing(rng),
        rng,
        sight_range=rng.uniform(3, 15),
        field_of_view=(20, 90, 179, 180, 181, 270, 360)[seed % 7],
        eye_height=(1.6, 0.5, 2.5)[seed % 3],
    )


@pytest.mark.parametrize("seed", range(12))
def test_paint_agrees_with_the_sensor_for_a_pitched_or_shallow_view_and_in_the_dark(seed):
    rng = np.random.default_rng(seed)
    level = Level(cluttered(rng))
    level.ambient_light = 0
    for position in rng.uniform((-8, 1, -8), (8, 5, 8), (4, 3)):
        level.add_lamp(position, radius=rng.uniform(4, 9), brightness=rng.uniform(0.2, 2))
    gaze = random_facing(rng) + np.array([0, rng.uniform(-1.5, 0.1), 0])
    seen = assert_agrees_with_the_sensor(
        level,
        rng.uniform((-4, 2, -4), (4, 7, 4)),
        gaze / np.linalg.norm(gaze),
        rng,
        stripes_right=0.99,  # those along the curved edge of a shallow view are narrow
        sight_range=13,
        field_of_view=(40, 100, 250)[seed % 3],
        vertical_field_of_view=(30, 70, 130, 180)[seed % 4],
        night_vision=0.25 * (seed < 6),
    )
    assert seen


def test_a_pole_a_rail_and_a_shutter_hide_nobody_but_a_pillar_does():
    pole, pillar = box((3, 3.04), (0, 3), (-0.02, 0.02)), box((3, 3.5), (0, 3), (-0.25, 0.25))
    rail, shutter = box((3, 3.1), (1.55, 1.65), (-9, 9)), box((3, 3.1), (1.4, 4), (-9, 9))
    shades = [
        shade_at(painted(Level.from_boxes([FLOOR, each])), (4, 0, 0))[0]
        for each in (pole, rail, shutter, pillar)
    ]
    assert shades == ["plain", "plain", "plain", None]


@pytest.mark.parametrize("effort", [2**62, 0])
def test_floor_in_a_sealed_duct_is_not_painted(effort):
    sides = [box(x, (0, 0.75), (-9, 9)) for x in ((4, 4.1), (5, 5.1))]
    paint = painted(Level.from_boxes([FLOOR, *sides, box((4, 5.1), (0.75, 0.8), (-9, 9))]), effort=effort)
    assert shade_at(paint, (4.5, 0, 0), (4.5, 0.8, 0)) == [None, "plain"]


def test_paint_agrees_with_the_sensor_through_thousands_of_leaves():
    rng = np.random.default_rng(0)
    leaves = rng.uniform((2, 0.5, -4), (6, 2.5, 4), (3000, 1, 3)) + rng.normal(0, 0.05, (3000, 3, 3))
    level = Level(FLOOR.mesh(), foliage=TriangleMesh(leaves.reshape(-1, 3), np.arange(9000).reshape(-1, 3)))
    assert_agrees_with_the_sensor(level, np.zeros(3), EAST, rng, sight_range=9, field_of_view=60)


@needs_shared
@pytest.mark.parametrize(
    ("name", "scale"), [("nav_test.obj", 1), ("house.obj", 1), ("tower-big.glb", 2), ("dive_level.glb", 1)]
)
def test_paint_agrees_with_the_sensor_on_real_levels(name, scale):
    level, rng = Level.load(SHARED / "data" / "levels" / name, scale), np.random.default_rng(0)
    floor = SeenFloor(level).triangle_index.floors()
    seen = [
        assert_agrees_with_the_sensor(level, feet, random_facing(rng), rng, sight_range=12, field_of_view=200)
        for feet in points_on(floor, 5, rng)
    ]
    assert sum(seen) > 20


@pytest.mark.parametrize("shift", [(0, 0, 0), (500, 0, -300), (100_000, 0, 100_000)])
@pytest.mark.parametrize(("field_of_view", "widest"), [(90, 0), (180, 80), (270, 130), (360, 180)])
def test_cones_of_180_degrees_and_more_are_drawn_as_they_see(field_of_view, widest, shift):
    level = Level.from_boxes([Box(np.add(FLOOR.low, shift), np.add(FLOOR.high, shift))])
    paint = painted(level, shift, field_of_view=field_of_view)
    bearings = np.array([80, -80, 100, -100, 130, -130, 140, -140, 180])
    points = shift + 5 * np.stack(
        [np.cos(np.radians(bearings)), 0 * bearings, np.sin(np.radians(bearings))], 1
    )
    assert shade_at(paint, *points) == ["plain" if abs(bearing) <= widest else None for bearing in bearings]
    assert areas(paint[0]).sum() == pytest.approx(math.pi * 12**2 * field_of_view / 360, rel=0.01)


@pytest.mark.parametrize("thickness", [0, 0.02])
def test_no_paint_passes_a_thin_wall(thickness):
    corners, _ = painted(Level.from_boxes([FLOOR, box((4.5, 4.5 + thickness), (0, 3), (-20, 20))]))
    assert corners[corners[..., 1] < 1][:, 0].max() == pytest.approx(4.5, abs=1e-5)


def test_a_narrow_slit_lets_a_sliver_through():
    paint = painted(
        Level.from_boxes([FLOOR, box((4, 4.1), (0, 3), (-9, -0.01)), box((4, 4.1), (0, 3), (0.01, 9))])
    )
    assert shade_at(paint, (10, 0, 0), (10, 0, 0.05)) == ["plain", None]


def test_low_cover_is_striped():
    paint = painted(Level.from_boxes([FLOOR, box((4, 5), (0, 1.2), (-2, 2))]))
    assert shade_at(paint, (3, 0, 0), (6, 0, 0), (4.5, 1.2, 0)) == ["plain", "striped", "plain"]


def test_a_wall_just_as_high_as_the_eye_is_not_shown_as_safe_and_a_seam_there_does_not_leak():
    lower, upper = box((4, 5), (0, 1.6), (-2, 2)), box((4, 5), (1.6, 3), (-2, 2))
    assert shade_at(painted(Level.from_boxes([FLOOR, lower])), (7, 0, 0.3)) == ["striped"]
    assert shade_at(painted(Level.from_boxes([FLOOR, lower, upper])), (7, 0, 0.3)) == [None]


def test_glass_lets_paint_through_and_foliage_does_not():
    wall = box((4, 5), (0, 3), (-2, 2)).mesh()
    assert shade_at(painted(Level(FLOOR.mesh(), glass=wall)), (7, 0, 0)) == ["plain"]
    assert shade_at(painted(Level(FLOOR.mesh(), foliage=wall)), (7, 0, 0)) == [None]


@pytest.mark.parametrize("gates", [{"sight_range": 0}, {"field_of_view": 0}])
def test_a_blind_guard_paints_nothing(gates):
    assert len(painted(Level.from_boxes([FLOOR]), **gates)[0]) == 0


@pytest.mark.parametrize("sight_range", [1e-9, 0.01, 1000])
@pytest.mark.parametrize("field_of_view", [1e-9, 1, 180, 180.001, 359.999, 360])
def test_extreme_cones_stay_within_their_gates(sight_range, field_of_view):
    level = Level.from_boxes([box((-2000, 2000), (-1, 0), (-2000, 2000))])
    corners, _ = painted(level, (3, 0, 9), sight_range=sight_range, field_of_view=field_of_view)
    disc = math.pi * sight_range**2
    assert areas(corners).sum() == pytest.approx(disc * field_of_view / 360, abs=0.01 * disc + 1e-9)
