"""Knocking a guard out, dragging the body and hiding it."""

import numpy as np

from guard3d.arrays import Vector
from guard3d.game.reach import ARM, is_at_hand
from guard3d.geometry.vectors import scale
from guard3d.world.guard import Guard
from guard3d.world.world import World

TRAIL = 0.7  # metres behind the player that a body is dragged


class Takedowns:
    def __init__(self, world: World) -> None:
        self._world = world
        self.dragged: Guard | None = None

    def grab(self, feet: Vector) -> None:
        """Let go of a body; or take hold of the nearest, first knocking it out if it is off its guard."""
        if self.dragged is not None:
            self.dragged = None
        elif (guard := self.within_reach(feet)) is not None:
            if not guard.is_down:
                guard.knock_out()
            guard.hidden, self.dragged = False, guard

    def within_reach(self, feet: Vector) -> Guard | None:
        gaps = np.linalg.norm(self._world.positions - feet, axis=1)
        for row in sorted(np.flatnonzero(gaps <= 2 * ARM).tolist(), key=gaps.__getitem__):
            guard = self._world.guards[row]
            is_off_guard = guard.is_down or not (guard.facts["sees"] or guard.facts["feels"])
            if is_off_guard and is_at_hand(self._world.level, feet, guard.position.tolist()):
                return guard
        return None

    def drag(self, feet: Vector, facing: Vector) -> None:
        if self.dragged is not None and (self.dragged.removed or not self.dragged.is_down):
            self.dragged = None
        if self.dragged is not None:
            self.dragged.position = self._world.level.navmesh.move(feet, scale(facing, -TRAIL))

    def stow(self, locker: Vector) -> None:
        if self.dragged is not None:
            self.dragged.position, self.dragged.hidden, self.dragged = locker, True, None
