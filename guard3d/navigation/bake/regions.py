"""Stage 4: group open spans into regions: connected floor in one area that never passes over itself.

This is a flood fill, like Recast's layer partitioning and not its watershed. Regions may have holes, so most
tiles have one for each room. They grow by whole rows, which keeps the borders between storeys straight.
"""

from collections.abc import Sequence

import numpy as np

from guard3d.arrays import Array, Int32, IntRows, Ints, Record
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.shapes import Box
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.erosion import ERODED, IN_MARGIN
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, TILE, WEST, Grid
from guard3d.navigation.bake.open_spans import OpenSpan
from guard3d.navigation.polygons import NONE


class Region(Record):
    low: float
    high: float
    area: Int32


class AreaBox(Record):
    x: float
    z: float
    half_x: float
    half_z: float
    cos: float
    sin: float
    low: float
    high: float
    index: int


_SMALLEST_ISLAND = 4  # cells; a smaller one only traps points that are snapped to the floor
_THINNEST_AREA = 0.75  # cells from its middle: a thinner one could slip between the centres of cells


def describe_areas(areas: Sequence[tuple[int, Box]], left: int, near: int, grid: Grid) -> Array[AreaBox]:
    """Numbered boxes as a tile sees them."""
    described = np.empty(len(areas), AreaBox.dtype)
    for row, (index, box) in enumerate(areas):
        x, _, z = (part / grid.cell_size for part in box.centre)
        half_x, _, half_z = (max(part / grid.cell_size / 2, _THINNEST_AREA) for part in box.size)
        cos, sin = cos_sin(box.yaw)
        low, high = box.low[1] - grid.climb, box.high[1] + grid.tolerance
        described[row] = x - left, z - near, half_x, half_z, cos, sin, low, high, index
    return described


@kernel
def grow_regions(
    open_spans: Array[OpenSpan],
    links: IntRows,
    areas: Array[AreaBox],
    margin: int,
    claims: Ints,
    members: Ints,
    regions: Array[Region],
) -> int:
    """List the open spans in `members`, region by region. Returns how many there are."""
    width = TILE + 2 * margin
    for column in range(width * width):
        claims[column] = NONE
    for index in range(len(open_spans)):
        span = open_spans[index]
        if span.region == NONE and not (
            margin <= span.x < margin + TILE and margin <= span.z < margin + TILE
        ):
            span.region = IN_MARGIN
        for area in range(len(areas)):
            if _is_in_area(span, areas[area]):
                span.area = max(span.area, areas[area].index)

    count, listed = 0, 0
    for seed in range(len(open_spans)):
        if open_spans[seed].region != NONE:
            continue
        region = regions[count]
        region.low, region.high, region.area = np.inf, -np.inf, open_spans[seed].area
        first = visited = listed
        listed = _claim_row(open_spans, links, seed, count, width, claims, members, listed)
        while visited < listed:
            index = members[visited]
            visited += 1
            region.low = min(region.low, open_spans[index].floor - open_spans[index].rise)
            region.high = max(region.high, open_spans[index].floor)
            for side in (NORTH, SOUTH):
                if _is_free(open_spans[links[index, side]], region.area):
                    listed = _claim_row(
                        open_spans, links, links[index, side], count, width, claims, members, listed
                    )
        is_speck = listed - first < _SMALLEST_ISLAND and _is_cut_off(
            open_spans, links, members, first, listed
        )
        for member in range(first, listed):
            span = open_spans[members[member]]
            claims[span.z * width + span.x] = NONE
            if is_speck:
                span.region = ERODED
        if is_speck:
            listed = first
        else:
            count += 1
    return listed


@helper
def _is_cut_off(open_spans: Array[OpenSpan], links: IntRows, members: Ints, first: int, end: int) -> bool:
    for member in range(first, end):
        for side in range(4):
            beside = open_spans[links[members[member], side]].region
            if beside != ERODED and beside != open_spans[members[first]].region:
                return False
    return True


@inlined_helper
def _is_in_area(span: OpenSpan, area: AreaBox) -> bool:
    x, z = span.x + 0.5 - area.x, span.z + 0.5 - area.z
    across, along = x * area.cos - z * area.sin, x * area.sin + z * area.cos
    return abs(across) <= area.half_x and abs(along) <= area.half_z and area.low <= span.floor <= area.high


@inlined_helper
def _is_free(span: OpenSpan, area: int) -> bool:
    return span.region == NONE and span.area == area


@inlined_helper
def _claim_row(
    open_spans: Array[OpenSpan],
    links: IntRows,
    index: int,
    region: int,
    width: int,
    claims: Ints,
    members: Ints,
    listed: int,
) -> int:
    """Add the row through an open span, unless it is over or beside another storey of the region."""
    area = open_spans[index].area
    while _is_free(open_spans[links[index, WEST]], area):
        index = links[index, WEST]
    end = listed
    while _is_free(open_spans[index], area):
        column = open_spans[index].z * width + open_spans[index].x
        if claims[column] != NONE:
            return listed
        for side in range(4):
            claim = claims[column + STEP_Z[side] * width + STEP_X[side]]
            if claim != NONE and claim != links[index, side]:
                return listed
        members[end] = index
        end += 1
        index = links[index, EAST]
    for member in range(listed, end):
        span = open_spans[members[member]]
        span.region, claims[span.z * width + span.x] = region, members[member]
    return end
