"""A world at the end of one tick, as a read-only copy."""

from copy import copy
from typing import Any, Generic, Self

import numpy as np

from guard3d.arrays import Floats, Points
from guard3d.checks import as_instance
from guard3d.frame.capture import Capture, Reader
from guard3d.frame.rows import CameraState, GuardState, TargetState
from guard3d.frame.surroundings import ClueState, LightState, PartState, TeamState
from guard3d.frame.table import Item, Lazy, Row, Rows
from guard3d.level.level import Level
from guard3d.level.parts import Zone
from guard3d.sense.sounds import Noise
from guard3d.world.world import World

LISTS: dict[str, type[Row]] = {}


class RowList(Generic[Item]):
    """Declares one of a frame's lists. In older recordings it is empty."""

    def __init__(self, kind: type[Item]) -> None:
        self.kind = kind

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name, LISTS[name] = name, self.kind

    def __get__(self, frame: "Frame", _owner: type) -> Rows[Item]:
        return self if frame is None else Rows(frame, self.kind, frame.tables[self._name])


def capture(world: World) -> Capture:
    if world._frame_reader is None:
        world._frame_reader = Reader(world, LISTS)
    return world._frame_reader.capture(world)


class Frame:
    """`Frame(world)` copies a live world's readings. A recording gives the same, as a `Moment`.

    A level's rays and navmesh, paths and beliefs are too large to copy, and are read when asked for.
    """

    guards = RowList(GuardState)
    cameras = RowList(CameraState)
    targets = RowList(TargetState)
    clues = RowList(ClueState)
    parts = RowList(PartState)
    teams = RowList(TeamState)
    light = RowList(LightState)

    def __init__(self, world: World) -> None:
        self._world, self._live_guards = as_instance(world, "world", World), world.guards
        taken = capture(world)
        self.tick, self.time, self.tick_rate = world.tick, world.time, taken.reader.tick_rate
        self._noises = world.noises
        self.tables = Lazy(LISTS, taken.table)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.time:.2f} s, tick {self.tick}>"

    def guard(self, name: str) -> GuardState:
        return self.guards.named(name)

    def camera(self, name: str) -> CameraState:
        return self.cameras.named(name)

    def is_hostile(self, team: str, other: str) -> bool:
        names = self.teams.names
        return other in self.teams.named(team).enemies if team in names and other in names else team != other

    @property
    def zones(self) -> list[Any]:
        """Each one's `box`, `allowed` and `name`."""
        return [entry.spec for entry in self.tables["parts"].setups if entry.spec.part is Zone]

    @property
    def ambient_light(self) -> float:
        return self.light[0].ambient if len(self.light) else self.level.ambient_light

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
        between.tables = Lazy(
            LISTS, lambda name: LISTS[name].interpolate(before.tables[name], self.tables[name], blend)
        )
        return between
