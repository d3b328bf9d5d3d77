"""Running a script or the demo in a process of its own, since an engine allows one app to a process."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

import pytest

ROOT = Path(__file__).parent.parent
PATIENCE = 180  # seconds; the first run compiles kernels

_OPENGL_PROBE = """
import sys
from direct.showbase.ShowBase import ShowBase
from panda3d.core import load_prc_file_data
load_prc_file_data("", "audio-library-name null\\n" + "load-display p3headlessgl" * (sys.platform == "linux"))
assert ShowBase(windowType="offscreen").win.get_gsg().get_supports_glsl()
"""


def environment(display=None):
    """This process's environment with the checkout importable, and with the given X display or none."""
    variables = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY")}
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    variables["PYTHONUNBUFFERED"] = "1"
    return variables | ({"DISPLAY": display} if display else {})


def run_python(*arguments, cwd=None):
    """Run Python with no display, and return the finished process. It must succeed."""
    finished = _run(arguments, cwd)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished


def run_script(source, *arguments, cwd=None):
    """Run source code with no display, and return the JSON value on the last line that it prints."""
    return json.loads(run_python("-c", dedent(source), *arguments, cwd=cwd).stdout.splitlines()[-1])


def need_opengl():
    """Skip the test unless shaders can draw offscreen here."""
    if not _has_opengl():
        pytest.skip("needs OpenGL with no display (on Debian: libegl1 and libgl1-mesa-dri)")


@contextmanager
def open_window(*arguments, cwd=None):
    """Run Python under an X server of its own, and give its `Window`. Skips the test without the tools."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    need_opengl()
    # Not the first free number: that may be 0, which Panda3D tries in tests that are to have no display.
    server = f"Xvfb :{100 + os.getpid()} -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset".split()
    with (
        TemporaryDirectory() as spare,  # for the edits that a program rescues as it is ended
        _running(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb,
    ):
        variables = environment(f":{xvfb.stdout.readline().strip()}")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with _running(
            [sys.executable, *map(str, arguments)], env=variables, cwd=cwd or spare, **pipes
        ) as process:
            yield Window(process, variables)


def answer_questions(base, names):
    """For the script in the window: answer `Window.ask`, one expression a frame, with `names` in scope."""
    import select

    def answer(task):
        if select.select([sys.stdin], [], [], 0)[0] and (question := sys.stdin.readline()):
            value = eval(question, names)
            print("\nanswer:", json.dumps(value, default=lambda array: array.tolist()), flush=True)
        return task.cont

    base.taskMgr.add(answer, "answer questions", sort=60)  # after the frame is drawn


class Window:
    """A running program, and real input for it. Pixels count from the window's top left corner."""

    def __init__(self, process, variables):
        self.process = process
        self.output = ""  # what it has printed, up to the last answer
        self._variables = variables
        self.id = self.wait_for(self._find, "a window")
        self.xdotool("windowfocus", self.id)

    def xdotool(self, *arguments):
        return subprocess.run(
            ["xdotool", *map(str, arguments)], env=self._variables, capture_output=True, text=True, timeout=30
        ).stdout

    def move_mouse(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def ask(self, expression):
        """The value of an expression after the next frame. The script must call `answer_questions`."""
        self.process.stdin.write(expression + "\n")
        self.process.stdin.flush()
        for line in self.process.stdout:
            if line.startswith("answer:"):
                return json.loads(line.removeprefix("answer:"))
            self.output += line.lstrip("\n")
        pytest.fail(f"the program ended:\n{self.output}")

    def wait_frames(self, count=3):
        for _ in range(count):
            self.ask("None")

    def wait_until(self, expression, patience=30):
        """Wait for an expression to be true in the script."""
        return self.wait_for(lambda: self.ask(expression), expression, patience)

    def wait_for(self, condition, what, patience=PATIENCE):
        """Wait for a function to return something true here, and return that."""
        deadline = time.monotonic() + patience
        while not (value := condition()):
            if self.process.poll() is not None:
                pytest.fail(f"the program ended before {what}:\n{self.output}{self.process.stdout.read()}")
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            time.sleep(0.05)
        return value

    def _find(self):
        return self.xdotool("search", "--onlyvisible", "--name", ".").strip().partition("\n")[0]


@cache
def _has_opengl():
    return _run(["-c", _OPENGL_PROBE], None).returncode == 0


def _run(arguments, cwd):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(), cwd=cwd, capture_output=True, text=True, timeout=PATIENCE
    )


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
