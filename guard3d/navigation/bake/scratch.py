"""Working arrays, kept from tile to tile: touching fresh memory would take as long as the baking."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

BOOL, INT, FOUR_INTS = np.dtype("?"), np.dtype("i4"), np.dtype(("i4", 4))

_LARGEST_KEPT = 32 << 20  # bytes


class Scratch:
    def __init__(self) -> None:
        self._arrays: dict[str, np.ndarray] = {}

    def __call__(self, name: str, dtype: np.dtype, size: int) -> np.ndarray:
        """An array of at least this size, holding whatever was last left in it."""
        array = self._arrays.get(name)
        if array is None or len(array) < size:
            array = self._arrays[name] = np.empty(size + size // 2, dtype)
        return array

    def trim(self) -> None:
        self._arrays = {name: array for name, array in self._arrays.items() if array.nbytes <= _LARGEST_KEPT}


_idle: list[Scratch] = []


@contextmanager
def borrow_scratch() -> Iterator[Scratch]:
    """Scratch that no other thread is using."""
    try:
        scratch = _idle.pop()
    except IndexError:
        scratch = Scratch()
    yield scratch
    _idle.append(scratch)


def trim_scratch() -> None:
    """Let go of the large arrays that a bake needed."""
    for scratch in list(_idle):
        scratch.trim()
