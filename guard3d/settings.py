"""Settings that declare their default, unit, range and help once.

Validation, scene files, inspector sliders and the reference page all read these declarations.
"""

from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self

from guard3d.checks import as_choice, as_number, unknown


@dataclass(frozen=True)
class Setting:
    """One tunable value: a number from `low` to `high`, or one of `choices`."""

    name: str
    default: float | str
    help: str
    unit: str = ""
    low: float = 0.0
    high: float = 0.0
    usual_high: float = 0.0  # where a slider ends; a typed value may go on to `high`
    choices: tuple[str, ...] = ()

    def check(self, value: Any) -> float | str:
        if self.choices:
            return as_choice(value, self.name, self.choices)
        return as_number(value, self.name, self.low, self.high)


def number(default: float, unit: str, low: float, high: float, help: str, usual_high: float = 0) -> Any:
    """Declare a numeric field of a `Settings` dataclass."""
    declared = {"unit": unit, "low": low, "high": high, "usual_high": usual_high or high, "help": help}
    return field(default=float(default), metadata=declared)


def choice(default: str, choices: tuple[str, ...], help: str) -> Any:
    """Declare a field of a `Settings` dataclass that holds one of a few words."""
    return field(default=default, metadata={"choices": choices, "help": help})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are all made by `number` and `choice`."""

    def __new__(cls, *_values: Any, **named: Any) -> Self:
        for name in named:
            cls.setting(name)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for setting in self.settings():
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))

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
