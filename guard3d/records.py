"""Record arrays that grow and shrink, for kernels to loop over."""

from typing import Any

import numpy as np

from guard3d.checks import Records


class RecordList:
    """`rows` holds exactly the records in use. Adding or removing any replaces it, so do not keep it."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._room: Records = np.zeros(0, dtype)
        self.rows = self._room

    def append(self, count: int) -> Records:
        """Add zeroed records, and return them to be filled in."""
        old, new = len(self.rows), len(self.rows) + count
        if new > len(self._room):
            self._room = np.zeros(max(new, 2 * old), self._room.dtype)
            _bytes(self._room[:old])[:] = _bytes(self.rows)
        self.rows = self._room[:new]
        return self.rows[old:]

    def remove(self, index: int) -> None:
        """Remove one record, keeping the order of the rest."""
        _bytes(self.rows[index:-1])[:] = _bytes(self.rows[index + 1 :])
        _bytes(self.rows[-1:])[:] = 0
        self.rows = self.rows[:-1]

    def __getstate__(self) -> tuple[np.dtype[Any], bytes]:
        return self.rows.dtype, self.rows.tobytes()

    def __setstate__(self, state: tuple[np.dtype[Any], bytes]) -> None:
        self._room = self.rows = np.frombuffer(state[1], np.uint8).copy().view(state[0])


def _bytes(records: Records) -> Records:
    """numpy copies records a field at a time; as bytes they go twenty times faster."""
    return records.view(np.uint8)
