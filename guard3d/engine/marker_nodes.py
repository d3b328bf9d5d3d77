"""Cameras and clues that follow nodes of the game. Each is off, or hidden, while its node is disabled."""

from typing import Any

import numpy as np
from panda3d.core import NodePath, TransformState

from guard3d.arrays import Floats
from guard3d.engine.gimbal import Gimbal, aims, find_head
from guard3d.engine.handles import CameraHandle, ClueHandle
from guard3d.engine.host import Host, placed
from guard3d.engine.model_fit import find_feet, find_forward
from guard3d.engine.part_nodes import Follower
from guard3d.engine.tether import Tether
from guard3d.world.clues import Clue


class MarkerNode(Follower):
    _core: Any
    _switch: tuple[str, bool]  # the core's attribute that a disabled node sets, and to what

    def _bind(self, bindings: Any, core: Any) -> None:
        self._converter, self._core = bindings, core
        self._tether = Tether(self._host, self._node, self._place)
        self._tether.tie(core, self._place())
        self._switch_was: bool | None = None  # while the node is disabled
        self._follow(0.0)

    def _place(self) -> Floats:
        raise NotImplementedError

    def _follow(self, dt: float) -> None:
        (switch, value), core = self._switch, self._core
        if not self._host.holds(self._node):
            if self._switch_was is None:
                self._switch_was = getattr(core, switch)
            setattr(core, switch, value)
            return
        if self._switch_was is not None:
            setattr(core, switch, self._switch_was)
            self._switch_was = None
        self._tether.pull(core)

    def _restore(self, saved: tuple[Any, ...] | None) -> None:
        if saved is not None:
            self._switch_was = saved[1]
        self._tether = Tether(self._host, self._node, self._place)


class CameraNode(MarkerNode, CameraHandle):
    """Its lens is at the origin of the node that pans: its `head`, or else the whole of it."""

    _switch = "on", False

    def __init__(self, host: Host, node: NodePath, head: Any = None, forward: Any = None) -> None:
        super().__init__(host, node)
        self._gimbal = Gimbal(host, node if head is None else find_head(host, node, head))
        self._forward = find_forward(host, self._gimbal.node, forward)
        self._mount = TransformState.make_invalid()  # its parent's, when `_at_rest` was found

    def _bind(self, bindings: Any, core: Any) -> None:
        self._aimed: Any = None
        super()._bind(bindings, core)

    def _place(self) -> Floats:
        return self._host.matrix(self._node if self._gimbal.node.is_empty() else self._gimbal.node)[3]

    def _own_facing(self) -> Floats:
        facing = self._forward @ self._host.matrix(self._gimbal.node)[:3]
        return facing / (np.linalg.norm(facing) or 1)

    def _pose(self, aim: Any) -> None:
        gimbal, root = self._gimbal, self._host.root
        if aim == self._aimed or not self._host.holds(gimbal.node):
            return
        if self._tether.has_node_moved():
            self._tether.pull(self._core)
        if (mount := gimbal.node.get_parent().get_transform(root)) != self._mount:
            gimbal.centre()
            self._at_rest, self._mount = aims(self._own_facing()).tolist(), mount
        self._aimed = aim
        gimbal.turn(self._at_rest, aim)
        self._tether.take_node_as_it_is()

    def _saved(self) -> tuple[Any, ...]:
        return self._core.name, self._switch_was

    def _identity(self) -> tuple[Any, ...]:
        return "camera", self._core.name

    def _before_restore(self) -> None:
        core = self._core
        self._arguments = core.position, core.facing, core.config, core.name, core.team, core.on

    def _restore(self, saved: tuple[Any, ...] | None) -> None:
        super()._restore(saved)
        world, self._aimed = self._core.world, None
        if saved is not None:
            self._core = next((each for each in world.cameras if each.name == saved[0]), self._core)
        elif self._core.removed:
            *described, team, on = self._arguments
            self._core = world.add_camera(*described, team=team, on=on)


class ClueNode(MarkerNode, ClueHandle):
    """It lies at the foot of its node."""

    _switch = "hidden", True

    def __init__(self, host: Host, node: NodePath) -> None:
        super().__init__(host, node)
        self._foot = find_feet(host, node)

    def _place(self) -> Floats:
        matrix = self._host.matrix(self._node)
        return matrix[3] if self._foot is None else placed(self._foot, matrix)

    def _saved(self) -> tuple[Any, ...]:
        return self._core._info, self._switch_was

    def _before_restore(self) -> None:
        self._arguments = self._core.name, self._core.awareness

    def _take_on(self, cores: list[Any], saved: tuple[Any, ...]) -> tuple[Any, ...]:
        return cores[0]._info if cores else self._core._info._replace(token=0), saved[1]

    def _leave_to_load(self) -> None:
        self._before_restore()
        self._core = Clue(self._converter.world, self._core._info._replace(token=0))  # no clue has that

    def _restore(self, saved: tuple[Any, ...] | None) -> None:
        super()._restore(saved)
        world = self._converter.world
        if saved is not None:
            self._core = Clue(world, saved[0])
        elif self._core.removed and not self._node.is_empty():
            self._core = world.add_clue(self._place(), *self._arguments)
        self._converter.markers[self._core] = self
