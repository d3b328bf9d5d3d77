"""Save format 1: a heading, a SHA-256, and then zlib data, which is JSON followed by arrays in .npy form."""

import hashlib
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from typing import Any

import numpy as np

from guard3d.errors import Guard3DError

FORMAT = 1
MAX_BYTES = 2**31  # unpacked
_HEADING = b"guard3d save "
_CONTAINERS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def pack(data: dict[str, Any]) -> bytes:
    arrays: list[np.ndarray] = []
    body = io.BytesIO()
    body.write(json.dumps(_encode(data, arrays)).encode() + b"\n")
    for array in arrays:
        np.save(body, array, allow_pickle=False)
    packed = zlib.compress(body.getvalue(), 1)
    return b"%s%d\n%s%s" % (_HEADING, FORMAT, hashlib.sha256(packed).digest(), packed)


def unpack(save: Any) -> dict[str, Any]:
    if not isinstance(save, bytes | bytearray | memoryview):
        raise Guard3DError(f"a save must be the bytes that save_state() gave, not {brief(save)}")
    heading, _, rest = bytes(save).partition(b"\n")
    if not heading.startswith(_HEADING):
        raise Guard3DError("this is not a guard3d save")
    if hashlib.sha256(rest[32:]).digest() != rest[:32]:
        raise Guard3DError("this save is damaged; saves are binary, so write and read them as bytes")
    with refusing_damage():
        if (number := int(heading[len(_HEADING) :])) != FORMAT:
            raise Guard3DError(f"this save is in format {number}; upgrade guard3d to load it")
        body = io.BytesIO(zlib.decompressobj().decompress(rest[32:], MAX_BYTES))
        return dict(_decode(json.loads(body.readline()), body))


@contextmanager
def refusing_damage() -> Iterator[None]:
    """For data that has its checksum, and still is not what a save holds."""
    try:
        yield
    except Guard3DError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        EOFError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        zlib.error,
    ) as error:
        raise Guard3DError(f"this save is damaged: {type(error).__name__}, {brief(str(error))}") from None


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """What JSON lacks is an object with one key, which says what it is. Arrays follow in order."""
    if isinstance(value, np.ndarray | bytes):
        arrays.append(np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value)
        return {"bytes" if isinstance(value, bytes) else "array": None}
    if isinstance(value, dict):
        return {"dict": [[_encode(key, arrays), _encode(each, arrays)] for key, each in value.items()]}
    if isinstance(value, list):
        return [_encode(each, arrays) for each in value]
    for name, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            return {name: [_encode(each, arrays) for each in value]}
    return value.item() if isinstance(value, np.generic) else value


def _decode(written: Any, arrays: io.BytesIO) -> Any:
    if isinstance(written, list):
        return [_decode(each, arrays) for each in written]
    if not isinstance(written, dict):
        return written
    ((kind, items),) = written.items()
    if kind in ("array", "bytes"):
        array = np.load(arrays, allow_pickle=False, max_header_size=1 << 16)
        return array.tobytes() if kind == "bytes" else array
    return (dict if kind == "dict" else _CONTAINERS[kind])(_decode(items, arrays))
