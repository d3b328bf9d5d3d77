import numpy as np
import pytest

from guard3d import STEALTH, World
from tests.support import box, kinds, level_with, run_until, states_entered

ORIGIN, EAST, HIDDEN = (0, 0, 0), (1, 0, 0), (-19, 0, -19)
OPEN = level_with()


def time_to_alarm(place, level=OPEN, crouching=False, tick_rate=60, **fields):
    world = World(level, tick_rate=tick_rate)
    guard = world.add_guard([ORIGIN], EAST, brain=STEALTH, head_sweep=0, **fields)
    world.add_target(place, crouching=crouching)
    run_until(world, lambda: guard.state == "chase")
    return world.time


def test_awareness_fills_at_once_up_close_and_in_a_second_or_two_at_mid_range():
    assert time_to_alarm((1.5, 0, 0)) < 0.25
    assert 1 < time_to_alarm((6, 0, 0)) < 2
    assert time_to_alarm((11.5, 0, 0)) > 3


def test_awareness_fills_more_slowly_at_the_edge_crouched_and_in_the_dark():
    still = {"turn_speed": 0, "walk_speed": 0}
    plain = time_to_alarm((6, 0, 0), **still)
    dark = level_with()
    dark.ambient_light = 0
    assert plain == pytest.approx(1.5)
    assert time_to_alarm((4.3, 0, 4.18), **still) > 1.5 * plain
    assert time_to_alarm((6, 0, 0), crouching=True, **still) == pytest.approx(2 * plain)
    assert time_to_alarm((6, 0, 0), dark, **still) == pytest.approx(4 * plain)


def test_a_lamp_helps_only_while_it_is_on_and_nothing_shades_the_target():
    level = level_with()
    lamp = level.add_lamp((6, 2, 3))
    lit = time_to_alarm((6, 0, 0), level)
    screen = level.add_box((5, 0, 1), (7, 3, 1.2))
    shaded = time_to_alarm((6, 0, 0), level)
    screen.remove()
    lamp.on = False
    assert time_to_alarm((6, 0, 0), level) == shaded > 1.5 * lit


@pytest.mark.parametrize("crouching", [False, True])
def test_time_to_detection_is_the_same_at_any_tick_rate(crouching):
    rng = np.random.default_rng(5)
    for distance, bearing in zip(rng.uniform(1, 11.9, 25), rng.uniform(-0.78, 0.78, 25), strict=True):
        place = distance * np.cos(bearing), 0, distance * np.sin(bearing)
        times = [time_to_alarm(place, crouching=crouching, tick_rate=rate) for rate in (30, 60, 120)]
        assert np.ptp(times) <= 1 / 30 + 1e-9, (place, times)


def glimpse(seconds):
    world = World(OPEN)
    guard = world.add_guard([ORIGIN, (15, 0, 0)], brain=STEALTH)
    player = world.add_target((6, 0, 3))
    events = world.run(seconds)
    player.position = HIDDEN
    return world, guard, events


def test_a_glimpse_makes_a_guard_stop_and_turn_and_then_go_on():
    world, guard, events = glimpse(0.4)
    events += world.run(1)
    toward = (6, 0, 3) - guard.position
    assert guard.speed == 0
    assert guard.facing == pytest.approx(toward / np.linalg.norm(toward), abs=0.01)
    assert states_entered(events + world.run(4)) == ["suspicious", "patrol"]


def test_a_longer_look_makes_a_guard_go_and_see():
    world, guard, events = glimpse(1.1)
    events += run_until(world, lambda: guard.state == "return")
    assert states_entered(events) == ["suspicious", "investigate", "return"]
    assert guard.position == pytest.approx((6, 0, 3), abs=0.8)


def test_a_full_meter_starts_a_chase():
    assert states_entered(glimpse(2)[2]) == ["suspicious", "investigate", "chase"]


def test_awareness_drains_in_stages():
    guard = STEALTH.rehearse()
    guard.feed("sees", seconds=1.2)
    levels = []
    for _ in range(11 * 60):
        guard.feed()
        levels.append(round(guard.awareness, 6))
    rests, ticks = np.unique(levels, return_counts=True)
    assert levels == sorted(levels, reverse=True)
    assert rests[ticks > 30].tolist() == [0, 0.1, 0.5, 0.8]


def test_an_alarm_leaves_a_guard_warier_for_a_while():
    def awareness_after(calm_seconds):
        guard = STEALTH.rehearse(search_time=5, wary_time=20)
        guard.feed("sees", seconds=2)
        guard.feed("arrived", seconds=5 + calm_seconds)
        assert (guard.state, guard.awareness) == ("patrol", 0)
        guard.feed("sees", seconds=0.3)
        return guard.awareness

    assert awareness_after(15) == pytest.approx(0.4)
    assert awareness_after(21) == pytest.approx(0.2)


def test_a_shout_tells_those_who_hear_it_where_the_target_was():
    world = World(level_with(box((-20, 20), (0, 8), (-3, -2.7))))
    posts = {"witness": (ORIGIN, EAST), "near": ((-8, 0, 0), (-1, 0, 0)), "far": ((-18, 0, 9), (-1, 0, 0))}
    posts["walled off"] = (0, 0, -4), EAST
    for name, (post, facing) in posts.items():
        world.add_guard([post], facing, brain=STEALTH, name=name)
    world.add_guard([(-5, 0, 3)], (-1, 0, 0), name="classic")
    player = world.add_target((3, 0, 0))
    events = run_until(world, lambda: world.guard("witness").state == "chase")
    player.position = (19, 0, 19)
    world.step()
    assert [event.guard.name for event in kinds(events, "shout")] == ["witness"]
    assert world.states == ["chase", "chase", "patrol", "patrol", "patrol"]
    assert world.guard("near").last_known_position == pytest.approx((3, 0, 0))
    assert {event.guard.name for event in kinds(world.run(5), "shout")} == {
        "witness"
    }  # nobody shouts hearsay
