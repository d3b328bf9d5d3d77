"""Baking a navmesh against Recast."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from math import inf
from unittest.mock import patch

import numpy as np

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building, solid_mesh
from benchmarks.peer import Recast, peer_missing
from benchmarks.report import Row, best_time, duration, versus
from guard3d.geometry.mesh import TriangleMesh, as_mesh, join
from guard3d.level.level import Level

SECONDS_A_LEVEL = 1.5


def measure(quick: bool) -> Iterator[Row]:
    levels = {f"{size} m building": building(size) for size in ((100,) if quick else (20, 100, 300))}
    if (SHARED / "data").is_dir():
        for name, scale in OUTSIDE_LEVELS.items():
            levels[name] = solid_mesh(SHARED / "data" / "levels" / name, scale)
    if not quick:
        levels["a 100 m terrain of 1,000,000 triangles"] = _terrain(707)
        levels["a 30 m building with 200 balls of 512 triangles"] = _clutter(200)
        levels["500 triangles that cross in a 50 m cube"] = _tangle(500)
    _make_ready(building(10))  # compiles
    for name, mesh in levels.items():
        yield from _against_recast(name, mesh)
    if not quick:
        with _one_core():
            low, high = (best_time(partial(_make_ready, _storeys(storeys)), 3) for storeys in (6, 60))
        yield Row(
            "Bake 60 storeys", duration(high), f"{duration(low)} (6 storeys)", f"{high / low:.1f}x the time"
        )


def _against_recast(name: str, mesh: TriangleMesh) -> Iterator[Row]:
    """The three take turns, so that a busy spell slows them alike."""
    bake, ours, peer = partial(_make_ready, mesh), {"one core": inf, "all cores": inf}, inf
    deadline = time.process_time() + SECONDS_A_LEVEL
    for turn in count():
        if turn >= 2 and time.process_time() > deadline:
            break
        with _one_core():
            ours["one core"] = min(ours["one core"], best_time(bake, 2))
        ours["all cores"] = min(ours["all cores"], best_time(bake, 1, time.perf_counter))
        if not peer_missing():
            peer = min(peer, best_time(partial(Recast, *mesh), 2))
    for cores, seconds in ours.items():
        work = f"Bake {name}, ready for queries, {cores}"
        yield Row(work, duration(seconds)) if peer_missing() else versus(work, seconds, peer)


def _one_core() -> AbstractContextManager:
    """The baker then starts no threads. Embree's own still count, as CPU time."""
    return patch("os.cpu_count", lambda: 1)


def _make_ready(mesh: TriangleMesh) -> None:
    level = Level.from_triangles(*mesh)
    level.navmesh.snap((1, 0, 1))
    _query(level)


def _sheet(squares: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two coordinates, from 0 to 1, of the points of a square grid, and its triangles."""
    side = squares + 1
    u, v = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j].reshape(2, -1)
    corners = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return u, v, (corners + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3)


def _terrain(squares: int) -> TriangleMesh:
    u, v, triangles = _sheet(squares)
    heights = 2 * np.sin(14 * u) * np.cos(11 * v) + 0.2 * np.sin(77 * u + 48 * v)
    return as_mesh(np.column_stack([100 * u, heights, 100 * v]), triangles)


def _clutter(balls: int) -> TriangleMesh:
    u, v, triangles = _sheet(16)
    girth = np.sin(np.pi * v)
    ball = np.column_stack([np.cos(2 * np.pi * u) * girth, -np.cos(np.pi * v), np.sin(2 * np.pi * u) * girth])
    places = np.random.default_rng(0).uniform((0, 0, 0.15), (30, 30, 0.6), (balls, 3))
    return join([building(30), *(as_mesh(ball * radius + (x, 0.3, z), triangles) for x, z, radius in places)])


def _tangle(triangles: int) -> TriangleMesh:
    corners = np.random.default_rng(0).uniform(0, 50, (3 * triangles, 3))
    return as_mesh(corners, np.arange(len(corners)).reshape(-1, 3))


def _storeys(storeys: int) -> TriangleMesh:
    vertices, triangles = building(30)
    return join(
        TriangleMesh(vertices + np.array([0, 3.2 * storey, 0]), triangles) for storey in range(storeys)
    )


def _query(level: Level) -> None:
    level.navmesh.find_path((1, 0, 1), (9, 0, 9))
    level.line_of_sight((1, 1, 1), (9, 1, 9))
