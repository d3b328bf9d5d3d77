"""The demo in a real window, played with real keys."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.windows import PATIENCE, environment, open_window

SCENE = """
format = 1
[[level.box]]
low = [-30, -0.2, -30]
high = [30, 0, 30]
[[guard]]
route = [[20, 0, -20]]
sight_range = 3
hearing_range = 0
[player]
position = [0, 0, 0]
route = [[0, 0, 0], [10, 0, 10]]
"""
POSITION, VELOCITY = "demo.game.player.position", "demo.game.player_velocity"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("window")


@pytest.fixture(scope="module")
def shared_window(folder):
    (folder / "field.toml").write_text(SCENE)
    with open_window("-m", "tests.viewer.windowed", "field.toml", cwd=folder) as window:
        window.move_mouse(200, 200)
        yield window


@pytest.fixture
def window(shared_window):
    attempts = shared_window.ask("demo.game.attempts")
    shared_window.ask("setattr(demo.view.camera, 'yaw', 0)")
    shared_window.xdotool("key", "r")
    shared_window.wait_until(f"demo.game.attempts == {attempts + 1}")
    return shared_window


def velocity_with(window, *keys):
    window.xdotool("keydown", *keys)
    window.wait_until(f"any({VELOCITY})")
    window.wait_frames(2)
    velocity = np.array(window.ask(VELOCITY))
    window.xdotool("keyup", *keys)
    window.wait_until(f"not any({VELOCITY})")
    return velocity


def test_the_player_stands_until_a_key_is_pressed(window):
    window.wait_until(f"demo.game.world.time > {window.ask('demo.game.world.time') + 0.3}")
    assert window.ask(POSITION) == [0, 0, 0]


@pytest.mark.parametrize(
    ("keys", "velocity"),
    [
        (["w"], (0, 0, -2.5)),
        (["Right"], (2.5, 0, 0)),
        (["Shift_L", "a"], (-5.5, 0, 0)),
        (["Shift_L", "Down"], (0, 0, 5.5)),
        (["c", "s"], (0, 0, 1.4)),
    ],
)
def test_keys_walk_sprint_and_crouch(window, keys, velocity):
    assert velocity_with(window, *keys) == pytest.approx(velocity, abs=1e-6)


def test_dragging_orbits_and_forward_follows_the_camera(window):
    window.move_mouse(400, 200)
    window.xdotool("mousedown", 3)
    window.wait_frames()
    window.move_mouse(100, 200)
    window.wait_frames()
    window.xdotool("mouseup", 3)
    assert window.ask("demo.view.camera.yaw") == pytest.approx(90, abs=1)
    assert velocity_with(window, "w") == pytest.approx((-2.5, 0, 0), abs=0.1)


def test_the_wheel_zooms_over_the_scene_but_not_over_the_inspector(window):
    zoom = window.ask("demo.view.camera.zoom")
    for x in (800, 200):
        window.move_mouse(x, 300)
        window.wait_frames()
        window.xdotool("click", 4)
        window.wait_frames()
    window.wait_until("not demo.keyboard._zoom_owed")
    assert window.ask("demo.view.camera.zoom") == pytest.approx(0.85 * zoom)


def test_space_throws_a_noise_toward_the_pointer(window):
    window.move_mouse(480, 280)
    window.wait_frames()
    window.xdotool("key", "space")
    [(x, _, z)] = window.wait_until(
        "[noise.position for noise in demo.game.world.noises if noise.loudness > 1]"
    )
    assert x > 5 and abs(z) < x / 2


def test_hiding_the_inspector_and_resizing_reframe_the_scene(window):
    offset = "demo.app.camLens.film_offset[0]"
    assert window.ask(offset) > 0.1
    window.xdotool("key", "F1")
    window.wait_until(f"{offset} == 0")
    window.xdotool("windowsize", window.id, 600, 600)
    window.wait_until("demo.app.camLens.film_size[0] == 1")
    window.xdotool("windowsize", window.id, 900, 560, "key", "F1")
    window.wait_until(f"{offset} > 0.1 and demo.app.camLens.film_size[0] > 1.5")


def test_a_scene_edited_outside_is_reloaded_and_can_be_played(window, folder):
    (folder / "field.toml").write_text(SCENE.replace("sight_range = 3", "sight_range = 4.5"))
    window.wait_until("demo.game.world.guards[0].sight_range == 4.5")
    assert velocity_with(window, "d")[0] == pytest.approx(2.5)


def test_escape_quits_having_said_and_left_nothing(window, folder):
    window.xdotool("key", "Escape")
    assert window.process.wait(30) == 0
    lines = (window.output + window.process.stdout.read()).splitlines()
    assert [line for line in lines if not line.startswith("Xlib:")] == []
    assert os.listdir(folder) == ["field.toml"]


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 has displays that are not there")
def test_a_display_that_cannot_be_opened_runs_the_scene_headless(tmp_path):
    command = [sys.executable, "-m", "guard3d", "play", "courtyard", "--seconds", "1"]
    variables = environment(f":{100 + os.getpid()}1")
    finished = subprocess.run(
        command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE
    )
    assert finished.returncode == 0 and "headless" in finished.stderr and "courtyard: 1 s" in finished.stdout
