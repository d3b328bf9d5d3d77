"""Each agent's nearest neighbours on its own floor, from a spatial hash."""

import math

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import lowest_bit
from guard3d.kernels import helper, inlined_helper
from guard3d.kernels.lanes import PLACES, bits_of, load_lanes, store_lanes
from guard3d.navigation.crowd.state import MAX_NEIGHBOURS, Agent, CrowdParams, GridEntry, NeighbourList
from guard3d.navigation.crowd.vector2 import dot
from guard3d.navigation.polygons import NONE

_REFRESH_TIME = 0.15  # seconds; a list names who to watch, and their positions are read afresh every step
_SORT_TIME = 0.05  # seconds between sortings into the hash
_CELL = 4  # radii
_MAX_RANGE = 8  # radii
_MIN_CELLS = 256
_INDEX_BITS, _STEPS = 24, 2.0**24  # steps in a square metre
_INDEX, _NOBODY = (1 << _INDEX_BITS) - 1, np.int64(2**63 - 1)


def cell_count(bodies: int) -> int:
    """The grid wraps round, so its size follows the crowd and not the level. A power of two."""
    return max(_MIN_CELLS, 1 << (2 * bodies).bit_length())


@helper
def find_neighbours(
    agents: Array[Agent],
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: NeighbourList,
    params: CrowdParams,
) -> None:
    """Refresh the lists of a share of the agents, or of all when some have come or gone."""
    between = 1 if params.has_new_bodies else max(int(_SORT_TIME / params.dt + 0.5), 1)
    if params.largest_radius == 0 or params.step % between:
        return
    _sort_into_cells(agents, cells, occupants, params.largest_radius)
    period = 1 if params.has_new_bodies else max(int(_REFRESH_TIME / (between * params.dt) + 0.5), 1)
    for index in range(params.step // between % period, len(agents), period):
        _gather(agents, index, cells, occupants, nearest, params)
    params.has_new_bodies = False


@inlined_helper
def _row_stride(cells: Ints) -> int:
    return int(math.sqrt(len(cells))) | 1


@inlined_helper
def _sort_into_cells(agents: Array[Agent], cells: Ints, occupants: Array[GridEntry], radius: float) -> None:
    """A counting sort, after which the occupants of cell c are those from cells[c] to cells[c + 1]."""
    mask, stride, per_metre = len(cells) - 2, _row_stride(cells), 1 / (_CELL * radius)
    for cell in range(len(cells)):
        cells[cell] = 0
    for index in range(len(agents)):
        agent = agents[index]
        column, row = math.floor(agent.position.real * per_metre), math.floor(agent.position.imag * per_metre)
        agent.cell = (row * stride + column) & mask
        cells[agent.cell] += 1
    total = 0
    for cell in range(len(cells)):
        total += cells[cell]
        cells[cell] = total
    for index in range(len(agents)):
        agent = agents[index]
        cells[agent.cell] -= 1
        occupant = occupants[cells[agent.cell]]
        occupant.position, occupant.height, occupant.body = agent.position, agent.height, index
        occupant.top = -math.inf if agent.group == NONE else agent.height + agent.stature


@inlined_helper
def _gather(
    agents: Array[Agent],
    index: int,
    cells: Ints,
    occupants: Array[GridEntry],
    nearest: NeighbourList,
    params: CrowdParams,
) -> None:
    agent = agents[index]
    mask, stride, per_metre = len(cells) - 2, _row_stride(cells), 1 / (_CELL * params.largest_radius)
    point, reach = (
        agent.position,
        min(agent.look_range, _MAX_RANGE * (agent.radius + params.largest_radius) / 2),
    )
    west, east = math.floor((point.real - reach) * per_metre), math.floor((point.real + reach) * per_metre)
    # The nearest so far, in order: each is a squared distance and then an index, in the bits of one number.
    keys, is_first = np.full(MAX_NEIGHBOURS, _NOBODY), load_lanes(PLACES, 0, MAX_NEIGHBOURS) == 0
    low, high, most = agent.height, agent.height + agent.stature, reach * reach
    for row in range(
        math.floor((point.imag - reach) * per_metre), math.floor((point.imag + reach) * per_metre) + 1
    ):
        first, last = (row * stride + west) & mask, (row * stride + east) & mask
        for place in range(cells[first], cells[last + 1] + (len(agents) if last < first else 0)):
            other = occupants[place if place < len(agents) else place - len(agents)]
            squared = dot(other.position - point, other.position - point)
            is_near = (squared < most) & (other.body != index) & (other.height < high) & (other.top > low)
            key = int(min(squared, most) * _STEPS) << _INDEX_BITS | other.body | _NOBODY * (not is_near)
            keys = np.minimum(keys, np.maximum(np.where(is_first, 0, np.roll(keys, 1)), key))
    store_lanes(nearest.keys, 0, keys)
    count = lowest_bit(~bits_of(keys < _NOBODY))
    farthest = (nearest.keys[-1] >> _INDEX_BITS) / _STEPS if count == MAX_NEIGHBOURS else most
    _adopt(agent, nearest, count)
    # In a dense crowd the nearest are close by, and there is no need to look at all the others.
    agent.look_range = math.sqrt(farthest) * 1.2 + params.largest_radius / 2


@inlined_helper
def _adopt(agent: Agent, nearest: NeighbourList, count: int) -> None:
    """Take the new list, keeping the time for which it has overlapped anybody on both."""
    for place in range(MAX_NEIGHBOURS):
        nearest.overlap_times[place] = 0
    for old in range(agent.neighbour_count if agent.is_overlapping else 0):
        for place in range(count if agent.overlap_times[old] else 0):
            if agent.neighbours[old] == nearest.keys[place] & _INDEX:
                nearest.overlap_times[place] = agent.overlap_times[old]
    for place in range(count):
        agent.neighbours[place] = nearest.keys[place] & _INDEX
        agent.overlap_times[place] = nearest.overlap_times[place]
    agent.neighbour_count, agent.near_count = count, count if agent.near_count else 0
