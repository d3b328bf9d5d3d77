"""`Guards`, as both engines have it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from guard3d.checks import as_flag, as_instance, as_number
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.draw.axes import core_root
from guard3d.engine import saves, snapshots
from guard3d.engine.bindings import Bindings
from guard3d.engine.compiling import load_kernels_with_notice
from guard3d.engine.entity_specs import Make
from guard3d.engine.frame_loop import FrameLoop
from guard3d.engine.guard_node import GuardNode
from guard3d.engine.handles import GuardHandle, TargetHandle
from guard3d.engine.host import Host
from guard3d.engine.level_calls import LevelCalls
from guard3d.engine.level_nodes import LevelNodes
from guard3d.engine.node_meshes import NOT_SCENERY
from guard3d.engine.scene_nodes import SceneNodes, open_scene
from guard3d.engine.target_node import TargetNode, Wishes, as_size
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath
from guard3d.frame.frame import Frame
from guard3d.navigation.settings import BakeSettings
from guard3d.scene.scene import Scene
from guard3d.world.changes import Apply
from guard3d.world.edits import Edit
from guard3d.world.events import Event
from guard3d.world.hooks import Listener
from guard3d.world.route import Route, as_route
from guard3d.world.saves.archive import refusing_damage, unpack
from guard3d.world.world import World

HEAD_TURN = 60.0  # degrees, for a guard that is given a `head` and no `head_turn`
TASK_SORT = 45  # after the game's own tasks, intervals and collisions, and before the frame is drawn


class EngineGuards(FrameLoop, LevelCalls):
    """Guards in a running game. Every point that goes in or comes out is in the engine's own axes.

    `level`, `glass` (blocks only walking), `foliage` (blocks only sight), `ignore` and `target` each take
    a node or a list of them. Or `level` is a `World` to stand on. `step` and `apply` take the place of
    `world.step` and of making an inspector's edit. With `auto_update` off, call `update` once a frame.

    `scene` is a scene file or a tagged model, and `make(thing)` gives the node for each of its things.
    """

    def __init__(
        self,
        level: Any = None,
        target: Any = None,
        *,
        scene: FilePath | None = None,
        make: Make | None = None,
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
        load_kernels_with_notice(host.base)
        self._scene_nodes: SceneNodes | None = None
        self._is_destroyed = False
        if scene is not None:
            if isinstance(level, World) or (settings, seed, tick_rate) != (None, 0, 60):
                raise Guard3DError("a scene has its own world, settings, seed and tick_rate")
            tops = {"solid": [] if level is None else host.as_nodes(level, "level"), **tops}
            self._bindings, opened = open_scene(host, scene, tops, left_out + targets)
            self._scene_nodes = SceneNodes(self._bindings, opened, make, self.attach)
            self._scene_nodes.add_player(targets[0] if targets else None, self.add_target)
            self._scene_nodes.sync()
        elif make is not None:
            raise Guard3DError("make is called for the things of a scene; give a scene too")
        elif isinstance(level, World):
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
            if self._bindings.handle_of(node) is None or scene is None:
                self.add_target(node)
        super().__init__(host.base, core_root(host.root, host.axes), self._tick, lambda: Frame(self.world))
        self.root.set_tag(NOT_SCENERY, "")
        self.on_frame(lambda frame, seconds: self._bindings.pose(frame, seconds))
        self._task = auto_update and host.base.task_mgr.add(self._run_frame, "guard3d", sort=TASK_SORT)

    @property
    def scene(self) -> Scene | None:
        """The scene that was given, as it was last loaded or edited."""
        return None if self._scene_nodes is None else self._scene_nodes.scene

    def show_inspector(self, toggle_key: str | None = None, document: Any = None) -> Any:
        """Open the inspector, unless there is no window. With a scene, it saves to that and reloads."""
        if document is None and self.inspector is None and self._scene_nodes is not None:
            from guard3d.scene.document import SceneDocument  # tomlkit is slow to load

            document = SceneDocument(self._scene_nodes.scene, self._reload)
        return super().show_inspector(toggle_key, document)

    def _reload(self, scene: Scene) -> None:
        assert self._scene_nodes is not None and self.inspector is not None
        self._bindings.settle()
        self._scene_nodes.reload(scene)
        self.jump()
        self.inspector.set_world(self.world, self._apply)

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
        self._bindings, self._scene_nodes = Bindings(self._host, level_nodes, world), None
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
        head: Any = None,
        **fields: Any,
    ) -> GuardHandle:
        """Make a node a guard. With no route, it keeps a post where it stands.

        `forward` and `feet` are in the model's own space, for when they are not found rightly.
        `animations` maps gaits, states and actions to an Actor's clips. `head` is a node or a joint that
        turns with its gaze. `fields` are any more of `World.add_guard`'s arguments.
        """
        node = self._free(node, "a guard")
        with self._host.wording():
            waypoints = () if route is None else as_route(self._host.to_core(route))
        body = GuardNode(
            self._host, node, brain, self._actions(waypoints), forward, feet, animations, actor, head
        )
        (own_feet, own_facing), facing = body.stance, self._host.to_core(facing)
        waypoints = waypoints or as_route([own_feet])
        if head is not None and config is None:
            fields.setdefault("head_turn", HEAD_TURN)
        if facing is None and len(waypoints) == 1 and waypoints[0].facing is None:
            facing = own_facing
        options = {"facing": facing, "config": config, "brain": brain, "route_mode": route_mode}
        return self._bindings.add_guard(body, waypoints, name, **options, **fields)

    def attach(self, name: str, node: Any, /, **model: Any) -> GuardHandle:
        """Give a node to a guard that has none. It takes `add`'s arguments from `forward` to `head`."""
        if (guard := self.guard(as_instance(name, "name", str))).node is not None:
            raise Guard3DError(f"{guard!r} already has a node")
        node = self._free(node, "a guard")
        self._bindings.attach(
            guard, GuardNode(self._host, node, guard.brain, self._actions(guard.route), **model)
        )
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
        head_height: float | None = None,
        radius: float | None = None,
        team: str | None = None,
    ) -> TargetHandle:
        """Let the guards sense a node. The two speeds say how loud its steps are.

        Its `feet`, its `head_height` when it stands and its `radius` are the node's, unless given.
        """
        node = self._free(node, "a target")
        wishes = Wishes(radius=as_size(radius, "radius"), standing_head=as_size(head_height, "head_height"))
        body = TargetNode(self._host, node, wishes, feet, footsteps, walk_speed, sprint_speed)
        return self._bindings.add_target(body, name, **({} if team is None else {"team": team}))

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
        self._bindings.check_is_free(node := self._host.as_node(node, role, may_be_loose=role == "a guard"))
        return node

    def _actions(self, route: Route = ()) -> Iterator[str]:
        """Those of every waypoint. It is gone through only if an animation's key may be one."""
        for each in chain([route], (guard.route for guard in self.world.guards)):
            yield from (waypoint.action for waypoint in each if waypoint.action is not None)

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
        self._bindings.follow_parts(dt)

    def _editable(self) -> tuple[World, Apply]:
        return self.world, self._apply

    def _apply(self, edit: Edit) -> Edit:
        respawns, cameras = self._bindings.respawns(edit.guards_changed(self.world)), self.world.cameras
        scene_nodes, make_edit = self._scene_nodes, partial(self._apply_edit, edit)
        inverse = make_edit() if scene_nodes is None else scene_nodes.editing(make_edit)
        self._bindings.relink(respawns)
        self._bindings.relink_cameras(cameras)
        if scene_nodes is not None:
            scene_nodes.sync()
        return inverse

    def _check_between_ticks(self, action: str) -> None:
        self._check_alive()
        if self._postponed is not None:
            raise Guard3DError(f"a listener cannot {action} the guards that called it")

    # Saving and ending

    def snapshot(self) -> snapshots.GameSnapshot:
        """The world, and the places of the nodes that the game moves."""
        self._bindings.settle()
        return snapshots.save(self._bindings, self.clock.owed)

    def restore(self, snapshot: snapshots.GameSnapshot) -> None:
        """Go back to a snapshot, nodes and all. From a listener, that happens once the tick is over."""
        as_instance(snapshot, "snapshot", snapshots.GameSnapshot)
        if self._postponed is not None:
            return self._postponed.append(lambda: self.restore(snapshot))
        self._bindings.settle()
        snapshots.load(snapshot, self._bindings)
        self._sync_scene()
        self.clock.owed = snapshot.owed_ticks
        self.jump()

    def save_state(self) -> bytes:
        """`World.save_state`, with the places of the nodes that the game moves."""
        self._bindings.settle()
        return saves.save(self._bindings, self.clock.owed)

    def load_state(self, data: bytes) -> list[str]:
        """Go on from a save, nodes and all. Returns a sentence for each thing that no longer fitted.

        From a listener, that happens once the tick is over, and the list is filled then.
        """
        self._check_alive()
        saved, notes = unpack(data), list[str]()

        def load() -> None:
            before = self.snapshot()
            try:
                with refusing_damage():
                    notes.extend(saves.load(saved, self._bindings, self._sync_scene))
                    self.clock.owed = saves.owed_ticks(saved)
            except Guard3DError:
                self.restore(before)
                raise
            self.jump()

        load() if self._postponed is None else self._postponed.append(load)
        return notes

    def _sync_scene(self) -> None:
        if self._scene_nodes is not None:
            self._scene_nodes.sync()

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
