"""Turning a head or a camera to a gaze."""

from typing import Any

import numpy as np
from panda3d.core import Mat4, NodePath, TransformState

from guard3d.arrays import Floats
from guard3d.checks import unknown
from guard3d.engine.animation import actor_of
from guard3d.engine.host import Host
from guard3d.errors import Guard3DError

Aim = tuple[float, float]  # Panda3D's heading and pitch, in degrees. They are the same in both engines.


class Gimbal:
    """A node that turns about its origin. It keeps its shape under a parent that is stretched."""

    def __init__(self, host: Host, node: NodePath, rest: TransformState | None = None) -> None:
        self.node, self._root = node, host.root
        self.rest = self._left_at = node.get_transform() if rest is None else rest

    def centre(self) -> None:
        """Turn it back. Only its rotation is ours, so it stays where the game has put it."""
        if (now := self.node.get_transform()) != self.rest:
            if now != self._left_at:
                self.rest = self.rest.set_pos(now.get_pos())
            self.node.set_transform(self.rest)

    def turn(self, at_rest: Aim, aim: Aim) -> None:
        """From the way that it looks when centred, to another."""
        if self.node.is_empty():
            return
        self.centre()
        if abs(aim[0] - at_rest[0]) + abs(aim[1] - at_rest[1]) > 0.01:
            turn = TransformState.make_hpr((*aim, 0)).compose(
                TransformState.make_hpr((*at_rest, 0)).get_inverse()
            )
            rotate(self.node, self._root, turn.get_mat())
        self._left_at = self.node.get_transform()


def rotate(node: NodePath, root: NodePath, turn: Mat4) -> None:
    """Turn a node about its own origin, in the axes of `root`."""
    matrix = node.get_mat(root)
    turned = matrix * turn
    turned.set_row(3, matrix.get_row3(3))
    node.set_mat(root, turned)


def aims(directions: Floats) -> Floats:
    """The `Aim` of each direction in guard3d's axes."""
    x, y, z = directions.T
    return np.degrees([np.arctan2(-x, -z), np.arctan2(y, np.hypot(x, z))]).T


def find_head(host: Host, body: NodePath, head: Any, actor: Any = None) -> NodePath:
    """A node under the body, or the name of one, or that of a joint of its Actor."""
    if not isinstance(head, str):
        node = head if isinstance(head, NodePath) and not head.is_empty() else host.as_node(head, "head")
        if node == body or not body.is_ancestor_of(node):
            raise Guard3DError("head must be under the node that it belongs to")
        return node
    actor = actor_of(body, actor)
    joints = {} if actor is None else _joints(actor)
    if head in joints:
        part, parent = joints[head]
        node = actor.control_joint(None, part, head)
        if parent is not None:  # a joint's transform is from its parent, which the animation moves
            node.reparent_to(actor.expose_joint(None, part, parent))
        return node
    named = {node.name: node for node in reversed(body.find_all_matches("**/*")) if node.name}
    if head not in named:
        raise unknown("head", head, [*joints, *named][:200])
    return named[head]


def _joints(actor: Any) -> dict[str, tuple[str, str | None]]:
    """Each joint's part of the Actor, and its parent joint."""
    joints = {}
    for part in actor.get_part_names():
        waiting: list[tuple[Any, str | None]] = [(actor.get_part_bundle(part), None)]
        while waiting:
            group, parent = waiting.pop()
            if is_joint := group.is_character_joint():
                joints[group.name] = part, parent
            waiting += [(child, group.name if is_joint else parent) for child in group.children]
    return joints
