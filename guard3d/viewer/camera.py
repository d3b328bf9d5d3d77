"""An orbit camera that fits the scene in its frustum, and closes in on the player as it zooms."""

import math
from typing import NamedTuple

import numpy as np
from panda3d.core import Mat4, NodePath, Point2, Point3, Vec3

from guard3d.arrays import Floats

FOCAL_LENGTH = 2.2  # in window heights
NEAREST, FURTHEST_AT_START = 10.0, 100.0  # metres
LOWEST_PITCH, HIGHEST_PITCH = 20.0, 89.0
MARGINS = np.array([0.025, 0.1])  # beside and above the scene, in window heights: room for the HUD
GLIDE_RATE = 9.0  # per second, to an anchor and back


class _Fit(NamedTuple):
    """The view that holds the whole scene."""

    key: tuple  # the direction and window shape that it is for
    axes: Floats
    slopes: Floats  # of the frustum, sideways and up, less the margins
    centre: Floats
    distance: float


class OrbitCamera:
    """Moves `camera`. `space` is a node in guard3d's axes with its zero at `origin`."""

    def __init__(self, camera: NodePath, space: NodePath, origin: Floats, framed: Floats) -> None:
        self.yaw, self.pitch = 0.0, 58.0  # at a yaw of 0 it looks along -z
        self.zoom: float | None = None  # its distance, as a share of that which fits the scene in
        self.position = self.focus = origin
        self._camera, self._space, self._origin = camera, space, origin
        self._framed = framed
        self._own_axes = np.array([Vec3.right(), Vec3.up(), Vec3.forward()])
        self._anchor, self._anchored = origin, 0.0  # the last one, and how far it has glided there
        self._placed: tuple | None = None
        self._fitted: _Fit | None = None

    def turn_like(self, other: "OrbitCamera") -> None:
        self.yaw, self.pitch, self.zoom = other.yaw, other.pitch, other.zoom

    def frame_like(self, other: "OrbitCamera") -> None:
        self._framed, self._fitted = other._framed, None

    def orbit(self, yaw: float, pitch: float = 0.0) -> None:
        self.yaw += yaw
        self.pitch = min(max(self.pitch + pitch, LOWEST_PITCH), HIGHEST_PITCH)

    def jump_to(self, anchor: Floats) -> None:
        """Be there at once, as a drag must."""
        self._anchor, self._anchored, self.focus = anchor, 1.0, anchor

    def close_in(self, distance: float) -> None:
        if self.zoom is not None and self._fitted is not None:
            self.zoom = min(self.zoom, distance / self._fitted.distance)

    def zoom_by(self, factor: float) -> None:
        if self.zoom is not None and self._fitted is not None:
            self.zoom = min(max(self.zoom * factor, min(NEAREST / self._fitted.distance, 1)), 1.5)

    def axes(self) -> Floats:
        """Its right, up and forward, as rows."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        sin, cos, down, level = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        return np.array(
            [(cos, 0, -sin), (-sin * down, level, -cos * down), (-sin * level, -down, -cos * level)]
        )

    def on_ground(self, right: float, forward: float) -> tuple[float, float]:
        """The (x, z) direction of a push right and forward on the screen."""
        sin, cos = math.sin(math.radians(self.yaw)), math.cos(math.radians(self.yaw))
        return right * cos - forward * sin, -right * sin - forward * cos

    def ray(self, x: float, y: float) -> Floats:
        """The unit direction through a point of the window, which runs from -1 to 1 each way."""
        near, far = Point3(), Point3()
        self._camera.node().get_lens().extrude(Point2(x, y), near, far)
        return np.array(self._space.get_relative_vector(self._camera, far - near).normalized())

    def update(
        self,
        subject: Floats,
        width: int,
        height: int,
        covered: int = 0,
        anchor: Floats | None = None,
        dt: float = 1.0,
    ) -> None:
        """Keep `subject` in view, in the part of the window that is left of `covered` pixels at its right.

        Given an `anchor`, glide for `dt` seconds toward having that in the middle instead.
        """
        free = max(width - covered, width / 4)
        key = self.yaw, self.pitch, free / height
        if self._fitted is None or self._fitted.key != key:
            self._fitted = self._fit(key, free / height)
        _, axes, slopes, centre, full_distance = self._fitted
        if self.zoom is None:
            self.zoom = min(FURTHEST_AT_START / full_distance, 1.0)
        distance = self.zoom * full_distance
        self.focus = centre + (subject - centre) * (1 - min(self.zoom, 1) ** 2)
        # Be dragged along by a subject that would leave the picture.
        offset = axes @ (subject - self.focus)
        for axis in (0, 1):
            if (excess := abs(offset[axis]) - slopes[axis] * max(distance + offset[2], 0)) > 0:
                self.focus += axes[axis] * math.copysign(excess, offset[axis])
        step = -math.expm1(-GLIDE_RATE * dt)
        if anchor is not None:
            self._anchor = self._anchor + (anchor - self._anchor) * step if self._anchored else anchor
        self._anchored += ((anchor is not None) - self._anchored) * step
        self._anchored *= anchor is not None or self._anchored > 1e-3
        self.focus += (self._anchor - self.focus) * self._anchored
        self.position = self.focus - axes[2] * distance

        if self._placed != (placed := (key, self.position.tolist())):
            self._placed, pose = placed, np.identity(4)
            pose[:3, :3], pose[3, :3] = self._own_axes.T @ axes, self.position - self._origin
            self._camera.set_mat(self._space, Mat4(*pose.ravel().tolist()))
        lens = self._camera.node().get_lens()
        lens.set_film_size(width / height, 1)
        lens.set_focal_length(FOCAL_LENGTH)
        lens.set_film_offset((width - free) / 2 / height, 0)
        lens.set_near_far(distance / 20, distance * 3 + full_distance * 2)

    def _fit(self, key: tuple, aspect: float) -> _Fit:
        axes, middle = self.axes(), self._framed[0]
        slopes = np.maximum(np.array([aspect, 1]) / 2 - MARGINS, 0.05) / FOCAL_LENGTH
        seen = (self._framed - middle) @ axes.T
        # On each screen axis, slide both sides of the frustum in until they touch the scene.
        upper = (seen[:, :2] - slopes * seen[:, 2:]).max(axis=0)
        lower = (seen[:, :2] + slopes * seen[:, 2:]).min(axis=0)
        distance = ((upper - lower) / (2 * slopes)).max()
        depth = (seen[:, 2].min() + seen[:, 2].max()) / 2
        centre = middle + np.append((upper + lower) / 2, depth) @ axes
        return _Fit(key, axes, slopes, centre, max(float(distance + depth), NEAREST))
