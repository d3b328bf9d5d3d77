"""What holds for every format."""

import gc
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.levels import SHARED
from guard3d import Guard3DError, Level
from guard3d.formats import model_files, read_model
from guard3d.geometry.mesh import TriangleMesh
from tests.formats import models
from tests.formats.expected import ELL, PILLAR, assert_is_box, mesh_of, plan_areas
from tests.formats.models import glb_bytes, gltf_parts, obj_text
from tests.formats.scenes import (
    COLOUR,
    FORMS,
    Fbx,
    Part,
    collada,
    collada_faces,
    collada_geometry,
    write_scene,
)
from tests.geometry.reference import volume
from tests.support import FLOOR, needs_shared

FILES = {
    "pillar.obj": obj_text(PILLAR).encode(),
    "pillar.GLB": glb_bytes(*gltf_parts(PILLAR)),
    "binary.stl": models.binary_stl(PILLAR),
    "text.stl": models.text_stl(PILLAR),
    "text.ply": models.ply(PILLAR),
    "binary.ply": models.ply(PILLAR, is_binary=True),
    "pillar.dae": models.z_up_centimetre_collada(PILLAR),
    "binary.fbx": FORMS["binary.fbx"]([Part("pillar", PILLAR)], None),
    "text.fbx": FORMS["text.fbx"]([Part("pillar", PILLAR)], None),
}
TREES = [form for form in FORMS if form != "text.obj"]
ACROSS_THE_PILLAR = (0, 1.6, 2), (8, 1.6, 2)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_solid(load, name):
    assert_is_box(load(name, FILES[name]))


@pytest.mark.parametrize("name", FILES)
def test_scale_and_up_turn_a_model_without_mirroring_it(load, name):
    assert_is_box(load(name, FILES[name], scale=2, up="z"), (6, 2, -6), (8, 5, 0))


@pytest.mark.parametrize("form", TREES)
def test_nodes_keep_their_names_parents_and_places_even_when_empty(tmp_path, form):
    stops = [Part("étape 1", at=(1, 0, 0)), Part("étape 2", PILLAR, at=(0, 0, 5))]
    wing, first, second = read_model(
        write_scene(tmp_path, form, [Part("wing", None, (10, 0, 0), stops)]), 2
    ).nodes
    assert [node.name for node in wing.walk()] == ["wing", "étape 1", "étape 2"]
    assert (wing.parent, first.parent, wing.children) == (None, wing, [first, second])
    assert (first.position, first.facing, first.surfaces) == ((22, 0, 0), (0, 0, 1), [])
    assert_is_box(second.surfaces[0].mesh, (26, 0, 12), (28, 6, 15))


@pytest.mark.parametrize("form", ["binary.glb", "binary.fbx", "text.fbx"])
def test_custom_properties_keep_their_types(tmp_path, form):
    given = {"brain": "stealth", "sight_range": 12.5, "count": 3, "locked": True, "facing": [1.0, 0.0, 0.0]}
    (node,) = read_model(write_scene(tmp_path, form, [Part("a", PILLAR, properties=given)])).nodes
    assert repr(node.properties) == repr(given)


@pytest.mark.parametrize("form", TREES)
def test_a_hidden_node_and_all_below_it_are_left_out(tmp_path, form):
    hidden = Part("old wall", PILLAR, children=[Part("trim", PILLAR)], is_hidden=True)
    path = write_scene(tmp_path, form, [Part("floor", FLOOR.mesh()), hidden])
    assert [node.name for node in read_model(path).nodes] == ["floor"]
    assert Level.load(path).line_of_sight(*ACROSS_THE_PILLAR)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("opacity", "is_glass"), [(0.1, True), (0.5, True), (0.7, False), (1, False)])
def test_a_pane_that_is_mostly_clear_is_glass(tmp_path, form, opacity, is_glass):
    parts = [Part("floor", FLOOR.mesh()), Part("pane", PILLAR, opacity=opacity)]
    level = Level.load(write_scene(tmp_path, form, parts))
    assert level.line_of_sight(*ACROSS_THE_PILLAR) == is_glass
    assert len(level.glass.triangles) == 12 * is_glass


@pytest.mark.parametrize("form", ["binary.fbx", "text.dae", "text.obj"])
def test_no_opacity_at_all_is_an_exporter_that_has_it_backward(tmp_path, form):
    assert read_model(write_scene(tmp_path, form, [Part("a", PILLAR, opacity=0)])).surfaces[0].kind == "solid"


@pytest.mark.parametrize("form", FORMS)
def test_a_surface_carries_what_drawing_needs_unless_that_is_not_wanted(tmp_path, form):
    (image := tmp_path / "red brick.png").write_bytes(b"damaged, and never decoded")
    path = write_scene(tmp_path, form, [Part("plain", PILLAR), Part("brick", PILLAR, texture=image.name)])
    plain, brick = read_model(path).surfaces
    assert (plain.material.colour, plain.material.texture) == (COLOUR, None)
    assert brick.material.texture == image.resolve()
    np.testing.assert_allclose(brick.uvs, brick.mesh.vertices[brick.mesh.triangles][..., :2])
    _, bare = read_model(path, for_drawing=False).surfaces
    assert (bare.uvs, bare.material.texture) == (None, None)
    image.unlink()
    assert read_model(path).surfaces[1].material.texture is None


def one_face(suffix, corners):
    rows, numbers = [" ".join(map(str, corner)) for corner in corners.tolist()], range(len(corners))
    listed = " ".join(map(str, numbers))
    if suffix == "obj":
        return "".join(f"v {row}\n" for row in rows) + f"f {' '.join(str(each + 1) for each in numbers)}\n"
    if suffix == "ply":
        header = models.ply(TriangleMesh(corners, np.zeros((1, 3), int))).decode().partition("end_header")[0]
        return f"{header}end_header\n" + "\n".join([*rows, f"{len(corners)} {listed}\n"])
    if suffix == "dae":
        faces = collada_faces("g", f"<vcount>{len(corners)}</vcount><p>{listed}</p>", "polylist")
        return collada(
            '<node><instance_geometry url="#g"/></node>', geometries=collada_geometry("g", corners, faces)
        )
    file = Fbx()
    file.geometry(file.add("Model", "Mesh", 0), TriangleMesh(corners, [numbers]))
    return file.binary()


@pytest.mark.parametrize("suffix", ["obj", "ply", "dae", "fbx"])
@pytest.mark.parametrize(
    ("corners", "area"),
    [
        (ELL, 3),
        (np.insert(ELL, [1, 3], [(1, 0, 0), (0, 0, 2)], axis=0), 3),
        (np.array([(0.0, 0, 0), (1, 0, 3), (2, 0, 0), (1, 0, 1)]), 2),
    ],
    ids=["an L", "with idle corners", "an arrowhead"],
)
def test_a_concave_face_is_not_filled_in_whichever_corner_comes_first(load, suffix, corners, area):
    for first in range(len(corners)):
        rolled = np.roll(corners, first, axis=0)
        assert plan_areas(load(f"a.{suffix}", one_face(suffix, rolled))) == (area, 0)
        assert plan_areas(load(f"a.{suffix}", one_face(suffix, rolled[::-1]))) == (0, area)


def test_a_concave_face_too_large_to_clip_quickly_is_refused(load):
    with pytest.raises(Guard3DError, match="10,000 corners; split it"):
        load("a.obj", one_face("obj", np.random.default_rng(0).random((10_001, 3))))


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"pillar.obj"}))
def test_a_file_that_is_cut_short_anywhere_is_refused_or_still_whole(load, name):
    whole = []
    for size in range(1, len(FILES[name]), 7):
        try:
            assert_is_box(load(name, FILES[name][:size]))
            whole.append(size)
        except Guard3DError:
            pass
    assert min(whole, default=np.inf) > len(FILES[name]) - 20  # in what follows the last number


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_damage_anywhere_gives_a_sound_model_or_one_line(tmp_path_factory, name, seed):
    rng, data = np.random.default_rng(seed), bytearray(FILES[name])
    for at in rng.integers(len(data), size=rng.integers(1, 4)):
        data[at] = rng.choice([*b"0123456789-.e \n\xff", rng.integers(256)])
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(data)
    try:
        vertices, triangles = mesh_of(read_model(path))
    except Guard3DError as error:
        assert name in str(error) and "\n" not in str(error)
    else:
        assert np.isfinite(vertices).all() and 0 <= triangles.min() <= triangles.max() < len(vertices)
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", "", "empty"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.fbx", "hello", "damaged or of another format"),
        ("a.stl", "hello", "not STL"),
        ("a.ply", "hello", "not PLY"),
        ("a.dae", "<svg/>", "not Collada"),
        ("a.blend", "BLENDER", r"cannot read \.blend files; export as"),
    ],
)
def test_a_file_of_another_kind_is_refused_by_name(load, name, content, message):
    with pytest.raises(Guard3DError, match=f"château fort {name}: .*{message}"):
        load(name, content)


def test_running_out_of_memory_is_a_refusal(load, monkeypatch):
    monkeypatch.setattr(model_files, "place", lambda *_: bytes(1 << 60))
    with pytest.raises(Guard3DError, match="too little memory"):
        load("a.obj", FILES["pillar.obj"])


def test_a_frozen_game_with_no_console_reads_every_format_in_its_own_process(load, monkeypatch):
    for name, value in {"frozen": True, "executable": "the game", "stdout": None, "stderr": None}.items():
        monkeypatch.setattr(sys, name, value, raising=False)
    monkeypatch.setattr(subprocess, "Popen", None)
    for name, content in FILES.items():
        assert_is_box(load(name, content))


def test_bad_paths_and_options_are_refused(load, tmp_path):
    for path, message in ((tmp_path / "no.obj", "no such file"), (tmp_path, "folder"), (3, "path must be")):
        with pytest.raises(Guard3DError, match=message):
            read_model(path)
    for options in ({"scale": 0}, {"scale": -1}, {"scale": "2"}, {"up": "x"}, {"for_drawing": "no"}):
        with pytest.raises(Guard3DError, match=next(iter(options))):
            load("a.obj", FILES["pillar.obj"], **options)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "high"),
    [
        ("levels/nav_test.obj", 1612, None),
        ("levels/house.obj", 4494, None),
        ("levels/tower-big.glb", 12826, None),
        ("levels/dive_level.glb", 2245, None),
        ("more/cafe.dae", 23834, (5.09, 2.87, 12.2)),
        ("gltf/OrientationTest.glb", 524, (5.33, 5.33, 5.33)),
        ("gltf/NegativeScaleTest.glb", 7724, (5.16, 4.45, 0.5)),
        ("gltf/SimpleSparseAccessor.gltf", 12, (6, 4, 0)),
        ("gltf/Mesh_PrimitiveMode_11.gltf", 2, None),
        ("gltf/Mesh_PrimitiveMode_12.gltf", 2, None),
        ("gltf/InstanceTest.glb", 200_000, None),
    ],
)
def test_outside_samples_give_their_known_triangles(name, count, high):
    level = Level.load(SHARED / "data" / name, 2, check_floor=False)
    assert len(level.triangles) + len(level.glass.triangles) == count
    assert high is None or level.bounds[1] / 2 == pytest.approx(high, abs=0.01)


@needs_shared
def test_the_mirrored_balls_of_the_outside_sample_face_outward():
    surfaces = read_model(SHARED / "data/gltf/NegativeScaleTest.glb").surfaces
    balls = [surface.mesh for surface in surfaces if len(surface.mesh.triangles) > 1000]
    assert len(balls) == 6 and min(map(volume, balls)) > 0


@needs_shared
@pytest.mark.parametrize(("name", "cause"), [("Box_Draco", "Draco"), ("tower-big_meshopt", "meshopt")])
def test_compressed_outside_samples_are_refused_with_how_to_export(name, cause):
    with pytest.raises(Guard3DError, match=f"glb: {cause}.*export without"):
        read_model(SHARED / f"data/gltf/{name}.glb")
