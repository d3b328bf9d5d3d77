"""The parts that a navmesh is made of: meshes, obstacles, cost areas, doors and links."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from guard3d.arrays import Vector
from guard3d.checks import as_choice, as_flag, as_instance, as_number, as_point
from guard3d.geometry.mesh import TriangleMesh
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
    else_at: tuple[Vector, Vector] | None = field(default=None, compare=False)  # for an end that has no floor

    def __post_init__(self) -> None:
        kind = as_choice(self.kind, "link kind", LINK_KINDS)
        one_way = kind == "drop" if self.one_way is None else as_flag(self.one_way, "one_way")
        object.__setattr__(self, "start", as_point(self.start, "start"))
        object.__setattr__(self, "end", as_point(self.end, "end"))
        object.__setattr__(self, "one_way", one_way)
        object.__setattr__(self, "cost", as_number(self.cost, "cost", MIN_COST, MAX_COST))


@dataclass(frozen=True)
class Door:
    """Where a door stands when it is closed. `NavMesh.set_door` opens and locks it."""

    box: Box

    def __post_init__(self) -> None:
        as_instance(self.box, "box", Box)


FIXED = -1  # the key of the level's own triangles

# What a navmesh is made of. A box is an obstacle. Each part has a key, and of two areas the higher key wins.
Part = TriangleMesh | Box | Area | Door | Link
Changes = Mapping[int, Part | None]  # None takes a part away
