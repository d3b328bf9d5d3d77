"""A model or map cannot pass off another file on the machine as a part of itself."""

import json
import os
from urllib.parse import quote

import pytest

from guard3d import Guard3DError, Level
from guard3d.formats import read_model
from tests.formats.models import glb_bytes, gltf_parts, obj_text
from tests.formats.scenes import FORMS, Part, write_scene
from tests.support import FLOOR

DOCUMENT, BUFFER = gltf_parts(FLOOR.mesh())


@pytest.fixture
def folder(tmp_path):
    """The level's folder. Other people's files lie in it and round it, and would all load as its buffer."""
    for name in ("private.bin", "level/notes.txt", "level/.ssh/id", "level/data/own.bin", "level2/other.bin"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(BUFFER)
    return tmp_path / "level"


def with_buffer(folder, uri, name="level.gltf"):
    document = DOCUMENT | {"buffers": [{"uri": uri, "byteLength": len(BUFFER)}]}
    (folder / name).write_bytes(glb_bytes(document, b"") if "glb" in name else json.dumps(document).encode())
    return folder / name


def link(path, target):
    try:
        path.symlink_to(target, target.is_dir())
    except OSError:
        pytest.skip("needs the right to make symbolic links")
    if not path.is_symlink():
        pytest.skip("needs symbolic links")


@pytest.mark.parametrize("name", ["level.gltf", "level.glb"])
@pytest.mark.parametrize(
    "uri",
    [
        "{private}",
        "{escaped}",
        "file://{private}",
        "file:../private.bin",
        "../private.bin",
        "..\\private.bin",
        "%2e%2e%2Fprivate.bin",
        "%2E%2E%5Cprivate.bin",
        "data/../../private.bin",
        "../level2/other.bin",
        "data:/../../private.bin",
        "C:\\private.bin",
        "C:private.bin",
        "\\\\?\\C:\\private.bin",
        "notes.txt",
        "notes.txt:stream.bin",
        "notes.txt%00.bin",
        ".ssh/id",
    ],
)
def test_a_buffer_that_is_some_other_file_is_refused(folder, uri, name):
    private = (folder.parent / "private.bin").as_posix()
    with pytest.raises(Guard3DError, match="buffer"):
        Level.load(with_buffer(folder, uri.format(private=private, escaped=quote(private, safe="")), name))


@pytest.mark.parametrize(
    ("name", "target", "uri"),
    [("a.bin", "../private.bin", "a.bin"), ("up", "..", "up/private.bin"), ("a.bin", "notes.txt", "a.bin")],
)
def test_a_link_does_not_lead_to_some_other_file(folder, name, target, uri):
    link(folder / name, folder / target)
    with pytest.raises(Guard3DError, match="buffer"):
        Level.load(with_buffer(folder, uri))


@pytest.mark.parametrize(
    "uri", ["data/own.bin", "./data\\own.bin", "data%2Fown.bin", "../level/data/own.bin"]
)
def test_a_buffer_below_the_models_folder_is_read(folder, uri):
    assert len(Level.load(with_buffer(folder, uri)).triangles) == 12


def test_a_model_may_be_reached_through_a_link(folder):
    model = with_buffer(folder, "data/own.bin")
    link(folder.parent / "folder", folder)
    link(folder.parent / "file.gltf", model)
    for path in ("folder/level.gltf", "file.gltf"):
        assert len(Level.load(folder.parent / path).triangles) == 12


def map_with_template(folder, template):
    walls = {"type": "objectgroup", "name": "walls", "objects": [{"template": template}]}
    size = {"width": 4, "height": 4, "tilewidth": 8, "tileheight": 8}
    (folder / "map.tmj").write_text(json.dumps({"orientation": "orthogonal", **size, "layers": [walls]}))
    return folder / "map.tmj"


def test_a_template_may_lie_in_a_sibling_folder_but_must_be_a_template(folder):
    wall = {"object": {"width": 8, "height": 8}}
    for name, content in (("a.tj", wall | {"type": "template"}), ("a.json", wall), ("a.txt", wall)):
        (folder.parent / "level2" / name).write_text(json.dumps(content))
    assert len(Level.load(map_with_template(folder, "../level2/a.tj")).triangles) == 24
    for name in ("../level2/a.json", "../level2/a.txt", os.path.abspath(folder / "../level2/a.tj")):
        with pytest.raises(Guard3DError, match="template"):
            Level.load(map_with_template(folder, name))


@pytest.mark.parametrize("form", FORMS)
def test_a_texture_is_only_ever_an_image_reached_by_a_relative_path(folder, form):
    for name in ("private.png", "level2/brick.png", "level/textures/moss.png"):
        (folder.parent / name).parent.mkdir(exist_ok=True)
        (folder.parent / name).touch()

    def texture(reference):
        path = write_scene(folder, form, [Part("wall", FLOOR.mesh(), texture=reference)])
        found = read_model(path).surfaces[0].material.texture
        return found and found.relative_to(folder.resolve().parent).as_posix()

    assert texture("../level2/brick.png") == texture("..\\level2\\brick.png") == "level2/brick.png"
    assert texture("C:\\Users\\artist\\moss.png") == "level/textures/moss.png"
    private = (folder.parent / "private.png").as_posix()
    assert {texture(name) for name in (private, f"file://{private}", "notes.txt", "../private.bin")} == {None}
    link(folder / "a.png", folder / "notes.txt")
    assert texture("a.png") is None


def test_materials_come_only_from_a_material_file_reached_by_a_relative_path(folder):
    for name in ("level2/a.mtl", "level2/a.txt"):
        (folder.parent / name).write_text("newmtl pane\nd 0.1\n")
    for name, kind in (
        ("../level2/a.mtl", "glass"),
        ("../level2/a.txt", "solid"),
        (folder / "../level2/a.mtl", "solid"),
    ):
        (folder / "a.obj").write_text(f"mtllib {name}\nusemtl pane\n{obj_text(FLOOR.mesh())}")
        assert read_model(folder / "a.obj").surfaces[0].kind == kind


@pytest.mark.parametrize("name", ["level.dae", "level.tmx"])
def test_xml_never_pulls_in_another_file(folder, name):
    (folder / "notes.txt").write_text("swordfish")
    (folder / name).write_text('<!DOCTYPE a [<!ENTITY notes SYSTEM "notes.txt">]><COLLADA>&notes;</COLLADA>')
    with pytest.raises(Guard3DError, match="undefined entity"):
        Level.load(folder / name)
