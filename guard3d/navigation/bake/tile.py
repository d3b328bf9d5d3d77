"""One tile, from its triangles to its polygons."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints, copy_records
from guard3d.geometry.vectors import store
from guard3d.kernels import kernel
from guard3d.navigation.bake.areas import AreaBox, Label, label_areas
from guard3d.navigation.bake.binning import Bin, TileKey, check_tile_voxels
from guard3d.navigation.bake.contours import Segment, trace_contours
from guard3d.navigation.bake.convex_partition import Side, cut_regions, list_polygons
from guard3d.navigation.bake.cuts import Corners
from guard3d.navigation.bake.detail_mesh import build_detail_mesh
from guard3d.navigation.bake.erosion import disc_of, erode
from guard3d.navigation.bake.faces import Face, describe_faces, half_of
from guard3d.navigation.bake.grid import FINE, NO_ROOM, TILE, Grid
from guard3d.navigation.bake.heightfield import Heightfield
from guard3d.navigation.bake.open_spans import OpenSpan, find_open_spans
from guard3d.navigation.bake.regions import Region, grow_regions
from guard3d.navigation.bake.simplify import simplify_contours
from guard3d.navigation.bake.source import Source, sort_by_height
from guard3d.navigation.bake.vertex_index import VertexIndex
from guard3d.navigation.bake.workspace import Workspace, keep_workspace, take_workspace
from guard3d.navigation.polygons import NONE, OBSTACLE, Polygon, Wall

WALL_RUN = 16  # walls share a bounding box
_STOREYS_UNSORTED = 3  # with no more, faces that come out of order cost less than sorting them


class Part(NamedTuple):
    """Those triangles of a mesh, or of an obstacle, that reach a tile or its margin."""

    source: Source
    seen: Bin
    is_obstacle: bool


class BakedTile(NamedTuple):
    """Polygons whose indices and corners count within the tile. Each one's `area` is a row of `labels`."""

    polygons: bytes  # the rows of each table
    sides: bytes
    facets: bytes
    walls: bytes
    first_border: list[int]
    labels: list[tuple[int, ...]]  # the boxes that each stands for, by their place among those given


EMPTY_TILE = BakedTile(b"", b"", b"", b"", [NONE] * 4, [()])


def bake_tile(key: TileKey, parts: Sequence[Part], boxes: Array[AreaBox], grid: Grid) -> BakedTile:
    """The polygons of a tile, from the triangles and areas that reach it or its margin."""
    width = int(grid["width"])
    work = take_workspace(width, sum(len(part.seen.faces) for part in parts))
    while (tile := _try_tile(key, parts, boxes, grid, work)) is None:
        check_tile_voxels(work.room * width * width // 2, grid)
        work = Workspace(width, len(work.faces), 2 * work.room)
    keep_workspace(work)
    return tile


def _try_tile(
    key: TileKey, parts: Sequence[Part], boxes: Array[AreaBox], grid: Grid, work: Workspace
) -> BakedTile | None:
    """None if the workspace is too small."""
    margin, cell, count = (work.width - TILE) // 2, float(grid["cell_size"]), 0
    near, left = key[0] * TILE - margin, key[1] * TILE - margin
    lowest_floor = min(part.seen.lowest_floor for part in parts)
    for source, seen, is_obstacle in parts:
        order = seen.faces
        if seen.height > _STOREYS_UNSORTED * grid["headroom"]:
            sort_by_height(source.summaries, seen.faces, work.firsts, order := work.order[: len(order)])
        count += describe_faces(
            *source, order, is_obstacle, grid, lowest_floor, left, near, work.faces[count:]
        )
    field = Heightfield(work.faces[:count], work.spans, work.span_counts, work.voxels)
    spans, disc = work.open_spans, disc_of(grid["radius"])

    if (count := find_open_spans(field, grid, work.scratch, work.queue, work.firsts, spans)) == NO_ROOM:
        return None
    if (
        total := erode(field, grid, spans, work.samples, count, work.queue, disc, work.covered, work.claims)
    ) == NO_ROOM:
        return None
    if len(boxes):
        boxes = copy_records(boxes)
        boxes["x"] -= left
        boxes["z"] -= near
    lists = work.claims, work.members, work.queue, work.vertices, work.corners, work.first_border
    labels, polygons, sides = _find_polygons(
        grid,
        spans,
        count,
        total,
        boxes,
        work.labels,
        work.regions,
        work.segments,
        *lists,
        work.polygons,
        work.sides,
    )
    if labels == NO_ROOM:
        return None
    found = work.polygons[:polygons]
    facets = build_detail_mesh(
        field, grid, spans, work.firsts, work.regions, found, work.sides, work.tally, work.facets
    )
    if facets == NO_ROOM:
        return None

    names: list[tuple[int, ...]] = [()]
    for parent, box, _ in work.labels[1:labels].tolist():
        names.append((*names[parent], box))
    walls = work.walls[: _list_walls(field.faces, cell, left, near, work.walls)]
    tables = found.tobytes(), work.sides[:sides].tobytes(), work.facets[:facets].tobytes(), walls.tobytes()
    return BakedTile(*tables, work.first_border.tolist(), names)


@kernel
def _find_polygons(
    grid: Grid,
    spans: Array[OpenSpan],
    count: int,
    total: int,
    boxes: Array[AreaBox],
    labels: Array[Label],
    regions: Array[Region],
    segments: Array[Segment],
    claims: Ints,
    members: Ints,
    corners: Ints,
    vertices: VertexIndex,
    group: Corners,
    first_border: Ints,
    polygons: Array[Polygon],
    sides: Array[Side],
) -> tuple[int, int, int]:
    """From eroded spans to convex polygons. Returns the number of labels (or NO_ROOM), polygons and sides."""
    regions = regions[: grow_regions(spans, count, grid, claims, members, regions)]
    label_count = label_areas(spans, total, members, regions[-1].end if len(regions) else 0, boxes, labels)
    traced = NO_ROOM if label_count == NO_ROOM else trace_contours(spans, members, regions, grid, segments)
    if traced == NO_ROOM:
        return NO_ROOM, 0, 0
    simplify_contours(segments[:traced], regions, vertices, grid)
    side_count = cut_regions(segments, traced, corners, group)
    if side_count == NO_ROOM:
        return NO_ROOM, 0, 0
    return (
        label_count,
        list_polygons(segments, corners[:side_count], grid.margin * FINE, polygons, sides, first_border),
        side_count,
    )


@kernel
def _list_walls(faces: Array[Face], cell: float, left: int, near: int, walls: Array[Wall]) -> int:
    count, head = 0, walls[0]
    for face in faces:
        for half in range(face.is_wall * (1 + face.is_quad)):
            a, b, c = half_of(face, half)
            if count % (WALL_RUN + 1) == 0:
                head, count = walls[count], count + 1
                store(head.a, (np.inf, np.inf, np.inf))
                store(head.b, (-np.inf, -np.inf, -np.inf))
                head.area = 0
            wall, count, head.area = walls[count], count + 1, head.area + 1
            wall.area = OBSTACLE if face.is_obstacle else NONE
            store(wall.a, ((a[0] + left) * cell, a[1], (a[2] + near) * cell))
            store(wall.b, ((b[0] + left) * cell, b[1], (b[2] + near) * cell))
            store(wall.c, ((c[0] + left) * cell, c[1], (c[2] + near) * cell))
            for axis in range(3):
                head.a[axis] = min(head.a[axis], wall.a[axis], wall.b[axis], wall.c[axis])
                head.b[axis] = max(head.b[axis], wall.a[axis], wall.b[axis], wall.c[axis])
    return count
