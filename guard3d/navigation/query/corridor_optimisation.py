"""Corridor optimisation: removing a bend round a vertex in open floor, where polygons merely meet.

Detour's `optimizePathVisibility` casts a ray for this. Here the corridor is led round the vertex's other
side, which needs no ray.
"""

from guard3d.arrays import Array
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.polygons import NONE, Edge
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.funnel import Point
from guard3d.navigation.query.raycast import edge_after
from guard3d.navigation.surface import LOCKED, Surface


@inlined_helper
def shortcut_corner(
    surface: Surface, corridor: Array[Step], count: int, earliest: int, row: int, corner: Point
) -> tuple[bool, int]:
    """If floor lies all round the corner before step `row`, lead the corridor round its other side.

    Gives whether it did, and how many steps that added.
    """
    edge = surface.edges[corridor[row - 1].exit]
    is_left = (edge.end_x == corner[0]) & (edge.end_z == corner[1])
    onward = edge_after(surface.polygons[corridor[row].polygon], edge.twin, -1 if is_left else 1)
    if surface.edges[onward].neighbour == NONE:  # most corners are a wall's, and most show it at once
        return False, 0
    return _reroute(surface, corridor, count, earliest, row, corner, is_left)


@helper
def _reroute(
    surface: Surface, corridor: Array[Step], count: int, earliest: int, row: int, corner: Point, is_left: bool
) -> tuple[bool, int]:
    edges = surface.edges
    first, last = row - 1, row
    while first > earliest and _touches(edges, corridor[first - 1].exit, is_left, corner):
        first -= 1
    while _touches(edges, corridor[last].exit, is_left, corner):
        last += 1
    begin, finish = corridor[first].polygon, corridor[last].polygon
    begin_area, finish_area = surface.polygons[begin].area, surface.polygons[finish].area
    dearest = min(surface.areas[begin_area].cost, surface.areas[finish_area].cost)

    # The new steps wait at the far end of the corridor until they are known to lead all the way round.
    polygon, entry, steps = begin, corridor[first].exit, 0
    while polygon != finish:
        exit = edge_after(surface.polygons[polygon], entry, 1 if is_left else -1)
        if edges[exit].neighbour == NONE or count + 2 * (steps + 1) > len(corridor):
            return False, 0
        steps += 1
        corridor[-steps].polygon, corridor[-steps].exit = polygon, exit
        polygon, entry = edges[exit].neighbour, edges[exit].twin
        area = surface.areas[surface.polygons[polygon].area]
        if polygon != finish and (area.cost > dearest or area.state == LOCKED):
            return False, 0

    growth = steps - (last - first)
    for moved in range(count - last):
        source = count - 1 - moved if growth > 0 else last + moved
        _copy_step(corridor, source, source + growth)
    for step in range(steps):
        _copy_step(corridor, len(corridor) - 1 - step, first + step)
    return True, growth


@inlined_helper
def _touches(edges: Array[Edge], exit: int, is_left: bool, corner: Point) -> bool:
    if exit < 0:
        return False
    edge = edges[exit]
    x, z = (edge.end_x, edge.end_z) if is_left else (edge.start_x, edge.start_z)
    return x == corner[0] and z == corner[1]


@inlined_helper
def _copy_step(corridor: Array[Step], source: int, target: int) -> None:
    corridor[target].polygon, corridor[target].exit = corridor[source].polygon, corridor[source].exit
