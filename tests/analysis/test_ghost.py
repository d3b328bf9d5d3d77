"""The ghost route."""

import numpy as np
import pytest

from benchmarks.analysis import guarded_building
from guard3d import Guard3DError, Scene, load_scene
from guard3d.analysis.ghost import find_ghost
from guard3d.analysis.replay import replay_in_game, replay_in_world
from guard3d.analysis.route import GhostRoute, Stop
from tests.analysis.support import block, corridor, errand, guard, judge, scene_of, wall


def judged_route(scene, **options):
    ghost = find_ghost(scene, **options)
    assert ghost, ghost.reason
    judge(scene, ghost.route.as_list(), shuts_doors=ghost.route.shuts_doors)
    return ghost.route


@pytest.mark.parametrize("name", ["sightline", "keep", "warehouse", "courtyard", "embassy"])
def test_a_bundled_scene_can_be_ghosted(name):
    scene = load_scene(name)
    judge(scene, judged_route(scene).as_list(), opens_doors=False)


@pytest.mark.parametrize("seed", range(3))
def test_a_guarded_building_can_be_ghosted(seed):
    judged_route(Scene(guarded_building(30, 5, seed)))


def test_a_corridor_under_constant_watch_has_no_route_and_says_what_was_searched():
    ghost = find_ghost(corridor(), seconds=20)
    assert not ghost and ghost.route is None
    assert ghost.spacing == 0.25 and 0 < ghost.step < 0.1 and ghost.seconds == pytest.approx(20, abs=0.1)


def test_a_corridor_open_for_two_seconds_of_each_patrol_is_crossed_in_them():
    route = judged_route(corridor(away=2))
    crossing = next(stop.time for stop in route if stop.position[0] >= 10)
    assert 6 < crossing < 8.1 and route.time_waiting > 2


def test_the_ghost_crouches_behind_low_cover():
    cover = block((0, 20), (0, 1.3), (2, 2.3))
    scene = scene_of(cover, guard([10, 0, 8], more="facing = [0, 0, -1]"), errand((1, 0, 1), (19, 0, 1)))
    route = judged_route(scene)
    assert all(stop.crouching for stop in route if 6 < stop.position[0] < 14)
    assert not route[0].crouching and not route[-1].crouching


def test_the_ghost_creeps_past_a_guard_who_would_hear_it_walk():
    scene = scene_of(guard([10, 0, 2.5], more="sight_range = 0"), errand((1, 0, 1), (19, 0, 1)), depth=3)
    assert 0 < judged_route(scene).time_crouching < 5


def test_a_line_of_sight_between_samples_is_found_by_the_replay():
    beam = guard([10, 0, 9.5], more="facing = [0, 0, -1]\nfield_of_view = 2\nsight_range = 6")
    route = judged_route(scene_of(beam, errand()))
    assert route.positions[:, 2].min() < 3.6


def test_the_ghost_waits_to_open_a_door_until_the_guard_beyond_looks_away():
    post = "{ position = [16, 0, 5], facing = [%d, 0, 0], wait = %g }"
    doorway = wall(10, (4, 6)) + block((10, 10.2), (0, 3), (4, 6), "door")
    watcher = guard(post % (-1, 8), post % (1, 8), more="facing = [-1, 0, 0]")
    route = judged_route(scene_of(doorway, watcher, errand(goal=(11.5, 0, 1))))
    assert route.duration > 8


def test_a_locked_door_is_gone_round():
    doorways = wall(10, (0, 1.5), (4, 6)) + block((10, 10.2), (0, 3), (4, 6), "door", "locked = true")
    assert judged_route(scene_of(doorways, errand())).positions[:, 2].min() < 1.5


def test_the_vault_is_entered_only_with_every_shard():
    vault = wall(10, (4, 6)) + block((10, 10.2), (0, 3), (4, 6), "door", 'locked = true\nname = "vault"')
    heist = '[heist]\nshards = [[1, 0, 9], [1, 0, 1]]\ndoor = "vault"'
    route = judged_route(scene_of(vault, heist, errand((8, 0, 5))))
    last_shard = max(stop.time for stop in route if stop.position[0] < 1.8)
    assert min(stop.time for stop in route if stop.position[0] > 10) > last_shard


@pytest.mark.parametrize("count", [2, 6, 9])
def test_shards_on_a_deck_are_taken_before_its_one_way_drop(count):
    deck = (
        block((0, 10), (0, 3), (0, 10))
        + '[[level.link]]\nkind = "drop"\nstart = [9.5, 3, 5]\nend = [10.7, 0, 5]'
    )
    shards = [[11, 0, 3]] + [[x, 3, 1 + 8 * (x % 2)] for x in range(1, count)]
    route = judged_route(scene_of(deck, f"[heist]\nshards = {shards}", errand((9, 3, 5))))
    assert len(route.links) == 1


def test_a_shard_on_a_pedestal_is_taken_from_the_floor_and_ends_a_heist_with_no_goal():
    heist = "[heist]\nshards = [[10, 1.2, 5]]\n[player]\nposition = [1, 0, 5]"
    assert judged_route(scene_of(block((9.8, 10.2), (0, 1), (4.8, 5.2)), heist)).duration < 4


def test_the_ghost_keeps_to_the_players_own_speeds():
    route = judged_route(scene_of(errand(more="walk_speed = 1\ncrouch_speed = 0.5")))
    assert 17 < route.duration < 19


def test_a_start_on_the_goal_is_a_route_of_one_stop():
    assert len(find_ghost(scene_of(errand(goal=(1, 0, 5)))).route) == 1


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        ([], "no player"),
        (["[player]\nposition = [1, 0, 1]"], "no goal"),
        ([wall(10), errand()], "cannot get to the goal at (19, 0, 5)"),
        ([guard([5, 0, 5], more="facing = [-1, 0, 0]"), errand()], "noticed within 0.1 s"),
    ],
)
def test_the_reason_for_no_route_is_given(tables, reason):
    assert reason in find_ghost(scene_of(*tables)).reason


def test_both_replays_refuse_a_route_that_is_seen_and_the_game_one_through_a_wall():
    straight = GhostRoute([Stop(0, (1, 0, 1), False), Stop(8, (19, 0, 1), False)])
    assert 3 < replay_in_world(corridor(), straight).time < 4
    assert 3 < replay_in_game(corridor(), straight)[0].time < 4
    assert 3 < replay_in_game(scene_of(wall(10), errand((1, 0, 1), (19, 0, 1))), straight)[0].time < 4.5


@pytest.mark.parametrize(
    "options", [{"seconds": 0}, {"seconds": np.nan}, {"spacing": 0}, {"seconds": 7000, "spacing": 0.1}]
)
def test_a_bad_or_huge_search_is_refused(options):
    with pytest.raises(Guard3DError, match=r"seconds|spacing"):
        find_ghost(scene_of(errand()), **options)
