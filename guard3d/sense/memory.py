"""Memory: the only code that copies a target's position into a guard's mind, and only once it is sensed."""

import math

from guard3d.arrays import Array, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.vectors import ZERO, add, distance, distance_squared, load, scale, store, subtract
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.mind import (
    CURIOUS_FROM,
    FEELS,
    IN_REACH,
    NEWS,
    NOBODY,
    SEES,
    SENSED_FACTS,
    SUSPICIOUS_FROM,
    TIPPED_OFF,
    Lead,
    Mind,
    find_note,
    holds,
    note_about,
    whole_ticks,
)
from guard3d.reach import REACH_MARGIN, SAME_SPOT, attack_reach, striking_distance
from guard3d.reports import FELT, LOST, SPOTTED, Report, report
from guard3d.sense.hostility import has_just_changed_team
from guard3d.sense.perception import Percept
from guard3d.sense.stimuli import Stimulus, receive, take_lead
from guard3d.sense.targets import TargetRecord
from guard3d.sense.vision import SEEN

LOST_AFTER = 0.5  # seconds; a target that flickers at the edge of sight is not lost each time
LOYALTY = 0.6  # another target must be this much nearer to take a guard's attention from its own
_STEADYING = 0.1  # seconds over which a target's velocity is averaged; a game may move it once a frame
_LAST_RESORT = 1e12  # added to the squared distance of a target that cannot be got at


@kernel
def remember(
    minds: Array[Mind],
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    percepts: Array[Percept],
    percept_count: int,
    tick_rate: float,
    reports: Array[Report],
) -> int:
    """Start each guard's tick from what it perceives, and from any `guard.alert`."""
    count, row, patience = 0, 0, whole_ticks(LOST_AFTER, tick_rate)
    for guard in range(len(minds)):
        mind, before = minds[guard], minds[guard].facts
        mind.facts &= ~SENSED_FACTS | (NEWS if mind.is_waiting else 0)
        best, least = NOBODY, math.inf
        while row < percept_count and percepts[row].guard == guard:
            if percepts[row].is_hiding:
                _watch_it_hide(mind)
            else:
                remoteness = _remoteness(mind, bodies[guard], targets[percepts[row].target])
                if remoteness < least:
                    best, least = row, remoteness
            row += 1
        watched = NOBODY if best == NOBODY else targets[percepts[best].target].id
        if mind.tracking and watched != mind.target:
            mind.unseen_ticks += 1
            if watched != NOBODY or mind.unseen_ticks > patience:
                mind.tracking, before = False, 0
                count = report(reports, count, LOST, guard, mind.target, load(mind.last_known))
        if watched != NOBODY:
            percept, target = percepts[best], targets[percepts[best].target]
            if percept.is_felt and not (mind.tracking or percept.reason == SEEN):
                count = report(reports, count, FELT, guard, watched, load(target.position))
            if not mind.tracking:
                count = report(reports, count, SPOTTED, guard, watched, load(target.position))
            _attend(mind, bodies[guard], target, percept, tick_rate)
            reach = attack_reach(configs[guard], bodies[guard].radius, target.radius)
            reach += REACH_MARGIN if before & IN_REACH else 0.0
            if not mind.through_glass and _how_far(mind, bodies[guard], configs[guard]) <= reach:
                mind.facts |= IN_REACH
        if mind.has_tip:
            mind.has_tip = False
            receive(
                mind,
                Stimulus(Lead.ALERT.value, load(mind.tip_place), mind.tip_strength, NOBODY, False, False),
            )
    return count


@inlined_helper
def _how_far(mind: Mind, body: Body, config: Config) -> float:
    return striking_distance(config, load(body.position), load(mind.last_known))


@helper
def _remoteness(mind: Mind, body: Body, target: TargetRecord) -> float:
    """A guard attends to the least remote: the nearest, or its own, of those that it can get at."""
    place: Vector = load(target.position)
    squared = distance_squared(load(body.position), place)
    if mind.tracking and target.id == mind.target:
        squared *= LOYALTY * LOYALTY
    note = find_note(mind, target.id)
    if note != NOBODY and mind.notes[note].is_out_of_reach:
        mind.notes[note].is_out_of_reach = distance(place, load(mind.notes[note].place)) <= SAME_SPOT
        squared += _LAST_RESORT if mind.notes[note].is_out_of_reach else 0.0
    return squared


@helper
def _attend(mind: Mind, body: Body, target: TargetRecord, percept: Percept, tick_rate: float) -> None:
    position, velocity = load(target.position), ZERO
    if mind.tracking and mind.lead == Lead.SIGHT:
        lately = scale(subtract(position, load(mind.last_known)), tick_rate / (mind.unseen_ticks + 1))
        share = min(1 / (_STEADYING * tick_rate), 1.0)
        velocity = add(scale(load(mind.target_velocity), 1 - share), scale(lately, share))
    if has_just_changed_team(mind, target):
        note_about(mind, target.id).unmasked_as = target.team
    if target.is_trespassing:
        note_about(mind, target.id).is_suspect = True
    mind.was_shut_out = mind.was_shut_out and distance(position, load(mind.shut_out_from)) <= SAME_SPOT
    take_lead(mind, Lead.SIGHT.value, target.id, position)
    store(mind.target_velocity, velocity)
    store(mind.seen_point, load(percept.seen_point))
    store(mind.vantage, load(body.position))
    mind.facts |= (SEES if percept.reason == SEEN else 0) | (FEELS if percept.is_felt else 0)
    mind.tracking, mind.unseen_ticks, mind.target_team, mind.clue = True, 0, target.team, NOBODY
    mind.exposure, mind.through_glass = percept.exposure, percept.through_glass and not percept.is_felt
    if not mind.has_meter or mind.awareness >= CURIOUS_FROM or holds(mind, FEELS):
        mind.has_seen, mind.fatigue = True, 0.0


@helper
def _watch_it_hide(mind: Mind) -> None:
    if not mind.has_meter or mind.awareness >= SUSPICIOUS_FROM:
        mind.saw_it_hide = mind.is_on_errand = True
        mind.awareness = max(mind.awareness, CURIOUS_FROM)
        mind.facts |= TIPPED_OFF
