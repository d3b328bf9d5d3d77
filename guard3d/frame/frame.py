"""A world at the end of one tick, as a read-only copy."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Generic, Self

import numpy as np

from guard3d.arrays import Floats, Points
from guard3d.checks import as_instance
from guard3d.frame.rows import GuardState, PartState, TargetState, guard_setups
from guard3d.frame.table import Item, Rows, RowTable
from guard3d.level.level import Level
from guard3d.sense.sounds import Noise
from guard3d.world.world import World

LISTS: dict[str, "RowList[Any]"] = {}


class RowList(Generic[Item]):
    """Declares one of a frame's lists. `setups` reads `RowTable.setups`. In older recordings it is empty."""

    def __init__(self, kind: type[Item], setups: Callable[[World], Sequence[Any]]) -> None:
        self.kind, self.setups = kind, setups

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name, LISTS[name] = name, self

    def __get__(self, frame: "Frame", _owner: type) -> Rows[Item]:
        return self if frame is None else Rows(frame, self.kind, frame.tables[self._name])


class Frame:
    """`Frame(world)` copies a live world's readings. A recording gives the same, as a `Moment`.

    A level's rays and navmesh, paths and beliefs are too large to copy, and are read when asked for.
    """

    guards = RowList(GuardState, guard_setups)
    targets = RowList(TargetState, lambda world: world.targets)
    parts = RowList(PartState, lambda world: world.level.part_entries)

    def __init__(self, world: World) -> None:
        self._world, self._live_guards = as_instance(world, "world", World), world.guards
        self.tick, self.time, self.tick_rate = world.tick, world.time, round(1 / world.dt, 9)
        self._noises = world.noises
        self.tables: dict[str, RowTable] = {
            name: each.kind.read_table(world, each.setups(world)) for name, each in LISTS.items()
        }

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.time:.2f} s, tick {self.tick}>"

    def guard(self, name: str) -> GuardState:
        return self.guards.named(name)

    @property
    def positions(self) -> Points:
        return self.guards.column("position").copy()

    @property
    def states(self) -> list[str]:
        return np.array(self.guards.labels("state"), object)[self.guards.column("state")].tolist()

    @property
    def level(self) -> Level:
        return self._world.level

    @property
    def noises(self) -> list[Noise]:
        """Those of the last second."""
        return self._noises

    @property
    def phase_times(self) -> dict[str, float]:
        return self._world.phase_times

    def belief(self) -> tuple[Points, Floats]:
        return self._world.belief()

    def path_of(self, guard: GuardState) -> Points:
        live = self._live_guards[guard.index]
        return np.empty((0, 3)) if live.removed else live.path

    def since(self, before: "Frame", blend: float) -> Self:
        """This frame with its positions and directions only `blend` of the way on from an earlier one's."""
        between = copy(self)
        between.tables = {
            name: LISTS[name].kind.interpolate(before.tables[name], table, blend)
            for name, table in self.tables.items()
        }
        return between
