import math

import numpy as np
import pytest

from guard3d import STEALTH, Guard3DError, World
from tests.support import WEST, box, each_brain, kinds, level_with, run_until, states_entered

LENS, DOWN_EAST = (0, 3, 0), (1, -0.5, 0)


def test_a_camera_pans_through_its_arc_and_keeps_its_pitch():
    world = World(level_with())
    camera, gazes = world.add_camera(LENS, DOWN_EAST, pan=90, pan_time=4), []
    for _ in range(240):
        world.step()
        gazes.append(camera.gaze)
    x, y, z = np.transpose(gazes)
    bearings = np.degrees(np.arctan2(z, x))
    assert (bearings.min(), bearings.max()) == pytest.approx((-45, 45), abs=0.5)
    assert y == pytest.approx(-0.5 / math.hypot(1, 0.5))


@each_brain
def test_a_camera_grows_aware_and_calls_the_guards_near_it(brain):
    world = World(level_with(box((-3, -2.7), (0, 9), (-8, 8))))
    camera = world.add_camera(LENS, DOWN_EAST, sight_range=15)
    near, far = (world.add_guard([(x, 0, z)], WEST, brain=brain) for x, z in ((-6, 0), (-18, 15)))
    player = world.add_target((7, 0, 0))
    events = run_until(world, lambda: camera.state == "alarm")
    assert states_entered(events) == ["suspicious", "alarm"]
    assert 1 < world.time < 3
    assert [(event.guard, event.target) for event in kinds(events, "spotted")] == [(camera, player)]
    assert kinds(world.run(12), "attack")[0].guard is near
    assert far.state == "patrol"


def test_a_camera_follows_a_target_within_its_pan_and_then_scans_again():
    world = World(level_with())
    camera, player = world.add_camera(LENS, DOWN_EAST, pan=120, field_of_view=40), world.add_target((5, 0, 0))
    run_until(world, lambda: camera.state == "alarm")
    for step in range(120):
        player.position = (5, 0, step / 20)
        world.step()
        assert camera.look(player)
    player.position = (-5, 0, 0)
    assert states_entered(world.run(5)) == ["scan"]


def test_a_camera_that_is_off_senses_nothing():
    world = World(level_with())
    camera, player = world.add_camera(LENS, DOWN_EAST, on=False), world.add_target((5, 0, 0))
    guard = world.add_guard([(-5, 0, 0)], WEST, brain=STEALTH)
    assert not states_entered(world.run(3))
    assert (camera.state, camera.look(player).seen) == ("off", False)
    camera.on = True
    run_until(world, lambda: guard.state == "chase")
    camera.on = False
    assert (camera.awareness, camera.target) == (0, None)


def test_a_camera_has_no_body_ears_or_touch():
    world = World(level_with())
    camera, guard = world.add_camera((0, 1, 0), WEST), world.add_guard([(3, 0, 5), (3, 0, 15)])
    world.add_target((0.1, 0, 0)).make_noise(0.5)
    assert not [event for event in world.run(2) if event.guard is camera]
    assert world.guards == (guard,)


def test_a_camera_may_look_straight_down_from_a_ceiling_but_not_through_it():
    world = World(level_with(box((-9, 9), (3, 3.1), (-9, 9))))
    camera = world.add_camera(LENS, (0, -1, 0), field_of_view=360)
    assert camera.look((1, 0, 1))
    assert not camera.look((1, 3.1, 1))


def test_a_bad_camera_is_refused_and_changes_nothing():
    world = World(level_with())
    for arguments in ({"facing": (0, 0, 0)}, {"pan": 400}, {"walk_speed": 1}, {"name": 3}):
        with pytest.raises(Guard3DError):
            world.add_camera(LENS, **arguments)
    assert not world.cameras
