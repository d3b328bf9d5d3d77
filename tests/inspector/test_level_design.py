"""Making a game on a real level in the demo's window, with a real mouse and keyboard and no text edited."""

import pytest

from benchmarks.levels import SHARED
from guard3d import check, find_ghost, load_scene
from guard3d.analysis.route import Follower
from tests.inspector.user import playing
from tests.support import needs_shared
from tests.windows import run_python


@needs_shared
def test_a_winnable_heist_is_made_on_a_roofed_model_saved_and_opened_again(tmp_path):
    run_python(
        "-m", "guard3d", "new", "heist.toml", "--level", SHARED / "data/more/dungeon.gltf", cwd=tmp_path
    )
    with playing("demo", "onscreen", "heist.toml", cwd=tmp_path) as user:
        user.click("###mode")
        user.click("###add guard")
        user.click((14, 10, -1))
        user.click("Route")
        user.click("Waypoints")
        user.click((11, 10, -1), "key", "Escape")
        user.click("###add door")
        user.click((30.5, 10, 0))
        user.click("###add shard")
        camera = user.ask("host.demo.view.camera.position")
        user.click((22, 10, 2.5), "key", "Escape")
        assert user.ask("host.demo.view.camera.position") == pytest.approx(camera)  # though it was rebuilt
        user.click("##guard")
        user.click("##heist " + str(user.ask("inspector.panel._item_list._titles.index('heist settings')")))
        user.click("##door")
        user.click("##1 door 1", "key", "ctrl+s")
        user.window.xdotool("key", "Escape")
        assert user.window.process.wait(30) == 0
    with playing("demo", "onscreen", "heist.toml", cwd=tmp_path) as user:
        assert user.ask("[len(editor.items(kind)) for kind in ('guard', 'door', 'shard')]") == [2, 1, 1]

    scene = load_scene(tmp_path / "heist.toml")
    game = scene.build_game()
    (door,), (shard,), level = game.world.level.doors, scene.objectives.shards, game.world.level
    assert [len(guard.route) for guard in game.world.guards] == [3, 2]
    assert shard == pytest.approx((22, 10, 2.5), abs=0.15)
    assert door.locked and level.navmesh.find_path(shard, scene.objectives.goal).status != "complete"
    assert check(scene) == []
    ghost = Follower(game, find_ghost(scene).route)
    while game.outcome is None and game.world.time < 120:
        game.step(ghost.next_controls())
    assert (game.outcome, game.held) == ("won", (True,))


def test_a_waypoint_is_added_on_the_ground_floor_under_a_terrace(tmp_path):
    place, added = (-3, 0, -3), "inspector.selected.route[-1].position"
    with playing("demo", "onscreen", "keep", cwd=tmp_path) as user:
        assert user.ask("host.demo.game.world.level.first_hit((-3, 1, -3), (-3, 9, -3))") < 2.2
        user.click((7.5, 1, 6))
        user.click("Route")
        user.click("Waypoints")
        user.click(place)
        assert user.ask("inspector.selected.name") == "bailey"
        assert user.ask(added) == pytest.approx(place, abs=0.15)

        user.do("key", "Prior")  # the same place on the storey above is on the terrace
        user.window.wait_until("inspector.cut_height > 5")
        user.click((-3, 3.2, -3))
        assert user.ask(added) == pytest.approx((-3, 3.2, -3), abs=0.15)
