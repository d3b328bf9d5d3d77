"""Saved records, copied field by field, so that a later release may have more fields, or fewer.

A field that is renamed, or changes its meaning, needs a migration here.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from guard3d.checks import MAX_COORDINATE
from guard3d.decide.brain import Brain
from guard3d.decide.state_machine import enter
from guard3d.decide.tables import Tables
from guard3d.mind import Lead

# What follows from a guard's brain, route and size, which are tuning; and indices into working state.
_ORDERS = "go", "pace", "sweeps", "shouts", "strikes", "alarmed"
_HABITS = "has_meter", "heeds_shouts", "searches", "notices_clues", "closes_doors"
NOT_OF_MINDS = frozenset(("facts", "state", "rule", "team", *_ORDERS, *_HABITS))
NOT_OF_ACTIONS = frozenset(("first_waypoint", "waypoint_count", "back_and_forth", "party", "search_cell"))
NOT_OF_BODIES = frozenset(("radius", "height"))
NOT_OF_TARGETS = frozenset(("radius", "top_speed"))
NOT_OF_MOUNTS = frozenset(("facing", "pan", "pan_time"))

_LONGEST = 2**62  # ticks


def copy_fields(records: Any, rows: Any, saved: Any, but: Collection[str], pace: float) -> None:
    """Write `saved` into `records[rows]`. `pace` is the ticks that there are now for each that there was."""
    for name in set(records.dtype.names).intersection(saved.dtype.names).difference(but):
        values = saved[name]
        if values.dtype.names:
            copy_fields(records[name], rows, values, (), pace)
            continue
        if values.dtype.kind in "fc" and not (np.abs(values) <= 1e3 * MAX_COORDINATE).all():
            raise ValueError(f"{name} is out of range")
        if name.endswith(("_tick", "_ticks")) and pace != 1:
            values = np.rint(values * pace).clip(-_LONGEST, _LONGEST)
        records[name][rows] = values


def describe_minds(minds: Any, tables: Tables, brains: list[Brain]) -> dict[str, Any]:
    """What `copy_fields` leaves out of minds, by name."""
    kinds = {brain: number for number, brain in enumerate(dict.fromkeys(brains))}
    states = minds["state"].tolist()
    rules = [None if row < 0 else tables.rule_of_row[row] for row in minds["rule"].tolist()]
    return {
        "states": [tables.state_of_row[row].name for row in states],
        "rules": [rule and f"{rule[0].name}: {rule[1]}: {rule[1].to}" for rule in rules],
        "fact_names": [list(brain.fact_bits) for brain in kinds],
        "brains": [kinds[brain] for brain in brains],
        "leads": [lead.name for lead in Lead],
    }


def restore_mind(
    minds: Any, row: int, tables: Tables, brain: Brain, saved: dict[str, Any], number: Any
) -> str:
    """Give a mind whose fields have been copied its state and facts. Returns what no longer fits, if any."""
    mind, was = minds.view(np.recarray)[row], saved["minds"][number]
    names, wanted = [state.name for state in brain.states], saved["states"][number]
    first_state, first_rule = tables.first_rows(brain)
    is_known = mind.is_down or wanted in names
    if is_known:
        mind.state = first_state + (len(names) if mind.is_down else names.index(wanted))
    # Entering sets its orders, and must leave its timers as they were.
    timers = mind.state_ticks, mind.timer_ticks, mind.change_ticks.copy()
    enter(mind, tables.states.view(np.recarray)[mind.state], 0)
    mind.state_ticks, mind.timer_ticks, mind.change_ticks = timers
    facts, bits = int(was["facts"]), brain.fact_bits
    held = [name for bit, name in enumerate(saved["fact_names"][saved["brains"][number]]) if facts >> bit & 1]
    mind.facts = sum(bits.get(name, 0) for name in held)
    mind.lead = Lead[saved["leads"][mind.lead]]
    if (rule := saved["rules"][number]) is not None:
        rows = range(first_rule, int(tables.states["end_rule"][first_state + len(names)]))
        described = {
            "{0.name}: {1}: {1.to}".format(*tables.rule_of_row[each]): each for each in reversed(rows)
        }
        mind.rule = described.get(rule, -1)
    return "" if is_known else f"its brain has no state {wanted!r} now, so it is in {names[0]!r}"
