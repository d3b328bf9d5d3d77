"""Boxes and ramps: the blocks that levels are built from."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from guard3d.arrays import Floats, Vector
from guard3d.checks import as_choice, as_number, as_point, format_point
from guard3d.errors import Guard3DError
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.mesh import TriangleMesh

RISES = ("+x", "-x", "+z", "-z")

_IS_HIGH = np.array(list(product((False, True), repeat=3)))  # corner 4x + 2y + z
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_TRIANGLES = _FACES[:, [0, 1, 2, 0, 2, 3]].reshape(12, 3).astype(np.int32)
_EDGES_TRIED = 64


@dataclass(frozen=True)
class Box:
    """The block from `low` to `high`, then turned about its centre by `yaw` degrees, from +z toward +x."""

    low: Vector
    high: Vector
    yaw: float = 0.0

    def __post_init__(self) -> None:
        low, high = as_point(self.low, "low"), as_point(self.high, "high")
        if any(a > b for a, b in zip(low, high, strict=True)):
            raise Guard3DError(f"low {format_point(low)} is above high {format_point(high)} on an axis")
        object.__setattr__(self, "low", low)
        object.__setattr__(self, "high", high)
        object.__setattr__(self, "yaw", as_number(self.yaw, "yaw"))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, because a rebake looks up every box of the level."""
        return hash((self.low, self.high, self.yaw))

    def __reduce__(self) -> tuple[type, tuple[Vector, Vector, float]]:
        return Box, (self.low, self.high, self.yaw)  # not the hash, which differs between platforms

    @property
    def centre(self) -> Vector:
        (x0, y0, z0), (x1, y1, z1) = self.low, self.high
        return (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2

    @property
    def size(self) -> Vector:
        (x0, y0, z0), (x1, y1, z1) = self.low, self.high
        return x1 - x0, y1 - y0, z1 - z0

    def moved_to(self, centre: Vector, yaw: float | None = None) -> "Box":
        """A box of the same size with its centre there."""
        shift = np.subtract(as_point(centre, "centre"), self.centre)
        return Box(tuple(shift + self.low), tuple(shift + self.high), self.yaw if yaw is None else yaw)

    def distance_to(self, point: Any) -> float:
        """From a point to the nearest part of the box; 0 inside it."""
        (x, y, z), (cos, sin) = np.subtract(point, self.centre).tolist(), cos_sin(self.yaw)
        local = cos * x - sin * z, y, sin * x + cos * z
        return math.hypot(
            *(max(abs(part) - side / 2, 0.0) for part, side in zip(local, self.size, strict=True))
        )

    def corners(self) -> Floats:
        """The eight corners, (8, 3)."""
        corners = np.where(_IS_HIGH, self.high, self.low)
        if self.yaw:
            cos, sin = cos_sin(self.yaw)
            x, y, z = (corners - self.centre).T  # a matrix product would round differently on some CPUs
            corners = np.column_stack([x * cos + z * sin, y, z * cos - x * sin]) + self.centre
        return corners

    def mesh(self) -> TriangleMesh:
        return TriangleMesh(self.corners(), _TRIANGLES.copy())

    def ramp(self, rises: str) -> TriangleMesh:
        """The wedge in this box that climbs from its bottom to its top toward "+x", "-x", "+z" or "-z"."""
        sign, axis = tuple(as_choice(rises, "direction", RISES))
        at_foot = _IS_HIGH[:, "xyz".index(axis)] == (sign == "-")
        lowered = np.arange(8, dtype=np.int32) - 2 * (at_foot & _IS_HIGH[:, 1])
        triangles = lowered[_TRIANGLES].astype(np.int32)
        has_area = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        return TriangleMesh(self.corners(), triangles[has_area])


def upright_box_round(mesh: TriangleMesh) -> Box:
    """The box of least plan area round a mesh. One of its sides lies along one of the longest edges."""
    corners = mesh.vertices[mesh.triangles]
    edges = (corners - np.roll(corners, 1, axis=1)).reshape(-1, 3)[:, ::2]
    x, z = edges[np.argsort(-np.hypot(*edges.T), kind="stable")[:_EDGES_TRIED]].T
    points, boxes = mesh.vertices[np.unique(mesh.triangles)], []
    for yaw in dict.fromkeys([0.0, *((np.degrees(np.arctan2(x, z)) + 45).round(3) % 90 - 45).tolist()]):
        cos, sin = cos_sin(yaw)
        axes = np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
        low, high = (along := points @ axes.T).min(axis=0), along.max(axis=0)
        centre, half = (low + high) / 2 @ axes, (high - low) / 2
        boxes.append((round(half[0] * half[2], 6), centre - half, centre + half, yaw))
    return Box(*min(boxes, key=lambda each: each[0])[1:])


def blocks(lows: Floats, highs: Floats) -> TriangleMesh:
    """The mesh of many unturned boxes at once, from two (n, 3) arrays."""
    vertices = np.where(_IS_HIGH, highs[:, None], lows[:, None])
    triangles = _TRIANGLES + 8 * np.arange(len(lows), dtype=np.int32)[:, None, None]
    return TriangleMesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))


def fence(plan: Floats, height: float) -> TriangleMesh:
    """A wall of no thickness that stands on y = 0 along (n, 2) points of x and z."""
    vertices = np.concatenate([np.insert(plan, 1, y, axis=1) for y in (0, height)])
    quad = np.array([(0, 1, len(plan) + 1), (0, len(plan) + 1, len(plan))])
    return TriangleMesh(
        vertices, (np.arange(len(plan) - 1)[:, None, None] + quad).reshape(-1, 3).astype(np.int32)
    )
