"""The badge over a guard's head, or a camera: its state as a sign and a word, and how aware it is."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from panda3d.core import Mat4, NodePath, TextFont, TextNode, Vec3

from guard3d.arrays import Floats
from guard3d.draw.cones import nearest
from guard3d.draw.geoms import COLOURED, Shape, paint_plainly
from guard3d.draw.palette import state_colour, state_mark
from guard3d.draw.seen_floor import drawing_origin
from guard3d.frame.frame import Frame
from guard3d.frame.table import Rows

CLEARANCE, LYING = 0.25, 0.3  # metres between a head and its badge, and the height of a guard who is down
RADIUS = 0.021  # of the window's height
SMALLEST = 0.15  # metres of radius, from close up
MOST_MARKS = 24
CROWDED = 8  # so many badges close together would hide the guards and the player
ARC_STEPS = 24
_INK = (0.05, 0.06, 0.09)


class Marks:
    """Badges that face `camera` and keep their size on screen, for the guards that are not calm."""

    def __init__(self, root: NodePath, camera: NodePath) -> None:
        self.font: TextFont | None = None
        self._camera = camera
        self.node = root.attach_new_node("marks")
        self.node.set_depth_test(False)
        self.node.set_bin("fixed", 10)
        paint_plainly(self.node)
        self._badges: list[_Badge] = []
        self._level: object = None

    def update(self, frame: Frame, near: Floats) -> None:
        """Mark the guards nearest a point."""
        if frame.level is not self._level:
            self._level, self._origin = frame.level, drawing_origin(frame.level)
            self.node.set_pos(*self._origin)
        marked = _marked(frame.guards, near) + _marked(frame.cameras, near)
        placed = list(self._placed(marked)) if marked else []
        self._badges += [_Badge(self.node, self.font) for _ in placed[len(self._badges) :]]
        for badge, (watcher, pose, gap) in zip(self._badges, placed, strict=False):
            badge.show(pose, watcher.state, round(watcher.awareness * ARC_STEPS), has_word=gap > 4)
        self.clear(keep=len(placed))

    def clear(self, keep: int = 0) -> None:
        for badge in self._badges[keep:]:
            badge.node.hide()

    def _placed(self, marked: list[tuple[Any, Floats]]) -> Iterator[tuple[Any, Mat4, float]]:
        """Each one's badge's pose, and its distance on screen from earlier ones, in radii."""
        view = self._camera.get_mat(self.node)
        eye, forward = view.get_row3(3), view.xform_vec(Vec3.forward())
        share_of_depth = RADIUS * 2 * math.tan(math.radians(self._camera.node().get_lens().get_vfov() / 2))
        taken: list[Vec3] = []
        for watcher, place in marked:
            point = Vec3(*(place - self._origin).tolist())
            depth = max(forward.dot(point - eye), 1e-3)
            radius, on_screen = max(share_of_depth * depth, SMALLEST), (point - eye) / depth
            gap = min(((on_screen - other).length() for other in taken), default=math.inf) * depth / radius
            if gap > (1.5 if len(marked) < CROWDED else 6):  # one badge stands for its neighbours
                taken.append(on_screen)
                pose = Mat4.scale_mat(radius) * view
                pose.set_row(3, point)
                yield watcher, pose, gap


def _marked(watchers: Rows[Any], near: Floats) -> list[tuple[Any, Floats]]:
    """The nearest guards, or cameras, that are not calm, each with the point that its badge stands on."""
    if not len(watchers):
        return []
    column, has_mark = watchers.column, [bool(state_mark(state)) for state in watchers.labels("state")]
    rows = np.flatnonzero((column("awareness") > 0) | np.array(has_mark)[column("state")])
    rows = rows[nearest(column("position")[rows], near, MOST_MARKS)]
    places, marked = column("position")[rows], list(map(watchers.__getitem__, rows.tolist()))
    if "height" not in watchers.kind.readings:
        return list(zip(marked, places + np.array([0, CLEARANCE, 0]), strict=True))
    is_down = column("is_down")[rows]
    places[:, 1] += CLEARANCE + np.where(is_down, LYING, column("height")[rows])
    return [
        (each, at)
        for each, at, down in zip(marked, places, is_down, strict=True)
        if not (down and each.hidden)
    ]


class _Badge:
    """A disc of radius 1 that stands on its node's zero."""

    def __init__(self, parent: NodePath, font: TextFont | None) -> None:
        self.node = parent.attach_new_node("badge")
        self._disc = Shape(self.node, "disc", COLOURED)
        self._sign, self._word = self._text(font, 1.45, 0.65), self._text(font, 0.8, 2.6)
        self._sign.set_shadow(0.03, 0)  # in its own colour, this makes it bold
        self._word.set_card_as_margin(0.25, 0.25, 0.0, -0.05)
        self._word.set_card_color(*_INK, 0.7)
        self._shown: tuple[str, int, bool] | None = None

    def _text(self, font: TextFont | None, size: float, baseline: float) -> TextNode:
        text = TextNode("text")
        text.align = TextNode.A_center
        if font is not None:
            text.font = font
        node = self.node.attach_new_node(text)
        node.set_scale(size)
        node.set_pos(Vec3.up() * baseline)
        node.set_bin("fixed", 11)
        return text

    def show(self, pose: Mat4, state: str, awareness: int, has_word: bool) -> None:
        self.node.set_mat(pose)
        self.node.show()
        if self._shown != (state, awareness, has_word):
            self._shown, colour = (state, awareness, has_word), (*state_colour(state), 1)
            bands = [_band(0, 1.12, ARC_STEPS, (*_INK, 0.82)), _band(0.86, 1.06, awareness, colour)]
            self._disc.set_vertices(np.concatenate(bands))
            self._sign.text, self._word.text = (
                state_mark(state),
                printable(state) * bool(has_word and state_mark(state)),
            )
            self._sign.text_color = self._sign.shadow_color = colour


def printable(text: str) -> str:
    """Text without the control characters that Panda3D takes for markup."""
    return "".join(filter(str.isprintable, text))


def _band(inner: float, outer: float, steps: int, colour: tuple[float, ...]) -> np.ndarray:
    """The first `steps` parts of a ring, clockwise from the top."""
    angles = (np.arange(steps)[:, None] + (0, 1, 0, 0, 1, 1)) * 2 * np.pi / ARC_STEPS
    radii = np.array([inner, inner, outer, outer, inner, outer])
    flat = np.stack([radii * np.sin(angles), 1.12 + radii * np.cos(angles)], axis=2).reshape(-1, 2)
    vertices = np.empty(len(flat), COLOURED)
    vertices["vertex"], vertices["color"] = flat @ [tuple(Vec3.right()), tuple(Vec3.up())], colour
    return vertices
