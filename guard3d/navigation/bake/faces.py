"""Source triangles, measured and put in the units of the grid."""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Float32, Int8, Int16, Int32, IntRows, Ints, Points, Record, Vector
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.vectors import load_row, subtract
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.grid import Grid
from guard3d.navigation.polygons import NONE


class Summary(Record):
    """What is kept of each triangle. Fresh memory costs more than working the rest out again."""

    solid_base: float  # the bottom of the solid that it bounds; infinite if it bounds none
    voxels: Float32  # about how many it makes; 0 if it has no area, and is ignored
    height: Int16  # of its lowest corner, in metres; 16 bits sort in linear time, and may wrap
    facing: Int8
    is_walkable: bool


UP, UPRIGHT, DOWN = 1, 0, -1


class Face(Record):
    """A triangle in the tile that is being baked. Its corners a, b and c are in order of z."""

    ax: float
    ay: float
    az: float
    bx: float
    by: float
    bz: float
    cx: float
    cy: float
    cz: float
    slope_x: float  # metres a cell; 0 for an upright face
    slope_z: float
    solid_base: float
    footing: Int32  # where `find_footings` last listed it
    facing: Int8
    is_walkable: bool


Corners = tuple[Vector, Vector, Vector]


class Source(NamedTuple):
    """The triangles of a level or of an obstacle."""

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
    _summarise(source, grid.cell_size, grid.min_normal_y)
    return source


@kernel
def _summarise(source: Source, cell: float, min_normal_y: float) -> None:
    for index in range(len(source.triangles)):
        summary = source.summaries[index]
        a, b, c = corners_of(source, index)
        x, y, z = _normal(a, b, c)
        length = math.sqrt(x * x + y * y + z * z)
        girth = abs(b[0] - a[0]) + abs(b[2] - a[2]) + abs(c[0] - a[0]) + abs(c[2] - a[2])
        summary.voxels = 1 + (abs(y) / cell + girth) / cell / 2 if length > 1e-14 else 0
        summary.solid_base, summary.height = np.inf, math.floor(min(a[1], b[1], c[1]))
        summary.facing = UP * (y > 1e-5 * length) + DOWN * (y < -1e-5 * length)
        summary.is_walkable = (y > 0) & (y >= min_normal_y * length)


@kernel
def describe_faces(source: Source, indices: Ints, cell: float, faces: Array[Face]) -> None:
    """Fill in a face for each of some triangles."""
    for place in range(len(indices)):
        _describe(source, indices[place], cell, faces[place])


@inlined_helper
def _describe(source: Source, index: int, cell: float, face: Face) -> None:
    summary = source.summaries[index]
    face.solid_base, face.facing, face.is_walkable = summary.solid_base, summary.facing, summary.is_walkable
    a, b, c = corners_of(source, index)
    x, y, z = _normal(a, b, c)
    face.slope_x, face.slope_z = (0.0, 0.0) if face.facing == UPRIGHT else (-x / y * cell, -z / y * cell)
    a, b, c = in_cells(a, b, c, cell)
    face.ax, face.ay, face.az = a
    face.bx, face.by, face.bz = b
    face.cx, face.cy, face.cz = c
    face.footing = NONE


@inlined_helper
def corners_of(source: Source, index: int) -> Corners:
    return (
        load_row(source.vertices, source.triangles[index, 0]),
        load_row(source.vertices, source.triangles[index, 1]),
        load_row(source.vertices, source.triangles[index, 2]),
    )


@inlined_helper
def in_cells(a: Vector, b: Vector, c: Vector, cell: float) -> Corners:
    """Corners in the grid's units, in order of z."""
    a, b, c = in_order(a, b, c)
    return (
        (a[0] / cell, a[1], a[2] / cell),
        (b[0] / cell, b[1], b[2] / cell),
        (c[0] / cell, c[1], c[2] / cell),
    )


@helper
def _normal(a: Vector, b: Vector, c: Vector) -> Vector:
    (ux, uy, uz), (vx, vy, vz) = subtract(b, a), subtract(c, a)
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@helper
def height_at(face: Face, x: float, z: float) -> float:
    """The height of the plane of a face that is not upright."""
    return face.ay + face.slope_x * (x - face.ax) + face.slope_z * (z - face.az)


@inlined_helper
def in_order(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector, Vector]:
    """Sort corners by their last coordinate."""
    if a[2] > b[2]:
        a, b = b, a
    if b[2] > c[2]:
        b, c = c, b
    if a[2] > b[2]:
        a, b = b, a
    return a, b, c
