"""A scene as an editor sees it: kinds of item, each with its keys. All follow from the tables in spec.py."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from guard3d.scene.building import brain_named, names_of
from guard3d.scene.spec import (
    PART_TABLES,
    CrowdSpec,
    DefaultsSpec,
    HeistSpec,
    LevelSpec,
    PlaceSpec,
    SceneSpec,
)
from guard3d.scene.values import Check, Table
from guard3d.settings import REQUIRED, Setting
from guard3d.world.changes import WATCHERS, Assignments, Change, Changes, Item
from guard3d.world.items import Key, Values
from guard3d.world.teams import GUARDS

_FIRST = (
    "name",
    "brain",
    "team",
    "position",
    "start",
    "end",
    "low",
    "high",
    "yaw",
    "facing",
    "route",
    "route_mode",
    "radius",
    "height",
)
_FIRST_KINDS = ("guard", "camera", "player", "goal", "shard", "door", "box", "ramp", "lamp")


@dataclass(frozen=True)
class Kind:
    noun: str
    path: tuple[str, ...]  # of its table in the file
    table: type[Table]
    is_repeated: bool = False
    only: tuple[str, ...] = ()  # the keys that may be edited, if not all

    @cached_property
    def keys(self) -> dict[str, Setting]:
        """By the name that a value goes by, which for a door's `open` is `is_open`."""
        fields = self.table.model_fields
        keys = [_setting(key, fields[key]) for key in self.only or fields]
        keys.sort(key=lambda key: _FIRST.index(key.name) if key.name in _FIRST else len(_FIRST))
        return {key.name: key for key in keys}

    @property
    def has_place(self) -> bool:
        """If not, it is a table of settings, which is always there."""
        return not self.keys.keys().isdisjoint(("position", "start", "low", "route"))

    @property
    def defaults(self) -> Values:
        return {name: key.default for name, key in self.keys.items() if key.default is not REQUIRED}

    def tables_in(self, spec: SceneSpec) -> list[Any]:
        found: Any = reduce(lambda table, key: table and getattr(table, key), self.path, spec)
        if self.noun == "shard":
            return [PlaceSpec.model_construct(position=point) for point in found or ()]
        if self.noun == "heist":
            return [found or HeistSpec(alert=False)]
        return found if self.is_repeated else [found] * (found is not None)

    def values_of(self, table: Table) -> Values:
        return {name: _plain(key, getattr(table, key.key)) for name, key in self.keys.items()}


def _setting(key: str, field: FieldInfo) -> Setting:
    """The kind of a key that no check describes, such as a route, is its own name."""
    optional = [mark for each in get_args(field.annotation) for mark in getattr(each, "__metadata__", ())]
    checks = [mark.setting for mark in (*field.metadata, *optional) if isinstance(mark, Check)]
    setting = checks[0] if checks else Setting(key, None, "", key, lambda value, _: value)
    default = REQUIRED if field.is_required() else field.get_default(call_default_factory=True)
    help = field.description or setting.help
    return replace(setting, name=setting.name or key, key=key, default=default, help=help)


def _plain(key: Setting, value: Any) -> Any:
    if key.kind == "colour" and value is not None:
        return f"#{bytes(round(255 * part) for part in value).hex()}"
    if key.kind == "route":  # the player's: a guard's values are the world's
        return [stop.model_dump(exclude_unset=True) for stop in value]
    return value


def _kinds_in(table: type[Table], path: tuple[str, ...]) -> Iterator[Kind]:
    for key, field in table.model_fields.items():
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and get_origin(inner) is None and issubclass(inner, Table):
                yield Kind(key, (*path, key), inner, get_origin(field.annotation) is list)


KINDS = {kind.noun: kind for kind in (*_kinds_in(SceneSpec, ()), *_kinds_in(LevelSpec, ("level",)))}
KINDS |= {
    "shard": Kind("shard", ("heist", "shards"), PlaceSpec, is_repeated=True),
    "heist": replace(KINDS["heist"], only=tuple(key for key in HeistSpec.model_fields if key != "shards")),
    "level": replace(KINDS["level"], only=("ambient_light", "colour")),  # the rest say how files are read
    "scene": Kind("scene", (), SceneSpec, only=("title", "seed", "tick_rate", "friends")),
}
del KINDS["defaults"]  # saving works it out from the guards, and so too what a crowd's members share
KINDS = {
    noun: KINDS[noun]
    for noun in (*_FIRST_KINDS, *sorted(KINDS, key=lambda noun: not KINDS[noun].has_place))
    if KINDS[noun].has_place or not KINDS[noun].is_repeated  # so no crowds, models or lists of triangles
}
SHARED_KEYS = [key for key in KINDS["guard"].keys if key in CrowdSpec.model_fields]  # that guards may share


def usual_guard(spec: SceneSpec | None) -> Values:
    """The values of a guard whose table gives none, in a scene or with none."""
    defaults = spec.defaults if spec else DefaultsSpec()
    given = {key: getattr(defaults, key) for key in defaults.model_fields_set}
    usual = KINDS["guard"].defaults | {"route_mode": "loop", "team": GUARDS}
    return usual | given | {"brain": brain_named(defaults.brain)}


def with_references(changes: Changes, item: Item, values: Values | None) -> Assignments:
    """A change, and those that must go with it: the heist names a door, which needs a lock and a shard."""
    step, heist = {item: values}, next(iter(changes.items("heist")), None)
    if heist is None or item.kind not in ("heist", "door", "shard"):
        return step
    vault = (values or {}).get("door") if item is heist else (changes.values(heist) or {})["door"]
    doors = [
        door for door in changes.items("door") if vault and (changes.values(door) or {})["name"] == vault
    ]
    if item is heist:
        return step | {door: {"locked": True, "is_open": False} for door in doors}
    if item in doors and (values is None or "name" in values):
        return step | {heist: {"door": values and values["name"]}}
    is_last_shard = values is None and changes.items("shard") == [item]
    return step | {heist: {"door": None}} if doors and is_last_shard else step


class SceneItems(NamedTuple):
    """The item that each table of a scene's text stands for, in the text's order."""

    tables: dict[str, list[Item]]
    crowds: list[list[Item]]

    @classmethod
    def of(cls, spec: SceneSpec) -> "SceneItems":
        tables = {noun: [Item(noun) for _ in kind.tables_in(spec)] for noun, kind in KINDS.items()}
        return cls(tables, [[Item("guard") for _ in crowd.members] for crowd in spec.crowd])

    def all(self, noun: str) -> list[Item]:
        """With the crowds' members, for guards."""
        return self.tables[noun] + [item for crowd in self.crowds for item in crowd if noun == "guard"]

    def without_tables(self, changes: Changes) -> list[Change]:
        """The changes to guards and cameras that a game's own code added, which no scene can hold."""
        known = {item for noun in WATCHERS for item in self.all(noun)}
        return [c for c in changes if c.before and c.item.kind in WATCHERS and c.item not in known]

    def give_to(self, changes: Changes, spec: SceneSpec) -> None:
        """For a world that was built from the scene. A game may have added and removed things since."""
        changes.describe(self._keys_and_values(spec))

    def _keys_and_values(self, spec: SceneSpec) -> Iterator[tuple[Item, Key | None, Values | None]]:
        parts = (table for key in PART_TABLES for table in getattr(spec.level, key))
        built = (table for table in parts if getattr(table, "movable", True))
        part_keys = {id(table): key for key, table in enumerate(built)}  # a level numbers them as they come
        for noun, kind in KINDS.items():
            if noun in WATCHERS:
                names = zip(self.all(noun), names_of(spec, noun), strict=False)
                yield from ((item, name, None) for item, name in names)
            else:
                tables = zip(self.tables[noun], kind.tables_in(spec), strict=True)
                yield from ((item, part_keys.get(id(table)), kind.values_of(table)) for item, table in tables)
