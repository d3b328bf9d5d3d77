"""Compiled kernels on disk: a file for each, which starts with a checksum of the rest.

A file is written under another name and then renamed, so a reader finds all of it or none.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from guard3d.kernels.target import Target, generic_target, native_target

SHIPPED = Path(__file__).parent / "compiled"  # only a frozen game has this folder
IS_SHIPPED = SHIPPED.is_dir()
GENERIC_MARK = "generic-cpu"  # a file, in a cache that was filled to be copied to other machines
_CHECKSUM_SIZE = 32


def cache_folder() -> Path:
    return Path(os.environ.get("GUARD3D_CACHE") or user_cache_path("guard3d", appauthor=False)).absolute()


def target_of(folder: Path) -> Target:
    return generic_target() if os.path.exists(folder / GENERIC_MARK) else native_target()


def read(file: Path) -> bytes | None:
    """The code in a file, unless that is missing or damaged."""
    with suppress(OSError):
        content = file.read_bytes()
        if sha256(code := content[_CHECKSUM_SIZE:]).digest() == content[:_CHECKSUM_SIZE]:
            return code
    return None


def write(file: Path, code: bytes) -> None:
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.write_bytes(sha256(code).digest() + code)
        draft.replace(file)
    except OSError:
        draft.unlink(missing_ok=True)
        if read(file) is None:  # or another process was quicker, and on Windows a third has the file open
            raise
