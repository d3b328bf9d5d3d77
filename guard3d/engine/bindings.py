"""The guards and targets of a game, each kept in step with its node, and the conversion of all that passes.

While its node is disabled, a guard is out of the world and a target is out of play. When its node is
destroyed, either is gone for good. Those with no node are left to the game.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
from panda3d.core import ClockObject, NodePath

from guard3d.engine.gimbal import aims
from guard3d.engine.guard_node import GuardNode, Respawn, headings
from guard3d.engine.handles import (
    CameraHandle,
    ClueHandle,
    GuardHandle,
    Handle,
    NodeTargetHandle,
    TargetHandle,
    part_handle_type,
)
from guard3d.engine.host import Host
from guard3d.engine.level_nodes import LevelNodes
from guard3d.engine.target_node import TargetNode
from guard3d.errors import Guard3DError
from guard3d.frame.frame import Frame
from guard3d.level.part import Part
from guard3d.sense.sighting import Sighting
from guard3d.world.cameras import Camera
from guard3d.world.clues import Clue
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
        # Doors, crates, cameras and clues with nodes; removed ones too, which a restore may bring back.
        self.followers: list[Any] = []
        self.markers: dict[Any, Any] = {}  # the same by what the world has for each; cameras by name
        self._following: dict[int, Any] = {}  # those that are not removed, by node
        self._ever_followed: dict[int, Any] = {}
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
            case Camera():
                found = self.markers.get(value.name)
                return found if found and found._core is value else CameraHandle(self, value)
            case Clue():
                return self.markers.get(value) or ClueHandle(self, value)
            case Part():
                return self.markers.get(value) or part_handle_type(cast(Any, type(value)))(self, value)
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
        node = self.host.as_node(node, "the node", may_be_loose=True)
        handle = self._by_node.get(_key(node))
        if handle is None or handle._body.node != node:
            return None
        return handle if not handle.removed or getattr(handle._body, "respawn", None) else None

    # Joining

    def check_is_free(self, node: NodePath) -> None:
        if (handle := self.handle_of(node)) is not None:
            raise Guard3DError(f"that node is already {handle!r}")
        if (other := self._following.get(node.get_key())) is not None and not other.removed:
            raise Guard3DError("that node is already a door, a crate, a camera or a clue")

    def follow(self, follower: Any, core: Any) -> Any:
        """Keep a door, crate, camera or clue in step with its node, and in snapshots."""
        self.followers.append(follower)
        return self.bind(follower, core)

    def bind(self, follower: Any, core: Any) -> Any:
        key = follower._node.get_key()
        self._following[key] = self._ever_followed[key] = follower
        if core is not None:
            self.markers[core.name if isinstance(core, Camera) else core] = follower
        self.level_nodes.leave_out(follower._node)
        follower._bind(self, core)
        return follower

    def follow_again(self) -> None:
        """After some that were removed may have come back."""
        self._following = dict(self._ever_followed)
        for each in self.followers:
            if each._node.is_empty() and not each.removed:
                each.remove()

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
        handle._core.can_turn_head = body.head is not None
        x, y, z = self.host.axes.from_core(handle._core.position).tolist()
        body.stand(x, y, z, float(headings(handle._core.facing)))

    def add_target(self, body: TargetNode, name: Any, **options: Any) -> TargetHandle:
        """A target of that name that has no node is taken over."""
        free = (
            each for each in self.world.targets if each.name == name and self.target_handle(each).node is None
        )
        if (target := next(free, None)) is None:
            target = body.add_to(self.world, name, **options)
        elif options:
            target.team = options["team"]
        handle = self.targets[target.name] = NodeTargetHandle(self, target, body)
        self._bind(handle)
        return handle

    def _bind(self, handle: Handle) -> None:
        node: NodePath = handle._body.node
        if not node.has_parent():
            node.reparent_to(self.host.root)
        if (former := self._by_node.get(_key(node))) is not None and former._body.node == node:
            self._forget(former)  # or a restore could give the node two guards
        self._by_node[_key(node)] = handle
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
            if not target._core.removed and target._body.node.is_empty():
                target._core.remove()
            elif not target._core.removed:
                target._body.follow(target._current(), dt)

    def follow_parts(self, dt: float) -> None:
        for key, follower in list(self._following.items()):
            if follower.removed and not follower._may_come_back():
                del self._following[key]
            else:
                follower.remove() if follower._node.is_empty() else follower._follow(dt)

    def before_tick(self) -> None:
        for target in self.node_targets:
            target._body.make_footstep(target._core)

    def after_tick(self) -> None:
        """Its "lost" events were the last to name the targets that have been destroyed."""
        for target in self.node_targets:
            if target._body.node.is_empty() and target._core.removed:
                self._forget(target)

    def pose(self, frame: Frame, seconds: float) -> None:
        """Stand and animate every guard's node, and turn every camera's."""
        if cameras := self.world.cameras:
            for camera, aim in zip(cameras, aims(frame.cameras.column("gaze")).tolist(), strict=True):
                if (follower := self.markers.get(camera.name)) is not None and follower._core is camera:
                    follower._pose(aim)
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
        facings = headings(column("facing"))
        poses = np.column_stack([self.host.axes.from_core(column("position")), facings]).tolist()
        are_down, gazes, clips = column("is_down").tolist(), None, None
        for row, body in self._posed.items():
            if body.node.is_empty():
                continue
            if are_down[row]:
                body.lie(guards[row], *poses[row])
            else:
                body.stand(*poses[row])
                if body.head is not None:
                    gazes = gazes or aims(column("gaze")).tolist()
                    body.head.turn((poses[row][3], 0.0), gazes[row])
            if body.animator is not None:
                clips = clips or _what_clips_go_by(frame, pace)
                body.animator.update(*clips[row])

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
            handle._core.can_turn_head = body.head is not None
            handle._core.position = self.world.level.navmesh.snap(position)
            return
        if not guard.removed and guard.is_down and not body.node.is_empty():
            body.is_put_away, guard.hidden = body.is_put_away or not guard.hidden, True
        elif not guard.removed:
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
                is_shown = name in in_world and not handle._core.hidden
                if name in in_world:
                    handle._core.can_turn_head = body.head is not None
                if not body.node.is_empty() and body.node.is_stashed() == is_shown == (name in in_world):
                    self.host.set_enabled(body.node, is_shown)

    def relink_cameras(self, before: tuple[Camera, ...]) -> None:
        """The same for cameras, given those that the world had before an edit."""
        now = {camera.name: camera for camera in self.world.cameras}
        for name in now.keys() ^ {camera.name for camera in before}:
            if (follower := self.markers.get(name)) is not None and not follower._node.is_empty():
                follower._core = now.get(name, follower._core)
                self.host.set_enabled(follower._node, name in now)
                self.follow_again()


def _key(node: NodePath) -> int:
    return node.node().this


def _what_clips_go_by(frame: Frame, pace: float) -> list[tuple[Any, ...]]:
    """`Animator.update`'s arguments, for each guard."""
    guards, actions = frame.guards, dict[int, str | None]()
    for row in np.flatnonzero(guards.column("is_waiting")).tolist():
        actions[row] = guards[row].action
    speeds, progress = guards.column("speed").tolist(), guards.column("attack_progress").tolist()
    rows = enumerate(zip(frame.states, speeds, progress, guards.table.setups, strict=True))
    return [(*readings, actions.get(row), setup.config, pace) for row, (*readings, setup) in rows]


def _respawn_of(guard: Guard) -> Respawn:
    return AddGuard.like(guard), guard.position
