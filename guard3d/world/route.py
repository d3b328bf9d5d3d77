"""Routes as users give them, and as kernels read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

import numpy as np

from guard3d.act.action_state import WaypointRecord
from guard3d.arrays import Array, Vector
from guard3d.checks import as_direction, as_instance, as_number, as_point, format_point
from guard3d.errors import Guard3DError
from guard3d.navigation.navmesh import NavMesh

ROUTE_MODES = ("loop", "back_and_forth")
FLOOR_REACH = 2.5  # metres; a waypoint farther than this from any floor is a mistake


@dataclass(frozen=True)
class Waypoint:
    """A point of a route, with a pause and a facing of its own if need be.

    `wait` may be a range, (shortest, longest). `action` names what the guard does there, such as "smoke".
    """

    position: Vector
    wait: float | tuple[float, float] | None = None
    facing: Vector | None = None
    action: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "position", as_point(self.position, "position"))
        if self.wait is not None:
            object.__setattr__(self, "wait", _as_wait(self.wait))
        if self.action is not None:
            as_instance(self.action, "action", str)
        if self.facing is not None:
            object.__setattr__(self, "facing", as_point(self.facing, "facing"))


Route = tuple[Waypoint, ...]


def _as_wait(wait: Any) -> float | tuple[float, float]:
    if not isinstance(wait, tuple | list):
        return as_number(wait, "wait", 0, 1e6)
    if len(wait) != 2:
        raise Guard3DError(f"wait must be seconds, or a range such as (2, 5), not {brief(wait)}")
    shortest = as_number(wait[0], "wait", 0, 1e6)
    return shortest, as_number(wait[1], "the longest wait", shortest, 1e6)


def as_gaze(value: Any) -> Vector:
    """A unit vector, which may be pitched but not upright: guards stand, and face some way."""
    x, _, z = as_point(value, "facing")
    if abs(x) + abs(z) < 1e-9:
        raise Guard3DError(f"facing must point along the ground, not {format_point(value)}")
    return as_direction(value, "facing")


def as_facing(value: Any) -> Vector:
    """The same, made level."""
    x, _, z = as_gaze(value)
    return as_direction((x, 0.0, z), "facing")


def as_route(points: Any) -> Route:
    if isinstance(points, str | bytes | dict | set) or not np.iterable(points):
        raise Guard3DError(f"route must be a list of (x, y, z) points, not {brief(points)}")
    route = []
    for number, point in enumerate(points.tolist() if isinstance(points, np.ndarray) else points):
        route.append(point if isinstance(point, Waypoint) else Waypoint(as_point(point, f"route[{number}]")))
        if route[-1].facing is not None:  # not in Waypoint, which engine adapters fill with their own axes
            as_gaze(route[-1].facing)
    if not route:
        raise Guard3DError("route is empty; give at least one point (one point is a post)")
    return tuple(route)


def waypoint_rows(routes: Sequence[Route]) -> Array[WaypointRecord]:
    """The waypoints of all the routes, one after another."""
    waypoints = [waypoint for route in routes for waypoint in route]
    rows = np.zeros(len(waypoints), WaypointRecord.dtype)
    if waypoints:
        rows["position"] = [waypoint.position for waypoint in waypoints]
        waits = [-1 if waypoint.wait is None else waypoint.wait for waypoint in waypoints]
        rows["shortest_wait"] = [wait[0] if isinstance(wait, tuple) else wait for wait in waits]
        rows["longest_wait"] = [wait[1] if isinstance(wait, tuple) else wait for wait in waits]
        rows["has_action"] = [waypoint.action is not None for waypoint in waypoints]
        rows["facing"] = [(0, 0, 0) if w.facing is None else as_gaze(w.facing) for w in waypoints]
    return rows


def check_near_floor(navmesh: NavMesh, routes: Sequence[Route], name: str = "") -> None:
    points = np.array([waypoint.position for route in routes for waypoint in route]).reshape(-1, 3)
    if not len(points):
        return
    gaps = np.linalg.norm(navmesh.snap(points) - points, axis=1)
    far = gaps > FLOOR_REACH + navmesh.settings.agent_radius
    if far.any():
        row = int(far.argmax())
        which, number = [(r, n) for r, route in enumerate(routes) for n in range(len(route))][row]
        label = name or (f"routes[{which}][{number}]" if len(routes) > 1 else f"route[{number}]")
        raise Guard3DError(f"{label} {format_point(points[row])} is {gaps[row]:.1f} m from the nearest floor")
