"""Where named pictures are found: a folder, a zip, or one file. A zip is never unpacked to disk."""

import os
import posixpath
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeAlias

from lbrm.base import limits
from lbrm.base.errors import InputError
from lbrm.reading.files import File, damaged_as

Reader: TypeAlias = Callable[[str], bytes]

_UTF_8_FLAG = 0x800


class Folder(Protocol):
    def names(self) -> Iterator[str]:
        """Of all its files, with "/" after each folder."""

    def reader(self) -> AbstractContextManager[Reader]: ...


@dataclass(frozen=True)
class DiskFolder:
    root: Path

    def names(self) -> Iterator[str]:
        for folder, _, files in os.walk(self.root, followlinks=True):
            yield from (Path(folder, name).relative_to(self.root).as_posix() for name in files)

    def reader(self) -> AbstractContextManager[Reader]:
        return nullcontext(self._read)

    def inside(self, folder: str) -> "DiskFolder":
        return DiskFolder(self.root / folder)

    def _read(self, name: str) -> bytes:
        path = self.root / name.replace("\\", "/")
        if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on overlong names)
            raise InputError("there is no such file")
        return _whole(File(name, path))


@dataclass(frozen=True)
class ZipFolder:
    file: File
    #: The folder within it from which names start.
    root: str = ""

    def names(self) -> Iterator[str]:
        with self._archive() as archive:
            return iter(_members(archive))

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        with self._archive() as archive:
            members = _members(archive)

            def read(name: str) -> bytes:
                path = posixpath.normpath(posixpath.join(self.root, _normal(name)))
                if path not in members:
                    raise InputError("the zip has no such file")
                _check_size(members[path].file_size)
                with damaged_as("zip archive"), archive.open(members[path]) as stream:
                    return stream.read(limits.PICTURE_BYTES)

            yield read

    def inside(self, folder: str) -> "ZipFolder":
        return ZipFolder(self.file, folder)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        self.file.expect(b"PK", most=limits.ZIP_BYTES)
        with self.file.open() as stream:
            with damaged_as("zip archive"):
                archive = zipfile.ZipFile(stream)
            with archive:
                yield archive


@dataclass(frozen=True)
class OneFile:
    file: File

    def names(self) -> Iterator[str]:
        yield self.file.name

    def reader(self) -> AbstractContextManager[Reader]:
        return nullcontext(lambda _: _whole(self.file))


def _whole(file: File) -> bytes:
    _check_size(file.size)
    with file.open() as stream:
        return stream.read()


def _check_size(n_bytes: int) -> None:
    if n_bytes > limits.PICTURE_BYTES:
        raise InputError(f"it takes more than {limits.size(limits.PICTURE_BYTES)}")


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members = {}
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF_8_FLAG:  # macOS writes UTF-8 and does not say so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not _normal(name).endswith("/"):
            members[posixpath.normpath(_normal(name)).lstrip("/")] = member
    return members


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/")
