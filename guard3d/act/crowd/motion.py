"""Moving: acceleration, the step over the floor, and turning."""

import math

from guard3d.act.crowd.contact import keep_apart, would_collide
from guard3d.act.crowd.corridors import ROWS_AHEAD, rejoin_corridor
from guard3d.act.crowd.following import CORNER_GAP
from guard3d.act.crowd.links import travel_link
from guard3d.act.crowd.plane import across, along, length, limited
from guard3d.act.crowd.state import Agent, CrowdParams
from guard3d.arrays import Array, Array2D
from guard3d.body import Body
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.corridor import Step
from guard3d.navigation.polygons import NONE, side_of
from guard3d.navigation.surface import CLOSED, Surface, height_at, zone_of
from guard3d.navigation.walking import nearest_on_edge, slide

_STEADINESS = 0.25  # how much the path counts toward the facing, beside the velocity
_CREEP = 0.01  # m/s; a body that wants to stand is not moved by less
_GRIP = 20.0  # per second; how fast a skid dies away, so that corners need no braking


@helper
def move_bodies(
    bodies: Array[Body],
    walkers: Array[Agent],
    corridors: Array2D[Step],
    surface: Surface,
    common: CrowdParams,
) -> None:
    """One at a time, so that each sees where the others really are."""
    for index in range(len(bodies)):
        body, walker = bodies[index], walkers[index]
        walker.door, walker.is_scraping = NONE, False
        if walker.is_on_link:
            travel_link(body, walker, common.dt)
            continue
        velocity = walker.gait = _accelerated(body, walker, common.dt)
        if walker.is_tangled:
            velocity, walker.has_strayed = velocity + walker.urge, True
        else:
            velocity = keep_apart(walkers, walker, velocity, body.speed, common)
        velocity = limited(velocity, body.speed)
        walker.velocity = 0j
        store(body.velocity, (0.0, 0.0, 0.0))
        if velocity != 0 and (walker.wanted != 0 or along(velocity, velocity) > _CREEP**2):
            _step(body, walkers, walker, corridors[index], surface, velocity * common.dt, common)


@inlined_helper
def _accelerated(body: Body, walker: Agent, dt: float) -> complex:
    # In a throng it keeps its legs going, or every brush would stop the whole queue.
    keeps_going = (walker.is_impatient or walker.is_tangled) and along(walker.gait, walker.wanted) >= 0
    before = walker.gait if keeps_going else walker.velocity
    change, most = walker.wanted - before, body.acceleration * dt
    if along(change, change) <= most * most:
        velocity = walker.wanted
    elif walker.wanted == 0:
        return before + limited(change, most)
    else:
        forward = walker.wanted * (1 / length(walker.wanted))
        skid = across(forward, before) * max(1 - _GRIP * dt, 0.0)
        speed = along(forward, before) + min(max(along(forward, change), -most), most)
        velocity = forward * complex(speed, skid)
    if walker.wanted == 0:
        return velocity
    # However fast it goes, it does not overshoot a bend or a stop.
    return limited(velocity, (walker.to_corner + CORNER_GAP * abs(walker.corner_side)) / dt)


@inlined_helper
def _step(
    body: Body,
    walkers: Array[Agent],
    walker: Agent,
    corridor: Array[Step],
    surface: Surface,
    stride: complex,
    common: CrowdParams,
) -> None:
    polygon, at = walker.polygon, walker.at + stride
    if _is_inside(surface, polygon, at):  # as nearly every step is
        position = at.real, height_at(surface, polygon, at.real, at.imag), at.imag
    else:
        for share in (1.0, 0.5):  # slipping round a corner can make a full stride a hair too long
            dx, dz = stride.real * share, stride.imag * share
            polygon, position, wall = slide(surface, walker.polygon, load(body.position), dx, dz)
            at = complex(position[0], position[2])
            if length(at - walker.at) <= body.speed * common.dt * (1 + 1e-12) + 1e-10:
                break
        if wall != NONE:
            walker.is_scraping, walker.has_strayed = True, True
            _knock(walker, corridor, surface, surface.edges[wall].neighbour)
    if walker.is_close and not walker.is_tangled and would_collide(walkers, walker, at, common.radius):
        return
    per_second = 1 / common.dt
    velocity = (at - walker.at) * per_second
    store(body.velocity, (velocity.real, (position[1] - walker.height) * per_second, velocity.imag))
    store(body.position, position)
    walker.at, walker.height, walker.velocity = at, position[1], velocity
    if polygon != walker.polygon:
        walker.polygon = polygon
        if walker.has_path:
            rejoin_corridor(walker, corridor, surface)


@inlined_helper
def _is_inside(surface: Surface, polygon: int, at: complex) -> bool:
    first, least = surface.polygons[polygon].first_edge, math.inf
    for edge in range(first, first + surface.polygons[polygon].edge_count):
        least = min(least, side_of(surface.edges[edge], at.real, at.imag))
    return least >= 0


@helper
def _knock(walker: Agent, corridor: Array[Step], surface: Surface, beyond: int) -> None:
    """Ask for the closed door that it has met to be opened, if its path goes that way."""
    met = NONE if beyond == NONE else zone_of(surface, beyond).door
    for row in range(
        walker.row + 1, min(walker.row + ROWS_AHEAD, walker.stop_row) + 1 if walker.has_path else 0
    ):
        zone = zone_of(surface, corridor[row].polygon)
        if zone.state == CLOSED and zone.door != zone_of(surface, walker.polygon).door:
            # At the very end of a door, it is the jamb that it meets.
            x, z = nearest_on_edge(surface.edges[corridor[row - 1].exit], walker.at.real, walker.at.imag)
            if zone.door == met or length(complex(x, z) - walker.at) < CORNER_GAP:
                walker.door = zone.door


@helper
def turn_bodies(bodies: Array[Body], walkers: Array[Agent], dt: float) -> None:
    """Turn toward `look`, or else the way it walks. Making room for others turns nobody."""
    turn_speed, turn = 0.0, 1 + 0j  # most bodies share one, so the sine and cosine are seldom needed
    for index in range(len(bodies)):
        body, walker = bodies[index], walkers[index]
        aim = complex(body.look[0], body.look[2])
        if aim == 0 and walker.has_path and not walker.is_settled:
            aim = walker.heading * (_STEADINESS * body.speed)
            if along(walker.velocity, aim) > 0:
                aim += walker.velocity
        if aim == 0 or body.turn_speed == 0:
            continue
        if body.turn_speed != turn_speed:
            cos, sin = cos_sin(min(body.turn_speed * dt, 180.0))
            turn_speed, turn = body.turn_speed, complex(cos, sin)
        facing = complex(body.facing[0], body.facing[2])
        if along(facing, aim) < turn.real * length(aim):
            aim = facing * complex(turn.real, math.copysign(turn.imag, across(facing, aim)))
        aim *= 1 / length(aim)
        store(body.facing, (aim.real, 0.0, aim.imag))
