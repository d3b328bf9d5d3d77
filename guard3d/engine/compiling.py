"""The first run compiles guard3d's kernels, which stops the game for some seconds. This says so."""

from typing import Any

from panda3d.core import NodePath, TextNode, Vec3

from guard3d.kernels import load_kernels


def load_kernels_with_notice(base: Any) -> None:
    """Have the kernels ready. While any has to be compiled, the window shows how far that has got."""
    text = TextNode("guard3d is compiling")
    text.align = TextNode.A_center
    text.set_card_color(0, 0, 0, 0.8)
    text.set_card_as_margin(1, 1, 1, 1)
    notice = NodePath(text)
    notice.set_scale(Vec3(0.07))

    def show(share: float) -> None:
        text.text = f"guard3d is compiling its kernels: {share:.0%}\nOnly the first run needs to."
        notice.reparent_to(base.aspect2d)
        base.graphics_engine.render_frame()

    try:
        load_kernels(None if base.win is None else show)
    finally:
        if notice.has_parent():
            notice.detach_node()
            for _ in range(2):  # drawing ticks the clock, so the game's physics never gets the wait as a step
                base.graphics_engine.render_frame()
