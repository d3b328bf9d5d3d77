"""Stage 5: group open spans into regions: connected floor that never passes over itself.

This is a flood fill, like Recast's layer partitioning and not its watershed. Regions may have holes, so most
tiles have one for each room. They grow by whole rows, which keeps the borders between storeys straight.
"""

import numpy as np

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.geometry.bits import uint32
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.grid import TILE, Grid
from guard3d.navigation.bake.open_spans import BARRIER, ERODED, IN_MARGIN, OpenSpan
from guard3d.navigation.polygons import EAST, NONE, SOUTH, STEP_X, STEP_Z, WEST


class Region(Record):
    low: float  # of its floor, and of any step beside it that a simplified outline may take in
    high: float
    end: Int32  # of its run in the list of members
    first_segment: Int32  # of its outlines
    end_segment: Int32


@inlined_helper
def grow_regions(
    spans: Array[OpenSpan], count: int, grid: Grid, claims: Ints, members: Ints, regions: Array[Region]
) -> int:
    """List the open spans in `members`, region by region. Returns the number of regions."""
    for column in range(grid.width * grid.width):
        claims[column] = NONE
    for index in range(count):
        span = spans[index]
        is_in_tile = (min(span.x, span.z) >= grid.margin) & (max(span.x, span.z) < grid.margin + TILE)
        span.region = ERODED if span.clear[BARRIER] == 0 else NONE if is_in_tile else IN_MARGIN

    found, listed = 0, 0
    for seed in range(count):
        if spans[seed].region != NONE:
            continue
        first = visited = listed
        low, high = np.inf, -np.inf
        listed = _claim_row(spans, seed, found, grid.width, claims, members, listed)
        while visited < listed:
            span, visited = spans[uint32(members[visited])], visited + 1
            low, high = min(low, span.floor - span.rise - min(span.drop, grid.climb)), max(high, span.floor)
            for side in range(4):
                beside = span.links[side]
                if beside > NONE:
                    low, high = min(low, spans[beside].floor), max(high, spans[beside].floor)
                if side % 2 == SOUTH and spans[beside].region == NONE:
                    listed = _claim_row(spans, beside, found, grid.width, claims, members, listed)
        for member in range(first, listed):
            span = spans[uint32(members[member])]
            claims[span.z * grid.width + span.x] = NONE
        regions[found].low, regions[found].high, regions[found].end = low, high, listed
        found += 1
    return found


@helper
def _claim_row(
    spans: Array[OpenSpan], index: int, region: int, width: int, claims: Ints, members: Ints, listed: int
) -> int:
    """Add the row through an open span, unless it is over or beside another storey of the region."""
    while spans[spans[index].links[WEST]].region == NONE:
        index = spans[index].links[WEST]
    end = listed
    while spans[index].region == NONE:
        span = spans[index]
        column = span.z * width + span.x
        is_clash = claims[uint32(column)] != NONE
        for side in range(4):
            claim = claims[uint32(column + STEP_Z[side] * width + STEP_X[side])]
            is_clash |= (claim != NONE) & (claim != span.links[side])
        if is_clash:
            return listed
        members[end], end, index = index, end + 1, span.links[EAST]
    for member in range(listed, end):
        span = spans[uint32(members[member])]
        span.region, claims[span.z * width + span.x] = region, members[member]
    return end
