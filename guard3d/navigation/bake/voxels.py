"""Stage 1: cut faces into voxels.

A voxel is the bounding box of the part of one face in one column of the grid. It is not rounded to the grid,
so steps are measured exactly and the thinnest wall keeps its place.
"""

import math
from typing import NamedTuple

import numpy as np

from guard3d._jit import direct_kernel, helper, inlined_helper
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
        ("link", "i4"),  # until sorted, the one cut before it in its column; then the highest up to it
    ],
    align=True,
)
ORDER = np.dtype([("bottom", "f8"), ("voxel", "i8")])

Bounds = tuple[Vector, Vector]
_NOTHING = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf)


class Columns(NamedTuple):
    """A column's voxels are voxels[first_voxel[column] : first_voxel[column + 1]], in order of bottoms."""

    voxels: Records
    first_voxel: Ints


@direct_kernel
def cut_voxels(
    faces: Records,
    left: int,
    near: int,
    width: int,
    rows: int,
    loose: Records,
    latest: Ints,
    order: Records,
    columns: Columns,
) -> bool:
    """Fill the columns, `rows` at a time so that they are sorted while in the cache. False if out of room."""
    total = 0
    for start in range(0, width, rows):
        end, count = min(start + rows, width), 0
        for column in range(start * width, end * width):
            latest[column] = NONE
        for index in range(len(faces)):
            face = faces[index]
            for z in range(max(math.floor(face.az), near + start), min(math.floor(face.cz) + 1, near + end)):
                if total + count + width > min(len(loose), len(columns.voxels)):
                    return False
                count = _cut_row(face, index, z, left, near, width, latest, loose, count)
        for column in range(start * width, end * width):
            columns.first_voxel[column] = total
            total = _stack(loose, latest[column], order, columns.voxels, total)
    columns.first_voxel[width * width] = total
    return True


@inlined_helper
def _cut_row(
    face: Record,
    index: int,
    z: int,
    left: int,
    near: int,
    width: int,
    latest: Ints,
    loose: Records,
    count: int,
) -> int:
    corners = slice_face(face, float(z), z + 1.0)
    whole = _bounds(corners)
    first, last = math.floor(whole[0][0]), math.floor(whole[1][0])
    covered_from, covered_to = covered_range(corners, 1.0)
    rise = (abs(face.slope_x) + abs(face.slope_z)) / 2
    section, section_x = _NOTHING, first  # each section bounds the cells on both sides of it
    for x in range(max(first, left), min(last + 1, left + width)):
        if covered_from <= x and x + 1 <= covered_to:
            y = height_at(face, x + 0.5, z + 0.5)
            low, high = (float(x), y - rise, float(z)), (x + 1.0, y + rise, z + 1.0)
        elif first == last:
            low, high = whole
        else:
            bounds = section if section_x == x else _section(corners, float(x))
            section, section_x = _NOTHING if x == last else _section(corners, x + 1.0), x + 1
            bounds = _joined(bounds, section)
            for corner in corners:
                bounds = _joined(
                    bounds, (corner, corner) if (x <= corner[0]) & (corner[0] <= x + 1) else _NOTHING
                )
            low, high = bounds
        voxel, column = loose[count], (z - near) * width + x - left
        voxel.west, voxel.bottom, voxel.north = low[0] - left, low[1], low[2] - near
        voxel.east, voxel.top, voxel.south = high[0] - left, high[1], high[2] - near
        voxel.face, voxel.link, latest[column] = index, latest[column], count
        count += 1
    return count


@helper
def _bounds(corners: Slice) -> Bounds:
    bounds = corners[0], corners[0]
    for corner in corners:
        bounds = _joined(bounds, (corner, corner))
    return bounds


@inlined_helper
def _section(corners: Slice, x: float) -> Bounds:
    """The bounds of where a slice crosses a line of the grid."""
    bounds, a = _NOTHING, corners[4]
    for b in corners:
        if (a[0] < x) != (b[0] < x):
            share = (x - a[0]) / (b[0] - a[0])
            point = x, a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])
            bounds = _joined(bounds, (point, point))
        a = b
    return bounds


@helper
def _joined(one: Bounds, other: Bounds) -> Bounds:
    (a, b), (c, d) = one, other
    low = min(a[0], c[0]), min(a[1], c[1]), min(a[2], c[2])
    return low, (max(b[0], d[0]), max(b[1], d[1]), max(b[2], d[2]))


@inlined_helper
def _stack(loose: Records, index: int, order: Records, voxels: Records, first: int) -> int:
    """Copy a chain of loose voxels to `voxels[first:]`, lowest first. Returns where they end."""
    count = 0
    while index != NONE:
        order[count].bottom, order[count].voxel = loose[index].bottom, index
        count, index = count + 1, loose[index].link
    _sort(order, count)
    highest, top = first, -np.inf
    for place in range(first, first + count):
        voxels[place] = loose[order[place - first].voxel]
        if voxels[place].top > top:
            highest, top = place, voxels[place].top
        voxels[place].link = highest
    return first + count


@inlined_helper
def _sort(order: Records, count: int) -> None:
    """Shell's sort. Faces are cut highest first, so most chains are all but in order."""
    gap = 1
    while 20 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, count):
            bottom, voxel, place = order[start].bottom, order[start].voxel, start
            while place >= gap:
                other = order[place - gap]
                if (other.bottom < bottom) | ((other.bottom == bottom) & (other.voxel > voxel)):
                    break
                order[place] = other
                place -= gap
            order[place].bottom, order[place].voxel = bottom, voxel
        gap //= 3
