"""Avoidance of agents that stand still: passing on a tangent, finding room among them, and their way back."""

import math

from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.priority import (
    RESTING_PRIORITY,
    can_move_up,
    has_taken_goal,
    may_pass_through,
    mean_radius,
    priority_of_return,
)
from guard3d.navigation.crowd.state import Agent, CrowdParams
from guard3d.navigation.crowd.vector2 import cross, dot, length, tangent

# Distances between centres, in radii.
CLEARANCE = 2.3  # of two agents that pass
_TOUCHING = 2.4
_LOOK_AHEAD = 6

_RETRY_TIME = 0.6  # seconds before it changes side, or tries a blocked way back again
_PUSH_TIME = 1.0  # seconds
_FEW = 4  # neighbours
_CRAWL = 0.25  # of its speed


@helper
def avoid_standing(body: Body, agent: Agent, agents: Array[Agent], params: CrowdParams) -> None:
    """Turn, always the same way, until no standing agent is ahead. Where that fails, ask them to move."""
    _reconsider_side(agent, params.time)
    direction, is_searching = agent.heading, False
    # On a ring, a lap would find any room. At a single spot, a few steps make a huddle and not a queue.
    lap = 2 * math.pi * (agent.stop_distance + 3 * agent.radius) if agent.stop_distance else 4 * agent.radius
    for _ in range(3):  # turning from one can bring another into the way
        before = direction
        for place in range(agent.neighbour_count):
            other = agents[agent.neighbours[place]]
            offset, radius = other.position - agent.position, mean_radius(agent, other)
            look_ahead = min(_LOOK_AHEAD * radius, agent.to_corner + 2 * radius)
            if not (other.is_standing and _is_in_way(direction, offset, look_ahead, radius)):
                continue
            is_taken = has_taken_goal(other, agent)
            if is_taken and ((other.is_crowded_out and agent.stop_distance > 0) or agent.searched >= lap):
                is_slow = dot(agent.velocity, agent.heading) < _CRAWL * body.speed
                if is_slow and _touches_ahead(agent, other):
                    agent.is_settled, agent.is_crowded_out, agent.desired = True, True, 0j
                    return
                continue
            is_searching |= is_taken
            if dot(direction, offset) > agent.to_corner + radius * abs(agent.corner_side):
                continue  # the path stops or turns first
            if may_pass_through(agent, other) or _asks_to_move(agent, other, is_taken, direction, params):
                continue
            if agent.round_side == 0:
                agent.round_side = -1.0 if cross(direction, offset) > 0 else 1.0
            direction = tangent(offset, CLEARANCE * radius, agent.round_side)
        if direction == before:
            break
    agent.searched += body.speed * params.dt if is_searching else 0.0
    if direction != agent.heading:
        agent.desired, agent.has_strayed = direction * length(agent.desired), True
        agent.round_until = params.time + _RETRY_TIME / 2


@inlined_helper
def _reconsider_side(agent: Agent, time: float) -> None:
    """Forget a side that it no longer needs. If the way round meets a wall, push, and try the other."""
    # So few cannot fill a ring, so it must be walls that leave no way round, though it touches none.
    is_slow = length(agent.velocity) < _CRAWL * length(agent.desired)
    is_wedged = is_slow and agent.searched > 0 and agent.neighbour_count <= _FEW
    if agent.round_until < time:
        agent.round_side = 0.0
    elif (agent.hit_wall or is_wedged) and agent.push_until < time + _PUSH_TIME - _RETRY_TIME:
        agent.round_side, agent.push_until = -agent.round_side, time + _PUSH_TIME


@inlined_helper
def _is_in_way(direction: complex, offset: complex, look_ahead: float, radius: float) -> bool:
    # A hair inside the clearance, so that one which it has turned to graze is not in the way.
    return (
        0 < dot(direction, offset) < look_ahead and abs(cross(direction, offset)) < 0.99 * CLEARANCE * radius
    )


@inlined_helper
def _asks_to_move(
    agent: Agent, other: Agent, is_taken: bool, direction: complex, params: CrowdParams
) -> bool:
    """Whether to walk straight at a standing agent, which then steps aside."""
    if other.is_fixed:
        return False
    if is_taken:
        return agent.push_until > params.time and can_move_up(other, agent)
    if dot(direction, agent.heading) < 0:  # the way round leads backward
        agent.push_until = params.time + _PUSH_TIME
    return agent.push_until > params.time or _is_on_stop(agent, other, CLEARANCE * mean_radius(agent, other))


@helper
def go_back_if_clear(agents: Array[Agent], index: int, params: CrowdParams) -> None:
    """An agent that has settled keeps still unless nobody stands between it and its spot."""
    agent = agents[index]
    if agent.desired != 0 and agent.rest_until <= params.time:
        for place in range(agent.neighbour_count):
            other = agents[agent.neighbours[place]]
            if not (other.is_standing and _touches_ahead(agent, other)):
                continue
            if (
                other.is_fixed
                or _is_on_stop(agent, other, 2 * mean_radius(agent, other))
                or has_taken_goal(other, agent)
            ):
                agent.rest_until = params.time + _RETRY_TIME
    if agent.rest_until > params.time:
        agent.desired = 0j
    agent.own_priority = priority_of_return(index) if agent.desired != 0 else RESTING_PRIORITY


@inlined_helper
def _is_on_stop(agent: Agent, other: Agent, within: float) -> bool:
    return agent.corner_side == 0 and length(other.position - agent.corner) < within


@inlined_helper
def _touches_ahead(agent: Agent, other: Agent) -> bool:
    offset, radius = other.position - agent.position, mean_radius(agent, other)
    return dot(offset, offset) < (_TOUCHING * radius) ** 2 and dot(offset, agent.heading) > 0.3 * radius
