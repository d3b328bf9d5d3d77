"""Stage 1: cut faces into voxels.

A voxel is the bounding box of the part of one face in one column of the grid. It is not rounded to the grid,
so steps are measured exactly and the thinnest wall keeps its place.
"""

import math

import numpy as np

from guard3d._jit import helper, inlined_helper, kernel
from guard3d.checks import Ints, Record, Records, Vector
from guard3d.navigation.bake.faces import Slice, covered_range, height_at, slice_face
from guard3d.navigation.polygons import NONE

VOXEL = np.dtype(
    [
        ("bottom", "f8"),
        ("top", "f8"),
        ("west", "f4"),  # from the corner of the tile's margin
        ("east", "f4"),
        ("north", "f4"),
        ("south", "f4"),
        ("face", "i4"),
        ("above", "i4"),  # the column's next voxel, in order of bottoms
    ],
    align=True,
)

_BAND = 8  # rows that are cut together, so that the voxels of a column lie near one another in memory


@kernel
def cut_voxels(faces: Records, left: int, near: int, width: int, lowest: Ints, voxels: Records) -> int:
    """Chain each column's voxels from `lowest`. Returns their number, or NONE if they do not fit."""
    for column in range(width * width):
        lowest[column] = NONE
    count = 0
    for band in range(near, near + width, _BAND):
        band_end = min(band + _BAND, near + width)
        for index in range(len(faces)):
            face = faces[index]
            if face.cz < band or face.az >= band_end or face.voxels == 0:
                continue
            if count + _BAND * width > len(voxels):
                return NONE
            for z in range(max(math.floor(face.az), band), min(math.floor(face.cz) + 1, band_end)):
                count = _cut_row(face, index, z, left, near, width, lowest, voxels, count)
    return count


@inlined_helper
def _cut_row(
    face: Record,
    index: int,
    z: int,
    left: int,
    near: int,
    width: int,
    lowest: Ints,
    voxels: Records,
    count: int,
) -> int:
    corners = slice_face(face, float(z), z + 1.0)
    whole = _bounds(corners)
    first, last = math.floor(whole[0][0]), math.floor(whole[1][0])
    covered_from, covered_to = covered_range(corners, 1.0)
    rise = (abs(face.slope_x) + abs(face.slope_z)) / 2
    for x in range(max(first, left), min(last + 1, left + width)):
        if covered_from <= x and x + 1 <= covered_to:
            y = height_at(face, x + 0.5, z + 0.5)
            low, high = (float(x), y - rise, float(z)), (x + 1.0, y + rise, z + 1.0)
        elif first == last:
            low, high = whole
        else:
            low, high = _bounds_between(corners, float(x), x + 1.0)
        voxel = voxels[count]
        voxel.west, voxel.bottom, voxel.north = low[0] - left, low[1], low[2] - near
        voxel.east, voxel.top, voxel.south = high[0] - left, high[1], high[2] - near
        voxel.face = index
        _insert(voxels, count, lowest, (z - near) * width + x - left)
        count += 1
    return count


@helper
def _bounds(corners: Slice) -> tuple[Vector, Vector]:
    bounds = corners[0], corners[0]
    for corner in corners:
        bounds = _including(bounds, corner)
    return bounds


@inlined_helper
def _bounds_between(corners: Slice, west: float, east: float) -> tuple[Vector, Vector]:
    bounds = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf)
    a = corners[4]
    for b in corners:
        if west <= b[0] <= east:
            bounds = _including(bounds, b)
        for x in (west, east):
            if (a[0] < x) != (b[0] < x):
                share = (x - a[0]) / (b[0] - a[0])
                bounds = _including(bounds, (x, a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])))
        a = b
    return bounds


@helper
def _including(bounds: tuple[Vector, Vector], point: Vector) -> tuple[Vector, Vector]:
    (low, high), (x, y, z) = bounds, point
    return (min(low[0], x), min(low[1], y), min(low[2], z)), (
        max(high[0], x),
        max(high[1], y),
        max(high[2], z),
    )


@inlined_helper
def _insert(voxels: Records, index: int, lowest: Ints, column: int) -> None:
    """Faces come highest first, so this seldom has to search."""
    below, above = NONE, lowest[column]
    while above != NONE and voxels[above].bottom < voxels[index].bottom:
        below, above = above, voxels[above].above
    voxels[index].above = above
    if below == NONE:
        lowest[column] = index
    else:
        voxels[below].above = index
