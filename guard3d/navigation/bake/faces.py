"""The faces that a tile is baked from, in the units of its grid."""

from guard3d.arrays import Array, Indices, Int8, IntRows, Points, Record, Vector
from guard3d.geometry.vectors import corners_of
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.grid import Grid
from guard3d.navigation.bake.quads import quad_of
from guard3d.navigation.bake.source import DOWN, UP, UPRIGHT, Summary, normal_of
from guard3d.navigation.polygons import NONE

_INSET = 1e-3  # cells; an upright face on a line of the grid belongs to the side that its solid is on
LOW_FACE = 0.2  # metres; a face of no more height than this is taken to have all of it everywhere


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
    has_limits: bool  # its limits have been found, though another face may since have taken their row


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
    """Fill in the faces that some triangles make, and count them.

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
        x, y, z = normal_of(a, b, c)
        slope = 0.0 if summary.facing == UPRIGHT else -cell / y
        inward = _INSET / (abs(x) + abs(z)) if summary.facing == UPRIGHT else 0.0
        west, north = left + x * inward, near + z * inward
        face.ax, face.ay, face.az = a[0] * scale - west, a[1], a[2] * scale - north
        face.bx, face.by, face.bz = b[0] * scale - west, b[1], b[2] * scale - north
        face.cx, face.cy, face.cz = c[0] * scale - west, c[1], c[2] * scale - north
        face.dx, face.dy, face.dz = d[0] * scale - west, d[1], d[2] * scale - north
        face.low, face.high = min(a[1], b[1], c[1], d[1]), max(high, d[1])
        face.slope_x, face.slope_z, face.solid_base = x * slope, z * slope, summary.solid_base
        face.facing, face.is_gentle, face.is_quad = summary.facing, summary.is_gentle, is_quad
        face.footing, face.is_obstacle, face.has_limits = NONE, is_obstacle, False
        face.is_wall = (not summary.is_gentle) & (face.high - face.low > LOW_FACE)
    return count


@helper
def _are_alike(one: Summary, other: Summary) -> bool:
    return (
        (one.facing == other.facing)
        & (one.is_gentle == other.is_gentle)
        & (one.solid_base == other.solid_base)
    )


@helper
def plan_bounds(face: Face) -> tuple[float, float, float, float]:
    """West, east, north and south."""
    west, east = min(face.ax, face.bx, face.cx, face.dx), max(face.ax, face.bx, face.cx, face.dx)
    return west, east, min(face.az, face.bz, face.cz, face.dz), max(face.az, face.bz, face.cz, face.dz)


@inlined_helper
def half_of(face: Face, half: int) -> tuple[Vector, Vector, Vector]:
    """The corners of its first triangle, or of a quad's second."""
    a, b, c = (face.ax, face.ay, face.az), (face.bx, face.by, face.bz), (face.cx, face.cy, face.cz)
    return (a, c, (face.dx, face.dy, face.dz)) if half else (a, b, c)


@helper
def height_at(face: Face, x: float, z: float) -> float:
    """The height of the plane of a face that is not upright."""
    return face.ay + face.slope_x * (x - face.ax) + face.slope_z * (z - face.az)
