"""Reads STL, binary or text. It holds only triangles, and in text the name of each solid."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.files import Reals
from guard3d.formats.model import Surface
from guard3d.formats.scene_graph import FileNode, FileScene, check_node_count, leaf
from guard3d.geometry.mesh import TriangleMesh, check_triangle_count

_HEADER = 84  # bytes, of which the last four count the facets
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_TEXT_FACET = np.dtype([("vertices", [("point", "f8", 3), ("next word", "S1")], 3)])
_ONE_LOWER_CASE_LINE = bytes(range(256)).lower().translate(bytes.maketrans(b"\r\n\t", b"   "))
_NAME = re.compile(rb"\bsolid\b[ \t]*([^\r\n]*)", re.IGNORECASE)
# From the first vertex of a facet to its "endloop".
_CORNERS = re.compile(rb"vertex( ++[-+.\d][^l]{,1000}+)loop")


def read_stl(path: Path, for_drawing: bool) -> FileScene:
    data = path.read_bytes()
    count = int.from_bytes(data[80:_HEADER], "little")  # in text, far more than the file could hold
    if len(data) < _HEADER + count * _FACET.itemsize:
        return FileScene(FileNode(children=_text_solids(data)))
    count = count or (len(data) - _HEADER) // _FACET.itemsize  # a writer that streams may leave it at 0
    check_triangle_count(count)
    return FileScene(FileNode(children=[_solid("", np.frombuffer(data, _FACET, count, _HEADER)["corners"])]))


def _text_solids(data: bytes) -> list[FileNode]:
    text = data.translate(_ONE_LOWER_CASE_LINE)
    ends = [found.start() for found in re.finditer(b"endsolid", text)]
    if not ends or re.compile(rb"facet +normal").search(text, ends[-1]):
        raise Guard3DError("the file is cut short, or is not STL")
    check_node_count(len(ends))
    spans = [(start, end, text.count(b"endfacet", start, end)) for start, end in pairwise([0, *ends])]
    check_triangle_count(sum(count for *_, count in spans))
    nodes = []
    for start, end, count in spans:
        if count:
            try:
                table = np.loadtxt(
                    _CORNERS.findall(text, start, end) or [b"none"], _TEXT_FACET, comments=None
                )
                corners = table["vertices"]["point"].reshape(count, 9)
            except ValueError:
                raise Guard3DError(
                    "a facet needs three vertices of three numbers, with a point for decimals"
                ) from None
            named = _NAME.search(data, start, end)
            nodes.append(_solid(named[1].decode(errors="replace") if named else "", corners))
    return nodes


def _solid(name: str, corners: Reals) -> FileNode:
    vertices = corners.astype(np.float64).reshape(-1, 3)
    return leaf(
        name, [Surface(TriangleMesh(vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)))]
    )
