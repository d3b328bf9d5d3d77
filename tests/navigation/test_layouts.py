import copy
import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from benchmarks.levels import building
from guard3d import Box, Guard3DError
from guard3d.navigation.layout import FIXED, Area, Link
from guard3d.navigation.navmesh import NavMesh
from guard3d.navigation.polygons import NONE
from guard3d.navigation.surface import LOCKED, unchanged
from tests.navigation.floors import (
    DECK,
    EAST,
    FAR_DOOR,
    NEAR_DOOR,
    WEST,
    keyed,
    lay_out,
    navmesh_of,
    nodes_reached,
    random_level,
    two_rooms,
)
from tests.support import FLOOR, box

DOORS = NEAR_DOOR, FAR_DOOR
GROUND, UPSTAIRS = (-5, 0, 0), (5, 3, 0)


def test_paths_go_through_closed_doors_and_round_locked_ones():
    navmesh = two_rooms()
    assert navmesh.find_path(WEST, EAST).length == pytest.approx(10)
    navmesh.set_door(0, is_open=False, locked=True)
    assert navmesh.find_path(WEST, EAST).length > 28
    navmesh.set_door(0, is_open=True, locked=True)
    assert navmesh.find_path(WEST, EAST).length == pytest.approx(10)


def test_a_path_into_a_locked_room_ends_at_its_wall_without_a_flood():
    navmesh = two_rooms()
    for door in range(2):
        navmesh.set_door(door, is_open=False, locked=True)
    path = navmesh.find_path(WEST, (5, 0, -3))
    assert path.status == "partial"
    assert -0.5 < path.points[-1, 0] < 0 and path.points[-1, 2] == pytest.approx(-3, abs=0.5)
    assert nodes_reached(navmesh, WEST, (5, 0, -3)) < 10


def test_only_a_lock_changes_the_version():
    navmesh = two_rooms()
    for is_open, locked, version in [(1, 0, 0), (0, 0, 0), (1, 1, 0), (0, 1, 1), (0, 1, 1), (0, 0, 2)]:
        navmesh.set_door(1, is_open, locked)
        assert navmesh.version == version
        assert navmesh.doors[1].tolist() == (is_open, locked)


def test_a_ladder_leads_both_ways_and_counts_its_full_length():
    navmesh = navmesh_of(FLOOR, DECK, links=[Link((-1, 0, 0), (1, 3, 0))])
    up, down = navmesh.find_path(GROUND, UPSTAIRS), navmesh.find_path(UPSTAIRS, GROUND)
    assert up.points.tolist() == down.points[::-1].tolist() == [[-5, 0, 0], [-1, 0, 0], [1, 3, 0], [5, 3, 0]]
    assert up.length == pytest.approx(8 + np.hypot(2, 3))
    assert navmesh.find_path((-1, 0, 0), (1, 3, 0)).points.tolist() == [[-1, 0, 0], [1, 3, 0]]


def test_drops_lead_down_from_deck_to_deck_and_never_up():
    top = box((4, 10), (5.8, 6), (-5, 5))
    drops = [Link((1, 3, 0), (-1, 0, 0), "drop"), Link((5, 6, 0), (3, 3, 0), "drop")]
    navmesh = navmesh_of(FLOOR, DECK, top, links=drops)
    assert navmesh.find_path((8, 6, 0), GROUND).status == "complete"
    for start, end in ((GROUND, (8, 0, 0)), (UPSTAIRS, (8, 3, 0))):
        path = navmesh.find_path(start, (8, 6, 0))
        assert (path.status, tuple(path.points[-1])) == ("partial", end)


@pytest.mark.parametrize(("cost", "is_taken"), [(0.1, True), (1, True), (20, False)])
def test_a_link_is_taken_when_it_is_cheaper(cost, is_taken):
    jump = Link((-1, 0, -15), (1, 0, -15), "jump", cost=cost)
    assert (two_rooms(links=[jump]).find_path((-5, 0, -15), (5, 0, -15)).length < 11) == is_taken


def test_a_link_into_thin_air_is_refused_and_changes_nothing():
    navmesh = navmesh_of(FLOOR, DECK)
    polygons = navmesh.mesh.polygons.copy()
    with pytest.raises(Guard3DError, match=r"ladder's end \(-9, 9, 0\) is not near any floor"):
        lay_out(navmesh, obstacles=[box((1, 2), (0, 1), (1, 2))], links=[Link(GROUND, (-9, 9, 0))])
    assert (navmesh.version, list(navmesh.parts)) == (0, [FIXED])
    assert np.array_equal(navmesh.mesh.polygons, polygons)


@pytest.mark.parametrize("half", [0.5, 3])
def test_a_crate_on_the_foot_of_a_ladder_blocks_it_until_it_is_moved(half):
    ladder = [Link((-4, 0, 0), (1, 3, 0))]
    navmesh = navmesh_of(FLOOR, DECK, links=ladder)
    lay_out(navmesh, obstacles=[box((-4 - half, -4 + half), (0, 2.5), (-half, half))], links=ladder)
    assert navmesh.find_path((-9, 0, 0), UPSTAIRS).status == "partial"
    lay_out(navmesh, links=ladder)
    assert navmesh.find_path((-9, 0, 0), UPSTAIRS).status == "complete"


def metres_in(area, path):
    along = np.linspace(path.points[:-1], path.points[1:], 200)
    is_inside = ((along > np.add(area.low, 0.2)) & (along < np.add(area.high, -0.2)))[..., ::2].all(axis=2)
    return is_inside.mean(axis=0) @ np.linalg.norm(np.diff(path.points, axis=0), axis=1)


@pytest.mark.parametrize(("cost", "is_crossed"), [(1, True), (1.2, True), (3, False), (1000, False)])
def test_a_dear_area_is_crossed_only_if_the_way_round_costs_more(cost, is_crossed):
    mud = box((-2, 2), (0, 1), (-6, 6))
    path = navmesh_of(FLOOR, areas=[Area(mud, cost)]).find_path((-8, 0, 1), (8, 0, 1))
    assert path.status == "complete"
    assert metres_in(mud, path) == pytest.approx(3.6 if is_crossed else 0, abs=0.3)


def test_paths_do_not_cut_the_corners_of_a_dear_area():
    mud = Box((-5, 0, -3), (4, 1, 7))
    navmesh = navmesh_of(FLOOR, areas=[Area(mud, 50)])
    points = navmesh.random_points(600, 0)
    points = points[((points < mud.low) | (points > mud.high))[:, ::2].any(axis=1)]
    assert max(metres_in(mud, path) for path in navmesh.find_paths(points, points[::-1])) < 0.3


def test_a_cheap_road_is_worth_a_detour():
    road = box((-16, 16), (0, 1), (4, 6))
    path = navmesh_of(FLOOR, areas=[Area(road, 0.2)]).find_path((-15, 0, 0), (15, 0, 0))
    assert path.points[:, 2].max() > 3.8


def test_an_obstacle_blocks_the_way_until_it_is_removed():
    navmesh = two_rooms()
    navmesh.set_door(1, is_open=False, locked=True)
    lay_out(navmesh, obstacles=[box((-1, 0), (0, 2), (-1.5, 1.5))], doors=DOORS)
    assert navmesh.find_path(WEST, EAST).status == "partial"
    lay_out(navmesh, doors=DOORS)
    assert navmesh.find_path(WEST, EAST).length == pytest.approx(10)


def test_a_navmesh_tells_which_polygons_have_changed_and_where():
    navmesh = NavMesh(building(40))
    saved, before = copy.copy(navmesh), navmesh.locate([(0.7, 0, 0.7), (15, 0, 0.7), (35, 0, 39)])[1]
    for x in (1, 2, 3):
        lay_out(navmesh, obstacles=[box((x, x + 1), (0, 1), (1, 2))])
    stamp, bounds = navmesh.changes_since(saved.tables_id)
    assert unchanged(navmesh.surface, before, stamp).tolist() == [NONE, *before[1:]]
    assert np.allclose(bounds.tolist(), [(0, 0, 9.6, 9.6)])
    assert len(navmesh.changes_since(navmesh.tables_id).bounds) == 0
    later = navmesh.tables_id
    navmesh.restore(saved)
    assert navmesh.changes_since(later) == (NONE, None)


def shuffle_walls(navmesh, times):
    rng = np.random.default_rng(0)
    walls = [None] * 6
    for turn in range(times):
        low = rng.uniform(0, (50, 0, 50))
        walls[turn % 6] = Box(low, np.add(low, (0.5, 2, 9)), rng.uniform(0, 180))
        lay_out(navmesh, obstacles=list(filter(None, walls)))


def test_many_updates_leave_paths_as_good_as_a_fresh_bake():
    navmesh = NavMesh(building(60))
    shuffle_walls(navmesh, 100)
    fresh = NavMesh(building(60), parts=dict(navmesh.parts))
    starts, goals = fresh.random_points(1000, 1), fresh.random_points(1000, 2)
    paths, expected = navmesh.find_paths(starts, goals), fresh.find_paths(starts, goals)
    assert (paths.complete == expected.complete).all()
    assert paths.lengths.mean() == pytest.approx(expected.lengths.mean(), rel=0.005)
    work = [sum(map(nodes_reached, [each] * 200, starts, goals)) for each in (navmesh, fresh)]
    assert work[0] < 1.5 * work[1]


def test_a_shortcut_is_used_as_soon_as_it_opens():
    barrier = [box((28, 29), (0, 2), (z, z + 10)) for z in range(0, 50, 10)]
    navmesh = NavMesh(building(60), parts=keyed(obstacles=barrier))
    lay_out(navmesh, obstacles=barrier[1:])
    starts, goals = np.linspace((1, 0, 1), (1, 0, 30), 30), np.linspace((59, 0, 30), (59, 0, 1), 30)
    expected = NavMesh(building(60), parts=dict(navmesh.parts)).find_paths(starts, goals).lengths
    assert (navmesh.find_paths(starts, goals).lengths < expected * 1.05).all()


@pytest.mark.parametrize("clone", [copy.copy, lambda navmesh: pickle.loads(pickle.dumps(navmesh))])
def test_a_copy_carries_on_identically(clone):
    navmesh = NavMesh(building(60))
    shuffle_walls(navmesh, 3)
    starts, goals = navmesh.random_points(300, 1), navmesh.random_points(300, 2)
    twin = clone(navmesh)
    for each in (navmesh, twin):
        shuffle_walls(each, 5)
    assert (twin.find_paths(starts, goals).lengths == navmesh.find_paths(starts, goals).lengths).all()


def test_a_copy_is_independent_and_can_be_restored():
    navmesh = two_rooms()
    saved = copy.copy(navmesh)
    for _ in range(2):
        navmesh.set_door(0, is_open=False, locked=True)
        lay_out(navmesh, obstacles=[box((2, 3), (0, 2), (-1, 1))], doors=DOORS)
        assert navmesh.find_path(WEST, EAST).length > 28
        assert saved.find_path(WEST, EAST).length == pytest.approx(10)
        navmesh.restore(saved)
        assert navmesh.tables_id == saved.tables_id and navmesh.version > saved.version
        assert navmesh.find_path(WEST, EAST).length == pytest.approx(10)


def test_a_rebake_keeps_the_layout_and_the_doors():
    navmesh = two_rooms()
    navmesh.set_door(0, is_open=False, locked=True)
    navmesh.update({FIXED: FLOOR.mesh()})
    assert 10.1 < navmesh.find_path(WEST, EAST).length < 11


def random_layout(navmesh, rng):
    def boxes(most):
        lows = rng.uniform((-12, 0, -12), (10, 0, 10), (rng.integers(most), 3))
        return [Box(low, low + rng.uniform((0.05, 1, 1), (3, 3, 8)), rng.choice([0, 35])) for low in lows]

    ends = navmesh.random_points(2 * rng.integers(6), rng).reshape(-1, 2, 3)
    links = [
        Link(start, end, rng.choice(["drop", "jump"]).item(), cost=rng.choice([0.1, 1, 9]))
        for start, end in ends
    ]
    areas = [Area(area, rng.choice([0.01, 0.5, 3, 1000])) for area in boxes(4)]
    return {"obstacles": boxes(3), "areas": areas, "doors": boxes(8), "links": links}


def reachable_polygons(navmesh):
    """Polygon by polygon, from the edges and links alone."""
    polygons, edges, links = navmesh.mesh.polygons, navmesh.mesh.edges, navmesh.graph.links
    shared, links = edges[edges["neighbour"] != NONE], links[~links["is_wrong_way"]]
    ways = np.zeros((len(polygons),) * 2, bool)
    ways[edges["neighbour"][shared["twin"]], shared["neighbour"]] = True
    ways[links["start_polygon"], links["end_polygon"]] = True
    ways[:, navmesh.surface.areas["state"][polygons["area"]] == LOCKED] = False
    return np.isfinite(shortest_path(csr_array(ways), unweighted=True))


@pytest.mark.parametrize("seed", range(12))
def test_in_random_layouts_a_path_is_complete_exactly_when_there_is_a_way(seed):
    navmesh, rng = random_level(seed).navmesh, np.random.default_rng(seed)
    bare = copy.copy(navmesh)
    for _ in range(3):
        lay_out(navmesh, **random_layout(bare, rng))
        for door in range(len(navmesh.doors)):
            navmesh.set_door(door, is_open=rng.random() < 0.3, locked=rng.random() < 0.6)
        (starts, froms), (goals, tos) = (navmesh.locate(navmesh.random_points(150, rng)) for _ in range(2))
        paths = navmesh.find_paths(starts, goals)
        assert (paths.complete == reachable_polygons(navmesh)[froms, tos]).all()
        ends = np.array([path.points[-1] for path in paths])
        assert (np.isclose(ends, goals).all(axis=1) == paths.complete).all()


def test_a_dear_area_beside_a_wall_is_avoided_by_the_nearer_end_of_the_wall():
    floor, wall = box((-10, 10), (1, 2), (-20, 0)), box((-3, 3), (2, 5), (-10.2, -10))
    navmesh = navmesh_of(floor, wall, areas=[Area(box((0, 6), (1, 3), (-12, -8)), 50)])
    assert navmesh.find_path((0.5, 2, -5), (0.5, 2, -15)).length < 13


@pytest.mark.parametrize("cost", [0.3, 1.5, 4, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_no_path_costs_much_more_than_ignoring_the_areas_or_keeping_out_of_them(seed, cost):
    rng = np.random.default_rng(seed)
    lows, yaws = rng.uniform((-18, 0, -18), (12, 0, 12), (10, 3)), rng.uniform(0, 180, 10)
    sizes = np.vstack(
        [rng.uniform((0.2, 3, 2), (0.4, 3, 9), (6, 3)), rng.uniform((1, 3, 3), (6, 3, 9), (4, 3))]
    )
    boxes = list(map(Box, lows, lows + sizes, yaws))
    navmesh = navmesh_of(FLOOR, *boxes[:6], areas=[Area(area, cost) for area in boxes[6:]])
    ignoring, avoiding = navmesh_of(FLOOR, *boxes[:6]), navmesh_of(FLOOR, *boxes)

    def cost_of(path):
        along = np.linspace(path.points[:-1], path.points[1:], 100).reshape(-1, 3)
        nudges = 0.01 * np.array([(1, 0, 1.3), (-1, 0, -1.3), (1.3, 0, -1), (-1.3, 0, 1)])  # a rim is free
        areas = [navmesh.mesh.polygons["area"][navmesh.locate(along + nudge)[1]] for nudge in nudges]
        rates = navmesh.surface.areas["cost"][np.array(areas)].min(axis=0).reshape(100, -1).mean(axis=0)
        return rates @ np.linalg.norm(np.diff(path.points, axis=0), axis=1)

    points = avoiding.random_points(100, rng)
    for start, goal in points[points[:, 1] == 0][:60].reshape(-1, 2, 3):
        others = [
            path
            for other in (ignoring, avoiding)
            if (path := other.find_path(start, goal)).status == "complete"
        ]
        assert cost_of(navmesh.find_path(start, goal)) < 1.15 * min(map(cost_of, others)) + 0.5
