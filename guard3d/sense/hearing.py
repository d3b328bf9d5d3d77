"""Hearing: a noise is heard within `hearing_range` x loudness, straight through walls or round them.

Round them is the shorter of two ways: over the floor and through doors, or through open air.
"""

import math
from typing import NamedTuple

from guard3d.arrays import Array, Float3, Floats, Int32, Points, Record, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import HARD, Occluders, is_clear
from guard3d.geometry.vectors import distance, distance_squared, load, store, store_row
from guard3d.kernels import helper, kernel
from guard3d.mind import FULL, HEARS, NOBODY, PRESENCE, Lead, Mind, holds
from guard3d.reports import HEARD, Report, report
from guard3d.sense.diffraction import Bend, way_through_air
from guard3d.sense.hostility import ZoneRecord, is_enemy, judge
from guard3d.sense.stimuli import SAME_PLACE, Stimulus, hear, receive, would_take
from guard3d.sense.targets import CROUCHED_HEAD, TargetRecord, headroom
from guard3d.sense.vision import eye_of

SPRINTING = 1.0
WALKING = 0.4
CROUCHING = 0.1
LOUDEST = 1000.0
CLOSED_DOOR_LOSS = 4.0  # metres of carry that a sound loses at each closed door
DETOUR_COST = 2.0  # metres of carry for each that bending round an edge adds, since a sharp bend muffles
_MOST_RAYS = 1500  # for one distraction, whose listeners come nearest first
_FRESH = 1.0  # seconds; a shout tells nothing new to a guard with news of that target as recent as this


class Sound(NamedTuple):
    """A stimulus on its way. A noise has a `loudness`; a shout has a `carry`, the same for every listener."""

    stimulus: Stimulus
    origin: Vector
    loudness: float
    carry: float  # metres
    shouter: int  # an id, or NOBODY
    audience: int  # a bit for each team that heeds it
    is_radio: bool  # walls do not matter, and every brain heeds it
    first_id: int  # guards with lower ids have had their turn


class Listener(Record):
    guard: Int32
    walk: Int32  # its row in the `Walks`, if it is walled off; otherwise NOBODY
    reach: float  # how far the sound carries for this guard
    spare: float  # how much farther it could have come; negative if it is not heard
    mouth: Float3
    ear: Float3


class Walks(NamedTuple):
    """For the listeners who are walled off: where each stands, and the way there over the floor."""

    feet: Points
    lengths: Floats


@helper
def earshot(config: Config, loudness: float) -> float:
    """How far off a noise can be heard."""
    return config.hearing_range * loudness


@kernel
def find_listeners(
    minds: Array[Mind],
    bodies: Array[Body],
    configs: Array[Config],
    makers: Array[TargetRecord],
    enemies: Array[int],
    zones: Array[ZoneRecord],
    walls: Occluders,
    sound: Sound,
    tick_rate: float,
    listeners: Array[Listener],
    walks: Walks,
    most_walled_off: int,
) -> tuple[int, int, float, int]:
    """List the guards that a sound would reach in a straight line. `makers` holds who made it, if anyone.

    Gives their number, that of those who need a way round walls, the longest reach of those, and the id of
    the first guard that would have been more than `most_walled_off`, or NOBODY.
    """
    if len(makers):
        judge(makers[0], enemies, zones)
    count, walled, farthest, mouth = 0, 0, 0.0, (math.nan, 0.0, 0.0)
    for guard in range(len(bodies)):
        feet, reach = load(bodies[guard].position), sound.carry or earshot(configs[guard], sound.loudness)
        if reach <= 0 or distance_squared(feet, sound.origin) > reach * reach:
            continue
        mind = minds[guard]
        if mind.id < sound.first_id or not _would_heed(mind, sound, makers, tick_rate):
            continue
        if math.isnan(mouth[0]):
            base, height = headroom(walls, sound.origin, CROUCHED_HEAD)
            mouth = sound.origin[0], base + height, sound.origin[2]
        listener = listeners[count]
        listener.guard, listener.reach, listener.walk = guard, reach, NOBODY
        listener.spare = max(reach - distance(feet, sound.origin), 0.0)
        ear = eye_of(bodies[guard], configs[guard], walls).position
        store(listener.mouth, mouth)
        store(listener.ear, ear)
        if configs[guard].hears_by_path and not sound.is_radio and not is_clear(walls, mouth, ear, HARD):
            if walled == most_walled_off:
                return count, walled, farthest, mind.id
            store_row(walks.feet, walled, feet)
            walks.lengths[walled] = math.inf
            listener.walk, walled, farthest = walled, walled + 1, max(farthest, reach)
        count += 1
    return count, walled, farthest, NOBODY


@helper
def _would_heed(mind: Mind, sound: Sound, makers: Array[TargetRecord], tick_rate: float) -> bool:
    if mind.is_down or mind.id == sound.shouter or not sound.audience >> mind.team & 1:
        return False
    if sound.carry == 0:
        return len(makers) == 0 or is_enemy(mind, makers[0])
    if not (mind.heeds_shouts or sound.is_radio):
        return False
    if mind.awareness < FULL or not mind.alarmed or sound.stimulus.is_grave or sound.stimulus.names_a_suspect:
        return True
    is_fresh = mind.target == sound.stimulus.source and mind.unsensed_ticks < _FRESH * tick_rate
    is_fresh = is_fresh and distance(load(mind.last_known), sound.stimulus.place) <= SAME_PLACE
    return would_take(mind, sound.stimulus) and not is_fresh


@kernel
def deliver(
    minds: Array[Mind],
    configs: Array[Config],
    walls: Occluders,
    sound: Sound,
    listeners: Array[Listener],
    walks: Floats,
    bends: Array[Bend],
    tick: int,
    tick_rate: float,
    reports: Array[Report],
) -> tuple[int, int]:
    """Let the listeners hear. Gives the number of reports, and of rays cast."""
    rays, best = 0, NOBODY
    for index in range(len(listeners)):
        listener = listeners[index]
        if listener.walk != NOBODY:
            is_beaten = best != NOBODY and not _hears_better(minds, listener, listeners[best])
            if sound.stimulus.kind == Lead.DISTRACTION and (is_beaten or rays > _MOST_RAYS):
                listener.spare = -1.0
            else:
                rays += _go_round(listener, walks[listener.walk], walls, bends)
        if listener.spare >= 0 and (best == NOBODY or _hears_better(minds, listener, listeners[best])):
            best = index
    count, stimulus = 0, sound.stimulus
    for index in range(len(listeners)):
        listener = listeners[index]
        if listener.spare < 0 or (stimulus.kind == Lead.DISTRACTION and index != best):
            continue  # a distraction draws only the guard who hears it best
        mind = minds[listener.guard]
        if sound.carry > 0:
            receive(mind, stimulus)
        elif mind.heard_tick < tick or listener.spare > mind.noise_margin:  # the clearest of a tick wins
            if stimulus.kind == Lead.DISTRACTION or mind.heard_tick < tick - 1:  # footsteps are reported once
                count = report(reports, count, HEARD, listener.guard, stimulus.source, stimulus.place)
            is_in_the_open = mind.fatigue > 1 and is_clear(
                walls, load(listener.ear), load(listener.mouth), HARD
            )
            if mind.heard_tick == tick and holds(mind, HEARS) and not holds(mind, PRESENCE):
                mind.is_followed_up = True  # so that the fainter one has no hold on it
            hear(
                mind, configs[listener.guard], stimulus, (tick - mind.heard_tick) / tick_rate, is_in_the_open
            )
            mind.heard_tick, mind.noise_margin = tick, listener.spare
    return count, rays


@helper
def _go_round(listener: Listener, walk: float, walls: Occluders, bends: Array[Bend]) -> int:
    """Take the way round off what the listener has to spare. Returns the rays that were cast."""
    if walk <= listener.reach:
        listener.spare = min(listener.spare, listener.reach - walk)
        return 0
    mouth, ear = load(listener.mouth), load(listener.ear)
    straight = distance(mouth, ear)
    way, rays = way_through_air(walls, mouth, ear, straight + listener.spare / DETOUR_COST, bends)
    listener.spare -= DETOUR_COST * (way - straight)
    return rays


@helper
def _hears_better(minds: Array[Mind], listener: Listener, other: Listener) -> bool:
    """One with nobody in sight comes first."""
    is_free, is_other_free = not minds[listener.guard].tracking, not minds[other.guard].tracking
    return listener.spare > other.spare if is_free == is_other_free else is_free
