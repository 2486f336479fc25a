"""What an operation may be given in place of a study."""

import os
from typing import Any

from lbrm.studies.file import read_study
from lbrm.studies.study import Study


def is_saved(source: Any) -> bool:
    """Whether it names a saved study, and not a table or a hierarchy."""
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".lbrm")


def as_study(source: Any) -> Study:
    """The study itself, or the one that is saved there."""
    return source if isinstance(source, Study) else read_study(source)
