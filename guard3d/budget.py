"""A budget of work for each tick. It counts work and not time, so that runs repeat."""

from dataclasses import dataclass


@dataclass
class Budget:
    """A token bucket: quiet ticks save up for a burst, and a lasting load gets `per_tick`.

    Work is in units of about one ray. What a tick overspends, later ones pay for.
    """

    per_tick: int
    burst: int
    left: int = 0
    tick: int = -(1 << 30)  # when `left` was last topped up

    def top_up(self, tick: int) -> None:
        self.left, self.tick = min(self.left + (tick - self.tick) * self.per_tick, self.burst), tick
