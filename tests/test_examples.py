"""Every example runs and does what it says. The games are played with real keys."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from guard3d import check, load_scene
from tests.scene.support import kinds_of, run
from tests.windows import PATIENCE, open_window, run_python

EXAMPLES = Path(__file__).parents[1] / "examples"
THIEF = EXAMPLES / "ursina_thief.py"
PRINTED = {
    "navmesh.py": ["locked=False: complete, 13 m", "locked=True: partial"],
    "stunned.py": ["stunned\nsearch"],
    "vision_sensor.py": [
        "standing behind the crate: seen",
        "crouching behind the crate: blocked",
        "the wall: blocked",
        "the guard: angle",
        "far off: range",
        "heard: True",
    ],
}

# Runs a game as the main module, as Ursina needs, and lets the test ask about its names.
PLAY = """
import sys
from direct.showbase.ShowBase import ShowBase
from tests.windows import answer_questions
from tests.kernels.late import watch_for_late_kernels
late_kernels = watch_for_late_kernels()

def run(base, forever=ShowBase.run):
    answer_questions(base, globals())
    forever(base)

ShowBase.run = run
__file__ = sys.argv[0] = sys.argv.pop(1)
exec(compile(open(__file__).read(), __file__, "exec"))
"""


def test_no_example_is_left_out():
    others = {"blender_bank.py", "panda3d_game.py", "test_my_guards.py", "ursina_first_person.py", THIEF.name}
    assert {path.name for path in EXAMPLES.glob("*.py")} == {*PRINTED, *others}


@pytest.mark.parametrize("name", PRINTED)
def test_a_headless_example_prints_its_answers(name):
    printed = run_python("-c", f"{PLAY}assert late_kernels == []", EXAMPLES / name).stdout
    assert [words for words in PRINTED[name] if words not in printed] == []


def test_the_example_tests_pass():
    names = runpy.run_path(str(EXAMPLES / "test_my_guards.py"))
    assert len([test() for name, test in names.items() if name.startswith("test_")]) == 2


@pytest.mark.skipif(not shutil.which("blender"), reason="needs Blender")
def test_a_level_that_blender_exports_is_won_with_no_scene_file(tmp_path):
    script = [
        "--python-exit-code",
        "1",
        "--python",
        EXAMPLES / "blender_bank.py",
        "--",
        tmp_path / "bank.glb",
    ]
    command = ["blender", "--background", "--factory-startup", *script]
    subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
    scene = load_scene(tmp_path / "bank.glb")
    game = scene.build_game()
    (bob,), (camera,), level = game.world.guards, game.world.cameras, game.world.level
    assert (scene.title, bob.name, bob.brain.name, bob.sight_range) == ("The bank", "Bob", "stealth", 7)
    assert [stop.position for stop in bob.route] == [(-3, 0, -2.5), (4.5, 0, -2.5), (4.5, 0, -6)]
    assert [(stop.wait, stop.facing) for stop in bob.route] == [((2, 3), None), (None, None), (6, (-1, 0, 0))]
    assert camera.facing == pytest.approx((0.612, -0.5, 0.612), abs=1e-3) and camera.pan == 30
    assert (level.lamps[0].radius, level.lamps[0].brightness, level.obstacles[0].box.yaw) == (9, 0.8, 30)
    assert check(scene) == [] and level.doors[0].locked
    assert [kind for kind in kinds_of(run(game, 15)) if kind != "waypoint"] == [
        "action",
        "shard",
        "unlocked",
        "won",
    ]
    assert (
        "won" in run_python("-m", "guard3d", "simulate", "bank.glb", "--seconds", "15", cwd=tmp_path).stdout
    )


def test_in_the_ursina_game_a_guard_catches_the_player_who_starts_again(tmp_path):
    with open_window("-c", PLAY, EXAMPLES / "ursina_first_person.py", cwd=tmp_path) as window:
        window.wait_frames()
        window.xdotool("keydown", "w")
        window.wait_until("guards.noises and player.z > -11.8")
        window.xdotool("keyup", "w", "key", "Tab")
        window.wait_until("not mouse.locked and guards.inspector.visible")
        window.ask("setattr(guards, 'time_scale', 4)")
        window.ask("setattr(player, 'position', guards.guards[0].position + guards.guards[0].facing * 2)")
        window.wait_until("message.text.startswith('Caught')")
        assert window.ask("player.z") == pytest.approx(-12, abs=0.1)
        assert window.ask("late_kernels") == []


def test_in_the_panda3d_game_the_panda_catches_the_player(tmp_path):
    with open_window("-c", PLAY, EXAMPLES / "panda3d_game.py", cwd=tmp_path) as window:
        window.wait_frames()
        window.xdotool("keydown", "Up")
        window.wait_until("player.get_y() > -7.5")
        window.xdotool("keyup", "Up")
        assert window.ask("guards.guards[0].clip") == "stroll"
        window.ask("setattr(guards, 'time_scale', 4)")
        window.ask("player.set_pos(guards.guards[0].position + guards.guards[0].facing * 2)")
        window.wait_until("player.get_y() < -7.9")
        assert window.ask("late_kernels") == []


@pytest.mark.parametrize("feature", ["The dog's nose", "The radio", "The alarm panel"])
def test_a_feature_of_the_thief_game_takes_at_most_ten_lines(feature):
    (section,) = re.findall(rf"^# {feature}:.*?\n(.*?)^#", THIEF.read_text(), re.M | re.S)
    assert 3 <= len([line for line in section.splitlines() if line.strip()]) <= 10


@pytest.fixture
def thief():
    """The game, with the guards standing still until they are alarmed."""
    with open_window("-c", PLAY, THIEF) as window:
        window.ask("guards.world.set_config_values('walk_speed', 0) or setattr(guards, 'time_scale', 2)")
        yield window
        assert window.ask("late_kernels") == []


def put_thief(window, place):
    window.ask(f"setattr(thief.entity, 'position', {place})")


def test_the_dog_smells_a_thief_behind_it_but_not_through_a_wall(thief):
    thief.ask("setattr(dog, 'position', (-7, 0, -8))")
    put_thief(thief, "(-9, 0, -8)")
    thief.wait_frames(10)
    assert thief.ask("dog.awareness") == 0
    thief.ask("setattr(dog, 'position', (0, 0, -8))")
    put_thief(thief, "(3.5, 0, -8)")
    thief.wait_until("dog.lead == 'alert' and dog.entity.bubble.text == 'Woof!' and indicator.scale_x > 0.2")


def test_a_body_is_dragged_and_found_and_the_radio_calls_the_other_watchman(thief):
    put_thief(thief, "(-6, 0, 8)")
    thief.xdotool("keydown", "e")
    thief.wait_until("captain.is_down")
    thief.xdotool("keydown", "w")
    thief.wait_until("captain.position.z > 8.7")
    thief.xdotool("keyup", "w", "keyup", "e")
    put_thief(thief, "(-11, 0, -8)")
    thief.ask("setattr(porter, 'position', (-1, 0, 9)) or porter.look_at(captain.entity)")
    thief.wait_until("porter.entity.bubble.text == 'Come and see this body!'")
    thief.ask("start_again('') or setattr(porter, 'position', (7, 0, 1)) or porter.look_at(door.entity)")
    thief.ask("door.open()")
    thief.wait_until("porter.lead == 'clue' and captain.lead == 'alert'")


def test_the_captain_runs_to_the_alarm_panel_and_that_brings_everyone(thief):
    put_thief(thief, "(-3.5, 0, 8.5)")
    thief.wait_until("captain.state == 'run'")
    put_thief(thief, "(-11, 0, -8)")
    assert thief.ask("porter.state") == "patrol"
    thief.wait_until("panel.color == color.red and porter.state == 'chase'")
    assert thief.ask("captain.facts['rung']") and thief.ask("distance_xz(captain.entity, panel)") < 5


def test_the_thief_game_saves_a_picture_and_quits_when_asked(tmp_path):
    with open_window(THIEF, "--seconds", "2", "--screenshot", tmp_path / "a b.png") as window:
        assert window.process.wait(PATIENCE) == 0 and (tmp_path / "a b.png").stat().st_size > 10_000
