"""The files of the Tiled map editor as one kind of document: the dictionaries of its JSON format."""

import base64
import gzip
import json
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.formats.files import Indices, Reals, check_file, numbers
from guard3d.geometry.grid import check_cell_count

MAX_MAP_BYTES = 32_000_000
MAX_XML_TAGS = 1_200_000

Document = dict[str, Any]  # numbers that come from XML are still text

TILE_BITS = 0x0FFFFFFF  # the four bits above say how the tile is flipped

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}


def read_document(path: Path) -> Document:
    """A map, a tileset or an object template."""
    check_file(path, MAX_MAP_BYTES)
    if path.suffix.lower() not in (".tmx", ".tsx", ".tx", ".xml"):
        return json.loads(path.read_bytes())
    data = path.read_bytes().lstrip()
    if data.count(b"<") > MAX_XML_TAGS:
        raise Guard3DError(
            f"it is over the limit of {MAX_XML_TAGS:,} XML tags; save its layers as CSV or Base64"
        )
    root = ElementTree.fromstring(data)
    tilesets = [_tileset(child) for child in root.findall("tileset")]
    if root.tag == "template":
        found = {"type": "template", "object": _object(root.findall("object")[0])}
        return found | {"tileset": tilesets[0]} if tilesets else found
    return (_tileset(root) if root.tag == "tileset" else _group(root) | {"tilesets": tilesets}) | {
        "type": root.tag
    }


def pair(document: Document, first: str, second: str) -> Reals:
    found = float(document.get(first, 0)), float(document.get(second, 0))
    if not all(abs(value) < 1e12 for value in found):
        raise Guard3DError(f"{first} and {second} must be finite numbers, not {found[0]:g} and {found[1]:g}")
    return np.array(found)


def is_off(flag: Any) -> bool:
    return str(flag).strip().lower() in ("false", "0", "no")


def cell_tiles(block: Document, layer: Document) -> Indices:
    """The tile in each [row, column] with its flips, or 0. The block is a layer, or one chunk of it."""
    columns, rows = int(block["width"]), int(block["height"])
    check_cell_count(columns, rows)
    data = block["data"]
    if layer.get("encoding") == "base64":
        unpacked = _unpack(base64.b64decode(data), layer.get("compression"), 4 * columns * rows + 4)
        tiles = np.frombuffer(unpacked, "<u4")
    elif isinstance(data, str):
        tiles = numbers(data.replace(",", " "), np.int64)
    else:
        tiles = np.array(data, np.int64)
    if tiles.shape != (columns * rows,):
        raise Guard3DError(
            f"layer {layer.get('name')!r} does not hold the {columns} x {rows} tiles it declares"
        )
    return np.where(tiles & TILE_BITS, tiles, 0).astype(np.uint32).reshape(rows, columns)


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


def _tileset(element: ElementTree.Element) -> Document:
    tileset = _described(element) | {"tiles": [_tile(child) for child in element.findall("tile")]}
    offset = element.find("tileoffset")
    return tileset if offset is None else tileset | {"tileoffset": offset.attrib}


def _tile(element: ElementTree.Element) -> Document:
    tile = _described(element)
    for shapes in element.findall("objectgroup"):
        tile["objectgroup"] = _layer(shapes)
    for image in element.findall("image"):
        tile |= {"imagewidth": image.get("width", 0), "imageheight": image.get("height", 0)}
    return tile


def _object(element: ElementTree.Element) -> Document:
    found = _described(element)
    for shape in element:
        if shape.tag in ("polyline", "polygon"):
            corners = (corner.split(",") for corner in shape.attrib["points"].split())
            found[shape.tag] = [{"x": x, "y": y} for x, y in corners]
        else:
            found.setdefault(shape.tag, True)
    return found


def _described(element: ElementTree.Element) -> Document:
    """An element's attributes and custom properties."""
    return {
        **element.attrib,
        "properties": [each.attrib for group in element.findall("properties") for each in group],
    }
