"""The floor as triangles, and random points on it."""

import numpy as np

from guard3d.arrays import Floats, Ints, Points
from guard3d.geometry.vectors import store_row
from guard3d.kernels import kernel
from guard3d.navigation.query.locate import nearest_in
from guard3d.navigation.surface import Surface


def owners_of_edges(surface: Surface) -> Ints:
    """The polygon that each edge belongs to."""
    return np.repeat(np.arange(len(surface.polygons), dtype=np.int32), surface.polygons["edge_count"])


def floor_triangles(surface: Surface) -> tuple[Floats, Ints]:
    """A fan of triangles over each polygon, (n, 3, 3), and the polygon of each."""
    edges, owners = surface.edges, owners_of_edges(surface)
    hubs = edges[surface.polygons["first_edge"][owners]]
    corners = np.zeros((len(edges), 3, 3))
    for column, axis in ((0, "x"), (2, "z")):
        corners[:, :, column].T[:] = hubs[f"start_{axis}"], edges[f"end_{axis}"], edges[f"start_{axis}"]
    has_area = plan_areas(corners) > 1e-8
    corners, owners = corners[has_area], owners[has_area]
    settle(surface, np.repeat(owners, 3), corners.reshape(-1, 3))
    return corners, owners


def random_points(surface: Surface, count: int, rng: np.random.Generator) -> Points:
    corners, owners = floor_triangles(surface)
    areas = plan_areas(corners)
    chosen = rng.choice(len(corners), count, p=areas / areas.sum())
    points = np.einsum("nc,nca->na", rng.dirichlet((1, 1, 1), count), corners[chosen], order="C")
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
