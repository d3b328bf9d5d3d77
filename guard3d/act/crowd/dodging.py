"""Looking ahead: bending each body's velocity so that it misses the others."""

import math

from guard3d._jit import helper, inlined_helper
from guard3d.act.crowd.plane import QUARTER_TURN, across, along, length, limited, tangent
from guard3d.act.crowd.ranks import (
    RESTING_RANK,
    has_room_inward,
    has_taken_goal,
    ignores,
    rank_of_return,
)
from guard3d.checks import Record, Records

_CLEARANCE = 2.3  # radii between the centres of two bodies that pass
_TOUCHING = 2.4  # radii
_HORIZON = 1.2  # seconds
_SOONEST = 0.2  # seconds; a meeting sooner than this is dodged no harder
_LOOK_AHEAD = 6  # radii, for bodies that stand
_KEEP_SIDE = 0.5  # seconds
_BARGE_TIME = 1.0


@helper
def dodge_neighbours(bodies: Records, walkers: Records, common: Record) -> None:
    for index in range(len(walkers)):
        walker = walkers[index]
        if walker.is_settled:
            _go_back_if_clear(walkers, index, common)
        else:
            walker.rank = max(walker.rank, walker.own_rank)
            if walker.neighbour_count > 0 and walker.wanted != 0:
                _dodge(bodies[index], walker, walkers, common)


@inlined_helper
def _go_back_if_clear(walkers: Records, index: int, common: Record) -> None:
    """A body that has settled keeps still unless nobody stands between it and its spot."""
    walker = walkers[index]
    if walker.wanted != 0:
        for place in range(walker.neighbour_count):
            other = walkers[walker.neighbours[place]]
            if other.is_standing and _touches_ahead(walker, other, common.radius):
                on_spot = length(other.at - walker.corner) < 2 * common.radius and walker.corner_side == 0
                if on_spot or other.is_fixed or has_taken_goal(other, walker, common.radius):
                    walker.rest_until = max(walker.rest_until, common.time + _KEEP_SIDE)
                    break
    if walker.rest_until > common.time:
        walker.wanted = 0j
    walker.own_rank = rank_of_return(index) if walker.wanted != 0 else RESTING_RANK


@helper
def _touches_ahead(walker: Record, other: Record, radius: float) -> bool:
    offset = other.at - walker.at
    return along(offset, offset) < (_TOUCHING * radius) ** 2 and along(offset, walker.heading) > 0.3 * radius


@inlined_helper
def _dodge(body: Record, walker: Record, walkers: Records, common: Record) -> None:
    swerve, meets_standing = 0j, False
    # Two that swerved for one spot would circle it for ever; rank settles that.
    is_arriving = walker.corner_side == 0 and walker.to_corner < _CLEARANCE * common.radius
    for place in range(walker.neighbour_count):
        other = walkers[walker.neighbours[place]]
        if other.is_standing:
            meets_standing = True
        elif not (is_arriving or walker.is_impatient or other.is_impatient):
            swerve += _swerve(walker, other, common.radius)
    if meets_standing:
        _go_round_standing(body, walker, walkers, common)
    else:
        walker.round_side = 0.0
    if swerve != 0:
        speed = length(walker.wanted)
        walker.wanted = limited(walker.wanted + limited(swerve, speed), speed)
        walker.has_strayed = True


@inlined_helper
def _swerve(walker: Record, other: Record, radius: float) -> complex:
    """The sideways change of velocity that makes a near miss a clear one."""
    offset, closing = other.at - walker.at, walker.wanted - other.velocity
    approach, squared = along(offset, closing), along(closing, closing)
    miss, clearance = across(closing, offset), _CLEARANCE * radius
    if approach <= 0 or approach > _HORIZON * squared or miss * miss > clearance * clearance * squared:
        return 0j
    inverse = 1 / math.sqrt(squared)
    miss *= inverse
    side = -1.0 if miss > 0.05 * radius else 1.0  # head on, both take the same side
    time = max(approach * inverse * inverse, _SOONEST)
    return closing * QUARTER_TURN * (side * inverse * (clearance + side * miss) / time)


@helper
def _go_round_standing(body: Record, walker: Record, walkers: Records, common: Record) -> None:
    """Turn, always the same way, until no standing body is ahead. Where that fails, ask them to move."""
    radius, direction = common.radius, walker.heading
    look_ahead = min(_LOOK_AHEAD * radius, walker.to_corner + (radius if walker.corner_side else 0.0))
    can_barge = is_searching = False
    for _ in range(3):
        before = direction
        for place in range(walker.neighbour_count):
            other = walkers[walker.neighbours[place]]
            offset = other.at - walker.at
            if not (
                other.is_standing
                and 0 < along(direction, offset) < look_ahead
                and abs(across(direction, offset)) < 0.99 * _CLEARANCE * radius
            ) or ignores(walker, other, radius):
                continue
            is_taken = has_taken_goal(other, walker, radius)
            if is_taken and _touches_ahead(walker, other, radius):
                is_searching = True
                if walker.searching >= _time_to_search(body, walker, other, radius):
                    walker.is_settled, walker.is_crowded_out, walker.wanted = True, True, 0j
                    return
            if not other.is_fixed and (not is_taken or has_room_inward(other, walker)):
                on_goal = walker.corner_side == 0 and length(other.at - walker.corner) < _CLEARANCE * radius
                if walker.barge_until > common.time or (on_goal and not is_taken):
                    continue
                can_barge |= walker.is_scraping or (along(direction, walker.heading) < 0 and not is_taken)
            if walker.round_side == 0:
                walker.round_side = -1.0 if across(direction, offset) > 0 else 1.0
                walker.round_until = common.time + _KEEP_SIDE
            direction = tangent(offset, _CLEARANCE * radius, walker.round_side)
        if direction == before:
            break
    walker.searching += common.dt if is_searching else 0.0
    if direction == walker.heading:
        walker.round_side = 0.0
        return
    if can_barge:
        walker.barge_until = common.time + _BARGE_TIME
    elif walker.is_scraping and walker.round_until < common.time:
        walker.round_side, walker.round_until = -walker.round_side, common.time + 2 * _KEEP_SIDE
    walker.wanted = direction * length(walker.wanted)
    walker.has_strayed = True


@helper
def _time_to_search(body: Record, walker: Record, other: Record, radius: float) -> float:
    """How long to look for room at a goal. A spot has none, and on a ring a lap would find it."""
    if other.is_crowded_out:
        return 6 * radius / body.speed
    return 2 * math.pi * (walker.stop_distance + 2 * radius) / body.speed if walker.stop_distance else 0.0
