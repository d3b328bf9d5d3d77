"""Which triangles enclose solid matter.

A solid is a connected surface that faces outward and is closed, or open only along its flat bottom. A point
is inside one when more of the solid faces above it look up than down. Other surfaces say nothing of the
space below them, except that a ceiling within a solid makes a room in it.
"""

from typing import NamedTuple

import numpy as np

from guard3d._jit import kernel
from guard3d.checks import Bools, Floats, Ints
from guard3d.geometry.mesh import TriangleMesh

_WELD = 1e-4  # metres; files repeat a corner for each face, sometimes with rounding


class _Surfaces(NamedTuple):
    of_triangle: Ints
    low: Floats  # (surfaces, 3)
    high: Floats
    is_solid: Bools


def solid_bases(mesh: TriangleMesh, faces_down: Bools, headroom: float, tolerance: float) -> Floats:
    """For each triangle, the height of the bottom of the solid that it bounds; infinite if it bounds none."""
    bases = np.full(len(mesh.triangles), np.inf)
    vertices, triangles = mesh.vertices, _weld(mesh.vertices)[mesh.triangles]
    rest = np.flatnonzero((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))
    roomy = []
    # A solid that shares an edge with an open surface shows only once such junctions are cut.
    for cut_junctions in (False, True):
        if not len(rest):
            return bases
        surfaces = _find_surfaces(vertices, triangles[rest], cut_junctions, tolerance)
        is_solid = surfaces.is_solid[surfaces.of_triangle]
        bases[rest[is_solid]] = surfaces.low[surfaces.of_triangle[is_solid], 1]
        is_roomy = surfaces.is_solid & (surfaces.high - surfaces.low >= headroom).all(axis=1)
        roomy += zip(surfaces.low[is_roomy] - tolerance, surfaces.high[is_roomy] + tolerance, strict=True)
        rest, surface = rest[~is_solid], surfaces.of_triangle[~is_solid]

    ceilings, surface = rest[faces_down[rest]], surface[faces_down[rest]]
    order = np.argsort(surfaces.low[surface, 0])
    ceilings, lows, highs = ceilings[order], surfaces.low[surface[order]], surfaces.high[surface[order]]
    for low, high in roomy if len(ceilings) else ():
        near = slice(*np.searchsorted(lows[:, 0], (low[0], high[0])))
        within = ceilings[near][((lows[near] >= low) & (highs[near] <= high)).all(axis=1)]
        bases[within] = np.minimum(bases[within], low[1] + tolerance)
    return bases


def _weld(vertices: Floats) -> Ints:
    """For each vertex, one vertex that stands for all at its place."""
    places = np.rint(vertices.T / _WELD)
    order = np.lexsort(places)
    is_first = np.diff(places[:, order], prepend=np.inf).any(axis=0)
    welded = np.empty(len(vertices), np.int32)
    welded[order] = order[is_first][np.cumsum(is_first) - 1]
    return welded


def _find_surfaces(vertices: Floats, triangles: Ints, cut_junctions: bool, tolerance: float) -> _Surfaces:
    starts, ends = triangles.ravel().astype(np.int64), np.roll(triangles, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * len(vertices) + np.maximum(starts, ends)
    order = np.argsort(keys)
    is_first = np.diff(keys[order], prepend=-1) != 0
    edge, owner, direction = np.cumsum(is_first) - 1, order // 3, np.sign(ends - starts)[order]

    joins = ~is_first[1:]
    if cut_junctions:
        joins &= (np.bincount(edge)[edge[1:]] == 2) & (direction[1:] != direction[:-1])
    surface = np.arange(len(triangles), dtype=np.int32)
    count = _label_groups(owner[:-1][joins], owner[1:][joins], surface)

    low, high = np.full((3, count), np.inf), np.full((3, count), -np.inf)
    corners = vertices.T[:, triangles.T]  # axis, corner, triangle
    for axis in range(3):
        np.minimum.at(low[axis], surface, corners[axis].min(axis=0))
        np.maximum.at(high[axis], surface, corners[axis].max(axis=0))

    # An edge is closed when its surface runs along it as often one way as the other.
    use = np.unique(edge * count + surface[owner], return_inverse=True)[1] if cut_junctions else edge
    rim = order[np.bincount(use, direction)[use] != 0]
    rim_height = np.maximum(vertices[starts[rim], 1], vertices[ends[rim], 1]) - low[1, surface[rim // 3]]
    is_open = np.bincount(surface[rim // 3], rim_height > tolerance, count) > 0

    # Measured from the bottom, so that a missing bottom face makes no difference.
    x, y, z = corners
    area = ((z[1] - z[0]) * (x[2] - x[0]) - (x[1] - x[0]) * (z[2] - z[0])) / 2
    volume = np.bincount(surface, area * (y.mean(axis=0) - low[1, surface]), count)
    is_solid = ~is_open & (volume > tolerance * np.bincount(surface, np.abs(area), count))
    return _Surfaces(surface, low.T, high.T, is_solid)


@kernel
def _label_groups(firsts: Ints, seconds: Ints, labels: Ints) -> int:
    """Union-find. `labels` comes in as 0, 1, 2... and leaves as group numbers. Returns how many there are."""
    for pair in range(len(firsts)):
        a, b = firsts[pair], seconds[pair]
        while labels[a] != labels[b]:
            if labels[a] < labels[b]:
                a, b = b, a
            parent = labels[a]
            labels[a] = labels[b]
            a = parent
    count = 0
    for index in range(len(labels)):
        if labels[index] == index:
            labels[index] = count
            count += 1
        else:
            labels[index] = labels[labels[index]]
    return count
