"""Local avoidance: bend each agent's velocity so that it misses the others.

It is predictive avoidance by the time of closest approach (Reynolds's unaligned collision avoidance). ORCA
and DetourCrowd solve or sample for a velocity; this adds one sideways correction for each neighbour, and
leaves what remains to `collision.py`.
"""

import math

from guard3d.arrays import Array, Ints
from guard3d.body import Body
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.priority import mean_radius
from guard3d.navigation.crowd.standing import CLEARANCE, avoid_standing, go_back_if_clear
from guard3d.navigation.crowd.state import Agent, CrowdParams
from guard3d.navigation.crowd.vector2 import cross, dot, length, limited

_HORIZON = 1.2  # seconds
_SOONEST = 0.2  # seconds; a meeting sooner than this is avoided no harder
_PRIORITY_SHARE = 0.5  # how much of a swerve the higher priority makes


@helper
def avoid_neighbours(members: Ints, bodies: Array[Body], agents: Array[Agent], params: CrowdParams) -> None:
    for index in members:
        agent = agents[index]
        if agent.is_settled:
            agent.is_cruising = False
            go_back_if_clear(agents, index, params)
        else:
            agent.priority = max(agent.priority, agent.own_priority)
            if agent.rest_until > params.time and (agent.stop_distance > 0 or not agent.is_impatient):
                agent.desired, agent.is_cruising = 0j, False
            if agent.is_steering and agent.neighbour_count > 0 and agent.desired != 0:
                _avoid(bodies[index], agent, agents, params)


@inlined_helper
def _avoid(body: Body, agent: Agent, agents: Array[Agent], params: CrowdParams) -> None:
    swerve, meets_standing = 0j, False
    # Two that swerved for one spot would circle it for ever; priority settles that.
    is_arriving = agent.corner_side == 0 and agent.to_corner < CLEARANCE * agent.radius
    for place in range(agent.neighbour_count):
        other = agents[agent.neighbours[place]]
        if other.is_standing:
            meets_standing = True
        elif not (is_arriving or agent.is_impatient or other.is_impatient):
            swerve += _swerve(agent, other, mean_radius(agent, other))
    if meets_standing:
        agent.is_cruising = False
        avoid_standing(body, agent, agents, params)
    if swerve != 0:
        speed = length(agent.desired)
        agent.desired, agent.has_strayed = limited(agent.desired + limited(swerve, speed), speed), True


@inlined_helper
def _swerve(agent: Agent, other: Agent, radius: float) -> complex:
    """The sideways change of velocity that makes a near miss a clear one."""
    offset, closing = other.position - agent.position, agent.desired - other.velocity
    approach, squared = dot(offset, closing), dot(closing, closing)
    miss, clearance = cross(closing, offset), CLEARANCE * radius
    if min(approach, _HORIZON * squared - approach, clearance * clearance * squared - miss * miss) <= 0:
        return 0j
    inverse = 1 / math.sqrt(squared)
    miss *= inverse
    side = -1.0 if miss > 0.05 * radius else 1.0  # head on, both take the same side
    time = max(approach * inverse * inverse, _SOONEST)
    share = _PRIORITY_SHARE if agent.priority > other.priority else 1.0
    return closing * complex(0, share * side * inverse * (clearance + side * miss) / time)
