"""Stage 3: take away the spots that are nearer than the agent's radius to a wall or a ledge.

Distances run from the centre of a cell to the voxels themselves, not to the cells that hold them, so a
doorway one cell wider than the agent stays open wherever it falls on the grid.
"""

import numpy as np

from guard3d.arrays import Array, Bools, Float32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, WEST
from guard3d.navigation.bake.voxels import Columns
from guard3d.navigation.bake.walkable import Spot
from guard3d.navigation.polygons import NONE


class Barrier(Record):
    """The ground plan of whatever stops a step from one spot."""

    west: Float32
    east: Float32
    north: Float32
    south: Float32


# A spot's region, where it is in none. NONE stands for one that is yet to be chosen.
ERODED, IN_MARGIN = -2, -3

_FEW_PILES = 4

Rectangle = tuple[float, float, float, float]  # west, east, north, south


@kernel
def find_barriers(
    spots: Array[Spot],
    first: int,
    end: int,
    links: IntRows,
    columns: Columns,
    width: int,
    climb: float,
    headroom: float,
    barriers: Array[Barrier],
) -> None:
    """Erode each spot that lacks a link, and give it the nearest barrier beside it, under its own index."""
    for index in range(first, end):
        spot = spots[index]
        if not (
            (links[index, EAST] == NONE and spot.x < width - 1)
            or (links[index, SOUTH] == NONE and spot.z < width - 1)
            or (links[index, WEST] == NONE and spot.x > 0)
            or (links[index, NORTH] == NONE and spot.z > 0)
        ):
            continue
        footing = _plan(columns, spot.z * width + spot.x, spot.footing, spot.floor - climb, spot.floor)
        for side in range(4):
            if links[index, side] != NONE:
                continue
            x, z = spot.x + STEP_X[side], spot.z + STEP_Z[side]
            if not (0 <= x < width and 0 <= z < width):
                continue
            # A ledge starts where the footing ends, within this cell. A wall stands somewhere in the next.
            found, is_ledge = _beyond(footing, spot, side)
            if not is_ledge and spot.room > 0.5**2:  # no wall is nearer than half a cell
                column, low = z * width + x, spot.floor + climb
                wall = _plan(columns, column, _pass_below(columns, column, low), low, spot.floor + headroom)
                found = wall if wall[0] <= wall[1] else found
            room = squared_distance(found, spot.x + 0.5, spot.z + 0.5)
            if room < spot.room:
                barrier = barriers[index]
                barrier.west, barrier.east, barrier.north, barrier.south = found
                spot.barrier, spot.room, spot.region = index, room, ERODED


@inlined_helper
def _pass_below(columns: Columns, column: int, height: float) -> int:
    """Bisect a column, to pass over all but a few of the piles at its foot that end below a height."""
    start, end = 0, columns.pile_counts[column]
    while end - start > _FEW_PILES:
        middle = (start + end) // 2
        start, end = (middle, end) if columns.piles[column, middle].top < height else (start, middle)
    return start


@inlined_helper
def _plan(columns: Columns, column: int, start: int, low: float, high: float) -> Rectangle:
    """The bounds of the voxels, from a pile up, that reach between two heights; inside out if none do."""
    piles, pile_counts, voxels = columns
    west, east, north, south = np.inf, -np.inf, np.inf, -np.inf
    for place in range(start, pile_counts[column]):
        pile = piles[column, place]
        if pile.bottom > high:
            break
        index = pile.voxel if pile.top >= low else NONE
        while index != NONE:
            voxel = voxels[index]
            if (voxel.top >= low) & (voxel.bottom <= high):
                west, east = min(west, voxel.west), max(east, voxel.east)
                north, south = min(north, voxel.north), max(south, voxel.south)
                if east - west == 1 and south - north == 1:
                    return west, east, north, south
            index = voxel.next
    return west, east, north, south


@helper
def _beyond(footing: Rectangle, spot: Spot, side: int) -> tuple[Rectangle, bool]:
    """The strip of a spot's cell between its footing and one side, and whether that has any width."""
    west, east, north, south = float(spot.x), spot.x + 1.0, float(spot.z), spot.z + 1.0
    if side == EAST:
        west = footing[1]
    elif side == WEST:
        east = footing[0]
    elif side == SOUTH:
        north = footing[3]
    else:
        south = footing[2]
    return (west, east, north, south), west < east and north < south


@kernel
def erode(
    spots: Array[Spot], links: IntRows, barriers: Array[Barrier], radius: float, queue: Ints, is_queued: Bools
) -> None:
    """Hand barriers on from spot to spot, a cell further than the radius, and erode the spots within it."""
    head, tail = 0, 0
    for index in range(len(spots)):
        is_queued[index] = spots[index].barrier != NONE
        if is_queued[index]:
            queue[tail] = index
            tail += 1
    reach, too_near = (radius + 1) ** 2, max(radius - 1e-3, 0.0) ** 2
    while head != tail:
        index = queue[head]
        head = _following(head, queue)
        is_queued[index] = False
        barrier = spots[index].barrier
        rectangle = rectangle_of(barriers[barrier])
        for side in range(4):
            beside = links[index, side]
            if beside == NONE:
                continue
            spot = spots[beside]
            room = np.float32(squared_distance(rectangle, spot.x + 0.5, spot.z + 0.5))
            if room < spot.room and room < reach:
                spot.barrier, spot.room = barrier, room
                if room < too_near:
                    spot.region = ERODED
                if not is_queued[beside]:
                    queue[tail], is_queued[beside] = beside, True
                    tail = _following(tail, queue)


@inlined_helper
def _following(place: int, ring: Ints) -> int:
    return place + 1 if place + 1 < len(ring) else 0


@helper
def rectangle_of(barrier: Barrier) -> Rectangle:
    return (
        np.float64(barrier.west),
        np.float64(barrier.east),
        np.float64(barrier.north),
        np.float64(barrier.south),
    )


@helper
def squared_distance(rectangle: Rectangle, x: float, z: float) -> float:
    west, east, north, south = rectangle
    across, along = max(max(west - x, x - east), 0.0), max(max(north - z, z - south), 0.0)
    return across * across + along * along
