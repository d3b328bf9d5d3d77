"""What doors, ladders, lamps, cameras, lockers and the like look like, as a few boxes each."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from guard3d import Level
from guard3d.arrays import Floats, Vector
from guard3d.level.parts import Door, Lamp, OffMeshLink

GLOWS = -1.0  # in place of a prop's light
OPEN_LEAF = 0.45  # opacity: an open door blocks nothing, so it must not look like cover
WIDEST_LEAF = 1.5  # metres; a wider door has two
_WOOD, _IRON, _LOCKED = (0.6, 0.38, 0.2, 1), (0.22, 0.23, 0.27, 1), (0.72, 0.2, 0.18, 1)
_STEEL, _PALE, _RED = (0.36, 0.5, 0.56, 1), (0.88, 0.9, 0.92, 1), (0.95, 0.12, 0.1, 1)
_UP = np.array([0.0, 1.0, 0.0])
_ROUND = np.array([(math.sin(turn * math.pi / 2), 0, math.cos(turn * math.pi / 2)) for turn in range(4)])


class Prop(NamedTuple):
    """A unit shape, scaled, pitched, turned and put in the level."""

    centre: Any
    size: Vector
    paint: tuple[float, ...]
    light: float = 0.8
    yaw: float = 0.0
    pitch: float = 0.0
    over_cut: float = 0.0  # it shows up to so far above the cut


def halo(centre: Any, radius: float, colour: Vector, opacity: float) -> Prop:
    return Prop((centre[0], centre[1] + 0.04, centre[2]), (radius, 1, radius), (*colour, opacity), GLOWS)


def beam(start: Floats, end: Floats, width: float, paint: tuple[float, ...]) -> Prop:
    return Prop(
        (start + end) / 2, (width, width, math.dist(start, end)), paint, GLOWS, *_angles(end - start), 1e3
    )


def door(part: Door, swing: float, light: float) -> Iterator[Prop]:
    """Leaves with iron bands. `swing` runs from -1 to 1: a quarter turn one way or the other."""
    (width, height, depth), yaw = part.box.size, math.radians(part.box.yaw)
    if depth > width:
        width, depth, yaw = depth, width, yaw + math.pi / 2
    hinges, opacity = (
        (1, -1) if width > WIDEST_LEAF else (1,),
        1 - (1 - OPEN_LEAF) * abs(swing) * part.is_open,
    )
    leaf, depth, light = width / len(hinges), depth + (min(depth, 0.08) - depth) * abs(swing), max(light, 0.3)
    for side in hinges:
        turn = yaw + side * swing * math.pi / 2
        centre = part.box.centre + side * (width / 2 * _sideways(yaw) - leaf / 2 * _sideways(turn))
        paint = *(_LOCKED if part.locked else _WOOD)[:3], opacity
        yield Prop(centre, (leaf, height, depth), paint, light, turn)
        for share in (-0.25, 0.25):
            band = leaf + 0.02, 0.12, depth + 0.03
            yield Prop(centre + _UP * height * share, band, (*_IRON[:3], opacity), light, turn)


def swing_away_from(part: Door, point: Floats) -> float:
    """The sign of the swing that takes a door's leaves away from a point."""
    yaw = math.radians(part.box.yaw) + math.pi / 2 * (part.box.size[2] > part.box.size[0])
    return -math.copysign(1, (point - part.box.centre) @ _sideways(yaw - math.pi / 2))


def link(part: OffMeshLink) -> Iterator[Prop]:
    """A ladder where it is climbed, and a trail of marks over a drop or a jump."""
    low, high = sorted([np.array(part.start), np.array(part.end)], key=lambda point: point[1])
    across, rise = (high - low) * (1, 0, 1), high[1] - low[1]
    yaw = math.atan2(across[0], across[2])
    if part.kind == "ladder":
        foot, paint = low + 0.35 * across, (0.85, 0.62, 0.25, 1)
        for sign in (-1, 1):
            rail = foot + 0.28 * sign * _sideways(yaw) + _UP * (rise / 2 + 0.25)
            yield Prop(rail, (0.07, rise + 0.5, 0.07), paint, yaw=yaw)
        for height in np.linspace(0.3, rise, min(int(rise / 0.3), 200)):
            yield Prop(foot + _UP * height, (0.56, 0.05, 0.05), paint, yaw=yaw)
    else:
        for share in np.linspace(0, 1, 8):
            height = rise * (1 - share**2) + 2.4 * share * (1 - share) + 0.06
            yield Prop(high - share * across + _UP * (height - rise), (0.13,) * 3, (1, 1, 1, 0.6), GLOWS, yaw)


def height_of(level: Level, point: Any) -> float:
    """Over the floor that it hangs above, and so shows with."""
    return min(level.first_hit(point, point - 30 * _UP), 30.0)


def lamp(part: Lamp, height: float) -> Iterator[Prop]:
    bulb: tuple[Any, float] = ((1, 0.95, 0.7, 1), GLOWS) if part.on else ((0.5, 0.52, 0.58, 1), 0.4)
    yield Prop(part.position, (0.3, 0.3, 0.3), *bulb, over_cut=height)
    yield Prop(part.position + 0.19 * _UP, (0.1, 0.08, 0.1), _IRON, 0.6, over_cut=height)


def camera(lens: Floats, gaze: Floats, colour: Vector, height: float) -> Iterator[Prop]:
    """A housing, with a lens in its state's colour."""
    turn = (*_angles(gaze), height)
    yield Prop(lens, (0.28, 0.26, 0.55), _PALE, 1.0, *turn)
    yield Prop(lens + 0.3 * gaze, (0.2, 0.2, 0.12), (*colour, 1), GLOWS, *turn)
    yield Prop(lens + 0.06 * gaze + 0.15 * _UP, (0.32, 0.04, 0.66), _IRON, 1.0, *turn)


def by_the_wall(level: Level, place: Vector, depth: float) -> tuple[Floats, Floats]:
    """Where something `depth` thick stands against the nearest wall, if one is near; and the way it faces."""
    waist = place + _UP
    gaps = level.first_hit(waist, waist + 1.5 * _ROUND)
    way, gap = _ROUND[gaps.argmin()], gaps.min()
    return (place + way * (gap - depth / 2), -way) if gap < math.inf else (np.array(place), _ROUND[0])


def locker(foot: Floats, front: Floats, is_taken: bool) -> Iterator[Prop]:
    yaw = _angles(front)[0]
    yield Prop(foot + _UP, (0.85, 2.0, 0.6), _STEEL, yaw=yaw)
    for height in (1.5, 1.62, 1.74):
        slot: tuple[Any, float] = ((1, 0.75, 0.2, 1), GLOWS) if is_taken else (_IRON, 0.5)
        yield Prop(foot + _UP * height + 0.3 * front, (0.5, 0.05, 0.03), *slot, yaw)
    yield Prop(foot + _UP * 2.0, (0.5, 0.02, 0.3), *slot, yaw)


def coat_stand(foot: Floats, colour: Vector) -> Iterator[Prop]:
    yield Prop(foot + _UP * 0.9, (0.06, 1.8, 0.06), _WOOD)
    yield Prop(foot + _UP * 1.15, (0.48, 0.8, 0.22), (*colour, 1), GLOWS)
    yield Prop(foot + _UP * 1.42, (0.85, 0.22, 0.18), (*colour, 1), GLOWS)


def alarm_panel(foot: Floats, front: Floats, is_lit: bool) -> Iterator[Prop]:
    yaw = _angles(front)[0]
    yield Prop(foot + _UP * 0.55, (0.08, 1.1, 0.08), _IRON, yaw=yaw)
    yield Prop(foot + _UP * 1.35, (0.5, 0.6, 0.2), _RED, 1.0, yaw)
    yield Prop(foot + _UP * 1.35 + 0.11 * front, (0.2, 0.2, 0.05), _PALE, 1.0, yaw)
    beacon: tuple[Any, Any, float] = (
        ((0.5,) * 3, (1, 0.45, 0.3, 1), GLOWS) if is_lit else ((0.2,) * 3, (0.5, 0.1, 0.1, 1), 0.6)
    )
    yield Prop(foot + _UP * 1.8, *beacon, yaw)


def _sideways(yaw: float) -> Floats:
    """Where a box's own x points."""
    return np.array([math.cos(yaw), 0, -math.sin(yaw)])


def _angles(way: Floats) -> tuple[float, float]:
    """The yaw and pitch that point a box's own z along a direction."""
    return math.atan2(way[0], way[2]), math.atan2(way[1], math.hypot(way[0], way[2]))
