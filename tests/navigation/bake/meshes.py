"""Ways to examine a baked mesh that share no code with the baker or with path queries."""

import numpy as np

from guard3d.arrays import Array, Array2D, Floats
from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.geometry.raycast import Raycaster
from guard3d.kernels import kernel
from guard3d.navigation.layout import Area
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE, Facet, Polygon, floor_height
from guard3d.navigation.settings import BakeSettings


def source_of(*parts):
    return join(part if isinstance(part, TriangleMesh) else part.mesh() for part in parts)


def quad(*corners):
    return TriangleMesh(np.array(corners, float), np.array([(0, 1, 2), (0, 2, 3)], np.int32))


def sheet(x, y, z):
    """A level quad that faces up."""
    return quad((x[0], y, z[0]), (x[0], y, z[1]), (x[1], y, z[1]), (x[1], y, z[0]))


def flipped(mesh):
    return TriangleMesh(mesh.vertices, np.ascontiguousarray(mesh.triangles[:, ::-1]))


def placed(points, yaw=0.0, shift=(0, 0, 0)):
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return np.asarray(points, float) @ np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)]) + shift


def moved(mesh, yaw=0.0, shift=(0, 0, 0)):
    return TriangleMesh(placed(mesh.vertices, yaw, shift), mesh.triangles)


def mesh_of(source, settings=None, obstacles=(), areas=()):
    """Area number n costs n + 2."""
    areas = [Area(area, number + 2) for number, area in enumerate(areas)]
    return NavMesh(source, settings, dict(enumerate([*obstacles, *areas]))).surface


def bake(*parts, obstacles=(), areas=(), **settings):
    """The checked mesh of some boxes and triangle meshes."""
    mesh = mesh_of(source_of(*parts), BakeSettings(**settings), obstacles, areas)
    assert_well_formed(mesh)
    return mesh


def compacted(surface):
    """A changed navmesh's surface, with no unused rows and its polygons in order of place."""
    polygons, edges = surface.polygons, surface.edges
    used = np.flatnonzero(polygons["edge_count"])
    runs = [
        np.arange(first, first + count)
        for first, count in polygons[["first_edge", "edge_count"]][used].tolist()
    ]
    places = [
        (edges[["start_x", "start_z"]][run].tolist(), polygons["high"][row])
        for row, run in zip(used, runs, strict=True)
    ]
    order = sorted(range(len(used)), key=places.__getitem__)
    rows, kept = used[order], np.concatenate([runs[place] for place in order])
    assert len(kept) == np.count_nonzero(edges["polygon"] != NONE)
    new_polygon, new_edge = np.full(len(polygons) + 1, NONE), np.full(len(edges) + 1, NONE)
    new_polygon[rows], new_edge[kept] = range(len(rows)), range(len(kept))
    polygons, edges = polygons[rows], edges[kept]
    polygons["first_edge"] = new_edge[polygons["first_edge"]]
    for name, numbers in (("neighbour", new_polygon), ("polygon", new_polygon), ("twin", new_edge)):
        edges[name] = numbers[edges[name]]
    edges["portal"] = 0
    return surface._replace(polygons=polygons, edges=edges)


def owners(mesh):
    return mesh.edges["polygon"]


def ends(mesh):
    edges = mesh.edges
    return np.stack([edges["start_x"], edges["start_z"]], 1), np.stack([edges["end_x"], edges["end_z"]], 1)


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


@kernel
def _heights(
    polygons: Array[Polygon], facets: Array[Facet], indices: Array[int], plan: Array2D[float], heights: Floats
):
    for row in range(len(indices)):
        heights[row] = floor_height(polygons[indices[row]], facets, plan[row, 0], plan[row, 1])


def on_floor(mesh, polygons, plan):
    """Points of the ground plan, (n, 2), raised to the floor of their polygons."""
    plan, heights = np.array(plan, float, order="C"), np.empty(len(plan))
    _heights(mesh.polygons, mesh.heights, np.array(polygons, np.int64), plan, heights)
    return np.column_stack([plan[:, 0], heights, plan[:, 1]])


def height(mesh, polygon, x, z):
    return on_floor(mesh, [polygon], [(x, z)])[0, 1]


def plan_areas(mesh):
    start, end = ends(mesh)
    corner = start[mesh.polygons["first_edge"]][owners(mesh)]
    return np.bincount(owners(mesh), cross(start - corner, end - corner)) / 2


def sample(mesh, count, rng):
    """Polygons and points of the ground plan in them. Every other point is on an edge."""
    (start, end), owner = ends(mesh), owners(mesh)
    centres = np.add.reduceat(start, mesh.polygons["first_edge"]) / mesh.polygons["edge_count"][:, None]
    edge = rng.integers(len(start), size=count)
    along, inward = rng.random((2, count, 1))
    inward[::2] = 0
    rim = start[edge] + along * (end[edge] - start[edge])
    return owner[edge], rim + inward * (centres[owner[edge]] - rim)


def clearance(mesh, source, settings, count=20_000):
    """The shortest of many level rays from the floor to the source, cast above a step and a slope."""
    rng = np.random.default_rng(0)
    feet = on_floor(mesh, *sample(mesh, count, rng))
    angle, waist = rng.uniform(0, 2 * np.pi, count), feet + np.array([0, 0.7 * settings.agent_height, 0])
    outward = np.column_stack([np.cos(angle), np.zeros(count), np.sin(angle)])
    return Raycaster(source).first_hits(waist, waist + outward).min()


def foot_errors(mesh, source, settings, count=20_000):
    """How far sampled feet are above what a ray from the head hits first; inf over a gap."""
    feet = on_floor(mesh, *sample(mesh, count, np.random.default_rng(0)))
    up = np.array([0, 0.95 * settings.agent_height, 0])
    return Raycaster(source).first_hits(feet + up, feet - up) - up[1]


def assert_well_formed(mesh):
    """Polygons are closed and convex, and twins match."""
    polygons, edges, owner = mesh.polygons, mesh.edges, owners(mesh)
    assert len(owner) == len(edges)
    assert (polygons["edge_count"] >= 3).all()
    assert (polygons["first_edge"] == np.cumsum(polygons["edge_count"]) - polygons["edge_count"]).all()
    assert (polygons["low"] <= polygons["high"]).all()
    first = polygons["first_edge"][owner]
    following = first + (np.arange(len(edges)) - first + 1) % polygons["edge_count"][owner]
    start, end = ends(mesh)
    assert (end == start[following]).all()
    step = end - start
    angles = np.arctan2(cross(step, step[following]), (step * step[following]).sum(1))
    assert ((angles > -1e-7) & (angles < np.pi - 1e-7)).all()
    assert np.allclose(np.bincount(owner, angles), 2 * np.pi)
    joined = np.flatnonzero(edges["neighbour"] != NONE)
    twins = edges["twin"][joined]
    assert ((edges["twin"] == NONE) == (edges["neighbour"] == NONE)).all()
    assert (edges["twin"][twins] == joined).all()
    assert (owner[twins] == edges["neighbour"][joined]).all()
    assert (start[twins] == end[joined]).all()


def polygons_at(mesh, x, z, inset=-1e-9):
    if not len(mesh.polygons):
        return []
    start, end = ends(mesh)
    inside = cross(end - start, np.array([x, z]) - start) / np.linalg.norm(end - start, axis=1)
    return np.flatnonzero(np.minimum.reduceat(inside, mesh.polygons["first_edge"]) >= inset).tolist()


def floors_at(mesh, x, z):
    """The heights of the floors over a point of the ground plan, lowest first, to a millimetre."""
    return sorted({round(float(height(mesh, each, x, z)), 3) for each in polygons_at(mesh, x, z)})


def islands(mesh):
    """A label for each polygon, shared by those that are connected."""
    labels, joined = np.arange(len(mesh.polygons)), mesh.edges["neighbour"] != NONE
    here, there = owners(mesh)[joined], mesh.edges["neighbour"][joined]
    while (labels[here] != labels[there]).any():
        np.minimum.at(labels, here, labels[there])
        labels = labels[labels]
    return labels


def polygon_under(mesh, point):
    x, y, z = point
    (found, *_) = [each for each in polygons_at(mesh, x, z) if abs(height(mesh, each, x, z) - y) < 0.05]
    return found


def are_connected(mesh, a, b):
    labels = islands(mesh)
    return labels[polygon_under(mesh, a)] == labels[polygon_under(mesh, b)]
