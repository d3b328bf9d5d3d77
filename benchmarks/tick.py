"""The tick of guards on patrol, in crowds of several sizes, against DetourCrowd's movement alone.

`python -m benchmarks.tick FILE.png` saves the plot of cost against guards.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from benchmarks.levels import building
from benchmarks.peer import Recast, peer_missing
from benchmarks.report import Row, versus
from benchmarks.soak import connected_points
from guard3d import GuardConfig, Level, World
from guard3d.arrays import Floats

RESTLESS = GuardConfig(waypoint_wait=0)  # DetourCrowd's agents do not pause either


@cache
def _level(size: float) -> Level:
    return Level(building(size))


def _routes(size: float, guards: int) -> Floats:
    return connected_points(_level(size), 2 * guards, np.random.default_rng(0)).reshape(guards, 2, 3)


def patrolling(size: float, guards: int) -> World:
    """Guards walking to and fro, and a target on the roof: sensed every tick, and never seen."""
    world = World(_level(size))
    world.add_guards(_routes(size, guards), config=RESTLESS)
    world.add_target((size / 2, 50, size / 2))
    return world


def _walk(world: World, ticks: int) -> int:
    """Returns the number of waypoints reached."""
    step, reached = world.step, 0
    for _ in range(ticks):
        for event in step():
            reached += event.kind == "waypoint"
    return reached


def _timed(work: Callable[[int], int], ticks: int) -> tuple[float, int]:
    start = time.thread_time()
    reached = work(ticks)
    return (time.thread_time() - start) / ticks, reached


def race(size: float, guards: int, seconds: int) -> tuple[Floats, Floats]:
    """The mean tick and the waypoints reached, ours then DetourCrowd's, over the same routes and time.

    The two take turns a second at a time, so that a busy machine slows both. The first planning counts.
    """
    _walk(patrolling(size, 1), 2)  # load the kernels
    world, peer = patrolling(size, guards), Recast(*building(size))
    peer.start_crowd(_routes(size, guards))
    turns = np.array(
        [(_timed(lambda n: _walk(world, n), 60), _timed(peer.run_crowd, 60)) for _ in range(seconds)]
    )
    return turns.mean(axis=0)[:, 0], turns.sum(axis=0)[:, 1]


def measure(quick: bool) -> Iterator[Row]:
    if not peer_missing():
        crowds = (
            [(30, 4, 60), (100, 1000, 10)] if quick else [(30, 4, 300), (100, 1000, 120), (300, 10_000, 60)]
        )
        for size, guards, seconds in crowds:
            ticks, reached = race(size, guards, seconds)
            yield versus(f"Tick, {guards:,} guards, {size} m building", *ticks)
            yield Row(f"Waypoints reached in those {seconds} s", *(f"{count:,.0f}" for count in reached))


def save_plot(path: str) -> None:
    from matplotlib.figure import Figure

    sizes = {4: 30, 10: 30, 30: 30, 100: 30, 300: 60, 1000: 100, 3000: 170, 10_000: 300}
    ticks = np.array([race(size, guards, 30)[0] for guards, size in sizes.items()]) * 1e3
    figure = Figure((6.4, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.loglog(list(sizes), ticks[:, 1], "s-", color="grey", label="DetourCrowd: movement alone")
    axes.loglog(list(sizes), ticks[:, 0], "o-", label="guard3d: sense, decide and act")
    axes.axhline(1000 / 60, linestyle=":", color="black", label="a frame at 60 Hz")
    axes.set(xlabel="guards", ylabel="mean tick (ms)")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


if __name__ == "__main__":
    save_plot(sys.argv[1])
