"""Compiling the functions that only kernels call.

numba's `register_jitable` compiles one again for each kind of caller and each width of integer, and
optimises it and makes machine code for it again at every level of nesting. Here each is translated once,
and only the kernel that it ends up in is optimised.
"""

from functools import cache
from typing import Any

from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.types.misc import unliteral
from numba.core.typing import templates


def register_helper(function: Any, options: dict[str, Any]) -> None:
    """Let kernels call a function, with positional arguments. To Python it stays as it is."""

    @cache
    def translate(arguments: tuple[Any, ...]) -> Any:
        context, flags = cpu_target.target_context, compiler.Flags()
        cpu_target.options.parse_as_flags(flags, options | {"nopython": True, "no_cpython_wrapper": True})
        flags.no_compile = True
        library = _LinkOnly(context.codegen(), function.__qualname__)
        result = compiler.compile_extra(
            cpu_target.typing_context, context, function, arguments, None, flags, {}, library
        )
        context.insert_user_function((function, arguments), result.fndesc, [library])
        return result.signature

    class Template(templates.AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            return translate(tuple(types.int64 if a == types.int32 else unliteral(a) for a in arguments))

        def get_impl_key(self, signature: Any) -> Any:
            return function, signature.args

    templates.infer_global(function, types.Function(Template))


class _LinkOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
