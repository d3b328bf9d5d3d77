"""The kinds of value that a scene file holds, checked by the same rules as the Python API."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import partial
from reprlib import repr as brief
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    create_model,
    model_validator,
)

from guard3d.arrays import Vector
from guard3d.checks import as_choice, as_flag, as_number, as_point, unknown
from guard3d.errors import Guard3DError
from guard3d.settings import REQUIRED, Setting, Settings
from guard3d.world.cameras import as_camera_facing
from guard3d.world.route import Waypoint, as_facing

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Check(PlainValidator):
    """Validates a key. Its `setting` says what kind of value that is, so that the inspector can edit it."""

    setting: Any = None


def _check_of(setting: Setting) -> Check:
    def validate(value: Any, info: ValidationInfo) -> Any:
        return setting.convert(value, info.field_name or "the value")

    return Check(validate, setting=setting)


def _checked(check: Callable[[Any, str], Any], kind: str = "", **more: Any) -> Check:
    return _check_of(Setting("", REQUIRED, "", kind, check, **more))


def between(low: float, high: float = math.inf, unit: str = "") -> Check:
    return _checked(partial(as_number, low=low, high=high), "number", unit=unit, low=low, high=high)


def whole_between(low: int, high: int) -> Check:
    def check(value: Any, name: str) -> int:
        if isinstance(value, bool) or not isinstance(value, int | float) or value % 1 != 0:
            raise Guard3DError(f"{name} must be a whole number, not {brief(value)}")
        if not low <= value <= high:
            raise Guard3DError(f"{name} must be from {low:,} to {high:,}, not {brief(value)}")
        return int(value)

    return _checked(check, "number", low=low, high=high)


def one_of(words: Iterable[str]) -> Check:
    return _checked(lambda value, name: as_choice(_lowered(value), name, words), "choice", choices=(*words,))


def explained(default: Any, help: str) -> Any:
    """A key's default, or `...` for none, with the help that the inspector shows."""
    return Field(default, description=help)


def _lowered(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _as_point(value: Any, name: str) -> Vector:
    if (
        not isinstance(value, list)
        or len(value) != 3
        or any(type(part) not in (int, float) for part in value)
    ):
        raise Guard3DError(f"{name} must be three numbers, [x, y, z], not {brief(value)}")
    return as_point(value, name)


def _as_facing(value: Any, name: str) -> Vector:
    as_facing(point := _as_point(value, name))
    return point  # as it was written, so that saving does not rewrite it


def _as_text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise Guard3DError(f"{name} must be text in quotes, not {brief(value)}")
    return value


def _as_name(value: Any, name: str) -> str:
    if not _as_text(value, name).strip() or len(value) > MAX_NAME_LENGTH:
        raise Guard3DError(f"{name} must have from 1 to {MAX_NAME_LENGTH} characters, not {brief(value)}")
    return value


def _as_colour(value: Any, name: str) -> Vector:
    if not isinstance(value, str) or not re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        raise Guard3DError(f'{name} must be written "#rrggbb", not {brief(value)}')
    red, green, blue = bytes.fromhex(value[1:])
    return red / 255, green / 255, blue / 255


Number = Annotated[float, between(-math.inf)]
Seconds = Annotated[float, between(0, 3600)]
Wait = Annotated[Any, _checked(lambda value, _: Waypoint((0, 0, 0), value).wait)]
Metres = Annotated[float, between(-math.inf, unit="m")]
Yaw = Annotated[float, between(-math.inf, unit="degrees")]
Direction = Annotated[Vector, _checked(lambda v, name: as_camera_facing(_as_point(v, name)), "direction")]
Flag = Annotated[bool, _checked(as_flag, "flag")]
Text = Annotated[str, _checked(_as_text)]
FileName = Annotated[str, _checked(lambda value, name: _as_text(value, name).replace("\\", "/"))]
Name = Annotated[str, _checked(_as_name, "text")]
Point = Annotated[Vector, _checked(_as_point, "point", unit="m")]
Facing = Annotated[Vector, _checked(_as_facing, "direction")]
Colour = Annotated[Vector, _checked(_as_colour, "colour")]


class Table(BaseModel):
    """A table of a scene file. A key that it does not know is an error, never ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _know_every_key(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            hint = ": write its heading in single brackets" if isinstance(table, list) else ""
            raise Guard3DError(f"must be a table of keys, not {brief(table)}{hint}")
        known = cls.model_fields
        for key in table:
            if key not in known:
                raise unknown("key", key, known)
        return table

    def given(self, declared: type[Settings]) -> dict[str, Any]:
        """Those of the declared settings that the file gives in this table."""
        return {
            each.name: getattr(self, each.name)
            for each in fields(declared)
            if each.name in self.model_fields_set
        }


_KINDS: dict[str, Any] = {"point": Point, "text": Name}  # those that a file holds to stricter rules
_COMPOUNDS: dict[str, dict[str, Any]] = {
    "box": {"low": (Point, ...), "high": (Point, ...), "yaw": (Yaw, 0.0)},
    "mesh": {"vertices": (list[Point], ...), "triangles": (list[Any], ...)},
}


def table_of(declared: type[Settings], base: type[Table] = Table) -> Any:
    """A table with a key for each declared setting."""
    keys: dict[str, Any] = {}
    for each in declared.settings():
        check = one_of(each.choices) if each.choices else _check_of(each)
        kind, default = (
            _KINDS.get(each.kind, Annotated[Any, check]),
            explained(... if each.default is REQUIRED else each.default, each.help),
        )
        keys |= _COMPOUNDS.get(each.kind, {each.key or each.name: (kind, default)})
    return create_model(f"{declared.__name__}Table", __base__=base, **keys)
