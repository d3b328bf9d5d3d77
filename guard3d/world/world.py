"""The world and its tick: sense, decide, act."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from reprlib import repr as brief
from typing import Any

import numpy as np

from guard3d.act.attack import windup_progress
from guard3d.act.orders import give_orders
from guard3d.act.panning import pan_cameras
from guard3d.act.patrol import PRIME
from guard3d.arrays import Floats, Ints, Points
from guard3d.checks import as_choice, as_flag, as_instance, as_list, as_number, as_point
from guard3d.config import GuardConfig
from guard3d.decide.awareness import awareness_of
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.decide.state_machine import decide
from guard3d.errors import Guard3DError
from guard3d.kernels import load_kernels
from guard3d.level.level import Level
from guard3d.level.parts import Door, Lamp
from guard3d.mind import NOBODY, whole_ticks
from guard3d.search.samples import SPACING
from guard3d.sense.clues import notice_clues
from guard3d.sense.hearing import LOUDEST
from guard3d.sense.sounds import Guards, Noise
from guard3d.sense.touch import USUAL_RADIUS
from guard3d.world.cameras import (
    MAX_CAMERAS,
    USUAL_FACING,
    Camera,
    CameraConfig,
    CameraProfile,
    Cameras,
    as_camera_facing,
)
from guard3d.world.clues import MAX_CLUES, Clue
from guard3d.world.events import KINDS, Event
from guard3d.world.guard import Guard
from guard3d.world.handles import Handle, Handles
from guard3d.world.hooks import Hooks, Listener
from guard3d.world.reporting import read_reports, with_handles, with_names
from guard3d.world.roster import MAX_GUARDS, Profile, Roster
from guard3d.world.route import Route, as_gaze, as_route, check_near_floor
from guard3d.world.saves.archive import pack, refusing_damage, unpack
from guard3d.world.saves.loading import Loader
from guard3d.world.saves.saving import describe
from guard3d.world.simulation import CLOSING_PERIOD, Simulation
from guard3d.world.snapshot import Snapshot, freeze, thaw
from guard3d.world.target import FASTEST, Target
from guard3d.world.teams import GUARDS, INTRUDERS
from guard3d.world.timestep import LONGEST_FRAME, ticks_due
from guard3d.world.timing import timed
from guard3d.world.watcher import Watcher

MAX_TARGETS = 10_000
_SPLIT_THEM = "split them among several worlds"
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
        self._cameras = Handles[Camera]("camera")
        self._hooks = Hooks()
        self._frame_reader: Any = None  # made for its first `Frame`
        self._events: list[Event] = []  # of the tick that is running, or for the next to tell of
        self._undelivered: list[Event] = []  # of ticks whose hooks raised
        self._phase_times = {"sense": 0.0, "decide": 0.0, "act": 0.0}

    # The tick

    def step(self) -> list[Event]:
        """Run one tick, then its hooks, and return its events."""
        self._refuse_in_hook("step")
        simulation = self._simulation
        self._begin_tick(simulation)
        self._sense(simulation)
        self._decide(simulation)
        self._act(simulation)
        events, self._events = self._events, []
        self._undelivered += events
        if self._hooks.has_listeners or simulation.roster.tables.has_hooks:
            self._hooks.run(events, simulation.roster, self._guards.in_order)
        events, self._undelivered = self._undelivered, []
        return events

    @timed
    def _sense(self, simulation: Simulation) -> None:
        """From the level and the targets into each guard's mind."""
        roster, cameras, sounds, reports = (
            simulation.roster,
            simulation.cameras,
            simulation.sounds,
            simulation.reports,
        )
        guards = roster.minds.rows, roster.bodies, roster.configs.rows
        sides = simulation.teams.sides(self._level)
        figures = simulation.figures(sides)
        self._report(roster, simulation.senses.look(*guards, figures, sides, reports))
        if cameras.profiles:
            rows = cameras.minds.rows, cameras.bodies, cameras.configs.rows
            self._report(cameras, cameras.senses.look(*rows, figures, sides, reports))
        if sounds.noises or sounds.shouts:
            for count in sounds.hear_waiting(
                Guards(*guards), simulation.targets.rows, sides, simulation.tick, reports
            ):
                self._report(roster, count)
        if simulation.clues.infos and roster.tables.notices_clues:
            scene = simulation.clues.records.rows, self._level.occluders(), self._level.lighting()
            self._report(
                roster, notice_clues(*guards, *scene, simulation.tick, simulation.tick_rate, reports)
            )

    @timed
    def _decide(self, simulation: Simulation) -> None:
        """From what each guard knows to its state. No target is in sight of this code."""
        roster, clock = simulation.roster, (simulation.tick, simulation.tick_rate)
        for rows in (roster, simulation.cameras) if simulation.cameras.profiles else (roster,):
            brains = rows.tables.states, rows.tables.rules
            self._report(
                rows, decide(rows.minds.rows, rows.configs.rows, *brains, *clock, simulation.reports)
            )
        if roster.tables.has_searchers:
            simulation.searches.update(*roster.rows, simulation.speed_of, simulation.tick)

    @timed
    def _act(self, simulation: Simulation) -> None:
        """From each guard's state to its body."""
        roster, cameras, crowd = simulation.roster, simulation.cameras, simulation.roster.crowd
        clock = simulation.tick, simulation.tick_rate
        count, wants_stance = give_orders(
            *roster.rows,
            roster.waypoints.rows,
            simulation.shouts,
            simulation.seed % PRIME,
            *clock,
            simulation.reports,
        )
        self._report(roster, count)
        if wants_stance:
            simulation.choose_stances()
        crowd.step(simulation.fixtures.door_uses)
        if crowd.doors_wanted:
            simulation.open_doors()
        if simulation.fixtures.closers and simulation.tick % CLOSING_PERIOD == 0:
            simulation.close_doors()
        for index in crowd.newly_stuck:
            self._tell("stuck", guard := self._guards.in_order[index], guard.position)
        if cameras.profiles:
            mounted = cameras.minds.rows, cameras.mounts.rows, cameras.bodies, cameras.configs.rows
            self._report(cameras, pan_cameras(*mounted, *clock, simulation.reports))

    def _begin_tick(self, simulation: Simulation) -> None:
        """Take in what has been done since the last."""
        self._level.catch_up()
        simulation.roster.crowd.follow_navmeshes()
        if simulation.fixtures.is_behind():
            simulation.fixtures.follow_level(simulation.roster.crowd.time)
        if simulation.set_up is None:
            simulation.set_up = simulation.set_up_now(self._level)
        simulation.tick += 1
        for event in self._events:
            event.time = self.time
        if simulation.wake_ticks:
            for guard_id in [each for each, tick in simulation.wake_ticks.items() if tick <= simulation.tick]:
                with suppress(Guard3DError):  # it waits for some floor to stand on
                    self._guards.by_id[guard_id].wake()

    def _report(self, rows: Roster | Cameras, count: int) -> None:
        if count:
            read_reports(self, rows, count, self._events)

    def _tell(self, kind: str, guard: Any, position: Any, **details: Any) -> None:
        self._events.append(Event(kind, guard, self.time, as_point(position, "position"), **details))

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
        *,
        team: str = GUARDS,
        radius: float | None = None,
        height: float | None = None,
        **fields: Any,
    ) -> Guard:
        """A guard that starts at `route[0]`. One point is a post. `fields` are `GuardConfig` fields.

        Its `radius` and `height` are the level's unless given.
        """
        if facing is not None:
            as_gaze(facing := as_point(facing, "facing"))
        model = Profile(name, brain, config, (), route_mode, facing, team, radius, height)
        return self._add_guards([as_route(route)], model, fields)[0]

    def add_guards(
        self,
        routes: Any,
        config: GuardConfig | None = None,
        brain: Brain = CLASSIC,
        route_mode: str = "loop",
        *,
        team: str = GUARDS,
        radius: float | None = None,
        height: float | None = None,
        **fields: Any,
    ) -> list[Guard]:
        """One guard for each route."""
        count = len(routes) if isinstance(routes, list | tuple | np.ndarray) and np.iterable(routes) else 0
        self._guards.check_room(count, MAX_GUARDS, _SPLIT_THEM)
        checked = []
        for number, route in enumerate(as_list(routes, "routes", object)):
            try:
                checked.append(as_route(route))
            except Guard3DError as error:
                raise Guard3DError(f"routes[{number}]: {error}") from None
        return self._add_guards(
            checked, Profile(None, brain, config, (), route_mode, None, team, radius, height), fields
        )

    def _add_guards(self, routes: list[Route], given: Profile, fields: dict[str, Any]) -> list[Guard]:
        model = given.checked(fields)
        self._guards.check_room(len(routes), MAX_GUARDS, _SPLIT_THEM)
        self._simulation.teams.check(model.team)
        check_near_floor(self._simulation.roster.navmesh_of(model), routes)
        profiles = [model._replace(name=self._guards.free_name(model.name), route=route) for route in routes]
        first_id = self._simulation.add_guards(profiles) if profiles else 0
        guards = [self._guards.add(Guard(self, each.name), first_id + n) for n, each in enumerate(profiles)]
        for guard in guards if self.tick or self._hooks.is_wanted("added") else ():
            self._tell("added", guard, guard.position)
        return guards

    def add_target(
        self,
        position: Any,
        name: str | None = None,
        top_speed: float = 4.0,
        crouching: bool = False,
        *,
        team: str = INTRUDERS,
    ) -> Target:
        """Something for the guards to sense. Searchers take it to move at up to `top_speed`."""
        position, crouching = as_point(position, "position"), as_flag(crouching, "crouching")
        top_speed = as_number(top_speed, "top_speed", 0, FASTEST)
        self._simulation.teams.check(team)
        self._targets.check_room(1, MAX_TARGETS, "remove those that are done with")
        target = self._targets.add(Target(self, self._targets.free_name(name)), self._simulation.new_id())
        self._simulation.targets.append(1)["id"] = target._id
        self._simulation.casts["target"].join(target.name, self.tick > 0)
        target.position, target.top_speed, target.crouching = position, top_speed, crouching
        target.team, target.radius, target.enabled = team, USUAL_RADIUS, True
        return target

    def add_camera(
        self,
        position: Any,
        facing: Any = USUAL_FACING,
        config: CameraConfig | None = None,
        name: str | None = None,
        *,
        team: str = GUARDS,
        on: bool = True,
        **fields: Any,
    ) -> Camera:
        """A security camera, with its lens at `position`. `fields` are `CameraConfig` fields."""
        position, facing, on = as_point(position, "position"), as_camera_facing(facing), as_flag(on, "on")
        config = (CameraConfig() if config is None else as_instance(config, "config", CameraConfig)).replace(
            **fields
        )
        self._simulation.teams.check(team)
        self._cameras.check_room(1, MAX_CAMERAS, "remove those that are done with")
        profile = CameraProfile(self._cameras.free_name(name), config, position, facing, team)
        return self._cameras.add(Camera(self, profile.name), self._simulation.add_camera(profile, on))

    def add_clue(self, position: Any, name: str = "clue", awareness: float = 0.5) -> Clue:
        """Something on the floor for a guard to notice. From 0.75, it brings a search and a shout."""
        position, name = as_point(position, "position"), as_instance(name, "name", str)
        awareness, clues = as_number(awareness, "awareness", 0, 1), self._simulation.clues
        if len(clues.infos) >= MAX_CLUES:
            raise Guard3DError(f"a world holds at most {MAX_CLUES:,} clues; remove those that are done with")
        clues.add(new_id := self._simulation.new_clue_id(), name, position, awareness)
        return Clue(self, clues.infos[new_id])

    def remove_guard(self, guard: Guard) -> None:
        index = self._index_of(guard, Guard)
        self._lose(guard)
        self._simulation.remove(self._simulation.roster, index)
        self._guards.remove(guard)

    def remove_target(self, target: Target) -> None:
        """Guards that were watching it report it lost in the next tick."""
        index = self._index_of(target, Target)
        self._lose(target)
        self._simulation.casts["target"].leave(
            target.name, [np.take(self._simulation.targets.rows, [index])], self.tick > 0
        )
        self._simulation.targets.remove(index)
        self._targets.remove(target)

    def remove_camera(self, camera: Camera) -> None:
        self._simulation.remove(self._simulation.cameras, self._index_of(camera, Camera))
        self._cameras.remove(camera)

    def _lose(self, gone: Guard | Target) -> None:
        self._events = [event for event in self._events if event.guard is not gone]
        for rows, index in self._simulation.forget(gone._id):
            watcher = (self._guards if rows is self._simulation.roster else self._cameras).in_order[index]
            self._tell("lost", watcher, watcher.last_known_position, target=gone)

    def wait_at_door(self, door: Door, seconds: float) -> None:
        """Keep guards from going through an open door for a while, as when it is slow to swing."""
        until = self._simulation.roster.crowd.time + as_number(seconds, "seconds", 0, LONGEST_RUN)
        self._simulation.fixtures.hold_up(as_instance(door, "door", Door)._key, until)

    def set_hostile(self, team: str, other: str, hostile: bool = True) -> None:
        """Say whether two teams are hostile to one another. Unless told, teams that differ are."""
        self._simulation.teams.set_hostile(team, other, as_flag(hostile, "hostile"))

    def is_hostile(self, team: str, other: str) -> bool:
        return self._simulation.teams.are_hostile(team, other)

    def set_config_values(self, field: str, values: Any) -> None:
        """Set one `GuardConfig` field of every guard, to one value or to one each."""
        self._simulation.roster.set_config_values(field, values, self._hooks.running)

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

    @property
    def cameras(self) -> tuple[Camera, ...]:
        return self._cameras.all()

    @property
    def clues(self) -> tuple[Clue, ...]:
        """Found or not. A door or a lamp becomes one in the tick after it is switched."""
        return tuple(Clue(self, info) for info in self._simulation.clues.infos.values())

    def camera(self, name: str) -> Camera:
        return self._cameras.find(name)

    def guard(self, name: str) -> Guard:
        return self._guards.find(name)

    @property
    def positions(self) -> Points:
        """A copy, with a row for each guard. So are the other arrays."""
        return self._simulation.roster.bodies["position"].copy()

    @property
    def facings(self) -> Points:
        return self._simulation.roster.bodies["facing"].copy()

    @property
    def gazes(self) -> Points:
        return self._simulation.roster.bodies["gaze"].copy()

    @property
    def velocities(self) -> Points:
        return self._simulation.roster.bodies["velocity"].copy()

    @property
    def awareness(self) -> Floats:
        return awareness_of(self._simulation.roster.minds.rows)

    @property
    def attack_progress(self) -> Floats:
        roster = self._simulation.roster
        return windup_progress(roster.actions.rows, roster.configs.rows, self._simulation.tick_rate)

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
        self._index_of(target, Target)
        return self._simulation.senses.watchers(self._simulation.roster.minds.rows, target._id)

    @property
    def noises(self) -> list[Noise]:
        """The noises of the last second."""
        return self._simulation.sounds.recent(self.time)

    def belief(self) -> tuple[Points, Floats]:
        """Where searching guards think a target may be: floor points, and chances that sum to 1 a search."""
        return self._simulation.searches.heat(self._simulation.roster.actions.rows)

    belief_spacing = SPACING  # metres between those points

    def _index_of(self, handle: Any, kind: type[Handle]) -> int:
        if as_instance(handle, kind.__name__.lower(), kind).world is not self:
            raise Guard3DError(f"{handle!r} belongs to another world")
        return int(handle.index)

    def _sensed(self, figure_id: int) -> Target | Guard | None:
        return self._targets.by_id.get(figure_id) or self._guards.by_id.get(figure_id)

    def _subject(self, subject: tuple[str, int] | None) -> Any:
        """What a clue is about."""
        if subject is None or subject[0] == "body":
            return subject and self._guards.by_id.get(subject[1])
        kind = Door if subject[0] == Door.noun else Lamp
        return self._level.part(kind, subject[1]) if subject[1] in self._level.specs_of(kind) else None

    # Listening

    def on(self, kind: str, callback: Listener) -> None:
        """Call `callback(event)` for each event of a kind, once its tick is over."""
        self._hooks.add(kind, callback)

    def off(self, kind: str, callback: Listener) -> None:
        self._hooks.remove(kind, callback)

    def declare_event(self, kind: str) -> None:
        """Make a kind of event of your own known to `on` and `emit`, which refuse a misspelt one."""
        self._hooks.declare(kind)

    def emit(
        self, kind: str, guard: Any = None, position: Any = None, target: Any = None, **data: Any
    ) -> None:
        """Send an event of your own with those of the next tick. `position` is the guard's unless given."""
        if not self._hooks.own_kinds or kind in KINDS:
            raise Guard3DError(f"only your own events can be sent; first call declare_event({brief(kind)})")
        as_choice(kind, "event kind", self._hooks.own_kinds)
        for handle, expected in ((guard, Watcher), (target, Handle)):
            if handle is not None:
                self._index_of(handle, expected)
        place = position if position is not None else (0, 0, 0) if guard is None else guard.position
        self._tell(kind, guard, place, target=target, data=data)

    def hand_to_hooks(self, wrap: Callable[[Guard], Any]) -> None:
        """Have states' hooks get `wrap(guard)`. An engine adapter gives them its own handles this way."""
        self._hooks.wrap = wrap

    def _refuse_in_hook(self, what: str) -> None:
        if self._hooks.running:
            raise Guard3DError(f"a hook or listener cannot {what} its own world; do it after step() returns")

    # Saving

    def snapshot(self) -> Snapshot:
        """All that can change, the level's doors, boxes and lamps included."""
        handles = tuple(each.saved() for each in (self._guards, self._targets, self._cameras))
        waiting = [with_names(event) for event in self._events]
        return Snapshot(self._level.snapshot(), *freeze(self._simulation, self._level), handles, waiting)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot; the run goes on as it did from there. Handles stay valid, by name."""
        self._refuse_in_hook("restore")
        self._restore(as_instance(snapshot, "snapshot", Snapshot))
        self._undelivered = []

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
        self._level.restore(snapshot.level)  # first, since it may be refused
        self._become(thaw(snapshot, self._level), snapshot.handles, snapshot.waiting)

    def _become(self, simulation: Simulation, handles: Any, waiting: list[dict[str, Any]]) -> None:
        self._simulation, (guards, targets, cameras) = simulation, handles
        self._guards.reset(guards, lambda name: Guard(self, name))
        self._targets.reset(targets, lambda name: Target(self, name))
        self._cameras.reset(cameras, lambda name: Camera(self, name))
        self._events = [with_handles(self, values) for values in waiting]

    def save_state(self) -> bytes:
        """What play has changed, in a form that loads after a patch and in every later release."""
        return pack(describe(self))

    def load_state(self, data: bytes) -> list[str]:
        """Go on from a save. Returns a sentence for each thing that no longer fitted, and was put right."""
        return self._load(unpack(data)).notes

    def _load(self, saved: dict[str, Any]) -> Loader:
        self._refuse_in_hook("load a save into")
        with self.editing(), refusing_damage():
            loader = Loader(self, saved)
            self._become(loader.simulation, loader.handles, loader.events)
        self._events = [event for event in self._events if not (event.guard and event.guard.removed)]
        self._undelivered = []
        return loader

    def restart(self) -> None:
        """Send every guard back to the start of its route, knowing nothing. Time runs on."""
        self._level.catch_up()
        self._simulation.restart(self._level)
        self._events = [event for event in self._events if event.kind not in ("lost", "transition")]

    def digest(self) -> str:
        """A short hash of the guards and targets. Runs that are the same have the same one."""
        return self._simulation.digest()
