"""The kind of machine that a kernel is compiled for."""

import ctypes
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

_LINUX, _WINDOWS = "x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc-elf"


class Target(NamedTuple):
    """In LLVM's words."""

    triple: str
    cpu: str

    @property
    def needs_llvm(self) -> bool:
        """Whether LLVM has to load the code too. `loader.py` links only for x86-64 Linux and Windows."""
        return self.triple not in (_LINUX, _WINDOWS)


# By how a wheel's platform tag starts and ends. numpy itself needs x86-64-v2.
_GENERIC = {
    ("linux", "x86_64"): Target(_LINUX, "x86-64-v2"),
    ("linux", "aarch64"): Target("aarch64-unknown-linux-gnu", "generic"),
    ("win", "amd64"): Target(_WINDOWS, "x86-64-v2"),
    ("macosx", "x86_64"): Target("x86_64-apple-darwin", "x86-64-v2"),
    ("macosx", "arm64"): Target("arm64-apple-darwin", "apple-m1"),
}


@cache
def generic_target(tag: str | None = None) -> Target:
    """For every CPU of a platform such as win_amd64, or else of this process's."""
    name = tag or _this_platform()
    for (system, machine), target in _GENERIC.items():
        if name.removeprefix("many").startswith(system) and name.endswith(machine):
            return target
    if tag:
        raise Guard3DError(f"guard3d ships to Linux, Windows and macOS, as in win_amd64, and not to {tag}")
    if sys.maxsize < 2**32:
        raise Guard3DError("guard3d needs a 64-bit Python")
    from llvmlite.binding import get_process_triple

    return Target(get_process_triple(), "generic")


def _this_platform() -> str:
    if sys.platform == "win32":
        return sysconfig.get_platform()
    machine = os.uname().machine if sys.maxsize > 2**32 else "32"
    return f"{sys.platform.replace('darwin', 'macosx')}_{machine}"


def require_compiler() -> None:
    """numba's wheel needs a library that Windows may lack. Its own error would say only "DLL load failed"."""
    if sys.platform == "win32":
        try:
            ctypes.CDLL("msvcp140.dll")
        except OSError:
            raise Guard3DError(
                "install the Microsoft Visual C++ Redistributable, which compiling guard3d's kernels needs: "
                "https://aka.ms/vs/17/release/vc_redist.x64.exe"
            ) from None


@cache
def native_target() -> Target:
    """For the instructions that numpy has found here. With AVX-512, a path search is a sixth faster."""
    found = np.show_config("dicts")["SIMD Extensions"].get("found", ())
    if _IS_GENERIC or "X86_V3" not in found:
        return generic_target()
    return generic_target()._replace(cpu="x86-64-v4" if "X86_V4" in found else "x86-64-v3")
