"""The one frame loop: run the ticks that are due, then draw between the last two.

It is the fixed timestep with interpolation of Glenn Fiedler's "Fix Your Timestep!".
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Floats
from guard3d.checks import as_flag, as_instance, as_number
from guard3d.draw.cones import Cones
from guard3d.draw.marks import Marks
from guard3d.draw.overlays import Overlays
from guard3d.errors import Guard3DError
from guard3d.frame.frame import Frame
from guard3d.inspector.clock import Clock
from guard3d.world.changes import Apply
from guard3d.world.events import Event
from guard3d.world.timestep import LONGEST_FRAME
from guard3d.world.world import World

if TYPE_CHECKING:
    from guard3d.inspector.inspector import Inspector
    from guard3d.scene.document import SceneDocument

USUAL_CONES = 32


class FrameLoop:
    """The clock and display of `Guards`. Given a recording's moments, it is a replay. Nothing shows at first.

    `root` is from `core_root`. `step` runs one tick and returns its events; `read_frame` gives the latest.
    """

    def __init__(
        self, base: Any, root: NodePath, step: Callable[[], list[Event]], read_frame: Callable[[], Frame]
    ) -> None:
        self.root, self.clock = root, Clock()
        self.cones, self.marks, self.overlays = Cones(root), Marks(root, base.cam), Overlays(None, root, ())
        self.inspector: Inspector | None = None
        self.point_of_interest: Floats | None = None  # the guards nearest it get cones and marks
        self._base, self._step, self._read_frame = base, step, read_frame
        self._most_cones, self._shows_marks, self._is_destroyed = 0, False, False
        self._on_frame: list[Callable[[Frame, float], object]] = []
        self.jump()

    # Time

    @property
    def paused(self) -> bool:
        """Stops the guards alone. They also stop whenever the game's own time does."""
        return self.clock.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self.clock.paused = as_flag(paused, "paused")

    @property
    def time_scale(self) -> float:
        """How fast the guards' time runs against the game's."""
        return self.clock.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self.clock.time_scale = scale

    def on_frame(self, callback: Callable[[Frame, float], object]) -> None:
        """Call `callback(frame, seconds)` after each frame's ticks, before guard3d draws.

        The frame is between ticks, and `seconds` of the guards' time have passed.
        """
        if not callable(callback):
            raise Guard3DError("the callback must be a function that takes a frame and seconds")
        self._on_frame.append(callback)

    def jump(self) -> None:
        """Things have moved at a stroke, so draw them where they are now and not on their way there."""
        self._before = self._latest = self._read_frame()

    def update(self, dt: float) -> list[Event]:
        """Run one frame of `dt` seconds, and return its events."""
        self._check_alive()
        clock, tick_dt, events = self.clock, 1 / self._latest.tick_rate, []
        ticks = clock.ticks_for(dt, tick_dt)
        for ticks_left in reversed(range(ticks)):
            if not ticks_left:
                self._before = self._latest if ticks == 1 else self._read_frame()
            events += self._step()
            if self._is_destroyed:
                return events
        self._after_ticks(dt)
        self._latest = self._read_frame()
        frame = self._latest.since(self._before, clock.blend)
        for callback in self._on_frame:
            callback(frame, ticks * tick_dt if clock.paused else min(dt, LONGEST_FRAME) * clock.time_scale)
        if self._base.win is not None and not self._is_destroyed:
            self._draw(frame)
        return events

    def _after_ticks(self, dt: float) -> None:
        """For a subclass that has more to do before the frame is read."""

    # Drawing

    def show_cones(self, shown: bool = True, most: int = USUAL_CONES) -> None:
        """Paint on the floor what the guards see, for up to `most` of them: those nearest the target."""
        self._check_alive()
        self._most_cones = int(as_number(most, "most", 1)) * as_flag(shown, "shown")

    def show_marks(self, shown: bool = True) -> None:
        """Put a ? or ! over each guard that is not calm."""
        self._check_alive()
        self._shows_marks = as_flag(shown, "shown")

    def show_overlays(self, *names: str) -> None:
        """Draw these overlays and no others: "navmesh", "routes", "paths", "noises" and so on."""
        self._check_alive()
        self.overlays.show_only(names)

    def show_inspector(
        self, toggle_key: str | None = None, document: "SceneDocument | None" = None
    ) -> "Inspector | None":
        """Open the inspector, unless there is no window. It takes no key but the one given, such as "f1"."""
        from guard3d.inspector.inspector import Inspector  # ImGui is slow to load

        self._check_alive()
        as_instance("" if toggle_key is None else toggle_key, "toggle_key", str)
        if self._base.win is None:
            return None
        if self.inspector is None:
            world, apply = self._editable()
            self.inspector = Inspector(
                self._base, world, self.root, self.clock, apply, document, toggle_key=None
            )
        self.inspector.toggle_key, self.inspector.visible = toggle_key or self.inspector.toggle_key, True
        return self.inspector

    def hide_inspector(self) -> None:
        if self.inspector is not None:
            self.inspector.visible = False

    def _editable(self) -> tuple[World | Frame, Apply | None]:
        """What the inspector is opened on, and what makes its edits."""
        return self._latest, None

    def _draw(self, frame: Frame) -> None:
        inspector, near = self.inspector, self.point_of_interest
        is_inspecting = inspector is not None and inspector.visible
        if near is None:
            selected = inspector.editor.guard if inspector and is_inspecting else None
            subject = selected or next(iter(frame.targets), None)
            near = subject.position if subject else np.array(self._base.cam.get_pos(self.root))
        self.cones.update(frame, near, self._most_cones or USUAL_CONES * is_inspecting)
        self.marks.update(frame, near) if self._shows_marks or is_inspecting else self.marks.clear()
        self.overlays.update(self._latest)
        if inspector is not None:  # last, since it may change the world
            inspector.update(self._latest)

    def destroy(self) -> None:
        """Stop, and take away all that was drawn."""
        if self.inspector is not None:
            self.inspector.destroy()
        self.root.remove_node()
        self.inspector, self._is_destroyed = None, True

    def _check_alive(self) -> None:
        if self._is_destroyed:
            raise Guard3DError("these Guards have been destroyed")
