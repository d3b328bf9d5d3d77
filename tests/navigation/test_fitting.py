"""If the guard fits, it passes: with 10 cm to spare a passage is open, and 5 cm too small it is shut."""

import numpy as np
import pytest

from guard3d import BakeSettings, Level
from guard3d.geometry.angles import cos_sin
from guard3d.geometry.raycast import Raycaster
from tests.navigation.bake.meshes import source_of
from tests.navigation.passages import KINDS, doorway_of_single_faces
from tests.support import level_with

SIZES = [(0.3, 1.8), (0.2, 0.6), (0.6, 2.4)]
UP = np.array([0, 1.0, 0])


def measured(passage):
    """The least width and headroom along a passage, by rays alone. Under a slope it reads up to 3 cm low."""
    rays = Raycaster(source_of(passage.mesh, *passage.boxes))
    ahead = (passage.middle[3:-1] - passage.middle[1:-3]) * (1, 0, 1)
    middle = passage.middle[2:-2] + 0.01 * ahead  # off the seams between pieces
    feet = middle + UP * (0.35 - rays.first_hits(middle + 0.35 * UP, middle - UP))[:, None]
    floors = feet[:, 1]
    ceilings = floors + 0.001 + rays.first_hits(feet + 0.001 * UP, feet + 20 * UP)
    headroom = (np.minimum(ceilings[1:], ceilings[:-1]) - np.maximum(floors[1:], floors[:-1])).min()
    across = np.cross(ahead / np.linalg.norm(ahead, axis=1, keepdims=True), UP)
    widths = np.zeros(len(feet))
    for side in (across, -across):
        wall = rays.first_hits(feet + 0.42 * UP, feet + 0.42 * UP + 3 * side)
        low, high = np.zeros(len(feet)), np.minimum(wall, 3)
        for _ in range(12):  # the farthest that there is floor, by bisection
            point = feet + side * ((low + high) / 2)[:, None]
            has_floor = ~rays.clear(point + 0.4 * UP, point - 0.4 * UP)
            low, high = (
                np.where(has_floor, (low + high) / 2, low),
                np.where(has_floor, high, (low + high) / 2),
            )
        widths += high
    return widths.min(), headroom


def is_open(passage, radius, height):
    level = Level(passage.mesh, BakeSettings(agent_radius=radius, agent_height=height))
    for each in passage.boxes:
        level.add_box(each.low, each.high, each.yaw)
    ends = passage.middle[[0, -1]]
    assert level.navmesh.snap(ends) == pytest.approx(ends, abs=0.3)
    return level.navmesh.find_path(*ends).status == "complete"


def random_placement(rng):
    yaw = rng.choice([0, 45, rng.uniform(0, 360), rng.uniform(0, 360)])
    return yaw, rng.uniform(-8, 8, 3)


def trial(kind, seed):
    """A guard's size, and passages that spare it 10 cm, are 5 cm too narrow, and are 5 cm too low."""
    rng = np.random.default_rng(seed)
    radius, height = SIZES[seed % 4] if seed % 4 < 3 else rng.uniform((0.08, 0.6), (0.9, 3))
    placement = random_placement(rng)
    for wider, taller in ((0.1, 0.1), (-0.05, 0.4), (0.4, -0.05)):
        passage = kind(np.random.default_rng(seed), 2 * radius + wider, height + taller)
        yield passage.placed(*placement), radius, height, min(wider, taller) > 0


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_passage_is_open_exactly_when_the_guard_fits(kind):
    for seed in range(24):
        for passage, radius, height, fits in trial(kind, seed):
            if kind is not doorway_of_single_faces:  # which rays along it cannot hit
                spare = np.subtract(measured(passage), (2 * radius, height)).min()
                assert spare > 0.07 if fits else spare < -0.04, f"seed {seed}"
            assert is_open(passage, radius, height) == fits, f"seed {seed}"


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize(("spare", "fits"), [(0.1, True), (-0.05, False)])
def test_doors_keep_the_promise_as_jambs_and_in_the_doorway(seed, spare, fits):
    """Two locked doors make the wall, and one that is not locked fills the gap between them."""
    rng, (radius, height) = np.random.default_rng(seed), SIZES[seed % 3]
    yaw, (x, _, z) = random_placement(rng)
    (cos, sin), half = cos_sin(yaw), radius + spare / 2
    level = level_with(agent_radius=radius, agent_height=height)
    for along, length, locked in (-half - 40, 80, True), (half + 40, 80, True), (0, 2 * half, False):
        centre, size = np.array([x + cos * along, 1.5, z - sin * along]), np.array([length / 2, 1.5, 0.05])
        level.add_door(centre - size, centre + size, yaw, locked=locked)
    ends = [(x + sin * across, 0, z + cos * across) for across in (-3, 3)]
    assert (level.navmesh.find_path(*ends).status == "complete") == fits
