"""Which triangles enclose solid matter.

A solid is a connected surface that faces outward and is closed, or open only along its flat bottom. A point
is inside one when more of the solid faces above it look up than down. Other surfaces say nothing of the
space below them, except that a ceiling within a solid makes a room in it.
"""

import math

import numpy as np

from guard3d.arrays import Array, Bools, Float3, Floats, Int32, IntRows, Ints, Points, Record, UInt32
from guard3d.geometry.bits import uint32
from guard3d.geometry.vectors import corners_of
from guard3d.kernels import kernel
from guard3d.navigation.bake.grid import SCATTER
from guard3d.navigation.bake.source import DOWN, UP, Source, Summary
from guard3d.navigation.polygons import NONE

_WELD = 1e-4  # metres; files repeat a corner for each face, sometimes with rounding


class _MeshEdge(Record):
    """Where the sides of triangles meet."""

    low: UInt32  # its two vertices
    high: UInt32
    triangle: UInt32  # the first with a side on it
    next: Int32  # in its bucket of the hash table
    uses: Int32
    balance: Int32  # 0 if it is closed: sides run along it as often one way as the other


class _MeshSurface(Record):
    low: Float3
    high: Float3
    rim_top: float  # the highest point of its open edges
    volume: float  # signed, down to its lowest point, so that a missing bottom changes nothing
    plan_area: float
    net_area: float  # of what faces up, less what faces down
    is_marked: bool  # it has given a base to a triangle that had none


def mark_solids(source: Source, headroom: float, tolerance: float) -> None:
    """Set the `solid_base` of each triangle that bounds a solid."""
    kept, triangles = weld(source.vertices, source.triangles)
    surface, edge_of = np.zeros(len(triangles), np.int32), np.zeros(triangles.shape, np.int32)
    edges = find_edges(triangles, surface, edge_of)
    is_left = np.ones(len(triangles), bool)
    roomy: list[Points] = []  # the corners of the solids that could hold a room
    # A solid that shares an edge with an open surface shows only once such junctions are cut.
    for cut_junctions in (False, True):
        surfaces = find_surfaces(source.vertices, triangles, edges, edge_of, cut_junctions, surface)
        low, high = surfaces["low"], surfaces["high"]
        is_closed = surfaces["rim_top"] <= low[:, 1] + tolerance
        is_solid = is_closed & (surfaces["volume"] > tolerance * surfaces["plan_area"])
        _set_bases(
            source.summaries, kept, surface, np.where(is_solid, low[:, 1], np.inf), UP, is_left, surfaces
        )
        is_roomy = surfaces["is_marked"] & (high - low >= headroom).all(axis=1)
        roomy.append(np.hstack([low[is_roomy] - tolerance, high[is_roomy] + tolerance]))
        if cut_junctions or not is_left.any() or not is_left[edges["triangle"][edges["uses"] > 2]].any():
            break

    if is_left.any() and len(solids := np.vstack(roomy)):
        bases = _enclosing_bases(surfaces, solids) + tolerance
        _set_bases(source.summaries, kept, surface, bases, DOWN, is_left, surfaces)


def _enclosing_bases(surfaces: Array[_MeshSurface], solids: Points) -> Floats:
    """For each surface, the lowest bottom of the solids' boxes that hold it; infinite if none does."""
    bases, order = np.full(len(surfaces), np.inf), np.argsort(surfaces["low"][:, 0], kind="stable")
    wests = surfaces["low"][order, 0]
    firsts, ends = wests.searchsorted((solids[:, 0], solids[:, 3]))
    _enclose(surfaces, order, solids, firsts, ends, bases)
    return bases


def weld(vertices: Points, triangles: IntRows) -> tuple[Ints, IntRows]:
    """The triangles with three distinct corners, and those corners, each as the first vertex at its place."""
    kept, welded = np.empty(len(triangles), np.int32), np.empty_like(triangles)
    keys, firsts = np.empty(len(vertices), np.int64), np.empty(len(vertices), np.int32)
    count = _weld_corners(vertices, triangles, _hash_table(2 * len(vertices)), keys, firsts, kept, welded)
    return kept[:count], welded[:count]


def find_edges(triangles: IntRows, groups: Ints, edge_of: IntRows) -> Array[_MeshEdge]:
    """Fill in the edge of each side, except where it is NONE. Triangles in different groups share none."""
    edges = np.empty(triangles.size, _MeshEdge.dtype)
    return edges[: _gather_sides(triangles, groups, _hash_table(2 * len(triangles)), edge_of, edges)]


def find_surfaces(
    vertices: Points,
    triangles: IntRows,
    edges: Array[_MeshEdge],
    edge_of: IntRows,
    cut_junctions: bool,
    surface: Ints,
) -> Array[_MeshSurface]:
    """Fill in the surface that each triangle is in, and measure those. Three sides make a junction."""
    surfaces = np.zeros(_label_surfaces(edges, edge_of, cut_junctions, surface), _MeshSurface.dtype)
    surfaces["low"], surfaces["high"], surfaces["rim_top"] = np.inf, -np.inf, -np.inf
    cut = edges[:0]
    if cut_junctions:
        is_junction = edges["uses"] > 2
        cut = find_edges(triangles, surface, np.where(is_junction, 0, NONE).astype(np.int32).take(edge_of))
        edges["balance"] *= ~is_junction  # each surface now has its own edge there, open or closed
    _measure(vertices, triangles, surface, (edges, cut), surfaces)
    return surfaces


def _hash_table(least_size: int) -> Ints:
    return np.full(1 << least_size.bit_length(), NONE, np.int32)


@kernel
def _enclose(
    surfaces: Array[_MeshSurface],
    order: Array[int],
    solids: Points,
    firsts: Array[int],
    ends: Array[int],
    bases: Floats,
) -> None:
    """Each solid looks at a run of `order`."""
    for index in range(len(solids)):
        for place in range(firsts[index], ends[index]):
            surface, overhang = surfaces[order[place]], 0.0
            for axis in range(3):
                overhang = max(
                    overhang,
                    solids[index, axis] - surface.low[axis],
                    surface.high[axis] - solids[index, 3 + axis],
                )
            if overhang == 0:
                bases[order[place]] = min(bases[order[place]], solids[index, 1])


@kernel
def _set_bases(
    summaries: Array[Summary],
    kept: Ints,
    labels: Ints,
    bases: Floats,
    facing: int,
    is_left: Bools,
    surfaces: Array[_MeshSurface],
) -> None:
    """Give its surface's base to each triangle that is left, unless it looks further up than `facing`."""
    for index in range(len(kept)):
        summary, label = summaries[uint32(kept[index])], uint32(labels[index])
        if is_left[index] and bases[label] < np.inf and summary.facing <= facing:
            summary.solid_base, is_left[index], surfaces[label].is_marked = bases[label], False, True


@kernel
def _weld_corners(
    vertices: Points,
    triangles: IntRows,
    table: Ints,
    keys: Array[int],
    firsts: Ints,
    kept: Ints,
    welded: IntRows,
) -> int:
    for index in range(len(vertices)):
        key = np.int64(0)
        for axis in range(3):  # different sums all but never collide
            key += math.floor(vertices[index, axis] * (1 / _WELD) + 0.5) * SCATTER[axis]
        keys[index] = key
    mask = uint32(len(table) - 1)
    for index in range(len(vertices)):
        slot = (keys[index] >> 32) & mask
        while table[slot] > NONE and keys[table[slot]] != keys[index]:
            slot = (slot + 1) & mask
        if table[slot] == NONE:
            table[slot] = index
        firsts[index] = table[slot]
    count = 0
    for index in range(len(triangles)):
        a, b, c = (
            firsts[uint32(triangles[index, 0])],
            firsts[uint32(triangles[index, 1])],
            firsts[uint32(triangles[index, 2])],
        )
        kept[count], welded[count, 0], welded[count, 1], welded[count, 2] = index, a, b, c
        count += a != b and b != c and c != a
    return count


@kernel
def _gather_sides(
    triangles: IntRows, groups: Ints, table: Ints, edge_of: IntRows, edges: Array[_MeshEdge]
) -> int:
    count = 0
    for triangle in range(len(triangles)):
        for corner, following in ((0, 1), (1, 2), (2, 0)):
            if edge_of[triangle, corner] == NONE:
                continue
            start, end, group = triangles[triangle, corner], triangles[triangle, following], groups[triangle]
            low, high = min(start, end), max(start, end)
            # Neighbours in a mesh get neighbouring buckets, which spares most trips to memory.
            bucket = (low + ((high - low) * SCATTER[0] + group * SCATTER[1] >> 32)) & uint32(len(table) - 1)
            index = table[bucket]
            while index > NONE:
                edge = edges[index]
                if edge.low == low and edge.high == high and groups[edge.triangle] == group:
                    break
                index = edge.next
            if index <= NONE:
                edge, index = edges[uint32(count)], count
                edge.low, edge.high, edge.triangle, edge.uses, edge.balance = low, high, triangle, 0, 0
                edge.next, table[bucket] = table[bucket], count
                count += 1
            edge_of[triangle, corner] = index
            edge = edges[uint32(index)]
            edge.uses, edge.balance = edge.uses + 1, edge.balance + (1 if start < end else -1)
    return count


@kernel
def _label_surfaces(edges: Array[_MeshEdge], edge_of: IntRows, cut_junctions: bool, labels: Ints) -> int:
    """Union-find over the triangles that share edges. Returns the number of surfaces."""
    for triangle in range(len(labels)):
        labels[triangle] = triangle
        for corner in range(3):
            edge = edges[uint32(edge_of[triangle, corner])]
            if cut_junctions and edge.uses > 2:
                continue
            a, b = uint32(triangle), edge.triangle
            while True:
                above_a, above_b = uint32(labels[a]), uint32(labels[b])
                if above_a == above_b:
                    break
                if above_a < above_b:
                    labels[b], b = above_a, above_b
                else:
                    labels[a], a = above_b, above_a
    count = 0
    for index in range(len(labels)):
        if labels[index] == index:
            labels[index] = count
            count += 1
        else:
            labels[index] = labels[uint32(labels[index])]
    return count


@kernel
def _measure(
    vertices: Points,
    triangles: IntRows,
    labels: Ints,
    edge_lists: tuple[Array[_MeshEdge], Array[_MeshEdge]],
    surfaces: Array[_MeshSurface],
) -> None:
    for index in range(len(triangles)):
        surface = surfaces[uint32(labels[index])]
        a, b, c = corners_of(vertices, triangles, index)
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = a, b, c
        for axis in range(3):
            surface.low[axis] = min(surface.low[axis], min(a[axis], b[axis], c[axis]))
            surface.high[axis] = max(surface.high[axis], max(a[axis], b[axis], c[axis]))
        area = ((bz - az) * (cx - ax) - (bx - ax) * (cz - az)) / 2
        surface.net_area += area
        surface.plan_area += abs(area)
        surface.volume += area * (ay + by + cy) / 3
    for index in range(len(surfaces)):
        surface = surfaces[index]
        surface.volume -= surface.net_area * surface.low[1]
    for edges in edge_lists:
        for index in range(len(edges)):
            edge = edges[index]
            if edge.balance != 0:
                surface = surfaces[labels[edge.triangle]]
                surface.rim_top = max(surface.rim_top, vertices[edge.low, 1], vertices[edge.high, 1])
