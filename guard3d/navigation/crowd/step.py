"""One step of the crowd."""

from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.kernels import kernel
from guard3d.navigation.crowd.avoidance import avoid_neighbours
from guard3d.navigation.crowd.goals import update_goals
from guard3d.navigation.crowd.motion import move_bodies
from guard3d.navigation.crowd.neighbours import find_neighbours
from guard3d.navigation.crowd.progress import update_progress
from guard3d.navigation.crowd.separation import separate_agents
from guard3d.navigation.crowd.state import Agent, CrowdParams, DoorUse, GridEntry, LinkUse, NeighbourList
from guard3d.navigation.crowd.steering import follow_paths
from guard3d.navigation.crowd.turning import turn_bodies
from guard3d.navigation.polygons import Edge, Facet, Polygon
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.surface import AreaRecord, Surface

WANTS_PATHS = -1  # in place of a count: nothing has moved, so plan, and call again with `has_planned`


@kernel
def step_crowd(
    bodies: Array[Body],
    agents: Array[Agent],
    corridors: Array2D[Step],
    params_array: Array[CrowdParams],
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: NeighbourList,
    reports: Ints,
    doors: Array[DoorUse],
    members: Ints,
    link_uses: Array[LinkUse],
    links: Array[LinkRecord],
    polygons: Array[Polygon],
    edges: Array[Edge],
    heights: Array[Facet],
    areas: Array[AreaRecord],
    is_first: bool,
    has_planned: bool,
) -> int:
    """Move `members`, who are the agents of one size. Returns the number of agents in `reports`.

    Planning is a kernel apart, so that the usual step is one call with no search tables to pass.
    """
    params, surface = params_array[0], Surface(polygons, edges, heights, areas)
    if is_first and not has_planned:
        params.step += 1
        params.time = params.step * params.dt
        find_neighbours(agents, cells, occupants, nearest, params)
    if not has_planned and update_goals(members, bodies, agents, corridors, params):
        return WANTS_PATHS
    follow_paths(members, bodies, agents, corridors, surface, links, link_uses, params)
    avoid_neighbours(members, bodies, agents, params)
    separate_agents(members, bodies, agents, params)
    move_bodies(members, bodies, agents, corridors, surface, doors, params)
    turn_bodies(members, bodies, agents, params.dt)
    return update_progress(members, bodies, agents, reports, params)
