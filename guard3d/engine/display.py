"""What guard3d draws in a game: cones, marks, overlays and the inspector. All of it is off at first."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from guard3d.arrays import Floats
from guard3d.draw.axes import core_root
from guard3d.draw.cones import Cones
from guard3d.draw.marks import Marks
from guard3d.draw.overlays import Overlays
from guard3d.engine.cast import Cast
from guard3d.engine.shapes import NOT_SCENERY
from guard3d.inspector.clock import Clock

if TYPE_CHECKING:
    from guard3d.inspector.inspector import Inspector

USUAL_CONES = 32


class Display:
    def __init__(self, cast: Cast, clock: Clock) -> None:
        self._cast, self._clock = cast, clock
        self._host, self._world = cast.host, cast.world
        self._root = core_root(self._host.root, self._host.axes)
        self._root.set_tag(NOT_SCENERY, "")
        self.most_cones = 0  # that the game has asked for
        self.shows_marks = False
        self.inspector: Inspector | None = None
        self._toggle_key: str | None = None
        self._cones: Cones | None = None
        self._marks: Marks | None = None
        self._overlays: Overlays | None = None

    def show_overlays(self, names: Iterable[str]) -> None:
        overlays = Overlays(self._world, self._root, names)
        if self._overlays is not None:
            self._overlays.destroy()
        self._overlays = overlays

    def show_inspector(self, toggle_key: str | None) -> "Inspector":
        from guard3d.inspector.inspector import Inspector  # ImGui is slow to load

        if self.inspector is None or toggle_key not in (None, self._toggle_key):
            self._close_inspector()
            base, apply, self._toggle_key = self._host.base, self._cast.apply, toggle_key
            self.inspector = Inspector(
                base, self._world, self._root, self._clock, apply, toggle_key=toggle_key
            )
        self.inspector.visible = True
        return self.inspector

    def _close_inspector(self) -> None:
        if self.inspector is not None:
            self.inspector.destroy()

    def update(self, positions: Floats, facings: Floats) -> None:
        """Draw guards at these poses. The inspector goes last, since it may add and remove them."""
        self._root.show()
        is_inspecting = self.inspector is not None and self.inspector.visible
        near = self._point_of_interest(is_inspecting)
        self._update_cones(self.most_cones or USUAL_CONES * is_inspecting, positions, facings, near)
        self._update_marks(self.shows_marks or is_inspecting, positions, near)
        if self._overlays is not None:
            self._overlays.update()
        if self.inspector is not None:
            self.inspector.update()

    def wait(self) -> None:
        """In place of `update`, while there is no level to draw on."""
        self._root.hide()
        if self.inspector is not None:
            self.inspector.update()

    def destroy(self) -> None:
        self._close_inspector()
        self._root.remove_node()

    def _point_of_interest(self, is_inspecting: bool) -> Floats:
        if is_inspecting and self.inspector and (selected := self.inspector.selected):
            return selected.position
        if self._world.targets:
            return self._world.targets[0].position
        return self._host.matrix(self._host.eyes[-1])[3]

    def _update_cones(self, most: int, positions: Floats, facings: Floats, near: Floats) -> None:
        if most:
            self._cones = self._cones or Cones(self._world, self._root)
            self._cones.most = most
            self._cones.node.show()
            self._cones.update(positions, facings, near)
        elif self._cones is not None:
            self._cones.node.hide()

    def _update_marks(self, shown: bool, positions: Floats, near: Floats) -> None:
        if shown:
            self._marks = self._marks or Marks(self._world, self._root, self._host.eyes[-1])
            self._marks.update(positions, near)
        elif self._marks is not None:
            self._marks.destroy()
            self._marks = None
