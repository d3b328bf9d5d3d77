"""The commented scenes that `guard3d new` writes."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.scene.building import build_world
from guard3d.scene.parsing import blaming, parse_scene
from guard3d.scene.placement import Placement, place_game
from guard3d.scene.routes import with_named_routes
from guard3d.world.route import as_route, check_near_floor

_UNWRITABLE = r'["\\\x00-\x1f\x7f\ud800-\udfff]'  # these need an escape, but in a path a backslash is a slash

_SCENE = """\
# A guard3d scene. `guard3d play FILE` opens it, and reloads it whenever you save.
# Metres, seconds and degrees. y is up, and a position is the feet: [x, y, z].
format = 1

[level]
{level}

# Settings for every guard. A guard's own table can override any of them.
[defaults]
sight_range = 12
field_of_view = 90   # the whole cone
brain = "classic"    # or "stealth", which grows suspicious, searches and calls for help

# Copy a [[guard]] table for each further guard. A route of one point is a post.
{guards}
"""

_PLAYER_AND_GOAL = """
[player]
position = {start}
{script}
# Reach this to win.
[goal]
position = {goal}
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
    game = _player_and_goal([(2, 0, 2), (7, 0, 2), (13, 0, 2), (14, 0, 4)], (4, "walk"))
    return _SCENE.format(level=_GRID, guards=patrol) + game + "hold = 2   # seconds to stay there, unhurt\n"


def level_starter(file: Path, model: Path, **keys: Any) -> str:
    """A scene to be saved as `file`, with a patrol on the model's floor, or on each line of a Tiled map.

    `keys` are both options of `Level.load` and keys of [level].
    """
    level, path = Level.load(model, **keys), _relative(model, file.parent)
    if re.search(_UNWRITABLE, path):
        raise Guard3DError(f"{path!r}: a scene cannot name this file; rename it without the odd character")
    level.catch_up()
    for name, points in level.routes.items():
        with blaming(f"{model}: line {name!r}"):
            check_near_floor(level.navmesh, [as_route(points)])
    lines = [f"mesh = {_quoted(path)}   # relative to this file"]
    table = "\n".join(lines + [f"{key} = {_quoted(value)}" for key, value in keys.items()])
    guards = "\n\n".join(_guard(name, name) for name in level.routes)
    routes = {name: points.tolist() for name, points in level.routes.items()}
    spec = with_named_routes(parse_scene(_SCENE.format(level=table, guards=guards)), routes)
    with blaming(model):
        placed = place_game(spec, build_world(spec, level))
    game = _player_and_goal([placed.start, placed.goal], placed.crossing)
    radius = f"radius = {placed.goal_radius:g}\n" * (placed.goal_radius != 1)
    return _SCENE.format(level=table, guards=guards or _sentry(placed)) + game + radius


def _sentry(placed: Placement) -> str:
    facing = "" if placed.facing is None else f"\nfacing = {_point(placed.facing)}"
    return _guard("sentry", list(placed.patrol)) + facing


def _player_and_goal(way: Sequence[Any], crossing: tuple[float, str] | None) -> str:
    script, (start, *stops) = "", map(_point, way)
    if crossing is not None:
        wait, pace = crossing
        paced = stops if pace == "walk" else [f'{{ position = {stop}, pace = "{pace}" }}' for stop in stops]
        script = "# This is walked when nobody is at the keys.\n"
        script += f"route = [{{ position = {start}, wait = {wait:g} }}, {', '.join(paced)}]\n"
    return _PLAYER_AND_GOAL.format(start=start, script=script, goal=stops[-1])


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
