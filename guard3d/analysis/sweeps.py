"""Analysing a scene again and again with other guard settings, in parallel."""

import math
import sys
from collections.abc import Iterable, Mapping
from itertools import product
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from guard3d.analysis.coverage import measure_coverage
from guard3d.analysis.floor import Progress, quietly
from guard3d.analysis.ghost import Ghost, find_ghost
from guard3d.analysis.scenes import EditedScene, as_scene
from guard3d.config import GuardConfig
from guard3d.errors import Guard3DError
from guard3d.formats.files import FilePath
from guard3d.scene.scene import Scene
from guard3d.world.edits import SetConfig

MAX_VARIANTS = 1000
MOST_JOBS = 8  # unless asked for more: on a large level, each may need 1 GB


class Variant(NamedTuple):
    """The outcome with every guard given these settings."""

    settings: dict[str, float | str]
    watched_share: float
    never_watched_share: float
    ghost: Ghost

    @property
    def ghost_time(self) -> float | None:
        return None if self.ghost.route is None else self.ghost.route.duration

    def as_dict(self) -> dict[str, Any]:
        shares = {"watched_share": self.watched_share, "never_watched_share": self.never_watched_share}
        return {"settings": self.settings, **shares, **self.ghost.as_dict()}


def vary(
    scene: Scene | FilePath,
    values: Mapping[str, Iterable[float | str]],
    seconds: float | None = None,
    spacing: float | None = None,
    jobs: int | None = None,
    progress: Progress = quietly,
) -> list[Variant]:
    """Analyse each combination of the values given for some `GuardConfig` fields, in `jobs` processes."""
    from joblib import Parallel, cpu_count, delayed

    combinations, scene = _combinations(values), as_scene(scene)
    if jobs is not None and (isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1):
        raise Guard3DError(f"jobs must be a whole number, 1 or more, not {brief(jobs)}")
    scene.build_game()  # so that a first run compiles most kernels once, and not in every process
    if getattr(sys, "frozen", False):  # each process would be the game again
        jobs = 1
    parallel = Parallel(min(jobs or min(cpu_count(), MOST_JOBS), len(combinations)), return_as="generator")
    work = f"analysing {len(combinations)} variants"
    progress(work, 0.0)
    variants = []
    for variant in parallel(delayed(_try)(scene, each, seconds, spacing) for each in combinations):
        variants.append(variant)
        progress(work, len(variants) / len(combinations))
    return variants


def _combinations(values: Any) -> list[dict[str, float | str]]:
    if not isinstance(values, Mapping) or not values:
        raise Guard3DError(f'give values for a field, as in {{"sight_range": [8, 12]}}, not {brief(values)}')
    columns = []
    for name, given in values.items():
        setting = GuardConfig.setting(name)
        columns.append(
            [] if isinstance(given, str) or not np.iterable(given) else list(map(setting.check, given))
        )
        if not columns[-1]:
            raise Guard3DError(f"{name} needs a list of values, not {brief(given)}")
    if (count := math.prod(map(len, columns))) > MAX_VARIANTS:
        raise Guard3DError(
            f"{count:,} combinations are more than the limit of {MAX_VARIANTS:,}: give fewer values"
        )
    return [dict(zip(values, row, strict=True)) for row in product(*columns)]


def _try(scene: Scene, settings: dict[str, Any], seconds: float | None, spacing: float | None) -> Variant:
    edited = EditedScene(scene, [SetConfig(name, value) for name, value in settings.items()])
    coverage, ghost = measure_coverage(edited, seconds, spacing), find_ghost(edited, seconds, spacing)
    return Variant(settings, coverage.watched_share, coverage.never_watched_share, ghost)


def describe(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"
