"""The triangles near one view, indexed by where they lie as seen from its eye.

Each has a box of bearings and elevations. For each side of such a box, a table gives the set of triangles
that reach that far, as bits. So four ANDs find, among 62 triangles, those that overlap a piece of floor.
"""

import math
from typing import Annotated

from guard3d.arrays import Array, Array2D, Float3, Record, Vector
from guard3d.draw.triangle_index import OPAQUE, Triangle, View, distance_to_box, load_corners
from guard3d.geometry.vectors import cross, dot, lifted, load, load_row, store, store_row, subtract, unit
from guard3d.kernels import helper, inlined_helper

BINS = 128  # of bearing, and of elevation
WORD = 62  # triangles in one int
Extent = tuple[int, int, int, int]  # the first and last bins of bearing, and of elevation


class Blocker(Record):
    """A triangle, from the eye."""

    corners: Annotated[Array2D[float], (3, 3)]
    normals: Annotated[Array2D[float], (4, 3)]  # out of its shadow: its own, and one for each edge
    offset: float  # of its own plane
    low: Float3
    high: Float3
    distance: float  # over the ground; never more than the true one
    kinds: int


class Tables(Record):
    """For WORD blockers in a row: by bin, those that start there or before, and end there or after."""

    bits: Annotated[Array2D[int], (4, 128)]


@helper
def index_blockers(
    view: View, triangles: Array[Triangle], rows: Array[int], blockers: Array[Blocker], tables: Array[Tables]
) -> None:
    eye = lifted(load(view.feet), view.eye_height)
    for number in range(len(rows)):
        bits = tables[number // WORD].bits
        if number % WORD == 0:
            for side in range(4):
                for place in range(BINS):
                    bits[side, place] = 0
        _describe(triangles[rows[number]], eye, blockers[number])
        extent = extent_of(view, blockers[number].corners, 3)
        for side in range(4):
            bits[side, extent[side]] |= 1 << number % WORD
        if number % WORD == WORD - 1 or number == len(rows) - 1:
            for side in (0, 2):
                started = unended = 0
                for place in range(BINS):
                    started, unended = started | bits[side, place], unended | bits[side + 1, BINS - 1 - place]
                    bits[side, place], bits[side + 1, BINS - 1 - place] = started, unended


@inlined_helper
def _describe(triangle: Triangle, eye: Vector, blocker: Blocker) -> None:
    a, b, c = load_corners(triangle)
    a, b, c = subtract(a, eye), subtract(b, eye), subtract(c, eye)
    store_row(blocker.corners, 0, a)
    store_row(blocker.corners, 1, b)
    store_row(blocker.corners, 2, c)
    store(blocker.low, (min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])))
    store(blocker.high, (max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])))
    blocker.distance = distance_to_box((0.0, 0.0, 0.0), load(blocker.low), load(blocker.high))
    volume = dot(a, cross(b, c))
    blocker.kinds = triangle.kinds & ~OPAQUE if abs(volume) < 1e-12 else triangle.kinds  # edge on
    if volume > 0:
        b, c = c, b
    store_row(blocker.normals, 0, unit(cross(subtract(b, a), subtract(c, a))))
    store_row(blocker.normals, 1, unit(cross(a, b)))
    store_row(blocker.normals, 2, unit(cross(b, c)))
    store_row(blocker.normals, 3, unit(cross(c, a)))
    blocker.offset = dot(load_row(blocker.normals, 0), a)


@inlined_helper
def extent_of(view: View, corners: Array2D[float], count: int) -> Extent:
    """Of a convex polygon, given from the eye."""
    left, right, low, high, nearest, farthest = math.inf, -math.inf, math.inf, -math.inf, math.inf, 0.0
    x0, _, z0 = load_row(corners, count - 1)
    for corner in range(count):
        x, y, z = load_row(corners, corner)
        aside, ahead = x * view.right[0] + z * view.right[2], x * view.right[2] - z * view.right[0]
        # Like an angle in turns, but with no trigonometry: it grows steadily, and by 0.5 to the opposite.
        turn = 0.5 + math.copysign(0.25 - 0.25 * ahead / (abs(ahead) + abs(aside) + 1e-12), aside)
        left, right, low, high = min(left, turn), max(right, turn), min(low, y), max(high, y)
        dx, dz = x - x0, z - z0
        along = min(max(-(x0 * dx + z0 * dz) / (dx * dx + dz * dz + 1e-300), 0.0), 1.0)
        nearest = min(nearest, (x0 + along * dx) ** 2 + (z0 + along * dz) ** 2)
        farthest, x0, z0 = max(farthest, x * x + z * z), x, z
    if right - left > 0.499 or nearest < 1e-12:  # it is behind the eye, or round it
        left, right, nearest = 0.0, 1.0, 0.0
    nearest, farthest = math.sqrt(nearest) + 1e-9, math.sqrt(farthest) + 1e-9
    low /= abs(low) + (nearest if low < 0 else farthest)
    high /= abs(high) + (farthest if high < 0 else nearest)
    return _bin(left - 1e-6), _bin(right + 1e-6), _bin(0.499999 + low / 2), _bin(0.500001 + high / 2)


@inlined_helper
def _bin(share: float) -> int:
    return min(max(int(share * BINS), 0), BINS - 1)


@inlined_helper
def overlapping(tables: Tables, extent: Extent) -> int:
    bits = tables.bits
    return bits[0, extent[1]] & bits[1, extent[0]] & bits[2, extent[3]] & bits[3, extent[2]]


@inlined_helper
def lowest_bit(bits: int) -> int:
    place = 0
    for width in (32, 16, 8, 4, 2, 1):
        place += width * (bits >> place & (1 << width) - 1 == 0)
    return place
