"""The functions that only kernels call.

This is the one file that reaches past numba's documented interface. The documented way, `register_jitable`,
optimises a helper and makes machine code for it again at every level of nesting, which doubles the first
run's wait. Here a helper is only translated, and the kernel that it ends up in is optimised.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing import templates

Function = TypeVar("Function", bound=Callable[..., Any])

# No exceptions and no reference counts: either makes a tick tens of times slower.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INLINED: set[Callable[..., Any]] = set()
_NEEDLESS_PASSES = "InlineClosureLikes", "NopythonRewrites", "InlineOverloads", "InlineInlinables"


def helper(function: Function) -> Function:
    """Let kernels call a function, with positional arguments. To Python it stays as it is."""

    @cache
    def translate(arguments: tuple[Any, ...]) -> Any:
        context, flags = cpu_target.target_context, compiler.Flags()
        options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": function in INLINED}
        cpu_target.options.parse_as_flags(flags, OPTIONS | options)
        flags.no_compile = True
        library = _LinkOnly(context.codegen(), function.__qualname__)
        result = compiler.compile_extra(
            cpu_target.typing_context, context, function, arguments, None, flags, {}, library, _Translator
        )
        context.insert_user_function((function, arguments), result.fndesc, [library])
        return result.signature

    class Template(templates.AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            return translate(
                tuple(types.int64 if a == types.int32 else types.unliteral(a) for a in arguments)
            )

        def get_impl_key(self, signature: Any) -> Any:
            return function, signature.args

    templates.infer_global(function, types.Function(Template))
    return function


def inlined_helper(function: Function) -> Function:
    """A `helper` that is always inlined, for inner loops: a real call copies seven words per array."""
    INLINED.add(function)
    return helper(function)


class _Translator(compiler.CompilerBase):
    """numba's passes, less those for closures and array expressions, which take a tenth of the time."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _LinkOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
