"""A belief: how likely each sample of floor is to hide the target.

It floods out from the last known position as fast as the target could run, fading with distance, and
is wiped wherever a searcher looks. It seeps only a little way back into floor that has been looked at.
"""

import math

from guard3d.arrays import Array, Bools, Float32, Int16, IntRows, Ints, Points, Record
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import Occluders
from guard3d.geometry.vectors import distance_squared, load, load_row
from guard3d.kernels import inlined_helper, kernel
from guard3d.navigation.polygons import NONE
from guard3d.sense.vision import SEEN, check_sight

MOST_CELLS = 3000  # square metres that one belief can cover

FADE = 0.03  # of the likelihood, for each metre that the target would have had to run
FADE_WHERE_LOOKED = 1.5
_WORTH_PASSING_ON = 1.3  # smaller gains are dropped, so that a flood settles


class Cell(Record):
    weight: Float32
    run: Float32  # how far the target would have had to run in all, to be here
    place: Int16  # in the list of reached cells, counted from 1; 0 if it is not reached
    spreading: bool  # its neighbours have yet to get their share
    looked_at: bool


@kernel
def spread(
    cells: Array[Cell],
    reached: Ints,
    count: int,
    points: Points,
    neighbours: IntRows,
    shut: Bools,
    run: float,
) -> int:
    """Flood as far as a target could get by running `run` metres. Returns how many cells are reached."""
    first = 0
    while first < count:  # a cell that gains after its turn needs another pass, from that cell on
        place, first = first, len(reached)
        while place < count:
            here = reached[place]
            place += 1
            if not cells[here].spreading:
                continue
            cells[here].spreading = False
            for way in range(neighbours.shape[1]):
                there = neighbours[here, way]
                if there == NONE:
                    break
                if cells[there].weight >= cells[here].weight or shut[there]:
                    continue
                if cells[there].place == 0 and count == len(reached):
                    continue
                metres = math.sqrt(distance_squared(load_row(points, here), load_row(points, there)))
                if pass_on(cells[here], cells[there], metres, run):
                    if cells[there].place == 0:
                        reached[count] = there
                        cells[there].place = count = count + 1
                    elif cells[there].place < place:
                        first = min(first, cells[there].place - 1)
    return count


@inlined_helper
def pass_on(here: Cell, there: Cell, metres: float, run: float) -> bool:
    """Whether the likelihood that the target went from here to there raises `there`."""
    weight = here.weight / (1 + (FADE_WHERE_LOOKED if there.looked_at else FADE) * metres)
    if weight <= there.weight * _WORTH_PASSING_ON + 1e-30:
        return False
    if here.run + metres > run:
        here.spreading = True  # not yet
        return False
    there.weight, there.run, there.spreading = weight, here.run + metres, True
    return True


@kernel
def wipe_seen(
    cells: Array[Cell],
    reached: Ints,
    points: Points,
    neighbours: IntRows,
    guards: Ints,
    bodies: Array[Body],
    configs: Array[Config],
    walls: Occluders,
    run: float,
) -> None:
    """Wipe each likely cell that one of the guards sees. Low cover counts: the target may crouch."""
    for guard in range(len(guards)):
        body, config = bodies[guards[guard]], configs[guards[guard]]
        feet, facing = load(body.position), load(body.facing)
        for place in range(len(reached)):
            cell = reached[place]
            if (
                cells[cell].weight > 0
                and check_sight(config, walls, feet, facing, load_row(points, cell), True) == SEEN
            ):
                wipe(cells, cell, neighbours, run)


@inlined_helper
def wipe(cells: Array[Cell], cell: int, neighbours: IntRows, run: float) -> None:
    """The target is not here now. From now on it may slip back in from next door."""
    cells[cell].weight, cells[cell].looked_at = 0.0, True
    for way in range(neighbours.shape[1]):
        if neighbours[cell, way] != NONE:
            neighbour = cells[neighbours[cell, way]]
            if not neighbour.spreading:
                neighbour.spreading, neighbour.run = True, run


@inlined_helper
def heaviest(cells: Array[Cell], reached: Ints) -> int:
    best = reached[0]
    for place in range(len(reached)):
        if cells[reached[place]].weight > cells[best].weight:
            best = reached[place]
    return best
