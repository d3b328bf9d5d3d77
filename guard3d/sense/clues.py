"""Noticing clues: by the same range, cone and light as a target, and only one guard to each."""

from guard3d.arrays import Array, Float3, Int32, Record
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import OPAQUE, Occluders, is_clear
from guard3d.geometry.vectors import add, distance, load, scale, subtract, unit
from guard3d.kernels import helper, kernel
from guard3d.level.light import Lighting, light_at
from guard3d.mind import CURIOUS_FROM, FOUND_CLUE, FULL, NOBODY, Lead, Mind, whole_ticks
from guard3d.reports import FOUND, SHOUT, Report, report
from guard3d.sense.exposure import TOO_DARK_BELOW, light_factor, prominence
from guard3d.sense.stimuli import Stimulus, receive, would_take
from guard3d.sense.targets import headroom
from guard3d.sense.vision import eye_of, is_in_cone, is_in_range

LOOK_EVERY = 0.1  # seconds; guards take turns
GRAVE_FROM = 0.75  # the awareness of a clue that brings a search and a shout


class ClueRecord(Record):
    position: Float3  # where a guard goes to see to it
    id: Int32
    finder: Int32  # the id of the guard who has claimed it, or NOBODY
    noticed_by: int  # a bit for each team
    is_out_of_sight: bool  # in a locker, say
    is_dealt_with: bool
    needs_light: bool  # a lamp that is out is noticed by the darkness itself
    awareness: float
    height: float  # of the point that must be in view, above `position`
    thickness: float  # a ray need only come this near that point, since the clue itself may stop it


@kernel
def notice_clues(
    minds: Array[Mind],
    bodies: Array[Body],
    configs: Array[Config],
    clues: Array[ClueRecord],
    walls: Occluders,
    lighting: Lighting,
    tick: int,
    tick_rate: float,
    reports: Array[Report],
) -> int:
    count, period = 0, whole_ticks(LOOK_EVERY, tick_rate)
    for guard in range(len(minds)):
        mind, body, config = minds[guard], bodies[guard], configs[guard]
        if (tick + mind.id) % period or not mind.notices_clues or mind.is_down or mind.tracking:
            continue
        best, plainest = NOBODY, 0.0
        for index in range(len(clues)):
            clue = clues[index]
            if clue.finder == mind.id and not (clue.is_dealt_with or mind.alarmed or mind.lead != Lead.NONE):
                receive(mind, _stimulus(clue, False))  # it was called away, and now goes back
            elif clue.finder == NOBODY and is_in_range(config, load(body.position), load(clue.position)):
                plainness = _plainness(mind, body, config, clue, walls, lighting)
                if plainness * clue.awareness > plainest:
                    best, plainest = index, plainness * clue.awareness
        if best == NOBODY:
            mind.glimpse = 0.0
            continue
        clue = clues[best]
        gain = plainest / clue.awareness * period / max(config.notice_time * tick_rate, 1e-9)
        mind.glimpse = gain + (mind.glimpse if mind.glimpsed_clue == clue.id else 0.0)
        mind.glimpsed_clue = clue.id
        if mind.glimpse >= CURIOUS_FROM:
            clue.finder, mind.glimpse, stimulus = mind.id, 0.0, _stimulus(clue, True)
            receive(mind, stimulus)
            mind.facts |= FOUND_CLUE
            count = report(reports, count, FOUND, guard, clue.id, stimulus.place)
            if stimulus.is_grave and config.shout_range > 0:
                count = report(reports, count, SHOUT, guard, NOBODY, load(body.position))
    return count


@helper
def _stimulus(clue: ClueRecord, is_new: bool) -> Stimulus:
    if clue.awareness >= GRAVE_FROM and is_new:
        return Stimulus(Lead.GRAVE_CLUE.value, load(clue.position), FULL, int(clue.id), True, False)
    strength = min(clue.awareness, GRAVE_FROM)
    return Stimulus(Lead.CLUE.value, load(clue.position), strength, int(clue.id), False, False)


@helper
def _plainness(
    mind: Mind, body: Body, config: Config, clue: ClueRecord, walls: Occluders, lighting: Lighting
) -> float:
    """As `exposure` is for a target; 0 for a clue that is out of view, or that the guard has no time for."""
    if clue.is_out_of_sight or not clue.noticed_by >> mind.team & 1 or clue.awareness == 0:
        return 0.0
    x, y, z = place = load(clue.position)
    eye = eye_of(body, config, walls)
    if not is_in_cone(config, eye, (x, y + clue.height, z)):
        return 0.0
    if clue.awareness < GRAVE_FROM and (mind.alarmed or not would_take(mind, _stimulus(clue, True))):
        return 0.0
    point = x, y + clue.height, z
    if clue.thickness == 0 and clue.height > 0:
        base, height = headroom(walls, place, clue.height)
        point = x, base + height, z
    back = unit(subtract(eye.position, point))
    point = add(point, scale(back, min(clue.thickness, distance(point, eye.position))))
    if not is_clear(walls, eye.position, point, OPAQUE):
        return 0.0
    light = light_factor(config, light_at(lighting, walls, point)) if clue.needs_light else 1.0
    return prominence(body, config, eye, place, point) * light if light >= TOO_DARK_BELOW else 0.0
