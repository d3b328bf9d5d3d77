"""Python to LLVM's IR, by numba.

Only this file and `vectors.py` reach past numba's documented interface, and they patch nothing: a user's own
numba is left as it is. The documented way makes machine code for each helper at every level of nesting, and
code that cannot run without numba. It also takes several times as long, which every first run would wait for.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from inspect import get_annotations
from typing import Any, NamedTuple

from llvmlite import binding as llvm
from llvmlite import ir
from numba import from_dtype, types
from numba.core import compiler, lowering, typed_passes, typing, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.imputils import user_function
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.cpython.builtins import do_minmax
from numba.extending import models, register_model

from guard3d.kernels.compiler import vectors
from guard3d.kernels.helpers import HELPERS, INLINED, INTRINSICS
from guard3d.kernels.signatures import ArrayType, TupleType, Type, signature_of, type_of

# No reference counts, and no exceptions from arithmetic: either makes a tick tens of times slower.
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False}
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_NARROW = types.int32, types.uint32
_BEATS: dict[Any, Any] = {min: operator.lt, max: operator.gt}


class Translation(NamedTuple):
    """A function in LLVM's IR."""

    result: Any  # numba's type
    modules: list[llvm.ModuleRef]  # its own, and those of all that it calls
    emit_call: Callable[[ir.IRBuilder, Sequence[ir.Value]], tuple[ir.Value, ir.Value]]  # has failed, result


@global_compiler_lock
def translate(function: Callable[..., Any]) -> Translation:
    """For the types in its annotations."""
    compiled = _compile(function, tuple(map(numba_type, signature_of(function).values())))
    described, context = compiled.fndesc, _by_value(compiled.target_context)

    def emit_call(builder: ir.IRBuilder, values: Sequence[ir.Value]) -> tuple[ir.Value, ir.Value]:
        callee = context.declare_function(builder.module, described)
        status, result = context.call_conv.call_function(
            builder, callee, described.restype, described.argtypes, values
        )
        return status.is_error, result

    return Translation(described.restype, compiled.library.with_callees(), emit_call)


def numba_type(kind: Type) -> Any:
    if isinstance(kind, ArrayType):
        return types.Array(from_dtype(kind.dtype), kind.axes, "C")
    if isinstance(kind, TupleType):
        return types.BaseTuple.from_types([numba_type(item) for item in kind.items], kind.named)
    return from_dtype(kind)


def value_type(kind: Type) -> ir.Type:
    """How numba holds such a value."""
    return cpu_target.target_context.get_value_type(numba_type(kind))


@cache
def _compile(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, _OPTIONS | _NO_WRAPPERS | {"forceinline": function in INLINED})
    flags.no_compile = True
    context = cpu_target.target_context.subtarget(typing_context=_TYPING)
    library = _Library(context.codegen(), function.__qualname__)
    return compiler.compile_extra(_TYPING, context, function, arguments, None, flags, {}, library, _Pipeline)


class _Library(JITCodeLibrary):
    """Keeps a function's IR, and makes no machine code."""

    def add_ir_module(self, module: ir.Module) -> None:
        self.module = llvm.parse_assembly(str(module))
        passes = llvm.create_new_module_pass_manager()  # tidied once, and not in each kernel that calls it
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(self.module, self.codegen._pass_builder())

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:
            self._linking_libraries.append(library)

    def with_callees(self) -> list[llvm.ModuleRef]:
        libraries = [self]
        for library in libraries:
            if isinstance(library, _Library):
                libraries += [
                    each for each in dict.fromkeys(library._linking_libraries) if each not in libraries
                ]
        return [
            each.module if isinstance(each, _Library) else each._get_module_for_linking()
            for each in libraries
        ]


class _Helper(types.Function):
    """The type of a helper, which is translated for each set of types that it is called with."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.typing_key, self.templates = function, ()
        types.Opaque.__init__(self, function.__name__)

    def get_call_type(self, _context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return None
        if (function := self.typing_key) in vectors.FUNCTIONS:
            return _builtin_signature(function, arguments)
        if function in INTRINSICS:
            *parameters, result = (numba_type(type_of(kind)) for kind in get_annotations(function).values())
            return result(*parameters)
        wide = tuple(types.int64 if each in _NARROW else types.unliteral(each) for each in arguments)
        return _compile(function, wide).signature


class _Builtin(types.Function):
    """An operator or a builtin. numba would try all its overloads again at each use, in each pass."""

    @cache  # noqa: B019 - there are few of these, and they last
    def _resolve(self, arguments: tuple[Any, ...]) -> Any:
        if _is_min_or_max(self.typing_key, arguments) or vectors.is_vector_call(self.typing_key, arguments):
            return _builtin_signature(self.typing_key, arguments)
        return super().get_call_type(_TYPING, arguments, {})

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return (
            super().get_call_type(context, arguments, keywords)
            if keywords
            else self._resolve(tuple(arguments))
        )


register_model(_Helper)(register_model(_Builtin)(models.OpaqueModel))


def _is_min_or_max(function: Any, arguments: Sequence[Any]) -> bool:
    """Of numbers, for which numba would compile a function of its own each time that the types differ."""
    return function in _BEATS and all(isinstance(each, types.Integer | types.Float) for each in arguments)


def _builtin_signature(function: Any, arguments: Sequence[Any]) -> Any:
    if _is_min_or_max(function, arguments):
        return _TYPING.unify_types(*map(types.unliteral, arguments))(*map(types.unliteral, arguments))
    result = vectors.result_of(function, arguments)
    return result and result(*arguments)


class _Typing(typing.Context):
    def resolve_value_type(self, value: Any) -> Any:
        return self._type_of_function(value) if callable(value) else super().resolve_value_type(value)

    @cache  # noqa: B019
    def _type_of_function(self, function: Callable[..., Any]) -> Any:
        if function in HELPERS or function in vectors.FUNCTIONS:
            return _Helper(function)
        kind = super().resolve_value_type(function)
        return _Builtin(kind.templates) if type(kind) is types.Function else kind


_TYPING = _Typing()


class _WholeValues:
    """Passes arrays and tuples as they are. numba takes them apart, which doubles the size of the IR."""

    def __init__(self, kinds: Sequence[Any]) -> None:
        self.argument_types = tuple(map(cpu_target.target_context.get_value_type, kinds))

    def as_arguments(self, _builder: Any, values: Any) -> Any:
        return values

    from_arguments = as_arguments

    def assign_names(self, _values: Any, _names: Any) -> None:
        pass


def _by_value(context: Any) -> Any:
    return context.subtarget(get_arg_packer=_WholeValues)


class _Lower(lowering.Lower):
    """Writes the commonest things in fewer instructions: calls, and indexing."""

    @property
    def call_conv(self) -> Any:
        return _by_value(self.context).call_conv

    def setup_function(self, described: Any) -> None:
        context, self.context = self.context, _by_value(self.context)  # type: ignore[has-type]
        super().setup_function(described)
        self.context = context

    def _lower_call_normal(self, kind: Any, call: Any, signature: Any) -> Any:
        function = getattr(kind, "typing_key", None)
        if not (isinstance(kind, _Helper) or _is_min_or_max(function, signature.args)):
            return super()._lower_call_normal(kind, call, signature)
        values = self.fold_call_args(kind, signature, call.args, call.vararg, call.kws)
        if function in INTRINSICS:
            return INTRINSICS[function](self.builder, *values)
        if _is_min_or_max(function, signature.args):
            return do_minmax(self.context, self.builder, signature.args, values, _BEATS[function])
        if function not in HELPERS:
            return vectors.emit_vector_call(self.context, self.builder, function, signature, values)
        callee = _compile(function, signature.args)
        self.library.add_linking_library(callee.library)
        return user_function(callee.fndesc, [])(_by_value(self.context), self.builder, signature, values)

    def lower_expr(self, wanted: Any, expression: Any) -> Any:
        if expression.op not in ("binop", "unary") or not isinstance(wanted, vectors.LanesType):
            return super().lower_expr(wanted, expression)
        operands = [expression.value] if expression.op == "unary" else [expression.lhs, expression.rhs]
        signature, values = self.fndesc.calltypes[expression], [self.loadvar(each.name) for each in operands]
        return vectors.emit_vector_call(self.context, self.builder, expression.fn, signature, values)

    def lower_getitem(self, wanted: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (item := self._item(array, index)) is None:
            return super().lower_getitem(wanted, expression, array, index, signature)
        kind = self.typeof(array.name).dtype
        return self.context.cast(
            self.builder, self.context.unpack_value(self.builder, kind, item), kind, wanted
        )

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (item := self._item(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name).dtype
        return self.context.pack_value(self.builder, kind, self._cast_var(value, kind), item)

    def _item(self, array: Any, index: Any) -> Any:
        """The address of one item of a contiguous array. None leaves any other indexing to numba."""
        kind, builder, index_kind = self.typeof(array.name), self.builder, self.typeof(index.name)
        indices = list(index_kind) if isinstance(index_kind, types.BaseTuple) else [index_kind]
        if (
            self.context.enable_boundscheck
            or not (isinstance(kind, types.Array) and kind.layout == "C" and kind.ndim == len(indices))
            or not all(isinstance(each, types.Integer) for each in indices)
        ):
            return None
        model, struct = self.context.data_model_manager[kind], self.loadvar(array.name)
        given, offset = self.loadvar(index.name), None
        for axis, each in enumerate(indices):
            step = given if each is index_kind else builder.extract_value(given, axis)
            step = self.context.cast(builder, step, each, types.intp)
            size = builder.extract_value(struct, [model.get_field_position("shape"), axis])
            step = builder.select(builder.icmp_signed("<", step, step.type(0)), builder.add(step, size), step)
            offset = builder.add(builder.mul(offset, size), step) if axis else step
        return builder.gep(model.get(builder, struct, "data"), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name, lowering_class = "guard3d_lowering", _Lower


class _Pipeline(compiler.CompilerBase):
    """numba's passes, without those for what no kernel has: closures, array expressions and references."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("guard3d")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.AnnotateTypes,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each, each.name())
        passes.finalize()
        return [passes]
