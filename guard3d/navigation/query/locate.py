"""The nearest floor to a point: Detour's `findNearestPoly`.

Unlike Detour it has no search box, prefers floor below to floor above, and never snaps through a wall.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Bools, Ints, Points, Vector
from guard3d.geometry.vectors import flat_distance, load_row, store_row
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.polygons import NONE, Edge, Polygon, side_of
from guard3d.navigation.query.raycast import is_beyond, nearest_on_edge
from guard3d.navigation.query.spatial_hash import Bounds, SpatialHash, bucket_of, build_spatial_hash, cell_of
from guard3d.navigation.query.walls import Walls, is_walled_off
from guard3d.navigation.settings import BakeSettings
from guard3d.navigation.surface import Surface, area_of, height_at

_FIRST_RADIUS = 0.6  # metres; enough for a point beside a wall, or at head height
_SUNK = 1.0  # metres; a point this far under a floor may still mean that floor
ANY_STOREY = math.inf


class Locator(NamedTuple):
    bounds: Array[Bounds]  # of each polygon
    everywhere: Bools  # True for each polygon
    buckets: SpatialHash  # of polygons
    walls: Walls
    max_climb: float
    knee: float  # a height above any step that can be walked over, at which walls are felt for
    agent_height: float
    reach: float  # the farthest that a point on real floor lies from the mesh, which keeps off walls
    stray_limit: float  # no path starts from a point farther than this from the floor


def build_locator(surface: Surface, walls: Walls, settings: BakeSettings) -> Locator:
    bounds = np.empty(len(surface.polygons), Bounds.dtype)
    _measure_bounds(surface.polygons, surface.edges, bounds)
    buckets, everywhere = (
        build_spatial_hash(np.arange(len(bounds), dtype=np.int32), bounds),
        np.ones(len(bounds), bool),
    )
    reach = math.sqrt(2) * (settings.agent_radius + 2 * settings.cell_size)
    climb, height = settings.max_climb, settings.agent_height
    return Locator(
        bounds, everywhere, buckets, walls, climb, climb + 0.15, height, reach, reach + height + climb
    )


@kernel
def _measure_bounds(polygons: Array[Polygon], edges: Array[Edge], bounds: Array[Bounds]) -> None:
    for index in range(len(polygons)):
        box, first = bounds[index], polygons[index].first_edge
        box.low_x = box.low_z = math.inf
        box.high_x = box.high_z = -math.inf
        for edge in range(first, first + polygons[index].edge_count):
            x, z = edges[edge].start_x, edges[edge].start_z
            box.low_x, box.high_x = min(box.low_x, x), max(box.high_x, x)
            box.low_z, box.high_z = min(box.low_z, z), max(box.high_z, z)


def locate_points(surface: Surface, locator: Locator, points: Points, worst: int) -> tuple[Points, Ints]:
    """The spot and the polygon that `locate` gives for each point."""
    snapped, polygons = np.empty(points.shape), np.empty(len(points), np.int32)
    if len(points):
        _locate_each(surface, locator, points, worst, snapped, polygons)
    return snapped, polygons


@kernel
def _locate_each(
    surface: Surface, locator: Locator, points: Points, worst: int, snapped: Points, polygons: Ints
) -> None:
    for row in range(len(points)):
        polygons[row], floor, _ = locate(surface, locator, load_row(points, row), worst)
        store_row(snapped, row, floor)


@inlined_helper
def locate(surface: Surface, locator: Locator, point: Vector, worst: int) -> tuple[int, Vector, bool]:
    """The polygon and the floor that a point snaps to, and whether that counts as reaching the point.

    Doors in a state past `worst` count as walls. With no floor at all it is NONE and the point itself.
    """
    x, y, z = point
    buckets = locator.buckets
    bucket = bucket_of(buckets, cell_of(buckets, x), cell_of(buckets, z))
    for entry in range(buckets.table[bucket], buckets.table[bucket + 1]):
        polygon = buckets.table[entry]
        box = locator.bounds[polygon]
        if (box.low_x < x) & (x < box.high_x) & (box.low_z < z) & (z < box.high_z) and _is_well_inside(
            surface, polygon, x, z
        ):
            height = height_at(surface, polygon, x, z)
            if abs(y - height) <= locator.max_climb and area_of(surface, polygon).state <= worst:
                return polygon, (x, height, z), True
    return _locate_off_floor(surface, locator, point, worst)


@inlined_helper
def _is_well_inside(surface: Surface, polygon: int, x: float, z: float) -> bool:
    """False on the rim, where a polygon a step higher or lower may be nearer."""
    first, is_inside = surface.polygons[polygon].first_edge, True
    for index in range(first, first + surface.polygons[polygon].edge_count):
        is_inside &= side_of(surface.edges[index], x, z) > 1e-5
    return is_inside


@helper
def _locate_off_floor(
    surface: Surface, locator: Locator, point: Vector, worst: int
) -> tuple[int, Vector, bool]:
    polygon, floor = nearest_floor(surface, locator, point, worst, locator.everywhere, ANY_STOREY)
    if polygon == NONE:
        return polygon, floor, False
    gap = flat_distance(point, floor)
    if 0 < gap < _detour(locator) and _is_hidden(surface, locator, point, floor, worst):
        other, other_floor = nearest_floor(surface, locator, point, worst, locator.everywhere, floor[1])
        if other == NONE:  # the point is inside something
            return polygon, floor, False
        polygon, floor, gap = other, other_floor, flat_distance(point, other_floor)
    is_level = -_SUNK <= point[1] - floor[1] <= locator.agent_height + locator.max_climb
    return polygon, floor, is_level and gap <= locator.reach


@helper
def nearest_floor(
    surface: Surface, locator: Locator, point: Vector, worst: int, allowed: Bools, storey: float
) -> tuple[int, Vector]:
    """The nearest spot in the allowed polygons, sought in ever wider squares.

    With a finite `storey`, only floor nearby and at about that height counts, and none behind a wall.
    """
    x, y, z = point
    buckets, is_local = locator.buckets, storey != ANY_STOREY
    found, found_floor = NONE, point
    radius = _detour(locator) if is_local else _FIRST_RADIUS
    while True:
        column, row = cell_of(buckets, x - radius), cell_of(buckets, z - radius)
        columns, rows = cell_of(buckets, x + radius) - column + 1, cell_of(buckets, z + radius) - row + 1
        least, first, end = radius**2, 0, len(allowed)
        is_whole = columns * rows * 8 > len(allowed) + 64  # then going through every polygon is quicker
        if is_whole and not is_local:
            least = math.inf
        for cell in range(1 if is_whole else columns * rows):
            if not is_whole:
                bucket = bucket_of(buckets, column + cell % columns, row + cell // columns)
                first, end = buckets.table[bucket], buckets.table[bucket + 1]
            for entry in range(first, end):
                polygon = entry if is_whole else buckets.table[entry]
                gap = _gap_squared(locator.bounds[polygon], x, z)
                if gap >= least or not allowed[polygon]:
                    continue
                low, high = surface.polygons[polygon].low, surface.polygons[polygon].high
                if gap + _height_gap(locator, y - min(max(y, low), high)) ** 2 >= least:
                    continue
                floor = nearest_in(surface, polygon, x, z)
                gap = (floor[0] - x) ** 2 + (floor[2] - z) ** 2 + _height_gap(locator, y - floor[1]) ** 2
                if gap >= least or area_of(surface, polygon).state > worst:
                    continue
                if not is_local or (
                    min(abs(floor[1] - storey), abs(floor[1] - y)) <= locator.max_climb
                    and not _is_hidden(surface, locator, point, floor, worst)
                ):
                    found, found_floor, least = polygon, floor, gap
        if found != NONE or is_whole or is_local:
            return found, found_floor
        radius *= 2.5


@inlined_helper
def _detour(locator: Locator) -> float:
    """How far a point is moved to keep it on its own side of a wall."""
    return 4 * locator.reach


@inlined_helper
def _height_gap(locator: Locator, above_floor: float) -> float:
    """How far a floor seems. Things stand on floors, so one beneath seems near and one overhead far."""
    if above_floor >= 0:
        return 0.3 * above_floor + 0.9 * max(above_floor - locator.agent_height, 0.0)
    return -above_floor + (_SUNK if -above_floor > locator.max_climb else 0.0)


@inlined_helper
def _gap_squared(bounds: Bounds, x: float, z: float) -> float:
    return (
        max(bounds.low_x - x, x - bounds.high_x, 0.0) ** 2
        + max(bounds.low_z - z, z - bounds.high_z, 0.0) ** 2
    )


@inlined_helper
def nearest_in(surface: Surface, polygon: int, x: float, z: float) -> Vector:
    first = surface.polygons[polygon].first_edge
    near_x, near_z, least = x, z, math.inf
    for index in range(first, first + surface.polygons[polygon].edge_count):
        if is_beyond(surface.edges[index], x, z):
            edge_x, edge_z = nearest_on_edge(surface.edges[index], x, z)
            gap = (edge_x - x) ** 2 + (edge_z - z) ** 2
            if gap < least:
                near_x, near_z, least = edge_x, edge_z, gap
    return near_x, height_at(surface, polygon, near_x, near_z), near_z


@helper
def _is_hidden(surface: Surface, locator: Locator, point: Vector, floor: Vector, worst: int) -> bool:
    start = point[0], floor[1] + locator.knee, point[2]
    return is_walled_off(locator.walls, surface.areas, worst, start, floor[0], floor[2])
