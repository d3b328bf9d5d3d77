"""Bodies that stand: going round them, finding room among them, and their own way back after a push."""

import math

from guard3d.act.crowd.plane import across, along, length, tangent
from guard3d.act.crowd.ranks import RESTING_RANK, can_move_up, has_taken_goal, ignores, rank_of_return
from guard3d.act.crowd.state import Agent, CrowdParams
from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.kernels import helper, inlined_helper

# Distances between centres, in radii.
CLEARANCE = 2.3  # of two bodies that pass
_TOUCHING = 2.4
_LOOK_AHEAD = 6

_SECOND_THOUGHTS = 0.6  # seconds before it changes side, or tries a blocked way back again
_BARGE_TIME = 1.0  # seconds
_CRAWL = 0.25  # of its speed


@helper
def go_round_standing(body: Body, walker: Agent, walkers: Array[Agent], common: CrowdParams) -> None:
    """Turn, always the same way, until no standing body is ahead. Where that fails, ask them to move."""
    _reconsider_side(walker, common.time)
    radius, direction, is_searching = common.radius, walker.heading, False
    look_ahead = min(_LOOK_AHEAD * radius, walker.to_corner + 2 * radius)
    # A single spot has no room to look for. On a ring, a lap would find any.
    lap = 2 * math.pi * (walker.stop_distance + 3 * radius) if walker.stop_distance else 0.0
    for _ in range(3):  # turning from one can bring another into the way
        before = direction
        for place in range(walker.neighbour_count):
            other = walkers[walker.neighbours[place]]
            offset = other.at - walker.at
            if not (other.is_standing and _is_in_way(direction, offset, look_ahead, radius)):
                continue
            is_taken = has_taken_goal(other, walker, radius)
            if is_taken and (other.is_crowded_out or walker.searched >= lap):
                is_slow = along(walker.velocity, walker.heading) < _CRAWL * body.speed
                if is_slow and _touches_ahead(walker, other, radius):
                    walker.is_settled, walker.is_crowded_out, walker.wanted = True, True, 0j
                    return
                continue
            is_searching |= is_taken
            if along(direction, offset) > walker.to_corner + radius * abs(walker.corner_side):
                continue  # the path stops or turns first
            if ignores(walker, other, radius) or _asks_to_move(walker, other, is_taken, direction, common):
                continue
            if walker.round_side == 0:
                walker.round_side = -1.0 if across(direction, offset) > 0 else 1.0
            direction = tangent(offset, CLEARANCE * radius, walker.round_side)
        if direction == before:
            break
    walker.searched += body.speed * common.dt if is_searching else 0.0
    if direction != walker.heading:
        walker.wanted, walker.has_strayed = direction * length(walker.wanted), True
        walker.round_until = common.time + _SECOND_THOUGHTS / 2


@inlined_helper
def _reconsider_side(walker: Agent, time: float) -> None:
    """Forget a side that it no longer needs. If the way round has met a wall, barge, and try the other."""
    if walker.round_until < time:
        walker.round_side = 0.0
    elif walker.is_scraping and walker.barge_until < time + _BARGE_TIME - _SECOND_THOUGHTS:
        walker.round_side, walker.barge_until = -walker.round_side, time + _BARGE_TIME


@inlined_helper
def _is_in_way(direction: complex, offset: complex, look_ahead: float, radius: float) -> bool:
    # A hair inside the clearance, so that one which it has turned to graze is not in the way.
    return (
        0 < along(direction, offset) < look_ahead
        and abs(across(direction, offset)) < 0.99 * CLEARANCE * radius
    )


@inlined_helper
def _asks_to_move(
    walker: Agent, other: Agent, is_taken: bool, direction: complex, common: CrowdParams
) -> bool:
    """Whether to walk straight at a standing body, which then steps aside."""
    if other.is_fixed:
        return False
    if is_taken:
        return walker.barge_until > common.time and can_move_up(other, walker)
    if along(direction, walker.heading) < 0:  # the way round leads backward
        walker.barge_until = common.time + _BARGE_TIME
    return walker.barge_until > common.time or _is_on_stop(walker, other, CLEARANCE * common.radius)


@helper
def go_back_if_clear(walkers: Array[Agent], index: int, common: CrowdParams) -> None:
    """A body that has settled keeps still unless nobody stands between it and its spot."""
    walker, radius = walkers[index], common.radius
    if walker.wanted != 0 and walker.rest_until <= common.time:
        for place in range(walker.neighbour_count):
            other = walkers[walker.neighbours[place]]
            if not (other.is_standing and _touches_ahead(walker, other, radius)):
                continue
            if (
                other.is_fixed
                or _is_on_stop(walker, other, 2 * radius)
                or has_taken_goal(other, walker, radius)
            ):
                walker.rest_until = common.time + _SECOND_THOUGHTS
    if walker.rest_until > common.time:
        walker.wanted = 0j
    walker.own_rank = rank_of_return(index) if walker.wanted != 0 else RESTING_RANK


@inlined_helper
def _is_on_stop(walker: Agent, other: Agent, within: float) -> bool:
    return walker.corner_side == 0 and length(other.at - walker.corner) < within


@inlined_helper
def _touches_ahead(walker: Agent, other: Agent, radius: float) -> bool:
    offset = other.at - walker.at
    return along(offset, offset) < (_TOUCHING * radius) ** 2 and along(offset, walker.heading) > 0.3 * radius
