"""The world and its tick: sense, decide, act."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from typing import Any

import numpy as np

from guard3d.act.attack import windup_progress
from guard3d.act.orders import give_orders
from guard3d.arrays import Floats, Ints
from guard3d.checks import as_choice, as_flag, as_instance, as_list, as_number, as_point
from guard3d.config import GuardConfig
from guard3d.decide.awareness import awareness_of
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.decide.state_machine import decide
from guard3d.errors import Guard3DError
from guard3d.kernels import load_kernels
from guard3d.level.level import Level
from guard3d.mind import NOBODY, whole_ticks
from guard3d.search.ground import SPACING
from guard3d.sense.hearing import LOUDEST
from guard3d.sense.sounds import Noise
from guard3d.world.events import Event, read_reports
from guard3d.world.guard import Guard
from guard3d.world.handles import Handles
from guard3d.world.hooks import Hooks, Listener
from guard3d.world.roster import MAX_GUARDS, Profile
from guard3d.world.route import ROUTE_MODES, Route, as_facing, as_route, check_near_floor
from guard3d.world.simulation import Simulation
from guard3d.world.snapshot import Snapshot, freeze, thaw
from guard3d.world.target import FASTEST, Target
from guard3d.world.timestep import LONGEST_FRAME, ticks_due
from guard3d.world.timing import timed

MAX_TARGETS = 10_000
LONGEST_RUN = 1e6  # seconds, for one call


class World:
    """Guards and targets in a level. The same calls in the same order give the same run, bit for bit."""

    def __init__(self, level: Level, seed: int = 0, tick_rate: float = 60) -> None:
        self._level = as_instance(level, "level", Level)
        if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
            raise Guard3DError(f"seed must be a whole number, 0 or more, not {brief(seed)}")
        tick_rate = as_number(tick_rate, "tick_rate", 0.1, 1000)
        load_kernels()
        self._simulation = Simulation(level, int(seed), tick_rate)
        self._guards, self._targets = Handles[Guard]("guard"), Handles[Target]("target")
        self._hooks = Hooks()
        self._events: list[Event] = []  # of the tick that is running
        self._undelivered: list[Event] = []  # of ticks whose hooks raised
        self._phase_times = {"sense": 0.0, "decide": 0.0, "act": 0.0}

    # The tick

    def step(self) -> list[Event]:
        """Run one tick, then its hooks, and return its events."""
        self._refuse_in_hook("step")
        simulation = self._simulation
        self._level.catch_up()
        simulation.tick += 1

        self._sense(simulation)
        self._decide(simulation)
        self._act(simulation)

        events, self._events = self._events, []
        self._undelivered += events
        if events or simulation.roster.tables.has_hooks:
            self._hooks.run(events, simulation.roster, self._guards.in_order)
        events, self._undelivered = self._undelivered, []
        return events

    @timed
    def _sense(self, simulation: Simulation) -> None:
        """From the level and the targets into each guard's mind."""
        roster, senses, sounds = simulation.roster, simulation.senses, simulation.sounds
        minds, bodies, configs = roster.minds.rows, roster.crowd.bodies, roster.configs.rows
        if simulation.losses:
            self._report_losses(simulation)
        self._report(senses.look(minds, bodies, configs, simulation.targets.rows, simulation.reports))
        for shout in sounds.shouts:
            senses.hear_shout(shout, minds, bodies, configs)
        for noise in sounds.noises:
            self._report(senses.hear(noise, minds, bodies, configs, simulation.tick, simulation.reports))
        sounds.shouts, sounds.noises = [], []

    @timed
    def _decide(self, simulation: Simulation) -> None:
        """From what each guard knows to its state. No target is in sight of this code."""
        roster, tables = simulation.roster, simulation.roster.tables
        minds, configs = roster.minds.rows, roster.configs.rows
        fired = decide(minds, configs, tables.states, tables.rules, tables.tick_rate, simulation.reports)
        self._report(fired)
        if tables.has_searchers:
            rows = minds, roster.duties.rows, roster.crowd.bodies, configs
            simulation.searches.update(*rows, simulation.targets.rows["top_speed"], simulation.tick)

    @timed
    def _act(self, simulation: Simulation) -> None:
        """From each guard's state to its body."""
        roster, crowd = simulation.roster, simulation.roster.crowd
        rows = roster.minds.rows, roster.duties.rows, crowd.bodies, roster.configs.rows, roster.waypoints.rows
        reported = give_orders(*rows, simulation.tick, simulation.tick_rate, simulation.reports)
        for event in self._report(reported):
            if event.kind == "shout":
                simulation.shout(event.guard.index)
        crowd.step()
        for door in crowd.doors_wanted:
            self._level.doors[door].open()
        for index in crowd.newly_stuck:
            guard = self._guards.in_order[index]
            self._events.append(Event("stuck", guard, self.time, as_point(guard.position, "position")))

    def _report(self, count: int) -> Iterable[Event]:
        if not count:
            return ()
        reports, roster = self._simulation.reports[:count], self._simulation.roster
        events = read_reports(reports, roster, self._guards.in_order, self._targets.in_order, self.time)
        self._events += events
        return events

    def _report_losses(self, simulation: Simulation) -> None:
        for watcher, name in simulation.losses:
            guard, target = self.guard(watcher), self._targets.retired(name) or Target(self, name)
            self._events.append(
                Event("lost", guard, self.time, as_point(guard.last_known_position, "position"), target)
            )
        simulation.losses = []

    def advance(self, dt: float, longest: float = LONGEST_FRAME) -> list[Event]:
        """Run the ticks that a frame of `dt` seconds holds; the remainder waits for the next frame.

        A frame counts for at most `longest` seconds, so that one slow frame does not make the next slower.
        """
        simulation = self._simulation
        dt, longest = as_number(dt, "dt", 0), as_number(longest, "longest", 0, LONGEST_RUN)
        self._refuse_in_hook("advance")
        ticks, simulation.owed_ticks = ticks_due(simulation.owed_ticks, dt, simulation.tick_rate, longest)
        return self._steps(ticks)

    def run(self, seconds: float) -> list[Event]:
        """Run this many seconds of ticks, however long that takes."""
        seconds = as_number(seconds, "seconds", 0, LONGEST_RUN)
        self._refuse_in_hook("run")
        return self._steps(whole_ticks(seconds, self._simulation.tick_rate))

    def _steps(self, ticks: int) -> list[Event]:
        events: list[Event] = []
        try:
            for _ in range(ticks):
                events += self.step()
        except BaseException:
            self._undelivered[:0] = events
            raise
        return events

    def make_noise(self, position: Any, loudness: float = 1.0) -> None:
        """A distraction. In the next tick it draws the one guard that hears it best."""
        position, loudness = as_point(position, "position"), as_number(loudness, "loudness", 0, LOUDEST)
        self._simulation.sounds.add_noise(position, loudness, NOBODY, self.time)

    # Guards and targets. Each call checks all of its input before it changes anything.

    def add_guard(
        self,
        route: Any,
        facing: Any = None,
        config: GuardConfig | None = None,
        brain: Brain = CLASSIC,
        name: str | None = None,
        route_mode: str = "loop",
        **fields: Any,
    ) -> Guard:
        """A guard that starts at `route[0]`. One point is a post. `fields` are `GuardConfig` fields."""
        if facing is not None:
            as_facing(facing := as_point(facing, "facing"))
        return self._add_guards([as_route(route)], config, brain, route_mode, fields, name, facing)[0]

    def add_guards(
        self,
        routes: Any,
        config: GuardConfig | None = None,
        brain: Brain = CLASSIC,
        route_mode: str = "loop",
        **fields: Any,
    ) -> list[Guard]:
        """One guard for each route."""
        self._check_room(
            len(routes) if isinstance(routes, list | tuple | np.ndarray) and np.iterable(routes) else 0
        )
        checked = []
        for number, route in enumerate(as_list(routes, "routes", object)):
            try:
                checked.append(as_route(route))
            except Guard3DError as error:
                raise Guard3DError(f"routes[{number}]: {error}") from None
        return self._add_guards(checked, config, brain, route_mode, fields)

    def _add_guards(
        self,
        routes: list[Route],
        config: GuardConfig | None,
        brain: Brain,
        route_mode: str,
        fields: dict[str, Any],
        name: str | None = None,
        facing: Any = None,
    ) -> list[Guard]:
        config = GuardConfig() if config is None else as_instance(config, "config", GuardConfig)
        config, brain = config.replace(**fields), as_instance(brain, "brain", Brain)
        route_mode = as_choice(route_mode, "route_mode", ROUTE_MODES)
        self._check_room(len(routes))
        check_near_floor(self._level, routes)
        if routes and brain.searches and not self._simulation.roster.tables.has_searchers:
            self._simulation.searches.get_ready()
        profiles = [
            Profile(self._guards.free_name(name), brain, config, r, route_mode, facing) for r in routes
        ]
        if profiles:
            self._simulation.add_guards(profiles)
        return [self._guards.add(Guard(self, profile.name)) for profile in profiles]

    def _check_room(self, more: int) -> None:
        if len(self._guards.in_order) + more > MAX_GUARDS:
            raise Guard3DError(
                f"a world holds at most {MAX_GUARDS:,} guards; split them among several worlds"
            )

    def add_target(
        self, position: Any, name: str | None = None, top_speed: float = 4.0, crouching: bool = False
    ) -> Target:
        """Something for the guards to sense. Searchers take it to move at up to `top_speed`."""
        position, crouching = as_point(position, "position"), as_flag(crouching, "crouching")
        top_speed = as_number(top_speed, "top_speed", 0, FASTEST)
        if len(self._targets.in_order) >= MAX_TARGETS:
            raise Guard3DError(
                f"a world holds at most {MAX_TARGETS:,} targets; remove those that are done with"
            )
        target = self._targets.add(Target(self, self._targets.free_name(name)))
        self._simulation.targets.append(1)
        target.position, target.top_speed, target.crouching = position, top_speed, crouching
        return target

    def remove_guard(self, guard: Guard) -> None:
        self._simulation.remove_guard(self._index_of(guard, Guard))
        self._guards.remove(guard)

    def remove_target(self, target: Target) -> None:
        """Guards that were watching it report it lost in the next tick."""
        self._simulation.remove_target(self._index_of(target, Target), target.name)
        self._targets.remove(target)

    def set_config_values(self, field: str, values: Any) -> None:
        """Set one `GuardConfig` field of every guard, to one value or to one each."""
        self._simulation.roster.set_config_values(field, values)

    # Reading, between ticks

    @property
    def level(self) -> Level:
        return self._level

    @property
    def seed(self) -> int:
        return self._simulation.seed

    @property
    def rng(self) -> np.random.Generator:
        """Seeded, and saved in snapshots: for your own hooks. The guards roll no dice."""
        return self._simulation.rng

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self._simulation.tick

    @property
    def dt(self) -> float:
        return 1 / self._simulation.tick_rate

    @property
    def time(self) -> float:
        return self._simulation.tick / self._simulation.tick_rate

    @property
    def blend(self) -> float:
        """The part of a tick that `advance` has left over, from 0 to 1, for drawing between ticks."""
        return self._simulation.owed_ticks

    @property
    def phase_times(self) -> dict[str, float]:
        """The seconds that "sense", "decide" and "act" took in the last tick."""
        return dict(self._phase_times)

    @property
    def guards(self) -> tuple[Guard, ...]:
        return self._guards.all()

    @property
    def targets(self) -> tuple[Target, ...]:
        return self._targets.all()

    def guard(self, name: str) -> Guard:
        return self._guards.find(name)

    @property
    def positions(self) -> Floats:
        """A copy, with a row for each guard. So are the other arrays."""
        return self._simulation.roster.crowd.bodies["position"].copy()

    @property
    def facings(self) -> Floats:
        return self._simulation.roster.crowd.bodies["facing"].copy()

    @property
    def velocities(self) -> Floats:
        return self._simulation.roster.crowd.bodies["velocity"].copy()

    @property
    def awareness(self) -> Floats:
        return awareness_of(self._simulation.roster.minds.rows)

    @property
    def attack_progress(self) -> Floats:
        roster = self._simulation.roster
        return windup_progress(roster.duties.rows, roster.configs.rows, self._simulation.tick_rate)

    @property
    def states(self) -> list[str]:
        roster = self._simulation.roster
        names = np.array([state.name for state in roster.tables.state_of_row], object)
        return names[roster.minds.rows["state"]].tolist()

    def config_values(self, field: str) -> Any:
        """One `GuardConfig` field of every guard, as an array."""
        roster = self._simulation.roster
        if GuardConfig.setting(field).choices:
            return np.array([getattr(profile.config, field) for profile in roster.profiles], str)
        return roster.configs.rows[field].copy()

    def seen_by(self, target: Target) -> Ints:
        """The rows of the guards that saw a target in the last tick."""
        return self._simulation.senses.watchers(self._index_of(target, Target))

    @property
    def noises(self) -> list[Noise]:
        """The noises of the last second."""
        return self._simulation.sounds.recent(self.time)

    def belief(self) -> tuple[Floats, Floats]:
        """Where searching guards think a target may be: floor points, and chances that sum to 1 a search."""
        return self._simulation.searches.heat(self._simulation.roster.duties.rows)

    belief_spacing = SPACING  # metres between those points

    def _index_of(self, handle: Any, kind: type[Guard | Target]) -> int:
        if as_instance(handle, kind.__name__.lower(), kind).world is not self:
            raise Guard3DError(f"{handle!r} belongs to another world")
        return int(handle.index)

    # Listening

    def on(self, kind: str, callback: Listener) -> None:
        """Call `callback(event)` for each event of a kind, once its tick is over."""
        self._hooks.add(kind, callback)

    def off(self, kind: str, callback: Listener) -> None:
        self._hooks.remove(kind, callback)

    def hand_to_hooks(self, wrap: Callable[[Guard], Any]) -> None:
        """Have states' hooks get `wrap(guard)`. An engine adapter gives them its own handles this way."""
        self._hooks.wrap = wrap

    def _refuse_in_hook(self, what: str) -> None:
        if self._hooks.running:
            raise Guard3DError(f"a hook or listener cannot {what} its own world; do it after step() returns")

    # Saving

    def snapshot(self) -> Snapshot:
        """All that can change, the level's doors, boxes and lamps included."""
        guards, targets = [guard.name for guard in self.guards], [target.name for target in self.targets]
        named_so_far = self._guards.named_so_far, self._targets.named_so_far
        return Snapshot(
            self._level.snapshot(), *freeze(self._simulation, self._level), guards, targets, named_so_far
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot; the run goes on as it did from there. Handles stay valid, by name."""
        self._refuse_in_hook("restore")
        self._restore(as_instance(snapshot, "snapshot", Snapshot))
        self._events, self._undelivered = [], []

    @contextmanager
    def editing(self) -> Iterator[None]:
        """In `with world.editing():` an error undoes every change made inside, to the level too."""
        before = self.snapshot()
        try:
            yield
        except BaseException:
            self._restore(before)
            raise

    def _restore(self, snapshot: Snapshot) -> None:
        simulation = thaw(snapshot, self._level)
        self._level.restore(snapshot.level)
        self._simulation = simulation
        self._guards.reset(snapshot.guard_names, lambda name: Guard(self, name))
        self._targets.reset(snapshot.target_names, lambda name: Target(self, name))
        self._guards.named_so_far, self._targets.named_so_far = snapshot.named_so_far

    def restart(self) -> None:
        """Send every guard back to the start of its route, knowing nothing. Time runs on."""
        self._level.catch_up()
        self._simulation.restart(self._level)

    def digest(self) -> str:
        """A short hash of the guards and targets. Runs that are the same have the same one."""
        return self._simulation.digest()
