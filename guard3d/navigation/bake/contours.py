"""Stage 5: contour tracing. Follow the outlines of regions along the sides of their cells, as Recast does."""

import math

import numpy as np

from guard3d.arrays import Array, Float32, Int32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.erosion import ERODED, IN_MARGIN, Barrier, rectangle_of, squared_distance
from guard3d.navigation.bake.open_spans import OpenSpan
from guard3d.navigation.bake.regions import Region
from guard3d.navigation.polygons import NONE


class Segment(Record):
    """An edge of an outline, with its region on the left. Each region's segments lie together."""

    x: Int32  # where it starts, from the corner of the tile's margin
    z: Int32
    next: Int32  # NONE once it has been removed
    previous: Int32
    twin: Int32  # the segment that runs the other way, or WALL or TILE_BORDER
    region: Int32
    traced_next: Int32  # `next` as it was before simplifying
    slack: Float32  # how far the outline may pass outside the start and still keep clear of barriers
    floor: float


WALL, TILE_BORDER = NONE, -2  # the second leads into the next tile

Point = tuple[int, int]

_START_X = (1, 1, 0, 0)  # of a cell's sides
_START_Z = (0, 1, 1, 0)


@kernel
def trace_contours(
    open_spans: Array[OpenSpan],
    links: IntRows,
    members: Ints,
    regions: Array[Region],
    barriers: Array[Barrier],
    clearance: float,
    sides: IntRows,
    segments: Array[Segment],
) -> int:
    """Make a segment of each side where a region ends, and join them up. Returns their number."""
    count = 0
    for index in members:
        for side in range(4):
            sides[index, side] = NONE
            if open_spans[links[index, side]].region != open_spans[index].region:
                sides[index, side] = count
                count += 1
    for index in members:
        span = open_spans[index]
        for side in range(4):
            if sides[index, side] == NONE:
                continue
            segment, outside = segments[sides[index, side]], links[index, side]
            segment.x, segment.z = span.x + _START_X[side], span.z + _START_Z[side]
            segment.region, segment.floor = span.region, span.floor
            if open_spans[outside].region == ERODED:
                segment.twin = WALL
            elif open_spans[outside].region == IN_MARGIN:
                segment.twin = TILE_BORDER
            else:
                segment.twin = sides[outside, (side + 2) % 4]

            room = min(_room(segment, span, barriers), _room(segment, open_spans[outside], barriers))
            segment.slack = max(room - clearance, 0.0)
            # A step just outside may reach into a polygon, which then is not level.
            region = regions[span.region]
            region.low, region.high = (
                min(region.low, open_spans[outside].floor),
                max(region.high, open_spans[outside].floor),
            )

            # Turn left round this cell, or go straight on, or turn right.
            cell, onward = index, (side + 1) % 4
            while sides[cell, onward] == NONE:
                cell, onward = links[cell, onward], (onward + 3) % 4
            segment.next = segment.traced_next = sides[cell, onward]
            segments[segment.next].previous = sides[index, side]
    return count


@inlined_helper
def _room(segment: Segment, span: OpenSpan, barriers: Array[Barrier]) -> float:
    """The distance from a segment's start to an open span's barrier."""
    if span.barrier == NONE:
        return np.inf
    return math.sqrt(
        squared_distance(rectangle_of(barriers[span.barrier]), float(segment.x), float(segment.z))
    )


@helper
def start_of(segment: Segment) -> Point:
    return segment.x, segment.z


@helper
def turn(a: Point, b: Point, c: Point) -> int:
    """Positive where c is to the left of the line from a to b: twice the area of the triangle."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@helper
def is_same(a: Point, b: Point) -> bool:
    return a[0] == b[0] and a[1] == b[1]
