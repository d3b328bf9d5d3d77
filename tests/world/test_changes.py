"""Adding, removing and tuning at any time, and what bad input and failing hooks leave behind."""

import math
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from guard3d import CLASSIC, STEALTH, Guard3DError, GuardConfig, Level, Waypoint, World
from tests.support import box, kinds, level_with, run_until

ROOT = Path(__file__).parents[2]
ORIGIN, EAST = (0, 0, 0), (1, 0, 0)
OPEN = level_with()


def test_every_config_field_is_live_checked_and_the_guard_s_own():
    world = World(OPEN)
    guard, other = world.add_guards([[ORIGIN], [(0, 0, 5)]])
    for setting in GuardConfig.settings():
        value = setting.choices[-1] if setting.choices else setting.default + 0.5
        setattr(guard, setting.name, value)
        with pytest.raises(Guard3DError, match=setting.name):
            setattr(guard, setting.name, -1)
        assert getattr(guard, setting.name) == world.config_values(setting.name)[0] == value
    assert other.config == GuardConfig()
    with pytest.raises(AttributeError):
        guard.feild_of_view = 3


def test_a_wider_cone_sees_in_the_next_tick():
    world = World(OPEN)
    world.add_guards([[ORIGIN], [(-1, 0, 0)]])
    world.add_target((0, 0, 5))
    assert not kinds(world.step(), "spotted")
    world.set_config_values("field_of_view", [200, 100])
    assert [event.guard.index for event in kinds(world.step(), "spotted")] == [0]


def test_move_to_walks_there_and_holds_the_post():
    world = World(OPEN)
    guard = world.add_guard([ORIGIN, (9, 0, 0)])
    for step in range(100):  # enough old routes for the roster to clear them out
        guard.move_to((3, 0, step / 33), facing=(0, 0, -1))
    world.run(10)
    assert guard.position == pytest.approx((3, 0, 3), abs=0.2)
    assert guard.facing == pytest.approx((0, 0, -1), abs=1e-6)


def test_removing_a_guard_leaves_the_others_as_they_were():
    world = World(OPEN)
    guards = world.add_guards([[(0, 0, z), (5, 0, z)] for z in range(-18, 19)])
    for guard in guards[:-1]:
        guard.remove()
    assert [event.position[2] for event in world.run(8)] == pytest.approx([18, 18], abs=0.1)
    assert world.guards == (guards[-1],)
    for use in (lambda: guard.position, lambda: guard.state, guard.remove, lambda: guard.move_to(ORIGIN)):
        with pytest.raises(Guard3DError, match="guard 'guard-36' has been removed"):
            use()


def test_a_removed_target_is_lost_and_the_others_keep_their_watchers():
    world = World(OPEN)
    east, west = (world.add_guard([(way, 0, 0)], (way, 0, 0)) for way in (1, -1))
    gone, staying = world.add_target((9, 0, 0)), world.add_target((-9, 0, 0))
    world.step()
    gone.make_noise(0.1)
    gone.remove()
    assert (east.target, west.target, world.seen_by(staying).tolist()) == (None, staying, [1])
    assert [(event.kind, event.target) for event in world.step()] == [("lost", gone)]
    with pytest.raises(Guard3DError, match="has been removed"):
        gone.position = ORIGIN


def test_hooks_may_add_and_remove_guards_and_targets():
    def swap(guard):
        guard.world.add_guard([(-10, 0, guard.position[2])], (-1, 0, 0))
        for each in (guard, *guard.world.targets):
            each.remove()

    world = World(OPEN)
    brain = CLASSIC.extend(
        [replace(CLASSIC.state("chase"), on_enter=swap, on_update=lambda guard: guard.state)]
    )
    world.add_guards([[ORIGIN], [(0, 0, 1)]], brain=brain)
    world.add_target((5, 0, 0))
    world.run(1)
    assert [guard.name for guard in world.guards] == ["guard-3", "guard-4"]
    assert (world.states, world.targets) == (["patrol", "patrol"], ())


def test_an_exception_in_a_listener_loses_no_event_and_no_other_call():
    world, heard = World(OPEN), []
    guard = world.add_guard([ORIGIN], EAST)
    world.add_target((5, 0, 0))
    world.on("spotted", lambda event: 1 / 0)
    world.on("transition", heard.append)
    with pytest.raises(ZeroDivisionError):
        world.run(1)
    assert [event.to_state for event in heard] == ["chase"]
    assert [event.kind for event in world.step()][:2] == ["spotted", "transition"]
    run_until(world, lambda: guard.state == "attack")


def test_a_hook_cannot_step_its_own_world():
    world = World(OPEN)
    world.add_guard([ORIGIN])
    world.on("waypoint", lambda event: world.step())
    with pytest.raises(Guard3DError, match="cannot step its own world"):
        world.run(1)


def test_restart_repeats_the_run():
    world = World(OPEN)
    world.add_guard([ORIGIN, (5, 0, 0)], brain=STEALTH)
    world.add_target((8, 0, 2))
    first = [event.kind for event in world.run(4)], world.positions
    world.restart()
    assert world.states == ["patrol"]
    assert [event.kind for event in world.run(4)] == first[0]
    assert world.positions == pytest.approx(first[1], abs=0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.add_guard([]), "route is empty"),
        (lambda world: world.add_guard(ORIGIN), r"route\[0\] must be three numbers"),
        (lambda world: world.add_guard([ORIGIN, (1, math.nan, 0)]), r"route\[1\] must be finite"),
        (lambda world: world.add_guard([ORIGIN, (50, 0, 0)]), r"route\[1\] \(50, 0, 0\) is 30.* m from"),
        (lambda world: world.add_guards([[ORIGIN], [(0, 9, 0)]]), r"routes\[1\]\[0\]"),
        (lambda world: world.add_guards(np.zeros((200_000, 1, 3))), "at most 100,000 guards"),
        (lambda world: world.add_guard([ORIGIN], facing=(0, 1, 0)), "along the ground"),
        (lambda world: world.add_guard([ORIGIN], sight_rang=3), "did you mean 'sight_range'"),
        (lambda world: world.add_guard([ORIGIN], name="first"), "already a guard called 'first'"),
        (lambda world: world.add_guard([Waypoint(ORIGIN, wait=-1)]), "wait must be"),
        (lambda world: world.on("atack", print), "did you mean 'attack'"),
        (lambda world: world.remove_target(World(OPEN).add_target(ORIGIN)), "another world"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    world = World(OPEN)
    world.add_guard([ORIGIN], name="first")
    before = world.digest()
    with pytest.raises(Guard3DError, match=message):
        call(world)
    assert (world.digest(), len(world.guards)) == (before, 1)


def test_a_level_with_no_floor_takes_no_guards():
    world = World(Level.from_boxes([box((0, 0.1), (0, 3), (0, 5))]))
    with pytest.raises(Guard3DError, match="no floor"):
        world.add_guard([ORIGIN])
    assert world.step() == []


NUMBERS = st.one_of(st.floats(-25, 25), st.floats(), st.integers())
POINTS = st.one_of(
    st.tuples(st.floats(-19, 19), st.just(0), st.floats(-19, 19)), st.tuples(NUMBERS, NUMBERS, NUMBERS)
)
ARRAYS = arrays(
    st.sampled_from(["f8", "f4", "i1", "c16", "U2", "?"]), array_shapes(min_dims=0, min_side=0, max_side=3)
)
ANYTHING = st.recursive(
    st.one_of(POINTS, NUMBERS, ARRAYS, st.none(), st.text(max_size=3)), st.lists, max_leaves=4
)
ATTRIBUTES = ["position", "facing", "route", "route_mode", "destination", "config"]
CALLS = [
    *(lambda w, x, name=name: setattr(w.guards[0], name, x) for name in ATTRIBUTES),
    *(lambda w, x, name=each.name: setattr(w.guards[0], name, x) for each in GuardConfig.settings()),
    *(
        lambda w, x, name=name: setattr(w.targets[0], name, x)
        for name in ("position", "crouching", "top_speed")
    ),
    *(lambda w, x, name=name: getattr(w.guards[0], name)(x) for name in ("look", "move_to", "set_fact")),
    *(
        lambda w, x, name=name: getattr(w, name)(x)
        for name in (
            "add_guard",
            "add_guards",
            "add_target",
            "make_noise",
            "advance",
            "restore",
            "guard",
            "seen_by",
        )
    ),
    lambda w, x: w.targets[0].make_noise(x),
    lambda w, x: w.add_guard([ORIGIN], x),
    lambda w, x: w.add_guard([ORIGIN], brain=x),
    lambda w, x: w.set_config_values("run_speed", x),
    lambda w, x: w.config_values(x),
    lambda w, x: World(OPEN, x, x),
]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(CALLS), ANYTHING), min_size=4, max_size=10))
def test_no_input_corrupts_a_world(calls):
    world = World(OPEN)
    world.add_guard([ORIGIN, (5, 0, 0)], brain=STEALTH, notice_time=0)
    world.add_target((3, 0, 1))
    for call, value in calls:
        before = world.digest()
        try:
            call(world, value)
        except Guard3DError:
            assert world.digest() == before
        world.run(0.3)
    assert np.abs(world.positions).max() <= 20
    assert np.linalg.norm(world.facings, axis=1) == pytest.approx(1)


def test_the_stunned_example_is_short_and_works(capsys):
    example = ROOT / "examples/stunned.py"
    runpy.run_path(str(example))
    assert capsys.readouterr().out.split()[:2] == ["stunned", "search"]
    assert len(example.read_text().splitlines()) < 25


def test_the_core_loads_no_engine():
    script = (
        "import sys, guard3d; guard3d.load_scene('courtyard').build_world().run(1);"
        "print({'ursina', 'direct', 'imgui_bundle'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "set()"
