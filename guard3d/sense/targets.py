"""Targets as the senses read them, and their body points. No other phase of the tick is given these."""

import math

from guard3d.arrays import Float3, Int8, Int32, Record, Vector
from guard3d.geometry.raycast import HARD, Occluders, first_hit, is_clear, normal_of
from guard3d.geometry.vectors import ZERO, add, distance, lifted, load, scale, store, subtract, unit
from guard3d.kernels import helper, inlined_helper

STANDING_HEAD = 1.6
CROUCHED_HEAD = 0.9
TALLEST = 100.0

BODY_POINTS = ("head", "chest", "left shoulder", "right shoulder", "legs")
HEAD, CHEST, LEFT_SHOULDER, RIGHT_SHOULDER, LEGS = range(len(BODY_POINTS))
# As shares of the head's height.
NECK_HEIGHT, CHEST_HEIGHT, LEGS_HEIGHT = 0.85, 0.65, 0.3
SHOULDER_WIDTH = 0.2  # metres to each side
MARGIN = 0.01  # metres that a body point keeps from any surface
# Metres by which feet may have sunk into the floor: with another floor right under them, and without.
RUG, _STAIR = 0.1, 0.3


class TargetRecord(Record):
    position: Float3
    hostile_to: int  # a bit for each team; worked out each tick
    id: Int32
    team: Int8
    enabled: bool
    hidden: bool
    crouching: bool
    is_guard: bool
    is_trespassing: bool
    is_posed: bool  # `soles`, `neck` and `head` are this tick's
    head_height: float
    lean: Float3
    radius: float
    top_speed: float
    soles: float  # the height at which its body starts
    stature: float  # its head's height above that, under whatever roof there is
    neck: Float3
    head: Float3
    light: float  # negative until it has been measured this tick


@inlined_helper
def pose(target: TargetRecord, walls: Occluders) -> None:
    """Fit the body into the room that it has, so that no point of it pokes through a roof or a wall."""
    if not target.is_posed:
        _fit(target, walls)


@helper
def _fit(target: TargetRecord, walls: Occluders) -> None:
    feet = load(target.position)
    target.soles, target.stature = headroom(walls, feet, target.head_height)
    upright = feet[0], target.soles + NECK_HEIGHT * target.stature, feet[2]
    neck, head = upright, (feet[0], target.soles + target.stature, feet[2])
    if load(target.lean) != ZERO:
        neck = reach_toward(walls, upright, add(upright, load(target.lean)))
        head = reach_toward(walls, neck, lifted(neck, (1 - NECK_HEIGHT) * target.stature))
    store(target.neck, neck)
    store(target.head, head)
    target.is_posed = True


@helper
def headroom(walls: Occluders, feet: Vector, height: float) -> tuple[float, float]:
    """The height at which something standing at `feet` starts, and how much of its `height` fits there."""
    x, base, z = feet
    top = base + height
    hit, face = first_hit(walls, (x, base + MARGIN / 10, z), (x, top + MARGIN, z), HARD)
    if (
        hit < min(_STAIR, height / 2)
        and normal_of(face)[1] > 0
        and (hit < RUG or not _has_footing(walls, feet))
    ):
        base += MARGIN / 10 + hit
        hit, _ = first_hit(walls, (x, base + MARGIN / 10, z), (x, top + MARGIN, z), HARD)
    if hit == math.inf:
        return base, height if base == feet[1] else top - base
    return base, max(hit - MARGIN, hit / 2)


@helper
def _has_footing(walls: Occluders, feet: Vector) -> bool:
    return first_hit(walls, lifted(feet, MARGIN), lifted(feet, -5 * MARGIN), HARD)[0] < math.inf


@helper
def reach_toward(walls: Occluders, start: Vector, end: Vector) -> Vector:
    """`end`, or the last point before it that keeps off the first surface on the way."""
    direction = unit(subtract(end, start))
    beyond = add(end, scale(direction, MARGIN))
    if is_clear(walls, start, beyond, HARD):
        return end
    hit, _ = first_hit(walls, start, beyond, HARD)
    return (
        add(start, scale(direction, hit / 2 if hit < 2 * MARGIN else hit - MARGIN))
        if hit < math.inf
        else start
    )


@inlined_helper
def body_point(target: TargetRecord, which: int, eye: Vector) -> Vector:
    """One of BODY_POINTS, of a target that has been posed. Its shoulders are square on to the eye."""
    if which == HEAD:
        return load(target.head)
    if which in (CHEST, LEGS):
        height = CHEST_HEIGHT if which == CHEST else LEGS_HEIGHT
        return target.position[0], target.soles + height * target.stature, target.position[2]
    neck = load(target.neck)
    aside = unit((neck[2] - eye[2], 0.0, eye[0] - neck[0]))
    return add(neck, scale(aside, SHOULDER_WIDTH if which == LEFT_SHOULDER else -SHOULDER_WIDTH))


@helper
def is_joined(target: TargetRecord, walls: Occluders, shoulder: Vector) -> bool:
    """Whether a shoulder is on the same side of every wall as the neck."""
    return distance(reach_toward(walls, load(target.neck), shoulder), shoulder) == 0
