"""What guards do with a level's doors and lamps, and which of those are clues."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from guard3d.arrays import Array, Points
from guard3d.level.level import Level
from guard3d.level.parts import Door, Lamp
from guard3d.mind import CURIOUS_FROM
from guard3d.navigation.crowd.doors import HOLD_TIME
from guard3d.navigation.crowd.state import DoorUse
from guard3d.sense.hostility import EVERY_TEAM
from guard3d.world.clues import Clues

_WITHIN_REACH = 3.0  # metres from a door, for closing it
_DOORWAY = 0.6  # metres round a door's box in which a target keeps it from being closed
_LAMP_FITTING = 0.3  # metres


class Fixtures:
    def __init__(self, level: Level, clues: Clues, new_id: Callable[[], int]) -> None:
        self._level, self._clues, self._new_id = level, clues, new_id
        self.doors: dict[int, Any] = {}  # the parts as they were last seen, by key
        self.lamps: dict[int, Any] = {}
        self.door_uses: Array[DoorUse] = np.zeros(0, DoorUse.dtype)  # in the order of `doors`
        self.closers: dict[int, int] = {}  # by a door's key, the id of the guard who means to close it
        self._keys: list[int] = []
        self._rows: dict[int, int] = {}  # of `door_uses`, by key
        self._version: int | None = None

    def is_behind(self) -> bool:
        return self._level.version != self._version

    def follow_level(self, time: float) -> None:
        """Take in what others have done since the last tick."""
        level = self._level
        doors, lamps = level.specs_of(Door), level.specs_of(Lamp)
        if (keys := list(doors)) != self._keys:
            self.list_doors(keys, self.uses_by_key())
        for key in _differing(self.doors, doors):
            self._follow_door(key, doors.get(key), time)
        for key in _differing(self.lamps, lamps):
            self._note(Lamp, key, lamps.get(key), EVERY_TEAM)
        self._version = level.version

    def uses_by_key(self) -> dict[int, Any]:
        return dict(zip(self._keys, self.door_uses.tolist(), strict=True))

    def list_doors(self, keys: list[int], uses: dict[int, Any]) -> None:
        """Give each of these doors a row of `door_uses`: the one in `uses`, if it has one."""
        self.door_uses = np.array([uses.get(key, (0, 0, 0)) for key in keys], DoorUse.dtype)
        self._keys, self._rows = keys, {key: row for row, key in enumerate(keys)}

    def open_door(self, index: int, time: float, enemies: int, closer: int | None) -> None:
        """A guard opens a door, which is a clue only to its `enemies`."""
        key, use = self._keys[index], self.door_uses[index]
        if not self.doors[key].is_open:
            self._switch(Door, key, enemies, is_open=True)
            use["passable_at"] = time + self.doors[key].swing_time
            use["held_until"] = time + HOLD_TIME
            if closer is not None and not self.doors[key].normally_open:
                self.closers[key] = closer

    def hold_up(self, key: int, until: float) -> None:
        """Guards wait at this door until then."""
        if key in self.doors:
            use = self.door_uses[self._rows[key]]
            use["passable_at"] = max(use["passable_at"], until)

    def close_doors(self, time: float, place_if_calm: Callable[[int], Any], targets: Points) -> None:
        """Close each door that a guard means to, once nobody is in it or on the way through."""
        uses = np.take(self.door_uses, [self._rows[key] for key in self.closers]).tolist()
        for (key, closer), busy_until in zip(list(self.closers.items()), uses, strict=True):
            box = self.doors[key].box
            if max(busy_until) > time:
                continue
            feet = place_if_calm(closer)
            if feet is not None and box.distance_to(feet) <= _WITHIN_REACH:
                near = targets[np.abs(targets - box.centre).max(axis=1) < max(box.size) + _DOORWAY]
                if any(box.distance_to(point) < _DOORWAY for point in near.tolist()):
                    continue
                self._switch(Door, key, 0, is_open=False)
            del self.closers[key]

    def put_right(self, kind: str, key: int, guard: int, time: float) -> None:
        """A guard has come to a door or a lamp that it found as it should not be."""
        if kind == Lamp.noun:
            self._switch(Lamp, key, 0, on=True)
        elif self.doors[key].is_open:
            self.closers[key] = guard
        elif not self.doors[key].locked:
            self.open_door(self._rows[key], time, 0, None)

    def described(self) -> dict[str, Any]:
        """For a save: who means to close which door, and the switches that are yet to be taken in."""
        doors, lamps = self._level.specs_of(Door), self._level.specs_of(Lamp)
        seen = {key: {"is_open": self.doors[key].is_open} for key in self.doors.keys() & doors.keys()}
        seen |= {key: {"on": self.lamps[key].on} for key in self.lamps.keys() & lamps.keys()}
        return {"closers": self.closers, "last_seen": seen}

    def take_on(self, saved: dict[str, Any], keys: dict[int, int]) -> None:
        """Go on from a save, whose clues have been added. `keys` gives each part's key now."""
        seen = {keys[key]: values for key, values in saved["last_seen"].items() if key in keys}
        for known, kind in ((self.doors, Door), (self.lamps, Lamp)):
            known |= {
                key: spec.replace(**seen[key])
                for key, spec in self._level.specs_of(kind).items()
                if key in seen
            }
        self.list_doors(list(self.doors), {})
        self.closers = {
            keys[key]: guard for key, guard in saved["closers"].items() if keys.get(key) in self.doors
        }

    def _follow_door(self, key: int, door: Any, time: float) -> None:
        was = self.doors.get(key)
        if door is not None and was is not None and door.is_open != was.is_open:
            use = self.door_uses[self._rows[key]]
            if door.is_open:
                use["passable_at"] = time + door.swing_time
            elif use["held_until"] > time and not door.locked:  # slammed on a guard, who holds it open
                self._level.part(Door, key).open()
                self.doors[key] = self._level.specs_of(Door)[key]
                return
        if door is None or was is None or door.is_open != was.is_open:
            self.closers.pop(key, None)
        self._note(Door, key, door, EVERY_TEAM)

    def _switch(self, kind: Any, key: int, noticed_by: int, **values: Any) -> None:
        self._level.part(kind, key).change(**values)
        self._note(kind, key, self._level.specs_of(kind)[key], noticed_by)
        self._version = self._level.version

    def _note(self, kind: Any, key: int, part: Any, noticed_by: int) -> None:
        """Remember a part as it is now. It is a new clue, if any, only when it has been switched or moved."""
        known, subject = self.doors if kind is Door else self.lamps, (kind.noun, key)
        was = _as_clue(known.pop(key, None))
        if part is not None:
            known[key] = part
        if (clue := _as_clue(part)) != was:
            self._clues.remove(subject)
            if clue and noticed_by:
                self._clues.add(
                    self._new_id(),
                    kind.noun,
                    awareness=CURIOUS_FROM,
                    subject=subject,
                    noticed_by=noticed_by,
                    **clue,
                )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_version": None}


def _differing(known: dict[int, Any], parts: Any) -> Iterable[int]:
    if known == parts:
        return ()
    changed = (key for key, part in parts.items() if known.get(key) is not part and known.get(key) != part)
    return sorted([*changed, *known.keys() - parts.keys()])


def _as_clue(part: Any) -> dict[str, Any] | None:
    """The fields of its clue, if it is not as it should be."""
    if isinstance(part, Lamp.Spec) and part.normally_on and not part.on:
        return {"position": part.position, "height": 0.0, "thickness": _LAMP_FITTING, "needs_light": False}
    if isinstance(part, Door.Spec) and part.is_open != part.normally_open:
        (x, _, z), (width, height, depth) = part.box.centre, part.box.size
        thickness = 0.01 if part.is_open else math.sqrt(2) * min(width, depth) + 0.05
        return {"position": (x, part.box.low[1], z), "height": min(height / 2, 1.2), "thickness": thickness}
    return None
