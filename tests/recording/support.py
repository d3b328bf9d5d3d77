"""A short chase to record, and ways to tamper with the file."""

import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from guard3d import Controls, Scene
from guard3d.recording.recorder import record
from guard3d.world.edits import SetConfig

FIXTURE = Path(__file__).parent / "format_1.g3d"

# The player stands 60 degrees off the sentry's facing: outside a cone of 90, inside one of 150.
YARD = """
[[level.box]]
low = [-10, -1, -10]
high = [10, 0, 10]

[[guard]]
name = "sentry"
route = [[0, 0, 0]]
facing = [1, 0, 0]

[[guard]]
name = "walker"
route = [[-8, 0, -8], [-8, 0, 8]]
sight_range = 1
hearing_range = 0

[player]
position = [4, 0, 7]
"""
EDIT_TICK = 31


def record_chase(path, scene=None, watch=lambda game: None):
    """Six seconds, in which widening a cone starts a chase."""
    game = (scene or Scene(YARD, name="yard")).build_game()
    with record(game, path):
        watch(game)
        for tick in range(1, 361):
            if tick == EDIT_TICK:
                game.apply(SetConfig("field_of_view", 150, ("sentry",)))
            game.step(Controls(move=(-0.3, 0.1), sprint=True) if tick > 60 else Controls())
            watch(game)
    return path


def rewrite(path, name, change):
    """Replace one member by `change` of it, keeping the zip sound. JSON is changed in place, as values."""
    with ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    if name.endswith(".json"):
        change(values := json.loads(members[name]))
        members[name] = json.dumps(values).encode()
    else:
        members[name] = change(members.get(name))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for each, content in members.items():
            if content is not None:
                archive.writestr(each, content)
