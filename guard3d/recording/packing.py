"""Arrays to bytes and back.

Readings are rounded to whole steps, delta-of-delta encoded as time series databases do, and compressed.
"""

from collections.abc import Sequence

import numpy as np
import zstandard
from numpy.typing import NDArray

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.frame.table import Column, Row, RowTable
from guard3d.geometry.mesh import TriangleMesh, as_mesh
from guard3d.recording import schema

Steps = NDArray[np.int32]

_WHOLE, _REAL = np.dtype("<i4"), np.dtype("<f8")


def columns_of(kind: type[Row]) -> list[schema.ColumnEntry]:
    return [schema.ColumnEntry(name=r.stored_as, count=r.width, step=r.step) for r in kind.readings.values()]


def to_steps(kind: type[Row], tables: Sequence[RowTable], origin: Floats) -> Steps:
    """(ticks, rows, numbers), in the order of `columns_of`."""
    shape, columns = (len(tables), len(tables[0].setups)), []
    for name, reading in kind.readings.items():
        steps = reading.pack(np.array([table.columns[name] for table in tables]), origin)
        steps = np.rint(steps, out=steps) if steps.dtype.kind == "f" else steps.astype(np.int64)
        columns.append(steps.clip(-(2**31), 2**31 - 1).astype(_WHOLE).reshape(*shape, reading.width))
    return np.concatenate(columns, axis=2)


def from_steps(
    kind: type[Row], stored: list[schema.ColumnEntry], steps: Steps, origin: Floats
) -> dict[str, Column]:
    """The columns in one tick's (rows, numbers). Those that this release has dropped are passed over."""
    readings, columns, start = {each.stored_as: each for each in kind.readings.values()}, {}, 0
    for column in stored:
        if (reading := readings.get(column.name)) is not None and reading.width == column.count:
            values = steps[:, start] if column.count == 1 else steps[:, start : start + column.count]
            columns[reading.name] = reading.unpack(values, column.step, origin)
        start += column.count
    return columns


def pack_steps(steps: Steps) -> bytes:
    """As changes of change: steady walking, like standing, comes to about 0."""
    changes = steps.astype(_WHOLE)
    changes[1:] -= steps[:-1]
    changes[2:] -= changes[1:-1].copy()
    small = changes.astype(np.int8)
    changes -= small  # nearly all 0 now
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    return packer.compress(small.T.tobytes()) + packer.compress(changes.ravel().data) + packer.flush()


def unpack_steps(packed: bytes, ticks: int, rows: int, width: int) -> Steps:
    if ticks * rows > schema.MOST_BLOCK_ROWS:
        raise Guard3DError("it is larger than any that guard3d writes")
    count = ticks * rows * width
    size = count * (1 + _WHOLE.itemsize)
    try:
        unpacked = zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1)
    except zstandard.ZstdError as error:
        raise Guard3DError(str(error)) from None
    if len(unpacked) != size:
        raise Guard3DError(f"it does not hold {rows:,} rows for {ticks} ticks")
    small = np.frombuffer(unpacked[:count], np.int8).reshape(width, rows, ticks)
    steps = np.frombuffer(unpacked[count:], _WHOLE).reshape(ticks, rows, width) + small.T
    for first in 2, 1:  # cumsum along this axis is ten times slower for a crowd
        for tick in range(first, ticks):
            steps[tick] += steps[tick - 1]
    return steps


def pack_mesh(mesh: TriangleMesh) -> tuple[bytes, bytes]:
    return mesh.vertices.astype(_REAL).tobytes(), mesh.triangles.astype(_WHOLE).tobytes()


def unpack_mesh(vertices: bytes, triangles: bytes) -> TriangleMesh:
    points, corners = np.frombuffer(vertices, _REAL), np.frombuffer(triangles, _WHOLE)
    return as_mesh(points.reshape(-1, 3), corners.reshape(-1, 3))
