"""What the inspector and the overlays draw, with no display."""

import pytest

from tests.windows import need_opengl, open_window, run_python, run_script

PRELUDE = """
import json, sys
import numpy as np
from tests.inspector.host import Host

def picture():
    host.frames(3)
    texture = host.base.win.get_screenshot()
    pixels = np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8)
    return pixels.reshape(texture.get_y_size(), texture.get_x_size(), 3)[::-1].astype(int)
"""
EVERYTHING = """
from guard3d import STEALTH
from guard3d.draw.overlays import OVERLAYS

host = Host(sys.argv[1], "offscreen")
inspector, world, found = host.inspector, host.world, {}
name = "Zoë %s%n ##1\\n\\ud800"
guard = world.add_guard([(-8, 0, -8), (-2, 0, -8)], brain=STEALTH, name=name, notice_time=0, give_up_time=0.5)
inspector.selected = guard
world.targets[0].position = (-3, 0, -8)
inspector.log(world.run(0.2))
world.targets[0].position = (19, 0, 19)
inspector.log(world.run(1))
assert guard.state == "search", guard.state
world.make_noise((10, 0, -15), 0.5)
world.guards[0].alert((0, 0, 0), 0.5)
world.add_clue((0, 0, 12))
world.add_camera((5, 3, 12), on=False)
world.level.add_zone((-9, 0, 9), (-6, 2, 12))
world.run(0.2)

inspector.overlays.shown.clear()
bare = picture()
for name in OVERLAYS:
    inspector.overlays.shown ^= {name}
    changed = (picture() != bare).any(axis=2)[:, : -inspector.panel_width]
    found[name] = int(changed.sum())
    if name == "routes":
        x, y = map(int, host.pixel((-4, 0.06, 3)))
        found["route where it is walked"] = int(changed[y - 2 : y + 3, x - 2 : x + 3].sum())
    inspector.overlays.shown.clear()
found["panel"] = int((bare[:, -inspector.panel_width :] > 200).all(axis=2).sum())
found["why"] = int({"Range", "Angle", "Ray", "Give up", "Awareness"} <= host.texts)

for each in world.guards:
    each.remove()
host.frames(3)
inspector.visible = False
hidden = len(np.unique(picture() @ (65536, 256, 1)))
regions = host.base.win.get_num_display_regions()
inspector.destroy()
host.base.task_mgr.remove("host")
host.frames(1)
print(json.dumps([found, hidden, regions - host.base.win.get_num_display_regions()]))
"""


@pytest.mark.parametrize("engine", ["ursina", "panda3d"])
def test_the_panel_and_every_overlay_show_and_hide_in_either_engine(engine, tmp_path):
    need_opengl()
    found, colours_when_hidden, regions_freed = run_script(PRELUDE + EVERYTHING, engine, cwd=tmp_path)
    assert [name for name, pixels in found.items() if not pixels] == []
    assert (colours_when_hidden, regions_freed) == (1, 1)
    assert list(tmp_path.iterdir()) == []


def test_a_program_that_ends_with_unsaved_edits_leaves_them_in_a_copy(tmp_path):
    need_opengl()
    script = """
host = Host("panda3d", "offscreen", "courtyard")
host.inspector.editor.tune({"sight_range": 3.25})
"""
    output = run_python("-c", PRELUDE + script, cwd=tmp_path).stdout
    assert "courtyard-unsaved.toml" in output
    assert "sight_range = 3.25" in (tmp_path / "courtyard-unsaved.toml").read_text(encoding="utf-8")


def test_a_game_that_ends_with_tuned_guards_prints_them_in_its_own_axes(tmp_path):
    need_opengl()
    script = """
host = Host("panda3d", "offscreen")
host.inspector.editor.tune({"sight_range": 3.25})
"""
    output = run_python("-c", PRELUDE + script, cwd=tmp_path).stdout
    assert "route=[(-4, 0, 0), (-4, -6, 0)]" in output
    assert "sight_range=3.25" in output
    assert list(tmp_path.iterdir()) == []


def test_text_and_widgets_are_twice_as_large_at_a_display_scaling_of_200_percent(tmp_path):
    need_opengl()
    script = """
from panda3d.core import load_prc_file_data
from tests.inspector import host as hosting

hosting.SIZE = (1920, 1080)
host, sizes = Host("panda3d", "offscreen"), []
for zoom in (1, 2):
    load_prc_file_data("", f"display-zoom {zoom}")
    is_text = (picture()[:, -host.inspector.panel_width :] > 200).all(axis=2)
    (left, top), (right, bottom) = host._places["##sight_range value"]
    title_height = is_text[: int(host.place("##guard")[1]) - 12 * zoom].any(axis=1).sum()
    sizes.append([host.inspector.panel_width, right - left, bottom - top, int(title_height)])
print(json.dumps(sizes))
"""
    usual, doubled = run_script(PRELUDE + script, cwd=tmp_path)
    assert doubled == pytest.approx([2 * size for size in usual], rel=0.12)


def test_the_panel_and_overlays_draw_in_a_forward_compatible_core_context(tmp_path):
    script = """
from panda3d.core import load_prc_file_data
from guard3d.draw.overlays import OVERLAYS
from tests.windows import answer_questions

load_prc_file_data("", "gl-version 3 2\\ngl-forward-compatible true\\ngl-check-errors true")
host = Host("panda3d", "onscreen")
host.inspector.overlays.shown |= set(OVERLAYS)
host.frames(30)
pixels, width = picture(), host.inspector.panel_width
x, y = map(int, host.pixel((-4, 0.06, 3)))
found = {
    "text": int((pixels[:, -width:] > 200).all(axis=2).sum()) > 500,
    "route": bool((pixels[y - 2 : y + 3, x - 2 : x + 3] > 200).all(axis=2).any()),
    "is drawing": host.base.win.is_active() and host.base.win.get_gsg().is_active(),
    "is core": "Core" in host.base.win.get_gsg().get_driver_version(),
}
answer_questions(host.base, {"found": found})
host.base.run()
"""
    with open_window("-c", PRELUDE + script, cwd=tmp_path) as window:
        assert [name for name, is_so in window.ask("found").items() if not is_so] == []
        assert "GL error" not in window.output


def test_every_item_s_panel_is_drawn_in_a_game_and_every_guard_s_and_camera_s_in_its_replay(tmp_path):
    need_opengl()
    script = """
from guard3d import load_recording, load_scene, record
from guard3d.inspector.inspector import Inspector
from guard3d.scene.items import KINDS
from tests.inspector import host as hosting

def visit(editor):
    for kind in KINDS:
        for item in editor.items(kind)[:2]:
            editor.select_item(item)
            host.frames(2)
            yield kind

hosting.SIZE = (1000, 1500)  # so that every row shows
host = Host("panda3d", "offscreen", "embassy")
editor = host.inspector.editor
editor.edits_scene = True
for kind in ("shard", "clue", "link", "area"):
    values = {key: (8.0, 0.0, 8.0) for key in ("position", "start", "low") if key in KINDS[kind].keys}
    values |= {key: (9.0, 0.5, 9.0) for key in ("end", "high") if key in KINDS[kind].keys}
    editor.add(kind, values | ({"cost": 2.0} if kind == "area" else {}))
missed, labels = set(KINDS).difference(visit(editor)), set(host.texts)
unlabelled = {k.key for kind in KINDS.values() for k in kind.keys.values() if title_of(k.key) not in labels}
editor.changes.mark_saved()
host.inspector.destroy()

with record(game := load_scene("embassy").build_game(), "a.g3d"):
    for _ in range(60):
        game.step()
with load_recording("a.g3d") as recording:
    host.inspector = Inspector(host.base, recording.moment(60), host.root, host.clock)
    host.texts.clear()
    replayed = sorted(set(visit(host.inspector.editor)))
print(json.dumps([sorted(missed), sorted(unlabelled), replayed, {"Exposure", "Pan", "Team"} <= host.texts]))
"""
    script = "from guard3d.inspector.widgets import title_of" + script
    found = run_script(PRELUDE + script, cwd=tmp_path)
    assert found == [[], ["high", "low", "route", "route_mode"], ["camera", "guard"], True]
