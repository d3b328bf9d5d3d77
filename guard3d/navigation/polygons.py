"""The baked floor: convex polygons that meet edge to edge."""

from typing import NamedTuple

import numpy as np

from guard3d._jit import helper
from guard3d.checks import Record, Records

NONE = -1  # in place of a polygon, an edge or a zone

# A polygon's edges are edges[first_edge : first_edge + edge_count], each ending where the next starts.
# A point is inside when `side_of(edge, x, z) >= 0` for all of them. Corners may be collinear.
POLYGON = np.dtype(
    [
        ("first_edge", "i4"),
        ("edge_count", "i4"),
        ("zone", "i4"),  # the door or cost area that it lies in
        ("tile", "i4"),
        ("low", "f8"),  # the lowest and highest floor in it
        ("high", "f8"),
        # Where the floor is not level, a grid of square patches covers the polygon, row by row.
        ("corner_x", "f8"),
        ("corner_z", "f8"),
        ("patches_per_metre", "f4"),
        ("patch_columns", "i4"),  # 0 in a level polygon
        ("patch_rows", "i4"),
        ("first_facet", "i4"),
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("start_x", "f8"),
        ("start_z", "f8"),
        ("end_x", "f8"),
        ("end_z", "f8"),
        ("neighbour", "i4"),  # the polygon beyond the whole edge; NONE at a wall or a ledge
        ("twin", "i4"),  # the neighbour's edge with the same two ends
    ],
    align=True,
)

# A source triangle under one patch. Facet `first_facet + patch` heads the chain of that patch's facets.
# x and z are measured from the polygon's corner.
FACET = np.dtype(
    [
        ("height", "f8"),
        ("slope_x", "f4"),
        ("slope_z", "f4"),
        ("normal_x", "f4", 3),  # for each side, a point is `normal . point + offset` outside it
        ("normal_z", "f4", 3),
        ("offset", "f4", 3),
        ("next", "i4"),  # counted from `first_facet`
    ],
    align=True,
)

_ON_THE_FACET = 1e-5  # metres; wide enough to close the cracks that float32 leaves between facets


class PolygonMesh(NamedTuple):
    polygons: Records
    edges: Records
    heights: Records  # the facets that `floor_height` reads


@helper
def side_of(edge: Record, x: float, z: float) -> float:
    """Positive on the polygon's side of the edge: the distance from its line, times its length."""
    return (edge.end_x - edge.start_x) * (z - edge.start_z) - (edge.end_z - edge.start_z) * (x - edge.start_x)


@helper
def floor_height(polygon: Record, heights: Records, x: float, z: float) -> float:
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
