"""How a level part is declared. parts.py has the declarations, and all else follows from them."""

from collections.abc import Callable
from dataclasses import MISSING, Field, dataclass, make_dataclass
from functools import cache
from inspect import Parameter, Signature
from typing import Any, ClassVar, NamedTuple, Self

from guard3d.arrays import Vector
from guard3d.checks import as_instance
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import FrozenMesh, TriangleMesh, frozen
from guard3d.geometry.shapes import Box
from guard3d.settings import Settings, declare

PARTS: dict[str, type["Part"]] = {}  # by `noun`, in the order of their declarations


def box(help: str) -> Any:
    """Declare a `Box`. Calls and scene tables give it as `low`, `high` and `yaw`."""
    return declare("box", MISSING, help, lambda value, name: as_instance(value, name, Box), unit="m")


def mesh(help: str) -> Any:
    """Declare a `TriangleMesh`. Calls and scene tables give it as `vertices` and `triangles`."""
    return declare("mesh", MISSING, help, _as_frozen_mesh, unit="m")


def _as_frozen_mesh(value: Any, name: str) -> FrozenMesh:
    return frozen(as_instance(value, name, TriangleMesh))


# The kinds of field that are several arguments: how one is made, and from what, with any defaults.
_COMPOUNDS: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
    "box": (Box, {"low": MISSING, "high": MISSING, "yaw": 0.0}),
    "mesh": (TriangleMesh, {"vertices": MISSING, "triangles": MISSING}),
}


@dataclass(frozen=True)
class PartSpec(Settings):
    """All of one part's values, checked and frozen. Each kind of part has a subclass, such as `Door.Spec`."""

    part: ClassVar[type["Part"]]

    @classmethod
    @cache
    def signature(cls) -> Signature:
        """The arguments of `level.add_NOUN`: first those that are required, and then the rest."""
        defaults: dict[str, Any] = {}
        for each in cls.settings():
            defaults |= _COMPOUNDS[each.kind][1] if each.kind in _COMPOUNDS else {each.name: each.default}
        usual = Parameter.POSITIONAL_OR_KEYWORD
        required = [Parameter(name, usual) for name, value in defaults.items() if value is MISSING]
        others = [Parameter(name, usual, default=v) for name, v in defaults.items() if v is not MISSING]
        return Signature(required + others)

    @classmethod
    def from_arguments(cls, /, *arguments: Any, **named: Any) -> Self:
        values = cls.signature().bind(*arguments, **named).arguments
        for each in cls.settings():
            if each.kind in _COMPOUNDS:
                make, names = _COMPOUNDS[each.kind]
                values[each.name] = make(**{name: values.pop(name) for name in names if name in values})
        return cls(**values)

    def as_arguments(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for each in self.settings():
            value = getattr(self, each.name)
            names = _COMPOUNDS[each.kind][1] if each.kind in _COMPOUNDS else None
            values |= {name: getattr(value, name) for name in names} if names else {each.name: value}
        return values


class PartEntry(NamedTuple):
    """A part as frames and recordings hold it."""

    name: str  # its key in the level, as text
    spec: PartSpec


class Part:
    """A handle: writing to it changes the level at once. Two handles to one part are equal.

    A subclass's declared fields become its attributes and those of its `Spec`. One with a `noun` gets
    `level.add_NOUN`, `guards.add_NOUN`, the list `level.PLURAL` and the scene table `[[level.NOUN]]`.
    """

    __slots__ = ("_contents", "_key")
    Spec: ClassVar[Any] = PartSpec
    noun: ClassVar[str]
    plural: ClassVar[str]
    table: ClassVar[str]  # in a scene file: its noun, unless that key is taken

    def __init_subclass__(cls, noun: str = "", plural: str = "", table: str = "") -> None:
        declared = {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
        fields = [(name, Any, field) for name, field in declared.items()]
        cls.Spec = make_dataclass(cls.__name__, fields, bases=(cls.Spec,), frozen=True, kw_only=True)
        cls.Spec.part, cls.Spec.__module__, cls.Spec.__qualname__ = (
            cls,
            cls.__module__,
            f"{cls.__name__}.Spec",
        )
        for name in declared:
            setattr(cls, name, _attribute(name, cls.Spec.setting(name).help))
        if noun:
            cls.noun, cls.plural, PARTS[noun] = noun, plural or f"{noun}s", cls
            cls.table = table or noun

    def __init__(self, contents: Any, key: int) -> None:
        self._contents, self._key = contents, key

    @property
    def spec(self) -> Any:
        """All of the part's values, frozen."""
        try:
            return self._contents.specs[self.Spec][self._key]
        except KeyError:
            raise Guard3DError(f"this {type(self).__name__} has been removed from its level") from None

    @property
    def removed(self) -> bool:
        return self._key not in self._contents.specs[self.Spec]

    def change(self, **values: Any) -> None:
        """Write several attributes in one step."""
        self._contents.change(self._key, self.spec, self.Spec(**vars(self.spec) | values))

    def remove(self) -> None:
        self._contents.change(self._key, self.spec, None)

    def __setattr__(self, name: str, value: Any) -> None:
        """A misspelt attribute must not pass for a change."""
        if not hasattr(type(self), name):
            raise AttributeError(f"a {type(self).__name__} has no {name!r}")
        super().__setattr__(name, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and (self._contents, self._key) == (other._contents, other._key)

    def __hash__(self) -> int:
        return self._key

    def __repr__(self) -> str:
        values = ["removed"] if self.removed else [f"{k}={v!r}" for k, v in vars(self.spec).items()]
        return f"{type(self).__name__}({', '.join(values)})"


def as_method(add: Any, kind: type[Part], **renamed: str) -> Any:
    """Give a function that adds a part the name, signature and help that `help()` and editors show."""
    parameters = [
        each.replace(name=renamed.get(name, name)) for name, each in kind.Spec.signature().parameters.items()
    ]
    add.__signature__ = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *parameters])
    add.__name__, add.__doc__ = f"add_{kind.noun}", kind.__doc__
    return add


def _attribute(name: str, help: str) -> property:
    return property(
        lambda part: getattr(part.spec, name), lambda part, value: part.change(**{name: value}), doc=help
    )


class BoxPart(Part):
    box: Box = box("Where it is.")

    def move_to(self, centre: Vector, yaw: float | None = None) -> None:
        """Put the middle of the box there, and turn it if `yaw` is given."""
        self.box = self.box.moved_to(centre, yaw)
