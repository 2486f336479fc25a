"""A folder of pictures as a table: a row for each, whose label is the folders that it lies in."""

import posixpath
from itertools import islice
from pathlib import PurePosixPath

import pandas as pd

from lbrm.base import limits
from lbrm.base.errors import InputError, note, quote_all
from lbrm.data.split import PART_WORDS
from lbrm.reading.folders import Folder
from lbrm.reading.pictures import SUFFIXES
from lbrm.reading.tables.table import Table

COLUMNS = PICTURE, FOLDER, SPLIT = "picture", "folder", "split"
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}


def visible_names(folder: Folder) -> list[str]:
    """Sorted, and without what operating systems leave behind."""
    names = (name for name in folder.names() if not any(map(_is_hidden, name.split("/"))))
    found = sorted(islice(names, limits.PICTURES + 1))
    limits.at_most(len(found), limits.PICTURES, "files", "Use a part of them.")
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def list_pictures(title: str, folder: Folder, names: list[str]) -> Table:
    pictures = [name for name in names if name.lower().endswith(SUFFIXES)]
    if not pictures:
        raise InputError("it holds no JPEG, PNG or WebP picture.")
    notes = []
    if others := sorted(set(names) - set(pictures)):
        notes.append(
            note("Files that are not pictures were skipped", len(others), "file", others[0])
        )
    # Folders that hold everything, as when a folder is zipped, are no classes.
    wrapping = len(PurePosixPath(posixpath.commonpath(map(posixpath.dirname, pictures))).parts)
    paths = [name.split("/")[wrapping:-1] for name in pictures]
    columns = {PICTURE: pictures}
    options = {"picture": PICTURE, "separator": "/", "keep_na": True}
    if _has_parts({path[0] for path in paths if path}):
        columns[SPLIT], options["split"] = [path[0] if path else "" for path in paths], SPLIT
        paths = [path[1:] for path in paths]
    columns[FOLDER] = ["/".join(path) for path in paths]
    frame = pd.DataFrame(columns, pd.RangeIndex(1, len(pictures) + 1), dtype="str")
    return Table(
        title, frame, None, "picture", tuple(notes), FOLDER, options=options, folder=folder
    )


def _has_parts(tops: set[str]) -> bool:
    """One folder called Train, beside Bus and Car, is a class."""
    parts = {name for name in tops if name.lower() in PART_WORDS}
    if len(parts) > 1 and parts != tops:
        raise InputError(
            f"the top folders {quote_all(sorted(parts))} are a split, but "
            f"{quote_all(sorted(tops - parts))} lies beside them. Move it into one, or remove it."
        )
    return len(parts) > 1
