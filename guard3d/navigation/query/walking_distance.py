"""Walking distances from one point to many, by Dijkstra's flood out to a limit."""

import math

from guard3d.arrays import Array, Floats, Points, Vector
from guard3d.geometry.vectors import distance_squared, flat_distance, load_row
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.astar import (
    WITHIN_LIMIT,
    Scratch,
    SearchQuery,
    build_corridor,
    enters_closed_door,
    find_label,
    funnel_of,
    search,
    start_label,
)
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.funnel import next_corner
from guard3d.navigation.query.funnel_cost import advance_funnel, length
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.locate import NO_BUDGET, Locator, locate
from guard3d.navigation.query.raycast import trace
from guard3d.navigation.surface import LOCKED, OPEN, Surface, area_of


@kernel
def measure_walking_distances(
    surface: Surface,
    locator: Locator,
    graph: Graph,
    scratch: Scratch,
    source: Vector,
    points: Points,
    limit: float,
    door_loss: float,
    distances: Floats,
) -> None:
    """Fill in the distances that are within the limit, and leave the rest as they are."""
    origin_polygon, origin, source_gap = _step_onto_floor(surface, locator, source)
    if origin_polygon == NONE:
        return
    has_searched = False
    for row in range(len(points)):
        point = load_row(points, row)
        straight = math.sqrt(distance_squared(source, point))
        if straight > limit:
            continue
        polygon, floor, gap = _step_onto_floor(surface, locator, point)
        reached, _, blocker = trace(surface, origin_polygon, origin, floor[0], floor[2], OPEN)
        walk = flat_distance(origin, floor)
        if reached != polygon or blocker != NONE:
            if not has_searched:
                start_label(scratch.labels[0], origin_polygon, (origin[0], origin[2]), 0.0)
                query = SearchQuery(WITHIN_LIMIT, NONE, (0.0, 0.0), limit, door_loss, NO_BUDGET)
                search(surface.areas, graph, scratch, 1, query)
                has_searched = True
            walk = _walk_to(surface, graph, scratch, origin, polygon, floor, door_loss)
        distance = max(source_gap + walk + gap, straight)
        if distance <= limit:
            distances[row] = distance


@helper
def _step_onto_floor(surface: Surface, locator: Locator, point: Vector) -> tuple[int, Vector, float]:
    """A point's polygon and floor, on its side of any closed door, and the gap if it is a long one."""
    polygon, floor, is_near = locate(surface, locator, point, LOCKED)
    if polygon != NONE and area_of(surface, polygon).state != OPEN:
        outside, outside_floor, is_outside = locate(surface, locator, point, OPEN)
        if is_outside:
            return outside, outside_floor, 0.0
    return polygon, floor, 0.0 if is_near else math.sqrt(distance_squared(point, floor))


@helper
def _walk_to(
    surface: Surface,
    graph: Graph,
    scratch: Scratch,
    origin: Vector,
    polygon: int,
    floor: Vector,
    door_loss: float,
) -> float:
    """A label's funnel forgets corners that lie behind others, so its cost only says which to measure."""
    least, point = math.inf, (floor[0], floor[2])
    for way in range(graph.polygons[polygon].first_portal, graph.polygons[polygon].end_portal):
        index = find_label(scratch, scratch.found[0].labels, graph.portals[way].node)
        while index != NONE:
            label = scratch.labels[index]
            if label.polygon == polygon:
                apex_cost, apex, _, _ = advance_funnel(
                    funnel_of(label), graph.portals[label.portal], point, point
                )
                if apex_cost + length(apex, point) < least:
                    steps = build_corridor(graph, scratch, index)
                    least = min(least, _measure(surface, scratch.corridor, steps, origin, floor, door_loss))
            index = label.rival
    return least


@inlined_helper
def _measure(
    surface: Surface, corridor: Array[Step], steps: int, start: Vector, end: Vector, door_loss: float
) -> float:
    total, row = 0.0, 0
    for step in range(1, steps):
        here, there = area_of(surface, corridor[step - 1].polygon), area_of(surface, corridor[step].polygon)
        total += door_loss * enters_closed_door(here, there)
    while row != NONE:
        x, z, row = next_corner(surface.edges, corridor, row, steps - 1, start, end)
        total, start = total + flat_distance(start, (x, 0.0, z)), (x, 0.0, z)
    return total
