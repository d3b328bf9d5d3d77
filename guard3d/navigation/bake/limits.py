"""Conservative rasterisation: which of 8 by 8 squares a face reaches, and at what heights.

The same sums serve whole cells and the samples within a cell. They are done in lanes, with no branch.
"""

from typing import Annotated

import numpy as np

from guard3d.arrays import Array, Float32, Record, UInt32
from guard3d.geometry.bits import float32
from guard3d.kernels import helper, inlined_helper
from guard3d.kernels.lanes import Lanes, load_lanes, store_lanes
from guard3d.navigation.bake.faces import Face, height_at, plan_bounds
from guard3d.navigation.bake.grid import FINE, SAMPLES
from guard3d.navigation.bake.source import UP, UPRIGHT

Coordinates = tuple[float, float, float, float]  # one coordinate of each corner

SLACK = 1e-4  # cells; 32 bits place a line in a tile to a tenth of this
# Slopes, in climbs a cell. A gentler face spans cells that show how high it is, and samples see a steeper as
# a step.
_LIFTED_FROM, _LIFTED_TO = 0.85, 4
_CENTRES = np.arange(FINE, dtype=np.float32) + np.float32(0.5)
_NEVER = float32(np.inf)


class Outline(Record):
    """For each side of a convex quad, all of it has `bottom + slope * u <= v <= top + slope * u`."""

    slopes: Annotated[Array[Float32], 4]
    bottoms: Annotated[Array[Float32], 4]
    tops: Annotated[Array[Float32], 4]


class Limits(Record):
    """A face, widened so that a square reaches it if the square's centre does."""

    plan: Outline  # x against z
    profile: Outline  # y against x or z, whichever the face is longer in; no limit for a gentle face
    face: UInt32  # whose they are
    west: Float32
    east: Float32
    north: Float32
    south: Float32
    height: Float32  # of its plane at the corner of the tile's margin. Heights count from its lowest corner
    slope_x: Float32
    slope_z: Float32
    spread: Float32  # how far the plane rises and falls from the centre of a square
    along_x: Float32  # 1 if the profile is against x, and 0 if against z
    lift: Float32  # a steep slope that is higher than a step counts as a wall from its foot, by this much


@inlined_helper
def outline_of(u: Coordinates, v: Coordinates, half: float, grow: float) -> tuple[Lanes, Lanes, Lanes]:
    """The fields of an `Outline` that bounds all of a face within `half` of u, and `grow` more in v.

    With a negative `half`, it bounds what the face fills.
    """
    runs = np.array((u[1], u[2], u[3], u[0])) - np.array(u)
    rises = np.array((v[1], v[2], v[3], v[0])) - np.array(v)
    # An upright side is left to the bounding box.
    slopes = np.where(np.abs(runs) > np.abs(rises) * 1e-7, rises / runs, 0.0)
    a, b, c, d = v[0] - slopes * u[0], v[1] - slopes * u[1], v[2] - slopes * u[2], v[3] - slopes * u[3]
    bottoms = np.minimum(np.minimum(a, b), np.minimum(c, d))
    tops = np.maximum(np.maximum(a, b), np.maximum(c, d))
    widths = np.abs(slopes) * half + grow
    return slopes, bottoms - widths, tops + widths


@inlined_helper
def find_plan(face: Face, half: float, limits: Limits) -> None:
    """Fill in what `squares_reached` needs, for squares that reach `half` a cell from their centres."""
    _store(
        limits.plan,
        outline_of((face.az, face.bz, face.cz, face.dz), (face.ax, face.bx, face.cx, face.dx), half, half),
    )
    west, east, north, south = plan_bounds(face)
    limits.west, limits.east, limits.north, limits.south = (
        west - half,
        east + half,
        north - half,
        south + half,
    )


@inlined_helper
def find_heights(face: Face, half: float, climb: float, limits: Limits) -> None:
    """Fill in what `heights_over` needs."""
    limits.height, limits.lift = height_at(face, 0.0, 0.0) - face.low, 0.0
    limits.slope_x, limits.slope_z = face.slope_x, face.slope_z
    limits.spread = np.inf if face.facing == UPRIGHT else half * (abs(face.slope_x) + abs(face.slope_z))
    limits.along_x = along_x = limits.east - limits.west > limits.south - limits.north
    along = (face.ax, face.bx, face.cx, face.dx) if along_x else (face.az, face.bz, face.cz, face.dz)
    heights = face.ay - face.low, face.by - face.low, face.cy - face.low, face.dy - face.low
    _store(limits.profile, outline_of(along, heights, half, np.inf if face.is_gentle else 0.0))
    if (face.facing == UP) & (not face.is_gentle) & (face.high - face.low > climb):
        limits.lift = _lift_of(face, climb)


@helper
def _lift_of(face: Face, climb: float) -> float:
    """Its height along the line of steepest descent, which is twice its area over its width."""
    ux, uz, vx, vz = face.bx - face.ax, face.bz - face.az, face.cx - face.ax, face.cz - face.az
    u, v = ux * face.slope_z - uz * face.slope_x, vx * face.slope_z - vz * face.slope_x
    steepness = face.slope_x**2 + face.slope_z**2
    height = abs(ux * vz - uz * vx) * steepness / (max(u, v, 0.0) - min(u, v, 0.0))
    return height if (height > climb) & (_LIFTED_FROM**2 < steepness / climb**2 < _LIFTED_TO**2) else 0.0


@inlined_helper
def _store(outline: Outline, lines: tuple[Lanes, Lanes, Lanes]) -> None:
    store_lanes(outline.slopes, 0, np.astype(lines[0], np.float32))
    store_lanes(outline.bottoms, 0, np.astype(lines[1], np.float32))
    store_lanes(outline.tops, 0, np.astype(lines[2], np.float32))


@inlined_helper
def centres_from(start: int, size: float) -> Lanes:
    """Of 8 squares in a line."""
    return load_lanes(_CENTRES, 0, FINE) * float32(size) + float32(start)


@inlined_helper
def squares_reached(limits: Limits, x: Lanes, z: Lanes) -> Lanes:
    """For the squares with those centres, row by row."""
    first, last = _range_at(limits.plan, z, limits.west, limits.east)
    first = np.where((limits.north <= z) & (z <= limits.south), first, _NEVER)
    return (np.repeat(first, FINE) <= np.tile(x, FINE)) & (np.tile(x, FINE) <= np.repeat(last, FINE))


@inlined_helper
def heights_over(limits: Limits, x: Lanes, z: Lanes) -> tuple[Lanes, Lanes]:
    """A face's bottom and top in each square. Where it is steep they may lie past its own."""
    along = np.where(np.full(FINE, limits.along_x) > 0, x, z)
    bottom, top = _range_at(limits.profile, along, -_NEVER, _NEVER)
    by_x, by_z = limits.height + limits.slope_x * x, np.repeat(limits.slope_z * z, FINE)
    bottom = np.maximum(np.tile(by_x - limits.spread, FINE) + by_z, _spread_out(bottom, limits.along_x))
    return bottom, np.minimum(np.tile(by_x + limits.spread, FINE) + by_z, _spread_out(top, limits.along_x))


@inlined_helper
def _range_at(outline: Outline, u: Lanes, low: float, high: float) -> tuple[Lanes, Lanes]:
    """What an outline leaves of a range of v."""
    lows, highs = np.full(FINE, low), np.full(FINE, high)
    for side in range(4):
        v = outline.slopes[side] * u
        lows, highs = np.maximum(lows, v + outline.bottoms[side]), np.minimum(highs, v + outline.tops[side])
    return lows, highs


@inlined_helper
def _spread_out(line: Lanes, along_x: float) -> Lanes:
    """From one value for each column, or for each row, to one for each square."""
    return np.where(np.full(SAMPLES, along_x) > 0, np.tile(line, FINE), np.repeat(line, FINE))
