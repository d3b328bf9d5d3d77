"""--record and replay, from the command line and in a window."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from panda3d.core import PNMImage

from guard3d import load_recording, load_scene
from tests.recording.support import EDIT_TICK, FIXTURE, YARD, rewrite
from tests.windows import PATIENCE, environment, need_opengl, open_window, run_python, run_script

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def test_simulate_records_the_events_that_it_prints(guard3d):
    status, out, _ = guard3d("simulate", "courtyard", "--seconds", 9, "--json", "--record", "run é.g3d")
    with load_recording("run é.g3d") as recording:
        recorded = [{key: event[key] for key in event if key != "tick"} for event in recording.events()]
    assert status == 0 and recorded[1:] == list(map(json.loads, out.splitlines())) and len(recorded) > 3
    assert guard3d("replay", "run é.g3d", "--verify")[:2] == (
        0,
        "run é.g3d: verified: 540 ticks (9 s), all the same\n",
    )


def test_verify_names_the_first_tick_that_differs(guard3d, chase):
    rewrite(chase, "blocks/1/ticks.json", lambda ticks: ticks[12]["player"].update(health=7))
    status, out, _ = guard3d("replay", chase, "--verify")
    assert status == 1 and "tick 312 (5.20 s) differs: player: health was 7.0, and is now" in out


def test_refusals_are_one_line_and_come_before_the_run(guard3d, chase, tmp_path):
    whole = chase.read_bytes()
    Path("cut").write_bytes(whole[:-40])
    for arguments, cause in (
        (["replay", "cut"], "truncated"),
        (["replay", chase, "--seconds", 7], "ends at 6.00 s"),
        (["replay", chase, "--verify", "--seconds", 1], "alone"),
        (["simulate", "courtyard", "--record", "no/folder"], "cannot write"),
        (["play", "courtyard", "--record", "no/folder", "--screenshot", "a.png"], "cannot write"),
        (["simulate", "absent.toml", "--record", chase], "absent.toml"),
        (["simulate", "courtyard", "--seconds", 1e6, "--record", chase], "at most 86,399 s"),
    ):
        status, out, error = guard3d(*arguments)
        assert (status, out, error.count("\n")) == (2, "", 1) and cause in error
    assert chase.read_bytes() == whole and len(list(tmp_path.iterdir())) == 2


@on_linux
def test_with_no_display_play_still_records_and_replay_prints_the_events(guard3d, chase, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    status, out, error = guard3d("replay", chase)
    assert status == 0 and error.startswith("No display") and error.count("\n") == 1
    assert "field_of_view = 150 for sentry" in out and "patrol -> chase  (sees)" in out
    assert guard3d("play", "--seconds", 1, "--record", "a")[0] == 0
    assert "60 ticks" in guard3d("replay", "a", "--verify")[1]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_told_to_end_keeps_its_recording(tmp_path, ending):
    command = [
        sys.executable,
        "-m",
        "guard3d",
        "simulate",
        "courtyard",
        "--seconds",
        "80000",
        "--record",
        "a",
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) as process:
        lines = [process.stdout.readline() for _ in range(10)]
        process.send_signal(ending)
        process.communicate(timeout=PATIENCE)
    assert process.returncode == 128 + ending and os.listdir(tmp_path) == ["a"]
    with load_recording(tmp_path / "a") as recording:
        assert recording.at(recording.seconds).time >= float(lines[-1].split()[0]) - 0.01


def test_a_full_disk_keeps_what_was_written_and_the_earlier_recording(chase, tmp_path):
    resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
    whole = chase.read_bytes()
    load_scene("courtyard").build_game().step()  # so that no kernel is cached under the limit
    finished = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "guard3d",
            "simulate",
            "courtyard",
            "--seconds",
            "200",
            "--record",
            chase,
        ],
        env=environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert finished.returncode == 2 and "too large; the first" in finished.stderr
    with load_recording(tmp_path / "chase-2.g3d") as recording:
        assert 20 < recording.seconds < 200 and recording.first_difference() is None
    assert chase.read_bytes() == whole


def test_the_format_1_recording_is_drawn(tmp_path):
    need_opengl()
    run_python("-m", "guard3d", "replay", FIXTURE, "--seconds", 3, "--screenshot", "a.png", cwd=tmp_path)
    picture = PNMImage()
    assert picture.read(tmp_path / "a.png") and tuple(picture.size) == (1600, 900)
    assert len({tuple(picture.get_xel(x, 450)) for x in range(1200)}) > 20


def test_a_format_1_recording_plays_to_its_end_through_restarts_and_a_reload(tmp_path):
    need_opengl()
    script = """
import json, sys
from guard3d import load_recording
from guard3d.viewer.replay import Replay

with load_recording(sys.argv[1]) as recording:
    replay, takes = Replay(recording, (640, 360), offscreen=True), set()
    for _ in range(2 * round(recording.seconds) + 4):
        replay.frame(0.5)
        replay.render()
        takes.add(replay._take.number)
    print(json.dumps([recording.last_tick - replay.timeline.tick, len(takes), len(recording.takes)]))
"""
    assert run_script(script, FIXTURE.with_name("format_1_heist.g3d"), cwd=tmp_path) == [0, 2, 2]


def test_a_session_in_the_window_with_keys_an_edit_and_a_reload_verifies(tmp_path):
    (scene := tmp_path / "yard.toml").write_text(YARD)
    with open_window(Path(__file__).with_name("windowed.py"), "play", scene, tmp_path / "a") as window:
        window.wait_frames()
        window.xdotool("keydown", "a")
        window.wait_until("demo.game.player.position[0] < 3.8")
        window.xdotool("keyup", "a", "key", "r")
        window.wait_until("demo.game.attempts == 2")
        scene.write_text('title = "Again"\n' + YARD)
        window.wait_until("demo.game.scene.title == 'Again'")
        window.ask("demo.inspector.editor.tune({'field_of_view': 150})")
        window.wait_until("demo.game.world.states[0] == 'chase'")
        window.ask("demo.inspector.editor.undo()")
        window.xdotool("key", "Escape")
        assert window.process.wait(PATIENCE) == 0
    with load_recording(tmp_path / "a") as recording:
        assert {"restart", "edit", "transition"} <= {event["kind"] for event in recording.events()}
        assert len(recording.takes) == 2 and recording.first_difference() is None


def test_the_timeline_is_scrubbed_with_real_input(chase):
    with open_window(Path(__file__).with_name("windowed.py"), "replay", chase) as window:
        tick, sentry = "replay.inspector.editor.frame.tick", "replay.inspector.selected"

        def press(keys, leads_to):
            window.xdotool("key", keys)
            window.wait_until(f"{tick} == {leads_to} and replay.loop.paused")

        window.wait_until(f"{tick} > 5")
        press("Home", 0)
        press("Down", EDIT_TICK)
        reasons = (
            f"[{sentry}.state, {sentry}.field_of_view, {sentry}.look({sentry}.rows.frame.targets[0]).reason]"
        )
        assert window.ask(reasons) == ["chase", 150, "seen"]
        press("Left", EDIT_TICK - 1)
        assert window.ask(reasons) == ["patrol", 90, "angle"]
        press("shift+Right", EDIT_TICK + 59)

        left, right, y = window.ask("replay.timeline.bar")
        window.move_mouse(left + 200, y)
        window.wait_frames()
        window.xdotool("mousedown", 1)
        window.wait_frames()
        window.move_mouse(left + (right - left) * 5 / 6, y)
        window.wait_until(f"abs({tick} - 300) <= 1")
        window.xdotool("mouseup", 1)
        window.wait_frames()
        press("space", 360)
        window.xdotool("key", "Escape")
        assert window.process.wait(PATIENCE) == 0
