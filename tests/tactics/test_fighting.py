"""Guards against a target that moves, climbs, hides or keeps out of reach."""

import itertools
import math

import numpy as np
import pytest

from guard3d import CLASSIC, STEALTH, Go, Level, Rule, State, World
from tests.support import (
    EAST,
    ORIGIN,
    box,
    each_brain,
    kinds,
    level_with,
    play,
    run_until,
    states_entered,
    turned,
    turned_box,
)  # fmt: skip

RIFLE = {"attack_range": 12, "keep_distance": 6, "sight_range": 16}


@pytest.fixture(scope="module")
def road():
    return Level.from_boxes([box((-10, 130), (-0.2, 0), (-4, 4))])


@each_brain
@pytest.mark.parametrize("speed", [1, 2, 2.5, 3, 3.5, 3.8])
def test_blows_land_on_a_target_that_walks_away(road, brain, speed):
    world = World(road)
    world.add_guard([ORIGIN], EAST, brain=brain)
    player = world.add_target((3, 0, 0))
    events = play(world, 30, lambda t: setattr(player, "position", (3 + speed * t, 0, 0)))
    assert len(kinds(events, "attack")) >= 5


@each_brain
@pytest.mark.parametrize("radius", [0.8, 1.2, 2])
def test_blows_land_on_a_target_that_circles(brain, radius):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, brain=brain)
    player, angle = world.add_target((radius, 0, 0)), itertools.count(0, math.degrees(3 / radius / 60))
    events = play(world, 20, lambda _: setattr(player, "position", turned((radius, 0, 0), next(angle))))
    assert len(kinds(events, "attack")) >= 8
    assert guard.state in ("chase", "attack")


def test_a_target_that_is_faster_gets_away(road):
    world = World(road)
    world.add_guard([ORIGIN], EAST)
    player = world.add_target((3, 0, 0))
    assert not kinds(play(world, 15, lambda t: setattr(player, "position", (3 + 5 * t, 0, 0))), "attack")


@each_brain
@pytest.mark.parametrize("yaw", [0, 40])
@pytest.mark.parametrize(("height", "inset"), [(2.5, 0.3), (2.5, 1), (4, 0.3), (2, 1.5)])
def test_a_guard_holds_a_view_of_a_target_that_it_cannot_reach(brain, yaw, height, inset):
    world = World(level_with(turned_box(box((8, 14), (0, height), (-4, 4)), yaw)))
    guard = world.add_guard([ORIGIN], turned(EAST, yaw), brain=brain)
    player = world.add_target(turned((8 + inset, height, 0), yaw))
    world.run(15)
    assert not states_entered(world.run(45))
    assert guard.state == "chase"
    assert guard.look(player)
    player.position = turned((7, 0, 2), yaw)
    assert kinds(world.run(4), "attack")


@each_brain
@pytest.mark.parametrize("has_way_round", [True, False])
def test_seen_through_a_window_a_target_is_got_at_or_watched(brain, has_way_round):
    end = 15 if has_way_round else 20
    sides = [box((3, 3.3), (0, 4), z) for z in ((-20, -0.6), (0.6, end))]
    world = World(level_with(*sides, *(box((3, 3.3), y, (-0.6, 0.6)) for y in ((0, 1), (2, 4)))))
    guard, player = world.add_guard([ORIGIN], EAST, brain=brain), world.add_target((6, 0, 0))
    events = world.run(60)
    assert bool(kinds(events, "attack")) == has_way_round
    assert not {"return", "search"} & set(states_entered(events))
    assert guard.look(player)


@each_brain
def test_of_two_targets_a_guard_goes_for_the_one_that_it_can_reach(brain):
    world = World(level_with(box((5, 7), (0, 2.5), (-1, 1))))
    world.add_guard([ORIGIN], EAST, brain=brain)
    world.add_target((5.3, 2.5, 0))
    other = world.add_target((9, 0, 4))
    assert {event.target for event in kinds(world.run(15), "attack")} == {other}


@each_brain
def test_a_target_cannot_walk_through_a_guard(brain):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, brain=brain, run_speed=0, walk_speed=0)
    player = world.add_target((-2, 0, 0))
    for _ in range(120):
        player.move((0.07, 0, 0))
        world.step()
        assert math.dist(player.position, guard.position) > guard.radius + player.radius - 0.02


@pytest.mark.parametrize("offset", [0, 0.2, -0.5])
def test_a_guard_bumps_into_someone_whom_it_has_not_sensed(offset):
    def walk(radius):
        world = World(level_with())
        guard = world.add_guard([ORIGIN, (12, 0, 0)], sight_range=0, touch_range=0)
        world.add_target((6, 0, offset)).radius = radius
        return np.array([(world.step(), guard.position)[1] for _ in range(420)])

    solid, ghost = walk(0.3), walk(0)
    gaps = np.linalg.norm(solid - (6, 0, offset), axis=1)
    assert gaps.min() == pytest.approx(0.6, abs=0.02)
    first_touch = np.argmax(gaps < 0.61)
    assert (solid[:first_touch] == ghost[:first_touch]).all()
    assert solid[-1, 0] > 9


@each_brain
def test_a_guard_that_watched_a_target_hide_goes_and_finds_it(brain):
    for metres in (1.4, 7):
        world = World(level_with())
        guard, player = world.add_guard([ORIGIN], EAST, brain=brain), world.add_target((metres, 0, 0))
        run_until(world, lambda guard=guard: guard.state in ("chase", "attack"))
        player.hidden = True
        events = world.run(6)
        assert [event.target for event in kinds(events, "uncovered")] == [player]
        assert kinds(events, "attack")[0].time > kinds(events, "uncovered")[0].time


@each_brain
def test_a_target_that_hides_out_of_sight_stays_hidden(brain):
    world = World(level_with(box((6, 6.3), (0, 3), (1, 8))))
    guard, player = world.add_guard([ORIGIN], EAST, brain=brain), world.add_target((7, 0, 0))
    run_until(world, lambda: guard.state == "chase")
    player.position = (7, 0, 1.7)
    world.run(0.1)
    player.hidden = True
    assert not kinds(world.run(50), "uncovered")
    assert guard.state == "patrol"


@each_brain
def test_a_rifleman_backs_off_while_facing_its_target(brain):
    world = World(level_with())
    guard, player = world.add_guard([(10, 0, 0)], EAST, brain=brain, **RIFLE), world.add_target((12, 0, 0))
    run_until(world, lambda: guard.state == "attack")
    events = []
    for _ in range(600):
        player.move((-1 / 60, 0, 0))
        events += world.step()
        assert guard.look(player).angle < 10
    assert math.dist(guard.position, player.position) == pytest.approx(6, abs=1)
    assert len(kinds(events, "attack")) >= 8


@each_brain
def test_a_rifleman_moves_to_where_it_has_a_clear_line(brain):
    level = level_with()
    level.add_box((4, 0, -2), (4.1, 3, 2), material="glass")
    world = World(level)
    guard = world.add_guard([ORIGIN], EAST, brain=brain, **RIFLE)
    world.add_target((8, 0, 0))
    shots = kinds(world.run(10), "attack")
    assert len(shots) >= 5
    x, _, z = guard.position
    assert x > 4 or abs(z) * 4 / (8 - x) > 2


@each_brain
def test_riflemen_keep_out_of_one_another_s_lines(brain):
    world = World(level_with())
    guards = world.add_guards([[(-x, 0, 0)] for x in range(4)], brain=brain, **RIFLE)
    world.add_target((6, 0, 0))
    world.run(6)
    assert {event.guard for event in kinds(world.run(3), "attack")} == set(guards)
    for shooter, other in itertools.permutations(world.positions - (6, 0, 0), 2):
        is_nearer = 0 < shooter @ other < shooter @ shooter
        assert not is_nearer or np.linalg.norm(np.cross(shooter, other)) / np.linalg.norm(shooter) > 0.4


def test_a_state_of_a_game_s_own_can_strike_on_the_move():
    brain = CLASSIC.extend([State("sortie", go=Go.ROUTE, strikes=True)], [Rule("*", "sees", "sortie")])
    world = World(level_with())
    guard = world.add_guard([ORIGIN, (15, 0, 0)], brain=brain, attack_range=8)
    world.add_target((9, 0, 3))
    assert len(kinds(world.run(5), "attack")) >= 3
    assert guard.position[0] > 8


@pytest.mark.parametrize("state", ["search", "chase"])
def test_timers_start_when_the_state_does(state):
    world = World(level_with())
    guard = world.add_guard(
        [ORIGIN], EAST, brain=STEALTH.extend(rules=[Rule("patrol", "drill", state)], facts=["drill"])
    )
    world.run(40)
    guard.set_fact("drill", True)
    assert states_entered(world.run(2.9)) == [state]


@each_brain
def test_a_guard_forgets_whom_it_was_after(brain):
    world = World(level_with())
    guard, player = world.add_guard([ORIGIN], EAST, brain=brain), world.add_target((5, 0, 0))
    run_until(world, lambda: guard.state == "chase")
    player.position = (500, 0, 0)
    world.run(60)
    assert (guard.state, guard.target, guard.lead) == ("patrol", None, None)


@pytest.mark.parametrize(("radius", "target_radius"), [(1.25, 0.3), (0.7, 0.9), (2, 2)])
def test_a_broad_guard_strikes_whom_it_touches(radius, target_radius):
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, radius=radius, height=3)
    world.add_target((8, 0, 0)).radius = target_radius
    assert len(kinds(world.run(10), "attack")) >= 5
