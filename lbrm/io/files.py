"""A file on disk or an upload: its bytes, its text, and whether it is what its name says."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

from charset_normalizer import from_bytes

from lbrm._utils import limits
from lbrm._utils.errors import InputError, option, quote

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
_NAME_IT = "name its encoding with " + option("encoding") + "."
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"MATLAB 5": "a MATLAB file",
    b"MATLAB 7.3": "a MATLAB 7.3 file (save it with -v7)",
    b"\x1f\x8b": "a gzip file",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x93NUMPY": "a bare NumPy array",
    b"\x80\x04\x95": "a pickle, which is never opened",
    b"\x80\x05\x95": "a pickle, which is never opened",
    b"SQLite format": "an SQLite database",
    b"<!DOCTYPE": "a web page or an XML document",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}


@dataclass(frozen=True)
class File:
    """A name, with the path or the uploaded bytes behind it."""

    name: str
    content: Path | bytes

    @classmethod
    def of(cls, source: "FileLike") -> "File":
        if isinstance(source, File):
            return source
        path = Path(source)
        if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on overlong names)
            raise InputError(f"{path}: there is no such file.")
        return cls(path.name, path)

    @property
    def gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def open(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise InputError(f"it cannot be read: {error.strerror}.") from None

    def expect(
        self, *signatures: bytes, most: float = limits.FILE_BYTES, allowed: tuple[bytes, ...] = ()
    ) -> None:
        """Refuse a file that is empty, too large, or does not start with one of the signatures."""
        if self.size == 0:
            raise InputError("the file is empty.")
        if self.size > most:
            raise InputError(
                f"it takes {limits.size(self.size)}, and the limit is {limits.size(most)}. "
                "Use a part of it; a large table can also be saved as Parquet."
            )
        with self.open() as stream:
            _check_kind(stream.read(16), signatures, allowed)

    def text(
        self,
        encoding: str | None,
        notes: list[str],
        most: int = limits.FILE_BYTES,
        allowed: tuple[bytes, ...] = (),
    ) -> str:
        """The start of another kind of file is refused, unless it is ``allowed``."""
        signatures = [b"\x1f\x8b"] if self.gzipped else []
        self.expect(*signatures, most=most, allowed=allowed)
        with self.open() as stream:
            data = (
                _gunzip(stream, min(most, limits.UNPACKED_BYTES)) if self.gzipped else stream.read()
            )
        _check_kind(data[:16], (), allowed)
        limits.require_memory(8 * len(data), "reading it", "Save it as Parquet, or use fewer rows.")
        text = _decode(data, encoding, notes).lstrip("\ufeff").rstrip("\x1a")
        if "\0" in text:
            raise InputError("it is not plain text. Save it as UTF-8, or " + _NAME_IT)
        if not text or text.isspace():
            raise InputError("the file is empty.")
        return text

    def check_archive(self, most: int = limits.UNPACKED_BYTES) -> None:
        """Refuse a zip file that would unpack to too much."""
        with damaged_as("zip archive"), self.open() as stream, zipfile.ZipFile(stream) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), most)


FileLike: TypeAlias = File | str | os.PathLike[str]


def _check_kind(start: bytes, signatures: tuple[bytes, ...], allowed: tuple[bytes, ...]) -> None:
    found = next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), None)
    is_expected = start.startswith(signatures or allowed)
    if not is_expected and (found or signatures):
        raise InputError(
            f"it is not the type of file that its name says: it looks like "
            f"{found or 'plain text, or an unknown format'}. Give it the right ending, or save "
            "it again in the format that you meant."
        )


def check_unpacked(n_bytes: int, most: int = limits.UNPACKED_BYTES) -> None:
    if n_bytes > most:
        raise InputError(
            f"it unpacks to more than {limits.size(most)}, which is the limit. Use a part of it."
        )


def _gunzip(stream: IO[bytes], most: int) -> bytes:
    with damaged_as("gzip file"), gzip.GzipFile(fileobj=stream) as unpacked:
        check_unpacked(unpacked.seek(most + 1), most)  # seeking counts bytes and keeps none
        unpacked.rewind()
        return unpacked.read()


def _decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError):
            raise InputError(f"it cannot be read in the encoding {quote(encoding)}.") from None
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    if not matches:
        raise InputError("its text is not UTF-8, UTF-16 or Windows-1252. Please " + _NAME_IT)
    best = min(matches, key=lambda match: _ENCODINGS.index(match.encoding))
    text = str(best)
    if best.encoding == "cp1252" and (foreign := re.search(r"[^\x00-\x7f]+\w*", text)):
        word = re.split(r"\W", text[: foreign.start()][-40:])[-1] + foreign[0]
        notes.append(
            f"The text is not UTF-8, and was read as Windows-1252. If {quote(word)} looks wrong, "
            + _NAME_IT
            + " It may be cp1250 or cp1251."
        )
    return text


def line_count(text: str) -> int:
    """Whichever way the lines end.

    >>> line_count("a\\r\\nb\\r\\n"), line_count("a\\rb")
    (2, 2)
    """
    ends = max((text.count(end) for end in "\n\r" if end in text), default=0)
    return ends + (not text.endswith(("\n", "\r")))


def numbered_lines(text: str, first: int = 1) -> list[tuple[int, str]]:
    """Those that are not blank, whichever way they end."""
    lines = enumerate(re.split(r"\r\n?|\n", text), first)
    return [(number, line) for number, line in lines if line.strip()]


@contextmanager
def damaged_as(kind: str) -> Iterator[None]:
    """Turn whatever a parser raises on a broken file into one clear error."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        detail = str(error).strip().split("\n")[0][:200] or type(error).__name__
        raise InputError(
            f"it is damaged, cut short or not a valid {kind} ({detail}). Save or copy it again."
        ) from None
