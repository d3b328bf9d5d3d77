"""The guards and targets of a game, each kept in step with its node, and the conversion of all that passes.

While its node is disabled, a guard is out of the world and a target is hidden. When its node is destroyed,
either is gone for good. Those with no node are left to the game.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
from panda3d.core import ClockObject, NodePath

from guard3d.engine.guard_node import GuardNode, Respawn, headings
from guard3d.engine.handles import GuardHandle, Handle, NodeTargetHandle, TargetHandle, part_handle_type
from guard3d.engine.host import Host
from guard3d.engine.level_nodes import LevelNodes
from guard3d.engine.target_node import TargetNode
from guard3d.errors import Guard3DError
from guard3d.frame.frame import Frame
from guard3d.level.part import Part
from guard3d.sense.sighting import Sighting
from guard3d.world.edits import AddGuard
from guard3d.world.events import Event
from guard3d.world.guard import Guard
from guard3d.world.route import Waypoint
from guard3d.world.target import Target
from guard3d.world.world import World


class Bindings:
    def __init__(self, host: Host, level_nodes: LevelNodes, world: World) -> None:
        self.host, self.level_nodes, self.world = host, level_nodes, world
        self.guards: dict[str, GuardHandle] = {}  # by name; removed ones too, which a restore may bring back
        self.targets: dict[str, TargetHandle] = {}
        self._by_node: WeakValueDictionary[int, Handle] = WeakValueDictionary()
        self._unplaced: list[Guard] = []  # added while their own models were still in the level
        self._listed: tuple[Guard, ...] | None = None
        self._posed: dict[int, GuardNode] = {}  # by row in the world

    # Conversion

    def call(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        """Call the core with the game's values, and give the game its answer."""
        arguments, named = tuple(map(self.inward, arguments)), {k: self.inward(v) for k, v in named.items()}
        with self.host.wording():
            return self.outward(function(*arguments, **named))

    def read(self, core: Any, name: str) -> Any:
        if self.level_nodes.is_stale and isinstance(getattr(core, name), np.ndarray):
            self.settle()
        return self.outward(getattr(core, name))

    def inward(self, value: Any) -> Any:
        converted = value._current() if isinstance(value, Handle) else self.host.to_core(value)
        if converted is not value:  # a point is about to be put on the level
            self.settle()
        return converted

    def outward(self, value: Any) -> Any:
        match value:
            case None | str() | int() | float():
                return value
            case Guard():
                return self.guard_handle(value)
            case Target():
                return self.target_handle(value)
            case Part():
                return part_handle_type(cast(Any, type(value)))(self, value)
            case Event() | Sighting():
                return replace(value, **{f.name: self.outward(getattr(value, f.name)) for f in fields(value)})
            case np.ndarray() | Waypoint() | tuple((float(), float(), float())):
                return self.host.from_core(value)
            case tuple() | list():
                return getattr(value, "_make", type(value))(map(self.outward, value))
        return value

    def guard_handle(self, guard: Guard) -> GuardHandle:
        if guard.name not in self.guards:
            self.guards[guard.name] = GuardHandle(self, guard)
        elif not guard.removed:
            self.guards[guard.name]._core = guard
        return self.guards[guard.name]

    def target_handle(self, target: Target) -> TargetHandle:
        handle = self.targets.get(target.name)
        if handle is None or handle._core is not target:
            handle = TargetHandle(self, target)
            if not target.removed:
                self.targets[target.name] = handle
        return handle

    def handle_of(self, node: NodePath) -> Handle | None:
        handle = self._by_node.get(self.host.as_node(node, "the node", may_be_loose=True).node().this)
        if handle is None or handle.node != node:
            return None
        return handle if not handle.removed or getattr(handle._body, "respawn", None) else None

    # Joining

    def check_is_free(self, node: NodePath) -> None:
        if (handle := self.handle_of(node)) is not None:
            raise Guard3DError(f"that node is already {handle!r}")

    def add_guard(self, body: GuardNode, route: Any, name: Any, **options: Any) -> GuardHandle:
        if (
            isinstance(name, str)
            and name in self.guards
            and getattr(self.guards[name]._body, "respawn", None)
        ):
            raise Guard3DError(f"there is already a guard called {name!r}")
        with self.host.wording():
            guard = self.world.add_guard(route, name=name, **options)
        handle = self.guards[guard.name] = GuardHandle(self, guard)
        self.attach(handle, body)
        if self.level_nodes.is_stale:
            self._unplaced.append(guard)
        return handle

    def attach(self, handle: GuardHandle, body: GuardNode) -> None:
        handle._body, self._listed = body, None
        self._bind(handle)
        x, y, z = self.host.axes.from_core(handle._core.position).tolist()
        body.stand(x, y, z, float(headings(handle._core.facing)))

    def add_target(self, body: TargetNode, name: Any) -> TargetHandle:
        """A target of that name that has no node is taken over."""
        free = (
            each for each in self.world.targets if each.name == name and self.target_handle(each).node is None
        )
        target = next(free, None) or body.add_to(self.world, name)
        handle = self.targets[target.name] = NodeTargetHandle(self, target, body)
        self._bind(handle)
        return handle

    def _bind(self, handle: Handle) -> None:
        node: NodePath = handle.node
        if not node.has_parent():
            node.reparent_to(self.host.root)
        if (former := self._by_node.get(node.node().this)) is not None and former.node == node:
            self._forget(former)  # or a restore could give the node two guards
        self._by_node[node.node().this] = handle
        self.level_nodes.leave_out(node)

    def _forget(self, handle: Handle) -> None:
        named = self.guards if isinstance(handle, GuardHandle) else self.targets
        if named.get(handle.name) is handle:
            del named[handle.name]

    def settle(self) -> None:
        """Rebake, if the level holds something that has gone or has become a character."""
        if self.level_nodes.is_stale:
            self.level_nodes.rebake()
            unplaced, self._unplaced = self._unplaced, []
            for guard in unplaced:
                if not guard.removed and self.level_nodes.has_floor:
                    guard.position = guard.route[0].position

    # Each frame

    @property
    def node_targets(self) -> list[NodeTargetHandle]:
        return [handle for handle in self.targets.values() if isinstance(handle, NodeTargetHandle)]

    def follow_nodes(self, dt: float) -> None:
        """Take from the game what has become of each node."""
        holds = self.host.holds
        for guard in [
            g for g in self.guards.values() if g._body and holds(g._body.node) == bool(g._body.respawn)
        ]:
            self._spawn_or_despawn(guard)
        for target in self.node_targets:
            if not target._core.removed and target.node.is_empty():
                target._core.remove()
            elif not target._core.removed:
                target._body.follow(target._current(), dt)

    def before_tick(self) -> None:
        for target in self.node_targets:
            target._body.make_footstep(target._core)

    def after_tick(self) -> None:
        """Its "lost" events were the last to name the targets that have been destroyed."""
        for target in self.node_targets:
            if target.node.is_empty() and target._core.removed:
                self._forget(target)

    def pose(self, frame: Frame, seconds: float) -> None:
        """Stand and animate every guard's node."""
        if (guards := self.world.guards) is not self._listed:
            bodies = {row: self.guards[g.name]._body for row, g in enumerate(guards) if g.name in self.guards}
            posed = {row: body for row, body in bodies.items() if body is not None}
            for gone in set(self._posed.values()).difference(posed.values()):
                gone.release()
            self._listed, self._posed = guards, posed
        if not self._posed:
            return
        column, real_dt = frame.guards.column, ClockObject.get_global_clock().dt
        pace = seconds / real_dt if real_dt > 0 else 0.0  # clips play by the real clock
        poses = np.column_stack([self.host.axes.from_core(column("position")), headings(column("facing"))])
        rows = zip(frame.states, column("speed").tolist(), column("attack_progress").tolist(), strict=True)
        gaits, poses, setups = list(rows), poses.tolist(), frame.guards.table.setups
        for row, body in self._posed.items():
            if not body.node.is_empty():
                body.stand(*poses[row])
                if body.animator is not None:
                    body.animator.update(*gaits[row], setups[row].config, pace)

    def release_nodes(self) -> None:
        for body in self._posed.values():
            body.release()

    def _spawn_or_despawn(self, handle: GuardHandle) -> None:
        guard, body = handle._core, handle._body
        assert body is not None
        if body.respawn is not None:
            (adding, position), body.respawn = body.respawn, None
            adding.apply(self.world)
            handle._core = self.world.guard(adding.name)
            handle._core.position = self.world.level.navmesh.snap(position)
            return
        if not guard.removed:
            body.respawn = None if body.node.is_empty() else _respawn_of(guard)
            guard.remove()
        if body.node.is_empty():
            self._forget(handle)

    # Edits and restores, which add and remove guards behind the game's back

    def respawns(self, names: Iterable[str]) -> dict[str, Respawn]:
        """How to bring back each of these guards that has a node and is in the world now."""
        guards = (
            self.guards[name]._core for name in names if name in self.guards and self.guards[name]._body
        )
        return {guard.name: _respawn_of(guard) for guard in guards if not guard.removed}

    def relink(self, respawns: dict[str, Respawn]) -> None:
        """Disable the nodes of guards that the world has lost, and enable those of guards that are back."""
        in_world = {guard.name: guard for guard in self.world.guards}
        for name, handle in self.guards.items():
            handle._core = in_world.get(name, handle._core)
            if (body := handle._body) is not None and (name in in_world or name in respawns):
                body.respawn = None if name in in_world else respawns[name]
                if not body.node.is_empty() and body.node.is_stashed() == (name in in_world):
                    self.host.set_enabled(body.node, name in in_world)


def _respawn_of(guard: Guard) -> Respawn:
    return AddGuard.like(guard), guard.position
