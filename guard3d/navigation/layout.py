"""What can be added to a level's floor at run time: obstacles, cost areas, doors and links."""

from dataclasses import dataclass, fields
from reprlib import repr as brief

from guard3d.arrays import Vector
from guard3d.checks import as_choice, as_flag, as_instance, as_number, as_point
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box

LINK_KINDS = ("ladder", "drop", "jump")
MIN_COST, MAX_COST = 0.01, 1000.0


@dataclass(frozen=True)
class Area:
    """Floor where a metre counts as `cost` metres when routes are compared."""

    box: Box
    cost: float

    def __post_init__(self) -> None:
        as_instance(self.box, "box", Box)
        object.__setattr__(self, "cost", as_number(self.cost, "cost", MIN_COST, MAX_COST))


@dataclass(frozen=True)
class Link:
    """A way between two places that is not a walk. Its length counts `cost` times when routes are compared.

    Unless `one_way` says otherwise, a drop leads only from `start` to `end` and the other kinds both ways.
    """

    start: Vector
    end: Vector
    kind: str = "ladder"
    one_way: bool | None = None
    cost: float = 1.0

    def __post_init__(self) -> None:
        kind = as_choice(self.kind, "link kind", LINK_KINDS)
        one_way = kind == "drop" if self.one_way is None else as_flag(self.one_way, "one_way")
        object.__setattr__(self, "start", as_point(self.start, "start"))
        object.__setattr__(self, "end", as_point(self.end, "end"))
        object.__setattr__(self, "one_way", one_way)
        object.__setattr__(self, "cost", as_number(self.cost, "cost", MIN_COST, MAX_COST))


@dataclass(frozen=True)
class Layout:
    """Everything that a navmesh holds besides the level's fixed triangles."""

    obstacles: tuple[Box, ...] = ()
    areas: tuple[Area, ...] = ()
    doors: tuple[Box, ...] = ()
    links: tuple[Link, ...] = ()

    def __post_init__(self) -> None:
        for field, kind in zip(fields(self), (Box, Area, Box, Link), strict=True):
            items = getattr(self, field.name)
            if not isinstance(items, list | tuple) or not set(map(type, items)) <= {kind}:
                raise Guard3DError(f"{field.name} must be a list of {kind.__name__}, not {brief(items)}")
            object.__setattr__(self, field.name, tuple(items))
