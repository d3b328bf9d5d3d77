"""Live edits: each has an inverse, goes through JSON, and changes nothing if it is refused."""

import json

import pytest

from guard3d import STEALTH, Guard3DError, GuardConfig, Waypoint
from guard3d.recording.codec import decode_edit, encode_edit
from guard3d.world import edits
from tests.inspector.support import own_world

ROUTE = (Waypoint((1, 0, 5), wait=2, facing=(0, 0, 1)), Waypoint((2, 0, 7)))
EDITS = [
    edits.SetConfig("sight_range", 3.5),
    edits.SetConfig("hearing", "path", ("south",)),
    edits.SetRoute("north", ROUTE),
    edits.SetRouteMode("north", "back_and_forth"),
    edits.PlaceGuard("north", (1, 0, 9)),
    edits.AddGuard("é", ROUTE, GuardConfig(run_speed=7), STEALTH, (1, 0, 0), "back_and_forth"),
    edits.RemoveGuard("north"),
    edits.SetItem("guard", "north", {"brain": STEALTH, "route": ROUTE, "team": "b", "height": 1.2}),
    edits.SetItem("guard", "north", {"name": "east"}),
    edits.SetItem("guard", "south", None),
    edits.SetItem("camera", None, {"position": [0, 3, 0], "pan": 40}),
    edits.SetItem("door", 0, {"yaw": 30}),
    edits.SetItem("door", 0, None),
    edits.SetItem("zone", None, {"low": [0, 0, 0], "high": [1, 1, 1]}),
    edits.SetPart("door", 0, {"is_open": True, "locked": True}),
    edits.SetPart("lamp", 0, {"on": False}),
    edits.Batch((edits.RemoveGuard("south"), edits.SetConfig("run_speed", 1))),
]


@pytest.fixture
def world():
    world = own_world()
    world.guard("south").sight_range = 20
    world.level.add_door((9, 0, 9), (9.2, 2, 11))
    world.level.add_lamp((0, 3, 0))
    return world


def describe(world):
    guards = {guard.name: (edits.AddGuard.like(guard), guard.position.tolist()) for guard in world.guards}
    return guards, set(world.level.part_entries), [camera.config for camera in world.cameras]


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: type(edit).__name__)
def test_an_edit_goes_through_json_and_its_inverse_takes_it_back(world, edit):
    assert decode_edit(json.loads(json.dumps(encode_edit(edit)))) == edit
    before = describe(world)
    inverse = edit.apply(world)
    after = describe(world)
    redo = inverse.apply(world)
    assert describe(world) == before != after
    redo.apply(world)
    assert describe(world) == after


@pytest.mark.parametrize(
    "edit",
    [
        edits.SetConfig("sight_range", -1),
        edits.SetConfig("sight_range", 1, ("north", "nobody")),
        edits.SetRoute("north", (Waypoint((500, 0, 0)),)),
        edits.AddGuard("north", ROUTE),
        edits.SetItem("guard", "north", {"run_speed": 9, "radius": -1}),
        edits.SetItem("guard", "north", {"name": "south"}),
        edits.SetItem("guard", "nobody", {"run_speed": 9}),
        edits.SetItem("guard", "north", {"colour": "red"}),
        edits.SetItem("door", 1, {"low": (0, 0, 0), "high": (1, 1, 1)}),
        edits.SetItem("lamp", None, {"radius": 3}),
        edits.SetItem("lamp", 7, None),
        edits.SetItem("goal", None, {}),
        edits.SetPart("door", 1, {"is_open": True, "locked": True}),
        edits.SetPart("lamp", -1, {"on": False}),
        edits.Batch((edits.SetConfig("run_speed", 1), edits.RemoveGuard("nobody"))),
    ],
)
def test_a_refused_edit_changes_nothing(world, edit):
    before = describe(world)
    with pytest.raises(Guard3DError):
        edit.apply(world)
    assert describe(world) == before
