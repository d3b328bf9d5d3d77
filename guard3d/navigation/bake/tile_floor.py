"""Stages 1 to 3, on one tile: from triangles to the open spans that an agent can stand on."""

from collections.abc import Sequence
from typing import NamedTuple

from guard3d.arrays import Array, IntRows, Ints
from guard3d.navigation.bake.binning import TileKey, check_tile_voxels
from guard3d.navigation.bake.erosion import Barrier, erode, find_barriers
from guard3d.navigation.bake.faces import Face, Source, describe_faces
from guard3d.navigation.bake.grid import TILE, Grid, Strip
from guard3d.navigation.bake.heightfield import NO_ROOM_FOR_SPANS, Heightfield, Span, Voxel, rasterise
from guard3d.navigation.bake.open_spans import OpenSpan, find_open_spans, link_open_spans
from guard3d.navigation.bake.scratch import BOOL, FOUR_INTS, INT, Scratch

_SPARE_SPANS = 5  # in a column
_VOXELS_IN_CACHE = 30_000  # a tile with more is taken a strip at a time
_FEWEST_ROWS = 2


class Part(NamedTuple):
    """Those triangles of the level, or of an obstacle, that reach a tile or its margin."""

    source: Source
    indices: Ints
    voxels: int  # about how many they make


class TileFloor(NamedTuple):
    """What the first stages find in a tile."""

    faces: Array[Face]
    heightfield: Heightfield
    open_spans: Array[OpenSpan]
    first_open_span: Ints
    links: IntRows
    barriers: Array[Barrier]
    left: int  # the corner of the tile's margin
    near: int
    width: int
    climb: float


def find_tile_floor(place: TileKey, parts: Sequence[Part], grid: Grid, scratch: Scratch) -> TileFloor:
    """Eroded open spans, the links between them, and the barriers around them."""
    near, left = place[0] * TILE - grid.margin, place[1] * TILE - grid.margin
    faces, estimate = _gather_faces(parts, grid, scratch), sum(part.voxels for part in parts)
    cells, rows = grid.width**2, max(grid.width * _VOXELS_IN_CACHE // (estimate + 1), _FEWEST_ROWS)
    span_room, voxel_room = min(_SPARE_SPANS + estimate // cells, len(faces)), estimate + cells
    while True:
        most = span_room * cells
        check_tile_voxels(max(estimate, most // 2), grid)
        spans = scratch("spans", Span.dtype, most)[:most].reshape(cells, span_room)
        tile_floor = TileFloor(
            faces,
            Heightfield(
                spans, scratch("span_counts", INT, cells), scratch("voxels", Voxel.dtype, voxel_room)
            ),
            scratch("open_spans", OpenSpan.dtype, most),
            scratch("first_open_span", INT, cells + 1),
            scratch("links", FOUR_INTS, most),
            scratch("barriers", Barrier.dtype, most),
            left,
            near,
            grid.width,
            grid.climb,
        )
        if (count := _fill(tile_floor, rows, grid.headroom, scratch("depths", INT, span_room))) >= 0:
            break
        if count == NO_ROOM_FOR_SPANS:
            span_room *= 2
        else:
            voxel_room *= 2

    tile_floor = tile_floor._replace(open_spans=tile_floor.open_spans[:count])
    queue, is_queued = scratch("queue", INT, count + 1), scratch("is_queued", BOOL, count)
    erode(tile_floor.open_spans, tile_floor.links, tile_floor.barriers, grid.radius, queue, is_queued)
    return tile_floor


def _gather_faces(parts: Sequence[Part], grid: Grid, scratch: Scratch) -> Array[Face]:
    faces, count = scratch("faces", Face.dtype, sum(len(part.indices) for part in parts)), 0
    for source, indices, _ in parts:
        describe_faces(source, indices, grid.cell_size, faces[count:])
        count += len(indices)
    return faces[:count]


def _fill(tile_floor: TileFloor, rows: int, headroom: float, depths: Ints) -> int:
    """Returns the number of open spans, or what `rasterise` ran out of room for."""
    faces, heightfield, open_spans, first_open_span, links, barriers, left, near, width, climb = tile_floor
    voxels, finished = 0, 0
    for start in range(0, width, rows):
        strip = Strip(left, near, width, start, min(start + rows, width))
        if (voxels := rasterise(faces, strip, headroom, heightfield, voxels)) < 0:
            return voxels
        find_open_spans(faces, heightfield, strip, climb, headroom, depths, first_open_span, open_spans)
        link_open_spans(open_spans, first_open_span, strip, climb, headroom, links)
        # A row's links are all known only once the next has been cut.
        linked = int(first_open_span[width * (width if strip.end == width else strip.end - 1)])
        find_barriers(open_spans, finished, linked, links, heightfield, width, climb, headroom, barriers)
        finished = linked
    return finished
