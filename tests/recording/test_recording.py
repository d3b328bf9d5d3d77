"""What a recording holds, and what verifying it finds."""

import shutil

import numpy as np
import pytest

from guard3d import STEALTH, Controls, Guard3DError, GuardConfig, Scene, Waypoint, load_scene
from guard3d.recording import schema
from guard3d.recording.packing import pack_steps, unpack_steps
from guard3d.recording.recorder import record
from guard3d.recording.recording import load_recording
from guard3d.world.edits import AddGuard, RemoveGuard, SetConfig, SetRoute
from tests.recording.support import EDIT_TICK, YARD, record_chase, rewrite
from tests.scene.support import FORMAT_1

EXACT = "name", "state", "last_rule", "facts", "waypoint", "config", "route", "route_mode", "time_unsensed"
NEAR = {"position": 5e-4, "facing": 5e-4, "speed": 5e-3, "awareness": 5e-3, "attack_progress": 5e-3}


def read(guard):
    return {name: getattr(guard, name) for name in (*EXACT, *NEAR, "last_known_position")}


def assert_same(recorded, live):
    assert [guard.name for guard in recorded] == [guard["name"] for guard in live]
    for was, truth in zip(map(read, recorded), live, strict=True):
        assert {name: was[name] for name in EXACT} == {name: truth[name] for name in EXACT}
        for name, slack in (NEAR | {"last_known_position": 5e-4}).items():
            assert (was[name] is None) == (truth[name] is None)
            assert was[name] is None or np.abs(was[name] - truth[name]).max() <= slack * 1.001


def run(game, ticks):
    for _ in range(ticks):
        game.step()


def test_a_chase_with_a_live_edit_of_the_cone_verifies(chase):
    with load_recording(chase) as recording:
        assert (recording.last_tick, recording.seconds) == (360, 6)
        before, after = (recording.moment(tick).guard("sentry") for tick in (EDIT_TICK - 1, EDIT_TICK))
        assert (before.field_of_view, before.state) == (90, "patrol")
        assert (after.field_of_view, after.state, str(after.last_rule)) == (150, "chase", "sees")
        assert [event["tick"] for event in recording.events("edit")] == [EDIT_TICK]
        assert recording.first_difference() is None


@pytest.mark.parametrize("brain, offset", [("classic", 0), ("stealth", 9_000_000)])
def test_every_moment_is_what_the_game_showed_in_any_order(tmp_path, brain, offset):
    text = YARD.replace('name = "sentry"', f'name = "sentry"\nbrain = "{brain}"')
    for x in "-10", "10", "0", "-8", "4":
        text = text.replace(f"[{x}, ", f"[{int(x) + offset}.0, ")
    live = []

    def watch(game):
        live.append(([read(guard) for guard in game.world.guards], game.player.position, game.health))

    with load_recording(record_chase(tmp_path / "a", Scene(text), watch)) as recording:
        for tick in np.random.default_rng(0).permutation(len(live)).tolist():
            moment, (guards, position, health) = recording.moment(tick), live[tick]
            assert_same(moment.guards, guards)
            assert moment.player.position == pytest.approx(position, abs=5.001e-4, rel=0)
            assert moment.player.health == health
    assert len({guards[0]["state"] for guards, _, _ in live}) >= 3


def test_the_same_run_gives_the_same_bytes_and_is_not_disturbed(chase, tmp_path):
    assert record_chase(tmp_path / "again").read_bytes() == chase.read_bytes()
    watched, alone = (load_scene("courtyard").build_game() for _ in range(2))
    with record(watched, tmp_path / "watched"):
        run(watched, 500)
    run(alone, 500)
    assert watched.world.digest() == alone.world.digest() and watched.listeners == []


def test_it_needs_none_of_the_scenes_files(tmp_path):
    folder = shutil.copytree(FORMAT_1.parent, tmp_path / "scene")
    game = load_scene(folder / "everything.toml").build_game()
    with record(game, tmp_path / "a"):
        run(game, 60)
    shutil.rmtree(folder)
    with load_recording(tmp_path / "a") as recording:
        assert np.array_equal(recording.scene().build_level().vertices, game.world.level.vertices)
        assert recording.first_difference() is None


def test_guards_come_and_go_and_restarts_and_reloads_are_kept(tmp_path):
    game, route = Scene(YARD).build_game(), (Waypoint((5, 0, -5), wait=2), Waypoint((8, 0, -5)))
    edits = [AddGuard("new", route, GuardConfig(walk_speed=3), STEALTH), RemoveGuard("sentry")]
    edits += [
        SetRoute("walker", np.ones((1, 3))),
        RemoveGuard("new"),
        RemoveGuard("walker"),
        AddGuard("new", route),
    ]
    live = {}
    with record(game, tmp_path / "a") as recorder:
        for edit in edits:
            game.apply(edit)
            run(game, 10)
            live[game.world.tick] = [read(guard) for guard in game.world.guards]
        game.restart()
        run(game, 30)
        old, game = game, Scene("tick_rate = 30\n" + YARD, name="second").build_game()
        recorder.follow(game)
        run(old, 5)
        run(game, 30)
    with load_recording(tmp_path / "a") as recording:
        for tick, guards in reversed(live.items()):
            assert_same(recording.moment(tick).guards, guards)
        assert [event["tick"] for event in recording.events("restart")] == [61]
        assert [event["tick"] for event in recording.events("scene")] == [0, 91]
        assert recording.seconds == pytest.approx(91 / 60 + 1) and recording.scene(1).name == "second"
        assert_same(recording.at(recording.seconds).guards, [read(guard) for guard in game.world.guards])
        assert recording.first_difference() is None


def test_a_crowd_is_stored_in_bounded_blocks_and_few_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "MOST_BLOCK_ROWS", 4000)
    game = Scene(YARD + "[[crowd]]\ncount = 60\n").build_game()
    with record(game, tmp_path / "a"):
        game.apply(SetConfig("sight_range", 0))
        game.apply(SetConfig("hearing_range", np.float32(0)))
        run(game, 600)
    assert (tmp_path / "a").stat().st_size < 6 * 62 * 600
    with load_recording(tmp_path / "a") as recording:
        assert len(recording.blocks) == 10 and recording.first_difference() is None


def test_packing_is_exact_for_any_numbers():
    for shape in (1, 3, 5), (2, 0, 5), (9, 4, 3):
        numbers = np.random.default_rng(0).integers(-(2**31), 2**31, shape).astype(np.int32)
        assert np.array_equal(unpack_steps(pack_steps(numbers.transpose(2, 0, 1)), *shape), numbers)


def push(game):
    game.world.guard("walker").position = (-7, 0, 0)


@pytest.mark.parametrize(
    "meddle, what",
    [
        (push, "guard 'walker': position"),
        (lambda game: setattr(game.world.guard("sentry"), "run_speed", 5), "'sentry': config: run_speed"),
        (lambda game: game.world.guard("walker").remove(), "guard number 2"),
        (lambda game: setattr(game.player, "position", (4, 0, 8)), "player: position"),
        (lambda game: setattr(game, "alert", 5.0), "alert"),
    ],
)
def test_a_change_behind_the_games_back_is_named_with_its_tick(tmp_path, meddle, what):
    game = Scene(YARD).build_game()
    with record(game, tmp_path / "a"):
        run(game, 20)
        meddle(game)
        run(game, 20)
    with load_recording(tmp_path / "a") as recording:
        difference = recording.first_difference()
    assert difference.tick == 21 and what in difference.what and "tick 21 (0.35 s)" in str(difference)


def test_a_run_that_would_now_go_otherwise_still_shows_what_was_recorded(chase):
    rewrite(
        chase, "blocks/0/events.json", lambda events: events.remove(next(e for e in events if "edit" in e))
    )
    with load_recording(chase) as recording:
        assert recording.at(1).guard("sentry").state == "chase"
        assert recording.first_difference()[::2] == (EDIT_TICK, "guard 'sentry': config: field_of_view", 90)


def test_other_controls_other_events_and_a_refused_edit_are_differences(chase, tmp_path):
    def difference(name, change):
        rewrite(copy := shutil.copy(chase, tmp_path / "copy"), f"blocks/0/{name}.json", change)
        with load_recording(copy) as recording:
            return recording.first_difference()

    def of_kind(kind, events):
        return next(event for event in events if event["kind"] == kind)

    assert difference("ticks", lambda ticks: ticks[99].update(controls=vars(Controls())))[0] == 99
    assert difference("events", lambda events: events.remove(of_kind("spotted", events))).what == "an event"
    refused = difference("events", lambda events: of_kind("edit", events)["edit"].update(guards=["nobody"]))
    assert refused.tick == EDIT_TICK and "nobody" in refused.simulated


def test_bad_arguments_are_refused(chase, tmp_path):
    game = Scene(YARD).build_game()
    with load_recording(chase) as recording:
        for call in (
            lambda: recording.at(6.1),
            lambda: recording.at(float("nan")),
            lambda: recording.at(0).guard("sentri"),
            lambda: load_recording(None),
            lambda: record(game.world, tmp_path / "a"),
            lambda: (game.step(), record(game, tmp_path / "a")),
        ):
            with pytest.raises(Guard3DError):
                call()
    assert list(tmp_path.iterdir()) == [chase]


def test_parts_that_the_game_adds_moves_and_removes_are_as_they_were_in_any_moment(tmp_path):
    game, live = Scene(YARD).build_game(), []
    level = game.world.level

    def parts(level):
        return [part.spec for part in (*level.obstacles, *level.doors, *level.lamps, *level.links)]

    changes = [
        lambda: level.add_box((2, 0, -1), (3, 2, 1), name="crate"),
        lambda: level.obstacles[0].move_to((2.5, 1, 6), yaw=20),
        lambda: (level.add_door((2, 0, -1), (2.2, 2, 1), locked=True), level.add_lamp((0, 3, 0))),
        lambda: level.doors[0].open(),
        lambda: (level.obstacles[0].remove(), level.add_link((5, 0, 5), (7, 0, 5), "jump")),
        game.restart,
    ]
    with record(game, tmp_path / "a"):
        for change in changes:
            change()
            run(game, 70)
            live.append((game.world.tick, parts(level), level.line_of_sight((0, 1, 0), (5, 1, 0))))
    assert [sees for _, _, sees in live] == [False, True, False, True, True, True]
    with load_recording(tmp_path / "a") as recording:
        for tick, specs, sees in live[::-1] + live:
            shown = recording.moment(tick).level
            assert (parts(shown), shown.line_of_sight((0, 1, 0), (5, 1, 0))) == (specs, sees)
        assert recording.moment(live[3][0]).switches.doors_open == [True]
        assert recording.first_difference()[::2] == (1, "part number 1", "absent")
