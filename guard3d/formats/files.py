"""What the readers of level files share."""

import gc
import math
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guard3d.errors import Guard3DError

FilePath = str | os.PathLike[str]
Reals = NDArray[np.float64]  # of any shape, as no kernel takes them
Indices = NDArray[Any]  # whole numbers, of any shape and width

MAX_MODEL_BYTES = 500_000_000

# A damaged file can hold any value in any place, so what using a wrong value raises counts as damage.
DAMAGE = (
    ValueError,
    SyntaxError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    struct.error,
    zlib.error,
)

_LFS_POINTER = b"version https://git-lfs"


def as_path(value: FilePath) -> Path:
    name = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(name, str) or "\0" in name:
        raise Guard3DError(f"path must be text or a Path, not {brief(value)}")
    return Path(name)


def check_file(path: Path, most_bytes: int) -> None:
    """Refuse all but an ordinary file of a size within the limit."""
    if not path.is_file():
        raise Guard3DError("it is a folder, not a file" if path.is_dir() else "no such file")
    size = path.stat().st_size
    if not size:
        raise Guard3DError("the file is empty")
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise Guard3DError("it is only a Git LFS pointer; fetch the real file with `git lfs pull`")
    if size > most_bytes:
        raise Guard3DError(
            f"the file is {math.ceil(size / 1e6):,} MB, over the limit of {most_bytes / 1e6:,.0f} MB; "
            "leave out what guards do not need"
        )


def numbers(text: str | bytes, dtype: type = np.float64) -> NDArray[Any]:
    """The numbers in text, between white space."""
    if not text or text.isspace():  # of which numpy would make -1
        return np.zeros(0, dtype)
    try:
        return np.fromstring(text, dtype, sep=" ")
    except ValueError:
        raise ValueError("a list of numbers holds something else") from None


def stated_opacity(opacity: float) -> float:
    """An opacity in OBJ, FBX or Collada. Many exporters have these backward, and write 0 for opaque."""
    return min(opacity, 1.0) if opacity > 0 else 1.0


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large scene is millions of small objects, and scanning them as they pile up would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Make whatever goes wrong with a file one line that names it."""
    try:
        yield
    except Guard3DError as error:
        cause = str(error)
    except OSError as error:
        cause = error.strerror or str(error)
    except MemoryError:
        cause = "there is too little memory to read it; leave out what guards do not need"
    except KeyError as error:
        cause = f"not a valid {kind}: {error} is missing"
    except DAMAGE as error:
        cause = f"not a valid {kind}: {error}"
    else:
        return
    raise Guard3DError(f"{path}: {' '.join(cause.split())}") from None
