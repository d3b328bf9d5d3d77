"""Compiling: its progress, and the workers that share it out."""

import numba

from guard3d.cli import compile_worker
from guard3d.progress import compile_progress
from tests.windows import run_script

NOTED_AND_REAL = """
import json, sys
from numba.core.dispatcher import Dispatcher
from guard3d import load_scene
from guard3d.cli.compile_worker import needed_kernels

if sys.argv[1] == "noted":
    calls = needed_kernels(draws=True)
else:
    calls, for_real = [], Dispatcher.compile
    Dispatcher.compile = lambda kernel, types: calls.append((kernel, types)) or for_real(kernel, types)
    game = load_scene("courtyard").build_game()
    for _ in range(900):
        game.step()
names = {f"{kernel.__module__}.{kernel.__name__}": types for kernel, types in calls}
print(json.dumps({name: [each.name for each in types] for name, types in names.items()}))
"""


def test_compiling_shows_progress_on_stderr_only_and_a_compiled_kernel_is_silent(capsys):
    @numba.njit
    def add_one(number):
        return number + 1

    with compile_progress():
        add_one(1)
        out, err = capsys.readouterr()
        assert out == "" and "Compiling" in err and "add one" in err
        add_one(2)
        assert capsys.readouterr() == ("", "")


def test_workers_find_the_kernels_that_a_real_game_needs_and_their_very_types():
    noted, real = run_script(NOTED_AND_REAL, "noted"), run_script(NOTED_AND_REAL, "real")
    foreseen = real.keys() & noted.keys()
    assert len(foreseen) > 0.85 * len(real)
    assert [name for name in foreseen if noted[name] != real[name]] == []


def test_a_kernel_that_another_worker_has_claimed_is_left_to_it(tmp_path, monkeypatch):
    kernels = [numba.njit(lambda number: number), numba.njit(lambda number: -number)]
    monkeypatch.setattr(
        compile_worker, "needed_kernels", lambda _: [(each, (numba.int64,)) for each in kernels]
    )
    (tmp_path / "1.claimed").touch()
    compile_worker.compile_share(tmp_path, backward=True, draws=False)
    assert [len(each.signatures) for each in kernels] == [1, 0]
    assert [file.name for file in tmp_path.glob("*.done")] == ["0.done"]
