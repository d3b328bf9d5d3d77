"""Noticing new orders, and asking for a path when the old one no longer serves."""

from guard3d.act.crowd.ranks import rank_of_leg
from guard3d.act.crowd.state import BETTER_PATH, FIRST_PATH, NO_REQUEST, SPARE_ROWS, Agent, CrowdParams
from guard3d.arrays import Array, Array2D
from guard3d.body import Body
from guard3d.geometry.vectors import distance_squared, load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.corridor import Step
from guard3d.navigation.polygons import NONE

# How far a goal moves, as a share of the distance to it, before...
_DRIFT = 0.15  # ...the path is worth planning again
_JUMP = 0.7  # ...the old path is not worth walking
_CATCH_UP_STEPS = 128  # a smaller move is noticed within this many steps


@helper
def notice_goals(
    bodies: Array[Body], walkers: Array[Agent], corridors: Array2D[Step], common: CrowdParams
) -> bool:
    """Returns whether anybody wants a path."""
    wants_path = False
    for index in range(len(bodies)):
        body, walker = bodies[index], walkers[index]
        if body.has_goal:
            _notice_goal(body, walker, index, common)
        elif walker.has_goal or not (walker.has_path or walker.request):
            _come_to_rest(body, walker, corridors[index, SPARE_ROWS])
        wants_path |= walker.request != NO_REQUEST
    return wants_path


@inlined_helper
def _notice_goal(body: Body, walker: Agent, index: int, common: CrowdParams) -> None:
    goal = load(body.goal)
    moved = distance_squared(goal, load(walker.goal))
    if walker.has_goal and moved == 0 and body.stop_distance == walker.stop_distance:
        return
    distance = distance_squared(goal, load(body.position))
    if not walker.has_goal or moved > max(_JUMP**2 * distance, 1.0):
        walker.own_rank = rank_of_leg(common.step, index)
        walker.has_goal, walker.is_settled, walker.is_crowded_out = True, False, False
        walker.searched = 0.0
        lose_path(walker)
    elif (
        moved > _DRIFT**2 * distance
        or (walker.is_settled and not is_kept_off(walker))
        or body.stop_distance != walker.stop_distance
        or (common.step + index) % _CATCH_UP_STEPS == 0
    ):
        walker.request = max(walker.request, BETTER_PATH)


@inlined_helper
def _come_to_rest(body: Body, walker: Agent, row: Step) -> None:
    """Brake, and take the place where that ends as the spot to keep."""
    walker.has_goal, walker.has_path, walker.request = False, False, NO_REQUEST
    walker.is_settled, walker.is_crowded_out, walker.stop_distance = True, False, 0.0
    if walker.velocity == 0 and not walker.is_on_link:
        store(walker.goal, load(body.position))
        store(walker.end, load(body.position))
        row.polygon, row.exit = walker.polygon, NONE
        walker.row, walker.stop_row, walker.row_count = SPARE_ROWS, SPARE_ROWS, SPARE_ROWS + 1
        walker.has_path, walker.needs_corner, walker.is_cut_short = True, True, False


@inlined_helper
def is_kept_off(walker: Agent) -> bool:
    """Whether a settled body is so far short of its goal that a small move of it changes nothing."""
    return walker.is_crowded_out or (walker.stop_distance > 0 and not walker.reaches_goal)


@helper
def lose_path(walker: Agent) -> None:
    walker.has_path, walker.request = False, FIRST_PATH
