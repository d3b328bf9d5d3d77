"""Right of way, by priority inheritance.

The agent that set out first has the right of way, and the lower index breaks a tie. So one that keeps giving
way comes to outrank all others. One that is giving way inherits the priority of the one it gives way to,
less one, and so can ask the same of those behind it.
"""

from guard3d.geometry.vectors import distance_squared, load
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.state import Agent
from guard3d.navigation.crowd.vector2 import dot

_INHERITANCES = 32  # how many times a priority can be passed on
_BODIES = 1 << 22
_STEPS = 1 << 35
RESTING_PRIORITY = 0
_SAME_SPOT = 0.05  # metres
_SAME_WAY = 0.7  # the cosine between two headings


@helper
def priority_of_return(index: int) -> int:
    """The priority of an agent on its way back to the spot that it was pushed from: below any with a goal."""
    return (_BODIES - index) * _INHERITANCES - 1


@helper
def priority_of_leg(step: int, index: int) -> int:
    return (_STEPS - step) * _BODIES * _INHERITANCES + priority_of_return(index)


@helper
def inherited(priority: int) -> int:
    return priority - 1 if priority % _INHERITANCES else RESTING_PRIORITY


@inlined_helper
def mean_radius(agent: Agent, other: Agent) -> float:
    """Distances between two agents are measured in this."""
    return (agent.radius + other.radius) / 2


@helper
def has_taken_goal(standing: Agent, agent: Agent) -> bool:
    """Whether a standing agent occupies this agent's goal, or is queuing for it."""
    to_end = distance_squared(
        (standing.position.real, standing.height, standing.position.imag), load(agent.end)
    )
    room = agent.stop_distance + 2 * mean_radius(standing, agent)
    if (standing.is_fixed or agent.stop_distance > 0) and to_end < room * room:
        return True
    leeway = _SAME_SPOT**2
    if standing.is_crowded_out and standing.stop_distance and agent.stop_distance:
        # Goals that move are noticed late, so those of one pack differ, the more so the farther off.
        leeway = (4 * agent.stop_distance) ** 2 + to_end / 4
    return distance_squared(load(standing.end), load(agent.end)) < leeway


@helper
def can_move_up(standing: Agent, agent: Agent) -> bool:
    """Whether an agent that has taken the agent's goal stands on a ring, along which it can let others by."""
    is_on_floor = distance_squared(load(agent.goal), load(agent.end)) < (agent.stop_distance / 4) ** 2
    return is_on_floor and not standing.is_crowded_out


@inlined_helper
def may_overlap(agent: Agent, other: Agent) -> bool:
    """Whether one of two has waited so long that they may overlap. Two chasers never may."""
    return (agent.is_impatient or other.is_impatient) and not (agent.stop_distance and other.stop_distance)


@inlined_helper
def may_pass_through(agent: Agent, other: Agent) -> bool:
    """Whether an agent may walk through another, as a last resort.

    Once either is impatient, two that cross squeeze past, and of two that go one way the first ignores
    the second.
    """
    if not (agent.is_standing or other.is_standing):
        return may_overlap(agent, other) and (
            dot(agent.heading, other.heading) < _SAME_WAY
            or dot(other.position - agent.position, agent.heading + other.heading) < 0
        )
    standing, moving = (agent, other) if agent.is_standing else (other, agent)
    may_squeeze = moving.is_stuck if standing.is_fixed else moving.is_impatient and moving.stop_distance == 0
    if moving.is_standing or not may_squeeze:
        return False
    to_end = complex(moving.end[0], moving.end[2]) - standing.position
    return dot(to_end, to_end) > (2 * mean_radius(agent, other)) ** 2 and not has_taken_goal(standing, moving)
