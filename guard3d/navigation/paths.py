"""Whole paths, from points as users give them to points that lie on the floor."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from guard3d._jit import helper, kernel
from guard3d.checks import Bools, Floats, Records, Vector
from guard3d.geometry.vectors import distance_squared, flat_distance, load_row
from guard3d.navigation.corridor import link_of
from guard3d.navigation.draping import append, drape
from guard3d.navigation.graph import Graph
from guard3d.navigation.locating import Locator, locate
from guard3d.navigation.polygons import NONE
from guard3d.navigation.search import find_corridor
from guard3d.navigation.surface import CLOSED, Surface, height_at
from guard3d.navigation.wavefront import Scratch

STATUSES = ("none", "partial", "complete")
_NO_PATH, _PARTIAL, _COMPLETE = range(3)

_RESULT = np.dtype([("status", "i8"), ("length", "f8"), ("first_point", "i8"), ("end_point", "i8")])


@dataclass(frozen=True, eq=False, slots=True)
class Path:
    """A way over the floor.

    Its status is "complete" if it ends at the goal, "partial" if it ends at the nearest place that can
    be reached, and "none", with no points, if there is no floor near the start.
    """

    status: str
    points: Floats  # (n, 3), from the start to the end
    length: float  # metres on the ground plan, plus the full length of each link


class Paths:
    """Many paths. `paths[i]` is a `Path`."""

    def __init__(self, results: Records, points: Floats) -> None:
        self._results, self._points = results, points

    @property
    def complete(self) -> Bools:
        """Whether each path ends at its goal."""
        return self._results["status"] == _COMPLETE

    @property
    def lengths(self) -> Floats:
        """Each path's `length`, partial ones too."""
        return self._results["length"].copy()

    def __len__(self) -> int:
        return len(self._results)

    def __getitem__(self, index: int) -> Path:
        status, length, first, end = self._results.item(operator.index(index))
        return Path(STATUSES[status], self._points[first:end].copy(), length)

    def __iter__(self) -> Iterator[Path]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Paths: {np.count_nonzero(self.complete)} of {len(self)} complete>"


def find_paths(
    surface: Surface, locator: Locator, graph: Graph, scratch: Scratch, starts: Floats, goals: Floats
) -> Paths:
    results, points = np.empty(len(starts), _RESULT), np.empty((16 * len(starts) + 256, 3))
    done = 0
    while (done := _fill(surface, locator, graph, scratch, starts, goals, done, results, points)) < len(
        starts
    ):
        points.resize((2 * len(points), 3), refcheck=False)
    return Paths(results, points)


@kernel
def _fill(
    surface: Surface,
    locator: Locator,
    graph: Graph,
    scratch: Scratch,
    starts: Floats,
    goals: Floats,
    first: int,
    results: Records,
    points: Floats,
) -> int:
    """Find paths from `first` on, until `points` is full. Gives the number finished."""
    for index in range(first, len(starts)):
        result = results[index]
        result.first_point = result.end_point = results[index - 1].end_point if index else 0
        result.status, result.length = _NO_PATH, 0.0
        given = load_row(starts, index)
        start_polygon, start, _ = locate(surface, locator, given, np.int64(CLOSED))
        if start_polygon == NONE or distance_squared(given, start) > locator.stray_limit**2:
            continue
        goal_polygon, goal, is_near = locate(surface, locator, load_row(goals, index), np.int64(CLOSED))
        _, end, is_reached, _ = find_corridor(
            surface, locator, graph, scratch, start_polygon, start, goal_polygon, goal
        )
        result.status = _COMPLETE if is_reached and is_near else _PARTIAL
        result.end_point, result.length = _lay(
            surface, graph, scratch, start, end, points, result.first_point
        )
        if result.end_point == len(points):
            return index
    return len(starts)


@helper
def _lay(
    surface: Surface, graph: Graph, scratch: Scratch, start: Vector, end: Vector, points: Floats, count: int
) -> tuple[int, float]:
    """Add the points of the path in `scratch`. Gives the new count of points, and the path's length."""
    corridor, corner_count = scratch.corridor, scratch.found[0].corners
    count, length, here, row = append(points, count, start), 0.0, start, np.int64(0)
    for index in range(corner_count):
        corner = scratch.corners[index]
        there = corner.x, height_at(surface, corridor[corner.row].polygon, corner.x, corner.z), corner.z
        if corridor[row].exit < NONE and corner.row > row:
            count = append(points, count, there)
            length += graph.links[link_of(corridor[row].exit)].length
        else:
            if index == corner_count - 1:
                there = end
            if distance_squared(here, there) > 0 or corner_count == 1:
                count = drape(surface, corridor, row, corner.row, there, points, count)
            length += flat_distance(here, there)
        here, row = there, corner.row
    return count, length
