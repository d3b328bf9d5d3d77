"""Doors and crates: boxes in the level that follow nodes of the game."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from panda3d.core import NodePath, TransformState

from guard3d.arrays import Floats
from guard3d.checks import as_choice, as_number
from guard3d.engine.gimbal import rotate
from guard3d.engine.handles import ValueHandle
from guard3d.engine.host import Host, placed
from guard3d.engine.node_meshes import outline
from guard3d.engine.physics_entity import entity_of
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box
from guard3d.level.level import Level
from guard3d.level.part import PartEntry
from guard3d.level.parts import MATERIALS, Door, Obstacle

SLIDE_TIME = 0.3  # seconds for a door that has no animation of its own
_LONGEST_OPENING = 10.0  # seconds for which guards wait at a door that is still moving
REBAKE_GAP = 0.5  # seconds between rebakes of the floor round a crate that keeps moving
AT_REST = 0.1  # seconds without moving, after which it is rebaked at once
_FITS = 0.05  # metres
_JITTER = 0.01  # metres; a physics engine never leaves a box quite still


class Follower:
    """Something in the world that follows a node. `entity` and `node` are both the game's own object."""

    _core: Any = None
    remove: Callable[[], None]

    def __init__(self, host: Host, node: NodePath) -> None:
        self._host, self._node = host, node
        self.entity = self.node = entity_of(node)
        self._added_at = tuple(round(value, 3) for value in node.get_pos(host.root))

    def _bind(self, bindings: Any, core: Any) -> None:
        """Be the node of what the world has for it."""

    def _let_go(self) -> None:
        """Put the node back as it was, before it is bound afresh."""

    def _may_come_back(self) -> bool:
        """Whether it is removed only for as long as its node is disabled."""
        return False

    def _follow(self, dt: float) -> None:
        """In each frame, after its ticks."""

    def _saved(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def _identity(self) -> tuple[Any, ...]:
        """What a save knows it by. One that a patch has moved is new, and stays where the patch put it."""
        return type(self).__name__, self._added_at

    def _cores(self) -> list[Any]:
        """What the world has for it."""
        return [] if self._core.removed else [self._core]

    def _take_on(self, cores: list[Any], saved: tuple[Any, ...]) -> tuple[Any, ...]:
        """Become the node of these, from a save. Gives what `_saved` gave then, fit for `_restore` now."""
        self._core = next(iter(cores), self._core)
        return saved

    def _leave_to_load(self) -> None:
        """For one that the save lacks, before the world is loaded."""
        self._before_restore()

    def _before_restore(self) -> None:
        """For one that is newer than the snapshot: note how to be added again."""

    def _restore(self, saved: tuple[Any, ...] | None) -> None:
        """Once the world has been restored. None is for one that is newer than the snapshot."""


class PartNode(Follower):
    """What doors and crates share: a box round the node."""

    def __init__(self, host: Host, node: NodePath) -> None:
        super().__init__(host, node)
        self._own_corners = _own_corners(host, node)
        self._seen_at: TransformState | None = None
        self._was_hidden = node.is_hidden()

    def _corners(self) -> Floats:
        return placed(self._own_corners, self._host.matrix(self._node))

    def _is_there(self) -> bool:
        return self._host.holds(self._node) and (self._was_hidden or not self._node.is_hidden())

    def _has_moved(self) -> bool:
        """Since it was last asked."""
        before, self._seen_at = self._seen_at, self._node.get_transform(self._host.root)
        return before is None or before != self._seen_at


class DoorNode(PartNode, ValueHandle, wraps=Door, but=("box", "move_to", "spec", "Spec")):
    """It is closed while its node stands in the doorway, and open while that is elsewhere or disabled."""

    def __init__(
        self, host: Host, node: NodePath, on_open: Any = None, on_close: Any = None, swing: Any = None
    ) -> None:
        super().__init__(host, node)
        for name, callback in ("on_open", on_open), ("on_close", on_close):
            if callback is not None and not callable(callback):
                raise Guard3DError(f"{name} must be a function that takes no arguments")
        self._on_open: Callable[[], object] | None = on_open
        self._on_close: Callable[[], object] | None = on_close
        self._angle = None if swing is None else as_number(swing, "swing", 45, 180)
        self._measure()

    def _let_go(self) -> None:
        self._node.set_transform(self._closed_at)

    def _measure(self) -> None:
        """Take it to be closed as it stands."""
        host, node = self._host, self._node
        self._closed_corners, self._closed_at = self._corners(), node.get_transform()
        self._closed_box = box = box_round(self._closed_corners)
        width, yaw = max(box.size[0], box.size[2]), math.radians(box.yaw + 90 * (box.size[0] > box.size[2]))
        self._clearance = min(width, box.size[1]) / 2
        self._along = np.array(
            (width * math.sin(yaw), 0, width * math.cos(yaw))
        )  # from its hinge to its edge
        if self._angle and np.dot(host.matrix(node)[3] - box.centre, self._along) > width**2 / 4:
            self._along *= -1
        self._progress: float | None = None  # from 0 to 1, while we are moving it
        self._open_for = 0.0
        self._stands_open = self._known_open = False

    def _bind(self, bindings: Any, core: Any) -> None:
        if self._node.get_transform() != self._closed_at or self._core is not None:
            self._measure()
        self._converter, self._core, self._seen_at = bindings, core, None
        if core.is_open:  # from the start, so nobody sees it open
            self._follow(_LONGEST_OPENING)

    def _follow(self, dt: float) -> None:
        """If the door was opened or closed, move the node. If the node was moved, open or close the door."""
        if self._core.is_open != self._known_open:
            self._known_open, self._open_for = self._core.is_open, 0.0
            self._start_moving()
            if self._node.is_empty() or self.removed:  # a callback may have destroyed it
                return
        stood_open, was_ours = self._stands_open, self._progress is not None
        self._open_for += dt
        if was_ours:
            self._move_on(dt)
        if not self._is_there():
            self._stands_open, self._seen_at = True, None
        elif self._has_moved():
            self._stands_open = self._shift() > self._clearance
            if self._known_open and not was_ours and self._open_for < _LONGEST_OPENING:
                self._converter.world.wait_at_door(self._core, min(max(2 * dt, 0.1), 1))
        if self._progress is None and (was_ours or self._stands_open != stood_open):
            self._core.is_open = self._known_open = self._stands_open
            self._open_for = 0.0 if self._stands_open != stood_open else self._open_for

    def _shift(self) -> float:
        return float(np.linalg.norm(self._corners() - self._closed_corners, axis=1).max())

    def _start_moving(self) -> None:
        if callback := self._on_open if self._known_open else self._on_close:
            callback()
        elif self._progress is None and self._known_open != self._stands_open:
            self._progress = float(self._stands_open)
            if self._angle and self._known_open:
                self._angle = math.copysign(self._angle, self._side_of_opener())

    def _side_of_opener(self) -> float:
        """A turn with this sign swings it away from whoever is nearest."""
        world = self._converter.world
        people = np.array([*world.positions, *(target.position for target in world.targets)]).reshape(-1, 3)
        offsets = people - self._closed_box.centre
        return (
            np.cross(offsets[np.linalg.norm(offsets, axis=1).argmin()], self._along)[1] if len(people) else 1
        )

    def _move_on(self, dt: float) -> None:
        assert self._progress is not None
        host, node, duration = self._host, self._node, self._core.swing_time
        step = dt / max(duration if self._angle else min(duration, SLIDE_TIME), 1e-6)
        progress = min(max(self._progress + (step if self._known_open else -step), 0), 1)
        self._progress = None if progress == self._known_open else progress
        node.set_transform(self._closed_at)
        if not progress:
            return
        shift = tuple(host.axes.from_core(self._along * progress))
        if self._angle:
            turn = TransformState.make_hpr((self._angle * progress, 0, 0)).get_mat()
            arm = node.get_pos(host.root) - tuple(
                host.axes.from_core(self._closed_box.centre - self._along / 2)
            )
            rotate(node, host.root, turn)
            shift = turn.xform_vec(arm) - arm
        node.set_pos(host.root, node.get_pos(host.root) + shift)

    def _saved(self) -> tuple[Any, ...]:
        return self._stands_open, self._known_open, self._progress, self._angle

    def _before_restore(self) -> None:
        self._spec = self._core.spec.replace(is_open=False)

    def _leave_to_load(self) -> None:
        self._before_restore()
        self._let_go()

    def _restore(self, saved: tuple[Any, ...] | None) -> None:
        self._stands_open, self._known_open, self._progress, self._angle = saved or (
            False,
            False,
            None,
            self._angle,
        )
        self._seen_at, self._open_for = None, _LONGEST_OPENING
        if saved is None and self._core.removed:
            self._core = self._converter.world.level.add_part(self._spec)
            self._converter.markers[self._core] = self


class CrateNode(PartNode):
    """Sight follows its node in every frame. The floor round it is rebaked less often, as that is slow."""

    def __init__(self, host: Host, level: Level, node: NodePath, material: Any) -> None:
        super().__init__(host, node)
        material = as_choice(material, "material", MATERIALS)
        self._level = level
        # Foliage blocks only sight and glass only walking, so a solid crate is one of each.
        self._materials = ("foliage", "glass") if material == "solid" else (material,)
        self._parts: dict[str, Obstacle] = {}
        self._corners_now = self._corners()
        self._still_for = 0.0
        self._behind_for: float | None = None  # since the floor round it has been out of date
        self._removed = False
        self._follow(0.0)

    @property
    def removed(self) -> bool:
        return self._removed

    def remove(self) -> None:
        self._take_out()
        self._removed = True

    def _take_out(self) -> None:
        while self._parts:
            self._parts.popitem()[1].remove()

    def _follow(self, dt: float) -> None:
        if not self._is_there():
            self._take_out()
            return
        self._still_for += dt
        if self._has_moved() and np.abs((corners := self._corners()) - self._corners_now).max() > _JITTER:
            self._corners_now, self._still_for = corners, 0.0
            self._move("foliage")
            if self._behind_for is None:
                self._behind_for = 0.0
        if not self._parts:
            box = box_round(self._corners_now)
            self._parts = {m: self._level.add_box(box.low, box.high, box.yaw, m) for m in self._materials}
            self._behind_for = None
        elif self._behind_for is not None:
            self._behind_for += dt
            if self._still_for >= AT_REST or self._behind_for >= REBAKE_GAP:
                self._behind_for = None
                self._move("glass")

    def _move(self, material: str) -> None:
        if material in self._parts:
            self._parts[material].box = box_round(self._corners_now)

    def _saved(self) -> tuple[Any, ...]:
        keys = {material: part._key for material, part in self._parts.items()}
        return keys, self._corners_now, self._still_for, self._behind_for, self._removed

    def _cores(self) -> list[Any]:
        return list(self._parts.values())

    def _take_on(self, cores: list[Any], saved: tuple[Any, ...]) -> tuple[Any, ...]:
        return {part.material: part._key for part in cores}, *saved[1:]

    def _restore(self, saved: tuple[Any, ...] | None) -> None:
        keys: dict[str, int] = {}
        if saved:
            keys, self._corners_now, self._still_for, self._behind_for, self._removed = saved
        self._seen_at = None
        self._parts = {material: self._level.part(Obstacle, key) for material, key in keys.items()}


class BoxNode(PartNode, ValueHandle, wraps=Obstacle, but=("box", "move_to", "spec", "Spec")):
    """A scene's movable box and its node, each following the other. It is gone while that is disabled."""

    def _bind(self, bindings: Any, core: Any) -> None:
        self._converter, self._core, self._box = bindings, core, core.box
        self._taken_out: PartEntry | None = None
        self._has_moved()

    def _may_come_back(self) -> bool:
        return self._taken_out is not None and not self._node.is_empty()

    def _follow(self, dt: float) -> None:
        level, core = self._converter.world.level, self._core
        if not self._is_there():
            if not core.removed:
                self._taken_out = PartEntry(str(core._key), core.spec)
                core.remove()
            return
        if core.removed and self._taken_out is not None:
            level.part_entries = (*level.part_entries, self._taken_out)
        self._taken_out = None
        if core.box != self._box:
            fit_to_box(self._host, self._node, core.box)
            self._has_moved()
        elif self._has_moved() and not _are_alike(box := box_round(self._corners()), core.box, _JITTER):
            core.box = box
        self._box = core.box


def fit_to_box(host: Host, node: NodePath, box: Box) -> None:
    """Move, turn and stretch a node to fill a box, unless it does. Its longer side goes along the box's."""
    corners = _own_corners(host, node)
    if _are_alike(box_round(placed(corners, host.matrix(node))), box, _FITS):
        return
    size, own = np.array(box.size), np.abs(host.axes.to_core(np.ptp(corners, axis=0)))
    is_across = bool((size[0] - size[2]) * (own[0] - own[2]) < -1e-9)
    scale = np.divide(size[::-1] if is_across else size, own, out=np.ones(3), where=own > 0)
    node.set_hpr_scale(host.root, (box.yaw + 90 * is_across, 0, 0), tuple(np.abs(host.axes.from_core(scale))))
    shift = box.centre - placed(corners, host.matrix(node)).mean(axis=0)
    node.set_pos(host.root, node.get_pos(host.root) + tuple(host.axes.from_core(shift)))


def _are_alike(a: Box, b: Box, within: float) -> bool:
    return bool(np.linalg.norm(a.corners()[:, None] - b.corners(), axis=2).min(axis=1).max() <= within)


def _own_corners(host: Host, node: NodePath) -> Floats:
    if not len(points := outline(host, node)):
        raise Guard3DError(f"{node.name!r} has no model or collider to take its size from")
    return np.array(list(product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))


def box_round(corners: Floats) -> Box:
    """The upright box round the eight corners of any box, turned as its longest level edge is."""
    edges = corners[[1, 2, 4]] - corners[0]
    x, _, z = edges[np.hypot(edges[:, 0], edges[:, 2]).argmax()]
    yaw = math.atan2(x, z)
    cos, sin = math.cos(yaw), math.sin(yaw)
    half = np.ptp(corners @ np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)]), axis=0) / 2
    centre = corners.mean(axis=0)
    return Box(centre - half, centre + half, math.degrees(yaw))
