"""Checks that STL and PLY files are whole. Assimp silently reads as much of a cut one as there is."""

import re
from mmap import mmap

from guard3d.errors import Guard3DError
from guard3d.geometry.mesh import check_triangle_count

_CUT_SHORT = "the file is cut short"


def check_stl(data: mmap) -> None:
    facets = int.from_bytes(data[80:84], "little")
    is_binary = len(data) == 84 + 50 * facets
    check_triangle_count(facets if is_binary else len(re.findall(b"endfacet", data)))
    if not is_binary and data.rfind(b"endsolid") <= data.rfind(b"facet "):
        raise Guard3DError(f"{_CUT_SHORT}, or is not STL")


def check_ply(data: mmap) -> None:
    header = data[: data.find(b"end_header")]
    counts = {name: int(count) for name, count in re.findall(rb"element\s+(\w+)\s+(\d+)", header)}
    check_triangle_count(counts.get(b"face", 0))
    if re.search(rb"format\s+ascii", header):
        body = data[len(header) :].rstrip()
        last_row = body.rpartition(b"\n")[2].split()
        if body.count(b"\n") < sum(counts.values()):
            raise Guard3DError(_CUT_SHORT)
        if list(counts)[-1] == b"face" and counts[b"face"] and len(last_row) <= int(last_row[0]):
            raise Guard3DError(_CUT_SHORT)
