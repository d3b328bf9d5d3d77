"""What tests in several folders share."""

import pytest

from benchmarks.levels import SHARED
from benchmarks.peer import peer_missing
from guard3d import BakeSettings, Box, Level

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
