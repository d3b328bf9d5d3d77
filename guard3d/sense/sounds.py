"""Noises and shouts, from when they are made until they are heard.

That is the next tick, unless hundreds need a way round walls at once. Then each tick does a fixed amount
of that work, and the rest wait their turn.
"""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from guard3d.arrays import Array, Vector
from guard3d.body import Body
from guard3d.budget import Budget
from guard3d.config import Config
from guard3d.level.level import Level
from guard3d.mind import CURIOUS_FROM, NOBODY, Lead, Mind
from guard3d.reports import Report
from guard3d.sense.diffraction import MOST_BENDS, Bend
from guard3d.sense.hearing import CLOSED_DOOR_LOSS, Listener, Sound, Walks, deliver, find_listeners
from guard3d.sense.hostility import EVERY_TEAM, Sides
from guard3d.sense.stimuli import Stimulus
from guard3d.sense.targets import TargetRecord

WORK_PER_TICK, MOST_WORK = 400, 2500
_WORK_PER_FLOOD, _WORK_PER_SHOUT = 200, 100
_MOST_WALLED_OFF = 24  # listeners at a time
_BACKLOG, _NEAR = 4, 4.0  # with so many shouts waiting, those from so many metres apart are one
_LONG_BACKLOG = 16
_SHOWN_FOR = 1.0  # seconds that a noise stays in `recent`


class Noise(NamedTuple):
    position: Vector
    loudness: float
    time: float
    target: int  # the id of who made it; NOBODY for a distraction


class Guards(NamedTuple):
    """Those who may hear."""

    minds: Array[Mind]
    bodies: Array[Body]
    configs: Array[Config]


class Sounds:
    def __init__(self, level: Level, tick_rate: float) -> None:
        self._level, self._tick_rate = level, tick_rate
        self.noises: deque[Sound] = deque()
        self.shouts: deque[Sound] = deque()
        self.budget = Budget(WORK_PER_TICK, MOST_WORK)
        self._recent: deque[Noise] = deque(maxlen=1024)
        self._bends, self._is_shouts_turn = np.zeros(MOST_BENDS, Bend.dtype), False
        self._make_room(0)
        self._backlog = 0  # noises left over from earlier ticks

    def add_noise(self, position: Vector, loudness: float, target: int, time: float) -> None:
        if loudness <= 0:
            return
        self._recent.append(Noise(position, loudness, time, target))
        sound = noise_at(position, loudness, target)
        for place in range(self._backlog if target != NOBODY else 0):
            if self.noises[place].stimulus.source == target:  # footsteps must not pile up
                self.noises[place] = sound._replace(loudness=max(loudness, self.noises[place].loudness))
                return
        self.noises.append(sound)

    def add_shout(self, shout: Sound) -> None:
        for place, other in enumerate(self.shouts if len(self.shouts) >= _BACKLOG else ()):
            if _is_same_news(other, shout) and math.dist(other.origin, shout.origin) <= _NEAR:
                self.shouts[place] = other._replace(stimulus=shout.stimulus)
                return
        if len(self.shouts) >= _LONG_BACKLOG:  # the oldest that a later one makes stale is dropped
            stale = (old for old in self.shouts if _is_same_news(old, shout))
            if (oldest := next(stale, None)) is not None:
                self.shouts.remove(oldest)
        self.shouts.append(shout)

    def hear_waiting(
        self, guards: Guards, targets: Array[TargetRecord], sides: Sides, tick: int, reports: Array[Report]
    ) -> Iterator[int]:
        """Let sounds be heard until the tick's work is done. After each, yields the number of `reports`."""
        self.budget.top_up(tick)
        while self.budget.left > 0 and (self.noises or self.shouts):
            self._is_shouts_turn = bool(self.shouts) and not (self._is_shouts_turn and self.noises)
            waiting = self.shouts if self._is_shouts_turn else self.noises
            count, rest = self.hear(waiting.popleft(), guards, targets, sides, tick, reports)
            if rest is not None:
                waiting.appendleft(rest)
            yield count
        self._backlog = len(self.noises)

    def hear(
        self,
        sound: Sound,
        guards: Guards,
        targets: Array[TargetRecord],
        sides: Sides,
        tick: int,
        reports: Array[Report],
    ) -> tuple[int, Sound | None]:
        """The number of reports, and the sound as the guards who are left have yet to hear it."""
        if len(self._listeners) < len(guards.minds):
            self._make_room(2 * len(guards.minds))
        kind, walls, maker = sound.stimulus.kind, self._level.occluders(), 0
        if kind == Lead.FOOTSTEPS:
            maker = targets["id"].searchsorted(sound.stimulus.source)
        makers = targets[maker : maker + (kind == Lead.FOOTSTEPS)]
        clock = tick, self._tick_rate
        most = len(guards.minds) if kind == Lead.DISTRACTION else _MOST_WALLED_OFF
        count, walled_off, farthest, next_id = find_listeners(
            *guards, makers, *sides, walls, sound, self._tick_rate, self._listeners, self._walks, most
        )
        self.budget.left -= _WORK_PER_SHOUT if sound.carry else 0
        if not count:
            return 0, None
        listeners = self._listeners[:count]
        if walled_off:
            if kind == Lead.DISTRACTION:
                listeners = listeners[np.argsort(-listeners["spare"], kind="stable")]
            feet, lengths = self._walks.feet[:walled_off], self._walks.lengths
            self._level.navmesh.fill_walking_distances(
                sound.origin, feet, farthest, CLOSED_DOOR_LOSS, lengths
            )
            self.budget.left -= _WORK_PER_FLOOD + count
        reported, rays = deliver(
            guards.minds,
            guards.configs,
            walls,
            sound,
            listeners,
            self._walks.lengths,
            self._bends,
            *clock,
            reports,
        )
        self.budget.left -= 2 * rays
        return reported, None if next_id == NOBODY else sound._replace(first_id=next_id)

    def recent(self, now: float) -> list[Noise]:
        """The noises of the last second, for drawing."""
        while self._recent and self._recent[0].time < now - _SHOWN_FOR:
            self._recent.popleft()
        return list(self._recent)

    @property
    def turn(self) -> tuple[bool, int]:
        """How far it has got with what is waiting."""
        return self._is_shouts_turn, self._backlog

    @turn.setter
    def turn(self, turn: tuple[bool, int]) -> None:
        self._is_shouts_turn, self._backlog = turn

    def keep_only_footsteps_of(self, targets: set[int]) -> None:
        for source in {sound.stimulus.source for sound in self.noises} - targets - {NOBODY}:
            self.forget_target(source)

    def forget_target(self, target: int) -> None:
        """Its noises are still heard, as nobody's."""
        for waiting in (self.noises, self.shouts):
            for place, sound in enumerate(list(waiting)):
                if sound.stimulus.source == target:
                    kind = sound.stimulus.kind if sound.carry else Lead.DISTRACTION.value
                    stimulus = sound.stimulus._replace(kind=kind, source=NOBODY, names_a_suspect=False)
                    waiting[place] = sound._replace(stimulus=stimulus)

    def _make_room(self, listeners: int) -> None:
        self._listeners = np.zeros(listeners, Listener.dtype)
        self._walks = Walks(np.zeros((listeners, 3)), np.zeros(listeners))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {
            "_listeners": self._listeners[:0],
            "_walks": Walks(np.zeros((0, 3)), np.zeros(0)),
        }


def _is_same_news(one: Sound, other: Sound) -> bool:
    is_grave = one.stimulus.is_grave or other.stimulus.is_grave
    return one.stimulus.source == other.stimulus.source and one.audience == other.audience and not is_grave


def noise_at(position: Vector, loudness: float, target: int = NOBODY) -> Sound:
    kind = Lead.DISTRACTION if target == NOBODY else Lead.FOOTSTEPS
    stimulus = Stimulus(kind.value, position, CURIOUS_FROM, target)
    return Sound(stimulus, position, loudness, 0.0, NOBODY, EVERY_TEAM, False, 0)
