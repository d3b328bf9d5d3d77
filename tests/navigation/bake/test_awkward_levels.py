"""Levels that are far away, empty, broken or too large."""

from itertools import pairwise

import numpy as np
import pytest

from benchmarks.levels import building
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from guard3d.navigation.bake.grid import TILE
from tests.navigation.bake.meshes import bake, flipped, floors_at, islands, moved, plan_areas, sheet
from tests.support import FLOOR, box


def triangle(*corners):
    return TriangleMesh(np.array(corners, float), np.array([(0, 1, 2)], np.int32))


def test_a_level_bakes_the_same_100_km_from_the_origin():
    shift = 14_000 * TILE * 0.2
    level = moved(building(20), 10, (0.013, 0, 0.017))
    near, far = bake(level), bake(moved(level, 0, (shift, 1e5, -shift)))
    assert np.allclose(plan_areas(near), plan_areas(far))
    assert floors_at(far, shift + 1.5, 1.2 - shift) == [1e5]


@pytest.mark.parametrize(
    "stray",
    [
        triangle((0, -1e6, 0), (0, -1e6, 0.2), (0.2, -1e6, 0)),
        triangle((9e6, 0, -9e6), (9e6, 0, 0.2 - 9e6), (9e6 + 0.2, 0, -9e6)),
        triangle((30, -5, 30), (20_000, -5, 20_000), (30, -5, 30.01)),
        triangle((1, 1, 1), (1, 1, 1), (1, 1, 1)),
        triangle((0, 1, 0), (1, 1, 1), (2, 1, 2)),
    ],
    ids=["far below", "far aside", "long and thin", "a point", "a line"],
)
def test_a_stray_triangle_changes_nothing(stray):
    assert np.array_equal(bake(FLOOR, stray).edges, bake(FLOOR).edges)


@pytest.mark.parametrize(
    "parts",
    [[], [box((0, 0.3), (0, 3), (0, 9))], [flipped(sheet((0, 5), 0, (0, 5)))], [triangle(*np.ones((3, 3)))]],
    ids=["nothing", "a wall", "a ceiling", "a point"],
)
def test_a_level_with_no_floor_gives_an_empty_mesh(parts):
    mesh = bake(*parts)
    assert len(mesh.polygons) == len(mesh.edges) == 0


def test_a_huge_floor_of_two_triangles_is_whole():
    mesh = bake(sheet((-450, 450), 2, (-450, 450)), obstacles=[box((100, 103), (2, 5), (-200, -197))])
    assert plan_areas(mesh)[mesh.polygons["high"] == 2].sum() == pytest.approx(899.4**2 - 3.6**2, abs=1)
    assert len(set(islands(mesh))) == 2


def test_a_tower_of_many_storeys_keeps_them_all():
    mesh = bake(*(box((0, 9), (3 * storey - 0.2, 3 * storey), (0, 9)) for storey in range(60)))
    assert floors_at(mesh, 4, 4) == list(range(0, 180, 3))


@pytest.mark.parametrize(
    "parts",
    [
        [sheet((-1e7, 1e7), 0, (-1e7, 1e7))],
        [sheet((0, 5000), 0, (0, 5000))],
        [sheet((0, 1000), storey, (0, 1000)) for storey in range(50)],
        [sheet((0, 9), 0, (0, 9))] * 5000,
    ],
    ids=["a continent", "too many tiles", "too many voxels", "too many in one tile"],
)
def test_a_level_too_large_for_its_cells_is_refused(parts):
    with pytest.raises(Guard3DError, match=r"cell_size.*scale"):
        bake(*parts)


def test_one_crowded_tile_is_refused_before_any_other_is_baked(monkeypatch):
    monkeypatch.setattr("guard3d.navigation.bake.baker.bake_tile", lambda *_: pytest.fail("a tile was baked"))
    with pytest.raises(Guard3DError, match="voxels in one tile"):
        bake(building(50), *[sheet((60, 69), 0, (60, 69))] * 5000)


def test_many_ledges_over_one_spot_are_all_kept():
    """They need more room in their columns than the tile's average foretells."""
    ledges = [sheet((1, 2.5), 2 * storey, (1, 2.5)) for storey in np.random.default_rng(0).permutation(40)]
    assert floors_at(bake(*ledges), 1.7, 1.7) == list(range(0, 80, 2))


def test_a_floor_of_tiny_triangles_bakes_like_one_of_two():
    edges = np.linspace(0.01, 2.99, 41)
    patches = [sheet(x, 0, z) for x in pairwise(edges) for z in pairwise(edges)]
    assert np.array_equal(bake(*patches).edges, bake(sheet((0.01, 2.99), 0, (0.01, 2.99))).edges)


def test_a_radius_of_too_many_cells_is_refused():
    with pytest.raises(Guard3DError, match=r"agent_radius.*cell_size"):
        bake(FLOOR, agent_radius=10, cell_size=0.01)
