"""Stage 9: join tiles into one mesh.

The two tiles at a border divide it differently, so each gate is split wherever one that faces it ends.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Int32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.contours import GATE
from guard3d.navigation.bake.convex import Side
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, WEST, Grid
from guard3d.navigation.bake.tile_set import TileSet, join_records
from guard3d.navigation.polygons import NONE, Edge, Facet, Polygon, PolygonMesh, floor_height


class _Gate(Record):
    side: Int32
    polygon: Int32
    next: Int32


class _Quilt(NamedTuple):
    """The tiles being joined."""

    polygons: Array[Polygon]
    sides: Array[Side]
    facets: Array[Facet]
    first_polygon: Ints  # of each tile
    first_side: Ints
    first_facet: Ints
    beside: IntRows
    first_gate: IntRows  # (tiles, 4): the gates on one border of one tile form a chain
    gates: Array[_Gate]
    cell_size: float
    storey_gap: float  # floors that meet differ by less than this, and those that do not by more


def stitch(tiles: TileSet, grid: Grid) -> PolygonMesh:
    """One mesh in metres, with every edge facing one neighbour or none."""
    polygons, sides, facets = tiles.contents
    first_polygon, first_side, first_facet = tiles.starts
    quilt = _Quilt(
        join_records([polygons]),
        sides,
        facets,
        first_polygon,
        first_side,
        first_facet,
        tiles.beside,
        first_gate=np.full_like(tiles.beside, NONE),
        gates=np.empty(len(sides), _Gate.dtype),
        cell_size=grid.cell_size,
        storey_gap=(grid.climb + grid.headroom) / 2,
    )
    edges = np.empty(len(sides) + 2 * _gather(quilt), Edge.dtype)  # each end of a gate may split another
    count = _write_edges(quilt, np.empty(len(sides), np.int32), edges)
    return PolygonMesh(quilt.polygons, edges[:count], facets)


@kernel
def _gather(quilt: _Quilt) -> int:
    """Make the polygons' indices count through the whole mesh, and list the gates. Returns their number."""
    count = 0
    for tile in range(len(quilt.beside)):
        for index in range(quilt.first_polygon[tile], quilt.first_polygon[tile + 1]):
            polygon = quilt.polygons[index]
            polygon.tile = tile
            polygon.first_edge += quilt.first_side[tile]
            polygon.first_facet += quilt.first_facet[tile]
        for index in range(quilt.first_side[tile], quilt.first_side[tile + 1]):
            side = quilt.sides[index]
            if side.twin == GATE:
                gate, border = quilt.gates[count], _border_of(side)
                gate.side, gate.polygon = index, quilt.first_polygon[tile] + side.polygon
                gate.next, quilt.first_gate[tile, border] = quilt.first_gate[tile, border], count
                count += 1
    return count


@helper
def _border_of(gate: Side) -> int:
    if gate.start_x == gate.end_x:
        return EAST if gate.end_z > gate.start_z else WEST
    return NORTH if gate.end_x > gate.start_x else SOUTH


@kernel
def _write_edges(quilt: _Quilt, edge_of_side: Ints, edges: Array[Edge]) -> int:
    """An edge is a wall until the later of it and its twin is written. Returns the number of edges."""
    count = 0
    for index in range(len(quilt.polygons)):
        polygon, first = quilt.polygons[index], count
        first_polygon, first_side = quilt.first_polygon[polygon.tile], quilt.first_side[polygon.tile]
        for place in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
            side, edge_of_side[place] = quilt.sides[place], count
            x, z = side.start_x, side.start_z
            while x != side.end_x or z != side.end_z:
                edge, neighbour, twin = edges[count], NONE, NONE
                edge.start_x, edge.start_z = x * quilt.cell_size, z * quilt.cell_size
                if side.twin == GATE:
                    x, z, neighbour = _next_piece(quilt, polygon, side, x, z)
                else:
                    x, z = side.end_x, side.end_z
                edge.end_x, edge.end_z = x * quilt.cell_size, z * quilt.cell_size
                if NONE < neighbour < index:
                    twin = _find_twin(edge, quilt.polygons[neighbour], edges)
                elif side.twin >= 0 and first_side + side.twin < place:
                    twin = edge_of_side[first_side + side.twin]
                    neighbour = first_polygon + quilt.sides[first_side + side.twin].polygon
                edge.neighbour, edge.twin = NONE, twin
                if twin != NONE:
                    edge.neighbour, edges[twin].neighbour, edges[twin].twin = neighbour, index, count
                count += 1
        polygon.first_edge, polygon.edge_count = first, count - first
    return count


@inlined_helper
def _next_piece(quilt: _Quilt, polygon: Polygon, side: Side, x: int, z: int) -> tuple[int, int, int]:
    """Where the piece of a gate that starts at (x, z) ends, and the polygon beyond that piece."""
    border = _border_of(side)
    dx, dz = STEP_X[(border + 1) % 4], STEP_Z[(border + 1) % 4]
    rest = length = (side.end_x - x) * dx + (side.end_z - z) * dz
    tile = quilt.beside[polygon.tile, border]
    chain = NONE if tile == NONE else quilt.first_gate[tile, (border + 2) % 4]
    while chain != NONE:
        gate = quilt.gates[chain]
        facing, chain = quilt.sides[gate.side], gate.next
        start = max((facing.end_x - x) * dx + (facing.end_z - z) * dz, 0)
        end = min((facing.start_x - x) * dx + (facing.start_z - z) * dz, rest)
        if start >= end:
            continue
        middle = (start + end) / 2
        middle_x, middle_z = (x + dx * middle) * quilt.cell_size, (z + dz * middle) * quilt.cell_size
        here = floor_height(polygon, quilt.facets, middle_x, middle_z)
        there = floor_height(quilt.polygons[gate.polygon], quilt.facets, middle_x, middle_z)
        if abs(here - there) < quilt.storey_gap:
            if start == 0:
                return x + dx * end, z + dz * end, gate.polygon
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
