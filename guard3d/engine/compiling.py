"""The first run compiles guard3d's kernels, which stops the game for some seconds. This says so."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event
from panda3d.core import NodePath, TextNode, Vec3

from guard3d.progress import compile_progress


class _Notice(event.Listener):
    def __init__(self, base: Any) -> None:
        self._base = base
        self.node: NodePath | None = None

    def on_start(self, _compiling: Any) -> None:
        if self.node is not None or self._base.win is None:
            return
        text = TextNode("guard3d is compiling")
        text.text = "guard3d is compiling its kernels.\nOnly the first run needs to."
        text.align = TextNode.A_center
        text.set_card_color(0, 0, 0, 0.8)
        text.set_card_as_margin(1, 1, 1, 1)
        self.node = self._base.aspect2d.attach_new_node(text)
        self.node.set_scale(Vec3(0.07))
        for _ in range(2):  # a frame is shown when the next is begun
            self._base.graphics_engine.render_frame()

    def on_end(self, _compiled: Any) -> None:
        pass


@contextmanager
def telling_of_compiles(base: Any) -> Iterator[None]:
    """Show a notice in the window, and progress on stderr, if anything has to be compiled inside."""
    notice = _Notice(base)
    try:
        with event.install_listener("numba:compile", notice), compile_progress():
            yield
    finally:
        if notice.node is not None:
            notice.node.remove_node()
