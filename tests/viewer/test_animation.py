import numpy as np
import pytest

from guard3d import Frame
from guard3d.level.level import Level
from guard3d.viewer import poses
from guard3d.world.world import World
from tests.support import FLOOR


def cycle(stance, speed):
    phases = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return poses.moving(np.tile(poses.STANCES[stance], (24, 1)), np.full(24, speed), phases, 0)


def test_legs_swing_against_each_other_and_further_at_a_run():
    idle, walk, run = (cycle("at ease", speed)[:, :2] for speed in (0, 2, 4))
    assert not idle.any() and walk[:, 0] == pytest.approx(-walk[:, 1])
    assert 0.3 < walk.max() < run.max()


def test_a_crouch_brings_the_hips_well_down():
    assert poses.hip_drop(cycle("at ease", 0)) == pytest.approx(0)
    assert poses.hip_drop(cycle("crouching", 0)).min() > 0.45


def test_a_blow_is_raised_and_then_swung():
    right_arm = [poses.guard_stance("attack", progress)[3] for progress in (0, 0.4, 0.9)]
    assert right_arm[1] < min(right_arm[0], right_arm[2]) - 1


def test_guards_are_drawn_between_ticks_but_not_along_a_teleport():
    world = World(Level.from_boxes([FLOOR]))
    guard = world.add_guard([(0, 0, 0), (10, 0, 10)], waypoint_wait=0)
    world.run(1)
    earlier, before = Frame(world), world.positions
    world.step()
    between = Frame(world).since(earlier, 0.25)
    positions, facings = between.positions, between.guards.column("facing")
    assert (before != world.positions).any()
    assert positions == pytest.approx(0.75 * before + 0.25 * world.positions)
    assert np.linalg.norm(facings) == pytest.approx(1)
    guard.position = (-9, 0, 0)
    assert Frame(world).since(earlier, 0.25).positions == pytest.approx(world.positions)
