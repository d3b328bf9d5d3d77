"""Following the path: the velocity that each body would take if it were alone."""

import math

from guard3d.act.crowd.links import reach_link
from guard3d.act.crowd.plane import QUARTER_TURN, length, tangent
from guard3d.act.crowd.state import BETTER_PATH, Agent, CrowdParams, LinkUse
from guard3d.arrays import Array, Array2D
from guard3d.body import Body
from guard3d.geometry.vectors import distance_squared, load
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.corridor import Step, link_of, next_corner
from guard3d.navigation.links import LinkRecord
from guard3d.navigation.mending import pass_on_other_side
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import Surface

CORNER_GAP = 0.08  # metres; a path touches its corners, and a body swings this far outside them
_NEAR_ENOUGH = 0.03  # metres from a goal
_ON_THE_SPOT = 1e-6
_BRAKING = 0.8  # of the acceleration; the rest makes up for whole steps
_INNER_RING = 0.75  # of the stop distance; braking for its rim would never catch a goal that moves
_STRAY_STEPS = 8  # how often a body that is being turned aside looks for its corner again
_MAX_SHORTCUTS = 4
_ROWS_IN_HAND = 32  # with fewer left of a path that was cut short, it asks for the next part


@helper
def follow_paths(
    bodies: Array[Body],
    walkers: Array[Agent],
    corridors: Array2D[Step],
    surface: Surface,
    links: Array[LinkRecord],
    uses: Array[LinkUse],
    common: CrowdParams,
) -> None:
    for index in range(len(bodies)):
        body, walker, corridor = bodies[index], walkers[index], corridors[index]
        walker.wanted = 0j
        walker.is_fixed = body.speed == 0 or walker.is_on_link
        if walker.has_path and not walker.is_on_link:
            if walker.needs_corner or (walker.has_strayed and (common.step + index) % _STRAY_STEPS == 0):
                _find_corner(body, walker, corridor, surface, links)
            walker.to_corner = length(walker.corner - walker.at)
            if walker.corner_side != 0:
                room = _head_round_corner(walker, corridor, surface)
            else:
                room = _head_for_stop(body, walker, corridor, links, uses, common)
            speed = body.speed
            if 2 * _BRAKING * body.acceleration * room < speed * speed:
                speed = math.sqrt(2 * _BRAKING * body.acceleration * room)
            walker.wanted = walker.heading * min(speed, room / common.dt)
        walker.is_standing = walker.is_settled or walker.is_fixed or not walker.has_path


@helper
def _find_corner(
    body: Body, walker: Agent, corridor: Array[Step], surface: Surface, links: Array[LinkRecord]
) -> None:
    first, position = walker.row, load(body.position)
    stop, way_out = load(walker.end), corridor[walker.stop_row].exit
    if way_out != NONE:
        stop = load(links[link_of(way_out)].start)
    if walker.is_cut_short and walker.row_count - walker.row < _ROWS_IN_HAND:
        walker.request = max(walker.request, BETTER_PATH)
    walker.has_strayed = False
    for _ in range(_MAX_SHORTCUTS):
        x, z, row = next_corner(surface.edges, corridor, first, walker.stop_row, position, stop)
        is_new = complex(x, z) != walker.corner
        walker.corner, walker.corner_side, walker.needs_corner = complex(x, z), 0.0, False
        if row == NONE:
            return
        portal = surface.edges[corridor[row - 1].exit]
        walker.corner_side = 1.0 if x == portal.start_x and z == portal.start_z else -1.0
        if not is_new:
            return
        # After a push, the path may bend round a point in open floor.
        is_shortened, growth = pass_on_other_side(surface, corridor, walker.row_count, first, row, (x, z))
        if not is_shortened:
            return
        walker.row_count += growth
        walker.stop_row += growth
        walker.needs_corner = True


@inlined_helper
def _head_round_corner(walker: Agent, corridor: Array[Step], surface: Surface) -> float:
    """Set the heading, and return a distance that the path certainly goes on for."""
    if walker.to_corner > _ON_THE_SPOT:
        walker.heading = tangent(walker.corner - walker.at, CORNER_GAP, walker.corner_side)
    else:
        portal = surface.edges[corridor[walker.row].exit]
        edge = complex(portal.end_x - portal.start_x, portal.end_z - portal.start_z)
        walker.heading = edge * -QUARTER_TURN * (1 / length(edge))
    walker.needs_corner = walker.to_corner < 3 * CORNER_GAP
    return walker.to_corner + CORNER_GAP + length(complex(walker.end[0], walker.end[2]) - walker.corner)


@inlined_helper
def _head_for_stop(
    body: Body,
    walker: Agent,
    corridor: Array[Step],
    links: Array[LinkRecord],
    uses: Array[LinkUse],
    common: CrowdParams,
) -> float:
    """Set the heading for a link or the path's end in plain view, and return the distance to brake in."""
    if walker.to_corner > _ON_THE_SPOT:
        walker.heading = (walker.corner - walker.at) * (1 / walker.to_corner)
    way_out = corridor[walker.stop_row].exit
    if way_out != NONE:
        return reach_link(body, walker, corridor, links[link_of(way_out)], uses, common)
    if walker.is_cut_short:
        return walker.to_corner
    if walker.stop_distance > 0:
        # The goal may lie off the floor, and that uses up some of the stop distance.
        ring = walker.stop_distance - math.sqrt(distance_squared(load(walker.goal), load(walker.end)))
        distance = math.sqrt(distance_squared(load(body.position), load(walker.end)))
        if ring > _NEAR_ENOUGH:
            walker.is_settled |= distance <= ring
            walker.is_crowded_out &= distance > ring
            return 0.0 if distance <= ring else min(distance - _INNER_RING * ring, walker.to_corner)
    walker.is_settled |= walker.to_corner <= _NEAR_ENOUGH
    return walker.to_corner if walker.to_corner > _ON_THE_SPOT else 0.0
