"""The one place where a name that is written in a model or map becomes a file to open.

Levels are downloaded and passed round, and what is read from them ends up in recordings. So a level must not
be able to pass off some other file on the machine as a part of itself.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from guard3d.errors import Guard3DError


class FileKind(NamedTuple):
    """A kind of file that another may name."""

    name: str
    suffixes: tuple[str, ...]
    may_leave_folder: bool  # not if any bytes at all would pass for one


BUFFER = FileKind("buffer", (".bin", ".glbin", ".glbuf"), may_leave_folder=False)
TEMPLATE = FileKind("template", (".tx", ".tj", ".json"), may_leave_folder=True)
TILESET = FileKind("tileset", (".tsx", ".tsj", ".json", ".xml"), may_leave_folder=True)
MATERIALS = FileKind("material file", (".mtl",), may_leave_folder=True)
TEXTURE = FileKind(
    "texture",
    (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".gif", ".dds", ".webp"),
    may_leave_folder=True,
)

_sought: ContextVar[dict[Path, None] | None] = ContextVar("sought", default=None)


@contextmanager
def noting_files() -> Iterator[dict[Path, None]]:
    """Gathers the files that are sought inside, whether or not they are there, for a reload to watch."""
    files: dict[Path, None] = {}
    token = _sought.set(files)
    try:
        yield files
    finally:
        _sought.reset(token)


def referenced_file(owner: Path, reference: str, kind: FileKind) -> Path:
    """The file that `owner` names, with links followed. URIs must have been percent-decoded already."""
    named = f"the {kind.name} {reference[:200]!r}"
    written = PureWindowsPath(reference)  # which takes either kind of slash
    # Judged before the disk is asked: Windows signs in to the server of any network path that it looks at.
    if written.anchor or ":" in reference or "\0" in reference:
        raise Guard3DError(f"{named} must be a relative path; export again with relative paths")
    problem = "is missing"
    for folder in (owner.parent, owner.resolve().parent):  # they differ if the owner is a link
        path = Path(os.path.realpath(folder.joinpath(*written.parts)))
        if not kind.may_leave_folder and not path.is_relative_to(folder.resolve()):
            problem = "is outside this file's folder; move it in, or export as one file"
        elif path.suffix.lower() not in kind.suffixes:
            problem = f"must be a {' or '.join(kind.suffixes)} file"
        else:
            if (sought := _sought.get()) is not None:
                sought[path] = None
            if os.path.isfile(path):
                return path
    raise Guard3DError(f"{named} {problem}")


def optional_file(owner: Path, reference: str, kind: FileKind) -> Path | None:
    """A file that a model can do without. Its path may be the artist's own, so it is also sought nearby."""
    name = PureWindowsPath(reference).name
    for place in (reference, name, f"textures/{name}"):
        with suppress(ValueError, OSError):
            return referenced_file(owner, place, kind)
    return None
