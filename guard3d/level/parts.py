"""Handles to a level's doors, boxes, lamps, links and areas. Writing to one changes the level at once."""

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from guard3d.arrays import Vector
from guard3d.checks import unknown
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box
from guard3d.level.specs import DoorSpec, LampSpec, ObstacleSpec
from guard3d.navigation.layout import Area, Link

if TYPE_CHECKING:
    from guard3d.level.contents import Contents

Value = TypeVar("Value")


class _Field(Generic[Value]):
    """An attribute of a handle that lives in the part's spec."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, part: "Part | None", _owner: type) -> Value:
        return self if part is None else getattr(part.spec, self._name)  # type: ignore[return-value]

    def __set__(self, part: "Part", value: Value) -> None:
        part.change(**{self._name: value})


class Part:
    """What all handles share. Two handles to one part are equal."""

    __slots__ = ("_contents", "_key")
    spec_type: ClassVar[type]

    def __init__(self, contents: "Contents", key: int) -> None:
        self._contents, self._key = contents, key

    @property
    def spec(self) -> Any:
        """All of the part's values, frozen."""
        if self.removed:
            raise Guard3DError(f"this {type(self).__name__} has been removed from its level")
        return self._contents.specs[self.spec_type][self._key]

    @property
    def removed(self) -> bool:
        return self._key not in self._contents.specs[self.spec_type]

    def change(self, **values: Any) -> None:
        """Write several attributes in one step."""
        spec = self.spec
        for name in values:
            if name not in vars(spec):
                raise unknown(f"{type(self).__name__} attribute", name, vars(spec))
        self._contents.change(self._key, spec, type(spec)(**vars(spec) | values))

    def remove(self) -> None:
        self._contents.change(self._key, self.spec, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and (self._contents, self._key) == (other._contents, other._key)

    def __hash__(self) -> int:
        return self._key

    def __repr__(self) -> str:
        values = ["removed"] if self.removed else [f"{k}={v!r}" for k, v in vars(self.spec).items()]
        return f"{type(self).__name__}({', '.join(values)})"


class _BoxPart(Part):
    __slots__ = ()
    box = _Field[Box]()

    def move_to(self, centre: Vector, yaw: float | None = None) -> None:
        """Put the middle of the box there, and turn it if `yaw` is given."""
        self.box = self.box.moved_to(centre, yaw)


class Obstacle(_BoxPart):
    """A box of "solid", of "glass" (blocks only walking) or of "foliage" (blocks only sight)."""

    __slots__ = ()
    spec_type = ObstacleSpec
    material = _Field[str]()
    name = _Field[str | None]()


class Door(_BoxPart):
    """While closed it blocks sight and walking. Guards and the player open it unless it is locked."""

    __slots__ = ()
    spec_type = DoorSpec
    is_open = _Field[bool]()
    locked = _Field[bool]()
    name = _Field[str | None]()

    def open(self) -> None:
        """Open it, locked or not: a lock stops guards and the player, not the game's own code."""
        self.is_open = True

    def close(self) -> None:
        self.is_open = False


class Lamp(Part):
    """A point of light that fades to nothing at `radius`, and casts shadows where sight is blocked."""

    __slots__ = ()
    spec_type = LampSpec
    position = _Field[Vector]()
    radius = _Field[float]()
    brightness = _Field[float]()
    on = _Field[bool]()
    name = _Field[str | None]()


class CostArea(_BoxPart):
    """Floor where a metre counts as `cost` metres when routes are compared."""

    __slots__ = ()
    spec_type = Area
    cost = _Field[float]()


class OffMeshLink(Part):
    """A ladder, drop or jump between two places."""

    __slots__ = ()
    spec_type = Link
    start = _Field[Vector]()
    end = _Field[Vector]()
    kind = _Field[str]()
    one_way = _Field[bool]()
    cost = _Field[float]()


HANDLES: dict[type, type[Part]] = {
    handle.spec_type: handle for handle in (Obstacle, Door, Lamp, CostArea, OffMeshLink)
}
