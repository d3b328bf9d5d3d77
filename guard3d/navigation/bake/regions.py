"""Stage 4: group spots into regions: connected floor in one zone that never passes over itself.

Regions may have holes, so most tiles have one for each room. They grow by whole rows of spots, which keeps
the borders between storeys straight.
"""

from collections.abc import Sequence

import numpy as np

from guard3d.arrays import Array, Int32, IntRows, Ints, Record
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.shapes import Box
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.erosion import ERODED, IN_MARGIN
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, TILE, WEST, Grid
from guard3d.navigation.bake.walkable import Spot
from guard3d.navigation.polygons import NONE


class Region(Record):
    low: float
    high: float
    zone: Int32


class ZoneBox(Record):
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
_THINNEST_ZONE = 0.75  # cells from its middle: a thinner one could slip between the centres of cells


def describe_zones(zones: Sequence[tuple[int, Box]], left: int, near: int, grid: Grid) -> Array[ZoneBox]:
    """Numbered boxes as a tile sees them."""
    described = np.empty(len(zones), ZoneBox.dtype)
    for row, (index, box) in enumerate(zones):
        x, _, z = (part / grid.cell_size for part in box.centre)
        half_x, _, half_z = (max(part / grid.cell_size / 2, _THINNEST_ZONE) for part in box.size)
        cos, sin = cos_sin(box.yaw)
        low, high = box.low[1] - grid.climb, box.high[1] + grid.tolerance
        described[row] = x - left, z - near, half_x, half_z, cos, sin, low, high, index
    return described


@kernel
def grow_regions(
    spots: Array[Spot],
    links: IntRows,
    zones: Array[ZoneBox],
    margin: int,
    claims: Ints,
    members: Ints,
    regions: Array[Region],
) -> int:
    """List the spots in `members`, region by region. Returns how many there are."""
    width = TILE + 2 * margin
    for column in range(width * width):
        claims[column] = NONE
    for index in range(len(spots)):
        spot = spots[index]
        if spot.region == NONE and not (
            margin <= spot.x < margin + TILE and margin <= spot.z < margin + TILE
        ):
            spot.region = IN_MARGIN
        for zone in range(len(zones)):
            if _is_in_zone(spot, zones[zone]):
                spot.zone = max(spot.zone, zones[zone].index)

    count, listed = 0, 0
    for seed in range(len(spots)):
        if spots[seed].region != NONE:
            continue
        region = regions[count]
        region.low, region.high, region.zone = np.inf, -np.inf, spots[seed].zone
        first = visited = listed
        listed = _claim_row(spots, links, seed, count, width, claims, members, listed)
        while visited < listed:
            index = members[visited]
            visited += 1
            region.low = min(region.low, spots[index].floor - spots[index].rise)
            region.high = max(region.high, spots[index].floor)
            for side in (NORTH, SOUTH):
                if _is_free(spots[links[index, side]], region.zone):
                    listed = _claim_row(
                        spots, links, links[index, side], count, width, claims, members, listed
                    )
        is_speck = listed - first < _SMALLEST_ISLAND and _is_cut_off(spots, links, members, first, listed)
        for member in range(first, listed):
            spot = spots[members[member]]
            claims[spot.z * width + spot.x] = NONE
            if is_speck:
                spot.region = ERODED
        if is_speck:
            listed = first
        else:
            count += 1
    return listed


@helper
def _is_cut_off(spots: Array[Spot], links: IntRows, members: Ints, first: int, end: int) -> bool:
    for member in range(first, end):
        for side in range(4):
            beside = spots[links[members[member], side]].region
            if beside != ERODED and beside != spots[members[first]].region:
                return False
    return True


@inlined_helper
def _is_in_zone(spot: Spot, zone: ZoneBox) -> bool:
    x, z = spot.x + 0.5 - zone.x, spot.z + 0.5 - zone.z
    across, along = x * zone.cos - z * zone.sin, x * zone.sin + z * zone.cos
    return abs(across) <= zone.half_x and abs(along) <= zone.half_z and zone.low <= spot.floor <= zone.high


@inlined_helper
def _is_free(spot: Spot, zone: int) -> bool:
    return spot.region == NONE and spot.zone == zone


@inlined_helper
def _claim_row(
    spots: Array[Spot],
    links: IntRows,
    index: int,
    region: int,
    width: int,
    claims: Ints,
    members: Ints,
    listed: int,
) -> int:
    """Add the row through a spot, unless it is over or beside another storey of the region."""
    zone = spots[index].zone
    while _is_free(spots[links[index, WEST]], zone):
        index = links[index, WEST]
    end = listed
    while _is_free(spots[index], zone):
        column = spots[index].z * width + spots[index].x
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
        spot = spots[members[member]]
        spot.region, claims[spot.z * width + spot.x] = region, members[member]
    return end
