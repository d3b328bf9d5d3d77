"""Noises and shouts, from when they are made until the next tick hears them."""

from collections import deque
from typing import NamedTuple

from guard3d.arrays import Vector
from guard3d.mind import NOBODY

_SHOWN_FOR = 1.0  # seconds that a noise stays in `recent`


class Noise(NamedTuple):
    position: Vector
    loudness: float
    time: float
    target: int  # who made it; NOBODY for a distraction


class Shout(NamedTuple):
    position: Vector
    carry: float  # metres
    shouter: int
    last_known: Vector
    target: int


class Sounds:
    def __init__(self) -> None:
        self.noises: list[Noise] = []
        self.shouts: list[Shout] = []
        self._recent: deque[Noise] = deque(maxlen=1024)

    def add_noise(self, position: Vector, loudness: float, target: int, time: float) -> None:
        if loudness > 0:
            self.noises.append(Noise(position, loudness, time, target))
            self._recent.append(self.noises[-1])

    def recent(self, now: float) -> list[Noise]:
        """The noises of the last second, for drawing."""
        while self._recent and self._recent[0].time < now - _SHOWN_FOR:
            self._recent.popleft()
        return list(self._recent)

    def forget_guard(self, index: int) -> None:
        """A shout is still heard when the shouter is gone."""
        self.shouts = [shout._replace(shouter=_renumbered(shout.shouter, index)) for shout in self.shouts]

    def forget_target(self, index: int) -> None:
        self.noises = [noise._replace(target=_renumbered(noise.target, index)) for noise in self.noises]
        self.shouts = [shout._replace(target=_renumbered(shout.target, index)) for shout in self.shouts]


def _renumbered(number: int, removed: int) -> int:
    return NOBODY if number == removed else number - (number > removed)
