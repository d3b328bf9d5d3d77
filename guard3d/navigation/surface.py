"""The floor as kernels see it: the baked polygons, and what the doors and cost areas on them do."""

from typing import NamedTuple

import numpy as np

from guard3d._jit import inlined_helper
from guard3d.checks import Record, Records
from guard3d.geometry.shapes import Box
from guard3d.navigation.layout import Layout
from guard3d.navigation.polygons import NONE, floor_height

# A zone's state. Queries name the worst one that they pass through. Floor that is no door is always OPEN.
OPEN, CLOSED, LOCKED = 0, 1, 2

ZONE = np.dtype([("cost", "f8"), ("door", "i4"), ("state", "i4")], align=True)


class Surface(NamedTuple):
    polygons: Records
    edges: Records
    heights: Records
    zones: Records  # areas, then doors, then plain floor, which a polygon's zone of NONE (-1) finds


@inlined_helper
def height_at(surface: Surface, polygon: int, x: float, z: float) -> float:
    return floor_height(surface.polygons[polygon], surface.heights, x, z)


@inlined_helper
def zone_of(surface: Surface, polygon: int) -> Record:
    return surface.zones[surface.polygons[polygon].zone]


def zone_boxes(layout: Layout, agent_radius: float) -> list[Box]:
    """The floor of each zone. A door's reaches a radius beyond it, as the gap round a wall does."""
    return [area.box for area in layout.areas] + [door.grown(agent_radius) for door in layout.doors]


def zone_table(layout: Layout) -> Records:
    """The zones of a layout, with every door open."""
    zones = np.zeros(len(layout.areas) + len(layout.doors) + 1, ZONE)
    zones["cost"], zones["door"] = 1.0, NONE
    zones["cost"][: len(layout.areas)] = [area.cost for area in layout.areas]
    zones["door"][len(layout.areas) : -1] = np.arange(len(layout.doors))
    return zones
