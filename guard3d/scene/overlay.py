"""A scene file's tables laid over the things of its models: it adds to them, overrules them or drops them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, get_args

from guard3d.checks import unknown
from guard3d.errors import Guard3DError
from guard3d.scene.parsing import Tables, blaming, validated
from guard3d.scene.properties import as_keys, kinds_of
from guard3d.scene.spec import SceneSpec, StopSpec, WaypointSpec
from guard3d.scene.things import NAMED, SCENE, Thing
from guard3d.scene.values import Table

_SINGLE = ("player", "goal")
# Where each of a model's own properties goes. None stands for every key of that table.
_SCENE_KEYS = {
    "": ("title", "seed", "tick_rate", "friends"),
    "level": ("ambient_light", "check_floor", "colour"),
    "level.bake": None,
    "defaults": None,
    "heist": None,
}


class Origin(NamedTuple):
    """Where one entry of a table comes from. With both, the file's keys overrule the node's."""

    node: str | None  # as `leave_out` would name it
    is_in_file: bool


Origins = dict[str, list[Origin]]  # by a table's heading, such as "level.door", in the order of its entries


def overlay(own: Tables, things: Sequence[Thing], left_out: Sequence[str]) -> tuple[Tables, Origins]:
    """The tables of the whole scene. In each list the file's entries come first, in their own order."""
    nodes = dict.fromkeys(thing.node for thing in things if thing.table != SCENE)
    for name in left_out:
        if name not in nodes:
            error = unknown("node", name, list(nodes)) if nodes else f"no model here has a node {name!r}"
            raise Guard3DError(f"level.leave_out: {error}")
    tables: Tables = {}
    entries: dict[str, list[tuple[str, Tables]]] = defaultdict(list)
    dropped = set(left_out)
    for thing in things:
        if thing.table == SCENE:
            with blaming("the model's own properties"):
                tables = _merged(tables, _scene_tables(thing))
        elif thing.node not in dropped:
            entries[thing.table].append((thing.node, _keys(thing, _table_at(thing.table))))
    origins: Origins = {}
    if shards := entries.pop("heist", None):
        origins["heist.shards"] = [Origin(node, False) for node, _ in shards]
        places = [keys.pop("position") for _, keys in shards]
        shared = {key: value for _, keys in shards for key, value in keys.items()}
        tables = _merged(tables, {"heist": shared | {"shards": places}})
        if _at(own, "heist.shards") is not None:
            del origins["heist.shards"]
    for heading in _SINGLE:
        if found := entries.pop(heading, None):
            if len(found) > 1:
                raise Guard3DError(
                    f"nodes {found[0][0]!r} and {found[1][0]!r} are both the {heading}: keep one"
                )
            tables[heading], origins[heading] = found[0][1], [Origin(found[0][0], heading in own)]
    tables = _merged(tables, own)
    for heading, found in entries.items():
        if isinstance(written := _at(own, heading, []), list):  # or it is refused later
            joined, origins[heading] = _joined(heading, written, found)
            tables = _merged(tables, _nested(heading, joined))
    return tables, origins


@contextmanager
def blaming_nodes(things: Sequence[Thing], left_out: Sequence[str]) -> Iterator[None]:
    """If the whole scene is refused, look for a node that is at fault, so that the complaint names it."""
    try:
        yield
    except Guard3DError:
        for thing in things:
            if thing.table != SCENE and thing.node not in left_out:
                _keys(thing, _table_at(thing.table), is_checked=True)
        raise


def _joined(
    heading: str, written: list[Any], found: list[tuple[str, Tables]]
) -> tuple[list[Any], list[Origin]]:
    named = {keys["name"]: (node, keys) for node, keys in found} if heading in NAMED else {}
    entries, origins = [], []
    for entry in written:
        name = entry.get("name") if isinstance(entry, dict) else None
        node, keys = named.get(name, (None, {})) if isinstance(name, str) else (None, {})
        is_whole = isinstance(entry, dict) and entry.keys() & {"route", "position", "low"}
        if named and isinstance(name, str) and node is None and not is_whole:
            raise Guard3DError(f"{heading}: {unknown('name', name, named)}")
        entries.append(entry if node is None else keys | entry)
        origins.append(Origin(node, True))
    overruled = {origin.node for origin in origins}
    rest = [(node, keys) for node, keys in found if node not in overruled]
    return entries + [keys for _, keys in rest], origins + [Origin(node, False) for node, _ in rest]


def _keys(thing: Thing, table: type[Table], is_checked: bool = False) -> Tables:
    with blaming(f"node {thing.node!r}"):
        keys = dict(thing.keys)
        if thing.stops:
            keys["route"] = [
                _keys(stop, StopSpec if thing.table == "player" else WaypointSpec, is_checked)
                for stop in thing.stops
            ]
        if thing.table == "level.link" and "end" not in keys | thing.properties:
            raise Guard3DError("a link needs a child at its other end")
        keys |= (given := as_keys(thing.properties, kinds_of(table), thing.is_tagged))
        if is_checked:
            validated(table, given if thing.table == "heist" else keys)
    return keys


def _scene_tables(thing: Thing) -> Tables:
    homes = {key: at for at, keys in _SCENE_KEYS.items() for key in keys or _table_at(at).model_fields}
    known = {key: kinds_of(_table_at(at))[key] for key, at in homes.items()}
    groups = [thing.properties.get(heading) for heading in ("level", "bake", "defaults", "heist")]
    flat = thing.properties | {k: v for group in groups if isinstance(group, dict) for k, v in group.items()}
    tables: Tables = {}
    for key, value in as_keys(flat, known, is_strict=False).items():
        tables = _merged(tables, _nested(f"{homes[key]}.{key}".lstrip("."), value))
    return tables


@cache
def _table_at(heading: str) -> Any:
    """The class of the table with this heading, or of its entries."""
    table: Any = SceneSpec
    for key in filter(None, heading.split(".")):
        kind = table.model_fields[key].annotation
        table = next(iter(get_args(kind)), kind)
    return table


def _at(tables: Any, heading: str, default: Any = None) -> Any:
    for key in heading.split("."):
        tables = tables.get(key, default) if isinstance(tables, dict) else default
    return tables


def _nested(heading: str, value: Any) -> Tables:
    key, _, rest = heading.partition(".")
    return {key: _nested(rest, value) if rest else value}


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}
