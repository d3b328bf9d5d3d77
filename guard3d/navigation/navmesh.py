"""The floor of a level, and every question that can be asked of it."""

import copy
import secrets
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from guard3d.arrays import Array, Floats, Ints, Points, Record, Vector
from guard3d.checks import as_flag, as_instance, as_number, as_point, as_points, is_batch
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh
from guard3d.kernels import kernel
from guard3d.navigation.bake.baker import Baker
from guard3d.navigation.layout import Layout
from guard3d.navigation.polygons import NONE, PolygonMesh
from guard3d.navigation.query.astar import Scratch, new_scratch
from guard3d.navigation.query.graph import Graph, build_graph, with_regions
from guard3d.navigation.query.landmarks import carry_landmarks, place_landmarks
from guard3d.navigation.query.links import place_links
from guard3d.navigation.query.locate import Locator, build_locator, locate, locate_points
from guard3d.navigation.query.paths import Path, Pathfinder, Paths
from guard3d.navigation.query.raycast import slide
from guard3d.navigation.query.sampling import floor_triangles, random_points
from guard3d.navigation.query.walking_distance import measure_walking_distances
from guard3d.navigation.query.walls import Walls, blocks_of, fixed_walls
from guard3d.navigation.settings import BakeSettings
from guard3d.navigation.surface import CLOSED, LOCKED, OPEN, Surface, area_boxes, build_surface

if TYPE_CHECKING:
    from guard3d.navigation.query.floor_grid import FloorGrid


class DoorState(Record):
    is_open: bool
    locked: bool


MAX_RANDOM_POINTS = 10_000_000

_BARE = Layout()


class NavMesh:
    """Where an agent can stand in a level, and the ways between such places."""

    # The tables that kernels read. A change replaces them, so they are never to be kept from tick to tick.
    surface: Surface
    locator: Locator
    graph: Graph
    # Ids are drawn at random and only ever compared, so no restore or pickle can give one a new meaning.
    tables_id: int  # whoever keeps an index into the tables keeps this with it
    polygon_ids: np.ndarray  # a polygon keeps its own until it is rebaked

    def __init__(
        self, mesh: TriangleMesh, settings: BakeSettings | None = None, layout: Layout = _BARE
    ) -> None:
        self.settings = BakeSettings() if settings is None else settings
        as_instance(self.settings, "settings", BakeSettings)
        as_instance(layout, "layout", Layout)
        self.version = 0  # counts the changes that can break or better a path; it never goes back
        self.mesh_version = 0  # counts those that change polygons or links, as its history has them
        self.layout = _BARE
        self.doors: Array[DoorState] = np.empty(0, DoorState.dtype)  # read-only: see `set_door`
        self._bake(mesh, layout, None)

    @property
    def mesh(self) -> PolygonMesh:
        return PolygonMesh(self.surface.polygons, self.surface.edges, self.surface.heights)

    def snap(self, point: Any) -> Floats:
        """The nearest floor to a point, or to each of (n, 3), however far off that is.

        Floor beneath a point counts as nearer than floor above it, and floor behind a wall is passed over.
        """
        if is_batch(point):
            return self.locate(point)[0]
        return self.locate(np.array([as_point(point, "point")]))[0][0]

    def locate(self, points: Any) -> tuple[Points, Ints]:
        """What `snap` gives for (n, 3) points, and the polygon that each lands in."""
        snapped, polygons = locate_points(self.surface, self.locator, as_points(points, "points"), CLOSED)
        if len(polygons) and polygons[0] == NONE:
            raise self._no_floor()
        return snapped, polygons

    def find_path(self, start: Any, goal: Any) -> Path:
        """The way from one point to another: through closed doors, but not through locked ones."""
        start, goal = as_point(start, "start"), as_point(goal, "goal")
        pathfinder = self._take_pathfinder()
        path = pathfinder.find_one(self.surface, self.locator, self.graph, start, goal)
        self._idle.append(pathfinder)
        return path

    def find_paths(self, starts: Any, goals: Any) -> Paths:
        """`find_path` for each row of two (n, 3) arrays."""
        starts, goals = as_points(starts, "starts"), as_points(goals, "goals")
        if len(starts) != len(goals):
            raise Guard3DError(f"there must be a goal for each start, not {len(goals)} for {len(starts)}")
        pathfinder = self._take_pathfinder()
        paths = pathfinder.find_many(self.surface, self.locator, self.graph, starts, goals)
        self._idle.append(pathfinder)
        return paths

    def move(self, position: Any, displacement: Any) -> Floats:
        """Where a step ends, sliding along walls and closed doors. The step's own y is ignored."""
        position, (dx, _, dz) = as_point(position, "position"), as_point(displacement, "displacement")
        polygon, moved = _move(self.surface, self.locator, position, dx, dz)
        if polygon == NONE:
            raise self._no_floor()
        return np.array(moved)

    def walking_distances(self, source: Any, points: Any, limit: float, door_loss: float = 0.0) -> Floats:
        """How far each point is from `source` over the floor; inf if past `limit`, or with no way.

        The way leads through every door, `door_loss` metres more for each closed one, and along no link.
        """
        source, points = as_point(source, "source"), as_points(points, "points")
        limit = np.inf if isinstance(limit, float) and limit == np.inf else as_number(limit, "limit", 0)
        door_loss = as_number(door_loss, "door_loss", 0, 1e6)
        distances = np.full(len(points), np.inf)
        pathfinder = self._take_pathfinder()
        tables = self.surface, self.locator, self.graph, pathfinder.scratch
        measure_walking_distances(*tables, source, points, limit, door_loss, distances)
        self._idle.append(pathfinder)
        return distances

    def floor_grid(self, spacing: float) -> "FloorGrid":
        """Samples of the floor on every storey, about `spacing` apart, joined as the floor is."""
        from guard3d.navigation.query.floor_grid import sample_floor

        spacing = as_number(spacing, "spacing", 0.01, 1000)
        if spacing not in self._grids:
            if len(self._grids) == 4:
                del self._grids[next(iter(self._grids))]
            self._grids[spacing] = sample_floor(self.surface, self.locator, self.graph, spacing)
        return self._grids[spacing]

    def random_points(self, count: int, rng: np.random.Generator | int | None = None) -> Points:
        """Points spread evenly over the floor, (count, 3). `rng` is a numpy Generator or a seed."""
        count = _as_whole(count, "count", MAX_RANDOM_POINTS)
        if not isinstance(rng, np.random.Generator | None):
            rng = _as_whole(rng, "a seed", 2**64 - 1)
        if not len(self.mesh.polygons):
            raise self._no_floor()
        return random_points(self.surface, count, np.random.default_rng(rng))

    def triangles(self) -> Floats:
        """The floor as (n, 3, 3) triangles that face up, for drawing."""
        return floor_triangles(self.surface)[0]

    def set_door(self, index: int, is_open: bool, locked: bool) -> None:
        """Open, close, lock or unlock one of the layout's doors. Only a closed door's lock counts."""
        if not len(self.doors):
            raise Guard3DError("this navmesh has no doors")
        index = _as_whole(index, "a door's index", len(self.doors) - 1)
        is_open, locked = as_flag(is_open, "is_open"), as_flag(locked, "locked")
        self.doors[index] = is_open, locked
        states, area = self.surface.areas["state"], len(self.layout.areas) + index
        was_locked = states[area] == LOCKED
        states[area] = OPEN if is_open else LOCKED if locked else CLOSED
        if was_locked != (locked and not is_open):
            self.graph = with_regions(self.graph, self.surface.areas)
            self.version, self.tables_id = self.version + 1, _new_id()

    def update(self, layout: Layout) -> None:
        """Take on a new layout, rebaking only what differs. Door states go by place in the list."""
        as_instance(layout, "layout", Layout)
        if layout != self.layout:
            baker = copy.copy(self._baker)
            remap = baker.update(layout.obstacles, area_boxes(layout, self.settings.agent_radius))
            self._adopt(baker, layout, self.locator.walls, remap)

    def rebake(self, mesh: TriangleMesh) -> None:
        """Take on new fixed triangles. The layout and the doors' states stay."""
        self._bake(mesh, self.layout, np.full(len(self.mesh.polygons), NONE, np.int32))

    def restore(self, saved: "NavMesh") -> None:
        """Become what a copy of a navmesh is."""
        version = self.version + (as_instance(saved, "saved", NavMesh).tables_id != self.tables_id)
        vars(self).update(vars(copy.copy(saved)), version=version)

    def new_scratch(self) -> Scratch:
        """Room for a kernel's own searches, good until `tables_id` changes."""
        return new_scratch(self.graph)

    def __copy__(self) -> Self:
        """Only the doors' states are ever changed in place; the other tables can be shared."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), doors=self.doors.copy(), _grids=dict(self._grids))
        twin.surface = self.surface._replace(areas=self.surface.areas.copy())
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": [], "_grids": {}}

    def __repr__(self) -> str:
        return f"<NavMesh: {len(self.mesh.polygons):,} polygons>"

    def _bake(self, mesh: TriangleMesh, layout: Layout, remap: Ints | None) -> None:
        as_instance(mesh, "mesh", TriangleMesh)
        mesh = as_mesh(*mesh)
        baker = Baker(mesh, self.settings, layout.obstacles, area_boxes(layout, self.settings.agent_radius))
        self._adopt(baker, layout, fixed_walls(mesh, self.settings.max_slope), remap)

    def _adopt(self, baker: Baker, layout: Layout, walls: Walls, remap: Ints | None) -> None:
        """Build the tables for a baked mesh, and only then, when nothing can fail, take them on.

        `remap` gives each old polygon's new number, or NONE. It is None for the first bake.
        """
        doors = np.zeros(len(layout.doors), DoorState.dtype)
        doors[: len(self.doors)] = self.doors[: len(doors)]
        states = np.select([doors["is_open"], doors["locked"]], [OPEN, LOCKED], CLOSED)
        surface = build_surface(baker.mesh, layout, states)
        areas = surface.areas
        locator = build_locator(surface, walls._replace(blocks=blocks_of(layout)), self.settings)
        links = place_links(surface, locator, layout.links, self.layout.links)
        graph = with_regions(build_graph(surface, links), areas)
        pathfinder = Pathfinder(graph)
        ids = np.arange(len(surface.polygons)) + _new_id()
        if remap is None or layout.areas != self.layout.areas:
            place_landmarks(graph, areas, pathfinder.scratch)
        else:
            carry_landmarks(self.graph, remap, graph, areas, pathfinder.scratch, self.mesh_version)
        if remap is not None:
            ids[remap[remap != NONE]] = self.polygon_ids[remap != NONE]
            self.version += 1
            self.mesh_version += 1

        self._baker, self.layout, self.doors, self.tables_id = baker, layout, doors, _new_id()
        self.surface, self.locator, self.graph, self.polygon_ids = surface, locator, graph, ids
        self._idle = [pathfinder]
        self._grids: dict[float, FloorGrid] = {}

    def _take_pathfinder(self) -> Pathfinder:
        """Kernels run without the GIL, so threads that ask at once must not share their working memory."""
        try:
            return self._idle.pop()
        except IndexError:
            return Pathfinder(self.graph)

    def _no_floor(self) -> Guard3DError:
        size = f"{2 * self.settings.agent_radius:g} m wide and {self.settings.agent_height:g} m tall"
        return Guard3DError(f"this level has no floor that an agent {size} can stand on")


@kernel
def _move(surface: Surface, locator: Locator, position: Vector, dx: float, dz: float) -> tuple[int, Vector]:
    polygon, position, _ = locate(surface, locator, position, OPEN)
    if polygon != NONE:
        polygon, position, _ = slide(surface, polygon, position, dx, dz)
    return polygon, position


def _new_id() -> int:
    return secrets.randbits(62)


def _as_whole(value: Any, name: str, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= value <= high:
        raise Guard3DError(f"{name} must be a whole number from 0 to {high:,}, not {brief(value)}")
    return int(value)
