"""Writing files so that a crash or a full disk never leaves half of one, and none is lost by chance."""

import errno
import os
import shutil
import tempfile
from itertools import chain, count
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """Swap the whole content at once. The file keeps its permissions, and a link stays a link."""
    path = path.resolve()
    if not os.access(path, os.W_OK):  # a rename would get past the file's being read-only
        raise PermissionError(errno.EACCES, "the file is read-only")
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".guard3d-")
    try:
        with open(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def create_file(path: Path, content: bytes) -> None:
    """Write a file that must not exist yet."""
    path.touch(exist_ok=False)  # claims the name, with the permissions that new files get
    try:
        replace_file(path, content)
    except OSError:
        path.unlink()
        raise


def create_beside(path: Path, content: bytes) -> Path:
    """Write to `path` or, if that name is taken, to the first free one of name-2, name-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    free = next(each for each in chain([path], numbered) if not os.path.lexists(each))
    create_file(free, content)
    return free
