"""The senses of a whole crowd: every guard, every target, every tick, with all the rays in one batch."""

import numpy as np

from guard3d.arrays import Array, Bools, Ints
from guard3d.body import Body
from guard3d.config import Config
from guard3d.level.level import Level
from guard3d.mind import NOBODY, Mind
from guard3d.reports import Report
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.sense.hearing import find_listeners
from guard3d.sense.memory import remember_noise, remember_shout, remember_sights
from guard3d.sense.sounds import Noise, Shout
from guard3d.sense.targets import TargetRecord
from guard3d.sense.vision import Pair, aim_at_targets

_NO_RAYS = np.zeros(0, np.bool_)


class Senses:
    """Each method writes into `minds`; those that return a count have filled that many `reports`."""

    def __init__(self, level: Level, tick_rate: float) -> None:
        self._level, self._tick_rate = level, tick_rate
        self._clear: Bools = _NO_RAYS
        self._make_room(16)

    def _make_room(self, rays: int) -> None:
        self._pairs = np.zeros(rays, Pair.dtype)
        self._eyes, self._heads = np.zeros((rays, 3)), np.zeros((rays, 3))

    def look(
        self,
        minds: Array[Mind],
        bodies: Array[Body],
        configs: Array[Config],
        targets: Array[TargetRecord],
        reports: Array[Report],
    ) -> int:
        count = aim_at_targets(bodies, configs, targets, self._pairs, self._eyes, self._heads)
        if count > len(self._pairs):
            self._make_room(2 * count)
            return self.look(minds, bodies, configs, targets, reports)
        clear = behind_glass = _NO_RAYS
        if count:
            level, eyes, heads = self._level, self._eyes[:count], self._heads[:count]
            clear = level.clear_lines(eyes, heads)
            behind_glass = level.crosses_glass(eyes, heads) if level.has_glass else np.zeros(count, np.bool_)
            self._measure_light(targets, clear)
        self._clear = clear
        return remember_sights(
            minds, bodies, configs, targets, self._pairs, clear, behind_glass, self._tick_rate, reports
        )

    def _measure_light(self, targets: Array[TargetRecord], clear: Bools) -> None:
        if not self._level.lamps:
            targets["light"] = self._level.ambient_light
        elif clear.any():
            seen = np.unique(self._pairs["target"][: len(clear)][clear])
            targets["light"][seen] = self._level.light_at(targets["position"][seen] + (0, LIGHT_HEIGHT, 0))

    def hear(
        self,
        noise: Noise,
        minds: Array[Mind],
        bodies: Array[Body],
        configs: Array[Config],
        tick: int,
        reports: Array[Report],
    ) -> int:
        listeners, spare = find_listeners(self._level, bodies, configs, noise.position, noise.loudness)
        if not len(listeners):
            return 0
        if noise.target == NOBODY:
            # A distraction draws only the guard who hears it best, of those with nobody in sight.
            best = np.lexsort((-spare, minds["tracking"][listeners]))[:1]
            listeners, spare = listeners[best], spare[best]
        return remember_noise(minds, listeners, spare, noise.position, noise.target, tick, reports)

    def hear_shout(
        self, shout: Shout, minds: Array[Mind], bodies: Array[Body], configs: Array[Config]
    ) -> None:
        listeners, _ = find_listeners(self._level, bodies, configs, shout.position, 0.0, shout.carry)
        remember_shout(minds, listeners[listeners != shout.shouter], shout.last_known, shout.target)

    def watchers(self, target: int) -> Ints:
        """The guards that saw a target in the last tick, whether or not it had their attention."""
        pairs = self._pairs[: len(self._clear)]
        return pairs["guard"][self._clear & (pairs["target"] == target)]

    def renumber(self, field: str, removed: int) -> None:
        """Keep `watchers` right when a "guard" or a "target" is removed between ticks."""
        numbers = self._pairs[field][: len(self._clear)]
        self._clear = self._clear & (numbers != removed)
        numbers -= numbers > removed
