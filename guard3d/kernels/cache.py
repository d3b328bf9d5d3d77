"""Compiled kernels on disk: a folder for each, with numba's files and a checksum of them.

An entry is written under another name and then renamed, so a reader finds all of it or none. numba would
run whatever bytes it found, so the checksum is compared first.
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numba
from platformdirs import user_cache_path

from guard3d.kernels.helpers import OPTIONS

GENERIC_MARK = "generic-cpu"  # a file, in a folder that was compiled to be shipped
_CHECKSUM = "checksum"


def cache_folder() -> Path:
    return Path(os.environ.get("GUARD3D_CACHE") or user_cache_path("guard3d", appauthor=False)).absolute()


def is_whole(entry: Path) -> bool:
    with suppress(OSError):
        return (entry / _CHECKSUM).read_bytes() == _checksum(entry)
    return False


def load(function: Callable[..., Any], signature: tuple[Any, ...], entry: Path) -> Any:
    """numba's dispatcher for a function: from a whole entry, or else compiled now and saved as one."""
    if is_whole(entry):
        return _dispatcher(function, signature, entry)
    draft = entry.with_name(f"{entry.name}.{os.getpid()}")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        dispatcher = _dispatcher(function, signature, draft)
    except OSError:  # a cache that cannot be written costs a compile, never the run
        dispatcher = numba.njit([signature], nogil=True, **OPTIONS)(function)
    else:
        with suppress(OSError):
            (draft / _CHECKSUM).write_bytes(_checksum(draft))
            if not is_whole(entry):  # or another process has been quicker
                shutil.rmtree(entry, ignore_errors=True)
                draft.rename(entry)
    shutil.rmtree(draft, ignore_errors=True)
    return dispatcher


def _checksum(entry: Path) -> bytes:
    digest = hashlib.sha256()
    for file in sorted(entry.glob("*.nb?")):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest().encode()


def _dispatcher(function: Callable[..., Any], signature: tuple[Any, ...], folder: Path) -> Any:
    users_locators = numba.config.CACHE_LOCATOR_CLASSES
    Locator.folders[function] = folder
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **OPTIONS)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_locators
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


class Locator:
    """Tells numba where a function's files go. The folder's name already says all that they depend on."""

    folders: ClassVar[dict[Callable[..., Any], Path]] = {}

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "Locator":
        return cls(cls.folders.pop(function))

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "0"


if os.path.exists(cache_folder() / GENERIC_MARK):
    numba.config.CPU_NAME, numba.config.CPU_FEATURES = "generic", ""
