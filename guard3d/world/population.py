"""Adding, tuning and removing a world's guards and targets, at any time."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from guard3d.checks import as_choice, as_flag, as_instance, as_list, as_number, as_point
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.brains import CLASSIC
from guard3d.errors import Guard3DError
from guard3d.world.guard import Guard
from guard3d.world.readings import Readings
from guard3d.world.roster import MAX_GUARDS, Profile
from guard3d.world.route import ROUTE_MODES, Route, as_facing, as_route, check_near_floor
from guard3d.world.target import FASTEST, Target

if TYPE_CHECKING:
    from guard3d.world.world import World

MAX_TARGETS = 10_000


class Population(Readings):
    """Each call checks all of its input before it changes anything."""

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
        return [self._guards.add(Guard(cast("World", self), profile.name)) for profile in profiles]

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
        target = self._targets.add(Target(cast("World", self), self._targets.free_name(name)))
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
