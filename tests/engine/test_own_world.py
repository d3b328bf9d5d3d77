"""`Guards` standing on a `World` that the game has built, whose guards need have no nodes."""

import io
from contextlib import redirect_stdout

import pytest

from guard3d import Guard3DError, Scene
from guard3d.world.edits import SetConfig
from tests.engine.games import near
from tests.recording.support import YARD


def test_a_world_runs_under_guards_as_it_does_alone_and_gives_frames_between_ticks(game):
    world, alone, drawn = Scene(YARD).build_world(), Scene(YARD).build_world(), []
    guards = game.guards(world)
    guards.on_frame(lambda frame, seconds: drawn.append((frame.guard("walker").position[2], seconds)))
    game.run(1, rate=120)
    alone.run(world.time)
    assert world.tick >= 59 and world.digest() == alone.digest()
    (before, _), (after, seconds) = drawn[-2:]
    assert near([after - before, seconds], [2 / 120, 1 / 120])


def test_guards_and_targets_with_no_node_have_handles_in_the_engines_axes(game):
    guards, events = game.guards(Scene(YARD).build_world()), []
    guards.on("spotted", events.append)
    guards.target.position = game.at(5, 0, 1)
    game.run(0.1)
    assert (events[0].guard, events[0].target) == (guards.guard("sentry"), guards.target)
    assert events[0].guard.node is None and guards.target.node is None
    assert near(guards.world.targets[0].position, (5, 0, -1)) and near(
        game.plain(events[0].position), (5, 0, 1)
    )


def test_nodes_can_be_given_later_and_a_restore_keeps_those_without(game):
    guards, player = game.guards(Scene(YARD).build_world()), game.person(-9, -9)
    walker = guards.attach("walker", game.person(0, 0))
    assert guards.add_target(player, "player") is guards.target and len(guards.targets) == 1
    saved = guards.snapshot()
    game.run(1)
    assert near(game.place(walker.node) - (0, 0.9, 0), game.plain(walker.position), 0.05)
    assert near(guards.world.targets[0].position, (-9, 0, 9))
    guards.restore(saved)
    assert len(guards.guards) == 2 and near(game.place(walker.node), (-8, 0.9, 8))
    with pytest.raises(Guard3DError, match="already has a node"):
        guards.attach("walker", game.person(0, 0))


def test_the_games_own_step_and_apply_are_used(game):
    game.need_window()
    own, edits = Scene(YARD).build_game(), []
    guards = game.guards(own.world, step=own.step, apply=lambda edit: edits.append(edit) or own.apply(edit))
    game.run(0.5)
    guards.show_inspector().editor.do(SetConfig("run_speed", 7))
    guards.inspector.editor.undo()
    assert near(own.attempt_time, own.world.time) and own.world.tick > 20 and len(edits) == 2


def test_listeners_follow_to_another_world_and_leave_with_the_guards(game):
    first, second, heard = Scene(YARD).build_world(), Scene(YARD).build_world(), []
    guards = game.guards(first)
    guards.on("heard", heard.append)
    guards.set_world(second)
    for world in first, second:
        world.make_noise((1, 0, 0))
    first.step()
    game.run(0.1)
    guards.destroy()
    second.make_noise((1, 0, 0))
    assert "heard" in [event.kind for event in second.step()] and len(heard) == 1 and first.tick == 1


def test_what_a_world_already_has_is_refused(game):
    for option in {"seed": 3}, {"glass": game.floor()}:
        with pytest.raises(Guard3DError, match="its own level"):
            game.guards(Scene(YARD).build_world(), **option)


def test_edits_that_were_not_copied_are_printed_when_the_world_changes(game):
    game.need_window()
    guards = game.guards(Scene(YARD).build_world())
    guards.show_inspector().editor.do(SetConfig("run_speed", 7))
    with redirect_stdout(io.StringIO()) as printed:
        guards.set_world(Scene(YARD).build_world())
    game.run(0.05)
    assert "run_speed=7" in printed.getvalue() and guards.inspector.selected.run_speed == 4
