"""A brain: a table of states and rules, checked once when it is built."""

import keyword
from collections.abc import Iterable
from typing import Any

from guard3d.checks import as_choice, as_flag, as_instance, as_list
from guard3d.config import GuardConfig
from guard3d.decide.conditions import ALWAYS, Term, is_covered, parse_condition
from guard3d.decide.rehearsal import Rehearsal
from guard3d.decide.rows import ANY_STATE, Rule, State
from guard3d.errors import Guard3DError
from guard3d.mind import FACTS, METER_FACTS, SEARCH_OVER, Go

MOST_OWN_FACTS = 63 - len(FACTS)


class Brain:
    """A guard starts in the first state. Each tick the first rule that matches fires, and no other.

    `facts` names facts of your own, which `guard.set_fact` sets. `hearing` is how its guards hear,
    unless their config says otherwise. With `notices_clues` they find clues and see to them, and with
    `closes_doors` they shut behind them the doors that they open while calm.
    """

    def __init__(
        self,
        states: Iterable[State],
        rules: Iterable[Rule],
        facts: Iterable[str] = (),
        name: str = "custom",
        hearing: str = "radius",
        *,
        notices_clues: bool = False,
        closes_doors: bool = False,
    ) -> None:
        self.notices_clues = as_flag(notices_clues, "notices_clues")
        self.closes_doors = as_flag(closes_doors, "closes_doors")
        self.name = as_instance(name, "name", str)
        self.hearing = as_choice(hearing, "hearing", ("radius", "path"))
        self.states = tuple(as_list(states, "states", State))
        self.rules = tuple(as_list(rules, "rules", Rule))
        self.own_facts = tuple(as_list(facts, "facts", str))
        self.searches = any(state.go == Go.SEARCH for state in self.states)
        self.fact_bits = _fact_bits(self.own_facts)
        self.terms = _parse_rules(self.states, self.rules, self.fact_bits)
        for rule in _never_first(self.states, self.rules, self.terms):
            raise Guard3DError(f"{_describe(rule)} can never fire: an earlier rule always matches first")
        for state in _never_entered(self.states, self.rules):
            raise Guard3DError(f"no rule leads from {self.states[0].name!r} to the state {state.name!r}")

    def extend(
        self,
        states: Iterable[State] = (),
        rules: Iterable[Rule] = (),
        facts: Iterable[str] = (),
        name: str = "",
        *,
        notices_clues: bool | None = None,
        closes_doors: bool | None = None,
    ) -> "Brain":
        """A new brain with these rows as well, and the old one's habits unless they are given.

        The new rules are tried first, and a state with an old one's name replaces it. Old rows that can
        no longer be reached are left out.
        """
        new_states, new_rules = as_list(states, "states", State), as_list(rules, "rules", Rule)
        all_states = tuple({state.name: state for state in (*self.states, *new_states)}.values())
        all_facts = (*self.own_facts, *as_list(facts, "facts", str))
        all_rules = (*new_rules, *(rule for rule in self.rules if rule not in new_rules))
        terms = _parse_rules(all_states, all_rules, _fact_bits(all_facts))
        hidden = set(_never_first(all_states, all_rules, terms)) - set(new_rules)
        all_rules = tuple(rule for rule in all_rules if rule not in hidden)
        orphans = {state.name for state in _never_entered(all_states, all_rules) if state not in new_states}
        return Brain(
            (state for state in all_states if state.name not in orphans),
            (rule for rule in all_rules if rule in new_rules or rule.source not in orphans),
            all_facts,
            name or f"{self.name}, extended",
            self.hearing,
            notices_clues=self.notices_clues if notices_clues is None else notices_clues,
            closes_doors=self.closes_doors if closes_doors is None else closes_doors,
        )

    def state(self, name: str) -> State:
        """The state with this name. `dataclasses.replace` on it gives a row for `extend`."""
        states = {state.name: state for state in self.states}
        return states[as_choice(name, "state", states)]

    def uses(self, facts: int) -> bool:
        """Whether any rule asks about one of these facts."""
        return any((t.required | t.forbidden) & facts for terms in self.terms.values() for t in terms)

    def unused_settings(self) -> set[str]:
        """The `GuardConfig` fields that make no difference to a guard with this brain."""
        has_meter, states = self.uses(METER_FACTS), self.states
        is_used = {
            "notice_time": has_meter or self.notices_clues,
            "wary_time": has_meter,
            "search_time": self.uses(SEARCH_OVER),
            "head_sweep": any(state.sweeps for state in states),
            "shout_range": self.notices_clues or any(state.shouts for state in states),
            "attack_windup attack_cooldown": any(state.strikes or state.go == Go.ATTACK for state in states),
        }
        return {name for names, used in is_used.items() if not used for name in names.split()}

    def rehearse(self, config: GuardConfig | None = None, tick_rate: float = 60, **fields: Any) -> Rehearsal:
        """One guard with this brain and no level, to feed facts to. `fields` are `GuardConfig` fields."""
        config = GuardConfig() if config is None else as_instance(config, "config", GuardConfig)
        return Rehearsal(self, config.replace(**fields), tick_rate)

    def _key(self) -> tuple[Any, ...]:
        habits = self.hearing, self.notices_clues, self.closes_doors
        return self.name, habits, self.states, self.rules, self.own_facts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Brain) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash((self.name, self.rules, *(state.name for state in self.states)))

    def __repr__(self) -> str:
        return f"<Brain {self.name!r}: {', '.join(state.name for state in self.states)}>"


def _describe(rule: Rule) -> str:
    return f"Rule({rule.source!r}, {rule.when!r}, {rule.to!r})"


def _fact_bits(own_facts: tuple[str, ...]) -> dict[str, int]:
    if len(own_facts) > MOST_OWN_FACTS:
        raise Guard3DError(f"a brain may have at most {MOST_OWN_FACTS} facts of its own")
    names = [*FACTS]
    for fact in own_facts:
        if not fact.isidentifier() or keyword.iskeyword(fact):
            raise Guard3DError(f"the fact {fact!r} needs a one-word name, such as 'is_stunned'")
        if fact in names or fact == ALWAYS:
            raise Guard3DError(f"there is already a fact called {fact!r}")
        names.append(fact)
    return {name: 1 << place for place, name in enumerate(names)}


def _parse_rules(
    states: tuple[State, ...], rules: tuple[Rule, ...], bits: dict[str, int]
) -> dict[Rule, list[Term]]:
    names = [state.name for state in states]
    if not names:
        raise Guard3DError("a brain needs at least one state")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Guard3DError(f"two states are called {repeated[0]!r}")
    terms = {}
    for rule in rules:
        try:
            as_choice(rule.source, "state", [*names, ANY_STATE])
            as_choice(rule.to, "state", names)
            terms[rule] = parse_condition(rule.when, bits)
        except Guard3DError as error:
            raise Guard3DError(f"{_describe(rule)}: {error}") from None
        if not terms[rule]:
            raise Guard3DError(f"{_describe(rule)} can never fire: its condition contradicts itself")
    return terms


def _never_first(
    states: tuple[State, ...], rules: tuple[Rule, ...], terms: dict[Rule, list[Term]]
) -> list[Rule]:
    def is_hidden(place: int, state: str) -> bool:
        rule = rules[place]
        rivals = (other for other in rules[:place] if other.applies_in(state) and other.after <= rule.after)
        earlier = [term for rival in rivals for term in terms[rival]]
        return all(is_covered(term, earlier) for term in terms[rule])

    return [
        rule
        for place, rule in enumerate(rules)
        if all(is_hidden(place, state.name) for state in states if rule.applies_in(state.name))
    ]


def _never_entered(states: tuple[State, ...], rules: tuple[Rule, ...]) -> list[State]:
    entered = [states[0].name]
    for name in entered:
        entered += {rule.to for rule in rules if rule.applies_in(name) and rule.to not in entered}
    return [state for state in states if state.name not in entered]
