"""What guards and cameras have in common: eyes, a mind and a team."""

from typing import TYPE_CHECKING, Any

import numpy as np

from guard3d.arrays import Floats
from guard3d.body import Body
from guard3d.checks import as_flag, as_point
from guard3d.config import Config
from guard3d.decide.brain import Brain
from guard3d.decide.mind_view import MindView
from guard3d.decide.rows import Rule
from guard3d.decide.tables import Tables
from guard3d.level.level import Level
from guard3d.mind import Mind
from guard3d.sense.sensor import standing_targets
from guard3d.sense.sighting import Sighting, describe_look
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD
from guard3d.settings import Settings
from guard3d.world.clues import ON_THE_FLOOR
from guard3d.world.handles import Handle


class Watcher(Handle, MindView):
    """Points and vectors are copies: assign a whole one to change it."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> Any: ...
        def __setattr__(self, field: str, value: Any) -> None: ...

    @property
    def _rows(self) -> Any:
        """The `Roster` or the `Cameras` that it is a row of."""
        raise NotImplementedError

    @property
    def _mind(self) -> Mind:
        return self._rows.minds.rows[self.index]

    @property
    def _body(self) -> Body:
        return self._rows.bodies[self.index]

    @property
    def _tables(self) -> Tables:
        return self._rows.tables

    @property
    def config_record(self) -> Config:
        """A copy of its settings, as kernels read them."""
        return self._rows.configs.rows[self.index].copy()

    @property
    def brain(self) -> Brain:
        return self._rows.profiles[self.index].brain

    @property
    def team(self) -> str:
        return self._rows.profiles[self.index].team

    @team.setter
    def team(self, team: str) -> None:
        self._world._simulation.set_team(self._rows, self.index, team)

    @property
    def gaze(self) -> Floats:
        """Where its eyes point, as a unit vector. Its cone is centred on this."""
        return self._body["gaze"].copy()

    def look(self, target: Any, crouching: bool = False) -> Sighting:
        """Try the sight checks now, on a `Target`, a guard or a point. It learns nothing by that."""
        return look(self._world.level, self, bool(self._mind["is_down"]), target, crouching)

    @property
    def target(self) -> Any:
        """The target, or hostile guard, that it is after. None once it has given up."""
        return self._world._sensed(int(self._mind["target"]))

    @property
    def last_known_position(self) -> Floats | None:
        mind = self._mind
        return mind["last_known"].copy() if mind["knows"] else None

    def _set_down(self, is_down: bool, cause: str) -> None:
        """Clear its mind, and have the next tick tell of that."""
        if self._mind["tracking"]:
            self._world._tell("lost", self, self.last_known_position, target=self.target)
        before = self.state
        self._tables.start_afresh(self._rows.minds.rows, self.index, self.brain, is_down)
        rule = Rule(before, cause, self.state)
        self._world._tell("transition", self, self.position, from_state=before, to_state=rule.to, rule=rule)


def look(level: Level, watcher: Any, is_down: bool, target: Any, crouching: bool) -> Sighting:
    """The sight checks of a guard or a camera. It and its target may be handles, or rows of a frame."""
    bodies = np.zeros(1, Body.dtype)
    bodies["position"], bodies["gaze"] = watcher.position, watcher.gaze
    bodies["height"] = getattr(watcher, "height", 0.0)
    if hasattr(target, "head_height"):
        targets = standing_targets(target.position[None], target.head_height)
        targets["lean"] = target.lean
    elif hasattr(target, "config_record"):
        head = ON_THE_FLOOR if getattr(target, "is_down", False) else target.config_record["eye_height"]
        targets = standing_targets(target.position[None], head)
    else:
        head = CROUCHED_HEAD if as_flag(crouching, "crouching") else STANDING_HEAD
        targets = standing_targets(np.array([as_point(target, "target_position")]), head)
    sighting = describe_look(level, bodies, np.array([watcher.config_record]), targets)
    is_hidden = getattr(target, "hidden", False) or not getattr(target, "enabled", True)
    return sighting.if_hidden() if is_hidden or is_down else sighting


def expose_settings(handle: type, settings: type[Settings]) -> None:
    """Make each field of a handle's `config` an attribute of the handle."""

    def attribute(name: str, help: str) -> property:
        def read(watcher: Watcher) -> Any:
            return getattr(watcher.config, name)

        def write(watcher: Any, value: Any) -> None:
            watcher.config = watcher.config.replace(**{name: value})

        return property(read, write, doc=help)

    for setting in settings.settings():
        setattr(handle, setting.name, attribute(setting.name, setting.help))
