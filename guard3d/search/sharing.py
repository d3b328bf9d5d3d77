"""Sharing out a search: each guard takes the likeliest place near it that no other has taken."""

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Ints, Vector
from guard3d.body import Body
from guard3d.geometry.vectors import distance_squared, dot, load, load_row, store, store_row, subtract
from guard3d.kernels import helper, inlined_helper
from guard3d.mind import Mind
from guard3d.navigation.polygons import NONE
from guard3d.search.belief import CELLS_PER_WORK, MOST_CLAIMS, Cell, Party
from guard3d.search.samples import Floor, is_shut

ELBOW_ROOM = 12.0  # metres; a place this near another searcher's is worth less, the nearer it is
EFFORT = 10.0  # steps that going anywhere is taken to cost, so that the nearest place does not always win
BEHIND = 0.6  # what a place behind the guard is worth, so that it does not dither
# A guard that has come a long way, and is nearly there, goes on and looks round even if the place is empty.
FAR = 5.0
COMMITTED = 2.0
GOOD_ENOUGH = 2.0  # a guard looks no farther once nothing there could be this many times better
TAKEN_FOR = 8.0  # seconds
_PATCH = 9  # a place is judged with its eight neighbours


@inlined_helper
def is_worth_keeping(action: ActionState, body: Body, cells: Array[Cell]) -> bool:
    is_near = distance_squared(load(body.position), load(action.search_place)) <= COMMITTED * COMMITTED
    return cells[action.search_cell].weight > 0 or (is_near and action.search_is_far)


@helper
def send(
    party: Party,
    cells: Array[Cell],
    floor: Floor,
    mind: Mind,
    action: ActionState,
    body: Body,
    queue: Ints,
    tick: int,
    tick_rate: float,
) -> None:
    """Give a guard a destination. `queue[0]` is the sample that it stands on, or NONE."""
    likeliest, most = (int(mind.id) * 7919 + tick) % len(cells), 0.0  # with all taken, it looks anywhere
    for index in range(len(cells)):
        if cells[index].weight > most and cells[index].taken_until <= tick:
            likeliest, most = index, cells[index].weight
    floor.tally[0].work -= len(cells) // CELLS_PER_WORK
    claim = party.claim_count % MOST_CLAIMS
    for index in range(MOST_CLAIMS):
        if party.claimants[index] == mind.id:
            claim = index
    party.claim_count += party.claimants[claim] != mind.id
    party.claimants[claim] = 0
    best = likeliest
    if queue[0] != NONE and most > 0:
        best = _best_place(party, cells, floor, body, likeliest, queue, tick)
    place = load(cells[best].point)
    party.claimants[claim], cells[best].taken_until = mind.id, tick + int(TAKEN_FOR * tick_rate)
    store_row(party.claims, claim, place)
    store(action.search_place, place)
    action.search_cell, action.stopped_ticks = best, 0
    action.search_is_far = distance_squared(load(body.position), place) > FAR * FAR


@inlined_helper
def _best_place(
    party: Party, cells: Array[Cell], floor: Floor, body: Body, likeliest: int, queue: Ints, tick: int
) -> int:
    """Walk outward from `queue[0]`, breadth first, until nothing farther could be much better."""
    samples, best, best_worth, most = floor.samples, likeliest, 0.0, _PATCH * cells[likeliest].weight
    done, queued, samples[queue[0]].steps = 0, 1, 1
    while done < queued and most / (samples[queue[done]].steps + EFFORT) > best_worth * GOOD_ENOUGH:
        sample = samples[queue[done]]
        done += 1
        weight = patch = 0.0 if sample.cell == NONE else cells[sample.cell].weight
        for way in range(sample.walk_count):
            neighbour = samples[sample.neighbours[way]]
            if not is_shut(floor, sample.neighbours[way]):
                patch += 0.0 if neighbour.cell == NONE else cells[neighbour.cell].weight
                if neighbour.steps == 0 and queued < len(queue):
                    queue[queued], neighbour.steps = sample.neighbours[way], sample.steps + 1
                    queued += 1
        worth = patch / (sample.steps + EFFORT)
        if weight > 0 and worth > best_worth and cells[sample.cell].taken_until <= tick:
            worth *= _appeal(party, load(sample.point), body)
            if worth > best_worth:
                best, best_worth = sample.cell, worth
    for place in range(queued):
        samples[queue[place]].steps = 0
    floor.tally[0].work -= done // 2
    return best


@inlined_helper
def _appeal(party: Party, place: Vector, body: Body) -> float:
    """From 0 to 1: less for a place behind the guard, or near where another is going."""
    nearest = ELBOW_ROOM * ELBOW_ROOM
    for claim in range(MOST_CLAIMS):
        if party.claimants[claim] != 0:
            nearest = min(nearest, distance_squared(place, load_row(party.claims, claim)))
    is_ahead = dot(load(body.facing), subtract(place, load(body.position))) >= 0
    return nearest / (ELBOW_ROOM * ELBOW_ROOM) * (1.0 if is_ahead else BEHIND)
