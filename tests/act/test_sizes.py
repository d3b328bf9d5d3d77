"""Guards of several sizes in one world."""

import math
import pickle

import pytest

from guard3d import Guard3DError, World
from tests.support import EAST, WEST, box, kinds, level_with

DOG, BRUTE = {"radius": 0.15, "height": 0.6}, {"radius": 0.6, "height": 2.4}


def wall_with_a_vent_a_door_and_a_gate():
    solid = [box((0, 0.3), (0, 4), z) for z in ((-20, -0.25), (0.25, 5), (6, 12), (14, 20))]
    return level_with(*solid, box((0, 0.3), (0.8, 4), (-0.25, 0.25)), box((0, 0.3), (2.1, 4), (5, 6)))


@pytest.mark.parametrize(("size", "crosses_at"), [(DOG, 0), ({}, 5.5), (BRUTE, 13)])
def test_each_size_takes_the_nearest_way_that_it_fits(size, crosses_at):
    world = World(wall_with_a_vent_a_door_and_a_gate())
    guard = world.add_guard([(-3, 0, 0), (3, 0, 0)], **size)
    while guard.position[0] < 0.15:
        world.step()
    assert guard.position[2] == pytest.approx(crosses_at, abs=0.6)


def test_all_sizes_avoid_one_another_and_share_doors_and_crates():
    level = level_with()
    world = World(level)
    dog, brute = (
        world.add_guard([(-6, 0, 0), (6, 0, 0)], **DOG),
        world.add_guard([(6, 0, 0), (-6, 0, 0)], **BRUTE),
    )
    crate = level.add_box((2, 0, -1), (3, 1, 1))
    for _ in range(1200):
        world.step()
        assert math.dist(dog.position, brute.position) > 0.7
        assert all(crate.box.distance_to(guard.position) > guard.radius - 0.05 for guard in world.guards)


def test_a_small_guard_looks_from_its_own_height():
    world = World(level_with(box((1, 1.3), (0, 1.3), (-5, 5))))
    dog, man = world.add_guard([(0, 0, -1)], EAST, **DOG), world.add_guard([(0, 0, 1)], EAST)
    assert (dog.look((5, 0, 0)).seen, man.look((5, 0, 0)).seen) == (False, True)


def test_a_brute_watches_a_target_in_a_room_that_it_does_not_fit_into():
    walls = [box((0, 0.3), (0, 4), z) for z in ((-20, -0.5), (0.5, 20))]
    world = World(level_with(*walls))
    brute, player = world.add_guard([(6, 0, 0)], WEST, **BRUTE), world.add_target((-4, 0, 0))
    assert not kinds(world.run(20), "attack")
    assert brute.state == "chase" and brute.look(player)


def test_sizes_outlast_a_snapshot_a_pickle_and_a_restart():
    world = World(wall_with_a_vent_a_door_and_a_gate())
    for number, size in enumerate((DOG, {}, BRUTE)):
        world.add_guard([(-3, 0, 2 * number), (3, 0, 2 * number)], **size)
    world.run(1)
    saved, twin = world.snapshot(), pickle.loads(pickle.dumps(world))
    world.guards[0].remove()
    world.level.add_box((-2, 0, 4), (-1, 1, 5))
    world.run(1)
    world.restore(saved)
    world.run(9), twin.run(9)
    assert world.digest() == twin.digest()
    world.restart()
    assert [guard.radius for guard in world.guards] == [0.15, 0.3, 0.6]


@pytest.mark.parametrize("size", [{"radius": -1}, {"height": "tall"}, {"radius": 9.9, "height": 99}])
def test_a_size_that_makes_no_sense_or_fits_nowhere_is_refused(size):
    world = World(level_with(box((-20, 20), (5, 6), (-20, 20))))
    with pytest.raises(Guard3DError):
        world.add_guard([(0, 0, 0)], **size)
    assert not world.guards
