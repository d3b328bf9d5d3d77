"""Compiled, lanes give bit for bit what numpy gives."""

import numpy as np
import pytest
from numba.core.errors import NumbaError

from guard3d.arrays import Array, Float32, Floats, Ints
from guard3d.geometry.bits import lowest_bit
from guard3d.kernels.kernel import Kernel
from guard3d.kernels.lanes import bits_of, load_lanes, store_lanes
from tests.windows import run_python


def everything(
    singles: Array[Float32], doubles: Floats, wholes: Ints, at: int
) -> tuple[int, int, float, int]:
    row = load_lanes(singles, at, 8)
    block = np.tile(row, 8) * np.repeat(np.roll(row, 1), 8) - singles[0]
    is_middling = (block > 0) & ~(block >= np.float32(40)) | (block == np.full(64, singles[1]))
    store_lanes(wholes, at, np.where(is_middling, np.astype(block, np.int32), -7))
    some = (
        np.abs(np.array((doubles[0], doubles[1], doubles[2], doubles[at]))) / load_lanes(doubles, 4, 4) + 0.1
    )
    store_lanes(singles, 0, np.astype(np.minimum(np.maximum(some, -1.0), doubles[3]), np.float32))
    stored = load_lanes(wholes, at + 1, 16)
    return (
        bits_of(is_middling),
        lowest_bit(~bits_of(stored != -7)),
        np.max(some),
        np.min(stored) + np.max(stored),
    )


def arguments(seed, at):
    rng = np.random.default_rng(seed)
    return rng.uniform(-9, 9, 16).astype(np.float32), rng.uniform(-9, 9, 8), np.zeros(70, np.int32), at


@pytest.mark.parametrize("seed", range(6))
def test_they_give_and_write_what_numpy_does(seed):
    ours, numpys, kernel = arguments(seed, seed), arguments(seed, seed), Kernel(everything)
    assert kernel.call(*ours) == kernel._interpret(*numpys)
    assert [array.tolist() for array in ours[:3]] == [array.tolist() for array in numpys[:3]]


def widens(singles: Array[Float32], number: float) -> None:
    store_lanes(singles, 0, load_lanes(singles, 0, 8) * number)


def test_a_sum_that_numpy_might_widen_does_not_compile():
    with pytest.raises(NumbaError):
        Kernel(widens).load()


def test_with_bounds_checks_on_lanes_past_the_end_raise(monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    script = """
import pytest
from tests.kernels.test_lanes import Kernel, arguments, everything
Kernel(everything).call(*arguments(0, 6))
with pytest.raises(IndexError, match="everything"):
    Kernel(everything).call(*arguments(0, 7))
"""
    run_python("-c", script)
