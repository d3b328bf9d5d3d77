"""Who is an enemy: by team, by being in a restricted zone, or by what a guard has watched them do."""

from typing import NamedTuple

from guard3d.arrays import Array, Float3, Record, Vector
from guard3d.geometry.vectors import load, subtract
from guard3d.kernels import helper, inlined_helper
from guard3d.mind import NOBODY, Mind, find_note
from guard3d.sense.targets import TargetRecord

EVERY_TEAM = -1
_FOOTING = 0.05  # metres; feet on the floor of a zone are inside it


class ZoneRecord(Record):
    centre: Float3
    half: Float3
    cos: float
    sin: float
    allowed: int  # a bit for each team


class Sides(NamedTuple):
    enemies: Array[int]  # for each team, a bit for each that is hostile to it
    zones: Array[ZoneRecord]


@helper
def judge(target: TargetRecord, enemies: Array[int], zones: Array[ZoneRecord]) -> None:
    """Work out which teams a target is hostile to, where it stands. `enemies` has their bits by team."""
    target.hostile_to, target.is_trespassing = enemies[target.team], False
    for index in range(len(zones)):
        zone = zones[index]
        if not zone.allowed >> target.team & 1 and _is_inside(zone, load(target.position)):
            # Guards who run into a zone together do not turn on one another.
            target.hostile_to |= zone.allowed if target.is_guard else EVERY_TEAM
            target.is_trespassing = True


@helper
def _is_inside(zone: ZoneRecord, feet: Vector) -> bool:
    x, y, z = subtract(feet, load(zone.centre))
    return (
        abs(zone.cos * x - zone.sin * z) <= zone.half[0]
        and abs(zone.sin * x + zone.cos * z) <= zone.half[2]
        and abs(y + _FOOTING) <= zone.half[1]
    )


@inlined_helper
def is_enemy(mind: Mind, target: TargetRecord) -> bool:
    if target.hostile_to >> mind.team & 1:
        return True
    return (mind.has_notes or mind.tracking) and _is_known_enemy(mind, target)


@helper
def _is_known_enemy(mind: Mind, target: TargetRecord) -> bool:
    if has_just_changed_team(mind, target):
        return True
    place = find_note(mind, target.id)
    return place != NOBODY and (mind.notes[place].is_suspect or mind.notes[place].unmasked_as == target.team)


@helper
def has_just_changed_team(mind: Mind, target: TargetRecord) -> bool:
    """Whether it did so while the guard was watching."""
    is_watched = mind.tracking and mind.target == target.id and mind.unseen_ticks == 0
    return is_watched and mind.target_team != target.team
