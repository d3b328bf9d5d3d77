"""Small scenes for tests."""

from pathlib import Path

from guard3d.scene.scene import Scene

FORMAT_1 = Path(__file__).parent / "format_1" / "everything.toml"

# A floor of 20 by 10 m with its corner at the origin.
FLOOR = "[[level.box]]\nlow = [0, -0.2, 0]\nhigh = [20, 0, 10]\n"
# A wall across it at x = 10, with a doorway from z = 4 to 6.
WALL = """
[[level.box]]
low = [9.9, 0, 0]
high = [10.1, 3, 4]
[[level.box]]
low = [9.9, 0, 6]
high = [10.1, 3, 10]
"""
DOOR = '[[level.door]]\nname = "door"\nlow = [9.9, 0, 4]\nhigh = [10.1, 3, 6]\n'


def game_of(*tables, top=""):
    return Scene("\n".join([top, FLOOR, *tables])).build_game()


def run(game, seconds, controls=None):
    """Step a game, and return its events and notices in order."""
    ticks = round(seconds / game.world.dt)
    return [happening for _ in range(ticks) for happening in (*game.step(controls), *game.notices)]


def kinds(happenings):
    return [happening.kind for happening in happenings]
