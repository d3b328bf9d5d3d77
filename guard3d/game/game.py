"""A player among the guards, and the rules for winning and losing."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

import numpy as np

from guard3d.arrays import Vector
from guard3d.checks import as_instance
from guard3d.errors import Guard3DError
from guard3d.game.alarm import Alarm
from guard3d.game.controls import STAND, Controls
from guard3d.game.player import STILL, Player
from guard3d.game.props import Props
from guard3d.game.script import Script, Stop
from guard3d.game.settings import HeistRules
from guard3d.game.state import GameState, Outcome
from guard3d.world.clues import Clue
from guard3d.world.edits import Edit, StartingLevel
from guard3d.world.events import Event
from guard3d.world.world import World

FULL_ALERT = 100.0
MISSING_SHARD = 0.9  # the awareness that it brings as a clue
RESTART_DELAY = 1.5  # seconds from losing to starting again, in which to see what went wrong


class Notice(NamedTuple):
    """Something that happened to the player and not to a guard."""

    time: float
    kind: str  # "shard", "unlocked", "alarm", "won", "caught", "dead" or "restart"

    def as_dict(self) -> dict[str, Any]:
        return {"time": round(self.time, 6), "kind": self.kind, "guard": None}


class GameListener(Protocol):
    """Hears everything that a game is told, and so could play it again."""

    def stepped(self, controls: Controls | None, events: list[Event]) -> None: ...
    def edited(self, edit: Edit) -> None: ...
    def restarted(self) -> None: ...


class Objectives(NamedTuple):
    """What wins and loses a game."""

    goal: Vector | None
    goal_radius: float
    goal_hold: float  # seconds
    shards: list[Vector]
    vault: str | None  # the name of the door that the shards open
    has_alert: bool
    rules: HeistRules
    props: Props


class Game:
    """Call `step` once a tick. With no `body` there is no player, and the guards patrol for ever."""

    def __init__(
        self, world: World, objectives: Objectives, body: Player | None, script: Script | None
    ) -> None:
        self.world, self._body, self._script = world, body, script
        self.player = body.target if body else None
        self.scene: Any = None  # the `Scene` that built it, for those who record or analyse it
        self.listeners: list[GameListener] = []
        self.notices: list[Notice] = []  # from the last step
        self.attempts = 1
        self.goal, self.goal_radius, self.goal_hold, self._shards, vault = objectives[:5]
        self.has_alert, self.rules, self.props = objectives[5:]
        self.shards = np.array(self._shards).reshape(-1, 3)
        self.vault = next((door for door in world.level.doors if vault and door.name == vault), None)
        self._level_at_start = StartingLevel(world.level)
        self._missing_shards: list[Clue] = []
        self._clear_score()

    @property
    def player_velocity(self) -> Vector:
        return self._body.velocity if self._body else STILL

    @property
    def player_link(self) -> str | None:
        """The kind of link that the player is on: "ladder", "drop", "jump" or None."""
        return self._body.link_kind if self._body else None

    @property
    def prompts(self) -> dict[str, str]:
        """What the controls "use" and "grab" would do now, in words, if anything."""
        return self._body.prompts() if self._body and self.outcome is None else {}

    @property
    def alarm(self) -> bool:
        """Whether a sentry has got to an alarm panel."""
        return self._alarm.is_ringing

    @property
    def goal_progress(self) -> float:
        """How much of the goal's `hold` the player has spent there, from 0 to 1."""
        return min(self._ticks_at_goal * self.world.dt / max(self.goal_hold, self.world.dt), 1.0)

    @property
    def health(self) -> float:
        return self._body.health if self._body else 0.0

    @property
    def max_health(self) -> float:
        return self._body.config.health if self._body else 0.0

    def state(self, controls: Controls | None = None) -> GameState:
        """A copy of all that a `Frame` of its world does not hold, after a step with these controls."""
        return GameState(
            controls=vars(controls) if controls else None,
            player=self._body.state() if self._body else None,
            alert=self.alert,
            held=self.held.tolist(),
            outcome=self.outcome,
            attempts=self.attempts,
            attempt_time=self.attempt_time,
            alarm=self.alarm,
            goal_progress=self.goal_progress,
        )

    def step(self, controls: Controls | None = None) -> list[Event]:
        """One tick. With no controls, the player walks the scene's scripted route."""
        if controls is not None:
            as_instance(controls, "controls", Controls)
        self.notices = []
        if self._restart_tick is not None and self.world.tick >= self._restart_tick:
            self._restart()
        if self._body is not None:
            self._body.step(self._controls_in_force(controls))
        events = self.world.step()
        if self._alarm.step(events):
            self._announce("alarm")
        if self._body is not None and self.outcome is None:
            self.attempt_time += self.world.dt
            self._judge(self._body, events)
        for listener in self.listeners:
            listener.stepped(controls, events)
        return events

    def script(self, stops: Sequence[Stop]) -> Script:
        """A route for the player, from wherever it is now. Pass its `next_controls()` to `step`."""
        if self._body is None:
            raise Guard3DError("this game has no player")
        return Script(self._body, stops, False)

    def as_dicts(self, events: list[Event]) -> list[dict[str, Any]]:
        """The last step's events and notices, as `guard3d simulate --json` prints them."""
        news: list[Event | Notice] = [*events, *self.notices]
        return [each.as_dict() for each in sorted(news, key=attrgetter("time"))]

    def apply(self, edit: Edit) -> Edit:
        """Make a live edit, and return the edit that undoes it."""
        inverse = edit.apply(self.world)
        self._level_at_start.follow(edit, inverse)
        for listener in self.listeners:
            listener.edited(edit)
        return inverse

    def restart(self) -> None:
        """Begin a new attempt. Edits to guards, cameras and the level stay, and time runs on."""
        self._restart()
        for listener in self.listeners:
            listener.restarted()

    def _restart(self) -> None:
        self._level_at_start.restore()
        self.world.restart()
        while self._missing_shards:
            if not (clue := self._missing_shards.pop()).removed:
                clue.remove()
        if self._body is not None and self._script is not None:
            self._body.restart()
            self._script.restart()
        self._clear_score()
        self.attempts += 1
        self._announce("restart")

    def _clear_score(self) -> None:
        self.alert, self._alarm = 0.0, Alarm(self.world, self.props.alarm_panels)
        self._ticks_at_goal = 0
        self.attempt_time = 0.0  # seconds that this attempt has lasted, or took
        self.held = np.zeros(len(self._shards), bool)
        self.outcome: Outcome | None = None
        self._restart_tick: int | None = None

    def _controls_in_force(self, controls: Controls | None) -> Controls:
        if self.outcome is not None or self._script is None:
            return STAND
        if controls is None:
            return self._script.next_controls()
        self._script.interrupt()
        return controls

    def _judge(self, body: Player, events: list[Event]) -> None:
        blows = sum(event.kind == "attack" and event.target is body.target for event in events)
        body.health = max(body.health - blows * body.config.damage, 0.0)
        if self.has_alert:
            seen = len(self.world.seen_by(body.target)) > 0
            duration = self.rules.alert_fill_time if seen else -self.rules.alert_drain_time
            self.alert = min(max(self.alert + FULL_ALERT * self.world.dt / duration, 0.0), FULL_ALERT)
        self._take_shards(body.position)
        self._ticks_at_goal = self._ticks_at_goal + 1 if self._is_at_goal(body.position) else 0
        if blows and self.goal_hold:
            self._ticks_at_goal = 0
        if body.health == 0:
            self._lose("dead")
        elif self.alert > FULL_ALERT - 1e-9:
            self.alert = FULL_ALERT
            self._lose("caught")
        elif self.goal_progress > 1 - 1e-9:
            self.outcome = "won"
            self._announce("won")
        if self.outcome in ("won", "dead"):
            body.target.enabled = False  # out of play, so the guards leave off

    def _take_shards(self, feet: Vector) -> None:
        for index, shard in enumerate(self._shards):
            if not self.held[index] and self.touches(feet, shard, self.rules.pickup_radius):
                self.held[index] = True
                self._missing_shards.append(self.world.add_clue(shard, "shard", MISSING_SHARD))
                self._announce("shard")
                if self.vault is not None and not self.vault.removed and self.held.all():
                    self.vault.change(locked=False, is_open=True, normally_open=True)
                    self._announce("unlocked")

    def touches(self, feet: Vector, point: Vector, radius: float) -> bool:
        """Whether a player standing at `feet` has reached a shard or goal, with no wall or floor between."""
        if math.hypot(feet[0] - point[0], feet[2] - point[2]) > radius or not -1 <= point[1] - feet[1] <= 2:
            return False
        waist = feet[1] + 0.5
        ends = (feet[0], waist, feet[2]), (point[0], max(point[1] + 0.05, waist), point[2])
        return bool(self.world.level.line_of_sight(*ends))

    def _is_at_goal(self, feet: Vector) -> bool:
        if self.goal is None:
            return bool(self._shards) and bool(self.held.all())
        return self.touches(feet, self.goal, self.goal_radius) and bool(self.held.all())

    def _lose(self, outcome: Outcome) -> None:
        self.outcome, self._restart_tick = outcome, self.world.tick + round(RESTART_DELAY / self.world.dt)
        self._announce(outcome)

    def _announce(self, kind: str) -> None:
        self.notices.append(Notice(self.world.time, kind))
