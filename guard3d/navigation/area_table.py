"""The rows of `Surface.areas`: one for each mix of doors, cost area and high step that some floor lies in."""

from bisect import bisect_left
from collections import Counter
from copy import copy
from typing import Self

import numpy as np

from guard3d.arrays import Array, Record, copy_records
from guard3d.navigation.layout import Area, Changes, Door
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import CLOSED, LOCKED, OPEN, AreaRecord

HIGH_STEP_COST = 4.0  # of a metre within a radius of a step that has to be climbed, such as onto a bench

_Mix = tuple[tuple[int, ...], float]  # the keys of its doors, and its cost


class DoorState(Record):
    is_open: bool
    locked: bool


class AreaTable:
    def __init__(self) -> None:
        self.rows: Array[AreaRecord] = np.array([(1.0, NONE, OPEN)], AreaRecord.dtype)
        self.doors: Array[DoorState] = np.empty(0, DoorState.dtype)
        self.door_keys: list[int] = []  # in order; a door's index is its place here
        self._costs: dict[int, float] = {}  # of each cost area
        self._row_of: dict[_Mix, int] = {((), 1.0): 0}
        self._mix_of: dict[int, _Mix] = {0: ((), 1.0)}
        self._rows_of_door: dict[int, tuple[int, ...]] = {}
        self._uses: Counter[int] = Counter()  # by tiles
        self._spare: list[int] = []

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(
            {name: copy(value) for name, value in vars(self).items()}, rows=copy_records(self.rows)
        )
        return twin

    def change(self, changes: Changes) -> None:
        """Take note of the doors and cost areas among some changes. A new door is closed and unlocked."""
        doors = {key for key, part in changes.items() if isinstance(part, Door)}
        for key, part in changes.items():
            self._costs.pop(key, None)
            if isinstance(part, Area):
                self._costs[key] = part.cost
        known = {key for key in changes if key in self._rows_of_door}
        added, removed = sorted(doors - known), known - doors
        self._rows_of_door.update(dict.fromkeys(added, ()))
        if removed or (added and self.door_keys and added[0] < self.door_keys[-1]):
            self._renumber(added, removed)
        elif added:
            self.door_keys += added
            self.doors = np.append(self.doors.view(np.uint16), np.zeros(len(added), np.uint16)).view(
                DoorState.dtype
            )

    def take_row(self, keys: tuple[int | None, ...]) -> int:
        """The row for floor in these doors and cost areas. None stands for a high step."""
        areas = [key for key in keys if key in self._costs]
        cost = (self._costs[max(areas)] if areas else 1.0) * (HIGH_STEP_COST if None in keys else 1.0)
        mix = tuple(sorted(key for key in keys if key in self._rows_of_door)), cost
        if mix not in self._row_of:
            if not self._spare:
                self._spare = list(range(2 * len(self.rows) - 1, len(self.rows) - 1, -1))
                self.rows = np.append(self.rows, self.rows[:1].repeat(len(self.rows)))
            row = self._row_of[mix] = self._spare.pop()
            self._mix_of[row] = mix
            for door in mix[0]:
                self._rows_of_door[door] += (row,)
            self._write(row)
        self._uses[self._row_of[mix]] += 1
        return self._row_of[mix]

    def release_row(self, row: int) -> None:
        self._uses[row] -= 1
        if row and not self._uses[row]:
            mix = self._mix_of.pop(row)
            del self._row_of[mix], self._uses[row]
            for door in self._rows_of_door.keys() & mix[0]:
                self._rows_of_door[door] = tuple(each for each in self._rows_of_door[door] if each != row)
            self.rows[row] = self.rows[0]
            self._spare.append(row)

    def state_of(self, index: int) -> int:
        is_open, locked = self.doors[index].tolist()  # type: ignore[attr-defined]
        return OPEN if is_open else LOCKED if locked else CLOSED

    def set_door(self, index: int, is_open: bool, locked: bool) -> None:
        self.doors[index] = is_open, locked
        for row in self._rows_of_door[self.door_keys[index]]:
            self._write(row)

    def _write(self, row: int) -> None:
        keys, cost = self._mix_of[row]
        door = max((bisect_left(self.door_keys, key) for key in keys), key=self.state_of, default=NONE)
        self.rows[row] = cost, door, OPEN if door == NONE else self.state_of(door)

    def _renumber(self, added: list[int], removed: set[int]) -> None:
        old = np.array(self.door_keys, np.int64)
        is_kept = ~np.isin(old, list(removed))
        keys = np.sort(np.append(old[is_kept], np.array(added, np.int64)), kind="stable")
        indices, doors = np.searchsorted(keys, old), np.zeros(len(keys), DoorState.dtype)
        doors[indices[is_kept]] = self.doors[is_kept]
        self.rows["door"] = np.append(indices, NONE)[self.rows["door"]]
        self.doors, self.door_keys = doors, keys.tolist()
        for key in removed:  # their rows go with the tiles that are baked again
            del self._rows_of_door[key]
