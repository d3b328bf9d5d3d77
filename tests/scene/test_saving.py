"""Saving live edits into a scene file, and following edits made to the file."""

import os
import shutil
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard3d import STEALTH, Guard3DError, GuardConfig, Waypoint, load_scene
from guard3d.scene.document import SceneDocument
from guard3d.scene.loading import bundled_scenes
from guard3d.world.changes import Changes
from guard3d.world.edits import AddGuard, PlaceGuard, RemoveGuard, SetConfig, SetRoute, SetRouteMode
from tests.formats.scenes import Part, write_scene
from tests.support import FLOOR

LEVEL = """\
# Café yard
format = 1

[[level.box]]
low  = [-8, -1, -8]   # the floor
high = [ 8,  0,  8]

"""
GUARDS = """\
# ---- Guards ----

[[guard]]   # by the gate
name = "north"
field_of_view   = 110.0   # wide
route = [
    [0, 0, 0],      # the gate
    { position = [4, 0, 0], wait = 2 },   # the well
    [4.0, 0, 4],    # the tree
]

# The second one.
[[guard]]
name = "south"
route = [[-4, 0, 0], [-4, 0, 4]]

"""
PLAYER = """\
# ---- The player ----
[player]
position = [6, 0, 6]
"""
SCENE = LEVEL + GUARDS + PLAYER
CROWD = "[[crowd]]\ncount = 4\nrun_speed = 5  # brisk\n"
not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")


class Session:
    """A scene file, open and running."""

    def __init__(self, scene):
        self.document = SceneDocument(load_scene(scene))
        self.document.on_reload = self._run
        self._run(self.document.scene)
        self.document.poll()

    def _run(self, scene):
        self.world = scene.build_world()
        self.changes = Changes(self.world)
        self.document.attach(self.changes)

    @property
    def path(self):
        return self.document.scene.path

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def save(self, *edits):
        """The file after these edits. It must build the world that is running."""
        for edit in edits:
            self.changes.apply(edit)
        self.document.save()
        assert not self.changes
        assert set_up(load_scene(self.path).build_world()) == set_up(self.world)
        return self.text

    def edit_outside(self, old, new):
        assert old in self.text
        self.path.write_bytes(self.text.replace(old, new).encode())
        os.utime(self.path, ns=(0, self.path.stat().st_mtime_ns + 10**9))


def set_up(world):
    return sorted(repr((guard.config, guard.route, guard.route_mode, guard.brain)) for guard in world.guards)


@pytest.fixture
def opened(tmp_path):
    def open_text(text=SCENE):
        (tmp_path / "yard.toml").write_bytes(text.encode())
        return Session(tmp_path / "yard.toml")

    return open_text


def tune(field, value, *guards):
    return SetConfig(field, value, guards or None)


def test_a_changed_value_is_the_only_change(opened):
    assert opened().save(tune("field_of_view", 72.5, "north")) == SCENE.replace("110.0", "72.5")


def test_a_new_key_joins_its_own_table_above_the_next_one_s_comments(opened):
    saved = opened().save(tune("sight_range", 7, "north"), tune("hearing", "path", "south"))
    expected = SCENE.replace("# the tree\n]\n", "# the tree\n]\nsight_range = 7\n")
    assert saved == expected.replace("[-4, 0, 4]]\n", '[-4, 0, 4]]\nhearing = "path"\n')


def test_an_edit_that_was_undone_or_is_only_play_is_not_saved(opened):
    session = opened()
    session.changes.apply(session.changes.apply(tune("sight_range", 7)))
    session.changes.apply(session.changes.apply(RemoveGuard("north")))
    session.changes.apply(PlaceGuard("south", (1, 0, 1)))
    assert not session.changes
    assert session.save() == SCENE


def test_a_value_for_all_goes_in_defaults_and_in_each_table_that_overrides_it(opened):
    third = "[[guard]]\nroute = [[2, 0, -5]]\n\n"
    saved = opened(LEVEL + GUARDS + third + PLAYER).save(tune("field_of_view", 60))
    assert (
        saved == LEVEL + "[defaults]\nfield_of_view = 60\n\n" + GUARDS.replace("110.0", "60") + third + PLAYER
    )


def test_waypoints_are_moved_added_and_deleted_with_the_others_comments_kept(opened):
    session = opened()
    gate, well, tree = session.world.guard("north").route
    moved = replace(well, position=(4.25, 0, 1))
    assert session.save(SetRoute("north", (gate, moved, tree))) == SCENE.replace("[4, 0, 0]", "[4.25, 0, 1]")
    saved = session.save(SetRoute("north", (moved, Waypoint((5, 0, 2), 1.5), tree)))
    assert (
        """route = [
    { position = [4.25, 0, 1], wait = 2 },   # the well
    { position = [5, 0, 2], wait = 1.5 },
    [4.0, 0, 4],    # the tree
]"""
        in saved
    )


def test_a_new_guard_follows_the_last_and_a_deleted_one_leaves_the_comments_round_it(opened):
    new = AddGuard('the "new" one', (Waypoint((1, 0, 1)),), GuardConfig(run_speed=5), STEALTH)
    table = '[[guard]]\nname = "the \\"new\\" one"\nbrain = "stealth"\nroute = [[1, 0, 1]]\nrun_speed = 5\n\n'
    session = opened()
    assert session.save(new) == LEVEL + GUARDS + table + PLAYER
    saved = session.save(RemoveGuard("north"), tune("run_speed", 6, new.name))
    assert (
        saved
        == LEVEL
        + "# ---- Guards ----\n\n"
        + GUARDS[GUARDS.index("# The second") :]
        + table.replace("= 5", "= 6")
        + PLAYER
    )


LAYOUTS = {
    "plain": SCENE,
    "windows": "\ufeff" + SCENE.replace("\n", "\r\n"),
    "no last newline": (LEVEL + PLAYER + GUARDS).rstrip(),
    "scattered": LEVEL + GUARDS.replace("# The second one.", PLAYER + "[defaults] # all\nrun_speed = 3\n"),
    "indented": "".join("  " + line for line in SCENE.splitlines(keepends=True)),
    "inline": 'guard = [\n  {name = "north", route = [[0, 0, 0], [1, 0, 1]]}, # first\n'
    '  {name = "south", route = [[2, 0, 2]]},\n]\ndefaults.run_speed = 3\n' + LEVEL,
    "route tables": LEVEL + '[[guard]]\nname = "north"\n[[guard.route]] # gate\nposition = [0, 0, 0]\n'
    '[[guard.route]]\nposition = [3, 0, 0]\nwait = 1\n\n[[guard]]\nname = "south"\nroute = [[2, 0, 2]]\n',
    "grid": '[level]\ngrid = """\n########\n#......#\n#......#\n#......#\n########"""\n'
    '[[guard]]\nname = "north"\nroute = [[2, 0, 2]]\n[[guard]]\nname = "south"\nroute = [[3, 0, 3]]\n',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_edit_saves_in_any_layout(opened, layout):
    text = LAYOUTS[layout]
    session = opened(text)
    assert session.save() == text
    first, *others = session.world.guard("north").route
    saved = session.save(
        tune("give_up_time", 9),
        tune("sight_range", 5.5, "south"),
        SetRoute("north", (replace(first, wait=3, facing=(1, 0, 0)), Waypoint((2, 0, 3)), *others)),
        SetRouteMode("north", "back_and_forth"),
        AddGuard("third", (Waypoint((2, 0, 2)), Waypoint((3, 0, 2)))),
    )
    comments = [line[line.index("#") :] for line in text.splitlines() if "#" in line]
    assert [line[line.index("#") :] for line in saved.splitlines() if "#" in line] == comments
    assert saved.count("\r\n") == (saved.count("\n") if layout == "windows" else 0)
    assert saved.startswith("\ufeff") == (layout == "windows")
    session.save(RemoveGuard("south"), SetRoute("north", (first,)))
    session.save(RemoveGuard("north"), RemoveGuard("third"))
    session.save(AddGuard("again", (Waypoint((2, 0, 2)),)))


points = st.tuples(st.integers(2, 5), st.just(0), st.sampled_from([2, 2.5]))
waypoints = st.builds(Waypoint, points, st.sampled_from([None, 1.5]), st.sampled_from([None, (0, 0, 1)]))


@settings(max_examples=25)
@given(st.sampled_from(list(LAYOUTS)), st.lists(st.lists(waypoints, min_size=1, max_size=5), max_size=3))
def test_any_run_of_routes_reads_back_as_it_was_saved(tmp_path_factory, layout, routes):
    path = tmp_path_factory.mktemp("routes") / "yard.toml"
    path.write_bytes(LAYOUTS[layout].encode())
    session = Session(path)
    for route in routes:
        session.save(SetRoute("north", tuple(route)))


def test_a_crowd_saves_what_all_share_and_a_member_that_differs_gets_a_table(opened):
    session = opened(LEVEL + "[[crowd]]\ncount = 4\nrun_speed = 3  # brisk\n")
    assert session.save(tune("run_speed", 5), tune("sight_range", 4)).endswith(
        "[defaults]\nsight_range = 4\n\n[[crowd]]\ncount = 4\nrun_speed = 5  # brisk\n"
    )
    saved = session.save(tune("sight_range", 9, "guard-2"), RemoveGuard("guard-4"))
    assert saved.endswith("sight_range = 9\nrun_speed = 5\n\n" + CROWD + "leave_out = [2, 4]\n")
    assert 'name = "guard-2"' in saved
    assert "leave_out = [2, 3, 4]" in session.save(tune("sight_range", 8, "guard-3"))


def test_what_a_game_s_own_code_does_to_an_edited_guard_is_not_saved(opened):
    session = opened()
    session.changes.apply(tune("field_of_view", 72.5, "north"))
    session.world.guard("north").move_to((1, 0, 1))
    session.world.guard("north").remove()
    session.document.save()
    assert session.text == SCENE.replace("110.0", "72.5")


def test_a_change_to_a_guard_that_the_game_added_is_named_as_left_out_and_clashes_with_nothing(opened):
    session = opened()
    session.world.add_guard([(1, 0, 1)], name="mine")
    session.changes.apply(tune("run_speed", 7, "mine", "south"))
    assert "without the changes to mine" in session.document.save()
    session.edit_outside("110.0", "45")
    assert session.document.poll() and [change.values for change in session.changes] == [{"run_speed": 7}]


@not_on_windows
def test_saving_keeps_permissions_and_links(opened, tmp_path):
    real = opened().path
    real.chmod(0o640)
    (tmp_path / "link.toml").symlink_to(real)
    Session(tmp_path / "link.toml").save(tune("sight_range", 7, "north"))
    assert (tmp_path / "link.toml").is_symlink()
    assert "sight_range = 7" in real.read_text(encoding="utf-8")
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_full_disk_leaves_the_file_whole_and_the_edits_unsaved(opened, tmp_path, monkeypatch):
    def fail(handle):
        raise OSError(28, "No space left on device")

    session = opened()
    session.changes.apply(tune("sight_range", 7))
    monkeypatch.setattr(os, "fsync", fail)
    for save in (session.document.save, session.document.save_copy):
        with pytest.raises(Guard3DError, match="Not saved: No space left"):
            save()
    assert session.text == SCENE
    assert session.changes
    assert os.listdir(tmp_path) == ["yard.toml"]


@pytest.mark.parametrize("name", [name for name in bundled_scenes() if name != "crowd"])
def test_a_bundled_scene_is_saved_as_a_copy_that_overwrites_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = Session(name)
    bundled, original = session.path, session.text
    in_the_way = [tmp_path / path.name for path in (bundled, *session.document.scene.files)]
    for path in in_the_way:
        path.write_text("mine")
    session.save(tune("sight_range", 3.5))
    assert session.path == tmp_path / f"{name}-2.toml"
    assert all(path.parent == tmp_path for path in load_scene(session.path).files)
    assert all(path.read_text() == "mine" for path in in_the_way)
    assert bundled.read_bytes().decode() == original
    session.document.save()
    assert not (tmp_path / f"{name}-3.toml").exists()


def test_a_file_edited_outside_reloads_and_unsaved_edits_come_along(opened):
    session = opened()
    session.changes.apply(tune("sight_range", 7, "north"))
    session.changes.apply(AddGuard("third", (Waypoint((1, 0, 1)),)))
    assert not session.document.poll()
    session.edit_outside("110.0", "45")
    assert session.document.poll()
    north = session.world.guard("north")
    assert (north.field_of_view, north.sight_range, len(session.world.guards)) == (45, 7, 3)
    assert {change.item.key for change in session.changes} == {"north", "third"}


def test_saving_first_takes_in_an_outside_edit_that_no_poll_has_seen(opened):
    session = opened()
    session.changes.apply(tune("sight_range", 7, "north"))
    session.edit_outside("# wide", "# very wide")
    saved = session.save()
    assert "# very wide" in saved
    assert "sight_range = 7" in saved


@pytest.mark.parametrize(("keep_mine", "winner"), [(True, 80), (False, 45)])
def test_a_clash_waits_for_an_answer(opened, keep_mine, winner):
    session = opened()
    session.changes.apply(tune("field_of_view", 80, "north"))
    session.edit_outside("110.0", "45")
    assert not session.document.poll()
    assert session.document.conflicts == ["north: field_of_view is 80.0 here, and 45.0 in the file"]
    with pytest.raises(Guard3DError, match="has changed too"):
        session.document.save()
    session.changes.apply(tune("run_speed", 7, "south"))
    session.document.resolve(keep_mine)
    assert session.world.guard("north").field_of_view == winner
    assert session.world.guard("south").run_speed == 7
    assert not session.document.conflicts


def test_an_edited_guard_that_the_file_drops_is_asked_about(opened):
    session = opened()
    session.changes.apply(tune("run_speed", 7, "south"))
    session.edit_outside(GUARDS[GUARDS.index("# The second") :], "")
    session.document.poll()
    assert "no longer has it" in session.document.conflicts[0]
    session.document.resolve(keep_mine=True)
    assert session.world.guard("south").run_speed == 7
    session.save()


def test_edits_stay_with_a_nameless_guard_when_another_is_put_above_it(opened):
    session = opened(LEVEL + "[[guard]]\nroute = [[1, 0, 1]]\n")
    session.changes.apply(tune("run_speed", 7, "guard-1"))
    session.edit_outside("[[guard]]", "[[guard]]\nroute = [[5, 0, 5]]\n[[guard]]")
    assert session.document.poll()
    assert [guard.run_speed for guard in session.world.guards] == [4, 7]


@pytest.mark.parametrize(("fault", "named"), [("= 110.0 oops", "not valid TOML"), ("= 999", "field_of_view")])
def test_a_broken_file_shows_its_error_is_not_overwritten_and_the_old_scene_runs_on(opened, fault, named):
    session = opened()
    world = session.world
    session.changes.apply(tune("run_speed", 7, "south"))
    session.edit_outside("= 110.0", fault)
    assert not session.document.poll()
    assert session.document.error.startswith("yard.toml: ")
    assert named in session.document.error
    assert session.world is world
    with pytest.raises(Guard3DError, match="has changed too"):
        session.document.save()
    assert fault in session.text
    session.edit_outside(fault, "= 100")
    assert session.document.poll()
    assert session.document.error is None
    assert session.world.guard("south").run_speed == 7


def test_a_scene_that_parses_but_does_not_build_is_broken_too(opened):
    session = opened()
    session.edit_outside("[-4, 0, 4]", "[-400, 0, 4]")
    assert not session.document.poll()
    assert "south" in session.document.error
    assert session.document.scene.text == SCENE


def test_a_deleted_file_is_written_again(opened):
    session = opened()
    session.path.unlink()
    session.document.poll()
    assert "no such file" in session.document.error
    assert session.save() == SCENE


def test_a_changed_model_reloads_and_its_windows_path_survives_a_save(opened, tmp_path):
    (tmp_path / "maps").mkdir()
    floor = "v -6 0 -6\nv -6 0 6\nv 6 0 6\nv 6 0 -6\nf 1 2 3 4\n"
    (tmp_path / "maps" / "new.obj").write_text(floor)
    level = '[level]\nmesh = "maps\\new.obj"\n'
    session = opened(level + GUARDS)
    assert session.save(tune("sight_range", 7, "north")).startswith(level)
    (tmp_path / "maps" / "new.obj").write_text(floor.replace("6", "10"))
    assert session.document.poll()
    assert session.world.level.bounds[1][0] == 10
    shutil.rmtree(tmp_path / "maps")
    assert not session.document.poll()
    assert "new.obj" in session.document.error


def test_a_model_is_reloaded_on_export_and_saved_as_a_scene_file_beside_it(tmp_path):
    def export(*names):
        return write_scene(tmp_path, "binary.glb", [Part("floor", FLOOR.mesh()), *map(Part, names)])

    session = Session(model := export("start-player"))
    session.document.poll()
    content = export("start-player", "Bob-guard").read_bytes()
    assert session.document.poll() and [guard.name for guard in session.world.guards] == ["Bob"]
    session.changes.apply(AddGuard("Ann", (Waypoint((1, 0, 1)),)))
    session.document.save()
    assert model.read_bytes() == content
    assert {guard.name for guard in load_scene(model.with_suffix(".toml")).spec.guard} == {"Ann", "Bob"}
