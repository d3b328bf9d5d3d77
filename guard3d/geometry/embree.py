"""Embree 4, through its C interface.

The library comes in the `embreex` wheel. That package's own classes copy a mesh number by number, which
takes longer than baking the level.
"""

import ctypes
import weakref
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard3d.arrays import IntRows
from guard3d.kernels import intrinsic

Singles = NDArray[np.float32]

# Values and layouts from Embree's headers.
_DYNAMIC = 1
_ROBUST = 4  # or rays slip between triangles at shared edges
_TRIANGLES = 0
_QUICK = 0
_INDEX_BUFFER, _VERTEX_BUFFER = 0, 1
_THREE_INTS, _THREE_SINGLES = 0x5003, 0x9003


# An RTCRayHit is 32 words: origin, near, direction, time and far come first.
_WORDS, FAR, MASK, TRIANGLE, MESH = 32, 8, 9, 17, 18
Ray = tuple[float, float, float, float, float, float, float, float, float]  # the words up to `far`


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
    "rtcSetGeometryMask": (None, _HANDLE, _ENUM),
    "rtcAttachGeometryByID": (None, _HANDLE, _HANDLE, _ENUM),
    "rtcDetachGeometry": (None, _HANDLE, _ENUM),
    "rtcReleaseGeometry": (None, _HANDLE),
}

# Embree's quick tree takes a fifth of the time to build, and rays take about 40% longer in it. That pays in
# a finely modelled level, where the careful tree would take longer than baking the floor.
_MANY_TRIANGLES = 2000
_DENSE = 5  # triangles to a square metre of the ground plan


class RayScene(NamedTuple):
    """Addresses: of an engine's triangles, and of its two queries, which shorten a ray that hits one."""

    handle: int
    any_hit: int  # may shorten it to -inf
    first_hit: int


RayQuery = ctypes.CFUNCTYPE(None, _HANDLE, ctypes.POINTER(ctypes.c_float), _HANDLE)


class Embree:
    """Numbered meshes. Both sides of a triangle stop a ray, if the ray's mask has a bit of the mesh's."""

    def __init__(self, is_dynamic: bool = False) -> None:
        """A dynamic scene has a tree for each mesh, so a change builds only the trees of the new ones."""
        library = _library()
        scene = library.rtcNewScene(_device())
        weakref.finalize(self, library.rtcReleaseScene, scene).atexit = False  # threads may still be casting
        library.rtcSetSceneFlags(scene, _ROBUST | (_DYNAMIC if is_dynamic else 0))
        if is_dynamic:
            library.rtcSetSceneBuildQuality(scene, _QUICK)
        self.scene = RayScene(scene, address_of(library.rtcOccluded1), address_of(library.rtcIntersect1))
        self._buffers: dict[int, tuple[Singles, IntRows]] = {}  # Embree keeps pointers to these

    def add(self, number: int, vertices: Singles, triangles: IntRows, mask: int) -> None:
        library, scene = _library(), self.scene.handle
        geometry = library.rtcNewGeometry(_device(), _TRIANGLES)
        padded = np.append(vertices, np.float32(0))  # it reads four numbers at a time
        self._buffers[number] = padded, triangles
        for kind, layout, array in (
            (_VERTEX_BUFFER, _THREE_SINGLES, padded),
            (_INDEX_BUFFER, _THREE_INTS, triangles),
        ):
            rows = array.ctypes.data, 0, 3 * array.itemsize, array.size // 3
            library.rtcSetSharedGeometryBuffer(geometry, kind, 0, layout, *rows)
        if _is_finely_modelled(vertices, triangles):
            library.rtcSetSceneBuildQuality(scene, _QUICK)
            library.rtcSetGeometryBuildQuality(geometry, _QUICK)
        library.rtcSetGeometryMask(geometry, mask)
        library.rtcCommitGeometry(geometry)
        library.rtcAttachGeometryByID(scene, geometry, number)
        library.rtcReleaseGeometry(geometry)

    def remove(self, number: int) -> None:
        _library().rtcDetachGeometry(self.scene.handle, number)
        del self._buffers[number]

    def commit(self) -> None:
        """No ray may be cast between a change and this."""
        _library().rtcCommitScene(self.scene.handle)


def _is_finely_modelled(vertices: Singles, triangles: IntRows) -> bool:
    if len(triangles) < _MANY_TRIANGLES:
        return False
    some = vertices.take(triangles[:: len(triangles) // 1000, 0], axis=0)
    return len(triangles) > _DENSE * float(np.ptp(some[:, 0]) * np.ptp(some[:, 2]))


@cache
def _library() -> ctypes.CDLL:
    from embreex import rtcore  # loads Embree and all that it needs

    # A wheel bundles the library. A build against the system's reaches it through the extension module.
    path = next(Path(rtcore.__file__).parents[1].glob("embreex*/**/*embree4*"), rtcore.__file__)
    library = ctypes.CDLL(str(path))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


@cache
def _device() -> int:
    return _library().rtcNewDevice(None)


def address_of(function: Any) -> int:
    return ctypes.cast(function, _HANDLE).value or 0


def _emit_cast(builder: Any, query: Any, scene: Any, mask: Any, ray: Any) -> Any:
    """numba can call a C function only by name, and has no way to put a struct on the stack."""
    from llvmlite import ir

    single, whole, address = ir.FloatType(), ir.IntType(32), ir.IntType(64)
    struct = ir.VectorType(single, _WORDS)
    with builder.goto_entry_block():
        words = builder.alloca(struct)
    words.align, filled = 16, ir.Constant(struct, None)
    values = [builder.fptrunc(builder.extract_value(ray, word), single) for word in range(FAR + 1)]
    for word, value in enumerate([*values, builder.bitcast(builder.trunc(mask, whole), single)]):
        filled = builder.insert_element(filled, value, address(word))
    builder.store(filled, words, align=16)
    function = ir.FunctionType(ir.VoidType(), [address, words.type, address])
    builder.call(builder.inttoptr(query, function.as_pointer()), [scene, words, address(0)])
    filled = builder.load(words, align=16)
    far, *hit = (builder.extract_element(filled, address(word)) for word in (FAR, MESH, TRIANGLE))
    values = [
        builder.fpext(far, ir.DoubleType()),
        *(builder.zext(builder.bitcast(v, whole), address) for v in hit),
    ]
    result = ir.LiteralStructType([value.type for value in values])(ir.Undefined)
    for place, value in enumerate(values):
        result = builder.insert_value(result, value, place)
    return result


@intrinsic(_emit_cast)
def cast_ray(query: int, scene: int, mask: int, ray: Ray) -> tuple[float, int, int]:
    """Run one of a `RayScene`'s queries. Gives the ray's new `far`, and the mesh and triangle hit."""
    words = np.zeros(_WORDS + 3, np.float32)
    words = words[-words.ctypes.data % 16 // 4 :]  # Embree needs them aligned
    words[: len(ray)], (whole := words.view(np.int32))[MASK] = ray, mask
    RayQuery(query)(scene, words.ctypes.data_as(ctypes.POINTER(ctypes.c_float)), None)
    return float(words[FAR]), int(whole[MESH]), int(whole[TRIANGLE])
