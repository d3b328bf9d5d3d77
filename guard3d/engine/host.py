"""The game that guards are put into, and the conversion between its axes and guard3d's."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from reprlib import repr as brief
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Floats
from guard3d.checks import MAX_COORDINATE, points_shown_as
from guard3d.draw.axes import Axes
from guard3d.engine.physics_entity import node_of
from guard3d.errors import Guard3DError
from guard3d.world.route import Waypoint

_NUMBERS: Any = float, int, np.floating, np.integer


@dataclass(frozen=True)
class Host:
    """What differs from one engine to the other."""

    base: Any  # its ShowBase
    root: NodePath  # positions are measured from this node
    axes: Axes
    vector: Callable[[float, float, float], Any]  # its type of point
    node_word: str  # as messages call a node: "an Entity"
    eyes: tuple[NodePath, ...]  # the nodes of its camera, outermost first
    screen: NodePath  # the root of its 2D interface
    seconds_passed: Callable[[], float]  # of game time, in this frame
    set_enabled: Callable[[NodePath, bool], None]  # takes a node out of the scene, or puts it back

    def to_core(self, value: Any) -> Any:
        """A point, direction or waypoint of the game's, or a list of them, in guard3d's axes.

        A node stands for its place. Anything else comes back as it is, for the core to take or refuse.
        """
        if self.is_node(value):
            value = self.as_node(value, "a node that stands for a point").get_pos(self.root)
        if isinstance(value, Waypoint):
            return _turned(value, self.axes.to_core)
        if isinstance(value, str | bytes | dict | set) or not np.iterable(value):
            return value
        items: list[Any] = list(value)
        if len(items) == 3 and all(
            isinstance(item, _NUMBERS) and abs(item) <= MAX_COORDINATE for item in items
        ):
            return tuple(self.axes.to_core(items).tolist())
        return list(map(self.to_core, items))

    def from_core(self, value: Any) -> Any:
        """A point, direction or waypoint, or an (n, 3) array of points, for the game."""
        if isinstance(value, Waypoint):
            return _turned(value, self.axes.from_core)
        if np.shape(value)[-1:] != (3,) or np.asarray(value).dtype.kind != "f":
            return value
        points = self.axes.from_core(value)
        return (
            self.vector(*points.tolist()) if points.ndim == 1 else [self.vector(*p) for p in points.tolist()]
        )

    def wording(self) -> AbstractContextManager[None]:
        """Inside this, errors name points as the game would write them."""
        return points_shown_as(self.axes.from_core)

    def matrix(self, node: NodePath) -> Floats:
        """The 4 x 3 matrix that takes rows of (x, y, z, 1) from a node's own space to guard3d's."""
        return self.axes.to_core(np.array(node.get_mat(self.root))[:, :3])

    def holds(self, node: NodePath) -> bool:
        """Whether a node is in the scene now: not destroyed, detached or disabled."""
        return not node.is_empty() and self.root.is_ancestor_of(node) and not node.is_stashed()

    def is_node(self, value: Any) -> bool:
        return isinstance(node_of(value), NodePath)

    def as_node(self, node: Any, name: str, may_be_loose: bool = False) -> NodePath:
        if not isinstance(node := node_of(node), NodePath):
            raise Guard3DError(f"{name} must be {self.node_word}, not {brief(node)}")
        if node.is_empty():
            raise Guard3DError(f"{name} has been destroyed")
        if not self.root.is_ancestor_of(node) and (node.has_parent() or not may_be_loose):
            raise Guard3DError(f"{name} is not in the scene; put it under {self.root.name!r}")
        return node

    def as_nodes(self, nodes: Any, name: str) -> list[NodePath]:
        """One node, or the nodes in lists however deep, less any that belong to the 2D interface."""
        if (
            isinstance(nodes := node_of(nodes), NodePath)
            and not nodes.is_empty()
            and self.screen.is_ancestor_of(nodes)
        ):
            return []
        if isinstance(nodes, NodePath | str | bytes | dict) or not np.iterable(nodes):
            return [self.as_node(nodes, name)]
        items: Any = nodes
        if nodes is getattr(self.root, "entities", None):  # Ursina's list keeps the destroyed for a frame
            items = [each for each in items if not (self.is_node(each) and node_of(each).is_empty())]
        return [
            node for number, item in enumerate(items) for node in self.as_nodes(item, f"{name}[{number}]")
        ]


def placed(points: Floats, matrix: Floats) -> Floats:
    """Points taken through a matrix from `Host.matrix`."""
    return points @ matrix[:3] + matrix[3]


def _turned(waypoint: Waypoint, convert: Callable[[Any], Any]) -> Waypoint:
    facing = None if waypoint.facing is None else convert(waypoint.facing)
    return replace(waypoint, position=convert(waypoint.position), facing=facing)
