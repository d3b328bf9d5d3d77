"""The A* heuristic: the straight line or the landmark (ALT) bound, whichever is greater.

It is weighted by 1.1, so paths are found far sooner and may be a little longer than the shortest.
"""

import math
from typing import Annotated, Any

import numpy as np

from guard3d.arrays import Array, Float32, Record
from guard3d.kernels import inlined_helper
from guard3d.navigation.query.funnel import Point
from guard3d.navigation.query.funnel_cost import Portal, length, middle_of
from guard3d.navigation.query.graph import LANDMARK_COUNT, Graph

_WEIGHT = 1.1  # weighted A*: it spares most of the search
_SHORT_ROUTE = 8.0  # metres


class Heuristic(Record):
    distance: Annotated[Array[Float32], 16]  # of the goal from each landmark
    least: Annotated[Array[Float32], 16]
    goal_error: float  # metres taken off for not knowing those exactly
    portal_share: float  # the share of a portal's width taken off, since routes need not cross its middle


@inlined_helper
def prepare_heuristic(
    graph: Graph, start: Point, polygon: int, cost: float, goal: Point, heuristic: Heuristic
) -> None:
    """Bracket each landmark's distance to a goal, from the portals of its polygon, whose cost is given.

    An error of a metre matters on a short route and not on a long one. So on a short one the whole
    possible error is taken off each estimate, and on a long one little of it.
    """
    for landmark in range(LANDMARK_COUNT):
        heuristic.distance[landmark], heuristic.least[landmark] = math.inf, -math.inf
    for way in range(graph.polygons[polygon].first_portal, graph.polygons[polygon].end_portal):
        portal = graph.portals[way]
        row = graph.landmarks[graph.portals[portal.back].node]  # a link's own node lies at its far end
        gap = np.float32(length(middle_of(portal), goal) * cost)
        slack = gap if portal.exit >= 0 else np.float32(math.inf)  # and it is measured only along the link
        for landmark in range(LANDMARK_COUNT):
            heuristic.distance[landmark] = min(heuristic.distance[landmark], row.distance[landmark] + gap)
            heuristic.least[landmark] = max(heuristic.least[landmark], row.distance[landmark] - slack)
    goal_error: Any = np.float32(0)
    for landmark in range(LANDMARK_COUNT):
        half = (heuristic.distance[landmark] - heuristic.least[landmark]) * np.float32(0.5)
        half = half if half < math.inf else np.float32(0)
        heuristic.distance[landmark] -= half
        goal_error = max(goal_error, half)
    caution = _SHORT_ROUTE / max(length(start, goal), _SHORT_ROUTE)
    heuristic.goal_error, heuristic.portal_share = caution * goal_error, 0.1 + 0.9 * caution


@inlined_helper
def estimate_cost(graph: Graph, heuristic: Heuristic, portal: Portal, middle: Point, goal: Point) -> float:
    """The cost from the middle of a portal to the goal."""
    rest: Any = length(middle, goal) * graph.least_cost
    if portal.exit >= 0:
        # No way between two places is shorter than the difference in their distances from a landmark.
        here = graph.landmarks[portal.node]
        a = b = c = d = np.float32(0)  # four running maxima, so that none waits for another
        for landmark in range(LANDMARK_COUNT):
            a, b, c, d = b, c, d, max(a, abs(here.distance[landmark] - heuristic.distance[landmark]))
        rest = max(rest, max(max(a, b), max(c, d)) - heuristic.goal_error)
    return _WEIGHT * rest - heuristic.portal_share * portal.width
