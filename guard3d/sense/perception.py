"""Every guard against every target, once a tick: who is seen, who is felt and who is in the way."""

import math
from typing import Annotated

import numpy as np

from guard3d.arrays import Array, Array2D, Float3, Int32, Record, UInt8
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.bits import uint32
from guard3d.geometry.raycast import GLASS, OPAQUE, Occluders, RecentHits, first_hit, seems_clear
from guard3d.geometry.vectors import (
    distance_squared,
    dot,
    flat_distance,
    lifted,
    load,
    store,
    store_row,
    subtract,
)
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.level.light import Lighting
from guard3d.mind import FULL, Mind
from guard3d.sense.exposure import TOO_DARK_BELOW, exposure, is_too_dark
from guard3d.sense.hostility import ZoneRecord, is_enemy, judge
from guard3d.sense.targets import HEAD, TargetRecord, body_point, pose
from guard3d.sense.touch import bump_range, is_within_arms_length, touch_range
from guard3d.sense.vision import POINTS, SEEN, TOO_DARK, check_sight, eye_of, is_in_cone, is_in_range

SORTED_FROM = 32  # with this many targets or more, they come in order of x
SHADOW_SLOTS = 8  # for each guard; targets share them by id
HIDING_REACH = 2.0  # metres; a target that vanishes this near where it was seen is hiding there
_STRIDE = 0.5  # metres; more than a guard covers before it next senses


class Percept(Record):
    """What one guard makes of one target."""

    guard: Int32  # its row
    target: Int32
    guard_id: Int32
    target_id: Int32
    reason: UInt8  # SEEN, or why not
    points: UInt8  # a bit for each body point in view
    is_felt: bool
    is_hiding: bool  # it has just hidden before the guard's eyes
    through_glass: bool
    exposure: float
    seen_point: Float3


class LookDetails(Record):
    """The numbers behind a percept, for the inspector."""

    eye: Float3
    head_offset: Float3  # from the eye: ahead, to the right and up
    in_view: int
    points: Annotated[Array2D[float], (POINTS, 3)]
    hits: Annotated[Array[float], POINTS]  # how far each ray gets


@kernel
def perceive(
    minds: Array[Mind],
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    enemies: Array[int],
    zones: Array[ZoneRecord],
    walls: Occluders,
    lighting: Lighting,
    recent: Array2D[RecentHits],
    percepts: Array[Percept],
) -> int:
    """List the percepts in guard order. If there are more than `percepts` holds, call again with room."""
    widest = 0.0
    for index in range(len(targets)):
        targets[index].is_posed, targets[index].light = False, -1.0
        widest = max(widest, targets[index].radius)
        judge(targets[index], enemies, zones)
    count, last = 0, len(percepts) - 1
    for guard in range(len(minds)):
        mind, body, config = minds[guard], bodies[guard], configs[guard]
        body.has_obstacle = False
        if mind.is_down:
            continue
        feet, nearest_rival, count_before = load(body.position), math.inf, count
        reach = max(config.sight_range, config.touch_range + body.radius + widest + _STRIDE)
        first, end = _rows_within(targets, feet[0], reach)
        for index in range(first, end):
            target = targets[uint32(index)]
            if (target.position[0] - feet[0]) ** 2 + (target.position[2] - feet[2]) ** 2 > reach * reach:
                continue
            squared = distance_squared(feet, load(target.position))
            if not target.enabled or target.id == mind.id:
                continue
            if target.is_guard and squared > nearest_rival and target.id != mind.target:
                continue  # in a battle it would cast rays at hundreds, and attend to none of them
            percept = percepts[min(count, last)]
            percept.guard, percept.target = guard, index
            percept.guard_id, percept.target_id = mind.id, target.id
            hits = recent[guard, target.id % SHADOW_SLOTS]
            if _perceive_target(mind, body, config, target, walls, lighting, hits, percept):
                count, nearest_rival = count + 1, min(nearest_rival, squared)
        if count > count_before:
            mind.has_lost_view = False
        elif mind.has_lost_view or (mind.tracking and mind.unseen_ticks == 0):
            _check_view(mind, body, config, walls)
    return count


@inlined_helper
def _rows_within(targets: Array[TargetRecord], x: float, reach: float) -> tuple[int, int]:
    if len(targets) < SORTED_FROM:
        return 0, len(targets)
    return _bisect(targets, x - reach), _bisect(targets, x + reach + 1e-9)


@helper
def _bisect(targets: Array[TargetRecord], x: float) -> int:
    low, high = 0, len(targets)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if targets[middle].position[0] < x else (low, middle)
    return low


@inlined_helper
def _perceive_target(
    mind: Mind,
    body: Body,
    config: Config,
    target: TargetRecord,
    walls: Occluders,
    lighting: Lighting,
    recent: RecentHits,
    percept: Percept,
) -> bool:
    """Whether there is anything to remember."""
    apart = flat_distance(load(body.position), load(target.position))
    percept.is_hiding = target.hidden
    if target.hidden:
        was_in_view = mind.tracking and mind.target == target.id and mind.unseen_ticks == 0
        return (
            was_in_view and distance_squared(load(target.position), load(mind.last_known)) <= HIDING_REACH**2
        )
    reach = max(touch_range(body, config, target), bump_range(body, target))
    is_near = apart <= reach and is_within_arms_length(body, target, reach, walls)
    if is_near and apart <= bump_range(body, target):
        _bump(body, target)
    if not is_enemy(mind, target):
        return False
    percept.is_felt = is_near and apart <= touch_range(body, config, target)
    _look(body, config, target, walls, lighting, recent, mind.has_meter and mind.awareness < FULL, percept)
    return percept.reason == SEEN or percept.is_felt


@inlined_helper
def _look(
    body: Body,
    config: Config,
    target: TargetRecord,
    walls: Occluders,
    lighting: Lighting,
    recent: RecentHits,
    wants_exposure: bool,
    percept: Percept,
) -> None:
    percept.through_glass, percept.exposure = False, 0.0
    percept.reason, percept.points = check_sight(body, config, target, walls, recent, False)
    store(percept.seen_point, load(target.head))
    if percept.reason != SEEN:
        return
    if (wants_exposure or config.night_vision < TOO_DARK_BELOW) and is_too_dark(
        config, target, lighting, walls
    ):
        percept.reason = TOO_DARK
        return
    eye, point = eye_of(body, config, walls), HEAD
    while not percept.points >> point & 1 and point < POINTS:
        point += 1
    store(percept.seen_point, body_point(target, point, eye.position))
    if walls.has_glass:
        percept.through_glass = not seems_clear(walls, eye.position, load(percept.seen_point), GLASS)
    if wants_exposure:
        _, percept.points = check_sight(body, config, target, walls, recent, True)
        percept.exposure = exposure(body, config, eye, target, percept.points)


@helper
def _bump(body: Body, target: TargetRecord) -> None:
    """Have the crowd stop the guard at the nearest such body. Its mind learns nothing by this."""
    here, there = complex(body.position[0], body.position[2]), complex(target.position[0], target.position[2])
    if (
        not body.has_obstacle
        or abs(there - here) - target.radius < abs(body.obstacle - here) - body.obstacle_radius
    ):
        body.has_obstacle, body.obstacle, body.obstacle_radius = True, there, target.radius


@inlined_helper
def _check_view(mind: Mind, body: Body, config: Config, walls: Occluders) -> None:
    """Tell a target that has gone from one that the guard has merely walked or turned away from.

    It has gone if the guard would see it, were it still where it was.
    """
    eye, point = eye_of(body, config, walls), load(mind.seen_point)
    if (
        is_in_range(config, load(body.position), load(mind.last_known))
        and is_in_cone(config, eye, point)
        and seems_clear(walls, eye.position, point, OPAQUE)
    ):
        mind.has_lost_view = False
    elif mind.unseen_ticks == 0:  # and not if a door has shut between them
        then = lifted(load(mind.vantage), eye.position[1] - body.position[1])
        mind.has_lost_view = seems_clear(walls, then, point, OPAQUE)
        if not mind.has_lost_view:
            mind.was_shut_out = True
            store(mind.shut_out_from, load(mind.last_known))


def look_at_all(
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    walls: Occluders,
    lighting: Lighting,
    in_rows: bool,
    percepts: Array[Percept],
    details: Array[LookDetails],
) -> int:
    """Sight alone, with no minds: list each body and target that it sees, as `perceive` does.

    With `in_rows`, there is a percept for every row of `percepts`, seen or not, and each array has as many
    rows or only one. `details` has a row for each percept, or none.
    """
    recent = np.zeros(1, RecentHits.dtype)
    return _look_at_all(bodies, configs, targets, walls, lighting, recent, in_rows, percepts, details)


@kernel
def _look_at_all(
    bodies: Array[Body],
    configs: Array[Config],
    targets: Array[TargetRecord],
    walls: Occluders,
    lighting: Lighting,
    recent: Array[RecentHits],
    in_rows: bool,
    percepts: Array[Percept],
    details: Array[LookDetails],
) -> int:
    count, last = 0, len(percepts) - 1
    for guard in range(len(percepts) if in_rows else len(bodies)):
        body, config = bodies[guard % len(bodies)], configs[guard % len(configs)]
        first, end = _rows_within(targets, body.position[0], config.sight_range)
        if in_rows:
            first, end = guard % len(targets), guard % len(targets) + 1
        for index in range(first, end):
            if not (in_rows or is_in_range(config, load(body.position), load(targets[index].position))):
                continue
            percept = percepts[min(count, last)]
            percept.guard, percept.target = guard, index
            _look(body, config, targets[index], walls, lighting, recent[0], False, percept)
            if len(details):
                _describe(body, config, targets[index], walls, lighting, recent[0], details[count])
            count += in_rows or percept.reason == SEEN
    return count


@helper
def _describe(
    body: Body,
    config: Config,
    target: TargetRecord,
    walls: Occluders,
    lighting: Lighting,
    recent: RecentHits,
    details: LookDetails,
) -> None:
    pose(target, walls)
    is_too_dark(config, target, lighting, walls)
    eye = eye_of(body, config, walls)
    offset = subtract(load(target.head), eye.position)
    store(details.eye, eye.position)
    store(details.head_offset, (dot(offset, eye.forward), dot(offset, eye.right), dot(offset, eye.up)))
    details.in_view = check_sight(body, config, target, walls, recent, True)[1]
    for point in range(POINTS):
        place = body_point(target, point, eye.position)
        store_row(details.points, point, place)
        details.hits[point] = first_hit(walls, eye.position, place, OPAQUE)[0]
