"""Stage 2: find the spots where an agent could stand, and the steps between them."""

import numpy as np

from guard3d._jit import inlined_helper, kernel
from guard3d.checks import Ints, Records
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
        ("zone", "i4"),
        ("region", "i4"),
        ("barrier", "i4"),  # the nearest wall or ledge, if one is near
        ("room", "f4"),  # the squared distance to it
        ("is_queued", "?"),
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
    first_spot: Ints,
    spots: Records,
) -> int:
    """A spot has headroom, is at most a step above a walkable face, and is not inside a solid."""
    count = 0
    for z in range(width):
        for x in range(width):
            first_spot[z * width + x] = count
            floor, tread = -np.inf, -np.inf
            index = lowest[z * width + x]
            while index != NONE:
                voxel = voxels[index]
                floor = max(floor, voxel.top)
                if faces[voxel.face].is_walkable:
                    tread = max(tread, voxel.top)
                index = voxel.above
                ceiling = np.inf if index == NONE else voxels[index].bottom
                if ceiling - floor < headroom or floor - tread > climb:
                    continue
                if _is_inside(
                    faces, voxels, index, left + x + _PROBE_X, floor + headroom, near + z + _PROBE_Z
                ):
                    continue
                spot = spots[count]
                spot.floor, spot.ceiling, spot.x, spot.z = floor, ceiling, x, z
                spot.zone, spot.region, spot.barrier = NONE, NONE, NONE
                spot.room, spot.is_queued = np.inf, False
                count += 1
    first_spot[width * width] = count
    return count


@inlined_helper
def _is_inside(faces: Records, voxels: Records, overhead: int, x: float, y: float, z: float) -> bool:
    depth = 0
    while overhead != NONE:
        face = faces[voxels[overhead].face]
        if face.solid_base < y and face.facing != UPRIGHT and face.az < z < face.cz:
            corners = slice_face(face, z, z)
            if (corners[0][0] < x) != (corners[1][0] < x):
                depth += face.facing
        overhead = voxels[overhead].above
    return depth > 0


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
                if abs(spot.floor - other.floor) <= climb and gap >= headroom:
                    links[index, side], links[beside, back] = beside, index
                    break
