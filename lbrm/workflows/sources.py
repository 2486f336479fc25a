"""What an operation may be given in place of a study: its file, or a project."""

import os
from typing import Any

from lbrm._utils.errors import InputError
from lbrm.project.project import Project, is_project
from lbrm.studies.file import read_study
from lbrm.studies.study import Study


def is_saved(source: Any) -> bool:
    """Whether it names a saved study or a project, and not a table or a hierarchy."""
    is_path = isinstance(source, str | os.PathLike)
    return is_path and (os.fspath(source).lower().endswith(".lbrm") or is_project(source))


def as_study(source: Any) -> Study:
    """The study itself, the one that is saved there, or a project's present round."""
    if isinstance(source, Study):
        return source
    if not (isinstance(source, Project) or is_project(source)):
        return read_study(source)
    project = as_project(source)
    if not (study := project.study()):
        raise InputError(
            f"{project.name}: it has no model yet. Decide some lines of a queue from “lbrm "
            "review”, and give it to “lbrm learn”."
        )
    return study


def as_project(source: Any) -> Project:
    return source if isinstance(source, Project) else Project.open(source)
