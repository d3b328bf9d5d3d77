"""Teams by name, which of them are hostile to which, and the zones that they may be in."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from guard3d.checks import as_instance
from guard3d.errors import Guard3DError
from guard3d.geometry.angles import cos_sin
from guard3d.level.level import Level
from guard3d.level.parts import Zone
from guard3d.sense.hostility import Sides, ZoneRecord

GUARDS, INTRUDERS = "guards", "intruders"
MAX_TEAMS = 63


class Teams:
    """Teams that differ are hostile, unless `set_hostile` has said otherwise."""

    def __init__(self) -> None:
        self.names = [GUARDS, INTRUDERS]
        self.enemies = ~(1 << np.arange(MAX_TEAMS, dtype=np.int64))  # for each, a bit for each of its enemies
        self._zones: dict[int, Any] = {}
        self._sides: Sides | None = None
        self._list_enemies()

    def check(self, *names: Any) -> None:
        """Refuse names that `number_of` could not take."""
        if len({*self.names, *(as_instance(name, "team", str) for name in names)}) > MAX_TEAMS:
            raise Guard3DError(f"a world holds at most {MAX_TEAMS} teams; use the same names again")

    def number_of(self, name: str) -> int:
        self.check(name)
        if name not in self.names:
            self.names.append(name)
            self._sides = None
            self._list_enemies()
        return self.names.index(name)

    def set_hostile(self, first: str, second: str, hostile: bool) -> None:
        self.check(first, second)
        one, other = self.number_of(first), self.number_of(second)
        for team, bit in ((one, 1 << other), (other, 1 << one)):
            self.enemies[team] = self.enemies[team] | bit if hostile else self.enemies[team] & ~bit
        self._list_enemies()

    def _list_enemies(self) -> None:
        self.enemies_by_name = {
            name: tuple(other for number, other in enumerate(self.names) if bits >> number & 1)
            for name, bits in zip(self.names, self.enemies.tolist(), strict=False)
        }

    def are_hostile(self, first: str, second: str) -> bool:
        if as_instance(first, "team", str) in self.names and as_instance(second, "team", str) in self.names:
            return bool(self.enemies[self.names.index(first)] >> self.names.index(second) & 1)
        return first != second

    def changes_since(self, enemies: Any) -> list[tuple[str, str, bool]]:
        """Each pair of teams that has become hostile, or ceased to be."""
        pairs = combinations_with_replacement(range(len(self.names)), 2)
        changed = [
            (self.names[a], self.names[b]) for a, b in pairs if (self.enemies[a] ^ enemies[a]) >> b & 1
        ]
        return [(*pair, self.are_hostile(*pair)) for pair in changed]

    def take_on(self, names: list[str], other_names: list[str], enemies: Any, changes: Any) -> Any:
        """Number teams as `names` does, hostile as `other_names` were by `enemies` but for `changes`.

        Returns their enemies before those changes.
        """
        for name in (*names, *other_names):
            self.number_of(name)
        for a, b in combinations_with_replacement(range(len(other_names)), 2):
            self.set_hostile(other_names[a], other_names[b], bool(enemies[a] >> b & 1))
        before = self.enemies.copy()
        for change in changes:
            self.set_hostile(*change)
        return before

    def friends_of(self, team: int) -> int:
        """A bit for each."""
        return ~int(self.enemies[team]) | 1 << team

    def sides(self, level: Level) -> Sides:
        zones = level.specs_of(Zone)
        if self._sides is None or zones != self._zones:
            self._zones = dict(zones)
            rows = [
                (
                    zone.box.centre,
                    np.divide(zone.box.size, 2),
                    *cos_sin(zone.box.yaw),
                    self._bits(zone.allowed),
                )
                for zone in zones.values()
            ]
            self._sides = Sides(self.enemies, np.array(rows, ZoneRecord.dtype))
        return self._sides

    def _bits(self, names: tuple[str, ...]) -> int:
        return sum(1 << number for number, name in enumerate(self.names) if name in names)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_zones": {}, "_sides": None}
