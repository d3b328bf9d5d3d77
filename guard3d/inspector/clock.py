"""Turns frames into ticks, with pause, single step and a time scale."""

from guard3d.checks import as_number
from guard3d.world.timestep import ticks_due

MAX_TIME_SCALE = 16.0


class Clock:
    """Says how many ticks each frame should run. The inspector's time controls drive it."""

    def __init__(self) -> None:
        self.paused = False
        self._time_scale = 1.0
        self.owed = 0.0  # in ticks, less than one
        self._single_steps = 0

    @property
    def time_scale(self) -> float:
        """Simulated seconds per real second."""
        return self._time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._time_scale = as_number(scale, "time_scale", 0, MAX_TIME_SCALE)

    @property
    def blend(self) -> float:
        """How far to draw from the tick before (0) to the latest (1). A pause shows the latest exactly."""
        return 1.0 if self.paused else self.owed

    def step_once(self) -> None:
        """Pause, and let the next frame run one tick."""
        self.paused = True
        self._single_steps += 1

    def ticks_for(self, frame_dt: float, tick_dt: float) -> int:
        """The number of ticks to run in a frame that took `frame_dt` seconds. Call it once a frame."""
        scale = 0.0 if self.paused else self._time_scale
        ticks, self.owed = ticks_due(self.owed, as_number(frame_dt, "dt", 0), scale / tick_dt)
        ticks, self._single_steps = ticks + self._single_steps, 0
        return ticks
