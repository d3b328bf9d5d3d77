"""Moving: acceleration, and the step over the floor."""

import math

from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.geometry.vectors import load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.collision import (
    bump_obstacle,
    enters_obstacle,
    resolve_collisions,
    would_collide,
)
from guard3d.navigation.crowd.corridors import rejoin_corridor
from guard3d.navigation.crowd.doors import request_door, waits_for_swing, waits_in_doorway
from guard3d.navigation.crowd.links import travel_link
from guard3d.navigation.crowd.state import Agent, CrowdParams, DoorUse
from guard3d.navigation.crowd.steering import CORNER_GAP
from guard3d.navigation.crowd.vector2 import cross, dot, length, limited, scaled
from guard3d.navigation.polygons import NONE, side_of
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.raycast import slide
from guard3d.navigation.surface import Surface, area_of, height_at

_WEDGED = 0.2  # m/s; slower than this against a wall, it tries the other side of an obstacle
_CREEP = 0.01  # m/s; an agent that wants to stand is not moved by less
_CLIMB_TOLERANCE = 0.002  # metres
_GRIP = 20.0  # per second; how fast a skid dies away, so that corners need no braking


@helper
def move_bodies(
    members: Ints,
    bodies: Array[Body],
    agents: Array[Agent],
    corridors: Array2D[Step],
    surface: Surface,
    doors: Array[DoorUse],
    params: CrowdParams,
) -> None:
    """One at a time, so that each sees where the others really are."""
    for index in members:
        body, agent = bodies[index], agents[index]
        was_wedged = agent.hit_wall and dot(agent.velocity, agent.velocity) < _WEDGED**2
        agent.door, agent.hit_wall = NONE, False
        if agent.is_on_link:
            travel_link(body, agent, params.dt)
            agent.plain_radius = 0.0
            continue
        velocity = agent.free_velocity = _accelerated(body, agent, params.dt)
        if agent.is_overlapping:
            velocity, agent.has_strayed = velocity + agent.separation, True
        elif agent.is_steering or agent.near_count > 0:
            velocity = resolve_collisions(agents, agent, velocity, body.speed, params)
        if body.has_obstacle:
            velocity = bump_obstacle(body, agent, velocity, was_wedged, params.dt)
        else:
            agent.slip_side = 0.0
        velocity = limited(velocity, body.speed)
        agent.velocity = 0j
        store(body.velocity, (0.0, 0.0, 0.0))
        if agent.plain_radius == 0 and len(doors) and waits_in_doorway(agent, surface, doors, params.time):
            continue
        if velocity != 0 and (agent.desired != 0 or dot(velocity, velocity) > _CREEP**2):
            _step(body, agents, agent, corridors[index], surface, doors, scaled(velocity, params.dt), params)


@inlined_helper
def _accelerated(body: Body, agent: Agent, dt: float) -> complex:
    # In a dense crowd it keeps its free velocity, or every touch would stop the whole queue.
    keeps_going = (agent.is_impatient or agent.is_overlapping) and dot(
        agent.free_velocity, agent.desired
    ) >= 0
    before = agent.free_velocity if keeps_going else agent.velocity
    change, most = agent.desired - before, body.acceleration * dt
    if dot(change, change) <= most * most:
        velocity = agent.desired
    elif agent.desired == 0:
        return before + limited(change, most)
    else:
        forward = agent.desired * (1 / length(agent.desired))
        skid = cross(forward, before) * max(1 - _GRIP * dt, 0.0)
        speed = dot(forward, before) + min(max(dot(forward, change), -most), most)
        velocity = forward * complex(speed, skid)
    if agent.desired == 0:
        return velocity
    # However fast it goes, it does not overshoot a bend or a stop.
    return limited(velocity, (agent.to_corner + CORNER_GAP * abs(agent.corner_side)) / dt)


@inlined_helper
def _step(
    body: Body,
    agents: Array[Agent],
    agent: Agent,
    corridor: Array[Step],
    surface: Surface,
    doors: Array[DoorUse],
    stride: complex,
    params: CrowdParams,
) -> None:
    polygon, point, wall = agent.polygon, agent.position + stride, NONE
    is_plain = dot(point - agent.plain_centre, point - agent.plain_centre) < agent.plain_radius**2
    position = point.real, agent.height if is_plain else _floor_at(agent, surface, point), point.imag
    if abs(position[1] - agent.height) > params.max_climb + _CLIMB_TOLERANCE:
        # Slipping round a corner can make a full stride a hair too long, and narrow steps too high.
        agent.plain_radius = 0.0
        for share in (1.0, 0.5, 0.25):
            dx, dz = stride.real * share, stride.imag * share
            polygon, position, wall = slide(surface, agent.polygon, load(body.position), dx, dz)
            point = complex(position[0], position[2])
            is_short = length(point - agent.position) <= body.speed * params.dt * (1 + 1e-12) + 1e-10
            if is_short and abs(position[1] - agent.height) <= params.max_climb + _CLIMB_TOLERANCE:
                break
        if wall != NONE:
            agent.hit_wall, agent.has_strayed = True, True
            request_door(agent, corridor, surface, surface.edges[wall].neighbour)
        if polygon != agent.polygon and waits_for_swing(
            agent, area_of(surface, polygon).door, doors, params.time
        ):
            return
    if agent.is_close and not agent.is_overlapping and would_collide(agents, agent, point):
        return
    if enters_obstacle(body, agent, point):
        return
    per_second = 1 / params.dt
    velocity = scaled(point - agent.position, per_second)
    store(body.velocity, (velocity.real, (position[1] - agent.height) * per_second, velocity.imag))
    store(body.position, position)
    agent.position, agent.height, agent.velocity = point, position[1], velocity
    if polygon != agent.polygon:
        agent.polygon = polygon
        if agent.has_path:
            rejoin_corridor(agent, corridor, surface)


@inlined_helper
def _floor_at(agent: Agent, surface: Surface, point: complex) -> float:
    """The floor's height at a point of its polygon, or inf at any other. It notes any plain floor there."""
    polygon, depth = surface.polygons[agent.polygon], math.inf
    for number in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
        edge = surface.edges[number]
        span = abs(edge.end_x - edge.start_x) + abs(edge.end_z - edge.start_z)  # no less than its length
        depth = min(depth, side_of(edge, point.real, point.imag) / span)
    if depth < 0:
        return math.inf
    height = height_at(surface, agent.polygon, point.real, point.imag)
    is_plain = (
        polygon.patch_columns == 0 and height == agent.height and surface.areas[polygon.area].door == NONE
    )
    agent.plain_centre, agent.plain_radius = point, depth if is_plain else 0.0
    return height
