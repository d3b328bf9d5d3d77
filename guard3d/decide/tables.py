"""Brains as the two flat arrays that the loop reads. Several brains share one pair."""

import numpy as np

from guard3d.arrays import Array, RecordList
from guard3d.checks import as_number
from guard3d.decide.rows import BrainTable, Rule, State
from guard3d.decide.state_machine import RuleRecord, StateRecord, enter
from guard3d.mind import METER_FACTS, NOBODY, OWN_FACTS, TOLD, Go, Mind, Pace, whole_ticks


class Tables:
    """Rows are only ever added. `Roster` makes new tables when most of the brains in these are out of use."""

    def __init__(self, tick_rate: float, down: str = "down") -> None:
        self.down = State(down)  # each brain's last row: no rule leads to it or from it
        self._states, self._rules = RecordList(StateRecord), RecordList(RuleRecord)
        # What each row was made from.
        self.state_of_row: list[State] = []
        self.rule_of_row: list[tuple[State, Rule]] = []
        self.tick_rate = as_number(tick_rate, "tick_rate", 0.01, 10_000)
        self.has_hooks = self.has_searchers = self.notices_clues = False
        self._fresh_minds: dict[BrainTable, Array[Mind]] = {}

    @property
    def states(self) -> Array[StateRecord]:
        return self._states.rows

    @property
    def rules(self) -> Array[RuleRecord]:
        return self._rules.rows

    def __len__(self) -> int:
        """How many brains it holds."""
        return len(self._fresh_minds)

    def fresh_mind(self, brain: BrainTable) -> Array[Mind]:
        """One mind, for a guard that starts out with this brain."""
        if brain not in self._fresh_minds:
            first_state = self._add(brain)
            minds = np.zeros(1, Mind.dtype)
            mind = minds.view(np.recarray)[0]
            enter(mind, self.states.view(np.recarray)[first_state], 0)
            mind.state, mind.rule, mind.target, mind.clue = first_state, -1, NOBODY, NOBODY
            mind.heard_tick = mind.change_ticks[:] = -(1 << 40)
            mind.has_meter = brain.uses(METER_FACTS)
            mind.heeds_shouts = brain.uses(TOLD)
            mind.searches = brain.searches
            mind.notices_clues, mind.closes_doors = brain.notices_clues, brain.closes_doors
            self.notices_clues |= brain.notices_clues
            self.has_searchers |= brain.searches
            self._fresh_minds[brain] = minds
        return self._fresh_minds[brain]

    def start_afresh(self, minds: Array[Mind], index: int, brain: BrainTable, is_down: bool = False) -> None:
        """Have one guard know nothing, in its brain's first state or else down. It keeps its own facts."""
        mind = minds[index]
        kept = {
            "id": mind["id"],
            "team": mind["team"],
            "facts": mind["facts"] & OWN_FACTS,
            "is_down": is_down,
        }
        minds[index] = self.fresh_mind(brain)[0]
        if is_down:
            kept |= {"state": mind["state"] + len(brain.states), "go": Go.STAND, "pace": Pace.WALK}
            kept |= dict.fromkeys(("sweeps", "shouts", "strikes", "alarmed"), False)
        for field, value in kept.items():
            mind[field] = value

    def first_rows(self, brain: BrainTable) -> tuple[int, int]:
        """Where a brain's states begin, and its rules."""
        state = int(self.fresh_mind(brain)["state"][0])
        return state, int(self.states["first_rule"][state])

    def _add(self, brain: BrainTable) -> int:
        first_state = len(self.states)
        rows = {state.name: row for row, state in enumerate(brain.states, first_state)}
        states, rules = [], []
        for state in (*brain.states, self.down):
            first_rule = len(self.rule_of_row)
            for rule in brain.rules:
                for term in (
                    brain.terms[rule] if state is not self.down and rule.applies_in(state.name) else ()
                ):
                    rules.append((*term, whole_ticks(rule.after, self.tick_rate), rows[rule.to]))
                    self.rule_of_row.append((state, rule))
            strikes = state.strikes or state.go == Go.ATTACK
            options = state.sweeps, state.shouts, strikes, state.alarmed, state.on_update is not None
            states.append((first_rule, len(self.rule_of_row), state.go, state.pace, *options))
        self._states.append(len(states))[:], self._rules.append(len(rules))[:] = states, rules
        self.state_of_row += [*brain.states, self.down]
        self.has_hooks |= any(state.on_enter or state.on_update or state.on_exit for state in brain.states)
        return first_state
