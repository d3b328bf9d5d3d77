"""A path corridor: the polygons that a path crosses. `funnel.py` finds the corners in one."""

from guard3d.arrays import Array, Int32, Record
from guard3d.kernels import helper, inlined_helper
from guard3d.navigation.polygons import NONE


class Step(Record):
    """One polygon of a corridor."""

    polygon: Int32
    exit: Int32  # the edge into the next step; NONE on the last, and below NONE for a link: see `link_of`


class Corner(Record):
    """`row` is the step that the path carries on from, and `distance` the length of the path so far."""

    x: float
    z: float
    row: int
    distance: float


@inlined_helper
def link_of(exit: int) -> int:
    """The row in the graph's links for a step's exit. It also turns a row into an exit."""
    return NONE - 1 - exit


@helper
def walk_end(corridor: Array[Step], first: int, count: int) -> int:
    """The last step that is reached from `first` on foot."""
    last = first
    while last < count - 1 and corridor[last].exit >= 0:
        last += 1
    return last
