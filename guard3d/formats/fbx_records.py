"""An FBX file, binary or text, as its tree of records."""

import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard3d.errors import Guard3DError
from guard3d.formats.files import numbers
from guard3d.geometry.mesh import MAX_TRIANGLES, check_triangle_count

_MAGIC = b"Kaydara FBX Binary"
_DAMAGED = "the file is damaged or cut short"
_SCALARS = {ord(code): struct.Struct(f"<{form}") for code, form in zip("YCBILFD", "h??iqfd", strict=True)}
_ARRAYS = {
    ord(code): dtype for code, dtype in zip("bcilfd", ("u1", "u1", "<i4", "<i8", "<f4", "<f8"), strict=True)
}
_LENGTH, _ARRAY_HEAD = struct.Struct("<I"), struct.Struct("<III")
_TEXT, _BYTES = b"SR"
_UNUSED = {
    b"AnimationCurve",
    b"AnimationCurveNode",
    b"Takes",
    b"Pose",
    b"LayerElementNormal",
    b"Layer",
    b"Edges",
}
_TOKEN = re.compile(
    rb';[^\r\n]*|"(?P<text>[^"]*+)"|(?P<open>\{)|(?P<close>\})'
    rb"|\*(?P<count>\d++)\s*+\{\s*+(?:a:)?(?P<array>[^{}]*+)\}|(?P<name>[\w|]++):"
    rb"|(?P<whole>[-+]?\d++(?![.eE]))|(?P<real>[-+]?[.\d][-+.\deE]*+)|(?P<word>[\w|#]++)"
)


class Array(NamedTuple):
    """Numbers that are unpacked only if they are needed."""

    length: int
    data: bytes | memoryview
    dtype: str | None = None  # None in a text file
    is_zipped: bool = False

    def read(self, dtype: type) -> NDArray[Any]:
        if self.length > 12 * MAX_TRIANGLES:
            check_triangle_count(self.length // 12)
        if self.dtype is None:
            values = numbers(bytes(self.data).replace(b",", b" "), dtype)
        else:
            data = (
                zlib.decompressobj().decompress(self.data, 8 * self.length + 8)
                if self.is_zipped
                else self.data
            )
            values = np.frombuffer(data, self.dtype).astype(dtype)
        if len(values) != self.length:
            raise Guard3DError(_DAMAGED)
        return values


class Record(NamedTuple):
    name: str
    values: list[Any]
    children: "list[Record]"

    def all(self, name: str) -> Iterator["Record"]:
        return (child for child in self.children if child.name == name)

    def child(self, name: str) -> "Record":
        """The first of that name, or an empty one."""
        for child in self.children:
            if child.name == name:
                return child
        return _EMPTY

    def value(self, name: str, default: Any = None) -> Any:
        values = self.child(name).values
        return values[0] if values else default

    def array(self, name: str, dtype: type = np.float64) -> NDArray[Any]:
        return self.value(name, _NO_ARRAY).read(dtype)


_EMPTY, _NO_ARRAY = Record("", [], []), Array(0, b"")


def read_records(data: bytes) -> Record:
    if data.startswith(_MAGIC):
        version = _LENGTH.unpack_from(data, 23)[0]
        head = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
        root = Record("", [], _binary_records(data, 27, len(data), head, {}))
    else:
        root = _text_records(data)
        version = root.child("FBXHeaderExtension").value("FBXVersion", 7400)
    if version < 7000:
        raise Guard3DError("it is FBX 6 or older; export as FBX 7 (2011 or later), or as .glb")
    if not any(root.all("Objects")) or not any(root.all("Connections")):
        raise Guard3DError("the file is damaged or of another format")
    return root


def _binary_records(
    data: bytes, at: int, stop: int, head: struct.Struct, known: dict[bytes, Record]
) -> list[Record]:
    """Most small records are the same in every object, so `known` keeps them by their bytes."""
    records, head_size = [], head.size
    while at < stop:
        end, _, size, name_size = head.unpack_from(data, at)
        if not end:
            break
        name_at = at + head_size
        values_at = name_at + name_size
        children_at = values_at + size
        if not children_at <= end <= stop:
            raise Guard3DError(_DAMAGED)
        key = data[name_at:end] if children_at == end and size < 200 else b""
        if key and key in known:
            records.append(known[key])
        elif (name := data[name_at:values_at]) not in _UNUSED:
            children = _binary_records(data, children_at, end, head, known) if children_at < end else []
            known[key] = Record(
                name.decode("latin-1"), _binary_values(data, values_at, children_at), children
            )
            records.append(known[key])
        at = end
    return records


def _binary_values(data: bytes, at: int, stop: int) -> list[Any]:
    values: list[Any] = []
    while at < stop:
        code = data[at]
        if code in (_TEXT, _BYTES):
            start = at + 5
            at = start + _LENGTH.unpack_from(data, at + 1)[0]
            values.append(
                data[start:at].decode(errors="replace") if code == _TEXT else memoryview(data)[start:at]
            )
        elif scalar := _SCALARS.get(code):
            values += scalar.unpack_from(data, at + 1)
            at += 1 + scalar.size
        elif code in _ARRAYS:
            length, is_zipped, size = _ARRAY_HEAD.unpack_from(data, at + 1)
            at += 13 + size
            values.append(Array(length, memoryview(data)[at - size : at], _ARRAYS[code], bool(is_zipped)))
        else:
            break
    if at != stop:
        raise Guard3DError(_DAMAGED)
    return values


def _text_records(data: bytes) -> Record:
    last = root = Record("", [], [])
    open_records = [root]
    for token in _TOKEN.finditer(data):
        match kind := token.lastgroup:
            case "name":
                open_records[-1].children.append(last := Record(token[kind].decode(), [], []))
            case "open":
                open_records.append(last)
            case "close":
                open_records.pop()
            case "whole" | "real":
                last.values.append(int(token[0]) if kind == "whole" else float(token[0]))
            case "array":
                last.values.append(Array(int(token["count"]), token[kind]))
            case "text" | "word":
                last.values.append(token[kind].decode(errors="replace").replace("&quot;", '"'))
    if len(open_records) != 1:
        raise Guard3DError(_DAMAGED)
    return root
