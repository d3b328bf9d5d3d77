"""`Guards`, as both engines have it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from guard3d.checks import as_flag, as_instance, as_number
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.draw.axes import core_root
from guard3d.engine import saving
from guard3d.engine.bindings import Bindings
from guard3d.engine.compiling import load_kernels_with_notice
from guard3d.engine.frame_loop import FrameLoop
from guard3d.engine.guard_node import GuardNode
from guard3d.engine.handles import GuardHandle, Handle, TargetHandle, part_adder
from guard3d.engine.host import Host
from guard3d.engine.level_nodes import LevelNodes
from guard3d.engine.node_meshes import NOT_SCENERY
from guard3d.engine.part_nodes import CrateNode, DoorNode
from guard3d.engine.target_node import TargetNode
from guard3d.errors import Guard3DError
from guard3d.frame.frame import Frame
from guard3d.level.part import PARTS
from guard3d.navigation.settings import BakeSettings
from guard3d.sense.sounds import Noise
from guard3d.world.changes import Apply
from guard3d.world.edits import Edit
from guard3d.world.events import Event
from guard3d.world.hooks import Listener
from guard3d.world.route import as_route
from guard3d.world.world import World

TASK_SORT = 45  # after the game's own tasks, intervals and collisions, and before the frame is drawn


class GamePath(NamedTuple):
    """A navmesh's `Path`, in the engine's own vectors."""

    status: str
    points: list[Any]
    length: float


class EngineGuards(FrameLoop):
    """Guards in a running game. Every point that goes in or comes out is in the engine's own axes.

    `level`, `glass` (blocks only walking), `foliage` (blocks only sight), `ignore` and `target` each take
    a node or a list of them. Or `level` is a `World` to stand on. `step` and `apply` take the place of
    `world.step` and of making an inspector's edit. With `auto_update` off, call `update` once a frame.
    """

    def __init__(
        self,
        level: Any,
        target: Any = None,
        *,
        glass: Any = (),
        foliage: Any = (),
        ignore: Any = (),
        settings: BakeSettings | None = None,
        seed: int = 0,
        tick_rate: float = 60,
        auto_update: bool = True,
        step: Callable[[], list[Event]] | None = None,
        apply: Apply | None = None,
    ) -> None:
        self._host = host = self._find_host()
        self.axes = host.axes  # converts for `world`
        targets = [] if target is None else host.as_nodes(target, "target")
        left_out = host.as_nodes(ignore, "ignore")
        tops = {"glass": host.as_nodes(glass, "glass"), "foliage": host.as_nodes(foliage, "foliage")}
        auto_update = as_flag(auto_update, "auto_update")
        self._step_world = step or (lambda: self.world.step())
        self._apply_edit = apply or (lambda edit: edit.apply(self.world))
        self._listeners: list[tuple[str, Listener, Listener]] = []  # kind, callback, and our wrapper
        self._postponed: list[Callable[[], object]] | None = None  # a list while a tick runs
        self._part_nodes: list[DoorNode | CrateNode] = []  # removed ones too, which a restore may bring back
        load_kernels_with_notice(host.base)
        if isinstance(level, World):
            if (*tops.values(), left_out, settings, seed, tick_rate) != ([], [], [], None, 0, 60):
                raise Guard3DError(
                    "a World has its own level, seed and tick_rate; give only its targets' nodes"
                )
            self._bindings = Bindings(host, LevelNodes.without_nodes(host, level.level), level)
        else:
            nodes = LevelNodes(
                host, {"solid": host.as_nodes(level, "level"), **tops}, left_out + targets, settings
            )
            self._bindings = Bindings(host, nodes, World(nodes.level, seed, tick_rate))
            self.world.level.navmesh.snap((0, 0, 0))  # refuses a level with no floor
            self.world.hand_to_hooks(self._bindings.guard_handle)
        for node in targets:
            self.add_target(node)
        super().__init__(host.base, core_root(host.root, host.axes), self._tick, lambda: Frame(self.world))
        self.root.set_tag(NOT_SCENERY, "")
        self.on_frame(lambda frame, seconds: self._bindings.pose(frame, seconds))
        self._task = auto_update and host.base.task_mgr.add(self._run_frame, "guard3d", sort=TASK_SORT)

    def _find_host(self) -> Host:
        raise NotImplementedError

    @property
    def world(self) -> World:
        """The engine-free core. It alone speaks guard3d's axes: y up and right-handed."""
        return self._bindings.world

    def set_world(self, world: World) -> None:
        """Go on with another world. Listeners and the display stay; nodes are let go."""
        self._check_between_ticks("change the world of")
        level_nodes = LevelNodes.without_nodes(self._host, as_instance(world, "world", World).level)
        self._let_go()
        self._bindings, self._part_nodes = Bindings(self._host, level_nodes, world), []
        for kind, _, listener in self._listeners:
            world.on(kind, listener)
        self.jump()
        if self.inspector is not None:
            self.inspector.set_world(world, self._apply)

    # Guards and targets

    def add(
        self,
        node: Any,
        /,
        route: Any = None,
        facing: Any = None,
        config: GuardConfig | None = None,
        brain: Brain = CLASSIC,
        name: str | None = None,
        route_mode: str = "loop",
        *,
        forward: Any = None,
        feet: Any = None,
        animations: Any = None,
        actor: Any = None,
        **fields: Any,
    ) -> GuardHandle:
        """Make a node a guard. With no route, it keeps a post where it stands.

        `forward` and `feet` are in the model's own space, for when they are not found rightly.
        `animations` maps gaits and states to an Actor's clips. `fields` are `GuardConfig` fields.
        """
        body = GuardNode(self._host, self._free(node, "a guard"), brain, forward, feet, animations, actor)
        (own_feet, own_facing), facing = body.stance, self._host.to_core(facing)
        with self._host.wording():
            waypoints = as_route([own_feet] if route is None else self._host.to_core(route))
        if facing is None and len(waypoints) == 1 and waypoints[0].facing is None:
            facing = own_facing
        options = {"facing": facing, "config": config, "brain": brain, "route_mode": route_mode}
        return self._bindings.add_guard(body, waypoints, name, **options, **fields)

    def attach(self, name: str, node: Any, /, **model: Any) -> GuardHandle:
        """Give a node to a guard that has none. `forward`, `feet`, `animations` and `actor` are `add`'s."""
        if (guard := self.guard(as_instance(name, "name", str))).node is not None:
            raise Guard3DError(f"{guard!r} already has a node")
        self._bindings.attach(guard, GuardNode(self._host, self._free(node, "a guard"), guard.brain, **model))
        return guard

    def add_target(
        self,
        node: Any,
        /,
        name: str | None = None,
        *,
        feet: Any = None,
        footsteps: bool = True,
        walk_speed: float = 2.5,
        sprint_speed: float = 5.5,
    ) -> TargetHandle:
        """Let the guards sense a node. The two speeds say how loud its steps are."""
        self._bindings.check_is_free(self._host.as_node(node, "a target"))
        body = TargetNode(self._host, node, feet, footsteps, walk_speed, sprint_speed)
        return self._bindings.add_target(body, name)

    @property
    def guards(self) -> tuple[GuardHandle, ...]:
        return tuple(map(self._bindings.guard_handle, self.world.guards))

    @property
    def targets(self) -> tuple[TargetHandle, ...]:
        return tuple(map(self._bindings.target_handle, self.world.targets))

    @property
    def target(self) -> TargetHandle | None:
        """The first target."""
        return next(map(self._bindings.target_handle, self.world.targets), None)

    def guard(self, name_or_node: Any) -> GuardHandle:
        """The guard with a name, or the one that moves a node."""
        if isinstance(name_or_node, str):
            return self._bindings.guard_handle(self.world.guard(name_or_node))
        if not isinstance(handle := self._bindings.handle_of(name_or_node), GuardHandle):
            raise Guard3DError("that node is not a guard")
        return handle

    def on(self, kind: str, callback: Listener) -> None:
        """Call `callback(event)` for each event of a kind, once its tick is over."""

        def listener(event: Event) -> object:
            return callback(self._bindings.outward(event))

        self.world.on(kind, listener if callable(callback) else callback)
        self._listeners.append((kind, callback, listener))

    def off(self, kind: str, callback: Listener) -> None:
        for entry in [entry for entry in self._listeners if entry[:2] == (kind, callback)]:
            self._listeners.remove(entry)
            self.world.off(kind, entry[2])

    def _free(self, node: Any, role: str) -> Any:
        self._check_alive()
        self._bindings.check_is_free(self._host.as_node(node, role, may_be_loose=role == "a guard"))
        if any(part.node == node and not part.removed for part in self._part_nodes):
            raise Guard3DError("that node is already a door or a crate")
        return node

    # The level

    def add_door(
        self,
        node: Any,
        /,
        locked: bool = False,
        on_open: Callable[[], object] | None = None,
        on_close: Callable[[], object] | None = None,
        **fields: Any,
    ) -> DoorNode:
        """Make a node a door. It must be closed now. `fields` are any more of `level.add_door`'s.

        When a guard or `door.open()` opens it, `on_open` moves the node away. With none, it slides aside.
        """
        node = self._free(node, "a door")
        return self._follow(DoorNode(self._bindings, node, on_open, on_close, locked=locked, **fields))

    def add_crate(self, node: Any, /, material: str = "solid") -> CrateNode:
        """Follow a node that moves, as a box of "solid", "glass" or "foliage"."""
        return self._follow(CrateNode(self._host, self.world.level, self._free(node, "a crate"), material))

    def _follow(self, part: Any) -> Any:
        self._part_nodes.append(part)
        self._bindings.level_nodes.leave_out(part.node)
        return part

    # Each other kind of part gets its method at the foot of this file. These are for type checkers.
    add_lamp: Callable[..., Handle]
    add_link: Callable[..., Handle]
    add_area: Callable[..., Handle]

    def rebake(self) -> None:
        """Read the level's nodes again, after some have been moved or added. Guards carry on."""
        self._bindings.level_nodes.read()
        self._bindings.settle()

    def make_noise(self, position: Any, loudness: float = 1.0) -> None:
        """A distraction. It draws the one guard that hears it best."""
        self._bindings.call(self.world.make_noise, position, loudness)

    @property
    def noises(self) -> list[Noise]:
        """The noises of the last second."""
        return self._bindings.outward(self.world.noises)

    def line_of_sight(self, a: Any, b: Any) -> bool:
        return self._bindings.call(self.world.level.line_of_sight, a, b)

    def light_at(self, point: Any) -> float:
        return self._bindings.call(self.world.level.light_at, point)

    def snap(self, point: Any) -> Any:
        """The nearest place where a guard can stand."""
        return self._bindings.call(self.world.level.navmesh.snap, point)

    def find_path(self, start: Any, goal: Any) -> GamePath:
        path = self._bindings.call(self.world.level.navmesh.find_path, start, goal)
        return GamePath(path.status, self._host.from_core(path.points), path.length)

    def triangles(self) -> Any:
        """All that blocks sight now, as an (n, 3, 3) array: to check what was read from the game."""
        self._bindings.settle()
        vertices, triangles = self.world.level.sight_mesh()
        return self.axes.from_core(vertices)[triangles]

    # A frame

    def update(self, dt: float | None = None) -> list[Event]:
        """Run one frame of `dt` seconds, or of the engine's own time, and return its events."""
        self._check_between_ticks("update")
        dt = self._host.seconds_passed() if dt is None else as_number(dt, "dt", 0)
        level_nodes = self._bindings.level_nodes
        level_nodes.watch()
        self._bindings.settle()
        if level_nodes.has_floor:
            self.root.show()
            self._bindings.follow_nodes(dt)
            self._listeners_ran = False
            return super().update(dt)
        if level_nodes.is_gone:
            self.destroy()
            return []
        self.root.hide()  # a menu has disabled the whole level
        if self.inspector is not None:
            self.inspector.update()
        return []

    def _run_frame(self, task: Any) -> int:
        self.update()
        return task.cont

    def _tick(self) -> list[Event]:
        if self._listeners_ran:  # they may have moved or destroyed something
            self._bindings.follow_nodes(0.0)
        self._bindings.before_tick()
        postponed: list[Callable[[], object]] = []
        self._postponed = postponed
        try:
            events = self._step_world()
        finally:
            self._postponed = None
        if self.inspector is not None:
            self.inspector.log(events)
        events, self._listeners_ran = self._bindings.outward(events), bool(events and self._listeners)
        self._bindings.after_tick()
        for action in postponed:
            action()
        return events

    def _after_ticks(self, dt: float) -> None:
        for part in self._part_nodes:
            if not part.removed:
                part.remove() if part.node.is_empty() else part._follow(dt)

    def _editable(self) -> tuple[World, Apply]:
        return self.world, self._apply

    def _apply(self, edit: Edit) -> Edit:
        respawns = self._bindings.respawns(edit.guards_changed(self.world))
        inverse = self._apply_edit(edit)
        self._bindings.relink(respawns)
        return inverse

    def _check_between_ticks(self, action: str) -> None:
        self._check_alive()
        if self._postponed is not None:
            raise Guard3DError(f"a listener cannot {action} the guards that called it")

    # Saving and ending

    def snapshot(self) -> saving.GameSnapshot:
        """The world, and the places of the targets, doors and crates."""
        self._bindings.settle()
        return saving.save(self._bindings, self._part_nodes, self.clock.owed)

    def restore(self, snapshot: saving.GameSnapshot) -> None:
        """Go back to a snapshot, nodes and all. From a listener, that happens once the tick is over."""
        as_instance(snapshot, "snapshot", saving.GameSnapshot)
        if self._postponed is not None:
            return self._postponed.append(lambda: self.restore(snapshot))
        self._bindings.settle()
        saving.load(snapshot, self._bindings, self._part_nodes)
        self.clock.owed = snapshot.owed_ticks
        self.jump()

    def restart(self) -> None:
        """Send every guard back to the start of its route, knowing nothing."""
        if self._postponed is not None:
            return self._postponed.append(self.restart)
        self.world.restart()
        self.jump()

    def jump(self) -> None:
        super().jump()
        self._bindings.pose(self._latest, 0.0)

    def destroy(self) -> None:
        """Stop, and take away all that was drawn. The game's nodes stay where they are."""
        if self._task:
            self._task.remove()
        self._task = False
        self._let_go()
        super().destroy()

    def _let_go(self) -> None:
        self._bindings.release_nodes()
        for kind, _, listener in self._listeners:
            self.world.off(kind, listener)


for _kind in PARTS.values():
    if not hasattr(EngineGuards, f"add_{_kind.noun}"):
        setattr(EngineGuards, f"add_{_kind.noun}", part_adder(_kind))
