"""Which faces each tile sees, and the limits on how much there may be to bake."""

import math
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from guard3d._jit import kernel
from guard3d.checks import Ints, Records
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.faces import covered_range, slice_face, x_range
from guard3d.navigation.bake.grid import TILE, Grid

MAX_TILES = 200_000
MAX_VOXELS = 1_000_000_000
MAX_TILE_VOXELS = 10_000_000
_MAX_EXTRA_ENTRIES = 4_000_000  # beyond two tiles a face

Place = tuple[int, int]  # a tile's row (along z) and column (along x)
Block = tuple[range, range]  # rows and columns

_ENTRY = np.dtype([("row", "i4"), ("column", "i4"), ("face", "i4"), ("is_plain", "?")], align=True)


class Bins(NamedTuple):
    """Only tiles that see a face are listed, so empty space costs nothing."""

    faces: Ints  # tile by tile
    ranges: dict[Place, tuple[int, int]]  # of `faces`
    plains: set[Place]  # tiles whose faces are all level, and each cover the whole of it

    def faces_at(self, place: Place) -> Ints:
        start, end = self.ranges.get(place, (0, 0))
        return self.faces[start:end]


def bin_faces(faces: Records, grid: Grid) -> Bins:
    """Sort faces into tiles. Refuses more than can be baked."""
    entries = np.empty(2 * len(faces), _ENTRY)
    limit = len(entries) + _MAX_EXTRA_ENTRIES
    if (
        faces["voxels"].sum() > MAX_VOXELS
        or (count := _list_entries(faces, grid.margin, limit, entries)) > limit
    ):
        raise _too_large(f"{MAX_VOXELS:,} voxels", grid)
    if count > len(entries):
        entries = np.empty(count, _ENTRY)
        _list_entries(faces, grid.margin, limit, entries)
    entries = entries[:count]

    keys = (entries["row"].astype(np.int64) << 32) + entries["column"]
    order = np.argsort(keys, kind="stable")
    entries = entries.take(order)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-(2**62)))
    check_tile_count(len(starts), grid)
    places = list(zip(entries["row"][starts].tolist(), entries["column"][starts].tolist(), strict=True))
    ranges = dict(zip(places, pairwise([*starts.tolist(), count]), strict=True))
    plains = set(compress(places, np.logical_and.reduceat(entries["is_plain"], starts)))
    return Bins(entries["face"].copy(), ranges, plains)


def block_under(box: Box, grid: Grid) -> Block:
    """The tiles that may see a box."""
    (x, _, z), (size_x, _, size_z) = box.centre, box.size
    cos, sin = abs(math.cos(math.radians(box.yaw))), abs(math.sin(math.radians(box.yaw)))

    def tiles(middle: float, size: float) -> range:
        middle, reach = middle / grid.cell_size, size / grid.cell_size / 2 + grid.margin
        return range(math.floor((middle - reach) / TILE), math.floor((middle + reach) / TILE) + 1)

    return tiles(z, size_x * sin + size_z * cos), tiles(x, size_x * cos + size_z * sin)


def check_tile_count(count: int, grid: Grid) -> None:
    if count > MAX_TILES:
        raise _too_large(f"{MAX_TILES:,} tiles of {TILE} by {TILE} cells", grid)


def estimate_tile_voxels(faces: Records, grid: Grid) -> int:
    """About the most voxels that faces can make in one tile. Refuses too many."""
    count = int(np.minimum(faces["voxels"], grid.width**2).sum())
    if count > MAX_TILE_VOXELS:
        raise _too_large(f"{MAX_TILE_VOXELS:,} voxels in one tile", grid)
    return count


def _too_large(limit: str, grid: Grid) -> Guard3DError:
    return Guard3DError(
        f"the level needs more than {limit} at cell_size {grid.cell_size:g};"
        " raise cell_size or, if the model is not in metres, set its scale"
    )


@kernel
def _list_entries(faces: Records, margin: int, limit: int, entries: Records) -> int:
    """Fill as many entries as fit. Returns how many there are, counting to just past `limit`."""
    count = 0
    for index in range(len(faces)):
        face = faces[index]
        if face.voxels == 0:
            continue
        is_level = face.ay == face.by and face.ay == face.cy
        for row in range(math.floor((face.az - margin) / TILE), math.floor((face.cz + margin) / TILE) + 1):
            corners = slice_face(face, float(row * TILE - margin), float((row + 1) * TILE + margin))
            west, east = x_range(corners)
            covered_from, covered_to = covered_range(corners, TILE + 2.0 * margin)
            for column in range(math.floor((west - margin) / TILE), math.floor((east + margin) / TILE) + 1):
                if count < len(entries):
                    entry, left = entries[count], column * TILE - margin
                    entry.row, entry.column, entry.face = row, column, index
                    entry.is_plain = (
                        is_level and covered_from < left and left + TILE + 2 * margin < covered_to
                    )
                count += 1
                if count > limit:
                    return count
    return count
