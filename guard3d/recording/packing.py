"""Arrays to bytes and back.

Readings are rounded to whole steps, delta-of-delta encoded as time series databases do, and compressed.
"""

from collections.abc import Sequence

import numpy as np
import zstandard
from numpy.typing import NDArray

from guard3d.arrays import Floats
from guard3d.errors import Guard3DError
from guard3d.frame.capture import Capture
from guard3d.frame.frame import LISTS
from guard3d.frame.table import Column, Lazy, Row
from guard3d.geometry.mesh import TriangleMesh, as_mesh
from guard3d.recording import schema

Steps = NDArray[np.int32]

_WHOLE, _REAL = np.dtype("<i4"), np.dtype("<f8")
_CACHED_ROWS = 8192  # so many fit in a CPU's cache, while one column after another is read from them


def columns_of(kind: type[Row]) -> list[schema.ColumnEntry]:
    return [
        schema.ColumnEntry(name=each.stored_as, count=each.width, step=each.step)
        for each in kind.readings.values()
    ]


def to_steps(name: str, captures: Sequence[Capture], origin: Floats) -> Steps:
    """A list's (numbers, ticks, rows), in the order of `columns_of`. Shorter ticks are padded with zeros."""
    readings, counts = LISTS[name].readings, np.array([len(each.tables[name].setups) for each in captures])
    rows = int(counts.max())
    steps = np.zeros((sum(each.width for each in readings.values()), len(counts), rows), _WHOLE)
    batch = max(_CACHED_ROWS // max(rows, 1), 1)
    for first in range(0, len(counts), batch):
        ticks, start = slice(first, first + batch), 0
        columns = captures[0].reader.columns(name, captures[ticks])
        is_there = (np.arange(rows) < counts[ticks, None]).ravel()
        places = slice(None) if is_there.all() else is_there
        numbers = steps.reshape(len(steps), -1)[:, first * rows : (first + batch) * rows]
        for key, reading in readings.items():
            values = reading.pack(columns[key], origin)
            if reading.base:
                values -= reading.pack(columns[reading.base], origin)
            if values.dtype.kind == "f":
                values = np.rint(values, out=values).clip(-(2**31), 2**31 - 1, out=values)
            numbers[start : start + reading.width, places] = values.T
            start += reading.width
    return steps


def from_steps(
    kind: type[Row], stored: list[schema.ColumnEntry], steps: Steps, origin: Floats
) -> Lazy[Column]:
    """The columns in one tick's (rows, numbers). Those that this release has dropped are passed over."""
    readings, places, start = {each.stored_as: each for each in kind.readings.values()}, {}, 0
    for column in stored:
        if (reading := readings.get(column.name)) is not None and reading.width == column.count:
            places[reading.name] = start if column.count == 1 else slice(start, start + column.count), column
        start += column.count

    def unpack(name: str) -> Column:
        place, column = places[name]
        return kind.readings[name].unpack(steps[:, place], column.step, origin)

    def read(name: str) -> Column:
        base = kind.readings[name].base
        return unpack(name) + unpack(base) if base else unpack(name)

    return Lazy(places, read)


def pack_steps(steps: Steps) -> bytes:
    """(numbers, ticks, rows) as changes of change: steady walking, like standing, comes to about 0."""
    numbers, ticks, rows = steps.shape
    small, large = np.zeros((numbers, rows, ticks), np.int8), np.zeros((ticks, rows, numbers), _WHOLE)
    for number, values in enumerate(steps):  # one at a time, which stays in the CPU's cache
        changes = values.copy()
        changes[1:] -= values[:-1]
        changes[2:] -= changes[1:-1].copy()
        used = ticks if changes[1:].any() else 1  # many never change
        small[number, :, :used] = (low := changes[:used].astype(np.int8)).T
        rest = changes[:used] - low
        places = np.flatnonzero(rest != 0)
        large.reshape(-1, numbers)[places, number] = rest.ravel()[places]
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    return packer.compress(small.ravel().data) + packer.compress(large.ravel().data) + packer.flush()


def unpack_steps(packed: bytes, ticks: int, rows: int, width: int) -> Steps:
    """(ticks, rows, numbers)."""
    if ticks * rows > schema.MOST_BLOCK_ROWS:
        raise Guard3DError("it is larger than any that guard3d writes")
    count = ticks * rows * width
    size = count * (1 + _WHOLE.itemsize)
    try:
        unpacked = memoryview(zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1))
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
