"""Animated figures, drawn by hardware instancing: one call for each kind of body."""

import math

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import DepthTestAttrib, NodePath, RenderAttrib

from guard3d.arrays import Floats
from guard3d.draw.geoms import Shape
from guard3d.viewer import poses
from guard3d.viewer.figure_meshes import VERTEX, body
from guard3d.viewer.shaders import shader

_FIGURE = np.dtype(
    [
        ("feet", "f4", 3),
        ("trunk", "f4", 3),
        ("swing", "f4", 4),
        ("bend", "f4", 4),
        ("paint", "f4", 4),
        ("light", "f4"),
    ]
)
SUPPLENESS = 22.0  # per second: how quickly joints follow a change of pose


class Figures:
    """`parent` has its zero at `origin`."""

    def __init__(self, parent: NodePath, origin: Floats) -> None:
        self.node = parent.attach_new_node("figures")
        self.node.set_shader(shader("figure"))
        self.node.set_shader_input("silhouette", 0.0)
        self.node.set_transparency(True)
        self.node.set_bin("background", 3)
        self._origin = origin
        # Drawn first, and only where something is in front: so nobody is lost behind a wall.
        self._silhouettes = self.node.attach_new_node("silhouettes")
        self._silhouettes.set_shader_input("silhouette", 1.0)
        self._silhouettes.set_attrib(DepthTestAttrib.make(RenderAttrib.M_greater))
        self._silhouettes.set_depth_write(False)
        self._silhouettes.set_bin("background", 2)
        self._shapes: dict[str, Shape] = {}
        self._phases: Floats = np.empty(0)
        self._poses: Floats = np.empty((0, 9))
        self._time = 0.0

    def update(
        self,
        dt: float,
        positions: Floats,
        headings: Floats,
        speeds: Floats,
        stances: Floats,
        colours: ArrayLike,
        light: ArrayLike,
        bodies: dict[str, list[int]],
    ) -> None:
        """Show a figure for each row, `dt` simulated seconds on. `bodies` gives the rows of each kind."""
        self._time += dt
        if len(self._phases) != len(positions):
            self._phases, self._poses = 2.4 * np.arange(len(positions), dtype=float), stances.copy()
        self._phases += poses.stride_rate(speeds) * dt
        wanted = poses.moving(stances, speeds, self._phases, self._time)
        self._poses += (wanted - self._poses) * -math.expm1(-SUPPLENESS * dt)

        figures = np.empty(len(positions), _FIGURE)
        figures["feet"], figures["light"] = positions - self._origin, light
        figures["swing"], figures["bend"] = self._poses[:, poses.SWING], self._poses[:, poses.BEND]
        lean, drop, heading = figures["trunk"].T
        lean[:], drop[:] = self._poses[:, poses.LEAN], poses.hip_drop(self._poses)
        heading[:] = headings
        figures["paint"][:, :3], figures["paint"][:, 3] = colours, 1
        for kind, rows in bodies.items():
            if rows or kind in self._shapes:
                self._shape(kind).set_instances(figures.take(rows))

    def _shape(self, kind: str) -> Shape:
        if kind not in self._shapes:
            self._shapes[kind] = shape = Shape(self.node, kind, VERTEX, instance=_FIGURE)
            shape.set_vertices(body(kind))
            if kind != "distant guard":
                shape.node.instance_to(self._silhouettes)
        return self._shapes[kind]
