"""The clues in a world: bodies, doors and lamps that are not as they should be, and a game's own."""

import secrets
from typing import Any, NamedTuple

from guard3d.arrays import Floats, RecordList, Vector
from guard3d.checks import as_flag, as_point
from guard3d.errors import Guard3DError
from guard3d.mind import NOBODY
from guard3d.sense.clues import ClueRecord
from guard3d.sense.hostility import EVERY_TEAM

MAX_CLUES = 10_000
ON_THE_FLOOR = 0.25  # metres up to the point of a body, or of a game's clue, that must be in view


class ClueInfo(NamedTuple):
    name: str
    subject: tuple[str, int] | None  # ("body", a guard's id), or ("door" or "lamp", a part's key)
    token: int  # what handles know it by; unlike an id, no restore can give it to another


class Clues:
    def __init__(self) -> None:
        self.records = RecordList(ClueRecord)  # in order of id
        self.infos: dict[int, ClueInfo] = {}  # by id
        self.id_of: dict[Any, int] = {}  # by token, and by subject

    def add(
        self,
        new_id: int,
        name: str,
        position: Vector,
        awareness: float,
        subject: tuple[str, int] | None = None,
        noticed_by: int = EVERY_TEAM,
        **shape: Any,
    ) -> None:
        """`shape` gives any other fields of its `ClueRecord`."""
        self.take_on(new_id, ClueInfo(name, subject, secrets.randbits(62)))
        fields = {"height": ON_THE_FLOOR, "needs_light": True, "finder": NOBODY, "id": new_id} | shape
        record = self.records.rows[-1:]
        for field, value in (
            fields | {"position": position, "awareness": awareness, "noticed_by": noticed_by}
        ).items():
            record[field] = value

    def take_on(self, new_id: int, info: ClueInfo) -> None:
        """Add a clue whose record is yet to be filled in."""
        self.records.append(1)
        self.infos[new_id] = info
        self.id_of |= dict.fromkeys(filter(None, (info.token, info.subject)), new_id)

    def remove(self, key: Any) -> None:
        """Remove the clue with this token or subject, if there is one."""
        if key in self.id_of:
            info = self.infos.pop(clue_id := self.id_of[key])
            self.records.remove(int(self.records.rows["id"].searchsorted(clue_id)))
            self.id_of.pop(info.token), self.id_of.pop(info.subject, None)

    def record(self, clue_id: int) -> ClueRecord:
        return self.records.rows[int(self.records.rows["id"].searchsorted(clue_id))]

    def release(self, finder: int) -> None:
        """Let others find what a guard had claimed, and can no longer see to."""
        clues = self.records.rows
        clues["finder"][(clues["finder"] == finder) & ~clues["is_dealt_with"]] = NOBODY


class Clue:
    """Something that a guard may notice. Two handles to one clue are equal."""

    __slots__ = ("_info", "_world")

    def __init__(self, world: Any, info: ClueInfo) -> None:
        self._world, self._info = world, info

    @property
    def name(self) -> str:
        """ "body", "door", "lamp", or the name that it was added with."""
        return self._info.name

    @property
    def subject(self) -> Any:
        """The guard, door or lamp that it is about, while that is there; otherwise None."""
        return self._world._subject(self._info.subject)

    @property
    def removed(self) -> bool:
        """A body, door or lamp stops being a clue once it has been put right."""
        return self._info.token not in self._clues.id_of

    @property
    def position(self) -> Floats:
        return self._record["position"].copy()

    @position.setter
    def position(self, point: Any) -> None:
        if self._info.subject is not None:
            raise Guard3DError(f"this clue is where its {self.name} is; move that")
        self._record["position"] = as_point(point, "position")

    @property
    def awareness(self) -> float:
        return float(self._record["awareness"])

    @property
    def hidden(self) -> bool:
        """While true, nobody notices it."""
        return bool(self._record["is_out_of_sight"])

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        self._record["is_out_of_sight"] = as_flag(hidden, "hidden")

    @property
    def found(self) -> bool:
        return bool(self._record["finder"] != NOBODY)

    @property
    def finder(self) -> Any:
        """The guard who found it, if that is still in the world."""
        return self._world._guards.by_id.get(int(self._record["finder"]))

    def remove(self) -> None:
        self._clues.remove(self._info.token if self._record is not None else None)

    @property
    def _clues(self) -> Clues:
        return self._world._simulation.clues

    @property
    def _record(self) -> ClueRecord:
        if self.removed:
            raise Guard3DError(f"the clue {self.name!r} has been removed from its world")
        return self._clues.record(self._clues.id_of[self._info.token])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Clue) and (self._world, self._info) == (other._world, other._info)

    def __hash__(self) -> int:
        return self._info.token

    def __repr__(self) -> str:
        return f"<Clue {self.name!r}{', removed' if self.removed else ''}>"
