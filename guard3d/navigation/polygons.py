"""The baked floor: convex polygons that meet edge to edge."""

from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from guard3d.arrays import Array, Float32, Int32, Record
from guard3d.kernels import helper

NONE = -1  # in place of a polygon, an edge or an area


class Polygon(Record):
    """A polygon's edges are edges[first_edge : first_edge + edge_count], each ending where the next starts.

    A point is inside when `side_of(edge, x, z) >= 0` for all of them. Corners may be collinear.
    """

    first_edge: Int32
    edge_count: Int32
    area: Int32  # the door or cost area that it lies in
    tile: Int32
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


class Facet(Record):
    """A source triangle under one patch. Facet `first_facet + patch` heads the chain of that patch's facets.

    x and z are measured from the polygon's corner.
    """

    height: float
    slope_x: Float32
    slope_z: Float32
    normal_x: Annotated[Array[Float32], 3]  # for each side, a point is `normal . point + offset` outside it
    normal_z: Annotated[Array[Float32], 3]
    offset: Annotated[Array[Float32], 3]
    next: Int32  # counted from `first_facet`


_ON_THE_FACET = 1e-5  # metres; wide enough to close the cracks that float32 leaves between facets


class _Segment(Protocol):
    start_x: Any
    start_z: Any
    end_x: Any
    end_z: Any


class PolygonMesh(NamedTuple):
    polygons: Array[Polygon]
    edges: Array[Edge]
    heights: Array[Facet]  # the facets that `floor_height` reads


@helper
def side_of(edge: _Segment, x: float, z: float) -> float:
    """Positive on the polygon's side of the edge: the distance from its line, times its length."""
    return (edge.end_x - edge.start_x) * (z - edge.start_z) - (edge.end_z - edge.start_z) * (x - edge.start_x)


@helper
def floor_height(polygon: Polygon, heights: Array[Facet], x: float, z: float) -> float:
    """The height of the floor at a point in a polygon or on its rim."""
    if polygon.patch_columns == 0:
        return polygon.high
    x, z = x - polygon.corner_x, z - polygon.corner_z
    column = min(max(int(x * polygon.patches_per_metre), 0), polygon.patch_columns - 1)
    row = min(max(int(z * polygon.patches_per_metre), 0), polygon.patch_rows - 1)
    # The highest facet under the point or, over a gap between planks, the nearest.
    height, least_miss = polygon.high, np.inf
    index = row * polygon.patch_columns + column
    while index != NONE:
        facet = heights[polygon.first_facet + index]
        miss = _ON_THE_FACET
        for side in range(3):
            miss = max(miss, facet.normal_x[side] * x + facet.normal_z[side] * z + facet.offset[side])
        y = facet.height + facet.slope_x * x + facet.slope_z * z
        if miss < least_miss or (miss == least_miss and y > height):
            height, least_miss = y, miss
        index = facet.next
    return min(max(height, polygon.low), polygon.high)
