"""The small things that orders are made of: head for a place, stand, face a point, watch it, sweep."""

import math

from guard3d import body as progress
from guard3d.act.action_state import ActionState
from guard3d.arrays import Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import (
    ZERO,
    distance_squared,
    flat_distance,
    lifted,
    load,
    store,
    subtract,
    unit,
)
from guard3d.kernels import helper
from guard3d.mind import ARRIVED, LOOKED_ROUND, NO_PATH, Mind, whole_ticks

LOOK_ROUND_TIME = 2.0  # seconds for one sweep, where a search or an investigation stops
_SIDEWAYS = cos_sin(100)[0]  # a guard walks sideways to keep watching, but not backward


@helper
def head_for(mind: Mind, body: Body, goal: Vector, stop_distance: float, same_within: float) -> bool:
    """Send the body to a goal. True once it is there, or as near as it can get."""
    # `progress` is about the last tick's goal, so it counts only if the goal is still the same place.
    is_same_goal = body.has_goal and distance_squared(load(body.goal), goal) <= same_within * same_within
    store(body.goal, goal)
    store(body.look, ZERO)
    body.has_goal, body.stop_distance = True, stop_distance
    if is_same_goal and body.progress == progress.ARRIVED:
        mind.facts |= ARRIVED
        return True
    if is_same_goal and body.progress == progress.NO_PATH:
        mind.facts |= NO_PATH
        return True
    return False


@helper
def stand(body: Body) -> None:
    body.has_goal = False
    store(body.look, load(body.facing))


@helper
def level_direction(start: Vector, end: Vector, otherwise: Vector) -> Vector:
    """The unit direction on the ground plan, or `otherwise` if one point is over the other."""
    length = flat_distance(start, end)
    if length < 1e-6:
        return otherwise
    return (end[0] - start[0]) / length, 0.0, (end[2] - start[2]) / length


@helper
def face(body: Body, config: Config, point: Vector) -> None:
    """Turn the body and the eyes to a point."""
    store(body.look, level_direction(load(body.position), point, load(body.facing)))
    store(body.watch, _direction_to(body, config, point))


@helper
def watch(body: Body, config: Config, point: Vector, may_walk_backward: bool) -> None:
    """Turn the eyes to a point, and the body only as far as the head cannot go."""
    if body.has_goal and body.heading != 0:
        natural = body.heading.real, 0.0, body.heading.imag
        look = _as_near_as_the_head_allows(
            body, natural, level_direction(load(body.position), point, natural)
        )
        if look[0] * natural[0] + look[2] * natural[2] < _SIDEWAYS and not may_walk_backward:
            return
        store(body.look, ZERO if look == natural else look)
    else:
        natural = load(body.facing)
        toward = level_direction(load(body.position), point, natural)
        store(body.look, _as_near_as_the_head_allows(body, natural, toward))
    store(body.watch, _direction_to(body, config, point))


@helper
def linger(
    mind: Mind, action: ActionState, body: Body, config: Config, sweep_time: float, tick_rate: float
) -> None:
    """Spend a tick where it has stopped: face `rest_facing`, or sweep from side to side of it."""
    action.stopped_ticks += 1
    x, y, z = load(action.rest_facing)
    middle = (x, y, z) if y == 0 else unit((x, 0.0, z))
    if mind.sweeps:
        phase = action.stopped_ticks / (sweep_time * tick_rate)
        cos, sin = cos_sin(config.head_sweep * cos_sin(360 * phase)[1])
        x, z = x * cos + z * sin, z * cos - x * sin
        middle = _as_near_as_the_head_allows(body, middle, unit((x, 0.0, z)))
    store(body.look, middle)
    store(body.watch, (x, y, z))
    if action.stopped_ticks >= whole_ticks(sweep_time, tick_rate):
        mind.facts |= LOOKED_ROUND


@helper
def at_rest(action: ActionState, level: Vector) -> Vector:
    """A level direction, pitched as the guard's gaze usually is."""
    cos = math.sqrt(1 - action.usual_pitch * action.usual_pitch)
    return level[0] * cos, action.usual_pitch, level[2] * cos


@helper
def visit(
    mind: Mind, action: ActionState, body: Body, config: Config, place: Vector, tick_rate: float
) -> None:
    """Go to a place, and look round there."""
    if head_for(mind, body, place, 0.0, 0.0) or action.stopped_ticks > 0:
        if action.stopped_ticks == 0:
            store(action.rest_facing, at_rest(action, load(body.facing)))
        linger(mind, action, body, config, LOOK_ROUND_TIME, tick_rate)


@helper
def _direction_to(body: Body, config: Config, point: Vector) -> Vector:
    return unit(subtract(point, lifted(load(body.position), config.eye_height)))


@helper
def _as_near_as_the_head_allows(body: Body, natural: Vector, gaze: Vector) -> Vector:
    """The facing nearest to `natural` from which the head can turn to `gaze`. All three are level."""
    cos, sin = body.head_turn.real, body.head_turn.imag
    if natural[0] * gaze[0] + natural[2] * gaze[2] >= cos:
        return natural
    sin = math.copysign(sin, gaze[0] * natural[2] - gaze[2] * natural[0])
    return gaze[0] * cos - gaze[2] * sin, 0.0, gaze[2] * cos + gaze[0] * sin
