"""Baking a navmesh against Recast, and rebaking after a crate moves."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.levels import OUTSIDE_LEVELS, SHARED, building
from benchmarks.peer import Recast, peer_missing
from benchmarks.report import Row, best_time, duration, versus
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.model_files import read_model
from guard3d.level.level import Level
from guard3d.navigation.navmesh import NavMesh

MOVES = 100


def measure(quick: bool) -> Iterator[Row]:
    levels = {f"{size} m building": building(size) for size in ((100,) if quick else (100, 300))}
    if (SHARED / "data").is_dir():
        for name, scale in OUTSIDE_LEVELS.items():
            levels[name] = read_model(SHARED / "data" / "levels" / name, scale)
    for name, mesh in levels.items():
        NavMesh(mesh)  # compiles
        peer = None if peer_missing() else best_time(partial(Recast, *mesh), 3)
        for what, clock in (("CPU time", time.process_time), ("elapsed", time.perf_counter)):
            work, ours = (
                f"Bake {name}, ready for queries: {what}",
                best_time(partial(NavMesh, mesh), 5, clock),
            )
            yield Row(work, duration(ours)) if peer is None else versus(work, ours, peer)
    yield _move_a_crate(levels["100 m building"])


def _move_a_crate(mesh: TriangleMesh) -> Row:
    """The mean of one-metre pushes in rooms all over the level, rays and search tables included."""
    level = Level(mesh)
    crate = level.add_box((0, 0, 0), (1.2, 1, 1.2))
    total = 0.0
    for x, z in np.random.default_rng(0).uniform(2, 97, (MOVES, 2)):
        crate.move_to((x, 0.5, z))
        _query(level)
        ends = iter([(x + 1, 0.5, z), (x, 0.5, z), (x + 1, 0.5, z)])
        total += best_time(lambda ends=ends: (crate.move_to(next(ends)), _query(level)), 3)
    move, bake = total / MOVES, best_time(lambda: _query(Level(mesh)))
    return Row(
        "Move a crate in the 100 m building",
        duration(move),
        f"{duration(bake)} (our bake)",
        f"{bake / move:.1f}x",
    )


def _query(level: Level) -> None:
    level.navmesh.find_path((1, 0, 1), (9, 0, 9))
    level.line_of_sight((1, 1, 1), (9, 1, 9))
