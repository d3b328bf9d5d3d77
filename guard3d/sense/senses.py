"""The senses of a whole crowd: every guard, every target, every tick."""

import numpy as np

from guard3d.arrays import Array, Ints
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
from guard3d.sense.vision import Pair, look_for_targets


class Senses:
    """Each method writes into `minds`; those that return a count have filled that many `reports`."""

    def __init__(self, level: Level, tick_rate: float) -> None:
        self._level, self._tick_rate = level, tick_rate
        self._pairs, self._seen = np.zeros(16, Pair.dtype), 0  # who saw whom in the last tick

    def look(
        self,
        minds: Array[Mind],
        bodies: Array[Body],
        configs: Array[Config],
        targets: Array[TargetRecord],
        reports: Array[Report],
    ) -> int:
        self._seen = count = look_for_targets(bodies, configs, targets, *self._level.occluders(), self._pairs)
        if count > len(self._pairs):
            self._pairs = np.zeros(2 * count, Pair.dtype)
            return self.look(minds, bodies, configs, targets, reports)
        if count:
            self._measure_light(targets)
        return remember_sights(minds, bodies, configs, targets, self._pairs, count, self._tick_rate, reports)

    def _measure_light(self, targets: Array[TargetRecord]) -> None:
        if not self._level.lamps:
            targets["light"] = self._level.ambient_light
        else:
            seen = np.unique(self._pairs["target"][: self._seen])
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
        pairs = self._pairs[: self._seen]
        return pairs["guard"][pairs["target"] == target]

    def renumber(self, field: str, removed: int) -> None:
        """Keep `watchers` right when a "guard" or a "target" is removed between ticks."""
        pairs = self._pairs[: self._seen]
        kept = pairs[pairs[field] != removed]
        kept[field] -= kept[field] > removed
        self._pairs[: len(kept)], self._seen = kept, len(kept)
