"""A guard's node in the game, stood where the guard is."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from panda3d.core import Mat4, NodePath, TransformState, Vec3

from guard3d.arrays import Floats, Vector
from guard3d.engine.animation import Animator
from guard3d.engine.gimbal import Gimbal, find_head, rotate
from guard3d.engine.host import Host, placed
from guard3d.engine.model_fit import find_feet, find_forward
from guard3d.engine.node_meshes import outline
from guard3d.engine.tether import Tether
from guard3d.errors import Guard3DError
from guard3d.world.edits import AddGuard
from guard3d.world.guard import Guard

Respawn = tuple[AddGuard, Floats]  # how to add a guard again, and where it stood
_SUNK, _DROP = 0.3, 1.2  # metres: a body is on any surface this far above or below the origin of its node


class GuardNode:
    """Only its place and heading are ours. The game may go on scaling and tilting it."""

    def __init__(
        self,
        host: Host,
        node: NodePath,
        brain: Any,
        actions: Iterable[str],
        forward: Any = None,
        feet: Any = None,
        animations: Any = None,
        actor: Any = None,
        head: Any = None,
    ) -> None:
        self.node = node
        self.respawn: Respawn | None = None  # while the node is disabled
        self.tether: Tether | None = None  # while the guard is down
        self.is_put_away = False  # whether it is hidden because it is down and its node is disabled
        is_animated = animations is not None or (actor is not None and head is None)
        self.animator = Animator(node, actor, animations, brain, actions) if is_animated else None
        self._host = host
        found = find_feet(host, node, feet)
        self._feet = np.zeros(3) if found is None else found
        self._forward = find_forward(host, node, forward)
        if forward is not None and _heading(self._forward @ host.matrix(node)[:3]) is None:
            raise Guard3DError("forward points straight up or down; give the way that the model's face looks")
        self._left_at: Any = node.get_transform()  # to tell whether the game has changed it since
        self._own_heading = 0.0
        self._measure()
        self.head = None if head is None else Gimbal(host, find_head(host, node, head, actor))

    @property
    def stance(self) -> tuple[Vector, Vector]:
        """Where the node's feet are now and the way it faces, in guard3d's axes."""
        heading = math.radians(self.node.get_h(self._host.root) + self._own_heading)
        x, y, z = placed(self._feet, self._host.matrix(self.node)).tolist()
        return (x, y, z), (-math.sin(heading), 0, -math.cos(heading))

    def stand(self, x: float, y: float, z: float, heading: float) -> None:
        """Put its feet at a point in the game's axes."""
        node, root = self.node, self._host.root
        if self.tether is not None:
            self.tether = None  # it gets up, as it was before it fell
        elif node.get_transform() != self._left_at:
            self._measure()
        heading -= self._own_heading
        dx, dy, dz = self._lift
        if self._is_off_centre:
            cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
            (ax, ay, az), (bx, by, bz) = self._ahead, self._aside
            dx, dy, dz = dx + ax * cos + bx * sin, dy + ay * cos + by * sin, dz + az * cos + bz * sin
        pitch, roll = self._tilt
        if node.get_parent() == root:  # the usual case, and twice as fast
            node.set_pos_hpr(x + dx, y + dy, z + dz, heading, pitch, roll)
        else:
            position, turn = (x + dx, y + dy, z + dz), (heading, pitch, roll)
            node.set_pos_hpr_scale_shear(root, position, turn, self._scale, self._shear)
        self._left_at = node.get_transform()

    def lie(self, guard: Guard, x: float, y: float, z: float, heading: float) -> None:
        """While it is down, its node and its position follow one another."""
        if self.tether is None:
            is_moved = self.node.get_transform() != self._left_at
            is_tilted = not np.allclose(tuple(self.node.get_hpr(self._host.root))[1:], self._tilt, atol=1)
            if not is_moved:
                self.stand(x, y, z, heading)
            if not (is_tilted or (self.animator and self.animator.can_fall)):
                self._tip_over(guard)
            tether = self.lay_down(guard)
            if not is_moved:
                tether.tie(guard)
        assert self.tether is not None
        if self.is_put_away and self._host.holds(self.node):
            guard.hidden = self.is_put_away = False
        self.tether.pull(guard)

    def lay_down(self, guard: Guard) -> Tether:
        """Take it to be down, however its node lies."""
        self.tether = Tether(self._host, self.node, lambda: self._resting_place(guard))
        return self.tether

    def _tip_over(self, guard: Guard) -> None:
        """On to its side, which suits a dog as well as a person."""
        node, host = self.node, self._host
        points = np.vstack([outline(host, node), self._feet])
        floor = placed(self._feet, host.matrix(node))[1]
        rotate(node, host.root, Mat4.rotate_mat(90, tuple(host.axes.from_core(guard.facing))))
        lift = host.axes.from_core((0, floor - placed(points, host.matrix(node))[:, 1].min(), 0))
        node.set_pos(host.root, node.get_pos(host.root) + tuple(lift))

    def _resting_place(self, guard: Guard) -> Floats:
        origin = self._host.matrix(self.node)[3]
        top = np.add(origin, (0, _SUNK, 0))
        drop = guard.world.level.first_hit(top, np.subtract(origin, (0, _DROP, 0)))
        return origin if drop == math.inf else top - (0, drop, 0)

    def release(self) -> None:
        if self.head is not None and not self.head.node.is_empty():
            self.head.centre()
        if self.animator is not None:
            self.animator.release()

    def _measure(self) -> None:
        """How the node lies when its heading is 0."""
        axes, now = self._host.axes, self.node.get_transform(self._host.root)
        self._tilt = now.get_hpr()[1], now.get_hpr()[2]
        self._scale, self._shear = Vec3(now.get_scale()), Vec3(now.get_shear())
        unturned = TransformState.make_pos_hpr_scale_shear(0, (0, *self._tilt), self._scale, self._shear)
        matrix = axes.to_core(np.array(unturned.get_mat())[:3, :3])
        if (heading := _heading(self._forward @ matrix)) is not None:
            self._own_heading = heading
        x, y, z = (-self._feet @ matrix).tolist()
        # From its feet to its origin: the upright part, and the level part at headings 0 and 90.
        self._lift, self._ahead, self._aside = axes.from_core([(0, y, 0), (x, 0, z), (z, 0, -x)]).tolist()
        self._is_off_centre = math.hypot(x, z) > 1e-5


def headings(facings: Floats) -> Floats:
    """Panda3D's heading, in degrees, for facings in guard3d's axes. It is the same in both engines."""
    return np.degrees(np.arctan2(-facings[..., 0], -facings[..., 2]))


def _heading(direction: Floats) -> float | None:
    is_upright = math.hypot(direction[0], direction[2]) <= 1e-3 * abs(direction[1])
    return None if is_upright else float(headings(direction))
