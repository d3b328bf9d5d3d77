"""The files of the Tiled map editor as one kind of document: the dictionaries of its JSON format.

Only layers are read, so tilesets and images need not exist.
"""

import base64
import gzip
import json
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from guard3d.arrays import Bools
from guard3d.errors import Guard3DError
from guard3d.formats.files import check_file
from guard3d.geometry.grid import check_cell_count

MAX_MAP_BYTES = 32_000_000
MAX_XML_TAGS = 1_200_000

Document = dict[str, Any]  # numbers that come from XML are still text

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_TILE_BITS = 0x0FFFFFFF  # the four bits above say how the tile is flipped


def read_document(path: Path) -> Document:
    """A map or an object template."""
    check_file(path, MAX_MAP_BYTES)
    if path.suffix.lower() not in (".tmx", ".tx"):
        return json.loads(path.read_bytes())
    data = path.read_bytes().lstrip()
    if data.count(b"<") > MAX_XML_TAGS:
        raise Guard3DError(
            f"it is over the limit of {MAX_XML_TAGS:,} XML tags; save its layers as CSV or Base64"
        )
    root = ElementTree.fromstring(data)
    template = root.find("object")
    return _group(root) if template is None else {"type": root.tag, "object": _object(template)}


def read_template(path: Path) -> Document:
    document = read_document(path)
    if not isinstance(document, dict) or document.get("type") != "template":
        raise Guard3DError("not a template")
    return document["object"]


def filled_cells(block: Document, layer: Document) -> Bools:
    """Which cells hold a tile, as [row, column]. The block is a layer, or one chunk of it."""
    columns, rows = int(block["width"]), int(block["height"])
    check_cell_count(columns, rows)
    data = block["data"]
    if layer.get("encoding") == "base64":
        unpacked = _unpack(base64.b64decode(data), layer.get("compression"), 4 * columns * rows + 4)
        tiles = np.frombuffer(unpacked, "<u4")
    elif isinstance(data, str):
        tiles = np.fromstring(data.strip().rstrip(","), np.int64, sep=",")
    else:
        tiles = np.array(data, np.int64)
    if tiles.shape != (columns * rows,):
        raise Guard3DError(
            f"layer {layer.get('name')!r} does not hold the {columns} x {rows} tiles it declares"
        )
    return (tiles & _TILE_BITS).reshape(rows, columns) != 0


def _unpack(data: bytes, compression: str | None, most_bytes: int) -> bytes:
    import zstandard

    try:
        match compression:
            case None | "":
                return data
            case "zlib":
                return zlib.decompressobj().decompress(data, most_bytes)
            case "gzip":
                return gzip.GzipFile(fileobj=BytesIO(data)).read(most_bytes)
            case "zstd":
                return zstandard.ZstdDecompressor().stream_reader(data).read(most_bytes)
    except (zlib.error, gzip.BadGzipFile, EOFError, zstandard.ZstdError) as error:
        raise Guard3DError(f"a layer's {compression} data is damaged: {error}") from None
    raise Guard3DError(f"unknown layer compression {compression!r}")


def _group(element: ElementTree.Element) -> Document:
    return {**element.attrib, "layers": [_layer(child) for child in element if child.tag in _LAYER_TYPES]}


def _layer(element: ElementTree.Element) -> Document:
    layer = _group(element) | {"type": _LAYER_TYPES[element.tag]}
    layer["objects"] = [_object(child) for child in element.findall("object")]
    if (data := element.find("data")) is not None:
        layer |= {**data.attrib, "data": _tiles(data)}
        layer["chunks"] = [{**chunk.attrib, "data": _tiles(chunk)} for chunk in data.findall("chunk")]
    return layer


def _tiles(element: ElementTree.Element) -> str | list[int]:
    return [int(tile.get("gid", 0)) for tile in element.findall("tile")] or element.text or ""


def _object(element: ElementTree.Element) -> Document:
    found: Document = dict(element.attrib)
    for shape in element:
        if shape.tag in ("polyline", "polygon"):
            pairs = (pair.split(",") for pair in shape.attrib["points"].split())
            found[shape.tag] = [{"x": x, "y": y} for x, y in pairs]
        else:
            found[shape.tag] = True
    return found
