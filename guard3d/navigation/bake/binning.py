"""Which faces each tile sees, and the limits on how much there may be to bake."""

import math
from typing import NamedTuple

import numpy as np

from guard3d._jit import kernel
from guard3d.checks import Ints, Records
from guard3d.errors import Guard3DError
from guard3d.navigation.bake.faces import slice_face, x_range
from guard3d.navigation.bake.grid import TILE, Grid

MAX_TILES = 100_000
MAX_VOXELS = 1_000_000_000
_MAX_SHARED_FACES = 4_000_000  # how often faces may reach into a further tile

Place = tuple[int, int]  # a tile's row (along z) and column (along x)

_ENTRY = np.dtype([("row", "i4"), ("column", "i4"), ("face", "i4")])


class Bins(NamedTuple):
    """Only tiles that see a face are listed, so empty space costs nothing."""

    ranges: dict[Place, tuple[int, int]]  # of `faces`
    faces: Ints


def bin_faces(faces: Records, grid: Grid) -> Bins:
    """Sort faces into tiles, keeping their order. Refuses more than can be baked."""
    entries = np.empty(2 * len(faces) + 64, _ENTRY)
    limit = 2 * len(faces) + _MAX_SHARED_FACES
    count, voxels = _list_entries(faces, grid.margin, limit, entries)
    if count > limit or voxels > MAX_VOXELS:
        raise too_large(f"{MAX_VOXELS:,} voxels", grid)
    if count > len(entries):
        entries = np.empty(count, _ENTRY)
        _list_entries(faces, grid.margin, limit, entries)
    rows, columns = entries["row"][:count], entries["column"][:count]
    keys = (rows.astype(np.int64) << 32) + columns
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-(2**62)))
    if len(starts) > MAX_TILES:
        raise too_large(f"{MAX_TILES:,} tiles of {TILE} by {TILE} cells", grid)
    places = zip(rows[order[starts]].tolist(), columns[order[starts]].tolist(), strict=True)
    bounds = [*starts.tolist(), count]
    ranges = {place: (bounds[index], bounds[index + 1]) for index, place in enumerate(places)}
    return Bins(ranges, entries["face"][order])


def too_large(limit: str, grid: Grid) -> Guard3DError:
    return Guard3DError(
        f"the level needs more than {limit} at cell_size {grid.cell_size:g};"
        " raise cell_size or, if the model is not in metres, set its scale"
    )


@kernel
def _list_entries(faces: Records, margin: int, limit: int, entries: Records) -> tuple[int, float]:
    """Fill as many entries as fit. Returns how many there are, up to just past `limit`, and the voxels."""
    count, voxels = 0, 0.0
    for index in range(len(faces)):
        face = faces[index]
        if not face.has_area:
            continue
        for row in range(math.floor((face.az - margin) / TILE), math.floor((face.cz + margin) / TILE) + 1):
            low, high = x_range(
                slice_face(face, float(row * TILE - margin), float((row + 1) * TILE + margin))
            )
            for column in range(math.floor((low - margin) / TILE), math.floor((high + margin) / TILE) + 1):
                if count < len(entries):
                    entry = entries[count]
                    entry.row, entry.column, entry.face = row, column, index
                count += 1
                if count > limit:
                    return count, voxels
        area = abs((face.bx - face.ax) * (face.cz - face.az) - (face.bz - face.az) * (face.cx - face.ax)) / 2
        voxels += area + abs(face.cx - face.ax) + face.cz - face.az
    return count, voxels
