"""The kinds of reading that a frame's rows are declared with, and the table that holds their values.

A declaration says how a value is read from a world, how finely it is recorded, and what a recording
made before it existed reads instead. A frame stores a column for each: a structure of arrays.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from operator import attrgetter
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from guard3d.arrays import Floats, Points
from guard3d.checks import as_choice, as_instance, unknown
from guard3d.settings import REQUIRED

TELEPORT = 2.0  # metres in one tick; nobody is drawn on the way over more

Value = TypeVar("Value")
Item = TypeVar("Item", bound="Row")
Column = NDArray[Any]


class Lazy(dict[str, Value]):
    """Makes the value for each of `names` when it is first asked for. Of most frames, little is read."""

    def __init__(self, names: Collection[str], make: Callable[[str], Value]) -> None:
        self.names, self._make = names, make

    def __missing__(self, name: str) -> Value:
        self[name] = value = self._make(name)
        return value


class RowTable(NamedTuple):
    """The values of one of a frame's lists."""

    setups: Sequence[Any] = ()  # for each row, an unchanging object with an attribute for each `Setup`
    labels: dict[str, list[Any]] = {}  # noqa: RUF012 - what the numbers in each `Label`'s column stand for
    columns: Lazy[Column] = Lazy((), dict[str, Column]().__getitem__)

    @property
    def names(self) -> list[str]:
        return [setup.name for setup in self.setups]


class Source(NamedTuple):
    """Something in a world that seldom changes. `convert` makes a list of it, again whenever it has."""

    path: str  # from the `owner` of the rows or, after "^", from the world
    convert: Callable[[Any], Sequence[Any]] = list


class Reading(Generic[Value]):
    """A whole number for each row, or `width` of them.

    `fields` names a field of the world's records, as "body.position". Given `compute`, it may name several:
    that takes their columns, and "tick_rate", in a dict by their last names, and works on each row alone.
    `default` may be a function, which takes the rows (`frame.guards`) and gives the whole column.
    While the flag that `only_if` names is false, a row reads None. Recordings call it `stored_as`,
    and hold only its difference from the reading that `base` names.
    """

    width, step = 1, 1.0

    def __init__(
        self,
        fields: str,
        compute: Callable[[Any], Any] | None = None,
        default: Any = REQUIRED,
        *,
        only_if: str = "",
        stored_as: str = "",
        base: str = "",
    ) -> None:
        self.fields, self.compute, self.default = fields.split(), compute, default
        self.only_if, self.stored_as, self.base = only_if, stored_as, base

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name, self.stored_as = name, self.stored_as or name

    def __get__(self, row: "Row | None", _owner: type) -> Value:
        if row is None:
            return self  # type: ignore[return-value]
        if self.only_if and not getattr(row, self.only_if):
            return None  # type: ignore[return-value]
        return self.of_row(row, row.rows.column(self.name)[row.index])

    def of_row(self, row: "Row", value: Any) -> Any:
        return value.copy() if self.width > 1 else value.item()

    def default_column(self, rows: "Rows[Any]") -> Column:
        if callable(self.default):
            return self.default(rows)
        return np.full((len(rows), self.width) if self.width > 1 else len(rows), self.default)

    def pack(self, values: Column, origin: Floats) -> Column:
        """In steps, which a recording rounds to whole numbers."""
        return values

    def unpack(self, steps: Column, step: float, origin: Floats) -> Column:
        return steps


class Flag(Reading[bool]):
    def unpack(self, steps: Column, step: float, origin: Floats) -> Column:
        return steps != 0


class Number(Reading[Value]):
    step = 0.01

    def pack(self, values: Column, origin: Floats) -> Column:
        return np.multiply(values, 1 / self.step, order="F")  # numpy is slow along rows of three

    def unpack(self, steps: Column, step: float, origin: Floats) -> Column:
        return steps * step


class Length(Number[float]):
    step = 0.001


class Offset(Number[Value]):
    """A vector, to the millimetre."""

    width, step = 3, 0.001


class Point(Offset[Value]):
    """It is recorded from the level's middle, so that millimetres fit in 32 bits."""

    def pack(self, values: Column, origin: Floats) -> Column:
        return super().pack(np.subtract(values, origin, order="F"), origin)

    def unpack(self, steps: Column, step: float, origin: Floats) -> Column:
        return steps * step + origin


class Position(Point[Floats]):
    """A point that moves, and is drawn between ticks."""

    def interpolate(self, before: Points, now: Points, blend: float) -> Points:
        back = before - now
        return now + back * ((1 - blend) * (np.einsum("ij,ij->i", back, back) < TELEPORT**2))[:, None]


class Direction(Offset[Floats]):
    """A unit vector that turns, and is drawn between ticks."""

    def interpolate(self, before: Points, now: Points, blend: float) -> Points:
        turned = now + (before - now) * (1 - blend)
        turned[:, 0] += 1e-30  # half way through an about-turn there is no direction
        return turned / np.sqrt(np.einsum("ij,ij->i", turned, turned))[:, None]


class Label(Reading[Value]):
    """One of the values that `labels` lists, of type `kind`. The field holds its place, or -1 for None."""

    def __init__(
        self, kind: Any, fields: str, labels: Source, may_be_none: bool = False, **options: Any
    ) -> None:
        super().__init__(fields, **options)
        self.kind, self.labels, self.may_be_none = kind, labels, may_be_none

    def of_row(self, row: "Row", value: Any) -> Any:
        return row.rows.labels(self.name)[value] if value >= 0 else None

    def default_column(self, rows: "Rows[Any]") -> Column:
        return np.zeros(len(rows), int)

    def is_sound(self, values: Column, labels: dict[str, list[Any]]) -> bool:
        least = -1 if self.may_be_none else 0
        return not len(values) or (values.min() >= least and values.max() < len(labels.get(self.name, ())))


class Setup(Generic[Value]):
    """A value of type `kind` that seldom changes, and is recorded only when it does."""

    def __init__(self, kind: Any, default: Any = REQUIRED) -> None:
        self.kind, self.default = kind, default

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    def __get__(self, row: "Row | None", _owner: type) -> Value:
        if row is None:
            return self  # type: ignore[return-value]
        return getattr(row.rows.table.setups[row.index], self.name, self.default)


class Row:
    """One guard, target or other item of a frame."""

    __slots__ = ("index", "rows")
    # Where a world keeps them. Nothing else that draws, inspects or records reaches in there.
    owner: ClassVar[str]  # the path from the world to what has `source` and `records`
    source: ClassVar[Source]  # of `RowTable.setups`, no two of which have one `name`
    records: ClassVar[dict[str, str]] = {}  # the paths to record arrays, by what `Reading.fields` calls them
    name_field: ClassVar[str] = "name"
    # Gathered from its declarations.
    readings: ClassVar[dict[str, Reading[Any]]] = {}
    setups: ClassVar[dict[str, Setup[Any]]] = {}

    def __init_subclass__(cls) -> None:
        cls.readings = cls.readings | {k: v for k, v in vars(cls).items() if isinstance(v, Reading)}
        cls.setups = cls.setups | {k: v for k, v in vars(cls).items() if isinstance(v, Setup)}

    def __init__(self, rows: "Rows[Any]", index: int) -> None:
        self.rows, self.index = rows, index

    @property
    def name(self) -> str:
        return getattr(self.rows.table.setups[self.index], self.name_field)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and other.rows.table is self.rows.table and other.index == self.index

    def __hash__(self) -> int:
        return self.index

    @classmethod
    def interpolate(cls, before: RowTable, now: RowTable, blend: float) -> RowTable:
        if not (before.setups is now.setups or before.names == now.names):
            return now

        def between(name: str) -> Column:
            if isinstance(reading := cls.readings[name], Position | Direction):
                return reading.interpolate(before.columns[name], now.columns[name], blend)
            return now.columns[name]

        return RowTable(now.setups, now.labels, Lazy(now.columns.names, between))


class Rows(Generic[Item]):
    """One of a frame's lists. Read it a row at a time, or a whole column at once."""

    def __init__(self, frame: Any, kind: type[Item], table: RowTable) -> None:
        self.frame, self.kind, self.table = frame, kind, table

    def __len__(self) -> int:
        return len(self.table.setups)

    def __getitem__(self, index: int) -> Item:
        return self.kind(self, range(len(self))[index])

    def __iter__(self) -> Iterator[Item]:
        return (self.kind(self, index) for index in range(len(self)))

    @property
    def names(self) -> list[str]:
        return list(map(attrgetter(self.kind.name_field), self.table.setups))

    def find(self, name: str | None) -> Item | None:
        return self[names.index(name)] if name in (names := self.names) else None

    def with_id(self, wanted: int) -> Item | None:
        """For a list whose rows have an `id`, by which others refer to them."""
        rows = (self.column("id") == wanted).nonzero()[0].tolist() if wanted > 0 and len(self) else []
        return self.kind(self, rows[0]) if rows else None

    def named(self, name: str) -> Item:
        if (found := self.find(as_instance(name, "name", str))) is None:
            raise unknown("name", name, self.names[:20])
        return found

    def column(self, name: str) -> Column:
        """One reading of every row, read-only. For a `Label` these are places in `labels(name)`."""
        if name not in self.table.columns.names:
            return self.kind.readings[as_choice(name, "reading", self.kind.readings)].default_column(self)
        values = self.table.columns[name]
        values.flags.writeable = False
        return values

    def labels(self, name: str) -> list[Any]:
        is_there = name in self.table.columns.names
        return self.table.labels.get(name, []) if is_there else [self.kind.readings[name].default]
