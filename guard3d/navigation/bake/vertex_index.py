"""Finding the vertices of the traced outlines that lie in a strip.

Vertices that follow one another lie close together, so each run of them shares a bounding box.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.geometry.bits import int32, lowest_bit
from guard3d.kernels import inlined_helper
from guard3d.kernels.lanes import PLACES, Lanes, bits_of, load_lanes
from guard3d.navigation.bake.contours import Point, Segment
from guard3d.navigation.bake.regions import Region

RUN = 16

Strip = tuple[int, int, int, int]  # the least and greatest cross product with a line, and then dot product


class VertexIndex(NamedTuple):
    x: Ints  # of each vertex, with a spare run at the end
    z: Ints
    west: Ints  # of each run
    east: Ints
    north: Ints
    south: Ints
    found: Ints


@inlined_helper
def index_vertices(segments: Array[Segment], vertices: VertexIndex) -> None:
    for index in range(len(segments) + RUN * (len(segments) > 0)):
        segment = segments[min(index, len(segments) - 1)]
        vertices.x[index], vertices.z[index] = segment.x, segment.z
    for run in range((len(segments) + RUN - 1) // RUN):
        x, z = load_lanes(vertices.x, run * RUN, RUN), load_lanes(vertices.z, run * RUN, RUN)
        vertices.west[run], vertices.east[run] = np.min(x), np.max(x)
        vertices.north[run], vertices.south[run] = np.min(z), np.max(z)


@inlined_helper
def find_vertices(
    vertices: VertexIndex, region: Region, a: Point, c: Point, reach: int, strip: Strip, skipped: Point
) -> int:
    """List in `found` the vertices of a region that are in a strip within `reach` of a line, and count them.

    Those whose indices lie between the two of `skipped` are left out.
    """
    count, dx, dz = 0, int32(c[0] - a[0]), int32(c[1] - a[1])
    end_run = (region.end_segment + RUN - 1) // RUN
    for first in range(region.first_segment // RUN, end_run, RUN):
        is_near = _overlap(
            vertices.west, vertices.east, first, min(a[0], c[0]) - reach, max(a[0], c[0]) + reach
        )
        is_near = is_near & _overlap(
            vertices.north, vertices.south, first, min(a[1], c[1]) - reach, max(a[1], c[1]) + reach
        )
        runs = bits_of(is_near & (load_lanes(PLACES, 0, RUN) < int32(end_run - first)))
        while runs:
            start, runs = (first + lowest_bit(runs)) * RUN, runs & runs - 1
            x, z = (
                load_lanes(vertices.x, start, RUN) - int32(a[0]),
                load_lanes(vertices.z, start, RUN) - int32(a[1]),
            )
            indices = load_lanes(PLACES, 0, RUN) + int32(start)
            is_inside = _between(dx * z - dz * x, strip[0], strip[1]) & _between(
                dx * x + dz * z, strip[2], strip[3]
            )
            is_wanted = _between(indices, region.first_segment, region.end_segment - 1) & ~_between(
                indices, skipped[0] + 1, skipped[1] - 1
            )
            places = bits_of(is_inside & is_wanted)
            while places:
                vertices.found[count], count, places = (
                    start + lowest_bit(places),
                    count + 1,
                    places & places - 1,
                )
    return count


@inlined_helper
def _overlap(lows: Ints, highs: Ints, first: int, low: int, high: int) -> Lanes:
    return (load_lanes(lows, first, RUN) <= int32(high)) & (load_lanes(highs, first, RUN) >= int32(low))


@inlined_helper
def _between(values: Lanes, low: int, high: int) -> Lanes:
    return (values >= int32(low)) & (values <= int32(high))
