"""Frames and recordings hold all that guards and cameras sense, and answer `look` as the world did."""

import numpy as np
import pytest

from guard3d import Frame, Scene, load_recording, load_scene, record
from guard3d.game.alarm import SENTRY
from guard3d.game.script import Stop
from guard3d.world.edits import AddGuard
from tests.recording.support import FIXTURE, YARD

WATCHER = "name state team gaze position awareness give_up_progress last_known_position facts target config"
SHOWN = {
    "guards": f"{WATCHER} is_down hidden action lead radius height facing",
    "cameras": f"{WATCHER} on facing pan",
    "targets": "name position head_height lean radius team enabled hidden crouching",
    "clues": "name position awareness hidden found finder",
}


def read(source):
    """Of a world or a frame."""

    def plain(value):
        return value.name if hasattr(value, "position") else value

    return {
        (kind, row, name): plain(getattr(item, name))
        for kind, names in SHOWN.items()
        for row, item in enumerate(getattr(source, kind))
        for name in names.split()
    }


def assert_same(frame, live, slack):
    assert (shown := read(frame)).keys() == live.keys()
    for key, value in live.items():
        is_number = isinstance(value, float | np.ndarray)
        assert shown[key] == (pytest.approx(value, abs=slack) if is_number else value), key


def looks(source):
    watchers, figures = [*source.guards, *source.cameras], [*source.targets, *source.guards]
    sightings = [watcher.look(figure) for watcher in watchers for figure in figures]
    return [(each.reason, each.exposure, each.light, each.vertical_angle) for each in sightings]


def test_a_takedown_and_an_alarm_in_the_embassy_are_recorded_whole_and_verify(tmp_path):
    game, live = load_scene("embassy").build_game(), {}
    to_the_usher = [Stop((2.2, 0, 12.2), use=True), Stop((2, 3.2, 3)), Stop((23, 3.2, 2))]
    takedown = [Stop((25, 3.2, 2), "crouch", grab=True), Stop((25, 3.2, 2.5), grab=True)]
    script = game.script([*to_the_usher, *takedown, Stop((23.5, 3.2, 4.6), wait=60, use=True)])
    with record(game, tmp_path / "a"):
        game.apply(AddGuard("extra", [(20, 0, 2)], brain=SENTRY))
        while not game.alarm:
            game.step(script.next_controls())
            if game.world.tick % 150 == 0 or game.alarm:
                live[game.world.tick] = read(game.world)
                assert_same(frame := Frame(game.world), live[game.world.tick], 0)
                assert looks(frame) == looks(game.world)
    with load_recording(tmp_path / "a") as recording:
        for tick, values in live.items():
            assert_same(recording.moment(tick), values, 0.0051)
        last = recording.moment(recording.last_tick)
        assert last.game.alarm and last.zones[0].name == "east wing" and last.ambient_light == 0.35
        found = next(recording.events("found"))
        moment = recording.moment(found["tick"])
        assert found["clue"] == "body" and moment.guard(found["guard"]).clue.subject == moment.guard("usher")
        assert recording.first_difference() is None
    seen = {(name, str(value)) for values in live.values() for (_, _, name), value in values.items()}
    assert {("is_down", "True"), ("action", "smoke"), ("team", "staff"), ("lead", "grave_clue")} <= seen


def test_rivals_truces_poses_light_and_clues_that_come_and_go_are_as_they_were(tmp_path):
    game, live = Scene(YARD).build_game(), {}
    world, player = game.world, game.player
    changes = [
        lambda: world.add_guard([(6, 0, 0)], name="rival", team="rebels", facing=(-1, 0, 0)),
        lambda: [world.add_clue((number, 0, 9), "blood") for number in range(3)],
        lambda: (world.set_hostile("guards", "rebels", False), setattr(player, "lean", (0.4, 0, 0))),
        lambda: (world.clues[0].remove(), setattr(world.level, "ambient_light", 0.1)),
        lambda: (world.guard("walker").knock_out(), setattr(world.guard("walker"), "hidden", True)),
        lambda: (world.add_camera((0, 3, 7), (1, -0.4, 0)), setattr(player, "radius", 0.5)),
        lambda: setattr(player, "enabled", False),
    ]
    with record(game, tmp_path / "a"):
        for change in changes:
            change()
            for _ in range(10):
                game.step()
            reasons = [each[0] for each in looks(world)]
            live[world.tick] = read(world), reasons, world.is_hostile("rebels", "guards")
    with load_recording(tmp_path / "a") as recording:
        assert len(recording.blocks) == 2 and recording.moment(10).guard("sentry").target.team == "rebels"
        for tick, (values, reasons, is_war) in reversed(live.items()):
            assert_same(moment := recording.moment(tick), values, 0.0051)
            assert [each[0] for each in looks(moment)] == reasons
            assert moment.is_hostile("rebels", "guards") == is_war == (tick < 30)
            assert moment.ambient_light == moment.level.ambient_light == (1 if tick < 40 else 0.1)


def test_a_frame_says_who_is_an_enemy_by_team_by_zone_and_by_a_disguise_seen_through():
    world = Scene(YARD).build_world()
    world.set_hostile("guards", "staff", False)
    (target,) = world.targets

    def enemy_of():
        world.step()
        frame = Frame(world)
        return [guard.name for guard in frame.guards if guard.is_enemy(frame.targets[0])]

    target.position = 6, 0, 0
    assert enemy_of() == ["sentry", "walker"]
    target.team = "staff"
    assert enemy_of() == ["sentry"]
    world.level.add_zone((5, 0, -1), (7, 2, 1))
    assert enemy_of() == ["sentry", "walker"]


def test_a_recording_from_the_first_release_has_level_gazes_and_the_usual_teams():
    with load_recording(FIXTURE) as recording:
        spotted = next(recording.events("spotted"))
        moment = recording.moment(spotted["tick"])
        guard, (player,) = moment.guard(spotted["guard"]), moment.targets
        assert guard.gaze == pytest.approx(guard.facing) and guard.look(player) and guard.is_enemy(player)
        assert (guard.team, guard.is_down, guard.lead, guard.action) == ("guards", False, None, None)
        assert (guard.target, guard.radius, guard.height) == (player, 0.35, 1.8)
        assert (player.team, player.enabled, player.head_height) == ("intruders", True, 1.6)
        assert len(moment.cameras) == len(moment.clues) == 0 and read(moment)


def test_verifying_one_says_that_the_guards_have_changed_since(guard3d):
    status, out, _ = guard3d("replay", FIXTURE, "--verify")
    assert status == 1 and "differs" in out and "Guards have changed" in out
