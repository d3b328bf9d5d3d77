"""Each body's nearest neighbours on its own floor."""

import math

from guard3d.act.crowd.plane import along
from guard3d.act.crowd.state import MAX_NEIGHBOURS, Agent, CrowdParams, GridEntry, Neighbour
from guard3d.arrays import Array, Ints
from guard3d.kernels import helper, inlined_helper

_REFRESH_TIME = 0.1  # seconds; a list names who to watch, and their positions are read afresh every step
_CELL = 4  # radii
_MAX_RANGE = 8  # radii
_MIN_CELLS = 256


def cell_count(bodies: int) -> int:
    """The grid wraps round, so its size follows the crowd and not the level. A power of two."""
    return max(_MIN_CELLS, 1 << (2 * bodies).bit_length())


@helper
def find_neighbours(
    walkers: Array[Agent],
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: Array[Neighbour],
    common: CrowdParams,
) -> None:
    """Refresh the lists of a share of the bodies, or of all when some have come or gone."""
    if common.radius == 0:
        return
    _sort_into_cells(walkers, cells, occupants, common.radius)
    period = 1 if common.has_new_bodies else max(int(_REFRESH_TIME / common.dt + 0.5), 1)
    for index in range(common.step % period, len(walkers), period):
        _gather(walkers, index, cells, occupants, nearest, common)
    common.has_new_bodies = False


@inlined_helper
def _row_stride(cells: Ints) -> int:
    return int(math.sqrt(len(cells))) | 1


@inlined_helper
def _sort_into_cells(walkers: Array[Agent], cells: Ints, occupants: Array[GridEntry], radius: float) -> None:
    """A counting sort, after which the occupants of cell c are those from cells[c] to cells[c + 1]."""
    mask, stride, per_metre = len(cells) - 2, _row_stride(cells), 1 / (_CELL * radius)
    for cell in range(len(cells)):
        cells[cell] = 0
    for index in range(len(walkers)):
        walker = walkers[index]
        column, row = math.floor(walker.at.real * per_metre), math.floor(walker.at.imag * per_metre)
        walker.cell = (row * stride + column) & mask
        cells[walker.cell] += 1
    total = 0
    for cell in range(len(cells)):
        total += cells[cell]
        cells[cell] = total
    for index in range(len(walkers)):
        walker = walkers[index]
        cells[walker.cell] -= 1
        occupant = occupants[cells[walker.cell]]
        occupant.at, occupant.height, occupant.body = walker.at, walker.height, index


@inlined_helper
def _gather(
    walkers: Array[Agent],
    index: int,
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: Array[Neighbour],
    common: CrowdParams,
) -> None:
    walker = walkers[index]
    mask, stride, per_metre = len(cells) - 2, _row_stride(cells), 1 / (_CELL * common.radius)
    at, reach = walker.at, min(walker.look_range, _MAX_RANGE * common.radius)
    west, east = math.floor((at.real - reach) * per_metre), math.floor((at.real + reach) * per_metre)
    count, farthest = 0, reach * reach
    for row in range(
        math.floor((at.imag - reach) * per_metre), math.floor((at.imag + reach) * per_metre) + 1
    ):
        first, last = (row * stride + west) & mask, (row * stride + east) & mask
        for place in range(cells[first], cells[last + 1] + (len(walkers) if last < first else 0)):
            other = occupants[place if place < len(walkers) else place - len(walkers)]
            squared = along(other.at - at, other.at - at)
            if (
                squared < farthest
                and other.body != index
                and abs(other.height - walker.height) < common.height
            ):
                count = _insert(nearest, count, other.body, squared)
                if count == MAX_NEIGHBOURS:
                    farthest = nearest[count - 1].squared
    _adopt(walker, nearest, count)
    # In a throng the nearest are close by, and there is no need to look at all the others.
    walker.look_range = math.sqrt(farthest) * 1.2 + common.radius / 2


@inlined_helper
def _insert(nearest: Array[Neighbour], count: int, body: int, squared: float) -> int:
    """Put a body in its place in the sorted list, dropping the farthest from a full one."""
    place = min(count, MAX_NEIGHBOURS - 1)
    while place > 0 and nearest[place - 1].squared > squared:
        nearest[place].body, nearest[place].squared = nearest[place - 1].body, nearest[place - 1].squared
        place -= 1
    nearest[place].body, nearest[place].squared = body, squared
    return min(count + 1, MAX_NEIGHBOURS)


@inlined_helper
def _adopt(walker: Agent, nearest: Array[Neighbour], count: int) -> None:
    """Take the new list, keeping the time for which it has been tangled with anybody on both."""
    for place in range(count):
        nearest[place].tangle_time = 0
        for old in range(walker.neighbour_count if walker.is_tangled else 0):
            if walker.neighbours[old] == nearest[place].body:
                nearest[place].tangle_time = walker.tangle_times[old]
    for place in range(count):
        walker.neighbours[place], walker.tangle_times[place] = nearest[place].body, nearest[place].tangle_time
    walker.neighbour_count = count
