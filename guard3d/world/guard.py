"""One guard, as users see it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.act.attack import windup_progress
from guard3d.arrays import Floats, Vector
from guard3d.checks import as_choice, as_instance, as_point
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.mind_view import MindView
from guard3d.decide.tables import Tables
from guard3d.mind import NOBODY, Mind
from guard3d.sense.sensor import Sighting, VisionSensor
from guard3d.world.handles import Handle
from guard3d.world.roster import Profile, Roster
from guard3d.world.route import ROUTE_MODES, Route, Waypoint, as_facing, as_route, check_near_floor
from guard3d.world.target import Target


class Guard(Handle, MindView):
    """Every `GuardConfig` field is an attribute too, checked when it is set and in force at the next tick.

    Points and vectors are copies: assign a whole one to change it.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> Any: ...
        def __setattr__(self, field: str, value: Any) -> None: ...

    @property
    def _roster(self) -> Roster:
        return self._world._simulation.roster

    @property
    def _profile(self) -> Profile:
        return self._roster.profiles[self.index]

    @property
    def _mind(self) -> Mind:
        return self._roster.minds.rows[self.index]

    @property
    def _duty(self) -> ActionState:
        return self._roster.duties.rows[self.index]

    @property
    def _tables(self) -> Tables:
        return self._roster.tables

    @property
    def brain(self) -> Brain:
        return self._profile.brain

    @property
    def config(self) -> GuardConfig:
        return self._profile.config

    @config.setter
    def config(self, config: GuardConfig) -> None:
        self._roster.set_config(self.index, as_instance(config, "config", GuardConfig))

    def remove(self) -> None:
        self._world.remove_guard(self)

    # Sense

    def look(self, target: Any, crouching: bool = False) -> Sighting:
        """Try the three sight checks now, on a `Target` or on a point. The guard learns nothing by it."""
        sensor = VisionSensor(self._world.level, self.config)
        if not isinstance(target, Target):
            return sensor.look(self.position, self.facing, target, crouching)
        sighting = sensor.look(self.position, self.facing, target.position, target.crouching)
        return sighting.if_hidden() if target.hidden else sighting

    @property
    def target(self) -> Target | None:
        """The target that it sensed last."""
        index = self._mind["target"]
        return None if index == NOBODY else self._world.targets[index]

    @property
    def last_known_position(self) -> Floats | None:
        mind = self._mind
        return mind["last_known"].copy() if mind["knows"] else None

    # Body

    @property
    def position(self) -> Floats:
        """Its feet. Setting it puts the guard on the nearest floor at once."""
        return self._roster.crowd.bodies["position"][self.index].copy()

    @position.setter
    def position(self, point: Any) -> None:
        self._roster.crowd.place(self.index, self._on_floor(point, "position"))

    @property
    def facing(self) -> Floats:
        return self._roster.crowd.bodies["facing"][self.index].copy()

    @facing.setter
    def facing(self, direction: Any) -> None:
        self._roster.turn(self.index, as_facing(direction))

    @property
    def velocity(self) -> Floats:
        return self._roster.crowd.bodies["velocity"][self.index].copy()

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.velocity))

    @property
    def path(self) -> Floats:
        """The corners that lie ahead of it, (n, 3)."""
        return self._roster.crowd.path(self.index)

    @property
    def stuck(self) -> bool:
        return bool(self._roster.crowd.bodies["stuck"][self.index])

    @property
    def attack_progress(self) -> float:
        """How far along a wind-up it is, from 0 to 1."""
        return float(
            windup_progress(self._duty, self._roster.configs.rows[self.index], self._tables.tick_rate)
        )

    # Duty

    @property
    def route(self) -> Route:
        return self._profile.route

    @route.setter
    def route(self, points: Any) -> None:
        route = as_route(points)
        check_near_floor(self._world.level, [route])
        self._roster.set_route(self.index, route)

    @property
    def route_mode(self) -> str:
        """What it does after the last waypoint: "loop" or "back_and_forth"."""
        return self._profile.route_mode

    @route_mode.setter
    def route_mode(self, mode: str) -> None:
        self._roster.set_route_mode(self.index, as_choice(mode, "route_mode", ROUTE_MODES))

    @property
    def waypoint(self) -> int:
        """The place in `route` that it is making for, or waiting at."""
        return int(self._duty["waypoint"])

    @property
    def post_facing(self) -> Vector | None:
        """The facing that it was added with, if any."""
        return self._profile.facing

    def move_to(self, point: Any, facing: Any = None) -> None:
        """Walk there and hold that post. A guard that is busy goes when it returns to duty."""
        self._roster.set_route(
            self.index, as_route([Waypoint(self._on_floor(point, "point"), facing=facing)])
        )

    @property
    def destination(self) -> Floats | None:
        """Where a `Go.DESTINATION` state sends it."""
        duty = self._duty
        return duty["destination"].copy() if duty["has_destination"] else None

    @destination.setter
    def destination(self, point: Any) -> None:
        duty = self._duty
        if point is not None:
            duty["destination"] = as_point(point, "destination")
        duty["has_destination"], duty["stopped_ticks"] = point is not None, 0

    def _on_floor(self, point: Any, name: str) -> Vector:
        checked = as_point(point, name)
        check_near_floor(self._world.level, [(Waypoint(checked),)], name)
        return checked


def _config_attribute(name: str, help: str) -> property:
    def read(guard: Guard) -> Any:
        return getattr(guard.config, name)

    def write(guard: Guard, value: Any) -> None:
        guard.config = guard.config.replace(**{name: value})

    return property(read, write, doc=help)


for _setting in GuardConfig.settings():
    setattr(Guard, _setting.name, _config_attribute(_setting.name, _setting.help))
