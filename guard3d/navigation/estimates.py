"""How much of a route is left, which is what steers a search toward its goal."""

import math
from typing import Annotated, Any

import numpy as np

from guard3d.arrays import Array, Float32, Record
from guard3d.kernels import inlined_helper
from guard3d.navigation.corridor import Point
from guard3d.navigation.graph import LANDMARK_COUNT, Graph
from guard3d.navigation.views import Portal, length, middle_of

_GREED = 1.1  # trusting an estimate this much more spares most of the search, for routes a hair longer
_SHORT_ROUTE = 8.0  # metres


class Aim(Record):
    distance: Annotated[Array[Float32], 16]  # of the goal from each landmark
    least: Annotated[Array[Float32], 16]
    doubt: float  # metres taken off for not knowing those exactly
    leeway: float  # the share of a portal's width taken off, since routes need not cross its middle


@inlined_helper
def take_aim(graph: Graph, start: Point, polygon: int, cost: float, goal: Point, aim: Aim) -> None:
    """Bracket each landmark's distance to a goal, from the portals of its polygon, whose cost is given.

    A metre too many shows on a short route and not on a long one. So on a short one estimates allow for
    all that they may be out by, and on a long one for little of it.
    """
    for landmark in range(LANDMARK_COUNT):
        aim.distance[landmark], aim.least[landmark] = math.inf, -math.inf
    for way in range(graph.places[polygon].first_portal, graph.places[polygon].end_portal):
        portal = graph.portals[way]
        row = graph.landmarks[graph.portals[portal.back].node]  # a link's own node lies at its far end
        gap = np.float32(length(middle_of(portal), goal) * cost)
        slack = gap if portal.exit >= 0 else np.float32(math.inf)  # and it is measured only along the link
        for landmark in range(LANDMARK_COUNT):
            aim.distance[landmark] = min(aim.distance[landmark], row.distance[landmark] + gap)
            aim.least[landmark] = max(aim.least[landmark], row.distance[landmark] - slack)
    doubt: Any = np.float32(0)
    for landmark in range(LANDMARK_COUNT):
        half = (aim.distance[landmark] - aim.least[landmark]) * np.float32(0.5)
        half = half if half < math.inf else np.float32(0)
        aim.distance[landmark] -= half
        doubt = max(doubt, half)
    care = _SHORT_ROUTE / max(length(start, goal), _SHORT_ROUTE)
    aim.doubt, aim.leeway = care * doubt, 0.1 + 0.9 * care


@inlined_helper
def estimate_rest(graph: Graph, aim: Aim, portal: Portal, middle: Point, goal: Point) -> float:
    """The cost from the middle of a portal to the goal."""
    rest: Any = length(middle, goal) * graph.least_cost
    if portal.exit >= 0:
        # No way between two places is shorter than the difference in their distances from a landmark.
        here = graph.landmarks[portal.node]
        a = b = c = d = np.float32(0)  # four running maxima, so that none waits for another
        for landmark in range(LANDMARK_COUNT):
            a, b, c, d = b, c, d, max(a, abs(here.distance[landmark] - aim.distance[landmark]))
        rest = max(rest, max(max(a, b), max(c, d)) - aim.doubt)
    return _GREED * rest - aim.leeway * portal.width
