"""At close quarters: keeping bodies apart, and making the lower rank give way."""

import math

from guard3d._jit import helper, inlined_helper
from guard3d.act.crowd.plane import QUARTER_TURN, across, along
from guard3d.act.crowd.ranks import borrowed, has_room_inward, has_taken_goal, squeezes_past
from guard3d.checks import Record, Records

# Distances between centres, in radii. Bodies keep 2 apart, and give a little under pressure.
_QUEUE = 1.75
_CORE = 1.65  # no step may bring them closer than this
_ENTANGLED = 1.6  # closer than this they have been placed or have squeezed, and only need to part
_CLOSING_TIME = 0.1  # seconds; a gap closes, and an overlap opens, no faster than in this time
_STAY_ASIDE = 0.5  # seconds
_GOLDEN_ANGLE = 2.399963


@inlined_helper
def keep_apart(walkers: Records, index: int, velocity: complex, speed: float, common: Record) -> complex:
    """The velocity less whatever would run into a neighbour or stand in the way of a higher rank."""
    walker, radius = walkers[index], common.radius
    closing_time = max(_CLOSING_TIME, 2 * common.dt)
    reach = 2 * radius + 2 * speed * closing_time
    pressing, rank = walker.wanted, walker.own_rank
    walker.is_clearing = _is_clearing(walkers, walker, radius)
    for place in range(walker.neighbour_count - 1, -1, -1):  # the nearest has the last word
        other = walkers[walker.neighbours[place]]
        offset = other.at - walker.at
        squared = along(offset, offset)
        is_entangled = squared < (_ENTANGLED * radius) ** 2
        if squared > reach * reach or (walker.is_clearing and not is_entangled):
            continue
        if squeezes_past(walker, other, is_entangled, radius):
            continue
        distance = math.sqrt(squared)
        toward = offset * (1 / distance) if distance > 0 else _any_direction(index)
        allowed, push = (distance - 2 * radius) / closing_time, -along(other.pressing, toward)
        if (walker.is_impatient or other.is_impatient) and not (walker.is_standing or other.is_standing):
            if along(offset, walker.heading + other.heading) < 0 and not is_entangled:
                continue
            allowed = (distance - _QUEUE * radius) / closing_time + max(along(other.velocity, toward), 0.0)
        elif push > max(allowed - along(velocity, toward), 0.0) and _gives_way(walker, other, common):
            allowed -= push
            aside = QUARTER_TURN if across(other.pressing, offset) < 0 else -QUARTER_TURN
            velocity += other.pressing * aside * 0.3
            pressing -= toward * max(along(pressing, toward) - allowed, 0.0)
            rank, walker.rest_until = max(rank, borrowed(other.rank)), common.time + _STAY_ASIDE
        elif allowed > 0:
            allowed += max(along(other.velocity, toward), 0.0)
        excess = along(velocity, toward) - allowed
        if excess > 1e-3:
            velocity -= toward * excess
            walker.needs_corner |= common.step % 4 == 0
    walker.pressing, walker.rank = pressing, rank
    return velocity


@inlined_helper
def _is_clearing(walkers: Records, walker: Record, radius: float) -> bool:
    """Whether it has been entangled with one body for so long that it must get clear, whoever is next."""
    tangled = False
    for place in range(walker.neighbour_count):
        other = walkers[walker.neighbours[place]]
        offset = other.at - walker.at
        if along(offset, offset) < (_ENTANGLED * radius) ** 2:
            if (
                squeezes_past(walker, other, True, radius)
                or along(offset, walker.heading + other.heading) < 0
                or walker.is_standing
            ):
                tangled = True
    return tangled


@inlined_helper
def would_collide(walkers: Records, walker: Record, at: complex, radius: float) -> bool:
    """Whether a step to `at` enters a neighbour's core, as one can that a wall has turned aside."""
    for place in range(0 if walker.is_clearing else walker.neighbour_count):
        other = walkers[walker.neighbours[place]]
        after = along(other.at - at, other.at - at)
        if after < (_CORE * radius) ** 2:
            before = along(other.at - walker.at, other.at - walker.at)
            is_entangled = before < (_ENTANGLED * radius) ** 2
            if (walker.is_impatient or other.is_impatient) and not (walker.is_standing or other.is_standing):
                if along(other.at - walker.at, walker.heading + other.heading) < 0:
                    continue
            if after < before and not is_entangled and not squeezes_past(walker, other, False, radius):
                return True
    return False


@helper
def _gives_way(walker: Record, other: Record, common: Record) -> bool:
    miss = across(other.pressing, walker.at - other.at)
    if other.rank <= walker.rank or miss * miss > (2 * common.radius) ** 2 * along(
        other.pressing, other.pressing
    ):
        return False
    if walker.is_settled and has_taken_goal(walker, other, common.radius):
        return other.barge_until > common.time and has_room_inward(walker, other)
    return True


@helper
def _any_direction(index: int) -> complex:
    """For bodies on the very same spot: a direction of its own for each, spread evenly."""
    return complex(math.cos(index * _GOLDEN_ANGLE), math.sin(index * _GOLDEN_ANGLE))
