"""A frame is a true, read-only copy, and one declaration puts a reading in frames and in recordings."""

import copy
import gc
import weakref
from types import SimpleNamespace

import pytest

from guard3d import Frame, Guard3DError, Scene, load_recording, load_scene
from guard3d.frame import frame, table
from guard3d.frame.rows import GuardState
from tests.recording.support import FIXTURE, YARD, record_chase

SHARED = "name state last_rule facts config brain route route_mode waypoint time_unsensed field_of_view"
ARRAYS = "position facing speed awareness attack_progress last_known_position path"


def test_a_frame_says_what_the_worlds_handles_say():
    game, states = load_scene("warehouse").build_game(), set()
    world = game.world
    for _ in range(60):
        for _ in range(20):
            game.step()
        now = Frame(world)
        states |= set(now.states)
        for row, guard in zip(now.guards, world.guards, strict=True):
            assert [getattr(row, name) for name in SHARED.split()] == [
                getattr(guard, n) for n in SHARED.split()
            ]
            for name in ARRAYS.split():
                assert getattr(row, name) == pytest.approx(getattr(guard, name))
            assert (row.target and row.target.name) == (guard.target and guard.target.name)
            assert row.look(now.targets[0]).reason == guard.look(game.player).reason
    assert len(states) > 3


def test_a_frame_outlasts_changes_and_cannot_be_changed():
    world = Scene(YARD).build_world()
    then = Frame(world)
    world.guard("walker").run_speed = 9
    world.guard("sentry").remove()
    world.run(2)
    assert then.guards.names == ["sentry", "walker"] and then.guard("walker").run_speed == 4
    assert then.guard("walker").position.tolist() == [-8, 0, -8] and len(then.guard("sentry").path) == 0
    with pytest.raises(ValueError, match="read-only"):
        then.guards.column("position")[0] = 1
    with pytest.raises(AttributeError):
        then.guard("walker").position = (0, 0, 0)
    with pytest.raises(Guard3DError, match="did you mean 'position'"):
        then.guards.column("positions")


class WiserGuardState(GuardState):
    behind = table.Direction("body.facing", lambda body: -body["facing"], lambda all: -all.column("facing"))
    is_alarmed = table.Flag("mind.alarmed", default=False)
    pace = table.Label(
        str, "mind.pace", table.Source("^seed", lambda _: ["walk", "jog", "run"]), default="unknown"
    )


class WaypointState(table.Row):
    owner, records = "_simulation.roster", {"waypoint": "waypoints.rows"}
    source = table.Source(
        "profiles",
        lambda guards: [SimpleNamespace(name=str(at.position)) for each in guards for at in each.route],
    )
    position = table.Point("waypoint.position")


@pytest.fixture
def later_release(monkeypatch):
    """Three more readings and another list, declared as `Frame` declares its own."""
    for name, kind in ("guards", WiserGuardState), ("waypoints", WaypointState):
        monkeypatch.setitem(frame.LISTS, name, kind)
        (declared := frame.RowList(kind)).__set_name__(Frame, name)
        monkeypatch.setattr(Frame, name, declared, raising=False)


def test_a_new_reading_or_list_is_recorded_and_verified_by_itself(later_release, tmp_path, monkeypatch):
    with load_recording(record_chase(tmp_path / "a")) as recording:
        sentry, walker = (moment := recording.moment(310)).guards
        assert (sentry.is_alarmed, walker.is_alarmed, sentry.pace, walker.pace) == (
            True,
            False,
            "run",
            "walk",
        )
        assert sentry.behind == pytest.approx(-sentry.facing, abs=1e-3)
        assert moment.waypoints[2].position == pytest.approx((-8, 0, 8))
        assert recording.first_difference() is None
        monkeypatch.setattr(WaypointState.position, "compute", lambda fields: fields["position"] + 1)
        assert recording.first_difference()[:3:2] == (0, "waypoint '(0.0, 0.0, 0.0)': position")


def test_an_older_recording_reads_the_defaults(later_release):
    with load_recording(FIXTURE) as recording:
        guard = (moment := recording.moment(200)).guard("guard-1")
        assert (guard.is_alarmed, guard.pace, len(moment.waypoints)) == (False, "unknown", 0)
        assert guard.behind == pytest.approx(-guard.facing)


def test_readings_and_lists_that_this_release_lacks_are_passed_over(tmp_path, request, monkeypatch):
    request.getfixturevalue("later_release")
    path = record_chase(tmp_path / "a")
    monkeypatch.undo()
    with load_recording(path) as recording:
        assert not hasattr(recording.at(1).guards[0], "behind") and recording.first_difference() is None


def test_a_world_that_has_given_a_frame_can_be_copied_and_is_freed():
    world = Scene(YARD).build_world()
    Frame(world)
    assert copy.deepcopy(world._frame_reader) is None
    gone = weakref.ref(world)
    del world
    gc.collect()
    assert gone() is None
