"""What is really drawn, read back from rendered pixels."""

import json

import numpy as np
import pytest
from panda3d.core import Filename, PNMImage

from guard3d.errors import Guard3DError
from guard3d.scene.loading import bundled_scenes, load_scene
from guard3d.viewer.play import play
from tests.windows import need_opengl, run_python, run_script

WATCHED = ["courtyard", "keep", "pitched guard", "camera", "night-blind guard"]


@pytest.fixture(scope="module")
def findings():
    need_opengl()
    return json.loads(run_python("-m", "tests.viewer.rendered").stdout.splitlines()[-1])


@pytest.mark.parametrize("scene", WATCHED)
def test_painted_pixels_agree_with_what_guards_see(findings, scene):
    counts = findings[scene]
    assert counts["sampled"] > 3000 and counts["seen"] > 500 and counts["storeys"] > 1
    assert counts["disagreed"] <= 0.01 * counts["sampled"]


@pytest.mark.parametrize("scene", WATCHED)
def test_no_painted_pixel_is_more_than_10_cm_into_hiding(findings, scene):
    assert findings[scene]["painted"] > 50_000
    assert findings[scene]["spilt"] == 0


def test_paint_follows_a_door(findings):
    assert findings["room"]["paint behind the door"] == [False, True]


def test_the_level_is_not_mirrored(findings):
    across, up = findings["room"]["pillar"]
    assert across > 0.7 and up > 0.6


def test_a_guard_faces_the_way_its_cone_does(findings):
    """The baton sticks out in front."""
    (ahead, behind), (behind_when_turned, ahead_when_turned) = findings["room"]["guard's reach east and west"]
    assert ahead > behind + 0.1 and ahead_when_turned > behind_when_turned + 0.1


def test_the_player_shows_behind_a_wall_and_under_a_roof(findings):
    pixels = findings["room"]["player's pixels"]
    assert pixels["open"] > 300
    assert min(pixels["behind a wall"], pixels["under a roof"]) > 0.5 * pixels["open"]
    assert findings["room"]["height drawn beside the roofed player"] == pytest.approx(0, abs=0.05)


def test_a_cone_shows_in_the_starter_s_south_lane_though_the_near_wall_is_in_front(findings):
    assert findings["south lane"] == [1, 0, 1]


def test_floor_that_the_player_has_no_way_to_is_violet_until_it_is_linked(findings):
    (main, island), (_, linked) = np.array(findings["island"])
    assert island[2] > island[1] + 10 and main[2] < main[1]
    assert linked == pytest.approx(main, abs=10)


def test_a_model_shows_its_texture_the_right_way_round(findings):
    red, green, blue, yellow = [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]
    assert (np.array(findings["texture"]) > 100).tolist() == [red, green, blue, yellow]


def test_a_shader_that_the_driver_refuses_is_named(tmp_path):
    need_opengl()
    script = """
import json
from pathlib import Path
from guard3d import Guard3DError, load_scene
from guard3d.viewer.play import play
from guard3d.viewer.shaders import SOURCES

SOURCES["figure"] = SOURCES["figure"][0] + "nonsense", SOURCES["figure"][1]
try:
    play(load_scene("courtyard"), Path("a.png"))
except Guard3DError as error:
    print(json.dumps(str(error)))
"""
    assert "refused the demo's shaders (figure)" in run_script(script, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_floors_show_the_light_that_guards_use_and_follow_the_switch(findings):
    light, brightness = np.array(findings["lamps"]["on"])
    assert np.corrcoef(light, brightness)[0, 1] > 0.97
    assert max(findings["lamps"]["off"][1]) < brightness.max() / 2


def test_being_caught_puts_up_a_notice_until_the_restart(findings):
    shares = findings["endings"]
    assert shares["None 1"] == shares["None 2"] == 0 and shares["caught 1"] > 0.1


def test_a_blow_flashes_the_edge_of_the_picture_red(findings):
    before, after, later = findings["blow"]
    assert after > before + 50 and later == before


@pytest.mark.parametrize("scene", bundled_scenes())
def test_every_bundled_scene_gives_a_screenshot_with_no_display(scene, tmp_path):
    need_opengl()
    finished = run_python(
        "-m", "guard3d", "play", scene, "--screenshot", "é.png", "--seconds", 2, cwd=tmp_path
    )
    assert [file.name for file in tmp_path.iterdir()] == ["é.png"]
    assert finished.stdout == "" and ("Compiling" in finished.stderr or finished.stderr == "")
    image = PNMImage(Filename.from_os_specific(str(tmp_path / "é.png")))
    assert image.size == (1600, 900)
    for columns in (range(0, 1200, 20), range(1260, 1600, 5)):  # the scene, and the inspector
        assert len({tuple(image.get_xel(x, y)) for x in columns for y in range(100, 800, 10)}) > 100


@pytest.mark.parametrize(
    ("name", "cause"), [("shot.txt", r"\.png or \.jpg"), ("nowhere/shot.png", "no folder")]
)
def test_a_screenshot_that_cannot_be_saved_is_refused_before_anything_runs(name, cause, tmp_path):
    with pytest.raises(Guard3DError, match=cause):
        play(load_scene("courtyard"), screenshot=tmp_path / name)
