"""What happened in a tick."""

from dataclasses import dataclass
from typing import Any

from guard3d import reports as kinds
from guard3d.arrays import Vector
from guard3d.decide.rows import Rule
from guard3d.world.clues import Clue

KINDS = kinds.KINDS


@dataclass(slots=True)
class Event:
    kind: str  # one of KINDS, or one of a game's own
    guard: Any  # a `Guard` or a `Camera`; a game's own events may have none
    time: float  # at the end of its tick
    position: Vector  # where the target, the noise or the clue was sensed; otherwise where the guard is
    target: Any = None  # a `Target`, or a hostile `Guard`
    waypoint: int | None = None  # its place in the route
    from_state: str | None = None
    to_state: str | None = None
    rule: Rule | None = None
    clue: Clue | None = None
    action: str | None = None  # a waypoint's
    data: dict[str, Any] | None = None  # what a game's own event was sent with

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `guard3d simulate --json` prints it."""
        data = {"time": round(self.time, 6), "kind": self.kind, "guard": self.guard and self.guard.name}
        if self.rule:
            data |= {"from": self.from_state, "to": self.to_state, "rule": str(self.rule)}
        if self.target:
            data["target"] = self.target.name
        if self.waypoint is not None:
            data["waypoint"] = self.waypoint
        if self.clue:
            data["clue"] = self.clue.name
        if self.action is not None:
            data["action"] = self.action
        return data | {"position": [round(part, 3) + 0.0 for part in self.position]}
