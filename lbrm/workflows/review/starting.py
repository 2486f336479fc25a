"""From what a user names as the start of a review, to the project in which the work is done."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lbrm._utils.errors import InputError, option, within
from lbrm.io.options import COLUMNS, HIERARCHY, READING, Options
from lbrm.project.project import COLUMN_OPTIONS, Beginning, Project, is_project
from lbrm.studies.study import Study
from lbrm.workflows.review.beginning import column_roles, read_classes, value_columns
from lbrm.workflows.review.values import follow_columns
from lbrm.workflows.sources import as_project, as_study, is_saved


def project_for(start: Any, reading: Mapping[str, Any]) -> tuple[Project, Options]:
    """A study or a hierarchy gets a temporary project. ``reading`` are the options given."""
    options = as_options(reading)
    if isinstance(start, Project) or is_project(start):
        project = as_project(start)
        _refuse_settled(reading, READING if project.round else (*READING, *COLUMN_OPTIONS))
        if not project.round and set(reading) - set(READING):
            _change_options(project, options)
    elif isinstance(start, Study) or is_saved(start):
        _refuse_settled(reading, READING)
        project = Project.in_memory(as_study(start), keeps_cells=False)
    else:
        project = Project.in_memory(from_hierarchy(start, options, {}), keeps_cells=False)
    return project, options


def _change_options(project: Project, options: Options) -> None:
    """They must fit the first batch, and may change which of its rows are the same."""
    with project.database.transaction():
        project.change_options(options)
        if first := next(iter(project.batches), None):
            given = replace(project.beginning.options, picture=first.picture)
            with within(first.name):
                roles = column_roles(project.batches.table(first), given)
            follow_columns(project, value_columns(roles))


def from_hierarchy(source: Any, options: Options, training: Mapping[str, Any]) -> Beginning:
    notes: list[str] = []
    classes = read_classes(replace(options, hierarchy=source), notes)
    return Beginning(classes, options, training, tuple(notes))


def as_options(reading: Mapping[str, Any]) -> Options:
    for name in reading:
        if name not in (*READING, *COLUMNS, "roles", *HIERARCHY):
            raise TypeError(f"unexpected keyword argument {name!r}")
    return Options(**reading)


def _refuse_settled(reading: Mapping[str, Any], allowed: Sequence[str]) -> None:
    for name, value in reading.items():
        if name not in allowed:
            given = option(name, next(iter(value.values()), None) if name == "roles" else None)
            raise InputError(given + " is for the first round. A study has settled it.")
