"""The scenes that come with guard3d do what their comments say."""

import numpy as np
import pytest

from guard3d.game.controls import STAND, Controls
from guard3d.game.script import Stop
from guard3d.scene.loading import bundled_scenes, load_scene
from guard3d.scene.scene import BUNDLED, Scene
from models.make_keep import obj_text
from tests.scene.support import kinds_of, run

NOTICED = {"spotted", "heard", "transition"}


def states_of(name, events):
    return [event.to_state for event in events if event.kind == "transition" and event.guard.name == name]


@pytest.mark.parametrize("name", sorted(set(bundled_scenes()) - {"crowd"}))
def test_a_player_who_stays_at_the_start_is_safe_and_the_patrols_keep_moving(name):
    game = load_scene(name).build_game()
    events = run(game, 110, STAND)
    assert game.scene.is_bundled and set(kinds_of(events)) <= {"waypoint", "action"}
    late = {event.guard for event in events if event.time > 60}
    assert late >= {guard for guard in game.world.guards if len(guard.route) > 1}


@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("format = 1", "tick_rate = 30"), ("wait = 3.9", "wait = 3.3"), ("wait = 3.9", "wait = 4.6")],
)
def test_the_courtyard_shows_every_state_even_if_its_timing_shifts(old, new):
    text = load_scene("courtyard").text
    assert old in text
    game = Scene(text.replace(old, new)).build_game()
    assert states_of("yard", run(game, 60)) == ["chase", "attack", "chase", "return", "patrol"]
    assert 0 < game.health < 100 and game.attempts == 1


def test_the_keeps_model_is_what_its_script_writes():
    assert (BUNDLED.parent / "models" / "keep.obj").read_text(encoding="utf-8") == obj_text()


def test_the_keeps_script_sneaks_up_the_ladder_to_the_roof():
    game = load_scene("keep").build_game()
    happenings, links = [], set()
    while game.outcome is None and game.world.time < 60:
        happenings += game.step()
        links.add(game.player_link)
    assert game.outcome == "won" and "ladder" in links and not NOTICED & set(kinds_of(happenings))


def test_the_keeps_guards_use_three_storeys_and_avoid_the_pond_and_the_locked_door():
    world = load_scene("keep").build_world()
    track = np.concatenate([(world.run(0.25), world.positions)[1] for _ in range(200)])
    assert {0, 3.2, 6.4} <= set(track[:, 1].round(2))
    assert not ((abs(track[:, 0]) < 2.5) & (abs(track[:, 2] - 5.5) < 1.5)).any()
    assert [door.name for door in world.level.doors if door.is_open] == ["front", "store"]


def test_scripted_input_wins_sightline_unnoticed():
    game = load_scene("sightline").build_game()
    assert [guard.field_of_view for guard in game.world.guards] == [110] * 4
    news = [kind for kind in kinds_of(run(game, 60)) if kind != "waypoint"]
    assert news == ["shard"] * 5 + ["unlocked", "won"]


def test_the_same_input_is_noticed_by_wider_cones():
    game = load_scene("sightline").build_game()
    game.world.set_config_values("field_of_view", 157)
    assert "spotted" in kinds_of(run(game, 60))


def test_standing_in_a_cone_loses_sightline():
    game = load_scene("sightline").build_game()
    guard = game.world.guard("gallery")
    game.player.position = guard.position + 5 * guard.facing
    assert "caught" in kinds_of(run(game, 1, STAND))
    run(game, 1.5, STAND)
    assert (game.attempts, game.alert, game.outcome) == (2, 0, None)


def test_sightlines_exit_is_shut_until_the_shards_are_held():
    game = load_scene("sightline").build_game()
    game.player.position = (23, 0, 4.2)
    run(game, 0.7, Controls(move=(0, -1), use=True))
    assert game.player.position[2] > 3.6


def test_the_warehouses_script_brings_out_every_stealth_behaviour_and_wins():
    game = load_scene("warehouse").build_game()
    events = run(game, 75)
    assert {"suspicious", "investigate", "chase", "search", "return", "patrol"} <= {
        state for guard in game.world.guards for state in states_of(guard.name, events)
    }
    assert len([event for event in events if event.kind == "heard" and event.target is None]) == 1
    assert "shout" in kinds_of(events) and (game.outcome, game.attempts) == ("won", 1)


def test_the_crowd_has_two_thousand_guards_who_start_unaware_of_the_player():
    game = load_scene("crowd").build_game()
    events = run(game, 3)
    assert len(game.world.guards) == 2000 and set(kinds_of(events)) == {"waypoint"}
    assert np.allclose(game.world.positions[:, 1], 0)


def test_scripted_input_wins_the_embassy_unseen():
    game = load_scene("embassy").build_game()
    assert set(kinds_of(run(game, 30))) == {"waypoint", "action", "won"}


def embassy_by_takedown(hides_body):
    """Knock out the usher at his smoke, sit out the captain's round in the locker, then go for the safe."""
    game, locker, news = load_scene("embassy").build_game(), (23.5, 3.2, 4.6), []
    to_the_usher = [Stop((2.2, 0, 12.2), use=True), Stop((2, 3.2, 3)), Stop((23, 3.2, 2))]
    takedown = [Stop((25, 3.2, 2), "crouch", grab=True)]
    body = Stop(locker, use=True) if hides_body else Stop((25, 3.2, 2.5), grab=True)
    office = load_scene("embassy").spec.player.route[4:]
    stops = [
        *to_the_usher,
        *takedown,
        body,
        Stop(locker, wait=33, use=True),
        *(Stop(**vars(s)) for s in office),
    ]
    script = game.script(stops)
    while game.outcome is None and game.world.time < 80:
        news += [*game.step(script.next_controls()), *game.notices]
    return game, news


def test_scripted_input_wins_the_embassy_by_a_takedown_with_the_body_hidden():
    game, news = embassy_by_takedown(hides_body=True)
    assert (game.outcome, game.alarm, game.world.guard("usher").hidden) == ("won", False, True)
    assert [event.to_state for event in news if event.kind == "transition"] == ["down"]


def test_a_body_left_in_view_brings_the_embassy_s_alarm():
    game, news = embassy_by_takedown(hides_body=False)
    assert next(event.clue.name for event in news if event.kind == "found") == "body"
    assert states_of("porter", news)[:3] == ["chase", "run_to_alarm", "chase"]
    alarm = next(notice for notice in news if notice.kind == "alarm")
    assert game.alarm and states_of("captain", [event for event in news if event.time < alarm.time]) == []
    assert states_of("captain", news)[0] == "chase"
    assert not states_of("attache", news)
