"""Conservative rasterisation: where a triangle lies within a strip or a square, from the lines of its sides.

The same few sums serve whole cells and the samples within them, and have no branch, so loops over them
become vector instructions.
"""

import numpy as np

from guard3d.arrays import Record
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.faces import UP, UPRIGHT, Face, height_at

Point = tuple[float, float]  # (u, v)
Lines = tuple[Point, Point, Point, Point]  # the offset and slope of each line of an outline

# Slopes, in climbs a cell. A gentler face spans cells that show how high it is, and samples see a steeper as
# a step.
_LIFTED_FROM, _LIFTED_TO = 0.85, 4


class Line(Record):
    """v = offset + slope * u"""

    offset: float
    slope: float


class Outline(Record):
    """A flat triangle lies above its first two lines, and below the other two."""

    bottom: Line
    other_bottom: Line
    top: Line
    other_top: Line


class Limits(Record):
    plan: Outline  # x against z
    profile: Outline  # y against x or z, whichever the face is longer in; only for a steep face
    along_x: float  # 1 if that is x, and 0 if it is z
    lift: float  # a steep slope that is higher than a step counts as a wall from its foot, by this much


@helper
def find_limits(face: Face, limits: Limits, climb: float) -> None:
    face.has_limits, limits.lift = True, 0.0
    find_outline(limits.plan, (face.az, face.ax), (face.bz, face.bx), (face.cz, face.cx))
    if face.is_gentle:  # its plane says enough
        find_outline(limits.profile, (0.0, 0.0), (0.0, 0.0), (0.0, 0.0))
        limits.along_x = 0
    else:
        wide = abs(face.bx - face.ax) + abs(face.cx - face.ax) + abs(face.cx - face.bx)
        limits.along_x = wide > abs(face.bz - face.az) + abs(face.cz - face.az) + abs(face.cz - face.bz)
        a, b, c = (face.ax, face.bx, face.cx) if limits.along_x else (face.az, face.bz, face.cz)
        find_outline(limits.profile, (a, face.ay), (b, face.by), (c, face.cy))
    if (face.facing == UP) & (not face.is_gentle) & (face.high - face.low > climb):
        # Its height along the line of steepest descent, which is twice its area over its width.
        ux, uz, vx, vz = face.bx - face.ax, face.bz - face.az, face.cx - face.ax, face.cz - face.az
        u, v = ux * face.slope_z - uz * face.slope_x, vx * face.slope_z - vz * face.slope_x
        steepness = face.slope_x**2 + face.slope_z**2
        height = abs(ux * vz - uz * vx) * steepness / (max(u, v, 0.0) - min(u, v, 0.0))
        limits.lift = (
            height if (height > climb) & (_LIFTED_FROM**2 < steepness / climb**2 < _LIFTED_TO**2) else 0.0
        )


@helper
def find_outline(outline: Outline, a: Point, b: Point, c: Point) -> None:
    a, b = (b, a) if a[0] > b[0] else (a, b)
    b, c = (c, b) if b[0] > c[0] else (b, c)
    a, b = (b, a) if a[0] > b[0] else (a, b)
    is_b_above = (c[0] - a[0]) * (b[1] - a[1]) > (c[1] - a[1]) * (b[0] - a[0])
    _set_line(outline.bottom, a, c if is_b_above else b, -np.inf)
    _set_line(outline.other_bottom, a if is_b_above else b, c, -np.inf)
    _set_line(outline.top, a, b if is_b_above else c, np.inf)
    _set_line(outline.other_top, b if is_b_above else a, c, np.inf)


@helper
def _set_line(line: Line, start: Point, end: Point, no_limit: float) -> None:
    run, rise = end[0] - start[0], end[1] - start[1]
    is_limit = run > 1e-7 * abs(rise)  # an upright side is left to the bounding box
    line.slope = rise / run if is_limit else 0.0
    line.offset = start[1] - line.slope * start[0] if is_limit else no_limit


@inlined_helper
def lines_of(outline: Outline, half: float) -> Lines:
    """Lines that bound all that the triangle reaches within `half` of u.

    With a negative `half`, all that it fills.
    """
    bottom, top = _shifted(outline.bottom, -half), _shifted(outline.top, half)
    return bottom, _shifted(outline.other_bottom, -half), top, _shifted(outline.other_top, half)


@helper
def _shifted(line: Line, half: float) -> Point:
    return line.offset + abs(line.slope) * half, line.slope


@inlined_helper
def range_at(lines: Lines, u: float, low: float, high: float) -> tuple[float, float]:
    """What the lines leave of a range of v."""
    (a, a_slope), (b, b_slope), (c, c_slope), (d, d_slope) = lines
    return max(low, a + a_slope * u, b + b_slope * u), min(high, c + c_slope * u, d + d_slope * u)


@helper
def spread_of(face: Face, half: float) -> float:
    """How far a face's plane rises and falls from the centre of a square."""
    return np.inf if face.facing == UPRIGHT else half * (abs(face.slope_x) + abs(face.slope_z))


@inlined_helper
def height_range(face: Face, limits: Limits, x: int, z: int) -> tuple[float, float]:
    """The heights of a face within a cell. It must have its limits."""
    y, spread = height_at(face, x + 0.5, z + 0.5), spread_of(face, 0.5)
    low, high = max(y - spread, face.low), min(y + spread, face.high)
    if not face.is_gentle:
        low, high = range_at(lines_of(limits.profile, 0.5), (x if limits.along_x else z) + 0.5, low, high)
    return min(low, face.high), min(max(high, face.low) + limits.lift, face.high)
