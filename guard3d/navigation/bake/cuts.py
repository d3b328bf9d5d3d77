"""Choosing the cut at a reflex vertex. The vertices that it may go to are weighed together, in lanes."""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import int32, lowest_bit
from guard3d.kernels import inlined_helper
from guard3d.kernels.lanes import PLACES, Lanes, bits_of, load_lanes, store_lanes
from guard3d.navigation.bake.contours import Segment, turn
from guard3d.navigation.polygons import NONE

LANES = 16
_REFUSED = np.int32(2**31 - 1)
# Factors on a cut's squared length, for each of its ends. It is worth a longer cut to save one.
_MENDS_OWN_END, _LEAVES_A_NOTCH = np.int32(1), np.int32(30)
_MENDS_FAR_END, _PLAIN_FAR_END = np.int32(3), np.int32(20)

LanePoints = tuple[Lanes, Lanes]


class Corners(NamedTuple):
    """The vertices of one group's outlines, with those before and after each, and `LANES` spare rows."""

    segments: Ints  # that start there
    before_x: Ints
    before_z: Ints
    x: Ints
    z: Ints
    after_x: Ints
    after_z: Ints
    costs: Ints


@inlined_helper
def set_corner(corners: Corners, place: int, segments: Array[Segment], index: int) -> None:
    segment, corners.segments[place] = segments[index], index
    before, after = segments[segment.previous], segments[segment.next]
    corners.before_x[place], corners.before_z[place] = before.x, before.z
    corners.x[place], corners.z[place] = segment.x, segment.z
    corners.after_x[place], corners.after_z[place] = after.x, after.z


@inlined_helper
def best_cut(corners: Corners, size: int, own: int) -> int:
    """The place of the corner to cut to from a reflex one: the cheapest that crosses no outline, or NONE."""
    before = _all_at(corners.before_x, corners.before_z, own)
    here, after = _all_at(corners.x, corners.z, own), _all_at(corners.after_x, corners.after_z, own)
    for first in range(0, size, LANES):
        its_before = _points(corners.before_x, corners.before_z, first)
        there, its_after = (
            _points(corners.x, corners.z, first),
            _points(corners.after_x, corners.after_z, first),
        )
        opens, mends = _corner_toward(before, here, after, there)
        its_opens, its_mends = _corner_toward(its_before, there, its_after, here)
        costs = _dot(here, there, there) * np.where(mends, _MENDS_OWN_END, _LEAVES_A_NOTCH)
        costs = costs * np.where(its_mends, _MENDS_FAR_END, _PLAIN_FAR_END)
        store_lanes(
            corners.costs, first, np.where(opens & its_opens & _are_before(size, first), costs, _REFUSED)
        )
    while True:
        best = _cheapest(corners.costs, size)
        if best == NONE or _is_clear(corners, size, here, _all_at(corners.x, corners.z, best)):
            return best
        corners.costs[best] = _REFUSED


@inlined_helper
def _corner_toward(
    before: LanePoints, corner: LanePoints, after: LanePoints, point: LanePoints
) -> tuple[Lanes, Lanes]:
    """Whether a corner opens toward a point, and whether it is a reflex one that a cut there makes convex."""
    one, other = turn(before, corner, point), turn(corner, after, point)
    is_reflex, least = turn(before, corner, after) < 0, np.minimum(one, other)
    return (least > 0) | is_reflex & (np.maximum(one, other) > 0), is_reflex & (least >= 0)


@inlined_helper
def _cheapest(costs: Ints, size: int) -> int:
    best, least = NONE, _REFUSED
    for first in range(0, size, LANES):
        some = load_lanes(costs, first, LANES)
        lowest = np.min(some)
        if lowest < least:
            best, least = first + lowest_bit(bits_of(some == lowest)), lowest
    return best


@inlined_helper
def _is_clear(corners: Corners, size: int, a: LanePoints, b: LanePoints) -> bool:
    for first in range(0, size, LANES):
        c, d = _points(corners.x, corners.z, first), _points(corners.after_x, corners.after_z, first)
        side = turn(a, b, c)
        is_crossed = _are_opposite(side, turn(a, b, d)) & _are_opposite(turn(c, d, a), turn(c, d, b))
        if bits_of((is_crossed | (side == 0) & (_dot(c, a, b) < 0)) & _are_before(size, first)):
            return False
    return True


@inlined_helper
def _points(x: Ints, z: Ints, first: int) -> LanePoints:
    return load_lanes(x, first, LANES), load_lanes(z, first, LANES)


@inlined_helper
def _all_at(x: Ints, z: Ints, place: int) -> LanePoints:
    return np.full(LANES, x[place]), np.full(LANES, z[place])


@inlined_helper
def _are_before(size: int, first: int) -> Lanes:
    return load_lanes(PLACES, 0, LANES) < int32(size - first)


@inlined_helper
def _are_opposite(one: Lanes, other: Lanes) -> Lanes:
    return (np.minimum(one, other) < 0) & (np.maximum(one, other) > 0)


@inlined_helper
def _dot(origin: LanePoints, a: LanePoints, b: LanePoints) -> Lanes:
    return (a[0] - origin[0]) * (b[0] - origin[0]) + (a[1] - origin[1]) * (b[1] - origin[1])
