"""Tactical position selection: where to stand to shoot, or to watch a target that cannot be got at.

A few places round the target are scored, as in Unreal's EQS. Only those a straight walk away count, so no
path is searched for. It works from what the guard remembers, never from the target itself.
"""

import math

from guard3d.act.action_state import ActionState
from guard3d.act.moves import level_direction
from guard3d.arrays import Array, Ints, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.raycast import GLASS, OPAQUE, Occluders, seems_clear
from guard3d.geometry.vectors import add, distance, dot, flat_distance, lifted, load, scale, store, subtract
from guard3d.kernels import helper, kernel
from guard3d.mind import IN_REACH, SEES, Mind, holds
from guard3d.navigation.crowd.state import Agent
from guard3d.navigation.crowd.vector2 import length
from guard3d.navigation.query.raycast import trace
from guard3d.navigation.surface import OPEN, Surface, height_at

MOST_COLLEAGUES = 16  # that one guard makes room for
WATCHING_DISTANCE = 3.0  # metres, and as many again as the target is higher or lower
_BEARINGS = (0.0, 12.0, -12.0, 25.0, -25.0, 45.0, -45.0, 75.0, -75.0)  # degrees round the target
# What a place costs, in metres off the wanted distance.
_WALK_COST, _LINE_COST, _SETTLED = 0.3, 10.0, 0.6
_TAKEN_COST = 10.0  # metres
_STRIDE, _MOST_STRIDES = 0.4, 12  # metres between the points of a walk that are checked, and how many
_LINE_WIDTH = 0.25  # metres to spare between a body and a line of fire


@kernel
def choose_stances(
    minds: Array[Mind],
    actions: Array[ActionState],
    bodies: Array[Body],
    configs: Array[Config],
    agents: Array[Agent],
    enemies: Array[int],
    group: int,
    surface: Surface,
    walls: Occluders,
    colleagues: Ints,
) -> None:
    """For the guards of one size that want one."""
    for guard in range(len(actions)):
        action, agent = actions[guard], agents[guard]
        if not action.wants_stance or agent.group != group or agent.is_on_link:
            continue
        mind, body, config = minds[guard], bodies[guard], configs[guard]
        here, there = load(body.position), load(mind.last_known)
        is_shooting = config.keep_distance > 0 and holds(mind, IN_REACH)
        wanted = max(WATCHING_DISTANCE + abs(there[1] - here[1]), config.keep_distance)
        if is_shooting:
            wanted = min(config.keep_distance, 0.9 * config.attack_range)
        team = colleagues[: _find_colleagues(minds, bodies, enemies, guard, colleagues) if is_shooting else 0]
        action.is_line_blocked = _lines_crossed(minds, actions, bodies, team, guard, here, False) > 0
        if holds(mind, SEES) and _is_taken(agents, agent, load(action.stance)):
            store(action.stance, here)
        best, least, away = load(mind.vantage), math.inf, level_direction(there, here, (1.0, 0.0, 0.0))
        for choice in range(-1, len(_BEARINGS)):
            place = load(action.stance)
            if choice >= 0:
                cos, sin = cos_sin(_BEARINGS[choice])
                offset = away[0] * cos + away[2] * sin, 0.0, away[2] * cos - away[0] * sin
                place = _walk_toward(surface, agent.polygon, here, add(there, scale(offset, wanted)))
            cost = abs(flat_distance(place, there) - wanted)
            cost += _WALK_COST * flat_distance(here, place) if choice >= 0 else -_SETTLED
            cost += _TAKEN_COST * _is_taken(agents, agent, place)
            if cost < least and _has_clear_line(mind, config, place, is_shooting, walls):
                cost += _LINE_COST * _lines_crossed(minds, actions, bodies, team, guard, place, True)
                if cost < least and (
                    choice < 0 or _keeps_view(mind, config, here, place, is_shooting, walls)
                ):
                    best, least = place, cost
        store(action.stance, best)


@helper
def _is_taken(agents: Array[Agent], agent: Agent, place: Vector) -> bool:
    """Whether a neighbour is on a place, and nearer to it. Two would shove one another out of the view."""
    point = complex(place[0], place[2])
    for index in range(agent.neighbour_count):
        other = agents[agent.neighbours[index]]
        if length(other.position - point) < min(agent.radius + other.radius, length(agent.position - point)):
            return True
    return False


@helper
def _walk_toward(surface: Surface, polygon: int, start: Vector, end: Vector) -> Vector:
    polygon, share, _ = trace(surface, polygon, start, end[0], end[2], OPEN)
    x, _, z = add(start, scale(subtract(end, start), share))
    return x, height_at(surface, polygon, x, z), z


@helper
def _has_clear_line(mind: Mind, config: Config, place: Vector, is_shooting: bool, walls: Occluders) -> bool:
    farthest = min(config.sight_range, config.attack_range) if is_shooting else config.sight_range
    mask = OPAQUE | GLASS if is_shooting else OPAQUE
    return distance(place, load(mind.last_known)) <= farthest and seems_clear(
        walls, lifted(place, config.eye_height), load(mind.seen_point), mask
    )


@helper
def _keeps_view(
    mind: Mind, config: Config, start: Vector, end: Vector, is_shooting: bool, walls: Occluders
) -> bool:
    """A guard that has the target in view does not walk behind cover on its way to a better place."""
    steps = int(min(distance(start, end) / _STRIDE, _MOST_STRIDES)) if holds(mind, SEES) else 0
    for step in range(1, steps + 1):
        place = add(start, scale(subtract(end, start), step / (steps + 1)))
        if not _has_clear_line(mind, config, place, is_shooting, walls):
            return False
    return True


@helper
def _find_colleagues(
    minds: Array[Mind], bodies: Array[Body], enemies: Array[int], guard: int, found: Ints
) -> int:
    """Those on its own side who are about as near to its target as it is, or nearer."""
    there, count = load(minds[guard].last_known), 0
    reach = flat_distance(load(bodies[guard].position), there) + 3.0
    for other in range(len(bodies)):
        x, y, z = subtract(load(bodies[other].position), there)
        if (
            x * x + z * z <= reach * reach
            and count < len(found)
            and other != guard
            and not minds[other].is_down
        ):
            is_level = (
                min(abs(y), abs(bodies[other].position[1] - bodies[guard].position[1])) < bodies[other].height
            )
            if is_level and not enemies[minds[guard].team] >> minds[other].team & 1:
                found[count] = other
                count += 1
    return count


@helper
def _lines_crossed(
    minds: Array[Mind],
    actions: Array[ActionState],
    bodies: Array[Body],
    colleagues: Ints,
    guard: int,
    place: Vector,
    either_way: bool,
) -> int:
    """How many colleagues would be in its line of fire from a place; or, `either_way`, it in theirs."""
    count = 0
    for index in range(len(colleagues)):
        other = colleagues[index]
        theirs, room = load(bodies[other].position), bodies[other].radius
        if either_way:  # plan for where they are going, and with room to spare
            theirs = load(actions[other].stance) if actions[other].has_stance else theirs
            room += _LINE_WIDTH
            count += flat_distance(place, theirs) < room + bodies[guard].radius
            if actions[other].has_stance:
                count += _is_in_line(place, theirs, load(minds[other].last_known), room)
        count += _is_in_line(theirs, place, load(minds[guard].last_known), room)
    return count


@helper
def _is_in_line(point: Vector, start: Vector, end: Vector, room: float) -> bool:
    way, offset = level_direction(start, end, (1.0, 0.0, 0.0)), subtract(point, start)
    return (
        0 < dot(offset, way) < flat_distance(start, end)
        and abs(offset[0] * way[2] - offset[2] * way[0]) < room
    )
