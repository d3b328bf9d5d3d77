"""A whole analysis of a scene: its watched floor, its ghost route and its exploits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guard3d.analysis.coverage import Coverage, measure_coverage
from guard3d.analysis.errands import Errand, errands_of
from guard3d.analysis.exploits import Exploit, exploits_given
from guard3d.analysis.floor import Progress, quietly
from guard3d.analysis.ghost import Ghost, find_ghost
from guard3d.analysis.route import GhostRoute
from guard3d.analysis.scenes import as_scene
from guard3d.arrays import Vector
from guard3d.checks import as_point
from guard3d.formats.files import FilePath, as_path
from guard3d.scene.scene import Scene


class Place(NamedTuple):
    """The floor at the start, a shard or the goal."""

    name: str
    position: Vector
    watched_share: float
    safe_windows: list[tuple[float, float]]


@dataclass(frozen=True)
class Analysis:
    scene: Scene
    coverage: Coverage
    ghost: Ghost
    places: list[Place]
    exploits: list[Exploit]

    @property
    def ghost_route(self) -> GhostRoute | None:
        return self.ghost.route

    def save_plans(self, folder: FilePath = ".") -> list[Path]:
        """Write a PNG plan of each floor, from the lowest up, and return their paths."""
        from guard3d.analysis.pictures import save_plot
        from guard3d.analysis.plans import floor_plans

        plans = enumerate(floor_plans(self.scene, self.coverage, self.ghost_route), 1)
        return [
            save_plot(plan, as_path(folder), f"{self.scene.name}-floor{number}") for number, plan in plans
        ]

    def save_exploits(self, folder: FilePath = ".") -> list[Path]:
        """Write a recording of each exploit, and return their paths."""
        names = (f"{self.scene.name}-{each.kind}{number}.g3d" for number, each in enumerate(self.exploits, 1))
        return [each.save(as_path(folder) / name) for each, name in zip(self.exploits, names, strict=True)]

    def as_dict(self) -> dict[str, Any]:
        """What `guard3d analyze --json` prints."""
        coverage = self.coverage
        return {
            "scene": self.scene.name,
            "watched_share": coverage.watched_share,
            "never_watched_share": coverage.never_watched_share,
            "always_watched_share": coverage.always_watched_share,
            **self.ghost.as_dict(),
            "exploits": [exploit.as_dict() for exploit in self.exploits],
            "places": [place._asdict() for place in self.places],
            "floor": {
                "area": round(coverage.area, 2),
                "area_left_out": round(coverage.area_left_out, 2),
                "spacing": coverage.spacing,
                "step": coverage.step,
                "seconds": round(coverage.seconds, 3),
                "points": coverage.points.round(3).tolist(),
                "watched_share": np.round(coverage.shares, 5).tolist(),
                "longest_safe": coverage.longest_safe.round(3).tolist(),
            },
        }


def analyze(
    scene: Scene | FilePath,
    seconds: float | None = None,
    spacing: float | None = None,
    progress: Progress = quietly,
) -> Analysis:
    """Measure the watched floor, and look for a ghost route and for exploits."""
    scene = as_scene(scene)
    coverage = measure_coverage(scene, seconds, spacing, progress=progress)
    game, errands = scene.build_game(), []
    if game.player is not None:
        start = as_point(game.player.position, "position")
        errands = [Errand("the start", start, 0.0, start), *errands_of(game, game.player.position)]
    places = [
        Place(name, position, coverage.share_at(spot), coverage.safe_windows(spot))
        for name, position, _, spot in errands
        if spot is not None
    ]
    exploits = [] if game.player is None else list(exploits_given(scene, coverage, progress))
    return Analysis(scene, coverage, find_ghost(scene, seconds, spacing, progress), places, exploits)
