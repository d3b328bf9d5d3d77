"""A glTF or GLB file's JSON, and the arrays that its accessors describe."""

import base64
import json
from functools import cache
from pathlib import Path
from reprlib import repr as brief
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from guard3d.errors import Guard3DError
from guard3d.formats.files import MAX_MODEL_BYTES, Indices, Reals, check_file, reading
from guard3d.formats.references import BUFFER, referenced_file
from guard3d.geometry.mesh import check_triangle_count

Entry = dict[str, Any]

_COMPONENTS = {
    5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4",
    5130: "<f8", 5131: "<f2",  # KHR_accessor_float64 and KHR_accessor_float16
}  # fmt: skip
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class GltfFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.document, self._binary_chunk = _unpack(path.read_bytes())
        self._buffers: dict[int, memoryview] = {}
        self._read_once = cache(_read_buffer_file)

    def entry(self, kind: str, index: Any) -> Entry:
        """One of the "nodes", "meshes" and so on."""
        return self.document[kind][self.index(kind, index)]

    def index(self, kind: str, index: Any) -> int:
        """glTF lets an index be written as 1.0."""
        if not isinstance(index, int | float) or not 0 <= index < len(self.document[kind]) or index % 1:
            raise IndexError(f"{brief(index)} is not one of its {kind}")
        return int(index)

    def count(self, accessor: int) -> int:
        count = int(self.entry("accessors", accessor)["count"])
        if count < 0:
            raise Guard3DError("the file is damaged: an accessor has a negative count")
        check_triangle_count(count // 3)
        return count

    def floats(self, accessor: int, rows: Indices | slice = slice(None)) -> Reals:
        """Some rows of an accessor as (n, width), with quantized numbers scaled back."""
        values = self.array(accessor)[rows]
        if values.dtype.kind in "iu" and self.entry("accessors", accessor).get("normalized"):
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values.astype(np.float64)

    def array(self, accessor: int) -> NDArray[Any]:
        """An accessor as it is stored, (count, width)."""
        entry, count = self.entry("accessors", accessor), self.count(accessor)
        dtype, width = _COMPONENTS[entry["componentType"]], _WIDTHS[entry["type"]]
        if "bufferView" in entry:
            values = self._rows(entry, count, width, dtype)
        else:
            values = np.zeros((count, width), dtype)
        if sparse := entry.get("sparse"):
            indices, changed = sparse["indices"], int(sparse["count"])
            rows = self._rows(indices, changed, 1, _COMPONENTS[indices["componentType"]])
            values = values if values.flags.writeable else values.copy()
            values[rows[:, 0]] = self._rows(sparse["values"], changed, width, dtype)
        return values

    def view(self, index: int) -> memoryview:
        view = self.entry("bufferViews", index)
        buffer = self.index("buffers", view["buffer"])
        if buffer not in self._buffers:
            self._buffers[buffer] = self._read_buffer(self.document["buffers"][buffer])
        start, length = int(view.get("byteOffset", 0)), int(view["byteLength"])
        if not 0 <= start <= start + length <= len(self._buffers[buffer]):
            raise Guard3DError("the file is damaged, or a buffer is cut short")
        return self._buffers[buffer][start : start + length]

    def _rows(self, entry: Entry, count: int, width: int, dtype: str) -> NDArray[Any]:
        data, start, size = self.view(entry["bufferView"]), int(entry.get("byteOffset", 0)), int(dtype[-1])
        stride = int(self.entry("bufferViews", entry["bufferView"]).get("byteStride") or width * size)
        if min(start, count, stride - width * size) < 0 or start + (count - 1) * stride + width * size > len(
            data
        ):
            raise Guard3DError("the file is damaged: an accessor does not fit its buffer view")
        return np.ndarray((count, width), dtype, data, start, (stride, size))

    def _read_buffer(self, buffer: Entry) -> memoryview:
        if not (uri := buffer.get("uri")):
            return self._binary_chunk
        if uri.startswith("data:"):
            return memoryview(data_uri(uri))
        return memoryview(self._read_once(referenced_file(self.path, unquote(uri), BUFFER)))


def data_uri(uri: str) -> bytes:
    return base64.b64decode(unquote(uri.partition(",")[2]) + "==")  # some exporters leave the padding off


def _read_buffer_file(path: Path) -> bytes:
    with reading(path, "buffer"):
        check_file(path, MAX_MODEL_BYTES)
        return path.read_bytes()


def _unpack(data: bytes) -> tuple[Entry, memoryview]:
    """The JSON, and a GLB file's binary chunk."""
    if data[:4] != b"glTF":
        return json.loads(data), memoryview(b"")
    version, length, text_length = (int.from_bytes(data[at : at + 4], "little") for at in (4, 8, 12))
    if version == 1:
        raise Guard3DError("it is glTF 1; export as glTF 2.0")
    if len(data) < max(length, 20):
        raise Guard3DError(f"the file is cut short: it ends after {len(data):,} bytes")
    return json.loads(data[20 : 20 + text_length].rstrip(b"\0")), memoryview(data)[28 + text_length :]
