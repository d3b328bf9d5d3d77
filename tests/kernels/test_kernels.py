"""Listing kernels, and running them uncompiled."""

import re
import subprocess
import sys

import numpy as np
import pytest

from guard3d.geometry.angles import cos_sin
from guard3d.kernels.precompile import MODULES
from guard3d.scene.loading import bundled_scenes
from tests.windows import ROOT, environment, run_script


def test_every_module_with_a_kernel_is_listed():
    files = [
        file
        for file in (ROOT / "guard3d").rglob("*.py")
        if re.search(r"^@kernel$", file.read_text(encoding="utf-8"), re.M)
    ]
    assert sorted(MODULES) == sorted(".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files)


@pytest.mark.parametrize("name", bundled_scenes())
def test_no_kernel_is_compiled_or_loaded_after_the_first_tick(name):
    script = """
        import json, sys
        from guard3d import load_scene
        from tests.kernels.late import watch_for_late_kernels

        late, game = watch_for_late_kernels(), load_scene(sys.argv[1]).build_game()
        world, guard = game.world, game.world.guards[0]
        for _ in range(300 if len(world.guards) > 100 else 3600):
            game.step()
        x, y, z = guard.position
        world.level.add_box((x, y, z), (x + 1, y + 1, z + 1))
        world.level.add_door((x - 2, y, z), (x - 1, y + 2, z + 0.1), locked=True)
        world.make_noise(guard.position)
        guard.look(game.player), guard.path, world.run(1), world.belief()
        print(json.dumps(late))
    """
    assert run_script(script, name) == []


def test_with_the_jit_off_a_debugger_stops_in_the_sight_checks_and_the_brain():
    script = """
import sys
from guard3d import BakeSettings, Box, Level, STEALTH, World

boxes = [Box((0, -1, 0), (6, 0, 4)), Box((3, 0, 0), (3.2, 3, 2))]
level = Level.from_boxes(boxes, BakeSettings(cell_size=0.3))
level.add_door((3, 0, 2), (3.2, 3, 4), is_open=True)
world, files = World(level, tick_rate=10), set()
world.add_guard([(1, 0, 3)], facing=(1, 0, 0), brain=STEALTH)
target = world.add_target((5, 0, 3))
sys.settrace(lambda frame, *_: files.add((frame.f_globals["__name__"], frame.f_code.co_name)))
events = world.run(0.1)
sys.settrace(None)
events += world.run(0.9)
target.position = (5, 0, 0.5)
target.make_noise()
events += world.run(3)
print([(event.kind, event.to_state) for event in events], world.positions.round(2))
print({("guard3d.sense.vision", "check_sight"), ("guard3d.decide.state_machine", "matches")} <= files)
"""
    compiled, interpreted = (
        subprocess.check_output(
            [sys.executable, "-Werror::RuntimeWarning", "-c", script],
            env=environment() | {"NUMBA_DISABLE_JIT": switch},
            text=True,
        ).splitlines()
        for switch in "01"
    )
    assert "chase" in compiled[0] and interpreted[0] == compiled[0]
    assert (compiled[1], interpreted[1]) == ("False", "True")


def test_sines_and_cosines_are_as_good_as_the_c_librarys_and_exact_at_quarter_turns():
    degrees = np.random.default_rng(0).uniform(-180, 180, 2000)
    expected = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    assert np.abs([cos_sin(angle) for angle in degrees] - expected).max() < 1e-15
    assert [cos_sin(angle) for angle in (0, 90, 180, -90, 720)] == [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]
