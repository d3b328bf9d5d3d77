"""The first run: the workers, and what is said meanwhile."""

import shutil
import subprocess
import sys
import time

import psutil
import pytest

from guard3d import Guard3DError, precompile
from guard3d.kernels.kernel import KERNELS
from guard3d.kernels.target import native_target
from guard3d.level import light
from tests.windows import environment, need_opengl

PROGRAM = """
import sys
from guard3d import Box, Level, World
World(Level.from_boxes([Box((0, -1, 0), (5, 0, 5))])).step()
print("numba" in sys.modules)
"""


@pytest.fixture
def nearly_full(tmp_path):
    """The environment for a cache that lacks one small kernel."""
    script = """
import importlib
from guard3d import precompile
from guard3d.kernels.kernel import KERNELS
from guard3d.kernels.precompile import MODULES
from guard3d.kernels.target import native_target
precompile()
list(map(importlib.import_module, MODULES))
print(*(kernel.file(native_target()) for kernel in KERNELS), sep="\\n")
"""
    entries = subprocess.check_output(
        [sys.executable, "-c", script], env=environment(), text=True
    ).splitlines()
    missing = next(
        kernel.file(native_target()) for kernel in KERNELS if kernel.function.__module__ == light.__name__
    )
    for entry in map(type(missing), entries):
        if entry != missing:
            shutil.copy(entry, tmp_path / entry.name)
    return environment() | {"GUARD3D_CACHE": str(tmp_path)}


def run(program, variables):
    finished = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip(), finished.stderr.strip()


def test_a_users_program_has_workers_compile_for_it_and_says_so_only_once(nearly_full):
    assert run(PROGRAM, nearly_full) == ("False", "Compiling guard3d's kernels. Only the first run needs to.")
    assert run(PROGRAM, nearly_full) == ("False", "")


def test_a_first_run_needs_no_stderr(nearly_full):
    assert run("import sys; sys.stderr = None" + PROGRAM, nearly_full) == ("False", "")


def test_a_compile_is_shown_in_a_games_window(nearly_full):
    need_opengl()
    program = """
from direct.showbase.ShowBase import ShowBase
from panda3d.core import PythonCallbackObject, load_prc_file_data
load_prc_file_data("", "audio-library-name null")
from guard3d.panda3d import Guards
base, shown = ShowBase(windowType="offscreen"), set()

def draw(data):
    shown.add(bool(base.aspect2d.find("*compiling")))
    data.upcall()

base.cam2d.node().get_display_region(0).set_draw_callback(PythonCallbackObject(draw))
ground = base.loader.load_model("box")
ground.reparent_to(base.render)
ground.set_scale(10, 10, 1)
Guards(ground)
print(True in shown, bool(base.aspect2d.find("*compiling")))
"""
    assert run(program, nearly_full)[0].splitlines()[-1] == "True False"


def test_workers_end_when_the_first_compile_is_killed(tmp_path):
    variables = environment() | {"GUARD3D_CACHE": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=variables, stderr=subprocess.PIPE) as program:
        assert b"Compiling" in program.stderr.readline()
        workers = psutil.Process(program.pid).children(recursive=True)
        program.kill()

    def is_running(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(600):
        time.sleep(0.05 * any(map(is_running, workers)))
    assert workers and not any(map(is_running, workers))
    assert len(list(tmp_path.iterdir())) < len(KERNELS) / 2  # they did not simply finish


def test_a_folder_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Guard3DError, match="cannot write kernels in"):
        precompile(tmp_path / "file")
