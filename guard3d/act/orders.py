"""From each guard's state to its body's orders. It reads minds only, never a target."""

import math

from guard3d import reports as kinds
from guard3d.act.action_state import ActionState, WaypointRecord
from guard3d.act.attack import strike
from guard3d.act.motions import AHEAD, face, head_for, level_direction, linger, stand
from guard3d.act.patrol import walk_route
from guard3d.arrays import Array, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import flat_distance, load, store
from guard3d.kernels import helper, unchecked_kernel
from guard3d.mind import (
    ACTED_FACTS,
    ARRIVED,
    HEARS,
    NOBODY,
    RECAP_AFTER,
    SEES,
    STUCK,
    TOLD,
    Go,
    Mind,
    Pace,
    holds,
    whole_ticks,
)
from guard3d.reports import Report, report

LOOK_ROUND_TIME = 2.0  # seconds for one sweep, where a search or an investigation stops
SHOUT_INTERVAL = 2.0  # seconds
CLOSE_ENOUGH = 0.5  # metres from a last known position
STRIKING_DISTANCE = 0.8  # of the attack range: chasers close in this far, so that they are surely in reach


@unchecked_kernel
def give_orders(
    minds: Array[Mind],
    duties: Array[ActionState],
    bodies: Array[Body],
    configs: Array[Config],
    waypoints: Array[WaypointRecord],
    tick: int,
    tick_rate: float,
    reports: Array[Report],
) -> int:
    """Tell each body where to go and look. Reports waypoints, blows and shouts."""
    count = 0
    for guard in range(len(minds)):
        mind, duty, body, config = minds[guard], duties[guard], bodies[guard], configs[guard]
        mind.facts = mind.facts & ~ACTED_FACTS | (STUCK if body.stuck else 0)
        if mind.state_ticks == 0:
            duty.stopped_ticks, duty.winding_up = 0, False
        set_pace(mind, body, config)

        if mind.go == Go.ROUTE:
            number = duty.waypoint
            if walk_route(mind, duty, body, config, waypoints[duty.first_waypoint + number], tick_rate):
                if holds(mind, ARRIVED):
                    count = report(reports, count, kinds.WAYPOINT, guard, number)
                else:
                    count = report(reports, count, kinds.STUCK, guard, NOBODY)
        elif mind.go == Go.HOME:
            head_for(mind, body, load(waypoints[duty.first_waypoint + duty.waypoint].position), 0.0, 0.0)
        elif mind.knows and (mind.go == Go.TARGET or (mind.go == Go.SEARCH and mind.tracking)):
            pursue(mind, duty, body, config, tick_rate)
        elif mind.go == Go.SEARCH and duty.party > 0 and duty.search_cell >= 0:
            visit(mind, duty, body, config, load(duty.search_place), tick_rate)
        elif mind.go == Go.DESTINATION and duty.has_destination:
            visit(mind, duty, body, config, load(duty.destination), tick_rate)
        else:
            stand(body)
            if mind.knows and (mind.go == Go.FACE or mind.go == Go.ATTACK):
                face(body, load(mind.last_known))
            if mind.go == Go.ATTACK and strike(mind, duty, body, config, tick, tick_rate):
                count = report(reports, count, kinds.ATTACK, guard, mind.target)

        if mind.shouts and config.shout_range > 0 and has_news(mind, duty, tick, tick_rate):
            duty.next_shout_tick = tick + whole_ticks(SHOUT_INTERVAL, tick_rate)
            count = report(reports, count, kinds.SHOUT, guard, mind.target)
    return count


@helper
def has_news(mind: Mind, duty: ActionState, tick: int, tick_rate: float) -> bool:
    """A guard shouts now and then while it sees the target, and once more to say where it lost it."""
    if holds(mind, SEES):
        return bool(tick >= duty.next_shout_tick)
    return bool(mind.tracking and mind.unseen_ticks == whole_ticks(RECAP_AFTER, tick_rate))


@helper
def set_pace(mind: Mind, body: Body, config: Config) -> None:
    if mind.pace == Pace.WALK:
        body.speed = config.walk_speed
    elif mind.pace == Pace.RUN:
        body.speed = config.run_speed
    else:
        body.speed = (config.walk_speed + config.run_speed) / 2
    body.acceleration, body.turn_speed = config.acceleration, config.turn_speed


@helper
def pursue(mind: Mind, duty: ActionState, body: Body, config: Config, tick_rate: float) -> None:
    """Make for the last known position, and keep the eyes on a target that is in sight."""
    position, last_known = load(body.position), load(mind.last_known)
    stop_distance = CLOSE_ENOUGH
    if holds(mind, SEES) and not mind.through_glass:
        rise = last_known[1] - position[1]
        stop_distance = STRIKING_DISTANCE * math.sqrt(max(config.attack_range**2 - rise**2, 0.0))
    is_there = head_for(mind, body, last_known, stop_distance, CLOSE_ENOUGH)

    if is_there and not holds(mind, SEES | HEARS | TOLD):
        if duty.stopped_ticks == 0:  # look the way that the target was going
            toward_it = level_direction(position, last_known, load(body.facing))
            onward = level_direction(AHEAD, load(mind.heading), toward_it)
            is_near = flat_distance(position, last_known) <= 2 * CLOSE_ENOUGH
            store(duty.rest_facing, onward if is_near else toward_it)
        linger(mind, duty, body, config, LOOK_ROUND_TIME, tick_rate)
    else:
        duty.stopped_ticks = 0
        if is_there or mind.tracking or body.speed == 0:
            face(body, last_known)


@helper
def visit(mind: Mind, duty: ActionState, body: Body, config: Config, place: Vector, tick_rate: float) -> None:
    """Go to a place, and look round there."""
    if head_for(mind, body, place, 0.0, 0.0) or duty.stopped_ticks > 0:
        if duty.stopped_ticks == 0:
            store(duty.rest_facing, load(body.facing))
        linger(mind, duty, body, config, LOOK_ROUND_TIME, tick_rate)
