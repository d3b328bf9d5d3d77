"""How far a blow has to travel. Sense and act must agree on it."""

from guard3d.arrays import Vector
from guard3d.config import Config
from guard3d.geometry.vectors import distance, flat_distance
from guard3d.kernels import helper

REACH_MARGIN = 0.25  # metres that a target in reach must back off by, so that Attack does not flap
REACH_UP = 0.95  # of the eye's height: a target on cover no higher than this is as near as on the floor
_TOUCHING = 0.15  # metres between two bodies
SAME_SPOT = 1.5  # metres that a target out of reach must move for a guard to try again


@helper
def attack_reach(config: Config, radius: float, target_radius: float) -> float:
    """Bodies are solid, so one that it touches is in reach however broad the two are."""
    return max(config.attack_range, radius + target_radius + _TOUCHING) if config.attack_range > 0 else 0.0


@helper
def striking_distance(config: Config, feet: Vector, target_feet: Vector) -> float:
    """What is compared with `attack_range`."""
    if abs(target_feet[1] - feet[1]) <= REACH_UP * config.eye_height:
        return flat_distance(feet, target_feet)
    return distance(feet, target_feet)
