"""The parts of a level that can change, as checked and frozen data. Areas and links are the navmesh's own."""

from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

from guard3d.arrays import Vector
from guard3d.checks import as_choice, as_flag, as_number, as_point
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box

MATERIALS = ("solid", "glass", "foliage")
MAX_LAMP_RADIUS, MAX_BRIGHTNESS = 10_000.0, 100.0


@dataclass(frozen=True)
class ObstacleSpec:
    box: Box
    material: str
    name: str | None

    def __post_init__(self) -> None:
        _settle(self, box=_as_box(self.box), material=as_choice(self.material, "material", MATERIALS))


@dataclass(frozen=True)
class DoorSpec:
    box: Box
    is_open: bool
    locked: bool
    name: str | None

    def __post_init__(self) -> None:
        is_open, locked = as_flag(self.is_open, "is_open"), as_flag(self.locked, "locked")
        _settle(self, box=_as_box(self.box), is_open=is_open, locked=locked)


@dataclass(frozen=True)
class LampSpec:
    position: Vector
    radius: float
    brightness: float
    on: bool
    name: str | None

    def __post_init__(self) -> None:
        _settle(
            self,
            position=as_point(self.position, "position"),
            radius=as_number(self.radius, "radius", 0, MAX_LAMP_RADIUS),
            brightness=as_number(self.brightness, "brightness", 0, MAX_BRIGHTNESS),
            on=as_flag(self.on, "on"),
        )


def _as_box(value: Any) -> Box:
    if type(value) is not Box:
        raise Guard3DError(f"box must be a Box, not {brief(value)}")
    return value


def _settle(spec: ObstacleSpec | DoorSpec | LampSpec, **checked: Any) -> None:
    if not isinstance(spec.name, str | None):
        raise Guard3DError(f"name must be text, not {brief(spec.name)}")
    vars(spec).update(checked)
