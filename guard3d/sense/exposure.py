"""How plainly a guard sees what has passed the sight checks. It sets how fast awareness fills."""

import math

from guard3d.arrays import Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import Occluders
from guard3d.geometry.vectors import distance, dot, load, subtract, unit
from guard3d.kernels import helper
from guard3d.level.light import Lighting, light_at
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD, TargetRecord
from guard3d.sense.vision import POINTS, Eye, count_points

AT_CONE_EDGE = 0.6
CROUCHED, PRONE = 0.5, 0.25
LIGHT_HEIGHT = 0.5  # metres above the feet at which the light on a target is measured
POINT_BLANK = 20.0  # the most that nearness counts for
TOO_DARK_BELOW = 0.02  # with a lower light factor, nothing is seen at all


@helper
def exposure(body: Body, config: Config, eye: Eye, target: TargetRecord, points: int) -> float:
    """1 for a lit, standing target, all in view, dead ahead at half the sight range."""
    lowness = max(STANDING_HEAD - target.head_height, 0.0) / (STANDING_HEAD - CROUCHED_HEAD)
    stance = max(1 - (1 - CROUCHED) * lowness, PRONE)
    plainness = prominence(body, config, eye, load(target.position), load(target.head))
    return plainness * light_factor(config, target.light) * stance * count_points(points) / POINTS


@helper
def prominence(body: Body, config: Config, eye: Eye, feet: Vector, point: Vector) -> float:
    """What nearness and the angle from the gaze count for."""
    metres = distance(load(body.position), feet)
    if metres < 1e-6:
        return POINT_BLANK
    times_nearer = config.sight_range / 2 / metres
    offset = subtract(point, eye.position)
    cosine = unit((dot(offset, eye.forward) + 1e-100, dot(offset, eye.right), 0.0))[0]
    off_centre = min((1 - cosine) / max(1 - config.cone_cosine, 1e-6), 1.0)
    return min(times_nearer * math.sqrt(times_nearer), POINT_BLANK) * (1 - (1 - AT_CONE_EDGE) * off_centre)


@helper
def light_factor(config: Config, light: float) -> float:
    return config.night_vision + (1 - config.night_vision) * light


@helper
def is_too_dark(config: Config, target: TargetRecord, lighting: Lighting, walls: Occluders) -> bool:
    """It measures the light on a posed target, once a tick."""
    if target.light < 0:
        height = target.soles + min(LIGHT_HEIGHT, target.stature)
        target.light = light_at(lighting, walls, (target.position[0], height, target.position[2]))
    return light_factor(config, target.light) < TOO_DARK_BELOW
