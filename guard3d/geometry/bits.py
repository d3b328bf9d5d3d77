"""Sets of up to 64 things, as the bits of one integer."""

from typing import Any

import numpy as np

from guard3d.kernels import intrinsic

# Casts for kernels, typed so that their results mix with Python's own numbers.
int32: Any = np.int32
int64: Any = np.int64
uint32: Any = np.uint32
uint64: Any = np.uint64
float32: Any = np.float32

BIT = np.left_shift(np.int64(1), np.arange(64))  # Python's own `1 << 63` does not fit
ALL = -1


def _emit_lowest_bit(builder: Any, bits: Any) -> Any:
    from llvmlite import ir

    return builder.cttz(bits, ir.IntType(1)(False))


@intrinsic(_emit_lowest_bit)
def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. `bits &= bits - 1` then clears it."""
    return (int(bits) & -int(bits)).bit_length() - 1
