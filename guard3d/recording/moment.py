"""A frame that comes from a recording. Nothing here simulates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from guard3d.arrays import Floats, Points
from guard3d.frame.frame import Frame
from guard3d.frame.rows import GuardState
from guard3d.frame.table import Lazy, RowTable
from guard3d.game.state import PlayerState
from guard3d.level.level import Level
from guard3d.recording import schema
from guard3d.sense.sounds import Noise


@dataclass(eq=False, repr=False)
class Moment(Frame):
    """A game at the end of one tick. `game` has the player, the score and that tick's controls."""

    tick: int
    time: float
    tick_rate: float
    tables: Lazy[RowTable]
    game: schema.Tick
    switches: schema.Switches
    _find_level: Callable[["Moment"], Level]
    _find_noises: Callable[[int], list[Noise]]

    @property
    def player(self) -> PlayerState | None:
        return self.game.player

    @property
    def level(self) -> Level:
        """The moments of one scene share it: asking puts its parts as they were at this one."""
        return self._find_level(self)

    @property
    def noises(self) -> list[Noise]:
        return self._find_noises(self.tick)

    @property
    def phase_times(self) -> dict[str, float]:
        return {}

    def belief(self) -> tuple[Points, Floats]:
        return np.empty((0, 3)), np.empty(0)

    def path_of(self, guard: GuardState) -> Points:
        goal = guard.goal
        return np.empty((0, 3)) if goal is None else self.level.navmesh.find_path(guard.position, goal).points
