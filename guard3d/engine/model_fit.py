"""Where a character's model has its feet and its face."""

from itertools import product
from typing import Any

import numpy as np
from panda3d.core import NodePath

from guard3d.arrays import Floats
from guard3d.checks import as_direction, as_point
from guard3d.engine.host import Host, placed
from guard3d.engine.node_meshes import outline

_LEGS = 0.25  # of a body's height; what is higher, such as a spear, does not shift its middle
_WAYS = np.array(list(product((-1, 0, 1), repeat=3)), float).T


def find_feet(host: Host, node: NodePath, given: Any = None, points: Floats | None = None) -> Floats | None:
    """The point under the middle of a body, in its node's own space. None if it has no body."""
    if given is not None:
        return np.array(as_point(given, "feet"))
    points, matrix = outline(host, node) if points is None else points, host.matrix(node)
    if not len(points) or not np.linalg.det(matrix[:3]):
        return None
    heights = placed(points, matrix)[:, 1]
    legs = points[heights <= heights.min() + _LEGS * np.ptp(heights)]
    middle = placed((legs.min(axis=0) + legs.max(axis=0)) / 2, matrix)
    middle[1] = heights.min()
    return (middle - matrix[3]) @ np.linalg.inv(matrix[:3])


def extreme_points(points: Floats) -> Floats:
    """The few points of an outline that reach farthest, which is enough to measure it however it lies."""
    return points[np.unique((points @ _WAYS).argmax(axis=0))] if len(points) else points


def find_forward(host: Host, node: NodePath, given: Any = None) -> Floats:
    """The way that a model looks, in its node's own space.

    That is the engine's own forward, but for an Actor: modelling tools make characters face the camera.
    """
    if given is not None:
        return np.array(as_direction(given, "forward"))
    forward = host.axes.from_core((0, 0, -1))
    if character := node.find("**/+Character"):
        # An Actor holds its Character directly; a model that is only loaded may have turned it on the way.
        files = [path for path in node.find_all_matches("**/+ModelRoot") if path.is_ancestor_of(character)]
        model = files[-1] if files else character.get_parent()
        return -forward @ np.array(model.get_mat(node))[:3, :3]
    return forward
