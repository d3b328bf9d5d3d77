"""The small things that orders are made of: head for a place, stand, face a point, sweep."""

from guard3d import body as progress
from guard3d.act.action_state import ActionState
from guard3d.arrays import Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.vectors import distance_squared, flat_distance, load, store
from guard3d.kernels import helper
from guard3d.mind import ARRIVED, LOOKED_ROUND, NO_PATH, Mind, whole_ticks

AHEAD = (0.0, 0.0, 0.0)  # as a body's `look`: the way that it walks


@helper
def head_for(mind: Mind, body: Body, goal: Vector, stop_distance: float, same_within: float) -> bool:
    """Send the body to a goal. True once it is there, or as near as it can get."""
    # `progress` is about the last tick's goal, so it counts only if the goal is still the same place.
    is_same_goal = body.has_goal and distance_squared(load(body.goal), goal) <= same_within * same_within
    store(body.goal, goal)
    store(body.look, AHEAD)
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
def face(body: Body, point: Vector) -> None:
    store(body.look, level_direction(load(body.position), point, load(body.facing)))


@helper
def linger(
    mind: Mind, duty: ActionState, body: Body, config: Config, sweep_time: float, tick_rate: float
) -> None:
    """Spend a tick where it has stopped: face `rest_facing`, or sweep from side to side of it."""
    duty.stopped_ticks += 1
    x, _, z = load(duty.rest_facing)
    if mind.sweeps:
        phase = duty.stopped_ticks / (sweep_time * tick_rate)
        cos, sin = cos_sin(config.head_sweep * cos_sin(360 * phase)[1])
        x, z = x * cos + z * sin, z * cos - x * sin
    store(body.look, (x, 0.0, z))
    if duty.stopped_ticks >= whole_ticks(sweep_time, tick_rate):
        mind.facts |= LOOKED_ROUND
