"""Bevels, planks, ramps at the limit and furniture, wherever they fall on the grid."""

from itertools import pairwise

import numpy as np
import pytest

from benchmarks.levels import SHARED
from guard3d import Level, World
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.raycast import Raycaster
from tests.navigation.bake.meshes import moved, placed, quad, sheet, source_of
from tests.support import FLOOR, box, needs_shared, run_until

PLACEMENTS = [
    (yaw, (0.037 * turn, 0, 0.011 * turn))
    for turn, yaw in enumerate([0, 0, 0, 0, 90, 7, 30, 45, 45, 45, 123, 250])
]
UP = np.array([0, 1.0, 0])


def placements(*parts):
    """The level in each placement, and what takes a point there."""
    for yaw, shift in PLACEMENTS:
        yield (
            Level(moved(source_of(*parts), yaw, shift)),
            lambda points, yaw=yaw, shift=shift: placed(points, yaw, shift),
        )


def connects(level, start, goal):
    path = level.navmesh.find_path(start, goal)
    return path.status == "complete" and np.allclose(path.points[[0, -1]], [start, goal], atol=0.01)


def heights_along(level, start, goal, stride=0.03):
    """Of the feet, walking straight."""
    walk, count = [level.navmesh.snap(start)], int(np.linalg.norm(goal - start) / stride)
    for _ in range(count):
        walk.append(level.navmesh.move(walk[-1], (goal - start) / count))
    assert walk[-1] == pytest.approx(goal, abs=0.01)
    return np.array(walk)[:, 1]


def bevelled_tile(x, z, width, depth):
    """2 m square, with nothing under it."""
    rim = np.array([(x, -depth, z), (x, -depth, z + 2), (x + 2, -depth, z + 2), (x + 2, -depth, z)])
    top = rim + np.array([(1, 1, 1), (1, 1, -1), (-1, 1, -1), (-1, 1, 1)]) * (width, depth, width)
    return source_of(
        quad(*top), *(quad(rim[side - 1], rim[side], top[side], top[side - 1]) for side in range(4))
    )


@pytest.mark.parametrize(("width", "depth"), [(0.1, 0.101), (0.05, 0.2), (0.2, 0.25), (0.3, 0.38)])
def test_the_grooves_between_bevelled_tiles_are_stepped_over(width, depth):
    tiles = [bevelled_tile(x, z, width, depth) for x in range(0, 6, 2) for z in range(0, 6, 2)]
    for level, at in placements(*tiles):
        for start, goal in (
            at([(1, 0, 1), (5, 0, 1)]),
            at([(1, 0, 1), (5, 0, 5)]),
            at([(1, 0, 2), (5, 0, 2)]),
        ):
            assert -depth - 1e-3 <= heights_along(level, *level.navmesh.snap([start, goal])).min() <= 0


@pytest.mark.parametrize("degrees", [50, 65, 80])
@pytest.mark.parametrize(("height", "passes"), [(0.35, True), (0.5, False)])
def test_a_steep_face_is_a_step_if_it_is_lower_than_max_climb(degrees, height, passes):
    run = height / np.tan(np.radians(degrees))
    face = quad((0, 0, -2), (0, 0, 2), (run, height, 2), (run, height, -2))
    for level, at in placements(sheet((-3, 0), 0, (-2, 2)), face, sheet((run, 3), height, (-2, 2))):
        assert connects(level, *at([(-2, 0, 0), (2, height, 0)])) == passes


def test_a_steep_hill_of_many_low_faces_is_no_stair():
    edges = [(x, 1.3 * x) for x in np.linspace(0, 2, 30)]
    faces = [quad((*a, -2), (*a, 2), (*b, 2), (*b, -2)) for a, b in pairwise(edges)]
    for level, at in placements(sheet((-3, 0), 0, (-2, 2)), *faces, sheet((2, 5), 2.6, (-2, 2))):
        assert not connects(level, *at([(-2, 0, 0), (4, 2.6, 0)]))


@pytest.mark.parametrize(
    "rounded", [lambda points: points.astype(np.float32), lambda points: points.round(4)]
)
@pytest.mark.parametrize(("degrees", "passes"), [(45, True), (46, False)])
def test_a_ramp_at_the_limit_is_walkable_however_its_corners_were_rounded(rounded, degrees, passes):
    top, rng = 2 * np.tan(np.radians(degrees)), np.random.default_rng(0)
    parts = (
        sheet((-3, 0), 0, (-1, 1)),
        box((0, 2), (0, top), (-1, 1)).ramp("+x"),
        box((2, 5), (0, top), (-1, 1)),
    )
    for _ in range(20):
        placement = rng.uniform(0, 360), rng.uniform(-300, 300, 3)
        vertices, triangles = moved(source_of(*parts), *placement)
        level = Level(TriangleMesh(rounded(vertices), triangles))
        assert connects(level, *placed([(-2, 0, 0), (4, top, 0)], *placement)) == passes


@pytest.mark.parametrize(("gap", "height"), [(0.03, 0.3), (0.08, 0.15), (0.01, 0.6), (0.05, 2)])
def test_feet_stay_on_planks(gap, height):
    planks = [box((x, x + 0.2), (height - 0.04, height), (-1, 1)) for x in np.arange(0, 5, 0.2 + gap)]
    for level, at in placements(box((-3, 8), (-0.2, 0), (-4, 4)), *planks):
        for z in (0, 0.6):
            assert heights_along(level, *at([(0.55, height, z), (4.5, height, -z)])) == pytest.approx(
                height, abs=1e-3
            )


def test_a_plank_bridge_with_ten_centimetres_to_spare_is_open():
    planks = [box((x, x + 0.2), (-0.04, 0), (-0.35, 0.35)) for x in np.arange(0.03, 3, 0.23)]
    for level, at in placements(sheet((-3, 0), 0, (-2, 2)), *planks, sheet((3, 6), 0, (-2, 2))):
        assert connects(level, *at([(-2, 0, 0), (5, 0, 0)]))


def picnic_table(gap, half=1):
    benches = [box(x, (0, 0.4), (-half, half)) for x in ((-0.8 - gap, -0.4 - gap), (0.4 + gap, 0.8 + gap))]
    return [box((-0.4, 0.4), (0, 0.75), (-half, half)), *benches]


def patrol(level, start, goal):
    """The guard's position at each tick of one leg."""
    world = World(level)
    guard, track = world.add_guard([start, goal]), []
    run_until(world, lambda: track.append(guard.position) or np.allclose(track[-1], goal, atol=0.1))
    return np.array(track)


@pytest.mark.parametrize("gap", [0, 0.05, 0.2])
def test_a_patrol_goes_round_a_table_between_benches(gap):
    for level, at in placements(FLOOR, *picnic_table(gap)):
        assert patrol(level, *at([(-4, 0, 0.1), (4, 0, 0.1)]))[:, 1].max() == 0


@pytest.mark.parametrize("gap", [-0.25, 0, 0.05])
def test_with_no_way_round_a_patrol_climbs_over_a_step_at_a_time(gap):
    for level, at in placements(box((-5, 5), (-0.2, 0), (-1, 1)), *picnic_table(gap)):
        heights = patrol(level, *at([(-4, 0, 0), (4, 0, 0)]))[:, 1]
        assert heights.max() == pytest.approx(0.75)
        assert np.abs(np.diff(heights)).max() <= 0.4 + 1e-6


def test_a_plinth_too_narrow_for_a_foot_is_no_step():
    for level, at in placements(
        FLOOR, box((0, 3), (0, 0.75), (0, 3)), box((-0.03, 3.03), (0, 0.38), (-0.03, 3.03))
    ):
        assert not connects(level, *at([(-2, 0, 0), (1.5, 0.75, 1.5)]))


@pytest.mark.parametrize(("rise", "count"), [(0.15, 1), (0.25, 1), (0.18, 10), (0.25, 8)])
def test_kerbs_and_stairs_are_not_shunned(rise, count):
    """Up one side and down the other, with level ground a little to the side."""
    steps = [
        box((-0.3 * (count - step), 0.3 * (count - step)), (0, rise * (step + 1)), (-2, 2))
        for step in range(count)
    ]
    for level, at in placements(FLOOR, *steps):
        assert level.navmesh.find_path(*at([(-4, 0, 0), (4, 0, 0)])).length == pytest.approx(8)


def test_a_clear_line_among_posts_is_straight():
    rng = np.random.default_rng(0)
    posts = rng.uniform(-18, 18, (60, 2))
    level = Level(source_of(FLOOR, *(box((x - 0.1, x + 0.1), (0, 2), (z - 0.1, z + 0.1)) for x, z in posts)))
    starts, goals = level.navmesh.snap(rng.uniform((-19, 0, -19), (19, 0, 19), (8000, 3))).reshape(2, -1, 3)
    a, b, post = starts[:, 0] + 1j * starts[:, 2], goals[:, 0] + 1j * goals[:, 2], (posts @ (1, 1j))[:, None]
    is_clear = abs(a + ((post - a) / (b - a)).real.clip(0, 1) * (b - a) - post).min(axis=0) > 0.5
    assert is_clear.sum() > 700
    assert level.navmesh.find_paths(starts, goals).lengths[is_clear] == pytest.approx(
        abs(b - a)[is_clear], abs=1e-9
    )


@needs_shared
def test_the_points_of_paths_on_a_game_map_lie_on_its_floor():
    level = Level.load(SHARED / "data/more/test_ctf.obj", scale=0.125)
    starts, goals = level.navmesh.random_points(600, 1), level.navmesh.random_points(600, 2)
    starts[0], goals[0] = (-10.297, 18, 16.533), (13.336, 16.75, 15.079)
    points = np.concatenate([path.points for path in level.navmesh.find_paths(starts, goals)])
    rays = Raycaster(TriangleMesh(level.vertices, level.triangles))
    # A point on the very edge of a step may have either height.
    nudged = [np.add(points, (x, 1.7, z)) for x in (-0.02, 0.02) for z in (-0.02, 0.02)]
    errors = np.abs([rays.first_hits(each, each - 4 * UP) - 1.7 for each in nudged]).min(axis=0)
    assert errors.max() < 0.05
