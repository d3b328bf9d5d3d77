"""Small scenes for tests."""

import json
from pathlib import Path

import numpy as np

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


def kinds_of(happenings):
    return [happening.kind for happening in happenings]


def write_tiled_map(path, layer="Walls"):
    """A walled room of 8 by 6 tiles, with a polyline named "beat" from (2, 2) to (6, 4)."""
    walls = np.pad(np.zeros((4, 6), int), 1, constant_values=1)
    place = {"x": 0, "y": 0, "opacity": 1, "visible": True}
    line = {"id": 1, "name": "beat", "type": "", "rotation": 0, "width": 0, "height": 0, "visible": True}
    line |= {"x": 32, "y": 32, "polyline": [{"x": 0, "y": 0}, {"x": 64, "y": 32}]}
    tiles = {
        "id": 1,
        "name": layer,
        "type": "tilelayer",
        "width": 8,
        "height": 6,
        "data": walls.ravel().tolist(),
    }
    lines = {"id": 2, "name": "routes", "type": "objectgroup", "draworder": "topdown", "objects": [line]}
    header = {"type": "map", "version": "1.10", "tiledversion": "1.10.2", "orientation": "orthogonal"}
    header |= {"renderorder": "right-down", "infinite": False, "nextlayerid": 3, "nextobjectid": 2}
    header |= {"width": 8, "height": 6, "tilewidth": 16, "tileheight": 16, "tilesets": []}
    path.write_text(json.dumps(header | {"layers": [tiles | place, lines | place]}))
