"""The kind of machine that a kernel is compiled for."""

import os
import sys
import sysconfig
from functools import cache
from typing import NamedTuple

import numpy as np

from guard3d.errors import Guard3DError

# numba's own settings, read without importing it.
IS_BOUNDS_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
IS_INTERPRETED = os.environ.get("NUMBA_DISABLE_JIT") == "1"
_IS_GENERIC = os.environ.get("NUMBA_CPU_NAME") == "generic"


class Target(NamedTuple):
    """In LLVM's words."""

    triple: str
    cpu: str

    @property
    def needs_llvm(self) -> bool:
        """Whether LLVM has to load the code as well. `loader.py` links only x86-64's ELF files."""
        return not self.triple.startswith("x86_64") or "apple" in self.triple


# By how a wheel's platform tag starts and ends. numpy itself needs x86-64-v2.
_GENERIC = {
    ("linux", "x86_64"): Target("x86_64-unknown-linux-gnu", "x86-64-v2"),
    ("linux", "aarch64"): Target("aarch64-unknown-linux-gnu", "generic"),
    ("win", "amd64"): Target("x86_64-pc-windows-msvc-elf", "x86-64-v2"),
    ("win", "arm64"): Target("aarch64-pc-windows-msvc-elf", "generic"),
    ("macosx", "x86_64"): Target("x86_64-apple-darwin", "x86-64-v2"),
    ("macosx", "arm64"): Target("arm64-apple-darwin", "apple-m1"),
}


@cache
def generic_target(tag: str | None = None) -> Target:
    """For every CPU of a platform such as win_amd64, or else of this process's."""
    if tag is None and sys.platform == "win32":
        tag = sysconfig.get_platform()
    elif tag is None:
        tag = f"{sys.platform.replace('darwin', 'macosx')}_{os.uname().machine}"
    for (system, machine), target in _GENERIC.items():
        if tag.removeprefix("many").startswith(system) and tag.endswith(machine):
            return target
    raise Guard3DError(f"guard3d runs on Linux, Windows and macOS, on x86-64 or arm64, and not on {tag}")


@cache
def native_target() -> Target:
    """For the instructions that numpy has found here. With AVX-512, a path search is a sixth faster."""
    found = np.show_config("dicts")["SIMD Extensions"].get("found", ())
    if _IS_GENERIC or "X86_V3" not in found:
        return generic_target()
    return generic_target()._replace(cpu="x86-64-v4" if "X86_V4" in found else "x86-64-v3")
