"""Following a lead: closing on a target, going to where it was, or seeing to what is there."""

import math

from guard3d.act.action_state import ActionState
from guard3d.act.moves import LOOK_ROUND_TIME, at_rest, face, head_for, level_direction, linger, stand, watch
from guard3d.arrays import Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import ZERO, distance, dot, flat_distance, lifted, load, store
from guard3d.kernels import helper
from guard3d.mind import (
    ARRIVED,
    IN_REACH,
    NEWS,
    NO_PATH,
    NOBODY,
    PRESENCE,
    STUCK,
    Lead,
    Mind,
    find_note,
    holds,
    note_about,
    whole_ticks,
)
from guard3d.reach import REACH_UP, SAME_SPOT, attack_reach, striking_distance

CLOSE_ENOUGH = 0.5  # metres from a last known position
ARMS_LENGTH = 1.0  # metres from a clue
STRIKING_DISTANCE = 0.8  # of the attack range: chasers close in this far, so that they are surely in reach
TENDING_TIME, UNCOVERING_TIME = 1.0, 0.5  # seconds spent on a clue, and on a hiding place
RETHINK_TIME = 0.25  # seconds between looks for a better stance
RETRY_TIME = 3.0  # seconds between looks for a way to a target that is out of reach


@helper
def pursue(mind: Mind, action: ActionState, body: Body, config: Config, tick_rate: float) -> bool:
    """One tick of following its lead. True when it has finished with a clue or a hiding place."""
    if body.speed == 0 or holds(mind, STUCK):  # it will never get there, so let its timers run
        mind.is_on_errand = mind.has_lost_view = False
    is_out_of_reach = _is_out_of_reach(mind, action, body, config, tick_rate)
    is_shooting = (
        config.keep_distance > 0
        and not mind.was_shut_out
        and (holds(mind, IN_REACH) or (action.has_stance and mind.tracking and not holds(mind, PRESENCE)))
    )
    if is_shooting or is_out_of_reach:
        _keep_stance(mind, action, body, config, is_out_of_reach, tick_rate)
        return False
    action.has_stance, action.is_line_blocked, action.stance_ticks = False, False, 0
    if holds(mind, PRESENCE):
        _close_in(mind, action, body, config)
        return False
    is_clue = mind.lead == Lead.CLUE or mind.lead == Lead.GRAVE_CLUE
    if not head_for(
        mind, body, load(mind.last_known), ARMS_LENGTH if is_clue else CLOSE_ENOUGH, CLOSE_ENOUGH
    ):
        action.stopped_ticks = action.busy_ticks = 0
        if mind.tracking or body.speed == 0:
            watch(body, config, focus(mind, config), False)
        return False
    if mind.clue != NOBODY or mind.saw_it_hide:
        return _see_to_it(mind, action, body, config, tick_rate)
    mind.is_followed_up, mind.is_on_errand, mind.has_lost_view = True, False, False
    _look_round(mind, action, body, config, tick_rate)
    return False


@helper
def focus(mind: Mind, config: Config) -> Vector:
    """What its eyes go to: the target, or the height of its own eyes over any other lead."""
    return (
        load(mind.seen_point) if mind.lead == Lead.SIGHT else lifted(load(mind.last_known), config.eye_height)
    )


@helper
def _close_in(mind: Mind, action: ActionState, body: Body, config: Config) -> None:
    position, there = load(body.position), load(mind.last_known)
    rise, stop_distance = abs(there[1] - position[1]), STRIKING_DISTANCE * config.attack_range
    if rise > REACH_UP * config.eye_height:
        stop_distance = STRIKING_DISTANCE * math.sqrt(max(config.attack_range**2 - rise**2, 0.0))
    action.stopped_ticks = 0
    is_near_enough = flat_distance(position, there) <= stop_distance or _is_still(mind)
    if rise > CLOSE_ENOUGH and holds(mind, IN_REACH) and is_near_enough:
        stand(body)  # under a target that is on cover or in the air
        mind.facts |= ARRIVED
    else:
        must_be_close = mind.through_glass or mind.was_shut_out
        head_for(mind, body, there, CLOSE_ENOUGH if must_be_close else stop_distance, CLOSE_ENOUGH)
        body.goal_speed = max(dot(load(mind.target_velocity), level_direction(position, there, ZERO)), 0.0)
    if holds(mind, IN_REACH | ARRIVED | NO_PATH) or body.speed == 0:
        face(body, config, load(mind.seen_point))
    else:
        watch(body, config, load(mind.seen_point), False)


@helper
def _is_still(mind: Mind) -> bool:
    return distance(load(mind.target_velocity), ZERO) < 0.1


@helper
def _look_round(mind: Mind, action: ActionState, body: Body, config: Config, tick_rate: float) -> None:
    """It starts with the way that the target was going."""
    if holds(mind, NEWS):
        action.stopped_ticks = 0
        face(body, config, focus(mind, config))
        return
    if action.stopped_ticks == 0:
        position, last_known = load(body.position), load(mind.last_known)
        toward_it = level_direction(position, last_known, load(body.facing))
        onward = level_direction(ZERO, load(mind.target_velocity), toward_it)
        is_near = flat_distance(position, last_known) <= 2 * CLOSE_ENOUGH
        store(action.rest_facing, at_rest(action, onward if is_near else toward_it))
    linger(mind, action, body, config, LOOK_ROUND_TIME, tick_rate)


@helper
def _see_to_it(mind: Mind, action: ActionState, body: Body, config: Config, tick_rate: float) -> bool:
    mind.facts &= ~(ARRIVED | NO_PATH)  # or its state would end before it has finished
    face(body, config, focus(mind, config))
    action.busy_ticks += 1
    return action.busy_ticks >= whole_ticks(UNCOVERING_TIME if mind.saw_it_hide else TENDING_TIME, tick_rate)


@helper
def _is_out_of_reach(mind: Mind, action: ActionState, body: Body, config: Config, tick_rate: float) -> bool:
    """Whether it has seen a target that no path brings within its reach. It checks again now and then."""
    if mind.lead != Lead.SIGHT or mind.saw_it_hide or mind.target == NOBODY:
        return False
    place = find_note(mind, mind.target)
    if place != NOBODY and mind.notes[place].is_out_of_reach:
        is_time = (
            holds(mind, PRESENCE) and (action.stance_ticks + 1) % whole_ticks(RETRY_TIME, tick_rate) == 0
        )
        mind.notes[place].is_out_of_reach = not (is_time or holds(mind, IN_REACH))
        return mind.notes[place].is_out_of_reach
    if holds(mind, IN_REACH) or not (mind.tracking or mind.has_lost_view) or action.has_stance:
        return False
    if not body.has_goal or distance(load(body.goal), load(mind.last_known)) > SAME_SPOT:
        return False
    falls_short = striking_distance(config, ZERO, load(body.shortfall)) > max(
        attack_reach(config, body.radius, 0.0), ARMS_LENGTH
    )
    if not (falls_short or (body.is_cut_off and (mind.through_glass or mind.has_lost_view))):
        return False
    note = note_about(mind, mind.target)
    note.is_out_of_reach = True
    store(note.place, load(mind.last_known))
    return True


@helper
def _keep_stance(
    mind: Mind, action: ActionState, body: Body, config: Config, is_out_of_reach: bool, tick_rate: float
) -> None:
    """Stay where there is a clear line to the target, facing it all the while."""
    if not action.has_stance:
        action.has_stance, action.stance_ticks, action.stopped_ticks = True, 0, 0
        store(action.stance, load(body.position))
    action.wants_stance = action.stance_ticks % whole_ticks(RETHINK_TIME, tick_rate) == 0
    action.stance_ticks += 1
    body.speed = min(body.speed, (config.walk_speed + config.run_speed) / 2)
    is_there = head_for(mind, body, load(action.stance), 0.0, 0.0)
    face(body, config, load(mind.seen_point))
    action.stopped_ticks = action.stopped_ticks + 1 if is_there else 0
    mind.facts &= ~(ARRIVED | NO_PATH)
    if action.stopped_ticks > tick_rate:  # it has had time to turn, so what it cannot see has gone
        mind.is_followed_up, mind.has_lost_view = True, False
        mind.facts |= NO_PATH if is_out_of_reach else ARRIVED
