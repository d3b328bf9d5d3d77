import numpy as np
import pytest

from guard3d import Guard3DError
from guard3d.navigation.layout import Area, Door, Link
from guard3d.navigation.navmesh import NavMesh
from tests.navigation.floors import EAST, WEST, navmesh_of, two_rooms
from tests.support import FLOOR, box

NOT_POINTS = [
    None,
    "abc",
    1,
    (1, 2),
    (1, 2, 3, 4),
    (0, np.nan, 0),
    (np.inf, 0, 0),
    (1e300, 0, 0),
    ("1", "2", "3"),
    (1j, 0, 0),
]
NOT_COUNTS = [None, "1", -1, 0.5, np.nan, 10**30, True, [1]]


@pytest.fixture(scope="module")
def navmesh():
    return two_rooms()


@pytest.mark.parametrize("bad", NOT_POINTS, ids=repr)
def test_what_is_not_a_point_is_refused(navmesh, bad):
    for call, *arguments in [
        (navmesh.snap, bad),
        (navmesh.snap, [WEST, bad]),
        (navmesh.locate, [bad]),
        (navmesh.find_path, bad, EAST),
        (navmesh.find_path, WEST, bad),
        (navmesh.find_paths, [bad], [EAST]),
        (navmesh.find_paths, [WEST], bad),
        (navmesh.move, bad, EAST),
        (navmesh.move, WEST, bad),
        (navmesh.walking_distances, bad, [EAST], 5),
        (navmesh.walking_distances, WEST, [bad], 5),
        (navmesh.floor_grid(1).nearest, [bad]),
        (Link, bad, EAST),
    ]:
        with pytest.raises(Guard3DError):
            call(*arguments)


@pytest.mark.parametrize("bad", NOT_COUNTS, ids=repr)
def test_what_is_not_a_count_is_refused(navmesh, bad):
    for call, *arguments in [(navmesh.set_door, bad, True, False), (navmesh.random_points, bad, 0)]:
        with pytest.raises(Guard3DError):
            call(*arguments)


def test_other_wrong_arguments_are_refused_and_change_nothing(navmesh):
    for call, *arguments in [
        (navmesh.find_paths, [WEST, WEST], [EAST]),
        (navmesh.set_door, 2, True, False),
        (navmesh.set_door, 0, True, "no"),
        (navmesh.walking_distances, WEST, [EAST], -1),
        (navmesh.walking_distances, WEST, [EAST], np.nan),
        (navmesh.walking_distances, WEST, [EAST], 5, -1),
        (navmesh.floor_grid, 0),
        (navmesh.floor_grid, [1]),
        (navmesh.random_points, 1, "seed"),
        (navmesh.update, None),
        (navmesh.update, {0: None, 1: "crate"}),
        (navmesh.restore, None),
        (NavMesh, [FLOOR]),
        (NavMesh, FLOOR.mesh()._replace(vertices=np.zeros((3, 3)))),
        (NavMesh, FLOOR.mesh(), {}),
        (Door, None),
        (Area, FLOOR, 0),
        (Area, None, 1),
        (Link, WEST, EAST, "rope"),
    ]:
        with pytest.raises(Guard3DError):
            call(*arguments)
    assert navmesh.version == 0 and not navmesh.doors["is_open"].any()


def test_any_layout_of_an_array_gives_the_same(navmesh):
    starts, goals = np.array([WEST, (-3, 0, 9)]), np.array([EAST, (9, 0, 9)])
    expected = navmesh.find_paths(starts.astype(float), goals).lengths
    for awkward in (
        starts.astype(np.float32),
        starts.astype(">f8"),
        np.asfortranarray(starts, float),
        np.repeat(starts.astype(float), 2, axis=1)[:, ::2],
        np.frombuffer(starts.astype(float).tobytes()).reshape(2, 3),
    ):
        assert (navmesh.find_paths(awkward, goals).lengths == expected).all()


def test_empty_batches_give_empty_answers(navmesh):
    assert len(navmesh.find_paths([], [])) == len(navmesh.walking_distances(WEST, [], 5)) == 0
    assert navmesh.random_points(0).shape == (0, 3)
    assert len(navmesh.floor_grid(1).nearest([])) == 0


@pytest.mark.parametrize("parts", [[], [box((0, 0.1), (0, 3), (0, 9))]])
def test_a_level_with_no_floor_has_no_paths_and_says_so(parts):
    navmesh = navmesh_of(*parts)
    assert navmesh.find_path(WEST, EAST).status == "none"
    assert navmesh.walking_distances(WEST, [EAST], 99) == [np.inf]
    assert len(navmesh.triangles()) == len(navmesh.floor_grid(1).points) == 0
    for call, *arguments in [(navmesh.snap, WEST), (navmesh.move, WEST, EAST), (navmesh.random_points, 1)]:
        with pytest.raises(Guard3DError, match="no floor"):
            call(*arguments)


def test_a_floor_can_vanish_under_an_obstacle_and_come_back():
    navmesh = navmesh_of(box((-6, 6), (-1, 0), (-0.5, 0.5)))
    navmesh.update({0: box((-9, 9), (0, 1), (-0.1, 0.1))})
    assert navmesh.find_path(WEST, EAST).status == "none"
    navmesh.update({0: None})
    assert navmesh.find_path(WEST, EAST).status == "complete"
