"""All that a frame says of a target, a guard and a camera.

To add a reading, declare it here with a default. Frames, recordings and their verifying then have it.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from guard3d.act.attack import windup_progress
from guard3d.arrays import Floats, Points, Vector
from guard3d.body import WALKING
from guard3d.config import Config, GuardConfig, config_row
from guard3d.decide.awareness import awareness_of
from guard3d.decide.brain import Brain
from guard3d.decide.rows import Rule
from guard3d.decide.timers import give_up_progress
from guard3d.frame.surroundings import ClueState
from guard3d.frame.table import (
    Column,
    Direction,
    Flag,
    Label,
    Length,
    Number,
    Offset,
    Point,
    Position,
    Reading,
    Row,
    Rows,
    Setup,
    Source,
)
from guard3d.mind import MOST_NOTES, NOBODY, SEES, Go, Lead, Mind
from guard3d.sense.hostility import is_enemy, judge
from guard3d.sense.sighting import Sighting
from guard3d.sense.targets import CROUCHED_HEAD, STANDING_HEAD, TargetRecord
from guard3d.sense.touch import USUAL_RADIUS
from guard3d.settings import Settings
from guard3d.world.cameras import CameraConfig
from guard3d.world.route import Route
from guard3d.world.teams import GUARDS, INTRUDERS, Teams
from guard3d.world.watcher import look

_LEADS = [None if lead == Lead.NONE else lead.name.lower() for lead in Lead]


class TargetState(Row):
    """A target in one frame. Its attributes mean what `Target`'s do."""

    __slots__ = ()
    owner, source = "_simulation", Source("^targets")
    records: ClassVar = {"target": "targets.rows"}

    id = Reading[int]("target.id", default=1)
    position = Position("target.position")
    crouching = Flag("target.crouching")
    hidden = Flag("target.hidden")
    enabled = Flag("target.enabled", default=True)
    head_height = Length(
        "target.head_height",
        default=lambda targets: np.where(targets.column("crouching"), CROUCHED_HEAD, STANDING_HEAD),
    )
    lean = Offset[Floats]("target.lean", default=0.0)
    radius = Length("target.radius", default=USUAL_RADIUS)
    team = Label[str](str, "target.team", Source("teams.names"), default=INTRUDERS)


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


class _Notes(Reading[Any]):
    """Each is a target's id x 128 + (the team that it was watched changing to + 1) x 2 + is a suspect."""

    width = MOST_NOTES

    @staticmethod
    def encode(notes: Any) -> Column:
        return notes["target"] << 7 | (notes["unmasked_as"] + 1) << 1 | notes["is_suspect"]


def _player_while_seen(guards: Rows[Any]) -> Column:
    return np.where(guards.column("facts")[:, 0] & SEES, 1, NOBODY)


class WatcherState(Row):
    """What guards and cameras have in common, as `Watcher` has it."""

    __slots__ = ()
    source = Source("profiles")
    records: ClassVar = {"mind": "minds.rows", "body": "bodies"}

    brain = Setup[Brain](Brain)

    id = Reading[int]("mind.id", default=0)
    position = Position("body.position")
    state = Label[str](str, "mind.state", Source("tables.state_of_row", lambda all: [s.name for s in all]))
    last_rule = Label[Rule | None](
        Rule,
        "mind.rule",
        Source("tables.rule_of_row", lambda rows: [rule for _, rule in rows]),
        may_be_none=True,
        stored_as="rule",
    )
    team = Label[str](str, "mind.team", Source("^_simulation.teams.names"), default=GUARDS)
    is_down = Flag("mind.is_down", default=False)
    facts = _Facts("mind.facts", lambda mind: mind["facts"][:, None].view(np.int32))
    awareness = Number[float]("mind.has_meter mind.awareness mind.alarmed", awareness_of)
    ticks_unsensed = Reading[int]("mind.unsensed_ticks")
    timer_ticks = Reading[int]("mind.timer_ticks", default=lambda guards: guards.column("ticks_unsensed"))
    has_last_known = Flag("mind.knows")
    last_known_position = Point[Floats | None](
        "mind.last_known", only_if="has_last_known", stored_as="last_known"
    )
    target_id = Reading[int]("mind.target", default=_player_while_seen)
    notes = _Notes("mind.notes.target mind.notes.unmasked_as mind.notes.is_suspect", _Notes.encode, 0)

    if TYPE_CHECKING:

        def __getattr__(self, setting: str) -> Any: ...

    @property
    def target(self) -> Any:
        """The target, or hostile guard, that it is after."""
        frame = self.rows.frame
        return frame.targets.with_id(self.target_id) or frame.guards.with_id(self.target_id)

    @property
    def time_unsensed(self) -> float:
        return self.ticks_unsensed / self.rows.frame.tick_rate

    @property
    def give_up_progress(self) -> float:
        return give_up_progress(self.timer_ticks, self.give_up_time, self.rows.frame.tick_rate)

    def look(self, target: Any, crouching: bool = False) -> Sighting:
        """The sight checks, on a target or a guard of this frame, or on a point."""
        return look(self.rows.frame.level, self, self.is_down, target, crouching)

    def suspects(self, other: Any) -> bool:
        """Whether it holds against a target or guard that it was in a restricted zone."""
        return any(note >> 7 == other.id and note & 1 for note in self.notes.tolist())

    def is_enemy(self, other: Any) -> bool:
        """Whether it would go for a target or guard: by team, by zone, or by what it has watched it do."""
        frame, teams = self.rows.frame, Teams()
        for team in frame.teams:
            teams.number_of(team.name)
        for team in frame.teams:
            teams.enemies[team.index] = sum(1 << teams.number_of(name) for name in team.enemies)
        mind: Any = np.zeros(1, Mind.dtype).view(np.recarray)[0]
        figure: Any = np.zeros(1, TargetRecord.dtype).view(np.recarray)[0]
        mind.team, mind.has_notes, notes = teams.number_of(self.team), True, self.notes
        mind.notes["target"], mind.notes["unmasked_as"] = notes >> 7, (notes >> 1 & 63) - 1
        mind.notes["is_suspect"] = notes & 1
        figure.id, figure.position, figure.team = other.id, other.position, teams.number_of(other.team)
        figure.is_guard = isinstance(other, GuardState)
        enemies, zones = teams.sides(frame.level)
        judge(figure, enemies, zones.view(np.recarray))
        return other != self and bool(is_enemy(mind, figure))


class CameraState(WatcherState):
    """A camera in one frame. Its attributes mean what `Camera`'s do, every setting among them."""

    __slots__ = ()
    owner = "_simulation.cameras"

    config = Setup[CameraConfig](CameraConfig)
    facing = Setup[Vector](Vector)

    gaze = Direction("body.gaze")

    @property
    def on(self) -> bool:
        return not self.is_down

    @property
    def config_record(self) -> Config:
        return np.array([self.config.row()], Config.dtype)[0]


def _speeds(body: Any) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", body["velocity"], body["velocity"]))


def _each(path: str) -> Callable[[Rows[Any]], Column]:
    """A default that is an attribute of each row."""
    return lambda rows: np.array(list(map(attrgetter(path), rows)), float)


class GuardState(WatcherState):
    """A guard in one frame. Its attributes mean what `Guard`'s do, every `GuardConfig` field among them."""

    __slots__ = ()
    owner = "_simulation.roster"
    records: ClassVar = WatcherState.records | {"action": "actions.rows", "config": "configs.rows"}

    config = Setup[GuardConfig](GuardConfig)
    route = Setup[Route](Route)
    route_mode = Setup[str](str)

    facing = Direction("body.facing")
    gaze = Direction("body.gaze", default=lambda guards: guards.column("facing"), base="facing")
    speed = Number[float]("body.velocity", _speeds)
    radius = Length("body.radius", default=_each("rows.frame.level.settings.agent_radius"))
    height = Length("body.height", default=_each("rows.frame.level.settings.agent_height"))
    eye_level = Length("config.eye_height", default=_each("eye_height"))  # lower, in a short guard
    attack_progress = Number[float](
        "action.windup_ticks action.winding_up config.attack_windup",
        lambda fields: windup_progress(fields, fields, fields["tick_rate"]),
    )
    waypoint = Reading[int]("action.waypoint")
    is_waiting = Flag(
        "mind.go action.stopped_ticks", lambda f: (f["go"] == Go.ROUTE) & (f["stopped_ticks"] > 0), False
    )
    has_goal = Flag("body.progress", lambda body: body["progress"] == WALKING)
    goal = Point[Floats | None]("body.goal", only_if="has_goal")
    has_stance = Flag("action.has_stance", default=False)  # it makes for, or holds, a place to shoot or watch
    lead_rank = Reading[int]("mind.lead", default=0)
    clue_id = Reading[int]("mind.clue", default=NOBODY)
    fatigue = Number[float]("mind.fatigue", default=0.0)  # about how many noises have come to nothing lately

    @property
    def lead(self) -> str | None:
        return _LEADS[self.lead_rank] if 0 <= self.lead_rank < len(_LEADS) else None

    @property
    def clue(self) -> ClueState | None:
        """The clue that its lead is about."""
        return self.rows.frame.clues.with_id(self.clue_id)

    @property
    def hidden(self) -> bool:
        about = "body", self.id
        return self.is_down and any(clue.about == about and clue.hidden for clue in self.rows.frame.clues)

    @property
    def action(self) -> str | None:
        route = self.route
        return route[self.waypoint % len(route)].action if self.is_waiting else None

    @property
    def path(self) -> Points:
        return self.rows.frame.path_of(self)

    @property
    def config_record(self) -> Config:
        row = config_row(self.config, self.brain.hearing, eye_height=self.eye_level)
        return np.array([row], Config.dtype)[0]


def _expose_settings(row: type, settings: type[Settings]) -> None:
    for setting in settings.settings():
        setattr(row, setting.name, property(attrgetter(f"config.{setting.name}"), doc=setting.help))


_expose_settings(GuardState, GuardConfig)
_expose_settings(CameraState, CameraConfig)
