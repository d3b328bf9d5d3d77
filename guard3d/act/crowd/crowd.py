"""The crowd as the world sees it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from guard3d.act.body import BODY
from guard3d.act.crowd.corridors import mend_corridors
from guard3d.act.crowd.footing import find_footing, renumbering
from guard3d.act.crowd.neighbours import cell_count
from guard3d.act.crowd.planning import plan_paths
from guard3d.act.crowd.state import (
    CANDIDATE,
    COMMON,
    CORRIDOR_ROWS,
    LINK_USE,
    MAX_NEIGHBOURS,
    OCCUPANT,
    WALKER,
)
from guard3d.act.crowd.step import WANTS_PATHS, step_crowd
from guard3d.checks import Floats, Ints, Records, Vector
from guard3d.navigation.corridor import STEP
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.navigation.wavefront import Scratch

LONGEST_STEP = 1 / 30  # seconds; a longer tick is taken in parts

# The work that planning may do in a step, in search nodes: work and not time, so that runs repeat.
BASE_BUDGET = 1000
BUDGET_PER_BODY = 1


class Crowd:
    """Bodies on one navmesh. Write their orders into `bodies`, call `step`, and read the results there."""

    def __init__(self, navmesh: NavMesh, dt: float) -> None:
        self.navmesh = navmesh
        self.doors_wanted: Sequence[int] = ()  # closed doors that somebody is waiting at
        self.newly_stuck: Sequence[int] = ()
        self.planning_work = 0  # in search nodes, since the start
        self._parts = range(math.ceil(dt / LONGEST_STEP - 1e-9) or 1)
        self._common = np.zeros(1, COMMON)
        self._common["dt"] = dt / len(self._parts)
        self._common["radius"] = navmesh.settings.agent_radius
        self._common["height"] = navmesh.settings.agent_height
        self._version, self._polygon_ids = navmesh.version, navmesh.polygon_ids
        self._link_uses = np.zeros(len(navmesh.layout.links), LINK_USE)
        self._hold([np.zeros(0, BODY), np.zeros(0, WALKER), np.zeros((0, CORRIDOR_ROWS), STEP)], 0)

    def add(self, positions: Floats, facings: Floats) -> None:
        """Append bodies, each on the floor nearest to its position."""
        self._follow_navmesh()
        floor, polygons = self.navmesh.locate(positions)
        first, count = len(self.bodies), len(self.bodies) + len(floor)
        if count > len(self._stores[0]):
            spare = max(count, 2 * first) - first
            self._hold([_extended(store[:first], spare) for store in self._stores], first)
        self._use(count)
        self.bodies[first:] = np.zeros(1, BODY)
        self.bodies["facing"][first:] = facings
        self._put(slice(first, count), floor, polygons)

    def remove(self, index: int) -> None:
        """Take a body out. Those after it move down by one."""
        count = len(self.bodies)
        for store in self._stores:
            flat, size = store.view(np.uint8).ravel(), store[0].nbytes  # bytes move far faster than records
            flat[index * size : (count - 1) * size] = flat[(index + 1) * size : count * size]
        self._use(count - 1)
        self._common["has_new_bodies"] = True

    def place(self, index: int, point: Vector) -> None:
        """Put a body on the floor nearest to a point, at rest, with its orders unchanged."""
        self._follow_navmesh()
        self._put(slice(index, index + 1), *self.navmesh.locate(np.array([point], float)))

    def path(self, index: int) -> Floats:
        """The corners from a body to the end of its path, (k, 3). Empty if it is going nowhere."""
        walker, position = self._walkers[index], self.bodies["position"][index]
        if walker["is_settled"] or not walker["has_path"]:
            return np.empty((0, 3))
        if not walker["is_on_link"]:
            return self.navmesh.find_path(position, walker["goal"]).points
        return np.vstack([position, self.navmesh.find_path(walker["landing"], walker["goal"]).points])

    def step(self) -> None:
        """Move every body by one tick."""
        if self.navmesh.version != self._version:
            self._follow_navmesh()
        self.doors_wanted = self.newly_stuck = ()
        surface, links = self.navmesh.surface, self.navmesh.graph.links
        if not len(surface.polygons):
            return
        for _ in self._parts:
            count = step_crowd(*self._arrays, self._link_uses, links, *surface, False)
            if count == WANTS_PATHS:
                self._plan()
                count = step_crowd(*self._arrays, self._link_uses, links, *surface, True)
        if count:
            self._collect(self._news[:count].tolist())

    def __getstate__(self) -> dict[str, Any]:
        remade = "bodies", "_walkers", "_corridors", "_arrays", "_scratch", "_cells", "_occupants", "_news"
        state = {name: value for name, value in vars(self).items() if name not in remade}
        return state | {"_stores": [store[: len(self.bodies)] for store in self._stores]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._hold(self._stores, len(self._stores[0]))

    def _hold(self, stores: list[Records], count: int) -> None:
        """Take arrays of bodies, walkers and corridors, which may have spare rows after the first `count`."""
        self._stores, capacity = stores, len(stores[0])
        self._cells = np.zeros(cell_count(capacity) + 1, np.int32)
        self._occupants, self._news = np.zeros(capacity, OCCUPANT), np.zeros(capacity, np.int32)
        self._scratch: Scratch | None = None
        self._use(count)

    def _use(self, count: int) -> None:
        self.bodies, self._walkers, self._corridors = (store[:count] for store in self._stores)
        grid = self._cells[: cell_count(count) + 1], self._occupants, np.empty(MAX_NEIGHBOURS, CANDIDATE)
        self._arrays = self.bodies, self._walkers, self._corridors, self._common, *grid, self._news

    def _put(self, rows: slice, floor: Floats, polygons: Ints) -> None:
        bodies, walkers = self.bodies[rows], self._walkers[rows]
        bodies["position"], bodies["velocity"] = floor, 0
        bodies["progress"], bodies["stuck"], bodies["on_link"] = 0, False, False
        walkers[:] = np.zeros(1, WALKER)
        walkers["at"] = walkers["anchor"] = floor[:, 0] + 1j * floor[:, 2]
        walkers["height"], walkers["polygon"], walkers["look_range"] = floor[:, 1], polygons, np.inf
        walkers["is_close"] = self._common["has_new_bodies"] = True

    def _plan(self) -> None:
        navmesh = self.navmesh
        if self._scratch is None:
            self._scratch = navmesh.new_scratch()
        budget = BASE_BUDGET + BUDGET_PER_BODY * len(self.bodies)
        self.planning_work += plan_paths(
            *self._arrays[:4], navmesh.surface, navmesh.locator, navmesh.graph, self._scratch, budget
        )

    def _collect(self, news: list[int]) -> None:
        doors, became_stuck = self._walkers["door"], self._walkers["became_stuck"]
        self.doors_wanted = tuple(sorted({int(doors[index]) for index in news} - {NONE}))
        self.newly_stuck = tuple(index for index in news if became_stuck[index])
        for index in self.newly_stuck:
            became_stuck[index] = False

    def _follow_navmesh(self) -> None:
        """Catch up with the navmesh, however many changes it has been through."""
        navmesh = self.navmesh
        if navmesh.version == self._version:
            return
        new_polygons = renumbering(self._polygon_ids, navmesh.polygon_ids)
        self._version, self._polygon_ids, self._scratch = navmesh.version, navmesh.polygon_ids, None
        self._link_uses = np.zeros(len(navmesh.layout.links), LINK_USE)
        find_footing(navmesh, self.bodies, self._walkers, new_polygons)
        mend_corridors(self._walkers, self._corridors, navmesh.surface, new_polygons)


def _extended(store: Records, rows: int) -> Records:
    extended = np.zeros((len(store) + rows, *store.shape[1:]), store.dtype)
    extended[: len(store)].view(np.uint8)[:] = store.view(np.uint8)
    return extended
