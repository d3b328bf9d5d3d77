"""What seldom changes about the rows of a list, such as guards' names and routes, as a log of changes."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from guard3d.frame.table import Label, Row, RowTable
from guard3d.recording.codec import decode, encode
from guard3d.recording.schema import SetupChange
from guard3d.settings import REQUIRED


def setup_change(kind: type[Row], before: RowTable, now: RowTable) -> dict[str, Any]:
    """How one table's set-up differs from another's. A value that a crowd shares is written once."""
    change = {
        f"{kind.readings[name].stored_as}s": encode(labels)
        for name, labels in now.labels.items()
        if labels != before.labels.get(name)
    }
    shared: dict[tuple[str, int], dict[str, Any]] = {}
    if now.setups is not before.setups and now.setups != before.setups:
        earlier = {setup.name: setup for setup in before.setups}
        if (names := now.names) != list(earlier):
            change["names"] = names
        for setup in now.setups:
            for key in () if (old := earlier.get(setup.name)) is setup else kind.setups:
                value = getattr(setup, key)
                if old is None or getattr(old, key) is not value:
                    if (key, id(value)) not in shared:
                        shared[key, id(value)] = {"key": key, "value": encode(value), "guards": []}
                    shared[key, id(value)]["guards"].append(setup.name)
    return change | {"assignments": list(shared.values())} if change or shared else {}


class SetupLog:
    """One list's changes, added up. Going on from the last tick is cheap; going back starts afresh."""

    def __init__(self, kind: type[Row], changes: list[SetupChange]) -> None:
        self._kind, self._changes = kind, changes
        self._decoded: dict[tuple[Any, int], Any] = {}  # by type, and by the id of what was written
        self._start_at(0)

    def _start_at(self, first: int) -> None:
        self._first = self._end = first
        self._names: list[str] = []
        self._labels: dict[str, Any] = {}
        self._values: dict[str, dict[str, Any]] = {}  # by key, and then by name
        self._sum: tuple[Sequence[Any], dict[str, list[Any]]] | None = None

    def at(self, first_tick: int, tick: int) -> tuple[Sequence[Any], dict[str, list[Any]]]:
        """A `RowTable`'s set-ups and labels in a tick, of the take that begins with `first_tick`."""
        first, end = self._after(first_tick - 1), self._after(tick)
        if first != self._first or end < self._end:
            self._start_at(first)
        for change in self._changes[self._end : end]:
            self._names = self._names if change.names is None else change.names
            self._labels |= change.model_extra or {}
            for each in change.assignments:
                self._values.setdefault(each.key, {}).update(dict.fromkeys(each.guards, each.value))
            self._sum = None
        self._end = end
        self._sum = self._sum or (list(map(self._setup, self._names)), self._all_labels())
        return self._sum

    def most_rows(self, first_tick: int, ticks: range) -> int:
        """The longest that the list is in some ticks of a take."""
        first, start, end = (self._after(tick) for tick in (first_tick - 1, ticks.start, ticks.stop - 1))
        earlier = (self._changes[place].names for place in reversed(range(first, start)))
        names = [next((each for each in earlier if each is not None), [])]
        return max(map(len, names + [change.names or [] for change in self._changes[start:end]]))

    def _after(self, tick: int) -> int:
        return bisect_right(self._changes, tick, key=attrgetter("tick"))

    def _setup(self, name: str) -> SimpleNamespace:
        setup = SimpleNamespace(name=name)
        for key, declared in self._kind.setups.items():
            if name in self._values.get(key, ()):
                setattr(setup, key, self._decode(declared.kind, self._values[key][name]))
            elif declared.default is REQUIRED:
                raise ValueError(f"{name!r} has no {key}")
        return setup

    def _all_labels(self) -> dict[str, list[Any]]:
        return {
            name: self._decode(list[each.kind], self._labels[key])  # type: ignore[name-defined]
            for name, each in self._kind.readings.items()
            if isinstance(each, Label) and (key := f"{each.stored_as}s") in self._labels
        }

    def _decode(self, kind: Any, written: Any) -> Any:
        if (key := (kind, id(written))) not in self._decoded:
            self._decoded[key] = decode(kind, written)
        return self._decoded[key]
