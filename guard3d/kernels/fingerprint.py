"""A hash of all that goes into a kernel's machine code.

numba's own cache watches only the file that a kernel stands in, so it would run stale code after a helper
elsewhere changed. This follows the bytecode through every helper and constant that it names. It reads no
source, which a frozen game does not have.
"""

import hashlib
import sys
from collections.abc import Callable, Iterable
from dis import opmap
from enum import Enum, EnumMeta
from functools import cache
from importlib.util import find_spec
from inspect import unwrap
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from guard3d.kernels.helpers import INLINED, INTRINSICS
from guard3d.kernels.signatures import signature_of
from guard3d.kernels.target import IS_BOUNDS_CHECKED, Target

_LOAD_GLOBAL = opmap["LOAD_GLOBAL"]
_COMPILER = ("translate", "vectors", "entry", "object_file")


def fingerprint(function: Callable[..., Any], target: Target) -> str:
    python = sys.implementation.cache_tag, object.__basicsize__
    parts = python, target, IS_BOUNDS_CHECKED, _of_compiler(), _of_function(function)
    return _hashed(parts, _of_signature(function))[:20]


@cache
def _of_compiler() -> str:
    """Of its bytecode, which is read but not run, since that would import numba."""
    specs: list[Any] = [find_spec(f"guard3d.kernels.compiler.{name}") for name in _COMPILER]
    return _hashed([_of_code(spec.loader.get_code(spec.name), {}, None) for spec in specs])


def _of_signature(function: Callable[..., Any]) -> Any:
    return _described(tuple(signature_of(function).values()))


@cache
def _of_function(function: Any) -> str:
    name = function.__module__, function.__qualname__
    if function in INTRINSICS:
        return _hashed(name, _of_signature(function), _of_function(INTRINSICS[function]))
    return _hashed(
        name, function in INLINED, _of_code(function.__code__, function.__globals__, function.__doc__)
    )


def _of_code(code: CodeType, scope: dict[str, Any], docstring: str | None) -> tuple[Any, ...]:
    constants = [
        _of_code(constant, scope, docstring) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
        if not (isinstance(constant, str) and constant is docstring)
    ]
    names = code.co_names
    named = [_described(scope[name], names) for name in _globals_read(code) if name in scope]
    return code.co_code, code.co_varnames[: code.co_argcount], constants, names, named


def _globals_read(code: CodeType) -> Iterable[str]:
    """`dis` would add a fifth of a second to every start. Past 127 names an argument takes two bytes."""
    if len(code.co_names) > 127:
        return code.co_names
    steps = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    return dict.fromkeys(code.co_names[argument >> 1] for step, argument in steps if step == _LOAD_GLOBAL)


def _described(value: Any, attributes: tuple[str, ...] = ()) -> Any:
    """Something whose `repr` changes when the value does. `attributes` are those that may be read from it."""
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] != "guard3d":
            return value.__name__
        return [_described(getattr(value, name)) for name in attributes if hasattr(value, name)]
    if isinstance(value, EnumMeta):
        return list[Enum](value)
    if isinstance(value, type):
        return value.__module__, value.__qualname__, getattr(value, "_fields", ())
    if isinstance(value, np.dtype):
        return _of_dtype(value)
    if isinstance(value, tuple):
        return _described(type(value)), [_described(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, int | float | complex | str | np.generic | None):
        return value
    if isinstance(function := unwrap(value), FunctionType):
        return _of_function(function)
    raise TypeError(f"a kernel cannot depend on {value!r}: no change to it would be noticed")


@cache
def _of_dtype(dtype: np.dtype[Any]) -> str:
    return _hashed(dtype)


def _hashed(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
