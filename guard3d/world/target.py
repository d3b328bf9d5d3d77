"""Something for guards to sense: the player, as a rule."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from guard3d.arrays import Array, Floats, Vector
from guard3d.checks import as_flag, as_number, as_point
from guard3d.errors import Guard3DError
from guard3d.sense.hearing import LOUDEST
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD, TALLEST, TargetRecord
from guard3d.world.handles import Handle

FASTEST = 100.0  # metres a second
WIDEST, LONGEST_LEAN = 5.0, 5.0  # metres
Value = TypeVar("Value")


class _Field(Generic[Value]):
    """An attribute that is a field of the target's record. `check` is given a new value and its name."""

    def __init__(self, check: Callable[[Any, str], Any], doc: str) -> None:
        self._check, self.__doc__ = check, doc

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, target: "Target | None", _owner: type) -> Value:
        if target is None:
            return self  # type: ignore[return-value]
        value = target._rows[self._name][target.index]
        return value.copy() if value.ndim else value.item()

    def __set__(self, target: "Target", value: Any) -> None:
        target._rows[self._name][target.index] = self._check(value, self._name)


def _as_lean(value: Any, name: str) -> Vector:
    if math.hypot(*(lean := as_point(value, name))) > LONGEST_LEAN:
        raise Guard3DError(f"lean is from the upright head, and may be at most {LONGEST_LEAN:g} m")
    return lean


class Target(Handle):
    """You move it; guards know of it only what they see, feel and hear."""

    __slots__ = ()

    position = _Field[Floats](as_point, "Its feet. This is a copy: assign a whole point to move it.")
    head_height = _Field[float](
        partial(as_number, low=0.01, high=TALLEST), "Above its feet: 0.35 when prone."
    )
    lean = _Field[Floats](_as_lean, "How far its head and shoulders are from where they would be upright.")
    radius = _Field[float](partial(as_number, low=0, high=WIDEST), "Guards cannot walk through it, unless 0.")
    hidden = _Field[bool](as_flag, "As in a locker: unseen and unfelt, unless a guard watched it hide.")
    enabled = _Field[bool](as_flag, "While false, as in a cutscene, no guard senses it in any way.")
    top_speed = _Field[float](partial(as_number, low=0, high=FASTEST), "What searchers take it for, in m/s.")

    @property
    def _rows(self) -> Array[TargetRecord]:
        return self._world._simulation.targets.rows

    @property
    def crouching(self) -> bool:
        """Setting it also sets `head_height`, to 0.9 or 1.6."""
        return bool(self._rows["crouching"][self.index])

    @crouching.setter
    def crouching(self, crouching: bool) -> None:
        row = self._rows[self.index]
        row["crouching"] = crouching = as_flag(crouching, "crouching")
        row["head_height"] = CROUCHED_HEAD if crouching else STANDING_HEAD

    @property
    def team(self) -> str:
        """A disguise is a change of team. It does not fool a guard who watched it."""
        return self._world._simulation.teams.names[self._rows["team"][self.index]]

    @team.setter
    def team(self, team: str) -> None:
        index = self.index
        self._rows["team"][index] = self._world._simulation.teams.number_of(team)

    def make_noise(self, loudness: float = 1.0) -> None:
        """Heard in the next tick. Sprinting is 1, walking 0.4 and crouching 0.1."""
        loudness, row = as_number(loudness, "loudness", 0, LOUDEST), self._rows[self.index]
        if row["enabled"]:
            x, y, z = row["position"].tolist()
            self._world._simulation.sounds.add_noise((x, y, z), loudness, self._id, self._world.time)

    def move(self, displacement: Any) -> Floats:
        """Take a step over the floor, sliding along walls, closed doors and guards. Returns where it ends."""
        (dx, _, dz), start, navmesh = (
            as_point(displacement, "displacement"),
            self.position,
            self._world.level.navmesh,
        )
        near = self._guards_within(start, math.hypot(dx, dz))
        for x, z, room in near:
            distance = max(math.hypot(x, z), 1e-9)
            excess = max((dx * x + dz * z) / distance - max(distance - room, 0.0), 0.0)
            dx, dz = dx - x / distance * excess, dz - z / distance * excess
        end = navmesh.move(start, (dx, 0.0, dz))
        dx, _, dz = (end - start).tolist()
        # A wall, or another guard, may have turned the step back into one.
        if not any(math.hypot(x - dx, z - dz) < min(room - 0.01, math.hypot(x, z)) for x, z, room in near):
            self.position = end
        return self.position

    def remove(self) -> None:
        self._world.remove_target(self)

    def _guards_within(self, feet: Floats, stride: float) -> list[tuple[float, float, float]]:
        """Those that a stride could reach: where each is from the target, and how near the two may come."""
        roster, radius = self._world._simulation.roster, self.radius
        bodies = roster.bodies
        rows = np.flatnonzero(
            np.abs(bodies["position"][:, 0] - feet[0]) < bodies["radius"] + (radius + stride)
        )
        near = []
        for row in rows.tolist() if radius else ():
            (x, y, z), room = (bodies["position"][row] - feet).tolist(), radius + float(bodies["radius"][row])
            is_level = -bodies["height"][row] < y < self.head_height
            if is_level and math.hypot(x, z) < room + stride and not roster.minds.rows["is_down"][row]:
                near.append((x, z, room))
        return near
