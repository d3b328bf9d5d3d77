"""The baked floor: convex polygons that meet edge to edge, in square tiles."""

from typing import Annotated, NamedTuple

import numpy as np

from guard3d.arrays import Array, Float3, Float32, Int32, Ints, Record
from guard3d.kernels import helper, inlined_helper

NONE = -1  # in place of a polygon, an edge or any other index

# The four sides of a cell or a tile, in the order that outlines run round it.
EAST, SOUTH, WEST, NORTH = range(4)
STEP_X = np.array([1, 0, -1, 0])
STEP_Z = np.array([0, 1, 0, -1])

STRIPS = 16  # along each side of a tile, for finding the polygons near a point
OBSTACLE = -2  # in place of a wall's door

_WIDEST_CRACK = 0.22  # metres; feet do not sink into a narrower one


class Polygon(Record):
    """A polygon's edges are edges[first_edge : first_edge + edge_count], each ending where the next starts.

    A point is inside when `side_of(edge, x, z) >= 0` for all of them. Corners may be collinear.
    """

    first_edge: Int32
    edge_count: Int32  # 0 in a row that is not in use
    area: Int32  # its row in the surface's areas
    stamp: Int32  # the navmesh's `mesh_version` when it was baked
    low: float  # the lowest and highest floor in it
    high: float
    # Where the floor is not level, a grid of square patches covers the polygon, row by row.
    corner_x: float
    corner_z: float
    patches_per_metre: Float32
    patch_columns: Int32  # 0 in a level polygon
    patch_rows: Int32
    first_facet: Int32


class Edge(Record):
    start_x: float
    start_z: float
    end_x: float
    end_z: float
    neighbour: Int32  # the polygon beyond the whole edge; NONE at a wall or a ledge
    twin: Int32  # the neighbour's edge with the same two ends
    polygon: Int32  # its own; NONE in a row that is not in use
    portal: Int32  # in the graph, if it has a neighbour


class Facet(Record):
    """A source face under one patch. Facet `first_facet + patch` heads the chain of that patch's facets.

    x and z are measured from the polygon's corner, and run the same way round as a polygon's edges. A
    triangle repeats a corner.
    """

    height: float
    slope_x: Float32
    slope_z: Float32
    x: Annotated[Array[Float32], 4]
    z: Annotated[Array[Float32], 4]
    next: Int32  # counted from `first_facet`
    is_sunken: bool  # it lies under higher floor somewhere, so it may show through a crack


class Wall(Record):
    """A steep triangle, which snapping must not jump through.

    Each run of them is headed by a row that is none: its `a` and `b` bound them, and its `area` counts them.
    """

    a: Float3
    b: Float3
    c: Float3
    area: int  # the row of a door's own area, OBSTACLE, or NONE for fixed geometry


class Bounds(Record):
    """Of a polygon, on the ground plan. Inside out in a row that is not in use."""

    low_x: float
    low_z: float
    high_x: float
    high_z: float


class PolygonNode(Record):
    """A polygon in the search graph."""

    first_portal: Int32
    end_portal: Int32
    area: Int32
    region: Int32  # polygons with a way there and back between them share one


class Tile(Record):
    """Where one tile's rows are in each table."""

    row: Int32  # along z
    column: Int32  # along x
    next: Int32  # in its bucket of the hash table
    first_polygon: Int32
    polygon_count: Int32
    first_side: Int32
    side_count: Int32
    first_facet: Int32
    facet_count: Int32
    first_wall: Int32
    wall_count: Int32
    first_edge: Int32
    edge_count: Int32
    shared_count: Int32  # of its edges that have a neighbour
    first_portal: Int32
    portal_count: Int32
    first_border: Annotated[Array[Int32], 4]  # the sides on each of its borders form a chain
    # Bit b is set if polygon b, b + 64 or any such reaches into a strip.
    in_column: Annotated[Array[int], STRIPS]
    in_row: Annotated[Array[int], STRIPS]


class PolygonMesh(NamedTuple):
    polygons: Array[Polygon]
    edges: Array[Edge]
    heights: Array[Facet]  # the facets that `floor_height` reads


@helper
def bucket_of(buckets: Ints, row: int, column: int) -> int:
    """A tile's place in a hash table whose length is a power of two."""
    return (row * 40503 + column) & (len(buckets) - 1)


@inlined_helper
def find_tile(tiles: Array[Tile], buckets: Ints, row: int, column: int) -> int:
    """The index of a tile, or NONE."""
    index = buckets[bucket_of(buckets, row, column)]
    while index != NONE and (tiles[index].row != row) | (tiles[index].column != column):
        index = tiles[index].next
    return index


@helper
def side_of(edge: Edge, x: float, z: float) -> float:
    """Positive on the polygon's side of the edge: the distance from its line, times its length."""
    return (edge.end_x - edge.start_x) * (z - edge.start_z) - (edge.end_z - edge.start_z) * (x - edge.start_x)


@helper
def floor_height(polygon: Polygon, heights: Array[Facet], x: float, z: float) -> float:
    """The height of the floor at a point in a polygon or on its rim."""
    return polygon.high if polygon.patch_columns == 0 else _uneven_height(polygon, heights, x, z)


@helper
def _uneven_height(polygon: Polygon, heights: Array[Facet], x: float, z: float) -> float:
    x, z = x - polygon.corner_x, z - polygon.corner_z
    column = min(max(int(x * polygon.patches_per_metre), 0), polygon.patch_columns - 1)
    row = min(max(int(z * polygon.patches_per_metre), 0), polygon.patch_rows - 1)
    head = index = row * polygon.patch_columns + column
    height, is_in_doubt = -np.inf, True
    while index != NONE:  # the highest facet under the point
        facet = heights[polygon.first_facet + index]
        y, index = facet.height + facet.slope_x * x + facet.slope_z * z, facet.next
        depth = min(_inside(facet, 0, 1, x, z), _inside(facet, 1, 2, x, z))
        depth = min(depth, _inside(facet, 2, 3, x, z), _inside(facet, 3, 0, x, z))
        y = y if depth >= 0 else -np.inf
        is_in_doubt ^= (y > height) & (is_in_doubt != facet.is_sunken)  # a branch here would be a coin toss
        height = max(height, y)
    if is_in_doubt:
        height = _height_over_crack(heights, polygon.first_facet, head, x, z, height)
    return min(max(height, polygon.low), polygon.high)


@helper
def _inside(facet: Facet, a: int, b: int, x: float, z: float) -> float:
    return (facet.x[b] - facet.x[a]) * (z - facet.z[a]) - (facet.z[b] - facet.z[a]) * (x - facet.x[a])


@helper
def _is_near(corners: Array[Float32], value: float) -> bool:
    low, high = (
        min(corners[0], corners[1], corners[2], corners[3]),
        max(corners[0], corners[1], corners[2], corners[3]),
    )
    return (low - _WIDEST_CRACK < value) & (value < high + _WIDEST_CRACK)


@helper
def _height_over_crack(
    heights: Array[Facet], first: int, head: int, x: float, z: float, below: float
) -> float:
    """The lower rim, where higher floor is close on opposite sides. With nothing below, the nearest floor."""
    rim, rim_x, rim_z, rim_gap = np.inf, 0.0, 0.0, 0.0
    for _ in range(2):  # the nearest rim, and then the nearest that faces it
        index, y, dx, dz, gap = head, below, 0.0, 0.0, np.inf
        while index != NONE:
            facet = heights[first + index]
            index, above = facet.next, facet.height + facet.slope_x * x + facet.slope_z * z - below
            for a in range(
                4 * ((above > 0.01) & _is_near(facet.x, x) & _is_near(facet.z, z) | (below == -np.inf))
            ):
                run_x, run_z = facet.x[a - 1] - facet.x[a], facet.z[a - 1] - facet.z[a]
                to_x, to_z = facet.x[a] - x, facet.z[a] - z
                share = min(max(-(to_x * run_x + to_z * run_z) / (run_x**2 + run_z**2 + 1e-18), 0.0), 1.0)
                to_x, to_z = to_x + share * run_x, to_z + share * run_z
                apart = np.sqrt(to_x * to_x + to_z * to_z)
                there = facet.height + facet.slope_x * (x + to_x) + facet.slope_z * (z + to_z)
                if (
                    (there > below + 0.01)
                    & (apart < gap)
                    & (to_x * rim_x + to_z * rim_z <= -0.7 * apart * rim_gap)
                ):
                    y, dx, dz, gap = there, to_x, to_z, apart
        if below == -np.inf or gap < 1e-5:  # float32 leaves such cracks between facets
            return y
        if gap + rim_gap > _WIDEST_CRACK:
            return below
        rim, rim_x, rim_z, rim_gap = min(rim, y), dx, dz, gap
    return rim
