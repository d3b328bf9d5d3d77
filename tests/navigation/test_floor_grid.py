import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from guard3d import Guard3DError
from guard3d.navigation.polygons import NONE
from tests.navigation.floors import (
    DECK,
    EAST,
    RAMP,
    WEST,
    is_clear,
    lay_out,
    navmesh_of,
    random_level,
    two_rooms,
    without_costs,
)
from tests.support import FLOOR, box


def joins_of(grid):
    first, slot = np.nonzero(grid.neighbours != NONE)
    return first, grid.neighbours[first, slot]


def graph_of(grid, usable=None):
    first, second = joins_of(grid)
    if usable is not None:
        first, second = first[usable[first] & usable[second]], second[usable[first] & usable[second]]
    lengths = np.linalg.norm(grid.points[first] - grid.points[second], axis=1) + 1e-9
    return coo_array((lengths, (first, second)), shape=(len(grid.points),) * 2)


def test_an_open_floor_has_a_sample_at_the_centre_of_each_cell_with_eight_neighbours():
    grid = navmesh_of(FLOOR).floor_grid(1)
    assert len(grid.points) == 40 * 40
    assert (grid.points % 1 == (0.5, 0, 0.5)).all()
    assert (grid.neighbours[(np.abs(grid.points) < 19).all(axis=1)] != NONE).all()


def test_each_storey_has_samples_of_its_own():
    grid = navmesh_of(FLOOR, DECK, RAMP).floor_grid(1)
    below, above = grid.nearest([(5.4, 1.6, 0.4), (5.4, 3, 0.4)])
    assert grid.points[[below, above]].tolist() == [[5.5, 0, 0.5], [5.5, 3, 0.5]]
    assert 20 < dijkstra(graph_of(grid), indices=below)[above] < 35


@pytest.mark.parametrize("spacing", [0.5, 1, 2, 3.3])
def test_a_doorway_narrower_than_the_spacing_is_a_way_through(spacing):
    for z in np.arange(0, 2, 0.37):
        walls = [box((1.2, 1.3), (0, 3), span) for span in ((-20, z), (z + 0.95, 15))]
        grid = navmesh_of(FLOOR, *walls).floor_grid(spacing)
        west, east = grid.nearest([WEST, EAST])
        assert dijkstra(graph_of(grid), indices=west)[east] < 12 + 2 * spacing


@pytest.mark.parametrize("spacing", [0.4, 1, 2.5, 10])
def test_every_way_through_a_door_has_a_sample_in_it(spacing):
    grid = two_rooms().floor_grid(spacing)
    west, east = grid.nearest([WEST, EAST])
    assert dijkstra(graph_of(grid, grid.doors != 0), indices=west)[east] > 25
    assert dijkstra(graph_of(grid, grid.doors != 1), indices=west)[east] < 25
    assert dijkstra(graph_of(grid, grid.doors == NONE), indices=west)[east] == np.inf


@pytest.mark.parametrize("seed", range(24))
def test_samples_are_joined_by_straight_walks_and_connected_as_the_floor_is(seed):
    level, spacing = random_level(seed), (0.5, 1, 1.7, 12)[seed % 4]
    navmesh = without_costs(level.navmesh)
    grid = navmesh.floor_grid(spacing)
    assert navmesh.snap(grid.points) == pytest.approx(grid.points, abs=1e-6)
    first, second = joins_of(grid)
    assert set(zip(first, second, strict=True)) == set(zip(second, first, strict=True))
    starts, ends = grid.points[first], grid.points[second]
    straight = np.hypot(*(ends - starts)[:, ::2].T)
    assert navmesh.find_paths(starts, ends).lengths == pytest.approx(straight, abs=1e-6)
    if spacing <= 1:
        assert is_clear(level, starts, ends, lift=0.9).all()

    a, b = navmesh.random_points(300, 1), navmesh.random_points(300, 2)
    pieces = connected_components(graph_of(grid))[1]
    assert ((pieces[grid.nearest(a)] == pieces[grid.nearest(b)]) == navmesh.find_paths(a, b).complete).all()
    assert np.hypot(*(grid.points[grid.nearest(a)] - a)[:, ::2].T).max() < 1.5 * spacing


def test_the_grid_is_kept_until_the_polygons_change():
    navmesh = two_rooms()
    grid = navmesh.floor_grid(1)
    navmesh.set_door(0, is_open=False, locked=True)
    assert navmesh.floor_grid(1) is grid
    lay_out(navmesh)
    assert (navmesh.floor_grid(1).doors == NONE).all()


def test_too_fine_a_grid_is_refused():
    with pytest.raises(Guard3DError, match="too fine"):
        navmesh_of(FLOOR).floor_grid(0.01)
