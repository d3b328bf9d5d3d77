"""The search over place and time.

A stage is a set of shards held. For every place and step, the bits of one word say at which stages the
ghost can be there unnoticed. Each step's words follow from earlier ones, by the moves that end there.
"""

from typing import NamedTuple

import numpy as np

from guard3d.arrays import Array, Array2D, Bools, Int32, Ints, Record, UInt8, UInt64
from guard3d.kernels import inlined_helper, kernel
from guard3d.navigation.polygons import NONE


class Move(Record):
    stages: UInt64  # those at which it can be made
    source: Int32
    steps: Int32  # that it takes
    dangers: UInt8  # that neither end may hold meanwhile
    gain: UInt8  # what it adds to the stage, by taking a shard
    crouching: bool
    on_link: bool


class Moves(NamedTuple):
    """The moves that end at place p are `table[firsts[p] : firsts[p + 1]]`, the best liked first."""

    table: Array[Move]
    firsts: Ints


@kernel
def spread(
    moves: Moves,
    danger: Array2D[UInt8],
    reached: Array2D[UInt64],
    first: int,
    end: int,
    is_goal: Bools,
    won: int,
) -> tuple[int, int]:
    """Fill in `reached` from step `first`. Gives the first step and place that win, or NONE twice."""
    for step in range(first, end):
        for place in range(len(is_goal)):
            for index in range(moves.firsts[place], moves.firsts[place + 1]):
                move = moves.table[index]
                stages = stages_after(move, reached, step)
                if stages & ~reached[step, place] and is_safe(move, danger, step, place):
                    reached[step, place] |= stages
            if is_goal[place] and reached[step, place] >> np.uint64(won):
                return step, place
    return NONE, NONE


@inlined_helper
def stages_after(move: Move, reached: Array2D[UInt64], step: int) -> np.uint64:
    if move.steps > step:
        return np.uint64(0)
    return (reached[step - move.steps, move.source] & move.stages) << np.uint64(move.gain)


@inlined_helper
def is_safe(move: Move, danger: Array2D[UInt8], step: int, place: int) -> bool:
    for moment in range(step - move.steps, step + 1):
        if (danger[moment, move.source] | danger[moment, place]) & move.dangers:
            return False
    return True


def trace_back(
    moves: Moves, danger: np.ndarray, reached: np.ndarray, step: int, place: int, stage: int
) -> list[tuple[int, int, Move]]:
    """The way to a place, step and stage, as (step, place, the move that ends there) from the first move."""
    table, way = moves.table.view((np.record, Move.dtype)), []
    while step or stage:
        move = next(
            move
            for move in table[moves.firsts[place] : moves.firsts[place + 1]]
            if int(stages_after(move, reached, step)) >> stage & 1 and is_safe(move, danger, step, place)
        )
        way.append((step, place, move))
        step, place, stage = step - int(move.steps), int(move.source), stage - int(move.gain)
    return way[::-1]
