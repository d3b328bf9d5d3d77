"""Which triangles enclose solid matter.

A solid is a connected surface that faces outward and is closed, or open only along its flat bottom. A point
is inside one when more of the solid faces above it look up than down. Other surfaces say nothing of the
space below them, except that a ceiling within a solid makes a room in it.
"""

import numpy as np
from numpy.typing import NDArray

from guard3d._jit import kernel
from guard3d.checks import Bools, Floats, Ints, Records
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.vectors import load_row
from guard3d.navigation.polygons import NONE

_WELD = 1e-4  # metres; files repeat a corner for each face, sometimes with rounding
# Large odd factors scatter whole numbers over all 64 bits, so that different sums all but never collide.
_SCATTER = np.array([0x5851F42D4C957F2D, 0x2545F4914F6CDD1D, 0x27BB2EE687B0B0FD])

_SURFACE = np.dtype(
    [
        ("low", "f8", 3),
        ("high", "f8", 3),
        ("rim_top", "f8"),  # the highest point of its open edges
        ("volume", "f8"),  # signed, down to its lowest point, so that a missing bottom changes nothing
        ("plan_area", "f8"),
    ]
)


def solid_bases(mesh: TriangleMesh, faces_down: Bools, headroom: float, tolerance: float) -> Floats:
    """For each triangle, the height of the bottom of the solid that it bounds; infinite if it bounds none."""
    bases = np.full(len(mesh.triangles), np.inf)
    welded = _first_equal(np.rint(mesh.vertices / _WELD).astype(np.int64) @ _SCATTER)
    triangles = welded.take(mesh.triangles)
    a, b, c = triangles.T
    rest = np.flatnonzero((a != b) & (b != c) & (c != a))
    roomy: list[tuple[Floats, Floats]] = []  # the bounds of solids that could hold a room
    # A solid that shares an edge with an open surface shows only once such junctions are cut.
    for cut_junctions in (False, True):
        if not len(rest):
            return bases
        surface, surfaces, has_junctions = _find_surfaces(
            mesh.vertices, triangles.take(rest, axis=0), cut_junctions
        )
        low, high = surfaces["low"], surfaces["high"]
        is_closed = surfaces["rim_top"] <= low[:, 1] + tolerance
        is_solid = is_closed & (surfaces["volume"] > tolerance * surfaces["plan_area"])
        is_roomy = is_solid & (high - low >= headroom).all(axis=1)
        roomy += zip(low[is_roomy] - tolerance, high[is_roomy] + tolerance, strict=True)
        bases[rest] = np.where(is_solid, low[:, 1], np.inf)[surface]
        is_left = ~is_solid[surface]
        rest, surface = rest[is_left], surface[is_left]
        if not has_junctions:
            break

    is_ceiling = faces_down[rest]
    if is_ceiling.any():
        bases[rest[is_ceiling]] = _enclosing_bases(low, high, roomy)[surface[is_ceiling]] + tolerance
    return bases


def _enclosing_bases(lows: Floats, highs: Floats, solids: list[tuple[Floats, Floats]]) -> Floats:
    """For each bounding box, the lowest bottom of the solids' boxes that hold it; infinite if none does."""
    bases, order = np.full(len(lows), np.inf), np.argsort(lows[:, 0])
    wests = lows[order, 0]
    for low, high in solids:
        near = order[slice(*wests.searchsorted((low[0], high[0])))]
        within = near[((lows[near] >= low) & (highs[near] <= high)).all(axis=1)]
        bases[within] = np.minimum(bases[within], low[1])
    return bases


def _find_surfaces(vertices: Floats, triangles: Ints, cut_junctions: bool) -> tuple[Ints, Records, bool]:
    """The surface that each triangle is in, the surfaces, and whether three triangles meet at any edge."""
    starts, ends = triangles.ravel(), triangles.take((1, 2, 0), axis=1).ravel()
    keys = np.minimum(starts, ends) * _SCATTER[0] + np.maximum(starts, ends) * _SCATTER[1]
    partners, direction = _first_equal(keys), np.sign(ends - starts)
    # An edge is closed when a surface runs along it as often one way as the other.
    is_open = (np.bincount(partners, direction) != 0).take(partners)
    is_junction = np.bincount(partners) > 2
    if cut_junctions:
        junctions = np.flatnonzero(is_junction.take(partners))
        partners[junctions] = junctions

    surface = np.arange(len(triangles), dtype=np.int32)
    surfaces = np.zeros(_label_groups(partners // 3, surface), _SURFACE)
    if cut_junctions:
        uses = _first_equal(keys[junctions] + surface[junctions // 3] * _SCATTER[2])
        is_open[junctions] = (np.bincount(uses, direction[junctions]) != 0)[uses]

    surfaces["low"], surfaces["high"], surfaces["rim_top"] = np.inf, -np.inf, -np.inf
    _measure(vertices, triangles, surface, is_open, surfaces)
    return surface, surfaces, bool(is_junction.any())


def _first_equal(keys: NDArray[np.int64]) -> Ints:
    """For each scattered key, where it first occurs. Several times quicker than the sort in `np.unique`."""
    bits = (2 * len(keys) + 1).bit_length()
    firsts = np.empty(len(keys), np.int32)
    _look_up(keys, 64 - bits, np.full(1 << bits, NONE, np.int32), firsts)
    return firsts


@kernel
def _look_up(keys: NDArray[np.int64], shift: int, table: Ints, firsts: Ints) -> None:
    for index in range(len(keys)):
        slot = (keys[index] >> shift) & (len(table) - 1)
        while table[slot] != NONE and keys[table[slot]] != keys[index]:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] == NONE:
            table[slot] = index
        firsts[index] = table[slot]


@kernel
def _label_groups(neighbours: Ints, labels: Ints) -> int:
    """Union-find over triangles' neighbours. Turns labels 0, 1, 2... into groups, and returns how many."""
    for side in range(len(neighbours)):
        a, b = side // 3, neighbours[side]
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


@kernel
def _measure(vertices: Floats, triangles: Ints, labels: Ints, is_open: Bools, surfaces: Records) -> None:
    for index in range(len(triangles)):
        surface = surfaces[labels[index]]
        for axis in range(3):
            a, b, c = (
                vertices[triangles[index, 0], axis],
                vertices[triangles[index, 1], axis],
                vertices[triangles[index, 2], axis],
            )
            surface.low[axis] = min(surface.low[axis], a, b, c)
            surface.high[axis] = max(surface.high[axis], a, b, c)
        for corner in range(3):
            if is_open[3 * index + corner]:
                start, end = triangles[index, corner], triangles[index, (corner + 1) % 3]
                surface.rim_top = max(surface.rim_top, vertices[start, 1], vertices[end, 1])
    for index in range(len(triangles)):
        surface = surfaces[labels[index]]
        ax, ay, az = load_row(vertices, triangles[index, 0])
        bx, by, bz = load_row(vertices, triangles[index, 1])
        cx, cy, cz = load_row(vertices, triangles[index, 2])
        area = ((bz - az) * (cx - ax) - (bx - ax) * (cz - az)) / 2
        surface.volume += area * ((ay + by + cy) / 3 - surface.low[1])
        surface.plan_area += abs(area)
