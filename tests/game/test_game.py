"""Damage, the alert meter, shards, winning and starting again."""

import pickle

import numpy as np
import pytest

from guard3d.game.controls import STAND, Controls
from guard3d.world.edits import SetConfig
from tests.scene.support import DOOR, WALL, game_of, kinds_of, run

PLAYER = "[player]\nposition = [8, 0, 5]\n"
WATCHER = '[[guard]]\nname = "watcher"\nroute = [[2, 0, 5]]\nfacing = [1, 0, 0]\n'
ROOTED = WATCHER + "run_speed = 0\nwalk_speed = 0\n"
LOW_WALL = "[[level.box]]\nlow = [6.5, 0, 3]\nhigh = [7, 1.2, 7]\n"
CROUCH = Controls(crouch=True)


def test_each_blow_takes_health_and_death_restarts_the_level():
    game = game_of(WATCHER, PLAYER + "health = 50")
    happenings = []
    while game.outcome is None and game.world.time < 10:
        happenings += kinds_of(run(game, game.world.dt))
        assert game.health == max(50 - 20 * happenings.count("attack"), 0)
    assert (game.outcome, happenings.count("attack")) == ("dead", 3)
    assert "restart" in kinds_of(run(game, 1.55))
    assert (game.outcome, game.health, game.attempts) == (None, 50, 2)
    assert np.allclose(game.world.guards[0].position, (2, 0, 5), atol=0.1)


@pytest.mark.parametrize("tick_rate", [30, 60, 144])
def test_a_glimpse_is_survivable_and_a_full_second_is_not(tick_rate):
    game = game_of(LOW_WALL, ROOTED, PLAYER, "[heist]", top=f"tick_rate = {tick_rate}")
    run(game, 0.4, STAND)
    assert game.alert == pytest.approx(50, abs=3)
    run(game, 0.5, CROUCH)
    assert game.alert == pytest.approx(40, abs=3)
    run(game, 3, CROUCH)
    assert (game.alert, game.outcome) == (0, None)
    assert "caught" in kinds_of(run(game, 1, STAND))
    assert (game.alert, game.outcome) == (100, "caught")


def test_two_guards_share_one_meter():
    second = ROOTED.replace("watcher", "second").replace("[2, 0, 5]", "[2, 0, 6]")
    game = game_of(ROOTED, second, PLAYER, "[heist]")
    run(game, 0.4, STAND)
    assert len(game.world.seen_by(game.player)) == 2 and game.alert == pytest.approx(50, abs=3)


@pytest.mark.parametrize("heist", ["", "[heist]\nalert = false"])
def test_being_seen_does_not_lose_without_an_alert_meter(heist):
    game = game_of(ROOTED, PLAYER, heist)
    assert "spotted" in kinds_of(run(game, 2))
    assert (game.has_alert, game.alert, game.outcome) == (False, 0, None)


def heist_game(*more):
    rules = '[heist]\nshards = [[6, 0, 5], [4, 1, 5]]\ndoor = "door"\n[goal]\nposition = [15, 0, 5]'
    return game_of(WALL, DOOR + "locked = true", PLAYER + "route = [[4, 0, 5], [15, 0, 5]]", rules, *more)


def test_the_last_shard_opens_the_door_and_the_goal_wins():
    game = heist_game()
    assert kinds_of(run(game, 1)) == ["shard"]
    assert game.held.tolist() == [True, False] and not game.vault.is_open
    assert kinds_of(run(game, 10)) == ["shard", "unlocked", "won"]
    assert game.outcome == "won"


def test_the_goal_does_not_count_until_every_shard_is_held():
    game = game_of(PLAYER, "[heist]\nshards = [[2, 0, 2]]\n[goal]\nposition = [8, 0, 5]")
    assert run(game, 0.5) == []


def test_guards_leave_a_winner_alone_until_the_next_attempt():
    game = game_of(WATCHER, PLAYER + "route = [[9.5, 0, 5]]\n[goal]\nposition = [9.5, 0, 5]")
    happenings = kinds_of(run(game, 6))
    assert "spotted" in happenings and "attack" not in happenings and game.outcome == "won"
    game.restart()
    assert "attack" in kinds_of(run(game, 3, STAND))


def test_with_no_goal_the_last_shard_wins():
    assert kinds_of(run(game_of(PLAYER, "[heist]\nshards = [[8, 0, 5]]"), 0.1)) == ["shard", "won"]


def test_a_shard_cannot_be_taken_through_a_wall_or_a_ceiling():
    ceiling = "[[level.box]]\nlow = [5, 1.9, 0]\nhigh = [9.9, 2, 4]"
    shards = "[heist]\nshards = [[10.3, 0, 2], [9.5, 2, 2]]\npickup_radius = 1.5"
    assert run(game_of(WALL, ceiling, "[player]\nposition = [9.5, 0, 2]", shards), 0.1) == []


def test_a_restart_puts_the_level_back_but_keeps_the_guards_and_their_edits():
    game = heist_game("[[guard]]\nroute = [[18, 0, 1], [18, 0, 9]]\nsight_range = 1")
    world, guard = game.world, game.world.guards[0]
    game.apply(SetConfig("field_of_view", 33))
    first = [(notice.kind, notice.time) for notice in run(game, 8) if notice.kind != "waypoint"]
    game.restart()
    assert game.world is world and world.guards[0] is guard and guard.field_of_view == 33
    assert not game.held.any() and game.vault.locked and not game.vault.is_open
    assert np.allclose([game.player.position, guard.position], [(8, 0, 5), (18, 0, 1)])
    second = [
        (notice.kind, pytest.approx(notice.time - 8)) for notice in run(game, 8) if notice.kind != "waypoint"
    ]
    assert first == second and first[-1][0] == "won"


def test_listeners_hear_every_input_in_order():
    heard = []

    class Ear:
        def stepped(self, controls, events):
            heard.append(controls)

        def edited(self, edit):
            heard.append(edit)

        def restarted(self):
            heard.append("restart")

    game, edit = game_of(WATCHER, PLAYER), SetConfig("sight_range", 3)
    game.listeners.append(Ear())
    game.step()
    undo = game.apply(edit)
    game.step(CROUCH)
    game.restart()
    assert heard == [None, edit, CROUCH, "restart"] and undo == SetConfig("sight_range", 12)


def test_a_pickled_game_continues_identically():
    game = heist_game(WATCHER.replace("[2, 0, 5]", "[18, 0, 5]").replace("[1, 0, 0]", "[-1, 0, 0]"))
    run(game, 1)
    copy = pickle.loads(pickle.dumps(game))
    original, copied = ([each.as_dict() for each in run(one, 8)] for one in (game, copy))
    assert original == copied and "spotted" in [each["kind"] for each in original]
    assert game.world.digest() == copy.world.digest()


def test_a_scene_with_no_player_still_runs():
    game = game_of("[[guard]]\nroute = [[1, 0, 1], [3, 0, 1]]")
    assert "waypoint" in kinds_of(run(game, 3, CROUCH))
    game.restart()
    assert (game.player, game.outcome, game.attempts) == (None, None, 2)
