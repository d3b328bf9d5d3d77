"""At close quarters: keeping bodies apart, and making the lower rank give way."""

import math

from guard3d.act.crowd.plane import across, along, length, scaled, tangent
from guard3d.act.crowd.ranks import borrowed, can_move_up, has_taken_goal, ignores, is_throng
from guard3d.act.crowd.state import Agent, CrowdParams
from guard3d.arrays import Array
from guard3d.kernels import helper, inlined_helper

_CORE = 1.6  # radii; bodies keep 2 apart and give a little under pressure, but come no closer than this
_CLOSING_TIME = 0.1  # seconds; a gap closes, and an overlap opens, no faster than in this time
_SIDESTEP = 0.3  # of the speed of the body that it makes room for
_INNERMOST = 0.75  # of the stop distance
_STAY_ASIDE = 0.5  # seconds before a body that was at rest goes back
_STAND_BACK = 0.2  # seconds before one that was walking tries again


@inlined_helper
def keep_apart(
    walkers: Array[Agent], walker: Agent, velocity: complex, speed: float, common: CrowdParams
) -> complex:
    """The velocity less whatever would run into a neighbour or stand in the way of a higher rank."""
    radius, pressing, rank = common.radius, walker.wanted, walker.own_rank
    reach, nearest, unhindered = 2 * radius + 2 * speed * _CLOSING_TIME, math.inf, velocity
    for place in range(walker.neighbour_count - 1, -1, -1):  # the nearest has the last word
        other = walkers[walker.neighbours[place]]
        offset = other.at - walker.at
        squared = along(offset, offset)
        nearest = min(nearest, squared)
        if not 0 < squared < reach * reach or ignores(walker, other, radius):
            continue
        distance = math.sqrt(squared)
        toward = scaled(offset, 1 / distance)
        allowed, push = (distance - 2 * radius) * (1 / _CLOSING_TIME), -along(other.pressing, toward)
        # In a pack these are coin tosses, so `&` makes one branch of what `and` would make three.
        is_pressed = (push > max(allowed - along(velocity, toward), 0.0)) & (other.rank > walker.rank)
        if is_pressed & _is_in_line(offset, other.pressing, radius) and _gives_way(walker, other, common):
            rank = max(rank, borrowed(other.rank))
            if walker.is_settled and has_taken_goal(walker, other, radius):
                velocity = pressing = _move_up(walker, other, common)
                continue
            allowed -= push
            sidestep = math.copysign(_SIDESTEP, across(offset, other.pressing))
            velocity += other.pressing * complex(0, sidestep)
            pressing -= scaled(toward, max(along(pressing, toward) - allowed, 0.0))
            if walker.is_settled or along(other.pressing, walker.heading) < 0:
                walker.rest_until = common.time + (_STAY_ASIDE if walker.is_settled else _STAND_BACK)
        else:
            allowed += max(along(other.velocity, toward), 0.0) * ((allowed > 0) | walker.is_impatient)
        velocity -= scaled(toward, max(along(velocity, toward) - allowed, 0.0))
    walker.pressing, walker.rank = pressing, rank
    walker.has_strayed |= velocity != unhindered
    walker.is_close = nearest < (_CORE * radius + 1.5 * speed * common.dt) ** 2
    return velocity


@inlined_helper
def _is_in_line(offset: complex, pressing: complex, radius: float) -> bool:
    return across(pressing, offset) ** 2 <= (2 * radius) ** 2 * along(pressing, pressing)


@inlined_helper
def would_collide(walkers: Array[Agent], walker: Agent, at: complex, radius: float) -> bool:
    """Whether a step to `at` enters a neighbour's core, as one can that a wall has turned aside."""
    for place in range(walker.neighbour_count):
        other = walkers[walker.neighbours[place]]
        before, after = along(other.at - walker.at, other.at - walker.at), along(other.at - at, other.at - at)
        if after < min(before, (_CORE * radius) ** 2) and not ignores(walker, other, radius):
            return True
    return False


@inlined_helper
def _gives_way(walker: Agent, other: Agent, common: CrowdParams) -> bool:
    if is_throng(walker, other) and not walker.is_standing:
        return False  # they are in one queue
    if walker.is_settled and has_taken_goal(walker, other, common.radius):
        return other.barge_until > common.time and can_move_up(walker, other)
    return True


@helper
def _move_up(walker: Agent, other: Agent, common: CrowdParams) -> complex:
    """The velocity that takes a body along the ring round another's goal, to let that one in."""
    walker.rest_until, other.barge_until = (
        common.time + _STAY_ASIDE,
        max(other.barge_until, common.time + _STAY_ASIDE),
    )
    walker.has_path &= walker.has_goal  # a body at rest takes a new spot to keep
    inward = complex(other.end[0], other.end[2]) - walker.at
    side = math.copysign(1.0, across(other.at - walker.at, inward))
    return tangent(inward, _INNERMOST * other.stop_distance, side) * length(other.pressing)
