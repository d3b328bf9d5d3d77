"""Every guard's data, as rows that line up: one row of each array, and one profile, per guard."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from guard3d.act.action_state import ActionState, WaypointRecord
from guard3d.arrays import Array, Points, RecordList, Vector
from guard3d.body import Body
from guard3d.checks import as_choice, as_instance, as_number, as_points
from guard3d.config import Config, GuardConfig, config_row
from guard3d.decide.brain import Brain
from guard3d.decide.tables import Tables
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.mind import Mind
from guard3d.navigation.crowd.crowd import Crowd
from guard3d.navigation.navmesh import NavMesh
from guard3d.sense.targets import TargetRecord
from guard3d.world.route import ROUTE_MODES, Route, as_gaze, check_near_floor, waypoint_rows
from guard3d.world.teams import GUARDS

MAX_GUARDS = 100_000
PLAYED_WITH = ("route", "route_mode", "team")  # what a game gives as orders, so that a save holds it
EYE_SHARE = 0.9  # of its height


class Profile(NamedTuple):
    """A guard as it was described. Kernels read the rows made from this."""

    name: Any  # None until it is given a free one
    brain: Brain
    config: Any  # a `GuardConfig`, once checked
    route: Route
    route_mode: str
    facing: Vector | None
    team: str = GUARDS
    radius: float | None = None  # None for the level's own
    height: float | None = None
    can_turn_head: bool = True
    as_added: tuple[Any, ...] = ()  # its PLAYED_WITH fields, before play changed any
    before_hooks: tuple[tuple[str, Any], ...] = ()  # the settings that hooks have changed, as they were

    def kind(self) -> tuple[Any, ...]:
        """What guards must share to be added together."""
        return self.brain, id(self.config), self.team, self.radius, self.height, self.can_turn_head

    def checked(self, fields: dict[str, Any]) -> "Profile":
        """A user's arguments to `add_guard`, with `fields` set in the config."""
        config = GuardConfig() if self.config is None else as_instance(self.config, "config", GuardConfig)
        return self._replace(
            config=config.replace(**fields),
            brain=as_instance(self.brain, "brain", Brain),
            route_mode=as_choice(self.route_mode, "route_mode", ROUTE_MODES),
            radius=None if self.radius is None else as_number(self.radius, "radius", 0, 10),
            height=None if self.height is None else as_number(self.height, "height", 0.1, 100),
        )

    def with_config(self, config: GuardConfig, by_hook: bool) -> "Profile":
        """What a hook or a listener sets is state, which a save holds. Any other change is tuning."""
        before = dict(self.before_hooks)
        for name in (each.name for each in config.settings()) if by_hook else list(before):
            if (old := getattr(self.config, name)) != (new := getattr(config, name)):
                first = before.pop(name, old)
                before |= {name: first} if by_hook and first != new else {}
        return self._replace(config=config, before_hooks=tuple(before.items()))

    def tuning(self) -> GuardConfig:
        """Its config, less what hooks have changed."""
        return self.config.replace(**dict(self.before_hooks)) if self.before_hooks else self.config

    def config_row(self) -> tuple[float, ...]:
        """The fields of its `Config` record. A guard that is given a height has its eyes within that."""
        highest = self.config.eye_height if self.height is None else EYE_SHARE * self.height
        config = self.config if self.can_turn_head else self.config.replace(head_turn=0)
        return config_row(config, self.brain.hearing, eye_height=min(config.eye_height, highest))

    def first_facing(self) -> Vector:
        """The facing given, or else toward the next waypoint."""
        if given := self.facing or self.route[0].facing:
            return as_gaze(given)
        x, _, z = self.route[0].position
        for waypoint in self.route:
            if abs(waypoint.position[0] - x) + abs(waypoint.position[2] - z) > 1e-6:
                return as_gaze((waypoint.position[0] - x, 0.0, waypoint.position[2] - z))
        return 1.0, 0.0, 0.0


_played_with = attrgetter(*PLAYED_WITH)


class Roster:
    def __init__(self, level: Level, tick_rate: float) -> None:
        self.tables = Tables(tick_rate)
        self.level, self.crowd = level, Crowd(1 / tick_rate)
        self.profiles: list[Profile] = []
        self.minds, self.configs, self.actions = RecordList(Mind), RecordList(Config), RecordList(ActionState)
        self.waypoints = RecordList(WaypointRecord)
        self._unused_waypoints = 0
        self._brains: Counter[Brain] = Counter()  # how many guards have each

    @property
    def bodies(self) -> Array[Body]:
        return self.crowd.bodies

    @property
    def rows(self) -> tuple[Array[Mind], Array[ActionState], Array[Body], Array[Config]]:
        return self.minds.rows, self.actions.rows, self.crowd.bodies, self.configs.rows

    def navmesh_of(self, profile: Profile) -> NavMesh:
        if profile.radius is None and profile.height is None:
            return self.level.navmesh
        usual = self.level.settings
        radius = usual.agent_radius if profile.radius is None else profile.radius
        return self.level.navmesh_for(radius, profile.height or usual.agent_height)

    def add(self, profiles: Sequence[Profile], first_id: int, team: int) -> None:
        """Add guards that share a brain, a config and a size."""
        first, brain = len(self.profiles), profiles[0].brain
        self.profiles += [
            each if each.as_added else each._replace(as_added=_played_with(each)) for each in profiles
        ]
        self._brains[brain] += len(profiles)
        minds = self.minds.append(len(profiles))
        minds[:] = self.tables.fresh_mind(brain)
        minds["id"], minds["team"] = first_id + np.arange(len(profiles)), team
        self.configs.append(len(profiles))[:] = profiles[0].config_row()
        self.actions.append(len(profiles))
        self._start_routes(first)

    def remove(self, index: int) -> None:
        profile = self.profiles.pop(index)
        self._unused_waypoints += len(profile.route)
        self.crowd.remove(index)
        for records in (self.minds, self.configs, self.actions):
            records.remove(index)
        self._drop_unused_waypoints()
        self._release(profile.brain)

    def restart(self) -> None:
        """Put every guard back as it was when added, with the config and route it has now."""
        for navmesh in {self.navmesh_of(profile) for profile in self.profiles}:
            navmesh.snap((0, 0, 0))  # refuses a level with no floor, before anything has changed
        self.waypoints, self._unused_waypoints = RecordList(WaypointRecord), 0
        self.crowd = Crowd(1 / self.tables.tick_rate)
        self.actions.rows[:] = np.zeros(1, ActionState.dtype)
        for index, profile in enumerate(self.profiles):
            self.tables.start_afresh(self.minds.rows, index, profile.brain)
        self.minds.rows["facts"] = 0
        if self.profiles:
            self._start_routes(0)

    def set_config(self, index: int, config: GuardConfig, by_hook: bool = False, **more: Any) -> None:
        profile = self.profiles[index] = self.profiles[index].with_config(config, by_hook)._replace(**more)
        self.configs.rows[index] = profile.config_row()

    def set_brain(self, index: int, brain: Brain) -> None:
        """The guard knows nothing, and is in the brain's first state unless it is down."""
        old, mind = self.profiles[index].brain, self.minds.rows[index]
        profile = self.profiles[index] = self.profiles[index]._replace(brain=brain)
        self._brains[brain] += 1
        self.configs.rows[index], mind["facts"] = profile.config_row(), 0
        self.tables.start_afresh(self.minds.rows, index, brain, bool(mind["is_down"]))
        self._stop_acting(index)
        self._release(old)

    def set_size(self, index: int, **size: Any) -> None:
        """Give a guard another `radius` or `height`, and put it on the floor that fits that."""
        profile, body = self.profiles[index]._replace(**size).checked({}), self.bodies[index]
        check_near_floor(navmesh := self.navmesh_of(profile), [profile.route])
        self.profiles[index], self.configs.rows[index] = profile, profile.config_row()
        body["radius"], body["height"] = navmesh.settings.agent_radius, navmesh.settings.agent_height
        if not self.minds.rows["is_down"][index]:
            self.crowd.place(index, navmesh, tuple(body["position"]))

    def set_first_facing(self, index: int, facing: Vector | None) -> None:
        profile = self.profiles[index]._replace(facing=facing)
        self.turn(index, profile.first_facing())
        self.profiles[index] = profile

    def set_config_values(self, field: str, values: Any, by_hook: bool) -> None:
        setting = GuardConfig.setting(field)
        if isinstance(values, str) or not np.iterable(values):
            values = [setting.check(values)] * len(self.profiles)
        values = [setting.check(value) for value in values]
        if len(values) != len(self.profiles):
            raise Guard3DError(f"{len(values)} values for {len(self.profiles)} guards; give one, or one each")
        # A crowd shares a few configs, so each is changed once and its rows are written together.
        groups, distinct = defaultdict(list), dict[GuardConfig, GuardConfig]()
        for index, (profile, value) in enumerate(zip(self.profiles, values, strict=True)):
            groups[
                id(profile.config), profile.brain.hearing, profile.height, profile.can_turn_head, value
            ].append(index)
        for (*_, value), indices in groups.items():
            config = self.profiles[indices[0]].config.replace(**{field: value})
            config = distinct.setdefault(config, config)  # equal configs are one object from now on
            for index in indices:
                self.profiles[index] = self.profiles[index].with_config(config, by_hook)
            self.configs.rows[indices] = self.profiles[indices[0]].config_row()

    def set_route(self, index: int, route: Route) -> None:
        """The guard goes on to the waypoint with the number it was making for, or to the last."""
        profile, action = self.profiles[index], self.actions.rows[index]
        self._unused_waypoints += len(profile.route)
        self.profiles[index] = profile._replace(route=route)
        action["first_waypoint"], action["waypoint_count"] = len(self.waypoints.rows), len(route)
        action["waypoint"], action["stopped_ticks"] = min(action["waypoint"], len(route) - 1), 0
        self.waypoints.append(len(route))[:] = waypoint_rows([route])
        self._drop_unused_waypoints()

    def set_route_mode(self, index: int, mode: str) -> None:
        self.profiles[index] = self.profiles[index]._replace(route_mode=mode)
        action = self.actions.rows[index]
        action["back_and_forth"], action["direction"] = mode == "back_and_forth", 1

    def turn(self, index: int, gaze: Vector) -> None:
        """Turn a guard at once. Its gaze rests at that pitch, and one with a post keeps that facing there."""
        action = self.actions.rows[index]
        self.crowd.turn(slice(index, index + 1), np.array([gaze]))
        action["rest_facing"], action["usual_pitch"] = gaze, gaze[1]
        if action["waypoint_count"] == 1:
            self.waypoints.rows["facing"][action["first_waypoint"]] = gaze

    def place(self, index: int, point: Vector) -> None:
        self.crowd.place(index, self.navmesh_of(self.profiles[index]), point)

    def take_up_posts(self, rows: slice, post_facings: Points, positions: Points) -> None:
        """After a load: put guards on their routes, and on the floor unless they are down."""
        actions = self.actions.rows[rows]
        actions["waypoint"], actions["search_cell"] = (
            actions["waypoint"].clip(0, actions["waypoint_count"] - 1),
            -1,
        )
        actions["direction"] = np.where((actions["direction"] < 0) & actions["back_and_forth"], -1, 1)
        is_post = actions["waypoint_count"] == 1
        self.waypoints.rows["facing"][actions["first_waypoint"][is_post]] = post_facings[is_post]
        self.crowd.place_all(rows, as_points(positions, "positions"))
        for index in np.flatnonzero(self.minds.rows["is_down"]).tolist():
            self.crowd.lay_down(index, tuple(positions[index]))

    def lay_down(self, index: int, point: Vector) -> None:
        self.crowd.lay_down(index, point)
        self._stop_acting(index)

    def _stop_acting(self, index: int) -> None:
        action = self.actions.rows[index]
        action["winding_up"] = action["has_stance"] = action["wants_stance"] = False
        action["stopped_ticks"], action["party"] = 0, 0

    def describe_as_targets(self, figures: Array[TargetRecord]) -> None:
        """Fill a row for each guard, for hostile guards to sense."""
        minds, bodies = self.minds.rows, self.bodies
        figures["position"], figures["radius"] = bodies["position"], bodies["radius"]
        figures["id"], figures["team"], figures["enabled"] = minds["id"], minds["team"], ~minds["is_down"]
        figures["head_height"], figures["is_guard"] = self.configs.rows["eye_height"], True

    def _start_routes(self, first: int) -> None:
        profiles, actions = self.profiles[first:], self.actions.rows[first:]
        gazes, done = np.array([profile.first_facing() for profile in profiles]), 0
        for _, alike in groupby(profiles, attrgetter("radius", "height")):
            starts = np.array([profile.route[0].position for profile in alike])
            self.crowd.add(self.navmesh_of(profiles[done]), starts, gazes[done : done + len(starts)])
            done += len(starts)
        counts = np.array([len(profile.route) for profile in profiles], np.int32)
        actions["waypoint_count"], actions["direction"], actions["was_on_duty"] = counts, 1, True
        actions["first_waypoint"] = len(self.waypoints.rows) + counts.cumsum() - counts
        actions["back_and_forth"] = [profile.route_mode == "back_and_forth" for profile in profiles]
        actions["usual_pitch"] = gazes[:, 1] * [profile.facing is not None for profile in profiles]
        # A patrol sets off at once, unless its first waypoint has a pause or an action of its own.
        actions["waypoint"] = [
            len(p.route) > 1 and p.route[0].wait is p.route[0].action is None for p in profiles
        ]
        self.waypoints.append(int(counts.sum()))[:] = waypoint_rows([profile.route for profile in profiles])
        self.waypoints.rows["facing"][actions["first_waypoint"][counts == 1]] = gazes[counts == 1]

    def _release(self, brain: Brain) -> None:
        self._brains[brain] -= 1
        if not self._brains[brain]:
            del self._brains[brain]
            self._drop_unused_brains()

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
        old, actions = self.waypoints.rows, self.actions.rows
        if 2 * self._unused_waypoints > len(old) + 64:
            counts = actions["waypoint_count"]
            firsts = counts.cumsum() - counts
            kept = np.repeat(actions["first_waypoint"] - firsts, counts) + np.arange(counts.sum())
            self.waypoints, self._unused_waypoints = RecordList(WaypointRecord), 0
            self.waypoints.append(len(kept))[:] = old[kept]
            actions["first_waypoint"] = firsts
