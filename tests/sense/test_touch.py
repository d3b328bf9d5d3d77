import pytest

from guard3d import Level, World
from tests.support import EAST, FLOOR, ORIGIN, box, each_brain, kinds, level_with, states_entered, turned


@each_brain
@pytest.mark.parametrize("bearing", [70, 90, 135, 180, 270])
@pytest.mark.parametrize("head_height", [0.35, 1.6])
def test_a_target_right_beside_a_guard_is_felt(brain, bearing, head_height):
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, brain=brain)
    player = world.add_target(turned((0.3, 0, 0), bearing))
    player.head_height = head_height
    events = world.run(1.5)
    assert kinds(events, "felt")[0].target is player
    assert states_entered(events)[0] == "chase"
    assert kinds(events, "attack")


@each_brain
def test_a_target_just_out_of_touch_is_not(brain):
    world = World(level_with())
    world.add_guard([ORIGIN], EAST, brain=brain, head_sweep=0)
    world.add_guard([(-1.4, 0, 0)], (-1, 0, 0), brain=brain, head_sweep=0, touch_range=0)
    world.add_target((-0.75, 0, 0))
    assert not states_entered(world.run(3))


@each_brain
def test_a_patrol_that_walks_into_a_target_in_a_bush_finds_it(brain):
    level = level_with()
    level.add_box((5, 0, -1), (7, 1.2, 1), material="foliage")
    world = World(level)
    world.add_guard([ORIGIN, (12, 0, 0)], brain=brain)
    world.add_target((6, 0, 0), crouching=True)
    events = world.run(6)
    assert 2.5 < kinds(events, "spotted")[0].time < 3.5
    assert kinds(events, "attack")


@each_brain
@pytest.mark.parametrize("material", ["solid", "glass"])
def test_nobody_is_felt_through_a_wall_or_glass(brain, material):
    level = Level.from_boxes([FLOOR])
    level.add_box((-0.47, 0, -20), (-0.46, 3, 20), material=material)
    world = World(level)
    world.add_guard([ORIGIN], EAST, brain=brain, touch_range=2, head_sweep=0)
    world.add_target((-0.5, 0, 0))
    assert not states_entered(world.run(2))


def test_nobody_is_felt_through_a_floor():
    world = World(level_with(box((-3, 3), (1.95, 2), (-3, 3))))
    world.add_guards([[ORIGIN], [(2, 2, 0)]])
    world.add_target((-0.1, 2, 0))
    world.add_target((2, 0, 0.1), crouching=True)
    world.set_config_values("sight_range", 0)
    assert not states_entered(world.run(1))
