"""Conservative rasterisation: where a triangle lies within a strip or a square, from the lines of its sides.

The same few sums serve whole cells and the samples within them, and have no branch, so loops over them
become vector instructions.
"""

import numpy as np

from guard3d.arrays import Float32, Record
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.faces import UP, UPRIGHT, Face, height_at, plan_bounds
from guard3d.navigation.bake.grid import FINE

Point = tuple[float, float]  # (u, v)
# The offset and slope of four lines, v = offset + slope * u. A flat triangle lies above the first two, and
# below the others.
Outline = tuple[Point, Point, Point, Point]

_NO_LIMITS = (-np.inf, 0.0), (-np.inf, 0.0), (np.inf, 0.0), (np.inf, 0.0)
_HALF_SAMPLE = 0.5 / FINE
_ROUNDING = 1e-4  # cells; 32 bits place a line in a tile to a tenth of this
# Slopes, in climbs a cell. A gentler face spans cells that show how high it is, and samples see a steeper as
# a step.
_LIFTED_FROM, _LIFTED_TO = 0.85, 4


class Line(Record):
    offset: Float32
    slope: Float32


class Lines(Record):
    """An `Outline`, stored."""

    bottom: Line
    other_bottom: Line
    top: Line
    other_top: Line


class Limits(Record):
    """A face as samples see it: a floor or a ceiling at their centres, and a steep face wherever it touches.

    Heights are measured from its lowest corner.
    """

    plan: Lines  # x against z
    profile: Lines  # y against x or z, whichever the face is longer in; no limit for a gentle face
    west: Float32
    east: Float32
    north: Float32
    south: Float32
    height: Float32  # of its plane, at the corner of the tile's margin
    slope_x: Float32
    slope_z: Float32
    spread: Float32  # how far that rises and falls from the centre of a sample
    along_x: Float32  # 1 if the profile is against x, and 0 if against z
    lift: Float32  # a steep slope that is higher than a step counts as a wall from its foot, by this much


@helper
def find_limits(face: Face, limits: Limits, climb: float) -> tuple[Outline, Outline]:
    """Returns its exact plan and profile."""
    plan = outline_of((face.az, face.ax), (face.bz, face.bx), (face.cz, face.cx))
    half = _HALF_SAMPLE * (not face.is_gentle)
    grow = half + _ROUNDING
    _store(limits.plan, widened(plan, grow, grow))
    west, east, north, south = plan_bounds(face)
    limits.west, limits.east, limits.north, limits.south = (
        west - grow,
        east + grow,
        north - grow,
        south + grow,
    )
    limits.height, limits.slope_x, limits.slope_z = (
        height_at(face, 0.0, 0.0) - face.low,
        face.slope_x,
        face.slope_z,
    )
    face.has_limits, limits.spread, limits.lift = True, _spread_of(face, half), 0.0

    wide = abs(face.bx - face.ax) + abs(face.cx - face.ax) + abs(face.cx - face.bx)
    limits.along_x = along_x = wide > abs(face.bz - face.az) + abs(face.cz - face.az) + abs(face.cz - face.bz)
    if face.is_gentle:  # its plane says enough
        _store(limits.profile, _NO_LIMITS)
        return plan, _NO_LIMITS
    a, b, c = (face.ax, face.bx, face.cx) if along_x else (face.az, face.bz, face.cz)
    profile = outline_of((a, face.ay - face.low), (b, face.by - face.low), (c, face.cy - face.low))
    _store(limits.profile, widened(profile, half, 0.0))
    if (face.facing == UP) & (face.high - face.low > climb):
        # Its height along the line of steepest descent, which is twice its area over its width.
        ux, uz, vx, vz = face.bx - face.ax, face.bz - face.az, face.cx - face.ax, face.cz - face.az
        u, v = ux * face.slope_z - uz * face.slope_x, vx * face.slope_z - vz * face.slope_x
        steepness = face.slope_x**2 + face.slope_z**2
        height = abs(ux * vz - uz * vx) * steepness / (max(u, v, 0.0) - min(u, v, 0.0))
        limits.lift = (
            height if (height > climb) & (_LIFTED_FROM**2 < steepness / climb**2 < _LIFTED_TO**2) else 0.0
        )
    return plan, profile


@inlined_helper
def outline_of(a: Point, b: Point, c: Point) -> Outline:
    a, b = (b, a) if a[0] > b[0] else (a, b)
    b, c = (c, b) if b[0] > c[0] else (b, c)
    a, b = (b, a) if a[0] > b[0] else (a, b)
    is_b_above = (c[0] - a[0]) * (b[1] - a[1]) > (c[1] - a[1]) * (b[0] - a[0])
    past_b = np.inf if is_b_above else -np.inf
    long, first, second = _line(a, c, -past_b), _line(a, b, past_b), _line(b, c, past_b)
    return (long, long, first, second) if is_b_above else (first, second, long, long)


@helper
def _line(start: Point, end: Point, no_limit: float) -> Point:
    run, rise = end[0] - start[0], end[1] - start[1]
    is_limit = run > 1e-7 * abs(rise)  # an upright side is left to the bounding box
    slope = rise * is_limit / max(run, 1e-300)
    return start[1] - slope * start[0] if is_limit else no_limit, slope


@inlined_helper
def widened(outline: Outline, half: float, grow: float) -> Outline:
    """Lines that bound all that the triangle reaches within `half` of u, and `grow` more in v.

    With a negative `half`, all that it fills.
    """
    bottom, other_bottom = _shifted(outline[0], -half, -grow), _shifted(outline[1], -half, -grow)
    return bottom, other_bottom, _shifted(outline[2], half, grow), _shifted(outline[3], half, grow)


@helper
def _shifted(line: Point, half: float, grow: float) -> Point:
    return line[0] + (abs(line[1]) * half + grow), line[1]


@helper
def _store(lines: Lines, outline: Outline) -> None:
    lines.bottom.offset, lines.bottom.slope = outline[0]
    lines.other_bottom.offset, lines.other_bottom.slope = outline[1]
    lines.top.offset, lines.top.slope = outline[2]
    lines.other_top.offset, lines.other_top.slope = outline[3]


@helper
def load_outline(lines: Lines) -> Outline:
    a, b, c, d = lines.bottom, lines.other_bottom, lines.top, lines.other_top
    return (a.offset, a.slope), (b.offset, b.slope), (c.offset, c.slope), (d.offset, d.slope)


@inlined_helper
def range_at(outline: Outline, u: float, low: float, high: float) -> tuple[float, float]:
    """What the lines leave of a range of v."""
    (a, a_slope), (b, b_slope), (c, c_slope), (d, d_slope) = outline
    low, high = np.maximum(low, a + a_slope * u), np.minimum(high, c + c_slope * u)
    return np.maximum(low, b + b_slope * u), np.minimum(high, d + d_slope * u)


@helper
def _spread_of(face: Face, half: float) -> float:
    """How far a face's plane rises and falls from the centre of a square."""
    return np.inf if face.facing == UPRIGHT else half * (abs(face.slope_x) + abs(face.slope_z))


@inlined_helper
def height_range(face: Face, limits: Limits, profile: Outline, x: int, z: int) -> tuple[float, float]:
    """The heights of a face within a cell. It must have its limits."""
    y, spread = height_at(face, x + 0.5, z + 0.5), _spread_of(face, 0.5)
    low, high = y - spread, y + spread
    if not face.is_gentle:
        bottom, top = range_at(profile, (x if limits.along_x else z) + 0.5, -np.inf, np.inf)
        low, high = max(low, face.low + bottom), min(high, face.low + top)
    return min(max(low, face.low), face.high), min(max(high, face.low) + limits.lift, face.high)
