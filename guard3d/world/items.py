"""A world's guards, cameras and level parts behind one interface: values by name, to read and write.

The names are those of a scene file's keys. A guard's or a camera's key is its name, and a part's is the
number that it has in its level.
"""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from guard3d.checks import as_choice
from guard3d.config import GuardConfig
from guard3d.errors import Guard3DError
from guard3d.level.part import PARTS, Part, PartEntry
from guard3d.settings import Settings
from guard3d.world.cameras import CameraConfig
from guard3d.world.world import World

Key = str | int
Values = dict[str, Any]


class WatcherItems:
    """Guards or cameras. `attributes` gives the handle's attribute for each value that is no setting."""

    def __init__(self, noun: str, config: type[Settings], needs: str, **attributes: str) -> None:
        self._noun, self._needs = noun, needs
        self._attributes = {"name": "name", **attributes} | {s.name: s.name for s in config.settings()}

    def keys(self, world: World) -> list[Key]:
        return [watcher.name for watcher in getattr(world, f"{self._noun}s")]

    def has(self, world: World, key: Any) -> bool:
        watcher = getattr(world, f"_{self._noun}s").known_as(key)
        return watcher is not None and not watcher.removed

    def read(self, world: World, key: Key, names: Iterable[str] | None = None) -> Values:
        watcher = getattr(world, self._noun)(key)
        profile = watcher._rows.profiles[watcher.index]  # as it was described, and not as it stands now
        values = profile._asdict() | vars(profile.config)
        return {
            name: values[name] if name in values else getattr(watcher, self._attribute(name))
            for name in (self._attributes if names is None else names)
        }

    def add(self, world: World, key: Any, values: Values) -> Key:
        if self._needs not in values:
            raise Guard3DError(f"there is no {self._noun} called {key!r}; a new one needs a {self._needs}")
        for name in values:
            self._attribute(name)
        return getattr(world, f"add_{self._noun}")(**{"name": key} | values).name

    def change(self, world: World, key: Key, values: Values) -> Key:
        watcher = getattr(world, self._noun)(key)
        if values.get("name", key) != key:  # handles go by name, so another name is another guard
            key = self.add(world, None, self.read(world, key) | values)
            watcher.remove()
            return key
        with world.editing() if len(values) > 1 else nullcontext():
            for name, value in values.items():
                if name != "name":
                    setattr(watcher, self._attribute(name), value)
        return key

    def remove(self, world: World, key: Key) -> None:
        getattr(world, self._noun)(key).remove()

    def _attribute(self, name: str) -> str:
        return self._attributes[as_choice(name, f"{self._noun} key", self._attributes)]


class PartItems:
    """One kind of level part."""

    def __init__(self, kind: type[Part]) -> None:
        self._kind = kind

    def keys(self, world: World) -> list[Key]:
        return list(world.level.specs_of(self._kind))

    def has(self, world: World, key: Any) -> bool:
        return key in world.level.specs_of(self._kind)

    def read(self, world: World, key: Any, names: Iterable[str] | None = None) -> Values:
        values = world.level.specs_of(self._kind)[key].as_arguments()
        return values if names is None else {n: values[as_choice(n, "argument", values)] for n in names}

    def add(self, world: World, key: Any, values: Values) -> Key:
        """Given the key that it had, a part takes its old place, and handles to it are good again."""
        level, spec = world.level, self.spec_of(values)
        if key is None:
            level.add_part(spec)
            return next(reversed(level.specs_of(self._kind).keys()))  # type: ignore[call-overload]
        if type(key) is not int or key < 0 or any(entry.name == str(key) for entry in level.part_entries):
            raise Guard3DError(f"there is no {self._kind.noun} with the key {key!r}")
        level.part_entries = (*level.part_entries, PartEntry(str(key), spec))
        return key

    def change(self, world: World, key: Any, values: Values) -> Key:
        world.level.part(self._kind, key).change(**vars(self.spec_of(self.read(world, key) | values)))
        return key

    def remove(self, world: World, key: Any) -> None:
        world.level.part(self._kind, key).remove()

    def spec_of(self, values: Values) -> Any:
        signature = self._kind.Spec.signature()
        for name in values:
            as_choice(name, "argument", signature.parameters)
        for name, parameter in signature.parameters.items():
            if parameter.default is parameter.empty and name not in values:
                raise Guard3DError(f"a new {self._kind.noun} needs its {name}")
        return self._kind.Spec.from_arguments(**values)


def _same(*names: str) -> dict[str, str]:
    return {name: name for name in names}


_GUARD = _same("route", "route_mode", "brain", "team", "radius", "height") | {"facing": "post_facing"}
WORLD_ITEMS: dict[str, WatcherItems | PartItems] = {
    "guard": WatcherItems("guard", GuardConfig, "route", **_GUARD),
    "camera": WatcherItems("camera", CameraConfig, "position", **_same("position", "facing", "team", "on")),
    **{noun: PartItems(kind) for noun, kind in PARTS.items()},
}
