"""A brain with no level and no body, for tests of its logic."""

import re

import numpy as np

from guard3d.checks import as_choice, as_instance, as_number
from guard3d.config import Config, GuardConfig, config_row
from guard3d.decide.mind_view import MindView
from guard3d.decide.rows import BrainTable, Rule
from guard3d.decide.state_machine import NO_CLOCK, decide
from guard3d.decide.tables import Tables
from guard3d.errors import Guard3DError
from guard3d.mind import ACTED_FACTS, DECIDED_FACTS, SENSED_FACTS, Mind, whole_ticks
from guard3d.reports import Report

_LONGEST_FEED = 86400  # seconds


class Rehearsal(MindView):
    """One guard that senses only what it is fed. It runs the loop that a `World` runs, and the hooks."""

    def __init__(self, brain: BrainTable, config: GuardConfig, tick_rate: float) -> None:
        self._brain, self._config = brain, config
        self._own_tables = Tables(tick_rate)
        self._minds = self._own_tables.fresh_mind(brain).copy()
        self._minds["exposure"] = 1  # as if the target stood in the light at half range
        self._configs = np.array([config_row(config)], Config.dtype)
        self._reports = np.zeros(1, Report.dtype)
        self.history: list[Rule] = []  # every rule that has fired
        self.destination: object = None  # for hooks to set, as they would on a guard

    @property
    def brain(self) -> BrainTable:
        return self._brain

    @property
    def config(self) -> GuardConfig:
        return self._config

    @property
    def _mind(self) -> Mind:
        return self._minds[0]

    @property
    def _tables(self) -> Tables:
        return self._own_tables

    def feed(self, *facts: str, seconds: float | None = None) -> str:
        """Hold these facts true for one tick, or for `seconds`, and return the state that results.

        Timers and awareness are not fed: they follow from the facts and the time, as in a world.
        """
        fed = self._bits(facts)
        ticks = 1
        if seconds is not None:
            ticks = whole_ticks(as_number(seconds, "seconds", 0, _LONGEST_FEED), self._tables.tick_rate)
        mind = self._mind
        passing = SENSED_FACTS | ACTED_FACTS | fed & ~mind["facts"]
        for _ in range(ticks):
            mind["facts"] = mind["facts"] & ~passing | fed
            self._tick()
        mind["facts"] &= ~passing | SENSED_FACTS | ACTED_FACTS  # own facts that were only fed end here
        return self.state

    def _bits(self, facts: tuple[str, ...]) -> int:
        bits = 0
        for text in facts:
            for name in re.findall(r"[^\s,]+", as_instance(text, "a fact", str)):
                if name != "and":
                    bits |= self.brain.fact_bits[as_choice(name, "fact", self.brain.fact_bits)]
                if bits & DECIDED_FACTS:
                    raise Guard3DError(
                        f"{name!r} follows from time: use feed(seconds=...), with or without 'sees'"
                    )
        return bits

    def _tick(self) -> None:
        tables = self._tables
        if decide(
            self._minds, self._configs, tables.states, tables.rules, NO_CLOCK, tables.tick_rate, self._reports
        ):
            left, rule = tables.rule_of_row[self._reports["detail"][0]]
            self.history.append(rule)
            for hook in (left.on_exit, tables.state_of_row[self._mind["state"]].on_enter):
                if hook:
                    hook(self)
        if on_update := tables.state_of_row[self._mind["state"]].on_update:
            on_update(self)
