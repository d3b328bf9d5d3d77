"""The whole tick (sense, decide, act) against DetourCrowd's movement alone.

`python -m benchmarks.tick FILE.png` saves the plot of cost against guards.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from benchmarks.levels import building
from benchmarks.peer import Recast, peer_missing
from benchmarks.report import Row, duration, versus
from benchmarks.soak import connected_points
from guard3d import GuardConfig, Level, World
from guard3d.arrays import Floats

RESTLESS = GuardConfig(waypoint_wait=0)  # DetourCrowd's agents do not pause either
LAPS_OF_A_ROOM = np.array([(51.5, 0, 51.5), (58.5, 0, 51.5), (58.5, 0, 58.5), (51.5, 0, 58.5)] * 8)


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


def _tick_times(world: World, ticks: int, before_each: Callable[[], None] = lambda: None) -> Floats:
    """Each tick's time. A run repeats exactly, so the least of three drops only the machine's hiccups."""
    times, saved = np.empty((3, ticks)), world.snapshot()
    for run in times:
        world.restore(saved)
        for tick in range(ticks):
            before_each()
            start = time.thread_time()
            world.step()
            run[tick] = time.thread_time() - start
    return times.min(axis=0)


def chase(seconds: int, track: Floats) -> tuple[float, float]:
    """For 1,000 guards: the median tick on patrol, and the 99th percentile once all chase one runner."""
    world = patrolling(100, 1000)
    patrol = np.median(_tick_times(world, 600))
    world.set_config_values("hearing_range", 1000)
    corners = np.vstack([world.level.navmesh.find_path(a, b).points for a, b in pairwise(track)])
    travelled = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    runner, start = world.targets[0], world.time

    def run() -> None:
        runner.position = [np.interp(3 * (world.time - start), travelled, axis) for axis in corners.T]
        runner.make_noise(1)

    times = _tick_times(world, 60 * seconds, run)
    assert set(world.states) <= {"chase", "attack"}
    return float(patrol), float(np.percentile(times, 99))


def measure(quick: bool) -> Iterator[Row]:
    if not peer_missing():
        crowds = (
            [(30, 4, 60), (100, 1000, 10)] if quick else [(30, 4, 300), (100, 1000, 120), (300, 10_000, 60)]
        )
        for size, guards, seconds in crowds:
            ticks, reached = race(size, guards, seconds)
            yield versus(f"Tick, {guards:,} guards, {size} m building", *ticks)
            yield Row(f"Waypoints reached in those {seconds} s", *(f"{count:,.0f}" for count in reached))
    for name, track in ("through the building", _routes(100, 20)[:, 0]), ("round one room", LAPS_OF_A_ROOM):
        patrol, worst = chase(10 if quick else 60, track)
        work = f"1,000 guards chase a target {name}: 99th percentile tick, against the median on patrol"
        yield Row(work, duration(worst), duration(patrol), f"{worst / patrol:.1f}x as long")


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
