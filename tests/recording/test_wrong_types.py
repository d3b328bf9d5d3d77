"""Each key of each JSON member of a recording, given a value of each other type, or taken away."""

import json
from zipfile import ZipFile

import pytest

from guard3d import STEALTH, Controls, Guard3DError, Scene, Waypoint, load_recording, record
from guard3d.event_text import describe
from guard3d.inspector.event_log import line_for
from guard3d.world import edits
from tests.recording.support import YARD

MISSING = object()
OTHERS = [None, True, -7, 10**30, 0.5, "text", [], [[1]], {"key": 1}, MISSING]
SCENE = f"""{YARD}
[[level.door]]
low = [8, 0, -9]
high = [8.2, 2, -7]
[[level.lamp]]
position = [0, 3, 0]
[[camera]]
position = [0, 3, 0]
[heist]
shards = [[-9, 0, 9]]
"""


def record_everything(path):
    game, route = Scene(SCENE).build_game(), (Waypoint((5, 0, -5), 2, (1, 0, 0)),)
    with record(game, path):
        for edit in (
            edits.SetConfig("field_of_view", 150, ("sentry",)),
            edits.Batch((edits.SetRoute("walker", route), edits.SetRouteMode("walker", "loop"))),
            edits.AddGuard("new", route, brain=STEALTH, facing=(1, 0, 0)),
            edits.PlaceGuard("walker", (5, 0, -5)),
            edits.SetPart("door", 0, {"is_open": True, "locked": False}),
            edits.SetPart("lamp", 0, {"on": False}),
            edits.RemoveGuard("new"),
        ):
            game.apply(edit)
        game.step(Controls(move=(1, 0), throw=(0, 0, 3)))
        game.restart()
        game.step()
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def places(value, path=()):
    """(kind of place, holder, key). Items of a list are of one kind, unless they say which they are."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        tags = [str(item.get(tag))[:20] for tag in ("kind", "key", "edit")] if isinstance(item, dict) else []
        kind = (*path, key if isinstance(value, dict) else "", *tags)
        yield kind, value, key
        if isinstance(item, dict | list):
            yield from places(item, kind)


def spoilt_copies(content):
    root = [json.loads(content)]
    for kind, (holder, key) in {kind: place for kind, *place in places(root)}.items():
        before = holder.copy()
        for other in OTHERS[: -1 if holder is root else None]:
            if other is MISSING:
                del holder[key]
            else:
                holder[key] = other
            yield f"{kind} = {other!r}", json.dumps(root[0])
            holder.clear()
            holder.update(before) if isinstance(holder, dict) else holder.extend(before)


def use_whole(path):
    """All that the command and the replay window do with a recording, short of drawing."""
    with load_recording(path) as recording:
        for event in recording.events():
            assert describe(event) and line_for(event)
        for moment in map(recording.moment, range(recording.last_tick + 1)):
            assert moment.level and moment.noises is not None
            for guard in moment.guards:
                assert guard.state and guard.facts and guard.route and guard.config and guard.route_mode
                str([guard.last_rule, guard.goal, guard.last_known_position, guard.time_unsensed])
            str([(camera.state, camera.pan, camera.facing, camera.target) for camera in moment.cameras])
            str([(clue.name, clue.subject) for clue in moment.clues])
            str([moment.is_hostile("guards", "intruders"), moment.ambient_light])
        str(recording.first_difference())


@pytest.mark.parametrize(
    "member",
    [
        "recording.json",
        "ticks.json",
        "events.json",
        "cast.json",
        "targets.json",
        "parts.json",
        "clues.json",
        "cameras.json",
        "teams.json",
        "light.json",
    ],
)
def test_a_value_of_the_wrong_type_gets_one_clear_line_or_does_no_harm(tmp_path, member):
    members, refusals = record_everything(path := tmp_path / "a"), []
    [name] = [name for name in members if name.endswith(member)]
    for what, content in spoilt_copies(members[name]):
        with ZipFile(path, "w") as archive:
            for each, written in (members | {name: content}).items():
                archive.writestr(each, written)
        try:
            use_whole(path)
        except Guard3DError as error:
            refusals.append(str(error))
        except Exception as error:
            raise AssertionError(what) from error
    assert len(refusals) > 30
    assert [words for words in refusals if "\n" in words or not words.startswith(f"{path}: ")] == []
