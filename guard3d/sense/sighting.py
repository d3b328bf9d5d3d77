"""One look at one target, with the numbers behind the answer."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Floats
from guard3d.body import Body
from guard3d.config import Config
from guard3d.level.level import Level
from guard3d.sense.perception import LookDetails, Percept, look_at_all
from guard3d.sense.targets import BODY_POINTS, TargetRecord
from guard3d.sense.vision import BLOCKED, POINTS, REASONS

NO_DETAILS = np.zeros(0, LookDetails.dtype)


class BodyPoint(NamedTuple):
    name: str
    position: Floats
    in_view: bool
    blocked_at: Floats | None  # where the ray to it meets a surface


@dataclass(frozen=True, eq=False)
class Sighting:
    reason: str  # "seen", or the first check that failed: "range", "angle", "blocked" or "dark"
    distance: float
    sight_range: float
    angle: float  # of the head, in degrees to either side of the gaze
    half_angle: float
    vertical_angle: float  # and above it
    half_vertical_angle: float
    eye: Floats
    head: Floats
    blocked_at: Floats | None  # for "blocked": where the ray to the head, or else to the next point, stops
    body_points: tuple[BodyPoint, ...]
    light: float  # on the target, from 0 to 1

    @property
    def seen(self) -> bool:
        return self.reason == "seen"

    @property
    def exposure(self) -> float:
        """The share of the target's body points that are in view."""
        return sum(point.in_view for point in self.body_points) / POINTS

    def __bool__(self) -> bool:
        return self.seen

    def if_hidden(self) -> "Sighting":
        """The same look at a target in a locker, which the level knows nothing of."""
        hidden = replace(self, body_points=tuple(point._replace(in_view=False) for point in self.body_points))
        return replace(hidden, reason="blocked", blocked_at=self.head) if self.seen else hidden


def describe_look(
    level: Level, bodies: Array[Body], configs: Array[Config], targets: Array[TargetRecord]
) -> Sighting:
    """Each array has one row. That of `targets` is written in."""
    percepts, details = np.empty(1, Percept.dtype), np.empty(1, LookDetails.dtype)
    targets["is_posed"], targets["light"] = False, -1
    look_at_all(bodies, configs, targets, level.occluders(), level.lighting(), True, percepts, details)
    ((eye, head_offset, in_view, places, hits),), reason = details.tolist(), percepts["reason"][0]
    points = tuple(
        BodyPoint(
            name, place, bool(in_view >> bit & 1), None if hit == math.inf else _toward(eye, place, hit)
        )
        for bit, (name, place, hit) in enumerate(zip(BODY_POINTS, places, hits.tolist(), strict=True))
    )
    blocked_at = next((point.blocked_at for point in points if point.blocked_at is not None), places[0])
    config, (ahead, aside, above) = configs[0], head_offset.tolist()
    return Sighting(
        REASONS[reason],
        math.dist(bodies["position"][0], targets["position"][0]),
        float(config["sight_range"]),
        math.degrees(math.atan2(abs(aside), ahead + 0.0)),
        float(config["field_of_view"]) / 2,
        math.degrees(math.atan2(above, math.hypot(ahead, aside))),
        90.0 if config["vertical_cosine"] == 0 else float(config["vertical_field_of_view"]) / 2,
        eye,
        places[0],
        blocked_at if reason == BLOCKED else None,
        points,
        float(targets["light"][0]),
    )


def _toward(start: Floats, end: Floats, metres: float) -> Floats:
    return start + (end - start) * (metres / math.dist(start, end))
