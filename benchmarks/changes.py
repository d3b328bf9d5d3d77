"""What changes to a baked level cost, on small levels and large ones."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from benchmarks.levels import building, scattered_doors
from benchmarks.report import Row, best_time, duration
from guard3d import Level, World

GUARDS = 20  # in the rooms round the crate, so that it changes their paths


def measure(quick: bool) -> Iterator[Row]:
    for size in (100,) if quick else (100, 300, 1000):
        level, where = Level(building(size)), f"{size:,} m building"
        yield from _with_guards(level, size, where)
        yield from _doors(level, size, where, (50,) if quick else (50, 500))
    yield _wing(100 if quick else 300)


def _each(work: str, call: Callable[[], Any], calls: int) -> Row:
    times = []
    for _ in range(calls):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    median, worst = np.percentile(times, (50, 99))
    return Row(work, f"{duration(median)}; 99th percentile {duration(worst)}")


def _with_guards(level: Level, size: float, where: str) -> Iterator[Row]:
    rng, middle = np.random.default_rng(2), np.array([size / 2, 0, size / 2])
    crate = level.add_box(middle + np.array([4, 0, 7]), middle + np.array([5.2, 1, 8.2]))
    door = level.add_door(middle + np.array([-0.1, 0, 0]), middle + np.array([0.1, 2.2, 10]))
    world = World(level)
    rooms = rng.integers(-3, 3, (2 * GUARDS, 3)) * (10, 0, 10)
    world.add_guards((middle + rooms + (1, 0, 1)).reshape(GUARDS, 2, 3))
    world.add_target(middle + np.array([0, 50, 0]))
    world.run(1)
    places = cycle(np.add(crate.box.centre, np.cumsum(rng.uniform((-1, 0, -1), (1, 0, 1), (200, 3)), axis=0)))

    def push_crate() -> None:
        crate.move_to(next(places))
        world.step()

    def turn_key() -> None:
        door.locked = not door.locked
        world.step()

    yield _each(f"Move a crate, and the tick after it, {GUARDS} guards, {where}", push_crate, 200)
    yield _each(f"Lock or unlock a door, and the tick after it, {where}", turn_key, 200)

    for low, high in (((0, 0, -0.2), (10, 3, 0.2)), ((0, 0, 9.8), (10, 3, 10.2))):
        level.add_box(middle + low, middle + high)
        level.add_box(middle + low[::-1], middle + high[::-1])
    runner = world.add_guard([(1, 0, 1)])
    world.run(1)
    for work, goal in (("a sealed room", middle + 1), ("the far corner", (size - 1, 0, size - 1))):
        goals = cycle([np.multiply(goal, (1, 0, 1)), (1, 0, 1)])

        def send(goals: Iterator[Any] = goals) -> None:
            runner.route = [next(goals)]
            world.step()

        yield _each(f"A tick in which a guard is sent to {work}, or back, {where}", send, 200)


def _doors(level: Level, size: float, where: str, counts: tuple[int, ...]) -> Iterator[Row]:
    for count in counts:
        start, doors = time.process_time(), scattered_doors(level, size, count)
        yield Row(
            f"Add {count} doors one by one, each, {where}", duration((time.process_time() - start) / count)
        )
        with level.editing():
            for door in doors:
                door.remove()


def _wing(size: float) -> Row:
    mesh, (vertices, triangles) = building(size), building(40, seed=1)
    vertices = vertices + np.array([size, 0, 100 * (size > 100)])
    start, goal = vertices.min(axis=0) + np.array([[1, 0.2, 1], [39, 0.2, 39]])

    def make_ready(level: Level) -> Level:
        level.navmesh.snap(start)
        level.navmesh.find_path(start, goal)
        level.line_of_sight(start + 1, goal + 1)
        return level

    def add_wing(level: Level) -> None:
        level.add_mesh(vertices, triangles)
        make_ready(level)

    levels: list[Level] = []
    bake = best_time(lambda: levels.append(make_ready(Level(mesh))), 3)
    wing = min(best_time(partial(add_wing, level), 1) for level in levels)
    work = f"Add a 40 m wing to the {size} m building, up to the first snap, path and ray (its whole bake)"
    return Row(work, duration(wing), duration(bake), f"1/{bake / wing:.0f}")
