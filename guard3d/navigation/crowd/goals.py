"""Noticing new orders, and asking for a path when the old one no longer serves."""

from guard3d.arrays import Array, Array2D, Ints
from guard3d.body import Body
from guard3d.geometry.vectors import ZERO, distance_squared, load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.crowd.priority import priority_of_leg
from guard3d.navigation.crowd.state import BETTER_PATH, FIRST_PATH, NO_REQUEST, SPARE_ROWS, Agent, CrowdParams
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import Step

# How far a goal moves, as a share of the distance to it, before...
_DRIFT = 0.15  # ...the path is worth planning again
_JUMP = 0.7  # ...the old path is not worth walking
_CATCH_UP_STEPS = 128  # a smaller move is noticed within this many steps


@helper
def update_goals(
    members: Ints, bodies: Array[Body], agents: Array[Agent], corridors: Array2D[Step], params: CrowdParams
) -> bool:
    """Returns whether anybody wants a path."""
    wants_path = False
    for index in members:
        body, agent = bodies[index], agents[index]
        if body.has_goal:
            _update_goal(body, agent, index, params)
        elif agent.has_goal or not (agent.has_path or agent.request):
            _come_to_rest(body, agent, corridors[index, SPARE_ROWS])
        wants_path |= agent.request != NO_REQUEST
    return wants_path


@inlined_helper
def _update_goal(body: Body, agent: Agent, index: int, params: CrowdParams) -> None:
    goal = load(body.goal)
    moved = distance_squared(goal, load(agent.goal))
    if agent.has_goal and moved == 0 and body.stop_distance == agent.stop_distance:
        return
    distance = distance_squared(goal, load(body.position))
    if not agent.has_goal or moved > max(_JUMP**2 * distance, 1.0):
        agent.own_priority = priority_of_leg(params.step, index)
        agent.has_goal, agent.is_settled, agent.is_crowded_out = True, False, False
        agent.searched, body.is_cut_off = 0.0, False
        store(body.shortfall, ZERO)
        lose_path(agent)
    elif (
        moved > _DRIFT**2 * distance
        or (agent.is_settled and not is_held_back(agent))
        or body.stop_distance != agent.stop_distance
        or (params.step + index) % _CATCH_UP_STEPS == 0
    ):
        agent.request = max(agent.request, BETTER_PATH)


@inlined_helper
def _come_to_rest(body: Body, agent: Agent, row: Step) -> None:
    """Brake, and take the place where that ends as the spot to keep."""
    agent.has_goal, agent.has_path, agent.request = False, False, NO_REQUEST
    agent.is_settled, agent.is_crowded_out, agent.stop_distance = True, False, 0.0
    if agent.velocity == 0 and not agent.is_on_link:
        store(agent.goal, load(body.position))
        store(agent.end, load(body.position))
        row.polygon, row.exit = agent.polygon, NONE
        agent.row, agent.stop_row, agent.row_count = SPARE_ROWS, SPARE_ROWS, SPARE_ROWS + 1
        agent.has_path, agent.needs_corner, agent.is_truncated = True, True, False


@inlined_helper
def is_held_back(agent: Agent) -> bool:
    """Whether a settled agent is so far short of its goal that a small move of it changes nothing."""
    return agent.is_crowded_out or (agent.stop_distance > 0 and not agent.reaches_goal)


@helper
def lose_path(agent: Agent) -> None:
    agent.has_path, agent.request = False, FIRST_PATH
