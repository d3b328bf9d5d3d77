"""Stage 3: erosion. Take away open spans that are within the agent's radius of a wall or a ledge.

Recast counts cells. Here distances run from the centre of a cell to the voxels themselves, so a doorway one
cell wider than the agent stays open wherever it falls on the grid.
"""

import numpy as np

from guard3d.arrays import Array, Bools, Float32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, WEST
from guard3d.navigation.bake.heightfield import Heightfield
from guard3d.navigation.bake.open_spans import OpenSpan
from guard3d.navigation.polygons import NONE


class Barrier(Record):
    """The ground plan of whatever stops a step from one open span."""

    west: Float32
    east: Float32
    north: Float32
    south: Float32


# An open span's region, where it is in none. NONE stands for one that is yet to be chosen.
ERODED, IN_MARGIN = -2, -3

_FEW_SPANS = 4

Rectangle = tuple[float, float, float, float]  # west, east, north, south


@kernel
def find_barriers(
    open_spans: Array[OpenSpan],
    first: int,
    end: int,
    links: IntRows,
    heightfield: Heightfield,
    width: int,
    climb: float,
    headroom: float,
    barriers: Array[Barrier],
) -> None:
    """Erode each open span that lacks a link, and note the nearest barrier beside it."""
    for index in range(first, end):
        span = open_spans[index]
        if not (
            (links[index, EAST] == NONE and span.x < width - 1)
            or (links[index, SOUTH] == NONE and span.z < width - 1)
            or (links[index, WEST] == NONE and span.x > 0)
            or (links[index, NORTH] == NONE and span.z > 0)
        ):
            continue
        footing = _plan(heightfield, span.z * width + span.x, span.footing, span.floor - climb, span.floor)
        for side in range(4):
            if links[index, side] != NONE:
                continue
            x, z = span.x + STEP_X[side], span.z + STEP_Z[side]
            if not (0 <= x < width and 0 <= z < width):
                continue
            # A ledge starts where the footing ends, within this cell. A wall stands somewhere in the next.
            found, is_ledge = _beyond(footing, span, side)
            if not is_ledge and span.room > 0.5**2:  # no wall is nearer than half a cell
                column, low = z * width + x, span.floor + climb
                wall = _plan(
                    heightfield, column, _pass_below(heightfield, column, low), low, span.floor + headroom
                )
                found = wall if wall[0] <= wall[1] else found
            room = squared_distance(found, span.x + 0.5, span.z + 0.5)
            if room < span.room:
                barrier = barriers[index]
                barrier.west, barrier.east, barrier.north, barrier.south = found
                span.barrier, span.room, span.region = index, room, ERODED


@inlined_helper
def _pass_below(heightfield: Heightfield, column: int, height: float) -> int:
    """Bisect a column, to pass over all but a few of the spans at its foot that end below a height."""
    start, end = 0, heightfield.span_counts[column]
    while end - start > _FEW_SPANS:
        middle = (start + end) // 2
        start, end = (middle, end) if heightfield.spans[column, middle].top < height else (start, middle)
    return start


@inlined_helper
def _plan(heightfield: Heightfield, column: int, start: int, low: float, high: float) -> Rectangle:
    """The bounds of the voxels, from a span up, that reach between two heights; inside out if none do."""
    spans, span_counts, voxels = heightfield
    west, east, north, south = np.inf, -np.inf, np.inf, -np.inf
    for place in range(start, span_counts[column]):
        span = spans[column, place]
        if span.bottom > high:
            break
        index = span.voxel if span.top >= low else NONE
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
def _beyond(footing: Rectangle, span: OpenSpan, side: int) -> tuple[Rectangle, bool]:
    """The strip of an open span's cell between its footing and one side, and whether that has any width."""
    west, east, north, south = float(span.x), span.x + 1.0, float(span.z), span.z + 1.0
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
    open_spans: Array[OpenSpan],
    links: IntRows,
    barriers: Array[Barrier],
    radius: float,
    queue: Ints,
    is_queued: Bools,
) -> None:
    """Spread barriers to a cell past the radius, and erode the open spans within the radius."""
    head, tail = 0, 0
    for index in range(len(open_spans)):
        is_queued[index] = open_spans[index].barrier != NONE
        if is_queued[index]:
            queue[tail] = index
            tail += 1
    reach, too_near = (radius + 1) ** 2, max(radius - 1e-3, 0.0) ** 2
    while head != tail:
        index = queue[head]
        head = _following(head, queue)
        is_queued[index] = False
        barrier = open_spans[index].barrier
        rectangle = rectangle_of(barriers[barrier])
        for side in range(4):
            beside = links[index, side]
            if beside == NONE:
                continue
            span = open_spans[beside]
            room = np.float32(squared_distance(rectangle, span.x + 0.5, span.z + 0.5))
            if room < span.room and room < reach:
                span.barrier, span.room = barrier, room
                if room < too_near:
                    span.region = ERODED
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
