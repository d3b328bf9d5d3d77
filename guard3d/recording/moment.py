"""One tick of a recording, as it was recorded. Nothing here simulates."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Floats, Ints
from guard3d.checks import as_choice, as_instance, unknown
from guard3d.config import GuardConfig
from guard3d.decide.brain import Brain
from guard3d.decide.rows import Rule, State
from guard3d.mind import FACTS
from guard3d.recording import schema
from guard3d.recording.codec import decode
from guard3d.world.route import ROUTE_MODES, Route, as_route

_POINTS = ("position", "last_known", "goal")


class Thinking(NamedTuple):
    """A brain's states and rules, for showing. What its states made a guard do is not recorded."""

    brain: Brain
    facts: tuple[str, ...]  # in the order of their bits then, which may not be the order now


@dataclass(frozen=True)
class Cast:
    """The guards and their set-up, and what the numbers of their states and rules stand for."""

    names: list[str] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    setups: dict[str, dict[str, Any]] = field(default_factory=dict)  # by key, then by guard

    def after(self, change: schema.CastChange) -> "Cast":
        changed = {each.key: self.setups.get(each.key, {}) for each in change.assignments}
        setups = self.setups | {key: values.copy() for key, values in changed.items()}
        for each in change.assignments:
            setups[each.key].update(dict.fromkeys(each.guards, _READERS[each.key](each.value)))
        names = self.names if change.names is None else change.names
        for key in _READERS if change.names else ():
            if not setups.get(key, {}).keys() >= set(names):
                raise ValueError(f"a guard has no {key}")
        rules = self.rules if change.rules is None else [Rule(**vars(rule)) for rule in change.rules]
        return Cast(names, self.states if change.states is None else change.states, rules, setups)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}


class Columns:
    """Where each reading lies in a guard's numbers, and its unit."""

    def __init__(self, columns: list[schema.Column]) -> None:
        self.width = 0
        self.places: dict[str, tuple[int | slice, float]] = {}
        for column in columns:
            place = self.width if column.count == 1 else slice(self.width, self.width + column.count)
            self.places[column.name] = place, column.step
            self.width += column.count


@dataclass(frozen=True, eq=False, repr=False)
class Moment:
    """A game at the end of one tick. `game` has the player, the score and that tick's controls."""

    tick: int
    time: float
    game: schema.Tick
    switches: schema.Switches
    cast: Cast
    tick_rate: float
    numbers: Ints  # a row for each guard
    columns: Columns
    origin: Floats

    def __repr__(self) -> str:
        return f"<Moment at {self.time:.2f} s, tick {self.tick}>"

    @property
    def player(self) -> schema.Player | None:
        return self.game.player

    @property
    def guards(self) -> list["RecordedGuard"]:
        return [RecordedGuard(self, row) for row in range(len(self.numbers))]

    def guard(self, name: str) -> "RecordedGuard":
        if as_instance(name, "name", str) not in self.cast.rows:
            raise unknown("guard", name, self.cast.names[:20])
        return RecordedGuard(self, self.cast.rows[name])

    @property
    def positions(self) -> Floats:
        return self.read("position")

    @property
    def states(self) -> list[str]:
        return list(map(self.cast.states.__getitem__, self.read("state").tolist()))

    def read(self, column: str, rows: int | slice = slice(None)) -> Any:
        """One column of the file, for one guard or for all, in metres and seconds."""
        place, step = self.columns.places[column]
        values = self.numbers[rows, place]
        if column in _POINTS:
            return values * step + self.origin
        return values if step == 1 else values * step


class RecordedGuard:
    """A guard at one moment. Its attributes mean what `Guard`'s do."""

    def __init__(self, moment: Moment, index: int) -> None:
        self._moment, self.index = moment, index
        self.name = moment.cast.names[index]

    def __repr__(self) -> str:
        return f"<RecordedGuard {self.name!r}: {self.state}>"

    def __getattr__(self, name: str) -> Any:
        """Every `GuardConfig` field, and the columns that need no more than their unit."""
        if name in ("position", "facing", "speed", "awareness", "attack_progress", "waypoint"):
            return self._read(name)
        if name in GuardConfig.__dataclass_fields__:
            return getattr(self.config, name)
        raise AttributeError(f"a recorded guard has no {name!r}")

    @property
    def state(self) -> str:
        return self._moment.cast.states[self._read("state")]

    @property
    def last_rule(self) -> Rule | None:
        row = self._read("rule")
        return self._moment.cast.rules[row] if row >= 0 else None

    @property
    def facts(self) -> dict[str, bool]:
        words, thinking = self._read("facts").tolist(), self._setup("brain")
        recorded = {fact: bool(words[bit // 32] >> bit % 32 & 1) for bit, fact in enumerate(thinking.facts)}
        return dict.fromkeys(thinking.brain.fact_bits, False) | recorded

    @property
    def time_unsensed(self) -> float:
        return int(self._read("ticks_unsensed")) / self._moment.tick_rate

    @property
    def last_known_position(self) -> Floats | None:
        return self._read("last_known") if self._read("has_last_known") else None

    @property
    def goal(self) -> Floats | None:
        """Where it was walking to."""
        return self._read("goal") if self._read("has_goal") else None

    @property
    def brain(self) -> Brain:
        return self._setup("brain").brain

    @property
    def config(self) -> GuardConfig:
        return self._setup("config")

    @property
    def route(self) -> Route:
        return self._setup("route")

    @property
    def route_mode(self) -> str:
        return self._setup("route_mode")

    def _read(self, column: str) -> Any:
        value = self._moment.read(column, self.index)
        return value if np.ndim(value) else value.item()

    def _setup(self, key: str) -> Any:
        return self._moment.cast.setups[key][self.name]


def _read_brain(value: Any) -> Thinking:
    entry = schema.BrainEntry.model_validate(value)
    own_facts = [fact for fact in entry.facts if fact not in FACTS]
    rules = [Rule(**vars(rule)) for rule in entry.rules]
    brain = Brain(map(State, entry.states), rules, own_facts, entry.name, entry.hearing)
    return Thinking(brain, tuple(entry.facts[:64]))


_READERS: dict[str, Any] = {
    "brain": _read_brain,
    "config": lambda written: decode(GuardConfig, written),
    "route": lambda written: as_route(decode(Route, written)),
    "route_mode": lambda mode: as_choice(mode, "route_mode", ROUTE_MODES),
}
