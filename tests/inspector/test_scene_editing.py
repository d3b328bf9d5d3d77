"""Editing every kind of thing in a scene: undo, Save, merging, recordings, restarts and the analysis."""

import random

import pytest

from guard3d import STEALTH, Waypoint, load_recording, load_scene, record
from guard3d.analysis.scenes import EditedScene
from guard3d.scene.items import KINDS
from guard3d.world.changes import Item
from tests.formats.scenes import Part, write_scene
from tests.inspector import support
from tests.support import FLOOR, box

YARD = """\
# The yard
[[level.box]]   # the floor
low  = [-10, -1, -10]
high = [ 10,  0,  10]

[[level.door]]
name = "gate"
low = [3, 0, 3]    # hinge
high = [4, 2, 3.2]

# ---- Guards ----
[[guard]]
route = [[0, 0, 0], [4, 0, 0]]

[[guard]]   # the second
route = [[-4, 0, 0]]

[player]
position = [6, 0, 6]
route = [[5, 0, 5], { position = [5, 0, 6], wait = 1 }]   # by itself
"""
INLINE = """\
level = { box = [{ low = [-10, -1, -10], high = [10, 0, 10] }], bake = { max_climb = 0.3 } }
guard = [{ route = [[0, 0, 0]] }]   # one
player = { position = [6, 0, 6] }
heist.shards = [[1, 0, 1], [2, 0, 2]]
"""
DOTTED = """\
[level]   # all in one
box = [{ low = [-10, -1, -10], high = [10, 0, 10] }]
bake.max_climb = 0.3

[defaults]
radius = 0.4
brain = "stealth"

[[crowd]]
count = 3
"""


class Designer(support.Designer):
    def add(self, kind, **values):
        self.editor.add(kind, new_values(kind, random.Random(1)) | values)
        assert self.editor.message is None
        return self.editor.item

    def described(self):
        """Every item. Those with no name are numbered by their places, and so by no edit."""
        editor, found = self.editor, {}
        for kind in KINDS:
            rows = [dict(editor.values(item)) for item in editor.items(kind)]
            for row in rows if kind == "guard" else ():
                row["name"] = None if row["name"].startswith("guard-") else row["name"]
                row["radius"] = row["radius"] or editor.world.level.settings.agent_radius
            found[kind] = sorted(repr(sorted(row.items())) for row in rows)
        return found


def new_values(kind, rng):
    x, z = float(rng.randrange(-8, 8)), float(rng.randrange(-8, 8))
    keys, point = KINDS[kind].keys, (x, 0.0, z)
    values = {"position": point, "start": point, "end": (x + 1, 0.0, z), "route": (Waypoint(point),)}
    values |= {"low": point, "high": (x + 1, 0.3, z + 0.5), "rises": "-z", "cost": 2.0, "team": "staff"}
    return {key: value for key, value in values.items() if key in keys and (key, kind) != ("route", "player")}


CHANGES = {
    "guard": [{"sight_range": 7.0}, {"brain": STEALTH}, {"team": "reds"}, {"radius": 0.4}, {"radius": None}],
    "camera": [{"pan": 40.0}, {"on": False}, {"facing": (0.0, -1.0, 1.0)}],
    "door": [{"is_open": True}, {"yaw": 30.0}, {"normally_open": False}],
    "box": [{"movable": True}, {"colour": "#102030"}, {"colour": None}],
    "lamp": [{"on": False}, {"radius": 3.0}],
    "zone": [{"allowed": ("a", "b")}],
    "player": [{"takedowns": True}],
    "heist": [{"alert": True}, {"pickup_radius": 2.0}],
    "bake": [{"max_slope": 30.0}],
    "level": [{"ambient_light": 0.5}],
    "scene": [{"title": 'a "b"'}, {"friends": [["a", "b"]]}],
}


def do_something(editor, rng, has_crowd):
    # A crowd's patrols are drawn anew on another floor, as they should be.
    kinds = ["guard", "camera", "shard", "lamp", "heist"] if has_crowd else [*KINDS, "guard", "guard", "door"]
    kind = rng.choice(kinds)
    items = [item for item in editor.items(kind) if editor.values(item).get("low") != (-10, -1, -10)]
    verb = rng.choice(["add", "move", "delete", "rename", "change", "change"]) if items else "add"
    item = rng.choice(items) if items else None
    if verb == "change" or not KINDS[kind].has_place:
        editor.select_item(item)
        editor.tunes_all = rng.random() < 0.3
        editor.tune(rng.choice(CHANGES.get(kind, [new_values(kind, rng)])))
    elif verb == "add" and kind == "guard":
        editor.add_guard(new_values("goal", rng)["position"])
    elif verb == "add":
        editor.add(kind, new_values(kind, rng))
    elif verb == "rename" and "name" in KINDS[kind].keys:
        editor.change(item, {"name": f"{kind} {rng.random():.6f}"})
    else:
        editor.change(item, None if verb == "delete" else new_values(kind, rng))
    assert editor.message is None


def tagged_model(folder):
    markers = ["Bob-guard", "Eve-guard", "start-player", "exit-goal", "a-shard", "b-shard", "eye-camera"]
    parts = [Part("floor", FLOOR.mesh()), *map(Part, [*markers, "hall-lamp", "coat-locker"])]
    return write_scene(
        folder, "binary.glb", [*parts, Part("vault-door", box((3, 4), (0, 2), (3, 3.2)).mesh())]
    )


@pytest.fixture
def opened(tmp_path):
    def open_text(text=YARD, **options):
        (tmp_path / "yard.toml").write_bytes(text.encode())
        return Designer(tmp_path / "yard.toml", **options)

    return open_text


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("text", [YARD, YARD.replace("\n", "\r\n"), INLINE, DOTTED, None], ids=range(5))
def test_any_run_of_edits_reads_back_as_it_was_saved_and_can_be_undone(opened, tmp_path, text, seed):
    designer, rng = opened(text) if text else Designer(tagged_model(tmp_path)), random.Random(seed)
    editor, at_first = designer.editor, designer.described()
    for _ in range(3):
        for _ in range(8):
            do_something(editor, rng, text is DOTTED)
        saved = designer.save()
        reopened = Designer(designer.document.scene.path)
        assert reopened.described() == designer.described(), saved
        designer.game.restart()
        parts = (
            sorted(repr(e.spec) for e in each.game.world.level.part_entries) for each in (reopened, designer)
        )
        assert next(parts) == next(parts)
    while editor.can_undo:
        editor.undo()
        assert editor.message is None
    assert designer.described() == at_first
    designer.save()
    assert Designer(designer.document.scene.path).described() == at_first


def test_new_tables_go_beside_their_own_kind_and_every_other_byte_stays(opened):
    designer = opened()
    designer.add("lamp", position=(1.0, 2.5, 1.0))
    designer.add("shard", position=(2.0, 0.0, 2.0))
    designer.editor.change(designer.first("door"), {"low": (2.5, 0.0, 3.0), "is_open": True})
    designer.editor.change(designer.first("player"), {"position": (7.0, 0.0, 6.0)})
    lamp = "open = true\n\n[[level.lamp]]\nposition = [1, 2.5, 1]\n\n# ---- Guards"
    expected = YARD.replace("[3, 0, 3] ", "[2.5, 0, 3] ").replace("\n# ---- Guards", lamp)
    assert designer.save() == expected.replace("[6, 0, 6]", "[7, 0, 6]") + (
        "\n[heist]\nalert = false\nshards = [[2, 0, 2]]\n"
    )


def test_deleting_and_undoing_leaves_nothing_to_save_even_across_a_rebuild(opened):
    designer = opened()
    editor, second = designer.editor, designer.editor.items("guard")[1]
    editor.change(designer.first("door"), None)
    editor.change(designer.first("player"), None)
    editor.change(second, {"run_speed": 9.0})
    assert designer.game.player is None and designer.builds == 1
    for _ in range(3):
        editor.undo()
    assert not editor.changes and designer.game.player is not None
    assert designer.save() == YARD


def test_an_edit_stays_with_a_nameless_guard_whose_number_a_rebuild_shifts(opened):
    designer = opened()
    editor, (first, second) = designer.editor, designer.editor.items("guard")
    editor.select_item(second)
    editor.tune({"run_speed": 9.0})
    editor.change(first, None)
    editor.change(designer.first("bake"), {"max_slope": 30.0})
    assert (editor.name, editor.guard.run_speed) == ("guard-1", 9)
    for _ in range(3):
        editor.undo()
    assert [guard.run_speed for guard in designer.game.world.guards] == [4, 4]
    assert designer.game.world.level.settings.max_slope == 45


def test_what_the_world_holds_is_changed_at_once_and_the_rest_when_the_drag_ends(opened):
    designer = opened()
    editor, player = designer.editor, designer.first("player")
    designer.game.step()
    for kind in ("door", "lamp", "camera", "zone", "link", "area"):
        designer.add(kind)
    designer.add("box", movable=True)
    for x in (1.0, 2.0, 3.0):
        editor.change(player, {"position": (x, 0.0, 8.0)}, "drag")
    assert (designer.builds, designer.game.world.tick, editor.values(player)["position"]) == (0, 1, (3, 0, 8))
    editor.end_gesture()
    assert designer.builds == 1 and designer.game.player.position.tolist() == [3, 0, 8]
    assert len(designer.game.world.level.part_entries) == 7
    editor.undo()
    assert designer.game.player.position.tolist() == [6, 0, 6]


def test_a_change_that_cannot_be_built_is_a_message_and_leaves_all_as_it_was(opened):
    designer = opened()
    editor, before = designer.editor, designer.described()
    for item, values, words in (
        (designer.first("player"), {"position": (90.0, 0.0, 0.0)}, "player: position (90, 0, 0) is 80"),
        (designer.first("box"), None, "there is nothing to stand on"),
        (designer.first("guard"), {"name": "guard-2"}, "there is already a guard called 'guard-2'"),
        (designer.first("guard"), {"team": "x", "radius": 99.0}, "radius must be from 0 to 10"),
    ):
        assert not editor.change(item, values)
        assert words in editor.message.words and ".toml" not in editor.message.words
    assert designer.described() == before and not (editor.changes or editor.can_undo or designer.builds)


def test_a_door_that_play_has_opened_is_saved_and_restarted_as_it_was_set_up(opened):
    designer = opened()
    designer.game.world.level.doors[0].open()
    designer.editor.change(designer.first("door"), None)
    designer.editor.undo()
    designer.editor.change(designer.first("door"), {"yaw": 45.0})
    designer.game.world.level.doors[0].open()
    designer.game.restart()
    (door,) = designer.game.world.level.doors
    assert (door.is_open, door.box.yaw) == (False, 45) and "open" not in designer.save()


def test_the_heist_follows_its_door_s_name_and_lets_go_of_a_deleted_one(opened):
    designer = opened()
    editor, door, heist = designer.editor, designer.first("door"), designer.first("heist")
    shard = designer.add("shard")
    editor.change(heist, {"door": "gate"})
    editor.change(door, {"name": "vault"})
    assert designer.game.vault.name == "vault" and designer.game.vault.locked
    for gone in (door, shard):
        editor.change(gone, None)
        assert editor.message is None and editor.values(heist)["door"] is None
        editor.undo()
    assert 'door = "vault"' in designer.save()


def test_edits_of_every_kind_are_recorded_and_verify(opened, tmp_path):
    designer, rng = opened(), random.Random(5)
    with record(designer.game, tmp_path / "a.g3d") as designer.recorder:
        designer.editor.change(
            designer.first("guard"), {"brain": load_scene("embassy").build_world().guards[0].brain}
        )
        for turn in range(40):
            do_something(designer.editor, rng, False)
            if turn % 7 == 0:
                designer.editor.undo()
                designer.game.restart()
            for _ in range(5):
                designer.game.step()
    with load_recording(tmp_path / "a.g3d") as recording:
        assert len(list(recording.events("edit"))) > 10 and len(list(recording.events("scene"))) > 3
        assert recording.first_difference() is None


def test_the_analysis_s_scene_runs_as_the_edited_game_does_after_a_restart(opened):
    designer, edits = opened(), []
    listener = {"edited": edits.append, "stepped": lambda *_: None, "restarted": lambda: None}
    designer.game.listeners.append(type("Listener", (), {k: staticmethod(v) for k, v in listener.items()}))
    designer.game.world.level.doors[0].open()  # a clue, which takes a number
    designer.game.step()
    designer.add("door", low=(2.0, 0.0, -3.0), high=(2.2, 2.0, 3.0), locked=True)
    designer.editor.add_guard((-6.0, 0.0, -6.0))
    designer.editor.tune({"route": (Waypoint((-6, 0, -6), wait=(0.1, 2)), Waypoint((-6, 0, 0)))})
    designer.game.restart()
    analysed = EditedScene(designer.game.scene, edits).build_game()
    for game in (designer.game, analysed):
        for _ in range(200):
            game.step()
    assert analysed.world.positions.tolist() == designer.game.world.positions.tolist()


def test_unsaved_edits_of_every_kind_come_along_when_the_file_changes(opened):
    designer = opened()
    editor, path = designer.editor, designer.document.scene.path
    designer.add("goal", position=(8.0, 0.0, 8.0))
    designer.add("lamp")
    editor.change(designer.first("door"), {"yaw": 20.0, "swing_time": 1.0})
    above = "[[level.door]]\nlow = [7, 0, 7]\nhigh = [8, 2, 7.2]\n[[level.door]]"
    path.write_text(YARD.replace("[[level.door]]", above).replace("# hinge", "\nyaw = 10"))
    assert not designer.document.poll()
    assert designer.document.conflicts == ["gate: yaw is 20.0 here, and 10.0 in the file"]
    designer.document.resolve(keep_mine=False)
    level = designer.game.world.level
    assert [(door.box.yaw, door.swing_time) for door in level.doors] == [(0, 0.6), (10, 1)]
    assert (designer.game.goal, len(level.lamps)) == ((8, 0, 8), 1)
    assert "[goal]" in designer.save()


def test_a_model_s_things_are_overruled_key_by_key_so_that_a_new_export_still_counts(tmp_path):
    designer = Designer(model := tagged_model(tmp_path))
    content, (bob, eve) = model.read_bytes(), designer.editor.items("guard")
    designer.editor.change(bob, {"sight_range": 20.0})
    designer.editor.change(eve, None)
    designer.editor.change(designer.first("goal"), {"hold": 2.0})
    tables = 'leave_out = ["Eve-guard"]\n\n[[guard]]\nname = "Bob"\nsight_range = 20\n\n[goal]\nhold = 2\n'
    assert designer.save().endswith(tables)
    assert designer.document.scene.path == model.with_suffix(".toml") and model.read_bytes() == content


def test_with_no_way_to_build_the_scene_again_only_what_the_world_holds_is_changed(opened):
    designer = opened()
    designer.document.on_reload = None
    assert not designer.editor.change(Item("goal"), KINDS["goal"].defaults | {"position": (1.0, 0.0, 1.0)})
    assert "change that in the file" in designer.editor.message.words
    assert designer.editor.change(designer.first("door"), {"locked": True})
