"""Paths against Detour and pynavmesh, and what the other navmesh queries cost."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building, solid_mesh
from benchmarks.peer import Recast, peer_missing
from benchmarks.report import Row, best_time, duration, versus
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.shapes import Box
from guard3d.navigation.layout import Door
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.settings import BakeSettings


def outside_level(name: str) -> TriangleMesh:
    return solid_mesh(SHARED / "data" / "levels" / name, OUTSIDE_LEVELS[name])


def iron_harvest() -> tuple[TriangleMesh, np.ndarray, np.ndarray, np.ndarray]:
    """A map's floor for an agent of no width, starts and goals on it, and the least length between each."""
    folder = SHARED / "data" / "iron_harvest"
    rows = np.loadtxt(folder / "queries.csv", delimiter=",", skiprows=1)
    starts, goals = (np.insert(rows[:, first : first + 2], 1, 0, axis=1) for first in (0, 2))
    return solid_mesh(folder / "floor.obj"), starts, goals, rows[:, 4]


def connected_pairs(peer: Recast, wanted: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Random starts and goals in Recast's largest region, and the length of Detour's path between each."""
    rng = np.random.default_rng(seed)
    points = peer.random_points(1000, rng)
    reached = [peer.path_lengths(np.tile(hub, (200, 1)), points[:200]) >= 0 for hub in points[:20]]
    hub = points[np.argmax(np.sum(reached, axis=1))]
    points = points[peer.path_lengths(np.tile(hub, (len(points), 1)), points) >= 0].astype(float)
    starts, goals = points[rng.integers(len(points), size=(2, wanted))]
    lengths = peer.path_lengths(starts, goals)
    return starts[lengths >= 0], goals[lengths >= 0], lengths[lengths >= 0]


def measure(quick: bool) -> Iterator[Row]:
    sizes = (100,) if quick else (100, 300)
    if not peer_missing():
        levels = {name: outside_level(name) for name in OUTSIDE_LEVELS if (SHARED / "data").is_dir()}
        for name, mesh in (levels | {f"{size} m building": building(size) for size in sizes}).items():
            yield from _against_peers(name, mesh, 500 if quick else 2000, name in levels)
        if levels:
            yield from _against_the_optimum()
    for size in sizes:
        yield from _other_calls(size)


def _against_peers(name: str, mesh: TriangleMesh, pairs: int, is_small: bool) -> Iterator[Row]:
    navmesh, peer = NavMesh(mesh), Recast(*mesh)
    starts, goals, lengths = connected_pairs(peer, pairs)
    paths = navmesh.find_paths(starts, goals)
    ours, detour = (
        best_time(partial(find, starts, goals)) / len(starts)
        for find in (navmesh.find_paths, peer.path_lengths)
    )
    yield versus(f"find_paths, a path, {name} (Detour)", ours, detour)
    ours, detour = paths.lengths[paths.complete].mean(), lengths[paths.complete].mean()
    yield Row(
        f"Mean path length, {name} (Detour)", f"{ours:.2f} m", f"{detour:.2f} m", f"{ours / detour:.3f}"
    )
    yield Row(f"Pairs connected, {name} (Detour)", f"{paths.complete.mean():.1%}", "100%")
    if is_small and find_spec("pathfinder"):
        ends = list(zip(map(tuple, starts[:300].tolist()), map(tuple, goals[:300].tolist()), strict=True))
        search_path = _pynavmesh(peer)
        ends = [pair for pair in ends if search_path(*pair)]
        theirs = _time_each(search_path, ends)
        yield versus(f"One find_path, {name} (pynavmesh)", _time_each(navmesh.find_path, ends), theirs)
        ours = _time_each(lambda start, goal: navmesh.find_path(start, goal).points, ends)
        yield versus(
            f"One find_path and its points on the floor, {name} (pynavmesh, corners only)", ours, theirs
        )


def _against_the_optimum() -> Iterator[Row]:
    mesh, starts, goals, shortest = iron_harvest()
    navmesh, peer = NavMesh(mesh, BakeSettings(agent_radius=0)), Recast(*mesh, agent_radius=0)
    ours, detour = (
        best_time(partial(find, starts, goals)) / len(starts)
        for find in (navmesh.find_paths, peer.path_lengths)
    )
    yield versus("find_paths, a path, Iron Harvest (Detour)", ours, detour)
    lengths = navmesh.find_paths(starts, goals).lengths, peer.path_lengths(starts, goals)
    excess = [(each / shortest - 1)[each >= 0] for each in lengths]
    for work, figure in (
        ("Mean excess", lambda each: f"{each.mean():.2%}"),
        ("Worst excess", lambda each: f"{each.max():.1%}"),
        ("Paths with more than 2%", lambda each: f"{np.count_nonzero(each > 0.02)} of {len(each):,}"),
    ):
        yield Row(f"{work} over the shortest, Iron Harvest (Detour)", *map(figure, excess))


def _time_each(call: Callable[..., object], arguments: list[tuple]) -> float:
    def run() -> None:
        for each in arguments:
            call(*each)

    return best_time(run) / len(arguments)


def _pynavmesh(peer: Recast) -> Callable[..., list]:
    """Its search, on Recast's polygons, so that it is spared its own baker."""
    from pathfinder import PathFinder

    vertices, corners = np.unique(peer.polygons().reshape(-1, 3), axis=0, return_inverse=True)
    polygons = [list(dict.fromkeys(polygon)) for polygon in corners.reshape(-1, 6).tolist()]
    return PathFinder(list(map(tuple, vertices.tolist())), polygons).search_path


def _other_calls(size: int) -> Iterator[Row]:
    mesh, where = building(size), f"{size} m building"
    door = Box((9.9, 0, 0), (10.1, 2, 10))
    navmesh = NavMesh(mesh, parts={0: Door(door)})
    points = navmesh.random_points(1000, 0)
    far_goal = size * 2, 0, size / 2
    calls = {
        "Open or close a door": lambda turn: navmesh.set_door(0, turn % 2 == 0, False),
        "Lock or unlock a door": lambda turn: navmesh.set_door(0, False, turn % 2 == 0),
        "snap, one point": lambda turn: navmesh.snap(points[turn]),
        "snap, 1,000 points": lambda turn: navmesh.snap(points),
        "move": lambda turn: navmesh.move(points[turn], (0.05, 0, 0.02)),
        "find_path to a goal off the level": lambda turn: navmesh.find_path(points[turn], far_goal),
        "walking_distances, 15 m, 1,000 points": lambda turn: navmesh.walking_distances(
            points[turn], points, 15
        ),
    }
    for work, call in calls.items():
        yield Row(f"{work}, {where}", duration(_time_each(call, [(turn,) for turn in range(100)])))
    spacings = iter((1.0, 1.001, 1.002))  # a grid is kept, so each run needs its own
    yield Row(f"floor_grid, 1 m, {where}", duration(best_time(lambda: navmesh.floor_grid(next(spacings)), 3)))
