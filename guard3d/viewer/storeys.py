"""A level's storeys, and the height at which to cut it away so that one of them is open to the sky."""

import math
from functools import lru_cache

import numpy as np

from guard3d import Level
from guard3d.analysis.storeys import storey_heights
from guard3d.draw.wall_tops import Floor

SAMPLES = 6000
WALL_SHOWN = 3.05  # metres above the highest floor in view, so that a wall of 3 m keeps its top
LEAST_ROOF = 8.0  # square metres; less is a lintel or an arch, and hides nobody for long
_HIGHEST_ROOF = 100.0


class Storeys:
    """`heights` has that of each storey's floor, rising."""

    def __init__(self, level: Level, floor: Floor) -> None:
        self.top = float(level.bounds[1][1])
        self._room, self.heights = level.settings.agent_height + 0.1, [0.0]
        self._cut_over = lru_cache(256)(self._find_cut)
        count, rng = SAMPLES * bool(len(floor.areas)), np.random.default_rng(0)
        weights = floor.areas * np.where(floor.is_used, 1, 0.25)
        rows = rng.choice(len(weights), count, p=weights / weights.sum()) if count else np.zeros(0, int)
        points = np.einsum("ij,ijk->ik", rng.dirichlet((1, 1, 1), count), floor.corners[rows])
        self._floors, self._is_used = points[:, 1], floor.is_used[rows]
        self._areas = (floor.areas / weights)[rows] * weights.sum() / SAMPLES  # that each stands for
        knees = points + np.array([0, 0.5, 0])
        self._ceilings = knees[:, 1] + level.first_hit(knees, knees + np.array([0, _HIGHEST_ROOF, 0]))
        points = points[(floor.is_used | floor.is_cut_off)[rows]]
        if len(points):
            self.heights = storey_heights(
                points, max(2 * math.sqrt(self._areas.mean()), 1), self._room
            ).tolist()

    def cut_over(self, height: float) -> float | None:
        """For someone whose feet are at a height: under the lowest roof, or None if nothing is that high."""
        return self._cut_over(round(height, 1))

    def number_of(self, height: float) -> int:
        return int(np.abs(np.subtract(self.heights, height)).argmin())

    def _find_cut(self, height: float) -> float | None:
        floors, ceilings = self._floors, self._ceilings
        counts = self._is_used | (np.abs(floors - height) < 0.5)
        roofed = np.flatnonzero(counts & (ceilings > height + self._room - 0.1) & np.isfinite(ceilings))
        roofed = roofed[ceilings[roofed].argsort()]
        lowest = self._areas[roofed].cumsum().searchsorted(min(LEAST_ROOF, self._areas[counts].sum() / 4))
        roof = ceilings[roofed[lowest]] if lowest < len(roofed) else math.inf
        highest_floor = floors[counts & (floors < roof - self._room)].max(initial=height)
        cut = float(min(roof - 0.05, highest_floor + WALL_SHOWN))
        return cut if cut < self.top else None
