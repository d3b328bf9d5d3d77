import re

import numpy as np
import pytest

from guard3d import Guard3DError
from guard3d.geometry.mesh import TriangleMesh
from tests.formats.expected import PILLAR, assert_is_box, mesh_of
from tests.formats.models import obj_text

OBJ = obj_text(PILLAR)


def after_each_vertex(text):
    return re.sub(r"(?m)^v .*", rf"\g<0> {text}", OBJ)


SAVED = {
    "bom": "\ufeff" + OBJ,
    "crlf": OBJ.replace("\n", "\r\n"),
    "cr": OBJ.replace("\n", "\r"),
    "spacing": OBJ.replace(" ", "\t ").replace("\n", " \n\n  ").rstrip(),
    "comments": "mtllib missing é.mtl\nusemtl stone\n# from C:\\levels\\\n" + OBJ.replace("\n", " # note\n"),
    "loose edges and points": OBJ + "v 9 9 9\nl 1 9\np 3\ng empty\n",
    "continued": OBJ.replace("f 1 ", "f 1 \\\n "),
    "relative": OBJ.replace("f 1 ", "f -8/9/9 "),
    "normals": re.sub(r"(?m)^f (\d) (\d) (\d)", r"vn 0 1 0\nf \1//1 \2//-1 \3/", OBJ),
    "latin-1": b"# caf\xe9\no caf\xe9\n" + OBJ.encode(),
    "a last NUL": OBJ + "\0",
    "a last NUL in mid-line": OBJ.rstrip() + "\0\0",
    "a last Ctrl+Z": OBJ + "\x1a",
    "rgb": after_each_vertex("1 0 0"),
    "rgba": after_each_vertex("1 0 0 0.5"),
    "w": after_each_vertex("2"),
    "bare points": OBJ.replace(" 0.0", " .0").replace("3.0", "3."),
    "signs": OBJ.replace("1.0", "+1.").replace(" 0.0", " -0.").replace("f 1 ", "f +01 "),
    "exponents": OBJ.replace("2.5", "25E-1").replace("4.0", ".4e+001"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(load, name):
    assert_is_box(load("a.obj", SAVED[name]))


def test_millimetres_survive_100_km_from_the_origin(load):
    shift = np.array([100_000.001, 0, -100_000.002])
    mesh = mesh_of(load("a.obj", obj_text(TriangleMesh(PILLAR.vertices + shift, PILLAR.triangles))))
    assert_is_box(TriangleMesh(mesh.vertices - shift, mesh.triangles))


def test_vertex_colours_are_read_where_some_vertices_have_them(load):
    (surface,) = load("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 0.5 0 1\nv 0 1 0\nf 1 2 3\n").surfaces
    assert surface.colours.tolist() == [[[1, 0, 0], [0, 0.5, 0], [1, 1, 1]]]
    assert load("a.obj", SAVED["w"]).surfaces[0].colours is None


@pytest.mark.parametrize(
    ("lines", "opacity"),
    [
        ("d .25", 0.25),
        ("Tr 0.75", 0.25),
        ("\tD -halo 0,25 # clear", 0.25),
        ("d 1\nTr 0.9", 1),
        ("Tr 1.0", 1),
        ("Tf 1 1 1\nillum 4", 1),
        ("Kd spectral a.rfl\nd none", 1),
    ],
)
def test_a_material_says_how_clear_it_is_in_either_of_two_ways(load, tmp_path, lines, opacity):
    (tmp_path / "my looks.mtl").write_text(f"newmtl other\nd 0.1\nnewmtl pane\n{lines}")
    assert load("a.obj", f"mtllib my looks.mtl\nusemtl pane\n{OBJ}").surfaces[0].material.opacity == opacity


def test_a_texture_is_found_from_its_material_file_past_any_options(load, tmp_path):
    (folder := tmp_path / "looks").mkdir()
    (folder / "b.mtl").write_text("newmtl brick\nmap_Kd -s 2 2 1 -clamp on 1 brick.png\n")
    (folder / "1 brick.png").touch()
    (folder / "brick.png").touch()
    (surface,) = load("a.obj", f"mtllib gone.mtl looks\\b.mtl\nusemtl brick\n{OBJ}").surfaces
    assert surface.material.texture.parent == folder.resolve()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OBJ.replace("2.5", "2,5"), "line 2 is 'v 3.0 0.0 2,5'"),
        (OBJ.replace("2.5", "nan"), "line 2"),
        ("v 1 2\n" + OBJ, "line 1"),
        (f"v {'1' * 100_000}x\n" + OBJ, "line 1"),
        (OBJ + "f" + " 1" * 5_000_000, "5,000,010 triangles is over the limit"),
        (OBJ + "f 1 2", "line 21"),
        (OBJ + "f 1 2 3.5\n", "line 21"),
        (OBJ + "f 1 2 - 3\n", "line 21"),
        (OBJ + "f 0 1 2", "start at 1"),
        (OBJ + "f 1 2 99", "out of range"),
        (OBJ + "f 1 2 -9\n", "out of range"),
        (OBJ + "f 1 2 4294967299", "out of range"),
        (OBJ + "surf 0 1 0 1 1 2 3 4\n", "NURBS"),
        (OBJ.encode("utf-16"), "UTF-8"),
        (OBJ.replace("2.5", "1e20"), "10,000,000 m from the origin"),
        ("v 0 0 0", "no triangles"),
        ("\n", "no triangles"),
    ],
    ids=lambda value: value if isinstance(value, str) and 1 < len(value) < 20 else "",
)
def test_a_bad_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(Guard3DError, match=message):
        load("a.obj", content)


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
def test_a_file_that_stops_in_mid_line_with_work_left_is_refused(load, ending):
    with pytest.raises(Guard3DError, match="cut short; if it is whole, end its last line"):
        load("a.obj", OBJ + ending)
    assert len(mesh_of(load("a.obj", OBJ + ending + "\n")).triangles) >= 12
