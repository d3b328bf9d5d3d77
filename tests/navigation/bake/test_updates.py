"""Obstacles, areas and meshes, and changing them."""

import numpy as np
import pytest

from benchmarks.levels import building
from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import Box
from guard3d.navigation.layout import FIXED, Area, Door
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from tests.navigation.bake.meshes import (
    are_connected,
    assert_well_formed,
    bake,
    compacted,
    islands,
    moved,
    plan_areas,
    polygon_under,
    source_of,
)
from tests.support import FLOOR, box

CRATE = box((3, 4), (0, 1), (3, 4))


def assert_same(surface, other):
    surface, other = compacted(surface), compacted(other)
    assert_well_formed(surface)
    assert np.array_equal(surface.edges, other.edges)
    assert np.array_equal(surface.polygons[["low", "high"]], other.polygons[["low", "high"]])
    assert np.array_equal(surface.areas[surface.polygons["area"]], other.areas[other.polygons["area"]])


def areas_of(mesh):
    """Each polygon's place among the areas that `bake` was given, or NONE."""
    return mesh.areas["cost"][mesh.polygons["area"]] - 2


def area_at(mesh, *point):
    return areas_of(mesh)[polygon_under(mesh, point)]


def test_the_mesh_and_its_regions_do_not_depend_on_the_history_of_changes():
    rng = np.random.default_rng(0)
    navmesh = NavMesh(source_of(building(30), box((11, 17), (0, 2), (11, 13)).ramp("+x")))
    for _ in range(60):
        low = rng.uniform((-12, 0, 0), (25, 0, 25))
        block = Box(low, low + rng.uniform(0.1, (9, 2, 9)), rng.choice([0, 25]))
        kinds = None, block, block, Area(block, rng.uniform(0.5, 3)), Door(block), block.ramp("+z")
        navmesh.update({int(rng.integers(8)): kinds[rng.integers(len(kinds))]})
        assert_same(navmesh.surface, NavMesh(navmesh.parts[FIXED], None, dict(navmesh.parts)).surface)
        used = navmesh.surface.polygons["edge_count"] > 0
        pairs = set(zip(islands(navmesh.surface)[used], navmesh.graph.polygons["region"][used], strict=True))
        assert all(len(set(names)) == len(pairs) for names in zip(*pairs, strict=True))


def test_the_mesh_does_not_depend_on_the_number_of_threads(monkeypatch):
    lows = np.random.default_rng(0).uniform((-9, 0, -9), (9, 1, 9), (300, 3))
    rubble, meshes = [Box(low, low + 0.3, 20) for low in lows], []
    for cores in (1, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        meshes.append(bake(FLOOR, *rubble))
    assert_same(*meshes)


def test_only_the_tiles_that_a_change_touches_are_rebaked():
    far = box((-15, -14), (0, 1), (-15, -14))
    navmesh = NavMesh(source_of(FLOOR, far), None, {0: Area(far, 2), 1: Area(CRATE, 2)})
    for changes in ({1: None, 2: CRATE}, {FIXED: source_of(moved(CRATE.mesh(), 0, (2, 0, 0)), far, FLOOR)}):
        before = navmesh.tables_id
        navmesh.update(changes)
        assert len(navmesh.changes_since(before).bounds) == 1
        assert_same(navmesh.surface, NavMesh(navmesh.parts[FIXED], None, dict(navmesh.parts)).surface)


def test_a_crate_that_moves_for_ever_does_not_grow_the_tables():
    navmesh, rng = NavMesh(building(40)), np.random.default_rng(0)
    sizes = np.array([len(navmesh.surface.edges), len(navmesh.graph.portals), len(navmesh.locator.walls)])
    for _ in range(300):
        navmesh.update({0: CRATE.moved_to(rng.uniform((0, 0.5, 0), (40, 0.5, 40)))})
    assert (
        [len(navmesh.surface.edges), len(navmesh.graph.portals), len(navmesh.locator.walls)] < 1.5 * sizes
    ).all()


def test_an_obstacle_can_bridge_a_gap_where_the_level_has_no_tiles():
    banks = box((-20, -15), (-1, 0), (0, 4)), box((15, 20), (-1, 0), (0, 4))
    navmesh = NavMesh(source_of(*banks))
    navmesh.update({0: box((-16, 16), (0, 0.1), (1, 3))})
    assert navmesh.find_path((-18, 0, 2), (18, 0, 2)).length == pytest.approx(36)
    navmesh.update({0: None})
    assert_same(navmesh.surface, bake(*banks))


def test_a_refused_update_changes_nothing():
    navmesh = NavMesh(FLOOR.mesh())
    with pytest.raises(Guard3DError, match="cell_size"):
        navmesh.update({0: CRATE, 1: box((-1e6, 1e6), (0, 1), (-1e6, 1e6))})
    navmesh.update({2: CRATE.moved_to((5, 9, 5))})
    assert_same(navmesh.surface, bake(FLOOR, obstacles=[CRATE.moved_to((5, 9, 5))]))


@pytest.mark.parametrize("yaw", [0, 30])
def test_an_area_gets_polygons_of_its_own_and_takes_no_floor_away(yaw):
    mesh = bake(FLOOR, areas=[Box((-3, 0, -1), (5, 1, 3), yaw)])
    assert plan_areas(mesh)[areas_of(mesh) == 0].sum() == pytest.approx(32, rel=0.02)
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
    areas, edges = areas_of(mesh), mesh.edges
    edges["neighbour"][areas[edges["neighbour"]] == 0] = NONE
    edges["neighbour"][np.repeat(areas, mesh.polygons["edge_count"]) == 0] = NONE
    assert not are_connected(mesh, (-3, 0, 0), (3, 0, 0))


def test_an_area_far_larger_than_the_level_covers_it():
    mesh = bake(FLOOR, areas=[box((-1e6, 1e6), (-1, 1), (-1e6, 1e6))])
    assert (areas_of(mesh) == 0).all()
