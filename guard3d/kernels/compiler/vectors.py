"""The types of lanes, and the vector instructions for what `kernels/lanes.py` allows."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import do_boundscheck, get_or_insert_function
from numba.extending import models, register_model

from guard3d.kernels.lanes import bits_of, load_lanes, store_lanes

_ARITHMETIC = {operator.add: "add", operator.sub: "sub", operator.mul: "mul", operator.truediv: "div"}
_LOGIC = {operator.and_: "and_", operator.or_: "or_", operator.invert: "not_"}
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}
_CHOICES: dict[Any, str] = {np.minimum: "<", np.maximum: ">"}
_REDUCTIONS: dict[Any, str] = {np.min: "min", np.max: "max"}
_SHUFFLES: tuple[Any, ...] = np.tile, np.repeat, np.roll
_OTHERS = load_lanes, store_lanes, bits_of, np.full, np.array, np.astype, np.abs, np.where
FUNCTIONS = {*_CHOICES, *_REDUCTIONS, *_SHUFFLES, *_OTHERS}
_PLACE = ir.IntType(32)
_ITEMS = {
    types.float64: ir.DoubleType(),
    types.float32: ir.FloatType(),
    types.int64: ir.IntType(64),
    types.int32: ir.IntType(32),
    types.boolean: ir.IntType(1),
}


class LanesType(types.Type):
    def __init__(self, item: Any, count: int) -> None:
        self.item, self.count = item, count
        super().__init__(f"{count} lanes of {item}")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_ITEMS[kind.item], kind.count))


def is_vector_call(function: Any, arguments: Sequence[Any]) -> bool:
    return function in FUNCTIONS or any(isinstance(each, LanesType) for each in arguments)


def result_of(function: Any, arguments: Sequence[Any]) -> Any:
    """The type of a call's result. None refuses the call."""
    first, last = arguments[0], arguments[-1]
    if function is load_lanes:
        return LanesType(first.dtype, last.literal_value)
    if function is np.full:
        return LanesType(last, first.literal_value)
    if function in _SHUFFLES:
        return LanesType(first.item, len(function(range(first.count), last.literal_value)))
    if function is store_lanes:
        return types.none if first.dtype == last.item else None
    if function is bits_of:
        return types.int64 if first.item == types.boolean and first.count <= 64 else None
    if function is np.array:
        return LanesType(first.dtype, len(first))
    if function is np.astype:
        return LanesType(last.instance_type, first.count)
    if function in _REDUCTIONS:
        return first.item
    counts = {each.count for each in arguments if isinstance(each, LanesType)}
    if len(counts) != 1 or (item := _item_of(function, arguments)) is None:
        return None
    return LanesType(types.boolean if function in _COMPARISONS else item, counts.pop())


def _item_of(function: Any, arguments: Sequence[Any]) -> Any:
    """The one type of the operands, leaving out whole constants. None if numpy would widen some."""
    operands = [each for each in arguments[function is np.where :] if not isinstance(each, types.Literal)]
    items = {getattr(each, "item", each) for each in operands}
    return items.pop() if len(items) == 1 else None


def emit_vector_call(context: Any, builder: Any, function: Any, signature: Any, values: Sequence[Any]) -> Any:
    result = context.get_value_type(signature.return_type)
    if function in (load_lanes, store_lanes):
        kind = result if function is load_lanes else values[2].type
        address = _address(context, builder, signature.args, values, kind)
        if function is load_lanes:
            return builder.load(address, align=4)
        builder.store(values[2], address, align=4)
        return context.get_dummy_value()
    if function is np.full:
        return _splat(builder, values[1], result.count)
    if function in _SHUFFLES:
        places = function(range(values[0].type.count), signature.args[1].literal_value)
        return _shuffle(builder, values[0], places.tolist())
    if function is bits_of:
        return builder.zext(builder.bitcast(values[0], ir.IntType(values[0].type.count)), result)
    if function is np.array:
        lanes = result(ir.Undefined)
        for place in range(result.count):
            lanes = builder.insert_element(lanes, builder.extract_value(values[0], place), _PLACE(place))
        return lanes
    if function is np.astype:
        return (builder.fptrunc if _is_float(result) else builder.fptosi)(values[0], result)
    if function is np.abs:
        return _llvm_call(builder, "fabs", result, values[0])
    if function in _REDUCTIONS:
        name = f"vector.reduce.{'f' if _is_float(values[0].type) else 's'}{_REDUCTIONS[function]}"
        return _llvm_call(builder, name, result, values[0])
    item = _item_of(function, signature.args)
    values = [
        context.cast(builder, value, kind, item) if isinstance(kind, types.Literal) else value
        for value, kind in zip(values, signature.args, strict=True)
    ]
    return _lane_by_lane(builder, function, [_splat(builder, each, result.count) for each in values])


def _lane_by_lane(builder: Any, function: Callable[..., Any], values: Sequence[Any]) -> Any:
    is_float = _is_float(values[0].type)
    compare = builder.fcmp_ordered if is_float else builder.icmp_signed
    if function in _COMPARISONS:
        return compare(_COMPARISONS[function], *values)
    if function in _CHOICES:
        return builder.select(compare(_CHOICES[function], *values), *values)
    if function is np.where:
        return builder.select(*values)
    return getattr(builder, "f" * is_float + (_ARITHMETIC | _LOGIC)[function])(*values)


def _is_float(kind: Any) -> bool:
    return not isinstance(kind.element, ir.IntType)


def _llvm_call(builder: Any, name: str, result: Any, lanes: Any) -> Any:
    name = f"llvm.{name}.v{lanes.type.count}{lanes.type.element.intrinsic_name}"
    return builder.call(
        get_or_insert_function(builder.module, ir.FunctionType(result, [lanes.type]), name), [lanes]
    )


def _address(context: Any, builder: Any, kinds: Sequence[Any], values: Sequence[Any], lanes: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    start = context.cast(builder, values[1], kinds[1], types.intp)
    if context.enable_boundscheck:
        for index in start, builder.add(start, start.type(lanes.count - 1)):
            do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), lanes.as_pointer())


def _splat(builder: Any, value: Any, count: int) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    alone = builder.insert_element(ir.VectorType(value.type, 1)(ir.Undefined), value, _PLACE(0))
    return _shuffle(builder, alone, [0] * count)


def _shuffle(builder: Any, value: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_PLACE, len(places))(places))
