"""Source triangles, measured and put in the units of the grid."""

import math
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Float32, Indices, Int8, IntRows, Ints, Points, Record, UInt16, Vector
from guard3d.geometry.bits import uint32
from guard3d.geometry.mesh import TriangleMesh
from guard3d.geometry.vectors import corners_of, subtract
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.grid import Grid
from guard3d.navigation.bake.quads import quad_of
from guard3d.navigation.polygons import NONE

UP, UPRIGHT, DOWN = 1, 0, -1
_INSET = 1e-3  # cells; an upright face on a line of the grid belongs to the side that its solid is on
_METRES = 2048  # of height that faces are sorted in; the order only saves time, so the rest wrap round
LOW_FACE = 0.2  # metres; a face of no more height than this is taken to have all of it everywhere


class Summary(Record):
    """What is kept of each triangle. Fresh memory costs more than working the rest out again."""

    solid_base: float  # the bottom of the solid that it bounds; infinite if it bounds none
    voxels: Float32  # about how many it makes; 0 if it has no area, and is ignored
    metre: UInt16  # the height of its lowest corner, to sort by
    facing: Int8
    is_gentle: bool  # no steeper than `max_slope`, whichever way it faces


class Face(Record):
    """A flat, convex quad in the tile that is being baked. A triangle repeats its third corner."""

    ax: float
    ay: float
    az: float
    bx: float
    by: float
    bz: float
    cx: float
    cy: float
    cz: float
    dx: float
    dy: float
    dz: float
    low: float
    high: float
    slope_x: float  # metres a cell; 0 for an upright face
    slope_z: float
    solid_base: float
    footing: int  # the patch and the facet that the detail mesh last listed it as
    facing: Int8
    is_gentle: bool
    is_quad: bool
    is_obstacle: bool
    is_wall: bool  # it is to be kept for snapping
    has_limits: bool  # its row of the limits has been filled in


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
        x, y, z = _normal(a, b, c)
        length = math.sqrt(x * x + y * y + z * z)
        girth = abs(b[0] - a[0]) + abs(b[2] - a[2]) + abs(c[0] - a[0]) + abs(c[2] - a[2])
        summary.voxels = 1 + (abs(y) / grid.cell_size + girth) / grid.cell_size / 2 if length > 1e-14 else 0
        summary.solid_base, summary.metre = (
            np.inf,
            (math.floor(min(a[1], b[1], c[1])) + _METRES // 2) % _METRES,
        )
        summary.facing = UP * (y > 1e-5 * length) + DOWN * (y < -1e-5 * length)
        summary.is_gentle = abs(y) >= grid.min_normal_y * length


@kernel
def describe_faces(
    vertices: Points,
    triangles: IntRows,
    summaries: Array[Summary],
    indices: Indices,
    is_obstacle: bool,
    grid: Grid,
    lowest_floor: float,
    left: int,
    near: int,
    faces: Array[Face],
) -> int:
    """Fill in a face for each of some triangles that matters, and count them.

    (left, near) is the corner of the tile's margin.
    """
    cell, scale, count, place = grid.cell_size, 1 / grid.cell_size, 0, 0
    while place < len(indices):
        index, place = indices[place], place + 1
        summary = summaries[index]
        a, b, c = corners_of(vertices, triangles, index)
        high = max(a[1], b[1], c[1])
        # Nobody stands under the ground, or under a solid that comes within a step of it.
        if high < lowest_floor + grid.climb * ((summary.facing == DOWN) & (summary.solid_base <= high)):
            continue
        d, is_quad = c, False
        if place < len(indices) and indices[place] == index + 1 and _are_alike(summary, summaries[index + 1]):
            is_quad, quad = quad_of(vertices, triangles, index)
            rise = max(high, quad[3][1]) - min(a[1], b[1], c[1], quad[3][1])
            # Whether a high, steep slope is a wall depends on each triangle's own shape.
            is_quad &= summary.is_gentle | (summary.facing != UP) | (rise <= grid.climb)
            if is_quad:
                (a, b, c, d), place = quad, place + 1
        face, count = faces[count], count + 1
        x, y, z = _normal(a, b, c)
        slope = 0.0 if summary.facing == UPRIGHT else -cell / y
        inward = _INSET / (abs(x) + abs(z)) if summary.facing == UPRIGHT else 0.0
        west, north = left + x * inward, near + z * inward
        face.ax, face.ay, face.az = a[0] * scale - west, a[1], a[2] * scale - north
        face.bx, face.by, face.bz = b[0] * scale - west, b[1], b[2] * scale - north
        face.cx, face.cy, face.cz = c[0] * scale - west, c[1], c[2] * scale - north
        face.dx, face.dy, face.dz = d[0] * scale - west, d[1], d[2] * scale - north
        face.low, face.high = min(a[1], b[1], c[1], d[1]), max(high, d[1])
        face.slope_x, face.slope_z, face.solid_base = x * slope, z * slope, summary.solid_base
        face.footing = NONE
        face.facing, face.is_gentle, face.is_quad = summary.facing, summary.is_gentle, is_quad
        face.is_obstacle, face.has_limits = is_obstacle, False
        face.is_wall = (not summary.is_gentle) & (face.high - face.low > LOW_FACE)
    return count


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
def _are_alike(one: Summary, other: Summary) -> bool:
    return (
        (one.facing == other.facing)
        & (one.is_gentle == other.is_gentle)
        & (one.solid_base == other.solid_base)
    )


@helper
def _normal(a: Vector, b: Vector, c: Vector) -> Vector:
    (ux, uy, uz), (vx, vy, vz) = subtract(b, a), subtract(c, a)
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@helper
def plan_bounds(face: Face) -> tuple[float, float, float, float]:
    """West, east, north and south."""
    x, z = (face.ax, face.bx, face.cx, face.dx), (face.az, face.bz, face.cz, face.dz)
    return (
        min(x[0], x[1], x[2], x[3]),
        max(x[0], x[1], x[2], x[3]),
        min(z[0], z[1], z[2], z[3]),
        max(z[0], z[1], z[2], z[3]),
    )


@inlined_helper
def half_of(face: Face, half: int) -> tuple[Vector, Vector, Vector]:
    """The corners of its first triangle, or of a quad's second."""
    a, b, c = (face.ax, face.ay, face.az), (face.bx, face.by, face.bz), (face.cx, face.cy, face.cz)
    return (a, c, (face.dx, face.dy, face.dz)) if half else (a, b, c)


@helper
def height_at(face: Face, x: float, z: float) -> float:
    """The height of the plane of a face that is not upright."""
    return face.ay + face.slope_x * (x - face.ax) + face.slope_z * (z - face.az)
