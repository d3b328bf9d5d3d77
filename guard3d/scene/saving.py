"""Writing changed guards back into a scene's text: the changed values, and nothing else."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import AoT

from guard3d.config import GuardConfig
from guard3d.scene.rewriting import SceneText, inline_table
from guard3d.scene.spec import SceneSpec
from guard3d.scene.values import Table
from guard3d.world.changes import Change, values_of
from guard3d.world.edits import AddGuard
from guard3d.world.route import Waypoint
from guard3d.world.world import World

_CONFIG_KEYS = [setting.name for setting in GuardConfig.settings()]
_LONGEST_ROUTE_LINE = 100  # characters; a longer route gets a line for each waypoint


class GuardNames(NamedTuple):
    """The names of the guards that each [[guard]] and [[crowd]] table made."""

    guards: list[str]
    crowds: list[list[str]]

    @classmethod
    def of(cls, spec: SceneSpec, world: World) -> "GuardNames":
        """For a world just built, which holds the guards in the order of their tables, then the crowds."""
        names = (guard.name for guard in world.guards)
        guards = list(islice(names, len(spec.guard)))
        return cls(guards, [list(islice(names, crowd.count)) for crowd in spec.crowd])


class Written(NamedTuple):
    text: str
    made: GuardNames
    left_out: list[Change]  # to single members of a crowd, which have no table to hold them


def write_changes(
    text: str, spec: SceneSpec, made: GuardNames, changes: Sequence[Change], world: World
) -> Written:
    """The scene's text with the changes in it. `spec` and `made` describe the text as it is given."""
    scene = SceneText(text)
    values = {change.name: change.values for change in changes}
    shared = _new_defaults(spec, made, values, world)
    if shared and (defaults := scene.table("defaults")) is not None:
        defaults.update(_as_toml(shared))
    elif shared:
        scene.add_table("defaults", _as_toml(shared), before=("guard", "crowd"))

    by_name = {change.name: change for change in changes}
    for index, name in enumerate(made.guards):
        if own := _not_inherited(values.get(name, {}), shared, spec.guard[index]):
            _write_guard(scene.table("guard", index), own, by_name[name])

    left_out = []
    for index, names in enumerate(made.crowds):
        common = _common_values(names, values, world)
        if own := _not_inherited(common, shared, spec.crowd[index]):
            scene.table("crowd", index).update(_as_toml(own))
        members = [by_name[name] for name in names if name in by_name]
        left_out += [each for each in members if each.after is None or values[each.name].keys() - common]

    added = [change.after for change in changes if change.before is None and change.after is not None]
    for guard in added:
        scene.add_entry("guard", _new_table(guard, spec, shared))
    removed = {change.name for change in changes if change.after is None}
    for index, name in reversed(list(enumerate(made.guards))):
        if name in removed:
            scene.remove_entry("guard", index)
    guards = [name for name in made.guards if name not in removed] + [guard.name for guard in added]
    return Written(str(scene), GuardNames(guards, made.crowds), left_out)


def with_meshes(text: str, paths: dict[str, str]) -> str:
    """The scene's text with each model file's path replaced by the one given for it."""
    scene = SceneText(text)
    for level in scene.tables("level") if paths else ():
        for table in [level, *level.get("model", [])]:
            if "mesh" in table:
                table["mesh"] = paths[table["mesh"]]
    return str(scene)


def _new_defaults(spec: SceneSpec, made: GuardNames, values: dict[str, Any], world: World) -> dict[str, Any]:
    """A value that every guard now has goes in [defaults], if several guards took theirs from there."""
    tables: list[Table] = [*spec.guard, *spec.crowd]
    members = [[name] for name in made.guards] + made.crowds
    inheriting = Counter(
        key
        for table, names in zip(tables, members, strict=True)
        for name in names
        for key in values.get(name, {}).keys() - table.model_fields_set
    )
    everyone = _common_values([guard.name for guard in world.guards], values, world)
    return {key: value for key, value in everyone.items() if inheriting[key] > 1}


def _common_values(names: list[str], values: dict[str, Any], world: World) -> dict[str, Any]:
    """The settings that changed for some of these guards, and are now the same for all of them."""
    wanted = set(names)
    guards = [guard for guard in world.guards if guard.name in wanted]
    changed = {key for name in names for key in values.get(name, ())}
    now = {key: {getattr(guard, key) for guard in guards} for key in _CONFIG_KEYS if key in changed}
    return {key: found.pop() for key, found in now.items() if len(found) == 1}


def _not_inherited(values: dict[str, Any], shared: dict[str, Any], table: Table) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in shared or key in table.model_fields_set}


def _write_guard(table: Any, values: dict[str, Any], change: Change) -> None:
    for key, value in values.items():
        if key != "route":
            table[key] = _as_toml(value)
        elif isinstance(table[key], list) and change.before is not None:
            _patch_route(table[key], change.before.route, value)
        else:  # it was the name of a line in a Tiled map
            table[key] = _route_item(value)


def _new_table(guard: AddGuard, spec: SceneSpec, shared: dict[str, Any]) -> dict[str, Any]:
    config = GuardConfig(**spec.defaults.given(GuardConfig) | shared)
    inherited = values_of(AddGuard("", (), config, route_mode=spec.defaults.route_mode or "loop"))
    inherited |= {"brain": spec.defaults.brain or "classic", "facing": None}
    values = {"facing": guard.facing, "brain": guard.brain.name, **values_of(guard)}
    own = {key: value for key, value in values.items() if key != "route" and value != inherited[key]}
    return {"name": guard.name, "route": _route_item(guard.route), **_as_toml(own)}


def _patch_route(items: Any, before: Sequence[Waypoint], after: Sequence[Waypoint]) -> None:
    """Touch only the waypoints that differ, last first so that the places of the others hold."""
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for _, start, end, new_start, new_end in reversed([step for step in steps if step[0] != "equal"]):
        place = start
        for old, new in zip_longest(before[start:end], after[new_start:new_end]):
            if new is None:
                del items[place]
                continue
            if old is None:
                items.insert(place, _waypoint_keys(new) if isinstance(items, AoT) else _waypoint_item(new))
            elif isinstance(items[place], dict):
                _patch_waypoint(items[place], _waypoint_keys(old), _waypoint_keys(new))
            else:
                items[place] = _waypoint_item(new)
            place += 1


def _patch_waypoint(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    table.update({key: value for key, value in new.items() if value != old.get(key)})


def _route_item(route: Sequence[Waypoint]) -> Any:
    items = tomlkit.array()
    items.extend(map(_waypoint_item, route))
    return items.multiline(len(items.as_string()) > _LONGEST_ROUTE_LINE)


def _waypoint_item(waypoint: Waypoint) -> Any:
    keys = _waypoint_keys(waypoint)
    return inline_table(keys) if len(keys) > 1 else keys["position"]


def _waypoint_keys(waypoint: Waypoint) -> dict[str, Any]:
    return _as_toml({key: value for key, value in vars(waypoint).items() if value is not None})


def _as_toml(value: Any) -> Any:
    """Points as lists, and whole numbers with no ".0", as people write them."""
    if isinstance(value, dict):
        return {key: _as_toml(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_as_toml(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
