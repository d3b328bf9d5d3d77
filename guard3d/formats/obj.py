"""Reads Wavefront OBJ and its .mtl files. All the lines of one kind are parsed at once, by numpy."""

import codecs
import re
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NoReturn

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.files import DAMAGE, MAX_MODEL_BYTES, Indices, Reals, check_file, numbers, stated_opacity
from guard3d.formats.model import NO_MATERIAL, Material, Surface
from guard3d.formats.polygons import Polygons, polygon_surfaces
from guard3d.formats.references import MATERIALS, TEXTURE, optional_file
from guard3d.formats.scene_graph import FileNode, FileScene, check_node_count, leaf
from guard3d.geometry.mesh import check_triangle_count

_NUMBER = rb"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_BAD_VERTEX = re.compile(rb"\nv(?!(?: +%s){3}[ #\n])(?: .*|$)" % _NUMBER, re.MULTILINE)
_BAD_FACE = re.compile(rb"\nf(?!(?: +[-+]?0*[1-9]\d*+(?:/[-+\d/]*+)?+){3,}+ *[#\n])(?: .*|$)", re.MULTILINE)
_STATEMENT = re.compile(rb"\n(o|g|usemtl|mtllib|surf)(?: +(.*))?$", re.MULTILINE)
_TEXTURE_OPTIONS = re.compile(r"^(?:-\w+(?: +(?:[-+.\d]+|on|off|[rgbmlz])(?= ))+ +)*")
_NEAR = 500  # float32 holds smaller coordinates to 0.02 mm
_SPACES = bytes.maketrans(b"\r\t", b"\n ")
_NO_PUNCTUATION = bytes.maketrans(b"f/", b"  ")
_SPACE, _SLASH, _LINE_FEED = b" /\n"


def read_obj(path: Path, for_drawing: bool) -> FileScene:
    data = path.read_bytes()
    lines, has_end = _Lines(_plain_text(data)), data[-1] in b"\r\n\0\x1a"
    del data
    face_starts = lines.starts_of(b"f")
    indices, sizes = _faces(lines)
    if not len(sizes) or not len(lines.starts_of(b"v")):
        return FileScene(FileNode())
    for column, keyword in enumerate((b"v", b"vt", b"vn")):
        starts, rows = lines.starts_of(keyword), indices[column]
        if rows.min() < 0:  # counted back from the face's own line
            rows += (rows < 0) * np.repeat(starts.searchsorted(face_starts) + 1, sizes)
        # OBJ has no end mark, but a cut leaves half a face, or a last vertex, UV or normal unused.
        is_unfinished = rows.max() < len(starts) or (rows[-1] == 0 != rows[-2])
        if not has_end and is_unfinished and lines.text[lines.starts[-1]] in b"vf":
            raise Guard3DError(
                "the file seems cut short; if it is whole, end its last line with a line break"
            )
    polygons = Polygons(_points(lines), indices[0] - 1, sizes)
    if for_drawing:
        polygons = _with_looks(polygons, lines, indices[1])
    return FileScene(_objects(path, lines, polygons, for_drawing))


def _plain_text(data: bytes) -> bytes:
    """The text with a line feed before and after each line, and with no indents or tabs."""
    data = data.rstrip(b"\0\x1a \r\n")  # ZBrush ends a file with a NUL, and DOS with Ctrl+Z
    if b"\0" in data:
        raise Guard3DError("an OBJ file must be plain text; if it was saved as UTF-16, save it as UTF-8")
    data = data if data.isascii() else data.replace(codecs.BOM_UTF8, b"").replace("\xa0".encode(), b" ")
    if b"\r" in data or b"\t" in data:
        data = data.replace(b"\r\n", b"\n").translate(_SPACES)
    text = re.sub(rb"\n  *", b"\n", b"\n%s\n" % data)
    if b"\\" not in text:
        return text
    # A backslash continues a line. The line feeds move to its end, so that later lines keep their numbers.
    return re.sub(rb"\n[vf]t? (?:[^#\n]*\\ *\n)++.*", _joined, text) + b"\n"


def _joined(lines: re.Match[bytes]) -> bytes:
    return re.sub(rb"\\ *\n", b" ", lines[0]) + b"\n" * (lines[0].count(b"\n") - 1)


class _Lines:
    def __init__(self, text: bytes) -> None:
        self.text, self._bytes = text, np.frombuffer(text, np.uint8)
        feeds = np.flatnonzero(self._bytes == _LINE_FEED)
        self.starts, self._lengths = feeds[:-1] + 1, np.diff(feeds)
        self._heads = [self._bytes.take(self.starts + column, mode="clip") for column in range(3)]

    def starts_of(self, keyword: bytes) -> Indices:
        return self.starts[self._begin_with(keyword)]

    def text_of(self, keyword: bytes) -> bytes:
        """Those lines, without their comments."""
        text = self._bytes[1:][np.repeat(self._begin_with(keyword), self._lengths)].tobytes()
        return re.sub(rb"#.*", b"", text) if b"#" in text else text

    def table(self, keyword: bytes, columns: range) -> Reals:
        return np.loadtxt(
            BytesIO(self.text_of(keyword)), usecols=columns, ndmin=2, comments=None, encoding="latin-1"
        )

    def refuse(self, bad_line: re.Pattern[bytes], rule: str) -> NoReturn:
        if not (line := bad_line.search(self.text)):
            raise Guard3DError(rule)
        number, shown = self.text.count(b"\n", 0, line.end()), line[0].strip()[:60].decode(errors="replace")
        raise Guard3DError(f"line {number} is {shown!r}, but {rule}")

    def _begin_with(self, keyword: bytes) -> np.ndarray:
        matches = self._heads[len(keyword)] <= _SPACE
        for head, letter in zip(self._heads, keyword, strict=False):
            matches &= head == letter
        return matches


def _points(lines: _Lines) -> Reals:
    """Numbers after the third are a colour, or a weight that only curves use."""
    with suppress(ValueError):
        if np.isfinite(points := lines.table(b"v", range(1, 4))).all():
            # Rounded as the binary formats round them, so that a model bakes alike however it is exported.
            return points.astype(np.float32).astype(np.float64) if np.abs(points).max() < _NEAR else points
    lines.refuse(_BAD_VERTEX, "a vertex needs three numbers, with a point for decimals")


def _faces(lines: _Lines) -> tuple[Indices, Indices]:
    """The (3, c) vertex, UV and normal numbers of each corner, 0 where it has none; and each face's size."""
    text = lines.text_of(b"f")
    letters = np.frombuffer(text, np.uint8)
    is_number = (letters > _SPACE) & (letters != _SLASH) & (letters != ord("f"))
    corners = int(np.count_nonzero(is_number[1:] & (letters[:-1] == _SPACE)))
    check_triangle_count(corners - 2 * text.count(b"\n"))
    befores = np.flatnonzero(is_number[1:] > is_number[:-1])  # the byte before each number
    is_vertex = letters[befores] == _SPACE
    sizes = np.diff(befores[is_vertex].searchsorted(np.flatnonzero(letters == _LINE_FEED)), prepend=0)
    with suppress(ValueError, IndexError):
        values = numbers(text.translate(_NO_PUNCTUATION), np.int64)
        indices = np.zeros((3, corners), np.int64)
        indices[0] = values[is_vertex]
        if len(others := np.flatnonzero(~is_vertex)):
            is_normal = (letters[befores[others] - 1] == _SLASH) | ~is_vertex[others - 1]
            indices[1 + is_normal, others - np.arange(1, len(others) + 1)] = values[others]
        if indices[0].all() and sizes.min(initial=3) >= 3:
            return indices, sizes
    lines.refuse(_BAD_FACE, "a face needs three or more vertex numbers, which start at 1")


def _with_looks(polygons: Polygons, lines: _Lines, uv_numbers: Indices) -> Polygons:
    with suppress(*DAMAGE):
        if uv_numbers.any() and len(lines.starts_of(b"vt")):
            polygons = polygons._replace(uvs=np.vstack([(0, 0), lines.table(b"vt", range(1, 3))])[uv_numbers])
    with suppress(*DAMAGE):  # only some objects may have colours, so the rest are padded with white
        if re.search(rb"\nv(?: +[^\s#]++){6}", lines.text):
            text = re.sub(rb"(?m)^v(?: +\S++){3,5} *$", b"v 0 0 0 1 1 1", lines.text_of(b"v"))
            colours = _Lines(b"\n" + text).table(b"v", range(4, 7))
            polygons = polygons._replace(
                colours=(colours / 255 if colours.max() > 1 else colours)[polygons.corners]
            )
    return polygons


def _objects(path: Path, lines: _Lines, polygons: Polygons, for_drawing: bool) -> FileNode:
    """A node for each object, with its groups as children."""
    state = dict.fromkeys(("o", "g", "usemtl"), "")
    parts, starts, part_from, libraries = {("", "", ""): 0}, [0], [0], {}
    for line in _STATEMENT.finditer(lines.text):
        keyword, name = line[1].decode(), _name(line[2] or b"")
        if keyword == "surf":
            raise Guard3DError("the model has NURBS surfaces; convert them to meshes")
        if keyword == "mtllib":
            libraries[name] = True
            continue
        state |= {keyword: name} | ({"g": ""} if keyword == "o" else {})
        starts.append(line.start())
        part_from.append(parts.setdefault((state["o"], state["g"], state["usemtl"]), len(parts)))
    check_node_count(len(parts))
    materials = _read_materials(path, list(libraries), for_drawing)
    groups = np.array(part_from)[np.searchsorted(starts, lines.starts_of(b"f")) - 1]
    objects, names = dict[str, dict[str, list[Surface]]](), list(parts)
    for part, surface in polygon_surfaces(polygons, groups).items():
        owner, group, material = names[part]
        surface = surface._replace(material=materials.get(material, NO_MATERIAL))
        objects.setdefault(owner, {}).setdefault(group, []).append(surface)
    root = FileNode()
    for owner, members in objects.items():
        root.children.append(node := leaf(owner, members.pop("", [])))
        node.children = [leaf(*member) for member in members.items()]
    return root


def _name(text: bytes) -> str:
    """A "#" starts a comment only if it stands alone: 3ds Max calls its materials "Material #25"."""
    return b" ".join(text.partition(b" # ")[0].split()).decode(errors="replace")


def _read_materials(path: Path, libraries: list[str], for_drawing: bool) -> dict[str, Material]:
    """A file that is missing or damaged gives none. A line may name several files, or one with spaces."""
    files = [
        optional_file(path, name.strip('"'), MATERIALS)
        for line in libraries
        for name in (line, *line.split())
    ]
    materials = {}
    for file in filter(None, dict.fromkeys(files)):
        with suppress(OSError, *DAMAGE):
            check_file(file, MAX_MODEL_BYTES)
            for block in _plain_text(file.read_bytes()).split(b"\nnewmtl ")[1:]:
                name, *rows = map(_name, block.split(b"\n"))
                values = {key.lower(): value for key, _, value in (row.partition(" ") for row in rows)}
                materials[name] = _material(name, values, file if for_drawing else None)
    return materials


def _material(name: str, values: dict[str, str], file: Path | None) -> Material:
    words = {key: value.partition("#")[0].replace(",", ".").split() for key, value in values.items()}
    colour, opacity, texture = NO_MATERIAL.colour, 1.0, None
    with suppress(*DAMAGE):
        red, green, blue = map(float, (words["kd"] * 3)[:3])
        colour = red, green, blue
    with suppress(*DAMAGE):  # Tf is no guide: some exporters write 1 1 1 for clear, and others for opaque
        opacity = stated_opacity(float(words["d"][-1]) if "d" in words else 1 - float(words["tr"][0]))
    if file and "map_kd" in values:
        texture = optional_file(file, _TEXTURE_OPTIONS.sub("", values["map_kd"]).strip('"'), TEXTURE)
    return Material(name, colour, opacity, texture=texture, alpha_cutoff=0.5 if "map_d" in values else None)
