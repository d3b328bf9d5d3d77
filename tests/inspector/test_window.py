"""The inspector in a real window, worked with a real mouse and keyboard."""

import math

from tests.inspector.user import playing

SCENE = """\
# My yard
[[level.box]]
low = [-12, -1, -12]   # the floor
high = [12, 0, 12]

[[guard]]   # at the gate
name = "north"
route = [[-4, 0, 0]]
facing = [1, 0, 0]
field_of_view = 90   # too narrow?
sight_range = 5

# Sixty degrees off to the side, and eight metres away.
[player]
position = [0, 0, 6.93]
"""


def test_tuning_changes_sight_leaks_nothing_and_is_there_after_save_and_restart(tmp_path):
    path = tmp_path / "yard.toml"
    path.write_text(SCENE)
    reason = "inspector.selected.look(host.world.targets[0]).reason"
    with playing("ursina", "onscreen", path, cwd=tmp_path) as user:
        assert user.ask(reason) == "range"
        user.type_into("##sight_range value", ["7", "BackSpace", "1", "4", "comma", "5"])
        assert user.ask("inspector.selected.sight_range") == 14.5
        assert user.ask(reason) == "angle"
        assert user.reads("60 of 45 degrees")

        slider = [user.ask(f"host.place('##field_of_view', {along})") for along in (0.25, 0.4, 0.6)]
        user.drag(*slider)
        field_of_view = user.ask("inspector.selected.field_of_view")
        assert 200 < field_of_view < 250
        assert user.ask(reason) == "seen"
        user.do("key", "ctrl+z")
        assert user.ask("inspector.selected.field_of_view") == 90
        user.do("key", "ctrl+y")
        user.do("click", 5)
        user.click("###keep")
        assert [key for key in user.ask("host.heard") if "control" not in key] == []

        user.ask("host.heard.clear()")
        user.click((100, 600), "key", "w")
        assert {"left mouse down", "left mouse up", "w", "w up"} <= set(user.ask("host.heard"))

    assert path.read_text() == SCENE.replace("= 90", f"= {field_of_view:g}").replace("= 5\n", "= 14.5\n")
    assert [file.name for file in tmp_path.iterdir()] == ["yard.toml"]
    with playing("ursina", "onscreen", path, cwd=tmp_path) as user:
        assert user.ask("[inspector.selected.field_of_view, inspector.selected.sight_range]") == [
            field_of_view,
            14.5,
        ]

        user.point_at("##field_of_view")  # and leave it there, until the panel rests under it
        user.window.wait_until("not inspector._gui.is_in_use")
        user.do("click", 1)
        assert user.ask("inspector.selected.field_of_view") < field_of_view

        user.click("##head_turn value", "key", "3", "ctrl+s")
        assert "head_turn = 3" in path.read_text()

        user.type_into("##touch_range value", ["2"])
        path.write_text(path.read_text().replace("14.5", "far"))
        user.window.wait_until("host.document.error")
        assert user.reads("not valid TOML")
        path.write_text(path.read_text().replace("far", "9"))
        user.window.wait_until("inspector.selected.sight_range == 9 and inspector.selected.touch_range == 2")

        user.ask("host.heard.clear()")
        user.ask("host.base.messenger.send(host.base.win.get_close_request_event())")
        user.click("Cancel")
        assert user.ask("host.heard") == []
        user.ask("inspector.ask_to_quit(lambda: host.heard.append('quit'))")
        user.click("Save and quit")
        assert user.ask("host.heard") == ["quit"]
        assert "touch_range = 2" in path.read_text()


def test_guards_and_waypoints_are_picked_dragged_added_and_deleted_in_a_z_up_game():
    route = "[waypoint.position for waypoint in inspector.selected.route]"

    def is_near(points, expected):
        return all(math.dist(a, b) < 0.15 for a, b in zip(points, expected, strict=True))

    with playing("panda3d", "onscreen") as user:
        user.drag((-4, 0, 6), (-2, 0, 6), (0, 0, 5))
        assert is_near(user.ask(route), [(-4, 0, 0), (0, 0, 5)])
        user.click("Route")
        user.click("Waypoints")
        user.click((-1, 0, -4), "key", "Escape")
        assert is_near(user.ask(route), [(-4, 0, 0), (0, 0, 5), (-1, 0, -4)])
        user.click((0, 0, 5), "key", "Delete")
        assert is_near(user.ask(route), [(-4, 0, 0), (-1, 0, -4)])

        user.click("Tune")
        user.click("##sight_range value", "key", "7")
        user.click((6, 1, -6))
        assert user.ask("host.world.config_values('sight_range')") == [7, 12]
        user.click((6, 1, -6))
        assert user.ask("inspector.selected.name") == "south"
        assert user.ask(route) == [[6, 0, -6]]
        user.drag((6, 0, -6), (7, 0, -3), (8, 0, 2))
        assert is_near(user.ask(route), [(8, 0, 2)])
        assert is_near([user.ask("inspector.selected.position")], [(8, 0, 2)])

        user.click("##add guard")
        user.click((0, 0, -7))
        assert is_near(user.ask(route), [(0, 0, -7)])
        user.do("key", "Delete")
        assert user.ask("len(host.world.guards)") == 2
        user.do("key", "ctrl+z")
        assert user.ask("inspector.selected.name") == "new guard 1"
        assert user.ask("host.heard") == []


def test_a_game_keeps_its_own_keys_and_none_sticks():
    with playing("panda3d", "onscreen") as user:
        user.do("key", "ctrl+z")
        assert user.ask("host.heard") == ["control-z"]

        user.ask("host.heard.clear()")
        user.do("keydown", "w")
        user.click("##sight_range value", "keyup", "w")
        user.do("key", "Escape")
        assert sorted(user.ask("host.heard")) == ["raw-w", "w", "w-up"]

        user.ask("host.heard.clear()")
        user.click("##sight_range value", "key", "--delay", 0, "a", "b", "ctrl+a", "7", "Return", "w")
        assert user.ask("inspector.selected.sight_range") == 7
        assert sorted(user.ask("host.heard")) == ["raw-w", "w", "w-up"]
        user.type_into("##sight_range value", "w")
        assert user.reads("sight_range takes a number")

        user.ask("host.heard.clear()")
        user.do("key", "F1")
        user.click("##sight_range")
        assert user.ask("host.heard") == ["mouse1"]
        assert user.ask("inspector.selected.sight_range") == 7
        user.do("key", "F1")
        user.window.xdotool("windowsize", user.window.id, 900, 500)
        user.window.wait_until("host.place('###pause')[0] < 900 - inspector.panel_width + 50")
        user.click("###step")
        assert user.ask("host.world.tick") == 1

        user.ask("host.heard.clear()")
        user.do("key", "--delay", 0, "F1", "w", "F1", "w")  # a key hard on the heels of a shortcut
        assert user.ask("host.heard").count("raw-w") == 2

        user.click("##sight_range value")
        user.ask("host.base.task_mgr.remove('host')")
        user.window.wait_frames(12)
        user.do("key", "7")
        assert "7" in user.ask("host.heard")
