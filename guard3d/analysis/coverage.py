"""How much of the time each piece of floor is watched."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from guard3d.analysis.errands import longest_lap
from guard3d.analysis.floor import Progress, choose_spacing, count_steps, floor_in_play, quietly
from guard3d.analysis.patrols import Patrols, Watched
from guard3d.analysis.scenes import as_scene
from guard3d.arrays import Bools, Floats, Ints, Points
from guard3d.checks import as_flag, as_point, format_point
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath
from guard3d.navigation.query.floor_grid import FloorGrid
from guard3d.scene.scene import Scene
from guard3d.world.route import FLOOR_REACH

STEP = 0.1  # seconds between looks
LAPS = 2  # of the longest patrol are watched, within these bounds in seconds:
SHORTEST_WATCH, LONGEST_WATCH = 60.0, 240.0


@dataclass(frozen=True, eq=False, repr=False)
class Coverage:
    """What the guards and cameras see of the floor while nothing disturbs them. Shares run from 0 to 1."""

    points: Points  # (n, 3): samples of the floor that a guard or the player can get to
    watched: Bools  # (moments, n): whether any guard would see someone there
    spacing: float  # metres between samples
    step: float  # seconds between moments
    area: float  # of that floor, in square metres
    area_left_out: float  # of a large floor, far from every patrol and errand
    _grid: FloorGrid = field(kw_only=True)
    _samples: Ints = field(kw_only=True)  # each point's number in the grid

    def __repr__(self) -> str:
        return f"<Coverage: {self.watched_share:.0%} watched, {self.never_watched_share:.0%} never>"

    @property
    def seconds(self) -> float:
        return len(self.watched) * self.step

    @cached_property
    def shares(self) -> Floats:
        """For each point, the share of the time that it is watched."""
        return self.watched.mean(axis=0)

    @property
    def watched_share(self) -> float:
        """The share of the floor that is in view at an average moment."""
        return float(self.shares.mean())

    @property
    def never_watched(self) -> Floats:
        """The points that no guard ever sees."""
        return self.points[self.shares == 0]

    @property
    def never_watched_share(self) -> float:
        return float((self.shares == 0).mean())

    @property
    def always_watched_share(self) -> float:
        return float((self.shares == 1).mean())

    @cached_property
    def longest_safe(self) -> Floats:
        """For each point, its longest safe window in seconds."""
        run, longest = np.zeros(len(self.points)), np.zeros(len(self.points))
        for watched in self.watched:
            run += 1
            run *= ~watched
            np.maximum(longest, run, out=longest)
        return longest * self.step

    def share_at(self, point: Any) -> float:
        """The share of the time that the floor at a point is watched."""
        return float(self.shares[self._sample_at(point)])

    def safe_windows(self, point: Any) -> list[tuple[float, float]]:
        """The (start, end) times between which nobody watches the floor at a point."""
        is_safe = ~self.watched[:, self._sample_at(point)]
        edges = np.flatnonzero(np.diff(is_safe, prepend=False, append=False)) * self.step
        return [(start, end) for start, end in edges.round(6).reshape(-1, 2).tolist()]

    def _sample_at(self, point: Any) -> int:
        point = as_point(point, "point")
        (found,) = np.nonzero(self._samples == self._grid.nearest([point])[0])
        if not len(found) or np.linalg.norm(self.points[found[0]] - point) > FLOOR_REACH + self.spacing:
            raise Guard3DError(f"{format_point(point)} is not on floor that a guard or the player can reach")
        return int(found[0])


def measure_coverage(
    scene: Scene | FilePath,
    seconds: float | None = None,
    spacing: float | None = None,
    crouching: bool = False,
    progress: Progress = quietly,
) -> Coverage:
    """Run the patrols, and note when a player on each piece of floor would be seen."""
    scene, crouching = as_scene(scene), as_flag(crouching, "crouching")
    game = scene.build_game()
    world, floor = game.world, floor_in_play(game)
    if not floor.area:
        raise Guard3DError(f"{scene.name} has no floor to analyse")
    grid = world.level.navmesh.floor_grid(choose_spacing(floor, spacing))
    samples = np.flatnonzero(floor.is_used[grid.polygons]).astype(np.int32)
    usual = min(max(LAPS * longest_lap(world), SHORTEST_WATCH), LONGEST_WATCH)
    watched = np.zeros((count_steps(seconds, round(usual), STEP, len(samples)), len(samples)), bool)

    patrols, points = Patrols(scene, STEP), Watched(grid.points[samples])
    minds = [patrols.minds(row, grid.points[samples]) for row in range(len(patrols.names))]
    for first, bodies in patrols.run_to(len(watched)):
        progress("watching the floor", first / len(watched))
        for guard, config in enumerate(patrols.configs):
            configs = np.full(len(bodies), config)
            moments, seen = points.seen(patrols.level, bodies[:, guard], configs, crouching)
            watched[first + moments, seen] |= minds[guard][seen]
    return Coverage(
        grid.points[samples],
        watched,
        grid.spacing,
        STEP,
        floor.area,
        floor.whole_area - floor.area,
        _grid=grid,
        _samples=samples,
    )
