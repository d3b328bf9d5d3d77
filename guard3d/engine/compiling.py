"""The first run compiles guard3d's kernels, which stops the game for some seconds. This says so."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba.core import event
from panda3d.core import NodePath, TextNode, Vec3

from guard3d.decide.brains import STEALTH
from guard3d.geometry.shapes import Box
from guard3d.level.level import Level
from guard3d.progress import compile_progress
from guard3d.world.world import World


class _Notice(event.Listener):
    def __init__(self, base: Any) -> None:
        self._base = base
        self._node: NodePath | None = None

    def on_start(self, _compiling: Any) -> None:
        if self._node is not None or self._base.win is None:
            return
        text = TextNode("guard3d is compiling")
        text.text = "guard3d is compiling its kernels.\nOnly the first run needs to."
        text.align = TextNode.A_center
        text.set_card_color(0, 0, 0, 0.8)
        text.set_card_as_margin(1, 1, 1, 1)
        self._node = self._base.aspect2d.attach_new_node(text)
        self._node.set_scale(Vec3(0.07))
        self._draw()

    def on_end(self, _compiled: Any) -> None:
        pass

    def take_down(self) -> None:
        """Drawing also ticks the clock, so the game's physics never gets the long wait as one step."""
        if self._node is not None:
            self._node.remove_node()
            self._draw()

    def _draw(self) -> None:
        for _ in range(2):  # a frame is shown when the next is begun
            self._base.graphics_engine.render_frame()


@contextmanager
def telling_of_compiles(base: Any) -> Iterator[None]:
    """Show a notice in the window, and progress on stderr, if anything has to be compiled inside."""
    notice = _Notice(base)
    try:
        with event.install_listener("numba:compile", notice), compile_progress():
            yield
    finally:
        notice.take_down()


@cache
def warm_up() -> None:
    """Play a tiny chase, so that kernels are compiled or loaded now and not when the player is first seen."""
    level = Level.from_boxes([Box((0, -1, 0), (6, 0, 6)), Box((3, 0, 0), (3.2, 3, 4))])
    level.add_lamp((1, 2, 1))
    world = World(level, tick_rate=10)
    level.add_door((3, 0, 4), (3.2, 3, 6))
    guard = world.add_guard([(1, 0, 1), (1, 0, 5)], brain=STEALTH, notice_time=0, give_up_time=0)
    target = world.add_target((1, 0, 3))
    world.run(0.3)
    level.add_box((0.5, 0, 1), (1.5, 1, 2))
    target.position = (5, 0, 1)
    target.make_noise(10)
    world.run(0.2)
    target.hidden = True
    world.run(1)
    guard.look((5, 0, 1))
    level.first_hit((1, 1, 1), (5, 1, 1))
    level.navmesh.find_path((1, 0, 5), (5, 0, 1))
