"""A table-driven finite state machine: the one loop that runs every brain."""

from guard3d.arrays import Array, Int8, Int32, Record
from guard3d.config import Config
from guard3d.decide.awareness import update_awareness
from guard3d.decide.timers import run_timers
from guard3d.geometry.vectors import ZERO
from guard3d.kernels import helper, kernel
from guard3d.mind import ACTED_FACTS, DECIDED_FACTS, MOST_CHANGES, OWN_FACTS, Mind, holds
from guard3d.reports import TRANSITION, Report, report

NO_CLOCK = -1  # in place of a tick, for a rehearsal: it may change state as often as it is made to


class StateRecord(Record):
    """A state's rules are rules[first_rule:end_rule]."""

    first_rule: Int32
    end_rule: Int32
    go: Int8
    pace: Int8
    sweeps: bool
    shouts: bool
    strikes: bool
    alarmed: bool
    has_on_update: bool


class RuleRecord(Record):
    required: int
    forbidden: int
    after_ticks: int
    to: Int32


@kernel
def decide(
    minds: Array[Mind],
    configs: Array[Config],
    states: Array[StateRecord],
    rules: Array[RuleRecord],
    tick: int,
    tick_rate: float,
    reports: Array[Report],
) -> int:
    """Fire the first matching rule of each guard, and report each transition."""
    count = 0
    for guard in range(len(minds)):
        mind = minds[guard]
        if mind.is_down:
            continue
        mind.facts, mind.is_waiting = mind.facts & ~DECIDED_FACTS, False
        run_timers(mind, configs[guard], tick, tick_rate)
        if mind.has_meter:
            update_awareness(mind, configs[guard], tick_rate)
        for row in range(states[mind.state].first_rule, states[mind.state].end_rule):
            if matches(rules[row], mind):
                mind.is_waiting = tick != NO_CLOCK and is_too_soon(rules[row], mind, tick, tick_rate)
                if not mind.is_waiting:
                    mind.state, mind.rule = rules[row].to, row
                    enter(mind, states[mind.state], tick)
                    count = report(reports, count, TRANSITION, guard, row, ZERO)
                break
    return count


@helper
def matches(rule: RuleRecord, mind: Mind) -> bool:
    return (
        mind.facts & rule.required == rule.required
        and not holds(mind, rule.forbidden)
        and mind.state_ticks >= rule.after_ticks
    )


@helper
def is_too_soon(rule: RuleRecord, mind: Mind, tick: int, tick_rate: float) -> bool:
    """A guard changes state at most MOST_CHANGES times a second, unless a game's own fact asks for more.

    It leaves an attack only with a change in hand to come back by, or dodging would keep it from striking.
    """
    if (rule.required | rule.forbidden) & OWN_FACTS:
        return False
    return tick - mind.change_ticks[MOST_CHANGES - (2 if mind.strikes else 1)] <= tick_rate


@helper
def enter(mind: Mind, state: StateRecord, tick: int) -> None:
    mind.go, mind.pace, mind.sweeps = state.go, state.pace, state.sweeps
    mind.shouts, mind.strikes, mind.alarmed = state.shouts, state.strikes, state.alarmed
    mind.state_ticks, mind.timer_ticks = 0, min(mind.timer_ticks, 1)
    mind.facts &= ~ACTED_FACTS  # having arrived in the old state says nothing about the new one
    for older in range(MOST_CHANGES - 1, 0, -1):
        mind.change_ticks[older] = mind.change_ticks[older - 1]
    mind.change_ticks[0] = tick
