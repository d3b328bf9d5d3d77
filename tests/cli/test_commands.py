"""The commands, as a shell would run them."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.levels import building
from guard3d import __version__
from guard3d.cli import main
from guard3d.scene.loading import bundled_scenes, load_scene
from tests.formats.models import obj_text
from tests.scene.support import FLOOR, FORMAT_1, run, write_tiled_map
from tests.support import box
from tests.windows import PATIENCE, ROOT, environment, run_python

RUN = str(ROOT / "run.py")
ENDLESS = [sys.executable, RUN, "simulate", "courtyard", "--json", "--seconds", "1e6"]


@pytest.fixture
def guard3d(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder, for (status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return call


def test_help_names_the_bundled_scenes_and_imports_nothing_heavy():
    finished = run_python("-X", "importtime", RUN, "play", "--help")
    assert all(name in finished.stdout for name in bundled_scenes())
    imported = {line.split("|")[-1].strip() for line in finished.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "numba", "rich", "ursina"}


def test_simulate_prints_in_order_of_time_across_a_restart(guard3d, tmp_path):
    waiting = "[[guard]]\nroute = [{ position = [5, 0, 5], action = 'smoke' }]\n"
    (tmp_path / "a.toml").write_text(f"{FLOOR}{waiting}[player]\nposition = [7, 0, 5]\nhealth = 1\n")
    lines = guard3d("simulate", "a.toml", "--seconds", 5, "--json")[1].splitlines()
    happened = [(each["time"], each["kind"]) for each in map(json.loads, lines) if "time" in each]
    assert [time for time, _ in happened] == sorted(time for time, _ in happened)
    restart = [kind for _, kind in happened].index("restart")
    assert happened[restart + 1][0] - happened[restart][0] < 0.02  # so the two came from one step


def test_version(guard3d):
    assert guard3d("--version") == (0, f"guard3d {__version__}\n", "")


def test_json_is_the_same_in_another_process_and_cached_kernels_are_silent(guard3d):
    arguments = "simulate", "courtyard", "--seconds", "60", "--json"
    status, out, _ = guard3d(*arguments)
    events = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and all({"time", "kind", "guard"} <= event.keys() for event in events)
    assert all({"from", "to", "rule"} <= event.keys() for event in events if event["kind"] == "transition")
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    again = run_python("-m", "guard3d", *arguments)
    assert (again.stdout, again.stderr) == (out, "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_arguments_and_no_display_it_says_so_and_runs_the_courtyard(guard3d, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    status, out, err = guard3d()
    assert status == 0 and "patrol -> chase" in out and out.splitlines()[-1].startswith("courtyard: 60 s")
    assert err.startswith("No display") and err.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulate", "gone.toml"], "gone.toml: no such file"),
        (["play", "gone.toml"], "gone.toml: no such file"),
        (["simulate", "keep", "--seconds", "nan"], "--seconds"),
        (["simulate", "keep", "--seconds", "-1"], "--seconds"),
        (["new", "a.toml", "--level", "gone.obj"], "gone.obj"),
        (["new", "a.toml", "--up", "z"], "need --level"),
        (["new", "a.obj"], "end the scene's in .toml"),
        (["new", "a" * 300], "cannot be written"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(guard3d, tmp_path, arguments, cause):
    status, out, err = guard3d(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
@pytest.mark.parametrize("name", ['the "keep".obj', "caf\udce9.obj"], ids=["quotes", "not utf-8"])
def test_new_writes_no_scene_that_could_not_name_its_model(guard3d, tmp_path, name):
    (tmp_path / name).write_text(obj_text(building(10)))
    status, _, err = guard3d("new", "a.toml", "--level", name)
    assert status == 2 and "rename it" in err and not (tmp_path / "a.toml").exists()


def test_a_model_with_no_room_for_a_guard_is_blamed_and_not_the_guard(guard3d, tmp_path):
    (tmp_path / "post.obj").write_text(obj_text(box((0, 0.4), (0, 3), (0, 0.4)).mesh()))
    (tmp_path / "a.toml").write_text('[level]\nmesh = "post.obj"\n[[guard]]\nroute = [[0, 0, 0]]')
    assert "level: no floor has room for a guard; check up and scale" in guard3d("simulate", "a.toml")[2]


def test_names_stay_plain_text_even_on_an_ascii_console(tmp_path):
    guard = '[[guard]]\nname = "[red]Zoë\\u001b[2J\\n"\nroute = [[1, 0, 1], [2, 0, 1]]'
    (tmp_path / "a.toml").write_text(FLOOR + guard, encoding="utf-8")
    command = [sys.executable, RUN, "simulate", str(tmp_path / "a.toml"), "--seconds", "3"]
    variables = environment() | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.run(command, env=variables, capture_output=True, check=True, timeout=PATIENCE).stdout
    assert rb"[red]Zo\xeb\x1b[2J\n" in out and b"\x1b" not in out


@pytest.mark.parametrize("how", ["closed pipe", "ctrl-c"])
def test_being_cut_short_leaves_no_traceback(how):
    if how == "ctrl-c" and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    with subprocess.Popen(
        ENDLESS, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        if how == "ctrl-c":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            process.stdout = None  # or, on Windows, `communicate` would read it
        assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1]
        assert process.returncode == (130 if how == "ctrl-c" else 1)


def test_run_py_without_its_dependencies_says_what_to_install():
    bare = subprocess.run([sys.executable, "-E", "-S", RUN], capture_output=True, text=True)
    assert bare.returncode == 1 and bare.stderr.count("\n") == 1 and "-m pip install" in bare.stderr


def assert_patrols(scene):
    game = scene.build_game()
    game.player.remove()
    assert "waypoint" in [event.kind for _ in range(1200) for event in game.world.step()]
    route = np.array([point.position for point in game.world.guards[0].route])
    assert game.world.level.navmesh.find_paths(route, np.roll(route, 1, axis=0)).complete.all()
    return route


def test_new_writes_a_scene_that_plays_and_never_overwrites_it(guard3d, tmp_path):
    assert guard3d("new", "my game/first.toml")[0] == 0
    path = tmp_path / "my game" / "first.toml"
    assert "spotted" not in [event.kind for event in run(load_scene(path).build_game(), 2)]
    assert_patrols(load_scene(path))
    path.write_text("mine")
    status, _, err = guard3d("new", path)
    assert status == 2 and "already exists" in err and path.read_text() == "mine"


def test_new_puts_the_patrol_on_a_models_floor_and_not_on_its_roof(guard3d, tmp_path):
    vertices, triangles = building(20)
    roof = "v 0 3 0\nv 0 3 20\nv 20 3 20\nv 20 3 0\nf -4 -3 -2 -1"
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in triangles + 1]
    (tmp_path / "l'été 1.obj").write_text("\n".join([*lines, roof]))
    assert guard3d("new", "scenes/a.toml", "--level", "l'été 1.obj")[0] == 0
    scene = load_scene("scenes/a.toml")
    assert scene.spec.level.mesh == "../l'été 1.obj"
    assert (assert_patrols(scene)[:, 1] == 0).all()


def test_new_refuses_a_model_on_its_side_and_keeps_the_options_that_mend_it(guard3d):
    arguments = "new", "a.toml", "--level", FORMAT_1.with_name("floor.obj"), "--scale", 0.01
    status, _, err = guard3d(*arguments)
    assert status == 2 and "floor.obj" in err and 'up="z"' in err
    assert guard3d(*arguments, "--up", "z", "--no-check-floor")[0] == 0
    assert_patrols(load_scene("a.toml"))


def test_new_gives_each_line_of_a_tiled_map_a_guard(guard3d, tmp_path):
    write_tiled_map(tmp_path / "map.tmj", layer="stone")
    assert guard3d("new", "a.toml", "--level", "map.tmj", "--wall-layer", "stone")[0] == 0
    assert np.allclose(assert_patrols(load_scene("a.toml")), [(2, 0, 2), (6, 0, 4)])
