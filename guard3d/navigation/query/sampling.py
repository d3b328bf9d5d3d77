"""The floor as triangles, and random points on it."""

import numpy as np

from guard3d.arrays import Array, Floats, Ints, Points
from guard3d.geometry.vectors import store_row
from guard3d.kernels import kernel
from guard3d.navigation.polygons import NONE, Edge
from guard3d.navigation.query.locate import nearest_in
from guard3d.navigation.surface import Surface


def edges_in_use(surface: Surface) -> Array[Edge]:
    """A copy, without the rows that changes have left unused."""
    return np.compress(surface.edges["polygon"] != NONE, surface.edges)


def floor_triangles(surface: Surface, rows: Ints | None = None) -> tuple[Floats, Ints]:
    """A fan of triangles over each polygon, (n, 3, 3), and the polygon of each. `rows` orders the edges."""
    edges = edges_in_use(surface) if rows is None else np.take(surface.edges, rows)
    owners = edges["polygon"]
    hubs = surface.edges[surface.polygons["first_edge"][owners]]
    corners = np.zeros((len(edges), 3, 3))
    for column, axis in ((0, "x"), (2, "z")):
        corners[:, :, column].T[:] = hubs[f"start_{axis}"], edges[f"end_{axis}"], edges[f"start_{axis}"]
    has_area = plan_areas(corners) > 1e-8
    corners, owners = corners[has_area], owners[has_area]
    settle(surface, np.repeat(owners, 3), corners.reshape(-1, 3))
    return corners, owners


def random_points(surface: Surface, rows: Ints, count: int, rng: np.random.Generator) -> Points:
    corners, owners = floor_triangles(surface, rows)
    areas = plan_areas(corners)
    chosen = rng.choice(len(corners), count, p=areas / areas.sum())
    low, high = np.sort(rng.random((2, count, 1)), axis=0)
    points = low * corners[chosen, 0] + (high - low) * corners[chosen, 1] + (1 - high) * corners[chosen, 2]
    settle(surface, owners[chosen], points)
    return points


@kernel
def settle(surface: Surface, polygons: Ints, points: Points) -> None:
    """Move each point to the nearest floor in its polygon."""
    for row in range(len(points)):
        store_row(points, row, nearest_in(surface, polygons[row], points[row, 0], points[row, 2]))


def plan_areas(corners: Floats) -> Floats:
    """On the ground plan."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] / 2
