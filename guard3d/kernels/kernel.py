"""The functions that Python calls, and numba compiles."""

from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from threading import RLock
from typing import Any, cast

import numba
import numpy as np

from guard3d.kernels import cache
from guard3d.kernels.fingerprint import fingerprint
from guard3d.kernels.helpers import Function
from guard3d.kernels.precompile import Progress, precompile_once
from guard3d.kernels.signatures import signature_of

KERNELS: list["Kernel"] = []  # of the modules imported so far
_LOADING = RLock()


def kernel(function: Function) -> Function:
    """Compile a function for the types in its annotations. A call with others raises TypeError.

    It may not allocate or raise, so hand it its scratch arrays.
    """
    return _declare(function, is_checked=True)


def unchecked_kernel(function: Function) -> Function:
    """A `kernel` whose calls are trusted, for the few where checking takes longer than the work.

    They are checked after all under `NUMBA_BOUNDSCHECK=1`, which is how CI runs them.
    """
    return _declare(function, is_checked=bool(numba.config.BOUNDSCHECK))


def load_kernels(progress: Progress | None = None) -> None:
    """Have every kernel that is imported ready now, so that none holds up a tick later."""
    for each in KERNELS:
        each.load(progress)


class Kernel:
    def __init__(self, function: Callable[..., Any], is_checked: bool) -> None:
        self.function, self._is_checked = function, is_checked
        self.is_loaded = bool(numba.config.DISABLE_JIT)
        self.call: Callable[..., Any] = self._interpret if self.is_loaded else self._load_and_call

    @cached_property
    def signature(self) -> tuple[Any, ...]:
        return signature_of(self.function)

    @property
    def entry(self) -> Path:
        """Its folder in the cache."""
        name = self.function.__name__.strip("_")
        return cache.cache_folder() / f"{name}-{fingerprint(self.function, self.signature)}"

    def load(self, progress: Progress | None = None) -> None:
        with _LOADING:
            if self.is_loaded:
                return
            entry = self.entry
            if not cache.is_whole(entry):
                precompile_once(self.function.__module__, progress)
            self._dispatcher = dispatcher = cache.load(self.function, self.signature, entry)
            self.call = dispatcher if self._is_checked else dispatcher.get_overload(self.signature)
            self.is_loaded = True

    def _load_and_call(self, *arguments: Any) -> Any:
        self.load()
        return self.call(*arguments)

    def _interpret(self, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # as in compiled code
            return self.function(*map(_with_named_fields, arguments))


def _declare(function: Function, is_checked: bool) -> Function:
    KERNELS.append(declared := Kernel(function, is_checked))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return declared.call(*arguments)

    return cast(Function, call)


def _with_named_fields(value: Any) -> Any:
    """Kernels write `record.field`, which Python allows only on a `numpy.record`."""
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        return value.view((np.record, value.dtype))
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_with_named_fields, value))
    return np.float64(value) if type(value) is float else value  # which can be divided by zero
