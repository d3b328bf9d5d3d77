"""Walking a route: on to the waypoint, pause there, on to the next."""

from guard3d.act.action_state import ActionState, WaypointRecord
from guard3d.act.motions import AHEAD, head_for, linger
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.mind import Mind, whole_ticks

# Seconds for one sweep to both sides. At a waypoint it fills the pause, within these bounds.
QUICKEST_SWEEP = 2.0
SLOWEST_SWEEP = 6.0


@inlined_helper
def walk_route(
    mind: Mind, duty: ActionState, body: Body, config: Config, waypoint: WaypointRecord, tick_rate: float
) -> bool:
    """One tick of patrol. True on the tick that the guard stops for the waypoint."""
    is_there = head_for(mind, body, load(waypoint.position), 0.0, 0.0)
    has_just_stopped = is_there and duty.stopped_ticks == 0
    is_post = duty.waypoint_count == 1
    if has_just_stopped:
        has_facing = load(waypoint.facing) != AHEAD
        store(duty.rest_facing, load(waypoint.facing) if has_facing else load(body.facing))
        if is_post:
            store(waypoint.facing, load(duty.rest_facing))  # to take up again after a chase
    # A pause goes on even if the guard has to step aside for another meanwhile.
    if is_there or duty.stopped_ticks > 0:
        wait = waypoint.wait if waypoint.wait >= 0 else config.waypoint_wait
        if is_post or duty.stopped_ticks < whole_ticks(wait, tick_rate):
            sweep_time = SLOWEST_SWEEP if is_post else min(max(wait, QUICKEST_SWEEP), SLOWEST_SWEEP)
            linger(mind, duty, body, config, sweep_time, tick_rate)
        else:
            next_waypoint(duty)
    return has_just_stopped


@helper
def next_waypoint(duty: ActionState) -> None:
    if duty.back_and_forth and not 0 <= duty.waypoint + duty.direction < duty.waypoint_count:
        duty.direction = -duty.direction
    duty.waypoint = (duty.waypoint + duty.direction) % duty.waypoint_count
    duty.stopped_ticks = 0
