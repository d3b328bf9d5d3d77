import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import hide_and_seek
from benchmarks.levels import building_boxes
from guard3d import CLASSIC, STEALTH, Level, World
from tests.support import box, level_with, run_until, states_entered

ORIGIN, EAST, NOWHERE = (0, 0, 0), (1, 0, 0), (0, -500, 0)
BUILDING = Level.from_boxes(building_boxes(30, seed=3))


def lose_target(level, guards=1, at=(4, 0, 0), top_speed=4, **fields):
    """Alarmed guards whose target has just vanished."""
    world = World(level)
    for number in range(guards):
        world.add_guard([(0, 0, number)], EAST, brain=STEALTH, notice_time=0, **fields)
    player = world.add_target(at, top_speed=top_speed)
    world.step()
    player.position = NOWHERE
    return world


BLIND = {"walk_speed": 0, "run_speed": 0, "field_of_view": 1, "head_sweep": 0, "turn_speed": 0}


@pytest.mark.parametrize("speed", [2, 5])
def test_belief_spreads_at_the_target_s_speed(speed):
    world = lose_target(level_with(), top_speed=speed, **BLIND)
    world.run(2.5)
    points, chances = world.belief()
    assert np.linalg.norm(points - (4, 0, 0), axis=1).max() == pytest.approx(2.5 * speed + 0.5, abs=1.5)
    assert chances.sum() == pytest.approx(1)


def test_belief_stops_at_walls_and_locked_doors_and_goes_on_once_one_is_unlocked():
    level = level_with(box((6, 6.3), (0, 3), (-20, -0.6)), box((6, 6.3), (0, 3), (0.6, 20)))
    door = level.add_door((6, 0, -0.6), (6.3, 3, 0.6), locked=True)
    world = lose_target(level, **BLIND)
    world.run(3)
    assert world.belief()[0][:, 0].max() < 6
    door.locked = False
    world.run(1)
    assert world.belief()[0][:, 0].max() > 8


def test_belief_climbs_a_ladder():
    level = level_with(box((6, 12), (0, 3), (-3, 3)))
    level.add_link((5.5, 0, 0), (6.5, 3, 0))
    world = lose_target(level, **BLIND)
    world.run(3)
    assert world.belief()[0][:, 1].max() == pytest.approx(3)


def test_belief_is_wiped_where_a_guard_looks_but_not_behind_low_cover():
    world = lose_target(level_with(box((5, 6), (0, 1.3), (-2, 2))), **BLIND | {"field_of_view": 90})
    world.run(4)
    (guard,) = world.guards
    # A round of thinking may take a few ticks.
    run_until(world, lambda: not any(guard.look(point, crouching=True) for point in world.belief()[0]), 0.4)
    assert any(guard.look(point) for point in world.belief()[0])


def test_belief_survives_a_rebake():
    level = level_with()
    world = lose_target(level, **BLIND)
    world.run(2)
    level.add_box((2, 0, 2), (5, 3, 5))
    world.run(0.5)
    points, _ = world.belief()
    assert len(points) > 100
    assert not ((points[:, [0, 2]] > 2) & (points[:, [0, 2]] < 5)).all(axis=1)[points[:, 1] < 1].any()


def test_searchers_spread_out_look_round_and_then_return():
    walls = [box((x, x + 3), (0, 3), (z, z + 3)) for x in range(-17, 17, 7) for z in (-17, -10, 5, 12)]
    world = lose_target(level_with(*walls), guards=3, search_time=25)
    run_until(world, lambda: "search" in world.states)
    start = world.time
    run_until(world, lambda: world.states == ["search"] * 3)
    gaps, looked_round = [], False
    while "return" not in world.states:
        world.step()
        gaps.append(min(math.dist(a, b) for a, b in itertools.combinations(world.positions, 2)))
        looked_round |= any(guard.facts["looked_round"] for guard in world.guards)
    assert np.median(gaps) > 5  # they start a metre apart
    assert looked_round
    assert world.time - start == pytest.approx(25, abs=0.5)
    run_until(world, lambda: world.states == ["patrol"] * 3)
    assert len(world.belief()[0]) == 0


def test_a_search_finds_a_target_crouched_round_two_corners():
    world = World(BUILDING)
    guard = world.add_guard([(11, 0, 11)], (1, 0, 1), brain=STEALTH, notice_time=0.2, search_time=90)
    player = world.add_target((12, 0, 12))
    run_until(world, lambda: guard.awareness == 1)
    player.position, player.crouching = (29, 0, 1), True
    assert "search" in states_entered(run_until(world, lambda: guard.facts["sees"] and world.time > 1, 90))


def test_belief_finds_hiders_that_wandering_does_not():
    level = Level.from_boxes(hide_and_seek.offices(seed=1))
    trials = [hide_and_seek.draw_trial(level, seed) for seed in range(8)]
    teams = STEALTH, hide_and_seek.wanderers(hide_and_seek.NEAR)
    belief, wandering = (sum(hide_and_seek.finds(level, trial, team) for trial in trials) for team in teams)
    assert belief > wandering


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.sampled_from([CLASSIC, STEALTH]))
def test_a_target_that_nobody_senses_changes_nothing(seed, brain):
    rng = np.random.default_rng(seed)
    floor = BUILDING.navmesh.random_points(400, rng)
    floor = floor[floor[:, 1] == 0]
    worlds = World(BUILDING), World(BUILDING)
    for world in worlds:
        world.add_guards(floor[:8].reshape(4, 2, 3), brain=brain, notice_time=0)
        player = world.add_target(world.positions[0] + world.facings[0] * 0.2)
        world.run(0.3)
        player.position = NOWHERE
    still, roaming = worlds
    assert still.states[0] != "patrol"

    for _ in range(400):
        place, crouching = floor[rng.integers(len(floor))], rng.random() < 0.5
        is_touched = np.linalg.norm(roaming.positions - place, axis=1).min() <= 0.7
        if is_touched or any(guard.look(place, crouching) for guard in roaming.guards):
            place = NOWHERE
        player.position, player.crouching = place, crouching
        if np.linalg.norm(roaming.positions - place, axis=1).min() > 6.01:
            player.make_noise(1)
        assert [event.as_dict() for event in still.step()] == [event.as_dict() for event in roaming.step()]
        assert still.positions.tobytes() == roaming.positions.tobytes()
        assert still.facings.tobytes() == roaming.facings.tobytes()
    assert (still.states, still.awareness.tolist()) == (roaming.states, roaming.awareness.tolist())
