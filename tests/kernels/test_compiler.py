"""A compiled kernel takes and gives what its annotations say, and works out what Python would."""

import ctypes
import math
import pickle
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core.errors import NumbaError

from guard3d import Guard3DError
from guard3d.arrays import Array, Floats, Int32, IntRows, Record
from guard3d.kernels import helper, loader
from guard3d.kernels.kernel import Kernel
from guard3d.kernels.loader import ENTRY
from guard3d.kernels.target import generic_target
from tests.windows import run_python


class Coin(Record):
    worth: Int32
    weight: float


class Purse(NamedTuple):
    coins: Array[Coin]
    limits: tuple[float, int]


@helper
def worth_of(purse, index):
    return purse.coins[index].worth


def everything(
    numbers: Floats, rows: IntRows, purse: Purse, coin: Coin, at: int, flag: bool
) -> tuple[int, tuple[float, bool], float]:
    rows[at, -1] = worth_of(purse, at) + rows[0][1] + len(rows[at])
    numbers[at] = min(numbers[0], purse.limits[0], purse.limits[1])
    coin.weight += max(at, 0.5)
    return rows[at, 2], (numbers[1:].size / 2, not flag), math.hypot(coin.weight, 1.5) * math.cos(0.1 * at)


def arguments(at=1):
    coins = np.array([(5, 1.0), (7, 2.0)], Coin.dtype)
    rows = np.arange(6, dtype=np.int32).reshape(2, 3)
    return [np.array([4.0, 9.0, 8.0]), rows, Purse(coins, (3.5, 3)), coins[0], at, True]


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.fixture(scope="module")
def call():
    (kernel := Kernel(everything)).load()
    return kernel.call


@pytest.mark.parametrize("at", [0, 1, -1, np.int32(-2)])
def test_it_gives_and_writes_what_python_does(call, at):
    ours, pythons = arguments(at), arguments(at)
    (*exact, last), (*expected, expected_last) = call(*ours), Kernel(everything)._interpret(*pythons)
    assert exact == expected and last == pytest.approx(expected_last)
    for place in 0, 1, 3:
        assert ours[place].tolist() == pythons[place].tolist()


@pytest.mark.parametrize(
    ("place", "wrong"),
    [
        (0, np.ones(3, np.float32)),
        (0, np.ones((3, 1))),
        (0, np.ones(6)[::2]),
        (0, read_only(np.ones(3))),
        (0, [1.0, 2.0, 3.0]),
        (1, np.ones((3, 2), np.int32).T),
        (2, None),
        (2, (arguments()[2].coins,)),
        (2, Purse(np.zeros(2, [("worth", "i4"), ("weight", "f8")]), (1, 1))),  # not aligned, so shorter
        (2, Purse(arguments()[2].coins, ("1", 1))),
        (3, arguments()[2].coins),
        (4, 1.5),
        (4, 2**70),
        (5, np.ones(2)),
    ],
)
def test_another_type_is_refused_by_name(call, place, wrong):
    given = arguments()
    given[place] = wrong
    with pytest.raises(TypeError, match=f"wrong type of {list(everything.__annotations__)[place]}"):
        call(*given)


def test_too_few_arguments_are_refused(call):
    with pytest.raises(TypeError, match="takes 6 arguments"):
        call(*arguments()[:-1])


def test_an_unpickled_dtype_is_as_good_and_no_reference_is_kept_or_lost(call):
    first, second = arguments(), pickle.loads(pickle.dumps(arguments()))
    assert call(*first) == call(*second)

    def counts():
        return [sys.getrefcount(each) for each in (*second[:4], Coin.dtype, second[2].coins.dtype)]

    before = counts()
    for _ in range(10):
        call(*first), call(*second)
    assert counts() == before


def test_llvm_loads_the_same_code_as_it_does_on_arm(monkeypatch, call):
    monkeypatch.setattr(loader, "_link", loader._link_with_llvm)
    numba.njit(lambda: 0)()  # which gives LLVM its own meanings for some of Python's symbols
    (kernel := Kernel(everything)).load()
    assert kernel.call(*arguments()) == call(*arguments())
    with pytest.raises(TypeError, match="takes 6 arguments"):
        kernel.call()


@pytest.mark.parametrize(
    ("tag", "start"),
    [("win_amd64", b"\x7fELF"), ("manylinux_2_28_aarch64", b"\x7fELF"), ("macosx_14_0_arm64", b"\xcf\xfa")],
)
def test_it_compiles_for_other_platforms(tag, start):
    code = Kernel(everything).compile(generic_target(tag))
    assert code.startswith(start) and ENTRY.encode() in code


def test_a_platform_that_cannot_be_shipped_to_is_named():
    with pytest.raises(Guard3DError, match="not to win32"):
        generic_target("win32")


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for the platform runs Linux's code")
def test_on_an_unknown_platform_llvm_compiles_and_loads_for_what_it_finds(tmp_path):
    script = f"""
import os
from llvmlite import binding
from guard3d.kernels import loader, target
from tests.kernels.test_compiler import Kernel, arguments, everything
os.environ["GUARD3D_CACHE"] = {str(tmp_path)!r}
triple = binding.get_process_triple().replace("linux-gnu", "freebsd")
target._this_platform, binding.get_process_triple = lambda: "freebsd_amd64", lambda: triple
del loader._link
target.generic_target.cache_clear(), target.native_target.cache_clear()
assert Kernel(everything).call(*arguments())[:2] == (11, (1.0, False))
"""
    run_python("-c", script)


def test_a_missing_visual_c_runtime_is_named(monkeypatch):
    def fail(name):
        raise FileNotFoundError(name)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(ctypes, "CDLL", fail)
    with pytest.raises(Guard3DError, match=r"install the Microsoft Visual C\+\+ Redistributable"):
        Kernel(everything).compile(generic_target("win_amd64"))


def allocate() -> float:
    return np.zeros(3).sum()


def test_a_kernel_that_allocates_does_not_compile():
    with pytest.raises(NumbaError):
        Kernel(allocate).call()


def test_with_bounds_checks_on_an_index_out_of_bounds_raises(monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    script = """
import pytest
from tests.kernels.test_compiler import Kernel, arguments, everything
with pytest.raises(IndexError, match="everything"):
    Kernel(everything).call(*arguments(at=2))
"""
    run_python("-c", script)
