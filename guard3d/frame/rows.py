"""All that a frame says of a guard, a target and a level part.

To add a reading, declare it here with a default. Frames, recordings and their verifying then have it.
"""

from operator import attrgetter
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from guard3d.arrays import Floats, Points
from guard3d.body import WALKING
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.rows import Rule
from guard3d.frame.table import Direction, Flag, Label, Number, Point, Position, Reading, Row, Setup
from guard3d.level.part import PartSpec
from guard3d.sense.sensor import VisionSensor
from guard3d.sense.sighting import Sighting
from guard3d.world.route import Route
from guard3d.world.world import World

# From a world to its own records. Nothing else that draws, inspects or records reaches into them.
_PROFILES = attrgetter("_simulation.roster.profiles")
_TABLES = attrgetter("_simulation.roster.tables")
_BODIES = attrgetter("_simulation.roster.crowd.bodies")
_MINDS = attrgetter("_simulation.roster.minds.rows")
_ACTIONS = attrgetter("_simulation.roster.actions.rows")
_TARGETS = attrgetter("_simulation.targets.rows")
_last_profiles: WeakKeyDictionary[World, list[Any]] = WeakKeyDictionary()


def guard_setups(world: World) -> list[Any]:
    """Frames share one copy until a guard's set-up changes: comparing it is cheaper than copying it."""
    if _last_profiles.get(world) != _PROFILES(world):
        _last_profiles[world] = _PROFILES(world).copy()
    return _last_profiles[world]


class RecordedBrain(Brain):
    """A brain's states and rules, for showing. What its states made a guard do is not recorded."""

    fact_order: list[str]  # of their bits then, which may not be their order now


class _Facts(Reading[dict[str, bool]]):
    width = 2  # 32-bit words

    def of_row(self, row: Any, value: Any) -> dict[str, bool]:
        words, brain = value.tolist(), row.brain
        order = brain.fact_order if isinstance(brain, RecordedBrain) else brain.fact_bits
        facts = {fact: bool(words[bit // 32] >> bit % 32 & 1) for bit, fact in enumerate(order)}
        return dict.fromkeys(brain.fact_bits, False) | facts


def _speeds(velocities: Points) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", velocities, velocities))


def _target_rows(world: World) -> Any:
    ids, wanted = np.append(_TARGETS(world)["id"], 0), _MINDS(world)["target"]
    rows = ids[:-1].searchsorted(wanted)
    return np.where(ids[rows] == wanted, rows, -1)


class TargetState(Row):
    """A target in one frame. Its attributes mean what `Target`'s do."""

    __slots__ = ()
    position = Position(lambda world: _TARGETS(world)["position"])
    crouching = Flag(lambda world: _TARGETS(world)["crouching"])
    hidden = Flag(lambda world: _TARGETS(world)["hidden"])


class PartState(Row):
    """A level part in one frame. Its name is a number that no other part of its level has had."""

    __slots__ = ()
    spec = Setup[Any](PartSpec)


class GuardState(Row):
    """A guard in one frame. Its attributes mean what `Guard`'s do, every `GuardConfig` field among them."""

    __slots__ = ()
    brain = Setup[Brain](Brain)
    config = Setup[GuardConfig](GuardConfig)
    route = Setup[Route](Route)
    route_mode = Setup[str](str)

    position = Position(lambda world: _BODIES(world)["position"])
    facing = Direction(lambda world: _BODIES(world)["facing"])
    speed = Number[float](lambda world: _speeds(_BODIES(world)["velocity"]))
    state = Label[str](
        str, lambda world: _MINDS(world)["state"], lambda world: [s.name for s in _TABLES(world).state_of_row]
    )
    last_rule = Label[Rule | None](
        Rule,
        lambda world: _MINDS(world)["rule"],
        lambda world: [rule for _, rule in _TABLES(world).rule_of_row],
        may_be_none=True,
        stored_as="rule",
    )
    facts = _Facts(lambda world: _MINDS(world)["facts"][:, None].view(np.int32))
    awareness = Number[float](lambda world: world.awareness)
    attack_progress = Number[float](lambda world: world.attack_progress)
    ticks_unsensed = Reading[int](lambda world: _MINDS(world)["unsensed_ticks"])
    waypoint = Reading[int](lambda world: _ACTIONS(world)["waypoint"])
    has_last_known = Flag(lambda world: _MINDS(world)["knows"])
    last_known_position = Point[Floats | None](
        lambda world: _MINDS(world)["last_known"], only_if="has_last_known", stored_as="last_known"
    )
    has_goal = Flag(lambda world: _BODIES(world)["progress"] == WALKING)
    goal = Point[Floats | None](lambda world: _BODIES(world)["goal"], only_if="has_goal")
    target_index = Reading[int](_target_rows, default=-1)

    if TYPE_CHECKING:

        def __getattr__(self, setting: str) -> Any: ...

    @property
    def target(self) -> TargetState | None:
        targets = self.rows.frame.targets
        return targets[self.target_index] if 0 <= self.target_index < len(targets) else None

    @property
    def time_unsensed(self) -> float:
        return self.ticks_unsensed / self.rows.frame.tick_rate

    @property
    def path(self) -> Points:
        return self.rows.frame.path_of(self)

    def look(self, target: TargetState) -> Sighting:
        sensor = VisionSensor(self.rows.frame.level, self.config)
        sighting = sensor.look(self.position, self.facing, target.position, target.crouching)
        return sighting.if_hidden() if target.hidden else sighting


for _setting in GuardConfig.settings():
    setattr(GuardState, _setting.name, property(attrgetter(f"config.{_setting.name}"), doc=_setting.help))
