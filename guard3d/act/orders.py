"""From each guard's state to its body's orders. It reads minds only, never a target."""

from guard3d import reports as kinds
from guard3d.act.action_state import ActionState, WaypointRecord
from guard3d.act.attack import strike
from guard3d.act.moves import face, head_for, stand, visit, watch
from guard3d.act.patrol import walk_route
from guard3d.act.pursuit import focus, pursue
from guard3d.act.shouting import SHOUT_INTERVAL, RecentShout, has_news, is_first_to_say
from guard3d.arrays import Array
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import ZERO, load, store
from guard3d.kernels import inlined_helper, kernel
from guard3d.mind import (
    ACTED_FACTS,
    ARRIVED,
    IN_REACH,
    NOBODY,
    STUCK,
    Go,
    Mind,
    Pace,
    follows_lead,
    holds,
    is_on_duty,
    whole_ticks,
)
from guard3d.reports import Report, report


@kernel
def give_orders(
    minds: Array[Mind],
    actions: Array[ActionState],
    bodies: Array[Body],
    configs: Array[Config],
    waypoints: Array[WaypointRecord],
    shouts: Array[RecentShout],
    seed: int,
    tick: int,
    tick_rate: float,
    reports: Array[Report],
) -> tuple[int, bool]:
    """Tell each body where to go and look. Gives the number of reports, and whether any wants a stance."""
    count, wants_stance = 0, False
    for guard in range(len(minds)):
        mind, action, body, config = minds[guard], actions[guard], bodies[guard], configs[guard]
        if mind.is_down:
            continue
        _begin(mind, action, body, config)
        here, waypoint = load(body.position), waypoints[action.first_waypoint + action.waypoint]
        if mind.go == Go.ROUTE:
            number = action.waypoint
            if walk_route(mind, action, body, config, waypoint, seed, tick_rate):
                kind = kinds.WAYPOINT if holds(mind, ARRIVED) else kinds.STUCK
                count = report(reports, count, kind, guard, number, here)
                if waypoint.has_action and holds(mind, ARRIVED):
                    count = report(reports, count, kinds.ACTION, guard, number, here)
        elif mind.go == Go.HOME:
            head_for(mind, body, load(waypoint.position), 0.0, 0.0)
        elif _is_pursuing(mind):
            if pursue(mind, action, body, config, tick_rate):
                kind, detail = (
                    (kinds.UNCOVERED, mind.target) if mind.saw_it_hide else (kinds.RESPONDED, mind.clue)
                )
                count = report(reports, count, kind, guard, detail, load(mind.last_known))
                mind.clue, mind.saw_it_hide, action.busy_ticks = NOBODY, False, 0
            wants_stance |= action.wants_stance
        elif mind.go == Go.SEARCH and action.party > 0 and action.search_cell >= 0:
            visit(mind, action, body, config, load(action.search_place), tick_rate)
        elif mind.go == Go.DESTINATION and action.has_destination:
            visit(mind, action, body, config, load(action.destination), tick_rate)
        else:
            stand(body)
            if mind.knows and mind.go == Go.FACE:
                face(body, config, focus(mind, config))
        if not (follows_lead(mind) and mind.knows):
            _look_aside(mind, action, body, config)
        if mind.strikes and strike(mind, action, body, config, tick, tick_rate):
            count = report(reports, count, kinds.ATTACK, guard, mind.target, load(mind.last_known))
        if mind.shouts and config.shout_range > 0 and has_news(mind, action.next_shout_tick, tick, tick_rate):
            is_first = is_first_to_say(mind, config, here, shouts, tick, tick_rate)
            action.next_shout_tick = tick + whole_ticks(SHOUT_INTERVAL / (1 if is_first else 4), tick_rate)
            if is_first:
                count = report(reports, count, kinds.SHOUT, guard, mind.target, here)
    return count, wants_stance


@inlined_helper
def _begin(mind: Mind, action: ActionState, body: Body, config: Config) -> None:
    """The orders that every state gives alike."""
    mind.facts = mind.facts & ~ACTED_FACTS | (STUCK if body.stuck else 0)
    if mind.state_ticks == 0:
        action.stopped_ticks, action.winding_up = 0, False
        action.has_stance &= _is_pursuing(mind)
    if action.was_on_duty != is_on_duty(mind):
        if action.was_on_duty:
            store(mind.left_duty_at, load(body.position))
        action.was_on_duty = not action.was_on_duty
    if mind.pace == Pace.WALK:
        body.speed = config.walk_speed
    elif mind.pace == Pace.RUN:
        body.speed = config.run_speed
    else:
        body.speed = (config.walk_speed + config.run_speed) / 2
    body.acceleration, body.turn_speed = config.acceleration, config.turn_speed
    body.head_turn, body.rest_pitch = (
        complex(config.head_turn_cosine, config.head_turn_sine),
        action.usual_pitch,
    )
    body.must_return, body.goal_speed = mind.go != Go.ROUTE and mind.go != Go.HOME, 0.0
    store(body.watch, ZERO)
    action.wants_stance = False


@inlined_helper
def _is_pursuing(mind: Mind) -> bool:
    return mind.knows and (
        mind.go == Go.TARGET or mind.go == Go.ATTACK or (mind.go == Go.SEARCH and mind.tracking)
    )


@inlined_helper
def _look_aside(mind: Mind, action: ActionState, body: Body, config: Config) -> None:
    """On its way elsewhere, it watches a target that it is to strike at, or what `look_at` has named."""
    if mind.strikes and holds(mind, IN_REACH):
        watch(body, config, load(mind.seen_point), True)
    elif action.has_look_at and not mind.tracking:
        watch(body, config, load(action.look_at), True)
