import itertools
import pickle
from dataclasses import replace

import pytest

from guard3d import CLASSIC, STEALTH, Brain, Guard3DError, Rule, State

A, B = State("a"), State("b")


def test_classic_goes_round_its_four_states():
    guard = CLASSIC.rehearse(give_up_time=1)
    assert guard.state == "patrol"
    assert guard.feed("sees") == "chase"
    assert guard.feed("sees", "in_reach") == "attack"
    assert guard.feed() == "chase"
    assert guard.feed(seconds=1.1) == "return"
    assert guard.feed("arrived") == "patrol"
    assert [str(rule) for rule in guard.history[-2:]] == ["gave_up", "arrived"]


def test_the_give_up_timer_counts_whole_ticks_and_starts_again_at_a_noise():
    guard = CLASSIC.rehearse(give_up_time=0.1)
    guard.feed("hears")
    assert [guard.feed() for _ in range(5)] == ["chase"] * 5
    guard.feed("hears")
    assert [guard.feed() for _ in range(6)] == ["chase"] * 5 + ["return"]


def test_there_is_one_transition_a_tick():
    guard = CLASSIC.rehearse()
    assert [guard.feed("sees and in_reach") for _ in range(2)] == ["chase", "attack"]


def test_the_first_matching_rule_wins():
    guard = CLASSIC.rehearse(give_up_time=0)
    guard.feed("sees")
    guard.feed()
    assert guard.feed("sees", "arrived") == "chase"
    assert guard.last_rule == Rule("return", "sees", "chase")


def test_a_transition_clears_arrived():
    guard = Brain([A, B], [Rule("a", "arrived", "b")]).rehearse()
    guard.feed("arrived")
    assert not guard.facts["arrived"]


@pytest.mark.parametrize(
    "condition", ["p and not q", "not (p or q) or r", "(p or q) and not (q and r)", "not not p"]
)
def test_conditions_mean_what_they_mean_in_python(condition):
    brain = Brain([A, B], [Rule("a", condition, "b")], facts=["p", "q", "r"])
    for values in itertools.product([False, True], repeat=3):
        facts, guard = dict(zip("pqr", values, strict=True)), brain.rehearse()
        for name, value in facts.items():
            guard.set_fact(name, value)
        assert (guard.feed() == "b") == eval(condition, {}, facts)


def test_a_rule_can_wait():
    guard = Brain([A, B], [Rule("a", "always", "b", after=2)]).rehearse()
    assert guard.feed(seconds=1.98) == "a"
    assert guard.feed() == "b"


def test_a_fed_fact_ends_with_the_feed_but_a_set_one_stays():
    guard = Brain([A, B], [Rule("a", "p", "b"), Rule("b", "not p", "a")], facts=["p"]).rehearse()
    assert [guard.feed("p"), guard.feed()] == ["b", "a"]
    guard.set_fact("p", True)
    assert [guard.feed("p"), guard.feed()] == ["b", "b"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([Rule("a", "seez", "b")], "unknown fact 'seez'; did you mean 'sees'"),
        ([Rule("a", "sees", "c")], "unknown state 'c'"),
        ([Rule("a", "sees &", "b")], "fact names joined by"),
        ([Rule("a", "print(1)", "b")], "fact names joined by"),
        ([Rule("a", "sees and not sees", "b")], "contradicts itself"),
        ([Rule("a", "sees", "b"), Rule("a", "sees and hears", "b")], "an earlier rule always matches first"),
        ([Rule("*", "sees", "b"), Rule("a", "not sees", "b"), Rule("a", "hears", "b")], "an earlier rule"),
        ([Rule("b", "sees", "a")], "no rule leads from 'a' to the state 'b'"),
    ],
)
def test_a_faulty_table_is_refused(rules, message):
    with pytest.raises(Guard3DError, match=message):
        Brain([A, B], rules)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Brain([], []),
        lambda: Brain([A, A], []),
        lambda: Brain(["a"], []),
        lambda: Brain([A], [], facts="stunned"),
        lambda: Brain([A], [], facts=["sees"]),
        lambda: Brain([A], [], facts=["two words"]),
        lambda: State("a", go="route"),
        lambda: State("a", on_enter=3),
        lambda: CLASSIC.rehearse().feed("seez"),
        lambda: CLASSIC.rehearse().feed(seconds=-1),
        lambda: CLASSIC.rehearse().set_fact("stunned", True),
        lambda: CLASSIC.rehearse(give_up=1),
    ],
)
def test_other_mistakes_are_refused(build):
    with pytest.raises(Guard3DError):
        build()


def test_new_rules_come_first_and_leave_the_old_brain_alone():
    timid = CLASSIC.extend([State("flee")], [Rule("*", "sees or hears or feels or tipped_off", "flee")])
    assert timid.rehearse().feed("sees") == "flee"
    assert [state.name for state in timid.states] == ["patrol", "flee"]
    assert CLASSIC.rehearse().feed("sees") == "chase"


def test_hooks_run_in_order():
    calls = []

    def noting(state):
        hooks = ("on_enter", "on_update", "on_exit")
        return replace(
            state, **{hook: lambda _, hook=hook: calls.append(f"{state.name} {hook}") for hook in hooks}
        )

    guard = CLASSIC.extend(map(noting, CLASSIC.states)).rehearse()
    guard.feed()
    guard.feed("sees")
    assert calls == ["patrol on_update", "patrol on_exit", "chase on_enter", "chase on_update"]


def test_a_brain_is_equal_to_its_pickle():
    assert pickle.loads(pickle.dumps(STEALTH)) == STEALTH != CLASSIC
