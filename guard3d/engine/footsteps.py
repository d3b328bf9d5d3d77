"""How loud a target's steps are, from how it moves."""

import math
from dataclasses import dataclass

import numpy as np

from guard3d.checks import Vector
from guard3d.sense.hearing import CROUCHING, SPRINTING, WALKING

WINDOW = 0.08  # seconds over which speed is measured; longer than a step of the game's own physics
QUIETEST = 0.05  # m/s; below this it is standing
FASTEST = 10  # times the sprint speed; above this it is being carried


@dataclass
class Footsteps:
    """A speed counts once it has held for two windows in a row, which a teleport never does."""

    walk_speed: float
    sprint_speed: float
    speed: float = 0.0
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
            self.speed, self._last_speed = min(latest, self._last_speed), latest
            self._start, self._elapsed = feet, 0.0

    def stop(self) -> None:
        self.speed, self._last_speed, self._start = 0.0, 0.0, None

    def loudness(self, crouching: bool) -> float:
        if not QUIETEST < self.speed < FASTEST * self.sprint_speed:
            return 0.0
        loudness = np.interp(self.speed, (0, self.walk_speed, self.sprint_speed), (0, WALKING, SPRINTING))
        return min(float(loudness), CROUCHING if crouching else SPRINTING)
