"""Where named pictures are found: a folder, a zip, or one file. A zip is never unpacked to disk."""

import os
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, TypeAlias

from lbrm._utils import limits
from lbrm._utils.errors import InputError, option, quote
from lbrm._utils.notes import note
from lbrm.io.files import File, damaged_as

Reader: TypeAlias = Callable[[str], bytes]

_UTF_8_FLAG = 0x800


class Folder(Protocol):
    def names(self, notes: list[str]) -> Iterator[str]:
        """Of all its files, with "/" after each folder."""

    def reader(self) -> AbstractContextManager[Reader]: ...


@dataclass(frozen=True)
class DiskFolder:
    root: Path

    def names(self, notes: list[str]) -> Iterator[str]:
        """Each folder is listed once, and under its own name rather than a link's."""
        root = self.root.resolve()
        seen, waiting, repeats = set(root.parents), [self.root], []
        while waiting:
            for folder, inner, files in os.walk(waiting.pop(0)):
                place = Path(folder).relative_to(self.root)
                if (real := Path(folder).resolve()) in seen:
                    repeats.append(place.as_posix())
                    inner.clear()
                    continue
                seen.add(real)
                inner[:] = sorted(name for name in inner if not name.startswith("."))
                waiting += filter(Path.is_symlink, (Path(folder, name) for name in inner))
                yield from (_composed((place / name).as_posix()) for name in files)
        if repeats:
            what = "Links to folders that were already read were skipped"
            notes.append(note(what, len(repeats), "link", repeats[0]))

    def reader(self) -> AbstractContextManager[Reader]:
        return nullcontext(self._read)

    def inside(self, folder: str) -> "DiskFolder":
        return DiskFolder(self.root / folder)

    def _read(self, name: str) -> bytes:
        path = self.root
        for part in Path(name.replace("\\", "/")).parts:
            # macOS writes an accent apart from its letter, and tables seldom do.
            spellings = (part, _composed(part), unicodedata.normalize("NFD", part))
            path /= next((each for each in spellings if os.path.lexists(path / each)), part)
        if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on overlong names)
            raise InputError("there is no such file")
        return _whole(File(name, path))


@dataclass(frozen=True)
class MemoryFolder:
    files: Mapping[str, bytes]

    def names(self, notes: list[str]) -> Iterator[str]:
        return iter(self.files)

    def reader(self) -> AbstractContextManager[Reader]:
        return nullcontext(self._read)

    def _read(self, name: str) -> bytes:
        if name not in self.files:
            raise InputError("there is no such file")
        return self.files[name]


@dataclass(frozen=True)
class ZipFolder:
    file: File
    #: The folder within it from which names start.
    root: str = ""
    #: The code page of names that are not in UTF-8.
    encoding: str | None = None

    def names(self, notes: list[str]) -> Iterator[str]:
        with self._archive() as archive:
            return iter(_members(archive, self.encoding, notes))

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        with self._archive() as archive:
            # The encoding may have been meant for a table in the zip alone.
            members = _members(archive, None, []) | _members(archive, self.encoding, [])

            def read(name: str) -> bytes:
                path = posixpath.normpath(posixpath.join(self.root, _composed(name)))
                if path not in members:
                    path = posixpath.normpath(path.replace("\\", "/"))
                if path not in members:
                    raise InputError("the zip has no such file")
                _check_size(members[path].file_size)
                with damaged_as("zip archive"), archive.open(members[path]) as stream:
                    return stream.read(limits.PICTURE_BYTES)

            yield read

    def inside(self, folder: str) -> "ZipFolder":
        return replace(self, root=folder)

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

    def names(self, notes: list[str]) -> Iterator[str]:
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


def _members(
    archive: zipfile.ZipFile, encoding: str | None, notes: list[str]
) -> dict[str, zipfile.ZipInfo]:
    members, in_doubt = {}, []
    for member in archive.infolist():
        name = _decoded_name(member, encoding)
        if name is None:
            in_doubt.append(member.filename)
            # In the code pages of Asia, the second byte of a letter may be that of a backslash.
            name = re.sub(r"(?<![^\x00-\x7f])\\", "/", member.filename)
        if not name.endswith("/"):
            members[posixpath.normpath(_composed(name)).lstrip("/")] = member
    if in_doubt:
        notes.append(
            "The names in the zip are not UTF-8, and were read as code page 437. If "
            f"{quote(in_doubt[0])} looks wrong, name theirs with "
            + option("encoding")
            + ". It may be cp850, cp866, cp932 or gbk."
        )
    return members


def _decoded_name(member: zipfile.ZipInfo, encoding: str | None) -> str | None:
    """None if its code page is not known."""
    if member.flag_bits & _UTF_8_FLAG:
        return member.filename.replace("\\", "/")
    # macOS writes UTF-8 and does not say so.
    for each in ("utf-8", encoding or "utf-8"):
        with suppress(UnicodeError, LookupError):
            return member.orig_filename.encode("cp437").decode(each).replace("\\", "/")
    return None


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
