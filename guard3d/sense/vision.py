"""Sight: three checks, cheapest first. Range, then angle, then one exact ray."""

import math

from guard3d.arrays import Array, Bools, Int32, Ints, Points, Record, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import distance_squared, dot, lifted, load, load_row, store_row, subtract
from guard3d.kernels import helper, kernel, unchecked_kernel
from guard3d.sense.targets import TargetRecord

STANDING_HEAD = 1.6
CROUCHED_HEAD = 0.9

REASONS = ("seen", "range", "angle", "blocked")
SEEN, OUT_OF_RANGE, OUT_OF_CONE, BLOCKED = range(len(REASONS))

_ON_THE_EDGE = 1e-9  # a target exactly on the cone's edge is inside, whichever way the cosine rounded


class Pair(Record):
    guard: Int32
    target: Int32


@helper
def check_range_and_angle(config: Config, feet: Vector, facing: Vector, target_feet: Vector) -> int:
    """The first two checks. SEEN here means that only the ray is left to decide."""
    squared = distance_squared(feet, target_feet)
    if squared > config.sight_range * config.sight_range:
        return OUT_OF_RANGE
    # The angle's cosine is dot / distance. Not dividing keeps a target on the guard's own spot in view.
    if dot(facing, subtract(target_feet, feet)) < config.cone_cosine * math.sqrt(squared) - _ON_THE_EDGE:
        return OUT_OF_CONE
    return SEEN


@helper
def sight_line(config: Config, feet: Vector, target_feet: Vector, crouching: bool) -> tuple[Vector, Vector]:
    """The third check's ray: from the guard's eye to the target's head."""
    return lifted(feet, config.eye_height), lifted(target_feet, CROUCHED_HEAD if crouching else STANDING_HEAD)


@unchecked_kernel
def aim_at_targets(
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    pairs: Array[Pair],
    eyes: Points,
    heads: Points,
) -> int:
    """List a ray for each guard and target that pass the first two checks, in guard order.

    Returns how many there are, which may be more than the lists had room for.
    """
    count = 0
    for guard in range(len(bodies)):
        config, feet, facing = configs[guard], load(bodies[guard].position), load(bodies[guard].facing)
        for target in range(len(targets)):
            target_feet = load(targets[target].position)
            if check_range_and_angle(config, feet, facing, target_feet) != SEEN or targets[target].hidden:
                continue
            if count < len(pairs):
                eye, head = sight_line(config, feet, target_feet, targets[target].crouching)
                pairs[count].guard, pairs[count].target = guard, target
                store_row(eyes, count, eye)
                store_row(heads, count, head)
            count += 1
    return count


@kernel
def aim_in_rows(
    configs: Array[Config],
    feet: Points,
    facings: Points,
    target_feet: Points,
    crouching: Bools,
    reasons: Ints,
    eyes: Points,
    heads: Points,
) -> None:
    """The same checks with one config, for a watcher and a target in each row."""
    for row in range(len(feet)):
        here, there = load_row(feet, row), load_row(target_feet, row)
        reasons[row] = check_range_and_angle(configs[0], here, load_row(facings, row), there)
        eye, head = sight_line(configs[0], here, there, crouching[row])
        store_row(eyes, row, eye)
        store_row(heads, row, head)
