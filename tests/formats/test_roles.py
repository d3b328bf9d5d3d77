import pytest

from guard3d import Level, Scene, load_recording, record
from guard3d.formats import read_model
from guard3d.formats.roles import MARKERS, split_role
from tests.formats.expected import PILLAR
from tests.formats.scenes import FORMS, Part, write_scene
from tests.support import FLOOR

GROUND = Part("floor", FLOOR.mesh())


def blocks(level):
    """Whether the pillar blocks sight, and whether it blocks walking."""
    return not level.line_of_sight((0, 1.6, 2), (8, 1.6, 2)), level.navmesh.find_path(
        (0, 0, 2), (8, 0, 2)
    ).length > 8.05


@pytest.mark.parametrize(
    ("name", "label", "role"),
    [
        ("Bob-guard", "Bob", "guard"),
        ("Bob-GUARD.001", "Bob.001", "guard"),
        ("old-NoImp.002 ", "old.002", "ignore"),
        ("front-glass-door", "front-glass", "door"),
        ("-player", "", "player"),
        *((name, name, None) for name in ("guard", "lifeguard", "my-guards", "a-door-frame", "a-door2")),
    ],
)
def test_a_role_is_the_last_suffix_before_blenders_number(name, label, role):
    assert split_role(name) == (label, role)


@pytest.mark.parametrize(
    ("role", "blocked"),
    [
        *((role, (False, False)) for role in (*MARKERS, "ignore", "noimp")),
        *((role, (True, True)) for role in ("door", "crate", "colonly", "tower")),
        ("glass", (False, True)),
        ("foliage", (True, False)),
    ],
)
def test_a_role_decides_what_a_node_blocks(tmp_path, role, blocked):
    path = write_scene(tmp_path, "binary.glb", [GROUND, Part(f"thing-{role}.001", PILLAR)])
    assert blocks(Level.load(path)) == blocked


@pytest.mark.parametrize("form", FORMS)
def test_children_take_their_parents_role_unless_they_have_their_own(tmp_path, form):
    parts = [
        Part("garden-foliage", children=[Part("bush", PILLAR), Part("frame-glass", PILLAR)]),
        Part("notes-ignore", children=[Part("kept-crate", PILLAR)]),
        Part("Bob-guard", children=[Part("stop 1", PILLAR)]),
        Part("lobby-zone", children=[Part("wall", PILLAR)]),
    ]
    nodes = read_model(write_scene(tmp_path, form, parts)).nodes
    assert [
        (node.name, node.role, node.is_tagged, *(each.kind for each in node.surfaces)) for node in nodes
    ] == [
        ("garden-foliage", "foliage", True),
        ("bush", "foliage", False, "foliage"),
        ("frame-glass", "glass", True, "glass"),
        ("Bob-guard", "guard", True),
        ("stop 1", "guard", False, "marker"),
        ("lobby-zone", "zone", True),
        ("wall", None, False, "solid"),
    ]


def test_a_zones_mesh_may_be_on_a_nameless_child_as_gltfpack_puts_it(tmp_path):
    path = write_scene(tmp_path, "binary.glb", [Part("lobby-zone", children=[Part("", PILLAR)])])
    assert read_model(path).surfaces[0].kind == "marker"


@pytest.mark.parametrize(
    ("name", "kind"), [("a-colonly", "solid"), ("a-foliage", "foliage"), ("a-door", "glass")]
)
def test_a_role_that_names_a_material_outranks_a_clear_one(tmp_path, name, kind):
    assert (
        read_model(write_scene(tmp_path, "binary.glb", [Part(name, PILLAR, opacity=0.2)])).surfaces[0].kind
        == kind
    )


@pytest.mark.parametrize(("role", "blocked"), [("glass", (False, True)), ("foliage", (True, False))])
def test_a_scene_and_its_recording_keep_a_models_glass_and_foliage(tmp_path, role, blocked):
    model = write_scene(tmp_path, "binary.glb", [GROUND, Part(f"thing-{role}", PILLAR)])
    game = Scene(
        f'[level]\nmesh = "{model.name}"\n[player]\nposition = [0, 0, 0]', tmp_path / "a.toml"
    ).build_game()
    with record(game, tmp_path / "a.g3d"):
        game.step()
    model.unlink()
    assert (
        blocks(game.world.level)
        == blocks(load_recording(tmp_path / "a.g3d").scene().build_level())
        == blocked
    )


def test_a_scenes_material_is_for_the_whole_of_a_model(tmp_path):
    model = write_scene(tmp_path, "binary.glb", [Part("thing-glass", PILLAR)])
    scene = Scene(f'[[level.model]]\nmesh = "{model.name}"\nmaterial = "foliage"', tmp_path / "a.toml")
    assert [piece.material for piece in scene.pieces()] == ["foliage"]
