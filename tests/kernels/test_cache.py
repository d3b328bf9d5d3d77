"""The cache never gives stale or damaged code, and never costs more than a compile."""

import compileall
import shutil
import subprocess
import sys

import pytest

from guard3d.kernels.target import generic_target, native_target
from tests.windows import environment

OUTER = """
from guard3d.arrays import Array
from guard3d.kernels import kernel
from inner import Pair, inner
import numpy as np
import sys

@kernel
def outer(pairs: Array[Pair]) -> int:
    return inner(pairs[0])

print(outer(np.array([(10, 20)], Pair.dtype)), "compiled" if "numba" in sys.modules else "loaded")
"""
INNER = """
from guard3d.arrays import Record
from guard3d.kernels import helper
EXTRA = 1

class Pair(Record):
    first: int
    second: int

@helper
def inner(pair):
    "What it does."
    return pair.first + EXTRA
"""


def run_kernel(folder, cache, inner=INNER, sources=True, **variables):
    """What a kernel returns, and whether it had to be compiled, when its helper's file holds `inner`."""
    program = folder / "program"
    shutil.rmtree(program, ignore_errors=True)
    program.mkdir()
    for name, text in {"outer.py": OUTER, "inner.py": inner}.items():
        (program / name).write_text(text)
        if not sources:
            compileall.compile_file(program / name, legacy=True, quiet=1)
            (program / name).unlink()
    variables = environment() | {"GUARD3D_CACHE": str(cache)} | variables
    command = [sys.executable, "-Bc", "import outer"]
    return subprocess.check_output(command, cwd=program, env=variables, text=True).strip()


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    assert run_kernel(folder, folder / "cache", sources=False) == "11 compiled"
    return folder / "cache"


@pytest.fixture
def cache(filled, tmp_path):
    return shutil.copytree(filled, tmp_path / "cache")


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("What it does.", "Other words.", "11 loaded"),
        ("+ EXTRA", "- EXTRA", "9 compiled"),
        ("EXTRA = 1", "EXTRA = 2", "12 compiled"),
        ("first: int\n    second: int", "second: int\n    first: int", "21 compiled"),
    ],
)
def test_two_releases_with_no_source_files_share_a_cache_and_neither_runs_stale(cache, old, new, result):
    assert run_kernel(cache.parent, cache, INNER.replace(old, new), sources=False) == result


@pytest.mark.parametrize("setting", [{"NPY_DISABLE_CPU_FEATURES": "X86_V3"}, {"NUMBA_CPU_NAME": "generic"}])
def test_code_for_newer_instructions_is_not_run_without_them(cache, setting):
    if native_target() == generic_target():
        pytest.skip("needs a CPU with AVX2")
    assert run_kernel(cache.parent, cache, **setting) == "11 compiled"
    assert run_kernel(cache.parent, cache) == "11 loaded"


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:200] + bytes(64) + data[264:]],
)
def test_a_damaged_entry_is_compiled_again(cache, damage):
    (file,) = cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run_kernel(cache.parent, cache) for _ in range(2)] == ["11 compiled", "11 loaded"]


def test_a_cache_that_cannot_be_written_only_costs_a_compile(tmp_path):
    (tmp_path / "file").touch()
    assert run_kernel(tmp_path, tmp_path / "file/cache") == "11 compiled"
