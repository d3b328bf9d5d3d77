"""Collision between agents: clip each velocity against its neighbours; the lower priority gives way.

DetourCrowd moves agents first and then pushes them apart. Here they move one at a time and do not overlap.
"""

import math

from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.priority import (
    can_move_up,
    has_taken_goal,
    inherited,
    may_overlap,
    may_pass_through,
    mean_radius,
)
from guard3d.navigation.crowd.state import Agent, CrowdParams
from guard3d.navigation.crowd.vector2 import cross, dot, length, scaled, tangent

_CORE = 1.6  # radii; agents keep 2 apart and give a little under pressure, but come no closer than this
_GIVE = 0.01  # metres
_CLOSING_TIME = 0.1  # seconds; a gap closes, and an overlap opens, no faster than in this time
_SIDESTEP = 0.3  # of the speed of the agent that it makes room for
_INNERMOST = 0.75  # of the stop distance
_STAY_ASIDE = 0.5  # seconds before an agent that was at rest goes back
_STAND_BACK = 0.2  # seconds before one that was walking tries again


@inlined_helper
def resolve_collisions(
    agents: Array[Agent], agent: Agent, velocity: complex, speed: float, params: CrowdParams
) -> complex:
    """The velocity less whatever would run into a neighbour or stand in the way of a higher priority."""
    pressing, priority, unhindered, is_close = agent.desired, agent.own_priority, velocity, False
    count, near_count = agent.neighbour_count if agent.is_steering else agent.near_count, 0
    for place in range(count - 1, -1, -1):  # the nearest has the last word
        other = agents[agent.neighbours[place]]
        offset = other.position - agent.position
        squared = dot(offset, offset)
        radius = mean_radius(agent, other)
        reach = 2 * radius + 2 * speed * _CLOSING_TIME
        near_count = max(near_count, (place + 1) * (squared <= reach * reach))
        is_close |= squared < (_CORE * radius + 1.5 * speed * params.dt) ** 2
        # Most that are near are not closing fast enough to matter, and this tells so with no square root.
        receding = min(max(dot(other.velocity, offset), 0.0), dot(other.pressing, offset))
        room = min(
            4 * radius * radius + 2 * _CLOSING_TIME * max(dot(velocity, offset) - receding, 0.0),
            reach * reach,
        )
        # Nobody squeezes past one that is being squeezed past, or they would pile up.
        if not 0 < squared < room or (may_pass_through(agent, other) and not other.is_overlapping):
            continue
        distance = math.sqrt(squared)
        toward = scaled(offset, 1 / distance)
        allowed, push = (distance - 2 * radius) * (1 / _CLOSING_TIME), -dot(other.pressing, toward)
        # In a pack these are coin tosses, so `&` makes one branch of what `and` would make three.
        is_pressed = (push > max(allowed - dot(velocity, toward), 0.0)) & (other.priority > agent.priority)
        if is_pressed & _is_in_line(offset, other.pressing, radius) and _gives_way(agent, other, params):
            priority = max(priority, inherited(other.priority))
            if agent.is_settled and has_taken_goal(agent, other):
                velocity = pressing = _move_up(agent, other, params)
                continue
            allowed -= push
            sidestep = math.copysign(_SIDESTEP, cross(offset, other.pressing))
            velocity += other.pressing * complex(0, sidestep)
            pressing -= scaled(toward, max(dot(pressing, toward) - allowed, 0.0))
            if agent.is_settled or dot(other.pressing, agent.heading) < 0:
                agent.rest_until = params.time + (_STAY_ASIDE if agent.is_settled else _STAND_BACK)
        else:
            allowed += max(dot(other.velocity, toward), 0.0) * ((allowed > 0) | agent.is_impatient)
        velocity -= scaled(toward, max(dot(velocity, toward) - allowed, 0.0))
    agent.pressing, agent.priority = pressing, priority
    agent.has_strayed |= velocity != unhindered
    agent.is_close, agent.near_count = is_close, near_count
    return velocity


@helper
def bump_obstacle(body: Body, agent: Agent, velocity: complex, was_wedged: bool, dt: float) -> complex:
    """The velocity less whatever would take it into its body's obstacle. It has no warning of that."""
    offset = body.obstacle - agent.position
    distance, room = max(length(offset), 1e-9), agent.radius + body.obstacle_radius
    toward = scaled(offset, 1 / distance)
    excess = dot(velocity, toward) - max(distance - room, 0.0) / dt
    if excess <= 0:
        return velocity
    velocity, agent.has_strayed = velocity - scaled(toward, excess), True
    if length(complex(agent.end[0], agent.end[2]) - body.obstacle) <= room:
        return velocity  # that is where it was going
    if agent.slip_side == 0 or was_wedged:
        agent.slip_side = -agent.slip_side or math.copysign(1.0, cross(toward, velocity))
    return toward * complex(
        dot(velocity, toward), agent.slip_side * max(excess, abs(cross(toward, velocity)))
    )


@inlined_helper
def enters_obstacle(body: Body, agent: Agent, point: complex) -> bool:
    """As a step can that a wall has turned aside."""
    if not body.has_obstacle:
        return False
    room = min(agent.radius + body.obstacle_radius - _GIVE, length(body.obstacle - agent.position))
    return length(body.obstacle - point) < room


@inlined_helper
def _is_in_line(offset: complex, pressing: complex, radius: float) -> bool:
    return cross(pressing, offset) ** 2 <= (2 * radius) ** 2 * dot(pressing, pressing)


@inlined_helper
def would_collide(agents: Array[Agent], agent: Agent, point: complex) -> bool:
    """Whether a step to `point` enters a neighbour's core, as one can that a wall has turned aside."""
    for place in range(agent.neighbour_count):
        other = agents[agent.neighbours[place]]
        before, after = (
            dot(other.position - agent.position, other.position - agent.position),
            dot(other.position - point, other.position - point),
        )
        if after < min(before, (_CORE * mean_radius(agent, other)) ** 2) and not may_pass_through(
            agent, other
        ):
            return True
    return False


@inlined_helper
def _gives_way(agent: Agent, other: Agent, params: CrowdParams) -> bool:
    if may_overlap(agent, other) and not agent.is_standing:
        return False  # they are in one queue
    if agent.is_settled and has_taken_goal(agent, other):
        return other.push_until > params.time and can_move_up(agent, other)
    return True


@helper
def _move_up(agent: Agent, other: Agent, params: CrowdParams) -> complex:
    """The velocity that takes an agent along the ring round another's goal, to let that one in."""
    agent.rest_until, other.push_until = (
        params.time + _STAY_ASIDE,
        max(other.push_until, params.time + _STAY_ASIDE),
    )
    agent.has_path &= agent.has_goal  # an agent at rest takes a new spot to keep
    inward = complex(other.end[0], other.end[2]) - agent.position
    side = math.copysign(1.0, cross(other.position - agent.position, inward))
    return tangent(inward, _INNERMOST * other.stop_distance, side) * length(other.pressing)
