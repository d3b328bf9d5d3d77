"""Which faces each tile sees, and the limits on how much there may be to bake."""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Float32, Indices, Int32, IntRows, Points, Record, UInt32, Vector
from guard3d.errors import Guard3DError
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.shapes import Box
from guard3d.geometry.vectors import corners_of
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.grid import ROUNDING, SCATTER, TILE, Grid, mixed
from guard3d.navigation.bake.limits import outline_of
from guard3d.navigation.bake.source import UP, Source, Summary
from guard3d.navigation.polygons import NONE

MAX_TILES = 200_000
MAX_VOXELS = 1_000_000_000
MAX_TILE_VOXELS = 10_000_000
_MAX_EXTRA_ENTRIES = 4_000_000  # beyond two tiles a face

TileKey = tuple[int, int]  # a tile's row (along z) and column (along x)
Block = tuple[range, range]  # rows and columns


class _Slot(Record):
    """A slot in the hash table of tiles."""

    row: Int32
    column: Int32
    count: Int32  # of faces; 0 in a free slot
    end: UInt32  # of its run in the list of all tiles' faces
    lowest_floor: float
    highest_floor: float
    voxels: Float32
    is_uneven: bool
    has_floor: bool


class _Entry(Record):
    slot: UInt32
    face: UInt32


_FIRST_TABLE = 1 << 10  # slots


class Bin(NamedTuple):
    """What one tile sees."""

    faces: Indices
    is_plain: bool  # its faces are all level, and each covers the whole of it
    lowest_floor: float  # of the faces that look up
    height: float  # from that to the highest
    has_floor: bool  # a face that looks up may reach in past its margin


def bin_faces(source: Source, grid: Grid) -> dict[TileKey, Bin]:
    """Sort faces into the tiles that see any, so empty space costs nothing. Refuses too much to bake."""
    if source.summaries["voxels"].sum() > MAX_VOXELS:
        raise _too_large(f"{MAX_VOXELS:,} voxels", grid)
    table, entries = _tabulate(source, grid)
    used = np.flatnonzero(table["count"])
    check_tile_count(len(used), grid)
    check_tile_voxels(table["voxels"].max(), grid)

    table["end"] = table["count"].cumsum() - table["count"]
    faces = np.empty(len(entries), np.uint32)
    _deal_entries(entries, table, faces)
    return {
        (row, column): Bin(faces[end - count : end], not is_uneven, low, high - low, has_floor)
        for row, column, count, end, low, high, _, is_uneven, has_floor in np.take(table, used).tolist()
    }


def _tabulate(source: Source, grid: Grid) -> tuple[Array[_Slot], Array[_Entry]]:
    """The table of tiles, and an entry for each face in each. Tries again when either proves too small."""
    limit = 2 * len(source.triangles) + _MAX_EXTRA_ENTRIES
    slots, room = _FIRST_TABLE, 2 * len(source.triangles) + 16 * _FIRST_TABLE
    while True:
        table, entries = np.zeros(slots, _Slot.dtype), np.empty(room, _Entry.dtype)
        table["lowest_floor"], table["highest_floor"] = np.inf, -np.inf
        count = _enter_faces(*source, grid, limit, table, entries)
        if count == NONE:
            check_tile_count(slots // 2, grid)
            slots *= 8
        elif count > limit:
            raise _too_large(f"{MAX_VOXELS:,} voxels", grid)
        elif count > room:
            room = count
        else:
            return table, entries[:count]


def digests(source: Source, bins: dict[TileKey, Bin]) -> dict[TileKey, int]:
    """A hash of the faces that each tile sees, whatever their order."""
    vertices, faces = (
        np.zeros(len(source.vertices), np.int64),
        source.summaries["solid_base"].copy().view(np.int64),
    )
    for coordinates in source.vertices.view(np.int64).T:
        vertices = mixed(mixed(vertices + coordinates))
    for corners in source.triangles.T:
        faces = mixed(mixed(faces + vertices[corners]))
    return {tile: int(faces[seen.faces].sum()) for tile, seen in bins.items()}


def block_under(box: Box, reach: float, grid: Grid) -> Block:
    """The tiles that may see a box, or anything within `reach` of it."""
    cell = float(grid["cell_size"])
    (x, _, z), (size_x, _, size_z) = box.centre, box.size
    cos, sin = map(abs, cos_sin(box.yaw))

    def tiles(middle: float, size: float) -> range:
        middle, half = middle / cell, (size / 2 + reach) / cell + grid["margin"]
        return range(math.floor((middle - half) / TILE), math.floor((middle + half) / TILE) + 1)

    return tiles(z, size_x * sin + size_z * cos), tiles(x, size_x * cos + size_z * sin)


def check_tile_count(count: int, grid: Grid) -> None:
    if count > MAX_TILES:
        raise _too_large(f"{MAX_TILES:,} tiles of {TILE} by {TILE} cells", grid)


def check_tile_voxels(count: float, grid: Grid) -> None:
    if count > MAX_TILE_VOXELS:
        raise _too_large(f"{MAX_TILE_VOXELS:,} voxels in one tile", grid)


def _too_large(limit: str, grid: Grid) -> Guard3DError:
    return Guard3DError(
        f"the level needs more than {limit} at cell_size {grid['cell_size']:g};"
        " raise cell_size or, if the model is not in metres, set its scale"
    )


@kernel
def _enter_faces(
    vertices: Points,
    triangles: IntRows,
    summaries: Array[Summary],
    grid: Grid,
    limit: int,
    table: Array[_Slot],
    entries: Array[_Entry],
) -> int:
    """Add up what each tile sees, and fill as many entries as fit.

    Returns the number of entries, counting to just past `limit`, or NONE if the table is over half full.
    """
    count, tiles, scale, margin = 0, 0, 1 / grid.cell_size, grid.margin + ROUNDING
    found, inner_west, inner_north, inner_size = 0, np.inf, np.inf, TILE - 2 * margin
    for index in range(len(triangles)):
        voxels = min(np.float64(summaries[index].voxels), float(grid.width * grid.width))
        if voxels == 0:
            continue
        a, b, c = corners_of(vertices, triangles, index)
        floor = min(a[1], b[1], c[1]) if summaries[index].facing == UP else np.inf
        west, east = min(a[0], b[0], c[0]) * scale, max(a[0], b[0], c[0]) * scale
        north, south = min(a[2], b[2], c[2]) * scale, max(a[2], b[2], c[2]) * scale
        overhang = max(east - inner_west, south - inner_north) - inner_size
        if max(inner_west - west, inner_north - north, overhang) < 0:
            # Like most faces of a fine mesh, it is well within the tile that the last small one was in.
            count = _enter(table, found, entries, count, index, voxels, floor, True)
            continue
        # The bounding box is close enough for a small face. A large one is cut into rows of tiles.
        is_large = max(east - west, south - north) > TILE
        for row in range(_tile_at(north - margin), _tile_at(south + margin) + 1):
            start, end, level_from, level_to = west, east, np.inf, -np.inf
            if is_large:
                middle, half = (row + 0.5) * TILE, TILE / 2 + margin
                start, end = _range_in_row((a, b, c), scale, middle, half)
                start, end = max(start, west), min(end, east)
                if a[1] == b[1] and a[1] == c[1] and north < middle - half and middle + half < south:
                    level_from, level_to = _range_in_row((a, b, c), scale, middle, -half)
                    level_from, level_to = max(level_from, west), min(level_to, east)
            for column in range(_tile_at(start - margin), _tile_at(end + margin) + 1):
                found = _find_slot(table, row, column)
                slot = table[found]
                slot.row, slot.column, tiles = row, column, tiles + (slot.count == 0)
                slot.is_uneven |= (level_from >= column * TILE - margin) | (
                    (column + 1) * TILE + margin >= level_to
                )
                is_within = _reaches(start, end, column) & _reaches(north, south, row)
                count = _enter(table, found, entries, count, index, voxels, floor, is_within)
                inner_west, inner_north = np.inf if is_large else column * TILE + margin, row * TILE + margin
                if count > limit or 2 * tiles > len(table):
                    return count if count > limit else NONE
    return count


@helper
def _range_in_row(
    corners: tuple[Vector, Vector, Vector], scale: float, middle: float, half: float
) -> tuple[float, float]:
    a, b, c = corners
    x, z = (
        (a[0] * scale, b[0] * scale, c[0] * scale, c[0] * scale),
        (a[2] * scale, b[2] * scale, c[2] * scale, c[2] * scale),
    )
    slopes, bottoms, tops = outline_of(z, x, half, 0.0)
    return np.max(bottoms + slopes * middle), np.min(tops + slopes * middle)


@inlined_helper
def _enter(
    table: Array[_Slot],
    found: int,
    entries: Array[_Entry],
    count: int,
    face: int,
    voxels: float,
    floor: float,
    is_within: bool,
) -> int:
    slot = table[found]
    slot.count, slot.voxels = slot.count + 1, slot.voxels + np.float32(voxels)
    slot.lowest_floor, slot.has_floor = (
        min(slot.lowest_floor, floor),
        slot.has_floor | is_within & (floor < np.inf),
    )
    slot.highest_floor = max(slot.highest_floor, floor if floor < np.inf else -np.inf)
    if count < len(entries):
        entries[count].slot, entries[count].face = found, face
    return count + 1


@kernel
def _deal_entries(entries: Array[_Entry], table: Array[_Slot], faces: Indices) -> None:
    for index in range(len(entries)):
        slot = table[entries[index].slot]
        faces[slot.end] = entries[index].face
        slot.end += 1


@inlined_helper
def _tile_at(cells: float) -> int:
    return math.floor(cells * (1 / TILE))


@inlined_helper
def _reaches(start: float, end: float, tile: int) -> bool:
    return (start - ROUNDING < (tile + 1) * TILE) & (end + ROUNDING >= tile * TILE)


@inlined_helper
def _find_slot(table: Array[_Slot], row: int, column: int) -> int:
    """The slot that a tile is in, or a free one."""
    index = int(row * SCATTER[0] + column * SCATTER[1] >> 32) & (len(table) - 1)
    while table[index].count and (table[index].row != row or table[index].column != column):
        index = (index + 1) & (len(table) - 1)
    return index
