"""How plainly a guard sees a target that has passed the sight checks. It sets how fast awareness fills."""

import math

from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import distance_squared, dot, load, subtract
from guard3d.kernels import helper
from guard3d.sense.targets import TargetRecord

AT_CONE_EDGE = 0.6
CROUCHED = 0.5
IN_DARKNESS = 0.25
LIGHT_HEIGHT = 0.5  # metres above the feet at which the light on a target is measured
POINT_BLANK = 20.0  # the most that nearness counts for


@helper
def exposure(body: Body, config: Config, target: TargetRecord) -> float:
    """1 for a lit, standing target dead ahead at half the sight range."""
    feet, target_feet = load(body.position), load(target.position)
    distance = math.sqrt(distance_squared(feet, target_feet))
    nearness, off_centre = POINT_BLANK, 0.0
    if distance > 1e-6:
        times_nearer = config.sight_range / 2 / distance
        nearness = min(times_nearer * math.sqrt(times_nearer), POINT_BLANK)
        cosine = dot(load(body.facing), subtract(target_feet, feet)) / distance
        off_centre = min((1 - cosine) / max(1 - config.cone_cosine, 1e-6), 1.0)
    direction = 1 - (1 - AT_CONE_EDGE) * off_centre
    light = IN_DARKNESS + (1 - IN_DARKNESS) * target.light
    return nearness * direction * light * (CROUCHED if target.crouching else 1.0)
