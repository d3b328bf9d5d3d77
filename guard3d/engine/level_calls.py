"""The calls of `Guards` that add things other than people, and that ask about the level and the world."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from guard3d.engine.bindings import Bindings
from guard3d.engine.handles import CameraHandle, ClueHandle, Handle, part_adder
from guard3d.engine.host import Host
from guard3d.engine.marker_nodes import CameraNode, ClueNode
from guard3d.engine.part_nodes import CrateNode, DoorNode
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.level.part import PARTS
from guard3d.navigation.navmesh import NavMesh
from guard3d.world.cameras import CameraConfig
from guard3d.world.world import World


class GamePath(NamedTuple):
    """A navmesh's `Path`, in the engine's own vectors."""

    status: str
    points: list[Any]
    length: float


def _forwarded(member: Any, owner: Callable[[World], Any] = lambda world: world) -> Any:
    """A method or property of the world, or of its level, with every point and handle converted."""
    if isinstance(member, property):
        return property(lambda self: self._bindings.outward(member.__get__(owner(self._bindings.world))))

    @wraps(member)
    def call(self: Any, *arguments: Any, **named: Any) -> Any:
        return self._bindings.call(member.__get__(owner(self._bindings.world)), *arguments, **named)

    return call


def _level(world: World) -> Level:
    return world.level


class LevelCalls:
    _host: Host
    _bindings: Bindings
    _free: Callable[[Any, str], Any]

    def add_door(
        self,
        node: Any,
        /,
        locked: bool = False,
        on_open: Callable[[], object] | None = None,
        on_close: Callable[[], object] | None = None,
        *,
        swing: float | None = None,
        **fields: Any,
    ) -> DoorNode:
        """Make a node a door. It must be closed now. `fields` are any more of `level.add_door`'s.

        When a guard or `door.open()` opens it, `on_open` moves the node away. With none, it slides aside,
        or turns on its hinge by `swing` degrees.
        """
        door = DoorNode(self._host, self._free(node, "a door"), on_open, on_close, swing)
        box = door._closed_box
        with self._host.wording():
            core = self._bindings.world.level.add_door(box.low, box.high, box.yaw, locked=locked, **fields)
        return self._bindings.follow(door, core)

    def add_crate(self, node: Any, /, material: str = "solid") -> CrateNode:
        """Follow a node that moves, as a box of "solid", "glass" or "foliage"."""
        crate = CrateNode(self._host, self._bindings.world.level, self._free(node, "a crate"), material)
        return self._bindings.follow(crate, None)

    def add_camera(
        self,
        place: Any,
        /,
        facing: Any = None,
        config: CameraConfig | None = None,
        name: str | None = None,
        *,
        head: Any = None,
        forward: Any = None,
        **fields: Any,
    ) -> CameraHandle:
        """A security camera at a point, or on a node that pans. `head` is the part of it that does.

        With no `facing`, it looks as the node does. `fields` are any more of `World.add_camera`'s.
        """
        bindings, options = self._bindings, {"config": config, "name": name, **fields}
        if not self._host.is_node(place):
            if head is not None or forward is not None:
                raise Guard3DError(f"head and forward are for a camera on {self._host.node_word}")
            return bindings.call(
                bindings.world.add_camera, place, *[facing] * (facing is not None), **options
            )
        camera = CameraNode(self._host, self._free(place, "a camera"), head, forward)
        facing = camera._own_facing() if facing is None else self._host.to_core(facing)
        with self._host.wording():
            return bindings.follow(camera, bindings.world.add_camera(camera._place(), facing, **options))

    def add_clue(self, place: Any, /, name: str = "clue", awareness: float = 0.5) -> ClueHandle:
        """Something for a guard to notice: at a point, or at the foot of a node wherever that goes."""
        bindings = self._bindings
        if not self._host.is_node(place):
            return bindings.call(bindings.world.add_clue, place, name, awareness)
        if (person := bindings.handle_of(self._host.as_node(place, "a clue"))) is not None:
            return self.add_clue(person.position, name, awareness)
        clue = ClueNode(self._host, self._free(place, "a clue"))
        return bindings.follow(clue, bindings.world.add_clue(clue._place(), name, awareness))

    # Each kind of part gets its method and its list at the foot of this file. These are for type checkers.
    add_lamp: Callable[..., Handle]
    add_link: Callable[..., Handle]
    add_area: Callable[..., Handle]
    add_zone: Callable[..., Handle]

    camera = _forwarded(World.camera)
    cameras = _forwarded(World.cameras)
    clues = _forwarded(World.clues)
    noises = _forwarded(World.noises)
    make_noise = _forwarded(World.make_noise)
    set_hostile = _forwarded(World.set_hostile)
    is_hostile = _forwarded(World.is_hostile)
    declare_event = _forwarded(World.declare_event)
    line_of_sight = _forwarded(Level.line_of_sight, _level)
    light_at = _forwarded(Level.light_at, _level)
    snap = _forwarded(NavMesh.snap, lambda world: world.level.navmesh)

    def emit(
        self, kind: str, guard: Any = None, position: Any = None, target: Any = None, **data: Any
    ) -> None:
        """Send an event of your own with those of the next tick. Its `data` arrives as it is given."""
        world = self._bindings.world
        self._bindings.call(lambda *about: world.emit(kind, *about, **data), guard, position, target)

    def find_path(self, start: Any, goal: Any) -> GamePath:
        path = self._bindings.call(self._bindings.world.level.navmesh.find_path, start, goal)
        return GamePath(path.status, self._host.from_core(path.points), path.length)

    def rebake(self) -> None:
        """Read the level's nodes again, after some have been moved or added. Guards carry on."""
        self._bindings.level_nodes.read()
        self._bindings.settle()

    def triangles(self) -> Any:
        """All that blocks sight now, as an (n, 3, 3) array: to check what was read from the game."""
        self._bindings.settle()
        vertices, triangles = self._bindings.world.level.sight_mesh()
        return self._host.axes.from_core(vertices)[triangles]


for _kind in PARTS.values():
    setattr(LevelCalls, _kind.plural, _forwarded(getattr(Level, _kind.plural), _level))
    if not hasattr(LevelCalls, f"add_{_kind.noun}"):
        setattr(LevelCalls, f"add_{_kind.noun}", part_adder(_kind))
