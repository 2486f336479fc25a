"""Writing a project's tables. It knows what it wrote, and so when someone has edited a file."""

import hashlib
import os
from pathlib import Path

import pandas as pd

from lbrm.io.writing import writer_for
from lbrm.project.project import Project
from lbrm.studies import targets

_SETTING = "written"
_MOST_REMEMBERED = 500


def write_table(
    project: Project, out: str | os.PathLike[str], output: targets.Output, table: pd.DataFrame
) -> tuple[str, ...]:
    """Returns a note, if a file had to be copied out of the way."""
    path, written, notes = Path(out), project.setting(_SETTING) or [], []
    with targets.writing(out, output) as stream:
        if path.is_file() and path.stat().st_size and _hash(path) not in written:
            copy = targets.copy_aside(path, "edited")
            notes.append(
                f"{path.name} is not as this project wrote it, so it is kept as {copy.name}."
            )
        writer_for(os.fspath(out), len(table))([table], stream)
    if path.is_file():
        project.change(_SETTING, [*written[-_MOST_REMEMBERED:], _hash(path)])
    return tuple(notes)


def _hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
