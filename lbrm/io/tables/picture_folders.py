"""A folder of pictures as a table: a row for each, whose label is the folders that it lies in."""

import posixpath
import re
from collections import Counter
from itertools import islice

import pandas as pd

from lbrm._utils import limits
from lbrm._utils.errors import InputError, quote, quote_all
from lbrm._utils.notes import as_warning, note
from lbrm.dataset.split import PART_WORDS, PARTS, TEST
from lbrm.io.folders import Folder
from lbrm.io.pictures import SUFFIXES
from lbrm.io.tables.table import Table

COLUMNS = PICTURE, FOLDER, SPLIT = "picture", "folder", "split"
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}
#: Folders that say what kind of file they hold, and not what is shown.
_STORE = re.compile(r"(jpeg)?(images?|imgs?|photos?|pictures?)|data", re.I)
_HELD_OUT = {"eval", "evaluation"}
#: The words that stand beside "train" or "test" in the name of a split's folder.
_FILLERS = {"set", "data", "dataset", "split", "images", "imgs", "metadata", "labels"}


def visible_names(folder: Folder, notes: list[str]) -> list[str]:
    """Sorted, and without what operating systems leave behind."""
    names = (name for name in folder.names(notes) if not any(map(_is_hidden, name.split("/"))))
    found = sorted(islice(names, limits.PICTURES + 1))
    limits.at_most(len(found), limits.PICTURES, "files", "Use a part of them.")
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def list_pictures(title: str, folder: Folder, names: list[str], notes: list[str]) -> Table:
    pictures = [name for name in names if name.lower().endswith(SUFFIXES)]
    if not pictures:
        raise InputError("it holds no JPEG, PNG or WebP picture.")
    notes = list(notes)
    if others := sorted(set(names) - set(pictures)):
        notes.append(
            note("Files that are not pictures were skipped", len(others), "file", others[0])
        )
    paths = _without_wrapper([name.split("/")[:-1] for name in pictures])
    columns = {PICTURE: pictures}
    options = {"picture": PICTURE, "separator": "/", "keep_na": True}
    if split := _take_split(paths, notes):
        (columns[SPLIT], paths), options["split"] = split, SPLIT
    columns[FOLDER] = ["/".join(path) for path in _without_stores(paths, notes)]
    frame = pd.DataFrame(columns, pd.RangeIndex(1, len(pictures) + 1), dtype="str")
    return Table(
        title, frame, None, "picture", tuple(notes), FOLDER, options=options, folder=folder
    )


def _without_wrapper(paths: list[list[str]]) -> list[list[str]]:
    """Folders that hold everything, as when a folder is zipped, are no classes."""
    shared = posixpath.commonpath(map("/".join, paths))
    return [path[len(shared.split("/")) :] for path in paths] if shared else paths


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def parts_named(names: set[str]) -> dict[str, str]:
    """For those names that speak of one part of a split, a word for that part.

    >>> parts_named({"Train", "seg_test", "eval", "Bus"}) == {
    ...     "Train": "Train", "seg_test": "test", "eval": "validation"}
    True
    """
    parts = {}
    for name in names:
        if len(said := {PART_WORDS[word] for word in _words(name) & PART_WORDS.keys()}) == 1:
            parts[name] = name if name.lower() in PART_WORDS else PARTS[said.pop()]
    has_test = any(PART_WORDS[word.lower()] == TEST for word in parts.values())
    held_out = [name for name in names - parts.keys() if _words(name) & _HELD_OUT]
    return parts | dict.fromkeys(held_out, "validation" if has_test else "test")


def _take_split(
    paths: list[list[str]], notes: list[str]
) -> tuple[list[str], list[list[str]]] | None:
    """Each picture's part and its other folders, if the first or the last folders are a split."""
    for at in (0, -1):
        names = [path[at] if path else "" for path in paths]
        rest = [path[1:] if at == 0 else path[:-1] for path in paths]
        parts = parts_named(set(names))
        if not _is_split(parts, names, rest):
            continue
        if strays := set(names) - parts.keys() - {""}:
            raise InputError(
                f"the folders {quote_all(sorted(parts))} are a split, but "
                f"{quote_all(sorted(strays))} lies beside them. Move it into one, or remove it."
            )
        if renamed := [name for name in sorted(parts) if parts[name] != name]:
            read_as = ", ".join(f"{quote(name)} as {parts[name]}" for name in renamed)
            notes.append(f"Folders were read as the split: {read_as}.")
        return [parts.get(name, "") for name in names], _unwrapped(names, rest)
    return None


def _unwrapped(parts: list[str], paths: list[list[str]]) -> list[list[str]]:
    """Unpacking a part's own zip gives train/train/…, and some keep all in train/images/…."""
    firsts = {(part, path[0]) for part, path in zip(parts, paths, strict=True) if path}
    widths = Counter(part for part, _ in firsts)
    wrapped = {
        part
        for part, name in firsts
        if widths[part] == 1 and (name == part or _STORE.fullmatch(name))
    }
    return [path[1:] if part in wrapped else path for part, path in zip(parts, paths, strict=True)]


def _is_split(parts: dict[str, str], names: list[str], rest: list[list[str]]) -> bool:
    """A folder called Train is a class, and so are "Freight train" and "Test tube"."""
    if len(parts) < 2:
        return False
    known = PART_WORDS.keys() | _HELD_OUT | _FILLERS
    are_plain = sum(_words(name) <= known for name in parts) > 1
    inside = {(name, path[-1]) for name, path in zip(names, rest, strict=True) if path}
    uses = Counter(folder for name, folder in inside if name in parts)
    share_classes = 2 * sum(times > 1 for times in uses.values()) > len(uses)
    differ = len({PART_WORDS[word.lower()] for word in parts.values()}) > 1
    return are_plain or (share_classes and differ)


def _without_stores(paths: list[list[str]], notes: list[str]) -> list[list[str]]:
    """A folder that every class has as its only child just holds the pictures."""
    ends = {path[-1] for path in paths if path}
    if len(ends) == 1 and len({tuple(path) for path in paths if path}) > 1:
        notes.append(f"Each class keeps its pictures in {quote(min(ends))}, which is no class.")
        return [path[:-1] for path in paths]
    places = Counter(path[-1] for path in set(map(tuple, paths)) if path)
    if stores := sorted(name for name in ends if places[name] > 1 and _STORE.fullmatch(name)):
        what = "Folders that several classes have were read as classes, but may only sort files"
        notes.append(as_warning(note(what, len(stores), "name", stores[0])))
    return paths
