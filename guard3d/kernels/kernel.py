"""The functions that Python calls, and numba compiles."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import Any, cast

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.kernels import cache, loader
from guard3d.kernels.fingerprint import fingerprint
from guard3d.kernels.helpers import Function
from guard3d.kernels.precompile import Progress, precompile_once
from guard3d.kernels.signatures import dtypes_in, signature_of
from guard3d.kernels.target import IS_INTERPRETED, Target, require_compiler

KERNELS: list["Kernel"] = []  # of the modules imported so far
_LOADING = RLock()


def kernel(function: Function) -> Function:
    """Compile a function for the types in its annotations. A call with others raises TypeError.

    It may not allocate or raise, so hand it its scratch arrays.
    """
    KERNELS.append(declared := Kernel(function))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return declared.call(*arguments)

    return cast(Function, call)


def load_kernels(progress: Progress | None = None) -> None:
    """Have every kernel that is imported ready now, so that none holds up a tick later."""
    for each in KERNELS:
        each.load(progress)


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, f"{function.__module__}.{function.__name__}"
        self.is_loaded = IS_INTERPRETED and not cache.IS_SHIPPED
        self.call: Callable[..., Any] = self._interpret if self.is_loaded else self._load_and_call

    def file(self, target: Target) -> Path:
        """Its place in the cache."""
        name = self.function.__name__.strip("_")
        return cache.cache_folder() / f"{name}-{fingerprint(self.function, target)}"

    def compile(self, target: Target) -> bytes:
        require_compiler()
        from guard3d.kernels.compiler.object_file import compile_kernel

        return compile_kernel(self.function, target)

    def load(self, progress: Progress | None = None) -> None:
        with _LOADING:
            if not self.is_loaded:
                code = self._shipped_code() if cache.IS_SHIPPED else self._cached_code(progress)
                dtypes = dtypes_in(signature_of(self.function).values())
                self.call, self.is_loaded = loader.load(code, self.function.__name__, dtypes), True

    def _shipped_code(self) -> bytes:
        """It goes by name, since a freezer may change bytecode, and was built with the rest of the game."""
        if (code := cache.read(cache.SHIPPED / self.name)) is None:
            raise Guard3DError(f"{cache.SHIPPED / self.name} is missing or damaged: install the game again")
        return code

    def _cached_code(self, progress: Progress | None) -> bytes:
        file = self.file(target := cache.target_of(cache.cache_folder()))
        if (code := cache.read(file)) is None:
            precompile_once(self.function.__module__, progress)
        if (code := code or cache.read(file)) is None:
            code = self.compile(target)
            with suppress(OSError):  # a cache that cannot be written costs a compile, never the run
                cache.write(file, code)
        return code

    def _load_and_call(self, *arguments: Any) -> Any:
        self.load()
        return self.call(*arguments)

    def _interpret(self, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # as in compiled code
            return self.function(*map(_with_named_fields, arguments))


def _with_named_fields(value: Any) -> Any:
    """Kernels write `record.field`, which Python allows only on a `numpy.record`."""
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        return value.view((np.record, value.dtype))
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_with_named_fields, value))
    return np.float64(value) if type(value) is float else value  # which can be divided by zero
