"""Faces of any number of corners, strips and fans, as triangles."""

from typing import Any, NamedTuple

import numpy as np
from mapbox_earcut import triangulate_float64

from guard3d.checks import MAX_COORDINATE
from guard3d.errors import Guard3DError
from guard3d.formats.files import Indices, Reals
from guard3d.formats.model import Surface
from guard3d.geometry.mesh import TriangleMesh, check_triangle_count

MAX_CONCAVE_CORNERS = 10_000  # ear clipping takes quadratic time

_QUAD = np.array([0, 1, 2, 0, 2, 3])


class Polygons(NamedTuple):
    """Faces, one after another."""

    points: Reals  # (v, 3)
    corners: Indices  # (c,) rows of `points`
    sizes: Indices  # how many corners each face has. One with fewer than three is a loose point or edge.
    uvs: Reals | None = None  # (c, 2)
    colours: Reals | None = None  # (c, 3)


def triangle_count(sizes: Indices) -> int:
    return int(np.maximum(sizes - 2, 0).sum())


def polygon_surfaces(polygons: Polygons, groups: Indices) -> dict[int, Surface]:
    """A surface for each number in `groups`, which has one for each face, or at most one for all."""
    triangles = triangulate(polygons)
    if not len(triangles):
        return {}
    if len(groups) < 2 or (groups == groups[0]).all():
        return {int(groups[:1].sum()): surface_of(polygons, triangles)}
    groups = np.repeat(groups, np.maximum(polygons.sizes - 2, 0))
    order = np.argsort(groups, kind="stable")
    numbers, starts = np.unique(groups[order], return_index=True)
    parts = np.split(triangles[order], starts[1:])
    return {number: surface_of(polygons, part) for number, part in zip(numbers.tolist(), parts, strict=True)}


def surface_of(polygons: Polygons, triangles: Indices) -> Surface:
    """The triangles are (t, 3) places in `polygons.corners`."""
    used, renumbered = used_vertices(polygons.corners.take(triangles), len(polygons.points))
    uvs = None if polygons.uvs is None else polygons.uvs.take(triangles, axis=0).astype(np.float32)
    colours = (
        None if polygons.colours is None else polygons.colours.take(triangles, axis=0).astype(np.float32)
    )
    return Surface(TriangleMesh(polygons.points[used], renumbered), uvs=uvs, colours=colours)


def used_vertices(triangles: Indices, count: int) -> tuple[Indices | slice, Indices]:
    """Which of `count` vertices the triangles use, and the triangles as rows of only those."""
    low, high = int(triangles.min()), int(triangles.max())
    if low < 0 or high >= count:
        raise Guard3DError(f"the file is damaged: a face uses a vertex that is out of range, of {count:,}")
    if high - low > 10 * triangles.size:
        used, renumbered = np.unique(triangles, return_inverse=True)
        return used, renumbered.reshape(-1, 3).astype(np.int32)
    triangles = np.subtract(triangles, low, dtype=np.int32, casting="unsafe")
    is_used = np.zeros(high - low + 1, bool)
    is_used[triangles] = True
    if np.count_nonzero(is_used) == len(is_used):
        return slice(low, high + 1), triangles
    return np.flatnonzero(is_used) + low, (is_used.cumsum(dtype=np.int32) - 1).take(triangles)


def fans(sizes: Indices) -> Indices:
    """The triangles of runs of corners, as (t, 3) places among all the corners."""
    counts = np.maximum(sizes - 2, 0)
    check_triangle_count(int(counts.sum()))
    starts = sizes.cumsum() - sizes
    seconds = np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(1, counts.sum() + 1)
    return np.stack([np.repeat(starts, counts), seconds, seconds + 1], axis=1)


def strips(sizes: Indices) -> Indices:
    """Like `fans`. Every other triangle of a strip is wound backward."""
    starts, seconds, thirds = fans(sizes).T
    is_backward = (thirds - starts) % 2
    return np.stack([seconds - 1, seconds + is_backward, thirds - is_backward], axis=1)


def restarted(indices: Indices, mark: int) -> tuple[Indices, Indices]:
    """The corners and sizes of strips or fans that are listed with a mark between them."""
    is_mark = indices == mark
    return indices[~is_mark], np.diff(np.flatnonzero(is_mark), prepend=-1, append=len(indices)) - 1


def triangulate(polygons: Polygons) -> Indices:
    """Like `fans`, but a concave face is not filled in. A face of n corners always gives n - 2 triangles."""
    points, corners, sizes = polygons[:3]
    smallest, largest = sizes.min(initial=4), sizes.max(initial=3)
    if smallest < 0 or sizes.sum() != len(corners):
        raise Guard3DError("the file is damaged: its faces do not have the corners that they declare")
    if smallest >= 3 == largest:
        return np.arange(len(corners)).reshape(-1, 3)
    triangles = (
        (np.arange(0, len(corners), 4)[:, None] + _QUAD).reshape(-1, 3)
        if smallest == largest == 4
        else fans(sizes)
    )
    before, after = _folds(points, corners.take(triangles))
    starts = triangles[:, 0].copy()  # the triangles of a fan share its first corner
    before = before[starts[before] == starts[after]]
    if len(before):  # a quad needs only its other diagonal, and a terrain may have many
        is_quad = np.repeat(sizes, np.maximum(sizes - 2, 0))[before] == 4
        quads = before[is_quad]
        triangles[quads[:, None] + (0, 1)] = starts[quads, None, None] + (_QUAD.reshape(2, 3) + 1) % 4
        before = before[~is_quad]
    for start in set(starts[before].tolist()):
        fan = triangles[slice(*starts.searchsorted((start, start + 1)))]
        clipped = ear_clip(points[corners[start : start + len(fan) + 2]], [len(fan) + 2])
        fan[: len(clipped)], fan[len(clipped) :] = clipped + start, start  # what is left over has no area
    return triangles


def _folds(points: Reals, triangles: Indices) -> tuple[Indices, Indices]:
    """The pairs of triangles that follow one another and face opposite ways."""
    corners = points.T.take(triangles.T, axis=1, mode="clip")  # (axis, corner, t); bad rows are refused later
    (ax, bx), (ay, by), (az, bz) = sides = corners[:, 1:] - corners[:, :1]
    normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    rows = (np.abs(normals).sum(axis=0) > 1e-10 * np.abs(sides[:, 1]).sum(axis=0) ** 2).nonzero()[0]
    normals = normals if len(rows) == len(triangles) else normals[:, rows]  # slivers face no way at all
    turns = ((normals[:, :-1] * normals[:, 1:]).sum(axis=0) < 0).nonzero()[0]
    return rows[turns], rows[turns + 1]


def ear_clip(outlines: Reals, sizes: Any) -> Indices:
    """The triangles of one face, from (c, 3) corners: its outline, and then any holes."""
    if len(outlines) > MAX_CONCAVE_CORNERS:
        raise Guard3DError(f"a concave face is over the limit of {MAX_CONCAVE_CORNERS:,} corners; split it")
    outlines = outlines - outlines[0]
    if not np.abs(outlines).max() < MAX_COORDINATE**2 or min(sizes) < 3:  # earcut is native, and trusts both
        raise Guard3DError("the file is damaged: a face has too few corners, or one that is not finite")
    areas = outlines[: sizes[0] - 1].T @ outlines[1 : sizes[0]]
    normal = (areas - areas.T)[[1, 2, 0], [2, 0, 1]]  # Newell's method
    axis = int(np.abs(normal).argmax())
    flat = outlines[:, [(axis + 1) % 3, (axis + 2) % 3]]
    triangles = triangulate_float64(np.ascontiguousarray(flat), np.cumsum(sizes, dtype=np.uint32))
    return triangles.reshape(-1, 3)[:, :: -1 if normal[axis] < 0 else 1].astype(np.int32)


def repeated(vertices: Reals, triangles: Indices) -> TriangleMesh:
    """One mesh of many copies, from the (n, v, 3) vertices of each and the triangles that they share."""
    count, size, _ = vertices.shape
    triangles = triangles + size * np.arange(count, dtype=np.int32)[:, None, None]
    return TriangleMesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))
