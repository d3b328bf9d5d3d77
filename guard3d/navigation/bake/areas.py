"""Stage 6: label the floor that lies in a door or a cost area, or round a high step.

Recast marks whole cells, and one area hides another. Here a cell that an area's border crosses is split into
pieces, sample by sample, and a label stands for all the areas that a piece lies in.
"""

from typing import Any

from guard3d.arrays import Array, Int32, Ints, Record
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.bits import BIT, int64
from guard3d.geometry.shapes import Box
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.bake.grid import FINE, NO_ROOM, Grid
from guard3d.navigation.bake.open_spans import BARRIER, HIGH_STEP, OpenSpan
from guard3d.navigation.polygons import NONE

ROUND_HIGH_STEP = NONE  # in place of a box


class AreaBox(Record):
    """All floor within `reach` of a turned rectangle. Lengths on the ground plan are in cells."""

    x: float
    z: float
    half_x: float
    half_z: float
    cos: float
    sin: float
    reach: float
    low: float
    high: float


class Label(Record):
    """The areas of its parent, and one more. Label 0 has none."""

    parent: Int32
    box: Int32
    child: Int32  # the latest


def describe_area(box: Box, is_door: bool, grid: Grid) -> Any:
    """An `AreaBox`, measured from the world's origin.

    A door's reaches a radius beyond it, as a wall's gap does.
    """
    cell = grid["cell_size"]
    (x, _, z), (width, _, depth) = box.centre, box.size
    reach = max(grid["radius"] - 0.25 / FINE, 0) if is_door else 0
    # A thinner one could slip between the samples.
    halves = (max(side / cell / 2, 1 / FINE - reach) for side in (width, depth))
    # A door blocks whoever is too tall to pass under it.
    low = box.low[1] - (grid["headroom"] if is_door else grid["climb"])
    return x / cell, z / cell, *halves, *cos_sin(box.yaw), reach, low, box.high[1] + grid["tolerance"]


@inlined_helper
def label_areas(
    spans: Array[OpenSpan], total: int, members: Ints, count: int, boxes: Array[AreaBox], labels: Array[Label]
) -> int:
    """Label the members, adding pieces from `spans[total]` on. Returns the number of labels, or NO_ROOM."""
    used, labels[0].child = 1, NONE
    for box in range(ROUND_HIGH_STEP, len(boxes)):
        first_new = used
        for member in range(count):
            index = members[member]
            inside = (
                ~spans[index].clear[HIGH_STEP]
                if box == ROUND_HIGH_STEP
                else _samples_in(spans[index], boxes[box])
            )
            while inside and index != NONE:
                piece, index = spans[index], spans[index].next_piece
                if piece.clear[BARRIER] & inside == 0:
                    continue
                if total + 2 >= len(spans) or used == len(labels):
                    return NO_ROOM
                label = labels[piece.label]
                if label.child < first_new:
                    labels[used].parent, labels[used].box, labels[used].child = piece.label, box, NONE
                    label.child, used = used, used + 1
                if piece.clear[BARRIER] & ~inside:
                    spans[total] = piece
                    spans[total].clear[BARRIER] &= ~inside
                    piece.next_piece, total = total, total + 1
                piece.clear[BARRIER] &= inside
                piece.label = label.child
    return used


@inlined_helper
def _samples_in(span: OpenSpan, box: AreaBox) -> int:
    if (
        not box.low <= span.floor <= box.high
        or _gap_squared(box, span.x + 0.5, span.z + 0.5) > (box.reach + 0.71) ** 2
    ):
        return 0
    inside = int64(0)
    for sample in range(FINE * FINE):
        x, z = span.x + (sample % FINE + 0.5) / FINE, span.z + (sample // FINE + 0.5) / FINE
        inside |= BIT[sample] if _gap_squared(box, x, z) <= box.reach * box.reach else 0
    return inside


@helper
def _gap_squared(box: AreaBox, x: float, z: float) -> float:
    x, z = x - box.x, z - box.z
    across = max(abs(x * box.cos - z * box.sin) - box.half_x, 0.0)
    along = max(abs(x * box.sin + z * box.cos) - box.half_z, 0.0)
    return across * across + along * along
