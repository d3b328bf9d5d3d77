"""Arrays to bytes and back."""

import numpy as np
import zstandard

from guard3d.arrays import Ints
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh

_WHOLE, _REAL = np.dtype("<i4"), np.dtype("<f8")


def pack_guards(numbers: Ints) -> bytes:
    """(ticks, guards, columns), as changes of change: steady walking, like standing, comes to about 0."""
    changes = numbers.astype(_WHOLE)
    changes[1:] -= numbers[:-1]
    changes[2:] -= changes[1:-1].copy()
    small = changes.astype(np.int8)
    changes -= small  # nearly all 0 now
    packer = zstandard.ZstdCompressor(level=1).compressobj()
    return packer.compress(small.T.tobytes()) + packer.compress(changes.ravel().data) + packer.flush()


def unpack_guards(packed: bytes, ticks: int, guards: int, columns: int) -> Ints:
    count = ticks * guards * columns
    size = count * (1 + _WHOLE.itemsize)
    try:
        unpacked = zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1)
    except zstandard.ZstdError as error:
        raise Guard3DError(str(error)) from None
    if len(unpacked) != size:
        raise Guard3DError(f"it does not hold {guards:,} guards for {ticks} ticks")
    small = np.frombuffer(unpacked[:count], np.int8).reshape(columns, guards, ticks)
    numbers = np.frombuffer(unpacked[count:], _WHOLE).reshape(ticks, guards, columns) + small.T
    for first in 2, 1:  # cumsum along this axis is ten times slower for a crowd
        for tick in range(first, ticks):
            numbers[tick] += numbers[tick - 1]
    return numbers


def pack_mesh(mesh: TriangleMesh) -> tuple[bytes, bytes]:
    return mesh.vertices.astype(_REAL).tobytes(), mesh.triangles.astype(_WHOLE).tobytes()


def unpack_mesh(vertices: bytes, triangles: bytes) -> TriangleMesh:
    if len(vertices) % (3 * _REAL.itemsize) or len(triangles) % (3 * _WHOLE.itemsize):
        raise Guard3DError("it ends in the middle of a vertex or triangle")
    return as_mesh(
        np.frombuffer(vertices, _REAL).reshape(-1, 3), np.frombuffer(triangles, _WHOLE).reshape(-1, 3)
    )
