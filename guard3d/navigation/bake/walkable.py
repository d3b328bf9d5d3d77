"""Stage 2: find the spots where an agent could stand, and the steps between them."""

import numpy as np

from guard3d._jit import helper, inlined_helper, kernel
from guard3d.checks import Ints, Record, Records
from guard3d.navigation.bake.faces import UPRIGHT, slice_face
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, WEST
from guard3d.navigation.polygons import NONE

# One floor in one column. A column's spots are spots[first_spot[column] : first_spot[column + 1]].
SPOT = np.dtype(
    [
        ("floor", "f8"),
        ("ceiling", "f8"),
        ("x", "i2"),  # from the corner of the tile's margin
        ("z", "i2"),
        ("rise", "f4"),  # of its slope, across the cell
        ("footing", "i4"),  # the column's first voxel that may be within a step of the floor
        ("zone", "i4"),
        ("region", "i4"),
        ("barrier", "i4"),  # the nearest wall or ledge, if one is near
        ("room", "f4"),  # the squared distance to it
    ],
    align=True,
)

# Where in a cell to test for being inside a solid: off centre, so that no edge of a real model runs through.
_PROBE_X, _PROBE_Z = 0.5 + 2**0.5 / 1000, 0.5 + 7**0.5 / 1000


@kernel
def find_spots(
    faces: Records,
    voxels: Records,
    lowest: Ints,
    left: int,
    near: int,
    width: int,
    climb: float,
    headroom: float,
    depths: Ints,
    first_spot: Ints,
    spots: Records,
) -> int:
    """A spot has headroom, is at most a step above a walkable face, and is not inside a solid."""
    count = 0
    for z in range(width):
        for x in range(width):
            first_spot[z * width + x] = first = count
            floor, tread, rise = -np.inf, -np.inf, 0.0
            footing = index = lowest[z * width + x]
            while index != NONE:
                voxel, face = voxels[index], faces[voxels[index].face]
                if count > first and _is_crossed(face, left + x + _PROBE_X, near + z + _PROBE_Z):
                    below = count - 1
                    while below >= first and face.solid_base < spots[below].floor + headroom:
                        depths[below] += face.facing
                        below -= 1
                floor = max(floor, voxel.top)
                if face.is_walkable and voxel.top > tread:
                    tread, rise = voxel.top, abs(face.slope_x) + abs(face.slope_z)
                index = voxel.above
                ceiling = np.inf if index == NONE else voxels[index].bottom
                if ceiling - floor >= headroom and floor - tread <= climb:
                    spot, depths[count] = spots[count], 0
                    spot.floor, spot.ceiling, spot.x, spot.z, spot.footing = floor, ceiling, x, z, footing
                    spot.zone, spot.region, spot.barrier, spot.room = NONE, NONE, NONE, np.inf
                    spot.rise = min(rise, headroom / 2)
                    count += 1
                if ceiling - floor > climb:
                    footing = index
            count = _drop_buried(spots, depths, first, count)
    first_spot[width * width] = count
    return count


@inlined_helper
def _is_crossed(face: Record, x: float, z: float) -> bool:
    """Whether a vertical line goes into or out of a solid through this face."""
    if face.solid_base == np.inf or face.facing == UPRIGHT or not face.az < z < face.cz:
        return False
    corners = slice_face(face, z, z)
    return (corners[0][0] < x) != (corners[1][0] < x)


@inlined_helper
def _drop_buried(spots: Records, depths: Ints, first: int, end: int) -> int:
    kept = first
    for index in range(first, end):
        if depths[index] <= 0:
            if kept < index:
                spots[kept] = spots[index]
            kept += 1
    return kept


@kernel
def link_spots(
    spots: Records, first_spot: Ints, width: int, climb: float, headroom: float, links: Ints
) -> None:
    """Set `links[spot, side]` to the spot that an agent steps to on that side, or NONE."""
    for index in range(len(spots)):
        for side in range(4):
            links[index, side] = NONE
        spot = spots[index]
        for side, back, is_in_tile, step in ((WEST, EAST, spot.x > 0, 1), (NORTH, SOUTH, spot.z > 0, width)):
            if not is_in_tile:
                continue
            column = spot.z * width + spot.x - step
            for beside in range(first_spot[column], first_spot[column + 1]):
                other = spots[beside]
                gap = min(spot.ceiling, other.ceiling) - max(spot.floor, other.floor)
                if is_within_a_step(spot, other, climb) and gap >= headroom:
                    links[index, side], links[beside, back] = beside, index
                    break


@helper
def is_within_a_step(spot: Record, other: Record, climb: float) -> bool:
    """A walkable slope is no step, however low `climb` is."""
    return abs(spot.floor - other.floor) <= max(climb, max(spot.rise, other.rise) * 1.001)
