"""What tests in several folders share."""

import numpy as np
import pytest

from benchmarks.levels import SHARED
from benchmarks.peer import peer_missing
from guard3d import CLASSIC, STEALTH, BakeSettings, Box, Level

needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the levels in ../shared/data")
needs_peer = pytest.mark.skipif(peer_missing() is not None, reason=str(peer_missing()))


def box(x, y, z):
    """A box from its (low, high) range on each axis."""
    return Box(*zip(x, y, z, strict=True))


FLOOR = box((-20, 20), (-0.2, 0), (-20, 20))


def level_with(*boxes, **settings):
    """The floor, and these boxes on it."""
    return Level.from_boxes([FLOOR, *boxes], BakeSettings(**settings))


def kinds(events, kind):
    return [event for event in events if event.kind == kind]


def states_entered(events):
    return [event.to_state for event in kinds(events, "transition")]


def run_until(world, condition, seconds=30):
    """Step until the condition holds, and return the events so far."""
    events, deadline = [], world.time + seconds
    while not condition():
        assert world.time < deadline, f"still waiting after {seconds} s; the guards are in {world.states}"
        events += world.step()
    return events


each_brain = pytest.mark.parametrize("brain", [CLASSIC, STEALTH], ids=lambda brain: brain.name)
ORIGIN, EAST, WEST = (0, 0, 0), (1, 0, 0), (-1, 0, 0)
STILL = {"walk_speed": 0, "run_speed": 0, "turn_speed": 0}


def play(world, seconds, each_tick):
    """Run, calling `each_tick(time since the start)` before each step, and return the events."""
    events, start = [], world.time
    while world.time - start < seconds - 1e-9:
        each_tick(world.time - start)
        events += world.step()
    return events


def turned(points, degrees):
    """Points turned about the y axis as a box's `yaw` turns it."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points, float) @ np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])


def turned_box(block, degrees):
    centre, half = turned(block.centre, degrees), np.divide(block.size, 2)
    return Box(centre - half, centre + half, yaw=degrees)
