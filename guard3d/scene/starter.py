"""The commented scenes that `guard3d new` writes."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.level.level import Level
from guard3d.scene.parsing import blaming
from guard3d.scene.routes import random_starts
from guard3d.world.route import as_route, check_near_floor

_CANDIDATES = 200
_PATROL_REACH = 12.0  # metres of walking from the first waypoint
_PLAYER_REACH = 30.0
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

[player]
position = {start}
route = {script}   # walked when nobody is at the keys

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
    return _fill(_GRID, [patrol], start=(2, 0, 2), goal=(14, 0, 4))


def level_starter(file: Path, model: Path, **keys: Any) -> str:
    """A scene to be saved as `file`, with a patrol on the model's floor, or on each line of a Tiled map.

    `keys` are both options of `Level.load` and keys of [level].
    """
    level, path = Level.load(model, **keys), _relative(model, file.parent)
    if re.search(_UNWRITABLE, path):
        raise Guard3DError(f"{path!r}: a scene cannot name this file; rename it without the odd character")
    patrol, start = _patrol_and_start(level)
    for name, points in level.routes.items():
        with blaming(f"{model}: line {name!r}"):
            check_near_floor(level.navmesh, [as_route(points)])
    guards = [_guard(name, name) for name in level.routes] or [_guard("sentry", patrol)]
    lines = [f"mesh = {_quoted(path)}   # relative to this file"]
    lines += [f"{key} = {_quoted(value)}" for key, value in keys.items()]
    return _fill("\n".join(lines), guards, start, goal=patrol[-1])


def _patrol_and_start(level: Level) -> tuple[list[Floats], Floats]:
    """Up to three waypoints well apart, and a start for the player that is hidden from them if any is."""
    navmesh = level.navmesh
    points = random_starts(navmesh, _CANDIDATES, np.random.default_rng(0), None, 0)
    first = points[np.argmin(np.linalg.norm(points - np.median(points, axis=0), axis=1))]
    walk = navmesh.find_paths(np.tile(first, (len(points), 1)), points).lengths
    nearest = np.sort(walk)[10]  # on a huge level, few of the points are within reach
    near, patrol = points[walk <= max(_PATROL_REACH, nearest)], [first]
    for _ in range(2):
        patrol.append(near[np.argmax(_distance_to_nearest(near, patrol))])
    options, head = points[walk <= max(_PLAYER_REACH, nearest)], np.array([0, 1.6, 0])
    exposed = [any(level.line_of_sight(post + head, option + head) for post in patrol) for option in options]
    return patrol, options[np.lexsort([-_distance_to_nearest(options, patrol), np.array(exposed)])[0]]


def _distance_to_nearest(points: Floats, others: list[Floats]) -> Floats:
    return np.linalg.norm(points[:, None] - np.array(others), axis=2).min(axis=1)


def _fill(level: str, guards: list[str], start: Any, goal: Any) -> str:
    script = f"[{{ position = {_point(start)}, wait = 2 }}, {_point(goal)}]"
    return _SCENE.format(
        level=level, guards="\n\n".join(guards), start=_point(start), script=script, goal=_point(goal)
    )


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
