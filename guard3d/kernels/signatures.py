"""A kernel's signature, read from its annotations."""

from collections.abc import Callable
from functools import cache
from inspect import get_annotations
from typing import Annotated, Any, get_args, get_origin

from numba import from_dtype, types

from guard3d.arrays import Array, Array2D, dtype_of

_AXES = {Array: 1, Array2D: 2}


def signature_of(function: Callable[..., Any]) -> tuple[Any, ...]:
    """The numba type of each parameter."""
    return tuple(numba_type(kind) for name, kind in get_annotations(function).items() if name != "return")


@cache
def numba_type(kind: Any) -> Any:
    """For a number, a record, an array of either, or a plain or named tuple of any of these."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated and get_origin(arguments[1]) in _AXES:  # such as `Points`
        return numba_type(arguments[1])
    if origin in _AXES:
        return types.Array(numba_type(arguments[0]), _AXES[origin], "C")
    if origin is tuple:
        return types.Tuple([numba_type(item) for item in arguments])
    if hasattr(kind, "_fields"):
        return types.BaseTuple.from_types([numba_type(item) for item in get_annotations(kind).values()], kind)
    return from_dtype(dtype_of(kind))
