"""The demo in a real window, played with real keys."""

import math
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from guard3d.viewer.keyboard import MOST_ZOOM_OWED, ZOOM_RATE, ZOOM_STEP
from tests.windows import PATIENCE, environment, open_window

SCENE = """
format = 1
[[level.box]]
low = [-30, -0.2, -30]
high = [30, 0, 30]
[[level.box]]  # a deck over the north-east
low = [10, 3, -30]
high = [30, 3.2, -10]
[[guard]]
route = [[20, 0, -20]]
sight_range = 3
hearing_range = 0
[[guard]]
name = "upstairs"
route = [[14, 3.2, -14]]
sight_range = 2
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


def test_a_trackpad_s_hundred_steps_zoom_by_the_time_that_they_take(window):
    window.move_mouse(200, 300)
    window.ask("setattr(demo.view.camera, 'zoom', 1)")
    start = time.monotonic()
    window.xdotool("click", "--repeat", 100, "--delay", 0, 4)
    window.wait_frames(2)
    seconds = time.monotonic() - start
    window.wait_until("not demo.keyboard._zoom_owed")
    steps = math.log(window.ask("demo.view.camera.zoom"), ZOOM_STEP)
    assert 1 < steps < MOST_ZOOM_OWED + ZOOM_RATE * seconds + 1e-6
    window.ask("setattr(demo.view.camera, 'zoom', 1)")


def test_a_middle_drag_pans_with_the_floor_under_the_pointer_until_the_player_sets_off(window):
    def place_under(x, y):
        window.move_mouse(x, y)
        window.wait_frames()
        return [float(word) for word in window.ask("demo.hud.place").split()[1::2]]

    pixel = window.ask("demo.inspector.viewpoint.project([(-6, 0, 4)])[0]")
    assert place_under(*pixel) == pytest.approx((-6, 0, 4), abs=0.3)
    focus = window.ask("demo.view.camera.focus[0]")
    window.xdotool("mousedown", 2)
    window.wait_frames()
    moved = place_under(pixel[0] + 80, pixel[1] - 30)
    window.xdotool("mouseup", 2)
    assert moved == pytest.approx((-6, 0, 4), abs=1.5) and window.ask("demo.view.camera.focus[0]") < focus - 5
    velocity_with(window, "d")
    assert window.ask("demo.view.attention.anchor") is None


def test_the_storey_in_view_is_stepped_and_follows_the_selection_and_then_the_player(window):
    is_downstairs, is_upstairs = "2 < (demo.view.cut_height or 9) < 3", "demo.view.cut_height is None"
    window.wait_until(is_downstairs)
    window.xdotool("key", "Prior")
    window.wait_until(f"{is_upstairs} and demo.hud.storey.startswith('Storey 2 of 2')")
    window.move_mouse(*window.ask("demo.inspector.viewpoint.project([(14, 4, -14)])[0]"))
    window.wait_frames()
    window.xdotool("click", 1)
    window.wait_until("demo.inspector.selected.name == 'upstairs'")
    window.xdotool("key", "Next")
    window.wait_until(is_downstairs)
    window.xdotool("key", "v")
    window.wait_until(f"{is_upstairs} and abs(demo.view.camera.focus - (14, 3.2, -14)).max() < 0.5")
    velocity_with(window, "a")
    window.wait_until(f"{is_downstairs} and demo.view.attention.anchor is None")
    for name, is_so in (
        (window.ask("demo.game.world.guards[0].name"), is_downstairs),
        ("upstairs", is_upstairs),
    ):
        window.ask(f"demo.inspector.editor.select({name!r})")
        window.wait_until(is_so)


def test_tab_lists_every_key_and_f2_pauses(window):
    for key, expression in (("Tab", "demo.hud.shows_help"), ("F2", "demo.guards.paused")):
        for is_on in (True, False):
            window.xdotool("key", key)
            window.wait_until(f"{expression} == {is_on}")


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
