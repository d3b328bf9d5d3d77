"""Animated figures, any number of them in one draw call for each level of detail."""

import math

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import DepthTestAttrib, NodePath, RenderAttrib

from guard3d.checks import Floats
from guard3d.draw.geoms import Shape
from guard3d.viewer import poses
from guard3d.viewer.bodies import VERTEX, body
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
    """Figures of one kind, "guard" or "thief". `parent` has its zero at `origin`."""

    def __init__(self, parent: NodePath, origin: Floats, kind: str, opacity: float = 1.0) -> None:
        self.node = parent.attach_new_node(kind)
        self.node.set_shader(shader("figure"))
        self.node.set_shader_input("silhouette", 0.0)
        self.node.set_transparency(True)
        self.node.set_bin("background", 3)
        self._origin, self._opacity = origin, opacity
        self._near, self._far = self._shape(kind), self._shape("distant guard")
        # Drawn first, and only where something is in front: so nobody is lost behind a wall.
        self._silhouettes = self._shape(kind)
        behind = self._silhouettes.node
        behind.set_shader_input("silhouette", 1.0)
        behind.set_attrib(DepthTestAttrib.make(RenderAttrib.M_greater))
        behind.set_depth_write(False)
        behind.set_bin("background", 2)
        self._phases, self._poses = np.empty(0), np.empty((0, 9))
        self._time = 0.0

    def _shape(self, kind: str) -> Shape:
        shape = Shape(self.node, kind, VERTEX, instance=_FIGURE)
        shape.set_vertices(body(kind))
        shape.node.hide()
        return shape

    def update(
        self,
        dt: float,
        positions: Floats,
        facings: Floats,
        speeds: Floats,
        stances: Floats,
        colours: ArrayLike,
        light: ArrayLike = 1.0,
        detailed: list[int] | None = None,
    ) -> None:
        """Show a figure for each row, `dt` simulated seconds on. Rows not `detailed` get a plainer body."""
        self._time += dt
        if len(self._phases) != len(positions):
            self._phases, self._poses = 2.4 * np.arange(len(positions)), stances.copy()
        self._phases += poses.stride_rate(speeds) * dt
        wanted = poses.moving(stances, speeds, self._phases, self._time)
        self._poses += (wanted - self._poses) * -math.expm1(-SUPPLENESS * dt)

        figures = np.empty(len(positions), _FIGURE)
        figures["feet"], figures["light"] = positions - self._origin, light
        figures["swing"], figures["bend"] = self._poses[:, poses.SWING], self._poses[:, poses.BEND]
        lean, drop, heading = figures["trunk"].T
        lean[:], drop[:] = self._poses[:, poses.LEAN], poses.hip_drop(self._poses)
        heading[:] = np.arctan2(facings[:, 0], facings[:, 2])
        figures["paint"][:, :3], figures["paint"][:, 3] = colours, self._opacity
        is_near = np.zeros(len(figures), bool)
        is_near[slice(None) if detailed is None else detailed] = True
        self._near.set_instances(near := figures[is_near])
        self._silhouettes.set_instances(near)
        self._far.set_instances(figures[~is_near])
