"""The A* heuristic: the straight line or the landmark (ALT) bound, whichever is greater.

It is weighted a little, so paths are found far sooner and may be slightly longer than the shortest.
"""

from typing import Annotated

import numpy as np

from guard3d.arrays import Array, Int32, Record
from guard3d.kernels import inlined_helper
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.funnel import Point
from guard3d.navigation.query.funnel_cost import Portal, length, middle_of
from guard3d.navigation.query.graph import LANDMARK_COUNT, PER_METRE, UNKNOWN, Graph
from guard3d.navigation.surface import AreaRecord

_WEIGHT = 1.1  # weighted A*: it spares most of the search
_SHORT_ROUTE = 8.0  # metres


class Heuristic(Record):
    distance: Annotated[Array[Int32], LANDMARK_COUNT]  # of the goal from each landmark
    least: Annotated[Array[Int32], LANDMARK_COUNT]
    landmark_count: int
    goal_error: float  # metres taken off for not knowing those distances exactly
    portal_share: float  # the share of a portal's width taken off, since routes need not cross its middle


@inlined_helper
def prepare_heuristic(
    graph: Graph, areas: Array[AreaRecord], start: Point, polygon: int, goal: Point, heuristic: Heuristic
) -> None:
    """Bracket each landmark's distance to a goal, from the portals of its polygon, which may be NONE.

    An error of a metre matters on a short route and not on a long one. So on a short one the whole
    possible error is taken off each estimate, and on a long one little of it.
    """
    node, count = graph.polygons[polygon], 0 if polygon == NONE else graph.landmark_count
    for landmark in range(count):
        heuristic.distance[landmark], heuristic.least[landmark] = UNKNOWN, -UNKNOWN
    for way in range(node.first_portal, node.end_portal):
        row = graph.landmarks[way].distance
        gap = int(
            min(length(middle_of(graph.portals[way]), goal) * areas[node.area].cost * PER_METRE, UNKNOWN)
        )
        for landmark in range(count):
            heuristic.distance[landmark] = min(heuristic.distance[landmark], np.int32(row[landmark] + gap))
            heuristic.least[landmark] = max(heuristic.least[landmark], np.int32(row[landmark] - gap))
    error = np.int32(0)
    for landmark in range(count):
        half = np.int32((heuristic.distance[landmark] - heuristic.least[landmark]) >> 1)
        heuristic.distance[landmark] -= half
        error = max(error, half)
    caution = _SHORT_ROUTE / max(length(start, goal), _SHORT_ROUTE)
    heuristic.landmark_count, heuristic.goal_error = count, caution * error / PER_METRE
    heuristic.portal_share = 0.1 + 0.9 * caution


@inlined_helper
def estimate_cost(
    graph: Graph, heuristic: Heuristic, way: int, portal: Portal, middle: Point, goal: Point
) -> float:
    """The cost from the middle of a portal, or from the far end of a link, to the goal."""
    # No way between two places is shorter than the difference in their distances from a landmark.
    row, most = graph.landmarks[way if portal.exit >= 0 else portal.back].distance, np.int32(0)
    for landmark in range(heuristic.landmark_count):
        most = max(most, np.int32(abs(np.int32(row[landmark] - heuristic.distance[landmark]))))
    rest = max(length(middle, goal) * graph.least_cost, most * (1 / PER_METRE) - heuristic.goal_error)
    return _WEIGHT * rest - heuristic.portal_share * portal.width
