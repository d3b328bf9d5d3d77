"""A world for the inspector's tests."""

from guard3d import Level, World
from tests.support import FLOOR, box


def own_world():
    """A wall stands between the north guard and the player."""
    world = World(Level.from_boxes([FLOOR, box((3, 3.3), (0, 3), (-2, 2))]))
    world.add_guard([(-4, 0, 0), (-4, 0, 6)], facing=(1, 0, 0), name="north")
    world.add_guard([(6, 0, -6)], name="south")
    world.add_target((6, 0, 0), name="player")
    return world
