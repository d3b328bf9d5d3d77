"""Path following: seek the next corner and arrive at the end. It gives each agent's desired velocity."""

import math

from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.geometry.vectors import distance_squared, load
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.links import reach_link
from guard3d.navigation.crowd.state import BETTER_PATH, Agent, CrowdParams, LinkUse
from guard3d.navigation.crowd.vector2 import QUARTER_TURN, dot, length, tangent
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import Step, link_of
from guard3d.navigation.query.corridor_optimisation import shortcut_corner
from guard3d.navigation.query.funnel import next_corner
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.surface import Surface

CORNER_GAP = 0.08  # metres; a path touches its corners, and an agent swings this far outside them
_NEAR_ENOUGH = 0.03  # metres from a goal
_ON_THE_SPOT = 1e-6
_BRAKING = 0.8  # of the acceleration; the rest makes up for whole steps
_INNER_RING = 0.75  # of the stop distance; braking for its rim would never catch a goal that moves
_CRUISE_TIME = 0.05  # seconds for which an agent on a clear stretch keeps its desired velocity
_STRAY_STEPS = 12  # how often an agent that is turned aside looks for its corner again; 1 to 4 divide it
_MAX_SHORTCUTS = 4
_ROWS_IN_HAND = 32  # with fewer left of a path that was cut short, it asks for the next part


@helper
def follow_paths(
    members: Ints,
    bodies: Array[Body],
    agents: Array[Agent],
    corridors: Array2D[Step],
    surface: Surface,
    links: Array[LinkRecord],
    uses: Array[LinkUse],
    params: CrowdParams,
) -> None:
    period = min(max(int(_CRUISE_TIME / params.dt + 0.5), 1), 4)
    turns = ((1 << _STRAY_STEPS) - 1) // ((1 << period) - 1)  # every `period`th bit: a remainder is slower
    for index in members:
        body, agent, corridor = bodies[index], agents[index], corridors[index]
        phase = (params.step + index) % _STRAY_STEPS
        is_cruising = agent.is_cruising & agent.has_path & (not agent.needs_corner)
        agent.is_steering = (not is_cruising) | (turns >> phase & 1 == 1)
        if not agent.is_steering:
            continue
        agent.desired, agent.is_cruising = 0j, False
        agent.is_fixed = body.speed == 0 or agent.is_on_link
        if agent.has_path and not agent.is_on_link:
            if agent.needs_corner or (agent.has_strayed and phase == 0):
                _find_corner(body, agent, corridor, surface, links)
            agent.to_corner = length(agent.corner - agent.position)
            if agent.corner_side != 0:
                room = _steer_round_corner(agent, corridor, surface)
            else:
                room = _steer_to_stop(body, agent, corridor, links, uses, params)
            speed = body.speed * _readiness(body, agent)
            most = 2 * _BRAKING * body.acceleration * room + body.goal_speed**2 if room > 0 else 0.0
            is_far = min(agent.to_corner, room) > 3 * CORNER_GAP + speed * _CRUISE_TIME
            agent.is_cruising = is_far & (speed == body.speed > 0) & (most > 1.5 * speed * speed)
            if most < speed * speed:
                speed = math.sqrt(most)
            agent.desired = agent.heading * min(speed, room / params.dt)
        agent.is_standing = agent.is_settled or agent.is_fixed or not agent.has_path


@inlined_helper
def _readiness(body: Body, agent: Agent) -> float:
    """The share of its speed that it may use: 0 with a right angle still to turn, 1 from 60 degrees."""
    look = complex(body.look[0], body.look[2])
    cosine = dot(complex(body.facing[0], body.facing[2]), agent.heading if look == 0 else look)
    if cosine >= 0.5 or body.turn_speed == 0 or agent.is_settled or agent.heading == 0:
        return 1.0
    agent.stalled = 0.0
    return max(2 * cosine, 0.0)


@helper
def _find_corner(
    body: Body, agent: Agent, corridor: Array[Step], surface: Surface, links: Array[LinkRecord]
) -> None:
    first, position = agent.row, load(body.position)
    stop, way_out = load(agent.end), _way_out(agent, corridor)
    if way_out != NONE:
        stop = load(links[link_of(way_out)].start)
    if agent.is_truncated and agent.row_count - agent.row < _ROWS_IN_HAND:
        agent.request = max(agent.request, BETTER_PATH)
    agent.has_strayed = False
    for _ in range(_MAX_SHORTCUTS):
        x, z, row = next_corner(surface.edges, corridor, first, agent.stop_row, position, stop)
        is_new = complex(x, z) != agent.corner
        agent.corner, agent.corner_side, agent.needs_corner = complex(x, z), 0.0, False
        if row == NONE:
            return
        portal = surface.edges[corridor[row - 1].exit]
        agent.corner_side = 1.0 if x == portal.start_x and z == portal.start_z else -1.0
        if not is_new:
            return
        # After a push, the path may bend round a point in open floor.
        is_shortened, growth = shortcut_corner(surface, corridor, agent.row_count, first, row, (x, z))
        if not is_shortened:
            return
        agent.row_count += growth
        agent.stop_row += growth
        agent.needs_corner = True


@inlined_helper
def _way_out(agent: Agent, corridor: Array[Step]) -> int:
    """The link at which it next stops, or NONE."""
    return int(corridor[agent.stop_row].exit) if agent.stop_row < agent.row_count - 1 else NONE


@inlined_helper
def _steer_round_corner(agent: Agent, corridor: Array[Step], surface: Surface) -> float:
    """Set the heading, and return a distance that the path certainly goes on for."""
    if agent.to_corner > _ON_THE_SPOT:
        agent.heading = tangent(agent.corner - agent.position, CORNER_GAP, agent.corner_side)
    else:
        portal = surface.edges[corridor[agent.row].exit]
        edge = complex(portal.end_x - portal.start_x, portal.end_z - portal.start_z)
        agent.heading = edge * -QUARTER_TURN * (1 / length(edge))
    agent.needs_corner = agent.to_corner < 3 * CORNER_GAP
    return agent.to_corner + CORNER_GAP + length(complex(agent.end[0], agent.end[2]) - agent.corner)


@inlined_helper
def _steer_to_stop(
    body: Body,
    agent: Agent,
    corridor: Array[Step],
    links: Array[LinkRecord],
    uses: Array[LinkUse],
    params: CrowdParams,
) -> float:
    """Set the heading for a link or the path's end in plain view, and return the distance to brake in."""
    if agent.to_corner > _ON_THE_SPOT:
        agent.heading = (agent.corner - agent.position) * (1 / agent.to_corner)
    way_out = _way_out(agent, corridor)
    if way_out != NONE:
        return reach_link(body, agent, corridor, links[link_of(way_out)], uses, params)
    if agent.is_truncated:
        return agent.to_corner
    if agent.stop_distance > 0:
        # The goal may lie off the floor, and that uses up some of the stop distance.
        ring = agent.stop_distance - math.sqrt(distance_squared(load(agent.goal), load(agent.end)))
        distance = math.sqrt(distance_squared(load(body.position), load(agent.end)))
        if ring > _NEAR_ENOUGH:
            agent.is_settled |= distance <= ring
            agent.is_crowded_out &= distance > ring
            return 0.0 if distance <= ring else min(distance - _INNER_RING * ring, agent.to_corner)
    agent.is_settled |= agent.to_corner <= _NEAR_ENOUGH
    return agent.to_corner if agent.to_corner > _ON_THE_SPOT else 0.0
