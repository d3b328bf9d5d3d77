"""Sight and touch for a whole crowd of guards, or of cameras."""

import numpy as np

from guard3d.arrays import Array, Ints
from guard3d.body import Body
from guard3d.config import Config
from guard3d.geometry.raycast import RecentHits
from guard3d.level.level import Level
from guard3d.mind import Mind
from guard3d.reports import Report
from guard3d.sense.hostility import Sides
from guard3d.sense.memory import remember
from guard3d.sense.perception import SHADOW_SLOTS, Percept, perceive
from guard3d.sense.targets import TargetRecord
from guard3d.sense.vision import SEEN


class Senses:
    def __init__(self, level: Level, tick_rate: float) -> None:
        self._level, self._tick_rate = level, tick_rate
        self.percepts, self.count = np.zeros(16, Percept.dtype), 0  # of the last tick
        self._recent_hits = np.zeros((0, SHADOW_SLOTS), RecentHits.dtype)

    def look(
        self,
        minds: Array[Mind],
        bodies: Array[Body],
        configs: Array[Config],
        targets: Array[TargetRecord],
        sides: Sides,
        reports: Array[Report],
    ) -> int:
        """Write into `minds` what each senses of `targets`, and return how many `reports` that made."""
        if len(self._recent_hits) < len(minds):
            self._recent_hits = np.zeros((2 * len(minds), SHADOW_SLOTS), RecentHits.dtype)
        scene = *sides, self._level.occluders(), self._level.lighting(), self._recent_hits
        # The last row is where `perceive` works on percepts that it may not keep.
        while (count := perceive(minds, bodies, configs, targets, *scene, self.percepts)) >= len(
            self.percepts
        ):
            self.percepts = np.zeros(2 * count, Percept.dtype)
        self.count = count
        return remember(minds, bodies, configs, targets, self.percepts, count, self._tick_rate, reports)

    def watchers(self, minds: Array[Mind], target_id: int) -> Ints:
        """The rows of those that saw a target in the last tick, whether or not it had their attention."""
        percepts = self.percepts[: self.count]
        saw = (percepts["target_id"] == target_id) & (percepts["reason"] == SEEN) & ~percepts["is_hiding"]
        if not saw.any():
            return np.zeros(0, np.int32)
        return np.flatnonzero(np.isin(minds["id"], percepts["guard_id"][saw])).astype(np.int32)
