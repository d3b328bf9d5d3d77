"""A level's parts. Each change to one updates the rays and the navmeshes, or is refused whole."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from guard3d.arrays import Array
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.raycast import LAYERS, SOLID, Raycaster
from guard3d.level.light import LampRecord, lamp_records
from guard3d.level.navmeshes import NavMeshes, SavedNavMeshes
from guard3d.level.part import PARTS, Part, PartEntry
from guard3d.level.parts import AddedMesh, CostArea, Door, Lamp, Obstacle, OffMeshLink
from guard3d.navigation import layout

MAX_PARTS = 100_000  # of each kind

Specs = dict[type, dict[int, Any]]  # by type and then by key, in the order they were added


class Contents:
    def __init__(self, rays: Raycaster, navmeshes: NavMeshes) -> None:
        self.specs: Specs = {part.Spec: {} for part in PARTS.values()}
        self.handles: dict[type, dict[int, Part]] = {part.Spec: {} for part in PARTS.values()}
        self.as_added: dict[int, Any] = {}  # by key
        self._entries: dict[int, PartEntry] = {}
        self._listed: tuple[PartEntry, ...] | None = None
        self._rays = rays
        self.navmeshes = navmeshes
        self.ambient_light: float | None = None
        self.version = self.sight_version = 0
        self._next_key = 0
        self._lamps: Array[LampRecord] | None = None

    def add(self, spec: Any) -> Any:
        """Add a part and return its handle."""
        if len(self.specs[type(spec)]) >= MAX_PARTS:
            raise Guard3DError(
                f"a level holds at most {MAX_PARTS:,} parts of a kind; put fixed ones in its mesh"
            )
        key = self._next_key
        self._next_key += 1
        self.change(key, None, spec)
        return self.handles[type(spec)][key]

    def change(self, key: int, old: Any, new: Any) -> None:
        """Put one spec in place of another; None is no part. If the navmesh refuses, nothing changes."""
        if old == new:
            return
        if (footprint := _footprint(new)) is not None or _footprint(old) is not None:
            self.navmeshes.change(
                key, footprint, (new.is_open, new.locked) if isinstance(new, Door.Spec) else None
            )
        self._record(key, old, new)

    def set_ambient_light(self, light: float | None) -> None:
        self.version += light != self.ambient_light
        self.ambient_light = light

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Rebake once for all the changes made inside. An error undoes them all."""
        specs, ambient_light = self.copy_specs(), self.ambient_light
        try:
            with self.navmeshes.editing():
                yield
        except BaseException:
            with self.navmeshes.editing():
                self._become(specs)
            self.set_ambient_light(ambient_light)
            raise

    def copy_specs(self) -> Specs:
        return {kind: dict(table) for kind, table in self.specs.items()}

    def restore(self, specs: Specs, navmeshes: SavedNavMeshes | None) -> None:
        """Take on saved parts, and the navmeshes that were saved with them if there were any."""
        with self.editing():
            self._become(specs)
            if navmeshes is not None:
                self.navmeshes.restore(navmeshes)

    def entries(self) -> tuple[PartEntry, ...]:
        if self._listed is None:
            self._listed = tuple(self._entries.values())
        return self._listed

    def set_entries(self, entries: Iterable[PartEntry]) -> None:
        specs: Specs = {kind: {} for kind in self.specs}
        for entry in sorted(entries, key=lambda entry: int(entry.name)):
            specs[type(entry.spec)][int(entry.name)] = entry.spec
        self.restore(specs, None)

    def lamps(self) -> Array[LampRecord]:
        """The lamps that are on, as records."""
        if self._lamps is None:
            self._lamps = lamp_records(self.specs[Lamp.Spec].values())
        return self._lamps

    def sight_blockers(self) -> list[TriangleMesh]:
        specs = (*self.specs[Obstacle.Spec].values(), *self.specs[Door.Spec].values())
        meshes = [spec.mesh for spec in self.specs[AddedMesh.Spec].values() if _blocks_sight(spec)]
        return meshes + [spec.box.mesh() for spec in specs if _blocks_sight(spec)]

    def _become(self, specs: Specs) -> None:
        for kind, table in specs.items():
            for key in self.specs[kind].keys() - table.keys():
                self.change(key, self.specs[kind][key], None)
        for kind, table in specs.items():
            for key, spec in table.items():
                self.change(key, self.specs[kind].get(key), spec)
            self.specs[kind] = dict(table)  # a part that comes back takes its old place in the order
            self.handles[kind] = {key: self.handles[kind][key] for key in table}
            self._next_key = max(self._next_key, max(table, default=0) + 1)

    def _record(self, key: int, old: Any, new: Any) -> None:
        kind = type(old or new)
        if new is None:
            del self.specs[kind][key], self.handles[kind][key], self._entries[key], self.as_added[key]
        else:
            self.specs[kind][key], self._entries[key] = new, PartEntry(str(key), new)
            if old is None:
                self.handles[kind][key], self.as_added[key] = new.part(self, key), new
        self.version, self._listed = self.version + 1, None
        if kind is Lamp.Spec:
            self._lamps = None
        elif kind in (Obstacle.Spec, Door.Spec):
            self._update_boxes(key, old, new)
        elif kind is AddedMesh.Spec:
            self._update_meshes(key, old, new)

    def _update_meshes(self, key: int, old: Any, new: Any) -> None:
        self.sight_version += _blocks_sight(old) or _blocks_sight(new)
        if new is None:
            self._rays.remove_mesh(key)
        else:
            self._rays.add_mesh(key, new.mesh, LAYERS[new.material])

    def _update_boxes(self, key: int, old: Any, new: Any) -> None:
        if (_blocks_sight(old) and old.box) != (_blocks_sight(new) and new.box):
            self.sight_version += 1
        if old is None or new is None or (old.box, _layer(old)) != (new.box, _layer(new)):
            if old is not None:
                self._rays.boxes.remove(key)
            if new is not None:
                self._rays.boxes.add(key, new.box, _layer(new))
        if isinstance(new, Door.Spec):
            self._rays.boxes.set_layer(key, 0 if new.is_open else SOLID)


def _layer(spec: Any) -> int:
    return LAYERS[spec.material] if isinstance(spec, Obstacle.Spec) else SOLID


def _blocks_sight(spec: Any) -> bool:
    if isinstance(spec, Door.Spec):
        return not spec.is_open
    return isinstance(spec, Obstacle.Spec | AddedMesh.Spec) and spec.material != "glass"


def _footprint(spec: Any) -> Any:
    """What a navmesh holds of a part, or None."""
    if isinstance(spec, Obstacle.Spec):
        return None if spec.material == "foliage" else spec.box
    if isinstance(spec, AddedMesh.Spec):
        return None if spec.material == "foliage" else spec.mesh
    if isinstance(spec, Door.Spec):
        return layout.Door(spec.box)
    if isinstance(spec, CostArea.Spec | OffMeshLink.Spec):
        return (layout.Area if isinstance(spec, CostArea.Spec) else layout.Link)(**vars(spec))
    return None
