"""Reads PLY, binary or text: tables of vertices and faces, whose columns its header declares."""

import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.files import DAMAGE, Reals, numbers
from guard3d.formats.model import Material
from guard3d.formats.polygons import Polygons, restarted, strips, surface_of, triangulate
from guard3d.formats.references import TEXTURE, optional_file
from guard3d.formats.scene_graph import FileNode, FileScene, leaf
from guard3d.geometry.mesh import check_triangle_count

_TYPES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
    "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I",
    "float": "f", "double": "d", "float32": "f", "float64": "d",
}  # fmt: skip
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))

Table = dict[str, Any]  # by column: its values; for a list, all of their items and the length of each


class _Column(NamedTuple):
    name: str
    item: str  # a type of the struct module
    length: str | None  # the type of a list's length


def read_ply(path: Path, for_drawing: bool) -> FileScene:
    data = path.read_bytes()
    # The header ends as its first line does. A binary body may well start with a byte that looks like more.
    start = re.match(rb"\W*ply[ \t]*(\r\n|\n|\r)", data, re.IGNORECASE)
    end = start and re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:%s|\r?\n)" % start[1], data)
    if not end:
        raise Guard3DError("the file is cut short, or is not PLY")
    header = data[: end.start()].decode(errors="replace")
    tables = _read_tables([line.split() for line in header.splitlines()], data[end.end() :])
    vertices, faces = tables["vertex"], tables.get("face") or tables.get("tristrips")
    if not faces:
        return FileScene(FileNode())
    corners, sizes = faces["vertex_index" if "vertex_index" in faces else "vertex_indices"]
    polygons = Polygons(_columns(vertices, "xyz"), corners.astype(np.int64), sizes)
    if faces is tables.get("face"):
        triangles = triangulate(polygons)
    else:
        corners, sizes = restarted(np.insert(polygons.corners, sizes.cumsum(), -1), -1)
        polygons, triangles = polygons._replace(corners=corners), strips(sizes)
    if not len(triangles):
        return FileScene(FileNode())
    surface = surface_of(_with_looks(polygons, vertices, faces) if for_drawing else polygons, triangles)
    if for_drawing and (named := re.search(r"comment\s+TextureFile\s+(.*\S)", header, re.IGNORECASE)):
        surface = surface._replace(material=Material(texture=optional_file(path, named[1], TEXTURE)))
    return FileScene(FileNode(children=[leaf("", [surface])]))


def _columns(table: Table, names: Any) -> Reals:
    return np.stack([table[name] for name in names], axis=1, dtype=np.float64)


def _with_looks(polygons: Polygons, vertices: Table, faces: Table) -> Polygons:
    for names in _UV_NAMES:
        with suppress(*DAMAGE):
            polygons = polygons._replace(uvs=_columns(vertices, names)[polygons.corners])
    with suppress(*DAMAGE):
        polygons = polygons._replace(uvs=faces["texcoord"][0].reshape(len(polygons.corners), 2))
    with suppress(*DAMAGE):
        colours = _columns(vertices, ("red", "green", "blue"))[polygons.corners]
        polygons = polygons._replace(colours=colours / 255 if colours.max() > 1 else colours)
    return polygons


def _read_tables(header: list[list[str]], body: bytes) -> dict[str, Table]:
    form, elements = "", list[tuple[str, int, list[_Column]]]()
    for words in header:
        match words:
            case ["format", form, *_]:
                pass
            case ["element", name, count]:
                elements.append((name, int(count), []))
                check_triangle_count(int(count) if name == "face" else 0)
            case ["property", "list", length, item, name]:
                elements[-1][2].append(_Column(name, _TYPES[item], _TYPES[length]))
            case ["property", item, name]:
                elements[-1][2].append(_Column(name, _TYPES[item], None))
            case ["element" | "property", *_]:
                raise Guard3DError(f"its header has the line {' '.join(words)[:80]!r}, which is not PLY")
    if form == "ascii":  # read as a binary body in which every number is a double
        body = body.rstrip(b"\0\x1a") + b"\n"
        split = body.find(b"\n", max(0, *map(body.rfind, b".eEnN")))  # whole numbers parse faster as such
        body = np.concatenate([numbers(body[:split]), numbers(body[split:], np.int64)]).tobytes()
        for *_, columns in elements:
            columns[:] = [_Column(name, "d", length and "d") for name, _, length in columns]
    tables, at = {}, 0
    for name, rows, columns in elements:
        if rows > len(body) - at and columns:
            raise Guard3DError("the file is cut short")
        if rows > 0 and columns:
            tables[name], at = _read_table(body, at, rows, columns, _BYTE_ORDERS[form])
    if form == "ascii" and at < len(body):
        raise Guard3DError("the file holds more numbers than its header declares")
    return tables


def _read_table(body: bytes, at: int, count: int, columns: list[_Column], order: str) -> tuple[Table, int]:
    """A table, and where it ends. It is one array if every row's lists are as long as the first row's."""
    first, _ = _list_lengths(body, at, 1, columns, order)
    fields: list[Any] = []
    for name, item, length in columns:
        if length:
            fields.append((f"{name} length", order + length))
        fields.append((name, order + item, (first[name][0],) if length else ()))
    layout = np.dtype(fields)
    if at + count * layout.itemsize <= len(body):
        rows = np.frombuffer(body, layout, count, at)
        if all((rows[f"{name} length"] == lengths[0]).all() for name, lengths in first.items()):
            table = {
                name: (rows[name].ravel(), np.full(count, first[name][0])) if length else rows[name]
                for name, _, length in columns
            }
            return table, at + rows.nbytes
    return _read_ragged_table(body, at, count, columns, order)


def _read_ragged_table(
    body: bytes, at: int, count: int, columns: list[_Column], order: str
) -> tuple[Table, int]:
    lengths, end = _list_lengths(body, at, count, columns, order)
    widths = np.zeros((count, len(columns), 2), np.int64)  # the bytes of each cell's length, and of its items
    for index, (name, item, length) in enumerate(columns):
        widths[:, index, 0] = struct.calcsize(order + (length or ""))
        widths[:, index, 1] = struct.calcsize(order + item) * np.array(lengths.get(name, 1))
    data, table = np.frombuffer(body, np.uint8, end - at, at), {}
    for index, (name, item, length) in enumerate(columns):
        is_wanted = np.tile(np.arange(2 * len(columns)) == 2 * index + 1, count)
        items = data[np.repeat(is_wanted, widths.ravel())].view(order + item)
        table[name] = (items, np.array(lengths[name])) if length else items
    return table, end


def _list_lengths(body: bytes, at: int, count: int, columns: list[_Column], order: str) -> tuple[Table, int]:
    """Step through rows, to find the length of each list and where the last row ends."""
    lengths: Table = {name: [] for name, _, length in columns if length}
    steps = [
        (lengths.get(name), struct.Struct(order + (length or "")), struct.calcsize(order + item))
        for name, item, length in columns
    ]
    try:
        for _ in range(count):
            for found, prefix, size in steps:
                if found is not None:
                    found.append(length := abs(int(prefix.unpack_from(body, at)[0])))
                    size = prefix.size + length * size
                at += size
    except struct.error:
        at = len(body) + 1
    if at > len(body):
        raise Guard3DError("the file is cut short")
    return lengths, at
