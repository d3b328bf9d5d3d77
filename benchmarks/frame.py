"""The demo beside an empty Ursina app: time to the first frame, work in a frame, and frame rate."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.report import Row, best_time, duration

ROOT = Path(__file__).parent.parent
SIZE = (1280, 720)
OPEN_EMPTY = f"""
from ursina import Ursina
app = Ursina(development_mode=False, fullscreen=False, borderless=False, size={SIZE})
app.step()
"""
# Runs a script, and ends the process as soon as that has drawn a frame.
UNTIL_FIRST_FRAME = """
import os, runpy, sys
from direct.task.Task import TaskManager
step = TaskManager.step
TaskManager.step = lambda self: (step(self), os._exit(0))
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
sys.exit("no frame was drawn")
"""


def measure(quick: bool) -> Iterator[Row]:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        yield Row("The demo's frames", "needs a display: try xvfb-run")
        return
    frames, repeats = (40, 2) if quick else (300, 5)
    with (
        tempfile.TemporaryDirectory() as folder
    ):  # Ursina searches its script's folder, so give it a bare one
        empty = Path(folder, "empty.py")
        empty.write_text(OPEN_EMPTY, encoding="utf-8")
        ours, peer = (
            best_time(partial(_python, "-c", UNTIL_FIRST_FRAME, script), repeats, time.perf_counter)
            for script in (ROOT / "run.py", empty)
        )
    yield Row(
        "python run.py, to the scene's first frame",
        duration(ours),
        duration(peer),
        f"{ours / peer:.2f}x its time",
    )

    empty_rate = _frames("empty", frames)["rate"]
    for scene in (
        ("courtyard", "crowd") if quick else ("courtyard", "keep", "warehouse", "sightline", "crowd")
    ):
        figures = _frames(scene, frames)
        work, rate = f"{duration(figures['median'])}, 99%: {duration(figures['slow'])}", figures["rate"]
        yield Row(f"{scene}: our work in a frame (tick, cones, poses, inspector)", work)
        yield Row(
            f"{scene}: frame rate", f"{rate:.0f} fps", f"{empty_rate:.0f} fps", f"{rate / empty_rate:.2f}x"
        )


def _python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # installed code has its bytecode
    return subprocess.run(command, cwd=ROOT, env=variables, check=True, capture_output=True, text=True).stdout


def _frames(scene: str, count: int) -> dict[str, float]:
    return json.loads(_python("-m", "benchmarks.frame", scene, count).splitlines()[-1])


def _time_frames(work: Callable[[], object], render: Callable[[], object], count: int) -> dict[str, float]:
    times = []
    for frame in range(-10, count):
        if frame == 0:
            times, started = [], time.perf_counter()
        before = time.thread_time()
        work()
        times.append(time.thread_time() - before)
        render()
    rate = count / (time.perf_counter() - started)
    return {"median": statistics.median(times), "slow": sorted(times)[int(0.99 * count)], "rate": rate}


def _time_demo(scene: str, count: int) -> dict[str, float]:
    """Frames of a sixtieth of a second, with the player on the scripted route, from when the chase is on."""
    from guard3d.scene.loading import load_scene
    from guard3d.viewer.play import Demo

    demo = Demo(load_scene(scene), SIZE)
    demo.fast_forward(9)
    read_keys = demo.keyboard.controls
    demo.keyboard.controls = lambda: read_keys() and None
    return _time_frames(lambda: demo.frame(1 / 60), demo.app.step, count)


if __name__ == "__main__":
    if sys.argv[1] == "empty":
        names: dict = {}
        exec(OPEN_EMPTY, names)
        print(json.dumps(_time_frames(lambda: None, names["app"].step, int(sys.argv[2]))))
    else:
        print(json.dumps(_time_demo(sys.argv[1], int(sys.argv[2]))))
