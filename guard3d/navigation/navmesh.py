"""The floor of a level, and every question that can be asked of it."""

import copy
import secrets
import weakref
from collections.abc import Mapping, Sequence
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, NamedTuple, Self, get_args

import numpy as np

from guard3d.arrays import Array, Floats, Ints, Points, Vector
from guard3d.checks import as_flag, as_instance, as_number, as_point, as_points, format_point, is_batch
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, frozen
from guard3d.kernels import kernel
from guard3d.navigation.area_table import DoorState
from guard3d.navigation.bake.baker import Bake
from guard3d.navigation.bake.binning import TileKey
from guard3d.navigation.layout import FIXED, Changes, Link, Part
from guard3d.navigation.polygons import NONE, Bounds, PolygonMesh
from guard3d.navigation.query.astar import Scratch, fits
from guard3d.navigation.query.graph import Graph
from guard3d.navigation.query.locate import Locator, locate, locate_points
from guard3d.navigation.query.paths import Path, Pathfinder, Paths
from guard3d.navigation.query.raycast import slide
from guard3d.navigation.query.sampling import floor_triangles, random_points
from guard3d.navigation.query.walking_distance import measure_walking_distances
from guard3d.navigation.settings import BakeSettings
from guard3d.navigation.surface import CLOSED, LOCKED, OPEN, Surface
from guard3d.navigation.tables import Tables

if TYPE_CHECKING:
    from guard3d.navigation.query.floor_grid import FloorGrid

MAX_RANDOM_POINTS = 10_000_000

_REMEMBERED = 256  # changes


class FloorChanges(NamedTuple):
    stamp: int  # for `is_unchanged`
    bounds: (
        Array[Bounds] | None
    )  # round all floor that was rebaked, locked or unlocked; None if it may be any


class _Change(NamedTuple):
    tables_id: int  # before it
    mesh_version: int
    tiles: tuple[TileKey, ...]


class _Readers:
    """Who would notice if some tables were changed in place."""

    def __init__(self) -> None:
        self.sharers: weakref.WeakSet[Any] = weakref.WeakSet()  # navmeshes, batches of paths and floor grids
        self.paths: set[weakref.ref[Path]] = set()  # they work out their points when first asked

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Readers, ()


class NavMesh:
    """Where an agent can stand in a level, and the ways between such places."""

    # The tables that kernels read. A change alters them, so they are never to be kept from tick to tick.
    surface: Surface
    locator: Locator
    graph: Graph
    # Ids are drawn at random and only ever compared, so no restore or pickle can give one a new meaning.
    tables_id: int  # whoever keeps an index into the tables keeps this with it

    def __init__(
        self,
        mesh: TriangleMesh,
        settings: BakeSettings | None = None,
        parts: Mapping[int, Part] | None = None,
        is_secondary: bool = False,
    ) -> None:
        """A new link with an end that is near no floor is refused.

        On a secondary navmesh, for some other size, it is only left out, and it must be nearer.
        """
        self.settings = as_instance(
            BakeSettings() if settings is None else settings, "settings", BakeSettings
        )
        self.version = self.mesh_version = -1  # see `update`
        self.tables_id, self._refuses_links = _new_id(), not is_secondary
        self._tables, self._readers = Tables(self.settings, is_secondary), _Readers()
        self._history: tuple[_Change, ...] = ()
        self._idle: list[Pathfinder] = []
        self._grids: dict[float, FloorGrid] = {}
        self._readers.sharers.add(self)
        changes = {FIXED: as_instance(mesh, "mesh", TriangleMesh), **as_instance(parts or {}, "parts", dict)}
        self._apply(changes, self.prepare(changes))
        self._check_links(changes)
        self._history = ()

    @property
    def mesh(self) -> PolygonMesh:
        """Its tables are empty only if there is no floor. After a change, some rows may not be in use."""
        return PolygonMesh(self.surface.polygons, self.surface.edges, self.surface.heights)

    @property
    def parts(self) -> Mapping[int, Part]:
        return self._tables.parts

    @property
    def doors(self) -> Array[DoorState]:
        """In the order of their keys. Read-only: see `set_door`."""
        return self._tables.areas.doors

    @property
    def door_keys(self) -> Sequence[int]:
        return self._tables.areas.door_keys

    def link_ends(self, key: int) -> tuple[Vector, Vector] | None:
        """Where a link has come to lie on the floor, if it can be used."""
        return self._tables.links.ends_of(key)

    @property
    def scratch(self) -> Scratch:
        """Room for a kernel's own searches, one at a time. It is good until `tables_id` changes."""
        return self._tables.scratch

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
        self._readers.paths.add(weakref.ref(path, self._readers.paths.discard))
        return path

    def find_paths(self, starts: Any, goals: Any) -> Paths:
        """`find_path` for each row of two (n, 3) arrays."""
        starts, goals = as_points(starts, "starts"), as_points(goals, "goals")
        if len(starts) != len(goals):
            raise Guard3DError(f"there must be a goal for each start, not {len(goals)} for {len(starts)}")
        pathfinder = self._take_pathfinder()
        paths = pathfinder.find_many(self.surface, self.locator, self.graph, starts, goals)
        self._idle.append(pathfinder)
        self._readers.sharers.add(paths)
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
        self.fill_walking_distances(
            source, points, limit, door_loss, distances := np.full(len(points), np.inf)
        )
        return distances

    def fill_walking_distances(
        self, source: Vector, points: Points, limit: float, door_loss: float, distances: Floats
    ) -> None:
        """The same for the inner loop: it trusts its arguments, and leaves those past `limit` as they are."""
        pathfinder = self._take_pathfinder()
        tables = self.surface, self.locator, self.graph, pathfinder.scratch
        measure_walking_distances(*tables, source, points, limit, door_loss, distances)
        self._idle.append(pathfinder)

    def floor_grid(self, spacing: float) -> "FloorGrid":
        """Samples of the floor on every storey, about `spacing` apart, joined as the floor is."""
        from guard3d.navigation.query.floor_grid import sample_floor

        spacing = as_number(spacing, "spacing", 0.01, 1000)
        if spacing not in self._grids:
            if len(self._grids) == 4:
                del self._grids[next(iter(self._grids))]
            self._grids[spacing] = sample_floor(self.surface, self.locator, self.graph, spacing)
            self._readers.sharers.add(self._grids[spacing])
        return self._grids[spacing]

    def random_points(self, count: int, rng: np.random.Generator | int | None = None) -> Points:
        """Points spread evenly over the floor, (count, 3). `rng` is a numpy Generator or a seed."""
        count = _as_whole(count, "count", MAX_RANDOM_POINTS)
        if not isinstance(rng, np.random.Generator | None):
            rng = _as_whole(rng, "a seed", 2**64 - 1)
        if not len(self.mesh.polygons):
            raise self._no_floor()
        return random_points(self.surface, self._tables.edge_rows(), count, np.random.default_rng(rng))

    def triangles(self) -> Floats:
        """The floor as (n, 3, 3) triangles that face up, for drawing."""
        return floor_triangles(self.surface, self._tables.edge_rows())[0]

    def set_door(self, index: int, is_open: bool, locked: bool) -> None:
        """Open, close, lock or unlock a door. Only a closed door's lock counts."""
        if not len(self.doors):
            raise Guard3DError("this navmesh has no doors")
        index = _as_whole(index, "a door's index", len(self.doors) - 1)
        is_open, locked = as_flag(is_open, "is_open"), as_flag(locked, "locked")
        if self.doors[index].tolist() == (is_open, locked):  # type: ignore[attr-defined]
            return
        if (self._tables.areas.state_of(index) == LOCKED) == (locked and not is_open):
            self._own_tables(doors_only=True).areas.set_door(index, is_open, locked)
            return
        tables = self._own_tables()
        tables.set_lock(index, is_open, locked)
        self._note_change(tuple(tables.baker.tiles_under(tables.areas.door_keys[index])))

    def prepare(self, changes: Changes) -> Bake:
        """The part of `update` that can be refused for its size. It changes nothing."""
        kinds = (*get_args(Part), type(None))
        if not isinstance(changes, dict) or not all(
            type(key) is int and isinstance(part, kinds) for key, part in changes.items()
        ):
            raise Guard3DError(f"changes must map whole numbers to parts or None, not {brief(changes)}")
        return self._tables.baker.bake({key: _checked(part) for key, part in changes.items()})

    def update(self, changes: Changes, bake: Bake | None = None) -> None:
        """Add, replace or remove parts, by key, rebaking only the tiles under them. A door keeps its state.

        `version` counts the changes that can break or better a path, and never goes back. `mesh_version`
        counts those that change polygons or links, as the navmesh's own history has them.
        """
        bake = bake or self.prepare(changes)
        if not changes:
            return
        links = [part for part in changes.values() if isinstance(part, Link)] if self._refuses_links else []
        if links and not bake.tiles:
            _refuse_adrift(links, self._tables.find_adrift(links))
        saved = copy.copy(self) if links and bake.tiles else None
        self._apply(changes, bake)
        try:
            self._check_links(changes)
        except Guard3DError:
            assert saved is not None
            self._become(saved, saved.version)
            raise

    def changes_since(self, tables_id: int) -> FloorChanges:
        """What has happened to the floor since the tables had an id. It takes no longer on a large level."""
        tiles: list[TileKey] = []
        stamp, is_known = self.mesh_version, tables_id == self.tables_id
        for change in reversed(self._history):
            if not is_known:
                tiles += change.tiles
                stamp, is_known = change.mesh_version, change.tables_id == tables_id
        if not is_known:
            return FloorChanges(NONE, None)
        corners = np.array(sorted(set(tiles)), float).reshape(-1, 2)[:, ::-1]
        bounds = np.ascontiguousarray(np.hstack([corners, corners + 1])) / self.locator.tiles_per_metre
        return FloorChanges(stamp, bounds.view(Bounds.dtype).ravel())

    def catch_up(self) -> None:
        """Do a share of any work that a change has put off. Until that is done, searches take longer."""
        if self._tables.needs_repair:
            self._own_tables().repair()
            self._take_tables()

    def restore(self, saved: "NavMesh") -> None:
        """Become what a copy of a navmesh is."""
        self._become(saved, self.version + (as_instance(saved, "saved", NavMesh).tables_id != self.tables_id))

    @property
    def has_history(self) -> bool:
        """Whether it has changed since it was baked, so that its tables may differ from a fresh bake's."""
        return self.mesh_version > 0 or bool(self._history)

    @property
    def tables(self) -> Tables:
        """To read, or to copy."""
        return self._tables

    def take_tables(self, tables: Tables, mesh_version: int) -> None:
        """Go on with other tables for the same parts, such as a save's."""
        self._readers.sharers.discard(self)
        self._tables, self._readers, self._idle, self._grids = tables, _Readers(), [], {}
        self._readers.sharers.add(self)
        self.mesh_version = mesh_version
        self._note_change(())
        self._history = (_Change(0, NONE, ()),)  # no earlier tables lead to these

    def bake_afresh(self) -> None:
        """Become what a new navmesh of the same parts would be."""
        mesh: Any = self.parts[FIXED]
        fresh = NavMesh(mesh, self.settings, dict(sorted(self.parts.items())), not self._refuses_links)
        for index, state in enumerate(self.doors.tolist()):
            fresh.set_door(index, *state)
        self.restore(fresh)

    def __copy__(self) -> Self:
        """The two share their tables until either is changed."""
        twin = object.__new__(type(self))
        twin.__setstate__(vars(self) | {"_grids": dict(self._grids)})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": [], "_grids": {}} | dict.fromkeys(("surface", "locator", "graph"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._readers.sharers.add(self)
        self._take_tables()

    def __repr__(self) -> str:
        return f"<NavMesh: {np.count_nonzero(self.surface.polygons['edge_count']):,} polygons>"

    def _become(self, other: "NavMesh", version: int) -> None:
        self._readers.sharers.discard(self)
        self.__setstate__(vars(other) | {"version": version, "_grids": dict(other._grids)})

    def _apply(self, changes: Changes, bake: Bake) -> None:
        self._grids = {}
        self._own_tables().apply(changes, bake, self.mesh_version + 1)
        self._note_change(tuple(bake.tiles))
        self.mesh_version += 1
        self._idle = [pathfinder for pathfinder in self._idle if fits(pathfinder.scratch, self.graph)]

    def _check_links(self, changes: Changes) -> None:
        adrift = {
            key: end
            for key, end in self._tables.links.adrift.items()
            if key in changes and self._refuses_links
        }
        _refuse_adrift(self._tables.links.links, adrift)

    def _note_change(self, tiles: tuple[TileKey, ...]) -> None:
        self._history = (*self._history[1 - _REMEMBERED :], _Change(self.tables_id, self.mesh_version, tiles))
        self.version, self.tables_id = self.version + 1, _new_id()
        self._take_tables()

    def _own_tables(self, doors_only: bool = False) -> Tables:
        """Tables that nobody else reads, ready to be changed in place."""
        readers = self._readers
        if any(
            sharer is not self and (type(sharer) is NavMesh or not doors_only) for sharer in readers.sharers
        ):
            readers.sharers.discard(self)
            self._tables, self._readers = copy.copy(self._tables), _Readers()
            self._readers.sharers.add(self)
            self._take_tables()
        elif not doors_only:
            for path in [reference() for reference in readers.paths]:
                if path is not None:
                    path.points  # noqa: B018
            readers.paths.clear()
        return self._tables

    def _take_tables(self) -> None:
        self.surface, self.locator, self.graph = (
            self._tables.surface,
            self._tables.locator,
            self._tables.graph,
        )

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


def _checked(part: Part | None) -> Part | None:
    return frozen(part) if isinstance(part, TriangleMesh) else part


def _refuse_adrift(links: Any, adrift: dict[int, int]) -> None:
    for key, end in adrift.items():
        name = ("start", "end")[end]
        raise Guard3DError(
            f"the {links[key].kind}'s {name} {format_point(getattr(links[key], name))} is not near any floor"
        )


def _new_id() -> int:
    return secrets.randbits(62)


def _as_whole(value: Any, name: str, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= value <= high:
        raise Guard3DError(f"{name} must be a whole number from 0 to {high:,}, not {brief(value)}")
    return int(value)
