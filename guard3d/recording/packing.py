"""Arrays to bytes and back."""

import math

import numpy as np
import zstandard

from guard3d.checks import Ints
from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import TriangleMesh, as_mesh

_WHOLE, _REAL = np.dtype("<i4"), np.dtype("<f8")


def pack_guards(numbers: Ints) -> bytes:
    """(ticks, guards, columns), as changes of change: steady walking, like standing, comes to noughts."""
    changes = numbers.astype(_WHOLE)
    changes[1:] -= numbers[:-1]
    changes[1:] -= changes[:-1].copy()
    return zstandard.compress(changes.reshape(len(changes), -1).T.tobytes(), level=1)


def unpack_guards(packed: bytes, ticks: int, guards: int, columns: int) -> Ints:
    size = math.prod((ticks, guards, columns, _WHOLE.itemsize))
    try:
        unpacked = zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1)
    except zstandard.ZstdError as error:
        raise Guard3DError(str(error)) from None
    if len(unpacked) != size:
        raise Guard3DError(f"it does not hold {guards:,} guards for {ticks} ticks")
    changes = np.frombuffer(unpacked, _WHOLE).reshape(guards, columns, ticks)
    return changes.cumsum(axis=2, dtype=np.int32).cumsum(axis=2, dtype=np.int32).transpose(2, 0, 1)


def pack_mesh(mesh: TriangleMesh) -> tuple[bytes, bytes]:
    return mesh.vertices.astype(_REAL).tobytes(), mesh.triangles.astype(_WHOLE).tobytes()


def unpack_mesh(vertices: bytes, triangles: bytes) -> TriangleMesh:
    if len(vertices) % (3 * _REAL.itemsize) or len(triangles) % (3 * _WHOLE.itemsize):
        raise Guard3DError("it ends in the middle of a vertex or triangle")
    return as_mesh(
        np.frombuffer(vertices, _REAL).reshape(-1, 3), np.frombuffer(triangles, _WHOLE).reshape(-1, 3)
    )
