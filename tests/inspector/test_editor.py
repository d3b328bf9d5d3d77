"""The inspector's workings, with no window."""

import pytest

from guard3d import Frame, Guard3DError, Waypoint
from guard3d.draw.axes import PANDA3D
from guard3d.inspector.clock import Clock
from guard3d.inspector.editor import Editor
from guard3d.inspector.event_log import EventLog
from guard3d.inspector.python_text import as_python
from guard3d.inspector.why import Subject, gates
from guard3d.inspector.widgets import read_number
from tests.inspector.support import own_world


@pytest.fixture
def editor():
    return Editor(own_world())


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
    editor.delete_guard()
    assert editor.world.digest() == before
    assert not editor.changes


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ((9, 0, 0), [("13.0 of 12 m", "fail"), ("0 of 45 degrees", "skipped"), ("not cast", "skipped")]),
        ((-4, 0, 5), [("5.0 of 12 m", "pass"), ("90 of 45 degrees", "fail"), ("not cast", "skipped")]),
        (
            (6, 0, 0),
            [("10.0 of 12 m", "pass"), ("0 of 45 degrees", "pass"), ("blocked at (3, 1.6, 0)", "fail")],
        ),
        ((0, 0, 3), [("5.0 of 12 m", "pass"), ("37 of 45 degrees", "pass"), ("clear", "pass")]),
    ],
)
def test_the_gates_give_the_numbers_that_decide(editor, target, expected):
    editor.world.targets[0].position = target
    sighting = Subject.of(Frame(editor.world).guards[0]).sighting
    assert [gate[1:] for gate in gates(editor, sighting)] == expected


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
    names = {}
    exec(as_python(editor), names)
    route = [(-4, 0, 0), Waypoint((-4, -6, 0), 2.5, (0, -1, 0))]
    assert names["tuned"] == {"north": {"route": route, "field_of_view": 110, "hearing": "path"}}


@pytest.mark.parametrize("typed", ["7.5", " 7,5 ", "7.5 m", "7.5m", "+75e-1"])
def test_a_number_may_be_typed_as_people_write_it(typed):
    assert read_number(typed, "sight_range", "m") == 7.5


@pytest.mark.parametrize("typed", ["", "far", "7 cm", "7.5.1", "nan", "1,000"])
def test_anything_else_typed_is_refused(typed):
    with pytest.raises(Guard3DError):
        read_number(typed, "sight_range", "m")
