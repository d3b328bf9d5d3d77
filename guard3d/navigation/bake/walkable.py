"""Stage 2: find the spots where an agent could stand, and the steps between them."""

import numpy as np

from guard3d._jit import direct_kernel, helper, inlined_helper
from guard3d.checks import Ints, Record, Records
from guard3d.navigation.bake.faces import UPRIGHT
from guard3d.navigation.bake.grid import NORTH, WEST
from guard3d.navigation.bake.voxels import Columns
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


@direct_kernel
def find_spots(
    faces: Records,
    columns: Columns,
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
    (voxels, first_voxel), count = columns, 0
    for z in range(width):
        for x in range(width):
            first_spot[z * width + x] = first = count
            floor, tread, rise = -np.inf, -np.inf, 0.0
            footing, end = first_voxel[z * width + x], first_voxel[z * width + x + 1]
            for index in range(footing, end):
                voxel, face = voxels[index], faces[voxels[index].face]
                if count > first and _is_crossed(face, left + x + _PROBE_X, near + z + _PROBE_Z):
                    below = count - 1
                    while below >= first and face.solid_base < spots[below].floor + headroom:
                        depths[below - first] += face.facing
                        below -= 1
                floor = max(floor, voxel.top)
                if face.is_walkable and voxel.top > tread:
                    tread, rise = voxel.top, abs(face.slope_x) + abs(face.slope_z)
                ceiling = voxels[index + 1].bottom if index + 1 < end else np.inf
                if ceiling - floor >= headroom and floor - tread <= climb:
                    spot, depths[count - first] = spots[count], 0
                    spot.floor, spot.ceiling, spot.x, spot.z, spot.footing = floor, ceiling, x, z, footing
                    spot.zone, spot.region, spot.barrier, spot.room = NONE, NONE, NONE, np.inf
                    spot.rise = min(rise, headroom / 2)
                    count += 1
                if ceiling - floor > climb:
                    footing = index + 1
            count = _drop_buried(spots, depths, first, count)
    first_spot[width * width] = count
    return count


@inlined_helper
def _is_crossed(face: Record, x: float, z: float) -> bool:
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
def _drop_buried(spots: Records, depths: Ints, first: int, end: int) -> int:
    kept = first
    for index in range(first, end):
        if depths[index - first] <= 0:
            if kept < index:
                spots[kept] = spots[index]
            kept += 1
    return kept


@direct_kernel
def link_spots(
    spots: Records, first_spot: Ints, width: int, climb: float, headroom: float, links: Ints
) -> None:
    """Set `links[spot, side]` to the spot that an agent steps to on that side, or NONE."""
    for index in range(len(spots)):
        for side in range(4):
            links[index, side] = NONE
    for z in range(width):
        for column in range(z * width, (z + 1) * width):
            if column > z * width:
                _link_columns(spots, first_spot, column, column - 1, WEST, climb, headroom, links)
            if z > 0:
                _link_columns(spots, first_spot, column, column - width, NORTH, climb, headroom, links)


@inlined_helper
def _link_columns(
    spots: Records,
    first_spot: Ints,
    column: int,
    beside: int,
    side: int,
    climb: float,
    headroom: float,
    links: Ints,
) -> None:
    """Go up two columns together."""
    start, end = first_spot[beside], first_spot[beside + 1]
    for index in range(first_spot[column], first_spot[column + 1]):
        spot = spots[index]
        for candidate in range(start, end):
            other = spots[candidate]
            if other.ceiling - spot.floor < headroom:
                start += 1
            elif spot.ceiling - other.floor < headroom:
                break
            elif is_within_a_step(spot, other, climb):
                links[index, side], links[candidate, (side + 2) % 4] = candidate, index
                break


@helper
def is_within_a_step(spot: Record, other: Record, climb: float) -> bool:
    """A walkable slope is no step, however low `climb` is."""
    return abs(spot.floor - other.floor) <= max(climb, max(spot.rise, other.rise) * 1.001)
