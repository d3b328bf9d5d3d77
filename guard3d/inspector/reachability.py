"""Waypoints, shards and goals that there is no way to."""

from functools import lru_cache

import numpy as np

from guard3d.arrays import Vector
from guard3d.frame.rows import GuardState
from guard3d.inspector.editor import Editor
from guard3d.navigation.navmesh import NavMesh
from guard3d.world.changes import Item

_PLAYER_NEEDS = ("goal", "shard", "locker", "disguise")


def stranded_waypoints(editor: Editor, guard: GuardState) -> tuple[int, ...]:
    """Those that the guard cannot walk to from its first, or back from."""
    live = editor.world and editor.world.guard(guard.name)
    navmesh = live.navmesh if live else editor.frame.level.navmesh
    first, *others = (waypoint.position for waypoint in guard.route)
    cut_off = _cut_off(navmesh, navmesh.version, first, tuple(others), both_ways=True)
    return tuple(place + 1 for place in cut_off)


def problem_with(editor: Editor, item: Item | None) -> str | None:
    if item is None or (values := editor.values(item)) is None:
        return None
    if item.kind == "guard" and (guard := editor.frame.guards.find(str(item.key))) is not None:
        numbers = [str(place + 1) for place in stranded_waypoints(editor, guard)]
        which = f"Waypoint{'s' * (len(numbers) > 1)} {', '.join(numbers[:8])}{'…' * (len(numbers) > 8)}"
        return (
            f"{which} cannot be reached: there is no way there and back from the first." if numbers else None
        )
    if item.kind not in _PLAYER_NEEDS or not (players := editor.items("player")):
        return None
    (player,), (heist,) = (editor.values(each) or {} for each in players), editor.items("heist")
    if item.kind == "goal" and (editor.values(heist) or {}).get("door"):
        return None  # it is meant to be locked away
    navmesh = editor.frame.level.navmesh
    if _cut_off(navmesh, navmesh.version, player["position"], (values["position"],), both_ways=False):
        return f"This {item.kind} cannot be reached: there is no way to it from the player's start."
    return None


@lru_cache(maxsize=2)
def _cut_off(
    navmesh: NavMesh, _version: int, start: Vector, places: tuple[Vector, ...], both_ways: bool
) -> list[int]:
    if not places or not len(navmesh.mesh.polygons):
        return []
    starts, ends = np.tile(start, (len(places), 1)), np.array(places)
    is_reached = navmesh.find_paths(starts, ends).complete
    if both_ways:
        is_reached = is_reached & navmesh.find_paths(ends, starts).complete
    return np.flatnonzero(~is_reached).tolist()
