"""The level that guards see and walk in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from guard3d.arrays import Bools, Floats, Ints, Points
from guard3d.checks import as_instance, as_number, as_point, as_points, is_batch
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath, as_path
from guard3d.geometry.mesh import FrozenMesh, TriangleMesh, join, merged
from guard3d.geometry.raycast import OPAQUE, Occluders, Raycaster
from guard3d.geometry.shapes import Box
from guard3d.level.contents import Contents, Specs
from guard3d.level.fixed import FixedGeometry
from guard3d.level.light import DARK, Lighting, measure_light
from guard3d.level.loading import FloorVerdict, read_level_file
from guard3d.level.navmeshes import NavMeshes, SavedNavMeshes
from guard3d.level.part import PARTS, Part, PartEntry, PartSpec, as_method
from guard3d.level.parts import AddedMesh, CostArea, Door, Lamp, Obstacle, OffMeshLink, Zone
from guard3d.navigation.layout import FIXED
from guard3d.navigation.settings import BakeSettings

if TYPE_CHECKING:
    from guard3d.navigation.navmesh import NavMesh


@dataclass(frozen=True)
class LevelSnapshot:
    """All that can change in a level."""

    specs: Specs
    ambient_light: float | None
    navmeshes: SavedNavMeshes
    fingerprint: tuple[int, BakeSettings]


_USUAL_SETTINGS = BakeSettings()


class Level:
    """Fixed triangles, and the meshes, doors, boxes, links, areas and lamps added to them.

    `solid` blocks sight and walking, `glass` only walking and `foliage` only sight.
    """

    def __init__(
        self,
        solid: TriangleMesh,
        settings: BakeSettings | None = None,
        glass: TriangleMesh | None = None,
        foliage: TriangleMesh | None = None,
    ) -> None:
        self._settings = _as_settings(settings)
        self._fixed = fixed = FixedGeometry(solid, glass, foliage)
        self._rays = Raycaster(fixed.solid, fixed.glass, fixed.foliage)
        self._navmeshes = NavMeshes(self._settings)
        self._navmeshes.change(FIXED, FrozenMesh(*fixed.to_walk_on()))
        self._contents = Contents(self._rays, self._navmeshes)
        self._floor_verdict = FloorVerdict()
        self.routes: dict[str, Floats] = {}  # a Tiled map's polylines, by name

    @classmethod
    def load(
        cls,
        path: FilePath,
        scale: float = 1.0,
        up: str = "y",
        settings: BakeSettings | None = None,
        *,
        wall_layers: Sequence[str] | str | None = None,
        tile_size: float = 1.0,
        wall_height: float = 3.0,
        check_floor: bool = True,
    ) -> Self:
        """Read a model file, which takes `scale` and `up`, or a Tiled map, which takes the next three.

        A model that seems to have another up axis or unit is refused, unless `check_floor` is false.
        """
        (solid, glass, foliage), routes, verdict = read_level_file(
            as_path(path), _as_settings(settings), scale, up, check_floor, wall_layers, tile_size, wall_height
        )
        level = cls(solid, settings, glass, foliage)
        level.routes, level._floor_verdict = routes, verdict
        return level

    @classmethod
    def from_triangles(cls, vertices: Any, triangles: Any, settings: BakeSettings | None = None) -> Self:
        """A level from (v, 3) points and (t, 3) indices, counter-clockwise seen from outside."""
        return cls(TriangleMesh(vertices, triangles), settings)

    @classmethod
    def from_boxes(cls, boxes: Iterable[Box], settings: BakeSettings | None = None) -> Self:
        """A level of fixed, solid boxes."""
        listed = list(boxes) if np.iterable(boxes) else [None]
        if not all(isinstance(box, Box) for box in listed):
            raise Guard3DError(f"boxes must be a list of Box, not {brief(boxes)}")
        return cls(join(box.mesh() for box in listed), settings)

    # The fixed geometry

    @property
    def settings(self) -> BakeSettings:
        return self._settings

    @property
    def vertices(self) -> Floats:
        return self._fixed.views["solid"].vertices

    @property
    def triangles(self) -> Ints:
        return self._fixed.views["solid"].triangles

    @property
    def glass(self) -> TriangleMesh:
        return self._fixed.views["glass"]

    @property
    def foliage(self) -> TriangleMesh:
        return self._fixed.views["foliage"]

    def all_triangles(self, material: str) -> TriangleMesh:
        """Those of one material: the fixed ones, and those of every mesh that has been added."""
        added = [part.mesh for part in self.meshes if part.material == material]
        return merged([self._fixed.views[material], *added])

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The low and high corners of all triangles, boxes and doors."""
        boxes = [part.box.corners() for part in (*self.obstacles, *self.doors)]
        boxes += [part.mesh.vertices[part.mesh.triangles.ravel()] for part in self.meshes]
        points = np.concatenate([self._fixed.corners, *boxes])
        return (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(3), np.zeros(3))

    def replace_triangles(
        self, solid: TriangleMesh, glass: TriangleMesh | None = None, foliage: TriangleMesh | None = None
    ) -> None:
        """Take on other fixed geometry in place, rebaking the tiles where it differs.

        Parts and guards stay.
        """
        fixed = FixedGeometry(solid, glass, foliage)
        self._navmeshes.change(FIXED, FrozenMesh(*fixed.to_walk_on()))
        self._fixed, self._floor_verdict = fixed, FloorVerdict()
        self._rays.set_meshes(fixed.solid, fixed.glass, fixed.foliage)
        self._contents.version += 1
        self._contents.sight_version += 1

    # Sight

    def line_of_sight(self, a: Any, b: Any) -> Any:
        """Whether nothing stands between two points. Given (n, 3) points for either or both, n bools."""
        clear = self.clear_lines(*_as_lines(a, b))
        return clear if is_batch(a) or is_batch(b) else bool(clear[0])

    def first_hit(self, a: Any, b: Any) -> Any:
        """The distance from `a` to the first thing that blocks the line to `b`, or inf. Also for (n, 3)."""
        distances = self._rays.first_hits(*_as_lines(a, b))
        return distances if is_batch(a) or is_batch(b) else float(distances[0])

    def clear_lines(self, starts: Points, ends: Points, mask: int = OPAQUE) -> Bools:
        """`line_of_sight` for the inner loop: it trusts that both are finite, C-contiguous float64 (n, 3)."""
        return self._rays.clear(starts, ends, mask)

    def occluders(self) -> Occluders:
        """What a kernel casts rays at. Good until the level changes."""
        return self._rays.occluders()

    def sight_mesh(self) -> TriangleMesh:
        """Every triangle that blocks sight now."""
        return join([self._fixed.solid, self._fixed.foliage, *self._contents.sight_blockers()])

    @property
    def sight_version(self) -> int:
        """Grows whenever `sight_mesh` changes."""
        return self._contents.sight_version

    # Walking

    @property
    def navmesh(self) -> "NavMesh":
        """The one for the level's settings.

        Baked on first use, and from then on kept in step with the level.
        """
        return self._navmeshes.current(self._bake)

    def navmesh_for(self, radius: float, height: float) -> "NavMesh":
        """The same for agents of another size. It is kept in step for as long as anybody holds it."""
        radius, height = (
            BakeSettings.setting(f"agent_{name}").convert(value, name)
            for name, value in (("radius", radius), ("height", height))
        )
        return self._navmeshes.for_size((radius, height), self._bake)

    def catch_up(self) -> None:
        """Inside `editing`, rebake now for the changes so far. Whoever keeps a navmesh calls this first."""
        self._navmeshes.current(self._bake)

    def _bake(self, settings: BakeSettings, parts: dict[int, Any]) -> "NavMesh":
        from guard3d.navigation.navmesh import NavMesh  # sight alone needs none of the baker

        if self._floor_verdict.before_baking:
            raise Guard3DError(self._floor_verdict.before_baking)
        navmesh = NavMesh(parts[FIXED], settings, parts, is_secondary=settings != self._settings)
        if self._floor_verdict.if_no_floor and settings == self._settings and not len(navmesh.mesh.polygons):
            raise Guard3DError(self._floor_verdict.if_no_floor)
        return navmesh

    # Parts that change

    # Each kind in parts.py gets its method and list at the foot of this file. These are for type checkers.
    add_box: Callable[..., Obstacle]
    add_door: Callable[..., Door]
    add_link: Callable[..., OffMeshLink]
    add_area: Callable[..., CostArea]
    add_mesh: Callable[..., AddedMesh]
    add_lamp: Callable[..., Lamp]
    add_zone: Callable[..., Zone]
    zones: Sequence[Zone]
    obstacles: Sequence[Obstacle]
    doors: Sequence[Door]  # in the order of `navmesh.doors`
    links: Sequence[OffMeshLink]
    areas: Sequence[CostArea]
    meshes: Sequence[AddedMesh]
    lamps: Sequence[Lamp]

    def add_part(self, spec: PartSpec) -> Any:
        """Add a part of any kind, and return its handle."""
        return self._contents.add(as_instance(spec, "spec", PartSpec))

    def parts_of(self, kind: type[Part]) -> tuple[Any, ...]:
        return tuple(self._contents.handles[kind.Spec].values())

    def specs_of(self, kind: type[Part]) -> Mapping[int, Any]:
        """The parts of one kind, frozen, by a key that each keeps. Good until the level changes."""
        return self._contents.specs[kind.Spec]

    @property
    def specs_as_added(self) -> Mapping[int, Any]:
        """Every part as it was when it was added, by the same keys."""
        return self._contents.as_added

    def part(self, kind: type[Part], key: int) -> Any:
        """The handle of the part with one of those keys."""
        return self._contents.handles[kind.Spec][key]

    @property
    def part_entries(self) -> tuple[PartEntry, ...]:
        """Every part, frozen. Setting it adds, changes and removes parts until they are those."""
        return self._contents.entries()

    @part_entries.setter
    def part_entries(self, entries: Iterable[PartEntry]) -> None:
        self._contents.set_entries(entries)

    def editing(self) -> AbstractContextManager[None]:
        """In `with level.editing():` many changes share one rebake, and an error undoes them all."""
        return self._contents.editing()

    @property
    def version(self) -> int:
        """Grows with every change."""
        return self._contents.version

    # Light

    @property
    def ambient_light(self) -> float:
        """The light where no lamp shines, from 0 to 1. Unless set, 1 with no lamps and 0.15 with any."""
        if self._contents.ambient_light is None:
            return DARK if self._contents.specs[Lamp.Spec] else 1.0
        return self._contents.ambient_light

    @ambient_light.setter
    def ambient_light(self, light: float | None) -> None:
        self._contents.set_ambient_light(None if light is None else as_number(light, "ambient_light", 0, 1))

    @property
    def given_ambient_light(self) -> float | None:
        """None unless `ambient_light` has been set."""
        return self._contents.ambient_light

    def light_at(self, points: Any) -> Any:
        """The light at a point, from 0 (black) to 1. Also for (n, 3)."""
        light = np.empty(len(rows := _as_rows(points, "points")))
        measure_light(self.lighting(), self._rays.occluders(len(rows)), rows, light)
        return light if is_batch(points) else float(light[0])

    def lighting(self) -> Lighting:
        """The light, for a kernel. Good until the level changes."""
        return Lighting(self._contents.lamps(), self.ambient_light)

    # Saving

    def snapshot(self) -> LevelSnapshot:
        if self._navmeshes.own is not None:
            self.catch_up()
        return LevelSnapshot(
            self._contents.copy_specs(),
            self._contents.ambient_light,
            self._navmeshes.save(),
            self._fingerprint,
        )

    def restore(self, snapshot: LevelSnapshot) -> None:
        """Go back to a snapshot, in place. Handles to the parts that it holds are valid again."""
        if not isinstance(snapshot, LevelSnapshot):
            raise Guard3DError(f"snapshot must come from Level.snapshot(), not {brief(snapshot)}")
        if snapshot.fingerprint != self._fingerprint:
            raise Guard3DError("the snapshot is of a level with other triangles or settings")
        self._contents.restore(snapshot.specs, snapshot.navmeshes)
        self.ambient_light = snapshot.ambient_light

    @property
    def _fingerprint(self) -> tuple[int, BakeSettings]:
        return self._fixed.checksum, self._settings


def _add_methods(kind: type[Part]) -> None:
    def add(level: Level, /, *arguments: Any, **named: Any) -> Any:
        return level.add_part(kind.Spec.from_arguments(*arguments, **named))

    setattr(Level, f"add_{kind.noun}", as_method(add, kind))
    setattr(Level, kind.plural, property(partial(Level.parts_of, kind=kind)))


for _kind in PARTS.values():
    _add_methods(_kind)


def _as_settings(settings: Any) -> BakeSettings:
    if not isinstance(settings, BakeSettings | None):
        raise Guard3DError(f"settings must be a BakeSettings, not {brief(settings)}")
    return settings or _USUAL_SETTINGS


def _as_rows(points: Any, name: str) -> Floats:
    return as_points(points, name) if is_batch(points) else np.array([as_point(points, name)])


def _as_lines(a: Any, b: Any) -> tuple[Floats, Floats]:
    starts, ends = _as_rows(a, "a"), _as_rows(b, "b")
    if len(starts) == len(ends):
        return starts, ends
    if is_batch(a) and is_batch(b):
        raise Guard3DError(f"a has {len(starts)} points and b has {len(ends)}; give as many of each")
    if is_batch(a):
        return starts, ends.repeat(len(starts), axis=0)
    return starts.repeat(len(ends), axis=0), ends
