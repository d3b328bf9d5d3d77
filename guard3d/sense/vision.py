"""Sight: three checks, cheapest first. Range, then angle, then a raycast."""

import math

from guard3d.arrays import Array, Bools, Int32, Ints, Points, Record, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import Occluders, is_clear
from guard3d.geometry.vectors import distance_squared, dot, lifted, load, load_row, subtract
from guard3d.kernels import helper, inlined_helper, kernel, unchecked_kernel
from guard3d.sense.targets import TargetRecord

STANDING_HEAD = 1.6
CROUCHED_HEAD = 0.9

REASONS = ("seen", "range", "angle", "blocked")
SEEN, OUT_OF_RANGE, OUT_OF_CONE, BLOCKED = range(len(REASONS))

_ON_THE_EDGE = 1e-9  # a target exactly on the cone's edge is inside, whichever way the cosine rounded


@inlined_helper
def check_sight(
    config: Config, walls: Occluders, feet: Vector, facing: Vector, target_feet: Vector, crouching: bool
) -> int:
    """SEEN, or the first check that fails."""
    # 1. Range
    squared = distance_squared(feet, target_feet)
    if squared > config.sight_range * config.sight_range:
        return OUT_OF_RANGE
    # 2. Angle. Its cosine is dot / distance; not dividing keeps a target on the guard's own spot in view.
    if dot(facing, subtract(target_feet, feet)) < config.cone_cosine * math.sqrt(squared) - _ON_THE_EDGE:
        return OUT_OF_CONE
    # 3. Raycast
    eye, head = sight_line(config, feet, target_feet, crouching)
    return SEEN if is_clear(walls, eye, head) else BLOCKED


@helper
def sight_line(config: Config, feet: Vector, target_feet: Vector, crouching: bool) -> tuple[Vector, Vector]:
    """From the guard's eye to the target's head."""
    return lifted(feet, config.eye_height), lifted(target_feet, CROUCHED_HEAD if crouching else STANDING_HEAD)


class Pair(Record):
    guard: Int32
    target: Int32
    through_glass: bool


@unchecked_kernel
def look_for_targets(
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    walls: Occluders,
    glass: Occluders,
    pairs: Array[Pair],
) -> int:
    """List each guard and target that it sees, in guard order. There may be more than `pairs` holds."""
    count = 0
    for guard in range(len(bodies)):
        config, feet, facing = configs[guard], load(bodies[guard].position), load(bodies[guard].facing)
        for index in range(len(targets)):
            target = targets[index]
            there = load(target.position)
            if check_sight(config, walls, feet, facing, there, target.crouching) != SEEN or target.hidden:
                continue
            if count < len(pairs):
                eye, head = sight_line(config, feet, there, target.crouching)
                pairs[count].guard, pairs[count].target = guard, index
                pairs[count].through_glass = not is_clear(glass, eye, head)
            count += 1
    return count


@kernel
def look_in_rows(
    configs: Array[Config],
    walls: Occluders,
    feet: Points,
    facings: Points,
    target_feet: Points,
    crouching: Bools,
    reasons: Ints,
) -> None:
    """The same checks with one config, for a watcher and a target in each row."""
    for row in range(len(feet)):
        here, facing, there = load_row(feet, row), load_row(facings, row), load_row(target_feet, row)
        reasons[row] = check_sight(configs[0], walls, here, facing, there, crouching[row])
