"""Stages 1 to 3, on one tile: from triangles to the spots that an agent can stand on."""

from collections.abc import Sequence
from typing import NamedTuple

from guard3d.arrays import Array, IntRows, Ints
from guard3d.navigation.bake.binning import Place, check_tile_voxels
from guard3d.navigation.bake.erosion import Barrier, erode, find_barriers
from guard3d.navigation.bake.faces import Face, Source, describe_faces
from guard3d.navigation.bake.grid import TILE, Grid, Strip
from guard3d.navigation.bake.scratch import BOOL, FOUR_INTS, INT, Scratch
from guard3d.navigation.bake.voxels import NO_ROOM_FOR_PILES, Columns, Pile, Voxel, cut_voxels
from guard3d.navigation.bake.walkable import Spot, find_spots, link_spots

_SPARE_PILES = 5  # in a column
_VOXELS_IN_CACHE = 30_000  # a tile with more is taken a strip at a time
_FEWEST_ROWS = 2


class Part(NamedTuple):
    """Those triangles of the level, or of an obstacle, that reach a tile or its margin."""

    source: Source
    indices: Ints
    voxels: int  # about how many they make


class Ground(NamedTuple):
    """What the first stages find in a tile."""

    faces: Array[Face]
    columns: Columns
    spots: Array[Spot]
    first_spot: Ints
    links: IntRows
    barriers: Array[Barrier]
    left: int  # the corner of the tile's margin
    near: int
    width: int
    climb: float


def find_ground(place: Place, parts: Sequence[Part], grid: Grid, scratch: Scratch) -> Ground:
    """Eroded spots, the links between them, and the barriers around them."""
    near, left = place[0] * TILE - grid.margin, place[1] * TILE - grid.margin
    faces, estimate = _gather_faces(parts, grid, scratch), sum(part.voxels for part in parts)
    cells, rows = grid.width**2, max(grid.width * _VOXELS_IN_CACHE // (estimate + 1), _FEWEST_ROWS)
    pile_room, voxel_room = min(_SPARE_PILES + estimate // cells, len(faces)), estimate + cells
    while True:
        most = pile_room * cells
        check_tile_voxels(max(estimate, most // 2), grid)
        piles = scratch("piles", Pile.dtype, most)[:most].reshape(cells, pile_room)
        ground = Ground(
            faces,
            Columns(piles, scratch("pile_counts", INT, cells), scratch("voxels", Voxel.dtype, voxel_room)),
            scratch("spots", Spot.dtype, most),
            scratch("first_spot", INT, cells + 1),
            scratch("links", FOUR_INTS, most),
            scratch("barriers", Barrier.dtype, most),
            left,
            near,
            grid.width,
            grid.climb,
        )
        if (count := _fill(ground, rows, grid.headroom, scratch("depths", INT, pile_room))) >= 0:
            break
        if count == NO_ROOM_FOR_PILES:
            pile_room *= 2
        else:
            voxel_room *= 2

    ground = ground._replace(spots=ground.spots[:count])
    queue, is_queued = scratch("queue", INT, count + 1), scratch("is_queued", BOOL, count)
    erode(ground.spots, ground.links, ground.barriers, grid.radius, queue, is_queued)
    return ground


def _gather_faces(parts: Sequence[Part], grid: Grid, scratch: Scratch) -> Array[Face]:
    faces, count = scratch("faces", Face.dtype, sum(len(part.indices) for part in parts)), 0
    for source, indices, _ in parts:
        describe_faces(source, indices, grid.cell_size, faces[count:])
        count += len(indices)
    return faces[:count]


def _fill(ground: Ground, rows: int, headroom: float, depths: Ints) -> int:
    """Returns the number of spots, or what `cut_voxels` ran out of room for."""
    faces, columns, spots, first_spot, links, barriers, left, near, width, climb = ground
    voxels, finished = 0, 0
    for start in range(0, width, rows):
        strip = Strip(left, near, width, start, min(start + rows, width))
        if (voxels := cut_voxels(faces, strip, headroom, columns, voxels)) < 0:
            return voxels
        find_spots(faces, columns, strip, climb, headroom, depths, first_spot, spots)
        link_spots(spots, first_spot, strip, climb, headroom, links)
        # A row's links are all known only once the next has been cut.
        linked = int(first_spot[width * (width if strip.end == width else strip.end - 1)])
        find_barriers(spots, finished, linked, links, columns, width, climb, headroom, barriers)
        finished = linked
    return finished
