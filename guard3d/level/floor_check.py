"""Notices a model that was exported with another up axis or unit, before guards are set to walk on its walls.

Every measure is weighted by area, so neither fine detail nor a stray triangle sways it.
"""

import math

import numpy as np

from guard3d.checks import Floats
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from guard3d.navigation.settings import BakeSettings

_X, _Y, _Z = range(3)
_SLAB = 0.5  # metres: as thick as most floors


def check_floor(mesh: TriangleMesh, settings: BakeSettings, scale: float = 1.0, up: str = "y") -> None:
    """Raise if a whole level, read with this `scale` and `up`, has no sensible floor."""
    if problem := floor_problem(mesh, settings, scale, up):
        raise Guard3DError(problem)


def floor_problem(mesh: TriangleMesh, settings: BakeSettings, scale: float, up: str) -> str | None:
    """What is wrong with the floor and which setting to change, or None."""
    faces = _Faces(mesh)
    size = "the model is " + " x ".join(f"{round(length, 2):g}" for length in faces.size) + " m"
    other_up = f'up="{"z" if up == "y" else "y"}"'
    problems = []
    if _is_giant(faces, settings.agent_height):
        problems.append(f"is built for giants (if it is in centimetres, set scale={scale / 100:g})")
    elif faces.size.max() < settings.agent_height:
        problems.append(f"is smaller than a guard (raise scale, which is {scale:g})")
    if _lies_on_its_side(faces, settings.agent_height):
        problems.append(f"stands on its edge (set {other_up})")
    elif not (faces.normals[:, _Y] >= math.cos(math.radians(settings.max_slope)) - 1e-6).any():
        problems.append(f"has no face that points up (set {other_up}, or flip its normals)")
    if not problems:
        return None
    return f"no sensible floor: {size} and {' and '.join(problems)}; if it is right, set check_floor to false"


class _Faces:
    def __init__(self, mesh: TriangleMesh) -> None:
        stride = len(mesh.triangles) // 200_000 + 1  # a sample tells as much
        a, b, c = mesh.vertices[mesh.triangles.T]
        crossed = np.cross(b - a, c - a)
        areas = np.sqrt(np.einsum("ij,ij->i", crossed, crossed)) / 2
        is_large = areas > stride * areas.sum() / max(len(areas), 1)
        weights = np.where(is_large, areas, areas * stride * (np.arange(len(areas)) % stride == 0))
        kept = np.flatnonzero(weights)
        corners = np.array([a[kept], b[kept], c[kept]])
        self.areas, self.normals = weights[kept], crossed[kept] / (2 * areas[kept, None])
        self.lows, self.highs = corners.min(axis=0), corners.max(axis=0)
        ends = [
            (self.quantile(self.lows[:, k], 0.02), self.quantile(self.highs[:, k], 0.98)) for k in range(3)
        ]
        self.size = np.array([high - low for low, high in ends])

    def quantile(self, values: Floats, share: float, among: np.ndarray | slice = slice(None)) -> float:
        if not len(values[among]):
            return 0.0
        return float(np.quantile(values[among], share, weights=self.areas[among], method="inverted_cdf"))

    def ground(self, axis: int) -> float:
        """If this axis were up, the area of floor, with what is high enough to be a roof counted half."""
        heights = (self.lows[:, axis] + self.highs[:, axis]) / 2
        is_low = heights <= self.quantile(heights, 0.5) + _SLAB
        floors = self.areas * (self.normals[:, axis] > 0.7)
        return float(max(floors[is_low].sum(), floors.sum() / 2))


def _lies_on_its_side(faces: _Faces, agent_height: float) -> bool:
    """Far more ground faces z than y, and it is not just the wall of a tower, a corridor or a rampart."""
    x, y, z = (faces.ground(axis) for axis in (_X, _Y, _Z))
    # Walls come in opposite pairs, which cancel out. Floors often have no underside, and do not.
    unpaired = faces.areas @ faces.normals
    if unpaired[_Z] > max(3 * abs(unpaired[_X]), 3 * abs(unpaired[_Y]), y):
        return True
    width, height, depth = faces.size
    is_corridor = height < 4 * agent_height and depth > 2 * _SLAB and 4 * y > width * depth
    return z > 2.5 * y and z > 1.5 * x and not is_corridor


def _is_giant(faces: _Faces, agent_height: float) -> bool:
    """It is very wide, its walls tower over a guard, and little of it is of a guard's size."""
    spans = faces.highs - faces.lows
    is_wall = np.abs(faces.normals[:, _Y]) < 0.05
    return bool(
        faces.size.max() > 150 * agent_height
        and faces.areas[is_wall].sum() > 0.01 * faces.areas.sum()
        and faces.quantile(spans[:, _Y], 0.5, is_wall) > 10 * agent_height
        and np.quantile(spans.max(axis=1), 0.25) > 2 * agent_height
    )
