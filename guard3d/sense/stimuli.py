"""Stimuli: all that can give a guard a lead without its seeing a target.

Noises, shouts, clues and `guard.alert` differ in how they reach a guard. From there on they are one thing:
a place, a strength and perhaps a source, which the guard takes up or passes over.
"""

from typing import NamedTuple

from guard3d.arrays import Vector
from guard3d.config import Config
from guard3d.geometry.vectors import ZERO, distance, load, store
from guard3d.kernels import helper
from guard3d.mind import (
    CURIOUS_FROM,
    FULL,
    HEARS,
    NOBODY,
    PRESENCE,
    TIPPED_OFF,
    TOLD,
    Go,
    Lead,
    Mind,
    follows_lead,
    holds,
    is_on_duty,
    note_about,
)

SAME_PLACE = 3.0  # metres
# Seconds of footsteps that tire a guard as much as one noise does: on its way to them, and once it is there.
FOLLOWING_TIME, LISTENING_TIME = 20.0, 6.0


class Stimulus(NamedTuple):
    kind: int  # a `Lead`
    place: Vector  # where it says to look
    strength: float  # the awareness that it brings
    source: int  # the id of the target or the clue that it is about, or NOBODY
    is_grave: bool = False  # it leaves a guard wary for good
    names_a_suspect: bool = False  # whoever gives it knows that the target's team is no guide


@helper
def receive(mind: Mind, stimulus: Stimulus) -> bool:
    """Rouse a guard, and give it the lead unless it has a better one. Returns whether it took the lead."""
    if stimulus.strength < CURIOUS_FROM and (not mind.has_meter or _is_after_something(mind, stimulus)):
        return False  # a brain with no meter is either calm or after someone
    if _is_old_news(mind, stimulus):
        mind.timer_ticks = 0
        return False
    is_noise = stimulus.kind == Lead.DISTRACTION or stimulus.kind == Lead.FOOTSTEPS
    is_clue = stimulus.kind == Lead.CLUE or stimulus.kind == Lead.GRAVE_CLUE
    is_taken = would_take(mind, stimulus)
    if is_taken or holds(mind, PRESENCE) or not is_noise:
        mind.awareness = max(mind.awareness, stimulus.strength)
        mind.facts |= HEARS if is_noise else 0 if stimulus.kind == Lead.SHOUT else TIPPED_OFF
        mind.facts |= TOLD if stimulus.strength >= FULL else 0
    mind.is_wary_for_good |= stimulus.is_grave
    if stimulus.names_a_suspect:
        note_about(mind, stimulus.source).is_suspect = True
    if not is_taken:
        return False
    if mind.clue != NOBODY and not is_clue and _is_near(mind, stimulus.place):
        return True  # it is on its way there already, and has something to do there
    take_lead(mind, stimulus.kind, NOBODY if is_clue else stimulus.source, stimulus.place)
    store(mind.target_velocity, ZERO)
    mind.clue = stimulus.source if is_clue else NOBODY
    mind.is_on_errand = is_clue or stimulus.kind == Lead.ALERT
    mind.has_seen |= stimulus.kind >= Lead.SHOUT
    return True


@helper
def _is_after_something(mind: Mind, stimulus: Stimulus) -> bool:
    """Then a faint alert, which would only turn a calm guard's head, is not worth leaving that for."""
    return stimulus.kind == Lead.ALERT and (mind.alarmed or is_busy(mind)) and mind.awareness >= CURIOUS_FROM


@helper
def _is_old_news(mind: Mind, stimulus: Stimulus) -> bool:
    """Another call about a target that it has already come as near to as it can. It only looks on."""
    is_call = stimulus.kind >= Lead.SHOUT and stimulus.source != NOBODY and stimulus.source == mind.target
    has_been = mind.alarmed and mind.is_followed_up and mind.go == Go.SEARCH
    return is_call and has_been and distance(load(mind.last_known), stimulus.place) < 1


@helper
def would_take(mind: Mind, stimulus: Stimulus) -> bool:
    """A guard keeps to one lead until it has followed it up, or has a better."""
    if holds(mind, PRESENCE) or (mind.saw_it_hide and stimulus.kind != Lead.ALERT):
        return False
    if not is_busy(mind) or stimulus.kind > mind.lead or stimulus.kind == Lead.ALERT:
        return True
    is_about_someone = stimulus.kind in (Lead.FOOTSTEPS.value, Lead.SHOUT.value) and stimulus.source != NOBODY
    if is_about_someone and (mind.target == stimulus.source or mind.target == NOBODY):
        return True
    return stimulus.kind == mind.lead and _is_near(mind, stimulus.place)


@helper
def is_busy(mind: Mind) -> bool:
    return mind.lead != Lead.NONE and follows_lead(mind) and not mind.is_followed_up


@helper
def take_lead(mind: Mind, kind: int, target: int, place: Vector) -> None:
    store(mind.last_known, place)
    mind.knows, mind.lead = True, kind
    mind.is_followed_up = mind.is_on_errand = mind.has_lost_view = mind.saw_it_hide = False
    if not mind.tracking:
        mind.target = target


@helper
def hear(mind: Mind, config: Config, noise: Stimulus, seconds_since: float, is_in_the_open: bool) -> None:
    """Receive a noise, unless the guard has tired of noises or this one would lead it too far.

    `is_in_the_open` says that it need only turn to see where the noise came from.
    """
    if holds(mind, PRESENCE) or not would_take(mind, noise):
        receive(mind, noise)
        return
    is_same_place = mind.fatigue > 0 and distance(load(mind.empty_place), noise.place) <= SAME_PLACE
    if noise.kind == Lead.FOOTSTEPS and mind.lead != Lead.NONE and mind.target == noise.source:
        cost = min(seconds_since, 2.0) / (LISTENING_TIME if mind.is_followed_up else FOLLOWING_TIME)
    else:
        cost = 2.0 if is_same_place and not is_busy(mind) else 1.0
    patience = config.noise_patience
    if noise.kind == Lead.FOOTSTEPS and is_in_the_open and not is_same_place:
        patience *= 2  # or a few stones would let a player sprint past behind its back
    if mind.fatigue + cost > patience + 0.5 or _leads_too_far(mind, config, noise.place):
        return
    mind.fatigue += cost
    store(mind.empty_place, noise.place)
    receive(mind, noise)


@helper
def _leads_too_far(mind: Mind, config: Config, place: Vector) -> bool:
    """On duty it looks into any noise that it hears. After that, only a sighting takes it off its leash."""
    if is_on_duty(mind):
        store(mind.left_duty_for, place)
    if mind.has_seen or distance(load(mind.left_duty_for), place) <= SAME_PLACE:
        return False
    return distance(load(mind.left_duty_at), place) > config.leash_range


@helper
def _is_near(mind: Mind, place: Vector) -> bool:
    return distance(load(mind.last_known), place) <= SAME_PLACE
