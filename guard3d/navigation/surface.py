"""The floor as kernels see it: the baked polygons, and what the doors and cost areas on them do."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.kernels import inlined_helper
from guard3d.navigation.polygons import NONE, Edge, Facet, Polygon, floor_height

# An area's state. Queries name the worst one that they pass through. Floor that is no door is always OPEN.
OPEN, CLOSED, LOCKED = 0, 1, 2


class AreaRecord(Record):
    """What the doors and cost areas that lie over some floor come to. Row 0 is plain floor."""

    cost: float
    door: Int32  # of several, the one in the worst state
    state: Int32


class Surface(NamedTuple):
    """Rows that a change has left unused stay in the tables. No edge leads to them."""

    polygons: Array[Polygon]
    edges: Array[Edge]
    heights: Array[Facet]
    areas: Array[AreaRecord]


@inlined_helper
def height_at(surface: Surface, polygon: int, x: float, z: float) -> float:
    return floor_height(surface.polygons[polygon], surface.heights, x, z)


@inlined_helper
def area_of(surface: Surface, polygon: int) -> AreaRecord:
    return surface.areas[surface.polygons[polygon].area]


@inlined_helper
def is_unchanged(surface: Surface, polygon: int, stamp: int) -> bool:
    """Whether an index still means the polygon that it did. `NavMesh.changes_since` gives the stamp."""
    if not 0 <= polygon < len(surface.polygons):
        return False
    return surface.polygons[polygon].edge_count > 0 and surface.polygons[polygon].stamp <= stamp


def unchanged(surface: Surface, polygons: Ints, stamp: int) -> Ints:
    """The same indices, with NONE for each that fails `is_unchanged`."""
    is_kept = (polygons >= 0) & (polygons < len(surface.polygons))
    rows = polygons[is_kept]
    is_kept[is_kept] = (surface.polygons["edge_count"][rows] > 0) & (surface.polygons["stamp"][rows] <= stamp)
    return np.where(is_kept, polygons, np.int32(NONE))
