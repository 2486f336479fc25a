"""Whether an output may be written to a path. Every command and public function asks here.

A file is replaced only by an output of its own kind, and a table that someone has edited is copied
first. Any other table may be a sample that people have labelled, which is just rows and labels.
"""

import itertools
import json
import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd

from lbrm._utils import limits
from lbrm._utils.atomic import atomic
from lbrm._utils.errors import InputError, count
from lbrm.io.cells import as_text, is_blank, map_distinct, tidy
from lbrm.io.files import File, damaged_as
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table
from lbrm.io.tables.workbooks import read_sheets
from lbrm.io.writing import SEPARATORS, is_continued, writer_for
from lbrm.studies import own_files
from lbrm.studies.file import read_study
from lbrm.studies.queue_file import AUDIT, CLASSES_SHEET, DECISION, count_decisions, is_queue
from lbrm.studies.queue_keys import KEY

_ANSWER_COLUMN = re.compile(
    r"answer|depth|probability|reason|needs_review|answer_id|warning"
    r"|(candidate|level)_\d+(_probability)?"
)
_PAGE_START = 1_000  # bytes


@dataclass(frozen=True)
class Output:
    """A kind of file that we write."""

    name: str
    #: Whether an existing file may give way to it. Raises `InputError` if that cannot be read.
    replaces: Callable[[Path], bool]
    #: Its format goes by the file's ending.
    is_table: bool = True
    #: It may also be a zip, with its pictures.
    has_pictures: bool = False


def check_target(target: str | os.PathLike[str], output: Output, *inputs: Any) -> None:
    """Refuse a path that cannot be written, or whose file would be a loss.

    Call it before the work starts. Those of the ``inputs`` that are no paths are passed over.
    """
    path = Path(target)
    _check_writable(path)
    if any(_is_same(path, Path(each)) for each in inputs if isinstance(each, str | os.PathLike)):
        raise InputError(f"{path}: it is also an input, and would be lost. Choose another name.")
    if output.is_table and not (output.has_pictures and path.suffix.lower() == ".zip"):
        writer_for(path.name)
    if not _has_content(path):
        return
    try:
        is_replaceable = output.replaces(path)
    except InputError:
        is_replaceable = False
    if not is_replaceable:
        raise InputError(
            f"{path}: it exists, and would be lost: it cannot be read as {output.name}. Choose "
            "another name, or delete the file if nobody needs it."
        )


@contextmanager
def writing(target: str | os.PathLike[str], output: Output) -> Iterator[IO[bytes]]:
    """Checks again, since someone may have saved the file while the work went on."""
    check_target(target, output)
    with atomic(target) as stream:
        yield stream


def write_table(
    target: str | os.PathLike[str], output: Output, chunks: Iterable[pd.DataFrame], rows: int = 0
) -> tuple[str, ...]:
    """Returns a note, if people's edits had to be copied out of the way."""
    path = Path(target)
    with writing(target, output) as stream:
        writer_for(os.fspath(target), rows)(chunks, stream)
        notes = keep_edits(path)  # last, since the chunks may be long in the making
    own_files.remember(path)
    return notes


def keep_edits(path: Path) -> tuple[str, ...]:
    """Copy a table that is not as we wrote it, before another takes its name; and say so."""
    if not _has_content(path) or own_files.is_untouched(path):
        return ()
    copy = _copy_aside(path, "edited")
    return (f"{path.name} may have been edited, so it is kept as {copy.name}.",)


def keep_decisions(path: Path) -> tuple[str, ...]:
    """Likewise a queue, whose decisions are counted."""
    table = _handed_out(path, [AUDIT, DECISION]) if _has_content(path) else None
    if not (decided := count_decisions(table) if table else 0):
        return keep_edits(path)
    copy = _copy_aside(path, "decided")
    return (f"{path.name} held {count(decided, 'decision')}, so it is kept as {copy.name}.",)


def _copy_aside(path: Path, word: str) -> Path:
    names = (path.with_stem(f"{path.stem}-{word}-{number}") for number in itertools.count(1))
    copy = next(name for name in names if not name.exists())
    with atomic(copy) as stream, path.open("rb") as original:
        shutil.copyfileobj(original, stream)
    return copy


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _check_writable(target: Path) -> None:
    path = target.resolve()
    if not path.parent.is_dir():
        raise InputError(f"{target}: it cannot be written, because its folder does not exist.")
    written = [path] if path.exists() else []
    # A file is replaced by a draft from beside it, so its folder must be writable too.
    if path.is_file() or not path.exists():
        written.append(path.parent)
    for needed in written:
        if not (os.access(needed, os.W_OK) and needed.stat().st_mode & 0o222):
            what = "it" if needed == path else "its folder"
            raise InputError(f"{target}: it cannot be written, because {what} is read-only.")


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)  # also where the disk ignores letter case
    except OSError:
        return os.path.realpath(path) == os.path.realpath(other)


def _is_study(path: Path) -> bool:
    return read_study(path) is not None


def _is_page(path: Path) -> bool:
    with File.of(path).open() as stream:
        start = stream.read(_PAGE_START)
    return start.startswith(b"<!doctype html>") and b"img-src data:; style-src" in start


def _is_answers(path: Path) -> bool:
    """Another column among or after the answer's own shows that someone has worked in it."""
    if not (columns := _header(path)):
        return True
    own = list(itertools.dropwhile(lambda name: name != "answer", columns))
    return "needs_review" in own and all(map(_ANSWER_COLUMN.fullmatch, own))


def _has_header(headers: Sequence[Sequence[str]], path: Path) -> bool:
    return _header(path) in headers


def _is_answer_key(path: Path) -> bool:
    columns = _header(path)
    return not columns or (columns[:2], columns[-1]) == (("student", "challenge"), "all solutions")


def _is_queue(path: Path) -> bool:
    """Also a filled one, which `keep_decisions` copies out of the way."""
    table = _handed_out(path, [AUDIT, DECISION])
    return not table or is_queue(table)


def _is_unlabelled(rows: Table, labels: Sequence[str], picture: str | None, path: Path) -> bool:
    """Whether it has no column that the ``rows`` lack, and no label that they do not give."""
    if not (table := _handed_out(path, labels)):
        return True
    # A sample calls the pictures' column as the study does.
    names = [rows.options.get("picture", n) if n == picture else n for n in table.columns]
    sources, label_columns = rows.match(names), table.match(labels)
    added = {name for name, source in zip(table.columns, sources, strict=True) if not source}
    if not all(label_columns) or not added <= set(label_columns):
        return False
    if not any(as_text(table.column(table.find(name))).str.strip().any() for name in labels):
        return True
    if added:
        return False
    have = (_comparable(table.column(name), name == picture) for name in table.columns)
    pairs = zip(names, table.columns, strict=True)
    given = (_comparable(rows.column(rows.find(source)), name == picture) for source, name in pairs)
    return set(zip(*have, strict=True)) <= set(zip(*given, strict=True))


def _comparable(cells: "pd.Series[Any]", are_pictures: bool) -> "pd.Series[str]":
    """Alike however a format spells numbers and blanks, and wherever the pictures lie."""
    texts = map_distinct(as_text(cells), tidy)
    if are_pictures:
        return texts.str.replace(r".*[/\\]", "", regex=True)
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    is_kept = numbers.isna() | texts.str.fullmatch(r"-?[1-9]\d*")
    return texts.mask(is_blank(texts), "").where(is_kept, numbers.map("{:.7g}".format))


def _header(path: Path) -> tuple[str, ...]:
    """Without the rows, where the format allows: answers may be larger than any input may be."""
    suffix = path.suffix.lower()
    with damaged_as("table"), File.of(path).open() as stream:
        if suffix in SEPARATORS:
            return tuple(pd.read_csv(stream, sep=SEPARATORS[suffix], nrows=0).columns)
        if suffix in (".jsonl", ".ndjson"):
            return tuple(json.loads(stream.readline()))
    if suffix == ".xlsx":
        return tuple(
            name for name in map(str, _only_sheet(File.of(path))[0]) if not is_continued(name)
        )
    return tuple(read_table(path).frame.columns)


def _only_sheet(file: File) -> list[list[Any]]:
    """Its cells. Any other sheet, but for a queue's list of classes, is somebody's work."""
    sheets = [cells for name, cells in read_sheets(file, None).items() if name != CLASSES_SHEET]
    if len(sheets) != 1:
        raise InputError("it has other sheets.")
    return sheets[0]


def _handed_out(path: Path, expected: Sequence[str]) -> Table | None:
    """The table of a queue or a sample, also in a zip among its pictures. None if it has no row."""
    file = File.of(path)
    if file.suffix == ".zip":
        file.check_archive(limits.ZIP_BYTES)
        with damaged_as("zip archive"), zipfile.ZipFile(path) as archive:
            (name,) = (each for each in archive.namelist() if not each.startswith("pictures/"))
            file = File(name, archive.read(name))
    lines: list[Any] = []
    if file.suffix == ".xlsx":
        lines = _only_sheet(file)
    elif file.suffix in SEPARATORS:
        lines = file.text(None, []).splitlines()
    if len(lines) == 1 and KEY in lines[0]:  # the header of a queue with nothing to review
        return None
    return read_table(file, expected=expected, every_row=True)


STUDY = Output("a study", _is_study, is_table=False)
PAGE = Output("a report or a lesson", _is_page, is_table=False)
ANSWERS = Output("untouched answers", _is_answers)
ANSWER_KEY = Output("a lesson’s key", _is_answer_key)
EDGE_LIST = Output(
    "an edge list", partial(_has_header, [("parent", "child"), ("parent", "child", "name")])
)
HIERARCHY = Output(
    "an edited hierarchy", partial(_has_header, [("id", "parent", "name", "formerly")])
)


def table_ending_in(name: str, *endings: tuple[str, ...]) -> Output:
    """Rows with their own columns, and then those of one of the ``endings``."""
    return Output(name, partial(_ends_in, endings))


def _ends_in(endings: Sequence[tuple[str, ...]], path: Path) -> bool:
    header = _header(path)
    return not header or any(header[-len(each) :] == each for each in endings)


def queue(has_pictures: bool) -> Output:
    return Output("a review queue", _is_queue, has_pictures=has_pictures)


def sample(rows: Table, labels: Sequence[str], picture: str | None) -> Output:
    """Of these ``rows``, for people to fill in the columns ``labels``."""
    replaces = partial(_is_unlabelled, rows, labels, picture)
    return Output("a sample that nobody has labelled", replaces, has_pictures=bool(picture))
