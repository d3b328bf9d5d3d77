"""One step of the crowd."""

from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.kernels import unchecked_kernel
from guard3d.navigation.crowd.avoidance import avoid_neighbours
from guard3d.navigation.crowd.goals import update_goals
from guard3d.navigation.crowd.motion import move_bodies, turn_bodies
from guard3d.navigation.crowd.neighbours import find_neighbours
from guard3d.navigation.crowd.progress import update_progress
from guard3d.navigation.crowd.separation import separate_agents
from guard3d.navigation.crowd.state import Agent, CrowdParams, GridEntry, LinkUse, Neighbour
from guard3d.navigation.crowd.steering import follow_paths
from guard3d.navigation.polygons import Edge, Facet, Polygon
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.surface import AreaRecord, Surface

WANTS_PATHS = -1  # in place of a count: nothing has moved, so plan, and call again with `has_planned`


@unchecked_kernel
def step_crowd(
    bodies: Array[Body],
    agents: Array[Agent],
    corridors: Array2D[Step],
    params_array: Array[CrowdParams],
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: Array[Neighbour],
    reports: Ints,
    link_uses: Array[LinkUse],
    links: Array[LinkRecord],
    polygons: Array[Polygon],
    edges: Array[Edge],
    heights: Array[Facet],
    areas: Array[AreaRecord],
    has_planned: bool,
) -> int:
    """Returns the number of agents in `reports`.

    Planning is a kernel apart, so that the usual step is one call with no search tables to pass.
    """
    params, surface = params_array[0], Surface(polygons, edges, heights, areas)
    if not has_planned and update_goals(bodies, agents, corridors, params):
        return WANTS_PATHS
    find_neighbours(agents, cells, occupants, nearest, params)
    follow_paths(bodies, agents, corridors, surface, links, link_uses, params)
    avoid_neighbours(bodies, agents, params)
    separate_agents(bodies, agents, params)
    move_bodies(bodies, agents, corridors, surface, params)
    turn_bodies(bodies, agents, params.dt)
    count = update_progress(bodies, agents, reports, params)
    params.step += 1
    params.time = params.step * params.dt
    return count
