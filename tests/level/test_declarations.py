"""One declaration gives a level part its handle, calls, scene table, snapshot, edits and recording."""

from inspect import signature

import pytest

from guard3d import Level
from guard3d.level.part import PARTS
from tests.windows import run_script

# In a process of its own, since kinds of part are declared before all that follows from them is imported.
LATER_RELEASE = """
import json, pickle, sys
from guard3d.level import parts
from guard3d.level.part import BoxPart, Part, mesh
from guard3d.settings import REQUIRED, number, words

class Yard(BoxPart, noun="yard"):
    allowed: tuple = words(REQUIRED, "The teams that may be in it.")
    grace: float = number(0.5, "s", 0, 9, "How long any other may be.")

class Wing(Part, noun="wing"):
    shape: object = mesh("Its triangles.")

from direct.showbase.ShowBase import ShowBase
from guard3d import Guard3DError, Scene, load_recording, record
from guard3d.panda3d import Guards
from guard3d.world.edits import SetPart
from tests.recording.support import YARD

TABLE = "[[level.yard]]\\nlow = [0, 0, 0]\\nhigh = [2, 3, 4]\\nallowed = ['staff']\\n"
game, found = pickle.loads(pickle.dumps(Scene(YARD + TABLE))).build_game(), {}
level, base = game.world.level, ShowBase(windowType="none")
found["scene"] = level.yards[0].spec.as_arguments()
try:
    Scene(YARD + TABLE + "grace = 10")
except Guard3DError as error:
    found["refusal"] = str(error)

saved, guards = pickle.dumps(level.snapshot()), Guards(game.world)
with record(game, sys.argv[1]):
    game.apply(SetPart("yard", 0, {"grace": 2}))
    game.step()
    guards.add_yard((1, 2, 3), (0, 0, 0), ["a", "b", "c"]).grace = 4
    guards.add_wing([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    game.step()
with load_recording(sys.argv[1]) as recording:
    shown = recording.moment(2).level
    found["recorded"] = [yard.spec.as_arguments() for yard in shown.yards]
    found["wing"] = [part.tolist() for part in shown.wings[0].shape]
    found["same"] = shown.part_entries == level.part_entries, recording.first_difference().tick
level.restore(pickle.loads(saved))
found["restored"] = [yard.grace for yard in level.yards], len(level.wings)
print(json.dumps(found))
"""


def test_a_new_kind_of_part_needs_only_its_declaration(tmp_path):
    yard = {"low": [0, 0, 0], "high": [2, 3, 4], "yaw": 0, "allowed": ["staff"], "grace": 0.5}
    from_engine = {"low": [0, 0, -2], "high": [1, 3, 0], "yaw": 0, "allowed": ["a", "b", "c"], "grace": 4}
    assert run_script(LATER_RELEASE, tmp_path / "a") == {
        "scene": yard,
        "refusal": "scene: level.yard #1: grace must be from 0 to 9, not 10",
        "recorded": [yard | {"grace": 2}, from_engine],
        "wing": [[[0, 0, 0], [1, 0, 0], [0, 0, -1]], [[0, 1, 2]]],
        "same": [True, 2],
        "restored": [[0.5], 0],
    }


@pytest.mark.parametrize(
    ("method", "documented"),
    [
        ("add_box", "low, high, yaw=0.0, material='solid', name=None"),
        ("add_door", "low, high, yaw=0.0, is_open=False, locked=False, name=None"),
        ("add_link", "start, end, kind='ladder', one_way=None, cost=1.0"),
        ("add_area", "low, high, cost, yaw=0.0"),
        ("add_mesh", "vertices, triangles, material='solid'"),
        ("add_lamp", "position, radius=8.0, brightness=1.0, on=True, name=None"),
    ],
)
def test_the_calls_begin_with_their_documented_arguments(method, documented):
    assert str(signature(getattr(Level, method))).startswith(f"(self, /, {documented}")


def test_every_field_tells_an_editor_what_it_needs():
    fields = [field for kind in PARTS.values() for field in kind.Spec.settings()]
    assert all(field.kind and field.help for field in fields) and len(fields) >= 19
    assert all(field.low < field.usual_high <= field.high for field in fields if field.kind == "number")
