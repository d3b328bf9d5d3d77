"""An engine allows one app to a process, so a test that takes `game` is run in that engine's own process."""

import json
import subprocess
import sys

import pytest

from tests.windows import environment, need_opengl


@pytest.fixture(scope="session", params=["ursina", "panda3d"])
def game(request, tmp_path_factory):
    """In the test itself this is a `tests.engine.games.Game`."""
    command = [sys.executable, "-m", "tests.engine.worker", request.param, str(int(_has_opengl()))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    folder = tmp_path_factory.mktemp(request.param)
    with subprocess.Popen(command, cwd=folder, env=environment(), text=True, **pipes) as process:
        yield process
        process.terminate()


def pytest_pyfunc_call(pyfuncitem):
    if (process := pyfuncitem.funcargs.get("game")) is None:
        return None
    arguments = {name: value for name, value in pyfuncitem.callspec.params.items() if name != "game"}
    print(
        json.dumps([pyfuncitem.path.stem, pyfuncitem.originalname, arguments]), file=process.stdin, flush=True
    )
    for line in process.stdout:
        if line.startswith("outcome:"):
            outcome, words = json.loads(line.removeprefix("outcome:"))
            if outcome == "skipped":
                pytest.skip(words)
            if outcome == "failed":
                pytest.fail(words, pytrace=False)
            return True
        print(line, end="")
    pytest.fail("the engine's process ended")


def _has_opengl():
    try:
        need_opengl()
    except pytest.skip.Exception:
        return False
    return True
