"""Raycasts through boxes that come, go and move: a bounding volume hierarchy (BVH), with slab tests.

The boxes are the leaves of a complete binary tree of bounds, stored as a heap: node 1 is the root and
node i has children 2i and 2i + 1. A change refits one branch. The leaves are sorted again only once
enough of them are out of place, so a change costs O(log n) on average.
"""

import math
from threading import Lock
from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Float3, Points, Record, Vector
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.bits import lowest_bit, uint32
from guard3d.geometry.shapes import Box
from guard3d.geometry.vectors import add, dot, load, scale, subtract
from guard3d.kernels import helper, inlined_helper, kernel


class Node(Record):
    low: Float3
    high: Float3


class Leaf(Record):
    key: int
    layer: int  # the bit of a ray's mask that it stops; 0 while it stops none
    centre: Float3
    half: Float3
    cos: float
    sin: float


TOUCHING = 2e-5  # metres: a surface this near an end of a line only touches it
_FREE = -1
_NOWHERE = 1e30  # an empty node runs from +_NOWHERE down to -_NOWHERE
_PADDING = 1e-6  # keeps rounding in the bounds from deciding anything, so the order of leaves never matters
_SEAM = 1e-8  # metres: several float64 steps, even at the edge of the world
_TESTS_PER_SORT = 20_000  # the least that a sort costs, in needless tests of a box
_SORTING = Lock()  # casting lines may sort the tree, and threads may cast at once


class _Tree(NamedTuple):
    nodes: Array[Node]
    leaves: Array[Leaf]


class BoxBVH:
    """Boxes by key."""

    def __init__(self) -> None:
        self.layers = 0  # all that any box has been added with
        self._arrange(np.zeros(0, Leaf.dtype))

    def __len__(self) -> int:
        return len(self._slots)

    def add(self, key: int, box: Box, layer: int) -> None:
        """A box takes the leaf that was freed last, so one that is removed and added again keeps its own."""
        if not self._free:
            self._arrange(self._tree.leaves)
        self._slots[key] = self._free.pop()
        half = np.divide(box.size, 2)
        self._write(self._slots[key], (key, layer, box.centre, half, *cos_sin(box.yaw)))
        self._misplaced.add(key)
        self.layers |= layer

    def set_layer(self, key: int, layer: int) -> None:
        self._tree.leaves["layer"][self._slots[key]] = layer

    def remove(self, key: int) -> None:
        slot = self._slots.pop(key)
        self._write(slot, (_FREE, 0, 0, 0, 1, 0))
        self._free.append(slot)
        self._misplaced.discard(key)

    def tree(self, rays: int) -> _Tree:
        """The arrays for `first_box`, sorted first if this many more rays make that worth its cost."""
        if self._misplaced:
            self._wasted_tests += rays * len(self._misplaced)
            if self._wasted_tests > _TESTS_PER_SORT + 100 * len(self._tree.leaves):
                with _SORTING:
                    self._arrange(self._tree.leaves)
        return self._tree

    def _write(self, slot: int, leaf: tuple) -> None:
        self._tree.leaves[slot] = leaf
        _refit(*self._tree, slot, slot + 1)

    def _arrange(self, old_leaves: Array[Leaf]) -> None:
        """Lay the boxes out with neighbours side by side, and with room for at least one more."""
        used = old_leaves[old_leaves["key"] != _FREE]
        capacity = 1 << len(used).bit_length()
        nodes, leaves = np.zeros(2 * capacity, Node.dtype), np.zeros(capacity, Leaf.dtype)
        leaves["key"] = _FREE
        leaves[: len(used)] = used[_by_neighbourhood(used["centre"], capacity)]
        _refit(nodes, leaves, 0, capacity)
        self._tree = _Tree(nodes, leaves)  # in one step, since other threads may be casting lines
        self._slots = {key: slot for slot, key in enumerate(leaves["key"][: len(used)].tolist())}
        self._free = list(range(capacity - 1, len(used) - 1, -1))
        self._misplaced: set[int] = set()
        self._wasted_tests = 0


def _by_neighbourhood(points: Points, run: int) -> np.ndarray:
    """The order of a k-d tree: each run of points is sorted along its widest axis, and then halved."""
    order = np.arange(len(points))
    while run > 2 and len(points):
        placed, firsts, runs = points[order], np.arange(0, len(points), run), np.arange(len(points)) // run
        widest = (np.maximum.reduceat(placed, firsts) - np.minimum.reduceat(placed, firsts)).argmax(axis=1)
        order = order[np.lexsort((placed[np.arange(len(points)), widest[runs]], runs))]
        run //= 2
    return order


@kernel
def _refit(nodes: Array[Node], leaves: Array[Leaf], first: int, stop: int) -> None:
    """Bound a range of leaves, and then every node above them."""
    for slot in range(first, stop):
        leaf, node = leaves[slot], nodes[len(leaves) + slot]
        x, y, z = load(leaf.half)
        reach = abs(leaf.cos) * x + abs(leaf.sin) * z, y, abs(leaf.sin) * x + abs(leaf.cos) * z
        for axis in range(3):
            padded = -_NOWHERE if leaf.key == _FREE else reach[axis] + _PADDING
            node.low[axis], node.high[axis] = leaf.centre[axis] - padded, leaf.centre[axis] + padded
    first, last = len(leaves) + first, len(leaves) + stop - 1
    while first > 1:
        first, last = first // 2, last // 2
        for parent in range(first, last + 1):
            node, left, right = nodes[parent], nodes[2 * parent], nodes[2 * parent + 1]
            for axis in range(3):
                node.low[axis] = min(left.low[axis], right.low[axis])
                node.high[axis] = max(left.high[axis], right.high[axis])


@inlined_helper
def is_empty(nodes: Array[Node]) -> bool:
    return nodes[1].low[0] > nodes[1].high[0]


@helper
def first_box(
    nodes: Array[Node], leaves: Array[Leaf], start: Vector, end: Vector, mask: int
) -> tuple[float, int]:
    """The distance to the first box on a line, or inf, and its leaf."""
    span = subtract(end, start)
    length = math.sqrt(dot(span, span))
    pace = length / span[0], length / span[1], length / span[2]
    nearest, leaf, index = math.inf, 0, 1 if length > 2 * TOUCHING else 0
    while index:
        node = nodes[uint32(index)]
        enters, exits = _passage(load(node.low), load(node.high), start, pace)
        if max(enters, 0.0) <= min(exits, length, nearest):
            if index < len(leaves):
                index *= 2
                continue
            slot = index - len(leaves)
            if leaves[slot].layer & mask:
                distance = _surface(leaves[slot], start, span, length)
                if distance < nearest or (distance == nearest and leaves[slot].key < leaves[leaf].key):
                    nearest, leaf = distance, slot
        index >>= lowest_bit(~index)  # climb out of finished right branches, then cross to the sibling
        index += index > 0
    return nearest, leaf


@helper
def face_at(leaf: Leaf, point: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """The face of a box that a point lies on: its corners, counter-clockwise seen from outside."""
    local, half = _unturned(leaf, subtract(point, load(leaf.centre))), load(leaf.half)
    axis = 0
    for other in range(1, 3):
        if abs(local[other]) - half[other] > abs(local[axis]) - half[axis]:
            axis = other
    x, z = (leaf.cos * half[0], 0.0, -leaf.sin * half[0]), (leaf.sin * half[2], 0.0, leaf.cos * half[2])
    axes, sign = (x, (0.0, half[1], 0.0), z), math.copysign(1.0, local[axis])
    middle = add(load(leaf.centre), scale(axes[axis], sign))
    first, second = scale(axes[(axis + 1) % 3], sign), axes[(axis + 2) % 3]
    ahead, behind = add(middle, first), subtract(middle, first)
    return subtract(behind, second), subtract(ahead, second), add(ahead, second), add(behind, second)


@inlined_helper
def _surface(leaf: Leaf, start: Vector, span: Vector, length: float) -> float:
    """The distance at which a line first crosses a box's surface, from outside or inside, or inf."""
    half, along = load(leaf.half), _unturned(leaf, span)
    pace = length / along[0], length / along[1], length / along[2]
    origin = _unturned(leaf, subtract(start, load(leaf.centre)))
    enters, exits = _passage((-half[0], -half[1], -half[2]), half, origin, pace)
    crossing = enters if enters > TOUCHING else exits
    return crossing if enters <= exits and TOUCHING < crossing < length - TOUCHING else math.inf


@inlined_helper
def _unturned(leaf: Leaf, vector: Vector) -> Vector:
    x, y, z = vector
    return leaf.cos * x - leaf.sin * z, y, leaf.sin * x + leaf.cos * z


@inlined_helper
def _passage(low: Vector, high: Vector, start: Vector, pace: Vector) -> tuple[float, float]:
    """Where a ray enters and exits an unturned box. `pace` is its length per metre of each axis."""
    enters_x, exits_x = _slab(low[0] - start[0], high[0] - start[0], pace[0])
    enters_y, exits_y = _slab(low[1] - start[1], high[1] - start[1], pace[1])
    enters_z, exits_z = _slab(low[2] - start[2], high[2] - start[2], pace[2])
    return max(enters_x, enters_y, enters_z), min(exits_x, exits_y, exits_z)


@inlined_helper
def _slab(low: float, high: float, pace: float) -> tuple[float, float]:
    # The slack closes the seam between boxes that abut, and spares a ray along a face from 0 * inf.
    to_low, to_high = (low - _SEAM) * pace, (high + _SEAM) * pace
    return (to_low, to_high) if pace > 0 else (to_high, to_low)
