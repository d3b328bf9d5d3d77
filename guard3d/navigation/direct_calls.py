"""Calling a kernel without matching its arguments' types each time."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numba

from guard3d._jit import Function, kernel


def direct_kernel(function: Function) -> Function:
    """A `kernel` for small, frequent calls with many arrays, where numba's matching costs more than the work.

    The first call fixes the types. Later ones are trusted to pass the very same, array layouts included.
    """
    dispatcher: Any = kernel(function)
    if numba.config.DISABLE_JIT:
        return function
    compiled: Callable[..., Any] | None = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(Function, call)
