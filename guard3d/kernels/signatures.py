"""The types of a kernel's parameters, read from its annotations."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from inspect import get_annotations
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np

from guard3d.arrays import Array, Array2D, dtype_of

_AXES = {Array: 1, Array2D: 2}


class ArrayType(NamedTuple):
    dtype: np.dtype[Any]
    axes: int


class TupleType(NamedTuple):
    items: tuple[Any, ...]
    named: type | None  # its class, if it is a named tuple


Type = np.dtype[Any] | ArrayType | TupleType  # a dtype is a number or a record


def signature_of(function: Callable[..., Any]) -> dict[str, Type]:
    return {name: type_of(kind) for name, kind in get_annotations(function).items() if name != "return"}


@cache
def type_of(kind: Any) -> Type:
    """For a number, a record, an array of either, or a plain or named tuple of any of these."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated and get_origin(arguments[1]) in _AXES:  # such as `Points`
        return type_of(arguments[1])
    if origin in _AXES:
        return ArrayType(dtype_of(arguments[0]), _AXES[origin])
    if origin is tuple:
        return TupleType(tuple(map(type_of, arguments)), None)
    if hasattr(kind, "_fields"):
        return TupleType(tuple(map(type_of, get_annotations(kind).values())), kind)
    return dtype_of(kind)


def dtypes_in(types: Iterable[Type]) -> Iterator[np.dtype[Any]]:
    """The dtype of each array and record, in the order in which a call checks them."""
    for each in types:
        if isinstance(each, TupleType):
            yield from dtypes_in(each.items)
        elif isinstance(each, ArrayType):
            yield each.dtype
        elif each.names:
            yield each
