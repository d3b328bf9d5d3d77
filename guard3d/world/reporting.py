"""From kernels' reports to events, and to what some of them set off: a shout, or a guard's hands."""

from dataclasses import fields
from struct import Struct
from typing import Any

from guard3d import reports as kinds
from guard3d.world.cameras import Camera, Cameras
from guard3d.world.clues import Clue
from guard3d.world.events import KINDS, Event
from guard3d.world.guard import Guard
from guard3d.world.handles import Handle
from guard3d.world.responses import see_to_clue, uncover
from guard3d.world.roster import Roster
from guard3d.world.target import Target

_REPORT = Struct("iii3d")  # a `Report`; numpy takes many times as long to unpack a few
_ABOUT_A_TARGET = frozenset((kinds.SPOTTED, kinds.LOST, kinds.HEARD, kinds.ATTACK, kinds.FELT))


def read_reports(world: Any, rows: Roster | Cameras, count: int, events: list[Event]) -> None:
    """Add to `events` those that the first `count` reports stand for."""
    simulation, time = world._simulation, world.time
    watchers = (world._guards if rows is simulation.roster else world._cameras).in_order
    sensed, target_by_id, add = world._sensed, world._targets.by_id.get, events.append
    for kind, index, detail, x, y, z in _REPORT.iter_unpack(simulation.reports[:count].tobytes()):
        if kind in _ABOUT_A_TARGET:  # most are, so they go the shortest way
            add(Event(KINDS[kind], watchers[index], time, (x, y, z), target_by_id(detail) or sensed(detail)))
            continue
        if kind == kinds.TRANSITION:  # from `decide`, which knows of no body
            x, y, z = rows.bodies["position"][index].tolist()
        event = Event(KINDS[kind], watchers[index], time, (x, y, z))
        if kind == kinds.TRANSITION:
            left, event.rule = rows.tables.rule_of_row[detail]
            event.from_state, event.to_state = left.name, event.rule.to
        elif kind == kinds.WAYPOINT or kind == kinds.ACTION:
            event.waypoint = detail
            event.action = event.guard.route[detail].action if kind == kinds.ACTION else None
        elif kind == kinds.SHOUT:
            event.target = sensed(detail)
            simulation.shout(rows, index, (x, y, z))
        elif kind == kinds.UNCOVERED:
            event.target = sensed(detail)
            if not uncover(event):
                continue
        elif kind == kinds.FOUND or kind == kinds.RESPONDED:
            info = simulation.clues.infos.get(detail)
            event.clue = info and Clue(world, info)
            if kind == kinds.RESPONDED and not see_to_clue(simulation, event, detail):
                continue
        add(event)


def with_names(event: Event) -> dict[str, Any]:
    """An event's fields for a snapshot, with a pair (class, name) in place of each handle."""
    values = {each.name: getattr(event, each.name) for each in fields(event)}
    return {key: (type(v), v.name) if isinstance(v, Handle) else v for key, v in values.items()}


def with_handles(world: Any, values: dict[str, Any]) -> Event:
    """The event again. A target that was removed meanwhile gets a removed handle."""
    event, handles = Event(**values), {Guard: world._guards, Target: world._targets, Camera: world._cameras}
    for field in ("guard", "target"):
        if values[field] is not None:
            kind, name = values[field]
            setattr(event, field, handles[kind].known_as(name) or kind(world, name))
    return event
