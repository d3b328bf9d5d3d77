"""A table-driven finite state machine: the one loop that runs every brain."""

from guard3d.arrays import Array, Int8, Int32, Record
from guard3d.config import Config
from guard3d.decide.awareness import update_awareness
from guard3d.kernels import helper, unchecked_kernel
from guard3d.mind import (
    ACTED_FACTS,
    DECIDED_FACTS,
    GAVE_UP,
    HEARS,
    SEARCH_OVER,
    SEES,
    TOLD,
    Mind,
    holds,
    whole_ticks,
)
from guard3d.reports import TRANSITION, Report, report


class StateRecord(Record):
    """A state's rules are rules[first_rule:end_rule]."""

    first_rule: Int32
    end_rule: Int32
    go: Int8
    pace: Int8
    sweeps: bool
    shouts: bool
    alarmed: bool
    has_on_update: bool


class RuleRecord(Record):
    required: int
    forbidden: int
    after_ticks: int
    to: Int32


@unchecked_kernel
def decide(
    minds: Array[Mind],
    configs: Array[Config],
    states: Array[StateRecord],
    rules: Array[RuleRecord],
    tick_rate: float,
    reports: Array[Report],
) -> int:
    """Fire the first matching rule of each guard, and report each transition."""
    count = 0
    for guard in range(len(minds)):
        mind = minds[guard]
        mind.facts &= ~DECIDED_FACTS
        run_timers(mind, configs[guard], tick_rate)
        if mind.has_meter:
            update_awareness(mind, configs[guard], tick_rate)

        for row in range(states[mind.state].first_rule, states[mind.state].end_rule):
            if matches(rules[row], mind):
                mind.state, mind.rule = rules[row].to, row
                enter(mind, states[mind.state])
                count = report(reports, count, TRANSITION, guard, row)
                break
    return count


@helper
def run_timers(mind: Mind, config: Config, tick_rate: float) -> None:
    mind.state_ticks += 1
    if holds(mind, SEES | HEARS | TOLD):
        mind.unsensed_ticks = 0
        return
    mind.unsensed_ticks += 1
    mind.facts |= GAVE_UP if mind.unsensed_ticks >= whole_ticks(config.give_up_time, tick_rate) else 0
    mind.facts |= SEARCH_OVER if mind.unsensed_ticks >= whole_ticks(config.search_time, tick_rate) else 0


@helper
def matches(rule: RuleRecord, mind: Mind) -> bool:
    return (
        mind.facts & rule.required == rule.required
        and not holds(mind, rule.forbidden)
        and mind.state_ticks >= rule.after_ticks
    )


@helper
def enter(mind: Mind, state: StateRecord) -> None:
    mind.go, mind.pace = state.go, state.pace
    mind.sweeps, mind.shouts, mind.alarmed = state.sweeps, state.shouts, state.alarmed
    mind.state_ticks = 0
    mind.facts &= ~ACTED_FACTS  # having arrived in the old state says nothing about the new one
