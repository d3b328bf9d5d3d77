"""A spatial hash on the ground plan, for finding the polygons or triangles near a point."""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints, Record
from guard3d.kernels import inlined_helper, kernel


class Bounds(Record):
    low_x: float
    low_z: float
    high_x: float
    high_z: float


class SpatialHash(NamedTuple):
    """The grid wraps round a table that is sized by its contents, so empty space costs nothing."""

    cells_per_metre: float
    row_length: int
    mask: int
    table: Ints  # bucket b holds table[table[b] : table[b + 1]]


@inlined_helper
def cell_of(buckets: SpatialHash, coordinate: float) -> int:
    return math.floor(coordinate * buckets.cells_per_metre)


@inlined_helper
def bucket_of(buckets: SpatialHash, column: int, row: int) -> int:
    return (column + row * buckets.row_length) & buckets.mask


def build_spatial_hash(items: Ints, bounds: Array[Bounds]) -> SpatialHash:
    """List each item in every cell that its rectangle touches."""
    if not len(items):
        return SpatialHash(1.0, 1, 0, np.array([2, 2], np.int32))
    width, depth = bounds["high_x"] - bounds["low_x"], bounds["high_z"] - bounds["low_z"]
    area, girth = float((width * depth).sum()), float(width.sum() + depth.sum())
    # This size keeps the entries to a few an item, however unequal the items are.
    scale = 1 / max(math.sqrt(area / len(items)) * 0.7, girth / len(items) * 0.35, 0.2)
    most_entries = math.ceil(area * scale**2 + 2 * girth * scale) + 4 * len(items) + 1
    size = 1 << (most_entries // 8).bit_length()
    row_length = int((bounds["high_x"].max() - bounds["low_x"].min()) * scale + 2) | 1
    buckets = SpatialHash(scale, row_length, size - 1, np.zeros(size + 1 + most_entries, np.int32))
    _fill(buckets, items, bounds)
    return buckets._replace(table=buckets.table[: buckets.table[size]].copy())


@kernel
def _fill(buckets: SpatialHash, items: Ints, bounds: Array[Bounds]) -> None:
    """Count each bucket's items, which gives where it ends, and then fill it backward from there."""
    table = buckets.table
    for is_filling in range(2):
        for index in range(len(items) - 1, -1, -1):
            box = bounds[index]
            for row in range(cell_of(buckets, box.low_z), cell_of(buckets, box.high_z) + 1):
                for column in range(cell_of(buckets, box.low_x), cell_of(buckets, box.high_x) + 1):
                    bucket = bucket_of(buckets, column, row)
                    table[bucket] += -1 if is_filling else 1
                    if is_filling:
                        table[table[bucket]] = items[index]
        if not is_filling:
            table[0] += buckets.mask + 2
            for bucket in range(buckets.mask + 1):
                table[bucket + 1] += table[bucket]
