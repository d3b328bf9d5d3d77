"""Where the items that can be picked are, kept as arrays until one of them changes."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Bools, Floats, Points
from guard3d.geometry.shapes import Box
from guard3d.inspector.editor import Editor
from guard3d.inspector.handles import box_of, main_handle
from guard3d.inspector.picking import Viewpoint, feet_under
from guard3d.level.level import Level
from guard3d.scene.items import KINDS
from guard3d.world.changes import Item
from guard3d.world.items import WORLD_ITEMS

_NEEDS_A_MODEL = ("box", "door")  # in a game of one's own, these follow its entities


def editable_kinds(editor: Editor) -> list[str]:
    if editor.document is not None:
        return list(KINDS)
    return [noun for noun in KINDS if noun in WORLD_ITEMS and noun not in _NEEDS_A_MODEL]


def pickable_kinds(editor: Editor) -> list[str]:
    return editable_kinds(editor) if editor.edits_scene else ["guard", "camera"]


class Badges(NamedTuple):
    items: list[Item]
    points: Points
    feet: Points  # the floor under each, which says what storey it is on
    tops: Floats  # the height that each reaches; a zone may take in several storeys

    def shown(self, viewpoint: Viewpoint, level: Level) -> Bools:
        return viewpoint.shows(self.feet, level, self.tops)


class Markers:
    """Solid blocks are picked by their faces, guards by their figures, and all else by a badge."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._made_for: object = None
        self._blocks: dict[Item, Box] = {}

    @property
    def badges(self) -> Badges:
        self._update()
        return self._badges

    def block_at(self, point: Floats) -> Item | None:
        """The smallest box, ramp or door with that point on or in it."""
        self._update()
        touching = [item for item, box in self._blocks.items() if box.distance_to(point) < 0.02]
        return min(touching, key=lambda item: np.prod(self._blocks[item].size), default=None)

    def _update(self) -> None:
        editor = self._editor
        level, cameras = editor.frame.level, editor.frame.cameras.table.setups
        # With no scene it is the level that says where parts are, and the game may move them.
        state = editor.edits_scene, editor.changes.version, editor.document or level.version, level, cameras
        if state == self._made_for or (self._made_for and editor.is_mid_gesture):  # what is held has handles
            return
        self._made_for, self._blocks, places, tops = state, {}, {}, []
        for kind in pickable_kinds(editor):
            for item in editor.items(kind) if kind != "guard" and KINDS[kind].has_place else ():
                values = editor.values(item) or {}
                if kind in ("box", "ramp", "door"):
                    self._blocks[item] = box_of(values)
                if kind not in ("box", "ramp"):
                    places[item] = main_handle(values).point
                    tops.append(values["high"][1] if kind in ("zone", "area") else -np.inf)
        points = np.reshape(list(places.values()), (-1, 3))
        self._badges = Badges(list(places), points, feet_under(level, points), np.array(tops))
