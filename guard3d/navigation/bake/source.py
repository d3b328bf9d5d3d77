"""A mesh to be baked, and what is kept of each of its triangles."""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Float32, Indices, Int8, IntRows, Ints, Points, Record, UInt16, Vector
from guard3d.geometry.bits import uint32
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.vectors import corners_of, cross, subtract
from guard3d.kernels import helper, kernel
from guard3d.navigation.bake.grid import Grid

UP, UPRIGHT, DOWN = 1, 0, -1
_METRES = 2048  # of height that faces are sorted in; the order only saves time, so the rest wrap round


class Summary(Record):
    """What is kept of each triangle. Fresh memory costs more than working the rest out again."""

    solid_base: float  # the bottom of the solid that it bounds; infinite if it bounds none
    voxels: Float32  # about how many it makes; 0 if it has no area, and is ignored
    metre: UInt16  # the height of its lowest corner, to sort by
    facing: Int8
    is_gentle: bool  # no steeper than `max_slope`, whichever way it faces


class Source(NamedTuple):
    """The triangles of a mesh or of an obstacle."""

    vertices: Points
    triangles: IntRows
    summaries: Array[Summary]


def summarise(mesh: TriangleMesh, grid: Grid) -> Source:
    """Each triangle starts as bounding no solid. The mesh is kept, and must not change."""
    source = Source(
        np.require(mesh.vertices, np.float64, ("C", "W")),
        np.require(mesh.triangles, np.int32, ("C", "W")),
        np.empty(len(mesh.triangles), Summary.dtype),
    )
    _summarise(*source, grid)
    return source


@kernel
def _summarise(vertices: Points, triangles: IntRows, summaries: Array[Summary], grid: Grid) -> None:
    for index in range(len(triangles)):
        summary = summaries[index]
        a, b, c = corners_of(vertices, triangles, index)
        x, y, z = normal_of(a, b, c)
        length = math.sqrt(x * x + y * y + z * z)
        girth = abs(b[0] - a[0]) + abs(b[2] - a[2]) + abs(c[0] - a[0]) + abs(c[2] - a[2])
        summary.voxels = 1 + (abs(y) / grid.cell_size + girth) / grid.cell_size / 2 if length > 1e-14 else 0
        summary.metre = (math.floor(min(a[1], b[1], c[1])) + _METRES // 2) % _METRES
        summary.solid_base = np.inf
        summary.facing = UP * (y > 1e-5 * length) + DOWN * (y < -1e-5 * length)
        summary.is_gentle = abs(y) >= grid.min_normal_y * length


@kernel
def sort_by_height(summaries: Array[Summary], indices: Indices, places: Ints, order: Indices) -> None:
    """A counting sort, by the metre that each triangle starts in. `places` is working space."""
    for metre in range(_METRES + 1):
        places[metre] = 0
    for index in indices:
        places[summaries[index].metre + 1] += 1
    total = 0
    for metre in range(_METRES):
        total += places[metre]
        places[metre] = total
    for index in indices:
        metre = summaries[index].metre
        order[uint32(places[metre])], places[metre] = index, places[metre] + 1


@helper
def normal_of(a: Vector, b: Vector, c: Vector) -> Vector:
    """Its length is twice the triangle's area."""
    return cross(subtract(b, a), subtract(c, a))
