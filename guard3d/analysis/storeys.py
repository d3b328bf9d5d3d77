"""Cutting a level into floors that can each be drawn as a plan."""

import numpy as np

from guard3d.arrays import Floats, Points
from guard3d.geometry.mesh import TriangleMesh

MAX_STOREYS = 32
LEAST_SAMPLES = 12  # at one height, for it to be a floor and not a stair
_UPRIGHT = 0.5  # the most that a wall's unit normal may point up or down


def storey_heights(points: Points, spacing: float, headroom: float) -> Floats:
    """The commonest floor heights that lie `headroom` apart, rising. One, if no floor is above another."""
    heights, counts = np.unique(points[:, 1].round(1), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")
    storeys = [heights[commonest[0]]]
    columns = np.floor(points[:, ::2] / spacing)
    stacked = np.lexsort((points[:, 1], *columns.T))
    same_column = (np.diff(columns[stacked], axis=0) == 0).all(axis=1)
    if (same_column & (np.diff(points[stacked, 1]) >= headroom)).any():
        for height in heights[commonest[counts[commonest] >= LEAST_SAMPLES]]:
            if len(storeys) < MAX_STOREYS and np.abs(np.subtract(storeys, height)).min() >= headroom:
                storeys.append(height)
    return np.sort(storeys) + 0.0


def storey_of(points: Points, storeys: Floats) -> np.ndarray:
    """For each of (..., 3) points, the storey nearest in height."""
    return np.searchsorted((storeys[1:] + storeys[:-1]) / 2, points[..., 1])


def section(mesh: TriangleMesh, height: float) -> Floats:
    """Where the walls of a mesh cross a height, as (n, 2, 2) segments of x and z."""
    corners = mesh.vertices[mesh.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    starts = corners[np.abs(normals[:, 1]) < _UPRIGHT * np.linalg.norm(normals, axis=1)]
    ends = np.roll(starts, 1, axis=1)
    crosses = (starts[..., 1] < height) != (ends[..., 1] < height)  # two edges of a triangle, or none
    starts, ends = starts[crosses], ends[crosses]
    points = starts + (ends - starts) * ((height - starts[:, 1]) / (ends[:, 1] - starts[:, 1]))[:, None]
    return points[:, ::2].reshape(-1, 2, 2)
