"""Stage 2: find the spots where an agent could stand, and the steps between them."""

import numpy as np

from guard3d.arrays import Array, Float32, Int16, Int32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.faces import UPRIGHT, Face
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, WEST, Strip
from guard3d.navigation.bake.voxels import Columns, Pile, Voxel
from guard3d.navigation.polygons import NONE


class Spot(Record):
    """One floor in one column. A column's spots are spots[first_spot[column] : first_spot[column + 1]]."""

    floor: float
    ceiling: float
    x: Int16  # from the corner of the tile's margin
    z: Int16
    rise: Float32  # of its slope, across the cell
    footing: Int32  # the column's first pile that may be within a step of the floor
    zone: Int32
    region: Int32
    barrier: Int32  # the nearest wall or ledge, if one is near
    room: Float32  # the squared distance to it


# Where in a cell to test for being inside a solid: off centre, so that no edge of a real model runs through.
_PROBE_X, _PROBE_Z = 0.5 + 2**0.5 / 1000, 0.5 + 7**0.5 / 1000


@kernel
def find_spots(
    faces: Array[Face],
    columns: Columns,
    strip: Strip,
    climb: float,
    headroom: float,
    depths: Ints,
    first_spot: Ints,
    spots: Array[Spot],
) -> None:
    """A spot has headroom, is at most a step above a walkable face, and is not inside a solid."""
    piles, width = columns.piles, strip.width
    count = first_spot[strip.start * width] if strip.start else 0
    for z in range(strip.start, strip.end):
        for x in range(width):
            column = z * width + x
            first_spot[column] = first = count
            floor, tread, rise, footing, end = -np.inf, -np.inf, 0.0, 0, columns.pile_counts[column]
            for place in range(end):
                pile = piles[column, place]
                if count > first and pile.solid_base < spots[count - 1].floor + headroom:
                    probe = strip.left + x + _PROBE_X, strip.near + z + _PROBE_Z
                    _count_crossings(
                        faces, columns.voxels, pile, probe, headroom, spots, first, count, depths
                    )
                pile.top = floor = max(floor, pile.top)
                if pile.tread > tread:
                    tread, rise = pile.tread, pile.rise
                ceiling = piles[column, place + 1].bottom if place + 1 < end else np.inf
                if ceiling - floor >= headroom and floor - tread <= climb:
                    spot, depths[count - first] = spots[count], 0
                    spot.floor, spot.ceiling, spot.x, spot.z, spot.footing = floor, ceiling, x, z, footing
                    spot.zone, spot.region, spot.barrier, spot.room = NONE, NONE, NONE, np.inf
                    spot.rise = min(rise, headroom / 2)
                    count += 1
                if ceiling - floor > climb:
                    footing = place + 1
            count = _drop_buried(spots, depths, first, count)
    first_spot[strip.end * width] = count


@inlined_helper
def _count_crossings(
    faces: Array[Face],
    voxels: Array[Voxel],
    pile: Pile,
    probe: tuple[float, float],
    headroom: float,
    spots: Array[Spot],
    first: int,
    end: int,
    depths: Ints,
) -> None:
    """Add a pile's faces to the depths of the spots below it that their solids reach down to."""
    index = pile.voxel
    while index != NONE:
        face, index = faces[voxels[index].face], voxels[index].next
        if _is_crossed(face, probe[0], probe[1]):
            below = end - 1
            while below >= first and face.solid_base < spots[below].floor + headroom:
                depths[below - first] += face.facing
                below -= 1


@inlined_helper
def _is_crossed(face: Face, x: float, z: float) -> bool:
    """Whether a vertical line goes into or out of a solid through this face."""
    if (face.solid_base == np.inf) | (face.facing == UPRIGHT):
        return False
    a, b, c = (face.ax, face.az), (face.bx, face.bz), (face.cx, face.cz)
    return _passes_west(a, b, x, z) ^ _passes_west(b, c, x, z) ^ _passes_west(a, c, x, z)


@helper
def _passes_west(north: tuple[float, float], south: tuple[float, float], x: float, z: float) -> bool:
    is_west = (south[0] - north[0]) * (z - north[1]) < (x - north[0]) * (south[1] - north[1])
    return (north[1] <= z) & (z < south[1]) & is_west


@inlined_helper
def _drop_buried(spots: Array[Spot], depths: Ints, first: int, end: int) -> int:
    kept = first
    for index in range(first, end):
        if depths[index - first] <= 0:
            if kept < index:
                spots[kept] = spots[index]
            kept += 1
    return kept


@kernel
def link_spots(
    spots: Array[Spot], first_spot: Ints, strip: Strip, climb: float, headroom: float, links: IntRows
) -> None:
    """Set `links[spot, side]` to the spot that an agent steps to on that side, or NONE."""
    width = strip.width
    for index in range(first_spot[strip.start * width], first_spot[strip.end * width]):
        for side in range(4):
            links[index, side] = NONE
        spot = spots[index]
        column = spot.z * width + spot.x
        for side, back, is_in_tile, step in ((WEST, EAST, spot.x > 0, 1), (NORTH, SOUTH, spot.z > 0, width)):
            if not is_in_tile:
                continue
            start = first_spot[column - step]
            if index > first_spot[column]:  # passes over the storeys below
                start = max(start, links[index - 1, side])
            for beside in range(start, first_spot[column - step + 1]):
                other = spots[beside]
                gap = min(spot.ceiling, other.ceiling) - max(spot.floor, other.floor)
                if is_within_a_step(spot, other, climb) and gap >= headroom:
                    links[index, side], links[beside, back] = beside, index
                    break


@helper
def is_within_a_step(spot: Spot, other: Spot, climb: float) -> bool:
    """A walkable slope is no step, however low `climb` is."""
    return abs(spot.floor - other.floor) <= max(climb, max(spot.rise, other.rise) * 1.001)
