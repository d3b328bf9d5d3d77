"""The arrays and records that kernels work on, as types that an annotation can name.

A record is declared once, as a class with a type for each field. That gives numpy its dtype, numba its
signatures and mypy the fields' names. `Array[Mind]` is then a numpy array of such records.
"""

from collections.abc import Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Protocol,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item", covariant=True)
Row = TypeVar("Row", bound="Record")

# Plain `int`, `float` and `complex` are numpy's widest.
Int8 = Annotated[int, np.int8]
UInt8 = Annotated[int, np.uint8]
Int16 = Annotated[int, np.int16]
UInt16 = Annotated[int, np.uint16]
Int32 = Annotated[int, np.int32]
UInt32 = Annotated[int, np.uint32]  # as an index, it needs no test for counting from the end
UInt64 = Annotated[int, np.uint64]
Float32 = Annotated[Any, np.float32]

Vector = tuple[float, float, float]


class Record:
    """Base of the record classes. They have no instances: the records themselves are numpy's."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls, **more_fields: Any) -> None:
        fields = get_type_hints(cls, include_extras=True) | more_fields
        del fields["dtype"]
        if taken := [name for name in fields if hasattr(np.record, name)]:  # with the JIT off, numpy's wins
            raise TypeError(f"{cls.__name__} has fields that numpy's records have as attributes: {taken}")
        cls.dtype = np.dtype([(name, dtype_of(kind)) for name, kind in fields.items()], align=True)

    if TYPE_CHECKING:  # outside kernels, a field is `record["name"]`

        def __getitem__(self, field: str) -> Any: ...

        def __setitem__(self, field: str, value: Any) -> None: ...

        def tobytes(self) -> bytes: ...


class _NumpyArray(Protocol):
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def __setitem__(self, key: Any, value: Any, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __array__(self) -> NDArray[Any]: ...
    def copy(self) -> Any: ...
    def tolist(self) -> Any: ...
    def tobytes(self) -> bytes: ...
    def view(self, dtype: Any, /) -> Any: ...


class Array(_NumpyArray, Protocol[Item]):
    """A contiguous numpy array with one axis. In a record, `Annotated[Array[float], 3]` gives its length."""

    @overload
    def __getitem__(self, rows: NDArray[Any], /) -> Any: ...
    @overload
    def __getitem__(self, index: int, /) -> Item: ...
    @overload
    def __getitem__(self, rows: slice, /) -> Any: ...
    @overload
    def __getitem__(self: "Array[Record]", field: str | list[str], /) -> Any: ...


class Array2D(_NumpyArray, Protocol[Item]):
    """The same with two axes."""

    @overload
    def __getitem__(self, rows: NDArray[Any], /) -> Any: ...
    @overload
    def __getitem__(self, index: tuple[int, int], /) -> Item: ...
    @overload
    def __getitem__(self, rows: int | slice | tuple[Any, ...], /) -> Any: ...
    @overload
    def __getitem__(self: "Array2D[Record]", field: str, /) -> Any: ...


Float3 = Annotated[Array[float], 3]  # a point or a direction in a record

# Arrays of numbers keep numpy's own type, so that Python code can do sums on them.
Bools = Annotated[NDArray[np.bool_], Array[bool]]  # (n,)
Ints = Annotated[NDArray[np.int32], Array[Int32]]  # (n,)
Floats = Annotated[NDArray[np.float64], Array[float]]  # (n,)
Points = Annotated[NDArray[np.float64], Array2D[float]]  # (n, 3)
IntRows = Annotated[NDArray[np.int32], Array2D[Int32]]  # (n, k), such as the corners of triangles
Indices = Annotated[NDArray[np.uint32], Array[UInt32]]  # (n,)


def dtype_of(kind: Any) -> np.dtype[Any]:
    """The dtype of a number, a record or a record's field."""
    if get_origin(kind) is not Annotated:
        return kind.dtype if issubclass(kind, Record) else np.dtype(kind)
    base, detail = get_args(kind)
    return np.dtype((dtype_of(*get_args(base)), detail)) if get_origin(base) else np.dtype(detail)


class RecordList(Generic[Row]):
    """A record array that grows and shrinks. Adding or removing replaces `rows`, so do not keep it."""

    def __init__(self, record: type[Row]) -> None:
        self._record = record
        self._room = np.zeros(0, record.dtype)
        self.rows: Array[Row] = self._room

    def append(self, count: int) -> Array[Row]:
        """Add zeroed records, and return them to be filled in."""
        old, new = len(self.rows), len(self.rows) + count
        if new > len(self._room):
            self._room = np.zeros(max(new, 2 * old), self._record.dtype)
            _bytes(self._room[:old])[:] = _bytes(self.rows)
        self.rows = self._room[:new]
        return self.rows[old:]

    def remove(self, index: int) -> None:
        """Remove one record, keeping the order of the rest."""
        _bytes(self.rows[index:-1])[:] = _bytes(self.rows[index + 1 :])
        _bytes(self.rows[-1:])[:] = 0
        self.rows = self.rows[:-1]

    def keep(self, is_kept: Any) -> None:
        """Remove all but some records."""
        kept = self.rows.view(f"V{self.rows.dtype.itemsize}")[is_kept]
        _bytes(self.rows)[:] = 0
        self.rows = self.rows[: len(kept)]
        _bytes(self.rows)[:] = kept.view(np.uint8)

    def __getstate__(self) -> tuple[type[Row], bytes]:
        return self._record, self.rows.tobytes()

    def __setstate__(self, state: tuple[type[Row], bytes]) -> None:
        self._record = state[0]
        self._room = self.rows = np.frombuffer(state[1], np.uint8).copy().view(self._record.dtype)


def copy_records(records: Array[Row]) -> Array[Row]:
    return _bytes(records).copy().view(records.dtype)


def _bytes(records: Array[Any]) -> NDArray[np.uint8]:
    """numpy copies records a field at a time; as bytes they go twenty times faster."""
    return records.view(np.uint8)
