"""Embree 4, through its C interface.

The library comes in the `embreex` wheel. That package's own classes copy a mesh number by number, which
takes longer than baking the level.
"""

import ctypes
import weakref
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

from guard3d._jit import inlined_helper, kernel
from guard3d.checks import Bools, Ints, Records

Singles = NDArray[np.float32]

# Values and layouts from Embree's headers.
_ROBUST = 4  # or rays slip between triangles at shared edges
_TRIANGLES = 0
_QUICK = 0
_INDEX_BUFFER, _VERTEX_BUFFER = 0, 1
_THREE_INTS, _THREE_SINGLES = 0x5003, 0x9003
_RAY = np.dtype(
    [
        ("origin", "f4", 3),
        ("near", "f4"),
        ("direction", "f4", 3),
        ("time", "f4"),
        ("far", "f4"),
        ("mask", "i4"),
        ("unused", "i4", 22),  # the rest of RTCRayHit
    ]
)

_HANDLE, _ENUM, _SIZE = ctypes.c_void_p, ctypes.c_uint, ctypes.c_size_t
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "rtcNewDevice": (_HANDLE, ctypes.c_char_p),
    "rtcNewScene": (_HANDLE, _HANDLE),
    "rtcSetSceneFlags": (None, _HANDLE, _ENUM),
    "rtcSetSceneBuildQuality": (None, _HANDLE, _ENUM),
    "rtcSetGeometryBuildQuality": (None, _HANDLE, _ENUM),
    "rtcCommitScene": (None, _HANDLE),
    "rtcReleaseScene": (None, _HANDLE),
    "rtcNewGeometry": (_HANDLE, _HANDLE, _ENUM),
    "rtcSetSharedGeometryBuffer": (None, _HANDLE, _ENUM, _ENUM, _ENUM, _HANDLE, _SIZE, _SIZE, _SIZE),
    "rtcCommitGeometry": (None, _HANDLE),
    "rtcAttachGeometry": (_ENUM, _HANDLE, _HANDLE),
    "rtcReleaseGeometry": (None, _HANDLE),
    "rtcOccluded1": (None, _HANDLE, _HANDLE, _HANDLE),
    "rtcIntersect1": (None, _HANDLE, _HANDLE, _HANDLE),
}

# Embree's quick tree takes a fifth of the time to build, and rays take about 40% longer in it. That pays in
# a finely modelled level, where the careful tree would take longer than baking the floor.
_MANY_TRIANGLES = 2000
_DENSE = 5  # triangles to a square metre of the ground plan


class Embree:
    def __init__(self, vertices: Singles, triangles: Ints) -> None:
        library, device = _library(), _device()
        self._scene = scene = library.rtcNewScene(device)
        weakref.finalize(self, library.rtcReleaseScene, scene).atexit = False  # threads may still be casting
        library.rtcSetSceneFlags(scene, _ROBUST)
        # Embree keeps pointers to these, and reads four numbers at a time.
        self._vertices = np.append(vertices, np.float32(0))
        self._triangles = np.ascontiguousarray(triangles, np.int32)
        geometry = library.rtcNewGeometry(device, _TRIANGLES)
        for kind, layout, array in (
            (_VERTEX_BUFFER, _THREE_SINGLES, self._vertices),
            (_INDEX_BUFFER, _THREE_INTS, self._triangles),
        ):
            rows = array.ctypes.data, 0, 3 * array.itemsize, array.size // 3
            library.rtcSetSharedGeometryBuffer(geometry, kind, 0, layout, *rows)
        if _is_finely_modelled(vertices, triangles):
            library.rtcSetSceneBuildQuality(scene, _QUICK)
            library.rtcSetGeometryBuildQuality(geometry, _QUICK)
        library.rtcCommitGeometry(geometry)
        library.rtcAttachGeometry(scene, geometry)
        library.rtcReleaseGeometry(geometry)
        library.rtcCommitScene(scene)

    def misses(self, origins: Singles, directions: Singles, lengths: Singles) -> Bools:
        misses = np.empty(len(lengths), bool)
        _find_misses(self._scene, origins, directions, lengths, np.zeros(1, _RAY), misses)
        return misses

    def reach(self, origins: Singles, directions: Singles, lengths: Singles) -> Singles:
        reach = np.empty_like(lengths)
        _find_reach(self._scene, origins, directions, lengths, np.zeros(1, _RAY), reach)
        return reach


def _is_finely_modelled(vertices: Singles, triangles: Ints) -> bool:
    if len(triangles) < _MANY_TRIANGLES:
        return False
    width, _, depth = np.ptp(vertices[triangles[:: len(triangles) // 1000, 0]], axis=0)
    return len(triangles) > _DENSE * width * depth


@cache
def _library() -> ctypes.CDLL:
    from embreex import rtcore  # loads Embree and all that it needs

    # A wheel bundles the library. A build against the system's reaches it through the extension module.
    path = next(Path(rtcore.__file__).parents[1].glob("embreex*/**/*embree4*"), rtcore.__file__)
    library = ctypes.CDLL(str(path))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
        add_symbol(name, ctypes.cast(function, _HANDLE).value)
    return library


@cache
def _device() -> int:
    return _library().rtcNewDevice(None)


def _ray_query(name: str) -> Any:
    """One of Embree's functions of a scene and a ray. Kernels know it by name, so that they can be cached."""
    symbol = types.ExternalFunction(name, types.void(types.uintp, types.uintp, types.uintp))

    def query(scene: int, ray: int) -> None:
        getattr(_library(), name)(scene, ray, None)

    overload(query, inline="always")(lambda scene, ray: lambda scene, ray: symbol(scene, ray, 0))
    return query


_occlude, _intersect = _ray_query("rtcOccluded1"), _ray_query("rtcIntersect1")


@kernel
def _find_misses(
    scene: int, origins: Singles, directions: Singles, lengths: Singles, ray: Records, misses: Bools
) -> None:
    for row in range(len(lengths)):
        _occlude(scene, _loaded(ray, origins, directions, lengths, row))
        misses[row] = ray[0]["far"] >= 0  # a hit makes it -inf


@kernel
def _find_reach(
    scene: int, origins: Singles, directions: Singles, lengths: Singles, ray: Records, reach: Singles
) -> None:
    for row in range(len(lengths)):
        _intersect(scene, _loaded(ray, origins, directions, lengths, row))
        reach[row] = ray[0]["far"]


@inlined_helper
def _loaded(ray: Records, origins: Singles, directions: Singles, lengths: Singles, row: int) -> int:
    """Write one row into the ray, and return its address."""
    for axis in range(3):
        ray[0]["origin"][axis], ray[0]["direction"][axis] = origins[row, axis], directions[row, axis]
    ray[0]["far"], ray[0]["mask"] = lengths[row], -1
    return ray.ctypes.data
