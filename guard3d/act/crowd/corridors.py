"""Keeping each corridor joined to its body, as the body is pushed about and as the floor is rebaked."""

from guard3d.act.crowd.goals import lose_path
from guard3d.act.crowd.state import BETTER_PATH, Agent
from guard3d.arrays import Array, Array2D, Ints
from guard3d.kernels import helper, kernel
from guard3d.navigation.corridor import Step
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import LOCKED, Surface, zone_of

ROWS_AHEAD = 8  # no step takes a body farther along its corridor


@helper
def rejoin_corridor(walker: Agent, corridor: Array[Step], surface: Surface) -> None:
    """Find the body's new polygon in its corridor, or else put it in front of a row that it borders."""
    walker.needs_corner = True
    last = min(walker.row + ROWS_AHEAD, walker.stop_row)
    for row in range(walker.row, last + 1):
        if corridor[row].polygon == walker.polygon:
            walker.row = row
            return
    for row in range(last, max(walker.row, 1) - 1, -1):
        way_in = _edge_between(surface, walker.polygon, corridor[row].polygon)
        if way_in != NONE:
            walker.row = row - 1
            corridor[row - 1].polygon, corridor[row - 1].exit = walker.polygon, way_in
            return
    lose_path(walker)


@helper
def _edge_between(surface: Surface, polygon: int, neighbour: int) -> int:
    first = surface.polygons[polygon].first_edge
    for edge in range(first, first + surface.polygons[polygon].edge_count):
        if surface.edges[edge].neighbour == neighbour:
            return edge
    return NONE


@kernel
def mend_corridors(
    walkers: Array[Agent], corridors: Array2D[Step], surface: Surface, new_polygons: Ints
) -> None:
    """Renumber the corridors after a change. A body keeps walking one that is whole while it plans anew."""
    for index in range(len(walkers)):
        walker = walkers[index]
        if walker.has_path and not _mend(walker, corridors[index], surface, new_polygons):
            lose_path(walker)
        elif walker.has_goal and not (walker.is_settled and walker.reaches_goal):
            walker.request = max(walker.request, BETTER_PATH)


@helper
def _mend(walker: Agent, corridor: Array[Step], surface: Surface, new_polygons: Ints) -> bool:
    if walker.stop_row != walker.row_count - 1:  # links are numbered anew too
        return False
    for row in range(walker.row, walker.row_count):
        polygon = corridor[row].polygon = new_polygons[corridor[row].polygon]
        if polygon == NONE or zone_of(surface, polygon).state == LOCKED:
            return False
        if row > walker.row:
            corridor[row - 1].exit = _edge_between(surface, corridor[row - 1].polygon, polygon)
            if corridor[row - 1].exit == NONE:
                return False
    return corridor[walker.row].polygon == walker.polygon
