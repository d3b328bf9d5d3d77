"""Sets of up to 64 things, as the bits of one integer."""

from typing import Any

import numpy as np

from guard3d.kernels import helper

# Casts for kernels, typed so that their results mix with Python's own numbers.
int32: Any = np.int32
int64: Any = np.int64
uint32: Any = np.uint32
uint64: Any = np.uint64
float32: Any = np.float32

BIT = np.left_shift(np.int64(1), np.arange(64))  # Python's own `1 << 63` does not fit
ALL = -1

_DE_BRUIJN = np.int64(0x03F79D71B4CB0A89)
_PLACES = np.argsort(BIT * _DE_BRUIJN >> 58 & 63, kind="stable")


@helper
def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. `bits &= bits - 1` then clears it."""
    return _PLACES[(bits & -bits) * _DE_BRUIJN >> 58 & 63]
