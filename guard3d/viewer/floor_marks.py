"""Hatching on the floor: violet where the player cannot get to, and red in restricted zones."""

import math

import numpy as np
from panda3d.core import NodePath

from guard3d import Box
from guard3d.arrays import Floats
from guard3d.draw.geoms import COLOURED, Shape
from guard3d.draw.palette import ZONE_COLOUR
from guard3d.draw.wall_tops import Floor
from guard3d.viewer.shaders import DECALS, shader

CUT_OFF_COLOUR = (0.3, 0.16, 0.42, 0.6)
ZONE_FILL = 0.22  # of the strength at its edge


class FloorMarks:
    """`parent` has its zero at `origin`."""

    def __init__(self, parent: NodePath, origin: Floats) -> None:
        self._origin, self._node = origin, parent.attach_new_node("floor marks")
        self._node.set_shader(shader("hatch"))
        self._node.set_transparency(True)
        self._node.set_depth_write(False)
        self._node.set_depth_offset(1)
        self._node.set_bin("background", DECALS)

    def show(self, floor: Floor, surfaces: Floats, zones: list[Box]) -> None:
        """`surfaces` is the level's own floor triangles, which unlike the navmesh reach the walls."""
        self._node.get_children().detach()
        cut_off = floor.corners[floor.is_cut_off] - self._origin
        self._add(
            "cut off", cut_off + np.array([0, 0.01, 0]), CUT_OFF_COLOUR, (0, 0, 0, 0), (1e9, 1e9, 1e9, 1)
        )
        lows, highs = surfaces.min(axis=1), surfaces.max(axis=1)
        for box in zones:
            corners = box.corners() - self._origin
            is_near = ((highs >= corners.min(axis=0) - 0.1) & (lows <= corners.max(axis=0))).all(axis=1)
            middle = *(np.subtract(box.centre, (0, 0.05, 0)) - self._origin), math.radians(box.yaw)
            half = *np.divide(box.size, 2), ZONE_FILL
            self._add("zone", surfaces[is_near] + np.array([0, 0.005, 0]), (*ZONE_COLOUR, 0.6), middle, half)

    def _add(self, name: str, corners: Floats, colour: tuple, middle: tuple, half: tuple) -> None:
        if len(corners):
            vertices = np.empty(corners.shape[:2], COLOURED)
            vertices["vertex"], vertices["color"] = corners, colour
            shape = Shape(self._node, name, COLOURED)
            shape.set_vertices(vertices.ravel())
            shape.node.set_shader_inputs(box_middle=middle, box_half=half)
