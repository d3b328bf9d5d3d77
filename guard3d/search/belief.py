"""A belief: how likely each sample of floor is to hide the target. It is Isla's occupancy map.

It floods out from the last known position as fast as the target could run, fading with distance, and
is wiped wherever a searcher looks. Where his diffuses freely, this seeps only a little way back into floor
that has been looked at.
"""

from typing import Annotated

from guard3d.arrays import Array, Array2D, Float3, Float32, Int8, Int32, Record, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import OPAQUE, Occluders, seems_clear
from guard3d.geometry.vectors import distance, lifted, load, store
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.locate import Locator
from guard3d.search.samples import Floor, expand, has_room, is_shut
from guard3d.sense.targets import CROUCHED_HEAD
from guard3d.sense.vision import eye_of, is_in_cone, is_in_range

MOST_CELLS = 3000  # square metres that one belief can cover
MOST_CLAIMS = 16  # destinations of its members that a party keeps apart
FADE = 0.03  # of the likelihood, for each metre that the target would have had to run
FADE_WHERE_LOOKED = 1.5
JUMP_COST = 3.0  # metres that a jump counts as, besides its length
_WORTH_PASSING_ON = 1.3  # smaller gains are dropped, so that a flood settles
CELLS_PER_WORK = 24  # that can be passed over in the time of one ray


class Party(Record):
    """The guards who are after the same last known position."""

    number: Int32
    team: Int8
    target: Int32
    origin: Float3
    lost_time: float
    speed: float  # that the target is taken to have
    post: Float3
    leash: float  # how far from `post` it searches; infinite if any member has seen someone
    next_tick: int  # at which it is due to think
    cell_count: Int32
    generation: Int32  # of the samples that its cells name
    version: Int32  # of the navmesh, as it last flooded it
    members: Int32
    searchers: Int32  # members who are searching, and no longer making for the last known position
    # How far it has got with a round of thinking, which may take several ticks.
    has_spread: bool
    next_guard: Int32
    claim_count: Int32
    claimants: Annotated[Array[Int32], MOST_CLAIMS]
    claims: Annotated[Array2D[float], (MOST_CLAIMS, 3)]


class Cell(Record):
    """One sample, in one party's belief."""

    point: Float3
    sample: Int32  # NONE if its floor has gone
    weight: Float32
    run: Float32  # how far the target would have had to run in all, to be here
    spreading: bool  # its neighbours have yet to get their share
    looked_at: bool
    taken_until: int  # a tick; until then it is somebody's destination


@helper
def add_cell(party: Party, cells: Array[Cell], floor: Floor, sample: int) -> int:
    index, cell = party.cell_count, cells[party.cell_count]
    store(cell.point, load(floor.samples[sample].point))
    cell.sample, cell.weight, cell.run, cell.taken_until = sample, 0.0, 0.0, 0
    cell.spreading = cell.looked_at = False
    floor.samples[sample].cell, party.cell_count = index, index + 1
    return index


@helper
def spread(
    party: Party, cells: Array[Cell], floor: Floor, locator: Locator, walls: Occluders, run: float
) -> bool:
    """Flood as far as a target could get by running `run` metres. False if the tick's work ran out first."""
    first, tally = 0, floor.tally[0]
    while first < party.cell_count:  # a cell that gains after its turn needs another pass, from that cell on
        place, first = first, MOST_CELLS
        tally.work -= (party.cell_count - place) // CELLS_PER_WORK
        while place < party.cell_count:
            here = cells[place]
            place += 1
            if not here.spreading or here.sample == NONE:
                continue
            sample = floor.samples[here.sample]
            if not sample.is_expanded:
                if tally.work <= 0 or not has_room(floor):
                    return False
                expand(floor, locator, walls, here.sample)
            here.spreading, tally.work = False, tally.work - 1
            for way in range(sample.neighbour_count):
                other = sample.neighbours[way]
                there = floor.samples[other].cell
                if (there != NONE and cells[there].weight >= here.weight) or is_shut(floor, other):
                    continue
                metres = distance(load(here.point), load(floor.samples[other].point))
                if here.run + metres > run:
                    here.spreading = True  # not yet
                elif there != NONE or _may_cover(party, load(floor.samples[other].point)):
                    there = add_cell(party, cells, floor, other) if there == NONE else there
                    if _pass_on(here, cells[there], metres, way >= sample.walk_count) and there + 1 < place:
                        first = min(first, there)
    return True


@inlined_helper
def _may_cover(party: Party, point: Vector) -> bool:
    return party.cell_count < MOST_CELLS and distance(load(party.post), point) <= party.leash


@inlined_helper
def _pass_on(here: Cell, there: Cell, metres: float, is_jump: bool) -> bool:
    """Whether the likelihood that the target went from here to there raises `there`."""
    weight = here.weight / (
        1 + (FADE_WHERE_LOOKED if there.looked_at else FADE) * (metres + JUMP_COST * is_jump)
    )
    if weight <= there.weight * _WORTH_PASSING_ON + 1e-30:
        return False
    there.weight, there.run, there.spreading = weight, here.run + metres, True
    return True


@helper
def wipe_seen(
    cells: Array[Cell], floor: Floor, body: Body, config: Config, walls: Occluders, run: float
) -> None:
    """Wipe each likely cell that a guard sees. Low cover counts: the target may crouch."""
    feet, eye, work = load(body.position), eye_of(body, config, walls), len(cells) // CELLS_PER_WORK
    for index in range(len(cells)):
        point = load(cells[index].point)
        if cells[index].weight > 0 and is_in_range(config, feet, point):
            head = lifted(point, CROUCHED_HEAD)
            if is_in_cone(config, eye, head):
                work += 1
                if seems_clear(walls, eye.position, head, OPAQUE):
                    wipe(cells, floor, index, run)
    floor.tally[0].work -= work


@inlined_helper
def wipe(cells: Array[Cell], floor: Floor, index: int, run: float) -> None:
    """The target is not here now. From now on it may slip back in from next door."""
    cell = cells[index]
    cell.weight, cell.looked_at = 0.0, True
    if cell.sample == NONE:
        return
    sample = floor.samples[cell.sample]
    for way in range(sample.walk_count):
        there = floor.samples[sample.neighbours[way]].cell
        if there != NONE and not cells[there].spreading:
            cells[there].spreading, cells[there].run = True, run
