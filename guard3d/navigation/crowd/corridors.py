"""Path corridors, as Detour's `dtPathCorridor`: kept joined to agents that are pushed, and across rebakes."""

from guard3d.arrays import Array, Array2D, Ints
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.crowd.goals import lose_path
from guard3d.navigation.crowd.state import BETTER_PATH, Agent
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.surface import LOCKED, Surface, area_of, is_unchanged

ROWS_AHEAD = 8  # no step takes an agent farther along its corridor


@helper
def rejoin_corridor(agent: Agent, corridor: Array[Step], surface: Surface) -> None:
    """Find the agent's new polygon in its corridor, or else put it in front of a row that it borders."""
    agent.needs_corner = True
    last = min(agent.row + ROWS_AHEAD, agent.stop_row)
    for row in range(agent.row, last + 1):
        if corridor[row].polygon == agent.polygon:
            agent.row = row
            return
    for row in range(last, max(agent.row, 1) - 1, -1):
        way_in = _edge_between(surface, agent.polygon, corridor[row].polygon)
        if way_in != NONE:
            agent.row = row - 1
            corridor[row - 1].polygon, corridor[row - 1].exit = agent.polygon, way_in
            return
    lose_path(agent)


@helper
def _edge_between(surface: Surface, polygon: int, neighbour: int) -> int:
    first = surface.polygons[polygon].first_edge
    for edge in range(first, first + surface.polygons[polygon].edge_count):
        if surface.edges[edge].neighbour == neighbour:
            return edge
    return NONE


@kernel
def renumber_corridors(
    members: Ints, agents: Array[Agent], corridors: Array2D[Step], surface: Surface, stamp: int
) -> None:
    """Renumber the corridors after a change. An agent keeps walking one that is whole while it plans anew."""
    for index in members:
        agent = agents[index]
        if agent.has_path and not _renumber(agent, corridors[index], surface, stamp):
            lose_path(agent)
        elif agent.has_goal and not (agent.is_settled and agent.reaches_goal):
            agent.request = max(agent.request, BETTER_PATH)


@helper
def _renumber(agent: Agent, corridor: Array[Step], surface: Surface, stamp: int) -> bool:
    if agent.stop_row != agent.row_count - 1:  # links are numbered anew too
        return False
    for row in range(agent.row, agent.row_count):
        polygon = corridor[row].polygon
        if not is_unchanged(surface, polygon, stamp) or area_of(surface, polygon).state == LOCKED:
            return False
        if row > agent.row and not _leads_to(surface, corridor[row - 1], polygon):
            corridor[row - 1].exit = _edge_between(surface, corridor[row - 1].polygon, polygon)
            if corridor[row - 1].exit == NONE:
                return False
    return corridor[agent.row].polygon == agent.polygon


@inlined_helper
def _leads_to(surface: Surface, step: Step, polygon: int) -> bool:
    """Most edges keep their rows through a change."""
    if not 0 <= step.exit < len(surface.edges):
        return False
    return surface.edges[step.exit].polygon == step.polygon and surface.edges[step.exit].neighbour == polygon
