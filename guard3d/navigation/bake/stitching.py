"""Stage 9: join tiles into one mesh.

The two tiles at a border divide it differently, so each border side is split wherever one that faces it ends.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Int32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.contours import TILE_BORDER
from guard3d.navigation.bake.convex_partition import Side
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, WEST, Grid
from guard3d.navigation.bake.tile_set import TileSet, join_records
from guard3d.navigation.polygons import NONE, Edge, Facet, Polygon, PolygonMesh, floor_height


class _BorderSide(Record):
    side: Int32
    polygon: Int32
    next: Int32


class _Tiles(NamedTuple):
    """The tiles being joined."""

    polygons: Array[Polygon]
    sides: Array[Side]
    facets: Array[Facet]
    first_polygon: Ints  # of each tile
    first_side: Ints
    first_facet: Ints
    beside: IntRows
    first_border_side: IntRows  # (tiles, 4): the border sides on one border of one tile form a chain
    border_sides: Array[_BorderSide]
    cell_size: float
    storey_gap: float  # floors that meet differ by less than this, and those that do not by more


def stitch(tiles: TileSet, grid: Grid) -> PolygonMesh:
    """One mesh in metres, with every edge facing one neighbour or none."""
    polygons, sides, facets = tiles.contents
    first_polygon, first_side, first_facet = tiles.starts
    joined = _Tiles(
        join_records([polygons]),
        sides,
        facets,
        first_polygon,
        first_side,
        first_facet,
        tiles.beside,
        first_border_side=np.full_like(tiles.beside, NONE),
        border_sides=np.empty(len(sides), _BorderSide.dtype),
        cell_size=grid.cell_size,
        storey_gap=(grid.climb + grid.headroom) / 2,
    )
    edges = np.empty(
        len(sides) + 2 * _gather(joined), Edge.dtype
    )  # each end of a border side may split another
    count = _write_edges(joined, np.empty(len(sides), np.int32), edges)
    return PolygonMesh(joined.polygons, edges[:count], facets)


@kernel
def _gather(joined: _Tiles) -> int:
    """Renumber the polygons for the whole mesh, and list the border sides. Returns how many."""
    count = 0
    for tile in range(len(joined.beside)):
        for index in range(joined.first_polygon[tile], joined.first_polygon[tile + 1]):
            polygon = joined.polygons[index]
            polygon.tile = tile
            polygon.first_edge += joined.first_side[tile]
            polygon.first_facet += joined.first_facet[tile]
        for index in range(joined.first_side[tile], joined.first_side[tile + 1]):
            side = joined.sides[index]
            if side.twin == TILE_BORDER:
                border_side, border = joined.border_sides[count], _border_of(side)
                border_side.side, border_side.polygon = index, joined.first_polygon[tile] + side.polygon
                border_side.next, joined.first_border_side[tile, border] = (
                    joined.first_border_side[tile, border],
                    count,
                )
                count += 1
    return count


@helper
def _border_of(border_side: Side) -> int:
    if border_side.start_x == border_side.end_x:
        return EAST if border_side.end_z > border_side.start_z else WEST
    return NORTH if border_side.end_x > border_side.start_x else SOUTH


@kernel
def _write_edges(joined: _Tiles, edge_of_side: Ints, edges: Array[Edge]) -> int:
    """An edge is a wall until the later of it and its twin is written. Returns the number of edges."""
    count = 0
    for index in range(len(joined.polygons)):
        polygon, first = joined.polygons[index], count
        first_polygon, first_side = joined.first_polygon[polygon.tile], joined.first_side[polygon.tile]
        for place in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
            side, edge_of_side[place] = joined.sides[place], count
            x, z = side.start_x, side.start_z
            while x != side.end_x or z != side.end_z:
                edge, neighbour, twin = edges[count], NONE, NONE
                edge.start_x, edge.start_z = x * joined.cell_size, z * joined.cell_size
                if side.twin == TILE_BORDER:
                    x, z, neighbour = _next_piece(joined, polygon, side, x, z)
                else:
                    x, z = side.end_x, side.end_z
                edge.end_x, edge.end_z = x * joined.cell_size, z * joined.cell_size
                if NONE < neighbour < index:
                    twin = _find_twin(edge, joined.polygons[neighbour], edges)
                elif side.twin >= 0 and first_side + side.twin < place:
                    twin = edge_of_side[first_side + side.twin]
                    neighbour = first_polygon + joined.sides[first_side + side.twin].polygon
                edge.neighbour, edge.twin = NONE, twin
                if twin != NONE:
                    edge.neighbour, edges[twin].neighbour, edges[twin].twin = neighbour, index, count
                count += 1
        polygon.first_edge, polygon.edge_count = first, count - first
    return count


@inlined_helper
def _next_piece(joined: _Tiles, polygon: Polygon, side: Side, x: int, z: int) -> tuple[int, int, int]:
    """Where the piece of a border side that starts at (x, z) ends, and the polygon beyond that piece."""
    border = _border_of(side)
    dx, dz = STEP_X[(border + 1) % 4], STEP_Z[(border + 1) % 4]
    rest = length = (side.end_x - x) * dx + (side.end_z - z) * dz
    tile = joined.beside[polygon.tile, border]
    chain = NONE if tile == NONE else joined.first_border_side[tile, (border + 2) % 4]
    while chain != NONE:
        border_side = joined.border_sides[chain]
        facing, chain = joined.sides[border_side.side], border_side.next
        start = max((facing.end_x - x) * dx + (facing.end_z - z) * dz, 0)
        end = min((facing.start_x - x) * dx + (facing.start_z - z) * dz, rest)
        if start >= end:
            continue
        middle = (start + end) / 2
        middle_x, middle_z = (x + dx * middle) * joined.cell_size, (z + dz * middle) * joined.cell_size
        here = floor_height(polygon, joined.facets, middle_x, middle_z)
        there = floor_height(joined.polygons[border_side.polygon], joined.facets, middle_x, middle_z)
        if abs(here - there) < joined.storey_gap:
            if start == 0:
                return x + dx * end, z + dz * end, border_side.polygon
            length = min(length, start)
    return x + dx * length, z + dz * length, NONE


@inlined_helper
def _find_twin(edge: Edge, neighbour: Polygon, edges: Array[Edge]) -> int:
    for index in range(neighbour.first_edge, neighbour.first_edge + neighbour.edge_count):
        other = edges[index]
        meets = other.start_x == edge.end_x and other.start_z == edge.end_z
        if meets and other.end_x == edge.start_x and other.end_z == edge.start_z and other.twin == NONE:
            return index
    return NONE
