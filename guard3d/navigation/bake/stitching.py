"""Stage 9: join tiles into one mesh.

The two tiles at a border divide it differently, so each gate is split wherever one that faces it ends.
"""

import numpy as np

from guard3d._jit import helper, inlined_helper, kernel
from guard3d.checks import Ints, Record, Records
from guard3d.navigation.bake.contours import GATE
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, STEP_X, STEP_Z, WEST, Grid
from guard3d.navigation.bake.tile_set import TileSet, join_records
from guard3d.navigation.polygons import EDGE, NONE, PolygonMesh, floor_height

# The gates on one side of one tile form a chain.
_GATE = np.dtype([("side", "i4"), ("polygon", "i4"), ("next", "i4")])


def stitch(tiles: TileSet, grid: Grid) -> PolygonMesh:
    """One mesh in metres, with every edge facing one neighbour or none."""
    polygons, sides, facets = join_records([tiles.contents.polygons]), *tiles.contents[1:]
    first_gate, gates = np.full_like(tiles.beside, NONE), np.empty(len(sides), _GATE)
    gate_count = _gather(polygons, sides, *tiles.starts, first_gate, gates)
    # Floors that meet differ by at most a step, and those that do not by at least the agent's height.
    reach = (grid.climb + grid.headroom) / 2
    edges, first_edges = np.empty(len(sides) + 2 * gate_count, EDGE), np.empty(len(sides), np.int32)
    arguments = (polygons, sides, facets, tiles.starts[0], tiles.starts[1], tiles.beside, first_gate, gates)
    count = _write_edges(*arguments, grid.cell_size, reach, first_edges, edges)
    return PolygonMesh(polygons, edges[:count], facets)


@kernel
def _gather(
    polygons: Records,
    sides: Records,
    first_polygon: Ints,
    first_side: Ints,
    first_facet: Ints,
    first_gate: Ints,
    gates: Records,
) -> int:
    """Make the polygons' indices count through the whole mesh, and list the gates."""
    count = 0
    for tile in range(len(first_gate)):
        for index in range(first_polygon[tile], first_polygon[tile + 1]):
            polygon = polygons[index]
            polygon.tile = tile
            polygon.first_edge += first_side[tile]
            polygon.first_facet += first_facet[tile]
        for index in range(first_side[tile], first_side[tile + 1]):
            if sides[index].twin == GATE:
                gate, border = gates[count], _border_of(sides[index])
                gate.side, gate.polygon = index, first_polygon[tile] + sides[index].polygon
                gate.next, first_gate[tile, border] = first_gate[tile, border], count
                count += 1
    return count


@helper
def _border_of(gate: Record) -> int:
    if gate.start_x == gate.end_x:
        return EAST if gate.end_z > gate.start_z else WEST
    return NORTH if gate.end_x > gate.start_x else SOUTH


@kernel
def _write_edges(
    polygons: Records,
    sides: Records,
    facets: Records,
    first_polygon: Ints,
    first_side: Ints,
    beside: Ints,
    first_gate: Ints,
    gates: Records,
    cell_size: float,
    reach: float,
    first_edges: Ints,
    edges: Records,
) -> int:
    count = 0
    for index in range(len(polygons)):
        polygon, first = polygons[index], count
        for place in range(polygon.first_edge, polygon.first_edge + polygon.edge_count):
            side, first_edges[place] = sides[place], count
            x, z = np.int64(side.start_x), np.int64(side.start_z)
            while x != side.end_x or z != side.end_z:
                edge = edges[count]
                edge.start_x, edge.start_z, edge.neighbour, edge.twin = (
                    x * cell_size,
                    z * cell_size,
                    NONE,
                    NONE,
                )
                if side.twin == GATE:
                    border = _border_of(side)
                    tile = beside[polygon.tile, border]
                    chain = NONE if tile == NONE else first_gate[tile, (border + 2) % 4]
                    x, z, edge.neighbour = _next_piece(
                        polygon, side, x, z, chain, gates, polygons, sides, facets, cell_size, reach
                    )
                else:
                    x, z = side.end_x, side.end_z
                edge.end_x, edge.end_z = x * cell_size, z * cell_size
                if side.twin >= 0:
                    twin = first_side[polygon.tile] + side.twin
                    if twin < place:
                        edge.neighbour, edge.twin = (
                            first_polygon[polygon.tile] + sides[twin].polygon,
                            first_edges[twin],
                        )
                        edges[edge.twin].neighbour, edges[edge.twin].twin = index, count
                elif edge.neighbour != NONE:
                    _pair_up(polygons, edges, index, count)
                count += 1
        polygon.first_edge, polygon.edge_count = first, count - first
    return count


@inlined_helper
def _next_piece(
    polygon: Record,
    side: Record,
    x: int,
    z: int,
    chain: int,
    gates: Records,
    polygons: Records,
    sides: Records,
    facets: Records,
    cell_size: float,
    reach: float,
) -> tuple[int, int, int]:
    """Where the piece of a gate that starts at (x, z) ends, and the polygon beyond that piece."""
    onward = (_border_of(side) + 1) % 4
    dx, dz = STEP_X[onward], STEP_Z[onward]
    rest = length = (side.end_x - x) * dx + (side.end_z - z) * dz
    while chain != NONE:
        gate = gates[chain]
        facing, chain = sides[gate.side], gate.next
        start = max((facing.end_x - x) * dx + (facing.end_z - z) * dz, 0)
        end = min((facing.start_x - x) * dx + (facing.start_z - z) * dz, rest)
        if start >= end:
            continue
        middle_x, middle_z = (
            (x + dx * (start + end) / 2) * cell_size,
            (z + dz * (start + end) / 2) * cell_size,
        )
        here = floor_height(polygon, facets, middle_x, middle_z)
        if abs(here - floor_height(polygons[gate.polygon], facets, middle_x, middle_z)) < reach:
            if start == 0:
                return x + dx * end, z + dz * end, np.int64(gate.polygon)
            length = min(length, start)
    return x + dx * length, z + dz * length, NONE


@inlined_helper
def _pair_up(polygons: Records, edges: Records, polygon: int, index: int) -> None:
    """Join a piece of a gate to its twin once both are written. Until then it is a wall."""
    edge = edges[index]
    neighbour, edge.neighbour = edge.neighbour, NONE
    if neighbour < polygon:
        first = polygons[neighbour].first_edge
        for twin in range(first, first + polygons[neighbour].edge_count):
            other = edges[twin]
            meets = other.start_x == edge.end_x and other.start_z == edge.end_z
            if meets and other.end_x == edge.start_x and other.end_z == edge.start_z and other.twin == NONE:
                edge.neighbour, edge.twin, other.neighbour, other.twin = neighbour, twin, polygon, index
