"""What happened in a tick."""

from dataclasses import dataclass
from typing import Any

from guard3d import reports as kinds
from guard3d.arrays import Array, Vector
from guard3d.decide.rows import Rule
from guard3d.mind import NOBODY
from guard3d.reports import Report
from guard3d.world.guard import Guard
from guard3d.world.roster import Roster
from guard3d.world.target import Target

KINDS = kinds.KINDS
_ABOUT_THE_GUARD = (kinds.TRANSITION, kinds.WAYPOINT, kinds.STUCK, kinds.SHOUT)


@dataclass(slots=True)
class Event:
    kind: str  # one of KINDS
    guard: Guard
    time: float  # at the end of its tick
    position: Vector  # where the target or the noise was sensed; for other kinds, where the guard is
    target: Target | None = None
    waypoint: int | None = None  # its place in the route
    from_state: str | None = None
    to_state: str | None = None
    rule: Rule | None = None

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `guard3d simulate --json` prints it."""
        data: dict[str, Any] = {"time": round(self.time, 6), "kind": self.kind, "guard": self.guard.name}
        if self.rule:
            data |= {"from": self.from_state, "to": self.to_state, "rule": str(self.rule)}
        if self.target:
            data["target"] = self.target.name
        if self.waypoint is not None:
            data["waypoint"] = self.waypoint
        return data | {"position": [round(part, 3) + 0.0 for part in self.position]}


def read_reports(
    reports: Array[Report], roster: Roster, guards: list[Guard], targets: list[Target], time: float
) -> list[Event]:
    events, tables = [], roster.tables
    positions, last_known = roster.crowd.bodies["position"], roster.minds.rows["last_known"]
    for kind, guard, detail in reports.tolist():
        x, y, z = (positions if kind in _ABOUT_THE_GUARD else last_known)[guard].tolist()
        event = Event(KINDS[kind], guards[guard], time, (x, y, z))
        if kind == kinds.TRANSITION:
            left, event.rule = tables.rule_of_row[detail]
            event.from_state, event.to_state = left.name, event.rule.to
        elif kind == kinds.WAYPOINT:
            event.waypoint = detail
        elif detail != NOBODY:
            event.target = targets[detail]
        events.append(event)
    return events
