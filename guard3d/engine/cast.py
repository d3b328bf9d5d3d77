"""The guards and targets of a game, each kept in step with its node.

While its node is disabled, a guard is out of the world and a target is hidden. When its node is destroyed,
either is gone for good.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
from panda3d.core import ClockObject, NodePath

from guard3d.arrays import Floats
from guard3d.engine.handles import GuardHandle, TargetHandle
from guard3d.engine.host import Host
from guard3d.engine.puppet import Puppet, headings
from guard3d.engine.scenery import Scenery
from guard3d.engine.tracker import Tracker
from guard3d.errors import Guard3DError
from guard3d.world.edits import AddGuard, Edit
from guard3d.world.events import Event
from guard3d.world.footsteps import footstep_loudness
from guard3d.world.guard import Guard
from guard3d.world.target import Target
from guard3d.world.world import World

if TYPE_CHECKING:
    from guard3d.engine.animation import Animator


class Cast:
    def __init__(self, host: Host, scenery: Scenery, world: World) -> None:
        self.host, self.scenery, self.world = host, scenery, world
        self.guards: dict[str, GuardHandle] = {}  # by name; removed ones too, which a restore may bring back
        self.targets: dict[str, TargetHandle] = {}
        self._by_node: WeakValueDictionary[int, GuardHandle | TargetHandle] = WeakValueDictionary()
        self._unplaced: list[Guard] = []  # added while their own models were still in the level
        self._listed: tuple[Guard, ...] | None = None
        self._puppets: list[Puppet | None] = []  # in the world's order

    # Joining

    def add_guard(self, puppet: Puppet, route: Any, name: Any, **options: Any) -> GuardHandle:
        if isinstance(name, str) and name in self.guards and self.guards[name]._leave:
            raise Guard3DError(f"there is already a guard called {name!r}")
        with self.host.wording():
            guard = self.world.add_guard(route, name=name, **options)
        handle = self.guards[guard.name] = GuardHandle(self, guard, puppet)
        self._enlist(handle)
        if self.scenery.is_stale:
            self._unplaced.append(guard)
        self._stand(puppet, guard)
        return handle

    def add_target(self, tracker: Tracker, name: Any) -> TargetHandle:
        target = self.new_target(tracker, name)
        handle = self.targets[target.name] = TargetHandle(self, target, tracker)
        self._enlist(handle)
        return handle

    def check_is_free(self, node: NodePath) -> None:
        if (handle := self.handle_of(node)) is not None:
            raise Guard3DError(f"that node is already {handle!r}")

    def _enlist(self, handle: GuardHandle | TargetHandle) -> None:
        node: NodePath = handle.node
        if not node.has_parent():
            node.reparent_to(self.host.root)
        if (former := self._by_node.get(node.node().this)) is not None and former.node == node:
            self._forget(former)  # or a restore could give the node two masters
        self._by_node[node.node().this] = handle
        self.scenery.leave_out(node)

    def new_target(self, tracker: Tracker, name: str | None) -> Target:
        return self.world.add_target(tracker.feet(self.world.level.navmesh), name, tracker.steps.sprint_speed)

    def settle(self) -> None:
        """Rebake, if the level holds something that has gone or has become a character."""
        if self.scenery.is_stale:
            self.scenery.rebake()
            unplaced, self._unplaced = self._unplaced, []
            for guard in unplaced:
                if not guard.removed and self.scenery.has_floor:
                    guard.position = guard.route[0].position

    # From the core's handles to the game's

    def guard_handle(self, guard: Guard) -> GuardHandle:
        if guard.name not in self.guards:
            self.guards[guard.name] = GuardHandle(self, guard, None)
        return self.guards[guard.name]

    def target_handle(self, target: Target | None) -> TargetHandle | None:
        return None if target is None else self.targets.get(target.name)

    def handle_of(self, node: NodePath) -> GuardHandle | TargetHandle | None:
        handle = self._by_node.get(self.host.as_node(node, "the node", may_be_loose=True).node().this)
        return None if handle is None or handle.node != node or _is_dismissed(handle) else handle

    def event_out(self, event: Event) -> Event:
        guard: Any = self.guard_handle(event.guard)
        target: Any = self.target_handle(event.target)
        return replace(event, guard=guard, target=target, position=self.host.point_out(event.position))

    # Each frame

    def follow(self, dt: float) -> None:
        """Take from the game what has become of each node."""
        holds = self.host.holds
        for guard in [
            g for g in self.guards.values() if g._puppet and holds(g._puppet.node) == bool(g._leave)
        ]:
            self._update_duty(guard)
        for target in self.targets.values():
            if not target._core.removed:
                self._follow_target(target, dt)

    def make_footsteps(self) -> None:
        """Before each tick, since guards take an unbroken run of noises for one."""
        for handle in self.targets.values():
            tracker, target = handle._tracker, handle._core
            if tracker.steps.gait and tracker.makes_footsteps and not target.removed:
                target.make_noise(footstep_loudness(tracker.steps.gait, target.crouching))

    def forget_destroyed_targets(self) -> None:
        """After a tick, whose "lost" events were the last to name them."""
        for target in [target for target in self.targets.values() if target.node.is_empty()]:
            if target._core.removed:
                self._forget(target)

    def pose(self, positions: Floats, facings: Floats, dt: float) -> None:
        """Stand and animate every guard's node."""
        guards = self.world.guards
        if guards is not self._listed:
            puppets = [self.guard_handle(guard)._puppet for guard in guards]
            for gone in set(self._puppets).difference(puppets):
                if gone is not None:
                    gone.release()
            self._listed, self._puppets = guards, puppets
        poses = np.column_stack([self.host.axes.from_core(positions), headings(facings)]).tolist()
        animated = []
        for guard, puppet, pose in zip(guards, self._puppets, poses, strict=True):
            if puppet is not None and not puppet.node.is_empty():
                puppet.stand(*pose)
                if puppet.animator is not None:
                    animated.append((guard, puppet.animator))
        if animated:
            self._animate(animated, dt)

    def release_nodes(self) -> None:
        for puppet in filter(None, self._puppets):
            puppet.release()

    def _animate(self, animated: list[tuple[Guard, "Animator"]], dt: float) -> None:
        world, real_dt = self.world, ClockObject.get_global_clock().dt
        pace = dt / real_dt if real_dt > 0 else 0.0  # clips play by the real clock
        states, speeds = world.states, np.linalg.norm(world.velocities, axis=1).tolist()
        walks, runs = world.config_values("walk_speed").tolist(), world.config_values("run_speed").tolist()
        for guard, animator in animated:
            row = guard.index
            animator.update(guard, states[row], speeds[row], walks[row], runs[row], pace)

    def _stand(self, puppet: Puppet, guard: Guard) -> None:
        x, y, z = self.host.axes.from_core(guard.position).tolist()
        puppet.stand(x, y, z, float(headings(guard.facing)))

    def _update_duty(self, handle: GuardHandle) -> None:
        guard, node = handle._core, handle.node
        assert node is not None
        if handle._leave is not None:
            adding, position = handle._leave
            adding.apply(self.world)
            handle._core, handle._leave = self.world.guard(adding.name), None
            handle._core.position = self.world.level.navmesh.snap(position)
            return
        if not guard.removed:
            handle._leave = None if node.is_empty() else _leave_of(guard)
            guard.remove()
        if node.is_empty():
            self._forget(handle)

    def _follow_target(self, handle: TargetHandle, dt: float) -> None:
        if not handle.node.is_empty():
            handle._followed()
            if self.host.holds(handle.node):
                handle._tracker.steps.follow(handle._tracker.feet(self.world.level.navmesh), dt)
            else:
                handle._tracker.steps.stop()
        else:
            handle._core.remove()

    def _forget(self, handle: GuardHandle | TargetHandle) -> None:
        named = self.guards if isinstance(handle, GuardHandle) else self.targets
        if named.get(handle.name) is handle:
            del named[handle.name]

    # Changes that add and remove guards behind the game's back

    def apply(self, edit: Edit) -> Edit:
        """Make one of the inspector's edits."""
        leaves = self.leaves(edit.guards_changed(self.world))
        with self.host.wording():
            inverse = edit.apply(self.world)
        self.relink(leaves)
        return inverse

    def leaves(self, names: Any) -> dict[str, tuple[AddGuard, Floats]]:
        """How to bring back each of these guards that is in the world now."""
        guards = (self.guards[name]._core for name in names if name in self.guards)
        return {guard.name: _leave_of(guard) for guard in guards if not guard.removed}

    def relink(self, leaves: dict[str, tuple[AddGuard, Floats]]) -> None:
        """Disable the nodes of guards that the world has lost, and enable those of guards that are back."""
        in_world = {guard.name: guard for guard in self.world.guards}
        for name, handle in self.guards.items():
            node = handle.node
            if name in in_world:
                handle._core, handle._leave = in_world[name], None
            elif name in leaves and node is not None:
                handle._leave = leaves[name]
            else:
                continue
            if node is not None and not node.is_empty() and node.is_stashed() == (name in in_world):
                self.host.set_enabled(node, name in in_world)


def _leave_of(guard: Guard) -> tuple[AddGuard, Floats]:
    return AddGuard.like(guard), guard.position


def _is_dismissed(handle: GuardHandle | TargetHandle) -> bool:
    return handle._core.removed and not (isinstance(handle, GuardHandle) and handle._leave)
