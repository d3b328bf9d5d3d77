"""The inspector's workings, with no window."""

import sys

import pytest

from guard3d import BRAINS, STEALTH, Guard3DError, Waypoint
from guard3d.draw.axes import PANDA3D
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.event_log import EventLog
from guard3d.inspector.properties import shown_keys
from guard3d.inspector.python_text import as_python
from guard3d.inspector.widgets import read_number, read_wait
from guard3d.world.edits import AddGuard
from tests.inspector.support import own_world


@pytest.fixture
def editor():
    return Editor(own_world())


def copied(editor, **names):
    exec(as_python(editor), names)
    return names


def test_the_clock_keeps_time_at_any_frame_rate_and_scale():
    for rate, scale in ((180, 1), (24, 1), (60, 0.25), (50, 4)):
        clock = Clock()
        clock.time_scale = scale
        assert sum(clock.ticks_for(1 / rate, 1 / 60) for _ in range(rate)) == 60 * scale


def test_a_paused_clock_runs_only_single_steps_and_a_stall_is_not_caught_up():
    clock = Clock()
    assert clock.ticks_for(3600, 1 / 60) == 60
    clock.step_once()
    assert [clock.ticks_for(0.1, 1 / 60) for _ in range(3)] == [1, 0, 0]
    with pytest.raises(Guard3DError):
        clock.ticks_for(float("nan"), 1 / 60)


def test_one_drag_is_one_step_of_undo(editor):
    for drag in ((10, 9, 8), (7, 6)):
        for value in drag:
            editor.tune({"sight_range": value}, gesture="sight_range")
        editor.end_gesture()
    ranges = []
    for step in (editor.undo, editor.undo, editor.undo, editor.redo, editor.redo):
        step()
        ranges.append(editor.guard.sight_range)
    assert ranges == [8, 12, 12, 8, 6]


def test_undoing_a_change_to_all_gives_each_guard_its_own_value_back(editor):
    editor.tune({"run_speed": 7})
    editor.tunes_all = True
    editor.tune({"run_speed": 1})
    assert editor.world.config_values("run_speed").tolist() == [1, 1]
    editor.undo()
    assert editor.world.config_values("run_speed").tolist() == [7, 4]


def test_a_refused_edit_is_a_message_and_no_step_of_undo(editor):
    editor.tune({"field_of_view": 400})
    assert "from 0 to 360" in editor.message.words
    editor.select("south")
    editor.delete_waypoint(0)
    assert "needs one waypoint" in editor.message.words
    assert not editor.can_undo


def test_undo_goes_on_past_a_guard_that_the_game_has_removed(editor):
    editor.tune({"run_speed": 7})
    editor.world.guard(editor.name).remove()
    editor.undo()
    assert editor.message.is_error
    assert editor.guard.name == "south"


def test_read_only_changes_nothing():
    editor = Editor(own_world(), read_only=True)
    before = editor.world.digest()
    editor.tune({"run_speed": 7})
    editor.add_guard((0, 0, 9))
    editor.delete()
    assert editor.world.digest() == before
    assert not editor.changes


def test_the_log_names_the_rule_and_forgets_what_a_rewind_undoes(editor):
    log, world = EventLog(), editor.world
    world.targets[0].position = (0, 0, 0)
    log.add(world.run(0.1), editor.name)
    assert ("north", "patrol » chase  (sees)") in [(line.guard, line.words) for line in log.lines]
    log.forget_after(0)
    assert not log.lines


def test_copied_python_runs_and_is_in_the_engine_s_axes():
    editor = Editor(own_world(), axes=PANDA3D.matrix)
    editor.tune({"field_of_view": 110, "hearing": "path"})
    editor.change_waypoint(editor.guard, 1, wait=2.5, facing=(0, 0, 1))
    route = [(-4, 0, 0), Waypoint((-4, -6, 0), 2.5, (0, -1, 0))]
    north = {"route": route, "facing": (1, 0, 0), "field_of_view": 110, "hearing": "path"}
    assert copied(editor)["tuned"] == {"north": north}


@pytest.mark.parametrize("brain", ["stealth", "registered", "in the main script"])
def test_a_guard_that_was_added_is_copied_whole(editor, brain, monkeypatch):
    brain = STEALTH if brain == "stealth" else STEALTH.extend(name=brain)
    monkeypatch.setitem(BRAINS, "registered", STEALTH.extend(name="registered"))
    monkeypatch.setattr(sys.modules["__main__"], "MINE", brain, raising=False)
    editor.world.guard("north").brain = brain
    editor.add_guard((0, 0, 9))
    editor.tune(
        {"team": "it's", "radius": 0.5, "height": 2.5, "facing": (0, -1, 1), "route_mode": "back_and_forth"}
    )
    editor.change_waypoint(editor.guard, 0, wait=(2, 5), action="smoke")
    twin = own_world().add_guard(name=editor.name, **copied(editor, MINE=brain)["tuned"][editor.name])
    assert AddGuard.like(twin) == AddGuard.like(editor.world.guard(editor.name))


def test_a_game_is_told_of_a_guard_that_is_added(editor):
    added = []
    editor.world.on("added", lambda event: added.append(event.guard.name))
    editor.add_guard((0, 0, 9))
    editor.world.step()
    assert added == ["new guard 1"]


def test_only_the_settings_that_a_guard_s_brain_uses_are_shown(editor):
    def shown():
        return {key.name for key in shown_keys(editor, editor.item, editor.values(editor.item))}

    classic = shown()
    editor.tune({"brain": STEALTH})
    assert shown() - classic == {"notice_time", "wary_time", "search_time", "head_sweep", "shout_range"}
    editor.select("south")
    editor.tunes_all = True
    assert {"notice_time", "name", "brain", "team", "radius", "height"} < shown()


def test_the_selection_follows_whoever_is_clearly_the_most_alert(editor):
    world = editor.world
    world.add_camera((9, 3, 9), facing=(0, -0.5, 1), name="eye")
    for place, expected in (((-15, 0, -15), "north"), ((9, 0, 13), "eye"), ((8, 0, -6), "south")):
        world.restart()
        world.camera("eye").shout_range, world.targets[0].position = 0, place
        world.run(0.5)
        editor.refresh()
        editor.select_most_alert()
        assert editor.watcher.name == expected


@pytest.mark.parametrize(
    ("typed", "wait"),
    [
        (" ", None),
        ("2,5 s", 2.5),
        ("1e-1", 0.1),
        *((t, (2, 5)) for t in ("2 to 5 s", "2-5", "2..5", "2 s - 5 s")),
    ],
)
def test_a_wait_may_be_typed_as_a_range(typed, wait):
    assert read_wait(typed) == wait


@pytest.mark.parametrize("typed", ["7.5", " 7,5 ", "7.5 m", "7.5m", "+75e-1"])
def test_a_number_may_be_typed_as_people_write_it(typed):
    assert read_number(typed, "sight_range", "m") == 7.5


@pytest.mark.parametrize("typed", ["", "far", "7 cm", "7.5.1", "nan", "1,000"])
def test_anything_else_typed_is_refused(typed):
    with pytest.raises(Guard3DError):
        read_number(typed, "sight_range", "m")
