"""Lanes: a short numpy array of 32-bit numbers, which a kernel holds in vector registers.

A kernel gets them from `load_lanes` or `np.full`. It may add, subtract, multiply and compare them, with one
another, a whole constant or a number of the same type, and join comparisons with `&`, `|` and `~`. It may also pass them
to the functions here, and to numpy's `minimum`, `maximum`, `where`, `tile`, `repeat`, `min` and `max`.
Every count must be a constant.
"""

from typing import Any

import numpy as np

Lanes = Any  # to mypy, since some helpers serve both lanes and single numbers


def load_lanes(array: Any, start: int, count: int) -> Lanes:
    return array[start : start + count].copy()


def store_lanes(array: Any, start: int, lanes: Lanes) -> None:
    array[start : start + len(lanes)] = lanes


def bits_of(comparison: Lanes) -> int:
    """A bit for each of up to 64 lanes."""
    return np.left_shift(np.int64(1), np.flatnonzero(comparison)).sum()
