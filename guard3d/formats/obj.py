"""Cuts a Wavefront OBJ file down to its vertices and faces.

Left to itself Assimp skips lines that it cannot read, which renumbers the vertices. It also fails on loose
edges and on some material files, and keeps only float32, which is too coarse far from the origin.
"""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.formats.files import mapped
from guard3d.geometry.mesh import check_triangle_count, middle_of

_NUMBER = rb"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_BAD_VERTEX = re.compile(rb"\nv(?!(?: +%s){3}[ \n])(?: .*|$)" % _NUMBER, re.MULTILINE)
_BAD_FACE = re.compile(rb"\nf(?!(?: +-?[1-9]\d{0,8}(?:/[-\d/]*+)?+){3,}+ *\n)(?: .*|$)", re.MULTILINE)
_NEAR = 500  # float32 holds smaller coordinates to 0.02 mm
_BLOCK = 1 << 18  # bytes
_SPACES = bytes.maketrans(b"\r\t", b"\n ")


def copy_obj_geometry(path: Path, copy: Path) -> Floats:
    """Write the copy, and return the point that its vertices are measured from."""
    check_triangle_count(_triangle_count(path))
    with mapped(path) as data:
        text, stops_in_a_line = _plain_lines(data[:]), data[-1] not in b"\r\n"
    if stops_in_a_line and _is_unfinished(text):
        raise Guard3DError("the file seems cut short; if it is whole, end its last line with a line break")
    _refuse(_BAD_VERTEX.search(text), text, "a vertex needs three numbers, with a point for decimals")
    _refuse(_BAD_FACE.search(text), text, "a face needs three or more vertex numbers, which start at 1")
    if b"\nv " not in text or b"\nf " not in text:
        raise Guard3DError("the model has no triangles")
    points = np.concatenate([_points(block) for block in _blocks(text)])
    if not np.abs(points).max() < 1e30:
        raise Guard3DError("a vertex is too far from the origin")
    origin = middle_of(points) if np.abs(points).max() > _NEAR else np.zeros(3)
    with copy.open("wb") as file:
        file.write(b"o level\n")
        file.writelines(_geometry(block, origin) for block in _blocks(text))
    return origin


def _blocks(text: bytes) -> Iterator[bytes]:
    """Runs of whole lines. A list of all the lines of a large file would take gigabytes."""
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + _BLOCK)
        stop = len(text) if stop < 0 else stop
        yield text[start:stop]
        start = stop


def _points(block: bytes) -> Floats:
    return np.fromstring(b" ".join(re.findall(rb"\nv +(\S+ +\S+ +\S+)", block)), sep=" ").reshape(-1, 3)


def _geometry(block: bytes, origin: Floats) -> bytes:
    """The vertices, measured from `origin`, and the faces without their UVs and normals."""
    lines = re.findall(rb"\n([vf] .*)", block)
    if origin.any():
        rows = zip(*(_points(block) - origin).T.tolist(), strict=True)
        lines = [line if line.startswith(b"f") else b"v %.9g %.9g %.9g" % next(rows) for line in lines]
    return re.sub(rb"/\S*", b"", b"\n".join([*lines, b""]))


def _plain_lines(data: bytes) -> bytes:
    """The text with a line feed before and after each line, and with no comments, indents or tabs."""
    if b"\0" in data:
        raise Guard3DError("an OBJ file must be plain text; if it was saved as UTF-16, save it as UTF-8")
    text = b"\n%s\n" % data.replace(codecs.BOM_UTF8, b"").replace(b"\r\n", b"\n").translate(_SPACES)
    text = re.sub(rb"\n +", b"\n", re.sub(rb"#.*", b"", text))
    if b"\\" not in text:
        return text
    # A backslash continues a line. The line feeds move to its end, so that later lines keep their numbers.
    return re.sub(rb"(?m)^[vf] (?:.*\\ *\n)++.*", _joined, text) + b"\n"


def _triangle_count(path: Path) -> int:
    """Counted a block at a time, so that a file past the limit is never held in memory."""
    count = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK) + file.readline():
            if b"f" in block:
                text = np.frombuffer(b"\n%s\n\n" % block, np.uint8)
                starts = np.flatnonzero(text[:-1] == ord("\n"))
                is_face = text[starts[:-1] + 1] == ord("f")
                gaps = np.flatnonzero((text[:-1] == ord(" ")) & (text[1:] > ord(" ")))
                count += int((np.diff(np.searchsorted(gaps, starts))[is_face] - 2).sum())
    return count


def _is_unfinished(text: bytes) -> bool:
    """OBJ has no end mark, but a cut leaves half a corner, or a last vertex, UV or normal unused."""
    last_line = text.rstrip().rpartition(b"\n")[2].split()
    if b"\nf " not in text or not last_line:
        return False
    if last_line[0] == b"f" and len({corner.rstrip(b"/").count(b"/") for corner in last_line[1:]}) > 1:
        return True
    for slashes, keyword in enumerate((b"\nv ", b"\nvt ", b"\nvn ")):
        if count := text.count(keyword):
            use = rb"\n[flp](?: .*)? %s(?:%d|-1)[/\s]" % (rb"[-\d]*/" * slashes, count)
            if not re.search(use, text):
                return True
    return False


def _joined(lines: re.Match[bytes]) -> bytes:
    return re.sub(rb"\\ *\n", b" ", lines[0]) + b"\n" * lines[0].count(b"\n")


def _refuse(line: re.Match[bytes] | None, text: bytes, rule: str) -> None:
    if line:
        number, shown = text.count(b"\n", 0, line.end()), line[0].strip()[:60].decode(errors="replace")
        raise Guard3DError(f"line {number} is {shown!r}, but {rule}")
