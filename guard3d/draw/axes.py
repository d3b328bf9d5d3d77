"""The one place that converts between guard3d's axes (y up, right-handed) and an engine's."""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import Mat3, Mat4, NodePath

from guard3d.arrays import Floats


class Axes:
    """An engine's axes, given by where guard3d's x, y and z point in them."""

    def __init__(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> None:
        self.matrix: Floats = np.array([x, y, z], float)
        # Whether triangles must be turned over to keep facing out.
        self.is_mirrored = bool(np.linalg.det(self.matrix) < 0)

    def from_core(self, vectors: ArrayLike) -> Floats:
        """A point or direction, or an (n, 3) array of them, in the engine's axes."""
        return np.asarray(vectors, float) @ self.matrix

    def to_core(self, vectors: ArrayLike) -> Floats:
        """A point or direction of the engine's, or an (n, 3) array of them, in guard3d's axes."""
        return np.asarray(vectors, float) @ self.matrix.T


# Each is what that engine does to a glTF file, so a level looks the same there as in its editor.
URSINA = Axes((1, 0, 0), (0, 1, 0), (0, 0, -1))
PANDA3D = Axes((1, 0, 0), (0, 0, 1), (0, -1, 0))


def core_root(parent: NodePath, axes: Axes) -> NodePath:
    """A node under which things are drawn in guard3d's axes, with counter-clockwise faces in front."""
    root = parent.attach_new_node("guard3d")
    root.set_mat(Mat4(Mat3(*axes.matrix.ravel())))
    return root
