"""Walking a route: on to the waypoint, pause there, on to the next."""

from guard3d.act.action_state import ActionState, WaypointRecord
from guard3d.act.moves import at_rest, head_for, linger
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import ZERO, load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.mind import Mind, whole_ticks

# Seconds for one sweep to both sides. At a waypoint it fills the pause, within these bounds.
QUICKEST_SWEEP = 2.0
SLOWEST_SWEEP = 6.0
PRIME = 2**31 - 1


@inlined_helper
def walk_route(
    mind: Mind,
    action: ActionState,
    body: Body,
    config: Config,
    waypoint: WaypointRecord,
    seed: int,
    tick_rate: float,
) -> bool:
    """One tick of patrol. True on the tick that the guard stops for the waypoint."""
    is_there = head_for(mind, body, load(waypoint.position), 0.0, 0.0)
    has_just_stopped = is_there and action.stopped_ticks == 0
    is_post = action.waypoint_count == 1
    if has_just_stopped:
        has_facing = load(waypoint.facing) != ZERO
        store(action.rest_facing, load(waypoint.facing) if has_facing else at_rest(action, load(body.facing)))
        if is_post:
            store(waypoint.facing, load(action.rest_facing))  # to take up again after a chase
    # A pause goes on even if the guard has to step aside for another meanwhile.
    if is_there or action.stopped_ticks > 0:
        wait = waypoint.shortest_wait if waypoint.shortest_wait >= 0 else config.waypoint_wait
        if waypoint.longest_wait > waypoint.shortest_wait:
            wait += (waypoint.longest_wait - wait) * _random(seed, mind.id, action.pauses)
        if is_post or action.stopped_ticks < whole_ticks(wait, tick_rate):
            sweep_time = SLOWEST_SWEEP if is_post else min(max(wait, QUICKEST_SWEEP), SLOWEST_SWEEP)
            linger(mind, action, body, config, sweep_time, tick_rate)
        else:
            next_waypoint(action)
    return has_just_stopped


@helper
def next_waypoint(action: ActionState) -> None:
    if action.back_and_forth and not 0 <= action.waypoint + action.direction < action.waypoint_count:
        action.direction = -action.direction
    action.waypoint = (action.waypoint + action.direction) % action.waypoint_count
    action.stopped_ticks, action.pauses = 0, action.pauses + 1


@helper
def _random(seed: int, guard: int, pause: int) -> float:
    """From 0 to 1. It is a hash, so no guard's waits depend on what another has done."""
    state = 0
    for part in (int(seed), int(guard), int(pause), 0, 0):
        state = (state + part + 1234567891) % PRIME
        state = (state * state + (state >> 7)) % PRIME
    return state / PRIME
