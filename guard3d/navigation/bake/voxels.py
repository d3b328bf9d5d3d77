"""The cells that each face touches, and its heights in each: the first half of stage 1."""

import math
from typing import Annotated

from guard3d.arrays import Array, Float32, Int32, Record, UInt32
from guard3d.geometry.bits import lowest_bit
from guard3d.kernels import helper, inlined_helper
from guard3d.kernels.lanes import bits_of, store_lanes
from guard3d.navigation.bake.faces import LOW_FACE, Face, plan_bounds
from guard3d.navigation.bake.grid import FINE, NO_ROOM, ROUNDING, SAMPLES, Grid
from guard3d.navigation.bake.limits import (
    SLACK,
    Limits,
    centres_from,
    find_heights,
    find_plan,
    heights_over,
    squares_reached,
)
from guard3d.navigation.bake.source import UP


class Voxel(Record):
    """One face in one cell."""

    bottom: float
    top: float
    face: UInt32
    next: Int32  # in its span
    column: UInt32
    is_covering: bool  # it is walkable, and fills the cell


class FaceScratch(Record):
    """For the face in hand."""

    touched: Limits
    filled: Limits
    bottoms: Annotated[Array[Float32], SAMPLES]
    tops: Annotated[Array[Float32], SAMPLES]


@inlined_helper
def list_voxels(faces: Array[Face], grid: Grid, scratch: FaceScratch, voxels: Array[Voxel]) -> int:
    """Returns how many, or NO_ROOM."""
    count, width, last = 0, grid.width, grid.width - 1
    for index in range(len(faces)):
        face = faces[index]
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
        else:
            count = _list_large(face, index, grid, scratch, voxels, count)
    return count


@inlined_helper
def _list_large(
    face: Face, index: int, grid: Grid, scratch: FaceScratch, voxels: Array[Voxel], count: int
) -> int:
    """A block of 8 by 8 cells at a time."""
    touched, filled, width = scratch.touched, scratch.filled, grid.width
    find_plan(face, 0.5 + SLACK * (1 - 2 * face.is_gentle), touched)
    is_walkable = (face.facing == UP) & face.is_gentle
    if is_walkable:
        find_plan(face, SLACK - 0.5, filled)
    find_heights(face, 0.5, grid.climb, touched)
    # The cells whose centres are in those bounds.
    left, near = int(max(touched.west + 0.5, 0.0)), int(max(touched.north + 0.5, 0.0))
    right, far = int(min(touched.east + 0.5, float(width))), int(min(touched.south + 0.5, float(width)))
    touched.east, touched.south = min(touched.east, width), min(touched.south, width)
    low, high, lift = face.low, face.high, touched.lift
    for top_row in range(near, far, FINE):
        for left_column in range(left, right, FINE):
            x, z = centres_from(left_column, 1.0), centres_from(top_row, 1.0)
            cells = bits_of(squares_reached(touched, x, z))
            if cells == 0:
                continue
            covered = bits_of(squares_reached(filled, x, z)) if is_walkable else 0
            bottoms, tops = heights_over(touched, x, z)
            store_lanes(scratch.bottoms, 0, bottoms)
            store_lanes(scratch.tops, 0, tops)
            while cells:
                cell, cells = lowest_bit(cells), cells & cells - 1
                column = (top_row + cell // FINE) * width + left_column + cell % FINE
                bottom = min(max(low + scratch.bottoms[cell], low), high)
                top = min(max(low + scratch.tops[cell], low) + lift, high)
                _set_voxel(voxels[count], index, column, bottom, top, covered >> cell & 1 != 0)
                count += 1
    return count


@helper
def _set_voxel(voxel: Voxel, face: int, column: int, bottom: float, top: float, is_covering: bool) -> None:
    voxel.face, voxel.column, voxel.is_covering = face, column, is_covering
    voxel.bottom, voxel.top = bottom, top


@helper
def _missed_cells(face: Face, x: int, z: int) -> int:
    """A bit for each of the four cells round a grid point that one of a face's sides keeps it out of."""
    a, b, c = (face.ax - x, face.az - z), (face.bx - x, face.bz - z), (face.cx - x, face.cz - z)
    d = face.dx - x, face.dz - z
    missed, sign = 0, -1.0 if face.facing == UP else 1.0
    for _ in range(4):
        out_x, out_z = sign * (b[1] - a[1]), sign * (a[0] - b[0])
        missed |= (out_x * a[0] + out_z * a[1] < -ROUNDING) << (out_x > 0) + 2 * (out_z > 0)
        a, b, c, d = b, c, d, a
    return missed
