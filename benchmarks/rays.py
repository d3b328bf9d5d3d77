"""Rays against Bullet's."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
from panda3d.core import Point3

from benchmarks.levels import ROOM, building, scattered_doors
from benchmarks.report import Row, best_time, duration, versus
from guard3d.geometry.bullet import bullet_world
from guard3d.level.level import Level

SIGHT_RANGE = 12.0


def measure(quick: bool) -> Iterator[Row]:
    for size in (100,) if quick else (100, 300):
        yield from _rays(size, 20_000 if quick else 100_000)
    yield from _small_calls()
    yield _swinging_doors()


def _sight_lines(size: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """From an eye anywhere in the building to a head within sight range of it."""
    rng = np.random.default_rng(0)
    eyes = rng.uniform((0, 1.6, 0), (size, 1.6, size), (count, 3))
    angles, reach = rng.uniform(0, 2 * np.pi, count), SIGHT_RANGE * np.sqrt(rng.random(count))
    drop = rng.choice([0, -0.7], count)
    return eyes, eyes + np.column_stack([reach * np.cos(angles), drop, reach * np.sin(angles)])


def _per_call(call: Callable[[], Any], calls: int = 5000) -> float:
    return best_time(lambda: [call() for _ in range(calls)]) / calls


def _rays(size: float, count: int) -> Iterator[Row]:
    level, (eyes, heads) = Level(building(size)), _sight_lines(size, count)
    # Bullet's points are made beforehand, so it is timed on its calls alone.
    starts, ends = ([Point3(*row) for row in points.tolist()] for points in (eyes, heads))
    for doors in (0, round(2 * (size / ROOM) ** 2)):
        scattered_doors(level, size, doors)
        vertices, triangles = level.sight_mesh()
        world = bullet_world(vertices.astype(np.float32), triangles)

        def ask_bullet(world: Any = world) -> list[bool]:
            return [hit.has_hit() for hit in map(world.ray_test_closest, starts, ends)]

        if np.mean(level.line_of_sight(eyes, heads) == ask_bullet()) > 0.001:
            raise AssertionError("we and Bullet disagree on which lines are blocked")
        work = f"Batched line_of_sight, {size} m building{f' with {doors:,} doors' if doors else ''}, a ray"
        ours = best_time(lambda: level.line_of_sight(eyes, heads))
        yield versus(f"{work} (Bullet)", ours / count, best_time(ask_bullet, 3) / count)


def _small_calls() -> Iterator[Row]:
    level, (eyes, heads) = Level(building(100)), _sight_lines(100, 4)
    eye, head = tuple(eyes[0].tolist()), tuple(heads[0].tolist())
    yield Row("One line_of_sight call", duration(_per_call(lambda: level.line_of_sight(eye, head))))
    yield Row("clear_lines, 4 lines", duration(_per_call(lambda: level.clear_lines(eyes, heads))))


def _swinging_doors() -> Row:
    level = Level(building(100))
    doors = cycle(scattered_doors(level, 100, 500))
    level.navmesh.snap((1, 0, 1))

    def swing_door() -> None:
        door = next(doors)
        door.is_open = not door.is_open
        level.line_of_sight((51, 1.6, 51), (59, 0.9, 59))

    return Row("Open or close one of 500 doors, then look", duration(_per_call(swing_door)))
