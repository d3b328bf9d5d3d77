"""Search parties: who is in which, and one round of a party's thinking.

Nothing here is given a target's position. A party knows only what its own members have sensed or been told.
"""

import math

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Ints
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import Occluders
from guard3d.geometry.vectors import distance, load, store
from guard3d.kernels import helper, kernel
from guard3d.mind import LOOKED_ROUND, RECAP_AFTER, Go, Lead, Mind, holds, whole_ticks
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.locate import Locator
from guard3d.search.belief import CELLS_PER_WORK, Cell, Party, add_cell, spread, wipe, wipe_seen
from guard3d.search.samples import Floor, has_room, sample_near
from guard3d.search.sharing import is_worth_keeping, send

NO_PARTY = 0
HEAD_START = 1.5  # metres, for the gap between a position and the floor samples round it
# Guards whose last known positions are this close, in metres and in seconds, are after the same thing.
SAME_PLACE = 3.0
SAME_TIME = 2.0
LEAST_SEARCH = 5.0  # metres round a lead that are searched, however short the leash
MOST_JOINERS = 64  # in one tick


@kernel
def form_parties(
    minds: Array[Mind],
    actions: Array[ActionState],
    bodies: Array[Body],
    configs: Array[Config],
    parties: Array[Party],
    founded: Array[Party],
    last_number: int,
    tick: int,
    tick_rate: float,
) -> int:
    """Take guards with fresh news, or none to look for, out of their parties, and find one for the rest.

    New parties are written in `founded`, as far as it has room. Returns how many there are.
    """
    count, joiners = 0, 0
    for index in range(len(parties)):
        parties[index].members = parties[index].searchers = 0
    patience = whole_ticks(RECAP_AFTER, tick_rate) + 1  # by then the last shout has been heard
    for guard in range(len(minds)):
        mind = minds[guard]
        if not mind.searches:
            continue
        action, has_lead = actions[guard], mind.lead != Lead.NONE
        if not ((has_lead and mind.alarmed) or mind.go == Go.SEARCH) or mind.unsensed_ticks < patience:
            if action.party != NO_PARTY:
                action.party, action.search_cell = NO_PARTY, NONE
            continue
        if action.party != NO_PARTY:
            party = parties[_row_of(parties, action.party)]
            party.members, party.searchers = party.members + 1, party.searchers + (mind.go == Go.SEARCH)
            continue
        if joiners == MOST_JOINERS or (mind.is_on_errand and mind.go != Go.SEARCH):
            continue
        origin = load(mind.last_known) if has_lead else load(bodies[guard].position)
        lost_time, joiners = (tick - mind.unsensed_ticks * has_lead) / tick_rate, joiners + 1
        for index in range(len(parties) + count):
            party = parties[index] if index < len(parties) else founded[index - len(parties)]
            is_same_time = abs(party.lost_time - lost_time) <= SAME_TIME
            if (
                is_same_time
                and party.team == mind.team
                and distance(load(party.origin), origin) <= SAME_PLACE
            ):
                action.party, action.search_cell = party.number, NONE
                party.members += 1
                party.leash = math.inf if mind.has_seen else party.leash
                break
        if action.party == NO_PARTY and count < len(founded):
            party, count = founded[count], count + 1
            party.number, party.team, party.target = last_number + count, mind.team, mind.target
            party.lost_time, party.members = lost_time, 1
            store(party.origin, origin)
            store(party.post, load(mind.left_duty_at) if has_lead else origin)
            leash = max(configs[guard].leash_range, distance(load(party.post), origin) + LEAST_SEARCH)
            party.leash = math.inf if mind.has_seen else leash
            action.party, action.search_cell = party.number, NONE
    return count


@helper
def _row_of(parties: Array[Party], number: int) -> int:
    """They are in order of number."""
    low, high = 0, len(parties) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if parties[middle].number < number else (low, middle)
    return low


@kernel
def next_to_think(parties: Array[Party], tick: int, has_work_to_spare: bool) -> int:
    """The row of the party that has been due longest, or NONE.

    With no work to spare, a party waits until somebody in it is searching.
    """
    best = NONE
    for index in range(len(parties)):
        party = parties[index]
        is_due = party.members > 0 and party.next_tick <= tick and (party.searchers > 0 or has_work_to_spare)
        if is_due and (best == NONE or party.next_tick < parties[best].next_tick):
            best = index
    return best


@kernel
def think(
    party: Party,
    cells: Array[Cell],
    floor: Floor,
    locator: Locator,
    walls: Occluders,
    minds: Array[Mind],
    actions: Array[ActionState],
    bodies: Array[Body],
    configs: Array[Config],
    queue: Ints,
    tick: int,
    tick_rate: float,
) -> bool:
    """Spread the belief, wipe what the members see, and send them to what is left.

    False if the tick's work ran out first. The next call goes on from there.
    """
    run, is_done = HEAD_START + party.speed * (tick / tick_rate - party.lost_time), False
    if _lay_on_samples(party, cells, floor, locator):
        party.has_spread = party.has_spread or spread(party, cells, floor, locator, walls, run)
    believed = cells[: party.cell_count]
    if party.has_spread and len(believed):
        while party.next_guard < len(minds) and floor.tally[0].work > 0 and has_room(floor):
            guard, party.next_guard = party.next_guard, party.next_guard + 1
            if actions[guard].party == party.number:
                wipe_seen(believed, floor, bodies[guard], configs[guard], walls, run)
                queue[0] = sample_near(floor, locator, load(bodies[guard].position), math.inf)
                _direct(
                    party,
                    believed,
                    floor,
                    minds[guard],
                    actions[guard],
                    bodies[guard],
                    queue,
                    run,
                    tick,
                    tick_rate,
                )
        is_done = party.next_guard >= len(minds)
    for index in range(len(believed)):
        if believed[index].sample != NONE:
            floor.samples[believed[index].sample].cell = NONE
    floor.tally[0].work -= (len(minds) + 2 * len(believed)) // CELLS_PER_WORK
    return is_done


@helper
def _lay_on_samples(party: Party, cells: Array[Cell], floor: Floor, locator: Locator) -> bool:
    """Have each sample name its cell. A cell whose floor was rebaked moves to the nearest sample."""
    if party.cell_count == 0:
        sample = sample_near(floor, locator, load(party.origin), math.inf)
        _seed(cells[add_cell(party, cells, floor, sample)])
    for index in range(party.cell_count):
        cell = cells[index]
        if cell.sample != NONE and floor.samples[cell.sample].polygon == NONE:
            cell.sample = NONE
        if cell.sample != NONE:
            floor.samples[cell.sample].cell = index
    for index in range(party.cell_count):
        cell = cells[index]
        if cell.sample == NONE and (cell.weight > 0 or cell.looked_at or index == 0):
            if floor.tally[0].work <= 0 or not has_room(floor):
                return False
            sample = sample_near(floor, locator, load(cell.point), math.inf if index == 0 else 0.5)
            if sample != NONE and floor.samples[sample].cell == NONE:
                cell.sample, cell.spreading, floor.samples[sample].cell = sample, True, index
                store(cell.point, load(floor.samples[sample].point))
            else:
                cell.weight, cell.looked_at = 0.0, False
    return True


@helper
def _seed(cell: Cell) -> None:
    cell.weight, cell.run, cell.spreading = 1.0, 0.0, True


@helper
def _direct(
    party: Party,
    cells: Array[Cell],
    floor: Floor,
    mind: Mind,
    action: ActionState,
    body: Body,
    queue: Ints,
    run: float,
    tick: int,
    tick_rate: float,
) -> None:
    if action.search_cell != NONE and mind.go == Go.SEARCH and holds(mind, LOOKED_ROUND):
        wipe(cells, floor, action.search_cell, run)  # even if it could not see the place
        action.search_cell = NONE
    if queue[0] != NONE and floor.samples[queue[0]].cell != NONE:
        wipe(cells, floor, floor.samples[queue[0]].cell, run)  # the cone misses the guard's own feet
    for index in range(len(cells) + 1):
        if index == len(cells):
            _seed(cells[0])  # it slipped past unseen, so think again from where it was lost
        elif cells[index].weight > 0:
            break
    if mind.go == Go.SEARCH and (action.search_cell == NONE or not is_worth_keeping(action, body, cells)):
        send(party, cells, floor, mind, action, body, queue, tick, tick_rate)
