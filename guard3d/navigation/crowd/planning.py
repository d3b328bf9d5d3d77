"""The path request queue: served in turn, until the step's work budget is spent."""

from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.geometry.vectors import flat_distance, load, store, subtract
from guard3d.kernels import helper, kernel
from guard3d.navigation.crowd.state import (
    BETTER_PATH,
    CORRIDOR_ROWS,
    FIRST_PATH,
    NO_REQUEST,
    SPARE_ROWS,
    Agent,
)
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import Step, walk_end
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.locate import ANY_STOREY, NO_BUDGET, Locator, is_listed, locate, nearest_floor
from guard3d.navigation.query.pathfinding import Scratch, find_corridor
from guard3d.navigation.query.regions import list_reachable
from guard3d.navigation.surface import CLOSED, Surface

_WORK_PER_PATH = 10  # locating and copying, in search nodes
# A longer search stops, and the agent makes for the most promising place. That may be a dead end, so each of
# its searches may take some times longer than its last.
_MOST_WORK_A_PATH, _GROWTH = 8000, 3


@kernel
def plan_paths(
    members: Ints,
    bodies: Array[Body],
    agents: Array[Agent],
    corridors: Array2D[Step],
    next_in_line: Array[int],
    surface: Surface,
    locator: Locator,
    graph: Graph,
    scratch: Scratch,
    budget: int,
) -> int:
    """Serve agents with no path, then those that want a better one. Returns the work done, in search nodes.

    Each queue carries on from where it stopped and gets at least a quarter of the budget, so nobody starves.
    `next_in_line` is, for each kind of request, the place in `members` to serve next.
    """
    spent = 0
    for request in range(FIRST_PATH, BETTER_PATH - 1, -1):
        limit, place = max(budget, spent + budget // 4), next_in_line[request]
        for _ in range(len(members)):
            place = place if place < len(members) else 0
            if spent > limit:
                break
            index = members[place]
            if agents[index].request == request:
                spent += _plan(
                    bodies[index], agents[index], corridors[index], surface, locator, graph, scratch
                )
            place += 1
        next_in_line[request] = place
    return spent


@helper
def _plan(
    body: Body,
    agent: Agent,
    corridor: Array[Step],
    surface: Surface,
    locator: Locator,
    graph: Graph,
    scratch: Scratch,
) -> int:
    if agent.has_goal:
        # Room that was lacking round a goal may be found once the goal has moved on.
        agent.searched = max(agent.searched - flat_distance(load(agent.goal), load(body.goal)), 0.0)
        store(agent.goal, load(body.goal))
        agent.stop_distance = body.stop_distance
        if agent.request == BETTER_PATH or not agent.reaches_goal:
            agent.is_settled, agent.is_crowded_out = False, False
    start = load(agent.landing) if agent.is_on_link else load(body.position)
    goal_polygon, goal, is_near = locate(surface, locator, load(agent.goal), CLOSED)
    if body.must_return and _is_one_way(surface, graph, scratch, agent.polygon, goal_polygon):
        scratch.regions[0] = graph.polygons[agent.polygon].region
        goal_polygon, goal, _ = nearest_floor(
            surface, locator, goal, CLOSED, ANY_STOREY, scratch.regions, 1, NO_BUDGET
        )
        is_near = False
    budget = max(_MOST_WORK_A_PATH, _GROWTH * agent.search_work)
    count, end, reached, work = find_corridor(
        surface, locator, graph, scratch, agent.polygon, start, goal_polygon, goal, budget
    )
    agent.search_work = work
    body.is_cut_off = not (reached and is_near)
    store(body.shortfall, subtract(load(agent.goal), end))
    kept = min(count, CORRIDOR_ROWS - SPARE_ROWS)
    for row in range(kept):
        step = corridor[SPARE_ROWS + row]
        step.polygon, step.exit = scratch.corridor[row].polygon, scratch.corridor[row].exit
    if kept < count:  # any point of the last polygon will do, since it plans again before it gets there
        last = corridor[SPARE_ROWS + kept - 1]
        corner = surface.edges[surface.polygons[last.polygon].first_edge]
        last.exit, end = NONE, (corner.start_x, end[1], corner.start_z)
    store(agent.end, end)
    agent.row, agent.row_count = SPARE_ROWS, SPARE_ROWS + kept
    agent.stop_row = walk_end(corridor, agent.row, agent.row_count)
    agent.reaches_goal, agent.is_truncated = (
        reached and is_near,
        kept < count or scratch.found[0].is_cut_short,
    )
    agent.has_path, agent.needs_corner, agent.request = True, True, NO_REQUEST
    return work + _WORK_PER_PATH


@helper
def _is_one_way(surface: Surface, graph: Graph, scratch: Scratch, start: int, goal: int) -> bool:
    """Whether making for a goal might take it down a drop, with no way back."""
    if len(graph.links) == 0 or graph.polygons[start].region == graph.polygons[goal].region:
        return False
    for _ in range(2):  # there and back
        count = list_reachable(graph, surface.areas, start, scratch.regions)
        if not is_listed(graph.polygons[goal], scratch.regions, count):
            return True
        start, goal = goal, start
    return False
