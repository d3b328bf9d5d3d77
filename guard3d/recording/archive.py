"""The zip file that a recording is: reading one that may be damaged, and writing one that loses none."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import ValidationError

from guard3d.atomic_write import draft_beside, move_into_place
from guard3d.errors import Guard3DError
from guard3d.recording.codec import adapter_for
from guard3d.recording.schema import FORMAT, KIND, MANIFEST, Manifest

Kind = TypeVar("Kind")

MAX_BYTES = 4 * 2**30  # of all members, unzipped
MAX_JSON_BYTES, MAX_MEMBER_BYTES = 64 * 2**20, 384 * 2**20  # the larger has room for any level's vertices

# The first member is empty. Its name stands at a fixed place, and tells even a cut-off recording as one.
_MARK, _MARK_AT = "guard3d-recording", 30
_ENDING_BYTES, _BYTES_TO_LIST = 2**16, 128  # for the manifest, and for each member in the zip's list
_ZIP_FAULTS = BadZipFile, EOFError, zlib.error, RuntimeError, ValueError, OSError, OverflowError


def is_recording(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_MARK_AT + len(_MARK))
    return start.startswith(b"PK") and start[_MARK_AT:] == _MARK.encode()


def _most_bytes(name: str) -> int:
    return MAX_JSON_BYTES if name.endswith((".json", ".toml")) else MAX_MEMBER_BYTES


class Archive:
    """An open recording's members."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.stat()
            if not is_recording(path):
                raise Guard3DError(f"{path}: this is not a guard3d recording; --record writes one")
        except OSError as error:
            raise Guard3DError(f"{path}: {error.strerror}") from None
        try:
            self._zip = ZipFile(path)
        except _ZIP_FAULTS:
            raise Guard3DError(f"{path}: the recording is truncated, or damaged at its end") from None
        self._names = set(self._zip.namelist())

    def read_manifest(self) -> Manifest:
        """Check every member's size and checksum, and then read the manifest."""
        self._check_sizes()
        self._check_format()
        for name in self._names:
            self.read(name)
        return self.parse(MANIFEST, Manifest)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        with self.blaming(name):
            if name not in self._names:
                raise Guard3DError("it is missing")
            try:
                with self._zip.open(name) as member:  # with no size given, zlib would not stop at that size
                    return member.read(self._zip.getinfo(name).file_size + 1)
            except _ZIP_FAULTS:
                raise Guard3DError("it does not match its checksum") from None

    def parse(self, name: str, kind: type[Kind]) -> Kind:
        content = self.read(name)
        with self.blaming(name):
            return adapter_for(kind).validate_json(content, strict=True)

    @contextmanager
    def blaming(self, part: str) -> Iterator[None]:
        """Call the recording damaged if what is made inside cannot be made of its values."""
        try:
            yield
        except (ValueError, TypeError, LookupError) as error:
            cause = str(error)
            if isinstance(error, ValidationError):
                first = error.errors()[0]
                cause = " ".join([*map(str, first["loc"]), first["msg"]])
            raise self.damage(part, cause) from None

    def damage(self, part: str, cause: str) -> Guard3DError:
        return Guard3DError(f"{self.path}: the recording is damaged: {part}: {' '.join(cause[:200].split())}")

    def close(self) -> None:
        self._zip.close()

    def _check_sizes(self) -> None:
        members = self._zip.infolist()
        too_big = f"{self.path}: unzipped, it would be larger than any recording"
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise Guard3DError(f"{too_big} ({MAX_BYTES >> 30} GiB)")
        for member in members:
            if member.file_size > (most := _most_bytes(member.filename)):
                raise Guard3DError(f"{too_big} ({most >> 20} MiB for {member.filename[:60]})")
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others unpack with no bound
                raise Guard3DError(f"{self.path}: it has been zipped again, by a method other than deflate")

    def _check_format(self) -> None:
        """Before all else in the manifest, which a later format may lay out in another way."""
        header = self.parse(MANIFEST, dict[str, Any])
        number = header.get("format")
        if header.get("kind") != KIND or type(number) is not int or number < 1:
            raise self.damage(MANIFEST, "it names no format")
        if number > FORMAT:
            raise Guard3DError(
                f"{self.path}: the recording is in format {number}, and this guard3d reads up to {FORMAT}: "
                "upgrade guard3d"
            )


class Draft:
    """A recording being written beside `path`. Whatever is at `path` stays until `publish`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._bytes, self._is_whole = 0, False
        with self._naming_faults():
            self._target = Path(os.path.realpath(path))
            if self._target.is_dir():
                raise Guard3DError(f"{path} is a folder: give the recording a file name")
            if not self._may_replace():
                raise Guard3DError(f"{path} exists, and is not a recording: choose another name")
            if self._target.exists() and not os.access(path, os.W_OK):
                raise Guard3DError(f"{path} is read-only: choose another name")
            self._file = draft_beside(self._target)
            self._stream = self._file.open("xb")
            self._zip = ZipFile(self._stream, "w")
        self._write(_MARK, b"")

    def add(self, members: dict[str, bytes]) -> None:
        size = sum(map(len, members.values()))
        if self._bytes + size > MAX_BYTES - MAX_JSON_BYTES:
            raise Guard3DError(f"{self.path}: a recording holds at most {MAX_BYTES >> 30} GiB")
        for name, content in members.items():
            if len(content) > _most_bytes(name):
                raise Guard3DError(f"{self.path}: {name} would be over {_most_bytes(name) >> 20} MiB")
        self._bytes += size
        with self._naming_faults():
            self._claim_room(size)
            for name, content in members.items():
                self._write(name, content)

    def publish(self, manifest: Manifest, replace: bool) -> Path:
        """Finish the file and give it its name: a numbered one, if what is there is not to be replaced."""
        with self._naming_faults():
            self._write(MANIFEST, json.dumps(manifest.model_dump()).encode())
            self._zip.close()
            with self._stream as stream:
                stream.truncate()
                os.fsync(stream.fileno())
        self._is_whole = True
        try:
            target = move_into_place(self._file, self._target, replace and self._may_replace())
        except OSError:  # a whole recording under an odd name is better than none
            return self._file
        return self.path if target == self._target else target

    def discard(self) -> None:
        if self._is_whole:
            return
        with suppress(OSError), closing(self._stream):
            self._zip.close()
        self._file.unlink(missing_ok=True)

    def _claim_room(self, size: int) -> None:
        """Pad the file ahead of the writing, so that a disk which fills up has left room to finish it."""
        self._stream.flush()
        wanted = self._stream.tell() + size + _ENDING_BYTES + _BYTES_TO_LIST * len(self._zip.infolist())
        with self._file.open("ab") as padding:
            padding.write(bytes(max(wanted - padding.tell(), 0)))

    def _may_replace(self) -> bool:
        target = self._target
        with suppress(PermissionError):  # a program that holds it may not even let it be read
            is_empty = target.is_file() and not target.stat().st_size
            return not target.exists() or is_empty or is_recording(target)
        return False

    def _write(self, name: str, content: bytes) -> None:
        # A bare ZipInfo has no date, so the same run always gives the same bytes.
        self._zip.writestr(ZipInfo(name), content, ZIP_STORED if name.endswith(".zst") else ZIP_DEFLATED)

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Guard3DError(f"{self.path}: cannot write the recording: {error.strerror}") from None
