"""Guards against a player who throws stones."""

import math

import numpy as np
import pytest

from guard3d import STEALTH, Level, World
from tests.support import (
    EAST,
    ORIGIN,
    WEST,
    box,
    each_brain,
    kinds,
    level_with,
    play,
    run_until,
    states_entered,
)


@pytest.fixture(scope="module")
def road():
    return Level.from_boxes([box((-10, 270), (-0.2, 0), (-4, 4))])


@each_brain
@pytest.mark.parametrize("pause", [1, 2.5, 6])
@pytest.mark.parametrize("patience", [3, 1000])
def test_a_trail_of_stones_does_not_lead_a_guard_far(road, brain, pause, patience):
    world = World(road)
    guard, farthest = world.add_guard([ORIGIN], EAST, brain=brain, noise_patience=patience), 0
    for _ in range(50):
        world.make_noise(np.add(guard.position, (5, 0, 0)))
        for _ in range(int(pause * 2)):
            world.run(0.5)
            farthest = max(farthest, guard.position[0])
    assert 3 < farthest < 30
    run_until(world, lambda: guard.state == "patrol", 90)


@each_brain
def test_footsteps_that_keep_out_of_sight_do_not_lead_a_guard_far(road, brain):
    world = World(road)
    guard, player = world.add_guard([ORIGIN], EAST, brain=brain, sight_range=0), world.add_target((5, 0, 0))

    def lead_on(_):
        player.position = np.add(guard.position, (5, 0, 0))
        player.make_noise()
        assert guard.position[0] < 30

    play(world, 90, lead_on)


@each_brain
@pytest.mark.parametrize("is_thrown", [True, False])
@pytest.mark.parametrize("pause", [0.3, 2, 9])
def test_a_guard_tires_of_a_noise_in_one_place(brain, is_thrown, pause):
    world = World(level_with())
    guard, player, changes = world.add_guard([ORIGIN], WEST, brain=brain), world.add_target((5, 0, 0)), []
    player.hidden = True
    while world.time < 200:
        world.make_noise((5, 0, 0)) if is_thrown else player.make_noise()
        changes += kinds(world.run(pause), "transition")
    assert changes[-1].time < 100
    assert guard.state == "patrol"


def test_a_stealth_guard_that_is_fooled_again_and_again_starts_a_search():
    world = World(level_with())
    guard, states = world.add_guard([ORIGIN], EAST, brain=STEALTH), []
    for place in ((4, 0, 0), (0, 0, 4), (-4, 0, 0)):
        run_until(world, lambda: guard.state == "patrol")
        world.make_noise(place)
        states += states_entered(world.run(6))
    assert states == ["investigate", "return"] * 2 + ["investigate", "search"]
    assert guard.facts["wary"]


@each_brain
def test_a_guard_that_has_tired_of_noises_still_sees_and_gets_over_it(brain):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, brain=brain)
    for _ in range(40):
        world.make_noise((4, 0, 0))
        world.run(2)
    assert guard.state == "patrol"
    player = world.add_target((3, 0, 0))
    assert kinds(world.run(4), "attack")
    player.remove()
    world.run(60)
    world.make_noise((4, 0, 0))
    assert states_entered(world.step())


@each_brain
def test_a_guard_keeps_to_one_lead_at_a_time(brain):
    world = World(level_with())
    guard = world.add_guard([ORIGIN], EAST, brain=brain, hearing_range=20)
    for throw in range(12):
        world.make_noise((8 if throw % 2 == 0 else -8, 0, 0))
        world.run(0.4)
        if guard.position[0] > 7:
            return
    pytest.fail(f"it dithered, and got to {guard.position}")


@each_brain
def test_a_sighting_takes_a_guard_as_far_as_it_leads(road, brain):
    world = World(road)
    guard, player = world.add_guard([ORIGIN], EAST, brain=brain), world.add_target((3, 0, 0))
    play(world, 25, lambda t: setattr(player, "position", (3 + 3.5 * t, 0, 0)))
    assert guard.position[0] > 80


@each_brain
@pytest.mark.parametrize("bait", ["noise", "sight", "alert"])
def test_a_guard_goes_only_as_far_as_it_can_return_from(brain, bait):
    level = level_with(box((-6, 3), (0, 2), (-3, 3)))
    level.add_link((2.5, 2, 0), (4, 0, 0), one_way=True)
    world = World(level)
    guard, player = (
        world.add_guard([(0, 2, 0)], EAST, brain=brain, hearing_range=20),
        world.add_target((8, 0, 0)),
    )
    player.enabled = bait == "sight"
    world.make_noise((8, 0, 0), float(bait == "noise"))
    guard.alert((8, 0, 0), float(bait == "alert"))
    assert states_entered(world.run(15))
    player.enabled = False
    world.run(50)
    assert (guard.state, math.dist(guard.position, (0, 2, 0)) < 0.1) == ("patrol", True)


@pytest.mark.parametrize("height", [0.8, 1.2, 2.5])
def test_a_search_covers_where_the_target_could_have_dropped_to(height):
    def samples(place):
        world = World(level_with(box((6, 7), (0, height), (-0.5, 0.5))))
        guard = world.add_guard([ORIGIN], EAST, brain=STEALTH, notice_time=0)
        player = world.add_target(place)
        world.run(0.1)
        player.position = (500, 0, 0)
        world.run(6)
        assert guard.state == "search"
        return len(world.belief()[0])

    assert samples((6.5, height, 0)) > 0.6 * samples((6.5, 0, 1.5)) > 100
