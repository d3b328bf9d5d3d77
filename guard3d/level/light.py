"""How much light falls on a point."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Array, Float3, Floats, Points, Record, Vector
from guard3d.geometry.raycast import OPAQUE, Occluders, seems_clear
from guard3d.geometry.vectors import distance_squared, load, load_row
from guard3d.kernels import helper, kernel

DARK = 0.15  # the ambient light of a level with lamps, unless it is set


class LampRecord(Record):
    position: Float3
    radius: float
    brightness: float


class Lighting(NamedTuple):
    lamps: Array[LampRecord]  # those that are on
    ambient: float


def lamp_records(lamps: Iterable[Any]) -> Array[LampRecord]:
    rows = [(lamp.position, lamp.radius, lamp.brightness) for lamp in lamps if lamp.on]
    return np.array(rows, LampRecord.dtype)


@helper
def light_at(lighting: Lighting, walls: Occluders, point: Vector) -> float:
    """From 0 to 1. Each lamp that can see the point adds brightness x (1 - (distance / radius)^2)."""
    light = 0.0
    for index in range(len(lighting.lamps)):
        lamp = lighting.lamps[index]
        squared = distance_squared(load(lamp.position), point)
        if squared < lamp.radius * lamp.radius and seems_clear(walls, load(lamp.position), point, OPAQUE):
            light += lamp.brightness * (1 - squared / (lamp.radius * lamp.radius))
    return min(lighting.ambient + light, 1.0)


@kernel
def measure_light(lighting: Lighting, walls: Occluders, points: Points, light: Floats) -> None:
    for row in range(len(points)):
        light[row] = light_at(lighting, walls, load_row(points, row))
