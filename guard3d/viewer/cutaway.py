"""A cutaway: the shaders discard a cylinder toward the camera, so that no floor or tower hides the player."""

import math

import numpy as np
from panda3d.core import Mat4, NodePath, Point3

from guard3d import Level
from guard3d.arrays import Floats

HEADROOM = 2.0  # metres above the feet at which things are cut; what is lower gets a silhouette
UNDER_A_ROOF, BEHIND_A_WALL = 8.0, 2.5  # the hole's radius
OPENING_RATE = 10.0  # per second
# One ray to the camera, one straight up, and four more up from round about.
_RAY_STARTS = np.array([(0, 2.6, 0), (0, 1, 0), (0.8, 1, 0), (-0.8, 1, 0), (0, 1, 0.8), (0, 1, -0.8)])
_SKYWARD = np.array([0, 30, 0])
_NO_HOLE = Mat4(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 1)


class Cutaway:
    """Sets the shaders' `cutaway` on `node`, whose zero is at `origin`."""

    def __init__(self, level: Level, node: NodePath, origin: Floats) -> None:
        self.radius = 0.0
        self._level, self._node, self._origin = level, node, origin
        self._matrix = _NO_HOLE
        node.set_shader_input("cutaway", _NO_HOLE)

    def update(self, feet: Floats, camera: Floats, dt: float) -> None:
        starts = feet + _RAY_STARTS
        ends = starts + _SKYWARD
        ends[0] = camera
        sees_camera, sees_sky, *sees_sky_beside = self._level.clear_lines(starts, ends).tolist()
        is_roofed = not sees_sky and sum(sees_sky_beside) < 2  # a lintel has sky on two sides
        wanted = UNDER_A_ROOF if is_roofed else 0.0 if sees_camera and sees_sky else BEHIND_A_WALL
        if not (wanted or self.radius):
            return
        self.radius += (wanted - self.radius) * -math.expm1(-OPENING_RATE * dt)
        if not wanted and self.radius < 0.05:
            self.radius = 0.0
        self._matrix = self._hole(feet - self._origin, camera - feet) if self.radius else _NO_HOLE
        self._node.set_shader_input("cutaway", self._matrix)

    def removes(self, point: Floats) -> bool:
        """Whether a point is in the hole, and so not drawn."""
        x, y, height = self._matrix.xform_point(Point3(*(point - self._origin)))
        return bool(height > 0 and math.hypot(x, y) < 1)

    def _hole(self, feet: Floats, toward: Floats) -> Mat4:
        """Takes a point to its place across the line of sight, in radii, and its height over the cut."""
        x, y, z = toward / np.linalg.norm(toward)
        level = max(math.hypot(x, z), 1e-6)
        across = np.array([(z / level, 0, -x / level), (-x * y / level, level, -z * y / level)])
        matrix = np.identity(4)
        matrix[:3, :2], matrix[:3, 2] = across.T / self.radius, (0, 1, 0)
        matrix[3, :3] = -(feet + np.array([0, HEADROOM, 0])) @ matrix[:3, :3]
        return Mat4(*matrix.ravel().tolist())
