"""Flat things drawn over the scene: panels, labels and bars. x runs right and y up."""

from typing import Any

import numpy as np
from panda3d.core import Camera, NodePath, OrthographicLens, TextFont, TextNode

from guard3d.arrays import Floats
from guard3d.draw.geoms import COLOURED, Shape, paint_plainly
from guard3d.draw.marks import printable

Colour = tuple[float, float, float, float]
WHITE, DIM, INK = (0.96, 0.96, 0.94, 1), (0.7, 0.74, 0.8, 1), (0.04, 0.05, 0.08, 0.72)

_ALIGNS = {"left": TextNode.A_left, "centre": TextNode.A_center, "right": TextNode.A_right}


class Screen:
    """A layer over the window, drawn in the order it was built. `root` runs from (0, 0) to `size`."""

    def __init__(self, window: Any, font: TextFont) -> None:
        self.font, self.size = font, (0.0, 0.0)
        self.root = NodePath("screen")
        self.root.set_bin("unsorted", 0)
        self.root.set_depth_test(False)
        paint_plainly(self.root)
        self._window, self._lens = window, OrthographicLens()
        self._lens.set_near_far(-1, 1)
        self._region = window.make_display_region()
        self._region.sort = 15
        self._region.camera = self.root.attach_new_node(Camera("screen", self._lens))

    def fit(self, least_width: float, least_height: float, covered: int) -> bool:
        """Scale so that this much fits left of `covered` pixels. Returns whether `size` has changed."""
        width, height = max(self._window.get_x_size(), 1), max(self._window.get_y_size(), 1)
        free = max(width - covered, width / 4)
        scale = min(free / least_width, height / least_height)
        before, self.size = self.size, (free / scale, height / scale)
        self._lens.set_film_size(width / scale, height / scale)
        self._lens.set_film_offset(width / scale / 2, height / scale / 2)
        return before != self.size

    def label(
        self,
        parent: NodePath,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: Colour = WHITE,
        align: str = "left",
    ) -> TextNode:
        label = TextNode("label")
        label.font, label.align, label.text_color, label.text = (
            self.font,
            _ALIGNS[align],
            colour,
            printable(text),
        )
        label.set_shadow(0.05, 0.05)
        label.set_shadow_color(0, 0, 0, 0.55)
        node = parent.attach_new_node(label)
        node.set_pos(x, y, 0)
        node.set_scale(size)
        return label

    def caption(self, *arguments: Any) -> TextNode:
        """A label on a dark card, which can be read over any scene."""
        label = self.label(*arguments)
        label.set_card_as_margin(0.4, 0.4, 0.15, 0.1)
        label.set_card_color(*INK)
        return label

    def destroy(self) -> None:
        self._window.remove_display_region(self._region)


def panel(
    parent: NodePath, x: float, y: float, width: float, height: float, colour: Colour, corner: float = 5
) -> NodePath:
    """A rectangle with round corners. Its node's zero is at its bottom left."""
    angles = np.linspace(0, np.pi / 2, 5) + np.arange(4)[:, None] * np.pi / 2
    centres = corner + np.array([(1, 1), (0, 1), (0, 0), (1, 0)]) * (width - 2 * corner, height - 2 * corner)
    outline = centres[:, None] + corner * np.stack([np.cos(angles), np.sin(angles)], axis=2)
    node = polygon(parent, outline.reshape(-1, 2), colour)
    node.set_pos(x, y, 0)
    return node


def polygon(parent: NodePath, outline: Floats, colour: Colour) -> NodePath:
    """A convex polygon."""
    fan = [corner for step in range(1, len(outline) - 1) for corner in (0, step, step + 1)]
    node = triangles(parent, outline[fan], 1.0)
    node.set_color_scale(colour)
    return node


def triangles(parent: NodePath, corners: Floats, colours: Any) -> NodePath:
    vertices = np.zeros(len(corners), COLOURED)
    vertices["vertex"][:, :2], vertices["color"] = corners, colours
    shape = Shape(parent, "flat", COLOURED)
    shape.set_vertices(vertices)
    return shape.node


class Bar:
    """A meter with its name at the left and its reading at the right."""

    def __init__(self, screen: Screen, parent: NodePath, name: str, x: float, y: float, width: float) -> None:
        panel(parent, x, y, width, 22, (0.2, 0.24, 0.32, 0.9))
        self._fill = panel(parent, x + 3, y + 3, width - 6, 16, WHITE, 2)
        screen.label(parent, name, x + 9, y + 6.5, 13)
        self._reading = screen.label(parent, "", x + width - 9, y + 6.5, 13, align="right")
        self._shown: tuple | None = None

    def show(self, share: float, reading: str, colour: Colour) -> None:
        if self._shown != (share, reading, colour):
            self._shown = share, reading, colour
            self._fill.set_sx(max(share, 1e-4))
            self._fill.set_color_scale(colour)
            self._reading.text = reading
