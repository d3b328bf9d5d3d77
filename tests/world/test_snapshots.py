import pickle
from dataclasses import replace

import pytest

from benchmarks.levels import building_boxes
from guard3d import CLASSIC, STEALTH, Guard3DError, Level, World
from tests.support import level_with


def busy_world():
    """Both brains, a door, a crate and a lamp, and a target that runs about and then vanishes."""
    level = Level.from_boxes(building_boxes(30, seed=4))
    level.add_box((14, 0, 11), (15, 2, 12))
    level.add_door((11, 0, 14), (19, 3, 14.2))
    level.add_lamp((15, 2.5, 15))
    world = World(level, seed=7)
    floor = level.navmesh.random_points(60, 1)
    routes = floor[floor[:, 1] == 0][:24].reshape(12, 2, 3)
    world.add_guards(routes[:6], brain=CLASSIC)
    world.add_guards(routes[6:], brain=STEALTH, notice_time=0.1)
    world.add_target((15, 0, 16))
    return world


def play(world, ticks):
    log = []
    for _ in range(ticks):
        log += [event.as_dict() for event in world.step()]
        player = world.targets[0]
        if world.time < 4:
            player.position = world.level.navmesh.move(player.position, world.rng.normal(size=3) * 0.2)
            player.make_noise(2)
        else:
            player.position = (0, -99, 0)
        if world.tick % 150 == 0:
            world.level.obstacles[0].move_to((12 + world.rng.random() * 6, 1, 11.5))
            world.level.doors[0].change(is_open=False, locked=world.tick % 300 == 0)
    return log, world.digest(), world.belief()[1].tobytes()


@pytest.mark.parametrize("ticks", [100, 150, 450])
def test_a_copy_goes_on_exactly_as_the_original(ticks):
    world = busy_world()
    play(world, ticks)
    assert {"chase", "search"} & set(world.states)
    snapshot, pickled = world.snapshot(), pickle.dumps(world)
    expected = play(world, 400)

    assert play(pickle.loads(pickled), 400) == expected
    for _ in range(2):
        world.restore(snapshot)
        assert play(world, 400) == expected
    another = busy_world()
    another.restore(pickle.loads(pickle.dumps(snapshot)))
    assert play(another, 400) == expected


def test_the_same_calls_give_the_same_run():
    assert play(busy_world(), 500) == play(busy_world(), 500)


def test_handles_follow_a_restore():
    world = World(level_with())
    hooked = CLASSIC.extend([replace(CLASSIC.state("chase"), on_enter=lambda guard: None)])
    first, second = world.add_guards([[(0, 0, 0)], [(5, 0, 0)]], brain=hooked)
    snapshot = world.snapshot()
    first.remove()
    second.sight_range = 3
    third = world.add_guard([(9, 0, 0)])
    world.restore(snapshot)
    assert world.guards == (first, second)
    assert (second.position[0], second.sight_range, third.removed) == (5, 12, True)


def test_a_snapshot_of_another_level_is_refused():
    world = World(level_with())
    with pytest.raises(Guard3DError):
        world.restore(busy_world().snapshot())
    assert world.guards == ()


def test_a_loss_that_waits_for_the_next_tick_is_saved_too():
    world = World(level_with())
    world.add_guard([(0, 0, 0)])
    player = world.add_target((5, 0, 0))
    world.step()
    player.remove()
    world.restore(world.snapshot())
    assert [(event.kind, event.target) for event in world.step()] == [("lost", player)]
