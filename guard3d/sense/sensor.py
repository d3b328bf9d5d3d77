"""A guard's senses on their own, for code that has no `World`."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from guard3d.arrays import Bools, Floats, Ints, Points
from guard3d.body import Body
from guard3d.checks import (
    as_choice,
    as_direction,
    as_flag,
    as_instance,
    as_number,
    as_point,
    as_points,
    is_batch,
)
from guard3d.config import Config, GuardConfig, config_row
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.sense.hearing import LOUDEST, find_listeners
from guard3d.sense.vision import BLOCKED, REASONS, SEEN, look_in_rows, sight_line

_SENSOR_FIELDS = ("sight_range", "field_of_view", "eye_height", "hearing_range", "hearing")


@dataclass(frozen=True, eq=False)
class Sighting:
    """One look at one target, with the numbers behind the answer."""

    reason: str  # "seen", or the first check that failed: "range", "angle" or "blocked"
    distance: float
    sight_range: float
    angle: float  # degrees from the facing
    half_angle: float
    eye: Floats
    head: Floats
    blocked_at: Floats | None

    @property
    def seen(self) -> bool:
        return self.reason == "seen"

    def __bool__(self) -> bool:
        return self.seen

    def if_hidden(self) -> "Sighting":
        """The same look at a target in a locker, which the level knows nothing of."""
        return replace(self, reason="blocked", blocked_at=self.head) if self.seen else self


class VisionSensor:
    """Sight and hearing in a level, by the same kernels that a `World` runs.

    Takes `sight_range`, `field_of_view`, `eye_height`, `hearing_range` and `hearing`, as `GuardConfig`
    does, or a whole config. They stay writable.
    """

    level: Level
    config: GuardConfig
    _configs: Any

    def __init__(self, level: Level, config: GuardConfig | None = None, **settings: Any) -> None:
        self.level = level
        self.config = GuardConfig() if config is None else config
        for name, value in settings.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name in _SENSOR_FIELDS:
            return getattr(self.config, name)
        raise AttributeError(f"a VisionSensor has no {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "level":
            vars(self).update(level=as_instance(value, "level", Level))
        elif name == "config":
            config = as_instance(value, "config", GuardConfig)
            vars(self).update(config=config, _configs=np.array([config_row(config)], Config.dtype))
        else:
            self.config = self.config.replace(**{as_choice(name, "sensor setting", _SENSOR_FIELDS): value})

    def can_see(self, position: Any, facing: Any, target_position: Any, crouching: Any = False) -> Any:
        """Whether the target is seen. Any argument may hold n rows, which gives n answers."""
        if not (
            is_batch(position) or is_batch(facing) or is_batch(target_position) or np.iterable(crouching)
        ):
            return bool(self._check(*_one_row(position, facing, target_position, crouching))[0] == SEEN)
        return self._check(*_many_rows(position, facing, target_position, crouching)) == SEEN

    def look(self, position: Any, facing: Any, target_position: Any, crouching: bool = False) -> Sighting:
        """`can_see` for one target, with the reason."""
        feet, facings, target_feet, crouched = _one_row(position, facing, target_position, crouching)
        (reason,) = self._check(feet, facings, target_feet, crouched)
        eye, head = np.array(
            sight_line(self._configs.view(np.recarray)[0], feet[0], target_feet[0], crouching)
        )
        distance = math.dist(feet[0], target_feet[0])
        cosine = float(facings[0] @ (target_feet[0] - feet[0])) / distance if distance else 1.0
        angle = math.degrees(math.acos(min(max(cosine, -1), 1)))
        blocked_at = None
        if reason == BLOCKED:
            blocked_at = eye + (head - eye) * min(self.level.first_hit(eye, head) / math.dist(eye, head), 1)
        sight_range, half_angle = self.config.sight_range, self.config.field_of_view / 2
        return Sighting(REASONS[reason], distance, sight_range, angle, half_angle, eye, head, blocked_at)

    def can_hear(self, position: Any, source_position: Any, loudness: float = 1.0) -> bool:
        """Whether a noise is heard. Sprinting has loudness 1, walking 0.4 and crouching 0.1."""
        listener = np.zeros(1, Body.dtype)
        listener["position"] = as_point(position, "position")
        source = as_point(source_position, "source_position")
        loudness = as_number(loudness, "loudness", 0, LOUDEST)
        return len(find_listeners(self.level, listener, self._configs, source, loudness)[0]) > 0

    def _check(self, feet: Points, facings: Points, target_feet: Points, crouching: Bools) -> Ints:
        reasons = np.empty(len(feet), np.int32)
        look_in_rows(self._configs, self.level.occluders()[0], feet, facings, target_feet, crouching, reasons)
        return reasons


def _one_row(position: Any, facing: Any, target: Any, crouching: Any) -> tuple[Floats, Floats, Floats, Bools]:
    return (
        np.array([as_point(position, "position")]),
        np.array([as_direction(facing, "facing")]),
        np.array([as_point(target, "target_position")]),
        np.array([as_flag(crouching, "crouching")]),
    )


def _many_rows(
    position: Any, facing: Any, target: Any, crouching: Any
) -> tuple[Floats, Floats, Floats, Bools]:
    named = {"position": position, "facing": facing, "target_position": target}
    feet, facings, target_feet = (
        as_points(value, name) if is_batch(value) else np.array([as_point(value, name)])
        for name, value in named.items()
    )
    lengths = np.linalg.norm(facings, axis=1, keepdims=True)
    if (lengths < 1e-12).any():
        raise Guard3DError("facing must point somewhere, not (0, 0, 0)")
    crouched = crouching
    if not (isinstance(crouching, np.ndarray) and crouching.ndim == 1 and crouching.dtype == np.bool_):
        flags = crouching if np.iterable(crouching) else [crouching]
        crouched = np.array([as_flag(flag, "crouching") for flag in flags], np.bool_)
    columns = feet, facings / lengths, target_feet, crouched
    counts = {len(column) for column in columns} - {1}
    if len(counts) > 1:
        raise Guard3DError(f"the arguments must have one row each or the same number, not {sorted(counts)}")
    count = counts.pop() if counts else 1
    feet, facings, target_feet, crouched = (np.repeat(c, 1 if len(c) == count else count, 0) for c in columns)
    return feet, facings, target_feet, crouched
