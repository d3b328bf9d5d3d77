"""The things that a designer has tagged in a model, each as the keys that its place and shape give it."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.formats import Model, Node
from guard3d.formats.roles import MARKERS, REGIONS, split_role
from guard3d.geometry.mesh import join
from guard3d.geometry.shapes import Box, upright_box_round

# The scene table that each role stands for.
TABLES = {
    **{role: role for role in ("guard", "crowd", "camera", "player", "goal")},
    **{role: role for role in ("clue", "locker", "disguise", "alarm")},
    **{role: f"level.{role}" for role in ("door", "zone", "area", "link", "lamp")},
    **{"crate": "level.box", "shard": "heist"},
}
NAMED = ("guard", "camera", "level.door", "level.box", "level.zone", "level.lamp")
SCENE = "scene"  # the table of a model's own properties

_FURNITURE = ("locker", "alarm")  # their meshes stay in the level
_BODY_REACH = 1.0  # metres; a guard's children that are all this near it are parts of its model
_LEAST_DEPTH, _FLAT_REGION_HEIGHT = 0.04, 2.0
_CUBE = Box((-1, -1, -1), (1, 1, 1)).mesh()  # an empty, as Blender draws it
_UNTURNED = (0, 0, 1)


@dataclass(frozen=True)
class Thing:
    """Plain data, since recordings hold it. Its properties are checked only when a scene takes it."""

    node: str  # its name in the model, with a number if an earlier one has that too
    table: str
    keys: dict[str, Any]
    properties: dict[str, Any]
    stops: list["Thing"] = field(default_factory=list)  # of its route
    is_tagged: bool = True  # or it may have been made with no thought of guards


def is_tagged(model: Model) -> bool:
    """Whether it was made to carry a scene. A mesh that is called "street-lamp" does not show that."""
    telling = (*MARKERS, "door", "crate")
    return any(node.role in telling or not node.surfaces for node in model.nodes if _is_a_thing(node))


def take_things(model: Model) -> tuple[Model, list[Thing]]:
    """The model's things, and the model without their meshes."""
    things = [Thing("", SCENE, {}, _plain(model.properties), is_tagged=False)] if model.properties else []
    taken: set[Node] = set()
    for node in model.nodes:
        if _is_a_thing(node):
            things.append(_thing(node))
            taken.update(() if node.role in _FURNITURE else _parts(node))
        elif node.light is not None and node.role != "lamp":
            owner = node.parent if node.parent and not node.parent.role and _is_an_exporters(node) else node
            things.append(_thing(replace(node, name=owner.name, role="lamp", properties=owner.properties)))
    return Model([node for node in model.nodes if node not in taken], model.properties), things


def with_unique_names(things: Sequence[Thing]) -> tuple[Thing, ...]:
    """Most formats let nodes share a name. Later ones get " 2", " 3" and so on."""
    counts: Counter[tuple[str, str]] = Counter()

    def unique(kind: str, name: str) -> str:
        counts[kind, name] += 1
        return name if counts[kind, name] == 1 else unique(kind, f"{name} {counts[kind, name]}")

    def renamed(thing: Thing) -> Thing:
        name = {"name": unique(thing.table, thing.keys["name"])} if thing.table in NAMED else {}
        return replace(thing, node=unique("", thing.node), keys=thing.keys | name)

    return tuple(map(renamed, things))


def _is_a_thing(node: Node) -> bool:
    return node.is_tagged and node.role in TABLES


def _is_an_exporters(node: Node) -> bool:
    """Whether a node only holds its parent's mesh, light or lens."""
    return not node.name or node.name.endswith("_Orientation")


def _parts(top: Node) -> Iterator[Node]:
    """A thing's own nodes, such as a door with its pane and its handle."""
    waiting = [top]
    while waiting:
        yield (node := waiting.pop())
        children = [child for child in node.children if not _is_a_thing(child)]
        waiting += [child for child in children if top.role not in REGIONS or _is_an_exporters(child)]


def _thing(node: Node) -> Thing:
    keys: dict[str, Any] = {}
    role, stops = str(node.role), []
    table, name = TABLES[role], split_role(node.name)[0].strip()
    if table in NAMED:
        keys["name"] = name if name[:1] not in ("", ".") else role + name
    if role in ("door", "crate", *REGIONS):
        keys |= _box_keys(node)
    elif role == "link":
        ends = [node, *_stops(node, 0)[:1]]
        keys |= dict(zip(("start", "end"), map(_place, ends), strict=False))
    elif role in ("guard", "player"):
        stops = [_stop(each, node) for each in _stops(node, _BODY_REACH)]
        keys |= {"position": _place(node)} if role == "player" else {"route": [_place(node)]}
        is_upright = abs(node.facing[1]) > 0.99  # a marker that was laid on its side
        if not is_upright and (role == "player" or len(stops) < 2 or _is_turned(node.facing, _UNTURNED)):
            keys["facing"] = _rounded(node.facing)
    elif role != "crowd":
        keys["position"] = _place(node)
    if role == "clue":
        keys["name"] = re.sub(r"\.\d+$", "", name) or role
    keys |= _lens_keys(node) if role == "camera" else _light_keys(node) if role == "lamp" else {}
    return Thing(node.name, table, keys, _plain(node.properties), stops, node.is_tagged)


def _stops(top: Node, body_reach: float) -> list[Node]:
    """Its children in natural order, less those that are parts of its model, such as a hat or a skeleton."""

    def named_children(node: Node) -> list[Node]:
        plain = (each for each in node.children if not (each.is_tagged or each.light or each.camera))
        return sorted((each for each in plain if not _is_an_exporters(each)), key=_natural_order)

    def any_is_far(nodes: Sequence[Node]) -> bool:
        return any(np.hypot(*np.subtract(_place(each), middle)[::2]) >= body_reach for each in nodes)

    middle, leaves, waiting = _place(top), [], named_children(top)[::-1]
    while waiting:
        if not (children := named_children(node := waiting.pop())):
            leaves.append(node)
        elif node.parent is not top or any_is_far(list(node.walk())):
            waiting += reversed(children)
    empties = [leaf for leaf in leaves if not len(_own_vertices(leaf))]
    return empties or (leaves if any_is_far(leaves) else [])


def _stop(node: Node, owner: Node) -> Thing:
    keys = {"position": _place(node)}
    is_turned = _is_turned(node.facing, _UNTURNED) and _is_turned(node.facing, owner.facing)
    if is_turned and owner.role == "guard" and abs(node.facing[1]) <= 0.99:
        keys["facing"] = _rounded(node.facing)
    return Thing(node.name, "route", keys, _plain(node.properties))


def _box_keys(node: Node) -> dict[str, Any]:
    surfaces = [surface for part in _parts(node) for surface in part.surfaces]
    surfaces = surfaces or [surface for part in node.walk() for surface in part.surfaces]
    cube = _CUBE._replace(vertices=_CUBE.vertices @ node.transform[:3, :3].T + node.position)
    box = upright_box_round(join(surface.mesh for surface in surfaces) if surfaces else cube)
    margin = np.maximum(_LEAST_DEPTH - np.array(box.size), 0) / 2
    low, high = box.low - margin, box.high + margin
    if node.role in REGIONS and margin[1]:
        high[1] += _FLAT_REGION_HEIGHT
    keys = {"low": _rounded(low), "high": _rounded(high), "yaw": round(box.yaw, 3) + 0.0}
    if node.role == "crate":
        kinds = {surface.kind for surface in surfaces}
        keys |= {"movable": True, "material": kinds.pop() if len(kinds) == 1 else "solid"}
    return keys


def _lens_keys(node: Node) -> dict[str, Any]:
    lens = next((each for each in node.walk() if each.camera is not None), node)
    angles = lens.camera._asdict() if lens.camera is not None else {}
    return {"facing": _rounded(lens.facing)} | {key: round(a, 2) for key, a in angles.items() if a}


def _light_keys(node: Node) -> dict[str, Any]:
    """Exporters disagree on the unit of a light's power, so only its range is used."""
    for bulb in node.walk():
        if (light := bulb.light) is not None:
            if not math.isfinite(light.intensity):
                raise Guard3DError(f"the light {bulb.name!r} is damaged: export the model again")
            reach = {"radius": round(light.range, 4)} if light.range else {}
            return {"position": _rounded(bulb.position), "on": light.intensity > 0} | reach
    return {}


def _place(node: Node) -> list[float]:
    """Its origin, unless that is nowhere near its mesh, as in an OBJ file."""
    if len(vertices := _own_vertices(node)):
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        if np.abs(np.clip(node.position, low, high) - node.position).max() > 0.1:
            x, y, z = (low + high) / 2
            return _rounded((x, y if node.role in ("camera", "lamp") else low[1], z))
    return _rounded(node.position)


def _own_vertices(node: Node) -> Floats:
    holders = [node, *filter(_is_an_exporters, node.children)]
    meshes = [surface.mesh for holder in holders for surface in holder.surfaces]
    return np.concatenate([np.empty((0, 3)), *(mesh.vertices[mesh.triangles.ravel()] for mesh in meshes)])


def _is_turned(facing: Any, other: Any) -> bool:
    return bool(np.dot(facing, other) < 0.9999)


def _natural_order(node: Node) -> list[Any]:
    """So "wp2" comes before "wp10"."""
    parts = re.split(r"([0-9]+)", node.name.casefold())
    return [float(part) if number % 2 else part for number, part in enumerate(parts)]


def _rounded(point: Any) -> list[float]:
    return [round(float(part), 4) + 0.0 for part in point]


def _plain(properties: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(properties, default=str), parse_constant=str) if properties else {}
