"""Brains as the two flat arrays that the loop reads. Several brains share one pair."""

from typing import TYPE_CHECKING

import numpy as np

from guard3d.checks import Records, as_number
from guard3d.decide.loop import RULE, STATE, enter
from guard3d.decide.rows import Rule, State
from guard3d.mind import ALARMED, CURIOUS, MIND, NOBODY, SUSPICIOUS, TOLD, WARY, whole_ticks

if TYPE_CHECKING:
    from guard3d.decide.brain import Brain


class Tables:
    def __init__(self, tick_rate: float) -> None:
        self.states, self.rules = np.zeros(0, STATE), np.zeros(0, RULE)
        # What each row was made from.
        self.state_of_row: list[State] = []
        self.rule_of_row: list[tuple[State, Rule]] = []
        self.tick_rate = as_number(tick_rate, "tick_rate", 0.01, 10_000)
        self.has_hooks = self.has_searchers = False
        self._fresh_minds: dict[Brain, Records] = {}

    def fresh_mind(self, brain: "Brain") -> Records:
        """One MIND record, for a guard that starts out with this brain."""
        if brain not in self._fresh_minds:
            first_state = self._add(brain)
            minds = np.zeros(1, MIND)
            mind = minds.view(np.recarray)[0]
            enter(mind, self.states.view(np.recarray)[first_state])
            mind.state, mind.rule, mind.target, mind.heard_tick = first_state, -1, NOBODY, -2
            mind.has_meter = brain.uses(SUSPICIOUS | CURIOUS | ALARMED | WARY)
            mind.heeds_shouts = brain.uses(TOLD)
            mind.searches = brain.searches
            self.has_searchers |= brain.searches
            self._fresh_minds[brain] = minds
        return self._fresh_minds[brain]

    def _add(self, brain: "Brain") -> int:
        first_state = len(self.states)
        rows = {state.name: row for row, state in enumerate(brain.states, first_state)}
        states, rules = self.states.tolist(), self.rules.tolist()
        for state in brain.states:
            first_rule = len(rules)
            for rule in brain.rules:
                for term in brain.terms[rule] if rule.applies_in(state.name) else ():
                    rules.append((*term, whole_ticks(rule.after, self.tick_rate), rows[rule.to]))
                    self.rule_of_row.append((state, rule))
            states.append(
                (first_rule, len(rules), state.go, state.pace, state.sweeps, state.shouts, state.alarmed)
            )
        self.states, self.rules = np.array(states, STATE), np.array(rules, RULE)
        self.state_of_row += brain.states
        self.has_hooks |= any(state.on_enter or state.on_update or state.on_exit for state in brain.states)
        return first_state
