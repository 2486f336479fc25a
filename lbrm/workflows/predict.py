"""Answering new rows."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm._utils.parallel import Workers
from lbrm.core.policy import Policy
from lbrm.display.results import Paragraph, Result, Section
from lbrm.io.options import Options
from lbrm.io.writing import write_csv, writer_for
from lbrm.project.project import Project, is_project
from lbrm.studies import targets
from lbrm.studies.predictor import NewRows
from lbrm.studies.study import Study
from lbrm.workflows.projects.overruling import with_decisions
from lbrm.workflows.review.coding_index import has_index, predictor_for
from lbrm.workflows.review.intake import open_rows
from lbrm.workflows.sources import as_project, as_study


def predict(
    study: Study | str | os.PathLike[str],
    rows: Any,
    policy: Policy | None = None,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    levels: bool = False,
    encoder: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Answer new rows, each as specifically as the policy allows.

    :param study: a `Study`, or its file; or a project's folder, whose decisions then overrule it.
    :param rows: a file, a folder or zip of pictures, a DataFrame, an array, a dict or a list of
        dicts. They are read as the training rows were.
    :param policy: by default the study's saved one.
    :param decimal: the decimal mark, if it is not the training table's.
    :param encoding: as for `read`.
    :param sheet: as for `read`.
    :param levels: also give the likeliest class at each level, with its probability.
    :param encoder: a local folder with the encoder's weights that the study was trained with.
    :return: a DataFrame with every row, in order. After a row's own columns come ``answer``,
        ``depth``, ``probability``, ``reason``, ``needs_review``, ``answer_id``, ``candidate_1`` to
        ``candidate_3`` with their probabilities, and ``warning``. Notes are in ``attrs["notes"]``.

    >>> import lbrm
    >>> import pandas as pd
    >>> study = lbrm.study("foods")
    >>> rows = pd.read_csv("sample_data/foods/foods.csv", nrows=1)
    >>> lbrm.predict(study, rows, study.choose())["answer"].tolist()
    ['Prepared foods > Breakfast cereal > Cold cereal']
    """
    found = answer_rows(
        study,
        rows,
        policy,
        Workers(study.jobs if isinstance(study, Study) else -1),
        levels=levels,
        encoder=encoder,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )
    found.table.attrs["notes"] = found.notes
    index = rows.index if isinstance(rows, pd.DataFrame) else np.arange(len(found.table))
    return found.table.set_axis(index)


@dataclass(frozen=True, eq=False)
class Answers(Result):
    rows: NewRows
    #: As `predict` gives it. Of answers that were written, only ``depth`` is kept.
    table: pd.DataFrame
    out: str | IO[bytes] | None

    @property
    def notes(self) -> list[str]:
        return self.rows.notes

    def figures(self) -> dict[str, Any]:
        depths = self.table["depth"].value_counts().sort_index()
        return {
            "rows": len(self.table),
            "rows_by_depth": {str(depth): int(rows) for depth, rows in depths.items()},
            "rows_with_warnings": sum(map(bool, self.rows.warnings)),
        }

    def sections(self) -> Iterator[Section]:
        if self.out is None:
            rows, waiting = len(self.table), int(self.table["needs_review"].sum())
            yield Paragraph(
                f"Of {count(rows, 'row')}, the policy finishes {rows - waiting:,} and "
                f"leaves {waiting:,} to a person.",
                is_lead=True,
            )

    def written(self) -> Iterator[str]:
        if isinstance(self.out, str):
            yield f"Wrote {count(len(self.table), 'answer')} to {self.out}."


def answer_rows(
    study: Any,
    rows: Any,
    policy: Policy | None,
    workers: Workers,
    *,
    out: str | IO[bytes] | None = None,
    levels: bool = False,
    encoder: str | os.PathLike[str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Answers:
    """As `predict`. They go to ``out`` a chunk at a time: to a file, or as CSV to a stream."""
    if isinstance(out, str):
        targets.check_target(out, targets.ANSWERS, study, rows)
    project = as_project(study) if isinstance(study, Project) or is_project(study) else None
    if project and not project.round and has_index(project):
        rows = open_rows(project, rows, Options(encoding=encoding, sheet=sheet))
        predictor = predictor_for(project, rows, workers)
        assert predictor
    else:
        predictor = as_study(project or study).predictor(policy)
    predictor = predictor.with_encoder(encoder)
    table = predictor.table(rows, encoding, sheet)
    if isinstance(out, str):
        writer_for(out, len(table))  # which refuses too many rows for a sheet
    new = predictor.read(table, decimal, workers=workers)
    chunks = predictor.answers(new, workers, levels)
    if project and len(table):
        chunks = with_decisions(project, table, new.features, chunks)
    if out is None:
        return Answers(new, pd.concat(chunks), out)
    depths = []

    def keeping_depths() -> Iterator[pd.DataFrame]:
        for chunk in chunks:
            depths.append(chunk[["depth"]].copy())
            yield chunk

    if isinstance(out, str):
        new.notes.extend(targets.write_table(out, targets.ANSWERS, keeping_depths()))
    else:
        write_csv(keeping_depths(), out)
        out.flush()
    return Answers(new, pd.concat(depths), out)
