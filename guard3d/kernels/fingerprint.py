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
from inspect import unwrap
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm

from guard3d.kernels.helpers import INLINED, OPTIONS

_LOAD_GLOBAL = opmap["LOAD_GLOBAL"]
_SETTINGS = ("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "ENABLE_AVX", "CPU_NAME", "CPU_FEATURES")


def fingerprint(function: Callable[..., Any], signature: tuple[Any, ...]) -> str:
    return _hashed(_platform(), _of_function(function), _described(signature))[:20]


def _platform() -> tuple[Any, ...]:
    settings = [getattr(numba.config, name) for name in _SETTINGS]
    cpu = () if numba.config.CPU_NAME and numba.config.CPU_FEATURES is not None else _host_cpu()
    python = sys.implementation.cache_tag, getattr(sys, "abiflags", "")
    return python, numba.__version__, llvm.get_process_triple(), cpu, settings, OPTIONS


@cache
def _host_cpu() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@cache
def _of_function(function: Any) -> str:
    name = function.__module__, function.__qualname__
    return _hashed(name, function in INLINED, _of_code(function.__code__, function))


def _of_code(code: CodeType, function: FunctionType) -> tuple[Any, ...]:
    constants = [
        _of_code(constant, function) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
        if not (isinstance(constant, str) and constant is function.__doc__)
    ]
    names, scope = code.co_names, function.__globals__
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
    if isinstance(value, numba.types.BaseTuple):
        return _described(getattr(value, "instance_class", tuple)), _described(tuple(value))
    if isinstance(value, tuple):
        return _described(type(value)), [_described(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, int | float | complex | str | np.generic | numba.types.Type | None):
        return value
    if isinstance(function := unwrap(value), FunctionType):
        return _of_function(function)
    raise TypeError(f"a kernel cannot depend on {value!r}: no change to it would be noticed")


def _hashed(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
