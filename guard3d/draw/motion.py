"""Poses between two ticks, so that movement is smooth at any frame rate."""

import math

import numpy as np

from guard3d.arrays import Floats, Vector
from guard3d.world.world import World

TELEPORT = 2.0  # metres in one tick; nobody is drawn on the way over more
TURN_RATE = 16.0  # per second: the player's facing changes at once, and the figure follows


class Motion:
    def __init__(self, world: World) -> None:
        self._world = world
        self._heading: float | None = None
        self.remember()

    def remember(self) -> None:
        world = self._world
        self._positions, self._facings = world.positions, world.facings
        self._player = np.array(world.targets[0].position) if world.targets else None

    def guards(self, blend: float) -> tuple[Floats, Floats]:
        """Every guard's position and facing."""
        positions, facings = self._world.positions, self._world.facings
        if blend >= 1 or len(positions) != len(self._positions):
            return positions, facings
        turned = facings + (self._facings - facings) * (1 - blend)
        turned[:, 0] += 1e-30  # half way through an about-turn there is no direction
        turned /= np.hypot(turned[:, :1], turned[:, 2:])
        return _between(self._positions, positions, blend), turned

    def player(self, blend: float, facing: Vector, dt: float) -> tuple[Floats, Floats]:
        """The player's position, and a facing that eases toward the given one."""
        position = np.array(self._world.targets[0].position)
        heading = math.atan2(facing[0], facing[2])
        if self._heading is not None:
            heading += math.remainder(self._heading - heading, math.tau) * math.exp(-TURN_RATE * dt)
        self._heading = heading
        if self._player is not None:
            position = _between(self._player, position, blend)
        return position, np.array([math.sin(heading), 0, math.cos(heading)])


def _between(before: Floats, now: Floats, blend: float) -> Floats:
    back = before - now
    return now + back * ((1 - blend) * (np.abs(back).max(axis=-1, keepdims=True) < TELEPORT))
