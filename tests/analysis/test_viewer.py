"""The heat and the ghost in the viewer."""

import time

import pytest
from panda3d.core import NodePath

from guard3d import Controls, load_scene
from guard3d.viewer.analysis_view import AnalysisView
from guard3d.world.edits import SetConfig
from tests.analysis.support import corridor
from tests.windows import PATIENCE, open_window


def settle(analysis, is_done):
    deadline = time.monotonic() + PATIENCE
    while not is_done():
        assert time.monotonic() < deadline, analysis.hint
        analysis.update()
        time.sleep(0.01)


@pytest.mark.parametrize("name", ["sightline", "keep"])
def test_the_ghost_wins_the_edited_game_unnoticed_whatever_went_before(name):
    game = load_scene(name).build_game()
    analysis = AnalysisView(game, NodePath("root"))
    game.apply(SetConfig("field_of_view", 157))
    for _ in range(1001):
        game.step()
    analysis.toggle_ghost()
    settle(analysis, lambda: analysis.follower)
    events = [event for _ in range(3600) for event in game.step(analysis.steer(Controls()))]
    assert game.outcome == "won" and {event.kind for event in events} == {"waypoint"}


def test_an_edit_stops_the_ghost_and_brings_the_heat_up_to_date():
    game = corridor(away=2).build_game()
    analysis = AnalysisView(game, NodePath("root"))
    analysis.toggle_heat()
    settle(analysis, lambda: "watched 7" in analysis.hint)
    analysis.toggle_ghost()
    settle(analysis, lambda: analysis.follower)
    game.apply(SetConfig("turn_speed", 0))
    assert analysis.follower is None
    settle(analysis, lambda: "watched 100%" in analysis.hint)


def test_keys_show_the_heat_and_start_the_ghost_and_moving_takes_over(tmp_path):
    (tmp_path / "corridor.toml").write_text(corridor(away=2).text)
    with open_window("-m", "tests.viewer.windowed", "corridor.toml", cwd=tmp_path) as window:
        window.move_mouse(200, 200)
        window.wait_frames()
        window.xdotool("key", "h")
        window.wait_until("'brightest' in demo.hud.hint")
        assert not window.ask("demo.guards.root.find('watched floor').is_hidden()")
        window.xdotool("key", "g")
        window.wait_until("bool(demo.game.player.position[0] > 2)")
        window.xdotool("key", "a")
        window.wait_until("demo.analysis.follower is None")
