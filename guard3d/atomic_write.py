"""Writing files so that a crash or a full disk never leaves half of one, and none is lost by chance."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from itertools import chain, count
from pathlib import Path


def write_file(path: Path, content: bytes, replace: bool = True) -> Path:
    """Write a whole file in one step, and return where it is: see `move_into_place`.

    A file that is replaced keeps its permissions, and a link stays a link.
    """
    target = Path(os.path.realpath(path)) if replace else path
    is_replacing = replace and target.exists()
    if is_replacing and not os.access(target, os.W_OK):  # a rename would get past this
        raise PermissionError(errno.EACCES, "the file is read-only")
    draft = draft_beside(target)
    try:
        with draft.open("xb") as file:
            if is_replacing:
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        written = move_into_place(draft, target, replace)
    finally:
        draft.unlink(missing_ok=True)
    return path if written == target else written


def draft_beside(path: Path) -> Path:
    """A name for a file that will take the place of `path` when it is whole."""
    return path.with_name(f".guard3d-{secrets.token_hex(4)}.part")


def move_into_place(draft: Path, path: Path, replace: bool) -> Path:
    """Name a draft `path`, or else the first free one of name-2, name-3 and so on. Returns that name.

    It is numbered when the file at `path` may not be replaced, or cannot be: Windows refuses while any
    program has that file open.
    """
    if replace:
        with suppress(OSError):
            return draft.replace(path)
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    free = next(each for each in chain([path], numbered) if not os.path.lexists(each))
    free.touch(exist_ok=False)  # claims the name
    try:
        return draft.replace(free)
    except OSError:
        free.unlink()
        raise
