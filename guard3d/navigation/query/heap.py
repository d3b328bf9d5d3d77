"""A binary min-heap whose entries pack a priority and an item into one integer."""

import numpy as np
from numpy.typing import NDArray

from guard3d.arrays import Array
from guard3d.kernels import inlined_helper

Heap = NDArray[np.int64]

EMPTY = np.iinfo(np.int64).max
_ITEM_BITS = 28
_STEPS_PER_METRE = 512.0
_TOP_PRIORITY = 2.0**34


@inlined_helper
def pack(priority: float, item: int) -> int:
    return int(min(priority * _STEPS_PER_METRE, _TOP_PRIORITY)) << _ITEM_BITS | item


@inlined_helper
def item_of(entry: int) -> int:
    return entry & (1 << _ITEM_BITS) - 1


@inlined_helper
def push(heap: Array[int], size: int, entry: int) -> int:
    """Add an entry, and give the new size."""
    hole = size
    while hole > 0 and heap[(hole - 1) >> 1] > entry:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = entry
    return size + 1


@inlined_helper
def swap_least(heap: Array[int], size: int, entry: int) -> int:
    """Take out the least entry and put `entry` in."""
    least, hole, child = heap[0], 0, 1
    heap[size] = EMPTY
    while child < size:
        child += heap[child + 1] < heap[child]
        if heap[child] >= entry:
            break
        heap[hole], hole, child = heap[child], child, 2 * child + 1
    heap[hole] = entry
    return least
