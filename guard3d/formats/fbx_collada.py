"""Counts the triangles in FBX and Collada files, which Assimp would read whole before it told how many."""

import re
import struct
import zlib
from mmap import mmap

import numpy as np

from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import MAX_TRIANGLES, check_triangle_count

_FBX_CORNERS = re.compile(rb"PolygonVertexIndex(?:i(.{12})|: \*(\d+) \{([^}]*))", re.DOTALL)  # or as text
_FBX_ARRAY = struct.Struct("<III")  # its length, whether it is compressed, and its bytes


def check_fbx(data: mmap) -> None:
    """A mesh lists the corners of all its faces, and the last corner of each is negative."""
    count = 0
    for mesh in list(_FBX_CORNERS.finditer(data)):  # a live search would keep the file from closing
        corners = _FBX_ARRAY.unpack(mesh[1])[0] if mesh[1] else int(mesh[2])
        if corners > 3 * MAX_TRIANGLES:
            check_triangle_count(count + -(-corners // 3))  # the fewest that it can have
        faces = _binary_faces(data, mesh.start(1)) if mesh[1] else mesh[3].count(b"-")
        check_triangle_count(count := count + corners - 2 * faces)


def check_collada(data: mmap) -> None:
    triangles = sum(map(int, re.findall(rb'<triangles [^>]*?\bcount="(\d+)"', data)))
    faces = re.findall(rb"<vcount>([\d\s]*+)</vcount>\s*<p>", data)  # a skin has a <vcount> too, before <v>
    sizes = np.fromstring(b" ".join(faces).strip(), np.int64, sep=" ")
    check_triangle_count(triangles + int((sizes - 2).sum()))


def _binary_faces(data: mmap, at: int) -> int:
    length, is_compressed, size = _FBX_ARRAY.unpack_from(data, at)
    corners = data[at + _FBX_ARRAY.size : at + _FBX_ARRAY.size + size]
    try:
        corners = zlib.decompressobj().decompress(corners, 4 * length + 4) if is_compressed else corners
    except zlib.error:
        corners = b""
    if len(corners) != 4 * length:
        raise Guard3DError("the file is damaged or cut short")
    return int(np.count_nonzero(np.frombuffer(corners, "<i4") < 0))
