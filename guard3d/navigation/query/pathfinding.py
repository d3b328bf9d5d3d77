"""The steps of finding a path: reachability, a raycast for the straight line, A*, then the funnel."""

import math

from guard3d.arrays import Array, Vector
from guard3d.geometry.vectors import flat_distance, load
from guard3d.kernels import inlined_helper
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.astar import TO_GOAL, Scratch, SearchQuery, build_corridor, search, start_label
from guard3d.navigation.query.corridor import Corner, Step, link_of, walk_end
from guard3d.navigation.query.corridor_optimisation import shortcut_corner
from guard3d.navigation.query.funnel import next_corner
from guard3d.navigation.query.funnel_cost import length
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.heuristic import prepare_heuristic
from guard3d.navigation.query.locate import (
    ANY_STOREY,
    NO_BUDGET,
    Locator,
    is_listed,
    nearest_floor,
    nearest_in,
)
from guard3d.navigation.query.raycast import exit_edge
from guard3d.navigation.query.regions import list_reachable
from guard3d.navigation.surface import CLOSED, LOCKED, Surface, area_of

# Work is counted in nodes expanded. One takes as long as marking or walking through this many polygons.
_POLYGONS_PER_WORK, _STEPS_PER_WORK = 16, 2
_LEAST_WORK = 16  # whatever the budget, a search gets somewhere


@inlined_helper
def find_corridor(
    surface: Surface,
    locator: Locator,
    graph: Graph,
    scratch: Scratch,
    start_polygon: int,
    start: Vector,
    goal_polygon: int,
    goal: Vector,
    budget: int,
) -> tuple[int, Vector, bool, int]:
    """Fill `scratch.corridor` and `scratch.corners`. Gives the steps, the end, whether that is the goal,
    and the work done, in nodes expanded. With no way to the goal, the end is the nearest place with one.

    After about `budget` work it ends at the most promising place so far, and sets `is_cut_short` in the
    result.
    """
    end_polygon, end, work, result = goal_polygon, goal, 1, scratch.found[0]
    if graph.polygons[start_polygon].region != graph.polygons[goal_polygon].region:
        regions = list_reachable(graph, surface.areas, start_polygon, scratch.regions)
        work += regions * len(graph.links) // _POLYGONS_PER_WORK
        if not is_listed(graph.polygons[goal_polygon], scratch.regions, regions):
            most = min(budget, NO_BUDGET // _POLYGONS_PER_WORK) // 2 * _POLYGONS_PER_WORK
            end_polygon, end, seen = nearest_floor(
                surface, locator, goal, CLOSED, ANY_STOREY, scratch.regions, regions, most
            )
            work += seen // _POLYGONS_PER_WORK

    count, rate = _walk_straight(surface, scratch.corridor, start_polygon, start, end_polygon, end)
    distance, result.labels, result.is_cut_short = flat_distance(start, end), 0, False
    work += count // _STEPS_PER_WORK
    if rate > graph.least_cost:
        start_label(scratch.labels[0], start_polygon, (start[0], start[2]), 0.0)
        prepare_heuristic(
            graph, surface.areas, (start[0], start[2]), end_polygon, (end[0], end[2]), result.heuristic
        )
        query = SearchQuery(
            TO_GOAL, end_polygon, (end[0], end[2]), 0.0, 0.0, max(budget - work, _LEAST_WORK) * 3 // 2
        )
        arrival = search(surface.areas, graph, scratch, 1, query)
        work += result.labels * 2 // 3  # a node expanded labels about one and a half
        if count == 0 or (arrival > 0 and scratch.labels[arrival].cost < rate * distance):
            if arrival == NONE:
                arrival, end_polygon = _most_promising(scratch), NONE
                end = nearest_in(surface, scratch.labels[arrival].polygon, goal[0], goal[2])
            count = _find_corners(
                surface, graph, scratch, build_corridor(graph, scratch, arrival), start, end
            )
            return count, end, end_polygon == goal_polygon, work
    _add_corner(scratch.corners, 0, end[0], end[2], count - 1, distance)
    result.corners, result.length, result.is_cut_short = 1, distance, False
    return count, end, end_polygon == goal_polygon, work


@inlined_helper
def _most_promising(scratch: Scratch) -> int:
    """The label that seems to have the least way left to go."""
    best = 0
    for index in range(1, scratch.found[0].labels):
        best = index if best == 0 or scratch.labels[index].estimate < scratch.labels[best].estimate else best
    return best


@inlined_helper
def _walk_straight(
    surface: Surface, corridor: Array[Step], polygon: int, start: Vector, end_polygon: int, end: Vector
) -> tuple[int, float]:
    """Write the corridor of the straight line, and give its length and mean cost a metre.

    (0, inf) if blocked.
    """
    rate, entered = 1.0, 0.0
    for row in range(len(surface.polygons)):
        area, exit, left = area_of(surface, polygon), NONE, 1.0
        if polygon != end_polygon:
            exit, left = exit_edge(surface, polygon, start[0], start[2], end[0], end[2])
        if area.state == LOCKED or (
            polygon != end_polygon and (exit == NONE or surface.edges[exit].neighbour == NONE)
        ):
            break
        corridor[row].polygon, corridor[row].exit = polygon, exit
        rate, entered = rate + (area.cost - 1) * (left - entered), left
        if polygon == end_polygon:
            return row + 1, rate
        polygon = surface.edges[exit].neighbour
    return 0, math.inf


@inlined_helper
def _find_corners(
    surface: Surface, graph: Graph, scratch: Scratch, count: int, start: Vector, end: Vector
) -> int:
    """Fill `scratch.corners`, shortening the corridor where it bends in open floor. Gives its new length."""
    corridor, corners = scratch.corridor, scratch.corners
    found, walk_first, first_row = 0, 0, 0
    shortcuts_left, needs_check = 2 * count + 16, False
    last = walk_end(corridor, 0, count)
    while True:
        target = end
        if last < count - 1:
            target = load(graph.links[link_of(corridor[last].exit)].start)
        row, apex = first_row, start
        if found > walk_first:
            row, apex = corners[found - 1].row, (corners[found - 1].x, 0.0, corners[found - 1].z)
        x, z, next_row = next_corner(surface.edges, corridor, row, last, apex, target)

        # A shortcut can move the corners before it: step back until one stays where it was.
        if needs_check and found > walk_first and (x != corners[found].x or z != corners[found].z):
            found -= 1
            continue
        needs_check = False
        if next_row != NONE and shortcuts_left:
            is_shortened, growth = shortcut_corner(surface, corridor, count, row, next_row, (x, z))
            if is_shortened:
                count, last, shortcuts_left = count + growth, last + growth, shortcuts_left - 1
                if found > walk_first:
                    found, needs_check = found - 1, True
                continue

        stride = length((apex[0], apex[2]), (x, z))
        found = _add_corner(corners, found, x, z, last if next_row == NONE else next_row, stride)
        if next_row == NONE:
            if last == count - 1:
                scratch.found[0].corners, scratch.found[0].length = found, corners[found - 1].distance
                return count
            link = graph.links[link_of(corridor[last].exit)]
            start, first_row = load(link.end), last + 1
            found = walk_first = _add_corner(corners, found, start[0], start[2], first_row, link.length)
            last = walk_end(corridor, first_row, count)


@inlined_helper
def _add_corner(corners: Array[Corner], count: int, x: float, z: float, row: int, stride: float) -> int:
    corners[count].distance = stride + (corners[count - 1].distance if count else 0.0)
    corners[count].x, corners[count].z, corners[count].row = x, z, row
    return count + 1
