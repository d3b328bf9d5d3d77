"""Obstacles and areas, and changing them."""

import copy
import pickle

import numpy as np
import pytest

from benchmarks.levels import building
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box
from guard3d.navigation.bake.baker import Baker
from guard3d.navigation.polygons import NONE
from guard3d.navigation.settings import BakeSettings
from tests.navigation.bake.meshes import (
    are_connected,
    assert_well_formed,
    bake,
    ends,
    floors_at,
    plan_areas,
    polygon_under,
    source_of,
)
from tests.support import FLOOR, box

CRATE = box((3, 4), (0, 1), (3, 4))


def assert_same(mesh, other):
    for ours, theirs in zip(mesh, other, strict=True):
        assert np.array_equal(ours, theirs)


def area_at(mesh, *point):
    return mesh.polygons["area"][polygon_under(mesh, point)]


def test_the_mesh_does_not_depend_on_the_history_of_changes():
    rng = np.random.default_rng(0)
    source = source_of(building(30), box((11, 17), (0, 2), (11, 13)).ramp("+x"))
    baker, obstacles, areas = Baker(source, BakeSettings()), [], []
    for _ in range(40):
        boxes = areas if rng.random() < 0.5 else obstacles
        rng.shuffle(boxes)
        if boxes and rng.random() < 0.35:
            boxes.pop()
        elif boxes and rng.random() < 0.2:
            boxes.append(boxes[0])
        else:
            low = rng.uniform((-12, 0, 0), (25, 0, 25))
            boxes.append(Box(low, low + rng.uniform(0.1, (9, 2, 9)), rng.choice([0, 25])))
        before = baker.mesh
        remap = baker.update(obstacles, areas)
        assert_well_formed(baker.mesh)
        assert_same(baker.mesh, Baker(source, BakeSettings(), obstacles[::-1], areas).mesh)
        kept, mesh = remap != NONE, baker.mesh
        assert np.allclose(plan_areas(before)[kept], plan_areas(mesh)[remap[kept]])
        corners = [ends(each)[0][each.polygons["first_edge"]] for each in (before, mesh)]
        assert (corners[0][kept] == corners[1][remap[kept]]).all()


def test_the_mesh_does_not_depend_on_the_number_of_threads(monkeypatch):
    lows = np.random.default_rng(0).uniform((-9, 0, -9), (9, 1, 9), (300, 3))
    rubble, meshes = [Box(low, low + 0.3, 20) for low in lows], []
    for cores in (1, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        meshes.append(bake(FLOOR, *rubble))
    assert_same(*meshes)


def test_only_the_tiles_that_a_change_touches_are_rebaked():
    far, near = box((-15, -14), (0, 1), (-15, -14)), box((5, 6), (0, 1), (5, 6))
    baker = Baker(FLOOR.mesh(), BakeSettings(), [far], [near, far])
    tiles = baker.mesh.polygons["tile"]
    remap = baker.update([far, CRATE], [far])
    assert len(set(tiles[remap == NONE])) == 1
    assert area_at(baker.mesh, -14.5, 1, -14.5) == 0
    assert (baker.update([CRATE, far], [far]) == np.arange(len(baker.mesh.polygons))).all()


def test_an_obstacle_can_bridge_a_gap_where_the_level_has_no_tiles():
    banks = box((-20, -15), (-1, 0), (0, 4)), box((15, 20), (-1, 0), (0, 4))
    baker = Baker(source_of(*banks), BakeSettings())
    baker.update([box((-16, 16), (0, 0.1), (1, 3))], [])
    assert are_connected(baker.mesh, (-18, 0, 2), (18, 0, 2))
    baker.update([], [])
    assert_same(baker.mesh, bake(*banks))


@pytest.mark.parametrize("duplicate", [copy.copy, lambda baker: pickle.loads(pickle.dumps(baker))])
def test_a_copy_is_independent(duplicate):
    baker = Baker(FLOOR.mesh(), BakeSettings(), [CRATE], [CRATE])
    other = duplicate(baker)
    other.update([], [])
    assert floors_at(other.mesh, 3.5, 3.5) == [0]
    baker.update([CRATE], [CRATE])
    assert_same(baker.mesh, bake(FLOOR, obstacles=[CRATE], areas=[CRATE]))


def test_a_refused_update_changes_nothing():
    baker = Baker(FLOOR.mesh(), BakeSettings())
    with pytest.raises(Guard3DError, match="cell_size"):
        baker.update([CRATE, box((-1e6, 1e6), (0, 1), (-1e6, 1e6))], [])
    baker.update([], [])
    assert_same(baker.mesh, bake(FLOOR))


@pytest.mark.parametrize("yaw", [0, 30])
def test_an_area_gets_polygons_of_its_own_and_takes_no_floor_away(yaw):
    mesh = bake(FLOOR, areas=[Box((-3, 0, -1), (5, 1, 3), yaw)])
    assert plan_areas(mesh)[mesh.polygons["area"] == 0].sum() == pytest.approx(32, rel=0.05)
    assert plan_areas(mesh).sum() == pytest.approx(plan_areas(bake(FLOOR)).sum())
    assert len(mesh.polygons) < len(bake(FLOOR).polygons) + 30
    assert area_at(mesh, 4.2, 0, -1.3) == (0 if yaw else NONE)


def test_the_later_of_two_areas_wins():
    mesh = bake(FLOOR, areas=[box((0, 4), (0, 1), (0, 4)), box((2, 6), (0, 1), (0, 4))])
    assert [area_at(mesh, x, 0, 2) for x in (1, 3, 5, 7)] == [0, 1, 1, NONE]


def test_an_area_takes_in_floor_a_step_below_it_but_no_other_storey():
    deck = box((-5, 5), (2.8, 3), (-5, 5))
    mesh = bake(FLOOR, deck, areas=[box((0, 4), (3.3, 5), (0, 4))])
    assert [area_at(mesh, 2, y, 2) for y in (0, 3)] == [NONE, 0]


@pytest.mark.parametrize("yaw", [0, 20, 45])
def test_even_the_thinnest_area_cannot_be_slipped_through(yaw):
    mesh = bake(box((-4, 4), (-1, 0), (-2, 2)), areas=[Box((0.02, 0, -9), (0.02, 1, 9), yaw)])
    areas, edges = mesh.polygons["area"], mesh.edges
    edges["neighbour"][areas[edges["neighbour"]] == 0] = NONE
    edges["neighbour"][np.repeat(areas, mesh.polygons["edge_count"]) == 0] = NONE
    assert not are_connected(mesh, (-3, 0, 0), (3, 0, 0))


def test_an_area_far_larger_than_the_level_covers_it():
    mesh = bake(FLOOR, areas=[box((-1e6, 1e6), (-1, 1), (-1e6, 1e6))])
    assert (mesh.polygons["area"] == 0).all()
