"""How loud a target's steps are. The demo's player and a game's own targets share this rule."""

import math
from dataclasses import dataclass

import numpy as np

from guard3d.arrays import Vector
from guard3d.sense.hearing import CROUCHING, SPRINTING, WALKING

WALK, SPRINT = 1.0, 2.0  # gaits; standing is 0, and there are all the gaits between
WINDOW = 0.08  # seconds over which speed is measured; longer than a step of the game's own physics
SLOWEST = 0.05  # m/s; below this it is standing
CARRIED = 10  # times the sprint speed; above this it takes no steps


def footstep_loudness(gait: float, crouching: bool) -> float:
    loudness = WALKING * gait if gait <= WALK else WALKING + (SPRINTING - WALKING) * (gait - WALK)
    return min(loudness, CROUCHING if crouching else SPRINTING)


@dataclass
class GaitMeter:
    """Finds the gait of a target that someone else moves.

    A speed counts once it has held for two windows in a row, which a teleport never does.
    """

    walk_speed: float
    sprint_speed: float
    gait: float = 0.0
    _last_speed: float = 0.0
    _elapsed: float = 0.0
    _start: Vector | None = None

    def follow(self, feet: Vector, dt: float) -> None:
        if self._start is None:
            self._start, self._elapsed = feet, 0.0
            return
        self._elapsed += dt
        if self._elapsed >= WINDOW:
            latest = math.hypot(feet[0] - self._start[0], feet[2] - self._start[2]) / self._elapsed
            speed, self._last_speed = min(latest, self._last_speed), latest
            gait = np.interp(speed, (0, self.walk_speed, self.sprint_speed), (0, WALK, SPRINT))
            self.gait = float(gait) if SLOWEST < speed < CARRIED * self.sprint_speed else 0.0
            self._start, self._elapsed = feet, 0.0

    def stop(self) -> None:
        self.gait, self._last_speed, self._start = 0.0, 0.0, None
