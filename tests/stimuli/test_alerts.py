"""What a game can tell a guard, and what it is told in return."""

import math

import pytest

from guard3d import STEALTH, Guard3DError, Waypoint, World
from tests.support import EAST, ORIGIN, WEST, box, each_brain, kinds, level_with, run_until, states_entered


@each_brain
def test_an_alert_sends_a_guard_all_the_way_however_long_that_takes(brain):
    world = World(level_with(box((2, 2.3), (0, 3), (-20, 17))))
    guard = world.add_guard([(0, 0, -15)], WEST, brain=brain)
    world.run(40)
    guard.alert((6, 0, -15))
    assert states_entered(world.step()) == ["chase"]
    assert (guard.awareness, guard.lead, guard.target) == (1, "alert", None)
    assert not states_entered(run_until(world, lambda: math.dist(guard.position, (6, 0, -15)) < 1))
    run_until(world, lambda: guard.state == "patrol", 120)


@pytest.mark.parametrize(
    ("awareness", "state"), [(0.05, "patrol"), (0.2, "suspicious"), (0.5, "investigate"), (1, "chase")]
)
def test_an_alert_is_as_grave_as_its_awareness(awareness, state):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, brain=STEALTH)
    guard.alert((-8, 0, 0), awareness)
    world.step()
    assert (guard.state, guard.awareness) == (state, awareness)


@each_brain
def test_a_sense_of_a_game_s_own_can_alert_every_tick(brain):
    world = World(level_with(box((2, 2.3), (0, 3), (-8, 8))))
    guard, player = world.add_guard([ORIGIN], WEST, brain=brain), world.add_target((5, 0, 0))
    events = []
    while not kinds(events, "attack"):
        guard.alert(player.position, 0.5)
        events += world.step()
        assert world.time < 20
    assert len(states_entered(events)) <= 3


@each_brain
def test_an_alert_does_not_take_a_guard_off_a_target_in_sight(brain):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, brain=brain)
    world.add_target((4, 0, 0))
    run_until(world, lambda: guard.state == "attack")
    guard.alert((-15, 0, 0))
    assert not states_entered(world.run(2))


def test_a_game_s_own_events_go_the_way_of_the_others():
    world, heard = World(level_with()), []
    guard = world.add_guard([ORIGIN])
    with pytest.raises(Guard3DError, match="declare_event"):
        world.emit("bark", guard)
    world.declare_event("bark")
    world.on("bark", heard.append)
    world.emit("bark", guard, line="Who's there?")
    assert kinds(world.step(), "bark") == heard
    assert (heard[0].guard, heard[0].data) == (guard, {"line": "Who's there?"})
    with pytest.raises(Guard3DError, match="bark"):
        world.emit("brak")


def test_a_game_learns_of_a_guard_that_is_added():
    world, added = World(level_with()), []
    world.on("added", lambda event: added.append(event.guard))
    guard = world.add_guard([ORIGIN])
    world.run(1)
    assert added == [guard]


def pauses(seed):
    world = World(level_with(), seed=seed)
    guard = world.add_guard([Waypoint(ORIGIN, wait=(2, 5), action="smoke"), Waypoint((1, 0, 0), wait=0)])
    ticks = []
    for _ in range(6000):
        if actions := kinds(world.step(), "action"):
            assert (actions[0].action, actions[0].waypoint) == ("smoke", 0)
            ticks.append(0)
        if guard.action == "smoke":
            ticks[-1] += 1
    return [count / 60 for count in ticks[:-1]]


def test_a_waypoint_has_a_seeded_range_of_waits_and_an_action():
    waits = pauses(1)
    assert 2 <= min(waits) < 2.7 and 4.3 < max(waits) <= 5.02
    assert waits == pauses(1) != pauses(2)


@each_brain
def test_a_faint_alert_does_not_draw_a_guard_off_a_chase(brain):
    world = World(level_with())
    guard, player = world.add_guard([ORIGIN], EAST, brain=brain), world.add_target((10, 0, 0))
    run_until(world, lambda: guard.state == "chase")
    player.enabled = False
    world.run(0.6)
    guard.alert((-15, 0, -15), 0.1)
    world.run(1)
    assert guard.last_known_position == pytest.approx((10, 0, 0)) and guard.position[0] > 3
