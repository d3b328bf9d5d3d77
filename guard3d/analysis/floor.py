"""The floor that matters to an analysis, and how finely it is sampled in space and time."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from guard3d.analysis.errands import after_the_heist, patrol_paths, walks, with_open_doors
from guard3d.arrays import Bools, Floats
from guard3d.checks import as_number
from guard3d.errors import Guard3DError
from guard3d.game.game import Game
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.query.sampling import floor_triangles, plan_areas
from guard3d.world.world import World

SPACING = 0.5  # metres, on floors up to USUAL_SAMPLES large; larger ones are sampled more coarsely
USUAL_SAMPLES = 16_000
SURROUNDINGS = 15.0  # metres out of sight that a large floor keeps round its patrols and errands
MAX_SAMPLES = 500_000
MAX_CELLS = 100_000_000  # floor samples times moments; a search keeps 9 bytes for each
MAX_SECONDS = 7200.0

Progress = Callable[[str, float], object]  # told what is being done, and the share of it that is done


def quietly(_work: str, _done: float) -> None:
    """The `Progress` that shows nothing."""


class Floor(NamedTuple):
    """The polygons that a guard or the player could walk to, were no door locked: no wall tops or roofs."""

    is_used: Bools
    area: float
    whole_area: float  # before any outskirts were cut off


def used_floor(world: World) -> Floor:
    navmesh = with_open_doors(world.level.navmesh, range(len(world.level.doors)))
    corners, owners = floor_triangles(navmesh.surface)
    regions = navmesh.graph.polygons["region"]
    people = np.concatenate([world.positions, np.reshape([each.position for each in world.targets], (-1, 3))])
    is_used = np.full(len(regions), not len(people))
    names, firsts = np.unique(regions[owners], return_index=True)
    for person in np.unique(regions[navmesh.locate(people)[1]], return_index=True)[1]:
        is_reached = np.isfinite(walks(navmesh, people[person], corners[firsts].mean(axis=1)))
        is_used |= np.isin(regions, names[is_reached])
    area = float(areas_by_polygon(navmesh)[is_used].sum())
    return Floor(is_used, area, area)


def floor_in_play(game: Game) -> Floor:
    """The used floor, less the far reaches of a large one: a ground plane must not coarsen the samples."""
    floor, navmesh = used_floor(game.world), after_the_heist(game)
    paths = patrol_paths(game)
    if game.player is not None:
        ends = [game.player.position, *game.shards, *([game.goal] if game.goal else [])]
        paths += [navmesh.find_path(game.player.position, end).points for end in ends]
    if floor.area <= USUAL_SAMPLES * SPACING**2 or not paths:
        return floor
    corners, margin = (
        np.concatenate(paths),
        SURROUNDINGS + game.world.config_values("sight_range").max(initial=0),
    )
    low, high, bounds = corners.min(axis=0) - margin, corners.max(axis=0) + margin, navmesh.locator.bounds
    is_used = floor.is_used & (bounds["high_x"] >= low[0]) & (bounds["low_x"] <= high[0])
    is_used &= (bounds["high_z"] >= low[2]) & (bounds["low_z"] <= high[2])
    return Floor(is_used, float(areas_by_polygon(navmesh)[is_used].sum()), floor.area)


def areas_by_polygon(navmesh: NavMesh) -> Floats:
    corners, owners = floor_triangles(navmesh.surface)
    return np.bincount(owners, plan_areas(corners), len(navmesh.mesh.polygons)).astype(np.float64)


def least_spacing(floor: Floor) -> float:
    return math.ceil(100 * math.sqrt(floor.whole_area / MAX_SAMPLES)) / 100


def choose_spacing(floor: Floor, spacing: Any) -> float:
    least = least_spacing(floor)
    if spacing is None:
        return max(SPACING, round(math.sqrt(floor.area / USUAL_SAMPLES), 1), least)
    spacing = as_number(spacing, "spacing", 0.05, 100)
    if spacing < least:
        raise Guard3DError(f"a spacing of {spacing:g} m is too fine for this floor: use {least:g} or more")
    return spacing


def count_steps(seconds: Any, usual_seconds: float, step: float, samples: int) -> int:
    """How many steps of time follow the first. A span that nobody asked for is cut to what fits."""
    most = max(MAX_CELLS // max(samples, 1), 1)
    if seconds is None:
        return min(math.ceil(min(usual_seconds, MAX_SECONDS) / step), most)
    steps = math.ceil(as_number(seconds, "seconds", 1, MAX_SECONDS) / step - 1e-9)
    if steps > most:
        raise Guard3DError(
            f"{seconds:g} s is too long for {samples:,} floor samples: "
            f"use at most {math.floor(most * step):,} s, or a wider spacing"
        )
    return steps
