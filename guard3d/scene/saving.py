"""Writing changes back into a scene's text: the changed values, and nothing else."""

from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple, TypeVar

import tomlkit
from tomlkit.items import AoT

from guard3d.decide.brain import Brain
from guard3d.scene.geometry import model_tables
from guard3d.scene.items import KINDS, SHARED_KEYS, Kind, SceneItems, usual_guard
from guard3d.scene.overlay import Origin
from guard3d.scene.rewriting import SceneText, TablePath, inline_table
from guard3d.scene.scene import Scene
from guard3d.scene.spec import CrowdSpec, SceneSpec
from guard3d.scene.things import NAMED
from guard3d.settings import REQUIRED
from guard3d.world.changes import Change, Changes, Item
from guard3d.world.items import Values
from guard3d.world.route import Waypoint

Owner = TypeVar("Owner")  # what a table stands for: an item, or a crowd's members
_LONGEST_LIST_LINE = 100  # characters; a longer list gets a line for each point


class Written(NamedTuple):
    text: str
    items: SceneItems
    left_out: list[Change]  # to guards and cameras that a game's own code added, which have no table


class _Entry(NamedTuple):
    """What is to become of one table."""

    changed: Values | None  # by the file's keys; None if it is to go
    whole: Callable[[], Values]  # all that a new table for it would need


def write_changes(text: str, scene: Scene, items: SceneItems, changes: Changes) -> Written:
    """The scene's text with the changes in it. `scene` and `items` describe the text as it is given."""
    writer = _Writer(SceneText(text), scene, changes)
    crowds = writer.write_shared_values(items)
    tables = {
        noun: (writer.write_shards if noun == "shard" else writer.write_kind)(kind, items.tables[noun])
        for noun, kind in KINDS.items()
    }
    return Written(str(writer.text), SceneItems(tables, crowds), list(writer.unwritten.values()))


def with_meshes(text: str, spec: SceneSpec, paths: Sequence[str]) -> str:
    """The scene's text with other paths for its model files, given in the order of `model_tables`."""
    scene, has_mesh = SceneText(text), spec.level.mesh is not None
    for index, (table, path) in enumerate(zip(model_tables(spec.level), paths, strict=True)):
        if path != table.mesh:
            where = scene.table(("level",)) if table is spec.level else None
            (where or scene.table(("level", "model"), index - has_mesh))["mesh"] = path
    return str(scene)


class _Writer:
    def __init__(self, text: SceneText, scene: Scene, changes: Changes) -> None:
        self.text, self._spec, self._origins, self._changes = text, scene.spec, scene.origins, changes
        self.unwritten = {change.item: change for change in changes}
        self._inherited = usual_guard(scene.spec)
        self._new_defaults: Values = {}

    def write_shared_values(self, items: SceneItems) -> list[list[Item]]:
        """Write [defaults] and the [[crowd]] tables, and return the members that each crowd still has.

        A value that every guard now has goes in [defaults], if several guards took theirs from there.
        """
        spec, owners = self._spec, [[item] for item in items.tables["guard"]] + items.crowds
        inheriting = Counter(
            key
            for table, guards in zip((*spec.guard, *spec.crowd), owners, strict=True)
            for guard in guards
            for key in self._changed(guard).keys() - table.model_fields_set
        )
        everyone = self._common_values(items.all("guard") + self._added("guard"))
        self._new_defaults = {key: value for key, value in everyone.items() if inheriting[key] > 1}
        self._update(("defaults",), 0, self._new_defaults)
        self._inherited |= self._new_defaults
        crowds = [list(members) for members in items.crowds]
        entries = dict(enumerate(map(self._crowd_entry, spec.crowd, crowds)))
        return self._write_tables(("crowd",), True, crowds, entries, [])

    def write_kind(self, kind: Kind, items: list[Item]) -> list[Item]:
        """Returns the items that the text then has."""
        entries = {}
        for place, item in enumerate(items):
            if (change := self.unwritten.pop(item, None)) is not None:
                changed = change.after and {kind.keys[name].key: v for name, v in change.values.items()}
                if changed and kind.noun == "guard":
                    changed = self._not_inherited(changed, self._spec.guard[place])
                entries[place] = _Entry(changed, partial(self._whole, kind, change))
        added = [(item, self._whole(kind, self.unwritten.pop(item))) for item in self._added(kind.noun)]
        return self._write_tables(kind.path, kind.is_repeated, items, entries, added)

    def write_shards(self, kind: Kind, items: list[Item]) -> list[Item]:
        """They are no tables, but points in one list."""
        items = items + self._added(kind.noun)
        changes = {n: self.unwritten.pop(item) for n, item in enumerate(items) if item in self.unwritten}
        if changes:
            if "shards" not in (self.text.table(("heist",)) or ()):  # a model's are written out
                self._update(("heist",), 0, {"shards": self._spec.heist.shards if self._spec.heist else []})
            points = self.text.table(("heist",))["shards"]
            for place, (_, before, after) in changes.items():
                if after is not None and before is None:
                    points.append(_as_toml(after["position"]))
                elif after is not None:
                    points[place] = _as_toml(after["position"])
            for place in reversed([place for place, change in changes.items() if change.after is None]):
                del points[place], items[place]
            if len(written := points.as_string()) > _LONGEST_LIST_LINE and "\n" not in written:
                points.multiline(True)
        return items

    def _write_tables(
        self,
        path: TablePath,
        is_repeated: bool,
        owners: list[Owner],
        entries: dict[int, _Entry],
        added: list[tuple[Owner, Values]],
    ) -> list[Owner]:
        """Change, remove and add the tables with one heading, and return their owners in their new order.

        What a model has is overruled by a table of the same name, or else left out and written anew.
        """
        heading, moved = ".".join(path), {}
        origins = self._origins.get(heading) or [Origin(None, True)] * len(owners)
        for place, (changed, whole) in sorted(entries.items(), reverse=True):
            node, is_in_file = origins[place]
            is_overruled = heading in NAMED and changed and "name" not in changed
            is_overruled = is_overruled and None not in (changed or {}).values()
            if changed == {}:
                continue
            if changed is not None and (node is None or not is_repeated or (is_overruled and is_in_file)):
                self._update(path, place, changed)
            elif changed is not None and is_overruled:
                moved[place] = {"name": whole()["name"]} | changed
            else:
                moved[place] = {} if changed is None else whole()
                if is_in_file:
                    self.text.remove_table(path, place)
                if node is not None:
                    left_out = (self.text.table(("level",)) or {}).get("leave_out", [])
                    self._update(("level",), 0, {"leave_out": [*left_out, node]})
        added = [(owners[place], values) for place, values in sorted(moved.items()) if values] + added
        for _, values in added:
            self.text.add_table(path, _as_toml(self._with_sizes(path, values)), is_repeated)
        kept = [(owner, origins[n].is_in_file) for n, owner in enumerate(owners) if n not in moved]
        in_file = [owner for owner, is_in_file in kept if is_in_file] + [owner for owner, _ in added]
        return in_file + [owner for owner, is_in_file in kept if not is_in_file]

    def _crowd_entry(self, crowd: CrowdSpec, members: list[Item]) -> _Entry:
        """A member that differs from the rest is taken out, and gets a [[guard]] table unless it is gone."""
        common, left_out = self._common_values(members), {}
        for number, member in zip(crowd.members, members, strict=True):
            change = self.unwritten.pop(member, None)
            if change is not None and (change.after is None or change.values.keys() - common.keys()):
                left_out[member] = number
                if change.after is not None:
                    self.unwritten[member] = change._replace(before=None)
        members[:] = [member for member in members if member not in left_out]
        changed = self._not_inherited(common, crowd)
        if left_out:
            changed["leave_out"] = sorted([*crowd.leave_out, *left_out.values()])
        return _Entry(changed, lambda: {key: getattr(crowd, key) for key in crowd.model_fields_set} | changed)

    def _added(self, noun: str) -> list[Item]:
        return [item for item, change in self.unwritten.items() if item.kind == noun and not change.before]

    def _changed(self, item: Item) -> Values:
        change = self.unwritten.get(item)
        return change.values if change else {}

    def _whole(self, kind: Kind, change: Change) -> Values:
        values, usual = change.after or {}, self._inherited if kind.noun == "guard" else kind.defaults
        return {key.key: values[n] for n, key in kind.keys.items() if values[n] != usual.get(n, REQUIRED)}

    def _common_values(self, guards: list[Item]) -> Values:
        """The values that changed for some of these guards, and are now the same for all of them."""
        changed = {key for guard in guards for key in self._changed(guard)}
        keys, common = [key for key in SHARED_KEYS if key in changed], None
        for guard in guards if keys else ():
            values = (
                self.unwritten[guard].after if guard in self.unwritten else self._changes.values(guard, keys)
            )
            if values is not None:
                common = {key: values[key] for key in keys} if common is None else common
                if not (common := {key: value for key, value in common.items() if value == values[key]}):
                    break
        return common or {}

    def _not_inherited(self, values: Values, table: Any) -> Values:
        return {k: v for k, v in values.items() if k not in self._new_defaults or k in table.model_fields_set}

    def _with_sizes(self, path: TablePath, values: Values) -> Values:
        """No key can say that a guard has the level's size, and not the one in [defaults]. A number can."""
        keys = ("radius", "height") if path in (("guard",), ("crowd",)) else ()
        unsized = [key for key in keys if values.get(key, 0) is None and self._inherited[key]]
        return values | {key: getattr(self._spec.level.bake, f"agent_{key}") for key in unsized}

    def _update(self, path: TablePath, index: int, values: Values) -> None:
        """A value of None takes its key away."""
        if not (values := self._with_sizes(path, values)):
            return
        if (table := self.text.table(path, index)) is None:
            is_first_heist = path == ("heist",) and self._spec.heist is None  # which had no alert meter
            self.text.add_table(path, _as_toml(({"alert": False} if is_first_heist else {}) | values))
            return
        for key, value in values.items():
            if key == "route" and isinstance(table.get(key), list):  # not the name of a line in a Tiled map
                written = [Waypoint(**vars(point)) for point in self._spec.guard[index].route]
                _patch_route(table[key], written, value)
            elif value is not None:
                table[key] = _as_toml(value)
            elif key in table:
                del table[key]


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
                items.insert(place, _as_toml(vars(new)) if isinstance(items, AoT) else _point_item(vars(new)))
            elif isinstance(items[place], dict):
                _patch_waypoint(items[place], _as_toml(vars(old)), _as_toml(vars(new)))
            else:
                items[place] = _point_item(vars(new))
            place += 1


def _patch_waypoint(table: Any, old: Values, new: Values) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    table.update({key: value for key, value in new.items() if value != old.get(key)})


def _point_item(point: Values) -> Any:
    """A waypoint, or a stop on the player's route."""
    keys = _as_toml(point)
    return inline_table(keys) if len(keys) > 1 else keys["position"]


def _as_toml(value: Any) -> Any:
    """Points as lists, and whole numbers with no ".0", as people write them."""
    match value:
        case dict():
            return {key: _as_toml(each) for key, each in value.items() if each is not None}
        case [Waypoint() | dict(), *_]:
            route = tomlkit.array()
            route.extend(_point_item(point if isinstance(point, dict) else vars(point)) for point in value)
            return route.multiline(len(route.as_string()) > _LONGEST_LIST_LINE)
        case tuple() | list():
            return list(map(_as_toml, value))
        case Brain():
            return value.name
    return int(value) if isinstance(value, float) and value.is_integer() else value
