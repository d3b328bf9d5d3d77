"""The commented scenes that `guard3d new` writes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from guard3d.scene.parsing import blaming, quoted_path
from guard3d.scene.placement import Placement, place_game
from guard3d.scene.scene import Scene

_LEVEL = """\
# A guard3d scene. `guard3d play FILE` opens it, and reloads it whenever you save.
# Metres, seconds and degrees. y is up, and a position is the feet: [x, y, z].
format = 1

[level]
{}
"""

_DEFAULTS = """
# Settings for every guard. A guard's own table can override any of them.
[defaults]
sight_range = 12
field_of_view = 90   # the whole cone
brain = "classic"    # or "stealth", which grows suspicious, searches and calls for help
"""

_GUARDS = """
# Copy a [[guard]] table for each further guard. A route of one point is a post.
{}
"""

_GOAL = """
# Reach this to win.
[goal]
position = {}
"""

_GRID = '''\
# Each character is a square metre, and "#" is a wall. Columns run along x and rows along z, from 0.
grid = """
################
#...#..........#
#...#..........#
#...#...###....#
#...#...###....#
#...#...###....#
#..............#
#..............#
################
"""

# Blocks can be added anywhere. This one hides a player who crouches behind it.
[[level.box]]
low = [5, 0, 1]
high = [6, 1.2, 3]
colour = "#c0935a"'''


def grid_starter() -> str:
    patrol = _guard("sentry", [(7, 0, 2), (13, 0, 2), (13, 0, 7), (7, 0, 7)])
    player = _player([(2, 0, 2), (7, 0, 2), (13, 0, 2), goal := (14, 0, 4)], (4, "walk"))
    text = _LEVEL.format(_GRID) + _DEFAULTS + _GUARDS.format(patrol) + player + _GOAL.format(_point(goal))
    return text + "hold = 2   # seconds to stay there, unhurt\n"


def level_starter(file: Path, model: Path, **keys: Any) -> str:
    """A scene to be saved as `file`, with a patrol on the model's floor, or on each line of a Tiled map.

    What a tagged model holds already is not written again. `keys` are those of [level].
    """

    def level(path: str) -> str:
        lines = [f"mesh = {quoted_path(path)}   # relative to this file"]
        return _LEVEL.format("\n".join(lines + [f"{key} = {_quoted(value)}" for key, value in keys.items()]))

    text, scene = level(_relative(model, file.parent)), Scene(level(model.name), model)
    text += _DEFAULTS * (not scene.spec.defaults.model_fields_set)
    if lines := scene.geometry.routes:
        text += (guards := _GUARDS.format("\n\n".join(_guard(name, name) for name in lines)))
        scene = Scene(scene.text + guards, model, scene.geometry)
    spec, world = scene.spec, scene.build_world()
    with blaming(model):
        placed = place_game(spec, world)
    if len(placed.patrol):
        text += _GUARDS.format(_sentry(placed))
    if spec.player is None:
        text += _player([placed.start, placed.goal], placed.crossing)
    if spec.goal is None:
        text += _GOAL.format(_point(placed.goal))
        text += f"radius = {placed.goal_radius:g}\n" * (placed.goal_radius != 1)
    return text


def _sentry(placed: Placement) -> str:
    facing = "" if placed.facing is None else f"\nfacing = {_point(placed.facing)}"
    return _guard("sentry", list(placed.patrol)) + facing


def _player(way: Sequence[Any], crossing: tuple[float, str] | None) -> str:
    start, *stops = map(_point, way)
    text = f"\n[player]\nposition = {start}\n"
    if crossing is not None:
        wait, pace = crossing
        paced = stops if pace == "walk" else [f'{{ position = {stop}, pace = "{pace}" }}' for stop in stops]
        text += "# This is walked when nobody is at the keys.\n"
        text += f"route = [{{ position = {start}, wait = {wait:g} }}, {', '.join(paced)}]\n"
    return text


def _guard(name: str, route: str | Sequence[Any]) -> str:
    written = _quoted(route) if isinstance(route, str) else f"[{', '.join(map(_point, route))}]"
    return f"[[guard]]\nname = {_quoted(name)}\nroute = {written}"


def _point(point: Any) -> str:
    return "[" + ", ".join(f"{round(float(part), 2) + 0.0:.10g}" for part in point) + "]"


def _quoted(value: object) -> str:
    """JSON's numbers and strings, and lists of them, are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()
