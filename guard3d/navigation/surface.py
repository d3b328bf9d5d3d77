"""The floor as kernels see it: the baked polygons, and what the doors and cost areas on them do."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record, copy_records
from guard3d.geometry.shapes import Box
from guard3d.kernels import inlined_helper
from guard3d.navigation.layout import Layout
from guard3d.navigation.polygons import NONE, Edge, Facet, Polygon, PolygonMesh, floor_height

# An area's state. Queries name the worst one that they pass through. Floor that is no door is always OPEN.
OPEN, CLOSED, LOCKED = 0, 1, 2


class AreaRecord(Record):
    cost: float
    door: Int32
    state: Int32


class Surface(NamedTuple):
    polygons: Array[Polygon]
    edges: Array[Edge]
    heights: Array[Facet]
    areas: Array[AreaRecord]  # areas, then doors, then plain floor, which a polygon's area of NONE (-1) finds


@inlined_helper
def height_at(surface: Surface, polygon: int, x: float, z: float) -> float:
    return floor_height(surface.polygons[polygon], surface.heights, x, z)


@inlined_helper
def area_of(surface: Surface, polygon: int) -> AreaRecord:
    return surface.areas[surface.polygons[polygon].area]


def area_boxes(layout: Layout, agent_radius: float) -> list[Box]:
    """The floor of each area, for the baker. Where boxes overlap, the later wins.

    A door's reaches a radius beyond it, as the gap round a wall does. Two leaves side by side would then
    take floor from one another, so each door comes again at the end, to claim what lies squarely before it.
    """
    grown = [door.grown(agent_radius) for door in layout.doors]
    return [area.box for area in layout.areas] + grown + [_sill(door, agent_radius) for door in layout.doors]


def build_surface(mesh: PolygonMesh, layout: Layout, states: Ints) -> Surface:
    """The surface of a mesh baked with `area_boxes`, with its doors in the given states."""
    costs, doors = len(layout.areas), len(layout.doors)
    areas = np.zeros(costs + doors + 1, AreaRecord.dtype)
    areas["cost"], areas["door"] = 1.0, NONE
    areas["cost"][:costs] = [area.cost for area in layout.areas]
    areas["door"][costs:-1], areas["state"][costs:-1] = np.arange(doors), states
    polygons = mesh.polygons
    if doors:
        polygons = copy_records(polygons)
        polygons["area"] -= doors * (polygons["area"] >= costs + doors)
    return Surface(polygons, mesh.edges, mesh.heights, areas)


@lru_cache(maxsize=1 << 14)
def _sill(door: Box, agent_radius: float) -> Box:
    """The door made thicker by a radius on each face, and no wider."""
    (x0, y0, z0), (x1, y1, z1) = door.low, door.high
    dx, dz = (agent_radius, 0.0) if x1 - x0 < z1 - z0 else (0.0, agent_radius)
    return Box((x0 - dx, y0, z0 - dz), (x1 + dx, y1, z1 + dz), door.yaw)
