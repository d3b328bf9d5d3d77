"""A grid on the ground plan, for finding the polygons or triangles near a point."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard3d._jit import inlined_helper
from guard3d.checks import Floats, Ints


class Buckets(NamedTuple):
    """The grid wraps round a table that is sized by its contents, so empty space costs nothing."""

    cells_per_metre: float
    row_length: int
    mask: int
    table: Ints  # bucket b holds table[table[b] : table[b + 1]]


@inlined_helper
def cell_of(buckets: Buckets, coordinate: float) -> int:
    return math.floor(coordinate * buckets.cells_per_metre)


@inlined_helper
def bucket_of(buckets: Buckets, column: int, row: int) -> int:
    return (column + row * buckets.row_length) & buckets.mask


class Cover(NamedTuple):
    """Every cell that each of some rectangles touches, rectangle by rectangle and then row by row."""

    owner: NDArray[np.int64]
    column: NDArray[np.int64]
    row: NDArray[np.int64]


def cover(low_x: Floats, low_z: Floats, high_x: Floats, high_z: Floats) -> Cover:
    """The unit cells under rectangles."""
    first_column, first_row, last_column, last_row = (
        np.floor(side).astype(np.int64) for side in (low_x, low_z, high_x, high_z)
    )
    columns = last_column - first_column + 1
    counts = columns * (last_row - first_row + 1)
    owner = np.repeat(np.arange(len(counts)), counts)
    row, column = np.divmod(np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner], columns[owner])
    return Cover(owner, first_column[owner] + column, first_row[owner] + row)


def fill_buckets(items: Ints, low_x: Floats, low_z: Floats, high_x: Floats, high_z: Floats) -> Buckets:
    """List each item in every cell that its rectangle touches."""
    if not len(items):
        return Buckets(1.0, 1, 0, np.array([2, 2], np.int32))
    width, depth = high_x - low_x, high_z - low_z
    # This size keeps the entries to a few an item, however unequal the items are.
    scale = 1 / max(math.sqrt((width * depth).mean()) * 0.7, (width + depth).mean() * 0.35, 0.1)
    owner, column, row = cover(low_x * scale, low_z * scale, high_x * scale, high_z * scale)
    size = 1 << (len(owner) // 2).bit_length()
    grid = Buckets(float(scale), int(np.ptp(column) + 1) | 1, size - 1, items)
    bucket = bucket_of(grid, column, row)
    starts = np.cumsum(np.concatenate([[size + 1], np.bincount(bucket, minlength=size)]))
    owners_by_bucket = np.sort(bucket << 32 | owner) & 0xFFFFFFFF
    return grid._replace(table=np.concatenate([starts, items[owners_by_bucket]], dtype=np.int32))
