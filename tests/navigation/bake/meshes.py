"""Ways to examine a baked mesh that share no code with the baker or with path queries."""

import numpy as np

from guard3d.geometry.mesh import TriangleMesh, join
from guard3d.navigation.bake.baker import Baker
from guard3d.navigation.polygons import NONE, floor_height
from guard3d.navigation.settings import BakeSettings


def bake(*parts, obstacles=(), zones=(), **settings):
    """The checked mesh of some boxes and triangle meshes."""
    source = join(part if isinstance(part, TriangleMesh) else part.mesh() for part in parts)
    mesh = Baker(source, BakeSettings(**settings), obstacles, zones).mesh
    assert_well_formed(mesh)
    return mesh


def owners(mesh):
    return np.repeat(np.arange(len(mesh.polygons)), mesh.polygons["edge_count"])


def ends(mesh):
    edges = mesh.edges
    return np.stack([edges["start_x"], edges["start_z"]], 1), np.stack([edges["end_x"], edges["end_z"]], 1)


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def height(mesh, polygon, x, z):
    return floor_height(mesh.polygons.view(np.recarray)[polygon], mesh.heights.view(np.recarray), x, z)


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
