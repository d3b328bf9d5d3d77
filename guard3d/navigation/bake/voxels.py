"""Stage 1: list the cells that each face touches, as Recast's `rcRasterizeTriangles` finds them."""

import math

import numpy as np

from guard3d.arrays import Array, Int32, Record, UInt32
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.faces import DOWN, LOW_FACE, UP, Face, plan_bounds
from guard3d.navigation.bake.grid import NO_ROOM, ROUNDING, Grid
from guard3d.navigation.bake.limits import Limits, find_limits, height_range, range_at, widened


class Voxel(Record):
    """One face in one cell."""

    bottom: float
    top: float
    face: UInt32
    next: Int32  # in its span
    column: UInt32
    is_covering: bool  # it fills the cell


@inlined_helper
def list_voxels(faces: Array[Face], limits: Array[Limits], grid: Grid, voxels: Array[Voxel]) -> int:
    """Returns how many, or NO_ROOM."""
    lowest_floor, count, width, last = np.inf, 0, grid.width, grid.width - 1
    for face in faces:
        lowest_floor = min(lowest_floor, face.low if face.facing == UP else np.inf)
    for index in range(len(faces)):
        face = faces[index]
        if face.high < lowest_floor:  # such as the underside of the ground
            continue
        if count + width * width + 1 > len(voxels):
            return NO_ROOM
        west, east, north, south = plan_bounds(face)
        grow = ROUNDING * (1 - 2 * face.is_gentle)  # a floor that ends on a line of the grid ends there
        left, right = math.floor(west - grow), math.floor(east + grow)
        near, far = math.floor(north - grow), math.floor(south + grow)
        is_small = (right - left < 2) & (far - near < 2) & (face.high - face.low <= LOW_FACE)
        if is_small & (min(left, near) >= 0) & (max(right, far) <= last):
            cells = (1 + 2 * (right > left)) * (1 + 4 * (far > near))
            if cells == 15:
                cells &= ~_missed_cells(face, right, far)
            column, low, high = near * width + left, face.low, face.high
            for cell in range(4):  # each is written, and then counted or not, which spares a branch
                _set_voxel(voxels[count], index, column + (cell & 1) + (cell >> 1) * width, low, high, False)
                count += cells >> cell & 1
            if (face.facing != DOWN) & (not face.is_gentle):
                find_limits(face, limits[index], grid.climb)
            continue
        plan, profile = find_limits(face, limits[index], grid.climb)
        touched, filled, profile = (
            widened(plan, 0.5, 0.0),
            widened(plan, -0.5, 0.0),
            widened(profile, 0.5, 0.0),
        )
        for z in range(max(near, 0), min(far, last) + 1):
            low, high = range_at(touched, z + 0.5, west, east)
            start, end = max(math.floor(low - grow), 0), min(math.floor(high + grow), last)
            low, high = range_at(filled, z + 0.5, west, east)
            is_spanned = (north <= z + ROUNDING) & (z + 1 - ROUNDING <= south)
            for x in range(start, end + 1):
                bottom, top = face.low, face.high
                if (bottom < top) & (not is_small):
                    bottom, top = height_range(face, limits[index], profile, x, z)
                is_covering = is_spanned & (low - ROUNDING <= x) & (x <= high - 1 + ROUNDING)
                _set_voxel(voxels[count], index, z * width + x, bottom, top, is_covering)
                count += 1
    return count


@helper
def _set_voxel(voxel: Voxel, face: int, column: int, bottom: float, top: float, is_covering: bool) -> None:
    voxel.face, voxel.column, voxel.bottom, voxel.top, voxel.is_covering = (
        face,
        column,
        bottom,
        top,
        is_covering,
    )


@helper
def _missed_cells(face: Face, x: int, z: int) -> int:
    """A bit for each of the four cells round a grid point that one of a face's sides keeps it out of."""
    a, b, c = (face.ax - x, face.az - z), (face.bx - x, face.bz - z), (face.cx - x, face.cz - z)
    missed, sign = 0, -1.0 if face.facing == UP else 1.0
    for _ in range(3):
        out_x, out_z = sign * (b[1] - a[1]), sign * (a[0] - b[0])
        missed |= (out_x * a[0] + out_z * a[1] < -ROUNDING) << (out_x > 0) + 2 * (out_z > 0)
        a, b, c = b, c, a
    return missed
