"""Copying what frames read out of a world: the bare bytes at once, and columns only when they are wanted."""

from collections.abc import Sequence
from copy import copy
from functools import cache, reduce
from operator import attrgetter, getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard3d.frame.table import Column, Label, Lazy, Row, RowTable, Source
from guard3d.world.world import World

Words = NDArray[np.uint64]  # (rows, words)


class Capture(NamedTuple):
    """One tick of a world."""

    tables: dict[str, RowTable]  # with no columns; the very same dict until something in it changes
    words: list[Words]  # for each record array
    reader: "Reader"

    def table(self, name: str) -> RowTable:
        setups, labels, _ = self.tables[name]
        return RowTable(setups, labels, self.reader.columns(name, (self,)))


class FieldCopier:
    """Copies some fields of a record array, as the eight-byte words that hold them.

    Whole records are three times the size, and numpy copies them slowly, a field at a time.
    """

    def __init__(self, dtype: np.dtype[Any], fields: tuple[str, ...]) -> None:
        self._as_words = np.dtype((np.uint64, (dtype.itemsize // 8,)))
        marked = {field: np.zeros(1, dtype) for field in fields}
        for field, record in marked.items():
            _field(record, field)[...] = 1
        self._kept = np.flatnonzero(sum(record.view(self._as_words)[0] != 0 for record in marked.values()))
        self._nothing: Words = np.empty((0, len(self._kept)), np.uint64)
        self._places: dict[str, tuple[np.dtype[Any], int | slice]] = {}
        for field, record in marked.items():
            scalar = _field(record, field).dtype
            first, *rest = np.flatnonzero(self.copy(record).view(scalar)).tolist()
            self._places[field] = scalar, slice(first, rest[-1] + 1, rest[0] - first) if rest else first

    def copy(self, records: Any) -> Words:
        return records.view(self._as_words).take(self._kept, 1) if len(records) else self._nothing

    def column(self, words: Words, field: str) -> Column:
        scalar, place = self._places[field]
        return words.view(scalar)[:, place]


_copier_for = cache(FieldCopier)


def _field(records: Any, path: str) -> Any:
    return reduce(getitem, path.split("."), records)


def _path(kind: type[Row], path: str) -> str:
    return path[1:] if path.startswith("^") else f"{kind.owner}.{path}"


def _no_reader() -> None:
    return None


class Reader:
    """Captures one world's lists, of which `kinds` gives the row classes."""

    def __init__(self, world: World, kinds: dict[str, type[Row]]) -> None:
        self._kinds, self.tick_rate = kinds, round(1 / world.dt, 9)
        self._sources: dict[tuple[str, str], Source] = {}  # by list, and by label or else ""
        self._places: dict[tuple[str, str], int] = {}  # in `Capture.words`, by list and record
        self._copiers: list[FieldCopier] = []
        record_paths = []
        for name, kind in kinds.items():
            self._sources[name, ""] = kind.source
            self._sources |= {(name, k): v.labels for k, v in kind.readings.items() if isinstance(v, Label)}
            wanted = [field.split(".", 1) for reading in kind.readings.values() for field in reading.fields]
            for record, path in kind.records.items():
                record_paths.append(_path(kind, path))
                fields = tuple(field for each, field in wanted if each == record)
                self._places[name, record] = len(self._copiers)
                self._copiers.append(_copier_for(attrgetter(record_paths[-1])(world).dtype, fields))
        self._get_records = attrgetter(*record_paths)
        self._get_sources = attrgetter(*(_path(kinds[k], v.path) for (k, _), v in self._sources.items()))
        self._seen: tuple[Any, ...] = (None,) * len(self._sources)
        self._converted: dict[tuple[str, str], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of its world makes its own."""
        return _no_reader, ()

    def capture(self, world: World) -> Capture:
        if (sources := self._get_sources(world)) != self._seen:  # comparing is cheaper than copying
            self._convert(sources)
        return Capture(
            self._tables, list(map(FieldCopier.copy, self._copiers, self._get_records(world))), self
        )

    def columns(self, name: str, captures: Sequence[Capture]) -> Lazy[Column]:
        """A list's columns, with the rows of one capture after those of another."""
        readings = self._kinds[name].readings

        def join(record: str) -> Words:
            words = [capture.words[self._places[name, record]] for capture in captures]
            return np.concatenate(words) if len(words) > 1 else words[0]

        joined = Lazy((), join)

        def read(field: str) -> Column:
            record, field = field.split(".", 1)
            return self._copiers[self._places[name, record]].column(joined[record], field)

        def compute(key: str) -> Column:
            if (reading := readings[key]).compute is None:
                return read(reading.fields[0])
            fields = {field.rpartition(".")[2]: read(field) for field in reading.fields}
            return reading.compute(fields | {"tick_rate": self.tick_rate})

        return Lazy(readings, compute)

    def _convert(self, sources: tuple[Any, ...]) -> None:
        converted = self._converted
        for (key, source), now, before in zip(self._sources.items(), sources, self._seen, strict=True):
            if now != before:
                converted[key] = source.convert(now)
        self._seen = tuple(map(copy, sources))
        self._tables = {
            name: RowTable(
                converted[name, ""], {k: v for (of, k), v in converted.items() if k and of == name}
            )
            for name in self._kinds
        }
