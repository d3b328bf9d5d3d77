"""Scene files as people write them, and what is said about the broken ones."""

import pickle
import tomllib

import numpy as np
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from guard3d.errors import Guard3DError
from guard3d.scene.loading import MAX_SCENE_BYTES, load_scene
from guard3d.scene.parsing import as_spec, parse_tables
from guard3d.scene.scene import BUNDLED, Scene
from tests.scene.support import DOOR, FLOOR, FORMAT_1

QUAD = "v 0 0 0\nv 0 0 14\nv 14 0 14\nv 14 0 0\nf 1 2 3 4\n"
GRID = '[level]\ngrid = """\n#####\n#...#\n#####\n"""\n'
GUARD = FLOOR + '[[guard]]\nname = "north"\n'
PATROL = GUARD + "route = [[1, 0, 1], [9, 0, 1]]\n"


def complaint(tmp_path, text):
    path = tmp_path / "my scene.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(Guard3DError) as raised:
        load_scene(path).build_game()
    message = str(raised.value)
    assert message.startswith(f"{path}: ") and "\n" not in message
    return message.removeprefix(f"{path}: ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "the file is empty"),
        ("format = 1", "the [level] table is missing"),
        ("[level]", "level: there is nothing to stand on"),
        ("[level\n", "not valid TOML"),
        (FLOOR + "[player]\nposition = [1, 0, 1\nhealth = 5\n", "line 6"),
        ("title = \u201cKeep\u201d\n", "retype its curly quotes"),
        ("[[guard]]\n" * 100_001, "100,001 guards are more than the limit"),
        (GUARD + "route = [[1, 0, .5]]", "write 0.5, not .5"),
        (GUARD + "route = [(1, 0, 1)]", "in square brackets"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ("format = 2\nfuture = true\n" + FLOOR, "format 2 is newer than this release reads (1): upgrade"),
        ("format = 0\n" + FLOOR, "format must be"),
        ("seed = 1.5\n" + FLOOR, "seed must be a whole number"),
        (FLOOR + "[[guards]]", "unknown key 'guards'; did you mean 'guard'?"),
        (FLOOR + "[guard]\nroute = [[1, 0, 1]]", "double brackets, [[guard]]"),
        (FLOOR + "[[player]]\nposition = [1, 0, 1]", "single brackets"),
        (FLOOR + 'color = "#ffffff"', "level.box #1: unknown key 'color'; did you mean 'colour'?"),
        (FLOOR + 'colour = "red"', 'level.box #1: colour must be written "#rrggbb"'),
        (FLOOR + "[level.bake]\ncell_size = 0", "level.bake: cell_size must be from"),
        (FLOOR + "[[level.box]]\nlow = [1, 1, 1]\nhigh = [0, 2, 2]", "level.box #2: low (1, 1, 1) is above"),
        (FLOOR + "[[level.lamp]]\nposition = [1, 2, 1]\nradius = -1", "level.lamp #1: radius must be"),
        (GRID + "scale = 2", "level: scale applies only to a model file"),
        (GRID + 'mesh = "a.obj"', "a mesh or a grid, not both"),
        (GRID.replace("...", ".P."), "level.grid: grid row 2, column 3 is 'P'"),
        ('[level]\nmesh = "gone.obj"', "gone.obj"),
        (GUARD, "guard 'north': route is missing"),
        (GUARD + "route = []", "guard 'north': route needs at least one point"),
        (GUARD + "route = [1, 0, 1]", "guard 'north': route must be a list of points"),
        (GUARD + "route = [[1, 0, 1], [2, 2]]", "guard 'north', route[1]: position must be three numbers"),
        (GUARD + "route = [[1, nan, 1]]", "guard 'north', route[0]: position must be finite"),
        (GUARD + "route = [[1, true, 1]]", "guard 'north', route[0]: position must be three numbers"),
        (GUARD + "route = [[1, 0, 1], [90, 0, 1]]", "guard 'north': route[1] (90, 0, 1) is 70."),
        (GUARD + 'route = "beat"', "guard 'north': route must be a list of points"),
        (
            PATROL + "feild_of_view = 9",
            "guard 'north': unknown key 'feild_of_view'; did you mean 'field_of_view'?",
        ),
        (PATROL + "sight_range = nan", "guard 'north': sight_range must be a finite number"),
        (PATROL + 'sight_range = "9"', "guard 'north': sight_range must be a number"),
        (PATROL + "facing = [0, 0, 0]", "guard 'north': facing must point along the ground"),
        (PATROL + 'brain = "stelth"', "guard 'north': unknown brain 'stelth'; did you mean 'stealth'?"),
        (PATROL + PATROL, "2 [[guard]] tables are named 'north'"),
        (FLOOR + "[defaults]\nfield_of_view = 400", "defaults: field_of_view must be from 0 to 360"),
        (FLOOR + "[player]\nposition = [90, 0, 1]", "player: position (90, 0, 1) is 70."),
        (
            FLOOR + "[player]\nposition = [1, 0, 1]\nroute = [[1, 50, 1]]",
            "player: route[0] (1, 50, 1) is 50.0 m from",
        ),
        (FLOOR + DOOR + '[heist]\ndoor = "door"', "heist: door would never open"),
        (FLOOR + DOOR + "[heist]\nshards = [[1, 0]]", "heist.shards[0]: must be three numbers"),
        (
            FLOOR + DOOR + '[heist]\nshards = [[1, 0, 1]]\ndoor = "dor"',
            "heist: unknown door 'dor'; did you mean 'door'?",
        ),
        (FLOOR + "[[crowd]]\ncount = 90000\n" * 2, "180,000 guards are more than the limit"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_broken_scene_gets_one_line_that_names_the_file_and_the_place(tmp_path, text, expected):
    assert expected in complaint(tmp_path, text)


def test_a_file_that_cannot_be_a_scene_is_refused_with_the_cause(tmp_path):
    (tmp_path / "wide.toml").write_text(GRID, encoding="utf-16")
    (tmp_path / "huge.toml").write_bytes(b"#" * (MAX_SCENE_BYTES + 1))
    (tmp_path / "floor.obj").write_text(QUAD)
    for name, cause in {
        "wide.toml": "UTF-8",
        "huge.toml": "limit",
        "floor.obj": "guard3d new",
        "hug.toml": "no such file; did you mean .*huge.toml",
        ".": "a folder",
    }.items():
        with pytest.raises(Guard3DError, match=cause):
            load_scene(tmp_path / name)


def test_a_misspelt_bundled_name_suggests_the_right_one():
    with pytest.raises(Guard3DError, match="did you mean 'courtyard'"):
        load_scene("courtyrd")


@pytest.mark.parametrize(
    "written",
    [
        '"new maps/tour é.obj"',
        r'"new maps\tour é.obj"',
        r'".\new maps\\tour \u00e9.obj"',
        r"'new maps\tour é.obj'",
    ],
)
def test_a_file_from_a_windows_editor_reads_like_a_clean_one(tmp_path, written):
    (tmp_path / "new maps").mkdir()
    (tmp_path / "new maps" / "tour é.obj").write_text(QUAD)
    text = f'[level]\nmesh = {written}\n[[guard]]\nname = "Zoë"\nroute = [[1, 0, 1.0]]\n'
    (tmp_path / "scène.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    scene = load_scene(tmp_path / "scène.toml")
    assert scene.spec.guard[0].name == "Zoë"
    assert scene.build_level().bounds[1].tolist() == [14, 0, 14]


def test_the_formats_own_words_may_have_capitals():
    guard = (
        Scene(PATROL + 'brain = "STEALTH"\nhearing = "Radius"\nroute_mode = "Loop"').build_world().guards[0]
    )
    assert (guard.brain.name, guard.hearing, guard.route_mode) == ("stealth", "radius", "loop")


def test_an_indented_ragged_grid_reads_like_a_clean_one():
    typed = Scene('[level]\r\ngrid = """\r\n\r\n    #####  \r\n    #\r\n    #####\r\n    """')
    clean = Scene(GRID.replace("#...#", "#...."))
    assert np.array_equal(typed.pieces()[0].mesh.vertices, clean.pieces()[0].mesh.vertices)


def test_text_and_geometry_are_a_whole_scene_without_its_files(tmp_path):
    (tmp_path / "floor.obj").write_text(QUAD)
    (tmp_path / "a.toml").write_text('[level]\nmesh = "floor.obj"\n[[guard]]\nroute = [[1, 0, 1], [9, 0, 9]]')
    scene = load_scene(tmp_path / "a.toml")
    (tmp_path / "floor.obj").unlink()
    copies = [scene, Scene(scene.text, geometry=scene.geometry), pickle.loads(pickle.dumps(scene))]
    worlds = [each.build_world() for each in copies]
    for world in worlds:
        world.advance(0.1)
    assert len({world.digest() for world in worlds}) == 1


VALUES = st.recursive(
    st.one_of(st.booleans(), st.integers(), st.floats(), st.text(max_size=5), st.dates()),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["position", "name", "x"]), inner)
    ),
    max_leaves=6,
)


def slots(node):
    """Every (container, key) in nested tables."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


@settings(max_examples=200)
@given(st.randoms(use_true_random=False), VALUES)
def test_any_value_in_any_place_is_read_or_refused_in_one_line(random, value):
    tables = tomllib.loads(FORMAT_1.read_text(encoding="utf-8"))
    container, key = random.choice(list(slots(tables)))
    container[key] = value
    try:
        as_spec(parse_tables(tomlkit.dumps(tables)))
    except Guard3DError as error:
        assert "\n" not in str(error) and "Input should" not in str(error)


@settings(max_examples=200)
@given(st.integers(0, 10_000), st.integers(0, 30), st.text(max_size=3))
def test_any_slip_of_the_keyboard_is_read_or_refused_in_one_line(place, lost, typed):
    text = (BUNDLED / "sightline.toml").read_text(encoding="utf-8")
    place %= len(text)
    try:
        Scene(text[:place] + typed + text[place + lost :]).build_level()
    except Guard3DError as error:
        assert "\n" not in str(error)
