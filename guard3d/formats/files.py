"""What the readers of level files share."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from mmap import ACCESS_READ, mmap
from pathlib import Path
from reprlib import repr as brief

from guard3d.errors import Guard3DError

FilePath = str | os.PathLike[str]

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


@contextmanager
def mapped(path: Path) -> Iterator[mmap]:
    """A file's bytes, of which only those that are looked at are read."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        yield data


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Make whatever goes wrong with a file one line that names it.

    A damaged document can hold any value in any place, so the errors that using such a value raises
    count as damage too.
    """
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
    except (
        ValueError,
        SyntaxError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        cause = f"not a valid {kind}: {error}"
    else:
        return
    raise Guard3DError(f"{path}: {' '.join(cause.split())}") from None
