import base64
import json
import sys

import numpy as np
import pytest

from benchmarks.levels import SHARED
from guard3d.errors import Guard3DError
from guard3d.formats import model_files, obj
from guard3d.formats.model_files import read_model
from guard3d.geometry.mesh import TriangleMesh
from tests.formats import models
from tests.formats.models import glb_bytes, gltf_parts, obj_text
from tests.geometry.reference import volume
from tests.support import box, needs_shared

PILLAR = box((3, 4), (0, 3), (1, 2.5)).mesh()
OBJ = obj_text(PILLAR)
FILES = {
    "pillar.obj": OBJ.encode(),
    "pillar.GLB": glb_bytes(*gltf_parts(PILLAR)),
    "binary.stl": models.binary_stl(PILLAR),
    "text.stl": models.text_stl(PILLAR),
    "text.ply": models.ply(PILLAR),
    "binary.ply": models.ply(PILLAR, is_binary=True),
    "pillar.dae": models.z_up_centimetre_collada(PILLAR),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        path = tmp_path / f"château fort {name}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model(path, **options)

    return write_and_read


def assert_is_box(mesh, low=(3, 0, 1), high=(4, 3, 2.5)):
    np.testing.assert_allclose([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)], [low, high], 0, 1e-5)
    assert len(mesh.triangles) == 12
    assert volume(mesh) == pytest.approx(np.subtract(high, low).prod(), rel=1e-4)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_solid(read, name):
    assert_is_box(read(name, FILES[name]))


def test_scale_and_up_turn_a_model_without_mirroring_it(read):
    assert_is_box(read("a.obj", OBJ, scale=2, up="z"), (6, 2, -6), (8, 5, 0))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + OBJ,
        OBJ.replace("\n", "\r\n"),
        OBJ.replace("\n", "\r"),
        OBJ.replace(" ", "\t ").replace("\n", " \n\n  ").rstrip(),
        "mtllib missing é.mtl\nusemtl stone\n# from C:\\levels\\\n" + OBJ.replace("\n", " # note\n"),
        OBJ + "l 1 2\np 3\ng empty\n",
        OBJ.replace("f 1 ", "f 1 \\\n "),
        OBJ.replace("f 1 ", "f -8/9/9 "),
        b"# caf\xe9\n" + OBJ.encode(),
    ],
    ids=["bom", "crlf", "cr", "spacing", "materials", "loose edges", "continued", "relative", "latin-1"],
)
def test_an_obj_file_reads_the_same_however_it_was_saved(read, text):
    assert_is_box(read("a.obj", text))


def test_a_concave_face_is_not_filled_in(read):
    corners = [(2, 0), (0, 0), (0, 2), (1, 2), (1, 1), (2, 1)]
    mesh = read("a.obj", "".join(f"v {x} 0 {z}\n" for x, z in corners) + "f 1 2 3 4 5 6\n")
    a, b, c = mesh.vertices[mesh.triangles.T]
    assert np.abs(np.cross(b - a, c - a)[:, 1]).sum() / 2 == pytest.approx(3)


def test_millimetres_survive_100_km_from_the_origin(read):
    shift = np.array([100_000.001, 0, -100_000.002])
    mesh = read("a.obj", obj_text(TriangleMesh(PILLAR.vertices + shift, PILLAR.triangles)))
    assert_is_box(TriangleMesh(mesh.vertices - shift, mesh.triangles))
    nodes = [{"translation": [100_000, 0, 0], "children": [1]}, {"translation": [0.001, 0, 0], "mesh": 0}]
    assert_is_box(
        read("a.glb", glb_bytes(*gltf_parts(PILLAR, nodes))), (100_003.001, 0, 1), (100_004.001, 3, 2.5)
    )


@pytest.mark.parametrize("shift", [0, 100_000])
def test_an_obj_file_of_many_blocks_reads_as_one(read, monkeypatch, shift):
    monkeypatch.setattr(obj, "_BLOCK", 20)
    mesh = read("a.obj", obj_text(TriangleMesh(PILLAR.vertices + shift, PILLAR.triangles)))
    assert_is_box(TriangleMesh(mesh.vertices - shift, mesh.triangles))


def test_running_out_of_memory_is_a_refusal(read, monkeypatch):
    monkeypatch.setattr(model_files, "_flatten", lambda *_: bytes(1 << 60))
    with pytest.raises(Guard3DError, match="too little memory"):
        read("a.obj", OBJ)


def test_nested_nodes_move_turn_and_mirror_a_mesh_which_still_faces_outward(read):
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]
    nodes = [
        {"translation": [10, 0, 0], "rotation": quarter_turn, "children": [1]},
        {"scale": [1, 2, -1], "mesh": 0.0},
        {"mesh": 0, "name": "in no scene"},
    ]
    assert_is_box(read("a.glb", glb_bytes(*gltf_parts(PILLAR, nodes))), (7.5, 0, -4), (9, 6, -3))


def test_a_gltf_file_needs_its_buffer_but_not_its_materials_textures_or_lines(read, tmp_path):
    document, buffer = gltf_parts(PILLAR, [{"mesh": 1, "children": [1]}, {"mesh": 0}])
    document["meshes"].append({"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]})
    document["meshes"][0]["primitives"][0]["material"] = 3
    document |= {"images": [{"uri": "missing.ktx2"}], "extensionsRequired": ["KHR_texture_basisu"]}
    document["buffers"][0]["uri"] = "donn%C3%A9es%201.bin"
    with pytest.raises(Guard3DError, match=r"'données 1\.bin' is missing"):
        read("a.gltf", json.dumps(document))
    (tmp_path / "données 1.bin").write_bytes(buffer)
    assert_is_box(read("a.gltf", "\ufeff" + json.dumps(document)))
    document["buffers"][0]["uri"] = (
        "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    )
    assert_is_box(read("a.gltf", json.dumps(document)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "Draco.*export without"),
        ({"extensionsRequired": ["KHR_mesh_quantization", "EXT_meshopt_compression"]}, "meshopt"),
        ({"extensionsRequired": ["ACME_warp"]}, "ACME_warp"),
        ({"nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {}}}]}, "EXT_mesh_gpu_instancing"),
        ({"nodes": [{"mesh": 0, "weights": [0.5]}]}, "morph targets"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "node 0"),
        ({"nodes": [{"mesh": 0, "translation": [1, 2]}]}, "translation"),
        ({"nodes": [{"mesh": 0, "scale": ["2", 1, 1]}]}, "scale"),
        ({"nodes": [{"mesh": 0, "scale": [np.nan, 1, 1]}]}, "scale"),
        ({"nodes": [{"mesh": 7}]}, "not a valid"),
        ({"nodes": [{}]}, "no triangles"),
        ({"asset": {"version": "1.0"}}, "export as glTF 2.0"),
    ],
)
def test_gltf_that_would_be_misread_is_refused_with_the_cause(read, changes, message):
    document, buffer = gltf_parts(PILLAR)
    with pytest.raises(Guard3DError, match=message):
        read("a.glb", glb_bytes(document | changes, buffer))


def test_too_many_triangles_are_refused_from_the_header_alone(read):
    document, buffer = gltf_parts(PILLAR)
    document["accessors"][1]["count"] = 3 * 10**9
    with pytest.raises(Guard3DError, match="1,000,000,000 triangles is over the limit"):
        read("a.glb", glb_bytes(document, buffer))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", OBJ.replace("2.5", "2,5"), "line 2 is 'v 3.0 0.0 2,5'"),
        ("a.obj", OBJ.replace("2.5", "nan"), "line 2"),
        ("a.obj", "v 1 2\n" + OBJ, "line 1"),
        ("a.obj", f"v {'1' * 100_000}x", "line 1"),
        ("a.obj", OBJ + "f" + " 1" * 5_000_000, "5,000,010 triangles is over the limit"),
        ("a.obj", OBJ + "f 1 2", "line 21"),
        ("a.obj", OBJ + "f 0 1 2", "start at 1"),
        ("a.obj", OBJ + "f 1 2 99", "out of range"),
        ("a.obj", OBJ.encode("utf-16"), "UTF-8"),
        ("a.obj", "v 0 0 0", "no triangles"),
        ("a.obj", "", "empty"),
        ("a.glb", glb_bytes(*gltf_parts(TriangleMesh(PILLAR.vertices, PILLAR.triangles + 1))), "damaged"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.fbx", "hello", "damaged or of another format"),
        ("a.blend", "BLENDER", r"cannot read \.blend files; export as"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 20 else "",
)
def test_a_bad_file_is_refused_by_name_with_the_cause(read, name, content, message):
    with pytest.raises(Guard3DError, match=f"château fort {name}: .*{message}"):
        read(name, content)


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"pillar.obj"}))
@pytest.mark.parametrize("share", [0.1, 0.5, 0.8, 0.95])
def test_a_file_that_is_cut_short_is_refused(read, name, share):
    with pytest.raises(Guard3DError):
        read(name, FILES[name][: int(share * len(FILES[name]))])


@pytest.mark.parametrize(
    "ending",
    [
        "v 9 9 9.1",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 9 10 11",
        "vn 0 1 0\nvn 1 0 0\nf 1//1 2//1 3//1",
        "vt 0 0\nf 1/1 2/1 3/1 4",
    ],
    ids=["among vertices", "a vertex unused", "a normal unused", "within a corner"],
)
def test_an_obj_file_that_stops_in_mid_line_with_work_left_is_refused(read, ending):
    with pytest.raises(Guard3DError, match="cut short; if it is whole, end its last line"):
        read("a.obj", OBJ + ending)
    assert len(read("a.obj", OBJ + ending + "\n").triangles) >= 12


QUADS = 2_500_001


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.obj", lambda: "f 1 2 3 4 \r\n" * QUADS),
        ("a.dae", lambda: f"<vcount>{'4 ' * QUADS}</vcount>\n<p></p><vcount>9 9</vcount><v>"),
        ("a.dae", lambda: f'<triangles material="stone" count="{QUADS}">' * 2),
        ("a.fbx", lambda: f"PolygonVertexIndex: *{4 * QUADS} {{ a: {'0,1,2,-4,' * QUADS} }}"),
        ("a.fbx", lambda: models.fbx_corners(np.tile(np.int32([0, 1, 2, -4]), QUADS))),
    ],
)
def test_too_many_triangles_are_counted_without_reading_the_model(read, name, make):
    with pytest.raises(Guard3DError, match="5,000,002 triangles is over the limit"):
        read(name, make())


def test_a_crash_in_the_reader_is_a_refusal(read, tmp_path, monkeypatch):
    (tmp_path / "crash.py").write_text("import os; os._exit(139)")
    monkeypatch.setattr(model_files.assimp_worker, "__file__", str(tmp_path / "crash.py"))
    with pytest.raises(Guard3DError, match="damaged"):
        read("a.obj", OBJ)


def test_a_packaged_game_reads_models_without_starting_itself_again(read, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "the game")
    assert_is_box(read("a.obj", OBJ))


def test_bad_paths_and_options_are_refused(read, tmp_path):
    for path, message in ((tmp_path / "no.obj", "no such file"), (tmp_path, "folder"), (3, "path must be")):
        with pytest.raises(Guard3DError, match=message):
            read_model(path)
    for options in ({"scale": 0}, {"scale": -1}, {"scale": "2"}, {"up": "x"}):
        with pytest.raises(Guard3DError, match=next(iter(options))):
            read("a.obj", OBJ, **options)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "high"),
    [
        ("levels/nav_test.obj", 1612, None),
        ("levels/house.obj", 4494, None),
        ("levels/tower-big.glb", 12826, None),
        ("levels/dive_level.glb", 2245, None),
        ("gltf/OrientationTest.glb", 524, (5.33, 5.33, 5.33)),
        ("gltf/NegativeScaleTest.glb", 7724, (5.16, 4.45, 0.5)),
        ("gltf/SimpleSparseAccessor.gltf", 12, (6, 4, 0)),
        ("gltf/Mesh_PrimitiveMode_11.gltf", 2, None),
        ("gltf/Mesh_PrimitiveMode_12.gltf", 2, None),
    ],
)
def test_outside_samples_give_their_known_triangles(name, count, high):
    mesh = read_model(SHARED / "data" / name)
    assert len(mesh.triangles) == count
    assert high is None or mesh.vertices.max(axis=0) == pytest.approx(high, abs=0.01)


@needs_shared
@pytest.mark.parametrize(
    ("name", "cause"),
    [("InstanceTest", "EXT_mesh_gpu_instancing"), ("Box_Draco", "Draco"), ("tower-big_meshopt", "meshopt")],
)
def test_outside_samples_with_unsupported_extensions_are_refused(name, cause):
    with pytest.raises(Guard3DError, match=f"glb: {cause}"):
        read_model(SHARED / f"data/gltf/{name}.glb")
