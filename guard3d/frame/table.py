"""The kinds of reading that a frame's rows are declared with, and the table that holds their values.

A declaration says how a value is read from a world, how finely it is recorded, and what a recording
made before it existed reads instead. A frame stores a column for each: a structure of arrays.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from guard3d.arrays import Floats, Points
from guard3d.checks import as_choice, as_instance, unknown
from guard3d.settings import REQUIRED
from guard3d.world.world import World

TELEPORT = 2.0  # metres in one tick; nobody is drawn on the way over more

Value = TypeVar("Value")
Item = TypeVar("Item", bound="Row")
Column = NDArray[Any]


class RowTable(NamedTuple):
    """The values of one of a frame's lists."""

    setups: Sequence[Any]  # for each row, an unchanging object with an attribute for each `Setup`
    columns: dict[str, Column]
    labels: dict[str, list[Any]]  # what the numbers in each `Label`'s column stand for

    @property
    def names(self) -> list[str]:
        return [setup.name for setup in self.setups]


class Reading(Generic[Value]):
    """A whole number for each row, or `width` of them. `read` gives those of all rows, as an array.

    `default` may be a function, which takes the rows (`frame.guards`) and gives the whole column.
    While the flag that `only_if` names is false, a row reads None. Recordings call it `stored_as`.
    """

    width, step = 1, 1.0

    def __init__(
        self, read: Callable[[World], Any], default: Any = REQUIRED, *, only_if: str = "", stored_as: str = ""
    ) -> None:
        self.read, self.default, self.only_if, self.stored_as = read, default, only_if, stored_as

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

    def is_sound(self, values: Column, labels: dict[str, list[Any]]) -> bool:
        return True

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
        return values * (1 / self.step)

    def unpack(self, steps: Column, step: float, origin: Floats) -> Column:
        return steps * step


class Offset(Number[Value]):
    """A vector, to the millimetre."""

    width, step = 3, 0.001


class Point(Offset[Value]):
    """It is recorded from the level's middle, so that millimetres fit in 32 bits."""

    def pack(self, values: Column, origin: Floats) -> Column:
        return super().pack(values - origin, origin)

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
    """One of the values that `labels` lists, of type `kind`. `read` gives its place there, or -1 for None."""

    def __init__(
        self,
        kind: Any,
        read: Callable[[World], Any],
        labels: Callable[[World], list[Any]],
        may_be_none: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(read, **options)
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
    """One guard, target or other item of a frame. No two in a list have one name."""

    __slots__ = ("index", "name", "rows")
    readings: ClassVar[dict[str, Reading[Any]]] = {}
    setups: ClassVar[dict[str, Setup[Any]]] = {}

    def __init_subclass__(cls) -> None:
        cls.readings = cls.readings | {k: v for k, v in vars(cls).items() if isinstance(v, Reading)}
        cls.setups = cls.setups | {k: v for k, v in vars(cls).items() if isinstance(v, Setup)}

    def __init__(self, rows: "Rows[Any]", index: int) -> None:
        self.rows, self.index = rows, index
        self.name: str = rows.table.setups[index].name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    @classmethod
    def read_table(cls, world: World, setups: Sequence[Any]) -> RowTable:
        table = RowTable(setups, {}, {})
        for name, reading in cls.readings.items():
            table.columns[name] = np.array(reading.read(world))
            if isinstance(reading, Label):
                table.labels[name] = reading.labels(world)
        return table

    @classmethod
    def interpolate(cls, before: RowTable, now: RowTable, blend: float) -> RowTable:
        if not now.columns or not (before.setups is now.setups or before.names == now.names):
            return now
        columns = now.columns.copy()
        for name in columns:
            if isinstance(reading := cls.readings[name], Position | Direction):
                columns[name] = reading.interpolate(before.columns[name], columns[name], blend)
        return RowTable(now.setups, columns, now.labels)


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
        return self.table.names

    def find(self, name: str | None) -> Item | None:
        return next((self[row] for row, setup in enumerate(self.table.setups) if setup.name == name), None)

    def named(self, name: str) -> Item:
        if (found := self.find(as_instance(name, "name", str))) is None:
            raise unknown("name", name, self.names[:20])
        return found

    def column(self, name: str) -> Column:
        """One reading of every row, read-only. For a `Label` these are places in `labels(name)`."""
        if (values := self.table.columns.get(name)) is None:
            return self.kind.readings[as_choice(name, "reading", self.kind.readings)].default_column(self)
        values.flags.writeable = False
        return values

    def labels(self, name: str) -> list[Any]:
        return self.table.labels[name] if name in self.table.columns else [self.kind.readings[name].default]
