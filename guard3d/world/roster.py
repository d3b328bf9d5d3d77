"""Every guard's data, as rows that line up: one row of each array, and one profile, per guard."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from guard3d.act.action_state import ActionState, WaypointRecord
from guard3d.arrays import RecordList, Vector
from guard3d.config import Config, GuardConfig, config_row
from guard3d.decide.brain import Brain
from guard3d.decide.tables import Tables
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.mind import Mind
from guard3d.navigation.crowd.crowd import Crowd
from guard3d.world.route import Route, as_facing, waypoint_rows

MAX_GUARDS = 100_000


class Profile(NamedTuple):
    """A guard as it was described. Kernels read the rows made from this."""

    name: str
    brain: Brain
    config: GuardConfig
    route: Route
    route_mode: str
    facing: Vector | None

    def first_facing(self) -> Vector:
        """The facing given, or else toward the next waypoint."""
        if given := self.facing or self.route[0].facing:
            return as_facing(given)
        x, _, z = self.route[0].position
        for waypoint in self.route:
            if abs(waypoint.position[0] - x) + abs(waypoint.position[2] - z) > 1e-6:
                return as_facing((waypoint.position[0] - x, 0.0, waypoint.position[2] - z))
        return 1.0, 0.0, 0.0


class Roster:
    def __init__(self, level: Level, tick_rate: float) -> None:
        self.tables = Tables(tick_rate)
        self.crowd = Crowd(level.navmesh, 1 / tick_rate)
        self.profiles: list[Profile] = []
        self.minds, self.configs, self.duties = RecordList(Mind), RecordList(Config), RecordList(ActionState)
        self.waypoints = RecordList(WaypointRecord)
        self._unused_waypoints = 0
        self._brains: Counter[Brain] = Counter()  # how many guards have each

    def add(self, profiles: Sequence[Profile]) -> None:
        """Add guards that share one brain and one config."""
        first, brain = len(self.profiles), profiles[0].brain
        self.profiles += profiles
        self._brains[brain] += len(profiles)
        self.minds.append(len(profiles))[:] = self.tables.fresh_mind(brain)
        self.configs.append(len(profiles))[:] = config_row(profiles[0].config, brain.hearing)
        self.duties.append(len(profiles))
        self._start_routes(first)

    def remove(self, index: int) -> None:
        profile = self.profiles.pop(index)
        self._unused_waypoints += len(profile.route)
        self.crowd.remove(index)
        for records in (self.minds, self.configs, self.duties):
            records.remove(index)
        self._drop_unused_waypoints()
        self._brains[profile.brain] -= 1
        if not self._brains[profile.brain]:
            del self._brains[profile.brain]
            self._drop_unused_brains()

    def restart(self) -> None:
        """Put every guard back as it was when added, with the config and route it has now."""
        if self.profiles:
            self.crowd.navmesh.snap((0, 0, 0))  # refuses a level with no floor, before anything has changed
        self.waypoints, self._unused_waypoints = RecordList(WaypointRecord), 0
        self.crowd = Crowd(self.crowd.navmesh, 1 / self.tables.tick_rate)
        self.duties.rows[:] = np.zeros(1, ActionState.dtype)
        for index, profile in enumerate(self.profiles):
            self.minds.rows[index] = self.tables.fresh_mind(profile.brain)[0]
        if self.profiles:
            self._start_routes(0)

    def set_config(self, index: int, config: GuardConfig) -> None:
        profile = self.profiles[index] = self.profiles[index]._replace(config=config)
        self.configs.rows[index] = config_row(config, profile.brain.hearing)

    def set_config_values(self, field: str, values: Any) -> None:
        setting = GuardConfig.setting(field)
        if isinstance(values, str) or not np.iterable(values):
            values = [setting.check(values)] * len(self.profiles)
        values = [setting.check(value) for value in values]
        if len(values) != len(self.profiles):
            raise Guard3DError(f"{len(values)} values for {len(self.profiles)} guards; give one, or one each")
        # A crowd shares a few configs, so each is changed once and its rows are written together.
        groups, distinct = defaultdict(list), dict[GuardConfig, GuardConfig]()
        for index, (profile, value) in enumerate(zip(self.profiles, values, strict=True)):
            groups[id(profile.config), profile.brain.hearing, value].append(index)
        for (_, hearing, value), indices in groups.items():
            config = self.profiles[indices[0]].config.replace(**{field: value})
            config = distinct.setdefault(config, config)  # equal configs are one object from now on
            self.configs.rows[indices] = config_row(config, hearing)
            for index in indices:
                self.profiles[index] = self.profiles[index]._replace(config=config)

    def set_route(self, index: int, route: Route) -> None:
        """The guard goes on to the waypoint with the number it was making for, or to the last."""
        profile, duty = self.profiles[index], self.duties.rows[index]
        self._unused_waypoints += len(profile.route)
        self.profiles[index] = profile._replace(route=route)
        duty["first_waypoint"], duty["waypoint_count"] = len(self.waypoints.rows), len(route)
        duty["waypoint"], duty["stopped_ticks"] = min(duty["waypoint"], len(route) - 1), 0
        self.waypoints.append(len(route))[:] = waypoint_rows([route])
        self._drop_unused_waypoints()

    def set_route_mode(self, index: int, mode: str) -> None:
        self.profiles[index] = self.profiles[index]._replace(route_mode=mode)
        duty = self.duties.rows[index]
        duty["back_and_forth"], duty["direction"] = mode == "back_and_forth", 1

    def turn(self, index: int, facing: Vector) -> None:
        """Turn a guard at once. A guard with a post keeps that facing there."""
        duty = self.duties.rows[index]
        self.crowd.bodies["facing"][index] = duty["rest_facing"] = facing
        if duty["waypoint_count"] == 1:
            self.waypoints.rows["facing"][duty["first_waypoint"]] = facing

    def _start_routes(self, first: int) -> None:
        profiles, duties = self.profiles[first:], self.duties.rows[first:]
        starts = np.array([profile.route[0].position for profile in profiles])
        self.crowd.add(starts, np.array([profile.first_facing() for profile in profiles]))
        counts = np.array([len(profile.route) for profile in profiles], np.int32)
        duties["waypoint_count"], duties["direction"] = counts, 1
        duties["first_waypoint"] = len(self.waypoints.rows) + counts.cumsum() - counts
        duties["back_and_forth"] = [profile.route_mode == "back_and_forth" for profile in profiles]
        # A patrol sets off at once, unless its first waypoint has a pause of its own.
        duties["waypoint"] = [len(p.route) > 1 and p.route[0].wait is None for p in profiles]
        self.waypoints.append(int(counts.sum()))[:] = waypoint_rows([profile.route for profile in profiles])
        posts = counts == 1
        self.waypoints.rows["facing"][duties["first_waypoint"][posts]] = self.crowd.bodies["facing"][first:][
            posts
        ]

    def _drop_unused_brains(self) -> None:
        old, minds = self.tables, self.minds.rows
        if len(old) > 2 * len(self._brains) + 2:
            self.tables = new = Tables(old.tick_rate)
            moved = {
                brain: np.subtract(new.first_rows(brain), old.first_rows(brain)) for brain in self._brains
            }
            states, rules = (
                np.array([moved[profile.brain] for profile in self.profiles], int).reshape(-1, 2).T
            )
            minds["state"] += states
            minds["rule"] += rules * (minds["rule"] >= 0)

    def _drop_unused_waypoints(self) -> None:
        old, duties = self.waypoints.rows, self.duties.rows
        if 2 * self._unused_waypoints > len(old) + 64:
            counts = duties["waypoint_count"]
            firsts = counts.cumsum() - counts
            kept = np.repeat(duties["first_waypoint"] - firsts, counts) + np.arange(counts.sum())
            self.waypoints, self._unused_waypoints = RecordList(WaypointRecord), 0
            self.waypoints.append(len(kept))[:] = old[kept]
            duties["first_waypoint"] = firsts
