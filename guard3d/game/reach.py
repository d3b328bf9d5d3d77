"""What the player can reach from where they stand: doors, lamps and the ends of links."""

import math
from typing import NamedTuple

from guard3d.arrays import Vector
from guard3d.geometry.shapes import Box
from guard3d.geometry.vectors import flat_distance, lifted, subtract
from guard3d.level.level import Level
from guard3d.level.parts import Door, Lamp

ARM = 1.2  # metres, on the ground plan
LINK_REACH = 0.8
_HAND_HEIGHT = 1.0
_LAMP_HEIGHT = 4.0  # a lamp up to this far overhead has a switch below it
_SAME_FLOOR = 0.6


class Crossing(NamedTuple):
    """A link, the way round that the player would take it."""

    near: Vector
    far: Vector
    kind: str


def distance_to_box(box: Box, feet: Vector) -> float:
    """From a player's hand to the nearest part of a box."""
    return box.distance_to((feet[0], feet[1] + _HAND_HEIGHT, feet[2]))


def is_at_hand(level: Level, feet: Vector, place: Vector) -> bool:
    """Whether a place on the floor is within arm's length, and not behind a wall or a pane."""
    if flat_distance(feet, place) > ARM or abs(feet[1] - place[1]) > _SAME_FLOOR:
        return False
    reached = level.navmesh.move(feet, subtract(place, feet)).tolist()
    is_near = flat_distance(reached, place) < level.settings.agent_radius + level.settings.cell_size
    return is_near and bool(level.line_of_sight(lifted(feet, _HAND_HEIGHT), lifted(place, _HAND_HEIGHT)))


def door_within(level: Level, feet: Vector, reach: float) -> Door | None:
    """The nearest unlocked door, or None."""
    doors = [(distance_to_box(door.box, feet), door) for door in level.doors if not door.locked]
    distance, door = min(doors, key=lambda pair: pair[0], default=(math.inf, None))
    return door if distance <= reach else None


def lamp_within(level: Level, feet: Vector) -> Lamp | None:
    """A lamp overhead with nothing between, or None."""
    hand = feet[0], feet[1] + _HAND_HEIGHT, feet[2]
    for lamp in level.lamps:
        overhead = (
            flat_distance(feet, lamp.position) <= ARM and 0 <= lamp.position[1] - feet[1] <= _LAMP_HEIGHT
        )
        if overhead and level.line_of_sight(hand, lamp.position):
            return lamp
    return None


def crossings_from(level: Level, feet: Vector) -> list[Crossing]:
    """The links that begin here, nearest first."""
    crossings = []
    for link in level.links:
        crossings.append(Crossing(link.start, link.end, link.kind))
        if not link.one_way:
            crossings.append(Crossing(link.end, link.start, link.kind))
    here = [
        crossing
        for crossing in crossings
        if flat_distance(feet, crossing.near) <= LINK_REACH and abs(feet[1] - crossing.near[1]) <= _SAME_FLOOR
    ]
    return sorted(here, key=lambda crossing: flat_distance(feet, crossing.near))


def link_corner(near: Vector, far: Vector) -> Vector:
    """A link leads up and then over, or over and then down: never through the edge of the upper floor."""
    return (near[0], far[1], near[2]) if far[1] > near[1] else (far[0], near[1], far[2])
