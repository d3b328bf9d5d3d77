"""A scene's things as a game is told of them, so that it can make an entity for each."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

import numpy as np

from guard3d.geometry.shapes import Box
from guard3d.level.part import PARTS
from guard3d.scene.geometry import Piece
from guard3d.scene.scene import Scene
from guard3d.scene.things import NAMED, TABLES, Thing
from guard3d.world.world import World

_PART_KINDS = {"box": "crate", "door": "door", "lamp": "lamp", "zone": "zone", "area": "area", "link": "link"}
_PROPS = ("locker", "disguise", "alarm")


@dataclass
class EntitySpec:
    """What `make` is given. Its points are in the engine's own axes."""

    kind: str  # "guard", "camera", "door", "crate", "lamp", "player", "goal", "scenery" and so on
    name: str
    position: Any  # of its feet or its lens; for a box, the middle
    handle: Any = None  # the guard, camera, clue or part, if the world holds it
    node: str | None = None  # its whole name in the model that it came from
    properties: dict[str, Any] = field(default_factory=dict)  # that node's, the game's own among them
    size: Any = None  # of a box, before it is turned by `heading`
    heading: float = 0.0
    triangles: Any = None  # of scenery: three corners for each, wound as the engine draws them
    colour: tuple[float, float, float] | None = None
    material: str | None = None


Make = Callable[[EntitySpec], Any]
Key = tuple[str, str]  # a thing's kind and name, by which it keeps its entity from one reload to the next


@dataclass(frozen=True)
class Entry:
    """One thing as it is now, in guard3d's axes."""

    key: Key
    position: Any
    core: Any = None
    box: Box | None = None
    piece: Piece | None = None


def tagged_things(scene: Scene) -> dict[tuple[str, Any], Thing]:
    """What a scene's models gave it: by kind and name, or else by kind and place."""
    kinds = {table: role for role, table in TABLES.items()}
    found = {}
    for thing in scene.geometry.things:
        keys = thing.keys
        place = (
            keys.get("position")
            or keys.get("start")
            or ("low" in keys and np.add(keys["low"], keys["high"]) / 2)
        )
        if thing.table in NAMED:
            found[kinds[thing.table], keys["name"]] = thing
        elif place is not False:
            found[kinds[thing.table], rounded(place)] = thing
    return found


def rounded(point: Any) -> tuple[float, ...]:
    return tuple(np.round(point, 3).tolist())


def entries_of(scene: Scene, world: World, owned: Container[tuple[str, Any]]) -> Iterator[Entry]:
    """`owned` has the kind and the name or key of what came from the scene or the inspector."""
    for piece in scene.pieces():
        checksum = crc32(piece.mesh.vertices.tobytes() + repr(piece[1:]).encode())
        yield Entry(("scenery", f"{checksum:08x}"), (0.0, 0.0, 0.0), piece=piece)
    for noun, kind in _PART_KINDS.items():
        for key, spec in world.level.specs_of(PARTS[noun]).items():
            if (noun, key) in owned:
                box, name = getattr(spec, "box", None), getattr(spec, "name", None) or f"{kind} #{key}"
                place = box.centre if box else getattr(spec, "position", None) or spec.start
                yield Entry((kind, name), place, world.level.part(PARTS[noun], key), box)
    places = {noun: [table.position for table in getattr(scene.spec, noun)] for noun in _PROPS}
    places |= {"shard": scene.objectives.shards, "goal": [goal.position] if (goal := scene.spec.goal) else []}
    for kind, points in places.items():
        yield from (Entry((kind, f"{kind} #{number}"), point) for number, point in enumerate(points, 1))
    for number, clue in enumerate((clue for clue in world.clues if ("clue", clue) in owned), 1):
        yield Entry(("clue", f"{clue.name} #{number}"), clue.position, clue)
    watchers: Any
    for kind, watchers in ("camera", world.cameras), ("guard", world.guards):
        yield from (
            Entry((kind, each.name), each.position, each) for each in watchers if (kind, each.name) in owned
        )
