"""Every guard read at once, as whole numbers in fixed units. It is cheap enough to do every tick."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.act.attack import windup_progress
from guard3d.arrays import Array, Floats, Int32, Record
from guard3d.body import WALKING, Body
from guard3d.config import Config
from guard3d.decide.tables import Tables
from guard3d.kernels import helper, kernel
from guard3d.mind import Mind
from guard3d.world.roster import Profile
from guard3d.world.world import World

MILLIMETRE, FACING_STEP, COARSE_STEP = 0.001, 0.001, 0.01
FACTS_PER_WORD = 32
_MOST = 2.0**31 - 1

# name: how many numbers it has, and what 1 stands for
COLUMNS = {
    "position": (3, MILLIMETRE),
    "facing": (3, FACING_STEP),
    "speed": (1, COARSE_STEP),
    "state": (1, 1),
    "rule": (1, 1),
    "facts": (2, 1),
    "awareness": (1, COARSE_STEP),
    "attack_progress": (1, COARSE_STEP),
    "ticks_unsensed": (1, 1),
    "waypoint": (1, 1),
    "has_last_known": (1, 1),
    "last_known": (3, MILLIMETRE),
    "has_goal": (1, 1),
    "goal": (3, MILLIMETRE),
}


class Reading(
    Record, **{name: Annotated[Array[Int32], n] if n > 1 else Int32 for name, (n, _) in COLUMNS.items()}
):
    if TYPE_CHECKING:

        def __getattr__(self, column: str) -> Any: ...

        def __setattr__(self, column: str, value: int) -> None: ...


READING = Reading.dtype


class Survey(NamedTuple):
    readings: np.ndarray  # a `Reading` for each guard
    profiles: list[Profile]  # the same list as in the last survey, unless a guard's set-up has changed
    tables: Tables  # what the numbers of states and rules stand for; its rows are only ever added to


class Surveyor:
    """Points are measured from `origin`, so that millimetres fit in 32 bits."""

    def __init__(self, world: World, origin: Floats) -> None:
        self._world, self._origin = world, origin
        self._profiles: list[Profile] = []

    def survey(self) -> Survey:
        world = self._world
        roster = world._simulation.roster
        if roster.profiles != self._profiles:
            self._profiles = roster.profiles.copy()
        readings = np.empty(len(self._profiles), READING)
        rows = roster.crowd.bodies, roster.minds.rows, roster.duties.rows, roster.configs.rows
        read_guards(*rows, world.awareness, roster.tables.tick_rate, self._origin, readings)
        return Survey(readings, self._profiles, roster.tables)


@kernel
def read_guards(
    bodies: Array[Body],
    minds: Array[Mind],
    duties: Array[ActionState],
    configs: Array[Config],
    awareness: Floats,
    tick_rate: float,
    origin: Floats,
    readings: Array[Reading],
) -> None:
    for guard in range(len(readings)):
        body, mind, reading = bodies[guard], minds[guard], readings[guard]
        has_goal = body.progress == WALKING
        squared_speed = 0.0
        for axis in range(3):
            zero = origin[axis]
            reading.position[axis] = steps(body.position[axis] - zero, MILLIMETRE)
            reading.facing[axis] = steps(body.facing[axis], FACING_STEP)
            reading.last_known[axis] = steps(mind.last_known[axis] - zero, MILLIMETRE) if mind.knows else 0
            reading.goal[axis] = steps(body.goal[axis] - zero, MILLIMETRE) if has_goal else 0
            squared_speed += body.velocity[axis] * body.velocity[axis]
        reading.speed = steps(np.sqrt(squared_speed), COARSE_STEP)
        reading.state, reading.rule = mind.state, mind.rule
        reading.facts[0], reading.facts[1] = mind.facts, mind.facts >> FACTS_PER_WORD
        reading.awareness = steps(awareness[guard], COARSE_STEP)
        progress = windup_progress(duties[guard], configs[guard], tick_rate)
        reading.attack_progress = steps(float(progress), COARSE_STEP)
        reading.ticks_unsensed, reading.waypoint = mind.unsensed_ticks, duties[guard].waypoint
        reading.has_last_known, reading.has_goal = mind.knows, has_goal


@helper
def steps(value: float, step: float) -> int:
    count = np.rint(value * (1 / step))
    return int(count) if abs(count) < _MOST else int(np.copysign(_MOST, count))
