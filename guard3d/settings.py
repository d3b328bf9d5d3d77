"""Settings that declare their default, unit, range and help once.

Validation, scene files, inspector sliders and the reference page all read these declarations.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, partial
from typing import Any, Self

from guard3d.checks import as_choice, as_flag, as_instance, as_list, as_number, as_point, unknown

REQUIRED: Any = MISSING  # in place of a default


@dataclass(frozen=True)
class Setting:
    """One declared value. One whose default is None may be None."""

    name: str
    default: Any
    help: str
    kind: str  # "number", "choice", "flag", "point", "text" or "words"; for level parts also "box" or "mesh"
    convert: Callable[[Any, str], Any]  # checks a value, given the name to blame
    unit: str = ""
    low: float = 0.0
    high: float = 0.0
    usual_high: float = 0.0  # where a slider ends; a typed value may go on to `high`
    choices: tuple[str, ...] = ()
    key: str = ""  # in a scene file, if that is not its name
    is_switch: bool = False  # play turns it on and off, so the inspector does too
    if_none: Callable[[Any], Any] | None = None  # works out what None stands for, from the earlier fields

    def check(self, value: Any) -> Any:
        return None if value is None and self.default is None else self.convert(value, self.name)


def declare(kind: str, default: Any, help: str, convert: Callable[[Any, str], Any], **more: Any) -> Any:
    """Declare a field of a `Settings` dataclass or of a level part. The functions below call this."""
    return field(default=default, metadata={"kind": kind, "help": help, "convert": convert, **more})


def number(default: float, unit: str, low: float, high: float, help: str, usual_high: float = 0) -> Any:
    limits = {"unit": unit, "low": low, "high": high, "usual_high": usual_high or high}
    default = default if default is REQUIRED else float(default)
    return declare("number", default, help, partial(as_number, low=low, high=high), **limits)


def choice(default: str, choices: tuple[str, ...], help: str) -> Any:
    return declare("choice", default, help, partial(as_choice, known=choices), choices=choices)


def flag(default: bool | None, help: str, **more: Any) -> Any:
    return declare("flag", default, help, as_flag, **more)


def point(help: str) -> Any:
    return declare("point", REQUIRED, help, as_point, unit="m")


def text(help: str) -> Any:
    return declare("text", None, help, partial(as_instance, kind=str))


def words(default: tuple[str, ...], help: str) -> Any:
    """A list of names, held as a tuple."""
    return declare("words", default, help, lambda value, name: tuple(as_list(value, name, str)))


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are all declared by the functions above."""

    def __new__(cls, *_values: Any, **named: Any) -> Self:
        for name in named:
            cls.setting(name)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for setting in self.settings():
            value = setting.check(getattr(self, setting.name))
            vars(self)[setting.name] = setting.if_none(self) if value is None and setting.if_none else value

    @classmethod
    def settings(cls) -> tuple[Setting, ...]:
        """Every field's declaration, in order."""
        return tuple(cls._declared().values())

    @classmethod
    def setting(cls, name: str) -> Setting:
        """One field's declaration."""
        declared = cls._declared()
        if not isinstance(name, str) or name not in declared:
            raise unknown(f"{cls.__name__} field", name, declared)
        return declared[name]

    @classmethod
    def field_like(cls, name: str, **changes: Any) -> Any:
        """Declare a field of another class as one of this class's is."""
        original = next(each for each in fields(cls) if each.name == name)
        return field(default=original.default, metadata={**original.metadata, **changes})

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        if not changes:
            return self
        changed = object.__new__(type(self))  # only the changes need checking
        vars(changed).update(vars(self), **{name: self.setting(name).check(v) for name, v in changes.items()})
        return changed

    @classmethod
    @cache
    def _declared(cls) -> dict[str, Setting]:
        declared: Any = fields(cls)
        return {each.name: Setting(each.name, each.default, **each.metadata) for each in declared}
