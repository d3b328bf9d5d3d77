"""What STEALTH costs beside CLASSIC."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.levels import building
from benchmarks.report import Row, duration
from guard3d import CLASSIC, STEALTH, Brain, Level, World

NOWHERE = (0, -500, 0)


def patrols(level: Level, count: int, brain: Brain) -> World:
    floor = level.navmesh.random_points(3 * count, 0)
    world = World(level)
    world.add_guards(floor[floor[:, 1] == 0][: 2 * count].reshape(count, 2, 3), brain=brain)
    world.add_target(NOWHERE)
    world.run(3)
    return world


def start_searches(world: World, searchers: int, party_size: int) -> None:
    """Show the target to one small group after another, and take it away."""
    player, chosen = world.targets[0], set()
    world.set_config_values("shout_range", 0)
    world.set_config_values("sight_range", 0)  # so that only the chosen see it
    while len(chosen) < searchers:
        free = np.setdiff1d(np.arange(len(world.guards)), list(chosen))
        player.position = world.positions[free[0]]
        in_view = free[
            world.level.line_of_sight(
                world.positions[free] + (0, 1.6, 0), np.add(player.position, (0, 1.6, 0))
            )
        ]
        distances = np.linalg.norm(world.positions[in_view] - player.position, axis=1)
        group = in_view[distances.argsort()[: min(party_size, searchers - len(chosen))]]
        usual = world.guards[free[0]].config
        for index in group:
            world.guards[index].config = usual.replace(sight_range=100, field_of_view=360, notice_time=0)
        world.step()
        for index in group:
            world.guards[index].config = usual
        chosen |= set(group.tolist())
    player.position = NOWHERE
    world.set_config_values("sight_range", 12)
    world.run(3.5)


def measure(quick: bool) -> Iterator[Row]:
    size, count = (30, 100) if quick else (100, 1000)
    level = Level(building(size))
    for party_size in (5, 1):
        worlds = patrols(level, count, STEALTH), patrols(level, count, CLASSIC)
        start_searches(worlds[0], count // 10, party_size)
        seconds, searching = np.zeros(2), []
        for _ in range(5 if quick else 25):  # a second of each in turn, for the whole length of a search
            for which, world in enumerate(worlds):
                start = time.process_time()
                world.run(1)
                seconds[which] += time.process_time() - start
            searching.append(worlds[0].states.count("search"))
        stealth, classic = seconds / (60 * len(searching))
        work = (
            f"Tick of {count:,} STEALTH guards, {np.mean(searching):.0f} searching in parties of {party_size}"
        )
        yield Row(
            work, duration(stealth), f"{duration(classic)} for CLASSIC", f"{stealth / classic:.1f}x the cost"
        )
