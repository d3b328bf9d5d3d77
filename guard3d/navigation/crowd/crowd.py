"""The crowd as the world sees it: DetourCrowd's job, with a right of way in place of velocity sampling."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from guard3d.arrays import Array, Ints, Points, Record, RecordList, Vector
from guard3d.body import Body
from guard3d.navigation.crowd.corridors import renumber_corridors
from guard3d.navigation.crowd.neighbours import cell_count
from guard3d.navigation.crowd.planning import plan_paths
from guard3d.navigation.crowd.relocation import relocate_agents, renumbering
from guard3d.navigation.crowd.state import (
    CORRIDOR_ROWS,
    MAX_NEIGHBOURS,
    Agent,
    CrowdParams,
    GridEntry,
    LinkUse,
    Neighbour,
)
from guard3d.navigation.crowd.step import WANTS_PATHS, step_crowd
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.astar import Scratch
from guard3d.navigation.query.corridor import Step

LONGEST_STEP = 1 / 30  # seconds; a longer tick is taken in parts

# The work that planning may do in a step, in search nodes: work and not time, so that runs repeat.
BASE_BUDGET = 1000
BUDGET_PER_BODY = 1


class _Corridor(Record):
    steps: Annotated[Array[Step], CORRIDOR_ROWS]


class Crowd:
    """Agents on one navmesh. Write their orders into `bodies`, call `step`, and read the results there."""

    def __init__(self, navmesh: NavMesh, dt: float) -> None:
        self.navmesh = navmesh
        self.doors_wanted: Sequence[int] = ()  # closed doors that somebody is waiting at
        self.newly_stuck: Sequence[int] = ()
        self.planning_work = 0  # in search nodes, since the start
        self._parts = range(math.ceil(dt / LONGEST_STEP - 1e-9) or 1)
        self._params = np.zeros(1, CrowdParams.dtype)
        self._params["dt"] = dt / len(self._parts)
        self._params["radius"] = navmesh.settings.agent_radius
        self._params["height"] = navmesh.settings.agent_height
        self._tables_id, self._polygon_ids = navmesh.tables_id, navmesh.polygon_ids
        self._link_uses = np.zeros(len(navmesh.layout.links), LinkUse.dtype)
        self._stores = RecordList(Body), RecordList(Agent), RecordList(_Corridor)
        self._scratch: Scratch | None = None
        self._take_rows()

    def add(self, positions: Points, facings: Points) -> None:
        """Append agents, each on the floor nearest to its position."""
        self._follow_navmesh()
        floor, polygons = self.navmesh.locate(positions)
        first = len(self.bodies)
        for store in self._stores:
            store.append(len(floor))
        self._take_rows()
        self.bodies["facing"][first:] = facings
        self._put(slice(first, None), floor, polygons)

    def remove(self, index: int) -> None:
        """Take an agent out. Those after it move down by one."""
        for store in self._stores:
            store.remove(index)
        self._take_rows()
        self._params["has_new_bodies"] = True

    def place(self, index: int, point: Vector) -> None:
        """Put an agent on the floor nearest to a point, at rest, with its orders unchanged."""
        self._follow_navmesh()
        self._put(slice(index, index + 1), *self.navmesh.locate(np.array([point], float)))

    def path(self, index: int) -> Points:
        """The corners from an agent to the end of its path, (k, 3). Empty if it is going nowhere."""
        agent, position = self._agents[index], self.bodies["position"][index]
        if agent["is_settled"] or not agent["has_path"]:
            return np.empty((0, 3))
        if not agent["is_on_link"]:
            return self.navmesh.find_path(position, agent["goal"]).points
        return np.vstack([position, self.navmesh.find_path(agent["landing"], agent["goal"]).points])

    def step(self) -> None:
        """Move every agent by one tick."""
        if self.navmesh.tables_id != self._tables_id:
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
            self._collect(self._reports[:count].tolist())

    def __getstate__(self) -> dict[str, Any]:
        remade = "bodies", "_agents", "_corridors", "_arrays", "_reports"
        return {name: value for name, value in vars(self).items() if name not in remade} | {"_scratch": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take_rows()

    def _take_rows(self) -> None:
        """Gather the kernels' arguments again, since the number of agents has changed."""
        bodies, agents, corridors = self._stores
        self.bodies, self._agents = bodies.rows, agents.rows
        self._corridors, count = corridors.rows["steps"], len(self.bodies)
        self._reports = np.zeros(count, np.int32)
        cells = np.zeros(cell_count(count) + 1, np.int32)
        grid = cells, np.zeros(count, GridEntry.dtype), np.empty(MAX_NEIGHBOURS, Neighbour.dtype)
        self._arrays = self.bodies, self._agents, self._corridors, self._params, *grid, self._reports

    def _put(self, rows: slice, floor: Points, polygons: Ints) -> None:
        bodies, agents = self.bodies[rows], self._agents[rows]
        bodies["position"], bodies["velocity"] = floor, 0
        bodies["progress"], bodies["stuck"], bodies["on_link"] = 0, False, False
        agents[:] = np.zeros(1, Agent.dtype)
        agents["position"] = agents["anchor"] = floor[:, 0] + 1j * floor[:, 2]
        agents["height"], agents["polygon"], agents["look_range"] = floor[:, 1], polygons, np.inf
        agents["is_close"] = self._params["has_new_bodies"] = True

    def _plan(self) -> None:
        navmesh = self.navmesh
        if self._scratch is None:
            self._scratch = navmesh.new_scratch()
        budget = BASE_BUDGET + BUDGET_PER_BODY * len(self.bodies)
        self.planning_work += plan_paths(
            *self._arrays[:4], navmesh.surface, navmesh.locator, navmesh.graph, self._scratch, budget
        )

    def _collect(self, reports: list[int]) -> None:
        doors, became_stuck = self._agents["door"], self._agents["became_stuck"]
        self.doors_wanted = tuple(sorted({int(doors[index]) for index in reports} - {NONE}))
        self.newly_stuck = tuple(index for index in reports if became_stuck[index])
        for index in self.newly_stuck:
            became_stuck[index] = False

    def _follow_navmesh(self) -> None:
        """Catch up with the navmesh, however many changes it has been through."""
        navmesh = self.navmesh
        if navmesh.tables_id == self._tables_id:
            return
        new_polygons = renumbering(self._polygon_ids, navmesh.polygon_ids)
        self._tables_id, self._polygon_ids, self._scratch = navmesh.tables_id, navmesh.polygon_ids, None
        self._link_uses = np.zeros(len(navmesh.layout.links), LinkUse.dtype)
        relocate_agents(navmesh, self.bodies, self._agents, new_polygons)
        renumber_corridors(self._agents, self._corridors, navmesh.surface, new_polygons)
