"""Guards, targets and the rest as a game holds them: the core's handles, in the engine's axes.

A handle gets each public attribute and method of the class that it wraps, with every point converted
on its way in and out. So whatever `Guard` or `Target` gains, a game has with no code here.
"""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from panda3d.core import NodePath

from guard3d.checks import as_flag, as_number, as_point
from guard3d.engine.guard_node import GuardNode
from guard3d.engine.physics_entity import entity_of, node_of
from guard3d.engine.target_node import TargetNode, as_size
from guard3d.level.part import Part, as_method
from guard3d.sense.sighting import Sighting
from guard3d.world.cameras import Camera
from guard3d.world.clues import Clue
from guard3d.world.guard import Guard
from guard3d.world.target import FASTEST, Target


class Converter(Protocol):
    world: Any
    markers: dict[Any, Any]

    def call(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any: ...
    def read(self, core: Any, name: str) -> Any: ...
    def handle_of(self, node: NodePath) -> "Handle | None": ...
    def settle(self) -> None: ...


class Handle:
    __slots__ = ("__weakref__", "_converter", "_core")

    def __init_subclass__(cls, wraps: type = object, but: tuple[str, ...] = ("world",)) -> None:
        for name in dir(wraps):
            if not (name.startswith("_") or name in but or hasattr(cls, name)):
                setattr(cls, name, _forwarded(name, getattr(wraps, name)))

    def __init__(self, converter: Converter, core: Any) -> None:
        self._converter, self._core = converter, core

    def __repr__(self) -> str:
        return repr(self._core)

    def _current(self) -> Any:
        """The core's handle, up to date with the game."""
        return self._core

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def _forwarded(name: str, member: Any) -> Any:
    def call(handle: Handle, *arguments: Any, **named: Any) -> Any:
        return handle._converter.call(getattr(handle._current(), name), *arguments, **named)

    def write(handle: Handle, value: Any) -> None:
        handle._converter.call(setattr, handle._core, name, value)

    if callable(member):
        return wraps(member)(call)
    return property(lambda handle: handle._converter.read(handle._core, name), write, doc=member.__doc__)


class ValueHandle(Handle):
    """Two to the same thing are equal."""

    __slots__ = ()
    node: Any = None
    entity: Any = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and self._core == other._core

    def __hash__(self) -> int:
        return hash(self._core)


class CameraHandle(ValueHandle, wraps=Camera):
    __slots__ = ()

    def look(self, target: Any, crouching: bool = False) -> Sighting:
        """Try the sight checks now, on a target, a guard, the node of either, or a point."""
        return _look(self, target, crouching)


class ClueHandle(ValueHandle, wraps=Clue):
    __slots__ = ()


def _look(watcher: Handle, target: Any, crouching: bool) -> Sighting:
    handle = watcher._converter.handle_of(node) if isinstance(node := node_of(target), NodePath) else None
    return watcher._converter.call(watcher._core.look, handle or target, crouching)


@cache
def part_handle_type(kind: Any) -> type[Handle]:
    """Boxes and meshes are left out, since they would be in guard3d's axes."""
    shapes = [each.name for each in kind.Spec.settings() if each.kind in ("box", "mesh")]
    return type(kind.__name__, (ValueHandle,), {"__slots__": ()}, wraps=kind, but=("spec", "Spec", *shapes))


def part_adder(kind: type[Part]) -> Any:
    """`level.add_NOUN` in the engine's axes, where a box is given by any two opposite corners."""

    def add(guards: Any, /, *arguments: Any, **named: Any) -> Handle:
        values = dict(signature(add).bind(guards, *arguments, **named).arguments)
        del values["self"]
        points = [each.name for each in kind.Spec.settings() if each.kind == "point"]
        for name in values.keys() & {*points, "corner", "opposite", "vertices"}:
            values[name] = guards._bindings.inward(values[name])
        if "corner" in values:
            corners = [as_point(values.pop(name), name) for name in ("corner", "opposite")]
            values["low"], values["high"] = np.sort(corners, axis=0)
        with guards._host.wording():
            return guards._bindings.outward(guards.world.level.add_part(kind.Spec.from_arguments(**values)))

    return as_method(add, kind, low="corner", high="opposite")


class GuardHandle(Handle, wraps=Guard, but=("world", "navmesh")):
    """A `Guard` in a game. `entity` and `node` are both the game's own object, or None if it has none."""

    __slots__ = ("_body",)

    def __init__(self, converter: Converter, core: Guard) -> None:
        super().__init__(converter, core)
        self._body: GuardNode | None = None

    @property
    def node(self) -> Any:
        return self._body and entity_of(self._body.node)

    entity = node

    @property
    def clip(self) -> str | None:
        """The animation that its Actor is in."""
        animator = self._body and self._body.animator
        return animator.clip.name if animator and animator.clip else None

    def look(self, target: Any, crouching: bool = False) -> Sighting:
        """Try the sight checks now, on a target, a guard, the node of either, or a point."""
        return _look(self, target, crouching)

    def remove(self) -> None:
        """It is no longer a guard. Its node stays where it is, and is the game's to move or destroy."""
        if self._body is None or self._body.respawn is None:
            self._core.remove()
        if self._body is not None:
            self._body.respawn = None
            self._body.release()


class TargetHandle(Handle, wraps=Target):
    """A `Target` with no node, which the game moves by setting `position`."""

    __slots__ = ()
    node: Any = None
    entity: Any = None


def _wish(name: str, check: Callable[[Any, str], Any], doc: str) -> Any:
    """An attribute of a target that its node decides, unless the game says otherwise."""

    def write(handle: "NodeTargetHandle", value: Any) -> None:
        setattr(handle._body.wishes, name, check(value, name))
        handle._current()

    return property(lambda handle: getattr(handle._current(), name), write, doc=doc)


class NodeTargetHandle(TargetHandle):
    """A `Target` that follows a node. `entity` and `node` are both the game's own object."""

    __slots__ = ("_body",)

    def __init__(self, converter: Converter, core: Target, body: TargetNode) -> None:
        super().__init__(converter, core)
        self._body = body

    node = entity = property(lambda self: entity_of(self._body.node))

    @property
    def position(self) -> Any:
        """Its feet. To move it, move its node."""
        return self._converter.read(self._current(), "position")

    enabled = _wish("enabled", as_flag, "False while its node is disabled, or while you say so.")
    head_height = _wish(
        "head_height", as_size, "Set it for a posture. None, or setting `crouching`, ends that."
    )
    radius = _wish("radius", as_size, "Its node's, unless you set it.")

    @property
    def crouching(self) -> bool:
        """While true, its head is at most 0.9 m up."""
        return self._core.crouching

    @crouching.setter
    def crouching(self, crouching: bool) -> None:
        self._core.crouching, self._body.wishes.head_height = crouching, None
        self._current()

    def move(self, displacement: Any) -> Any:
        """Take a step with its node, sliding along walls, closed doors and guards. Returns where it ends."""
        start, node, root = self.position, self._body.node, self._body._host.root
        end = self._converter.call(self._core.move, displacement)
        node.set_pos(root, node.get_pos(root) + (end - start))
        return end

    @property
    def footsteps(self) -> bool:
        """Whether moving makes noise."""
        return self._body.makes_footsteps

    @footsteps.setter
    def footsteps(self, footsteps: bool) -> None:
        self._body.makes_footsteps = as_flag(footsteps, "footsteps")

    @property
    def walk_speed(self) -> float:
        """The speed at which its steps have loudness 0.4."""
        return self._body.steps.walk_speed

    @walk_speed.setter
    def walk_speed(self, speed: float) -> None:
        self._body.steps.walk_speed = as_number(speed, "walk_speed", 0.01, FASTEST)

    @property
    def sprint_speed(self) -> float:
        """The speed at which its steps have loudness 1, and at which searchers take it to move."""
        return self._body.steps.sprint_speed

    @sprint_speed.setter
    def sprint_speed(self, speed: float) -> None:
        self._core.top_speed = self._body.steps.sprint_speed = as_number(speed, "sprint_speed", 0.01, FASTEST)

    def _current(self) -> Target:
        self._converter.settle()
        if not self._core.removed and not self._body.node.is_empty():
            self._body.move(self._core)
        return self._core
