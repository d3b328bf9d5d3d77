"""How much light lamps cast on points."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from guard3d.arrays import Array, Bools, Float3, Floats, Points, Record
from guard3d.geometry.vectors import distance_squared, load, load_row, store_row
from guard3d.kernels import kernel

DARK = 0.15  # the ambient light of a level with lamps, unless it is set


class LampRecord(Record):
    position: Float3
    radius: float
    brightness: float


_MOST_BEAMS = 1 << 16  # at a time, so that memory does not grow with points x lamps


def lamp_records(lamps: Iterable[Any]) -> Array[LampRecord]:
    return np.array(
        [(lamp.position, lamp.radius, lamp.brightness) for lamp in lamps if lamp.on], LampRecord.dtype
    )


def lamplight(
    points: Points, lamps: Array[LampRecord], clear_lines: Callable[[Floats, Floats], Bools]
) -> Floats:
    """The sum at each point, over the lamps that can see it, of brightness x (1 - (distance / radius)^2)."""
    light = np.zeros(len(points))
    room = min(len(points) * len(lamps), _MOST_BEAMS + len(lamps))
    starts, ends = np.empty((room, 3)), np.empty((room, 3))
    lit, amounts = np.empty(room, np.intp), np.empty(room)
    done = 0
    while room and done < len(points):
        done, count = _list_beams(points, done, lamps, starts, ends, lit, amounts)
        if count:
            np.add.at(light, lit[:count], amounts[:count] * clear_lines(starts[:count], ends[:count]))
    return light


@kernel
def _list_beams(
    points: Points,
    first: int,
    lamps: Array[LampRecord],
    starts: Points,
    ends: Points,
    lit: Array[int],
    amounts: Floats,
) -> tuple[int, int]:
    """List the lines from lamps to points in their reach. Returns the first point left out, and the count."""
    count = 0
    for index in range(first, len(points)):
        if count + len(lamps) > len(lit):
            return index, count
        point = load_row(points, index)
        for number in range(len(lamps)):
            lamp = lamps[number]
            squared = distance_squared(load(lamp.position), point)
            if squared < lamp.radius * lamp.radius:
                store_row(starts, count, load(lamp.position))
                store_row(ends, count, point)
                lit[count] = index
                amounts[count] = lamp.brightness * (1 - squared / (lamp.radius * lamp.radius))
                count += 1
    return len(points), count
