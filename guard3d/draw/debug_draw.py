"""Debug drawing: lines, and heat maps on the floor."""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import AntialiasAttrib, ConfigVariableInt, GeomLines, NodePath

from guard3d.arrays import Floats, Points
from guard3d.draw.geoms import COLOURED, Shape, paint_plainly

LIFT = np.array((0, 0.06, 0))  # clear of the floor, which would otherwise show through

_ANGLES = np.linspace(0, 2 * np.pi, 49)
_CIRCLE = np.stack([np.sin(_ANGLES), np.zeros_like(_ANGLES), np.cos(_ANGLES)], axis=1).repeat(2, axis=0)[1:-1]
_SQUARE = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (-1, 0, -1), (1, 0, 1), (1, 0, -1)]) / 2
# From cold to hot. It also grows lighter and more solid, so it reads without colour vision.
_HEAT_STOPS = np.array(
    [(0.2, 0.15, 0.6, 0.3), (0.65, 0.15, 0.6, 0.5), (0.98, 0.45, 0.2, 0.65), (1.0, 0.95, 0.45, 0.8)]
)


def coloured(points: ArrayLike, colours: ArrayLike) -> np.ndarray:
    """Vertex records just above points of any shape (..., 3), with the colours broadcast to them."""
    points = np.asarray(points)
    vertices = np.empty(points.shape[:-1], COLOURED)
    vertices["vertex"] = points + LIFT
    vertices["color"] = colours
    return vertices.ravel()


def heat_colours(values: Floats) -> Floats:
    """Red, green, blue and opacity for values from 0 to 1."""
    stops = np.linspace(0, 1, len(_HEAT_STOPS))
    return np.stack([np.interp(values, stops, channel) for channel in _HEAT_STOPS.T], axis=-1)


def line_width(pixels: float) -> float:
    """A game that sets `gl-version` may get a core context, where wider lines are errors and stop Panda3D."""
    return 1 if ConfigVariableInt("gl-version", "").get_num_words() else pixels


class Lines:
    """Lines that are gathered and then shown together. Where something hides them, they show faintly."""

    def __init__(
        self, parent: NodePath, name: str, thickness: float = 2, hidden_opacity: float = 0.2
    ) -> None:
        self.node = parent.attach_new_node(name)
        paint_plainly(self.node)
        self.node.set_render_mode_thickness(line_width(thickness))
        self.node.set_antialias(AntialiasAttrib.M_line)
        self.node.set_bin("fixed", 20)
        self._shape = Shape(self.node, name, COLOURED, GeomLines)
        if hidden_opacity:
            behind = self._shape.node.instance_under_node(self.node, "behind")
            behind.set_depth_test(False)
            behind.set_alpha_scale(hidden_opacity)
        self._gathered: list[np.ndarray] = []
        self._is_empty = True

    def add_segments(self, ends: ArrayLike, colour: ArrayLike) -> None:
        """Lines between pairs of points."""
        self._gathered.append(coloured(ends, colour))

    def add_path(self, points: Points, colour: ArrayLike) -> None:
        self.add_segments(points.repeat(2, axis=0)[1:-1], colour)

    def add_ring(self, centre: ArrayLike, radius: float, colour: ArrayLike) -> None:
        self.add_segments(_CIRCLE * radius + centre, colour)

    def show(self) -> None:
        """Replace what is drawn with what has been added since the last call."""
        if self._gathered or not self._is_empty:
            self._shape.set_vertices(
                np.frombuffer(b"".join(part.tobytes() for part in self._gathered), COLOURED)
            )
        self._is_empty = not self._gathered
        self._gathered = []


class Heat:
    """A square of colour on the floor at each of some points, such as those of `navmesh.floor_grid`."""

    def __init__(self, parent: NodePath, name: str = "heat") -> None:
        self._shape = Shape(parent, name, COLOURED)
        self.node = self._shape.node
        paint_plainly(self.node)
        self.node.set_bin("fixed", 10)

    def show(self, points: Points, values: Floats, spacing: float) -> None:
        """Paint values from 0 (cold) to 1 (hot), in squares `spacing` wide."""
        self.paint(points, heat_colours(values)[:, None], spacing)

    def paint(self, points: Points, colours: ArrayLike, spacing: float) -> None:
        """Paint one RGBA colour, or an (n, 1, 4) array with a colour for each point."""
        self._shape.set_vertices(coloured(points[:, None] + _SQUARE * spacing, colours))
        self.node.show()

    def hide(self) -> None:
        self.node.hide()

    def destroy(self) -> None:
        self.node.remove_node()
