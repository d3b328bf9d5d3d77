"""Work is kept when the program is told to end, or its terminal is closed."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from guard3d import load_recording
from guard3d.signals import exit_on_signals
from tests.windows import PATIENCE, environment, need_opengl

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")

DEMO = """
from guard3d.cli import main
from guard3d.inspector.inspector import Inspector

def update(inspector, *frame, real=Inspector.update):
    real(inspector, *frame)
    inspector.editor.tune({"sight_range": 3.25})
    print("ready", flush=True)
    while True:
        real(inspector, *frame)

Inspector.update = update
main(["play", "courtyard", "--screenshot", "a.png", "--record", "a.g3d", "--seconds", "1"])
"""
OWN_GAME = """
from tests.inspector.host import Host

host = Host("panda3d", "offscreen")
host.inspector.editor.tune({"sight_range": 3.25})
print("ready", flush=True)
host.base.run()
"""


def end_with(name, script, folder, closes_terminal=False):
    """Returns what the script prints once it is ready."""
    need_opengl()
    options = {"cwd": folder, "env": environment(), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **options) as process:
        assert "ready\n" in process.stdout
        if closes_terminal:
            process.stdout.close()
        process.send_signal(signal.Signals[name])
        status = process.wait(PATIENCE)
        assert closes_terminal or status == 128 + signal.Signals[name]
        return "" if closes_terminal else process.stdout.read()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_the_demo_keeps_its_unsaved_edits_and_its_recording(name, tmp_path):
    end_with(name, DEMO, tmp_path, closes_terminal=name == "SIGHUP")
    assert "sight_range = 3.25" in (tmp_path / "courtyard-unsaved.toml").read_text(encoding="utf-8")
    with load_recording(tmp_path / "a.g3d") as recording:
        assert recording.last_tick == 60


def test_a_game_that_is_told_to_end_prints_its_edits(tmp_path):
    assert "sight_range=3.25" in end_with("SIGTERM", OWN_GAME, tmp_path)
    assert os.listdir(tmp_path) == []


def test_a_slow_clean_up_is_not_cut_short():
    script = """
import atexit, signal, time
from guard3d import signals

signals.RETRY = 0.05
atexit.register(lambda: (time.sleep(0.5), print("kept")))
with signals.exit_on_signals():
    signal.raise_signal(signal.SIGTERM)
"""
    ended = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (128 + signal.SIGTERM, "kept\n")


def test_a_game_that_swallows_the_exit_ends_all_the_same(tmp_path):
    swallowing = """
try:
    print("ready", flush=True)
    while True:
        pass
except SystemExit:
    pass
"""
    script = OWN_GAME.replace('print("ready", flush=True)', swallowing)
    assert "sight_range=3.25" in end_with("SIGTERM", script, tmp_path)


def test_a_second_signal_does_not_cut_the_cleaning_up_short():
    cleaned = []
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit), exit_on_signals():
        patch.setattr("threading.Timer.start", lambda _: None)
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)
            cleaned.append(True)
    assert cleaned


def test_a_game_with_nowhere_to_print_its_edits_writes_them(tmp_path):
    end_with("SIGHUP", OWN_GAME, tmp_path, closes_terminal=True)
    assert "sight_range=3.25" in (tmp_path / "guards-unsaved.py").read_text(encoding="utf-8")


def test_a_programs_own_handler_stays_and_ours_goes_with_its_last_user():
    earlier, first, second = signal.signal(signal.SIGHUP, print), ExitStack(), ExitStack()
    try:
        first.enter_context(exit_on_signals())
        with second:
            second.enter_context(exit_on_signals())
            first.close()
            assert signal.getsignal(signal.SIGHUP) is print and callable(signal.getsignal(signal.SIGTERM))
        assert signal.getsignal(signal.SIGHUP) is print and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    finally:
        signal.signal(signal.SIGHUP, earlier)
