import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building, solid_mesh
from benchmarks.paths import connected_pairs, iron_harvest, outside_level
from benchmarks.peer import Recast
from guard3d import BakeSettings, Box, Level
from guard3d.geometry.mesh import TriangleMesh
from guard3d.navigation.layout import FIXED
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from tests.navigation.floors import (
    DECK,
    RAMP,
    is_clear,
    navmesh_of,
    nodes_reached,
    plan_length,
    random_level,
    segments,
    solid,
)
from tests.support import FLOOR, box, needs_peer, needs_shared


def random_pairs(navmesh, count):
    return navmesh.random_points(count, 1), navmesh.random_points(count, 2)


def test_paths_over_open_floor_are_straight():
    navmesh = navmesh_of(box((-60, 60), (-1, 0), (-60, 60)))
    starts, goals = random_pairs(navmesh, 500)
    for start, goal, path in zip(starts, goals, navmesh.find_paths(starts, goals), strict=True):
        assert path.status == "complete"
        assert np.array_equal(path.points, [start, goal])


def test_a_path_to_the_same_spot_has_no_length():
    path = navmesh_of(FLOOR).find_path((1, 0, 1), (1, 0, 1))
    assert (path.status, path.length, path.points.tolist()) == ("complete", 0, [[1, 0, 1]] * 2)


def test_a_path_keeps_clear_of_the_corners_it_goes_round():
    path = navmesh_of(FLOOR, box((4, 6), (0, 3), (-20, 0))).find_path((2, 0, -3), (8, 0, -3))
    assert 9.6 < path.length < 10.2
    along = np.linspace(path.points[:-1], path.points[1:], 100).reshape(-1, 3)
    assert np.linalg.norm(along - along.clip((4, 0, -20), (6, 3, 0)), axis=1).min() >= 0.3 - 0.15


def test_the_way_to_a_deck_overhead_leads_up_the_ramp():
    path = navmesh_of(FLOOR, DECK, RAMP).find_path((5, 0, 0), (5, 3, 0))
    assert path.status == "complete"
    assert path.length == pytest.approx(plan_length(path.points))
    assert path.length > 20
    assert path.points[[0, -1]].tolist() == [[5, 0, 0], [5, 3, 0]]


def test_a_straight_path_over_a_hill_follows_the_ground():
    up, down = box((-6, 0), (0, 3), (-20, 20)).ramp("+x"), box((0, 4), (0, 3), (-20, 20)).ramp("-x")
    navmesh = navmesh_of(FLOOR, up, down)
    for z in np.linspace(-15, 15, 9):
        points = navmesh.find_path((-12, 0, z), (12, 0, -z / 2)).points
        along = np.linspace(points[:-1], points[1:], 100).reshape(-1, 3)
        above = along[:, 1] - np.interp(along[:, 0], (-6, 0, 4), (0, 3, 0))
        assert above.min() > -0.2 and above.max() < 0.25
        assert navmesh.snap(points) == pytest.approx(points, abs=1e-4)
        assert len(points) <= 8


def test_a_long_path_over_many_humps_loses_no_points():
    humps = [box((x, x + 1), (0, 0.3), (-2, 2)) for x in range(2, 400, 2)]
    points = navmesh_of(box((0, 402), (-1, 0), (-2, 2)), *humps).find_path((1, 0, 0), (401, 0, 0)).points
    assert np.count_nonzero(np.diff(points[:, 1]) > 0.2) == len(humps)
    assert points[-1].tolist() == [401, 0, 0]


@pytest.mark.parametrize("goal", [(10, 0, 0), (5.5, 0, 0), (1000, 0, 0)])
def test_a_path_to_another_island_ends_as_near_as_it_can(goal):
    navmesh = navmesh_of(box((-10, 4), (-1, 0), (-20, 20)), box((7, 15), (-1, 0), (-20, 20)))
    path = navmesh.find_path((-5, 0, 9), goal)
    assert path.status == "partial"
    assert path.points[-1] == pytest.approx((3.7, 0, 0), abs=0.15)


def test_an_unreachable_goal_does_not_search_the_whole_mesh():
    navmesh = navmesh_of(building(60), box((-9, -2), (-1, 0), (0, 60)))
    assert navmesh.find_path((15, 0, 31), (-5, 0, 31)).status == "partial"
    assert nodes_reached(navmesh, (15, 0, 31), (-5, 0, 31)) < len(navmesh.mesh.polygons) / 8


@pytest.mark.parametrize(
    ("start", "goal", "status"),
    [
        ((0, 1.5, 0), (19.99, 1.6, 19.99), "complete"),
        ((0, 0, 0), (0, 9, 0), "partial"),
        ((0, 0, 0), (0, -9, 0), "partial"),
        ((0, 0, 0), (21, 0, 0), "partial"),
        ((0, 0, 0), (5.2, 0, 5.2), "partial"),  # inside the pillar
        ((5.2, 0, 5.2), (0, 0, 0), "complete"),
        ((0, 9, 0), (0, 0, 0), "none"),
        ((30, 0, 0), (0, 0, 0), "none"),
    ],
)
def test_the_status_tells_whether_the_goal_is_reached(start, goal, status):
    path = navmesh_of(FLOOR, box((5, 5.4), (0, 3), (5, 5.4))).find_path(start, goal)
    assert path.status == status
    assert (len(path.points) == 0) == (status == "none")


def shortest_lengths(navmesh, starts, goals):
    """By brute force on a flat floor: the graph of all sight lines between the corners of its outline."""
    walls = navmesh.mesh.edges[navmesh.mesh.edges["neighbour"] == NONE]
    a, b = walls["start_x"] + 1j * walls["start_z"], walls["end_x"] + 1j * walls["end_z"]
    onward = (b - a) / abs(b - a)
    inward = 1j * (onward + onward[np.argmax(b[:, None] == a, axis=1)])
    ends = np.concatenate([starts, goals])
    points = np.concatenate([ends[:, 0] + 1j * ends[:, 2], b + 1e-5 * inward])
    p, q = points[:, None, None], points[None, :, None]

    def side(origin, to, point):
        return ((to - origin).conj() * (point - origin)).imag > 0

    is_blocked = ((side(p, q, a) != side(p, q, b)) & (side(a, b, p) != side(a, b, q))).any(axis=2)
    rows = np.arange(len(starts))
    return dijkstra(abs(p - q)[..., 0] * ~is_blocked, indices=rows)[rows, rows + len(starts)]


@pytest.mark.parametrize("seed", range(4))
def test_paths_are_within_a_hair_of_the_shortest(seed):
    rng = np.random.default_rng(seed)
    lows = rng.uniform((-18, 0, -18), (14, 0, 14), (14, 3))
    walls = [Box(low, np.add(low, (0.4, 3, rng.uniform(1, 12))), rng.uniform(0, 180)) for low in lows]
    navmesh = navmesh_of(FLOOR, *walls)
    starts, goals = random_pairs(navmesh, 40)
    paths, shortest = navmesh.find_paths(starts, goals), shortest_lengths(navmesh, starts, goals)
    assert (paths.complete == np.isfinite(shortest)).all()
    ratios = (paths.lengths / shortest)[paths.complete]
    assert ratios.min() > 0.9999 and ratios.mean() < 1.01 and ratios.max() < 1.15


@pytest.mark.parametrize("seed", range(40))
def test_paths_in_random_levels_pass_through_nothing(seed):
    level = random_level(seed)
    starts, goals = random_pairs(level.navmesh, 100)
    paths = level.navmesh.find_paths(starts, goals)
    assert is_clear(level, *segments(paths), lift=0.5).all()
    for start, goal, path in zip(starts, goals, paths, strict=True):
        assert np.allclose(path.points[0], start)
        assert np.allclose(path.points[-1], goal) == (path.status == "complete")
        assert path.length == pytest.approx(plan_length(path.points))
    assert (level.navmesh.find_paths(goals, starts).complete == paths.complete).all()


def stray(*corner):
    return TriangleMesh(np.add(corner, [(0.0, 0, 0), (0, 0, 9), (9, 0, 0)]), np.array([(0, 1, 2)], np.int32))


@pytest.mark.parametrize(
    ("shift", "extra"),
    [(96_000, []), (-9_600_000, []), (0, [stray(5, -90_000, 5)]), (0, [stray(900_000, 0, -900_000)])],
)
def test_distance_from_the_origin_and_stray_triangles_change_nothing(shift, extra):
    mesh, offset = solid(building(20), box((1, 4), (0, 1), (1, 3)).ramp("+x")), np.array([shift, 0, shift])
    near, far = NavMesh(mesh), navmesh_of(mesh._replace(vertices=mesh.vertices + offset), *extra)
    starts, goals = random_pairs(near, 300)
    expected, paths = near.find_paths(starts, goals), far.find_paths(starts + offset, goals + offset)
    assert (paths.complete == expected.complete).all()
    assert paths.lengths[paths.complete].mean() == pytest.approx(
        expected.lengths[paths.complete].mean(), 0.005
    )
    assert is_clear(Level(mesh), *(points - offset for points in segments(paths)), lift=0.5).all()


def test_a_batch_holds_the_same_paths_as_single_calls_however_long_they_are():
    walls = [box((x, x + 0.2), (0, 3), (-20, 17) if x % 4 else (-17, 20)) for x in range(-18, 19, 2)]
    navmesh = navmesh_of(FLOOR, *walls)
    starts, goals = np.linspace((-19, 0, -9), (-19, 0, 9), 20), np.linspace((19, 0, -9), (19, 0, 9), 20)
    paths = navmesh.find_paths(starts, goals)
    assert paths.complete.all() and paths.lengths.min() > 600
    for row in range(-len(paths), 0):
        assert np.array_equal(paths[row].points, navmesh.find_path(starts[row], goals[row]).points)
    with pytest.raises(IndexError):
        paths[len(paths)]


def test_a_path_outlives_its_navmesh_and_pickles_without_it():
    navmesh = navmesh_of(FLOOR, DECK, RAMP)
    path, expected = (navmesh.find_path((5, 0, 0), (5, 3, 0)) for _ in range(2))
    points = expected.points
    navmesh.update({FIXED: FLOOR.mesh()})
    saved = pickle.dumps(path)
    assert len(saved) < 1000
    assert np.array_equal(pickle.loads(saved).points, points)


def test_threads_can_ask_at_once():
    navmesh = NavMesh(building(40))
    starts, goals = random_pairs(navmesh, 3000)
    expected = navmesh.find_paths(starts, goals).lengths
    with ThreadPoolExecutor(4) as pool:
        for paths in pool.map(navmesh.find_paths, [starts] * 8, [goals] * 8):
            assert (paths.lengths == expected).all()


@needs_peer
@pytest.mark.parametrize("name", [*(pytest.param(name, marks=needs_shared) for name in OUTSIDE_LEVELS), None])
def test_what_detour_connects_is_connected_and_no_longer(name):
    level = Level(outside_level(name) if name else building(60, seed=5))
    starts, goals, lengths = connected_pairs(Recast(level.vertices, level.triangles), 1000, seed=7)
    paths = level.navmesh.find_paths(starts, goals)
    assert paths.complete.all()
    assert paths.lengths[paths.complete].mean() <= lengths[paths.complete].mean() * 1.0001
    assert is_clear(level, *segments(paths), lift=0.5).all()


@needs_peer
@needs_shared
@pytest.mark.parametrize(("name", "scale"), [("dungeon.gltf", 1), ("test_ctf.obj", 0.125), ("cafe.dae", 1)])
def test_every_pair_that_detour_connects_on_further_levels_is_connected(name, scale):
    mesh = solid_mesh(SHARED / "data" / "more" / name, scale)
    starts, goals, _ = connected_pairs(Recast(*mesh), 3000)
    assert NavMesh(mesh).find_paths(starts, goals).complete.all()


@needs_shared
def test_paths_on_a_real_map_are_close_to_the_known_shortest():
    mesh, starts, goals, shortest = iron_harvest()
    paths = NavMesh(mesh, BakeSettings(agent_radius=0)).find_paths(starts, goals)
    excess = paths.lengths / shortest - 1
    assert paths.complete.all() and excess.min() > -0.02 and excess.mean() < 0.005 and excess.max() < 0.08


@pytest.mark.parametrize("seed", range(40))
def test_a_search_always_finds_a_goal_in_its_own_region(seed):
    navmesh = random_level(seed).navmesh
    starts, goals = random_pairs(navmesh, 10_000)
    start_regions, goal_regions = (
        navmesh.graph.polygons["region"][navmesh.locate(ends)[1]] for ends in (starts, goals)
    )
    assert (navmesh.find_paths(starts, goals).complete == (start_regions == goal_regions)).all()
