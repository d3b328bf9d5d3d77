"""The functions that only kernels call. To Python each stays as it is."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

HELPERS: set[Callable[..., Any]] = set()
INLINED: set[Callable[..., Any]] = set()
INTRINSICS: dict[Callable[..., Any], Callable[..., Any]] = {}


def helper(function: Function) -> Function:
    """Let kernels call a function, with positional arguments."""
    HELPERS.add(function)
    return function


def inlined_helper(function: Function) -> Function:
    """A `helper` that is always inlined, for inner loops: a real call copies seven words per array."""
    INLINED.add(function)
    return helper(function)


def intrinsic(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """For what numba cannot compile. In a kernel, a call is whatever `emit(builder, *arguments)` builds.

    It is given llvmlite's builder and values, of the types in the function's annotations.
    """

    def declare(function: Function) -> Function:
        INTRINSICS[function] = emit
        return helper(function)

    return declare


def _emit_seldom(builder: Any, condition: Any) -> Any:
    from llvmlite import ir

    expect = builder.module.declare_intrinsic(
        "llvm.expect", [condition.type], ir.FunctionType(condition.type, [condition.type] * 2)
    )
    return builder.call(expect, [condition, condition.type(False)])


@intrinsic(_emit_seldom)
def seldom(condition: bool) -> bool:
    """Asks for a real branch. LLVM would work out both ways and then choose, even if one is slow."""
    return condition
