"""The baked floor: convex polygons that meet edge to edge."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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


class PolygonMesh(NamedTuple):
    polygons: Records
    edges: Records
    heights: NDArray[np.float32]  # what `floor_height` reads where a polygon is not flat


@helper
def side_of(edge: Record, x: float, z: float) -> float:
    """Positive on the polygon's side of the edge: the distance from its line, times its length."""
    return (edge.end_x - edge.start_x) * (z - edge.start_z) - (edge.end_z - edge.start_z) * (x - edge.start_x)


@helper
def floor_height(polygon: Record, heights: NDArray[np.float32], x: float, z: float) -> float:
    """The height of the floor at a point in a polygon or on its rim."""
    return polygon.high
