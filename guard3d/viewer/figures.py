"""Animated figures, drawn by hardware instancing: one call for each kind of body."""

import math

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Floats
from guard3d.draw.geoms import Shape
from guard3d.viewer import poses
from guard3d.viewer.figure_meshes import VERTEX, body
from guard3d.viewer.shaders import FIGURES, shader, show_through

# The figures' shader says what each holds.
FIGURE = np.dtype([(name, "f4", 4) for name in ("feet", "trunk", "head", "swing", "bend", "paint", "cloth")])
LEAN, HIP_DROP, HEADING, FALL = range(4)  # in "trunk"
DISTANT = "distant guard"
SUPPLENESS, FALL_RATE = 16.0, 7.0  # per second: how quickly joints follow a change of pose, and a body falls


class Figures:
    def __init__(self, parent: NodePath) -> None:
        self.node = parent.attach_new_node("figures")
        self.node.set_shader(shader("figure"))
        self.node.set_shader_input("silhouette", 0.0)
        self.node.set_transparency(True)
        self.node.set_bin("background", FIGURES)
        self._shapes: dict[str, Shape] = {}
        self._phases: Floats = np.empty(0)
        self._poses: Floats = np.empty((0, 10))  # with how far each has fallen
        self._time = 0.0

    def animate(
        self, dt: float, figures: np.ndarray, speeds: Floats, rows: np.ndarray, stances: Floats
    ) -> None:
        """Move their limbs on by `dt` simulated seconds. Those not in `rows` only swing their legs."""
        self._time += dt
        is_new = len(self._phases) != len(figures)
        if is_new:
            self._phases, self._poses = (
                2.4 * np.arange(len(figures), dtype=float),
                np.zeros((len(figures), 10)),
            )
        self._phases += poses.stride_rate(speeds) * dt
        if len(rows) < len(figures):
            stride = np.sin(self._phases.astype(np.float32)) * np.minimum(speeds / 3, 0.8)
            figures["swing"][:, 0], figures["swing"][:, 1] = stride, -stride
        trunks = figures["trunk"][rows]
        wanted = poses.moving(stances, speeds[rows], self._phases[rows], self._time)
        shown, rates = self._poses[rows], np.array([SUPPLENESS] * 9 + [FALL_RATE])
        shown += (np.column_stack([wanted, trunks[:, FALL]]) - shown) * (
            1 if is_new else -np.expm1(-rates * dt)
        )
        self._poses[rows] = shown
        figures["swing"][rows], figures["bend"][rows] = shown[:, poses.SWING], shown[:, poses.BEND]
        trunks[:, LEAN], trunks[:, FALL] = shown[:, poses.LEAN], shown[:, -1]
        trunks[:, HIP_DROP] = poses.hip_drop(shown) * (1 - shown[:, -1] / (math.pi / 2))
        figures["trunk"][rows] = trunks
        figures["head"][rows, 1] -= shown[:, poses.LEAN]  # so that a stoop does not lower the gaze

    def show(self, figures: np.ndarray, bodies: dict[str, list[int] | np.ndarray]) -> None:
        """`bodies` gives the rows of each kind."""
        numbers = figures.view(np.float32).reshape(len(figures), FIGURE.itemsize // 4)  # quicker to copy
        for kind in bodies.keys() | self._shapes.keys():
            self._shape(kind).set_instances(numbers.take(bodies.get(kind, []), axis=0))

    def _shape(self, kind: str) -> Shape:
        if kind not in self._shapes:
            self._shapes[kind] = shape = Shape(self.node, kind, VERTEX, instance=FIGURE)
            shape.set_vertices(body(kind))
            if kind != DISTANT:  # so that nobody is lost behind a wall
                show_through(shape.node, self.node).set_shader_input("silhouette", 1.0)
        return self._shapes[kind]
