"""Separation, as in Reynolds's steering: part agents that have squeezed past or were put on one spot.

Unlike his, it grows with the time that two have overlapped, until it outweighs their goals.
"""

import math

from guard3d.arrays import Array, Ints
from guard3d.body import Body
from guard3d.geometry.angles import cos_sin
from guard3d.kernels import helper
from guard3d.navigation.crowd.priority import may_pass_through, mean_radius
from guard3d.navigation.crowd.state import Agent, CrowdParams
from guard3d.navigation.crowd.vector2 import dot, length

# Distances between centres, in radii. The gap between them makes each parting a real one.
_OVERLAPPING = 1.55
_CLEAR = 1.9
_GIVE_UP = 5  # with no room to part for this many walks through, the goal gets another try
_WALKING_PACE = 2.0  # m/s
_GOLDEN_ANGLE = 137.50776  # degrees; its multiples spread evenly round a circle


@helper
def separate_agents(members: Ints, bodies: Array[Body], agents: Array[Agent], params: CrowdParams) -> None:
    """Set each agent's separation velocity. Nobody has moved yet, so both of a pair agree on it."""
    for index in members:
        agent = agents[index]
        if not (agent.is_close or agent.is_overlapping):
            continue
        agent.separation, agent.is_overlapping = 0j, False
        pace = max(length(agent.free_velocity), min(bodies[index].speed, _WALKING_PACE))
        for place in range(agent.neighbour_count):
            other = agents[agent.neighbours[place]]
            away, radius = agent.position - other.position, mean_radius(agent, other)
            squared = dot(away, away)
            if squared >= ((_CLEAR if agent.overlap_times[place] else _OVERLAPPING) * radius) ** 2:
                agent.overlap_times[place] = 0
                continue
            if agent.overlap_times[place] == 0:  # in a throng, it may have lost track of the other
                agent.overlap_times[place] = _overlap_time(other, index)
            agent.is_overlapping = True
            agent.overlap_times[place] += params.dt
            if squared == 0:
                cos, sin = cos_sin(index * _GOLDEN_ANGLE)
                away, squared = complex(cos, sin), 1.0
            # For one that is squeezing past, it outweighs the goal by the time it should be through.
            overdue = agent.overlap_times[place] * pace / (2 * radius)
            if overdue > _GIVE_UP:
                agent.overlap_times[place] = params.dt
            weight = overdue**4
            if not may_pass_through(agent, other):
                weight += 1.0 if agent.is_standing else 0.5
            if not other.hit_wall:  # a dog gives way to a brute, for as long as it has room to
                weight *= min(other.radius / agent.radius, 1.0) ** 4
            agent.separation += away * (pace * weight / math.sqrt(squared))


@helper
def _overlap_time(agent: Agent, other: int) -> float:
    for place in range(agent.neighbour_count):
        if agent.neighbours[place] == other:
            return agent.overlap_times[place]
    return 0.0
