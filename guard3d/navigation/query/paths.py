"""Whole paths, from points as users give them to points that lie on the floor."""

import operator
from collections.abc import Iterator
from struct import Struct
from typing import Any

import numpy as np

from guard3d.arrays import Array, Bools, Float3, Floats, Points, Record, Vector
from guard3d.geometry.vectors import distance_squared, load_row, store
from guard3d.kernels import kernel
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.astar import Scratch, new_scratch
from guard3d.navigation.query.corridor import Step
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.links import LinkRecord
from guard3d.navigation.query.locate import NO_BUDGET, Locator, locate
from guard3d.navigation.query.path_heights import path_points
from guard3d.navigation.query.pathfinding import find_corridor
from guard3d.navigation.surface import CLOSED, Surface

_STATUSES = ("none", "partial", "complete")
_NO_PATH, _PARTIAL, _COMPLETE = range(3)


class _Result(Record):
    status: int
    length: float
    first_step: int
    end_step: int
    start: Float3
    end: Float3


# Reading and writing a few numbers through `struct` takes a third of the time that numpy does.
_RESULT_FIELDS, _TWO_POINTS = Struct("qdqq6d"), Struct("6d")


class Path:
    """A way over the floor.

    `status` is "complete" if it ends at the goal, "partial" if it ends at the nearest place that can be
    reached, and "none" if there is no floor near the start. `length` is in metres on the ground plan, plus
    the full length of each link.
    """

    __slots__ = ("__weakref__", "_points", "_route", "length", "status")

    def __init__(
        self,
        surface: Surface,
        links: Array[LinkRecord],
        steps: Any,
        result: tuple[Any, ...],
        batch: "Paths | None" = None,
    ) -> None:
        self.status: str = _STATUSES[result[0]]
        self.length: float = result[1]
        self._route: Any = surface, links, steps, result, batch  # the batch keeps the tables as they are
        self._points: Points | None = None

    @property
    def points(self) -> Points:
        """(n, 3), on the floor from the start to the end. Heights are worked out when first asked for."""
        if self._points is None:
            surface, links, steps, result, _ = self._route
            corridor, start, end = (
                np.frombuffer(steps, Step.dtype, result[3] - result[2], result[2] * Step.dtype.itemsize),
                result[4:7],
                result[7:],
            )
            self._points = (
                path_points(surface, links, corridor, start, end) if len(corridor) else np.empty((0, 3))
            )
            self._route = None
        return self._points

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {"status": self.status, "length": self.length, "_points": self.points}

    def __repr__(self) -> str:
        return f"<Path: {self.status}, {self.length:.2f} m>"


class Paths:
    """Many paths. `paths[i]` is a `Path`."""

    def __init__(
        self, surface: Surface, links: Array[LinkRecord], steps: Array[Step], results: Array[_Result]
    ) -> None:
        self._surface, self._links, self._steps, self._results = (
            surface,
            links,
            steps.view(np.uint8),
            results,
        )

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
        result = _RESULT_FIELDS.unpack(self._results[operator.index(index)].tobytes())
        return Path(self._surface, self._links, self._steps, result, self)

    def __iter__(self) -> Iterator[Path]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Paths: {np.count_nonzero(self.complete)} of {len(self)} complete>"


class Pathfinder:
    """The working memory for one query at a time on one graph."""

    def __init__(self, graph: Graph) -> None:
        self.scratch = new_scratch(graph)
        self._ends_bytes, self._result_bytes = bytearray(_TWO_POINTS.size), bytearray(_Result.dtype.itemsize)
        self._steps_bytes = bytearray(len(self.scratch.corridor) * Step.dtype.itemsize)
        self._start, self._goal = np.frombuffer(self._ends_bytes).reshape(2, 1, 3)
        self._result, self._steps = (
            np.frombuffer(self._result_bytes, _Result.dtype),
            np.frombuffer(self._steps_bytes, Step.dtype),
        )

    def find_one(self, surface: Surface, locator: Locator, graph: Graph, start: Vector, goal: Vector) -> Path:
        _TWO_POINTS.pack_into(self._ends_bytes, 0, *start, *goal)
        _fill(surface, locator, graph, self.scratch, self._start, self._goal, 0, self._result, self._steps)
        result = _RESULT_FIELDS.unpack(self._result_bytes)
        return Path(surface, graph.links, self._steps_bytes[: result[3] * Step.dtype.itemsize], result)

    def find_many(
        self, surface: Surface, locator: Locator, graph: Graph, starts: Points, goals: Points
    ) -> Paths:
        results, done = np.empty(len(starts), _Result.dtype), 0
        steps = np.empty(len(starts) * min(len(graph.polygons), 64) + 64, Step.dtype)
        while (
            done := _fill(surface, locator, graph, self.scratch, starts, goals, done, results, steps)
        ) < len(starts):
            steps = np.concatenate([steps.view(np.int64), np.empty(len(steps), np.int64)]).view(Step.dtype)
        return Paths(surface, graph.links, steps, results)


@kernel
def _fill(
    surface: Surface,
    locator: Locator,
    graph: Graph,
    scratch: Scratch,
    starts: Points,
    goals: Points,
    first: int,
    results: Array[_Result],
    steps: Array[Step],
) -> int:
    """Find paths from `first` on, until their corridors fill `steps`. Gives the number finished."""
    stray_limit = (
        locator.reach + locator.agent_height + locator.max_climb
    )  # no path starts farther from the floor
    for index in range(first, len(starts)):
        result = results[index]
        result.first_step = result.end_step = results[index - 1].end_step if index else 0
        result.status, result.length = _NO_PATH, 0.0
        given = load_row(starts, index)
        start_polygon, start, _ = locate(surface, locator, given, CLOSED)
        if start_polygon == NONE or distance_squared(given, start) > stray_limit**2:
            continue
        goal_polygon, goal, is_near = locate(surface, locator, load_row(goals, index), CLOSED)
        count, end, is_reached, _ = find_corridor(
            surface, locator, graph, scratch, start_polygon, start, goal_polygon, goal, NO_BUDGET
        )
        if result.first_step + count > len(steps):
            return index
        for row in range(count):
            steps[result.first_step + row] = scratch.corridor[row]
        result.status = _COMPLETE if is_reached and is_near else _PARTIAL
        result.length, result.end_step = scratch.found[0].length, result.first_step + count
        store(result.start, start)
        store(result.end, end)
    return len(starts)
