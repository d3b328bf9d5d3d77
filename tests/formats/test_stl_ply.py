import struct

import numpy as np
import pytest

from guard3d import Guard3DError
from tests.formats.expected import PILLAR, assert_is_box, plan_areas
from tests.formats.models import binary_stl, ply, text_stl

STL, TEXT_STL, TEXT_PLY = binary_stl(PILLAR), text_stl(PILLAR), ply(PILLAR)
SAVED = {
    "padded.stl": STL + bytes(46),
    "with a last line feed.stl": STL + b"\r\n",
    "binary but headed solid.stl": b"solid level".ljust(80) + STL[80:] + b" ",
    "never counted.stl": STL[:80] + bytes(4) + STL[84:],
    "upper case.stl": TEXT_STL.upper(),
    "crlf, tabs and a bom.stl": b"\xef\xbb\xbf" + TEXT_STL.replace(b"\n", b"\r\n\t").replace(b" ", b"\t"),
    "one line.stl": TEXT_STL.replace(b"\n", b" "),
    "number forms.stl": TEXT_STL.replace(b"2.5", b"+.25E+001")
    .replace(b"3.0", b"3.")
    .replace(b"l 0", b"l nan"),
    "named like a keyword.stl": TEXT_STL.replace(b"level", b"outer vertex loop"),
    "an empty solid too.stl": b"solid a\nendsolid a\n" + TEXT_STL + b"\0",
    "crlf.ply": TEXT_PLY.replace(b"\n", b"\r\n"),
    "cr.ply": TEXT_PLY.replace(b"\n", b"\r"),
    "comments.ply": TEXT_PLY.replace(
        b"element face", b"comment not end_header yet\nobj_info caf\xe9\nelement face"
    ),
    "number forms.ply": TEXT_PLY.replace(b"2.5", b"+.25E+001").replace(b"3.0", b"3."),
    "loose edges.ply": TEXT_PLY.replace(b"face 12", b"face 14") + b"2 0 1\n1 0\n",
    "edges after.ply": TEXT_PLY.replace(b"end_header", b"element edge 1\nproperty int a\nend_header")
    + b"0\n",
    "padded.ply": ply(PILLAR, is_binary=True) + bytes(9),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(load, name):
    assert_is_box(load(name, SAVED[name]))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("first_byte", b"\n\r \t")
def test_a_binary_ply_body_may_start_with_a_byte_that_looks_like_white_space(load, line_end, first_byte):
    header, _, body = ply(PILLAR, is_binary=True).partition(b"end_header\n")
    header = (header + b"end_header\n").replace(b"\n", line_end)
    assert_is_box(load("a.ply", header + bytes([first_byte]) + body[1:]))


def test_each_solid_of_a_text_stl_file_is_a_node(load):
    model = load("a.stl", TEXT_STL + TEXT_STL.replace(b"level", b"Pane-Glass"))
    assert [(node.name, node.surfaces[0].kind) for node in model.nodes] == [
        ("level", "solid"),
        ("Pane-Glass", "glass"),
    ]


@pytest.mark.parametrize("order", "<>")
def test_binary_ply_may_mix_sizes_of_face_and_have_other_columns(load, order):
    header = (
        f"ply\nformat binary_{'little' if order == '<' else 'big'}_endian 1.0\nelement vertex 5\n"
        + "".join(
            f"property {column}\n" for column in ("double x", "short y", "float32 z", "float s", "float t")
        )
        + "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
        + "element face 2\nproperty uchar flags\nproperty list ushort uint vertex_index\n"
        + "property float quality\n"
    )
    plan = [(0, 0), (0, 2), (2, 2), (2, 0), (4, 0)]
    body = b"".join(struct.pack(f"{order}dh3f3B", x, 0, z, x, z, 255, 0, 51) for x, z in plan)
    body += struct.pack(f"{order}BH4If", 7, 4, 0, 1, 2, 3, 0.5) + struct.pack(
        f"{order}BH3If", 7, 3, 3, 2, 4, 0.5
    )
    model = load("a.ply", f"{header}end_header\n".encode() + body)
    mesh, _, uvs, colours, _ = model.surfaces[0]
    assert plan_areas(model) == (6, 0)
    np.testing.assert_allclose(uvs, mesh.vertices[mesh.triangles][..., [0, 2]])
    np.testing.assert_allclose(colours, np.tile((1, 0, 0.2), (3, 3, 1)))


def test_ply_strips_all_face_one_way(load):
    header = TEXT_PLY.partition(b"element face")[0].replace(b"vertex 8", b"vertex 6")
    points = "".join(f"{x} 0 {z}\n" for x in range(3) for z in range(2))
    strips = "element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
    strips += f"{points}9 0 1 2 3 -1 2 3 4 5\n"
    assert plan_areas(load("a.ply", header + strips.encode())) == (2, 0)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.stl", TEXT_STL.replace(b"2.5", b"2,5"), "with a point for decimals"),
        ("a.stl", TEXT_STL.replace(b"endloop", b"vertex 0 0 0\nendloop", 1), "three vertices"),
        ("a.stl", TEXT_STL.replace(b"endloop", b"", 1), "three vertices"),
        ("a.stl", TEXT_STL + TEXT_STL[:200], "cut short"),
        ("a.stl", b"solid" + b" vertex 1" * 200_000 + b" endfacet endsolid", "three vertices"),
        ("a.ply", b"ply" + b"\n" * 1_000_000, "cut short"),
        ("a.ply", TEXT_PLY.replace(b"float x", b"float x axis"), "the line 'property float x axis'"),
        ("a.ply", TEXT_PLY.replace(b"2.5", b"2,5"), "holds something else"),
        ("a.ply", TEXT_PLY.replace(b"face 12", b"face 11"), "more numbers than its header declares"),
        ("a.ply", TEXT_PLY.replace(b"face 12", b"face 6000000"), "6,000,000 triangles is over the limit"),
        ("a.ply", TEXT_PLY.replace(b"vertex 8", b"vertex 8000000000"), "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(load, name, content, message):
    with pytest.raises(Guard3DError, match=message):
        load(name, content)
