"""Touch: a target right beside a guard is felt, in any direction and any light, but never through a wall."""

from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import HARD, Occluders, is_clear
from guard3d.geometry.vectors import flat_distance, load
from guard3d.kernels import helper, inlined_helper
from guard3d.sense.targets import CHEST_HEIGHT, TargetRecord, pose

USUAL_RADIUS = 0.3  # `touch_range` is between the middles of two bodies this wide
_STRIDE = 0.3  # metres; a guard may cover this much before it next senses


@inlined_helper
def touch_range(body: Body, config: Config, target: TargetRecord) -> float:
    broader = max(body.radius - USUAL_RADIUS, 0.0) + max(target.radius - USUAL_RADIUS, 0.0)
    return config.touch_range + broader if config.touch_range > 0 else -1.0


@inlined_helper
def bump_range(body: Body, target: TargetRecord) -> float:
    """From how far off a guard could walk into a target within a tick."""
    return body.radius + target.radius + _STRIDE if target.radius > 0 and not target.is_guard else -1.0


@helper
def is_within_arms_length(body: Body, target: TargetRecord, metres: float, walls: Occluders) -> bool:
    """Whether the two are that near on the ground plan, at the same height, with open air between."""
    x, y, z = feet = load(body.position)
    if flat_distance(feet, load(target.position)) > metres:
        return False
    pose(target, walls)
    if target.soles >= y + body.height or target.head[1] <= y:
        return False
    chest = target.soles + CHEST_HEIGHT * target.stature
    arm = min(max(chest, y + 0.25 * body.height), y + 0.9 * body.height)
    return is_clear(walls, (x, arm, z), (target.position[0], chest, target.position[2]), HARD)
