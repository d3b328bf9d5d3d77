"""One search: the guards who are after the same last known position, and the belief that they share."""

from typing import Any

import numpy as np

from guard3d.act.action_state import ActionState
from guard3d.arrays import Array, Floats, Ints, Points, Vector
from guard3d.body import Body
from guard3d.config import Config
from guard3d.mind import Mind
from guard3d.search.belief import MOST_CELLS, Cell, spread, wipe_seen
from guard3d.search.ground import Ground
from guard3d.search.sharing import share_out

HEAD_START = 1.0  # metres, for the gap between a position and the floor sample nearest to it


class Party:
    def __init__(self, origin: Vector, lost_time: float, speed: float, ground: Ground) -> None:
        self.origin, self.lost_time, self.speed = origin, lost_time, speed
        self._cells = np.zeros(len(ground.points), Cell.dtype)
        self._reached, self._count = np.zeros(MOST_CELLS, np.int32), 1  # the origin always comes first
        self._reached[:1] = ground.nearest(np.array([origin]))
        self._seed()

    def _seed(self) -> None:
        origin = self._cells[self._reached[0]]
        origin["weight"], origin["run"], origin["place"], origin["spreading"] = 1, 0, 1, True

    def update(
        self,
        ground: Ground,
        members: Ints,
        standing_on: Ints,
        minds: Array[Mind],
        duties: Array[ActionState],
        bodies: Array[Body],
        configs: Array[Config],
        time: float,
    ) -> None:
        """Spread the belief, wipe what the members can see, and send them to what is left."""
        run = HEAD_START + self.speed * (time - self.lost_time)
        cells, floor = self._cells, (ground.points, ground.neighbours, ground.shut)
        self._count = spread(cells, self._reached, self._count, *floor, run)
        reached = self._reached[: self._count]

        walls = ground.level.occluders()[0]
        wipe_seen(cells, reached, ground.points, ground.neighbours, members, bodies, configs, walls, run)

        guards = members, standing_on, minds, duties, bodies
        if not share_out(*guards, cells, reached, *floor, run, ground.queue, ground.steps):
            self._seed()  # it slipped past unseen, so think again from where it was lost

    def heat(self, points: Points) -> tuple[Floats, Floats]:
        """The likely places, and the chance of each."""
        reached = self._reached[: self._count]
        weights = self._cells["weight"][reached].astype(float)
        return points[reached[weights > 0]], weights[weights > 0] / (weights.sum() or 1)

    def move(self, old_points: Points, ground: Ground) -> None:
        """Carry the belief over to new floor samples, after a rebake or a change of locks."""
        reached, old_cells = self._reached[: self._count], self._cells
        nearest = ground.nearest(old_points[reached])
        first = np.sort(np.unique(nearest, return_index=True)[1])
        cells = nearest[first]
        self._cells = np.zeros(len(ground.points), Cell.dtype)
        self._cells[cells] = old_cells[reached[first]]
        self._reached[: len(cells)], self._count = cells, len(cells)
        self._cells["place"][cells] = 1 + np.arange(len(cells))
        self._cells["spreading"][cells] = True  # a way may have opened anywhere

    def __getstate__(self) -> dict[str, object]:
        """Only the cells in use: there is one for each square metre of the level."""
        return vars(self) | {"_cells": (len(self._cells), self._cells[self._reached[: self._count]])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        size, in_use = state["_cells"]
        self._cells = np.zeros(size, Cell.dtype)
        self._cells[self._reached[: self._count]] = in_use
