"""Recordings as files: old, damaged and foreign ones, and never losing any."""

import pickle
import shutil
from zipfile import ZIP_BZIP2, ZipFile

import numpy as np
import pytest
import zstandard

from guard3d import Guard3DError, Scene
from guard3d.recording import archive, schema
from guard3d.recording.recorder import record
from guard3d.recording.recording import load_recording
from tests.recording.support import FIXTURE, YARD, rewrite


def read_whole(path):
    with load_recording(path) as recording:
        for take in recording.takes:
            recording.scene(take.number).build_level()
        moments = [recording.moment(tick) for tick in range(recording.last_tick + 1)]
        for guard in (guard for moment in moments[::20] for guard in moment.guards):
            assert guard.state in [state.name for state in guard.brain.states]
            assert guard.facts and guard.route and guard.config and guard.position.shape == (3,)
        return moments, list(recording.events())


def refusal(path):
    with pytest.raises(Guard3DError) as raised:
        read_whole(path)
    assert str(raised.value).startswith(f"{path}: ") and "\n" not in str(raised.value)
    return str(raised.value)


def play(path, ticks, ending=None):
    game = Scene(YARD).build_game()
    with record(game, path):
        for _ in range(ticks):
            game.step()
        if ending:
            raise ending


def ticks_in(path):
    return len(read_whole(path)[0]) - 1


def test_a_format_1_recording_always_opens_whole():
    """Never make this file again: it stands for those that users have. It need not verify."""
    moments, events = read_whole(FIXTURE)
    assert (len(moments), len(events), moments[-1].time) == (631, 61, 15.5)
    assert [moments[tick].guards[-1].name for tick in (90, 91, 300)] == ["guard-6", "extra", "walker"]
    assert moments[61].guard("north").position == pytest.approx((12.933, 0, 1))
    assert moments[61].player.position == (3.033, 0, 5) and moments[61].player.crouching
    assert [moments[tick].switches.doors_open for tick in (60, 61)] == [[False], [True]]
    guard = moments[200].guard("guard-1")
    assert (guard.state, str(guard.last_rule)) == ("chase", "sees and alarmed or told")
    assert [fact for fact, holds in guard.facts.items() if holds] == [
        "suspicious",
        "curious",
        "alarmed",
        "wary",
    ]
    assert guard.last_known_position == pytest.approx((3, 0, 5))
    assert [moments[tick].guard("sentry").field_of_view for tick in (330, 331)] == [90, 150]
    assert (moments[-1].states, moments[-1].player.health) == (["attack", "patrol"], 40)


def test_keys_and_members_that_a_later_release_adds_are_passed_over(chase):
    rewrite(chase, "recording.json", lambda manifest: manifest.update(weather="rain"))
    rewrite(chase, "blocks/0/ticks.json", lambda ticks: ticks[0].update(wind=3))
    rewrite(chase, "notes.txt", lambda _: b"hello")
    assert ticks_in(chase) == 360


def test_a_truncated_recording_is_called_so(chase):
    whole = chase.read_bytes()
    for length in 60, len(whole) // 2, len(whole) - 30, len(whole) - 1:
        chase.write_bytes(whole[:length])
        assert "truncated" in refusal(chase)


def test_no_flipped_bit_gives_a_wrong_answer_or_a_crash(chase):
    whole, rng, refused = chase.read_bytes(), np.random.default_rng(0), 0
    with load_recording(chase) as recording:
        truth = recording.at(5.5).positions.tolist(), list(recording.events())
    for place in [*rng.integers(len(whole), size=100), *range(len(whole) - 500, len(whole), 2)]:
        spoilt = bytearray(whole)
        spoilt[place] ^= 1 << rng.integers(8)
        chase.write_bytes(spoilt)
        try:
            with load_recording(chase) as recording:
                assert (recording.at(5.5).positions.tolist(), list(recording.events())) == truth
        except Guard3DError:
            refused += 1
    assert refused > 100


def test_foreign_files_are_refused(tmp_path):
    path = tmp_path / "file"
    assert any(words in refusal(path) for words in ("No such file", "cannot find", "not found"))
    assert "not a guard3d recording" in refusal(tmp_path)
    for content in b"", YARD.encode(), pickle.dumps({"format": 1}):
        path.write_bytes(content)
        assert "not a guard3d recording" in refusal(path)
    with ZipFile(path, "w") as other:
        other.writestr("recording.json", "{}")
    assert "not a guard3d recording" in refusal(path)


def test_a_newer_format_asks_for_an_upgrade(chase):
    rewrite(chase, "recording.json", lambda manifest: manifest.update(format=2, takes="laid out otherwise"))
    assert "format 2" in refusal(chase) and "upgrade" in refusal(chase)


@pytest.mark.parametrize(
    "name, change",
    [
        ("recording.json", lambda manifest: manifest["columns"].pop(0)),
        ("recording.json", lambda manifest: manifest["takes"][0].update(tick_rate=0)),
        ("recording.json", lambda manifest: manifest["takes"][0].update(meshes=10**12)),
        ("recording.json", lambda manifest: manifest["takes"][0]["blocks"][0].update(guards=100_000)),
        ("blocks/1/ticks.json", lambda ticks: ticks.pop()),
        ("blocks/1/ticks.json", lambda ticks: ticks[5]["player"].update(position=[0, float("nan"), 0])),
        ("blocks/0/cast.json", lambda changes: changes[0].update(states=[])),
        ("blocks/0/cast.json", lambda changes: changes[0]["names"].append("stranger")),
        ("blocks/0/cast.json", lambda changes: changes[0]["assignments"][2].update(value=7)),
        ("blocks/0/events.json", lambda events: events[0].update(time="noon")),
        ("blocks/0/events.json", lambda events: events.clear() or events.append(None)),
        ("blocks/1/guards.zst", lambda _: None),
        ("blocks/1/guards.zst", lambda packed: packed[:-9]),
        ("blocks/1/guards.zst", lambda _: zstandard.compress(bytes(50_000_000))),
        ("scenes/0/scene.toml", lambda _: b"\xff"),
    ],
)
def test_a_sound_zip_of_wrong_things_is_called_damaged(chase, name, change):
    rewrite(chase, name, change)
    assert "damaged" in refusal(chase)


def test_a_zip_bomb_is_refused_unopened(chase, tmp_path, monkeypatch):
    with ZipFile(other := shutil.copy(chase, tmp_path / "other"), "a") as bomb:
        bomb.writestr("padding", b"0", ZIP_BZIP2)
    assert "other than deflate" in refusal(other)
    rewrite(chase, "scenes/0/scene.toml", lambda _: bytes(archive.MAX_JSON_BYTES + 1))
    monkeypatch.setattr(ZipFile, "open", None)
    assert "larger than any recording" in refusal(chase)


def test_only_a_recording_is_ever_replaced(chase, tmp_path):
    (scene := tmp_path / "yard.toml").write_text(YARD)
    for path, cause in (
        (scene, "not a recording"),
        (tmp_path, "folder"),
        (tmp_path / "no" / "a", "cannot write"),
    ):
        with pytest.raises(Guard3DError, match=cause):
            record(Scene(YARD).build_game(), path)
    play(chase, 5)
    assert ticks_in(chase) == 5 and scene.read_text() == YARD and {*tmp_path.iterdir()} == {scene, chase}


def test_a_file_that_appears_meanwhile_is_left_alone(tmp_path):
    with record(Scene(YARD).build_game(), tmp_path / "a") as recorder:
        (tmp_path / "a").write_text("mine")
    assert (tmp_path / "a").read_text() == "mine" and ticks_in(recorder.path) == 0


def test_an_interrupted_run_is_kept(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        play(tmp_path / "a", 320, KeyboardInterrupt)
    assert ticks_in(tmp_path / "a") == 320


def test_a_failed_run_is_kept_beside_the_earlier_recording(chase, tmp_path):
    for ticks, ending in (0, RuntimeError), (0, KeyboardInterrupt), (7, RuntimeError):
        with pytest.raises(ending):
            play(chase, ticks, ending)
    assert {path.name: ticks_in(path) for path in tmp_path.iterdir()} == {"chase.g3d": 360, "chase-2.g3d": 7}


def test_at_the_limit_the_game_goes_on_and_what_was_recorded_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "MAX_GUARD_TICKS", 2 * 121)
    game, told = Scene(YARD).build_game(), []
    with (
        pytest.raises(Guard3DError, match=r"full.*first 2.0 s are kept"),
        record(game, tmp_path / "a") as recorder,
    ):
        recorder.on_stop = lambda _: told.append(game.world.tick)
        for _ in range(200):
            game.step()
    assert told == [121] and game.world.tick == 200 and ticks_in(tmp_path / "a") == 120


@pytest.mark.parametrize(
    "written",
    [
        None,
        {"edit": "Explode"},
        {"edit": "RemoveGuard"},
        {"edit": "SetRoute", "guard": "walker", "route": [3]},
        {"edit": "SetConfig", "field": ["sight_range"], "value": 1, "guards": None},
        {"edit": "RemoveGuard", "guard": ["walker"]},
    ],
)
def test_a_damaged_edit_gets_a_clear_error(chase, written):
    rewrite(
        chase,
        "blocks/0/events.json",
        lambda events: next(e for e in events if "edit" in e).update(edit=written),
    )
    if written == {"edit": "Explode"}:  # a later release's, perhaps, so all else can still be watched
        with load_recording(chase) as recording:
            assert "unknown edit 'Explode'" in recording.first_difference().simulated
    else:
        assert "damaged" in refusal(chase)
