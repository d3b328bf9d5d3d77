"""Finding a scene's faults."""

import pytest

from benchmarks.analysis import guarded_building
from guard3d import Scene
from guard3d.analysis.problems import check
from guard3d.scene.loading import bundled_scenes
from tests.analysis.support import block, errand, guard, scene_of, wall

DECK = (
    block((0, 10), (0, 3), (0, 10)) + '[[level.link]]\nkind = "drop"\nstart = [9.5, 3, 5]\nend = [10.7, 0, 5]'
)
VAULT = wall(10, (4, 6)) + block((10, 10.2), (0, 3), (4, 6), "door", 'locked = true\nname = "vault"')


def found(*tables):
    return [(problem.kind, problem.position) for problem in check(scene_of(*tables))]


@pytest.mark.parametrize("name", bundled_scenes())
def test_a_bundled_scene_has_no_problem(name):
    assert check(name) == []


@pytest.mark.parametrize("seed", range(3))
def test_an_ordinary_building_has_no_problem(seed):
    assert check(Scene(guarded_building(50, 10, seed))) == []


def test_a_waypoint_behind_a_wall_is_named_with_its_guard():
    (problem,) = check(scene_of(wall(10), guard([2, 0, 2], [15, 0, 5], [2, 0, 8], more='name = "north"')))
    assert str(problem) == "guard 'north' cannot reach route[1] (15, 0, 5) from its start (2, 0, 2)"


def test_a_waypoint_on_a_crate_is_unreachable_but_one_beside_a_wall_is_not():
    crate = block((8, 11), (0, 1), (3, 6))
    assert found(crate, guard([2, 0, 2], [9.5, 1, 4.5], [7.95, 0, 4])) == [("waypoint", (9.5, 1, 4.5))]


def test_a_patrol_with_no_way_back_up_a_drop_is_found():
    assert found(DECK, guard([2, 3, 2], [15, 0, 5])) == [("waypoint", (2, 3, 2))]


def test_a_shard_and_a_goal_behind_a_locked_door_are_found():
    heist = "[heist]\nshards = [[2, 0, 2], [15, 0, 2]]"
    assert found(VAULT, heist, errand()) == [("shard", (15, 0, 2)), ("goal", (19, 0, 5))]


def test_the_vault_may_hold_the_goal_but_no_shard():
    heist = '[heist]\ndoor = "vault"\nshards = [[%d, 0, 2]]'
    assert found(VAULT, heist % 2, errand()) == []
    assert found(VAULT, heist % 15, errand()) == [("shard", (15, 0, 2))]


def test_a_shard_from_which_the_goal_is_lost_is_found():
    assert found(DECK, "[heist]\nshards = [[15, 0, 5]]", errand((9, 3, 5), (1, 3, 1))) == [
        ("goal", (1, 3, 1))
    ]


@pytest.mark.parametrize("thickness", [0.05, 0.3, 1, 3])
@pytest.mark.parametrize("width", [0.35, 0.5, 0.58])
def test_a_narrow_doorway_is_found_once_with_its_width(width, thickness):
    (problem,) = check(scene_of(wall(10, (4.03, 4.03 + width), thickness=thickness), guard([2, 0, 2])))
    assert problem.kind == "doorway" and f"{width:.2f} m wide" in problem.message
    assert abs(problem.position[0] - 10 - thickness / 2) <= thickness / 2 + 0.01
    assert problem.position[2] == pytest.approx(4.03 + width / 2, abs=0.02)


@pytest.mark.parametrize("width", [0.55, 0.62, 0.68, 0.75, 0.82, 0.9])
def test_a_doorway_is_reported_just_when_the_agent_cannot_pass(width):
    kinds = [kind for kind, _ in found(wall(10, (4.5, round(4.5 + width, 2))), errand())]
    assert kinds in ([], ["goal", "doorway"]) and (width < 0.89 or not kinds) and (width > 0.6 or kinds)


def test_a_narrow_doorway_is_found_though_there_is_a_way_round():
    assert [kind for kind, _ in found(wall(10, (1.5, 2), (8, 9.5)), errand())] == ["doorway"]


def test_gaps_between_furniture_and_slits_of_windows_are_no_doorways():
    crates = block((3, 4.5), (0, 2), (2, 4)) + block((3, 4.5), (0, 2), (4.4, 6.4))
    rack = block((0, 20), (0, 3), (-0.2, 0)) + block((7, 8), (0, 2.4), (0.4, 8))
    window = wall(14, (2, 2.5), (8, 9.5)) + block((14, 14.2), (0, 1), (2, 2.5))
    assert found(crates, rack, window, errand()) == []


def test_a_start_in_view_names_the_guard():
    watcher = guard([6, 0, 5], more='facing = [-1, 0, 0]\nname = "porter"')
    (problem,) = check(scene_of(watcher, errand()))
    assert (problem.kind, problem.position) == ("start", (1, 0, 5)) and "'porter'" in problem.message
    assert found(wall(3, (8, 10)), watcher, errand()) == []
