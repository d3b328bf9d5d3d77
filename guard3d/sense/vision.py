"""Sight: three checks, cheapest first. Range, then angle, then raycasts from the eye.

A target is a few body points. It is seen if its head is, or if half of the rest are: so a pole hides
nobody, and a shoulder past a corner gives nobody away.
"""

import math
from typing import NamedTuple

from guard3d.arrays import Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import Occluders, RecentHits, is_clear_of_opaque
from guard3d.geometry.vectors import cross, distance_squared, dot, flat_distance, lifted, load, subtract, unit
from guard3d.kernels import inlined_helper, seldom
from guard3d.sense.targets import (
    BODY_POINTS,
    CHEST,
    HEAD,
    LEFT_SHOULDER,
    LEGS,
    RIGHT_SHOULDER,
    TargetRecord,
    body_point,
    is_joined,
    pose,
    reach_toward,
)

REASONS = ("seen", "range", "angle", "blocked", "dark")
SEEN, OUT_OF_RANGE, OUT_OF_CONE, BLOCKED, TOO_DARK = range(len(REASONS))

POINTS = len(BODY_POINTS)
ENOUGH_POINTS = 2  # of the four that are not the head
_ON_THE_EDGE = 1e-9  # a target exactly on the cone's edge is inside, whichever way the cosine rounded


class Eye(NamedTuple):
    position: Vector
    forward: Vector
    right: Vector
    up: Vector


@inlined_helper
def check_sight(
    body: Body,
    config: Config,
    target: TargetRecord,
    walls: Occluders,
    recent: RecentHits,
    wants_every_point: bool,
) -> tuple[int, int]:
    """SEEN or the first check that fails, and a bit for each body point that was found in view."""
    # 1. Range
    if not is_in_range(config, load(body.position), load(target.position)):
        return OUT_OF_RANGE, 0
    # 2. Angle
    eye = eye_of(body, config, walls)
    pose(target, walls)
    in_cone = points_in_cone(config, eye, target)
    if not is_enough(in_cone):
        return OUT_OF_CONE, 0
    # 3. Raycasts: to the head first, and to the other points only while they can change the answer
    in_view, possible = 0, in_cone
    for point in range(POINTS):
        if in_cone >> point & 1 and is_in_view(eye, target, point, walls, recent):
            in_view |= 1 << point
        else:
            possible &= ~(1 << point)
        if not wants_every_point and (is_enough(in_view) or not is_enough(possible)):
            break
    return SEEN if is_enough(in_view) else BLOCKED, in_view


@inlined_helper
def is_in_range(config: Config, feet: Vector, target_feet: Vector) -> bool:
    return distance_squared(feet, target_feet) <= config.sight_range * config.sight_range


@inlined_helper
def is_in_cone(config: Config, eye: Eye, point: Vector) -> bool:
    """Sideways against `field_of_view`, and up and down against `vertical_field_of_view`."""
    offset = subtract(point, eye.position)
    ahead, aside = dot(offset, eye.forward), dot(offset, eye.right)
    level = math.sqrt(ahead * ahead + aside * aside)
    # Each cosine is a quotient. Not dividing keeps a point at the eye itself in view.
    is_between_sides = ahead >= config.cone_cosine * level - _ON_THE_EDGE
    return is_between_sides & (
        level >= config.vertical_cosine * math.sqrt(dot(offset, offset)) - _ON_THE_EDGE
    )


@inlined_helper
def is_in_view(eye: Eye, target: TargetRecord, point: int, walls: Occluders, recent: RecentHits) -> bool:
    place = body_point(target, point, eye.position)
    if not is_clear_of_opaque(walls, eye.position, place, recent):
        return False
    return (point != LEFT_SHOULDER and point != RIGHT_SHOULDER) or is_joined(target, walls, place)


@inlined_helper
def points_in_cone(config: Config, eye: Eye, target: TargetRecord) -> int:
    """A bit for each. The shoulders go with the neck, so that they make no cone wider than it is drawn."""
    is_on_its_spot = target.position[0] == eye.position[0] and target.position[2] == eye.position[2]
    if is_on_its_spot and target.soles <= eye.position[1] <= target.soles + 2 * target.stature:
        return (1 << POINTS) - 1
    offset, points = subtract(load(target.neck), eye.position), 0
    ahead, aside = dot(offset, eye.forward), dot(offset, eye.right)
    spread = 2 * (
        flat_distance(load(target.neck), load(target.position)) + target.stature * abs(eye.forward[1])
    )
    if ahead + spread + 1e-6 < config.cone_cosine * math.sqrt(ahead * ahead + aside * aside):
        return points  # no point is near enough to the neck to be inside
    for point in (HEAD, CHEST, LEGS):
        points |= is_in_cone(config, eye, body_point(target, point, eye.position)) << point
    if is_in_cone(config, eye, load(target.neck)):
        points |= 1 << LEFT_SHOULDER | 1 << RIGHT_SHOULDER
    return points


@inlined_helper
def is_enough(points: int) -> bool:
    return points >> HEAD & 1 == 1 or count_points(points) >= ENOUGH_POINTS


@inlined_helper
def count_points(points: int) -> int:
    count = 0
    for point in range(POINTS):
        count += points >> point & 1
    return count


@inlined_helper
def eye_of(body: Body, config: Config, walls: Occluders) -> Eye:
    feet, forward = load(body.position), load(body.gaze)
    position = lifted(feet, config.eye_height)
    if config.eye_height > body.height:  # only so much room is certain, and the eye must stay under the roof
        position = reach_toward(walls, lifted(feet, body.height / 2), position)
    right = -forward[2], 0.0, forward[0]
    if seldom(forward[1] != 0):
        right = unit(right)
    return Eye(position, forward, right, cross(right, forward))
