"""Some of a table's rows, written so that a person can work on them and hand them back."""

import io
import itertools
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.atomic import atomic
from lbrm._utils.errors import InputError, quote_all
from lbrm.dataset.features import Features
from lbrm.dataset.spec import NumberColumn, TableSpec
from lbrm.io.cells import as_text, is_typed
from lbrm.io.folders import DiskFolder, Folder, MemoryFolder
from lbrm.io.tables.table import Table
from lbrm.io.writing import LONG_INTEGER, Writer, writer_for


@dataclass(frozen=True, eq=False)
class Handout:
    frame: pd.DataFrame
    #: The column that names each row's picture, and where those are.
    picture: str | None = None
    folder: Folder | None = None

    @classmethod
    def of(cls, table: Table, spec: TableSpec, rows: Ints, features: Features) -> Self:
        """Some ``rows`` of a table that a study has read, as ``features``, in any order."""
        picture = None
        if spec.picture:
            picture = table.find(table.options.get("picture", spec.picture.name))
        own = cls.with_pictures(table, picture, rows)
        frame = own.frame
        if spec.picture:
            frame, picture = frame.rename(columns={picture: spec.picture.name}), spec.picture.name
        typed = plain_numbers(table, spec, features).iloc[rows].reset_index(drop=True)
        others = frame.drop(columns=list(typed))
        frame = pd.concat([others, typed], axis=1)[frame.columns]
        return cls(frame, picture, own.folder)

    @classmethod
    def with_pictures(cls, table: Table, picture: str | None, rows: Ints | None = None) -> Self:
        """The cells as they are. ``picture`` is the column that names the pictures, if any."""
        rows = np.arange(len(table)) if rows is None else rows
        rising, order = np.unique(rows, return_inverse=True)
        some = table.take(rising)
        frame = some.frame.reset_index(drop=True)
        if some.block is not None:
            frame = pd.concat([frame, some.block.frame()], axis=1)
        frame = frame.iloc[order].reset_index(drop=True)
        if not picture:
            return cls(frame)
        if table.folder is None:
            raise InputError("an uploaded table cannot reach its pictures. Put them into one zip.")
        names = as_text(frame[picture]).str.strip()
        return cls(frame.assign(**{picture: names}), picture, table.folder)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One after another. A column that only some have is blank in the others."""
        if len(parts) == 1:
            return parts[0]
        frames, pictures = [], dict[str, bytes]()
        for number, part in enumerate(parts, 1):
            if column := part.picture:  # two may each have a 1.jpg
                pictures |= {f"{number}/{name}": content for name, content in part.pictures()}
                part = part.assign({column: f"{number}/" + part.frame[column]})
            frames.append(part.frame)
        return cls(pd.concat(frames, ignore_index=True), parts[0].picture, MemoryFolder(pictures))

    def take(self, rows: Ints) -> Self:
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True))

    def __len__(self) -> int:
        return len(self.frame)

    def assign(self, columns: Mapping[str, Any]) -> Self:
        return replace(self, frame=self.frame.assign(**columns))

    def frame_in_place(self, start: Path = Path()) -> pd.DataFrame:
        """With the pictures on disk named as seen from the folder ``start``."""
        if not (self.picture and isinstance(self.folder, DiskFolder)):
            return self.frame
        way = self.folder.root.resolve()
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            way = Path(os.path.relpath(way, start.resolve()))
        names = [(way / name).as_posix() if name else "" for name in self.frame[self.picture]]
        return self.frame.assign(**{self.picture: names})

    def save(
        self, path: str | os.PathLike[str], writer: Callable[[str, int], Writer] = writer_for
    ) -> None:
        """Pictures that lie in a zip are copied to a folder beside it; or into it, if it is one."""
        path = Path(path)
        if self.picture and path.suffix.lower() == ".zip":
            with atomic(path) as stream:
                self.zip(stream, f"{path.stem}.xlsx", writer)
            return
        write, frame = writer(path.name, len(self)), self.frame_in_place(path.parent)
        if self.picture and not isinstance(self.folder, DiskFolder):
            folder = self._free_folder(path)
            frame = self._moved_to(folder)
            for name, content in self._pictures(folder):
                with suppress(OSError):  # then writing fails too, and says why
                    (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
                with atomic(path.parent / name) as stream:
                    stream.write(content)
        with atomic(path) as stream:
            write([frame], stream)

    def zip(
        self, stream: IO[bytes], name: str, writer: Callable[[str, int], Writer] = writer_for
    ) -> None:
        """The table, under this name, and its pictures."""
        table = io.BytesIO()
        writer(name, len(self))([self._moved_to("pictures")], table)
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr(name, table.getvalue())
            for picture, content in self._pictures("pictures"):
                archive.writestr(picture, content)

    def _free_folder(self, table: Path) -> str:
        """One in which no picture of an earlier table would give way to another of its name."""

        def is_free(folder: str) -> bool:
            files = ((table.parent / name, content) for name, content in self._pictures(folder))
            return all(not file.is_file() or file.read_bytes() == new for file, new in files)

        first = f"{table.stem}-pictures"
        later = (f"{first}-{number}" for number in itertools.count(2))
        return next(filter(is_free, itertools.chain([first], later)))

    def _moved_to(self, folder: str) -> pd.DataFrame:
        assert self.picture
        names = [_inside(folder, name) if name else "" for name in self.frame[self.picture]]
        return self.frame.assign(**{self.picture: names})

    def _pictures(self, folder: str) -> Iterator[tuple[str, bytes]]:
        return ((_inside(folder, name), content) for name, content in self.pictures())

    def pictures(self) -> Iterator[tuple[str, bytes]]:
        """Those that can be read, each with its name."""
        assert self.picture
        assert self.folder
        with self.folder.reader() as read:
            for name in filter(None, self.frame[self.picture].unique()):
                try:
                    content = read(name)
                except InputError:
                    continue
                yield name, content


def join_tables(tables: Sequence[Table], picture: str | None) -> Table:
    """They must have the same columns. ``picture`` is the one that names the pictures."""
    first, *others = tables
    if not others:
        return first
    for other in others:
        if different := sorted(set(other.columns) ^ set(first.columns)):
            raise InputError(f"{other.name} and {first.name} differ in {quote_all(different)}.")
    rows = Handout.joined([Handout.with_pictures(table, picture) for table in tables])
    places = np.concatenate([table.frame.index for table in tables])
    return Table(first.name, rows.frame.set_axis(places), folder=rows.folder)


def plain_numbers(table: Table, spec: TableSpec, features: Features) -> pd.DataFrame:
    """The columns that spell plain numbers, as the numbers that a study has read there.

    A spreadsheet can sort those, and no decimal mark is in doubt. Any others stay as written.
    """
    plain = [c.name for c in spec.numbers if c in (NumberColumn(c.name), NumberColumn(c.name, "."))]
    typed = {
        column: pd.Series(features.number_column(name)).convert_dtypes()
        for name, column in zip(plain, table.match(plain), strict=True)
        if column in table.frame and not is_typed(table.frame[column])
    }
    short = {name: each for name, each in typed.items() if not (each.abs() >= LONG_INTEGER).any()}
    return pd.DataFrame(short, index=range(len(table)))


def _inside(folder: str, name: str) -> str:
    """
    >>> _inside("pictures", "../cats/1.png"), _inside("pictures", "C:\\\\cats\\\\1.png")
    ('pictures/__/cats/1.png', 'pictures/C_/cats/1.png')
    """
    steps = PurePosixPath(name.replace("\\", "/").replace(":", "_").lstrip("/")).parts
    return "/".join([folder, *("__" if step == ".." else step for step in steps)])
