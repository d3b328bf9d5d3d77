"""Stage 2: find the open spans, where an agent could stand, and the steps between them.

This is Recast's compact heightfield. Unlike Recast, it leaves out floor that is inside a solid.
"""

import numpy as np

from guard3d.arrays import Array, Float32, Int16, Int32, IntRows, Ints, Record
from guard3d.kernels import helper, inlined_helper, kernel
from guard3d.navigation.bake.faces import UPRIGHT, Face
from guard3d.navigation.bake.grid import EAST, NORTH, SOUTH, WEST, Strip
from guard3d.navigation.bake.heightfield import Heightfield, Span, Voxel
from guard3d.navigation.polygons import NONE


class OpenSpan(Record):
    """One floor in one column. Those of a column lie together, from `first_open_span[column]`."""

    floor: float
    ceiling: float
    x: Int16  # from the corner of the tile's margin
    z: Int16
    rise: Float32  # of its slope, across the cell
    footing: Int32  # the column's first span that may be within a step of the floor
    area: Int32
    region: Int32
    barrier: Int32  # the nearest wall or ledge, if one is near
    room: Float32  # the squared distance to it


# Where in a cell to test for being inside a solid: off centre, so that no edge of a real model runs through.
_PROBE_X, _PROBE_Z = 0.5 + 2**0.5 / 1000, 0.5 + 7**0.5 / 1000


@kernel
def find_open_spans(
    faces: Array[Face],
    heightfield: Heightfield,
    strip: Strip,
    climb: float,
    headroom: float,
    depths: Ints,
    first_open_span: Ints,
    open_spans: Array[OpenSpan],
) -> None:
    """An open span has headroom, is at most a step above a walkable face, and is not inside a solid."""
    spans, width = heightfield.spans, strip.width
    count = first_open_span[strip.start * width] if strip.start else 0
    for z in range(strip.start, strip.end):
        for x in range(width):
            column = z * width + x
            first_open_span[column] = first = count
            floor, tread, rise, footing, end = -np.inf, -np.inf, 0.0, 0, heightfield.span_counts[column]
            for place in range(end):
                span = spans[column, place]
                if count > first and span.solid_base < open_spans[count - 1].floor + headroom:
                    probe = strip.left + x + _PROBE_X, strip.near + z + _PROBE_Z
                    _count_crossings(
                        faces, heightfield.voxels, span, probe, headroom, open_spans, first, count, depths
                    )
                span.top = floor = max(floor, span.top)
                if span.tread > tread:
                    tread, rise = span.tread, span.rise
                ceiling = spans[column, place + 1].bottom if place + 1 < end else np.inf
                if ceiling - floor >= headroom and floor - tread <= climb:
                    open_span, depths[count - first] = open_spans[count], 0
                    open_span.floor, open_span.ceiling, open_span.x, open_span.z, open_span.footing = (
                        floor,
                        ceiling,
                        x,
                        z,
                        footing,
                    )
                    open_span.area, open_span.region, open_span.barrier, open_span.room = (
                        NONE,
                        NONE,
                        NONE,
                        np.inf,
                    )
                    open_span.rise = min(rise, headroom / 2)
                    count += 1
                if ceiling - floor > climb:
                    footing = place + 1
            count = _drop_buried(open_spans, depths, first, count)
    first_open_span[strip.end * width] = count


@inlined_helper
def _count_crossings(
    faces: Array[Face],
    voxels: Array[Voxel],
    span: Span,
    probe: tuple[float, float],
    headroom: float,
    open_spans: Array[OpenSpan],
    first: int,
    end: int,
    depths: Ints,
) -> None:
    """Add a span's faces to the depths of the open spans below it that their solids reach down to."""
    index = span.voxel
    while index != NONE:
        face, index = faces[voxels[index].face], voxels[index].next
        if _is_crossed(face, probe[0], probe[1]):
            below = end - 1
            while below >= first and face.solid_base < open_spans[below].floor + headroom:
                depths[below - first] += face.facing
                below -= 1


@inlined_helper
def _is_crossed(face: Face, x: float, z: float) -> bool:
    """Whether a vertical line goes into or out of a solid through this face."""
    if (face.solid_base == np.inf) | (face.facing == UPRIGHT):
        return False
    a, b, c = (face.ax, face.az), (face.bx, face.bz), (face.cx, face.cz)
    return _passes_west(a, b, x, z) ^ _passes_west(b, c, x, z) ^ _passes_west(a, c, x, z)


@helper
def _passes_west(north: tuple[float, float], south: tuple[float, float], x: float, z: float) -> bool:
    is_west = (south[0] - north[0]) * (z - north[1]) < (x - north[0]) * (south[1] - north[1])
    return (north[1] <= z) & (z < south[1]) & is_west


@inlined_helper
def _drop_buried(open_spans: Array[OpenSpan], depths: Ints, first: int, end: int) -> int:
    kept = first
    for index in range(first, end):
        if depths[index - first] <= 0:
            if kept < index:
                open_spans[kept] = open_spans[index]
            kept += 1
    return kept


@kernel
def link_open_spans(
    open_spans: Array[OpenSpan],
    first_open_span: Ints,
    strip: Strip,
    climb: float,
    headroom: float,
    links: IntRows,
) -> None:
    """Set `links[open_span, side]` to the open span that an agent steps to on that side, or NONE."""
    width = strip.width
    for index in range(first_open_span[strip.start * width], first_open_span[strip.end * width]):
        for side in range(4):
            links[index, side] = NONE
        open_span = open_spans[index]
        column = open_span.z * width + open_span.x
        for side, back, is_in_tile, step in (
            (WEST, EAST, open_span.x > 0, 1),
            (NORTH, SOUTH, open_span.z > 0, width),
        ):
            if not is_in_tile:
                continue
            start = first_open_span[column - step]
            if index > first_open_span[column]:  # passes over the storeys below
                start = max(start, links[index - 1, side])
            for beside in range(start, first_open_span[column - step + 1]):
                other = open_spans[beside]
                gap = min(open_span.ceiling, other.ceiling) - max(open_span.floor, other.floor)
                if is_within_a_step(open_span, other, climb) and gap >= headroom:
                    links[index, side], links[beside, back] = beside, index
                    break


@helper
def is_within_a_step(open_span: OpenSpan, other: OpenSpan, climb: float) -> bool:
    """A walkable slope is no step, however low `climb` is."""
    return abs(open_span.floor - other.floor) <= max(climb, max(open_span.rise, other.rise) * 1.001)
