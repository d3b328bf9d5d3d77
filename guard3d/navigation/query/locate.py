"""The nearest floor to a point: Detour's `findNearestPoly`.

Unlike Detour it has no search box, prefers floor below to floor above, and never snaps through a wall.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints, Points, Vector
from guard3d.geometry.bits import lowest_bit
from guard3d.geometry.vectors import flat_distance, load_row, store_row
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.polygons import (
    NONE,
    OBSTACLE,
    STRIPS,
    Bounds,
    PolygonNode,
    Tile,
    Wall,
    find_tile,
    side_of,
)
from guard3d.navigation.query.raycast import is_beyond, nearest_on_edge
from guard3d.navigation.query.walls import meets_wall
from guard3d.navigation.surface import Surface, area_of, height_at

_FIRST_RADIUS = 0.6  # metres; enough for a point beside a wall, or at head height
_SUNK = 1.0  # metres; a point this far under a floor may still mean that floor
_KNEE = 0.15  # metres above the highest step: the height at which walls are felt for
ANY_STOREY, ANY_REGION, NO_BUDGET = math.inf, -1, 1 << 60


class Locator(NamedTuple):
    bounds: Array[Bounds]  # of each polygon
    nodes: Array[PolygonNode]  # the same
    tiles: Array[Tile]
    buckets: Ints  # a hash table of tiles
    walls: Array[Wall]
    tiles_per_metre: float
    max_climb: float
    agent_height: float
    reach: float  # the farthest that a point on real floor lies from the mesh, which keeps off walls
    is_escaping: bool  # the point is under an obstacle, so it may go through those but not on top of them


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
    column, row = (
        math.floor(x * locator.tiles_per_metre * STRIPS),
        math.floor(z * locator.tiles_per_metre * STRIPS),
    )
    index = find_tile(locator.tiles, locator.buckets, row // STRIPS, column // STRIPS)
    if index != NONE:
        tile = locator.tiles[index]
        near = tile.in_column[column % STRIPS] & tile.in_row[row % STRIPS]
        while near:
            polygon = tile.first_polygon + lowest_bit(near)
            near &= near - 1
            while polygon < tile.first_polygon + tile.polygon_count:
                shape = surface.polygons[polygon]
                is_on_storey = (shape.low - locator.max_climb <= y) & (y <= shape.high + locator.max_climb)
                if is_on_storey and _is_well_inside(surface, polygon, x, z):
                    height = height_at(surface, polygon, x, z)
                    if abs(y - height) <= locator.max_climb and surface.areas[shape.area].state <= worst:
                        return polygon, (x, height, z), True
                polygon += 64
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
    polygon, floor, _ = nearest_floor(
        surface, locator, point, worst, ANY_STOREY, locator.buckets, ANY_REGION, NO_BUDGET
    )
    if polygon == NONE:
        return polygon, floor, False
    if 0 < flat_distance(point, floor) < _detour(locator) and _is_hidden(
        surface, locator, point, floor, worst
    ):
        other, other_floor, _ = nearest_floor(
            surface, locator, point, worst, floor[1], locator.buckets, ANY_REGION, NO_BUDGET
        )
        if other == NONE:  # the point is inside something
            return polygon, floor, False
        polygon, floor = other, other_floor
    is_level = -_SUNK <= point[1] - floor[1] <= locator.agent_height + locator.max_climb
    return polygon, floor, is_level and flat_distance(point, floor) <= locator.reach


@helper
def nearest_floor(
    surface: Surface,
    locator: Locator,
    point: Vector,
    worst: int,
    storey: float,
    regions: Ints,
    region_count: int,
    budget: int,
) -> tuple[int, Vector, int]:
    """The nearest floor in the listed regions, sought in ever wider squares, and the polygons looked at.

    With a finite `storey`, only floor nearby and at about that height counts, and none behind a wall. Past
    `budget` polygons it gives the nearest so far, or NONE.
    """
    x, y, z = point
    is_local, found, found_floor, work, scale = storey != ANY_STOREY, NONE, point, 0, locator.tiles_per_metre
    radius, highest = (
        _detour(locator) if is_local else _FIRST_RADIUS,
        y + locator.max_climb if locator.is_escaping else math.inf,
    )
    while True:
        column, row = math.floor((x - radius) * scale), math.floor((z - radius) * scale)
        columns, rows = (
            math.floor((x + radius) * scale) - column + 1,
            math.floor((z + radius) * scale) - row + 1,
        )
        is_whole = columns * rows > len(locator.tiles) + 8  # then going through every tile is quicker
        least = math.inf if is_whole and not is_local else radius**2
        for place in range(len(locator.tiles) if is_whole else columns * rows):
            index = (
                place
                if is_whole
                else find_tile(
                    locator.tiles, locator.buckets, row + place // columns, column + place % columns
                )
            )
            if work > budget:
                return found, found_floor, work
            if index == NONE:
                work += 1
                continue
            tile = locator.tiles[index]
            work += tile.polygon_count + 1
            for polygon in range(tile.first_polygon, tile.first_polygon + tile.polygon_count):
                gap, shape = _gap_squared(locator.bounds[polygon], x, z), surface.polygons[polygon]
                if gap >= least or not (
                    region_count == ANY_REGION or is_listed(locator.nodes[polygon], regions, region_count)
                ):
                    continue
                if (
                    gap + _height_gap(locator, y - min(max(y, shape.low), shape.high)) ** 2 >= least
                    or shape.low > highest
                ):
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
            return found, found_floor, work
        radius *= 2.5


@helper
def is_listed(node: PolygonNode, regions: Ints, count: int) -> bool:
    for place in range(count):
        if regions[place] == node.region:
            return True
    return False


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


@helper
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
    """Whether the level line from a point to some floor meets a wall, an obstacle or a door past `worst`."""
    y, scale = floor[1] + locator.max_climb + _KNEE, locator.tiles_per_metre
    west, east, north, south = (
        min(point[0], floor[0]),
        max(point[0], floor[0]),
        min(point[2], floor[2]),
        max(point[2], floor[2]),
    )
    for row in range(math.floor(north * scale), math.floor(south * scale) + 1):
        for column in range(math.floor(west * scale), math.floor(east * scale) + 1):
            index = find_tile(locator.tiles, locator.buckets, row, column)
            first, end = (
                locator.tiles[index].first_wall,
                locator.tiles[index].first_wall + locator.tiles[index].wall_count,
            )
            while index != NONE and first < end:
                low, high, count = locator.walls[first].a, locator.walls[first].b, locator.walls[first].area
                is_near = (
                    (low[1] <= y)
                    & (y <= high[1])
                    & (low[0] <= east)
                    & (west <= high[0])
                    & (low[2] <= south)
                    & (north <= high[2])
                )
                for place in range(first + 1, first + 1 + count * is_near):
                    wall = locator.walls[place]
                    is_there = (
                        surface.areas[wall.area].state > worst
                        if wall.area >= 0
                        else not (locator.is_escaping and wall.area == OBSTACLE)
                    )
                    if is_there and meets_wall(
                        wall, (point[0], y, point[2]), floor[0] - point[0], floor[2] - point[2]
                    ):
                        return True
                first += count + 1
    return False
