"""The cost of the everyday calls, in a small world and a large one."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.levels import building
from benchmarks.report import Row, best_time, duration
from guard3d import CLASSIC, Level, VisionSensor, World


def everyday_calls(size: float, count: int) -> dict[str, float]:
    level = Level(building(size))
    floor = level.navmesh.random_points(3 * count + 20, 0)
    routes = floor[floor[:, 1] == 0][: 2 * count].reshape(count, 2, 3)
    world, sensor, rehearsal = World(level), VisionSensor(level), CLASSIC.rehearse()
    guard, player = world.add_guards(routes)[0], world.add_target((0, -50, 0))
    world.run(2)
    snapshot, here, ahead = world.snapshot(), guard.position, guard.position + guard.facing
    save = world.save_state()
    calls: dict[str, tuple[Callable[[], Any], int]] = {
        "`guard.position`": (lambda: guard.position, 1000),
        "`guard.state`": (lambda: guard.state, 1000),
        "`guard.field_of_view = 100`": (lambda: setattr(guard, "field_of_view", 100), 100),
        "`guard.look(point)`": (lambda: guard.look(ahead), 100),
        "`guard.move_to(point)`": (lambda: guard.move_to(here), 100),
        "`player.position = point`": (lambda: setattr(player, "position", (0, -50, 0)), 1000),
        "`sensor.can_see`": (lambda: sensor.can_see(here, (1, 0, 0), (here[0] + 1, 0, here[2])), 100),
        "`sensor.can_hear`": (lambda: sensor.can_hear(here, ahead), 100),
        "`rehearsal.feed`": (lambda: rehearsal.feed("sees"), 100),
        "`world.positions`": (lambda: world.positions, 100),
        "`world.states`": (lambda: world.states, 20),
        "`add_guards`, for all of them": (lambda: World(level).add_guards(routes), 1),
        "`add_guard` and `remove`": (lambda: world.add_guard(routes[0]).remove(), 20),
        "`world.snapshot()`": (world.snapshot, 1),
        "`world.restore(snapshot)`": (lambda: world.restore(snapshot), 1),
        "`pickle.dumps(world)`": (lambda: pickle.dumps(world), 1),
        "`world.save_state()`": (world.save_state, 1),
        "`world.load_state(data)`": (lambda: world.load_state(save), 1),
        "`guard.alert(point)`": (lambda: guard.alert(here), 100),
        "`knock_out` and `wake`": (lambda: (guard.knock_out(), guard.wake()), 20),
        "`add_camera` and `remove`": (lambda: world.add_camera(here).remove(), 20),
        "`add_clue` and `remove`": (lambda: world.add_clue(here).remove(), 20),
        "`player.move(step)`": (lambda: player.move((0.01, 0, 0)), 100),
        "`world.restart()`": (world.restart, 1),
    }
    return {
        name: best_time(lambda call=call, times=times: [call() for _ in range(times)], 3) / times
        for name, (call, times) in calls.items()
    }


def crowded_tick(targets: int) -> float:
    level = Level(building(100))
    floor = level.navmesh.random_points(100 + targets, 0)
    world = World(level)
    world.add_guards(floor[:100, None], run_speed=0)
    for place in floor[100:]:
        world.add_target(place)
    return best_time(lambda: world.run(1), 3) / 60


def measure(quick: bool) -> Iterator[Row]:
    size, count = (50, 200) if quick else (300, 10_000)
    small, large = everyday_calls(20, 4), everyday_calls(size, count)
    for name in small:
        yield Row(
            f"{name}, with 4 and with {count:,} guards", f"{duration(small[name])}; {duration(large[name])}"
        )
    few, many = crowded_tick(100), crowded_tick(1000)
    yield Row(
        "Tick of 100 guards and 1,000 targets",
        duration(many),
        f"{duration(few)} with 100",
        f"{many / few:.1f}x the cost",
    )
