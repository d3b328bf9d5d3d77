"""`Guards`, as both engines have it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from guard3d.checks import as_flag, as_instance, as_number
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.draw.motion import Motion
from guard3d.engine import saving
from guard3d.engine.cast import Cast
from guard3d.engine.compiling import load_kernels_with_notice
from guard3d.engine.handles import GuardHandle, TargetHandle
from guard3d.engine.host import Host
from guard3d.engine.level_calls import LevelCalls
from guard3d.engine.puppet import Puppet
from guard3d.engine.scenery import Scenery
from guard3d.engine.tracker import Tracker
from guard3d.errors import Guard3DError
from guard3d.inspector.clock import LONGEST_FRAME, Clock
from guard3d.navigation.settings import BakeSettings
from guard3d.world.events import Event
from guard3d.world.hooks import Listener
from guard3d.world.route import Waypoint
from guard3d.world.world import World

if TYPE_CHECKING:
    from guard3d.engine.display import Display
    from guard3d.inspector.inspector import Inspector

TASK_SORT = 45  # after the game's own tasks, intervals and collisions, and before the frame is drawn


class EngineGuards(LevelCalls):
    """Guards in a running game. Every point that goes in or comes out is in the engine's own axes.

    `level`, `glass` (blocks only walking), `foliage` (blocks only sight), `ignore` and `target` each take
    a node or a list of them. With `auto_update` off, call `update` once a frame yourself.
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
    ) -> None:
        host = self._find_host()
        targets = [] if target is None else host.as_nodes(target, "target")
        left_out = [*host.as_nodes(ignore, "ignore"), *targets]
        tops = {
            "solid": host.as_nodes(level, "level"),
            "glass": host.as_nodes(glass, "glass"),
            "foliage": host.as_nodes(foliage, "foliage"),
        }
        auto_update = as_flag(auto_update, "auto_update")
        self._clock = Clock()
        self._display: Display | None = None
        self._listeners: list[tuple[str, Listener, Listener]] = []  # kind, callback, and our wrapper
        self._after_tick: list[Callable[[], object]] | None = None  # a list while a tick runs
        self._is_destroyed = False
        load_kernels_with_notice(host.base)
        scenery = Scenery(host, tops, left_out, settings)
        super().__init__(Cast(host, scenery, World(scenery.level, seed, tick_rate)))
        self.world.level.navmesh.snap((0, 0, 0))  # refuses a level with no floor
        for node in targets:
            self.add_target(node)
        self.world.hand_to_hooks(self._cast.guard_handle)
        self._motion = Motion(self.world)
        self._task = auto_update and host.base.task_mgr.add(self._run_frame, "guard3d", sort=TASK_SORT)

    def _find_host(self) -> Host:
        raise NotImplementedError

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
        self._check_alive()
        host, animator = self._host, None
        self._cast.check_is_free(host.as_node(node, "a guard", may_be_loose=True))
        if animations is not None or actor is not None:
            from guard3d.engine.animation import Animator  # Actor is slow to import

            animator = Animator(node, actor, animations, as_instance(brain, "brain", Brain))
        puppet = Puppet(host, node, feet, forward, animator)
        own_feet, own_facing = puppet.stance
        waypoints = (Waypoint(own_feet),) if route is None else host.route_in(route)
        if facing is not None:
            facing = host.point_in(facing, "facing")
        elif len(waypoints) == 1 and waypoints[0].facing is None:
            facing = own_facing
        options = {"facing": facing, "config": config, "brain": brain, "route_mode": route_mode}
        return self._cast.add_guard(puppet, waypoints, name, **options, **fields)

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
        self._cast.check_is_free(self._host.as_node(node, "a target"))
        return self._cast.add_target(
            Tracker(self._host, node, feet, footsteps, walk_speed, sprint_speed), name
        )

    @property
    def guards(self) -> tuple[GuardHandle, ...]:
        return tuple(map(self._cast.guard_handle, self.world.guards))

    @property
    def targets(self) -> tuple[TargetHandle, ...]:
        return tuple(t for t in self._cast.targets.values() if not t.removed)

    @property
    def target(self) -> TargetHandle | None:
        """The first target."""
        return next(iter(self.targets), None)

    def guard(self, name_or_node: Any) -> GuardHandle:
        """The guard with a name, or the one that moves a node."""
        if isinstance(name_or_node, str):
            return self._cast.guard_handle(self.world.guard(name_or_node))
        if not isinstance(handle := self._cast.handle_of(name_or_node), GuardHandle):
            raise Guard3DError("that node is not a guard")
        return handle

    def on(self, kind: str, callback: Listener) -> None:
        """Call `callback(event)` for each event of a kind, once its tick is over."""

        def listener(event: Event) -> object:
            return callback(self._cast.event_out(event))

        self.world.on(kind, listener if callable(callback) else callback)
        self._listeners.append((kind, callback, listener))

    def off(self, kind: str, callback: Listener) -> None:
        for entry in [entry for entry in self._listeners if entry[:2] == (kind, callback)]:
            self._listeners.remove(entry)
            self.world.off(kind, entry[2])

    # Time

    @property
    def paused(self) -> bool:
        """Stops the guards alone. They also stop whenever the game's own time does."""
        return self._clock.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._clock.paused = as_flag(paused, "paused")

    @property
    def time_scale(self) -> float:
        """How fast the guards' time runs against the game's."""
        return self._clock.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._clock.time_scale = scale

    def update(self, dt: float | None = None) -> list[Event]:
        """Run one frame of `dt` seconds, or of the engine's own time, and return its events."""
        self._check_alive()
        if self._after_tick is not None:
            raise Guard3DError("a listener cannot update the guards that called it")
        dt = self._host.seconds_passed() if dt is None else as_number(dt, "dt", 0)
        return self._frame(dt)

    def _run_frame(self, task: Any) -> int:
        self.update()
        return task.cont

    def _frame(self, dt: float) -> list[Event]:
        cast, clock = self._cast, self._clock
        cast.scenery.watch()
        cast.settle()
        if not cast.scenery.has_floor:
            if cast.scenery.is_gone:
                self.destroy()
            elif self._display is not None:
                self._display.wait()
            return []
        cast.follow(dt)
        events: list[Event] = []
        for ticks_left in reversed(range(clock.ticks_for(dt, self.world.dt))):
            if events and self._listeners:  # they may have moved or destroyed something
                cast.follow(0.0)
            if not ticks_left:
                self._motion.remember()
            events += self._tick()
            if self._is_destroyed:
                return events
        self._follow_props(dt)
        positions, facings = self._motion.guards(clock.blend)
        cast.pose(positions, facings, 0.0 if clock.paused else min(dt, LONGEST_FRAME) * clock.time_scale)
        if self._display is not None:
            self._display.update(positions, facings)
        return events

    def _tick(self) -> list[Event]:
        cast = self._cast
        postponed: list[Callable[[], object]] = []
        cast.make_footsteps()
        self._after_tick = postponed
        try:
            events = self.world.step()
        finally:
            self._after_tick = None
        if self._display is not None and self._display.inspector is not None:
            self._display.inspector.log(events)
        events = [cast.event_out(event) for event in events]
        cast.forget_destroyed_targets()
        for action in postponed:
            action()
        return events

    # Drawing

    def show_cones(self, shown: bool = True, most: int = 32) -> None:
        """Paint on the floor what the guards see, for up to `most` of them: those nearest the target."""
        most = int(as_number(most, "most", 1)) * as_flag(shown, "shown")
        if display := self._open_display():
            display.most_cones = most

    def show_marks(self, shown: bool = True) -> None:
        """Put a ? or ! over each guard that is not calm."""
        shown = as_flag(shown, "shown")
        if display := self._open_display():
            display.shows_marks = shown

    def show_overlays(self, *names: str) -> None:
        """Draw these overlays and no others: "navmesh", "routes", "paths", "noises" and so on."""
        if display := self._open_display():
            display.show_overlays(names)

    def show_inspector(self, toggle_key: str | None = None) -> "Inspector | None":
        """Open the inspector, unless there is no window. It takes no key but the one given, such as "f1"."""
        as_instance("" if toggle_key is None else toggle_key, "toggle_key", str)
        display = self._open_display()
        return None if display is None else display.show_inspector(toggle_key)

    def hide_inspector(self) -> None:
        if self._display is not None and self._display.inspector is not None:
            self._display.inspector.visible = False

    def _open_display(self) -> "Display | None":
        self._check_alive()
        if self._display is None and self._host.base.win is not None:
            from guard3d.engine.display import Display

            self._display = Display(self._cast, self._clock)
        return self._display

    # Saving and ending

    def snapshot(self) -> saving.GameSnapshot:
        """The world, and the places of the targets, doors and crates."""
        self._cast.settle()
        return saving.save(self._cast, self._props, self._clock.owed)

    def restore(self, snapshot: saving.GameSnapshot) -> None:
        """Go back to a snapshot, nodes and all. From a listener, that happens once the tick is over."""
        as_instance(snapshot, "snapshot", saving.GameSnapshot)
        if self._after_tick is not None:
            return self._after_tick.append(lambda: self.restore(snapshot))
        self._cast.settle()
        saving.load(snapshot, self._cast, self._props)
        self._clock.owed = snapshot.owed_ticks
        self._jump()

    def restart(self) -> None:
        """Send every guard back to the start of its route, knowing nothing."""
        if self._after_tick is not None:
            return self._after_tick.append(self.restart)
        self.world.restart()
        self._jump()

    def _jump(self) -> None:
        self._motion.remember()
        self._cast.pose(self.world.positions, self.world.facings, 0.0)

    def destroy(self) -> None:
        """Stop, and take away all that was drawn. The game's nodes stay where they are."""
        if self._task:
            self._task.remove()
        if self._display is not None:
            self._display.destroy()
        self._cast.release_nodes()
        self._task, self._display, self._is_destroyed = False, None, True

    def _check_alive(self) -> None:
        if self._is_destroyed:
            raise Guard3DError("these Guards have been destroyed")
