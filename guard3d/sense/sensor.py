"""A guard's senses on their own, for code that has no `World`."""

from typing import Any

import numpy as np

from guard3d.arrays import Array, Points
from guard3d.body import Body
from guard3d.checks import as_choice, as_flag, as_instance, as_number, as_point, as_points, is_batch
from guard3d.config import Config, GuardConfig, config_row
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.mind import Mind
from guard3d.reports import Report
from guard3d.sense.hearing import LOUDEST, Sound
from guard3d.sense.hostility import Sides, ZoneRecord
from guard3d.sense.perception import Percept, look_at_all
from guard3d.sense.sighting import NO_DETAILS, Sighting, describe_look
from guard3d.sense.sounds import Guards, Sounds, noise_at
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD, TALLEST, TargetRecord
from guard3d.sense.vision import SEEN

_SENSOR_FIELDS = (
    "sight_range", "field_of_view", "vertical_field_of_view", "eye_height", "night_vision",
    "hearing_range", "hearing",
)  # fmt: skip
_NO_SIDES = Sides(np.zeros(1, np.int64), np.zeros(0, ZoneRecord.dtype))


class VisionSensor:
    """Sight and hearing in a level, by the same kernels that a `World` runs.

    Takes the settings of `GuardConfig` that are about those, or a whole config. They stay writable.
    `facing` is the way that the eyes point, and may be pitched.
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
        feet, gazes = _rows(position, "position"), _rows(facing, "facing")
        target_feet, heads = _rows(target_position, "target_position"), _head_heights(crouching)
        counts = {len(column) for column in (feet, gazes, target_feet, heads)} - {1}
        if len(counts) > 1:
            raise Guard3DError(
                f"the arguments must have one row each or the same number, not {sorted(counts)}"
            )
        percepts = np.empty(counts.pop() if counts else 1, Percept.dtype)
        if len(percepts):
            bodies, targets = self._bodies(feet, gazes), standing_targets(target_feet, heads)
            scene = self.level.occluders(), self.level.lighting()
            look_at_all(bodies, self._configs, targets, *scene, True, percepts, NO_DETAILS)
        seen = percepts["reason"] == SEEN
        is_many = (
            is_batch(position) or is_batch(facing) or is_batch(target_position) or np.iterable(crouching)
        )
        return seen if is_many else bool(seen[0])

    def look(
        self,
        position: Any,
        facing: Any,
        target_position: Any,
        crouching: bool = False,
        *,
        head_height: float | None = None,
        lean: Any = (0, 0, 0),
    ) -> Sighting:
        """`can_see` for one target, with the reason. `head_height` and `lean` are as a `Target`'s."""
        feet, gaze = np.array([as_point(position, "position")]), np.array([as_point(facing, "facing")])
        head = CROUCHED_HEAD if as_flag(crouching, "crouching") else STANDING_HEAD
        head = head if head_height is None else as_number(head_height, "head_height", 0.01, TALLEST)
        targets = standing_targets(np.array([as_point(target_position, "target_position")]), np.array([head]))
        targets["lean"] = as_point(lean, "lean")
        return describe_look(self.level, self._bodies(feet, gaze), self._configs, targets)

    def can_hear(self, position: Any, source_position: Any, loudness: float = 1.0) -> Any:
        """Whether a noise is heard. Sprinting has loudness 1, walking 0.4 and crouching 0.1.

        `position` may hold n rows, which gives n answers.
        """
        feet, source = _rows(position, "position"), as_point(source_position, "source_position")
        sound: Sound | None = noise_at(source, as_number(loudness, "loudness", 0, LOUDEST), target=0)
        minds, bodies = np.zeros(len(feet), Mind.dtype), self._bodies(feet, np.array([(1.0, 0.0, 0.0)]))
        minds["id"], minds["heard_tick"] = 1 + np.arange(len(feet)), -1
        guards, sounds = Guards(minds, bodies, self._configs.repeat(len(feet))), Sounds(self.level, 1.0)
        nobody, reports = np.zeros(0, TargetRecord.dtype), np.zeros(len(feet), Report.dtype)
        while sound is not None and len(feet):
            _, sound = sounds.hear(sound, guards, nobody, _NO_SIDES, 0, reports)
        return minds["heard_tick"] == 0 if is_batch(position) else bool(minds["heard_tick"][0] == 0)

    def _bodies(self, feet: Points, facings: Points) -> Array[Body]:
        bodies = np.zeros(np.broadcast_shapes(feet.shape, facings.shape)[0], Body.dtype)
        bodies["position"], bodies["gaze"] = feet, as_gazes(facings)
        bodies["height"] = self.level.settings.agent_height
        return bodies


def as_gazes(facings: Points) -> Points:
    """Unit vectors. One that is upright leans a hair toward +x, so that its cone has a left and a right."""
    lengths = np.sqrt((facings * facings).sum(axis=1, keepdims=True))
    if (lengths < 1e-12).any():
        raise Guard3DError("facing must point somewhere, not (0, 0, 0)")
    gazes = facings / lengths
    gazes[:, 0] += 1e-9 * ((gazes[:, 0] == 0) & (gazes[:, 2] == 0))
    return gazes


def standing_targets(feet: Points, head_heights: Any) -> Array[TargetRecord]:
    """Targets to look at once."""
    targets = np.zeros(max(len(feet), np.size(head_heights)), TargetRecord.dtype)
    targets["position"], targets["head_height"], targets["light"] = feet, head_heights, -1
    return targets


def _rows(value: Any, name: str) -> Points:
    return as_points(value, name) if is_batch(value) else np.array([as_point(value, name)])


def _head_heights(crouching: Any) -> np.ndarray:
    if not (isinstance(crouching, np.ndarray) and crouching.ndim == 1 and crouching.dtype == np.bool_):
        crouching = [
            as_flag(flag, "crouching") for flag in (crouching if np.iterable(crouching) else [crouching])
        ]
    return np.where(crouching, CROUCHED_HEAD, STANDING_HEAD)
