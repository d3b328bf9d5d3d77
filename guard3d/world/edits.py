"""Live edits as data, so that undo, saving and recordings share them.

`edit.apply(world)` makes the change and returns the edit that takes it back. Guards go by name, since
their indices shift when one is removed. Recordings hold edits by class and field, so rename neither.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from reprlib import repr as brief
from typing import Any

from guard3d.arrays import Vector
from guard3d.checks import as_choice, as_instance, as_point
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.level.part import PARTS, PartEntry
from guard3d.world.guard import Guard
from guard3d.world.items import WORLD_ITEMS, Key, Values
from guard3d.world.route import Route
from guard3d.world.teams import GUARDS
from guard3d.world.world import World


@dataclass(frozen=True)
class Edit(ABC):
    """One change to a running world. If it is refused, nothing has changed."""

    @abstractmethod
    def apply(self, world: World) -> "Edit":
        """Make the change, and return the edit that takes it back."""

    def guards_changed(self, world: World) -> Sequence[str]:
        """The guards whose set-up this changes. Moves and switches are part of play, and change none."""
        return ()


@dataclass(frozen=True)
class SetItem(Edit):
    """Change, add or remove a guard, a camera or a level part, by the arguments that add one.

    `key` is a guard's or camera's name, or a part's key in `level.specs_of`. With a `key` of None, or of
    one that has gone, this adds; with `values` of None it removes. A game's restart keeps what it does.
    """

    kind: str  # "guard", "camera", "door", "lamp" and so on
    key: Key | None
    values: Values | None

    def guards_changed(self, world: World) -> Sequence[str]:
        names = dict.fromkeys((self.key, (self.values or {}).get("name")))
        return [name for name in names if isinstance(name, str) and self.kind == "guard"]

    def apply(self, world: World) -> "SetItem":
        items, key = WORLD_ITEMS[as_choice(self.kind, "kind", WORLD_ITEMS)], self.key
        values = None if self.values is None else as_instance(self.values, "values", dict)
        if not isinstance(key, Key) or not items.has(world, key):
            if values is None:
                raise Guard3DError(f"there is no {self.kind} {brief(key)} to remove")
            return SetItem(self.kind, items.add(world, key, values), None)
        before = items.read(world, key, values)
        if values is None:
            items.remove(world, key)
        else:
            key = items.change(world, key, values)
        return SetItem(self.kind, key, before)


@dataclass(frozen=True)
class SetConfig(Edit):
    """Set one GuardConfig field on the named guards, or on all of them."""

    field: str
    value: float | str
    guards: tuple[str, ...] | None = None

    def guards_changed(self, world: World) -> Sequence[str]:
        return [guard.name for guard in world.guards] if self.guards is None else self.guards

    def apply(self, world: World) -> Edit:
        value = GuardConfig.setting(as_instance(self.field, "field", str)).check(self.value)
        guards = world.guards if self.guards is None else [world.guard(name) for name in self.guards]
        had: dict[float | str, list[str]] = defaultdict(list)
        for guard in guards:
            had[getattr(guard, self.field)].append(guard.name)
        if self.guards is None:
            world.set_config_values(self.field, value)
        else:
            for guard in guards:
                setattr(guard, self.field, value)
        if len(had) == 1:
            return SetConfig(self.field, next(iter(had)), self.guards)
        return Batch(tuple(SetConfig(self.field, old, tuple(names)) for old, names in had.items()))


@dataclass(frozen=True)
class SetRoute(Edit):
    """Give a guard other waypoints."""

    guard: str
    route: Route

    def guards_changed(self, world: World) -> Sequence[str]:
        return [self.guard]

    def apply(self, world: World) -> Edit:
        guard = world.guard(self.guard)
        inverse = SetRoute(self.guard, guard.route)
        guard.route = self.route
        return inverse


@dataclass(frozen=True)
class SetRouteMode(Edit):
    """Have a guard walk its route as a loop, or back and forth."""

    guard: str
    route_mode: str

    def guards_changed(self, world: World) -> Sequence[str]:
        return [self.guard]

    def apply(self, world: World) -> Edit:
        guard = world.guard(self.guard)
        inverse = SetRouteMode(self.guard, guard.route_mode)
        guard.route_mode = self.route_mode
        return inverse


@dataclass(frozen=True)
class PlaceGuard(Edit):
    """Put a guard somewhere at once. Its route stays as it is."""

    guard: str
    position: Vector

    def apply(self, world: World) -> Edit:
        guard = world.guard(self.guard)
        inverse = PlaceGuard(self.guard, as_point(guard.position, "position"))
        guard.position = self.position
        return inverse


@dataclass(frozen=True)
class AddGuard(Edit):
    """Add a guard at the start of its route."""

    name: str
    route: Route
    config: GuardConfig = field(default_factory=GuardConfig)
    brain: Brain = CLASSIC
    facing: Vector | None = None
    route_mode: str = "loop"
    team: str = GUARDS
    radius: float | None = None
    height: float | None = None

    @classmethod
    def like(cls, guard: Guard) -> "AddGuard":
        """The edit that would add this guard again."""
        duty = guard.route, guard.config, guard.brain, guard.post_facing, guard.route_mode
        return cls(guard.name, *duty, guard.team, guard.size.get("radius"), guard.size.get("height"))

    def guards_changed(self, world: World) -> Sequence[str]:
        return [self.name]

    def apply(self, world: World) -> Edit:
        world.add_guard(**vars(self))
        return RemoveGuard(self.name)


@dataclass(frozen=True)
class RemoveGuard(Edit):
    guard: str

    def guards_changed(self, world: World) -> Sequence[str]:
        return [self.guard]

    def apply(self, world: World) -> Edit:
        guard = world.guard(self.guard)
        inverse = AddGuard.like(guard)
        guard.remove()
        return inverse


@dataclass(frozen=True)
class SetPart(Edit):
    """Change a level part as play would, until a restart: `SetPart("door", 0, {"locked": True})`."""

    part: str
    index: int  # its place in `level.doors`, or in its own kind's list
    values: dict[str, Any]

    def apply(self, world: World) -> Edit:
        keys = WORLD_ITEMS[as_choice(self.part, "part", PARTS)].keys(world)
        if type(self.index) is not int or not 0 <= self.index < len(keys):
            raise Guard3DError(f"there is no {self.part} number {self.index!r}; the level has {len(keys)}")
        inverse = SetItem(self.part, keys[self.index], as_instance(self.values, "values", dict)).apply(world)
        return SetPart(self.part, self.index, inverse.values or {})


@dataclass(frozen=True)
class Batch(Edit):
    """Several edits as one: all of them are made, or none."""

    edits: tuple[Edit, ...]

    def guards_changed(self, world: World) -> Sequence[str]:
        return [name for edit in self.edits for name in edit.guards_changed(world)]

    def apply(self, world: World) -> Edit:
        with world.editing():
            inverses = [edit.apply(world) for edit in self.edits]
        return Batch(tuple(reversed(inverses)))


class StartingLevel:
    """A level as each attempt at a game finds it: as it was built, with what `SetItem` has done since."""

    def __init__(self, level: Level) -> None:
        self._level, self._snapshot = level, level.snapshot()
        self._specs = {entry.name: entry.spec for entry in level.part_entries}
        self._is_edited = False

    def follow(self, edit: Edit, inverse: Edit) -> None:
        """Take in an edit that has been made. Its inverse has the key of a part that it added."""
        if isinstance(edit, Batch) and isinstance(inverse, Batch):
            for pair in zip(edit.edits, reversed(inverse.edits), strict=True):
                self.follow(*pair)
        elif isinstance(edit, SetItem) and isinstance(inverse, SetItem) and edit.kind in PARTS:
            name, self._is_edited = str(inverse.key), True
            if edit.values is None:
                self._specs.pop(name, None)
            elif name in self._specs or inverse.values is None:
                before = self._specs[name].as_arguments() if inverse.values is not None else {}
                self._specs[name] = PARTS[edit.kind].Spec.from_arguments(**before | edit.values)

    def restore(self) -> None:
        self._level.restore(self._snapshot)
        if self._is_edited:  # always from the same navmesh, so that every attempt has the same paths
            self._level.part_entries = map(PartEntry._make, self._specs.items())
