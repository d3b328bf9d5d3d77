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
from guard3d.navigation.crowd.relocation import relocate_agents
from guard3d.navigation.crowd.state import (
    CORRIDOR_ROWS,
    FIRST_PATH,
    Agent,
    CrowdParams,
    DoorUse,
    GridEntry,
    LinkUse,
    NeighbourList,
)
from guard3d.navigation.crowd.step import WANTS_PATHS, step_crowd
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.navigation.query.corridor import Step

LONGEST_STEP = 1 / 30  # seconds; a longer tick is taken in parts

# The work that planning may do in a step, in search nodes: work and not time, so that runs repeat.
BASE_BUDGET = 1000
BUDGET_PER_BODY = 1


class _Corridor(Record):
    steps: Annotated[Array[Step], CORRIDOR_ROWS]


class SizeGroup:
    """The agents of one size, and what is kept about the navmesh that they walk."""

    def __init__(self, number: int, navmesh: NavMesh) -> None:
        self.number, self.navmesh = number, navmesh
        self.members: Ints = np.zeros(0, np.int32)
        self.tables_id = navmesh.tables_id
        self.link_uses = np.zeros(len(navmesh.graph.links) // 2, LinkUse.dtype)
        self.next_in_line = np.zeros(FIRST_PATH + 1, np.int64)


def _size_of(navmesh: NavMesh) -> tuple[float, float]:
    return navmesh.settings.agent_radius, navmesh.settings.agent_height


class Crowd:
    """Write the agents' orders into `bodies`, call `step`, and read the results there."""

    def __init__(self, dt: float) -> None:
        self.groups: list[SizeGroup] = []
        self.doors_wanted: Sequence[tuple[int, int]] = ()  # (agent, the closed door that it is waiting at)
        self.newly_stuck: Sequence[int] = ()
        self.planning_work = 0  # in search nodes, since the start
        self._parts = range(math.ceil(dt / LONGEST_STEP - 1e-9) or 1)
        self._params = np.zeros(1, CrowdParams.dtype)
        self._params["dt"] = dt / len(self._parts)
        self._stores = RecordList(Body), RecordList(Agent), RecordList(_Corridor)
        self._take_rows()

    @property
    def time(self) -> float:
        return float(self._params["time"][0])

    def add(self, navmesh: NavMesh, positions: Points, gazes: Points) -> None:
        """Append agents of the navmesh's size, each on the floor nearest to its position."""
        floor, polygons = navmesh.locate(positions)
        first, number = len(self.bodies), self._group_for(navmesh).number
        for store in self._stores:
            store.append(len(floor))
        self._take_rows()
        bodies = self.bodies[first:]
        bodies["radius"], bodies["height"] = navmesh.settings.agent_radius, navmesh.settings.agent_height
        self.turn(slice(first, None), gazes)
        self._put(slice(first, None), number, floor, polygons)

    def remove(self, index: int) -> None:
        """Take an agent out. Those after it move down by one."""
        for store in self._stores:
            store.remove(index)
        self._take_rows()
        self._regroup()

    def place(self, index: int, navmesh: NavMesh, point: Vector) -> None:
        """Put an agent on the floor nearest to a point, at rest, with its orders unchanged."""
        floor, polygons = navmesh.locate(np.array([point], float))
        self._put(slice(index, index + 1), self._group_for(navmesh).number, floor, polygons)

    def place_all(self, rows: slice, points: Points) -> None:
        """`place` for many, each on the navmesh that it walks."""
        for group in list(self.groups):
            members = group.members[group.members < rows.stop]
            floor, polygons = group.navmesh.locate(points[members])
            for run in np.split(np.arange(len(members)), np.flatnonzero(np.diff(members) > 1) + 1):
                if len(run):
                    self._put(
                        slice(members[run[0]], members[run[-1]] + 1), group.number, floor[run], polygons[run]
                    )

    def lay_down(self, index: int, point: Vector) -> None:
        """Put an agent anywhere at all. It takes no part in the crowd until it is placed again."""
        if self.agents["group"][index] != NONE:
            self._put(slice(index, index + 1), NONE, np.array([point], float), np.full(1, NONE, np.int32))
        self.bodies["position"][index], self.bodies["has_goal"][index] = point, False

    def turn(self, rows: slice, gazes: Points) -> None:
        """Turn agents at once. Each gaze is a unit vector that is not upright."""
        level = gazes * (1, 0, 1)
        self.bodies["gaze"][rows] = gazes
        self.bodies["facing"][rows] = level / np.sqrt((level * level).sum(axis=1, keepdims=True))

    def path(self, index: int) -> Points:
        """The corners from an agent to the end of its path, (k, 3). Empty if it is going nowhere."""
        agent, position = self.agents[index], self.bodies["position"][index]
        if agent["is_settled"] or not agent["has_path"]:
            return np.empty((0, 3))
        navmesh = next(group.navmesh for group in self.groups if group.number == agent["group"])
        goal = agent["goal"] - self.bodies["shortfall"][index]
        if not agent["is_on_link"]:
            return navmesh.find_path(position, goal).points
        return np.vstack([position, navmesh.find_path(agent["landing"], goal).points])

    def follow_navmeshes(self) -> None:
        """Catch up with the navmeshes, however many changes they have been through."""
        for group in self.groups:
            navmesh = group.navmesh
            if navmesh.tables_id != group.tables_id:
                stamp, group.tables_id = navmesh.changes_since(group.tables_id).stamp, navmesh.tables_id
                group.link_uses = np.zeros(len(navmesh.graph.links) // 2, LinkUse.dtype)
                relocate_agents(group.members, navmesh, self.bodies, self.agents, stamp)
                renumber_corridors(group.members, self.agents, self._corridors, navmesh.surface, stamp)

    def step(self, doors: Array[DoorUse]) -> None:
        """Move every agent by one tick. There is a row of `doors` for each of the navmeshes' doors."""
        self.follow_navmeshes()
        self.doors_wanted = self.newly_stuck = ()
        for _ in self._parts:
            is_first = True
            for group in self.groups:
                navmesh = group.navmesh
                if not len(navmesh.surface.polygons):
                    continue
                arrays = (
                    *self._arrays,
                    doors,
                    group.members,
                    group.link_uses,
                    navmesh.graph.links,
                    *navmesh.surface,
                )
                count = step_crowd(*arrays, is_first, False)
                if count == WANTS_PATHS:
                    self._plan(group)
                    count = step_crowd(*arrays, is_first, True)
                if count:
                    self._collect(self._reports[:count].tolist())
                is_first = False

    def working_state(self) -> dict[str, Any]:
        """All that it has besides `bodies`, as plain data."""
        groups = [(_size_of(g.navmesh), g.number, g.link_uses, g.next_in_line) for g in self.groups]
        rows = np.arange(CORRIDOR_ROWS) < self.agents["row_count"][:, None]
        return {
            "agents": self.agents,
            "steps": self._corridors[rows],
            "params": self._params,
            "groups": groups,
        }

    def resume(self, state: dict[str, Any]) -> None:
        """Take on the working state of a crowd of the same agents, on the same navmesh tables."""
        navmeshes, self.groups = {_size_of(group.navmesh): group.navmesh for group in self.groups}, []
        self.agents[:] = state["agents"]
        self._corridors[np.arange(CORRIDOR_ROWS) < self.agents["row_count"][:, None]] = state["steps"]
        for size, number, link_uses, next_in_line in state["groups"]:
            self.groups.append(group := SizeGroup(number, navmeshes[size]))
            group.link_uses[:], group.next_in_line[:] = link_uses, next_in_line
        self._regroup()
        self._params[:] = state["params"]

    def __getstate__(self) -> dict[str, Any]:
        remade = "bodies", "agents", "_corridors", "_arrays", "_reports"
        return {name: value for name, value in vars(self).items() if name not in remade}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take_rows()

    def _take_rows(self) -> None:
        """Gather the kernels' arguments again, since the number of agents has changed."""
        bodies, agents, corridors = self._stores
        self.bodies, self.agents = bodies.rows, agents.rows
        self._corridors, count = corridors.rows["steps"], len(self.bodies)
        self._reports = np.zeros(count, np.int32)
        cells = np.zeros(cell_count(count) + 1, np.int32)
        grid = cells, np.zeros(count, GridEntry.dtype), np.empty(1, NeighbourList.dtype)[0]
        self._arrays = self.bodies, self.agents, self._corridors, self._params, *grid, self._reports

    def _group_for(self, navmesh: NavMesh) -> SizeGroup:
        self.follow_navmeshes()
        for group in self.groups:
            if group.navmesh is navmesh:
                return group
        self._params["max_climb"] = navmesh.settings.max_climb  # a level has one for all sizes
        self.groups.append(SizeGroup(max((group.number for group in self.groups), default=0) + 1, navmesh))
        return self.groups[-1]

    def _regroup(self) -> None:
        sizes = self.agents["group"].copy()
        for group in self.groups:
            group.members = np.flatnonzero(sizes == group.number).astype(np.int32)
        self.groups = [group for group in self.groups if len(group.members)]
        self._params["largest_radius"] = max(
            (g.navmesh.settings.agent_radius for g in self.groups), default=0
        )
        self._params["has_new_bodies"] = True

    def _put(self, rows: slice, size: int, floor: Points, polygons: Ints) -> None:
        bodies, agents = self.bodies[rows], self.agents[rows]
        is_regrouped = (agents["group"] != size).any()
        bodies["position"], bodies["velocity"], bodies["heading"] = floor, 0, 0
        bodies["progress"], bodies["stuck"], bodies["on_link"] = 0, False, False
        agents[:] = np.zeros(1, Agent.dtype)
        agents["position"] = agents["anchor"] = floor[:, 0] + 1j * floor[:, 2]
        agents["height"], agents["polygon"], agents["look_range"] = floor[:, 1], polygons, np.inf
        agents["group"], agents["radius"], agents["stature"] = size, bodies["radius"], bodies["height"]
        agents["is_close"] = self._params["has_new_bodies"] = True
        if is_regrouped:
            self._regroup()

    def _plan(self, group: SizeGroup) -> None:
        navmesh = group.navmesh
        navmesh.catch_up()
        budget = BASE_BUDGET // len(self.groups) + BUDGET_PER_BODY * len(group.members)
        tables = navmesh.surface, navmesh.locator, navmesh.graph, navmesh.scratch
        self.planning_work += plan_paths(
            group.members, self.bodies, self.agents, self._corridors, group.next_in_line, *tables, budget
        )

    def _collect(self, reports: list[int]) -> None:
        doors, became_stuck = self.agents["door"], self.agents["became_stuck"]
        self.doors_wanted = [*self.doors_wanted, *((i, int(doors[i])) for i in reports if doors[i] != NONE)]
        self.newly_stuck = [*self.newly_stuck, *(index for index in reports if became_stuck[index])]
        for index in self.newly_stuck:
            became_stuck[index] = False
