"""Stage 11: put baked tiles into the navmesh, and join them to their neighbours, as Detour's `addTile` does.

Detour lets an edge have several neighbours. Here each side on a tile's border is split wherever one that
faces it ends, so that every edge has one neighbour or none.
"""

from typing import NamedTuple

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import BIT
from guard3d.kernels import inlined_helper, kernel
from guard3d.navigation.bake.contours import TILE_BORDER
from guard3d.navigation.bake.convex_partition import Side, border_of
from guard3d.navigation.bake.grid import FINE, TILE, Grid
from guard3d.navigation.polygons import (
    NONE,
    STEP_X,
    STEP_Z,
    STRIPS,
    Bounds,
    Edge,
    Facet,
    Polygon,
    PolygonNode,
    Tile,
    bucket_of,
    find_tile,
    floor_height,
)

_SIZE = TILE * FINE  # of a tile, in samples


class Tiling(NamedTuple):
    tiles: Array[Tile]
    buckets: Ints
    polygons: Array[Polygon]
    sides: Array[Side]
    facets: Array[Facet]


@kernel
def place_tiles(
    tiling: Tiling,
    bounds: Array[Bounds],
    nodes: Array[PolygonNode],
    grid: Grid,
    new: Ints,
    stamp: int,
    rehash: bool,
) -> None:
    """Move the polygons of newly copied tiles to their place in the world, and index them."""
    tiles, buckets, scale = tiling.tiles, tiling.buckets, grid.cell_size / FINE
    for index in range(len(tiles) * rehash):
        tile = tiles[index]
        if tile.polygon_count + tile.wall_count:
            bucket = bucket_of(buckets, tile.row, tile.column)
            tile.next, buckets[bucket] = buckets[bucket], index
    for index in new:
        tile, place = tiles[index], tiles[index].first_side
        for strip in range(STRIPS):
            tile.in_column[strip] = tile.in_row[strip] = 0
        for number in range(tile.polygon_count):
            row = tile.first_polygon + number
            polygon, box, west, east, north, south = tiling.polygons[row], bounds[row], _SIZE, 0, _SIZE, 0
            polygon.stamp, nodes[row].area, nodes[row].region = stamp, polygon.area, NONE
            polygon.first_facet += tile.first_facet
            polygon.corner_x += tile.column * _SIZE * scale
            polygon.corner_z += tile.row * _SIZE * scale
            for _ in range(polygon.edge_count):
                x, z, place = tiling.sides[place].start_x, tiling.sides[place].start_z, place + 1
                west, east, north, south = min(west, x), max(east, x), min(north, z), max(south, z)
            box.low_x, box.high_x = (tile.column * _SIZE + west) * scale, (tile.column * _SIZE + east) * scale
            box.low_z, box.high_z = (tile.row * _SIZE + north) * scale, (tile.row * _SIZE + south) * scale
            for strip in range(STRIPS):
                start, end = strip * (_SIZE // STRIPS), (strip + 1) * (_SIZE // STRIPS)
                tile.in_column[strip] |= BIT[number & 63] * ((west < end) & (start < east))
                tile.in_row[strip] |= BIT[number & 63] * ((north < end) & (start < south))


@kernel
def stitch(tiling: Tiling, edges: Array[Edge], grid: Grid, chosen: Ints, is_counting: bool) -> None:
    """Count the edges that some tiles need or, once they have the rows, write them and find their twins."""
    scale = grid.cell_size / FINE
    for index in chosen:
        tile, count, shared, owner = tiling.tiles[index], 0, 0, NONE
        left, near = tile.column * _SIZE, tile.row * _SIZE
        for place in range(tile.first_side, tile.first_side + tile.side_count):
            side = tiling.sides[place]
            polygon, x, z = tiling.polygons[tile.first_polygon + side.polygon], side.start_x, side.start_z
            if side.polygon != owner:
                polygon.first_edge, polygon.edge_count, owner = tile.first_edge + count, 0, side.polygon
            while x != side.end_x or z != side.end_z:
                end_x, end_z, neighbour = (
                    side.end_x,
                    side.end_z,
                    tile.first_polygon + side.beyond if side.beyond >= 0 else NONE,
                )
                if side.beyond == TILE_BORDER:
                    end_x, end_z, neighbour = _next_piece(tiling, grid, tile, polygon, side, x, z)
                if not is_counting:
                    edge = edges[tile.first_edge + count]
                    edge.start_x, edge.start_z = (left + x) * scale, (near + z) * scale
                    edge.end_x, edge.end_z = (left + end_x) * scale, (near + end_z) * scale
                    edge.neighbour, edge.twin, edge.polygon, edge.portal = (
                        neighbour,
                        NONE,
                        tile.first_polygon + owner,
                        NONE,
                    )
                x, z, count, shared = end_x, end_z, count + 1, shared + (neighbour != NONE)
                polygon.edge_count += 1
        tile.edge_count, tile.shared_count = count, shared
    for place in range(0 if is_counting else len(chosen)):
        tile = tiling.tiles[chosen[place]]
        for index in range(tile.first_edge, tile.first_edge + tile.edge_count):
            if edges[index].neighbour != NONE and edges[index].twin == NONE:
                _find_twin(edges, index, tiling.polygons[edges[index].neighbour])


@inlined_helper
def _next_piece(
    tiling: Tiling, grid: Grid, tile: Tile, polygon: Polygon, side: Side, x: int, z: int
) -> tuple[int, int, int]:
    """Where the piece of a border side that starts at (x, z) ends, and the polygon beyond that piece."""
    border = border_of(side)
    dx, dz = STEP_X[(border + 1) & 3], STEP_Z[(border + 1) & 3]
    rest = length = (side.end_x - x) * dx + (side.end_z - z) * dz
    index = find_tile(tiling.tiles, tiling.buckets, tile.row + STEP_Z[border], tile.column + STEP_X[border])
    beside = tiling.tiles[index]
    chain = NONE if index == NONE else beside.first_border[(border + 2) & 3]
    while chain != NONE:
        facing = tiling.sides[beside.first_side + chain]
        chain, neighbour = facing.next, beside.first_polygon + facing.polygon
        start = max((facing.end_x - x) * dx + (facing.end_z - z) * dz, 0)
        end = min((facing.start_x - x) * dx + (facing.start_z - z) * dz, rest)
        if start >= end:
            continue
        middle_x = (tile.column * _SIZE + x + dx * (start + end) / 2) * (grid.cell_size / FINE)
        middle_z = (tile.row * _SIZE + z + dz * (start + end) / 2) * (grid.cell_size / FINE)
        here = floor_height(polygon, tiling.facets, middle_x, middle_z)
        there = floor_height(tiling.polygons[neighbour], tiling.facets, middle_x, middle_z)
        if abs(here - there) < (grid.climb + grid.headroom) / 2:  # floors that do not meet differ by more
            if start == 0:
                return x + dx * end, z + dz * end, neighbour
            length = min(length, start)
    return x + dx * length, z + dz * length, NONE


@inlined_helper
def _find_twin(edges: Array[Edge], index: int, neighbour: Polygon) -> None:
    """An edge with none becomes a wall."""
    edge = edges[index]
    for twin in range(neighbour.first_edge, neighbour.first_edge + neighbour.edge_count):
        other = edges[twin]
        meets = (
            (other.start_x == edge.end_x) & (other.start_z == edge.end_z) & (other.neighbour == edge.polygon)
        )
        if meets & (other.end_x == edge.start_x) & (other.end_z == edge.start_z):
            edge.twin, other.twin = twin, index
            return
    edge.neighbour = NONE
