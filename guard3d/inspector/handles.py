"""The handles that move, size, turn and aim an item. They follow from its keys, whatever its kind."""

import math
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_point
from guard3d.geometry.shapes import Box
from guard3d.inspector.picking import ON_FLOOR, UP, Ray, floor_to_drag_to, surface_in_sight
from guard3d.level.level import Level
from guard3d.world.items import Values

GRID = 0.1  # metres; a box is dragged in such steps
TURN_STEP = 5  # degrees
THINNEST = 0.1  # metres
ARROW = 1.6  # metres from an item to the handle that aims it
_POINTS = ("position", "start", "end")
_SIDES = np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0)])


class Handle(NamedTuple):
    role: str  # the key of a point; or "box", "side", "turn", "facing", or for a guard "waypoint" or "guard"
    point: Floats
    number: int = 0  # which side, or which waypoint


def tidy(point: object) -> Vector:
    """A point to the centimetre, so that what is saved is what was run, and is short."""
    x, y, z = as_point(point, "point")
    return round(x, 2) + 0.0, round(y, 2) + 0.0, round(z, 2) + 0.0


def box_of(values: Values) -> Box:
    return Box(values["low"], values["high"], values["yaw"])


def foot_of(box: Box) -> Floats:
    """The middle of its bottom."""
    return np.array((box.centre[0], box.low[1], box.centre[2]))


def corners_for(foot: Any, size: Any) -> Values:
    """The `low` and `high` of a box with the middle of its bottom there."""
    low = np.subtract(foot, np.multiply(size, (0.5, 0, 0.5)))
    return {"low": _exactly(low), "high": _exactly(low + size)}


def main_handle(values: Values) -> Handle:
    """The one that stands for the whole item."""
    if "low" in values:
        return Handle("box", foot_of(box_of(values)))
    key = next(key for key in _POINTS if key in values)
    return Handle(key, np.array(values[key]))


def handles_of(values: Values) -> list[Handle]:
    """For any item but a guard. The main one is first."""
    handles = [main := main_handle(values)]
    if "end" in values:
        handles.append(Handle("end", np.array(values["end"])))
    if "facing" in values:
        handles.append(facing_handle(main.point, values["facing"]))
    if "low" in values:
        box = box_of(values)
        reaches = _SIDES * np.divide(box.size, 2)
        reaches[:4, 1] = -box.size[1] / 2  # at the foot, which a cutaway leaves in view
        handles += [
            Handle("side", box.centre + _turned(reach, box.yaw), n) for n, reach in enumerate(reaches)
        ]
        handles.append(Handle("turn", main.point + _turned((box.size[0] / 2 + 1.2, 0, 0), box.yaw)))
    return handles


def facing_handle(point: Floats, facing: Any) -> Handle:
    return Handle("facing", point + np.multiply(facing, ARROW / np.linalg.norm(facing)))


def dragged(values: Values, handle: Handle, ray: Ray, level: Level, here: Floats, lifts: bool) -> Values:
    """The values that put a handle under the pointer, or none. `values` and `handle` are as they were.

    `here` is where a point has got to. With `lifts`, a point or a box goes up and down.
    """
    if handle.role in _POINTS and not lifts and math.dist(level.navmesh.snap(here), here) <= ON_FLOOR:
        floor = floor_to_drag_to(level, ray, here)
        return {} if floor is None else {handle.role: tidy(floor)}
    if handle.role == "facing" and "pan" in values:  # a camera looks at what the pointer is on
        aim = surface_in_sight(level, ray)
        return {} if aim is None else _facing(aim - values["position"])
    is_upright = (lifts and handle.role in (*_POINTS, "box")) or (handle.role, handle.number) == ("side", 4)
    point = _on_upright(ray, handle.point) if is_upright else _on_level_plane(ray, handle.point[1])
    if point is None:
        return {}
    if handle.role in _POINTS:
        return {handle.role: tidy(point)}
    if handle.role == "facing":
        way, (x, pitch, z) = (point - values["position"]) * (1, 0, 1), values["facing"]
        return _facing(way + UP * pitch * np.linalg.norm(way) / math.hypot(x, z))
    return _dragged_box(box_of(values), handle, point)


def _dragged_box(box: Box, handle: Handle, point: Floats) -> Values:
    shift = point - handle.point
    if handle.role == "turn":
        x, _, z = point - box.centre
        return {"yaw": float(round(math.degrees(math.atan2(-z, x)) / TURN_STEP) * TURN_STEP)}
    if handle.role == "box":
        return corners_for(foot_of(box) + np.round(shift / GRID) * GRID, box.size)
    side = _SIDES[handle.number]
    outward, width = _turned(side, box.yaw), float(np.abs(side) @ box.size)
    growth = max(round(float(shift @ outward) / GRID) * GRID, min(THINNEST - width, 0))
    return corners_for(foot_of(box) + outward * (1, 0, 1) * growth / 2, box.size + np.abs(side) * growth)


def _facing(way: Floats) -> Values:
    length = np.linalg.norm(way)
    return {"facing": tidy(way / length)} if math.hypot(way[0], way[2]) > 0.05 * length else {}


def _on_level_plane(ray: Ray, height: float) -> Floats | None:
    """A cutaway may have started the ray below that height, so it counts both ways."""
    if abs(ray.way[1]) < 0.02 or (height - ray.eye[1]) * ray.way[1] <= 0:
        return None
    return ray.start + ray.way * (height - ray.start[1]) / ray.way[1]


def _on_upright(ray: Ray, point: Floats) -> Floats | None:
    """The place above or below a point that the ray passes nearest."""
    flat = ray.way * (1, 0, 1)
    if flat @ flat < 1e-3:
        return None
    height = ray.start[1] + ray.way[1] * ((point - ray.start) @ flat) / (flat @ flat)
    return np.array((point[0], height, point[2]))


def _turned(vector: Any, yaw: float) -> Floats:
    (x, y, z), cos, sin = vector, math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    return np.array((x * cos + z * sin, y, z * cos - x * sin))


def _exactly(point: Floats) -> Vector:
    """Without the dust that sums leave, but finer than `tidy`: moving a box must not change its size."""
    x, y, z = (np.round(point, 4) + 0.0).tolist()
    return x, y, z
