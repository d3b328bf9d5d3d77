"""Stuck detection: which agents are held up or stuck, and what to report."""

from guard3d.arrays import Array, Ints
from guard3d.body import ARRIVED, NO_PATH, RESTING, WALKING, Body
from guard3d.geometry.vectors import load
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.goals import is_held_back
from guard3d.navigation.crowd.state import BETTER_PATH, Agent, CrowdParams
from guard3d.navigation.crowd.vector2 import dot
from guard3d.navigation.polygons import NONE

PATIENCE = 4.0  # seconds lost before an agent squeezes past those that cross its way
STUCK_TIME = 4.0  # seconds without headway
_TRY_TIME, _PAUSE = 0.1, 0.3  # seconds
_HEADWAY = 0.7  # metres
_HELD_UP = 0.4  # of its speed
_DELAY_DECAY = 0.4  # seconds of delay forgotten in a second of free walking


@helper
def update_progress(
    members: Ints, bodies: Array[Body], agents: Array[Agent], reports: Ints, params: CrowdParams
) -> int:
    """Lists in `reports` the agents that are waiting at a door or have become stuck, and returns how many."""
    count = 0
    for index in members:
        body, agent = bodies[index], agents[index]
        agent.unwatched += params.dt
        if not agent.is_steering and agent.door == NONE and not agent.is_settled:
            continue
        dt, agent.unwatched = agent.unwatched, 0.0
        if agent.is_settled or agent.is_fixed:
            agent.anchor, agent.stalled, agent.is_stuck = agent.position, 0.0, False
            agent.delay = max(agent.delay - _DELAY_DECAY * dt, 0.0)
        elif agent.has_path:
            _count_delay(body, agent, dt)
            _pause_if_wedged(agent, params.time)
            _watch_for_stall(body, agent, params.time, dt)
        agent.is_impatient = agent.delay > PATIENCE or agent.is_stuck
        body.stuck, body.on_link = agent.is_stuck, agent.is_on_link and not agent.is_stepping_out
        body.heading = agent.heading if agent.has_path and not agent.is_settled else 0j
        if not body.has_goal:
            body.progress = RESTING
        elif agent.is_settled and (is_held_back(agent) or load(agent.goal) == load(body.goal)):
            body.progress = ARRIVED if agent.reaches_goal else NO_PATH
        else:
            body.progress = WALKING
        if agent.became_stuck or agent.door != NONE:
            reports[count], count = index, count + 1
    return count


@inlined_helper
def _count_delay(body: Body, agent: Agent, dt: float) -> None:
    if agent.neighbour_count > 0 and dot(agent.velocity, agent.heading) < _HELD_UP * body.speed:
        agent.delay = min(agent.delay + dt, 1.5 * PATIENCE)
    else:
        agent.delay = max(agent.delay - _DELAY_DECAY * dt, 0.0)


@inlined_helper
def _pause_if_wedged(agent: Agent, time: float) -> None:
    """A blocked chaser pauses between tries: pushing all the time gets no more through a door."""
    if agent.stop_distance > 0 and agent.is_impatient and agent.is_close and not agent.is_stuck:
        is_blocked = dot(agent.velocity, agent.heading) < 0.1 * dot(agent.free_velocity, agent.heading)
        if is_blocked and time > agent.rest_until + _TRY_TIME:
            agent.rest_until = time + _PAUSE


@inlined_helper
def _watch_for_stall(body: Body, agent: Agent, time: float, dt: float) -> None:
    """A stuck agent says so once, squeezes past even one that cannot move, and plans again now and then."""
    # A slow agent is judged by a quarter of what it could have walked.
    headway = min(_HEADWAY, body.speed * STUCK_TIME / 4, body.acceleration * STUCK_TIME**2 / 8)
    if dot(agent.position - agent.anchor, agent.position - agent.anchor) > headway * headway:
        agent.anchor, agent.stalled = agent.position, 0.0
        agent.is_stuck &= agent.is_overlapping
        return
    if agent.rest_until <= time:  # to wait its turn is not to be stuck
        agent.stalled += dt
    if agent.stalled > STUCK_TIME / 2 and _is_beside_goal(body, agent):
        agent.is_settled, agent.is_crowded_out = True, True
    elif agent.stalled > STUCK_TIME:
        agent.became_stuck |= not agent.is_stuck
        agent.anchor, agent.stalled, agent.is_stuck = agent.position, 0.0, True
        agent.request = max(agent.request, BETTER_PATH)


@inlined_helper
def _is_beside_goal(body: Body, agent: Agent) -> bool:
    room = agent.radius + (body.obstacle_radius + 0.1 if body.has_obstacle else agent.radius)
    is_last_stretch = agent.corner_side == 0 and agent.stop_row == agent.row_count - 1
    return is_last_stretch and not agent.is_truncated and agent.to_corner < room
