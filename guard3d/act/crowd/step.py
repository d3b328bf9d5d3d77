"""One step of the crowd."""

from guard3d.act.crowd.dodging import dodge_neighbours
from guard3d.act.crowd.following import follow_paths
from guard3d.act.crowd.goals import notice_goals
from guard3d.act.crowd.motion import move_bodies, turn_bodies
from guard3d.act.crowd.neighbours import find_neighbours
from guard3d.act.crowd.progress import judge_progress
from guard3d.act.crowd.state import Agent, CrowdParams, GridEntry, LinkUse, Neighbour
from guard3d.act.crowd.tangles import weigh_tangles
from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.kernels import unchecked_kernel
from guard3d.navigation.corridor import Step
from guard3d.navigation.links import LinkRecord
from guard3d.navigation.polygons import Edge, Facet, Polygon
from guard3d.navigation.surface import Surface, Zone

WANTS_PATHS = -1  # in place of a count: nothing has moved, so plan, and call again with `has_planned`


@unchecked_kernel
def step_crowd(
    bodies: Array[Body],
    walkers: Array[Agent],
    corridors: Array2D[Step],
    commons: Array[CrowdParams],
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: Array[Neighbour],
    news: Ints,
    link_uses: Array[LinkUse],
    links: Array[LinkRecord],
    polygons: Array[Polygon],
    edges: Array[Edge],
    heights: Array[Facet],
    zones: Array[Zone],
    has_planned: bool,
) -> int:
    """Returns the number of bodies in `news`.

    Planning is a kernel apart, so that the usual step is one call with no search tables to pass.
    """
    common, surface = commons[0], Surface(polygons, edges, heights, zones)
    if not has_planned and notice_goals(bodies, walkers, corridors, common):
        return WANTS_PATHS
    find_neighbours(walkers, cells, occupants, nearest, common)
    follow_paths(bodies, walkers, corridors, surface, links, link_uses, common)
    dodge_neighbours(bodies, walkers, common)
    weigh_tangles(bodies, walkers, common)
    move_bodies(bodies, walkers, corridors, surface, common)
    turn_bodies(bodies, walkers, common.dt)
    count = judge_progress(bodies, walkers, news, common)
    common.step += 1
    common.time = common.step * common.dt
    return count
