import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

import guard3d
from guard3d._jit import _Cache, allocating_kernel, kernel

KERNEL = """
from guard3d._jit import kernel
from guard3d.inner import inner
@kernel
def outer():
    return inner()
"""
HELPER = "from guard3d._jit import helper\n@helper\ndef inner():\n    return {}\n"


def run_kernel(folder, cache, answer):
    """What a kernel returns, and whether it came from the cache, when its helper returns `answer`."""
    package = folder / "guard3d"
    package.mkdir(exist_ok=True)
    for file in Path(guard3d.__file__).parent.glob("_jit*.py"):
        shutil.copy(file, package)
    for name, text in {"__init__": "", "outer": KERNEL, "inner": HELPER.format(answer)}.items():
        (package / f"{name}.py").write_text(text)
    script = "from guard3d.outer import outer; print(outer(), len(outer.stats.cache_hits))"
    environment = os.environ | {"GUARD3D_CACHE": str(cache)}
    return subprocess.check_output(
        [sys.executable, "-Bc", script], cwd=folder, env=environment, text=True
    ).split()


def test_an_edit_to_a_helper_in_another_file_is_never_run_stale(tmp_path):
    results = [run_kernel(tmp_path, tmp_path / "cache", answer) for answer in (1, 1, 2)]
    assert results == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_a_cache_that_cannot_be_written_only_costs_a_compile(tmp_path):
    (tmp_path / "file").touch()
    assert run_kernel(tmp_path, tmp_path / "file/cache", 1) == ["1", "0"]


def test_a_kernel_that_allocates_does_not_compile(monkeypatch):
    monkeypatch.setattr(_Cache, "save_overload", lambda *_: None)

    def allocate():
        return np.zeros(3).sum()

    assert allocating_kernel(allocate)() == 0
    with pytest.raises(NumbaError):
        kernel(allocate)()
