"""What can be read from a world between ticks."""

from typing import Any

import numpy as np

from guard3d.act.attack import windup_progress
from guard3d.arrays import Floats, Ints
from guard3d.checks import as_instance
from guard3d.config import GuardConfig
from guard3d.decide.awareness import awareness_of
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.search.ground import SPACING
from guard3d.sense.sounds import Noise
from guard3d.world.guard import Guard
from guard3d.world.handles import Handles
from guard3d.world.simulation import Simulation
from guard3d.world.target import Target


class Readings:
    """The first of `World`'s three parts. `Population` adds and removes; `World` itself runs the tick."""

    _level: Level
    _simulation: Simulation
    _guards: Handles[Guard]
    _targets: Handles[Target]

    @property
    def level(self) -> Level:
        return self._level

    @property
    def seed(self) -> int:
        return self._simulation.seed

    @property
    def rng(self) -> np.random.Generator:
        """Seeded, and saved in snapshots: for your own hooks. The guards roll no dice."""
        return self._simulation.rng

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self._simulation.tick

    @property
    def dt(self) -> float:
        return 1 / self._simulation.tick_rate

    @property
    def time(self) -> float:
        return self._simulation.tick / self._simulation.tick_rate

    @property
    def blend(self) -> float:
        """The part of a tick that `advance` has left over, from 0 to 1, for drawing between ticks."""
        return self._simulation.owed_ticks

    @property
    def guards(self) -> tuple[Guard, ...]:
        return self._guards.all()

    @property
    def targets(self) -> tuple[Target, ...]:
        return self._targets.all()

    def guard(self, name: str) -> Guard:
        return self._guards.find(name)

    @property
    def positions(self) -> Floats:
        """A copy, with a row for each guard. So are the other arrays."""
        return self._simulation.roster.crowd.bodies["position"].copy()

    @property
    def facings(self) -> Floats:
        return self._simulation.roster.crowd.bodies["facing"].copy()

    @property
    def velocities(self) -> Floats:
        return self._simulation.roster.crowd.bodies["velocity"].copy()

    @property
    def awareness(self) -> Floats:
        return awareness_of(self._simulation.roster.minds.rows)

    @property
    def attack_progress(self) -> Floats:
        roster = self._simulation.roster
        return windup_progress(roster.duties.rows, roster.configs.rows, self._simulation.tick_rate)

    @property
    def states(self) -> list[str]:
        roster = self._simulation.roster
        names = np.array([state.name for state in roster.tables.state_of_row], object)
        return names[roster.minds.rows["state"]].tolist()

    def config_values(self, field: str) -> Any:
        """One `GuardConfig` field of every guard, as an array."""
        roster = self._simulation.roster
        if GuardConfig.setting(field).choices:
            return np.array([getattr(profile.config, field) for profile in roster.profiles], str)
        return roster.configs.rows[field].copy()

    def seen_by(self, target: Target) -> Ints:
        """The rows of the guards that saw a target in the last tick."""
        return self._simulation.senses.watchers(self._index_of(target, Target))

    @property
    def noises(self) -> list[Noise]:
        """The noises of the last second."""
        return self._simulation.sounds.recent(self.time)

    def belief(self) -> tuple[Floats, Floats]:
        """Where searching guards think a target may be: floor points, and chances that sum to 1 a search."""
        return self._simulation.searches.heat(self._simulation.roster.duties.rows)

    belief_spacing = SPACING  # metres between those points

    def _index_of(self, handle: Any, kind: type[Guard | Target]) -> int:
        if as_instance(handle, kind.__name__.lower(), kind).world is not self:
            raise Guard3DError(f"{handle!r} belongs to another world")
        return int(handle.index)
