"""Sharing out a search: each guard takes the likeliest place near it that no other has taken."""

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Bools, IntRows, Ints, Points, Vector
from guard3d.body import Body
from guard3d.geometry.vectors import distance_squared, dot, load, load_row, store, subtract
from guard3d.kernels import inlined_helper, kernel
from guard3d.mind import LOOKED_ROUND, Go, Mind, holds
from guard3d.navigation.polygons import NONE
from guard3d.search.belief import Cell, heaviest, wipe

ELBOW_ROOM = 12.0  # metres; a place this near another searcher's is worth less, the nearer it is
EFFORT = (
    10.0  # steps that going anywhere is taken to cost, so that the very nearest place does not always win
)
BEHIND = 0.6  # what a place behind the guard is worth, so that it does not dither
# A guard that has come a long way, and is nearly there, goes on and looks round even if the place is empty.
FAR = 5.0
COMMITTED = 2.0
GOOD_ENOUGH = 2.0  # a guard looks no farther once nothing there could be this many times better
_PATCH = 9  # a place is judged with its eight neighbours


@kernel
def share_out(
    members: Ints,
    standing_on: Ints,
    minds: Array[Mind],
    duties: Array[ActionState],
    bodies: Array[Body],
    cells: Array[Cell],
    reached: Ints,
    points: Points,
    neighbours: IntRows,
    shut: Bools,
    run: float,
    queue: Ints,
    steps: Ints,
) -> bool:
    """Give a destination to each member that needs one. False if no likely place is left at all."""
    for member in range(len(members)):
        mind, duty = minds[members[member]], duties[members[member]]
        if duty.search_cell != NONE and mind.go == Go.SEARCH and holds(mind, LOOKED_ROUND):
            wipe(cells, duty.search_cell, neighbours, run)  # even if it could not see the place
            duty.search_cell = NONE
        wipe(cells, standing_on[member], neighbours, run)  # the cone misses the guard's own feet
    likeliest = heaviest(cells, reached)
    if cells[likeliest].weight == 0:
        return False

    for member in range(len(members)):
        guard = members[member]
        duty, body = duties[guard], bodies[guard]
        if minds[guard].go != Go.SEARCH or (duty.search_cell != NONE and is_worth_keeping(duty, body, cells)):
            continue
        duty.search_cell = NONE
        queue[0] = standing_on[member]
        cell = best_place(body, members, duties, cells, likeliest, points, neighbours, shut, queue, steps)
        store(duty.search_place, load_row(points, cell))
        duty.search_cell, duty.stopped_ticks = cell, 0
        duty.search_is_far = distance_squared(load(body.position), load(duty.search_place)) > FAR * FAR
    return True


@inlined_helper
def is_worth_keeping(duty: ActionState, body: Body, cells: Array[Cell]) -> bool:
    is_near = distance_squared(load(body.position), load(duty.search_place)) <= COMMITTED * COMMITTED
    return cells[duty.search_cell].weight > 0 or (is_near and duty.search_is_far)


@inlined_helper
def best_place(
    body: Body,
    members: Ints,
    duties: Array[ActionState],
    cells: Array[Cell],
    likeliest: int,
    points: Points,
    neighbours: IntRows,
    shut: Bools,
    queue: Ints,
    steps: Ints,
) -> int:
    """Walk outward from `queue[0]`, breadth first, until nothing farther could be much better.

    `steps` is all zero before and after; meanwhile it counts from 1.
    """
    best, best_worth, most = likeliest, 0.0, _PATCH * cells[likeliest].weight
    done, queued, steps[queue[0]] = 0, 1, 1
    while done < queued and most / (steps[queue[done]] + EFFORT) > best_worth * GOOD_ENOUGH:
        cell = queue[done]
        done += 1
        patch = cells[cell].weight
        for way in range(neighbours.shape[1]):
            neighbour = neighbours[cell, way]
            if neighbour == NONE:
                break
            if not shut[neighbour]:
                patch += cells[neighbour].weight
                if steps[neighbour] == 0 and queued < len(queue):
                    queue[queued], steps[neighbour] = neighbour, steps[cell] + 1
                    queued += 1
        worth = patch / (steps[cell] + EFFORT)
        if cells[cell].weight > 0 and worth > best_worth:
            worth *= appeal(load_row(points, cell), body, members, duties)
            if worth > best_worth:
                best, best_worth = cell, worth
    for place in range(queued):
        steps[queue[place]] = 0
    return best


@inlined_helper
def appeal(place: Vector, body: Body, members: Ints, duties: Array[ActionState]) -> float:
    """From 0 to 1: less for a place behind the guard, or near where another is going."""
    nearest = ELBOW_ROOM * ELBOW_ROOM
    for member in range(len(members)):
        if duties[members[member]].search_cell != NONE:
            nearest = min(nearest, distance_squared(place, load(duties[members[member]].search_place)))
    is_ahead = dot(load(body.facing), subtract(place, load(body.position))) >= 0
    return nearest / (ELBOW_ROOM * ELBOW_ROOM) * (1.0 if is_ahead else BEHIND)
