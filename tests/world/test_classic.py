import math
import time

import numpy as np
import pytest

from benchmarks.levels import OUTSIDE_LEVELS, SHARED
from guard3d import STEALTH, Guard3DError, Level, Waypoint, World
from tests.support import box, kinds, level_with, needs_shared, run_until, states_entered

ORIGIN, EAST, HIDDEN = (0, 0, 0), (1, 0, 0), (-19, 0, -19)
OPEN = level_with()


def post_and_player(level, place, **fields):
    world = World(level)
    return world, world.add_guard([ORIGIN], EAST, **fields), world.add_target(place)


@pytest.mark.parametrize(("mode", "order"), [("loop", [1, 2, 0, 1, 2]), ("back_and_forth", [1, 2, 1, 0, 1])])
def test_a_patrol_takes_its_waypoints_in_order(mode, order):
    world = World(OPEN)
    world.add_guard([ORIGIN, (4, 0, 0), (4, 0, 4)], route_mode=mode)
    assert [event.waypoint for event in kinds(world.run(25), "waypoint")][:5] == order


@pytest.mark.parametrize(("own_wait", "pause"), [(None, 1), (2.5, 2.5)])
def test_a_patrol_pauses_at_a_waypoint_and_faces_its_way(own_wait, pause):
    world = World(OPEN)
    guard = world.add_guard([ORIGIN, Waypoint((4, 0, 0), wait=own_wait, facing=(0, 0, 1))])
    run_until(world, lambda: guard.facts["arrived"])
    arrival = world.time
    run_until(world, lambda: guard.waypoint == 0)
    assert world.time - arrival == pytest.approx(pause)
    assert guard.position == pytest.approx((4, 0, 0), abs=0.2)
    assert guard.facing == pytest.approx((0, 0, 1), abs=1e-6)


@pytest.mark.parametrize("route", [[ORIGIN], [Waypoint(ORIGIN, wait=8), (5, 0, 0)]])
def test_only_a_sweeping_state_looks_from_side_to_side(route):
    world = World(OPEN)
    world.add_guard(route, EAST, brain=STEALTH, head_sweep=40)
    world.add_guard([(0, 0, 5)], EAST)
    bearings = []
    for _ in range(7 * 60):
        world.step()
        bearings.append(np.degrees(np.arctan2(world.facings[:, 2], world.facings[:, 0])))
    assert np.min(bearings, axis=0) == pytest.approx((-40, 0), abs=1)
    assert np.max(bearings, axis=0) == pytest.approx((40, 0), abs=1)


def test_a_chase_goes_to_where_the_target_was_and_the_guard_returns_to_its_post():
    world, guard, player = post_and_player(OPEN, (6, 0, 3))
    events = world.step()
    player.position = HIDDEN
    events += run_until(world, lambda: guard.state == "return")
    assert world.time == pytest.approx(3, abs=0.02)
    assert guard.position == pytest.approx((6, 0, 3), abs=0.8)
    events += world.run(8)
    assert states_entered(events) == ["chase", "return", "patrol"]
    assert [event.kind for event in events if event.target] == ["spotted", "lost"]
    assert guard.position == pytest.approx(ORIGIN, abs=0.2)
    assert guard.facing == pytest.approx(EAST, abs=1e-6)


def test_after_a_chase_a_patrol_resumes_its_route():
    world = World(OPEN)
    world.add_guard([ORIGIN, (4, 0, 0), (4, 0, -4)])
    world.add_target((0, 0, 5)).make_noise(1)
    world.step()
    world.targets[0].position = HIDDEN
    events = world.run(22)
    assert states_entered(events) == ["return", "patrol"]
    assert [event.waypoint for event in kinds(events, "waypoint")][:3] == [1, 2, 0]


def test_blows_have_a_wind_up_and_a_cooldown():
    world, guard, player = post_and_player(OPEN, (5, 0, 2))
    events = world.run(5)
    began, blows = kinds(events, "transition")[1].time, [event.time for event in kinds(events, "attack")]
    assert blows[0] - began == pytest.approx(guard.attack_windup)
    assert np.diff(blows) == pytest.approx([1] * (len(blows) - 1))
    assert len(blows) >= 3
    assert guard.look(player).angle < 1


@pytest.mark.parametrize("distances", [(1.45, 1.55), (1, 3)])
def test_a_target_at_the_edge_of_reach_gains_and_loses_nothing(distances):
    """S1."""
    world, _, player = post_and_player(OPEN, ORIGIN, walk_speed=0, run_speed=0, attack_windup=0)
    events = []
    for tick in range(600):
        player.position = (distances[tick % 2], 0, 0)
        events += world.step()
    assert 1 <= len(kinds(events, "attack")) <= 11
    if distances == (1.45, 1.55):
        assert states_entered(events) == ["chase", "attack"]


@pytest.mark.parametrize("material", ["solid", "glass"])
def test_a_guard_walks_round_a_wall_before_it_strikes(material):
    """S2."""
    level = level_with(agent_radius=0.4)
    level.add_box((0.5, 0, -2), (0.6, 3, 2), material=material)
    world, guard, player = post_and_player(level, (1.1, 0, 0))
    for _ in range(600):
        player.make_noise(1)
        if kinds(world.step(), "attack"):
            break
    assert world.time < 9
    assert guard.position[0] > 0.6


def test_nobody_is_struck_through_a_floor():
    """S2."""
    world, _, player = post_and_player(
        level_with(box((-5, 5), (2.8, 3), (-5, 5))), (0, 3, 0), attack_range=4, field_of_view=360
    )
    events = []
    for _ in range(180):
        player.make_noise(1)
        events += world.step()
    assert states_entered(events) == ["chase"]


def test_cover_taken_during_a_wind_up_saves_the_target():
    """S2."""
    level = level_with(box((0.5, 0.6), (0, 3), (0.3, 2)))
    world, guard, player = post_and_player(level, (1.1, 0, 0), run_speed=0)
    events = run_until(world, lambda: guard.attack_progress > 0.9)
    player.position = (1.1, 0, 0.9)
    assert not kinds(events + world.run(1), "attack")


@pytest.mark.parametrize("state", ["patrol", "chase", "attack", "return"])
def test_a_pause_changes_nothing(state):
    """S4."""

    def play(pause):
        world = World(OPEN)
        guard, player = world.add_guard([ORIGIN, (3, 0, 0)]), world.add_target(HIDDEN)
        for tick in range(600):
            player.position = (6, 0, 0) if 30 < tick < 200 else HIDDEN
            world.advance(1 / 60)
            if pause and guard.state == state:
                before, pause = world.digest(), False
                assert not any(world.advance(0) for _ in range(1000))
                time.sleep(2 if state == "chase" else 0.1)
                assert world.digest() == before
        assert not pause
        return world.digest()

    assert play(pause=True) == play(pause=False)


@pytest.mark.parametrize("dt", [-0.1, math.nan, math.inf, "1", None])
def test_a_senseless_dt_is_refused(dt):
    """S4."""
    with pytest.raises(Guard3DError, match="dt must be"):
        World(OPEN).advance(dt)


def test_advance_keeps_the_remainder_and_caps_a_long_frame():
    world = World(OPEN)
    for _ in range(1440):
        world.advance(1 / 144)
    assert world.tick == 600
    world.advance(1000)
    assert world.tick == 660


def test_a_waypoint_that_cannot_be_reached_is_reported_and_passed_over():
    world = World(level_with(box((5, 9), (0, 3), (-2, 2))))
    world.add_guard([ORIGIN, (7, 3, 0), (0, 0, 4)])
    assert [event.kind for event in world.run(20)][:3] == ["stuck", "waypoint", "waypoint"]


@needs_shared
@pytest.mark.parametrize(("name", "scale"), OUTSIDE_LEVELS.items())
def test_guards_patrol_and_chase_in_real_levels(name, scale):
    level = Level.load(SHARED / "data/levels" / name, scale=scale)
    starts, goals = level.navmesh.random_points(1000, 0).reshape(2, -1, 3)
    paths = level.navmesh.find_paths(starts, goals)
    for pair in np.flatnonzero(paths.complete & (paths.lengths > 8) & (paths.lengths < 40))[:5]:
        world = World(level)
        guard = world.add_guard([starts[pair], goals[pair]], hearing_range=100)
        assert [event.waypoint for event in world.run(paths.lengths[pair] * 1.5 + 6)][:2] == [1, 0]
        guard.position = starts[pair]
        player, events = world.add_target(goals[pair]), []
        while not kinds(events, "attack"):
            assert world.time < 120
            player.make_noise(1)
            events = world.step()
        assert math.dist(guard.position, goals[pair]) <= 1.75
