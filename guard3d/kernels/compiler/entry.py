"""A kernel's entry: the C function that Python calls. It checks and unpacks the arguments, lets go of the
GIL, runs the kernel and packs the result.

numba's own entry needs numba at run time, and takes longer to check a small tick's types than the tick takes.
The entry's `self` is a list of the loader's `CLASSES`, and then of the dtypes that it expects.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from guard3d.kernels.compiler.translate import Translation, value_type
from guard3d.kernels.loader import CLASSES, ENTRY
from guard3d.kernels.signatures import ArrayType, TupleType, Type, signature_of

_BYTE, _INT, _WORD, _DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_POINTER = _BYTE.as_pointer()

# Where fields are in a PyArrayObject and a PyVoidScalarObject, from numpy's public headers.
_DATA, _AXES, _SHAPE, _ARRAY_DTYPE, _FLAGS = (object.__basicsize__ + 8 * word for word in (0, 1, 2, 5, 6))
_RECORD_DATA, _RECORD_DTYPE = (object.__basicsize__ + 8 * word for word in (1, 2))
_CONTIGUOUS_ALIGNED_WRITABLE = 0x501
_EQUAL = 2  # Py_EQ


def build_entry(function: Callable[..., Any], kernel: Translation) -> ir.Module:
    module, signature = ir.Module(), signature_of(function)
    entry = _Entry(module)
    wrong_count = f"{function.__name__} takes {len(signature)} arguments"
    entry.refuse_with(TypeError, wrong_count)
    entry.require(entry.icmp_signed("==", entry.count, _WORD(len(signature))))
    values = []
    for place, (name, kind) in enumerate(signature.items()):
        entry.refuse_with(TypeError, f"{function.__name__} was given the wrong type of {name}")
        values.append(entry.unpack(entry.field(entry.arguments, 8 * place, _POINTER), kind))
    thread = entry.c_call("PyEval_SaveThread", _POINTER)
    has_failed, result = kernel.emit_call(entry, values)
    entry.c_call("PyEval_RestoreThread", ir.VoidType(), thread)
    entry.refuse_with(IndexError, f"an index or a range's step is out of bounds in {function.__name__}")
    entry.require(entry.not_(has_failed))
    entry.ret(entry.pack(result, kernel.result))
    return module


class _Function(ir.IRBuilder):
    """Builds one function."""

    def __init__(self, module: ir.Module, name: str, result: ir.Type, *parameters: ir.Type) -> None:
        super().__init__(ir.Function(module, ir.FunctionType(result, parameters), name).append_basic_block())
        self.refusal = self.append_basic_block()  # where a failed `require` goes

    def require(self, condition: ir.Value) -> None:
        self.cbranch(condition, passed := self.append_basic_block(), self.refusal)
        self.position_at_end(passed)

    def c_call(self, name: str, result: ir.Type, *values: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.call(self.module.globals.get(name) or ir.Function(self.module, kind, name), values)

    def c_global(self, name: str) -> ir.Value:
        return self.module.globals.get(name) or ir.GlobalVariable(self.module, _POINTER, name)

    def field(self, address: ir.Value, offset: int, kind: ir.Type) -> ir.Value:
        return self.load(self.bitcast(self.gep(address, [_WORD(offset)]), kind.as_pointer()))

    def equals(self, value: ir.Value, other: Any) -> ir.Value:
        return self.icmp_signed("==", value, other if isinstance(other, ir.Value) else value.type(other))


class _Entry(_Function):
    def __init__(self, module: ir.Module) -> None:
        self._matches = _build_matches(module)
        super().__init__(module, ENTRY, _POINTER, _POINTER, _POINTER, _WORD)
        self.expected, self.arguments, self.count = self.function.args
        self._dtype_places = count(len(CLASSES))
        with self.goto_block(self.refusal):
            self.ret(_POINTER(None))

    def refuse_with(self, error: type, message: str) -> None:
        """Say what the requirements that follow raise."""
        letters = bytearray(message.encode() + b"\0")
        text = ir.GlobalVariable(
            self.module, ir.ArrayType(_BYTE, len(letters)), self.module.get_unique_name("text")
        )
        text.initializer, text.global_constant = text.value_type(letters), True
        self.refusal = self.append_basic_block()
        with self.goto_block(self.refusal):
            kind = self.c_call("PyList_GetItem", _POINTER, self.expected, _WORD(CLASSES.index(error)))
            self.c_call("PyErr_SetString", ir.VoidType(), kind, text.bitcast(_POINTER))
            self.ret(_POINTER(None))

    def unpack(self, given: ir.Value, kind: Type) -> ir.Value:
        if isinstance(kind, TupleType):
            self.require(self.equals(self.c_call("PyTuple_Size", _WORD, given), len(kind.items)))
            value = value_type(kind)(ir.Undefined)
            for place, item in enumerate(kind.items):
                item = self.unpack(self.c_call("PyTuple_GetItem", _POINTER, given, _WORD(place)), item)
                value = self.insert_value(value, item, place)
            return value
        if isinstance(kind, ArrayType):
            return self._unpack_array(given, kind)
        if kind.names:
            self._require_match(given, axes=0)
            return self.field(given, _RECORD_DATA, value_type(kind))
        return self._unpack_number(given, kind)

    def _require_match(self, given: ir.Value, axes: int) -> None:
        self.require(
            self.call(self._matches, [given, _INT(axes), self.expected, _WORD(next(self._dtype_places))])
        )

    def _unpack_array(self, given: ir.Value, kind: ArrayType) -> ir.Value:
        """numba's fields are two owners, the items' count and size, the data, shape and strides."""
        self._require_match(given, kind.axes)
        value, itemsize = value_type(kind)(None), _WORD(kind.dtype.itemsize)
        shape, items = self.field(given, _SHAPE, _POINTER), _WORD(1)
        for axis in reversed(range(kind.axes)):
            value = self.insert_value(value, self.mul(items, itemsize), [6, axis])
            value = self.insert_value(value, size := self.field(shape, 8 * axis, _WORD), [5, axis])
            items = self.mul(items, size)
        for place, field in (2, items), (3, itemsize), (4, self.field(given, _DATA, value.type.elements[4])):
            value = self.insert_value(value, field, place)
        return value

    def _unpack_number(self, given: ir.Value, kind: np.dtype[Any]) -> ir.Value:
        if kind == np.bool_:
            truth = self.c_call("PyObject_IsTrue", _INT, given)
            self.require(self.icmp_signed(">=", truth, _INT(0)))
            return self.trunc(truth, ir.IntType(1))
        name = {np.int64: "PyLong_AsLongLong", np.float64: "PyFloat_AsDouble"}[kind.type]
        value = self.c_call(name, value_type(kind), given)
        self.require(self.equals(self.c_call("PyErr_Occurred", _POINTER), None))
        return value

    def pack(self, value: ir.Value, kind: Any) -> ir.Value:
        """A new reference to None, a number, or a plain tuple of these."""
        if kind == types.none:
            self.c_call("Py_IncRef", ir.VoidType(), none := self.c_global("_Py_NoneStruct").bitcast(_POINTER))
            return none
        if isinstance(kind, types.Boolean):
            return self.c_call("PyBool_FromLong", _POINTER, self.zext(value, _WORD))
        if isinstance(kind, types.Integer) and kind.signed:
            return self.c_call("PyLong_FromLongLong", _POINTER, self.sext(value, _WORD))
        if isinstance(kind, types.Float):
            return self.c_call("PyFloat_FromDouble", _POINTER, self.fpext(value, _DOUBLE))
        if not isinstance(kind, types.BaseAnonymousTuple):
            raise TypeError(f"a kernel cannot return {kind}")
        packed = self.c_call("PyTuple_New", _POINTER, _WORD(len(kind)))
        for place, item in enumerate(kind):
            item = self.pack(self.extract_value(value, place), item)
            self.c_call("PyTuple_SetItem", _INT, packed, _WORD(place), item)
        return packed


def _build_matches(module: ir.Module) -> ir.Function:
    """Whether an object is an array with so many axes, or with none a record, and has the expected dtype."""
    code = _Function(module, "matches", ir.IntType(1), _POINTER, _INT, _POINTER, _WORD)
    code.function.attributes.add("noinline")
    given, axes, expected, place = code.function.args
    is_record = code.equals(axes, 0)
    wanted_class = code.c_call("PyList_GetItem", _POINTER, expected, code.zext(is_record, _WORD))
    code.require(code.equals(code.c_call("PyObject_IsInstance", _INT, given, wanted_class), 1))
    with code.if_then(code.not_(is_record)):
        code.require(code.equals(code.field(given, _AXES, _INT), axes))
        flags = _INT(_CONTIGUOUS_ALIGNED_WRITABLE)
        code.require(code.equals(code.and_(code.field(given, _FLAGS, _INT), flags), flags))
    offset = code.select(is_record, _WORD(_RECORD_DTYPE), _WORD(_ARRAY_DTYPE))
    dtype = code.field(code.gep(given, [offset]), 0, _POINTER)
    wanted = code.c_call("PyList_GetItem", _POINTER, expected, place)
    with code.if_then(code.not_(code.equals(dtype, wanted))):
        # An unpickled dtype is an equal copy. Comparing takes microseconds, so expect that copy from now on.
        code.require(
            code.equals(code.c_call("PyObject_RichCompareBool", _INT, dtype, wanted, _INT(_EQUAL)), 1)
        )
        code.c_call("Py_IncRef", ir.VoidType(), dtype)
        code.c_call("PyList_SetItem", _INT, expected, place, dtype)
    code.ret(ir.IntType(1)(1))
    code.position_at_end(code.refusal)
    code.ret(ir.IntType(1)(0))
    return code.function
