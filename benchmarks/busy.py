"""The tick when the alarm goes off: intruders run through the building, and every guard may give chase.

Each figure is set against DetourCrowd's mean tick for as many agents, which is movement alone.
"""

import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchmarks.levels import building, doorways
from benchmarks.peer import Recast
from benchmarks.report import Row, duration
from benchmarks.soak import connected_points
from guard3d import CLASSIC, STEALTH, Brain, Level, World
from guard3d.arrays import Floats

SPEED, NOISE_EVERY = 4.5, 20  # an intruder's metres a second, and its ticks between noises
Script = Callable[
    [World], object
]  # called before each tick. It says whether it changed the level, which is timed apart


@cache
def routes(size: float, guards: int) -> Floats:
    return connected_points(Level(building(size)), 2 * guards, np.random.default_rng(0)).reshape(guards, 2, 3)


def staffed(size: float, guards: int, brain: Brain, is_furnished: bool) -> World:
    """Guards walking to and fro, with no pause, since DetourCrowd's agents make none.

    A furnished world has a lamp in each room, a door in every third doorway, a zone, a camera and a clue for
    every 50 guards, heads that turn, and a rifle for one guard in ten.
    """
    world, patrols = World(level := Level(building(size))), routes(size, guards)
    if not is_furnished:
        world.add_guards(patrols, brain=brain, waypoint_wait=0)
        return world
    with level.editing():
        for x, z in np.ndindex(round(size / 10), round(size / 10)):
            level.add_lamp((10 * x + 5, 2.8, 10 * z + 5))
        for box in doorways(size)[::3]:
            level.add_door(box.low, box.high)
        level.add_zone((0, 0, 0), (size / 2, 3, size / 2), allowed=["guards"])
    rifles = guards // 10
    world.add_guards(patrols[rifles:], brain=brain, waypoint_wait=0, head_turn=60)
    world.add_guards(
        patrols[:rifles], brain=brain, waypoint_wait=0, head_turn=60, attack_range=10, keep_distance=5
    )
    for camera, clue in patrols[::50]:
        world.add_camera(np.add(camera, (0, 2.8, 0)), pan=120)
        world.add_clue(clue)
    return world


def intruders(count: int, seconds: float, world: World) -> Script:
    """Each runs by the shortest way from one random place to the next."""
    runners = []
    for number in range(count):
        places = connected_points(world.level, 40, np.random.default_rng([1, number]))
        corners = np.vstack([world.level.navmesh.find_path(a, b).points for a, b in pairwise(places)])
        travelled = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
        ticks = SPEED * world.dt * np.arange(60 * seconds + 1)
        track = list(zip(*(np.interp(ticks, travelled, axis).tolist() for axis in corners.T), strict=True))
        runners.append((world.add_target(track[0], top_speed=SPEED), track, number * NOISE_EVERY // count))

    def run(world: World) -> None:
        tick = world.tick
        for target, track, phase in runners:
            target.position = track[tick]
            if tick % NOISE_EVERY == phase:
                target.make_noise()

    return run


def mass_search(size: float, is_meddled_with: bool, world: World) -> Script:
    """Every guard is told of one target, which is then gone. A crate may move, and a door be locked."""
    for field, value in {"hearing": "radius", "hearing_range": 1000, "shout_range": 1000}.items():
        world.set_config_values(field, value)
    places, level = routes(size, 100)[:, 1].tolist(), world.level
    player, crate = world.add_target(world.positions[0]), level.add_box((1, 0, 1), (2, 1, 2))
    door = level.add_door(doorways(size)[1].low, doorways(size)[1].high)

    def run(world: World) -> bool:
        player.enabled = world.tick < 30
        if is_meddled_with and world.tick % 60 == 45:
            crate.move_to(np.add(places[world.tick // 60 % len(places)], (0, 0.5, 0)))
        elif is_meddled_with and world.tick % 60 == 15:
            door.change(is_open=False, locked=not door.locked)
        return is_meddled_with and world.tick % 30 == 15

    return run


class Result(NamedTuple):
    mean: float  # seconds for a tick
    peer: float  # DetourCrowd's
    worst: float
    states: Counter[str]  # the mean number of guards in each
    changes: Floats  # seconds for each call that changed the level, with the tick after it

    def rows(self, work: str) -> Iterator[Row]:
        mean, worst = self.mean, self.worst
        yield Row(work, duration(mean), duration(self.peer), f"{self.peer / mean:.1f}x")
        busy = ", ".join(
            f"{count:.0f} in {state}" for state, count in self.states.most_common() if count >= 0.5
        )
        yield Row(
            f"{work}: the worst tick ({busy})",
            duration(worst),
            duration(self.peer),
            f"{worst / self.peer:.2f} of it",
        )
        if len(self.changes):
            worst = self.changes.max()
            yield Row(
                f"{work}: the longest such call, with the tick after it",
                duration(worst),
                duration(self.peer),
                f"{worst / self.peer:.2f} of it",
            )


def race(begin: Callable[[], World], direct: Callable[[World], Script], size: float, seconds: int) -> Result:
    """The two take turns a second at a time, so that a busy machine slows both. The first planning counts.

    A run repeats exactly, so taking the least of three times drops only the machine's hiccups. That is done
    for each second of both, and for each tick when looking for the worst.
    """
    peer, clock, repeats = Recast(*building(size)), time.thread_time, 3
    ours, theirs, states = np.empty((repeats, seconds, 60)), np.empty((repeats, seconds)), Counter[str]()
    changes: list[list[float]] = [[] for _ in range(repeats)]
    for repeat in range(repeats):
        script = direct(world := begin())
        peer.start_crowd(routes(size, len(world.guards)))
        for second in range(seconds):
            for tick in range(60):
                start = clock()
                has_changed = script(world)
                begun = clock() if has_changed else start
                world.step()
                ours[repeat, second, tick] = (end := clock()) - begun
                if has_changed:
                    changes[repeat].append(end - start)
            start = clock()
            peer.run_crowd(60)
            theirs[repeat, second] = (clock() - start) / 60
            states.update(world.states)
    mean_states = Counter({state: count / (repeats * seconds) for state, count in states.items()})
    means = (float(times.min(axis=0).mean()) for times in (ours.mean(axis=2), theirs))
    return Result(*means, float(ours.min(axis=0).max()), mean_states, np.min(changes, axis=0))


def cost_of_a_search(size: float) -> tuple[float, int]:
    """The seconds and the peak bytes for five guards to search for 20 s, while a crate moves every second."""
    world, middle = World(Level(building(size))), np.array((size // 20 * 10 + 1, 0, size // 20 * 10 + 1))
    crate, times = world.level.add_box(np.add(middle, (2, 0, 0)), np.add(middle, (3, 1, 1))), []
    guards = world.add_guards([[np.add(middle, (0, 0, gap))] for gap in range(5)], brain=STEALTH)
    for is_traced in (False, False, False, True):
        world.restart()
        if is_traced:
            tracemalloc.start()
        start = time.thread_time()
        for guard in guards:
            guard.alert(middle)
        for second in range(20):
            world.run(1)
            crate.move_to(np.add(middle, (2.5 + second % 2, 0.5, 0.5)))
        times.append(time.thread_time() - start)
        assert set(world.states) == {"search"}
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def measure(quick: bool) -> Iterator[Row]:
    size, guards, seconds = 100, 1000, 10 if quick else 60
    for is_furnished, count in ((True, 8), (False, 8), (False, 1), (False, 0)):
        for brain in (CLASSIC, STEALTH):
            begin, direct = (
                partial(staffed, size, guards, brain, is_furnished),
                partial(intruders, count, seconds),
            )
            work = f"{guards:,} {brain.name.upper()} guards, {count} intruders{', furnished' * is_furnished}"
            yield from race(begin, direct, size, seconds).rows(work)
    for is_meddled_with in (False, True):
        begin, direct = (
            partial(staffed, size, guards, STEALTH, False),
            partial(mass_search, size, is_meddled_with),
        )
        work = f"{guards:,} STEALTH guards lose one target{', a crate and a door change' * is_meddled_with}"
        yield from race(begin, direct, size, min(seconds, 30)).rows(work)
    large = 300 if quick else 1000
    (small_time, small_peak), (large_time, large_peak) = cost_of_a_search(100), cost_of_a_search(large)
    work = f"A search in a {large:,} m building, against a 100 m one"
    yield Row(
        f"{work}: time", duration(large_time), duration(small_time), f"{large_time / small_time:.2f} of it"
    )
    megabytes = (f"{each / 1e6:.1f} MB" for each in (large_peak, small_peak))
    yield Row(f"{work}: peak memory", *megabytes, f"{large_peak / small_peak:.2f} of it")
