"""A first run, with no kernel in the cache. Wall time, so it needs a quiet machine."""

import os
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.report import Row, duration
from benchmarks.startup import RUN, time_python

NO_ENGINE = """
from guard3d import STEALTH, Box, Level, World
world = World(Level.from_boxes([Box((0, -1, 0), (20, 0, 20))]))
world.add_guard([(2, 0, 2), (10, 0, 2)], brain=STEALTH)
world.add_target((14, 0, 2))
assert "attack" in [event.kind for event in world.run(15)]
"""
URSINA = """
from ursina import Entity, Ursina
from guard3d.ursina import Guards
app = Ursina(window_type="offscreen")
guards = Guards(level=[Entity(model="plane", scale=40)], target=Entity(model="cube", position=(0, 0.5, 12)))
guards.add(Entity(model="cube"), route=[(-6, 0, 4), (6, 0, 4)])
guards.show_cones()
app.step()
"""
PROGRAMS = {
    "a program with no engine": ["-c", NO_ENGINE],
    "an Ursina game, to its first frame with cones": ["-c", URSINA],
    "`simulate courtyard`": [RUN, "simulate", "courtyard"],
}


def measure(quick: bool) -> Iterator[Row]:
    for label, arguments in list(PROGRAMS.items())[: 1 if quick else None]:
        with TemporaryDirectory() as folder:
            before = _cpu_of_children()
            wall = time_python(folder, *arguments, GUARD3D_CACHE=folder)
            cpu = _cpu_of_children() - before
            yield Row(f"First run of {label}", f"{duration(wall)}, and {duration(cpu)} of CPU")


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system
