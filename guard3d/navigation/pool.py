"""Tables that are changed in place, a run of rows at a time, so that a change costs no more than its size."""

from bisect import bisect_left, insort
from typing import Any, Self

import numpy as np

from guard3d.arrays import Record


class Pool:
    """Record arrays of one length, with a best-fit allocator for their rows.

    Each is given by its record and the values that mark a row as not in use.
    """

    def __init__(self, *tables: tuple[type[Record], dict[str, Any]]) -> None:
        self._blanks = [np.zeros(1, record.dtype) for record, _ in tables]
        for blank, (_, values) in zip(self._blanks, tables, strict=True):
            for name, value in values.items():
                blank[name] = value
        self.used = 0  # no row from here on is in use
        self._gaps: list[tuple[int, int]] = []  # (length, start), in order
        self._gap_from: dict[int, int] = {}  # start -> end
        self._gap_to: dict[int, int] = {}  # end -> start
        self._take([b""] * len(tables), 0)

    @property
    def table(self) -> Any:
        """The first."""
        return self._arrays[0][: self.used]

    @property
    def tables(self) -> list[Any]:
        return [array[: self.used] for array in self._arrays]

    def allocate(self, count: int) -> int:
        """The start of a run of rows, which hold whatever was last left in them."""
        place = bisect_left(self._gaps, (count, 0))
        if count and place < len(self._gaps):
            length, start = self._gaps[place]
            self._close_gap(start)
            if length > count:
                self._open_gap(start + count, start + length)
            return start
        start = self.used
        self.reserve(count)
        self.used += count
        return start

    def reserve(self, count: int) -> None:
        """Make room for so many more rows. Spare room costs nothing until it is touched."""
        if self.used + count > len(self._arrays[0]):
            self._take(self._used_bytes(), 2 * (self.used + count))

    def put(self, data: bytes) -> int:
        """Allocate rows, and fill those of the first table."""
        size = self._sizes[0]
        start = self.allocate(len(data) // size)
        self._bytes[0][start * size : start * size + len(data)] = data
        return start

    def free(self, start: int, count: int) -> None:
        if not count:
            return
        end = start + count
        for memory, size, blank in zip(self._bytes, self._sizes, self._blanks, strict=True):
            memory[start * size : end * size] = blank.tobytes() * count
        if end in self._gap_from:
            end = self._close_gap(end)
        if start in self._gap_to:
            self._close_gap(start := self._gap_to[start])
        if end == self.used:
            self.used = start
        else:
            self._open_gap(start, end)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _gaps=list(self._gaps))
        twin._gap_from, twin._gap_to = dict(self._gap_from), dict(self._gap_to)
        twin._take(self._used_bytes(), 2 * self.used)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_arrays": None, "_bytes": list(map(bytes, self._used_bytes()))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take(state["_bytes"], 2 * self.used)

    def _used_bytes(self) -> list[Any]:
        return [memory[: self.used * size] for memory, size in zip(self._bytes, self._sizes, strict=True)]

    def _take(self, contents: list[Any], capacity: int) -> None:
        self._sizes = [blank.itemsize for blank in self._blanks]
        memories = [np.empty(capacity * size, np.uint8) for size in self._sizes]
        self._arrays = [
            memory.view(blank.dtype) for memory, blank in zip(memories, self._blanks, strict=True)
        ]
        self._bytes = [memory.data for memory in memories]
        for memory, content in zip(self._bytes, contents, strict=True):
            memory[: len(content)] = content

    def _open_gap(self, start: int, end: int) -> None:
        self._gap_from[start], self._gap_to[end] = end, start
        insort(self._gaps, (end - start, start))

    def _close_gap(self, start: int) -> int:
        end = self._gap_from.pop(start)
        del self._gap_to[end], self._gaps[bisect_left(self._gaps, (end - start, start))]
        return end
