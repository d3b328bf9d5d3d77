"""Lanes: a short numpy array, which a kernel holds in vector registers. Its length must be a constant.

A kernel makes them with `load_lanes`, `np.full`, or `np.array` of a tuple. It may do arithmetic on them and
compare them: with one another, with a whole constant, or with a number of the same type. `&`, `|` and `~`
work, and so do numpy's `abs`, `astype` (to a narrower type, from floats), `minimum`, `maximum`, `where`,
`tile`, `repeat`, `roll`, `min` and `max`. No lane may be NaN where it counts.
"""

from typing import Any

import numpy as np

Lanes = Any  # to mypy
PLACES = np.arange(64, dtype=np.int32)  # load it to give each lane its own number


def load_lanes(array: Any, start: int, count: int) -> Lanes:
    return array[start : start + count].copy()


def store_lanes(array: Any, start: int, lanes: Lanes) -> None:
    array[start : start + len(lanes)] = lanes


def bits_of(comparison: Lanes) -> int:
    """A bit for each of up to 64 lanes."""
    return np.left_shift(np.int64(1), np.flatnonzero(comparison)).sum()
