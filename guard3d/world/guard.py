"""One guard, as users see it."""

from typing import Any

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.act.attack import windup_progress
from guard3d.arrays import Floats, Points, Vector
from guard3d.checks import as_choice, as_flag, as_instance, as_number, as_point
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.errors import Guard3DError
from guard3d.mind import Go, Lead, whole_ticks
from guard3d.navigation.navmesh import NavMesh
from guard3d.world.roster import Profile, Roster
from guard3d.world.route import ROUTE_MODES, Route, Waypoint, as_gaze, as_route, check_near_floor
from guard3d.world.watcher import Watcher, expose_settings


class Guard(Watcher):
    """Every `GuardConfig` field is an attribute too, checked when it is set and in force at the next tick."""

    __slots__ = ()

    @property
    def _rows(self) -> Roster:
        return self._world._simulation.roster

    @property
    def _profile(self) -> Profile:
        return self._rows.profiles[self.index]

    @property
    def _action(self) -> ActionState:
        return self._rows.actions.rows[self.index]

    @property
    def config(self) -> GuardConfig:
        return self._profile.config

    @config.setter
    def config(self, config: GuardConfig) -> None:
        self._rows.set_config(
            self.index, as_instance(config, "config", GuardConfig), self.world._hooks.running
        )

    @property
    def brain(self) -> Brain:
        """Given another, the guard starts in that one's first state, where it stands, knowing nothing."""
        return self._profile.brain

    @brain.setter
    def brain(self, brain: Brain) -> None:
        world, brain = self._world, as_instance(brain, "brain", Brain)
        world._refuse_in_hook("change a brain in")
        world._events = [event for event in world._events if event.guard is not self or not event.rule]
        if self._mind["tracking"]:
            world._tell("lost", self, self.last_known_position, target=self.target)
        world._simulation.clues.release(self._id)
        self._rows.set_brain(self.index, brain)

    def remove(self) -> None:
        self._world.remove_guard(self)

    # What it can be told

    def alert(self, position: Any, awareness: float = 1.0) -> None:
        """Send it to a place, as a radio call or a sense of your own would, in the next tick.

        An `awareness` of 1 starts a chase and 0.5 is a lead. A guard with a target in sight stays on that.
        """
        place, strength, mind = (
            as_point(position, "position"),
            as_number(awareness, "awareness", 0, 1),
            self._mind,
        )
        if not mind["is_down"] and strength > 0 and not (mind["has_tip"] and mind["tip_strength"] > strength):
            mind["has_tip"], mind["tip_place"], mind["tip_strength"] = True, place, strength

    @property
    def lead(self) -> str | None:
        """How it came by the place that it is after: "sight", "footsteps", "shout", "clue" and so on."""
        lead = Lead(self._mind["lead"])
        return None if lead == Lead.NONE else lead.name.lower()

    def look_at(self, point: Any) -> None:
        """Have it watch a point whenever it has no lead to follow. None lets go."""
        action = self._action
        if point is not None:
            action["look_at"] = as_point(point, "point")
        action["has_look_at"] = point is not None

    # Takedowns

    def knock_out(self, seconds: float | None = None, *, for_good: bool = False) -> None:
        """It lies where it is, sensing nothing, until `seconds` are up or it is woken. Its body is a clue.

        With `for_good`, a guard who finds it cannot wake it.
        """
        simulation, wake_tick = self._world._simulation, None
        if seconds is not None:
            wake_tick = simulation.tick + whole_ticks(
                as_number(seconds, "seconds", 0, 1e6), simulation.tick_rate
            )
        for_good = as_flag(for_good, "for_good")
        if not self.is_down:
            self._set_down(True, "knocked_out")
        simulation.lay_down(self.index, wake_tick, for_good)

    def wake(self) -> None:
        """It gets up on the nearest floor and goes back to its route, wary for good."""
        if self.is_down:
            self._world._simulation.get_up(self.index)  # first, since it may be refused
            self._set_down(False, "woken")
            self._mind["is_wary_for_good"] = True

    @property
    def is_down(self) -> bool:
        return bool(self._mind["is_down"])

    @property
    def hidden(self) -> bool:
        """Whether its body is out of sight, as in a locker."""
        return self.is_down and bool(self._world._simulation.body_of(self.index)["is_out_of_sight"])

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        if self.is_down:
            self._world._simulation.body_of(self.index)["is_out_of_sight"] = as_flag(hidden, "hidden")
        elif as_flag(hidden, "hidden"):
            raise Guard3DError(f"guard {self.name!r} is awake; knock it out before you hide it")

    # Body

    @property
    def position(self) -> Floats:
        """Its feet. Setting it puts the guard on the nearest floor at once; one who is down goes anywhere."""
        return self._rows.bodies["position"][self.index].copy()

    @position.setter
    def position(self, point: Any) -> None:
        if self.is_down:
            self._rows.crowd.lay_down(self.index, point := as_point(point, "position"))
            self._world._simulation.body_of(self.index)["position"] = point
        else:
            self._rows.place(self.index, self._on_floor(point, "position"))

    @property
    def facing(self) -> Floats:
        """The way that its body faces, which is level. Setting a pitched one sets where its gaze rests."""
        return self._rows.bodies["facing"][self.index].copy()

    @facing.setter
    def facing(self, direction: Any) -> None:
        self._rows.turn(self.index, as_gaze(direction))

    @property
    def radius(self) -> float:
        """Set it to None for the level's own. So too `height`."""
        return float(self._body["radius"])

    @radius.setter
    def radius(self, radius: float | None) -> None:
        self._rows.set_size(self.index, radius=radius)

    @property
    def height(self) -> float:
        return float(self._body["height"])

    @height.setter
    def height(self, height: float | None) -> None:
        self._rows.set_size(self.index, height=height)

    @property
    def navmesh(self) -> NavMesh:
        """The floor that a guard of its size can walk."""
        return self._rows.navmesh_of(self._profile)

    @property
    def size(self) -> dict[str, float]:
        """The `radius` and the `height` that it was added with, if any."""
        given = {"radius": self._profile.radius, "height": self._profile.height}
        return {name: value for name, value in given.items() if value is not None}

    @property
    def can_turn_head(self) -> bool:
        """False for a model that could not show it. The whole body then turns, whatever `head_turn` says."""
        return self._profile.can_turn_head

    @can_turn_head.setter
    def can_turn_head(self, can: bool) -> None:
        self._rows.set_config(self.index, self.config, can_turn_head=as_flag(can, "can_turn_head"))

    @property
    def velocity(self) -> Floats:
        return self._body["velocity"].copy()

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.velocity))

    @property
    def path(self) -> Points:
        """The corners that lie ahead of it."""
        return self._rows.crowd.path(self.index)

    @property
    def stuck(self) -> bool:
        return bool(self._body["stuck"])

    @property
    def attack_progress(self) -> float:
        """How far along a wind-up it is, from 0 to 1."""
        return float(
            windup_progress(self._action, self._rows.configs.rows[self.index], self._tables.tick_rate)
        )

    # Duty

    @property
    def route(self) -> Route:
        return self._profile.route

    @route.setter
    def route(self, points: Any) -> None:
        route = as_route(points)
        check_near_floor(self.navmesh, [route])
        self._rows.set_route(self.index, route)

    @property
    def route_mode(self) -> str:
        """What it does after the last waypoint: "loop" or "back_and_forth"."""
        return self._profile.route_mode

    @route_mode.setter
    def route_mode(self, mode: str) -> None:
        self._rows.set_route_mode(self.index, as_choice(mode, "route_mode", ROUTE_MODES))

    @property
    def waypoint(self) -> int:
        """The place in `route` that it is making for, or waiting at."""
        return int(self._action["waypoint"])

    @property
    def action(self) -> str | None:
        """The action of the waypoint that it is waiting at, if that has one."""
        is_waiting = self._mind["go"] == Go.ROUTE and self._action["stopped_ticks"] > 0
        return self.route[self.waypoint].action if is_waiting else None

    @property
    def post_facing(self) -> Vector | None:
        """The facing that it starts with, if it was given one. Setting it also turns the guard."""
        return self._profile.facing

    @post_facing.setter
    def post_facing(self, facing: Any) -> None:
        self._rows.set_first_facing(self.index, None if facing is None else as_point(facing, "facing"))

    def move_to(self, point: Any, facing: Any = None) -> None:
        """Walk there and hold that post. A guard that is busy goes when it returns to duty."""
        self._rows.set_route(self.index, as_route([Waypoint(self._on_floor(point, "point"), facing=facing)]))

    @property
    def destination(self) -> Floats | None:
        """Where a `Go.DESTINATION` state sends it."""
        action = self._action
        return action["destination"].copy() if action["has_destination"] else None

    @destination.setter
    def destination(self, point: Any) -> None:
        action = self._action
        if point is not None:
            action["destination"] = as_point(point, "destination")
        action["has_destination"], action["stopped_ticks"] = point is not None, 0

    def _on_floor(self, point: Any, name: str) -> Vector:
        checked = as_point(point, name)
        check_near_floor(self.navmesh, [(Waypoint(checked),)], name)
        return checked


expose_settings(Guard, GuardConfig)
