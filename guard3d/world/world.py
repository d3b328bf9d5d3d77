"""The world and its tick: sense, decide, act."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from time import perf_counter
from typing import Any

import numpy as np

from guard3d.act.orders import give_orders
from guard3d.checks import as_instance, as_number, as_point
from guard3d.decide.loop import decide
from guard3d.errors import Guard3DError
from guard3d.kernels import load_kernels
from guard3d.level.level import Level
from guard3d.mind import NOBODY, whole_ticks
from guard3d.sense.hearing import LOUDEST
from guard3d.world.events import Event, read_reports
from guard3d.world.guard import Guard
from guard3d.world.handles import Handles
from guard3d.world.hooks import Hooks, Listener
from guard3d.world.population import Population
from guard3d.world.simulation import Simulation
from guard3d.world.snapshot import Snapshot, freeze, thaw
from guard3d.world.target import Target

LONGEST_RUN = 1e6  # seconds, for one call


class World(Population):
    """Guards and targets in a level. The same calls in the same order give the same run, bit for bit."""

    def __init__(self, level: Level, seed: int = 0, tick_rate: float = 60) -> None:
        self._level = as_instance(level, "level", Level)
        if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
            raise Guard3DError(f"seed must be a whole number, 0 or more, not {brief(seed)}")
        tick_rate = as_number(tick_rate, "tick_rate", 0.1, 1000)
        load_kernels()
        self._simulation = Simulation(level, int(seed), tick_rate)
        self._guards, self._targets = Handles("guard"), Handles("target")
        self._hooks = Hooks()
        self._events: list[Event] = []  # of the tick that is running
        self._undelivered: list[Event] = []  # of ticks whose hooks raised
        self.phase_times = {"sense": 0.0, "decide": 0.0, "act": 0.0}  # seconds, in the last tick

    # The tick

    def step(self) -> list[Event]:
        """Run one tick, then its hooks, and return its events."""
        self._refuse_in_hook("step")
        simulation = self._simulation
        self._level.catch_up()
        simulation.tick += 1

        started = perf_counter()
        self._sense(simulation)
        sensed = perf_counter()
        self._decide(simulation)
        decided = perf_counter()
        self._act(simulation)
        self.phase_times = {
            "sense": sensed - started,
            "decide": decided - sensed,
            "act": perf_counter() - decided,
        }

        events, self._events = self._events, []
        self._undelivered += events
        if events or simulation.roster.tables.has_hooks:
            self._hooks.run(events, simulation.roster, self._guards.in_order)
        events, self._undelivered = self._undelivered, []
        return events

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

    def _decide(self, simulation: Simulation) -> None:
        """From what each guard knows to its state. No target is in sight of this code."""
        roster, tables = simulation.roster, simulation.roster.tables
        minds, configs = roster.minds.rows, roster.configs.rows
        fired = decide(minds, configs, tables.states, tables.rules, tables.tick_rate, simulation.reports)
        self._report(fired)
        if tables.has_searchers:
            rows = minds, roster.duties.rows, roster.crowd.bodies, configs
            simulation.searches.update(*rows, simulation.targets.rows["top_speed"], simulation.tick)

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

    def advance(self, dt: float, longest: float = 1.0) -> list[Event]:
        """Run the ticks that a frame of `dt` seconds holds; the remainder waits for the next frame.

        A frame counts for at most `longest` seconds, so that one slow frame does not make the next slower.
        """
        simulation = self._simulation
        dt, longest = as_number(dt, "dt", 0), as_number(longest, "longest", 0, LONGEST_RUN)
        self._refuse_in_hook("advance")
        owed = simulation.owed_ticks + min(dt, longest) * simulation.tick_rate
        ticks = int(owed + 1e-6)
        simulation.owed_ticks = max(owed - ticks, 0.0)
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
