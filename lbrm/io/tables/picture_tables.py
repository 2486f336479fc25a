"""Tables that lie in a folder or a zip, among the pictures that they name."""

import posixpath
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from lbrm._utils.errors import InputError, option, quote, quote_all, within
from lbrm.io.cells import as_text
from lbrm.io.files import File
from lbrm.io.folders import DiskFolder, ZipFolder
from lbrm.io.pictures import SUFFIXES
from lbrm.io.tables.picture_folders import (
    COLUMNS,
    FOLDER,
    SPLIT,
    list_pictures,
    parts_named,
    visible_names,
)
from lbrm.io.tables.table import Table

_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
_MOST_TABLES = 8  # more are annotations, one for each picture
_LOOK_AT = 50  # rows


def read_folder(
    title: str,
    folder: DiskFolder | ZipFolder,
    read: Callable[[File], Table],
    expected: Sequence[str],
    every_row: bool,
) -> Table:
    """Its pictures, by their folders; or its tables, if the folders cannot give what is wanted."""
    notes: list[str] = []
    with within(title):
        names = visible_names(folder, notes)
        paths = [name for name in names if name.lower().endswith(_TABLES)]

        def from_tables() -> Table:
            with folder.reader() as content:
                tables = {path: read(File(path, content(path))) for path in paths}
            table = _joined(title, folder, tables, names)
            return replace(table, notes=(*notes, *table.notes))

        has_tables = 0 < len(paths) <= _MOST_TABLES
        if has_tables and not set(expected) <= set(COLUMNS):
            return from_tables()
        listed = list_pictures(title, folder, names, notes)
    if has_tables:
        with suppress(InputError):  # nobody has asked for these tables
            return _better_of(listed, from_tables(), expected, every_row)
    return listed


def _better_of(listed: Table, table: Table, expected: Sequence[str], are_new: bool) -> Table:
    if table.picture in expected and all(table.match(expected)):
        return table
    if table.picture is None or are_new or FOLDER in expected:
        return listed
    if listed.frame[FOLDER].nunique() == 1:
        return table
    hint = (
        f"The classes are the folders. To take them from {quote(table.name)}, whose column "
        f"{quote(table.picture)} names the pictures, name its labels with " + option("label") + "."
    )
    return replace(listed, notes=(*listed.notes, hint))


def _joined(
    title: str, folder: DiskFolder | ZipFolder, tables: Mapping[str, Table], names: list[str]
) -> Table:
    """One table, by its path; or one for each part of a split, as train/metadata.csv is."""
    root = posixpath.commonpath(map(posixpath.dirname, tables))
    pictures = [name for name in names if name.lower().endswith(SUFFIXES)]
    linked = {path: _linked(table, path, root, pictures) for path, table in tables.items()}
    linked = {path: table for path, table in linked.items() if table.picture} or linked
    first, *others = linked.values()
    if not others:
        return replace(first, folder=folder.inside(root))
    own_names = {path: path.removeprefix(root) for path in linked}
    parts = parts_named(set(own_names.values()))
    if len(parts) < len(linked) or any(
        t.block is not None or t.picture != first.picture for t in linked.values()
    ):
        raise InputError(
            f"it holds several tables, {quote_all(linked)}, that are not the parts of a split. "
            "Keep one; or call them train and test, and name the pictures in the same column."
        )
    frames = [
        table.frame if SPLIT in table.frame else table.frame.assign(**{SPLIT: parts[own_names[at]]})
        for at, table in linked.items()
    ]
    frame = pd.concat(frames, ignore_index=True)
    notes = [each for table in linked.values() for each in table.notes]
    notes.append(f"The tables {quote_all(linked)} were joined, as the parts of the split.")
    return Table(
        title,
        frame.set_axis(frame.index + 1),
        notes=tuple(notes),
        picture=first.picture,
        roles=first.roles | {SPLIT: "split"},
        folder=folder.inside(root),
    )


def _linked(table: Table, path: str, root: str, pictures: list[str]) -> Table:
    """With the column whose values name pictures, and those as paths from ``root``."""
    own = posixpath.dirname(path)
    spellings = _spellings(own, pictures)

    def found(cell: str) -> str | None:
        return spellings.get(unicodedata.normalize("NFC", cell.strip()).replace("\\", "/"))

    def merit(name: str) -> tuple[int, bool]:
        cells = set(as_text(table.frame[name].iloc[:_LOOK_AT]))
        return sum(found(cell) is not None for cell in cells), min(cells).lower().endswith(SUFFIXES)

    column = max(table.frame, key=merit, default=None)
    if column is None or 2 * merit(column)[0] <= min(len(table), _LOOK_AT):
        return table
    start = f"{root}/" if root else ""
    paths = [
        (found(cell) or posixpath.join(own, cell)).removeprefix(start) if cell else ""
        for cell in as_text(table.frame[column])
    ]
    return replace(table, frame=table.frame.assign(**{column: paths}), picture=column)


def _spellings(folder: str, pictures: list[str]) -> dict[str, str]:
    """How a table in this folder may name each picture: by its path, or by a name of its own."""
    start = f"{folder}/" if folder else ""
    paths = {name.removeprefix(start): name for name in pictures if name.startswith(start)}
    short = [
        (spelling, name)
        for name in paths.values()
        for spelling in (posixpath.basename(name), posixpath.splitext(posixpath.basename(name))[0])
    ]
    uses = Counter(spelling for spelling, _ in short)
    unique = {spelling: name for spelling, name in short if uses[spelling] == 1}
    return unique | paths | {f"./{path}": name for path, name in paths.items()}
