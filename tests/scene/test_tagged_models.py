"""A model that carries its own scene, and a scene file that is laid over one."""

import json
import os

import numpy as np
import pytest

from guard3d import Box, Guard3DError, Level, Scene, check, load_recording, load_scene, record
from guard3d.scene.starter import level_starter
from tests.formats.models import gltf_parts, obj_text
from tests.formats.scenes import FORMS, Gltf, Part, write_scene
from tests.scene.support import run
from tests.support import FLOOR, box

GROUND = Part("floor", FLOOR.mesh())
FIGURE = box((-0.3, 0.3), (0, 1.8), (-0.3, 0.3)).mesh()
WALLS = [Part("wall", box((0, 0.2), (0, 3), z).mesh()) for z in ((-20, -1), (1, 20))]
DOOR = box((0, 0.2), (0, 3), (-1, 1))


def bob(*children, **properties):
    return Part("Bob-Guard", at=(5, 0, 5), children=list(children), properties=properties)


def bank():
    route = [Part("wp10", at=(0, 0, 9)), Part("wp2", at=(9, 0, 0)), Part("WP1")]
    return [
        *WALLS,
        bob(*route, sight_range=4),
        Part("Eve-guard.001", FIGURE, at=(15, 0, -15)),
        Part("vault-door", DOOR.mesh()),
        Part("start-player", at=(-10, 0, 0)),
        Part("exit-goal", at=(10, 0, -5)),
    ]


@pytest.fixture
def load(tmp_path):
    """Open a model of these parts on a floor: by itself, or under a scene file with this text."""

    def call(*parts, text=None, form="binary.glb"):
        path = write_scene(tmp_path, form, [GROUND, *parts])
        return (
            load_scene(path)
            if text is None
            else Scene(f'[level]\nmesh = "{path.name}"\n{text}', tmp_path / "a.toml")
        )

    return call


def places(guard):
    return [stop.position for stop in guard.route]


@pytest.mark.parametrize("form", [form for form in FORMS if "obj" not in form])  # which has no empties
def test_a_tagged_model_is_a_whole_scene(load, form):
    scene = load(*bank(), form=form)
    game = scene.build_game()
    patrol, post = game.world.guards
    assert (patrol.name, places(patrol)) == ("Bob", [(5, 0, 5), (14, 0, 5), (5, 0, 14)])
    assert (post.name, places(post), post.post_facing) == ("Eve.001", [(15, 0, -15)], (0, 0, 1))
    assert (tuple(game.player.position), game.goal) == ((-10, 0, 0), (10, 0, -5)) and check(scene) == []
    (door,), level = game.world.level.doors, game.world.level
    assert (door.name, door.box) == ("vault", DOOR) and not level.line_of_sight((-2, 1, 0), (2, 1, 0))
    door.open()
    assert level.line_of_sight((-2, 1, 0), (2, 1, 0))


def test_every_table_has_a_role(load):
    scene = load(
        Part("a-crowd", properties={"count": 3}),
        Part("eye-camera", FIGURE, at=(1, 3, 1), properties={"pan": 40}),
        Part("a-shard", at=(2, 0, 2), properties={"pickup_radius": 2}),
        Part("b-shard", at=(3, 0, 3)),
        Part("case-crate", FIGURE, at=(4, 0, 4), opacity=0.1),
        Part("wing-zone", at=(-9, 1, -9), properties={"allowed": "guards, staff"}),
        Part("mud-area", box((6, 9), (0, 0), (6, 9)).mesh(), properties={"cost": 5}),
        Part("gap-link", at=(9, 0, 0), children=[Part("end", at=(3, 0, 0))], properties={"kind": "Jump"}),
        Part("desk-lamp", FIGURE, at=(0, 1, 9)),
        Part("blood-clue.002", at=(0, 0, 5)),
        Part("tall-locker", FIGURE, at=(0, 0, -5)),
        Part("coat-disguise", at=(0, 0, -7), properties={"team": "staff"}),
        Part("red-alarm", at=(0, 0, -9)),
    )
    game = scene.build_game()
    world, level = game.world, game.world.level
    assert len(world.guards) == 3 and (world.cameras[0].name, world.cameras[0].pan) == ("eye", 40)
    assert game.shards.tolist() == [[2, 0, 2], [3, 0, 3]] and game.rules.pickup_radius == 2
    assert (level.obstacles[0].name, level.obstacles[0].material) == ("case", "glass")
    assert (level.zones[0].box, level.zones[0].allowed) == (
        Box((-10, 0, -10), (-8, 2, -8)),
        ("guards", "staff"),
    )
    assert level.areas[0].cost == 5 and level.areas[0].box.size[1] > 2
    assert (level.links[0].start, level.links[0].end, level.links[0].kind) == ((9, 0, 0), (12, 0, 0), "jump")
    assert level.light_at((2, 1, 9)) > 0.5 and world.clues[0].name == "blood"
    assert game.props == (((0, 0, -5),), (((0, 0, -7), "staff"),), ((0, 0, -9),))
    assert not level.line_of_sight((-2, 1, -5), (2, 1, -5))


@pytest.mark.parametrize("yaw", [0, 20, -44, 70, 135])
def test_a_door_is_boxed_round_its_mesh_and_its_pane_however_that_was_turned(load, yaw):
    lower, upper = (Box((4, low, -1), (4.1, high, 1), yaw).mesh() for low, high in ((0, 1), (1, 2)))
    level = load(Part("a-door", lower, children=[Part("pane-glass", upper)])).build_level()
    assert sorted(level.doors[0].box.size) == pytest.approx([0.1, 2, 2], abs=1e-3)
    assert max(map(level.doors[0].box.distance_to, upper.vertices)) < 1e-3 and not len(level.glass.triangles)


@pytest.mark.parametrize(
    ("children", "route"),
    [
        ([Part("hat", FIGURE, at=(0, 1.8, 0))], [(5, 0, 5)]),
        ([Part("rig", children=[Part("hand", at=(0.8, 1.4, 0))]), Part("a", at=(3, 0, 0))], [(8, 0, 5)]),
        ([Part("body", FIGURE), Part("b", at=(3, 0, 0)), Part("a")], [(5, 0, 5), (8, 0, 5)]),
        ([Part("1", FIGURE), Part("2", FIGURE, at=(3, 0, 0))], [(5, 0, 5), (8, 0, 5)]),
        ([Part("route", children=[Part("2", at=(3, 0, 0)), Part("1")])], [(5, 0, 5), (8, 0, 5)]),
    ],
    ids=["a hat", "a skeleton", "a body", "meshes", "a group"],
)
def test_a_guards_own_model_is_not_taken_for_waypoints(load, children, route):
    assert places(load(bob(*children)).spec.guard[0]) == route


@pytest.mark.parametrize("form", ["binary.glb", "binary.fbx"])
def test_properties_are_read_as_modelling_tools_store_them(load, form):
    typed = {"Sight Range": "15", "walk_speed": float(np.float32(0.3)), "brain": "Stealth", "team": "12"}
    foreign = {"MaxHandle": 3, "_hidden": 1, "run_speed": ""}
    stop = Part("wp", properties={"wait": "[2, 5]"})
    door = Part("a-door", DOOR.mesh(), properties={"locked": 1, "open": "False"})
    spec = load(bob(stop, **typed, **foreign), door, form=form).spec
    guard = spec.guard[0]
    assert (guard.sight_range, guard.walk_speed, guard.team, guard.route[0].wait) == (15, 0.3, "12", (2, 5))
    assert (spec.level.door[0].locked, spec.level.door[0].open) == (True, False)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            [bob(sight_rnage=3)],
            "node 'Bob-Guard': unknown property 'sight_rnage'; did you mean 'sight_range'",
        ),
        ([bob(SightRange=3)], "did you mean 'sight_range'"),
        ([bob(loot=3)], "unknown property 'loot'.*give its name a capital letter"),
        ([bob(sight_range="far")], "node 'Bob-Guard': sight_range must be a number"),
        ([bob(Part("wp1", properties={"wiat": 3}))], "node 'Bob-Guard': node 'wp1': .*did you mean 'wait'"),
        ([Part("a-area")], "node 'a-area': cost is missing"),
        ([Part("a-link")], "node 'a-link': a link needs a child"),
        ([Part("a-player"), Part("b-player")], "'a-player' and 'b-player' are both the player"),
        ([Part("street-lamp", FIGURE, properties={"radius": -1})], "node 'street-lamp': radius"),
        ([], "no node is named like Bob-guard.*guard3d new"),
    ],
)
def test_a_mistake_in_a_model_names_its_node(load, parts, message):
    with pytest.raises(Guard3DError, match=f"level binary.glb: .*{message}"):
        load(*parts)


def test_nodes_may_share_a_name(load):
    scene = load(bob(), bob(), bob(), text='leave_out = ["Bob-Guard 2"]')
    assert [guard.name for guard in scene.spec.guard] == ["Bob", "Bob 3"]


def lit_model(folder, *nodes, kind="point", **properties):
    file = Gltf()
    file.root(name="floor", mesh=file.mesh(FLOOR.mesh()))
    bulb = {"extensions": {"KHR_lights_punctual": {"light": 0.0}}}
    file.root(
        name="Light", translation=[1, 3, 1], children=[file.add("nodes", name="Light_Orientation", **bulb)]
    )
    for name in nodes:
        file.root(name=name)
    file.document["scenes"][0]["extras"] = properties
    lights = {"KHR_lights_punctual": {"lights": [{"type": kind, "intensity": 543, "range": 6}]}}
    (folder / "lit.glb").write_bytes(file.glb(extensions=lights))
    return folder / "lit.glb"


def test_lights_are_lamps_and_a_models_own_properties_are_the_scenes(tmp_path):
    properties = {"title": "Lit", "ambient_light": 0.3, "agent_radius": 0.4, "defaults": {"run_speed": 6}}
    scene = load_scene(lit_model(tmp_path, "a-guard", **properties, friends="guards, staff", some_addon=1))
    world = scene.build_world()
    assert [(lamp.name, lamp.position, lamp.radius) for lamp in world.level.lamps] == [
        ("Light", (1, 3, 1), 6)
    ]
    assert (scene.title, world.level.ambient_light, world.level.settings.agent_radius) == ("Lit", 0.3, 0.4)
    assert world.guards[0].run_speed == 6 and not world.is_hostile("guards", "staff")
    with pytest.raises(Guard3DError, match=r"own properties: .* did you mean 'ambient_light'"):
        load_scene(lit_model(tmp_path, "a-guard", ambient_lihgt=1))


def test_a_damaged_light_is_refused_only_where_it_would_be_a_lamp(tmp_path):
    path = lit_model(tmp_path, "a-guard", kind="Point.")
    assert len(Level.load(path).triangles) == 12
    with pytest.raises(Guard3DError, match="the light 'Light' is damaged"):
        load_scene(path)


def test_a_model_that_was_not_made_for_guards_stays_scenery(load, tmp_path):
    lit_model(tmp_path)
    for text, lamps in ("", 0), ("tags = true", 1):
        assert len(Scene(f'[level]\nmesh = "lit.glb"\n{text}', tmp_path / "a.toml").spec.level.lamp) == lamps
    for scene in load(Part("dining-area", DOOR.mesh()), text=""), load(*bank(), text="tags = false"):
        assert not scene.origins and not scene.build_level().line_of_sight((-2, 1, 0), (2, 1, 0))


def test_a_scene_file_adds_to_overrules_and_drops_a_models_things(load):
    text = """leave_out = ["vault-door", "exit-goal"]
        [[guard]]
        route = [[1, 0, 9]]
        [[guard]]
        name = "Eve.001"
        run_speed = 6
        [defaults]
        sight_range = 9
        [player]
        health = 50"""
    scene = load(*bank(), text=text)
    game = scene.build_game()
    tuned = [(guard.name, guard.sight_range, guard.run_speed) for guard in game.world.guards]
    assert tuned == [("guard-1", 9, 4), ("Eve.001", 9, 6), ("Bob", 4, 4)]
    assert scene.origins["guard"] == [(None, True), ("Eve-guard.001", True), ("Bob-Guard", False)]
    assert (game.health, game.player.position[0], game.goal) == (50, -10, None)
    assert game.world.level.line_of_sight((-2, 1, 0), (2, 1, 0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('leave_out = ["Bob-gaurd"]', "leave_out: unknown node 'Bob-gaurd'; did you mean 'Bob-Guard'"),
        ('[[guard]]\nname = "Bobb"\nrun_speed = 1', "guard: unknown name 'Bobb'; did you mean 'Bob'"),
        ('[[guard]]\nname = "Bob"\n[[guard]]\nname = "Bob"', "2 .* are named 'Bob'"),
        ('[guard]\nname = "Bob"', "double brackets"),
    ],
)
def test_a_mistake_in_the_file_over_a_model_is_refused(load, text, message):
    with pytest.raises(Guard3DError, match=message):
        load(*bank(), text=text)


def test_a_recording_of_a_tagged_model_needs_no_model(load, tmp_path):
    scene = load(*bank())
    with record(game := scene.build_game(), tmp_path / "a.g3d"):
        run(game, 1)
    scene.path.unlink()
    recording = load_recording(tmp_path / "a.g3d")
    assert recording.scene().spec == scene.spec and recording.first_difference() is None


def test_new_adds_only_what_a_tagged_model_lacks(load, tmp_path):
    for parts, added in (bank(), []), (bank()[:-2], ["[player]", "[goal]"]), (bank()[-2:], ["[[guard]]"]):
        text = level_starter(tmp_path / "a.toml", load(*parts).path)
        assert [line for line in text.splitlines() if line[:1] == "["] == ["[level]", "[defaults]", *added]
        assert check(Scene(text, tmp_path / "a.toml")) == []


def test_the_files_that_a_level_names_are_watched_even_while_missing(tmp_path):
    document, buffer = gltf_parts(FLOOR.mesh())
    document["buffers"][0]["uri"] = "a.bin"
    (tmp_path / "a.bin").write_bytes(buffer)
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    (tmp_path / "b.obj").write_text("mtllib b.mtl\nusemtl pane\n" + obj_text(FIGURE))
    (tmp_path / "c.tmx").write_text(
        '<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">'
        '<tileset firstgid="1" source="c.tsx"/>'
        '<layer name="walls" width="2" height="1"><data encoding="csv">0,1</data></layer></map>'
    )
    text = '[level]\nmesh = "c.tmx"\n[[level.model]]\nmesh = "a.gltf"\n[[level.model]]\nmesh = "b.obj"'
    watched = {os.path.basename(path) for path in Scene(text, tmp_path / "a.toml").watched_files}
    assert watched == {"a.gltf", "a.bin", "b.obj", "b.mtl", "c.tmx", "c.tsx"}
