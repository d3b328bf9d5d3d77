"""The watched floor."""

import numpy as np
import pytest

from guard3d import Guard3DError, load_scene
from guard3d.analysis.coverage import measure_coverage
from tests.analysis.support import block, corridor, errand, guard, scene_of, wall


@pytest.mark.parametrize("crouching", [False, True])
def test_the_floor_is_watched_exactly_when_a_guard_in_a_real_world_would_see_it(crouching):
    scene = load_scene("keep")
    coverage = measure_coverage(scene, seconds=20, crouching=crouching)
    world = scene.build_world()
    world.targets[0].hidden = True
    rng, answers = np.random.default_rng(0), []
    for watched in coverage.watched[::10]:
        for sample in [*rng.choice(len(watched), 10), *rng.choice(np.flatnonzero(watched), 5)]:
            answers.append(any(each.look(coverage.points[sample], crouching) for each in world.guards))
            assert watched[sample] == answers[-1]
        world.run(1)
    assert any(door.name == "front" and door.is_open for door in world.level.doors)
    assert 0.3 < np.mean(answers) < 0.6


def test_a_post_watches_its_sector_always_and_the_rest_never():
    coverage = measure_coverage(scene_of(guard([15, 0, 15], more="sight_range = 10"), width=30, depth=30), 2)
    assert coverage.area == pytest.approx(29.4**2, rel=0.02)
    assert coverage.watched_share == pytest.approx(
        np.pi * 100 / 4 / 30**2, rel=0.07
    )  # samples lie on both edges
    assert coverage.always_watched_share == pytest.approx(1 - coverage.never_watched_share)
    assert len(coverage.never_watched) == (coverage.longest_safe == 2).sum()


def test_safe_windows_are_when_the_guard_looks_away():
    coverage = measure_coverage(corridor(away=2), seconds=24)
    windows = coverage.safe_windows((10, 0, 1))
    assert np.allclose(windows, [(6, 8), (14, 16), (22, 24)], atol=0.25)
    assert coverage.share_at((10, 0, 1)) == pytest.approx(0.75, abs=0.02)
    assert coverage.safe_windows((1, 0, 1)) == [(0, 24)]
    assert coverage.longest_safe[coverage.shares > 0.5].max() == pytest.approx(2, abs=0.15)


def test_a_closed_door_hides_the_floor_behind_it():
    tables = wall(10, (4, 6)), guard([7, 0, 5], more="facing = [1, 0, 0]")
    for is_open, share in ("false", 0), ("true", 1):
        door = block((10, 10.2), (0, 3), (4, 6), "door", f"open = {is_open}")
        assert measure_coverage(scene_of(*tables, door), 1).share_at((13, 0, 5)) == share


def test_floor_that_nobody_can_reach_is_left_out():
    coverage = measure_coverage(scene_of(block((8, 12), (0, 3), (3, 7)), errand()), 1)
    assert coverage.points[:, 1].max() == 0
    for point in (10, 3, 5), (100, 0, 5):
        with pytest.raises(Guard3DError, match="not on floor"):
            coverage.share_at(point)


def test_a_wide_ground_plane_does_not_coarsen_the_samples_where_the_guards_are():
    coverage = measure_coverage(scene_of(guard([15, 0, 1], [15, 0, 9]), errand(), width=120, depth=120), 1)
    assert coverage.spacing == 0.5 and 1500 < coverage.area < 4000
    assert coverage.area + coverage.area_left_out == pytest.approx(120**2, rel=0.02)
